"""JSON: the sheet as it is played, with each note's source and the chords as Harte labels."""

import json
from typing import Any

from score2lead.chart import TICKS, Bar, Chart, Note, bar_range
from score2lead.page import Page
from score2lead.pitches import pitch_name
from score2lead.route import Form
from score2lead.symbols import chord_name

FORMAT = 1


def summary(chart: Chart) -> dict[str, Any]:
    """Figures to filter a collection on."""
    sung = [note.pitches[0] for note in chart.notes if note.sung]
    return {
        "title": chart.title,
        "key": chart.bars[0].key.name,
        "meter": str(chart.bars[0].meter),
        "tempo": round(chart.bpm, 1),
        "range": f"{min(sung).name}-{max(sung).name}" if sung else None,
        "inferred": list(chart.inferred),
        "bar_count": len(chart.bars),
        "note_count": len(chart.notes),
        "chord_count": len(chart.chords),
        "melody_confidence": _rounded(chart.confidence),
        "doubts": [
            {
                "bars": doubt.bars,
                "what": doubt.what,
                "risk": round(doubt.risk, 2),
                "runner_up": doubt.runner_up,
                "edit": doubt.edit,
            }
            for doubt in chart.doubts
        ],
    }


def parts(chart: Chart) -> list[dict[str, Any]]:
    return [
        {"number": number} | part._asdict() | {"melody_share": round(part.melody_share, 3)}
        for number, part in enumerate(chart.parts, 1)
    ]


def sections(chart: Chart, form: Form) -> list[dict[str, Any]]:
    return [
        _span(chart, chart.bars[start].start, chart.bars[end - 1].end - chart.bars[start].start)
        | {"name": name, "bars": bar_range(start + chart.first_number, end - 1 + chart.first_number)}
        for start, end, name, _ in form.sections
    ]


def render(page: Page) -> bytes:
    chart = page.chart
    chord_ends = [start for start, _ in chart.chords[1:]] + [chart.end]
    document = {
        "format": FORMAT,
        **summary(chart),
        "composer": chart.composer,
        "feel": chart.feel,
        "parts": parts(chart),
        "sections": sections(chart, page.form),
        "bars": [
            _span(chart, bar.start, bar.length) | _bar(bar, number)
            for number, bar in enumerate(chart.bars, chart.first_number)
        ],
        "notes": [_span(chart, note.start, note.length) | _note(note) for note in chart.notes],
        "chords": [
            _span(chart, start, end - start) | {"label": chord.harte if chord else "N", "symbol": chord_name(chord)}
            for (start, chord), end in zip(chart.chords, chord_ends)
        ],
    }
    return (json.dumps(document, ensure_ascii=False) + "\n").encode()


def _span(chart: Chart, start: int, length: int) -> dict[str, Any]:
    seconds = float(chart.clock.to_seconds(start / TICKS))
    return {"start": round(start / TICKS, 5), "length": round(length / TICKS, 5), "seconds": round(seconds, 4)}


def _rounded(confidence: float | None) -> float | None:
    return None if confidence is None else round(confidence, 3)


def _bar(bar: Bar, number: int) -> dict[str, Any]:
    confidence = _rounded(bar.confidence)
    return {"number": number, "meter": str(bar.meter), "key": bar.key.name, "melody_confidence": confidence}


def _note(note: Note) -> dict[str, Any]:
    melody, *beneath = note.pitches
    source = {"part": note.source_part + 1, "pitch": note.source_pitch, "seconds": round(note.source_seconds, 4)}
    return {
        "pitch": melody.midi,
        "name": pitch_name(melody.fifths),
        "beneath": [pitch.midi for pitch in beneath],
        "lyrics": [syllable.text + "-" * syllable.continues for syllable in note.lyrics],
        "source": source if note.source_part >= 0 else None,
    }
