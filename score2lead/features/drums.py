"""The General MIDI kit, reduced to the groups that mark meter."""

import numpy as np

KICK, SNARE, CRASH, OTHER = range(4)
GROUPS = 4
GROUP_OF_KEY = np.full(128, OTHER)
GROUP_OF_KEY[[35, 36]] = KICK
GROUP_OF_KEY[[37, 38, 39, 40]] = SNARE
GROUP_OF_KEY[[49, 52, 55, 57]] = CRASH
