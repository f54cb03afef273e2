"""What the file, or the user, says about where the melody is."""

import re
import unicodedata
from collections.abc import Sequence

import numpy as np

from score2lead.errors import InputError
from score2lead.score import Array, Score

_MELODY_NAME = re.compile(
    r"\b(m[eé]lod(y|ie|ia|ía)?|melo|vocals?|voc|vox|voice|voix|voce|voz|canto|gesang|singstimme|singer)(?![a-z])"
    r"|メロディ|ボーカル|ヴォーカル|旋律|멜로디|мелодия|вокал"
)
_SECOND_NAME = re.compile(
    r"back|\bb\.?g\b|\bbk|harm|counter|contra|choir|chorus|echo|\bsub|second|2nd|[oa]{2}h|synth|pad|doubl|副|対|对|サブ"
)
_LYRIC_REACH = 0.15  # quarter notes between a syllable and its note
_FEWEST_NOTES = 8
_SINGLE_LINE = 0.6  # onsets for each note, in a part that is not mostly chords
_SUNG_SHARE = 0.35  # of a part's notes that have a syllable; a few stray ones are annotations
_LEAST_FIT = 0.5  # between a part's onsets and the syllables
_NEARLY_BEST = 0.7  # of the best fit; a tune with melismas fits less well than a plain voice beneath it
_LOWEST_VOICE = 43  # a part's middle pitch; an importer may hang the words on a bass guitar, which lies lower
_PARTS_LISTED = 24


def find_parts(score: Score, wanted: Sequence[str]) -> list[int]:
    """Parts by number (from 1, as `inspect` lists them), by name, or by a piece of a name."""
    names = [_folded(part.name) for part in score.parts]
    found = []
    for text in wanted:
        word = _folded(text)
        matches = [int(word) - 1] if word.isdecimal() and 0 < int(word) <= len(names) else []
        matches = matches or [index for index, name in enumerate(names) if name == word]
        matches = matches or [index for index, name in enumerate(names) if word in name and not word.isdecimal()]
        if not matches:
            listing = ", ".join(
                f"{index} {part.name}".strip() for index, part in enumerate(score.parts[:_PARTS_LISTED], 1)
            )
            raise InputError(f"no part is called {text!r}; the parts are {listing}")
        found += matches
    return found


def _folded(name: str) -> str:
    return unicodedata.normalize("NFKC", name).strip().casefold()


def declared_melody_parts(score: Score) -> list[int]:
    """Single-line parts that carry the lyrics or, failing that, are named as the melody."""
    notes = score.notes
    onsets = {part: np.unique(notes["onset"][notes["part"] == part].round(2)) for part in np.unique(notes["part"])}
    counts = np.bincount(notes["part"])
    lines = {int(part): at for part, at in onsets.items() if len(at) >= max(_SINGLE_LINE * counts[part], _FEWEST_NOTES)}
    names = {part: score.parts[part].name.casefold().replace("_", " ") for part in lines}
    named = [part for part, name in names.items() if _MELODY_NAME.search(name) and not _SECOND_NAME.search(name)]
    lines = {part: lines[part] for part in lines if np.median(notes["pitch"][notes["part"] == part]) >= _LOWEST_VOICE}
    if score.engraved:
        syllables = np.bincount([lyric.part for lyric in score.lyrics if not lyric.line], minlength=len(score.parts))
        return [part for part, at in lines.items() if syllables[part] >= _SUNG_SHARE * len(at)] or named
    sung_at = np.unique([lyric.onset for lyric in score.lyrics])
    if len(sung_at) < _FEWEST_NOTES or not lines:
        return named
    # A busy accompaniment also meets every syllable, but most of its notes have none.
    fit = {part: _share_near(sung_at, at) ** 2 * _share_near(at, sung_at) for part, at in lines.items()}
    best = max(fit.values())
    singers = [part for part in lines if fit[part] >= max(_NEARLY_BEST * best, _LEAST_FIT)]
    with_the_words = {lyric.part for lyric in score.lyrics}
    return (
        [part for part in singers if part in named] or sorted(with_the_words.intersection(singers)) or singers or named
    )


def has_a_syllable(score: Score) -> Array:
    """For each note."""
    return _is_near(score.notes["onset"], np.unique([lyric.onset for lyric in score.lyrics]))


def _share_near(times: Array, targets: Array) -> float:
    return float(_is_near(times, targets).mean())


def _is_near(times: Array, targets: Array) -> Array:
    following = np.append(targets, np.inf)[np.searchsorted(targets, times - _LYRIC_REACH)]
    return following - times <= _LYRIC_REACH
