"""Melody F1 on real band files whose own track names say where the tune is. The model gets no names or words.

    python benchmarks/named_tunes.py FOLDER... [--model M]

Simulated bands hide the faults that real ones show, so check every new scorer here. docs/results.md names the files.
"""

import argparse
import re
from dataclasses import replace
from pathlib import Path

import numpy as np

from score2lead import Converter, InputError
from score2lead.evaluation.cases import cases_of
from score2lead.evaluation.sheet_figures import sheet_figures
from score2lead.read import read_file, read_score
from score2lead.selection.rests import top_line
from score2lead.training.labels import with_tune
from score2lead.training.piece import Piece, unlabelled

TUNE, BESIDE_THE_TUNE = re.compile("lead|melo|vocal", re.I), re.compile("harm|counter|support|sub|back", re.I)
FEWEST_NOTES = 40


def labelled(path: Path) -> Piece | None:
    try:
        score = read_score(read_file(path))
    except InputError:
        return None
    named = [
        at for at, part in enumerate(score.parts) if TUNE.search(part.name) and not BESIDE_THE_TUNE.search(part.name)
    ]
    tune = top_line(score.notes, np.isin(score.notes["part"], named))
    piece = Piece(path.name, "band", "validation", replace(score, lyrics=()), unlabelled(score))
    return with_tune(piece, tune) if tune.sum() >= FEWEST_NOTES else None


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="+", type=Path)
    parser.add_argument("--model")
    arguments = parser.parse_args()
    converter, found = Converter(arguments.model), []
    paths = sorted(path for folder in arguments.folders for path in folder.rglob("*.mid"))
    for piece in filter(None, map(labelled, paths)):
        (case,) = cases_of(piece)
        sheet = converter.convert(case.data)
        figures = sheet_figures(sheet, case)
        found.append((figures["melody"], figures["whole"]))
        print(f"{100 * figures['melody']:5.1f}  confidence {sheet.confidence:.2f}  {piece.name}")
    if not found:
        parser.error("no file in these folders names its tune's track")
    melody, whole = 100 * np.mean(found, 0)
    print(f"{len(found)} files: melody {melody:.1f}, whole {whole:.0f}")


if __name__ == "__main__":
    main()
