"""What a band calls the General MIDI sounds."""

from bisect import bisect_right

_BY_FIRST_PROGRAM = {
    0: "Piano", 4: "Keys", 8: "Bells", 11: "Vibes", 12: "Marimba", 14: "Bells", 16: "Organ", 21: "Accordion",
    22: "Harmonica", 23: "Accordion", 24: "Guitar", 32: "Bass", 40: "Violin", 41: "Viola", 42: "Cello", 43: "Bass",
    44: "Strings", 46: "Harp", 47: "Timpani", 48: "Strings", 52: "Voice", 55: "Band", 56: "Trumpet", 57: "Trombone",
    58: "Tuba", 59: "Trumpet", 60: "Horn", 61: "Brass", 64: "Soprano Sax", 65: "Alto Sax", 66: "Tenor Sax",
    67: "Baritone Sax", 68: "Oboe", 70: "Bassoon", 71: "Clarinet", 72: "Flute", 80: "Synth", 104: "Sitar",
    105: "Banjo", 106: "Shamisen", 107: "Koto", 108: "Kalimba", 109: "Bagpipes", 110: "Fiddle", 111: "Shanai",
    112: "Bells", 114: "Steel Drums", 115: "Percussion",
}  # fmt: skip


def instrument_name(program: int) -> str:
    return list(_BY_FIRST_PROGRAM.values())[bisect_right(list(_BY_FIRST_PROGRAM), program) - 1]
