import shutil

import numpy as np
from charts import phrase, sheet_of
from scores import EXAMPLES

from score2lead import Converter
from score2lead.chart import TICKS
from score2lead.form.phrases import WEIGHTS
from score2lead.training.form import example_of, labelled_phrases
from score2lead.training.standards import sheet_examples


def write_labels(folder, chart):
    """As the data set has them: from the second bar on, which its labellers took for the first."""
    sung = [note for note in chart.notes if note.sung]
    edges = [(at - 4 * TICKS) * 4 // TICKS for at in (4 * TICKS, *(note.start for note in sung), sung[-1].end)]
    pitches = [0, *(note.source_pitch for note in sung)]
    folder.mkdir(parents=True)
    (folder / "melody.txt").write_text("".join(f"{p} {length}\n" for p, length in zip(pitches, np.diff(edges))))
    (folder / "human_label1.txt").write_text("i3A16B8")
    (folder / "human_label2.txt").write_text("i3A8A8B8")


def test_labels_are_moved_onto_the_charts_bars(convert, tmp_path):
    chart = convert(EXAMPLES / "song.mid").chart
    write_labels(tmp_path / "001", chart)
    starts = example_of(chart, labelled_phrases(chart, tmp_path / "001")).starts
    assert {int(bar): starts[bar] for bar in np.flatnonzero(starts)} == {4: 1, 12: 0.5, 20: 1}


def test_a_sheet_of_even_sections_gives_a_start_every_eight_bars_after_its_pickup(tmp_path):
    tune = [("G", [(3, 1, 67)], True), *phrase(2), *phrase(3)]
    for name, bars in {"even": tune, "uneven": tune + phrase(4, 3)}.items():
        sheet_of(bars, repeats=False).write(tmp_path / f"{name} song.mxl")
    examples = sheet_examples(tmp_path, Converter(device="cpu"), 0)
    assert len(examples) == 4
    for features, starts in examples:
        assert np.flatnonzero(starts).tolist() == list(range(features["is_sung"].argmax() + 1, len(starts), 8))


def test_the_command_writes_weights_like_the_bundled_ones_and_leaves_test_songs_out(cli, convert, tmp_path):
    for name in ("001", "729", "820"):
        write_labels(tmp_path / "labels" / "POP909" / name, convert(EXAMPLES / "song.mid").chart)
        (tmp_path / "songs" / "POP909" / name).mkdir(parents=True)
        shutil.copy(EXAMPLES / "song.mid", tmp_path / "songs" / "POP909" / name / f"{name}.mid")
    result = cli("train-form", tmp_path / "songs", tmp_path / "labels", "-o", tmp_path / "new.npz")
    assert any(line.startswith("1 songs") and line.endswith("on 1 others") for line in result.messages)
    new, bundled = np.load(tmp_path / "new.npz"), np.load(WEIGHTS)
    assert {name: new[name].shape for name in new} == {name: bundled[name].shape for name in bundled}
