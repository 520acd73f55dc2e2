import pytest

from handcue.sources.timeline import Timeline


@pytest.mark.parametrize(
    ("stamps", "expected"),
    [
        pytest.param([7.0, 7.05, 7.25], [0, 0.05, 0.25], id="uneven"),
        pytest.param([7.0, 7.0, 7.05], [0, 0.1, 0.15], id="repeat"),
        pytest.param([4294.9, 0.02, 0.07], [0, 0.1, 0.15], id="wrap"),
        pytest.param([7.0, 1e9, 1e9 + 0.05], [0, 0.1, 0.15], id="jump"),
        pytest.param([7.0, float("nan"), 7.1], [0, 0.1, 0.2], id="nan"),
    ],
)
def test_time_follows_believable_stamps(stamps, expected):
    timeline = Timeline(max_jump_s=0.25)
    assert [timeline.advance(stamp, 0.1) for stamp in stamps] == pytest.approx(expected, abs=1e-6)


def test_a_clock_that_stood_still_does_not_hide_a_gap():
    timeline = Timeline(max_jump_s=0.25)
    assert [timeline.advance(7, 0), timeline.advance(7.03, 5)] == [0, 5]
