"""What overprints or leaves the page in a PDF, from the boxes of its engraved letters and signs.

python tests/boxes.py FOLDER... checks the sheets of many scores, and counts their pages.
"""

import sys
from collections import Counter
from pathlib import Path

import numpy as np
import pypdfium2

TOUCH = np.array([1.6, 0.4])  # points by which two boxes may overlap: across, for kerning, and up
PRINTER_MARGIN = 14  # points
NOTE_HEAD = (3.5, 8.0)  # the least and greatest side, in points


def pages(pdf):
    return list(pypdfium2.PdfDocument(pdf))


def text_of(page):
    return page.get_textpage().get_text_range()


def letters(page):
    """Each letter's box is as high as its ink and as wide as its place in the word, over which an f may lean."""
    text, found = page.get_textpage(), {}
    for at in range(text.count_chars()):
        if (letter := chr(pypdfium2.raw.FPDFText_GetUnicode(text, at))).strip():
            (left, _, right, _), (_, bottom, _, top) = text.get_charbox(at, loose=True), text.get_charbox(at)
            is_in_ligature = at and text.get_charbox(at) == text.get_charbox(at - 1)
            found |= {} if is_in_ligature else {(left, bottom, right, top): letter}
    return found


def faults(page):
    boxes, own = zip(*letters(page).items())
    text, boxes, size = "".join(own), np.array(boxes), np.array(page.get_size())
    paths = np.array([each.get_bounds() for each in page.get_objects(filter=[pypdfium2.raw.FPDF_PAGEOBJ_PATH])])
    sides = paths[:, 2:] - paths[:, :2]
    heads = paths[((sides > NOTE_HEAD[0]) & (sides < NOTE_HEAD[1])).all(1)]
    every = np.vstack([boxes, heads])
    overlaps = np.minimum(boxes[:, None, 2:], every[:, 2:]) - np.maximum(boxes[:, None, :2], every[:, :2])
    met = np.triu((overlaps > TOUCH).all(2), 1)
    drawn = np.vstack([boxes, paths[sides[:, 0] < 0.99 * size[0]]])
    outside = (drawn[:, :2] < PRINTER_MARGIN).any(1) | (drawn[:, 2:] > size - PRINTER_MARGIN).any(1)
    collisions = [f"{text[a : a + 6]!r} meets {text[b : b + 6] or 'a note'!r}" for a, b in zip(*met.nonzero())]
    return collisions + [f"{text[at : at + 6]!r} leaves the page" for at in np.flatnonzero(outside)]


def main():
    import score2lead
    from score2lead.files import scores_under

    converter, counts, faulty = score2lead.Converter(), Counter(), 0
    for path in (path for folder in sys.argv[1:] for path in scores_under(Path(folder))):
        own = pages(converter.convert(path).render("pdf"))
        found = [fault for page in own for fault in faults(page)]
        counts[len(own)] += 1
        faulty += bool(found)
        if found:
            sys.stdout.write(f"{path.name}: {found[:3]}\n")
    sys.stdout.write(
        f"{faulty} of {counts.total()} sheets have faults; sheets by pages: {dict(sorted(counts.items()))}\n"
    )


if __name__ == "__main__":
    main()
