import numpy as np
import pytest
import torch
from torch import nn

from handcue.hand.axes import DHG_FOCAL_PX, View
from handcue.hand.crop import CROP_M, crop_hand
from handcue.hand.rendering import render_depth
from handcue.recognition.papers.alignment import REFERENCE
from handcue.sources.dhg import DEPTH_SIZE
from handcue_training.papers.networks.in_frame import FRAME_PX, InFrame

FOCAL_PX = (DHG_FOCAL_PX[0],) * 2
MIDDLE_PX = (np.array(DEPTH_SIZE) - 1) / 2


class Unchanged(nn.Module):
    def feature_maps(self, windows):
        return [windows[:, None]]


def features(crops, centres, warp=None):
    net = InFrame(Unchanged(), "centres", warp or (0, 0, 0)).train(warp is not None)
    return net(torch.as_tensor(crops), torch.as_tensor(centres, dtype=torch.float32))


@pytest.mark.parametrize("place", [(0.15, 0.05, 0.45), (-0.2, -0.15, 0.7)])
def test_a_window_gives_the_area_and_place_that_the_whole_frame_would(place):
    hand = np.float32(0.1 * REFERENCE + place)
    frame, centre = render_depth(hand, FOCAL_PX, MIDDLE_PX, DEPTH_SIZE), hand.mean(0)
    centre_px = MIDDLE_PX + centre[:2] / centre[2] * FOCAL_PX * (1, -1)
    frame[round(centre_px[1] + CROP_M / 2 * FOCAL_PX[1] / centre[2]) :] = 0  # The arm below the hand's box.
    crop = crop_hand(frame, 0.001, centre_px, centre[2], FOCAL_PX, View(mirrored=True))
    mean, *moments = features(np.uint8(128) * (crop > 0)[None, None], centre[None, None])[0, 0].numpy()
    assert mean / 128 * crop.size / np.prod(FRAME_PX) == pytest.approx((frame > 0).mean(), rel=0.1)
    expected = np.argwhere(frame).mean(0)[::-1] / MIDDLE_PX - 1
    assert np.array(moments) / mean == pytest.approx(expected, abs=0.03)


def test_the_hand_is_brighter_in_the_frames_where_it_is_nearer():
    crops = torch.full((1, 2, 40, 40), 128)
    crops[..., :10] = 0
    net = InFrame(Unchanged(), "centres", (0, 0, 0)).eval()
    windows, _ = net.windows(crops, torch.tensor([[[0, 0, 0.4], [0, 0, 0.6]]]))
    assert windows[:, 20, 20].tolist() == pytest.approx([128 + 127 / 2, 128 - 127 / 2], abs=0.01)
    assert not windows[:, :, :8].any()


def test_training_turns_and_scales_the_hand_and_its_place_together():
    # One spot, seen in crops that were cut 3 cm to its left, and 3 cm above it.
    crops = np.zeros((1, 2, 40, 40), np.uint8)
    crops[0, 0, 18:22, 23:27] = crops[0, 1, 23:27, 18:22] = 128
    centres = np.array([[[0.07, 0.1, 0.4], [0.1, 0.13, 0.4]]])
    torch.manual_seed(0)
    found = features(crops.repeat(8, 0), centres.repeat(8, 0), (45, 0.05, 0.1))
    places = found[..., 1:] / found[..., :1]
    torch.testing.assert_close(places[:, 0], places[:, 1], atol=0.01, rtol=0)
    assert places[:, 0].std(0).min() > 0.05
