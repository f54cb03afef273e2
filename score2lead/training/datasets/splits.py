"""Held-out composers and works. One table serves every data set, since pieces appear in several."""

import re
import zlib
from pathlib import Path

_SONG_COMPOSERS = {
    "test": r"Brahms,|Lang,|Schumann,_Clara|Wolf,",
    "validation": r"Schumann,_Robert|Mayer,|Chausson,|Quilter,",
}
_ORCHESTRAL_WORKS = {
    "test": r"Beethoven.*Symphony_No\.8\b|Brahms.*Symphony_No\.3\b|Haydn.*104|Schubert.*Symphony_No\.5\b",
    "validation": r"Beethoven.*Symphony_No\.2\b|Brahms.*Symphony_No\.2\b",
}


def catalogue_name(path: Path) -> str:
    """Composer, work and movement: the last three folders."""
    return "/".join(path.parent.parts[-3:])


def song_split(path: Path) -> str:
    return _split(path, _SONG_COMPOSERS)


def work_split(path: Path) -> str:
    return _split(path, _ORCHESTRAL_WORKS)


def stem_split(path: Path) -> str:
    """For OpenEWLD and the Open Hymnal: a quarter of the files for testing and an eighth for validation."""
    return {0: "test", 1: "test", 2: "validation"}.get(zlib.crc32(path.stem.encode(errors="replace")) % 8, "train")


def _split(path: Path, patterns: dict[str, str]) -> str:
    return next((split for split, pattern in patterns.items() if re.match(pattern, catalogue_name(path))), "train")
