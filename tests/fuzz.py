"""Coverage-guided fuzzing of a reader: every input must end in a sheet or in one of our own errors.

pip install atheris
python tests/fuzz.py midi|musicxml NEW_CORPUS_FOLDER [SEED_FOLDER...] -max_total_time=600
"""

import random
import re
import sys

import atheris

with atheris.instrument_imports(include=["score2lead.read"]):
    from score2lead import Converter, Score2LeadError
    from score2lead.read import musicxml, read_score  # noqa: F401 (musicxml would load late, uninstrumented)

CONVERTER = Converter("skyline", device="cpu")
VALUES = [
    b"",
    b"0",
    b"-1",
    b"1",
    b"2",
    b"3",
    b"7",
    b"64",
    b"0.001",
    b"1.5",
    b"999",
    b"99999999",
    b"1e400",
    b"nan",
    b"x",
]
VALUES += [b"start", b"stop", b"forward", b"backward", b"yes", b"3+2", b"none", b"B", b"TAB", b"percussion", b"D.S."]
LONG_ENOUGH_TO_SKIP = 600  # quarter notes; longer scores are read but not converted, to keep the fuzzer quick


def convert(data):
    try:
        if read_score(data).end < LONG_ENOUGH_TO_SKIP:
            sheet = CONVERTER.convert(data)
            assert all(sum(symbol.length for symbol in each.symbols) == each.bar.length for each in sheet.page.bars)
            for to in ("musicxml", "midi", "json", "chordpro"):
                sheet.render(to)
    except Score2LeadError:
        pass


def mutate_xml(data, max_size, seed):
    """Random bytes rarely leave XML well formed, so mostly change a value, or drop or copy an element."""
    rng = random.Random(seed)
    values = list(re.finditer(rb'(?<=>)[^<>\s][^<>]*(?=</)|(?<==")[^"]*(?=")', data))
    elements = list(
        re.finditer(rb"<(note|barline|attributes|backup|harmony|direction|time|duration)\b.*?</\1>", data, re.S)
    )
    if not values or not elements or rng.random() < 0.1:
        return atheris.Mutate(data, max_size)
    if rng.random() < 0.6:
        found, new = rng.choice(values), rng.choice(VALUES)
    else:
        found, new = rng.choice(elements), rng.choice([b"", rng.choice(elements)[0] * rng.randint(1, 3)])
    return (data[: found.start()] + new + data[found.end() :])[:max_size]


if __name__ == "__main__":
    mutator = {"midi": {}, "musicxml": {"custom_mutator": mutate_xml}}[sys.argv.pop(1)]
    atheris.Setup(sys.argv, convert, **mutator)
    atheris.Fuzz()
