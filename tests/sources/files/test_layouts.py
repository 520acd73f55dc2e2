import numpy as np
import pytest

from handcue.errors import InputError
from handcue.hand.axes import View
from handcue.hand.zone import Zone
from handcue.sources.files import parse_size
from handcue.sources.live import CameraSettings

SIZE = (640, 480)


def table(joints):
    return "\n".join(" ".join(map(repr, row.ravel().tolist())) for row in joints)


def images(frames):
    # The palm is a midpoint, which projection does not keep.
    return np.delete([frame.hands[0].image for frame in frames], 1, 1)


def test_every_layout_gives_the_same_motion(read, swipe, dhg_swipe, landmarks):
    expected = images(read(table(swipe), layout="camera"))
    assert expected[-1, 0, 0] - expected[0, 0, 0] == pytest.approx(0.44)
    selfie = landmarks * (-1, 1, 1) + (1, 0, 0)
    upside_down = CameraSettings(view=View(turn=180))
    for frames in (
        read(table(dhg_swipe), layout="dhg"),
        read(table(dhg_swipe), name="C:\\data\\skeletons_world.txt"),
        read(table(landmarks), layout="mediapipe", size=SIZE),
        read(table(selfie), layout="mediapipe", size=SIZE, mirrored=True),
        read(table(swipe * (-1, -1, 1)), layout="camera", camera=upside_down),
    ):
        np.testing.assert_allclose(images(frames), expected, atol=1e-4)


def test_dhg_hands_are_right_hands_unless_told(read, swipe, dhg_swipe):
    assert read(table(dhg_swipe), layout="dhg")[0].hands[0].side == "right"
    assert read(table(dhg_swipe), layout="dhg", side="left")[0].hands[0].side == "left"
    assert read(table(swipe), layout="camera")[0].hands[0].side is None


def test_what_a_table_cannot_say_is_asked_for(read, landmarks):
    with pytest.raises(InputError, match=r"--layout \(over REST, \?layout=\)"):
        read(table(landmarks))
    with pytest.raises(InputError, match="--size"):
        read(table(landmarks), layout="mediapipe")
    with pytest.raises(InputError, match="--size"):
        parse_size("640")
    assert parse_size("640X480") == SIZE


@pytest.mark.parametrize("given", ["camera", "dhg", "mediapipe"])
def test_numbers_of_another_layout_or_of_no_hand_are_refused(read, swipe, dhg_swipe, landmarks, given):
    numbers = {
        "camera": swipe,
        "dhg": dhg_swipe,
        "mediapipe": landmarks,
        "pixels": landmarks * (640, 480, 640),
        "centred on the hand": swipe - swipe.mean(1, keepdims=True),
        "centred on the wrist": landmarks - landmarks[:, :1],
        "behind the camera": swipe * (1, 1, -1),
        "inches": swipe / 0.0254 / 3,
        "random": np.random.default_rng(0).random((40, 21, 3)),
    }
    del numbers[given]
    for joints in numbers.values():
        with pytest.raises(InputError, match="--layout"):
            read(table(joints), layout=given, size=SIZE)


@pytest.mark.parametrize("turn", [0, 90, 180, 270])
@pytest.mark.parametrize("mirrored", [False, True])
def test_the_rectangle_is_of_the_upright_picture_as_in_a_mirror(read, landmarks, turn, mirrored):
    in_the_top_left = landmarks * 0.4
    view = View(mirrored, turn, tilt_deg=30)
    [(row, column)] = np.argwhere(view.as_in_a_mirror(np.array([[1, 0], [0, 0]])))
    for top, left in np.ndindex(2, 2):
        zone = Zone(rectangle=(left / 2, top / 2, left / 2 + 0.5, top / 2 + 0.5))
        camera = CameraSettings(view=view, zone=zone)
        frames = read(table(in_the_top_left), layout="mediapipe", size=SIZE, camera=camera)
        assert {len(frame.hands) for frame in frames} == {(top, left) == (row, column)}
