"""A viewer never gets the figures of two groups that differ by fewer than ten people."""

import numpy as np
import pytest
from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext

from analysis.core.inference.analyses import analyse
from analysis.core.inference.specification import Specification
from analysis.statistics.queries import without_people
from analysis.statistics.services import delete_analysis, save_analysis, specify
from surveys.studies.erasing import erase_person
from tests.analysis.statistics.trial import add_people, dataset_of, trial_columns, trial_study

RELEASE = "/studies/trial/settings/team/viewers/"
BY_GENDER = {"kind": "comparison", "outcome": "risk", "groups": "gender"}
WOMEN = 'gender == "Woman"'
SKIPPED, OTHER, NOT_SAYING = 0, 3, 4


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


def test_a_held_analysis_is_not_headed_as_if_it_had_no_results(study, viewer):
    seen(viewer, saved := save(study))
    arrive(study, women=1, men=10)
    page = viewer.get(f"/studies/trial/statistics/saved/{saved.pk}/").text
    assert "<h2>On hold for viewers</h2>" in page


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


@pytest.mark.parametrize("gender", [OTHER, NOT_SAYING, SKIPPED])
@pytest.mark.parametrize(
    "method", [BY_GENDER, {"kind": "regression", "outcome": "risk", "steps": [["gender"], ["E"]]}]
)
def test_the_overall_mean_gives_away_nobody_outside_the_groups(study, viewer, method, gender):
    arrive(study, women=1, men=0, gender=[gender])
    assert seen(viewer, saved := save(study, method)) is None
    arrive(study, women=10, men=0, gender=[gender] * 10)
    assert seen(viewer, saved) == (71 if gender == OTHER else 60)


def test_rare_categories_and_people_without_one_hide_each_other(study, viewer):
    arrive(study, women=10, men=0, gender=[OTHER] * 4 + [NOT_SAYING] * 6)
    assert seen(viewer, save(study)) == 60


@pytest.mark.parametrize(
    ("method", "subgroup", "people"),
    [
        ({"kind": "regression", "outcome": "risk", "steps": [["age", "gender"]]}, "", 63),
        ({"kind": "sample", "variables": ["risk"]}, "age < 90", 60),
    ],
)
def test_an_owner_can_release_an_analysis_that_leaves_a_few_over(
    study, viewer, owner_client, method, subgroup, people
):
    arrive(study, women=3, men=0, gender=[OTHER] * 3, age=[97.0, 98.0, 99.0])
    assert seen(viewer, saved := save(study, method, subgroup)) is None
    owner_client.post(RELEASE, release_form(owner_client))
    assert seen(viewer, saved) == people
    arrive(study, women=11, men=0, gender=[OTHER] + [1] * 10, age=[99.0] + [30.0] * 10)
    assert seen(viewer, saved) is None


def test_simulated_people_have_nothing_to_hide(owner, member):
    study = trial_study(owner, people=0)
    add_people(study, trial_columns(63) | {"gender": [1, 2] * 30 + [OTHER] * 3}, "simulated")
    (viewer := Client()).force_login(member(study))
    assert (seen(viewer, save(study)), study.shown_groups.count()) == (60, 0)


def test_an_analysis_that_was_seen_reads_nobody_again(study, viewer):
    seen(viewer, saved := save(study))
    with CaptureQueriesContext(connection) as queries:
        assert seen(viewer, saved) == 60
    assert not [one for one in queries if '"answers"' in one["sql"]]


def test_a_release_reaches_the_kept_report(study, viewer, owner_client, run_jobs):
    seen(viewer, saved := save(study))
    arrive(study, women=1, men=10)
    seen(viewer, saved)
    run_jobs("viewers")
    owner_client.post(RELEASE, release_form(owner_client))
    run_jobs("viewers")
    assert b"was compared between" in viewer.get("/studies/trial/exports/report/kept/").getvalue()


def test_a_release_covers_only_the_analyses_that_its_page_listed(study, viewer, owner_client):
    seen(viewer, first := save(study))
    arrive(study, women=1, men=10)
    shown = release_form(owner_client)
    delete_analysis(study=study, pk=first.pk, user=None)
    other = save(study, BY_GENDER | {"outcome": "age"})
    assert "has changed since" in owner_client.post(RELEASE, shown, follow=True).text
    assert seen(viewer, other) is None


def test_a_viewers_histogram_names_neither_the_youngest_nor_the_oldest():
    columns = trial_columns(62) | {"age": [17.0, *[20.0, 21.0, 22.0] * 20, 29.0]}
    asked = Specification(method={"kind": "sample", "variables": ["age"]})
    bars = analyse(asked, dataset_of(columns), floor=10).charts[0].rows
    assert [tuple(bar) for bar in bars] == [("≤ 20", 21), ("21", 20), ("≥ 22", 21)]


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


def test_a_value_on_the_first_bars_upper_edge_is_counted_where_the_labels_say():
    risk = np.repeat([1.25, 1.4, 2, 5.25], 15)
    asked = Specification(method={"kind": "sample", "variables": ["risk"]})
    bars = analyse(asked, dataset_of(trial_columns(60) | {"risk": risk}), floor=10).charts[0].rows
    assert tuple(bars[0]) == ("< 1.4", 15)
