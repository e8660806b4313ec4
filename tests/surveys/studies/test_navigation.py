import pytest
from django.test import Client

from surveys.models import MemberRole
from surveys.web.navigation import links_for


def current(links):
    return [str(link.label) for link in links if link.is_current]


@pytest.mark.parametrize(
    ("page", "step", "place"),
    [
        ("", "Overview", "Overview"),
        ("questionnaire/pictures/", "Design", "Questionnaire"),
        ("scales/scoring/scale/", "Design", "Scoring"),
        ("field/plan/", "Design", "Sample size"),
        ("quality/payment/", "Fieldwork", "Payment"),
        ("quality/review/7/", "Data", "Review"),
        ("exports/import/", "Data", "Import"),
        ("scales/items/scoring", "Results", "Scales"),
        ("questions/pets", "Results", "Verdicts"),
        ("settings/team/", "Settings", "Team"),
    ],
)
def test_a_page_belongs_to_one_step_whatever_its_address(study, page, step, place):
    steps, places = links_for(study, MemberRole.OWNER, f"/studies/{study.slug}/{page}")
    assert (current(steps), current(places)) == ([step], [place])


@pytest.mark.parametrize("role", [MemberRole.VIEWER, MemberRole.ANALYST])
def test_a_member_is_offered_exactly_the_pages_that_they_may_open(study, member, role):
    def offered(role):
        steps, _ = links_for(study, role, "")
        return {place.url for step in steps for place in links_for(study, role, step.url)[1]}

    (client := Client()).force_login(member(study, role))
    opened = {url for url in offered(MemberRole.OWNER) if client.get(url).status_code == 200}
    assert offered(role) == opened
