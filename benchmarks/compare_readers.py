"""Compares the notes that our readers find with pretty_midi's and music21's, and lists the files that differ.

python benchmarks/compare_readers.py FILE_OR_FOLDER...
"""

import sys
import warnings
from pathlib import Path

import music21
import pretty_midi

from score2lead import InputError
from score2lead.files import scores_under
from score2lead.read import read_score


def theirs(path, engraved):
    """Attacks as (quarter notes, pitch)."""
    if not engraved:
        file = pretty_midi.PrettyMIDI(str(path))
        notes = [note for each in file.instruments if not each.is_drum for note in each.notes]
        return [(file.time_to_tick(note.start) / file.resolution, note.pitch) for note in notes]
    attacks = []
    for part in music21.converter.parse(path, forceSource=True).toSoundingPitch().parts:
        for sound in part.expandRepeats().flatten().getElementsByClass(["Note", "Chord"]):
            struck = [each for each in getattr(sound, "notes", [sound]) if not each.tie or each.tie.type == "start"]
            attacks += [(float(sound.offset), each.pitch.midi) for each in struck if sound.quarterLength]
    return attacks


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    paths = [path for name in map(Path, sys.argv[1:]) for path in (scores_under(name) if name.is_dir() else [name])]
    same = compared = 0
    for path in paths:
        try:
            score = read_score(path.read_bytes())
            found = [score.notes[["onset", "pitch"]].tolist(), theirs(path, score.engraved)]
        except Exception as error:
            print(f"{path}: refused by {'us' if isinstance(error, InputError) else 'them'}: {str(error)[:80]}")
            continue
        ours, other = ({(round(at * 960), pitch) for at, pitch in attacks} for attacks in found)
        same, compared = same + (ours == other), compared + 1
        if ours != other:
            first = min(ours ^ other)[0] / 960
            print(f"{path}: of {len(ours)}, {len(ours - other)} ours, {len(other - ours)} theirs, from {first:g}")
    print(f"{same} of {compared} files agree in every attack")
