"""Chords and keys, decoded from the outputs of the harmony network."""
