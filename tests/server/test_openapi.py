import httpx
import jsonschema_rs
import pytest
import schemathesis
from hypothesis import HealthCheck, given, settings, strategies
from schemathesis.specs.openapi.checks import positive_data_acceptance
from websockets.sync.client import connect

from .talking import lines_of, stream, until


@pytest.fixture(scope="module")
def document(service):
    return httpx.get(f"{service.http}/openapi.json").json()


@pytest.fixture(scope="module")
def api(service):
    return schemathesis.openapi.from_url(f"{service.http}/openapi.json")


def check(document, schema, value):
    jsonschema_rs.validate({"components": document["components"], **schema}, value)


@pytest.mark.parametrize("mode", schemathesis.GenerationMode)
@given(draw=strategies.data())
@settings(max_examples=40, derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))
def test_answers_are_as_described(api, mode, draw):
    case = draw.draw(api.as_strategy(generation_mode=mode))
    # No schema can say which bytes are a recording, so a valid request may still be refused.
    case.call_and_validate(excluded_checks=[positive_data_acceptance], timeout=60)


@pytest.mark.parametrize("path", ["/v1/classify", "/v1/spot"])
def test_real_answers_fit_their_schema(service, document, one_swipe, path):
    answer = httpx.post(service.http + path, content=one_swipe.read_bytes(), timeout=60).json()
    described = document["paths"][path]["post"]["responses"]["200"]["content"]["application/json"]
    check(document, described["schema"], answer)


def test_socket_messages_and_examples_fit_their_schemas(service, document, one_swipe):
    schemas = document["components"]["schemas"]
    with connect(f"{service.ws}/v1/events?epoch=earlier&after=0&max_age_s=0") as events:
        messages = until(events, type="gap")
    messages += stream(service, ["{}", *lines_of(one_swipe)], "types=enter,hand,gesture")
    for message in [*messages[:30], *messages[-30:], *schemas["GestureMessage"]["examples"]]:
        schema = schemas[f"{message['type'].replace('enter', 'presence').title()}Message"]
        check(document, schema, message)
        assert set(schema["required"]) == message.keys()
