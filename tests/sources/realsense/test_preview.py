import cv2
import numpy as np
import pytest

from handcue.hand.axes import FOCAL_PER_LONG_SIDE, View
from handcue.hand.skeleton import PALM
from handcue.hand.zone import Zone
from handcue.sources.preview import render
from handcue.tracking.picture import Picture

from ..rig.watching import watching


def pixels(jpeg):
    return cv2.imdecode(np.frombuffer(jpeg, np.uint8), cv2.IMREAD_COLOR_RGB).astype(int)


def test_previews_are_made_only_while_asked_for(rig, swipe):
    rig.switch(plugged=True)
    with watching() as camera:
        hand, source = camera.hand(), camera.source
        assert source.preview("colour") is None and source.preview("depth") is None
        camera.until(lambda _: all([source.preview("colour"), source.preview("depth")]))
        colour, depth = source.preview("colour"), source.preview("depth")
        assert colour.t in camera.times and len(colour.jpeg) < 40_000
        in_a_mirror = cv2.resize(swipe[0][0], (480, 360))[:, ::-1]
        assert np.abs(pixels(colour.jpeg) - in_a_mirror).mean() < 8
        column, row = ((240, 180) + hand.image[PALM, :2] * (1, -1) * FOCAL_PER_LONG_SIDE * 480).astype(int)
        assert pixels(depth.jpeg)[row, column].sum() > 200 and np.median(pixels(depth.jpeg)) < 10
        camera.until(lambda _: camera.times[-1] > colour.t + 3)
        assert source.preview("colour") is None


@pytest.mark.parametrize(
    ("view", "shape", "corner"),
    [
        (View(), (270, 480), (0, -1)),
        (View(mirrored=True), (270, 480), (0, 0)),
        (View(turn=90), (480, 270), (0, 0)),
    ],
)
def test_a_preview_is_small_upright_and_as_in_a_mirror(view, shape, corner):
    picture = Picture(0, np.zeros((720, 1280, 3), np.uint8))
    picture.rgb[:200, :200, 0] = 255
    shown = pixels(render(picture, "colour", view, Zone()))
    assert shown.shape[:2] == shape and shown[corner] == pytest.approx((255, 0, 0), abs=5)
    assert render(picture, "depth", view, Zone()) is None
