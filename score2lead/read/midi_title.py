"""Finding the song's name among a MIDI file's tags and track names."""

import re
from collections.abc import Iterator

from score2lead.read.midi_events import Track
from score2lead.read.midi_text import NOTICE, Kind, Names, Text
from score2lead.read.text import clean

CREDIT = re.compile(
    NOTICE.pattern + r"|^\W*by\b(?! the\b)|\b(composed|written|words|music|lyrics|created|performed|edited|made) by\b",
    re.IGNORECASE,
)
_TITLE_TAG = re.compile(r"^@T(.*)|\{#title=([^{}]*)\}|^XFln:[^:]*:([^:]*)", re.IGNORECASE)  # karaoke, RP-026, XF
_COMPOSER_TAG = re.compile(r"\{#composer=([^{}]*)\}|^XFln:[^:]*:[^:]*:([^:]*)", re.IGNORECASE)
_WORD = re.compile(r"[^\W\d_]+")
# What tracks are called for their instrument, for their job, or by default.
_TRACK_WORD = re.compile(
    r"(piano(forte)?|pno|klavier|key(board)?|organ|orgel|harp(sichord)?|clav(inet|i)?|rhodes|epiano|celesta|accordion"
    r"|g(ui)?t(a?r)?|guitare|gitarre|banjo|mandolin|ukulele|sitar|koto|bass[eo]?|contrabass|string|str|pizz(icato)?"
    r"|violin[eo]?|viol[ao]n?|(violon)?cello|fiddle|orch(estra)?|ens(emble)?|trumpet|trombone|tuba|horn|brass"
    r"|sax(ophone)?|flute|piccolo|oboe|clarinet|bassoon|recorder|harmonica|whistle|ocarina|(wood)?wind"
    r"|synth?|polysynth|pad|lead|saw|square|calliope|charang|chiff|atmosphere|brightness"
    r"|vibe|vibraphone|marimba|xylophone|glock(enspiel)?|bell|timpani|drum(set|kit)?|kit|perc(ussion)?|kick|snare|hi?hat"
    r"|hat|cymbal|tom|conga|bongo|shaker|tambourine|clap|crash|ride|s?fx|effect"
    r"|m[eé]lod(y|ie|ia)|melo|vocal|voc|vox|voice|choir|soprano|alto|tenor|baritone|harmony|chord|accomp(animent)?|solo"
    r"|rhythm|backing|arp(eggio)?|lh|rh|hand|lyric|word|karaoke|marker|click|metronome|count(in|off)?|sysex|setup|reset"
    r"|untitled|unnamed|noname|conductor|tempo|control|master|track|trk|spur|piste|pista|traccia|spår|staff|part"
    r"|seq(uence)?|midi|channel|ch|instrument|gm|gs|xg|winjammer|export"
    r"|ピアノ|ギター|ベース|ドラム|メロディー?|ボーカル|トラック|钢琴|旋律|主旋律)s?"
)
# Words that say nothing alone, but that a title may have too.
_QUALIFIER = re.compile(
    r".|ii+|acoustic|ac|electric|elec|el|grand|bright|steel|nylon|clean|muted|jazz|fretless|finger(ed)?|picked|slap"
    r"|dist(ortion)?|overdriven?|french|english|honky|tonk|left|right|upper|lower|main|back|hi|in|off|on|set|soft|new"
    r"|song|score|title|no|name|default|demo|map|system|general|standard|section|copy|out|and"
)


def title_of(tracks: list[Track], texts: list[Text], names: Names) -> str:
    return _tagged(_TITLE_TAG, texts) or next(_named_titles(tracks, texts, names), "")


def composer_of(texts: list[Text]) -> str:
    return _tagged(_COMPOSER_TAG, texts)


def part_names(tracks: list[Track], names: Names, title: str) -> Names:
    """Without the song's name, which would make every part of "Unchained Melody" the tune."""
    is_sequence = bool(tracks) and len(tracks[0].channels) > 1
    return {
        place: name
        for place, name in names.items()
        if _only_names_a_track(name) or not (name == title or (is_sequence and place == (0, None)))
    }


def _tagged(tag: re.Pattern[str], texts: list[Text]) -> str:
    found = (tag.search(each.text) for each in texts if each.kind in (Kind.TEXT, Kind.LYRIC, Kind.NAME))
    return next(filter(None, (clean(each[each.lastindex or 0]) for each in found if each)), "")


def _named_titles(tracks: list[Track], texts: list[Text], names: Names) -> Iterator[str]:
    """Track names that may be the song's, best first."""
    named = {each.track for each in texts if each.kind == Kind.NAME and each.channel is None and clean(each.text)}
    own = [names[index, None] if index in named else "" for index in range(len(tracks))]
    playing = [name for name, track in zip(own, tracks) if track.channels]
    silent = [name for name, track in zip(own, tracks) if not track.channels]
    # The standard's place: the first track, unless that is one instrument among several.
    sure = own[:1] if len(playing) == 1 or (tracks and len(tracks[0].channels) != 1) else []
    # A program that splits a type 0 file by channel gives every track the song's name.
    sure += playing[:1] if len(playing) > 1 and len(set(playing)) == 1 else []
    yield from (name for name in sure if _could_be_a_title(name))
    # Otherwise credits are kept in the names of empty tracks, or the title heads a list of instruments.
    heads_a_band = len(playing) > 1 and all(map(_mentions_a_track, playing[1:])) and len(playing[0].split()) > 1
    for name in silent + playing[:heads_a_band]:
        if _could_be_a_title(name) and not _mentions_a_track(name):
            yield name
        elif CREDIT.search(name):
            return  # what follows a credit is a person or an address


def _could_be_a_title(name: str) -> bool:
    return not _only_names_a_track(name) and not CREDIT.search(name)


def _only_names_a_track(name: str) -> bool:
    words = _WORD.findall(name.casefold())
    return all(_TRACK_WORD.fullmatch(word) or (word.isascii() and _QUALIFIER.fullmatch(word)) for word in words)


def _mentions_a_track(name: str) -> bool:
    return any(map(_TRACK_WORD.fullmatch, _WORD.findall(name.casefold())))
