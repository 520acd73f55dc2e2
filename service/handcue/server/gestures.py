"""/v1/gestures: teaching, and managing what has been taught. A change holds at once, everywhere."""

import os
from collections.abc import Callable
from dataclasses import asdict
from typing import Annotated, Any, Literal, Self

from anyio import to_thread
from fastapi import APIRouter, Query, Response
from pydantic import Field

from handcue.server.access import OWN_PAGES_ONLY
from handcue.server.clips import HOLDS_A_PLACE, UPLOAD_REFUSALS, frames_of, in_turn
from handcue.server.messages import Model, Problem
from handcue.server.queries import QueryOptions
from handcue.server.service import Service, TheService
from handcue.server.uploads import OPENAPI_BODY, OPENAPI_EXAMPLES, TheDocument, TheExamples
from handcue.settings import InputOptions, Listed, ZoneOptions
from handcue.teaching.examples import Kind
from handcue.teaching.library import Summary
from handcue.teaching.store import default_folder, read_document

type Responses = dict[int | str, dict[str, Any]]

router = APIRouter(prefix="/v1/gestures", tags=["Teaching"])

_TAKEN: Responses = {409: {"model": Problem, "description": "The name is taken"}}
_NAMED: Responses = {
    404: {"model": Problem, "description": "No taught gesture has that name"},
    422: {"model": Problem, "description": "A name or a query field cannot be used"},
}
_UNWRITABLE: Responses = {424: {"model": Problem, "description": "HANDCUE_HOME cannot be written"}}


class Advice(Model):
    kind: Literal["few", "disagree", "alike"]
    message: str
    examples: list[int]
    """Those that are unlike the others, counted from 1."""
    like: str | None
    """The gesture that it is too like."""


class TaughtGesture(Model):
    name: str = Field(examples=["circle"])
    kind: Kind
    examples: int = Field(examples=[3])
    warnings: list[Advice]
    """Only from teaching. The gesture is kept despite them."""

    @classmethod
    def of(cls, summary: Summary) -> Self:
        return cls.model_validate(asdict(summary))


class Gestures(Model):
    labels: list[str]
    """All that the service reports: built in, taught, and the stock poses if they are on."""
    taught: list[TaughtGesture]
    problems: list[str]
    """A line for each stored file that is skipped."""


class Imported(Model):
    taught: list[TaughtGesture]


class ImportQuery(QueryOptions):
    overwrite: bool = False
    """Replace a taught gesture that has the same name."""


class TeachQuery(InputOptions, ZoneOptions, ImportQuery):
    name: str = Field(examples=["circle"])
    kind: Kind | None = None
    """By default the examples decide."""


class ExportQuery(QueryOptions):
    names: Listed[str] = Field(default=[])
    """By default all."""


class RenameQuery(QueryOptions):
    new_name: str


@router.get("")
async def list_gestures(service: TheService) -> Gestures:
    """The gestures that the service knows."""
    await service.follow_library()
    taught = await to_thread.run_sync(service.library.gestures)
    problems = await to_thread.run_sync(service.library.problems)
    # Other pages may read this, and the folder's name tells who the user is. The log has it.
    folder = f"{default_folder()}{os.sep}"
    return Gestures(
        labels=service.hub.labels,
        taught=[*map(TaughtGesture.of, taught)],
        problems=[problem.replace(folder, "") for problem in problems],
    )


@router.post(
    "",
    status_code=201,
    dependencies=[OWN_PAGES_ONLY, HOLDS_A_PLACE],
    responses=UPLOAD_REFUSALS | _TAKEN,
    openapi_extra=OPENAPI_EXAMPLES,
)
async def teach(
    service: TheService, query: Annotated[TeachQuery, Query()], examples: TheExamples
) -> TaughtGesture:
    """Learn a movement or a pose from one example in each file. Give three."""
    clips = [frames_of(service, example, query, query.zone()) for example in examples]
    summary = await in_turn(
        service, lambda: service.library.teach(query.name, clips, query.kind, query.overwrite)
    )
    await service.follow_library()
    return TaughtGesture.of(summary)


@router.get("/export", responses=_NAMED | {413: {"model": Problem, "description": "Export fewer"}})
async def export_gestures(service: TheService, query: Annotated[ExportQuery, Query()]) -> Response:
    """Taught gestures as one file, for `/v1/gestures/import` or `handcue gestures import`."""
    content = await to_thread.run_sync(service.library.export, query.names)
    headers = {"Content-Disposition": 'attachment; filename="gestures.json"'}
    return Response(content, headers=headers, media_type="application/json")


@router.post(
    "/import",
    dependencies=[OWN_PAGES_ONLY, HOLDS_A_PLACE],
    responses=UPLOAD_REFUSALS | _TAKEN,
    openapi_extra=OPENAPI_BODY,
)
async def import_gestures(
    service: TheService, query: Annotated[ImportQuery, Query()], upload: TheDocument
) -> Imported:
    """Add the gestures of an exported file. If any is refused, nothing changes."""
    added = await in_turn(
        service, lambda: service.library.import_(read_document(upload.path), query.overwrite)
    )
    await service.follow_library()
    return Imported(taught=[*map(TaughtGesture.of, added)])


@router.patch("/{name:path}", dependencies=[OWN_PAGES_ONLY], responses=_NAMED | _TAKEN | _UNWRITABLE)
async def rename_gesture(
    service: TheService, name: str, query: Annotated[RenameQuery, Query()]
) -> TaughtGesture:
    """Give a taught gesture another name."""
    return TaughtGesture.of(await _change(service, lambda: service.library.rename(name, query.new_name)))


@router.delete("/{name:path}", status_code=204, dependencies=[OWN_PAGES_ONLY], responses=_NAMED | _UNWRITABLE)
async def delete_gesture(service: TheService, name: str) -> None:
    """Forget a taught gesture."""
    await _change(service, lambda: service.library.delete(name))


async def _change[Answer](service: Service, work: Callable[[], Answer]) -> Answer:
    answer = await to_thread.run_sync(work)
    await service.follow_library()
    return answer
