"""From the kept rows of a Score to a LeadSheet."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from score2lead.notate.folding import find_folds, folded
from score2lead.notate.lyrics import syllables_of
from score2lead.notate.measures import written_bars
from score2lead.notate.register import best_clef, octave_shifts
from score2lead.notate.rhythm import Rhythm, written_rhythm
from score2lead.notate.sections import lettered
from score2lead.notate.spelling import moved_chord, moved_note, spell_chord, spell_note
from score2lead.notate.timeline import Timeline, beat_ticks
from score2lead.options import Options
from score2lead.pitches import Key, pitch_class, spell_near
from score2lead.score import UNSPELLED, Array, Clock, Score, index_at
from score2lead.sheet import TICKS, Bar, LeadSheet, Note, Pitch
from score2lead.symbols import Chord

Chords = list[tuple[int, Chord | None]]
_SECTION_GAP = 8 * TICKS


@dataclass(frozen=True)
class _Keys:
    """The keys as they sound in the source, and as they are written."""

    starts: Array  # ticks
    source: list[Key]
    written: list[Key]

    def at(self, ticks: Sequence[int] | Array) -> list[tuple[Key, Key]]:
        return [(self.source[index], self.written[index]) for index in index_at(self.starts, ticks).tolist()]


def notate(score: Score, melody: Array, extras: Array, chord_rows: Array, sung: Array, options: Options) -> LeadSheet:
    """`score.keys` must start at time 0. The other arguments are the fields of a Selection."""
    timeline = Timeline.of(score)
    rhythm = written_rhythm(score.notes[melody], timeline, score.engraved)
    semitones, keys = _transposition(score, timeline, options)
    heard = _chords(score, chord_rows, timeline, keys, options.chords == "simple")
    clef = options.player.clef or best_clef(score.notes["pitch"][melody])
    notes = _notes(score, melody, extras, rhythm, keys, heard, semitones, clef)
    chords = [
        (at, moved_chord(chord, written.fifths - source.fifths, written))
        for (at, chord), (source, written) in zip(heard, keys.at([at for at, _ in heard]))
    ]
    bars = _bars(score, timeline, keys, notes, chords)
    origin = bars[0].start
    notes = [note._replace(start=note.start - origin) for note in notes]
    chords = [(max(at - origin, 0), chord) for at, chord in chords]
    bars = [bar._replace(start=bar.start - origin) for bar in bars]
    written = written_bars(bars, notes, chords)
    if options.repeats:
        written = folded(written, find_folds(written))
    beats = timeline.beat_starts
    return LeadSheet(
        title=score.title,
        composer=score.composer,
        bpm=options.tempo
        or score.clock.typical_bpm(score.notes["onset"][0], min(score.end, score.notes["onset"][0] + 64)),
        feel=rhythm.feel,
        clef=clef,
        instrument=options.player.label,
        written_above=options.player.semitones,
        notes=tuple(notes),
        chords=tuple(chords),
        bars=tuple(bars),
        written=tuple(lettered(written, _entries(notes, sung[rhythm.kept], bars))),
        clock=Clock((beats - origin) / TICKS, score.clock.to_seconds(timeline.beat_times)),
    )


def _transposition(score: Score, timeline: Timeline, options: Options) -> tuple[int, _Keys]:
    source, wanted = [key for _, key in score.keys], options.transposition
    lean = -0.5
    if isinstance(wanted, Key):
        # A bare letter names the new tonic in the piece's own mode.
        lean = wanted.fifths - 3 * (source[0].minor and not wanted.minor)
        wanted = (pitch_class(int(lean) - source[0].fifths) + 5) % 12 - 5
        lean = float(np.sign(lean)) * (1.5 if abs(lean) == 7 else 0.5)
    semitones = wanted + options.player.semitones
    written = [
        Key(spell_near(pitch_class(key.fifths) + semitones, lean), key.minor) if semitones % 12 else key
        for key in source
    ]
    starts = timeline.nearest_tick(np.array([at for at, _ in score.keys]), TICKS // 8)
    return semitones, _Keys(starts, source, written)


def _chords(score: Score, rows: Array, timeline: Timeline, keys: _Keys, simple: bool) -> Chords:
    """The source's own symbols where it has any, otherwise the recognised ones. Only changes are kept."""
    times = np.array([at for at, _ in score.chords]) if score.chords else rows["start"]
    ticks = timeline.nearest_tick(np.maximum(times, 0 if score.chords else score.notes["onset"][0]), TICKS // 4)
    chords = [chord for _, chord in score.chords] or [
        spell_chord(root, quality, bass, key)
        for (_, root, quality, bass), (key, _) in zip(rows.tolist(), keys.at(ticks))
    ]
    changes: Chords = []
    for at, chord in dict(zip(ticks.tolist(), chords)).items():
        chord = chord.simplified() if chord and simple else chord
        if chord != (changes[-1][1] if changes else None) and at < timeline.bar_starts[-1]:
            changes.append((at, chord))
    return changes


def _notes(
    score: Score, melody: Array, extras: Array, rhythm: Rhythm, keys: _Keys, chords: Chords, semitones: int, clef: str
) -> list[Note]:
    rows = score.notes[melody[rhythm.kept]]
    pitches = rows["pitch"].astype(int)
    shifts = semitones + octave_shifts(
        pitches + semitones, rhythm.starts, rhythm.ends, rows["part"], clef, score.engraved
    )
    beneath: dict[int, list[tuple[int, int]]] = {}
    for owner, (pitch, spelling) in zip(
        extras[:, 0].tolist(), score.notes[extras[:, 1]][["pitch", "spelling"]].tolist()
    ):
        beneath.setdefault(owner, []).append((pitch, spelling))
    sounding = np.searchsorted([at for at, _ in chords], rhythm.starts, "right") - 1
    seconds, lyrics, in_key = score.clock.to_seconds(rows["onset"]), syllables_of(score, rows), keys.at(rhythm.starts)
    notes = []
    for index, (top, top_spelling, part) in enumerate(rows[["pitch", "spelling", "part"]].tolist()):
        source, written = in_key[index]
        chord = chords[sounding[index]][1] if sounding[index] >= 0 else None
        following = int(pitches[index + 1]) if index + 1 < len(rows) else None
        stack: dict[int, Pitch] = {}
        for pitch, spelling in [(top, top_spelling), *beneath.get(int(rhythm.kept[index]), ())]:
            fifths = spell_note(pitch, following, source, chord) if spelling == UNSPELLED else spelling
            # Further notes are drawn up to within an octave of the melody, and doublings are written once.
            placed = top + int(shifts[index]) - (top - pitch) % 12
            stack.setdefault(placed, Pitch(placed, moved_note(fifths, written.fifths - source.fifths)))
        start, end = int(rhythm.starts[index]), int(rhythm.ends[index])
        stacked = tuple(sorted(stack.values(), reverse=True))
        notes.append(Note(start, end - start, stacked, lyrics[index], part, top, float(seconds[index])))
    return notes


def _bars(score: Score, timeline: Timeline, keys: _Keys, notes: list[Note], chords: Chords) -> list[Bar]:
    """From the first note or chord to the last. A first bar that starts late becomes a pickup."""
    begin = min([notes[0].start, *(at for at, _ in chords[:1])])
    finish = max([notes[-1].start + notes[-1].length - 1, *(at for at, chord in chords if chord)])
    starts = timeline.bar_starts
    first, last = index_at(starts[:-1], [begin, finish]).tolist()
    markers: dict[int, str] = {}
    places = index_at(starts, timeline.nearest_tick(np.array([at for at, _ in score.markers]), TICKS // 2))
    for place, (_, text) in zip(places.tolist(), score.markers):
        markers.setdefault(place, text)
    if len(markers) > max((last - first) / 2, 2):
        markers = {}  # this many are chord names or cues, not sections
    spans = zip(range(first, last + 1), starts[first:].tolist(), starts[first + 1 :].tolist(), keys.at(starts[first:]))
    bars = [
        Bar(start, end - start, timeline.meters[at], key, markers.get(at, "")) for at, start, end, (_, key) in spans
    ]
    beat, late = beat_ticks(bars[0].meter), begin - bars[0].start
    in_first_beat = [at - bars[0].start for note in notes[:12] for at in (note.start, note.start + note.length)]
    in_tuplet = any(at // beat == late // beat and at % (TICKS // 16) for at in in_first_beat) or late % (TICKS // 16)
    late -= late % beat if in_tuplet else 0
    if len(bars) > 1 and (late >= bars[0].length / 4 or (score.engraved and late)):
        bars[0] = bars[0]._replace(start=bars[0].start + late, length=bars[0].length - late)
    return bars


def _entries(notes: list[Note], sung: Array, bars: list[Bar]) -> set[int]:
    """The starts of the bars where the tune enters after a gap, or has just left off. Pickups count forward."""
    starts = np.array([note.start for note in notes])[sung]
    ends = np.array([note.start + note.length for note in notes])[sung]
    gaps = starts[1:] - ends[:-1] >= _SECTION_GAP
    edges = np.concatenate([starts[:1] - TICKS, starts[1:][gaps] - TICKS, ends[:-1][gaps], ends[-1:]])
    bar_starts = np.array([bar.start for bar in bars])
    return set(bar_starts[np.minimum(np.searchsorted(bar_starts, edges), len(bars) - 1)].tolist())
