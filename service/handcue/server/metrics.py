"""What /metrics reports. All streams count as one source, so that the number of series stays bounded."""

from prometheus_client import Counter, Gauge, Histogram

FRAMES = Counter("handcue_frames", "Frames recognised", ["source"])
FRAMES_DROPPED = Counter(
    "handcue_frames_dropped",
    "Frames that a camera's rate promised and that never came, and stream messages refused or repeated",
    ["source"],
)
EVENTS = Counter("handcue_events", "Events published", ["type"])
GESTURES = Counter("handcue_gestures", "Gestures published", ["label"])
EVENTS_DROPPED = Counter("handcue_events_dropped", "Events that a subscriber or output missed", ["receiver"])
CLIENTS = Gauge("handcue_clients", "Clients being served", ["kind"])
CLIENTS_REFUSED = Counter("handcue_clients_refused", "Clients turned away for want of room", ["kind"])
SOURCE_UP = Gauge("handcue_source_up", "Whether a source gives frames", ["source"])
OUTPUT_UP = Gauge("handcue_output_up", "Whether an output works, as far as is known", ["output"])

_STAGES = Histogram(
    "handcue_stage_seconds",
    "Time for one frame or upload",
    ["stage"],
    buckets=(0.0001, 0.0003, 0.001, 0.003, 0.01, 0.033, 0.1, 0.3, 1, 10),
)
DECODE, TRACK, RECOGNIZE, PUBLISH, UPLOAD = map(
    _STAGES.labels, ("decode", "track", "recognize", "publish", "upload")
)
