import numpy as np

from handcue_training.batches.augmentation import vary_crops


def test_spoiling_sets_how_often_a_crop_gains_anything_but_the_hand():
    crops, rng = np.zeros((2, 40, 40), np.uint8), np.random.default_rng(0)
    crops[:, 12:22, 15:25] = 128
    never, some, usual = (
        np.mean([len(np.unique(vary_crops(crops, rng, spoiling))) > 2 for _ in range(200)])
        for spoiling in (0, 0.25, 1)
    )
    assert 0 == never < some < usual / 2
