"""From the kept rows of a Score to a Chart."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from score2lead.analysis import Analysis
from score2lead.chart import TICKS, Bar, BarDoubt, Change, Chart, Note, PartShare, Syllable, bar_range, only_changes
from score2lead.pitches import Key, Pitch
from score2lead.score import UNSPELLED, Array, Clock, Doubt, Score, index_at
from score2lead.selection.melody import Selection
from score2lead.selection.rests import top_line
from score2lead.spelling import spell_note
from score2lead.staff import best_clef
from score2lead.transcribe.bars import chart_bars
from score2lead.transcribe.chords import chart_chords, recognised
from score2lead.transcribe.doubts import bar_doubt
from score2lead.transcribe.expression import source_marks, tempo_marks
from score2lead.transcribe.lyrics import syllables_of
from score2lead.transcribe.register import Line, staff_pitches
from score2lead.transcribe.rhythm import written_rhythm
from score2lead.transcribe.timeline import Timeline

_SHORTEST_TACET = 3  # bars
_NO_EXTRAS = np.zeros((0, 2), int)


class Transcriber:
    """Makes the chart of one score, whose keys must start at time 0, and other lines that fit that chart."""

    def __init__(self, analysis: Analysis, selection: Selection, bpm: float | None = None) -> None:
        self.score = score = analysis.score
        self.timeline, self._tracked = Timeline.of(score), "beats" in analysis.inferred
        self._key_starts = self.timeline.nearest_tick(np.array([at for at, _ in score.keys]), TICKS // 8)
        self._chords, has_own_chords = chart_chords(score, selection.chords, self.timeline, self._key_at)
        main = selection.melody[selection.sung] if selection.sung.any() else selection.melody
        self._clef = best_clef(score.notes["pitch"][main])
        notes, loose_words, feel = self._line(selection.melody, selection.sung, selection.extras)
        bars = chart_bars(score, self.timeline, self._key_at, notes, self._chords)
        bars = bars if selection.bar_confidence is None else self._assessed(bars, selection.bar_confidence)
        self._origin = origin = bars[0].start
        opening = float(score.notes["onset"][0])
        chart = Chart(
            title=score.title,
            composer=score.composer,
            bpm=bpm or score.clock.opening_bpm(opening, score.end),
            notes=self._from_origin(notes),
            chords=only_changes([(max(at - origin, 0), chord) for at, chord in self._chords]),
            bars=tuple(bar._replace(start=bar.start - origin) for bar in bars),
            clock=Clock((self.timeline.beat_starts - origin) / TICKS, score.clock.to_seconds(self.timeline.beat_times)),
            loose_words=tuple((at - origin, syllable) for at, syllable in loose_words),
            feel=score.feel or feel,
            clef=self._clef,
            notated=score.engraved,
            chords_notated=has_own_chords and score.engraved,
            confidence=selection.confidence,
        )
        chart = replace(chart, parts=part_shares(score, chart))
        marks = tempo_marks(chart, self._tracked) + source_marks(score, chart, self.timeline, origin)
        doubts = [
            each for each in (*analysis.doubts, *selection.doubts) if not (has_own_chords and each.what == "chords")
        ]
        self.chart = replace(
            chart,
            marks=tuple(sorted(marks, key=lambda mark: mark[0])),
            doubts=tuple(sorted(self._placed(doubt, chart) for doubt in doubts)),
        )

    def line_of(self, parts: Sequence[int], start: int, end: int) -> tuple[Note, ...]:
        """The top line of these parts between two of the chart's ticks."""
        notes = self.score.notes
        first, last = self.timeline.to_quarters(np.array([start, end]) + self._origin)
        near = (notes["onset"] > first - 1) & (notes["onset"] < last + 1)
        rows = np.flatnonzero(top_line(notes, np.isin(notes["part"], parts) & near))
        line = self._from_origin(self._line(rows, np.ones(len(rows), bool), _NO_EXTRAS)[0]) if len(rows) else ()
        return tuple(note for note in line if start <= note.start < end)

    def to_quarters(self, ticks: Sequence[int]) -> Array:
        """From the chart's ticks to the score's time."""
        return self.timeline.to_quarters(np.array(ticks, int) + self._origin)

    def _key_at(self, tick: int) -> Key:
        return self.score.keys[int(index_at(self._key_starts, tick))][1]

    def _assessed(self, bars: Sequence[Bar], confidence: Array) -> list[Bar]:
        middles = self.timeline.to_quarters(np.array([bar.start + bar.length // 2 for bar in bars]))
        own = confidence[index_at(self.score.bars["start"], middles)].tolist()
        return [bar._replace(confidence=each) for bar, each in zip(bars, own)]

    def _from_origin(self, notes: Sequence[Note]) -> tuple[Note, ...]:
        return tuple(note._replace(start=note.start - self._origin) for note in notes)

    def _line(self, melody: Array, sung: Array, extras: Array) -> tuple[list[Note], list[tuple[int, Syllable]], str]:
        """Notes and loose words in the timeline's ticks, and the feel."""
        score = self.score
        rhythm = written_rhythm(score, score.notes[melody], sung, self.timeline, self._tracked)
        line, sung = Line(score.notes[melody[rhythm.kept]], rhythm.starts, rhythm.ends), sung[rhythm.kept]
        placed = staff_pitches(score, line, sung, self._clef).tolist()
        lyrics, loose_words = syllables_of(score, line, self.timeline)
        beneath: dict[int, list[tuple[int, int]]] = {}
        for owner, row in zip(extras[:, 0].tolist(), score.notes[extras[:, 1]][["pitch", "spelling"]].tolist()):
            beneath.setdefault(owner, []).append(row)
        chords: list[Change] = [(0, None), *self._chords]
        sounding = index_at(np.array([at for at, _ in chords]), line.starts).tolist()
        in_key = index_at(self._key_starts, line.starts).tolist()
        seconds = score.clock.to_seconds(line.rows["onset"]).tolist()
        notes = []
        for index, (top, top_spelling, part) in enumerate(line.rows[["pitch", "spelling", "part"]].tolist()):
            following = top + placed[index + 1] - placed[index] if index + 1 < len(placed) else None
            key, chord = score.keys[in_key[index]][1], chords[sounding[index]][1]
            stack: dict[int, int] = {}
            for pitch, spelling in [(top, top_spelling), *beneath.get(int(rhythm.kept[index]), ())]:
                fifths = spell_note(pitch, following, key, chord) if spelling == UNSPELLED else spelling
                # Further notes are drawn up to within an octave of the melody, and doublings are written once.
                stack.setdefault(placed[index] - (top - pitch) % 12, fifths)
            start, end = int(line.starts[index]), int(line.ends[index])
            pitches = tuple(Pitch(*each) for each in sorted(stack.items(), reverse=True))
            notes.append(Note(start, end - start, pitches, lyrics[index], part, top, seconds[index], bool(sung[index])))
        return notes, loose_words, rhythm.feel

    def _placed(self, doubt: Doubt, chart: Chart) -> BarDoubt:
        start, end = (self.timeline.nearest_tick(np.array(doubt[:2]), TICKS // 4) - self._origin).tolist()
        has_chords = doubt.what == "chords" and doubt.runner_up is not None
        chords = recognised(doubt.runner_up, self.timeline, self._key_at) if has_chords else []
        return bar_doubt(doubt, chart, start, end, [(at - self._origin, chord) for at, chord in chords])


def part_shares(score: Score, chart: Chart) -> tuple[PartShare, ...]:
    sources = [note.source_part for note in chart.notes if note.source_part >= 0]
    carried = np.bincount(sources, minlength=len(score.parts)) / max(len(chart.notes), 1)
    playing: list[list[int]] = [[] for _ in score.parts]
    for number, bar in enumerate(chart.bars, chart.first_number):
        for index in bar.texture.parts:
            playing[index].append(number)
    shares = []
    for index, part in enumerate(score.parts):
        pitches = score.notes["pitch"][score.notes["part"] == index]
        extremes = (int(pitches.min()), int(pitches.max())) if len(pitches) else (0, 0)
        runs = np.split(playing[index], np.flatnonzero(np.diff(playing[index]) > _SHORTEST_TACET) + 1)
        bars = ", ".join(bar_range(run[0], run[-1]) for run in runs if len(run))
        shares.append(PartShare(part.name, part.program, len(pitches), *extremes, float(carried[index]), bars))
    return tuple(shares)
