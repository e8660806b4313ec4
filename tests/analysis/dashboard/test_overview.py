from django.urls import reverse

from surveys.core.question import Role
from surveys.fieldwork.lifecycle import close_study
from surveys.fieldwork.simulation import add_simulated
from surveys.studies.queries import pooled_questionnaire
from surveys.studies.services import create_study
from tests.analysis.small_study import small_study


def test_nobody_is_said_to_pass_checks_that_were_never_made(owner_client, owner, study):
    checked = pooled_questionnaire(study)
    asked = [one for one in checked.questions if one.role not in (Role.ATTENTION, Role.REPEAT)]
    plain = create_study(slug="plain", questionnaire=checked.replace(questions=asked), owner=owner)
    pages = {}
    for one in (study, plain):
        add_simulated(study=one, people=5)
        pages[one] = owner_client.get(reverse("overview", args=[one.slug])).text
    assert "Failed no check</dt><dd>–<small>this study has none" in pages[plain]
    assert "this study has none" not in pages[study]


def test_failing_a_studys_only_check_is_not_passing(owner_client, owner, study):
    checked = pooled_questionnaire(study)
    check = checked.with_role(Role.ATTENTION)[0]
    asked = [*checked.with_role(Role.ITEM), check]
    single = create_study(slug="one", questionnaire=checked.replace(questions=asked), owner=owner)
    add_simulated(study=single, people=40, careless=0.5)
    passed = sum(one.checks[0]["passed"] for one in single.responses.all())
    assert 0 < passed < 40
    page = owner_client.get(reverse("overview", args=[single.slug]))
    assert page.context["counts"]["pass_rate"] == passed / 40
    for one in (study, single):
        rules = owner_client.get(reverse("quality_rules", args=[one.slug])).text
        assert ("only one check" in rules) is (one is single)


def test_fieldwork_leads_to_the_entry_link_and_then_to_quality(owner_client, owner, study):
    add_simulated(study=study, people=5)
    url = reverse("field", args=[study.slug])
    assert "Get the entry link" in owner_client.get(url).text
    close_study(study=study, user=owner)
    closed = owner_client.get(url).text
    assert "Check data quality" in closed
    assert "Get the entry link" not in closed


def test_an_open_overview_follows_both_the_counts_and_the_model(owner_client, owner, run_jobs):
    study = small_study(owner, people=0)
    url = reverse("overview", args=[study.slug])

    def poll(page):
        return owner_client.get(
            url, {"seen": page.context["stamp"]}, headers={"HX-Request": "true"}
        )

    empty = owner_client.get(url)
    assert poll(empty).status_code == 204
    add_simulated(study=study, people=40)
    counted = poll(empty)
    assert "Finished</dt><dd>40" in counted.text
    run_jobs("live")
    trained = poll(counted)
    assert '<section id="headline"' in trained.text
    assert poll(trained).status_code == 204


def test_recruitment_is_charted_only_over_several_days(owner_client, study):
    url = reverse("overview", args=[study.slug])
    add_simulated(study=study, people=1)
    assert "People who finished, per day" not in owner_client.get(url).text
    add_simulated(study=study, people=5)
    assert "People who finished, per day" in owner_client.get(url).text


def test_a_drafts_empty_pages_offer_its_owner_simulated_people(client, owner, study, member):
    draft = create_study(slug="draft", questionnaire=pooled_questionnaire(study), owner=owner)
    for user in (owner, member(draft)):
        client.force_login(user)
        for name in ("overview", "scales", "questions"):
            page = client.get(reverse(name, args=[draft.slug])).text
            assert ("Try it with simulated people" in page) == (user == owner), name
