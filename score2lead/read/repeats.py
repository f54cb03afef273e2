"""Repeat signs, numbered endings and jumps: reading them, and the order in which they have the bars played."""

import re
from collections.abc import Sequence

from lxml.etree import _Element as Element

from score2lead import limits
from score2lead.read.endings import ending_runs, renumbered, with_whole_brackets
from score2lead.route import Jump, Navigation, ending_numbers

_GOAL = r"((al|alla|to|sin al|e poi( la)?) ?(\d\w* ending( al)? ?)?(fine|coda|segno)? ?(?P<goal>\d|i{1,3})?)?"
_REPEATS = r"((senza|con|with|without|no|take) (rep|rip)\w*)?"
# Whole texts only, since a remark such as "D.S. only" is no jump. Stops and brackets are spaces by now.
_WORDS = {
    "dacapo": re.compile(rf"(d ?c|da capo) ?{_GOAL} ?{_REPEATS}"),
    "dalsegno": re.compile(rf"(d ?s|dal segno)(?P<name> ?s| segno| ?\d| i{{1,3}})? ?{_GOAL} ?{_REPEATS}"),
    "fine": re.compile(r"fine"),
    "tocoda": re.compile(r"(to|al|alla) ?coda ?(?P<name>\d|i{1,3})?"),
    "coda": re.compile(r"coda ?(?P<name>\d|i{1,3})?"),
}
_ORDINALS = {"i": "1", "ii": "2", "iii": "3", "s": "2", "segno": "2"}
_KINDS = ("dacapo", "dalsegno", "segno", "fine", "tocoda", "coda")
WITH_REPEATS = re.compile(r"\b(con|with|take) (rep|rip)", re.IGNORECASE)
_MOST_ENDINGS = 99


def with_barline(navigation: Navigation, barline: Element) -> Navigation:
    for item in barline:
        if item.tag == "repeat" and item.get("direction") == "forward":
            navigation = navigation._replace(opens=True)
        elif item.tag == "repeat":
            times = re.fullmatch(r"\d{1,9}", item.get("times", ""))
            plays = max(int(times[0]), 1) if times else 2
            navigation = navigation._replace(plays=plays, after_jump=item.get("after-jump") == "yes")
        elif item.tag == "ending" and item.get("type") == "start":
            navigation = navigation._replace(ending=_passes(item.get("number", "")) or _passes(item.text or ""))
        elif item.tag == "ending":
            navigation = navigation._replace(ending_stops=True)
        elif item.tag in ("segno", "coda"):
            navigation = with_jumps(navigation, [Jump(item.tag, barline.get(item.tag, ""))])
        elif item.tag == "bar-style" and barline.get("location", "right") == "right":
            style = (item.text or "").strip()
            navigation = navigation._replace(bar_line=style if style != "regular" else "")
    return navigation


def _passes(text: str) -> tuple[int, ...]:
    """From "1, 2", "1-3" or "1.-3."."""
    spans = re.findall(r"(\d{1,3})(?:\.?\s*[-–]\s*(\d{1,3}))?", text)
    passes = {turn for first, last in spans for turn in range(int(first), int(last or first) + 1)}
    return tuple(sorted(turn for turn in passes if 0 < turn <= _MOST_ENDINGS))


def jump_in(text: str) -> Jump | None:
    plain = " ".join(re.sub(r"[\W_]", " ", text.lower()).split())
    for kind, pattern in _WORDS.items():
        if found := pattern.fullmatch(plain):
            name = (found.groupdict().get("name") or "").strip()
            return Jump(kind, _ORDINALS.get(name, name), text)
    return None


def jumps_of(direction: Element, texts: Sequence[str]) -> list[Jump]:
    """What a <direction> or <sound> says for playback, or else in its signs and words."""
    sounded = [
        Jump(kind, sound.get(kind, "") if kind not in ("dacapo", "fine") else "", " ".join(texts))
        for sound in direction.iter("sound")
        for kind in _KINDS
        if sound.get(kind, "no") != "no"
    ]
    worded = [jump for text in texts if (jump := jump_in(text))]
    return sounded or worded or [Jump(sign.tag) for sign in direction.iter("segno", "coda")]


def with_jumps(navigation: Navigation, jumps: Sequence[Jump]) -> Navigation:
    """Every part may repeat a jump, and one part may give its sign, its words and its sound apart."""
    known = {jump.kind: jump for jump in navigation.jumps}
    for kind, name, text in jumps:
        before = known.get(kind, Jump(kind))
        known[kind] = Jump(kind, before.name or name, before.text or text)
    return navigation._replace(jumps=tuple(known[kind] for kind in _KINDS if kind in known))


def with_jumps_paired(bars: Sequence[Navigation]) -> list[Navigation]:
    """Each jump under the name of its landing. Where codas have only signs, every other one is the place to leave."""
    paired = list(bars)
    codas = [index for index, bar in enumerate(bars) if bar.jump("coda")]
    leaving = [index for index, bar in enumerate(bars) if bar.jump("tocoda")]
    if len(codas) > 1:
        for index in [at for at in codas if at in leaving] if leaving else codas[:-1:2]:
            signs = [jump._replace(kind="tocoda") if jump.kind == "coda" else jump for jump in bars[index].jumps]
            paired[index] = with_jumps(bars[index]._replace(jumps=()), signs)
    for kind, landing in (("dalsegno", "segno"), ("tocoda", "coda")):
        landings = [(index, jump) for index, bar in enumerate(paired) if (jump := bar.jump(landing))]
        given = [jump.name for _, jump in landings]
        names = [landing + (str(count + 1) if count else "") for count in range(len(landings))]
        for (index, _), name in zip(landings, names):
            paired[index] = _named(paired[index], landing, name)
        for count, (index, jump) in enumerate((i, jump) for i, bar in enumerate(paired) if (jump := bar.jump(kind))):
            own = int(jump.name) - 1 if jump.name.isdecimal() else count
            own = given.index(jump.name) if jump.name and given.count(jump.name) == 1 else own
            paired[index] = _named(paired[index], kind, names[min(max(own, 0), len(names) - 1)] if names else landing)
    return paired


def _named(bar: Navigation, kind: str, name: str) -> Navigation:
    return bar._replace(jumps=tuple(jump._replace(name=name) if jump.kind == kind else jump for jump in bar.jumps))


def with_repeats_retaken(bars: Sequence[Navigation], jump_at: int) -> list[Navigation]:
    """For a "take repeats" at a D.S. or D.C. MuseScore keeps those words, and drops what says so to a program."""
    if not bars[jump_at].jump("dalsegno", "dacapo") or any(bar.after_jump for bar in bars):
        return list(bars)
    return [bar._replace(after_jump=bool(bar.plays) and at <= jump_at) for at, bar in enumerate(bars)]


def playing_order(written: Sequence[Navigation]) -> list[int]:
    """The endings' own numbers hold, unless counting them afresh reaches more bars."""
    bars = with_whole_brackets(written)
    order = _followed(bars)
    if len(set(order)) < len(bars):
        order = max(order, _followed(renumbered(bars)), key=lambda each: len(set(each)))
    return _with_every_bar(order, len(bars))


def _with_every_bar(order: list[int], count: int) -> list[int]:
    """Bars that no sign leads to are played after the bar before them, so that no music is lost."""
    last_time = {index: played for played, index in enumerate(order)}
    missed: dict[int, list[int]] = {}
    after = -1
    for index in range(count):
        after = last_time.get(index, after)
        if index not in last_time:
            missed.setdefault(after, []).append(index)
    return missed.get(-1, []) + [
        each for played, index in enumerate(order) for each in [index, *missed.get(played, ())]
    ]


def _followed(bars: Sequence[Navigation]) -> list[int]:
    """After a D.C. or D.S., the last ending is played and repeats are not taken again, unless they say so."""
    endings = ending_numbers(bars)
    last_pass, retaken = _last_passes(bars, endings), _retaken(bars)
    landings = {(jump.kind, jump.name): index for index, bar in enumerate(bars) for jump in bar.jumps}
    order: list[int] = []
    index, start, turn, jumped_from, steps, with_repeats = 0, 0, 1, -1, 0, False
    while index < len(bars):
        steps += 1
        limits.require(max(len(order), steps / 16), limits.BARS, "bars with repeats unfolded")
        bar, ending, returning = bars[index], endings[index], index <= jumped_from
        straight = returning and not (with_repeats or retaken[index])
        if index != start and (bar.opens or (endings[index - 1] and not ending)):
            start, turn = index, 1
        if ending and straight:
            turn = last_pass[index]
        if ending and turn not in ending:
            index += 1
            continue
        order.append(index)
        back, onward = bar.jump("dalsegno", "dacapo"), bar.jump("tocoda")
        if bar.plays and not straight and turn < (last_pass[index] if ending else bar.plays):
            index, turn = start, turn + 1
        elif returning and bar.jump("fine"):
            break
        elif returning and onward and landings.get(("coda", onward.name), -1) > jumped_from:
            index = start = landings["coda", onward.name]
            turn = 1
        elif index > jumped_from and back:
            jumped_from, with_repeats = index, bool(WITH_REPEATS.search(back.text))
            index = start = min(landings.get(("segno", back.name), 0), index) if back.kind == "dalsegno" else 0
            turn = 1
        else:
            index += 1
            if bar.plays and not ending:
                start, turn = index, 1
    return order


def _last_passes(bars: Sequence[Navigation], endings: list[tuple[int, ...]]) -> list[int]:
    """For each bar of a run of endings, the pass that leaves the run."""
    passes = [0] * len(bars)
    for run in ending_runs(bars):
        # An ending that closes with a repeat sign implies one more pass, whether or not that has a bracket.
        passes[run.start : run.stop] = [max(max(endings[at]) + bool(bars[at].plays) for at in run)] * len(run)
    return passes


def _retaken(bars: Sequence[Navigation]) -> list[bool]:
    retaken = [bar.after_jump for bar in bars]
    for run in ending_runs(bars):
        retaken[run.start : run.stop] = [any(bars[at].after_jump for at in run)] * len(run)
    return retaken
