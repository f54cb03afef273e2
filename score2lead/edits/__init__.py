"""A musician's corrections to one song: reading them, and applying them to its chart."""
