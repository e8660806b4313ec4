"""Every action, API route and page outside a study, in an order in which each can be taken."""

from collections import defaultdict
from collections.abc import Iterator

from django.contrib.auth.models import User

from benchmarks.width import api_steps, site_steps, study_steps
from benchmarks.width.measures import Measure
from benchmarks.width.pages import EMAIL, signed_in, visitor
from benchmarks.width.steps import take
from surveys.accounts.services import ensure_user
from surveys.accounts.tokens import create_token
from surveys.models import MemberRole

STEPS = [
    *study_steps.VIEWING,
    *site_steps.TEXTS,
    *api_steps.READING,
    *site_steps.TEXTS_OF_A_STUDY,
    *site_steps.PRAISE,
    *site_steps.PLAIN_PAGES,
    *site_steps.ADMIN,
    *study_steps.ANALYSING,
    *site_steps.TAKING,
    *api_steps.CHANGING,
    *study_steps.IMPORTING,
    *study_steps.SCORING_STEPS,
    *study_steps.EDITING,
    *study_steps.STARTING,
    *study_steps.RUNNING,
    *site_steps.ACCOUNTS,
    study_steps.DELETING,
]


def measure_actions(people: int, seed: int) -> Iterator[Measure]:
    study, clients = study_steps.study(), defaultdict(visitor, researcher=signed_in())
    token = create_token(user=User.objects.get(username=EMAIL), name="benchmark")
    clients["program"] = visitor(HTTP_AUTHORIZATION=f"Bearer {token}")
    clients["viewer"].force_login(viewer := ensure_user(email="viewer@example.org"))
    study.memberships.create(user=viewer, role=MemberRole.VIEWER)
    for step in STEPS:
        yield from take(step, clients[step.by])
