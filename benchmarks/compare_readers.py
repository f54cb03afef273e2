"""Compares the notes that our readers find with pretty_midi's and music21's, and lists the files that differ.

python benchmarks/compare_readers.py FILE_OR_FOLDER...

For MusicXML, the order of the bars, their lengths and their notes are compared apart, since one bar that is longer,
or played once more, moves every later note.
"""

import sys
import warnings
from collections import Counter
from itertools import accumulate
from pathlib import Path
from typing import NamedTuple

import music21
import pretty_midi

from score2lead import InputError
from score2lead.files import scores_under
from score2lead.read import midi_in, read_score
from score2lead.read.musicxml import score_of
from score2lead.read.musicxml_document import read_document

STEPS_A_QUARTER = 960


class Notation(NamedTuple):
    """A score as music21 reads it."""

    attacks: list[list[tuple[float, int]]]  # of each written bar: quarter notes into it, and pitch
    lengths: list[float]
    order: list[int] | None  # None where music21 cannot follow the repeats


def notation_of(path):
    parts = music21.converter.parseFile(path, forceSource=True, storePickle=False).parts
    attacks, lengths = {}, {}
    for part in parts:
        part.toSoundingPitch(inPlace=True)
        for index, bar in enumerate(part.getElementsByClass("Measure")):
            attacks.setdefault(index, []).extend(attacks_in(bar))
            lengths[index] = max(lengths.get(index, 0), float(bar.quarterLength))
    return Notation(list(attacks.values()), list(lengths.values()), order_of(parts[0]))


def attacks_in(bar):
    for sound in bar.flatten().getElementsByClass(["Note", "Chord"]):
        if sound.quarterLength and not isinstance(sound, music21.harmony.Harmony):
            struck = [each for each in getattr(sound, "notes", [sound]) if not each.tie or each.tie.type == "start"]
            yield from ((float(sound.offset), each.pitch.midi) for each in struck)


def order_of(part):
    """From bars that are emptied first, since music21 copies whatever it repeats."""
    for index, bar in enumerate(part.getElementsByClass("Measure")):
        bar.removeByClass(["GeneralNote", "Voice"])
        bar.append(music21.note.Rest(quarterLength=1))
        bar.editorial.place = index
    part.remove([each for each in part.spanners if not isinstance(each, music21.spanner.RepeatBracket)])
    try:
        return [bar.editorial.place for bar in part.expandRepeats().getElementsByClass("Measure")]
    except music21.exceptions21.Music21Exception:
        return None


def musicxml_differences(data, theirs):
    document = read_document(data)
    lengths, order = [bar.length for bar in document.bars], document.order
    if theirs.order != order:
        yield "order", f"{len(order)} bars ours, {len(theirs.order) if theirs.order else 'refused'} theirs"
    if odd := [index for index, pair in enumerate(zip(lengths, theirs.lengths)) if abs(pair[0] - pair[1]) > 1e-3]:
        yield "lengths", f"{len(odd)} bars, first {lengths[odd[0]]:g} ours and {theirs.lengths[odd[0]]:g} theirs"
    starts = accumulate((lengths[index] for index in order), initial=0)
    in_our_order = [(start + at, pitch) for start, index in zip(starts, order) for at, pitch in theirs.attacks[index]]
    yield from note_differences(score_of(document), in_our_order)


def midi_attacks(path):
    file = pretty_midi.PrettyMIDI(str(path))
    notes = [note for each in file.instruments if not each.is_drum for note in each.notes]
    return [(file.time_to_tick(note.start) / file.resolution, note.pitch) for note in notes]


def note_differences(score, attacks):
    found = score.notes[["onset", "pitch"]].tolist(), attacks
    ours, theirs = ({(round(at * STEPS_A_QUARTER), pitch) for at, pitch in each} for each in found)
    if ours != theirs:
        first = min(ours ^ theirs)[0] / STEPS_A_QUARTER
        yield "notes", f"of {len(ours)}, {len(ours - theirs)} ours, {len(theirs - ours)} theirs, from {first:g}"


def differences(path):
    data = path.read_bytes()
    try:
        if midi_in(data) is not None:
            return dict(note_differences(read_score(data), midi_attacks(path)))
        return dict(musicxml_differences(data, notation_of(path)))
    except Exception as error:
        return {f"refused by {'us' if isinstance(error, InputError) else 'them'}": str(error)[:80]}


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    paths = [path for name in map(Path, sys.argv[1:]) for path in (scores_under(name) if name.is_dir() else [name])]
    kinds = Counter()
    for path in paths:
        found = differences(path)
        kinds.update(list(found) or ["agree"])
        for kind, detail in found.items():
            print(f"{path}: {kind}: {detail}")
    print(f"{len(paths)} files:", ", ".join(f"{kind} {count}" for kind, count in kinds.most_common()))
