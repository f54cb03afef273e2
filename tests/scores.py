"""Small scores for tests, and readers of what was written."""

import struct
from fractions import Fraction
from pathlib import Path

from lxml import etree

from score2lead.chart import TICKS

EXAMPLES = Path(__file__).parents[1] / "examples"
PPQ = 480
C, F, G, AM = (48, 52, 55), (41, 48, 57), (43, 50, 59), (45, 52, 60)


def line(pitches, lengths=1.0, start=0.0):
    """(onset, length, pitch) for notes one after another. A pitch of None is a rest."""
    notes = []
    for pitch, length in zip(pitches, lengths if isinstance(lengths, list) else [lengths] * len(pitches)):
        notes += [(start, length, pitch)] * (pitch is not None)
        start += length
    return notes


def blocks(chords, length=4.0, start=0.0):
    return [(start + index * length, length, pitch) for index, chord in enumerate(chords) for pitch in chord]


def moved(notes, scale=1.0, shift=0.0, semitones=0):
    return [(at * scale + shift, length * scale, pitch + semitones) for at, length, pitch in notes]


# Twinkle, Twinkle, Little Star
TUNE = line(
    [72, 72, 79, 79, 81, 81, 79, 77, 77, 76, 76, 74, 74, 72, 79, 79, 77, 77, 76, 76, 74, 79, 79, 77, 77, 76, 74, 72],
    [1, 1, 1, 1, 1, 1, 2] * 4,
)
HARMONY = blocks([C, C, F, C, F, C, G, C, C, F, C, G, C, F, G, C], 2)


def quantity(value):
    groups = [value & 0x7F]
    while value := value >> 7:
        groups.append(value & 0x7F | 0x80)
    return bytes(reversed(groups))


def meta(kind, data):
    return bytes([0xFF, kind]) + quantity(len(data)) + data


def time_signature(beats, unit):
    return meta(0x58, bytes([beats, unit.bit_length() - 1, 24, 8]))


def tempo(bpm):
    return meta(0x51, round(6e7 / bpm).to_bytes(3))


def part(notes, channel=0, program=0, name=b""):
    """Events as (quarter notes, bytes)."""
    releases = [(at + length, bytes([0x80 | channel, pitch, 0])) for at, length, pitch in notes]
    attacks = [(at, bytes([0x90 | channel, pitch, 80])) for at, _, pitch in notes]
    return [(0, meta(3, name)), (0, bytes([0xC0 | channel, program])), *releases, *attacks]


def smf(tracks, kind=1, division=PPQ):
    data = b"MThd" + struct.pack(">IHHH", 6, kind, len(tracks), division)
    for events in tracks:
        body, now = b"", 0
        for tick, event in sorted(((round(at * PPQ), event) for at, event in events), key=lambda item: item[0]):
            body, now = body + quantity(tick - now) + event, tick
        data += b"MTrk" + struct.pack(">I", len(body) + 4) + body + b"\0\xff\x2f\0"
    return data


def midi(*voices, meter=(4, 4), bpm=100, programs=(73, 0, 33, 48), names=(), extra=()):
    conductor = [(0, tempo(bpm)), *([(0, time_signature(*meter))] if meter else []), *extra]
    labels = [name.encode() for name in names] + [b""] * len(voices)
    return smf([conductor, *(part(notes, index, programs[index], labels[index]) for index, notes in enumerate(voices))])


def xml_note(name, duration=1, inside="", chord=False):
    """`name` is like C4, F#4 or Bb3, or r for a rest. One division is a quarter note."""
    alter = name.count("#") - name[1:].count("b")
    sound = f"<pitch><step>{name[0]}</step><alter>{alter}</alter><octave>{name[-1]}</octave></pitch>"
    return (
        f"<note>{'<chord/>' * chord}{'<rest/>' if name == 'r' else sound}<duration>{duration}</duration>{inside}</note>"
    )


def harmony(step, kind="major", inside=""):
    return f"<harmony><root><root-step>{step}</root-step></root><kind>{kind}</kind>{inside}</harmony>"


def direction(inside):
    return f"<direction><direction-type>{inside}</direction-type></direction>"


def musicxml(*parts, beats=4, fifths=0, attributes="", header="", names=()):
    """Each part is a list of the contents of its bars."""
    opening = (
        f"<attributes><divisions>1</divisions><key><fifths>{fifths}</fifths></key>"
        f"<time><beats>{beats}</beats><beat-type>4</beat-type></time>{attributes}</attributes>"
    )
    labels = [*names, *[""] * len(parts)]
    listing = "".join(
        f'<score-part id="P{n}"><part-name>{labels[n]}</part-name></score-part>' for n in range(len(parts))
    )
    body = "".join(
        f'<part id="P{n}">'
        + "".join(f'<measure number="{i + 1}">{opening * (not i)}{bar}</measure>' for i, bar in enumerate(bars))
        + "</part>"
        for n, bars in enumerate(parts)
    )
    text = f'<score-partwise version="4.0">{header}<part-list>{listing}</part-list>{body}</score-partwise>'
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{text}\n'.encode()


def rows(score):
    return [(round(at, 4), round(length, 4), pitch) for at, length, pitch, *_ in score.notes.tolist()]


def onsets_and_classes(notes):
    return [(Fraction(at).limit_denominator(48), pitch % 12) for at, _, pitch in notes]


def melody(sheet):
    """(quarter notes from the first downbeat, pitch class) of each note."""
    missing = Fraction(sheet.bars[0].meter.quarters) - Fraction(sheet.bars[0].length, TICKS)
    return [(Fraction(note.start, TICKS) + missing, note.pitches[0].midi % 12) for note in sheet.notes]


def symbols(sheet):
    return [chord.name if chord else "N.C." for _, chord in sheet.chords]


def values(sheet):
    """The quarter notes of each written bar's symbols, negative for rests."""
    return [[each.length / TICKS * (1 if each.pitches else -1) for each in bar.symbols] for bar in sheet.page.bars]


def tree(sheet):
    return etree.fromstring(sheet.render())
