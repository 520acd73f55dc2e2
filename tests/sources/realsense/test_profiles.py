import pytest

from handcue.sources.live import Profile
from handcue.sources.realsense.profiles import choose_profiles


def profiles(text):
    return [Profile.parse(word) for word in text.split()]


USB3 = (
    profiles("1920x1080@30 1280x720@30 960x540@30 848x480@60 848x480@30 640x480@30 424x240@30"),
    profiles("1280x720@30 848x480@90 848x480@60 848x480@30 640x480@30 480x270@30 848x100@300"),
)
USB2 = (
    profiles("1280x720@15 640x480@30 640x480@15 424x240@60 424x240@30"),
    profiles("1280x720@6 848x480@10 640x480@30 640x480@15 640x360@30 480x270@30 480x270@15"),
)


@pytest.mark.parametrize(
    ("offer", "wanted", "expected"),
    [
        (USB3, None, "848x480@30 848x480@30"),
        (USB3, Profile(848, 480, 60), "848x480@60 848x480@60"),
        (USB3, Profile(1280, 720, 30), "1280x720@30 848x480@30"),
        (USB2, None, "640x480@30 480x270@30"),
        (USB2, Profile(640, 480, 15), "640x480@15 640x480@15"),
    ],
)
def test_the_choice_is_wide_steady_and_fits_the_link(offer, wanted, expected):
    assert list(choose_profiles(*offer, wanted, usb2=offer is USB2)) == profiles(expected)
