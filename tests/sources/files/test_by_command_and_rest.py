"""Files as people save them, through the running product."""

import json

import httpx
import numpy as np
import pytest

from .test_dhg import zipped
from .test_tables import SAVED, text


def test_every_saved_form_gives_the_clean_file_s_verdict(service, handcue, swipe, dhg_swipe, tmp_path):
    skeleton = {"skeletons_world.txt": text(dhg_swipe, " ")}
    forms = [save(swipe) for save in SAVED.values()] + [zipped(skeleton, "top/", "__MACOSX/top/")]
    paths = [tmp_path / str(number) for number in range(len(forms))]
    for path, form in zip(paths, forms, strict=True):
        path.write_bytes(form.encode() if isinstance(form, str) else form)
    printed = handcue("classify", *paths, "--layout", "camera", "--side", "right", "--json").stdout
    with httpx.Client(
        base_url=service.http, params={"layout": "camera", "side": "right"}, timeout=60
    ) as client:
        answered = [client.post("/v1/classify", content=path.read_bytes()).json() for path in paths]
    verdicts = [*map(json.loads, printed.splitlines()), *answered]
    found = np.array([list(verdict["probabilities"].values()) for verdict in verdicts])
    assert len(found) == 2 * len(forms)
    assert found == pytest.approx(np.broadcast_to(found[0], found.shape), abs=0.01)
