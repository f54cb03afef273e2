"""JSON: the sheet as it is played, with each note's source and the chords as Harte labels."""

from __future__ import annotations

import json
from typing import Any

from score2lead.pitches import pitch_name
from score2lead.sheet import TICKS, LeadSheet, Note
from score2lead.symbols import chord_name

FORMAT = 1


def summary(sheet: LeadSheet) -> dict[str, Any]:
    """Figures to filter a collection on."""
    return {
        "title": sheet.title,
        "key": sheet.bars[0].key.name,
        "meter": str(sheet.bars[0].meter),
        "tempo": round(sheet.bpm, 1),
        "inferred": list(sheet.inferred),
        "bar_count": len(sheet.bars),
        "note_count": len(sheet.notes),
        "chord_count": len(sheet.chords),
        "melody_confidence": None if sheet.confidence is None else round(sheet.confidence, 3),
    }


def parts(sheet: LeadSheet) -> list[dict[str, Any]]:
    return [
        {"number": number} | part._asdict() | {"melody_share": round(part.melody_share, 3)}
        for number, part in enumerate(sheet.parts, 1)
    ]


def render(sheet: LeadSheet) -> bytes:
    chord_ends = [start for start, _ in sheet.chords[1:]] + [sheet.end]
    document = {
        "format": FORMAT,
        **summary(sheet),
        "composer": sheet.composer,
        "feel": sheet.feel,
        "parts": parts(sheet),
        "bars": [
            _span(sheet, bar.start, bar.length) | {"meter": str(bar.meter), "key": bar.key.name} for bar in sheet.bars
        ],
        "notes": [_span(sheet, note.start, note.length) | _note(note) for note in sheet.notes],
        "chords": [
            _span(sheet, start, end - start) | {"label": chord.harte if chord else "N", "symbol": chord_name(chord)}
            for (start, chord), end in zip(sheet.chords, chord_ends)
        ],
    }
    return (json.dumps(document, ensure_ascii=False) + "\n").encode()


def _span(sheet: LeadSheet, start: int, length: int) -> dict[str, Any]:
    seconds = float(sheet.clock.to_seconds(start / TICKS))
    return {"start": round(start / TICKS, 5), "length": round(length / TICKS, 5), "seconds": round(seconds, 4)}


def _note(note: Note) -> dict[str, Any]:
    melody, *beneath = note.pitches
    return {
        "pitch": melody.midi,
        "name": pitch_name(melody.fifths),
        "beneath": [pitch.midi for pitch in beneath],
        "lyrics": [syllable.text + "-" * syllable.continues for syllable in note.lyrics],
        "source": {"part": note.source_part + 1, "pitch": note.source_pitch, "seconds": round(note.source_seconds, 4)},
    }
