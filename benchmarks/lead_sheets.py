"""Whether lead sheets come back as written: python benchmarks/lead_sheets.py FOLDER

Compares what each file prints, bar by bar, with what its sheet prints, and converts that sheet once more.
"""

import sys
import zipfile
from collections import Counter
from pathlib import Path

from lxml import etree

import score2lead
from score2lead.files import scores_under
from score2lead.music_font import as_text

SIGNS = "notations/*[not(self::tied or self::tuplet)]"
DIRECTIONS = "direction/direction-type/*[not(self::words)]"


def parsed(path):
    if not zipfile.is_zipfile(path):
        return etree.parse(path).getroot()
    archive = zipfile.ZipFile(path)
    return etree.fromstring(archive.read(max(archive.infolist(), key=lambda member: member.file_size)))


def words(element):
    return " ".join(as_text("".join(element.itertext())).split())


def printed(root):
    """Everything that a reader sees, each with its bar."""
    found = Counter(("credit", words(each)) for each in root.xpath("//credit-words | //creator") if words(each))
    found = Counter(set(found))
    for bar, measure in enumerate(root.iterfind("part/measure")):
        for place, note in enumerate(measure.xpath("note[not(rest or notehead='slash')]")):
            pitch = note.findtext("pitch/step"), int(note.findtext("pitch/alter") or 0), note.findtext("pitch/octave")
            value = note.findtext("type"), len(note.findall("dot")), note.findtext("time-modification/actual-notes")
            found["note", bar, place, *pitch, *value, note.find("grace") is not None] += 1
            found.update(("tie", bar, place, tie.get("type")) for tie in note.iterfind("notations/tied"))
            found.update(("accidental", bar, place) for _ in note.iterfind("accidental"))
            found.update(("sign", bar, place, sign.tag) for sign in note.xpath(SIGNS))
        texts = ((each, " ".join(map(words, each.iterfind("text"))).strip()) for each in measure.iter("lyric"))
        found.update(("lyric", bar, lyric.get("number", "1"), text) for lyric, text in texts if text)
        roots = {(each.findtext("root-step"), int(each.findtext("root-alter") or 0)) for each in measure.iter("root")}
        found.update(("chord", bar, root) for root in roots)
        found.update(("words", bar, words(each)) for each in measure.iter("words") if words(each))
        found.update(("direction", bar, each.tag) for each in measure.xpath(DIRECTIONS))
        found.update(("repeat", bar, each.get("direction")) for each in measure.iter("repeat"))
        found.update(("ending", bar) for _ in measure.xpath("barline/ending[@type='start']"))
        found.update(("double bar", bar) for _ in measure.xpath("barline[bar-style='light-light' and not(repeat)]"))
        found.update(("line", bar) for _ in measure.xpath("print[@new-system='yes' or @new-page='yes']") if bar)
        found["slashes", bar] += len(measure.xpath("note[notehead='slash']"))
    return found


def main():
    converter, paths = score2lead.Converter(), scores_under(Path(sys.argv[1]))
    whole = stable = 0
    for path in paths:
        sheet = converter.convert(path).render()
        lost = printed(parsed(path)) - printed(etree.fromstring(sheet))
        is_stable = converter.convert(sheet).render() == sheet
        whole, stable = whole + (not lost), stable + is_stable
        if lost or not is_stable:
            print(path.name, f"loses {list(lost)[:3]}" * bool(lost), "changes in a second pass" * (not is_stable))
    print(f"{len(paths)} sheets: {whole} lose nothing, {stable} are unchanged by a second pass")


if __name__ == "__main__":
    main()
