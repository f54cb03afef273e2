"""Invented charts, for testing form and layout without the networks."""

import random
from collections import Counter
from dataclasses import replace

from score2lead.chart import TICKS, Bar, Chart, Note, PartShare, Syllable, only_changes
from score2lead.options import Options
from score2lead.pitches import Key, Pitch, spell_near
from score2lead.read.song import read_song
from score2lead.score import Clock, Meter
from score2lead.sheet import LeadSheet
from score2lead.symbols import parse_chord

RHYTHMS = [(1, 1, 1, 1), (1.5, 0.5, 1, 1), (0.5, 0.5, 1, 0.5, 0.5, 1), (1, 0.5, 0.5, 2), (0.5, 1, 0.5, 1, 1)]
SCALE = [pitch for pitch in range(60, 84) if pitch % 12 in (0, 2, 4, 5, 7, 9, 11)]


def phrase(seed, bars=8, sung=True, lift=0):
    """For each bar its chord, its notes as (beat, length, pitch), and whether they are sung. It ends on a long note."""
    luck, made = random.Random(seed), []
    scale = [pitch for pitch in SCALE if 60 + lift <= pitch <= 72 + lift]
    for bar in range(bars):
        lengths = (3,) if bar == bars - 1 else luck.choice(RHYTHMS)
        notes = [(sum(lengths[:index]), length, luck.choice(scale)) for index, length in enumerate(lengths)]
        made.append(("G" if bar == bars - 1 else luck.choice(["C", "Dm", "Em", "F", "Am"]), notes, sung))
    return made


def chart_of(bars, notated=False, new_key_at=None):
    """From the bar `new_key_at` on, it is a tone higher."""
    up = [2 * (new_key_at is not None and index >= new_key_at) for index in range(len(bars))]
    notes = [
        Note(
            round((4 * index + at) * TICKS),
            round(length * TICKS),
            (Pitch(pitch + up[index], spell_near(pitch, 2) + up[index]),),
        )._replace(source_part=int(not sung), sung=sung)
        for index, (_, own, sung) in enumerate(bars)
        for at, length, pitch in own
    ]
    return Chart(
        title="Test",
        composer="",
        bpm=100,
        notes=tuple(notes),
        chords=only_changes(
            [(4 * TICKS * at, parse_chord(name).moved(up[at])) for at, (name, _, _) in enumerate(bars)]
        ),
        bars=tuple(Bar(4 * TICKS * index, 4 * TICKS, Meter(4, 4), Key(up[index])) for index in range(len(bars))),
        clock=Clock.from_tempos([(0, 100)]),
        notated=notated,
        parts=(PartShare("", 53, 0, 0, 0, 0), PartShare("Track 2", 66, 0, 0, 0, 0)),
    )


def with_words(chart, stems):
    """Each bar's notes get its stem and a count, which starts again with each new stem."""
    counts, notes = Counter(), []
    for index, (stem, own) in enumerate(zip(stems, chart.notes_by_bar)):
        if index and stems[index - 1] != stem:
            counts.clear()
        for note in own:
            counts[stem] += 1
            notes.append(note._replace(lyrics=(Syllable(f"{stem}{counts[stem]}", False),) * note.sung))
    return replace(chart, notes=tuple(notes))


def sheet_of(music, new_key_at=None, **options):
    chart = music if isinstance(music, Chart) else chart_of(music, new_key_at=new_key_at)
    given = Options(**options)
    return LeadSheet(chart, given.style, given.repeats)


def played_back(sheet):
    """What a reader of the MusicXML plays."""
    return read_song(sheet.render())[0]


def with_markers(chart, names):
    return replace(chart, bars=tuple(bar._replace(marker=names.get(at, "")) for at, bar in enumerate(chart.bars)))
