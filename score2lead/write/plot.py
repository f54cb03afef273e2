"""A piano roll of the score, with the chosen melody and the chords on top."""

import warnings
from io import BytesIO

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from score2lead.chart import TICKS, Chart
from score2lead.errors import OptionError
from score2lead.score import Array, Score
from score2lead.symbols import chord_name

_QUARTERS_A_ROW, _MOST_ROWS, _MOST_LABELS_A_ROW = 64, 24, 96
_COLOURS = colormaps["tab20"](np.r_[0:20:2, 1:20:2])


def render_plot(score: Score, chart: Chart, suffix: str) -> bytes:
    kind = suffix.lower().lstrip(".")
    if kind not in ("png", "svg", "pdf"):
        raise OptionError(f"a plot is written as .png, .svg or .pdf, not {suffix or 'without a suffix'}")
    notes, begin = score.notes, score.bars["start"][score.bars["start"] <= score.notes["onset"][0]][-1]
    span = _QUARTERS_A_ROW * np.ceil((score.end - begin) / _QUARTERS_A_ROW / _MOST_ROWS)
    rows = int(np.ceil((score.end - begin) / span))
    figure = Figure((16, 2.4 * rows + 1), layout="constrained")
    figure.suptitle(chart.title, parse_math=False)
    changes = _in_the_score(score, chart, [start for start, _ in chart.chords])
    lines = _in_the_score(score, chart, [bar.start for bar in chart.bars])
    melody = np.zeros(len(chart.notes), notes.dtype)
    melody["onset"] = _in_the_score(score, chart, [note.start for note in chart.notes])
    melody["duration"] = _in_the_score(score, chart, [note.end for note in chart.notes]) - melody["onset"]
    melody["pitch"] = [note.source_pitch or note.pitches[0].midi for note in chart.notes]
    melody["part"] = [note.source_part for note in chart.notes]
    for row, axes in enumerate(figure.subplots(rows, squeeze=False)[:, 0]):
        start, end = begin + row * span, begin + (row + 1) * span
        axes.set(xlim=(start, end), ylim=(notes["pitch"].min() - 2, notes["pitch"].max() + 2), ylabel="MIDI pitch")
        _draw(axes, notes, start, end, linewidth=2, alpha=0.45)
        _draw(axes, melody, start, end, linewidth=5.5, colors="black")
        _draw(axes, melody, start, end, linewidth=2.5)
        bars = np.flatnonzero((lines >= start - 0.01) & (lines < end - 0.01))[:: int(span // _QUARTERS_A_ROW)]
        axes.set_xticks(lines[bars], map(str, bars + chart.first_number))
        axes.grid(axis="x", alpha=0.3)
        for index in np.flatnonzero((changes >= start - 0.01) & (changes < end - 0.01))[:_MOST_LABELS_A_ROW]:
            name = chord_name(chart.chords[index][1])
            axes.text(changes[index], 1.02, name, transform=axes.get_xaxis_transform(), fontsize=8, rotation=30)
    shown = np.unique(notes["part"])[:40]
    handles = [Line2D([], [], color=_COLOURS[part % len(_COLOURS)], linewidth=4) for part in shown]
    labels = [f"{part + 1} {chart.parts[part].name[:20]} ({chart.parts[part].melody_share:.0%})" for part in shown]
    legend = figure.legend(
        handles, labels, loc="outside lower center", ncols=8, title="Parts (share of the outlined melody)"
    )
    for text in legend.get_texts():
        text.set_parse_math(False)
    image = BytesIO()
    with warnings.catch_warnings(action="ignore"):  # about glyphs that the font lacks
        figure.savefig(image, format=kind, dpi=100)
    return image.getvalue()


def _in_the_score(score: Score, chart: Chart, ticks: list[int]) -> Array:
    return score.clock.to_quarters(chart.clock.to_seconds(np.array(ticks) / TICKS))


def _draw(axes: Axes, notes: Array, start: float, end: float, **style: object) -> None:
    shown = notes[(notes["onset"] < end) & (notes["onset"] + notes["duration"] > start)]
    colours = {"colors": _COLOURS[shown["part"] % len(_COLOURS)]}
    axes.hlines(shown["pitch"], shown["onset"], shown["onset"] + 0.92 * shown["duration"], **colours | style)  # type: ignore[arg-type]
