"""Generated requests, valid and not, get only the replies that /api/openapi.json describes."""

import pytest
import schemathesis
from django.core.signals import request_finished, request_started
from django.core.wsgi import get_wsgi_application
from django.db import close_old_connections
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi import checks

from tests.guards.world import undone

CHECKS = [
    not_a_server_error,
    checks.status_code_conformance,
    checks.content_type_conformance,
    checks.response_schema_conformance,
]


@pytest.fixture
def schema(world):
    # As in Django's own test client, so that the test's transaction outlives each request.
    for signal in (request_started, request_finished):
        signal.disconnect(close_old_connections)
    yield schemathesis.openapi.from_wsgi("/api/openapi.json", get_wsgi_application())
    for signal in (request_started, request_finished):
        signal.connect(close_old_connections)


def statuses_of(operation, mode, world):
    seen = set()
    existing = {"slug": world.study.slug, "pk": world.text_model.pk}
    bearer = {"Authorization": f"Bearer {world.tokens['owner']}"}

    @settings(max_examples=6, phases=[Phase.generate], suppress_health_check=list(HealthCheck))
    @given(operation.as_strategy(generation_mode=mode), st.integers(0, 3))
    def run(case, turn):
        # Left to chance, no request would get past "no such study".
        for name in existing.keys() & (case.path_parameters or {}) if turn < 3 else ():
            case.path_parameters[name] = existing[name]
        with undone():
            seen.add(case.call_and_validate(headers=bearer, checks=CHECKS).status_code)

    run()
    return seen


def test_every_operation_keeps_to_the_schema(world, schema):
    seen = set()
    for operation in (found.ok() for found in schema.get_all_operations()):
        takes_input = operation.path_parameters or operation.body
        for mode in list(schemathesis.GenerationMode)[: 2 if takes_input else 1]:
            seen |= statuses_of(operation, mode, world)
    assert seen >= {200, 201, 202, 400, 404}
