"""Query fields. A misspelt one is refused, since ignoring it would change the answer silently."""

from collections.abc import Mapping, Sequence
from typing import Any

from pydantic import ConfigDict, ValidationError, model_validator
from starlette.websockets import WebSocket

from handcue.errors import InputError
from handcue.settings import Options


class QueryOptions(Options):
    model_config = ConfigDict(extra="forbid")

    @model_validator(mode="before")
    @classmethod
    def _without_token(cls, fields: dict[str, object]) -> dict[str, object]:
        return {name: value for name, value in fields.items() if name != "token"}


def read_query[Query: QueryOptions](model: type[Query], websocket: WebSocket) -> Query:
    """FastAPI would refuse the handshake, and a browser cannot see why. This can be sent as an `error`."""
    fields = websocket.query_params
    try:
        return model.model_validate({name: ",".join(fields.getlist(name)) for name in fields})
    except ValidationError as error:
        raise InputError(describe(error.errors())) from None


def describe(faults: Sequence[Mapping[str, Any]]) -> str:
    fault = faults[0]
    name = next((part for part in fault["loc"] if part != "query"), "query")
    unknown = fault["type"] == "extra_forbidden"
    return f"{name}: {'there is no such query field; check its spelling' if unknown else fault['msg']}"
