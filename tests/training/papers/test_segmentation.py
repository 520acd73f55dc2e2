import cv2
import numpy as np
import pytest
import torch

from handcue.errors import InputError
from handcue.hand.regions import REGIONS
from handcue_training.segmentation.examples import warp_each
from handcue_training.segmentation.folders import read_label_folder
from handcue_training.segmentation.objective import soft_dice_loss
from handcue_training.segmentation.scores import ERROR_LIMITS, mean_iou, pixel_error_curve

DESCRIPTION = """
depth = "*/depth [mm]/*.png"
labels = "*/parts/*_parts.png"
focal_px = 100
palette = { background = "#ffffff", palm = "#FF0000", thumb = ["#0000ff", "#000080"] }
"""


def test_soft_dice_on_known_answers():
    masks = torch.tensor([[[0, 1]]])
    right = torch.eye(2).reshape(1, 2, 1, 2)
    losses = [
        soft_dice_loss(guess, masks).item() for guess in (right, 1 - right, torch.full_like(right, 0.5))
    ]
    assert losses == pytest.approx([0, 1, 1 / 3], abs=1e-3)


def test_iou_and_the_pixel_error_curve_on_known_answers():
    truth, predicted = (
        np.uint8([[[0, 1, 1, 1, 1]], [[0, 0, 0, 0, 2]]]),
        np.uint8([[[0, 1, 1, 1, 2]], [[0, 0, 0, 0, 2]]]),
    )
    assert mean_iou(truth, predicted) == pytest.approx((1 + 3 / 4 + 1 / 2) / 3)
    assert list(pixel_error_curve(truth, predicted)) == list(np.where(ERROR_LIMITS < 0.25, 0.5, 1))


def test_a_mask_moves_with_its_crop():
    masks = np.random.default_rng(0).integers(8, size=(4, 40, 40), dtype=np.uint8)
    crops, moved = warp_each(30 * masks, masks, np.random.default_rng(0), 45, 0.1, 0.1)
    assert np.array_equal(crops, 30 * moved) and (moved != masks).mean() > 0.5


@pytest.fixture
def description(tmp_path):
    """Frame n has its thumb n cm before the palm, on the picture's right."""
    for kind in "depth [mm]", "parts":
        (tmp_path / "a" / kind).mkdir(parents=True)
    for frame in range(1, 11):
        depth, colours = np.full((60, 80), 2000, np.uint16), np.full((60, 80, 3), 255, np.uint8)
        depth[20:40, 30:50], colours[20:40, 30:50] = 500, (0, 0, 255)
        depth[20:28, 50:58], colours[20:24, 50:58], colours[24:28, 50:58] = (
            500 - 10 * frame,
            (255, 0, 0),
            (128, 0, 0),
        )
        cv2.imwrite(tmp_path / f"a/depth [mm]/{frame}.png", depth)
        cv2.imwrite(tmp_path / f"a/parts/{frame}_parts.png", colours)
    (tmp_path / "labels.toml").write_text(DESCRIPTION)
    return tmp_path / "labels.toml"


def test_a_label_folder_is_cropped_mirrored_and_cut_in_frame_order(description):
    training, scoring = read_label_folder(description)
    assert (len(training.crops), len(scoring.crops)) == (7, 3)
    for frame, crop, mask in zip((8, 9, 10), scoring.crops, scoring.masks, strict=True):
        palm, thumb = (mask == REGIONS.index(name) for name in ("palm", "thumb"))
        assert np.array_equal(palm | thumb, crop > 0)
        assert set(crop[palm]) == {128} and set(crop[thumb]) == {int(128.5 + 254 * frame / 24)}
        assert np.nonzero(thumb)[1].max() < np.nonzero(palm)[1].min()


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (', "#000080"', "", "colour #000080"),
        ("#000080", "#ff0000", "one colour to two regions"),
        ("thumb", "pinky", "regions are"),
        ("_parts", "", "has no labels"),
        ("*/parts", "a/parts", "as many"),
        ("*/depth", "/*/depth", "from this file's folder"),
        ("[mm]", "", "0 usable pictures"),
        ("focal_px = 100", "", "focal_px"),
    ],
)
def test_a_wrong_description_names_its_fault(description, old, new, message):
    description.write_text(DESCRIPTION.replace(old, new))
    with pytest.raises(InputError, match=message):
        read_label_folder(description)
