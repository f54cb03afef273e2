import json
from dataclasses import replace
from io import BytesIO

import mir_eval
import music21
import pretty_midi
import pytest
from lxml import etree
from scores import EXAMPLES, HARMONY, TUNE, meta, midi, moved, tempo, tree

from score2lead import OutputError
from score2lead.pitches import pitch_class, pitch_name
from score2lead.symbols import QUALITIES, parse_chord
from score2lead.write import FORMATS

HOSTILE = '<b>&amp; "#panic()" ]]> [red]{x}\\'


def test_musicxml_opens_in_music21_as_one_voice_with_real_symbols(convert):
    score = music21.converter.parse(convert(EXAMPLES / "ensemble.mxl").render().decode())
    flat = score.flatten()
    assert (score.metadata.title, score.metadata.composer) == ("Ode to Joy", "Ludwig van Beethoven")
    assert (flat[music21.key.KeySignature][0].sharps, flat[music21.tempo.MetronomeMark][0].number) == (2, 112)
    assert (len(score.parts), len(score[music21.stream.Voice])) == (1, 0)
    assert flat[music21.harmony.ChordSymbol][0].root().name == "D"


@pytest.mark.parametrize(
    "suffix", [*(each.suffix for each in QUALITIES.values()), "7b9", "7#5", "7b5", "add9", "69", "(b5)"]
)
def test_every_format_gives_a_chord_the_same_name_and_tones(convert, suffix):
    chord = parse_chord(f"Bb{suffix}")
    sheet = convert(midi(TUNE[:4]))
    sheet = replace(sheet, chart=replace(sheet.chart, chords=((0, chord),)))
    wanted = {pitch_class(tone) for tone in chord.tones}
    root, tones, _ = mir_eval.chord.encode(chord.harte, reduce_extended_chords=True)
    assert wanted <= {(root + step) % 12 for step in tones.nonzero()[0]} <= wanted | {3}  # Harte's 13 has an 11
    assert {
        note.pitch % 12 for note in pretty_midi.PrettyMIDI(BytesIO(sheet.render("midi"))).instruments[1].notes
    } == wanted
    assert convert(sheet.render()).chords[0][1].name == f"Bb{suffix}"


@pytest.mark.parametrize(
    ("typed", "name", "tones"),
    [
        ("C7(#5)", "C7#5", "C E G# Bb"),
        ("C7(sus4)", "C7sus4", "C F G Bb"),
        ("C-7♭5", "Cm7b5", "C Eb Gb Bb"),
        ("C6/9/E", "C69/E", "C E G A D"),
        ("CΔ7#11", "Cmaj7#11", "C E G B F#"),
        ("C7(b9,#9)", "C7b9#9", "C E G Bb Db D#"),
    ],
)
def test_chords_are_read_as_people_type_them(typed, name, tones):
    chord = parse_chord(typed)
    assert (chord.name, " ".join(map(pitch_name, chord.tones))) == (name, tones)


@pytest.mark.parametrize("shift", [0, 3, 8, 2.3])
def test_midi_is_in_time_with_the_source(convert, shift):
    source = midi(
        moved(TUNE, shift=shift), moved(HARMONY, shift=shift), extra=[(shift + 12, tempo(70))], names=["Melody"]
    )
    written, original = (pretty_midi.PrettyMIDI(BytesIO(data)) for data in (convert(source).render("midi"), source))
    assert [each.name for each in written.instruments] == ["Melody", "Chords"]
    starts = [[note.start for note in file.instruments[0].notes] for file in (written, original)]
    assert starts[0] == pytest.approx(starts[1], abs=0.01)
    assert {note.pitch % 12 for note in written.instruments[1].notes[:4]} == {0, 4, 7}


def test_midi_names_its_chords_in_markers(convert):
    assert b"\xff\x06\x02C7" in convert(EXAMPLES / "band.mid").render("midi")


def test_json_gives_sources_and_harte_labels(convert):
    document = json.loads(convert(midi(HARMONY, TUNE, programs=(0, 73), bpm=60)).render("json"))
    assert document["notes"][2]["source"] == {"part": 2, "pitch": 79, "seconds": 2.0}
    assert document["chords"][1] == {"start": 4, "length": 2, "seconds": 4, "label": "F:maj", "symbol": "F"}


def test_users_text_stays_text(convert):
    words = [(at, meta(5, b"<i>\x1b[2J ")) for at, *_ in TUNE]
    sheet = convert(midi(TUNE, HARMONY, extra=[(0, meta(3, HOSTILE.encode() + b"\0")), *words]))
    assert (tree(sheet).findtext(".//work-title"), tree(sheet).findtext(".//lyric/text")) == (HOSTILE, "<i> [2J")
    assert HOSTILE in "".join(etree.fromstring(sheet.render("svg")).itertext())
    assert sheet.render("pdf").startswith(b"%PDF")
    chart = sheet.render("chordpro").decode()
    assert "[red]" not in chart and "\x1b" not in chart


def test_engraving_needs_no_music_font(convert):
    sheet = convert(midi(TUNE, HARMONY), transpose=-2, title="星", composer="Anon")
    text = "".join(etree.fromstring(sheet.render("svg")).itertext())
    assert all(piece in text for piece in ("星", "Anon", "B♭", "= 100"))
    assert not any("\ue000" <= character <= "\uf8ff" for character in text)


@pytest.mark.parametrize("to", FORMATS)
def test_two_runs_write_identical_bytes(cli, convert, to):
    source = EXAMPLES / "piano.mid"
    assert cli("convert", source, "-o", "-", "--to", to).stdout == convert(source).render(to)


def test_write_never_replaces_without_force(convert, tmp_path):
    sheet, path = convert(midi(TUNE)), tmp_path / "sheet.MXL"
    path.write_text("edited")
    with pytest.raises(OutputError, match="already exists"):
        sheet.write(path)
    assert path.read_text() == "edited"
    assert convert(sheet.write(path, force=True)).notes[0].pitches == sheet.notes[0].pitches
