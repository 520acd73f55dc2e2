import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from handcue.hand import axes
from handcue.hand.axes import View
from handcue.hand.skeleton import PALM, palm_size, rightness, with_palm
from handcue.sources.layouts import HandReader
from handcue.sources.synthetic import performance

seeded = settings(derandomize=True, deadline=None, max_examples=60, database=None)
POSES = np.array([frame.hands[0].metric for frame in performance("grab") if frame.hands])
ASIDE_M = st.floats(-0.15, 0.15)

views = st.builds(View, st.booleans(), st.sampled_from([0, 90, 180, 270]), st.just(0) | st.floats(-30, 30))
hands = st.builds(
    lambda pose, size, *place: ((POSES[pose] - POSES[pose].mean(0)) * size + place).astype(np.float32),
    st.integers(0, len(POSES) - 1),
    st.floats(0.6, 1.4),
    ASIDE_M,
    ASIDE_M,
    st.floats(0.5, 1.5),
)
sizes = st.sampled_from([(640, 480), (1280, 720), (720, 1280)])


def assert_same_joints(found, expected):
    """The palm is a midpoint, which projection does not keep."""
    np.testing.assert_allclose(np.delete(found, PALM, -2), np.delete(expected, PALM, -2), atol=1e-4)


@seeded
@given(hands, views)
def test_a_mounting_keeps_lengths_and_only_a_mirror_changes_the_side(hand, view):
    moved = axes.from_camera(hand, view)
    np.testing.assert_allclose(palm_size(moved), palm_size(hand), rtol=1e-4)
    expected = rightness(with_palm(hand)) * (-1 if view.mirrored else 1)
    np.testing.assert_allclose(rightness(moved), expected, atol=1e-3)


@seeded
@given(hands, views, sizes, st.sampled_from([1, 100, 1000]), st.booleans())
def test_every_layout_unit_and_mounting_gives_the_hand_back(hand, view, size, per_metre, has_palm):
    def read(layout, numbers):
        numbers = numbers if has_palm else np.delete(numbers, PALM, 0)
        return HandReader(layout, size, view).read(numbers[None], [None])[0]

    seen = hand @ view.to_performer.T
    assert_same_joints(read("camera", seen * per_metre).metric, hand)
    sheared = hand + hand[:, 2:] * (*axes.DHG_SHEAR, 0)
    assert_same_joints(read("dhg", sheared * per_metre).metric, hand)
    focal_px = axes.FOCAL_PER_LONG_SIDE * max(size)
    landmarks = axes.project(seen) * focal_px / (*size, size[0]) + axes.MIDDLE_OF_PICTURE
    if (np.abs(landmarks[:, :2] - 0.5) < 1).all():
        assert_same_joints(read("mediapipe", landmarks).image, axes.project(hand))


@seeded
@given(hands, st.floats(0.5, 3))
def test_projection_ignores_scale_and_commutes_with_the_mirror(hand, scale):
    image = axes.project(hand)
    np.testing.assert_allclose(axes.project(hand * scale), image, atol=1e-5)
    np.testing.assert_allclose(axes.project(axes.reflect(hand)), axes.reflect(image), atol=1e-6)
    np.testing.assert_allclose(axes.unproject(image) * hand[0, 2], hand, atol=1e-5)


@seeded
@given(
    hands,
    views,
    st.sampled_from(["camera", "dhg", "mediapipe"]),
    st.lists(st.tuples(st.integers(0, 21), st.integers(0, 2), st.floats()), min_size=1, max_size=4),
)
def test_any_numbers_give_a_finite_hand_or_none(hand, view, layout, edits):
    numbers = hand.astype(float)
    for joint, axis, value in edits:
        numbers[joint, axis] = value
    [read] = HandReader(layout, (640, 480), view).read(numbers[None], [None])
    assert read is None or np.isfinite([read.image, read.image if read.metric is None else read.metric]).all()
