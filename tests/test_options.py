import pytest

from score2lead import OptionError
from score2lead.options import Options


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"time_signature": "25/4"}, "at most 24 quarter notes in a bar, not 25/4"),
        ({"time_signature": "4/4", "pickup": 5}, "less than a bar, not 5"),
    ],
)
def test_a_meter_or_pickup_that_cannot_be_written_is_refused(options, cause):
    with pytest.raises(OptionError, match=cause):
        Options(**options)


def test_the_longest_bar_that_is_allowed_is_written_as_given(convert, song):
    assert {str(bar.meter) for bar in convert(song, time_signature="24/4").bars} == {"24/4"}
