from datetime import timedelta

from django.db.models import F
from django.test import Client

from analysis.quality.queries import quality_frame
from surveys.models import Response
from tests.surveys.taking.small import autosave, go_to_page, small_study
from tests.taking import Participant

ESSAY = "I walked the dog. " * 20


def write(text, seconds, **autosaved):
    person = Participant(Client(), seed=Response.objects.count())
    person.start("/s/small/")
    go_to_page(person, 5)
    assert 'name="remarks"' in person.page.html
    Response.objects.update(page_shown_at=F("page_shown_at") - timedelta(seconds=seconds))
    autosave(person, autosaved)
    person.send({"q-story": text, "remarks": ""})


def test_signs_of_a_bot_are_reasons_to_review_and_exclude_nobody(owner, owner_client, run_jobs):
    study = small_study(owner)
    write(ESSAY, 120)
    write("Fine.", 0)
    write("Fine.", 120, remarks="Nice survey")
    write(ESSAY, 0, pasted=1)
    write(ESSAY, 0)
    reasons = ["", "", "people cannot see", "Pasted a text in.", "faster than anyone can type"]
    for _ in ("before a worker has run", "after"):
        queue = owner_client.get("/studies/small/quality/review/").text
        assert [queue.count(reason) for reason in reasons[2:]] == [1, 1, 1]
        run_jobs("quality")
    assert list(Response.objects.order_by("id").values_list("bot_signs", flat=True)) == [
        0,
        0,
        1,
        2,
        4,
    ]
    table = quality_frame(study)
    assert all(reason in flags for reason, flags in zip(reasons, table["flags"], strict=True))
    assert table["included"].all()
    assert "Signs of a bot" in owner_client.get("/studies/small/quality/indices/").text
