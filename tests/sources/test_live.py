import pytest

from handcue.errors import InputError
from handcue.sources.live import Profile


def test_a_profile_reads_as_it_prints():
    assert Profile.parse(str(Profile(848, 480, 30))) == Profile(848, 480, 30)


@pytest.mark.parametrize("text", ["", "848x480", "0x480@30", "wide"])
def test_a_bad_profile_shows_the_form(text):
    with pytest.raises(InputError, match="WIDTHxHEIGHT@FPS"):
        Profile.parse(text)
