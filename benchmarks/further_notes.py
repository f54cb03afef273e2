"""Which further note beneath the melody, as `--k 2` prints it, best rebuilds the score.

python benchmarks/further_notes.py MODEL SPLIT CORPUS...
"""

import sys
from collections import defaultdict
from pathlib import Path

import numpy as np

from score2lead.analysis import Analysis
from score2lead.arrays import evenly_spread, group_maximum
from score2lead.chords.recognise import recognise_chords
from score2lead.evaluation.evaluate import reconstruction_figures
from score2lead.logits import note_events, skyline_scores
from score2lead.reconstruct import Reconstructor, as_trained, beat_windows
from score2lead.selection.budget import Budget, top_k
from score2lead.tokens import DURATION, PITCH, tokenize
from score2lead.training.corpus import open_corpora

PIECES, WINDOWS_A_PIECE = 20, 6
FIRST = 1e4  # beyond every score

converter = as_trained(sys.argv[1], 1, "cpu")
reconstructor = Reconstructor(converter.model)


def figures_of(score):
    chords = recognise_chords(score, converter.model.harmony(score))
    events = tokenize(score, chords)
    analysis, group, pitch = Analysis(score, chords, events), events.group, events.tokens[:, PITCH]
    outputs = converter.selector.outputs([analysis])[0]
    selection, event_of = converter.selector.select(analysis, outputs, Budget(2)), note_events(events)
    melody = np.isin(np.arange(len(group)), event_of[selection.melody])
    one_note = Budget(1).slots(group, events.is_chord)
    given = top_k(skyline_scores(events) + FIRST * melody, group, one_note)  # the decoder expects a note at each onset
    top, length = (group_maximum(group, events.tokens[:, field] * melody).astype(int) for field in (PITCH, DURATION))
    beneath, doubles = ~events.is_chord & (pitch < top), (top - pitch) % 12 == 0
    printed = events.tokens.copy()  # within an octave of the melody, and as long as it
    printed[beneath, PITCH], printed[beneath, DURATION] = (top - (top - pitch) % 12)[beneath], length[beneath]
    masks = {"none": given, "--k 2": given | np.isin(np.arange(len(group)), event_of[selection.extras[:, 1]])}
    for name, among in {"next highest": beneath, "next highest that is no doubling": beneath & ~doubles}.items():
        masks[name] = given | (among & top_k(np.where(among, pitch, -FIRST), group, 1))
    spans = beat_windows(events, reconstructor.window)
    spans = [spans[at] for at in evenly_spread(len(spans), WINDOWS_A_PIECE)]
    for name, kept in masks.items():
        rebuilt = reconstructor.rebuild([(printed[span], kept[span]) for span in spans])
        rows = [reconstruction_figures(events.tokens[span], again) for span, again in zip(spans, rebuilt)]
        shown = (kept & ~given & ~doubles).sum() / max(melody.sum(), 1)
        yield name, [*(np.mean([row[key] for row in rows]) for key in ("jaccard", "pc_jaccard")), shown]


print("Jaccard, PC-Jaccard, its gain on the next highest ± standard error, melody notes with another note printed")
for corpus in map(Path, sys.argv[3:]):
    entries, results = open_corpora([corpus], sys.argv[2]), defaultdict(list)
    for entry in entries[:: -(-len(entries) // PIECES)]:
        for name, figures in figures_of(entry.load().score):
            results[name].append(100 * np.array(figures))
    print(f"{corpus.name}, {len(results['none'])} pieces")
    for name, rows in results.items():
        jaccard, classes, shown = np.mean(rows, 0)
        gains = np.subtract(rows, results["next highest"])[:, 1]
        error = gains.std(ddof=1) / len(gains) ** 0.5
        print(f"  {jaccard:5.1f} {classes:5.1f} {gains.mean():+5.2f} ± {error:.2f} {shown:4.0f}  {name}")
