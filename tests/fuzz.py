"""Coverage-guided fuzzing of a reader: every input must end in a sheet or in one of our own errors.

pip install atheris
python tests/fuzz.py midi|musicxml NEW_CORPUS_FOLDER [SEED_FOLDER...] -max_total_time=600

Seed MusicXML with both scores and lead sheets, since each kind has a reader of its own.
"""

import random
import re
import sys

import atheris

with atheris.instrument_imports(include=["score2lead.read"]):
    from score2lead import Converter, Score2LeadError
    from score2lead.read import lead_sheet  # noqa: F401 (MusicXML's would load late, uninstrumented)
    from score2lead.read.musicxml_document import read_document
    from score2lead.read.song import read_song
    from score2lead.score import Score

CONVERTERS = [Converter("skyline", device="cpu", **options) for options in ({}, {"instrument": "Bb", "repeats": False})]
VALUES = b"0 -1 1 2 3 7 64 0.001 1.5 999 99999999 1e400 nan x start stop forward backward yes 3+2 1-3 none".split()
VALUES += [b"", b"B", b"TAB", b"percussion", b"D.S.", b"Fine", b"slash", b"other", b"alternate", b"16th", b"breve"]
ELEMENTS = re.compile(
    rb"<(note|barline|attributes|backup|forward|harmony|direction|time|duration|lyric|notations|time-modification"
    rb"|degree|transpose|key)[ >].*?</\1>|<(chord|cue|grace|rest|dot|tie|repeat|ending|sound|print)\b[^<>]*/>",
    re.S,
)
LONG_ENOUGH_TO_SKIP = 600  # quarter notes; longer scores are read but not converted, to keep the fuzzer quick


def convert(data):
    try:
        music = read_song(data)
        if (music.end if isinstance(music, Score) else 4 * len(music[0].bars)) > LONG_ENOUGH_TO_SKIP:
            return
        sheet = CONVERTERS[len(data) % 2].convert(data)
    except Score2LeadError:
        return
    assert all(sum(symbol.length for symbol in each.symbols) == each.bar.length for each in sheet.page.bars)
    for to in ("midi", "json", "chordpro"):
        sheet.render(to)
    assert len(read_document(sheet.render()).bars) == len(sheet.page.bars)


def mutate_xml(data, max_size, seed):
    """Random bytes rarely leave XML well formed, so mostly change a value, or drop, replace or copy an element."""
    rng = random.Random(seed)
    values = list(re.finditer(rb'(?<=>)[^<>\s][^<>]*(?=</)|(?<==")[^"]*(?=")', data))
    elements = list(ELEMENTS.finditer(data))
    if not values or not elements or rng.random() < 0.05:
        return atheris.Mutate(data, max_size)
    if rng.random() < 0.6:
        found, new = rng.choice(values), rng.choice(VALUES)
    else:
        found, other = rng.choice(elements), rng.choice(elements)[0]
        new = rng.choice([b"", other * rng.randint(1, 3), found[0] + other])
    return (data[: found.start()] + new + data[found.end() :])[:max_size]


if __name__ == "__main__":
    mutator = {"midi": {}, "musicxml": {"custom_mutator": mutate_xml}}[sys.argv.pop(1)]
    atheris.Setup(sys.argv, convert, **mutator)
    atheris.Fuzz()
