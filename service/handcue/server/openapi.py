"""Adds to FastAPI's document what it cannot see: the guards, and the WebSocket messages."""

from typing import Any

from pydantic.json_schema import models_json_schema

from handcue.server import messages
from handcue.server.access import PROBES

DESCRIPTION = """Live events come over two WebSockets, which OpenAPI cannot describe:
`/v1/events` gives what the cameras see, and `/v1/stream` takes your own skeletons or pictures.
What they send is among the schemas, as `...Message`."""

_SCHEMAS = "#/components/schemas/"
_SOCKET_MESSAGES = (
    messages.HelloMessage,
    messages.StatusMessage,
    messages.PresenceMessage,
    messages.GestureMessage,
    messages.ProbabilitiesMessage,
    messages.HandMessage,
    messages.FrameMessage,
    messages.GapMessage,
    messages.LabelsMessage,
    messages.HeartbeatMessage,
    messages.ErrorMessage,
    messages.DoneMessage,
)
_REFUSALS = {
    "401": "The service has a token, and it is missing or wrong",
    "403": "The page's origin or the host name is not allowed",
}


def complete(document: dict[str, Any]) -> dict[str, Any]:
    components = document["components"]
    _, found = models_json_schema(
        [(model, "serialization") for model in _SOCKET_MESSAGES], ref_template=_SCHEMAS + "{model}"
    )
    components["schemas"] = found["$defs"] | components["schemas"]
    components["securitySchemes"] = {
        "bearer": {"type": "http", "scheme": "bearer"},
        "query": {"type": "apiKey", "in": "query", "name": "token"},
    }
    problem = {"application/json": {"schema": {"$ref": _SCHEMAS + "Problem"}}}
    for path, operations in document["paths"].items():
        for operation in operations.values() if path not in PROBES else ():
            # The first stands for a service with no token.
            operation["security"] = [{}, {"bearer": []}, {"query": []}]
            for status, cause in _REFUSALS.items():
                operation["responses"].setdefault(status, {"description": cause, "content": problem})
    return document
