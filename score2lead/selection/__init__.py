"""Choosing the notes and chords that go on the sheet."""
