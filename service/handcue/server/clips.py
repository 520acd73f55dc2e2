"""/v1/classify and /v1/spot. Nothing that they find is published."""

from collections.abc import AsyncIterator, Callable, Iterator
from dataclasses import asdict
from typing import Annotated, Any

from anyio import to_thread
from fastapi import APIRouter, Depends, HTTPException, Query

from handcue.hand.frame import Frame
from handcue.hand.zone import Zone
from handcue.recognition import recognizer
from handcue.server import metrics
from handcue.server.messages import Problem, Spotted, Verdict, report_gestures
from handcue.server.queries import QueryOptions
from handcue.server.service import Service, TheService
from handcue.server.uploads import OPENAPI_BODY, TheUpload, Upload
from handcue.settings import InputOptions, PoseOptions, TuningOptions, ZoneOptions
from handcue.sources.files import read_frames
from handcue.teaching import clips


async def _hold_a_place(service: TheService) -> AsyncIterator[None]:
    with service.uploads.take():
        yield


HOLDS_A_PLACE = Depends(_hold_a_place)
UPLOAD_REFUSALS: dict[int | str, dict[str, Any]] = {
    408: {"model": Problem, "description": "The upload stalled"},
    413: {"model": Problem, "description": "The file is past a limit"},
    422: {"model": Problem, "description": "The file or a query field cannot be used"},
    424: {"model": Problem, "description": "The service lacks a library or model that this file needs"},
    503: {"model": Problem, "description": "The service is full or stopping: try again"},
}

router = APIRouter(prefix="/v1", tags=["Files"], dependencies=[HOLDS_A_PLACE], responses=UPLOAD_REFUSALS)


class ClassifyQuery(InputOptions, PoseOptions, ZoneOptions, QueryOptions):
    pass


class SpotQuery(TuningOptions, ClassifyQuery):
    pass


@router.post("/classify", openapi_extra=OPENAPI_BODY)
async def classify(
    service: TheService, query: Annotated[ClassifyQuery, Query()], upload: TheUpload
) -> Verdict:
    """Name the one gesture in a skeleton table, `.npy`, zipped DHG sequence, recording or video."""
    poses = query.poses if "poses" in query.model_fields_set else service.settings.poses

    def work() -> Verdict:
        frames = frames_of(service, upload, query, query.zone())
        return Verdict(**asdict(clips.classify(service.bundle, frames, service.library, poses)))

    return await in_turn(service, work)


@router.post("/spot", openapi_extra=OPENAPI_BODY)
async def spot(service: TheService, query: Annotated[SpotQuery, Query()], upload: TheUpload) -> Spotted:
    """Find every gesture in a recording, video, `.bag` or `.db3`, as the live path would.

    Sensitivity, labels, poses and zone default to the service's own settings.
    """
    tuning = service.tuning(query)

    def work() -> Spotted:
        frames = frames_of(service, upload, query, tuning.zone)
        events = recognizer.spot(service.bundle, frames, tuning, service.library)
        return Spotted(events=list(report_gestures(events, upload.name)))

    return await in_turn(service, work)


async def in_turn[Answer](service: Service, work: Callable[[], Answer]) -> Answer:
    """At exit the thread is abandoned, so that the upload is deleted without waiting for it."""
    timed = metrics.UPLOAD.time()(work)
    return await to_thread.run_sync(timed, abandon_on_cancel=True, limiter=service.upload_threads)


def frames_of(service: Service, upload: Upload, options: InputOptions, zone: Zone) -> Iterator[Frame]:
    settings = service.settings
    if "tracker" not in options.model_fields_set:
        options = options.model_copy(update={"tracker": settings.tracker})
    reading = options.reading(settings.hand_models, zone, settings.device)
    for frame in read_frames(upload.path, reading, upload.name):
        if service.stopping.is_set():
            raise HTTPException(503, "the service is stopping: try again when it is back")
        yield frame
