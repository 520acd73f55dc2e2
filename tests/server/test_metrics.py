from websockets.sync.client import connect

from .talking import eventually, lines_of, receive, stream


def test_frames_drops_stages_events_and_clients_are_counted(service, one_swipe):
    lines = lines_of(one_swipe, publish=True)
    expected = [
        ("handcue_frames_total", {"source": "stream"}, len(lines) - 1),
        ("handcue_frames_dropped_total", {"source": "stream"}, 2),
        ("handcue_stage_seconds_count", {"stage": "recognize"}, len(lines) - 1),
        ("handcue_events_total", {"type": "enter"}, 1),
        ("handcue_gestures_total", {"label": "swipe_left"}, 1),
        ("handcue_clients", {"kind": "subscriber"}, 1),
    ]
    eventually(lambda: service.metric("handcue_clients") == 0)
    before = [service.metric(name, **labels) for name, labels, _ in expected]
    with connect(f"{service.ws}/v1/events") as events:
        receive(events)
        stream(service, [*lines, lines[-1], "{}"])
        for (name, labels, rise), earlier in zip(expected, before, strict=True):
            assert service.metric(name, **labels) - earlier == rise, name
