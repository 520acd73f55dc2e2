import io
import zipfile

import numpy as np
import pytest
from PIL import Image

from handcue.errors import InputError, LimitError
from handcue.recognition.ensemble import classify
from handcue.sources import dhg
from handcue.sources.files import read_frames

from ..rig.full_frames import fill_in


def png(pixels):
    file = io.BytesIO()
    Image.fromarray(pixels).save(file, "PNG", compress_level=1)
    return file.getvalue()


def depth(joints, hand_mm):
    """A body fills the picture behind a hand, whose left half alone has depth."""
    x, y, z = joints.mean(0)
    column, row = round(440.44 * x / z), round(-461.04 * y / z)
    pixels = np.full((480, 640), 800, np.uint16)
    pixels[row - 50 : row + 50, column - 50 : column] = hand_mm
    return png(pixels)


@pytest.fixture
def sequence(dhg_swipe):
    """The files of a sequence. Only rows 2 and 10 have depth: 50 mm before the joints, and 50 behind."""

    def files(skeleton="skeletons_world.txt", names=("2_depth.png", "10_depth.png")):
        np.savetxt(table := io.BytesIO(), dhg_swipe.reshape(12, -1))
        pictures = depth(dhg_swipe[2], 444), depth(dhg_swipe[10], 544)
        return {skeleton: table.getvalue(), **dict(zip(names, pictures, strict=True))}

    return files


def save(folder, files):
    folder.mkdir(parents=True, exist_ok=True)
    for name, content in files.items():
        (folder / name).write_bytes(content)
    return folder


def zipped(files, *prefixes, method=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(file := io.BytesIO(), "w", method) as archive:
        for prefix in prefixes or [""]:
            for name, content in files.items():
                archive.writestr(prefix + name, content)
    return file.getvalue()


def assert_crops(frames):
    crops = {row: frame.hands[0].crop for row, frame in enumerate(frames) if frame.hands[0].crop is not None}
    assert {row: int(crop[20, 15]) for row, crop in crops.items()} == pytest.approx({2: 181, 10: 75}, abs=2)
    assert not any(crop[:, 21:].any() for crop in crops.values())


@pytest.mark.parametrize(
    "names",
    [("2_depth.png", "10_depth.png"), ("depth_3.png", "depth_11.png"), ("0002_DEPTH.PNG", "0010_DEPTH.PNG")],
)
def test_each_picture_is_cropped_at_its_own_skeleton(tmp_path, sequence, assert_is_swipe, names):
    save(tmp_path / "take" / "essai_1", sequence(names=names))
    frames = list(read_frames(tmp_path))
    assert_is_swipe(frames)
    assert_crops(frames)


@pytest.mark.parametrize(
    ("names", "end"),
    [(("depth_2.png", "depth_10.png"), "depth_0.png"), (("3_depth.png", "11_depth.png"), "12_depth.png")],
)
def test_the_first_or_last_picture_shows_the_numbering(tmp_path, sequence, names, end):
    files = sequence(names=names) | {end: png(np.zeros((480, 640), np.uint16))}
    assert_crops(dhg.read_sequence(save(tmp_path, files)))


def test_skeletons_alone(tmp_path, sequence, assert_is_swipe):
    save(tmp_path, sequence())
    frames = list(read_frames(tmp_path / "skeletons_world.txt"))
    assert_is_swipe(frames)
    assert all(frame.hands[0].crop is None for frame in frames)


@pytest.mark.parametrize(("ticks", "step_s"), [(400_000, 0.04), (1, 1 / 30), (0, 1 / 30), (-400_000, 1 / 30)])
def test_dhg_times_are_used_if_sound(tmp_path, sequence, assert_is_swipe, ticks, step_s):
    times = "".join(f"{10**10 + row * ticks} 300 170 90 140\n" for row in range(12)).encode()
    save(tmp_path, sequence("skeleton_world.txt") | {"general_information.txt": times})
    assert_is_swipe(dhg.read_sequence(tmp_path), step_s)


@pytest.mark.parametrize("prefixes", [[""], ["a/essai_1/", "__MACOSX/a/essai_1/"], ["a\\b\\"], ["../"]])
def test_zips(read, sequence, assert_is_swipe, prefixes):
    frames = read(zipped(sequence(), *prefixes))
    assert_is_swipe(frames)
    assert_crops(frames)


def test_a_faulty_sequence_is_refused(read, sequence):
    files = sequence()
    for content, message in [
        (zipped(files)[:-50], "zip is damaged"),
        (zipped(files, method=zipfile.ZIP_BZIP2), "unusually compressed"),
        (zipped(files, "a/", "b/"), "several sequences"),
        (zipped({}), "there is no skeletons_world.txt"),
        (zipped(files | {"40_depth.png": b""}), "only 12 rows"),
        (zipped(files | {"2_depth.png": files["2_depth.png"][:200]}), "2_depth.png is damaged"),
        (zipped(files | {"2_depth.png": png(np.zeros((480, 640), np.uint8))}), "16-bit"),
        (zipped(files | {"2_depth.png": png(np.zeros((240, 320), np.uint16))}), "640x480"),
    ]:
        with pytest.raises(InputError, match=message):
            read(content)


@pytest.mark.parametrize(
    "limit", ["MAX_ZIP_ENTRIES", "MAX_UNZIPPED_BYTES", "MAX_TABLE_BYTES", "MAX_DEPTH_BYTES"]
)
def test_zip_limits(read, sequence, monkeypatch, limit):
    monkeypatch.setattr(dhg, limit, 2)
    with pytest.raises(LimitError, match="limit of 2 "):
        read(zipped(sequence()))


def test_a_real_swipe_right_goes_right_with_a_hand_in_its_crops(data):
    frames = dhg.read_sequence(data / "shrec17/gesture_7/finger_2/subject_1/essai_1")
    x = np.array([frame.hands[0].metric[:, 0].mean() for frame in frames])
    assert np.diff(x).max() > -np.diff(x).min()
    crops = np.array([frame.hands[0].crop for frame in frames if frame.hands[0].crop is not None])
    assert len(crops) > 20
    assert np.median(crops[:, 15:25, 15:25]) == pytest.approx(128, abs=25)


@pytest.mark.parametrize("gesture", [1, 2])
def test_a_body_and_a_wall_change_no_crop_and_a_forearm_no_verdict(data, bundle, tmp_path, gesture):
    sequence = min((data / f"shrec17/gesture_{gesture}").glob("finger_2/subject_3/*"))
    folders = (
        sequence,
        fill_in(sequence, tmp_path / "body", forearm=False),
        fill_in(sequence, tmp_path / "arm"),
    )
    reduced, body, arm = ([*read_frames(folder)] for folder in folders)
    crops = [
        np.array([f.hands[0].crop for f in each if f.hands[0].crop is not None])
        for each in (reduced, body, arm)
    ]
    np.testing.assert_array_equal(crops[1], crops[0])
    assert (crops[2] != crops[0]).any() and (crops[2] == crops[0])[crops[0] > 0].all()
    assert classify(bundle, arm).label == classify(bundle, reduced).label
