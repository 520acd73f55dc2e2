import http.client
import json

import httpx
import numpy as np
import pytest

from handcue.limits import MAX_BODY_BYTES
from handcue.sources.recording import read_recording

from .talking import patched


def post(service, path, **request):
    return httpx.post(f"{service.http}/v1/{path}", timeout=60, **request)


def test_body_and_multipart_give_one_verdict(service, one_swipe):
    verdict = post(service, "classify", content=one_swipe.read_bytes()).json()
    assert post(service, "classify", files={"file": ("../x.jsonl", one_swipe.read_bytes())}).json() == verdict
    assert verdict.keys() == {"label", "fingers", "confidence", "gesture", "probabilities", "members"}
    assert verdict["probabilities"][verdict["label"]] == max(verdict["probabilities"].values())


def test_query_fields_describe_a_table(service, one_swipe):
    in_camera_axes = [
        np.delete(frame.hands[0].metric, 1, 0) * (-1, -1, 1) for frame in read_recording(one_swipe)
    ]
    table = "\n".join(" ".join(map(str, joints.ravel())) for joints in in_camera_axes)
    refusal = post(service, "spot", content=table)
    assert refusal.status_code == 422 and "?layout=" in refusal.json()["detail"]
    for query, expected in [("side=right", "swipe_left"), ("side=right&turn=180", "swipe_right")]:
        [event] = post(service, f"spot?layout=camera&{query}", content=table).json()["events"]
        assert event["label"] == expected


def test_spot_takes_the_services_tuning_unless_the_query_overrides_it(serve, two_swipes):
    service = serve("--source", "none", env={"HANDCUE_LABELS": "swipe_up"})
    for query, expected in [
        ("far_m=2", ["swipe_up"]),
        ("labels=swipe_left,tap", ["swipe_left"]),
        ("far_m=0.2", []),
    ]:
        events = post(service, f"spot?{query}", content=two_swipes.read_bytes()).json()["events"]
        assert [event["label"] for event in events] == expected


@pytest.mark.parametrize(
    ("path", "sent", "named"),
    [
        ("classify", {"content": b""}, "empty"),
        ("classify", {"content": b"\x00\x01\x02"}, "cannot be read"),
        ("classify", {"files": {"clip": b"1 2 3"}}, "'file'"),
        ("classify", {"files": {"file": b"1 2 3"}, "data": {"layout": "dhg"}}, "query"),
        ("classify", {"content": b"x", "headers": {"content-type": "multipart/form-data"}}, "'file'"),
        (
            "classify",
            {"content": b"x", "headers": {"content-type": "multipart/form-data; boundary=b"}},
            "'file'",
        ),
        ("classify?layout=leap", {"content": b"x"}, "layout"),
        ("classify?mirored=true", {"content": b"x"}, "mirored"),
        ("classify?size=big", {"content": b"x"}, "WIDTHxHEIGHT"),
        ("spot?sensitivity=2", {"content": b"x"}, "sensitivity"),
        ("spot?labels=wave", {"content": b"x"}, "swipe_left"),
        ("spot?rectangle=1,0,0,1", {"content": b"x"}, "left,top,right,bottom"),
    ],
)
def test_bad_requests_get_one_line(service, path, sent, named):
    answer = post(service, path, **sent)
    assert answer.status_code == 422
    assert named in answer.json()["detail"] and "\n" not in answer.json()["detail"]


def test_an_oversized_upload_is_refused_before_it_is_sent(service):
    connection = http.client.HTTPConnection("localhost", service.port, timeout=10)
    connection.request("POST", "/v1/classify", headers={"Content-Length": str(MAX_BODY_BYTES + 1)})
    answer = connection.getresponse()
    assert answer.status == 413 and "limit" in json.load(answer)["detail"]
    connection.close()


def test_openapi_describes_bodies_queries_and_answers(service, one_swipe):
    document = httpx.get(f"{service.http}/openapi.json").json()
    spot = document["paths"]["/v1/spot"]["post"]
    assert {"layout", "sensitivity"} <= {parameter["name"] for parameter in spot["parameters"]}
    assert "multipart/form-data" in spot["requestBody"]["content"]
    [event] = post(service, "spot", content=one_swipe.read_bytes()).json()["events"]
    assert set(document["components"]["schemas"]["GestureMessage"]["required"]) == event.keys()


def test_a_query_leaves_the_services_other_settings_alone(serve):
    spy = "files.read_frames = lambda _, options, name: print(options.camera, flush=True) or []"
    program = patched("from handcue.sources import files", spy)
    settings = ("--far-m", 0.25, "--tracker", "mediapipe", "--device", "auto")
    service = serve("--source", "none", *settings, program=program)
    post(service, "spot?sensitivity=0.6", content=b"x").raise_for_status()
    for setting in "far_m=0.25", "tracker='mediapipe'", "device='auto'":
        assert setting in service.log.read_text()
