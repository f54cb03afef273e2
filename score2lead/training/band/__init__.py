"""Band arrangements with known melodies and chords, made from pieces that have both."""
