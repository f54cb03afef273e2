"""Marks for the chart: those of the melody's own part, and the tempo."""

import re

import numpy as np

from score2lead.chart import TICKS, Chart
from score2lead.marks import Kind, Mark, metronome, words
from score2lead.score import Score
from score2lead.transcribe.timeline import Timeline

_ON_NOTES = ("slur", "fermata")
_DYNAMICS = ("dynamics", "wedge")
_TEMPO_WORDS = re.compile(
    r"\b(ri?t\b|ritar|riten|rall|accel|string[e.]|tempo|rubato|allarg|slent|meno mosso|più mosso|ad lib|colla voce"
    r"|grave|larg[oh]|lent|adagi|andant|moderat|modér|allegr|viva|vivo|vif\b|presto|anim[aé]|slow|fast|quick|lively"
    r"|langsam|schnell|lebhaft|mä(ss|ß)ig|bewegt|geschwind|rasch|ruhig|zurückh|zeitma|retenu|cédez|mouvement)",
    re.IGNORECASE,
)
_NEW_TEMPO = 1.12  # the least ratio that a player would notice as another tempo
_NEW_TEMPO_BY_HAND = 1.25  # without a click, a player drifts by less than this and means no change
_STEADY, _LASTING_BARS = 1.08, 8  # a new tempo must hold within this ratio for so long, unlike a ritardando

type Marks = list[tuple[int, Mark]]


def source_marks(score: Score, chart: Chart, timeline: Timeline, origin: int) -> Marks:
    """`origin` is the timeline's tick at which the chart starts."""
    ticks = timeline.nearest_tick(np.array([at for at, *_ in score.marks]), TICKS // 48) - origin
    found: dict[tuple[int, Mark], tuple[int, Mark]] = {}
    for at, (_, part, mark) in zip(ticks.tolist(), score.marks):
        kept = _kept(mark, part, at, chart) if 0 <= at < chart.end else None
        if kept and kept.signs:
            # Parts repeat the tempo words, and not always on the same beat.
            place = chart.bars[chart.bar_at(at)].start if kept.signs[0].name == "words" else at
            found.setdefault((place, kept), (at, kept))
    return list(found.values())


def _kept(mark: Mark, part: int, at: int, chart: Chart) -> Mark | None:
    note = chart.note_at(at + TICKS // 48)
    is_own = note is not None and note.source_part == part
    if mark.kind == Kind.DIRECTION:
        tempo = tuple(sign for sign in mark.signs if sign.name == "words" and _TEMPO_WORDS.search(sign.text))
        dynamics = tuple(sign for sign in mark.signs if sign.name in _DYNAMICS and (is_own or _ends_a_wedge(mark)))
        # Under a staff with words there is no room for dynamics.
        return Mark(Kind.DIRECTION, tempo + dynamics, below=not tempo and bool(note and not note.lyrics))
    if note is None and mark.kind == Kind.ON_NOTE and not mark.pitches and part == _main_part(chart):
        return Mark(Kind.ON_NOTE, tuple(sign for sign in mark.signs if sign.name == "fermata"))
    if note is None or not is_own or not mark.pitches:
        return None
    if mark.kind == Kind.ON_NOTE and mark.pitches[0].midi == note.source_pitch:
        return Mark(Kind.ON_NOTE, tuple(sign for sign in mark.signs if sign.name in _ON_NOTES))
    is_beside = abs(mark.pitches[-1].midi - note.source_pitch) <= 12 and abs(at - note.start) <= TICKS // 48
    if mark.kind == Kind.GRACE and is_beside:
        return mark._replace(pitches=(max(mark.pitches).raised(note.pitches[0].midi - note.source_pitch),))
    return None


def _main_part(chart: Chart) -> int:
    return int(np.argmax([part.melody_share for part in chart.parts]))


def _ends_a_wedge(mark: Mark) -> bool:
    """A wedge often ends in a rest. One that never began on the sheet is dropped with the page's other loose ends."""
    return any(sign.get("type") == "stop" for sign in mark.signs)


def tempo_marks(chart: Chart, tracked: bool) -> Marks:
    """The opening tempo and feel, and each change of tempo that lasts."""
    marks = [(0, metronome(chart.bpm, chart.bars[0].meter.compound))] + [(0, words(chart.feel))] * bool(chart.feel)
    edges = np.array([bar.start for bar in chart.bars] + [chart.end]) / TICKS
    bpms = 60 * np.diff(edges) / np.diff(chart.clock.to_seconds(edges))
    current = float(np.median(bpms[:_LASTING_BARS]))
    for index in range(_LASTING_BARS // 2, len(bpms) - _LASTING_BARS + 1):
        ahead = np.sort(bpms[index : index + _LASTING_BARS])
        usual = float(ahead[_LASTING_BARS // 2])
        is_steady = ahead[-2] < _STEADY * ahead[1] and _ratio(bpms[index], usual) < _STEADY
        if is_steady and _ratio(usual, current) >= (_NEW_TEMPO_BY_HAND if tracked else _NEW_TEMPO):
            bar = chart.bars[index]
            marks.append((bar.start, metronome(usual, bar.meter.compound)))
            current = usual
    return marks


def _ratio(one: float, other: float) -> float:
    return max(one / other, other / one)
