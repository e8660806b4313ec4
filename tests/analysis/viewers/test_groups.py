"""A viewer never gets the figures of two groups that differ by fewer than ten people."""

import numpy as np
import pytest
from django.test import Client

from analysis.core.inference.analyses import analyse
from analysis.core.inference.specification import Specification
from analysis.statistics.queries import without_people
from analysis.statistics.services import delete_analysis, save_analysis, specify
from surveys.studies.erasing import erase_person
from tests.analysis.statistics.trial import add_people, dataset_of, trial_columns, trial_study

RELEASE = "/studies/trial/settings/team/viewers/"
BY_GENDER = {"kind": "comparison", "outcome": "risk", "groups": "gender"}
WOMEN = 'gender == "Woman"'


@pytest.fixture
def study(owner):
    return arrive(trial_study(owner, people=0), women=30, men=30)


@pytest.fixture
def viewer(study, member):
    (client := Client()).force_login(member(study))
    return client


def arrive(study, women, men, **columns):
    drawn = trial_columns(women + men, seed=study.responses.count())
    return add_people(study, drawn | {"gender": np.repeat([1, 2], [women, men])} | columns)


def save(study, method=BY_GENDER, subgroup="", name="By gender"):
    asked = specify(method, subgroup, without_people(study))
    return save_analysis(study=study, name=name, asked=asked, user=None)


def seen(viewer, saved):
    """How many people it describes, or None if it alone is on hold."""
    result = viewer.get(f"/studies/trial/statistics/saved/{saved.pk}/").context["result"]
    assert result.n or "on hold" in result.obstacle
    return result.n or None


def release_form(owner_client):
    return {"held": owner_client.get(RELEASE).context["held"].digest}


@pytest.mark.parametrize(
    "method",
    [
        BY_GENDER,
        {"kind": "regression", "outcome": "risk", "steps": [["age"], ["gender"]]},
        {
            "kind": "regression",
            "outcome": "risk",
            "steps": [["E"]],
            "interactions": [["E", "gender"]],
        },
    ],
)
def test_each_category_advances_by_ten_or_not_at_all(study, viewer, owner_client, method):
    saved = save(study, method)
    assert seen(viewer, saved) == 60
    arrive(study, women=1, men=9)
    assert (seen(viewer, saved), seen(owner_client, saved)) == (None, 70)
    arrive(study, women=9, men=1)
    assert (seen(viewer, saved), seen(viewer, saved)) == (80, 80)
    arrive(study, women=0, men=10)
    assert seen(viewer, saved) == 90


@pytest.mark.parametrize(("women", "men"), [(1, 10), (10, 1)])
def test_a_subgroup_and_those_outside_it_both_count(study, viewer, women, men):
    saved = save(study, {"kind": "sample", "variables": ["risk"]}, WOMEN)
    assert seen(viewer, saved) == 30
    arrive(study, women, men)
    assert seen(viewer, saved) is None


def test_only_newcomers_with_a_value_count(study, viewer):
    saved = save(study)
    seen(viewer, saved)
    arrive(study, women=10, men=0, risk=np.array([50.0] + [np.nan] * 9))
    assert seen(viewer, saved) is None


def test_an_erased_person_is_not_had_by_subtraction(study, viewer):
    saved = save(study)
    seen(viewer, saved)
    erase_person(study=study, number=study.responses.earliest("id").pk, user=None)
    arrive(study, women=0, men=10)
    assert seen(viewer, saved) is None


def test_a_new_analysis_of_the_same_groups_is_held_too(study, viewer):
    seen(viewer, first := save(study))
    delete_analysis(study=study, pk=first.pk, user=None)
    arrive(study, women=1, men=10)
    assert seen(viewer, save(study, {"kind": "scatter", "x": "age", "y": "risk"}, WOMEN)) is None


def test_two_subgroups_that_differ_by_a_few_are_not_both_shown(study, viewer):
    arrive(study, women=2, men=0, age=np.array([99.0, 99.0]))
    described = {"kind": "sample", "variables": ["risk"]}
    assert seen(viewer, save(study, described, WOMEN)) == 32
    assert seen(viewer, save(study, described, f"{WOMEN} and age < 90")) is None


def test_skipped_questions_do_not_set_two_analyses_against_each_other(study, viewer):
    arrive(study, women=2, men=1, age=np.full(3, np.nan))
    model = {"kind": "regression", "outcome": "risk", "steps": [["age", "gender"]]}
    assert (seen(viewer, save(study)), seen(viewer, save(study, model))) == (63, 60)


def test_a_viewers_own_correlation_with_a_choice_is_held(study, viewer):
    page = "/studies/trial/statistics/correlations/?variables=frame&variables=risk"
    assert viewer.get(page).context["result"].n == 60
    arrive(study, women=10, men=0, frame=np.array([1] + [2] * 9))
    assert "on hold" in viewer.get(page).context["result"].obstacle


def test_no_download_holds_an_analysis_that_is_on_hold(study, viewer, run_jobs):
    saved = save(study)
    assert b"was compared between" in viewer.get("/studies/trial/exports/report/").getvalue()
    arrive(study, women=1, men=10)
    report = viewer.get("/studies/trial/exports/report/").getvalue()
    run_jobs("viewers")
    kept = viewer.get("/studies/trial/exports/report/kept/").getvalue()
    table = viewer.get(f"/studies/trial/statistics/saved/{saved.pk}/?csv").getvalue()
    for content in (report, kept, table):
        assert b"This analysis is on hold" in content
        assert b"was compared between" not in content


def test_an_owner_can_release_a_held_analysis(study, viewer, owner_client):
    seen(viewer, saved := save(study))
    assert "Nothing is waiting" in owner_client.get(RELEASE).text
    arrive(study, women=1, men=10)
    assert "By gender" in owner_client.get(RELEASE).text
    assert seen(viewer, saved) is None
    shown = release_form(owner_client)
    for _ in range(2):
        owner_client.post(RELEASE, shown)
    assert (seen(viewer, saved), study.events.filter(action="show viewers").count()) == (71, 1)
    arrive(study, women=1, men=10)
    assert seen(viewer, saved) is None


def test_releasing_a_small_step_releases_its_analyses(study, viewer, owner_client):
    seen(viewer, saved := save(study))
    arrive(study, women=1, men=0)
    owner_client.post(RELEASE, release_form(owner_client))
    assert seen(viewer, saved) == 61


def test_a_release_from_a_stale_page_shows_no_other_analysis(study, viewer, owner_client):
    seen(viewer, save(study))
    arrive(study, women=1, men=10)
    shown = release_form(owner_client)
    other = save(study, BY_GENDER | {"groups": "frame"})
    assert "has changed since" in owner_client.post(RELEASE, shown, follow=True).text
    assert not study.events.filter(action="show viewers").exists()
    assert seen(viewer, other) == 71


def test_whatever_arrives_the_sizes_that_are_shown_differ_by_ten(study, viewer):
    page = f"/studies/trial/statistics/saved/{save(study).pk}/"
    sizes = []
    for women, men in np.random.default_rng(0).integers(1, 14, (14, 2)):
        result = viewer.get(page).context.get("result")
        if result and result.tables:
            sizes.append([int(row[1]) for row in result.tables[0].rows])
        arrive(study, women, men)
    assert 4 < len(sizes) < 14
    assert np.diff(sizes, axis=0).min() >= 10


def test_one_more_person_moves_no_dot_of_a_viewers_scatter_plot():
    asked, everyone = (
        Specification(method={"kind": "scatter", "x": "E", "y": "age"}),
        trial_columns(),
    )
    plots = [
        analyse(asked, dataset_of({key: one[:people] for key, one in everyone.items()}), floor=10)
        for people in (199, 200)
    ]
    before, after = ({tuple(dot[:2]): dot[2] for dot in one.charts[0].rows} for one in plots)
    assert before.keys() <= after.keys()
    assert {people % 10 for people in after.values()} == {0}
