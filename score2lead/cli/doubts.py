"""Telling the user where to look. These work on the figures of a report, which a resumed batch also has."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

type Figures = Mapping[str, Any]
_WORTH_SAYING = 0.35  # risk
_MOST_DOUBTS, _MOST_SHEETS = 3, 5
_WHOLE_TUNE = 0.9  # a lower melody confidence calls for a look at the sheet


def doubt_line(doubt: Figures) -> str:
    bars = f"bar{'s' * ('-' in doubt['bars'])} {doubt['bars']}"
    return f"{bars}: {doubt['what']}" + f"; runner-up: {doubt['runner_up']}" * bool(doubt["runner_up"])


def _bars_at_risk(doubt: Figures) -> float:
    first, _, last = doubt["bars"].partition("-")
    return doubt["risk"] * (int(last or first) - int(first) + 1)


def main_doubts(figures: Figures) -> list[Figures]:
    """The few that matter, the gravest first."""
    serious = [doubt for doubt in figures.get("doubts", ()) if doubt["risk"] >= _WORTH_SAYING]
    return sorted(serious, key=_bars_at_risk, reverse=True)[:_MOST_DOUBTS]


def sheets_to_check(sheets: Mapping[Path, Figures]) -> Iterator[str]:
    """A line for each of the sheets with the largest share of their bars in doubt."""

    def share_in_doubt(figures: Figures) -> float:
        confidence = figures["melody_confidence"]
        others = sum(_bars_at_risk(doubt) for doubt in main_doubts(figures) if doubt["what"] != "melody")
        return (0 if confidence is None else 1 - confidence) + others / figures["bar_count"]

    ranked = sorted(sheets, key=lambda path: -share_in_doubt(sheets[path]))[:_MOST_SHEETS]
    for path in (path for path in ranked if share_in_doubt(sheets[path]) > 1 - _WHOLE_TUNE):
        first = next(map(doubt_line, main_doubts(sheets[path])), "the melody")
        yield f"check first: {path} ({first})"
