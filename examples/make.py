"""Writes the example scores, which are our own arrangements of public-domain tunes, and converts each.

python examples/make.py
"""

from pathlib import Path

import numpy as np
from mido import MetaMessage
from music21 import instrument, key, metadata, meter, note, pitch, stream, tempo

import score2lead
from score2lead.pitches import pitch_class
from score2lead.symbols import parse_chord
from score2lead.write.midi_file import note_messages, tempo_message, to_bytes, track_opening

HERE = Path(__file__).parent


def line(text, start=0.0):
    """From words like `G4:1.5`, or `r:1` for a rest, to (onset, length, pitch)."""
    notes = []
    for name, length in (word.split(":") for word in text.split()):
        if name != "r":
            notes.append((start, float(length), pitch.Pitch(name).midi))
        start += float(length)
    return notes


def tones(symbol, floor):
    """Root, third and fifth (and seventh), each at or above `floor`."""
    return [floor + (pitch_class(tone) - floor) % 12 for tone in parse_chord(symbol).tones]


def track(channel, program, notes, velocity):
    played = [m for at, length, midi in notes for m in note_messages(at, at + 0.95 * length, midi, channel, velocity)]
    return track_opening("", channel, program) + played


def band():
    """When the Saints Go Marching In: unnamed tracks, with strings above the tune and a busy guitar."""
    verse = (
        "r:1 F4:1 A4:1 B-4:1 C5:4 r:1 F4:1 A4:1 B-4:1 C5:4 r:1 F4:1 A4:1 B-4:1 C5:2 A4:2 F4:2 A4:2 G4:4 "
        "r:2 A4:1 G4:1 F4:3 F4:1 A4:2 C5:1 C5:1 C5:1 B-4:3 r:2 A4:1 B-4:1 C5:2 A4:2 F4:2 G4:2 F4:4 "
    )
    words = [
        "Oh when the saints go march- ing in, oh when the saints go march- ing in, "
        "Lord, I want to be in that num- ber when the saints go march- ing in.",
        "Oh when the sun re- fuse to shine, oh when the sun re- fuse to shine, "
        "Lord, I want to be in that num- ber when the sun re- fuse to shine.",
    ]
    tune = line(verse * 2)
    bars = list(enumerate(("F F F F F F F C7 C7 F F7 Bb Bbm F C7 F " * 2).split()))
    bass = [(4 * bar + beat, 1, tones(name, 34)[step]) for bar, name in bars for beat, step in enumerate((0, 1, 2, 1))]
    piano = [(4 * bar + beat, 0.5, tone) for bar, name in bars for beat in (1, 3) for tone in tones(name, 53)]
    guitar = [(4 * bar + n / 2, 0.5, sorted(tones(name, 60))[n % 3]) for bar, name in bars for n in range(8)]
    strings = [(4 * bar, 4, min(tones(name, 81))) for bar, name in bars]
    drums = [(beat, 0.25, drum) for beat in range(4 * len(bars)) for drum in (42, 38 if beat % 2 else 36)]
    conductor = [(0, MetaMessage("track_name", name="When the Saints Go Marching In")), tempo_message(0, 60 / 168)]
    conductor.append((0, MetaMessage("time_signature", numerator=4, denominator=4)))
    conductor += [(at, MetaMessage("lyrics", text=word)) for (at, _, _), word in zip(tune, " ".join(words).split())]
    players = [(0, 32, bass, 90), (1, 0, piano, 70), (2, 48, strings, 55), (3, 56, tune, 95), (4, 27, guitar, 60)]
    return to_bytes([conductor, *(track(*player) for player in [*players, (9, 0, drums, 70)])])


def song():
    """Oh! Susanna with an introduction, two verses, a fiddle solo and a last chorus. No part or section is named."""
    opening, middle = "C4:.5 D4:.5 E4:1 G4:1 G4:1.5 A4:.5 ", "G4:1 E4:1 C4:1.5 D4:.5 "
    asking, closing = "E4:1 E4:1 D4:1 C4:1 D4:3 ", "E4:1 E4:1 D4:1 D4:1 C4:3 "
    lines = opening + middle + asking + opening + middle + closing
    first_lines = opening + middle + asking + opening + "G4:1 E4:2.5 D4:.5 " + closing
    chorus = "r:1 F4:2 F4:2 A4:1 A4:2 A4:1 G4:1 G4:1 E4:1 C4:1 D4:3 " + opening + middle + closing
    verses = (
        "I _ come from Al- a- bam- a with my ban- jo on my knee, /I'm _ going to Lou'- si- an- a, my true love for to "
        "see. /It _ rained all night the day I left, the weath- er it was dry; /the _ sun so hot I froze to death, "
        "Su- san- na, don't you cry. ",
        "\\I _ had a dream the oth- er night, when ev- 'ry- thing was still; /I _ thought I saw Su- san- na dear "
        "a- com- ing down the hill. /A _ buck- wheat cake was in her mouth, a tear was in her eye; "
        "/says _ I, I'm com- ing from the South, Su- san- na, don't you cry. ",
    )
    refrain = "/Oh! Su- san- na, oh don't you cry for me, /for I come from Al- a- bam- a with my ban- jo on my knee. "
    tune = line(first_lines + lines + chorus + lines + lines + chorus + "r:32 " + chorus, start=15)
    words = (verses[0] + refrain + verses[1] + refrain + refrain).split()
    hook = "G5:.5 A5:.5 C6:1 A5:.5 G5:.5 E5:1 F5:.5 G5:.5 A5:1 C6:2 B5:.5 A5:.5 G5:1 F5:1 D5:1 C5:3"
    solo_chords = "Am Em F C Dm Am D7 G7"
    runs = [(0, 1, 2, 3, 2, 1, 2, 0), (3, 2, 1, 2, 0, 1, 3, 2), (1, 2, 3, 1, 0, 2, 1, 3)]
    solo = [
        (208 + 4 * bar + step / 2, 0.5, sorted(tones(name, 72) + tones(name, 84))[place])
        for bar, name in enumerate(solo_chords.split())
        for step, place in enumerate(runs[bar % 3])
    ]
    fiddle = line(hook) + solo + line("E5:1 G5:1 A5:1 C6:1 B5:.5 A5:.5 G5:1 F5:1 D5:1 C5:4", start=272)
    verse_chords, chorus_chords = "C C C G7 C C G7 C " * 2, "F F C G7 C C G7 C "
    names = f"C F G7 C {(verse_chords + chorus_chords) * 2}{solo_chords} {chorus_chords}F G7 C"
    bars = list(enumerate(names.split()))
    bass = [(4 * bar + beat, 1.5, tones(name, 36)[beat]) for bar, name in bars for beat in (0, 2)]
    guitar = [(4 * bar + beat, 0.7, tone) for bar, name in bars for beat in (1, 3) for tone in tones(name, 52)]
    in_chorus = [(bar, name) for bar, name in bars if 20 <= bar < 28 or 44 <= bar < 52 or 60 <= bar < 68]
    strings = [(4 * bar, 4, tone) for bar, name in in_chorus for tone in tones(name, 67)]
    drums = [(beat, 0.25, drum) for beat in range(4 * len(bars)) for drum in (42, 38 if beat % 2 else 36)]
    conductor = [(0, MetaMessage("track_name", name="Oh! Susanna")), tempo_message(0, 60 / 184)]
    conductor.append((0, MetaMessage("time_signature", numerator=4, denominator=4)))
    conductor += [(at, MetaMessage("lyrics", text=word)) for (at, _, _), word in zip(tune, words) if word != "_"]
    pitched = [(32, bass, 90), (25, guitar, 70), (48, strings, 55), (53, tune, 100), (110, fiddle, 95)]
    tracks = [
        track(channel, program, [(at, length, midi + 2) for at, length, midi in notes], velocity)
        for channel, (program, notes, velocity) in enumerate(pitched)
    ]
    return to_bytes([conductor, *tracks, track(9, 0, drums, 70)])


def piano():
    """Amazing Grace on one track, played freely, with no tempo, meter or key in the file."""
    tune = line(
        "D4:1 G4:2 B4:.5 G4:.5 B4:2 A4:1 G4:2 E4:1 D4:2 D4:1 G4:2 B4:.5 G4:.5 B4:2 A4:1 D5:5 B4:1 "
        "D5:2 B4:.5 G4:.5 B4:2 A4:1 G4:2 E4:1 D4:2 D4:1 G4:2 B4:.5 G4:.5 B4:2 A4:1 G4:5",
        start=2,
    )
    left = []
    for bar, name in enumerate(["G", "G7", "C", "G", "G", "Em", "D", "D7", "G", "G7", "C", "G", "Em", "D7", "G"], 1):
        left.append((3 * bar, 3, tones(name, 36)[0]))
        left += [(3 * bar + beat, 0.9, tone) for beat in (1, 2) for tone in tones(name, 50)[1:]]
    rng = np.random.default_rng(0)
    beats = np.cumsum(60 / 92 * (1 + 0.06 * np.sin(np.arange(52) / 4)))

    def played(notes):
        times = 2 * np.interp([(at, at + length) for at, length, _ in notes], np.arange(52), beats)
        return [(start + rng.normal(0, 0.02), end - start, midi) for (start, end), (*_, midi) in zip(times, notes)]

    both_hands = track(0, 0, played(tune), 88) + track(0, 0, played(left), 58)[2:]
    return to_bytes([[(0, MetaMessage("track_name", name="Amazing Grace"))], both_hands])


def duet():
    """Aura Lee, with a cello's counter-line far beneath the short chords of a guitar."""
    tune = line("C5:1 F5:1 E5:1 F5:1 G5:1 D5:1 G5:2 F5:1 E5:1 D5:1 E5:1 F5:4 " * 2)
    cello = line("A3:1 A3:1 G3:1 A3:1 B3:1 A3:1 B3:2 A3:1 G3:1 F3:1 G3:1 A3:4 " * 2)
    bars = list(enumerate(["F", "G7", "C7", "F"] * 2))
    guitar = [(4 * bar + beat, 0.3, tone) for bar, name in bars for beat in range(4) for tone in tones(name, 60)]
    bass = [(4 * bar, 4, tones(name, 36)[0]) for bar, name in bars]
    conductor = [(0, MetaMessage("track_name", name="Aura Lee")), tempo_message(0, 60 / 92)]
    conductor.append((0, MetaMessage("time_signature", numerator=4, denominator=4)))
    players = [(0, 73, tune, 100), (1, 24, guitar, 60), (2, 42, cello, 70), (3, 32, bass, 80)]
    return to_bytes([conductor, *(track(*player) for player in players)])


def ensemble():
    """Ode to Joy for string quartet. The viola has the tune first, under the violins."""
    phrase = "F#4:1 F#4:1 G4:1 A4:1 A4:1 G4:1 F#4:1 E4:1 D4:1 D4:1 E4:1 F#4:1 "
    opening = line(f"{phrase} F#4:1.5 E4:.5 E4:2 {phrase} E4:1.5 D4:.5 D4:2")
    middle = "E4:1 E4:1 F#4:1 D4:1 E4:1 F#4:.5 G4:.5 F#4:1 D4:1 E4:1 F#4:.5 G4:.5 F#4:1 E4:1 D4:1 E4:1 A3:2 "
    close = [(at, length, midi + 12) for at, length, midi in line(f"{middle} {phrase} E4:1.5 D4:.5 D4:2", 32)]
    names = "D D A A D D A A D D7 G A Bm D A7 D A D A D A F# Bm A D D7 G A Bm D A7 D"
    halves = list(enumerate(names.split()))
    parts = {
        instrument.Violin(): [(2 * half, 2, min(tones(name, 73))) for half, name in halves[:16]] + close,
        instrument.Violin(): [(2 * half, 2, tones(name, 57)[-1]) for half, name in halves],
        instrument.Viola(): opening + [(2 * half, 2, tones(name, 52)[1]) for half, name in halves[16:]],
        instrument.Violoncello(): [(2 * half, 2, tones(name, 38)[0]) for half, name in halves],
    }
    score = stream.Score([metadata.Metadata(title="Ode to Joy", composer="Ludwig van Beethoven")])
    for player, notes in parts.items():
        part = stream.Part([player, key.KeySignature(2), meter.TimeSignature("4/4"), tempo.MetronomeMark(number=112)])
        for at, length, midi in notes:
            part.insert(at, note.Note(pitch.Pitch(midi).nameWithOctave.replace("B-", "A#"), quarterLength=length))
        score.insert(0, part)
    return score


if __name__ == "__main__":
    (HERE / "song.mid").write_bytes(song())
    (HERE / "band.mid").write_bytes(band())
    (HERE / "piano.mid").write_bytes(piano())
    ensemble().write("mxl", HERE / "ensemble.mxl")
    for name in ("song.mid", "band.mid", "piano.mid", "ensemble.mxl"):
        score2lead.convert(HERE / name).write(HERE / f"{Path(name).stem}.lead.svg", force=True)
    (HERE / "duet.mid").write_bytes(duet())
    score2lead.convert(HERE / "duet.mid", k=2).write(HERE / "duet.lead.svg", force=True)
