"""What the harmony network says about each frame and root."""

from score2lead.vocabulary import NO_CHORD_CLASS

QUALITY = slice(0, NO_CHORD_CLASS)
BASS = slice(NO_CHORD_CLASS, NO_CHORD_CLASS + 12)  # semitones above the root
SIGNATURE = BASS.stop  # this root is the major tonic of the key signature
# These do not depend on the root, and are read as means over all twelve.
NO_CHORD, CHANGE, DOWNBEAT, BEAT = range(SIGNATURE + 1, SIGNATURE + 5)
OUTPUTS = BEAT + 1
