"""Telling a lead sheet, which is only engraved again, from a score to make one of."""

from score2lead.chart import Chart
from score2lead.read import midi_in, read_score, within_limits
from score2lead.route import Form
from score2lead.score import Score


def read_song(data: bytes, encoding: str | None = None) -> Score | tuple[Chart, Form]:
    if midi_in(data) is not None:
        return read_score(data, encoding)
    from score2lead.read.lead_sheet import is_lead_sheet, read_lead_sheet
    from score2lead.read.musicxml import score_of
    from score2lead.read.musicxml_document import read_document

    document = read_document(data)
    return read_lead_sheet(document) if is_lead_sheet(document) else within_limits(score_of(document))
