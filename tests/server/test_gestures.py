from collections import Counter

import httpx
import numpy as np
import pytest
from websockets.sync.client import connect

from handcue.hand.frame import Frame
from handcue.sources.recording import read_recording, write_recording
from handcue.sources.synthetic import performance
from handcue.teaching.library import Library

from .talking import labels, lines_of, receive, stream, until
from .test_openapi import check


def call(service, method, path="", files=(), origin=None, **query):
    return httpx.request(
        method,
        f"{service.http}/v1/{path or 'gestures'}",
        params=query,
        files=[("file", (file.name, file.read_bytes())) for file in files],
        headers={"origin": origin} if origin else {},
        timeout=60,
    )


def teach(service, name, files, **options):
    return call(service, "POST", files=files, name=name, **options)


def taught(service):
    return [gesture["name"] for gesture in call(service, "GET").json()["taught"]]


def spotted(service, file, **query):
    return labels(call(service, "POST", "spot", [file], **query).json()["events"])


@pytest.fixture(scope="module")
def open_palm(tmp_path_factory):
    hands = next(performance("grab")).hands
    path = tmp_path_factory.mktemp("poses") / "open.jsonl"
    write_recording(path, (Frame(t, hands) for t in np.arange(0, 2, 1 / 30)))
    return path


def test_a_taught_gesture_works_everywhere_at_once_and_ends_with_its_deletion(pupil, circles):
    *examples, trial = circles
    header, *frames = lines_of(trial)
    # A circle is a look-alike, so a bundle may read it as a built-in gesture. Teaching must then say so.
    read_as = Counter(label for example in examples for label in set(spotted(pupil, example)))
    alike = [label for label, times in read_as.most_common() if times >= 2]
    with (
        connect(f"{pupil.ws}/v1/events?types=labels") as events,
        connect(f"{pupil.ws}/v1/stream") as begun_earlier,
    ):
        begun_earlier.send(header)
        answer = teach(pupil, "my circle", examples)
        assert answer.status_code == 201
        gesture = answer.json()
        assert [warning["like"] for warning in gesture.pop("warnings")] == alike
        assert gesture == {"name": "my circle", "kind": "movement", "examples": 3}
        assert until(events, type="labels")[-1]["labels"][14:] == ["my circle"]
        for line in [*frames, '{"type": "end"}']:
            begun_earlier.send(line)
        assert labels(until(begun_earlier, type="done")) == spotted(pupil, trial) == ["my circle"]
        assert call(pupil, "POST", "classify", [trial]).json()["label"] == "my circle"
        with connect(f"{pupil.ws}/v1/events?labels=my+circle") as filtered:
            assert receive(filtered)["type"] == "hello"

        assert call(pupil, "DELETE", "gestures/my circle").status_code == 204
        assert len(receive(events)["labels"]) == 14
    assert "my circle" not in labels(stream(pupil, lines_of(trial)))


def test_a_live_source_follows_what_another_process_teaches(serve, bundle, circles, tmp_path):
    service = serve("--source", circles[3], env={"HANDCUE_HOME": str(tmp_path)})
    Library(bundle, tmp_path / "gestures").teach("circle", map(read_recording, circles[:3]))
    with connect(f"{service.ws}/v1/events?types=labels,gesture") as events:
        messages = until(events, type="gesture")
    assert labels(messages) == ["circle"]
    assert any("circle" in message.get("labels", ()) for message in messages)


def test_warnings_name_the_odd_example_and_the_gesture_that_is_alike(pupil, circles, one_swipe):
    [odd] = teach(pupil, "mixed", [circles[0], one_swipe, circles[1]]).json()["warnings"]
    assert (odd["kind"], odd["examples"]) == ("disagree", [2])
    call(pupil, "DELETE", "gestures/mixed")
    [alike] = teach(pupil, "again", [one_swipe] * 3).json()["warnings"]
    assert (alike["kind"], alike["like"]) == ("alike", "swipe_left")


def test_rename_export_and_import_even_for_a_gesture_named_like_a_route(pupil, circles, tmp_path):
    teach(pupil, "import", circles[:3])
    assert call(pupil, "PATCH", "gestures/import", new_name="export").json()["name"] == "export"
    (file := tmp_path / "all.json").write_bytes(call(pupil, "GET", "gestures/export").content)
    assert call(pupil, "POST", "gestures/import", [file]).status_code == 409
    assert call(pupil, "POST", "gestures/import", [file], overwrite=True).status_code == 200
    assert call(pupil, "DELETE", "gestures/export").status_code == 204 and taught(pupil) == []
    assert call(pupil, "POST", "gestures/import", [file]).json()["taught"][0]["examples"] == 3
    assert spotted(pupil, circles[3]) == ["export"]


def test_refusals_name_their_cause_and_change_nothing(pupil, circles, tmp_path):
    teach(pupil, "circle", circles[:3])
    (empty := tmp_path / "empty.jsonl").touch()
    misnamed = [("file", circles[0].read_bytes()), ("other", b"lost")]
    for answer, status, words in [
        (teach(pupil, "Circle", circles), 409, "already taught"),
        (teach(pupil, "tap", circles), 409, "built-in"),
        (teach(pupil, "<b>../x", circles), 422, "cannot be a gesture's name"),
        (teach(pupil, "new", [circles[0], empty]), 422, "example 2: the file is empty"),
        (teach(pupil, "new", circles * 3), 422, "up to 10 files"),
        (httpx.post(f"{pupil.http}/v1/gestures?name=new", files=misnamed), 422, "another name"),
        (call(pupil, "POST", files=circles), 422, "name: Field required"),
        (call(pupil, "DELETE", "gestures/square"), 404, "choose from circle"),
        (call(pupil, "DELETE", "gestures/a%2Fb"), 422, "cannot be a gesture's name"),
        (call(pupil, "PATCH", "gestures/circle", new_name="grab"), 409, "built-in"),
        (call(pupil, "GET", "gestures/export", names="square"), 404, "not taught"),
        (call(pupil, "POST", "gestures/import", circles[:1]), 422, "gestures export"),
    ]:
        assert answer.status_code == status and words in answer.json()["detail"], answer.text
    assert taught(pupil) == ["circle"]


def test_another_loopback_page_may_list_but_not_change(pupil, circles):
    teach(pupil, "circle", circles[:3], origin=pupil.http).raise_for_status()
    other = {"origin": "http://localhost:3000"}
    assert call(pupil, "GET", **other).status_code == 200
    for answer in (
        teach(pupil, "new", circles, **other),
        call(pupil, "PATCH", "gestures/circle", new_name="new", **other),
        call(pupil, "DELETE", "gestures/circle", **other),
        call(pupil, "POST", "gestures/import", circles[:1], **other),
    ):
        assert answer.status_code == 403
    assert taught(pupil) == ["circle"]


def test_a_damaged_file_is_listed_without_its_folder_and_answers_fit_their_schemas(pupil, circles):
    document = httpx.get(f"{pupil.http}/openapi.json").json()
    learnt = teach(pupil, "circle", circles[:2])
    (pupil.log.with_name("gestures") / "broken.json").write_text("{")
    listed = call(pupil, "GET")
    [problem] = listed.json()["problems"]
    assert problem.startswith("broken.json is skipped") and taught(pupil) == ["circle"]
    for answer in learnt, listed:
        described = document["paths"]["/v1/gestures"][answer.request.method.lower()]["responses"]
        schema = described[str(answer.status_code)]["content"]["application/json"]["schema"]
        check(document, schema, answer.json())


def test_poses_are_off_unless_a_request_or_the_service_asks(service, serve, open_palm):
    assert spotted(service, open_palm) == labels(stream(service, lines_of(open_palm))) == []
    asked = labels(stream(service, lines_of(open_palm), "poses=true"))
    assert asked == spotted(service, open_palm, poses=True) == ["open_palm"]
    assert call(service, "POST", "classify", [open_palm], poses=True).json()["label"] == "open_palm"

    posing = serve("--source", open_palm, "--poses", "--speed", 10)
    with connect(f"{posing.ws}/v1/events?labels=open_palm") as events:
        assert labels(until(events, state="ended")) == ["open_palm"]
    assert call(posing, "POST", "classify", [open_palm]).json()["label"] == "open_palm"
    assert spotted(posing, open_palm, poses=False) == []
