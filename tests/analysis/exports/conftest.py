import pytest

from surveys.core.codes import pack_seconds
from surveys.core.question import Option, Question
from surveys.core.questionnaire import Questionnaire
from surveys.models import Identity, Response, Study
from surveys.studies.services import create_study
from tests.keying import keyed


def options(*values):
    return [
        Option(code=code, label=label, source_value=value)
        for code, (value, label) in enumerate(values, start=1)
    ]


SCALE = options(("-1", "Low"), ("0", "Café"), ("1", "High"))
AWKWARD = Questionnaire(
    title="=Awkward <b>study</b>",
    questions=[
        Question(key="Hiphop, Rap", text="Ünïcode?", role="item", options=SCALE),
        Question(key="source", text="Two", role="item", options=SCALE),
        Question(key="=1+1", text="@x", options=options(("=2+2", "=A1"), ('a,"b"\nc', "Quoted"))),
        Question(key="status", text="Padded", options=options(("007", "Bond"), ("1.50", "Half"))),
        Question(key="story", text="Write", role="text"),
    ],
)
AWKWARD = keyed(AWKWARD, "T", ["Hiphop, Rap", "source"], ["source"], name="Trait")


@pytest.fixture
def awkward(owner):
    """Three people: complete, excluded and partial. A fourth withdrew and a fifth was a test."""
    study = create_study(slug="awkward", questionnaire=AWKWARD, owner=owner, state=Study.State.OPEN)

    def add(codes, **fields):
        version = study.versions.get()
        return Response.objects.create(study=study, version=version, answers=bytes(codes), **fields)

    first = add([1, 3, 1, 1, 0], status="complete", included=True, page_seconds=pack_seconds([2.5]))
    add([2, 2, 2, 2, 0], status="complete")
    add([3, 0, 0, 0, 0])
    add([], status="withdrawn")
    add([1, 1, 1, 1, 0], status="complete", source="test")
    Identity.objects.create(study=study, response=first, external_id="PANEL-77")
    first.texts.create(question_key="story", text="=cmd|secret " + "é" * 400)
    return study
