"""Viewers see no answers of fewer than ten people, and no participant's words."""

import io

import pandas as pd
from hypothesis import given
from hypothesis import strategies as st

from analysis.models.quality import UnfilteredHeadline
from surveys.core.small_groups import blanked, merged_bins, pooled
from surveys.models import Response
from surveys.studies import responses
from surveys.studies.revisions import mark_changed
from tests.guards.routes import address, body, who_may
from tests.guards.test_access import send

STUDY = "/studies/ours"
COUNTS = st.lists(st.integers(0, 40), min_size=3, max_size=3)
# Routes of a study that say nothing about anyone's answers.
WITHOUT_ANSWERS = ("/questionnaire/", "/scoring/", "/field/")


def analyse_only(world, people):
    """As if the study had always had these people, so that no viewer has seen any others."""
    ids = list(responses.finished(world.study).order_by("id").values_list("id", flat=True))
    Response.objects.filter(pk__in=ids).update(included=False)
    Response.objects.filter(pk__in=ids[:people]).update(included=True)
    mark_changed(world.study.pk)
    world.study.shown_samples.all().delete()
    world.study.runs.all().delete()
    UnfilteredHeadline.objects.all().delete()
    return ids[:people]


def both(world, path):
    return (world.client(name).get(STUDY + path) for name in ("viewer", "analyst"))


@given(st.lists(COUNTS, min_size=1, max_size=3))
def test_whatever_is_shown_or_left_to_infer_is_ten_people_or_more(table):
    names, rows = pooled("abc", table, 10, "other")
    for counts, shown in zip(table, rows, strict=True):
        assert not (names and any(counts)) or (min(shown) >= 10 and sum(shown) == sum(counts))
        kept = [count for count in blanked(counts, 10) if count is not None]
        assert not kept or (min(kept) >= 10 and (len(kept) == 3 or sum(counts) - sum(kept) >= 10))
        assert all(sum(counts[at] for at in run) >= 10 for run in merged_bins(counts, 10))
        assert (blanked(counts, 0), len(merged_bins(counts, 0))) == (counts, 3)


def open_to_viewers(world, refusal):
    viewer, open_routes = world.client("viewer"), set()
    for route, levels in who_may().items():
        if "viewer" in levels and not any(map(route.count, WITHOUT_ANSWERS)):
            method = "GET" if levels[0] == "viewer" else "POST"
            reply = send(viewer, method, address(world, route), body(world, route))
            if reply.status_code != 403 and refusal not in reply.getvalue():
                open_routes.add(route)
    return open_routes - {"/api/studies/<slug>", "/api/studies/<slug>/training"}


def test_every_route_about_answers_is_shut_below_ten_people(world):
    analyse_only(world, 9)
    assert not open_to_viewers(world, b"Too few people yet")
    analyse_only(world, 10)
    assert "Analysed people" in world.client("viewer").get(f"{STUDY}/").text


def test_every_route_about_answers_is_shut_after_a_change_of_one_person(world):
    analyse_only(world, 40)
    assert "Analysed people" in world.client("viewer").get(f"{STUDY}/").text
    Response.objects.filter(pk=world.response.pk).update(included=True)
    mark_changed(world.study.pk)
    assert open_to_viewers(world, b"Results are on hold") == {
        "/studies/<slug>/exports/report/kept/",
        "/api/studies/<slug>/analyses",
        "/api/studies/<slug>/analysis-plan",
    }


def test_histograms_and_answers_have_no_small_cell(world):
    def least(reply):
        return min(row[-1] for chart in reply.context["figures"] for row in numbers(chart))

    def numbers(chart):
        return [[float(row[-1])] for row in chart.rows]

    viewer, analyst = both(world, "/")
    assert least(analyst) < 10 <= least(viewer)
    viewer, analyst = (
        [
            int(cell)
            for row in page.context["confusion"].rows
            for cell in row[1:]
            if cell is not None
        ]
        for page in both(world, "/questions/two%250Alines")
    )
    assert min(analyst) < 10 <= min(viewer, default=10)


def test_one_excluded_person_cannot_be_had_by_subtraction(world):
    analyse_only(world, responses.finished(world.study).count() - 1)
    viewer, analyst = (page.context["comparison"].results[-1] for page in both(world, "/quality/"))
    assert (viewer.analysed, viewer.everyone) == (analyst.analysed, None)
    assert analyst.everyone is not None


def test_a_scale_or_a_demographic_that_few_answered_is_left_blank(world):
    positions = world.response.version.questionnaire.positions
    for number, person in enumerate(Response.objects.filter(pk__in=analyse_only(world, 40))):
        answers = bytearray(person.answers)
        answers[positions["@age"]] = 1 if number < 3 else 2 + number % 3
        if number >= 4:
            answers[:4] = bytes(4)
        Response.objects.filter(pk=person.pk).update(answers=bytes(answers))

    viewer, analyst = (page.context["chosen"] for page in both(world, "/scales/items/E"))
    assert (viewer["mean"], viewer["item_rows"][0]["mean"]) == (None, None)
    assert None not in (analyst["mean"], analyst["item_rows"][0]["mean"])
    viewer, analyst = (
        pd.read_csv(io.BytesIO(table.getvalue()))["mean"].notna().tolist()
        for table in both(world, "/exports/table/?table=reliability")
    )
    assert (viewer, analyst) == ([False, True], [True, True])
    viewer, analyst = (report.getvalue() for report in both(world, "/exports/report/"))
    three = b'</th><td class="num">3</td><td class="num">7.5<'
    assert (three in analyst, three in viewer) == (True, False)
    assert b'Other answers</th><td class="num">15<' in viewer


def test_the_list_of_text_models_gives_a_viewer_no_figures(world):
    viewer, analyst = (world.client(name).get("/text/").text for name in ("viewer", "analyst"))
    assert ("baseline of" in viewer, "baseline of" in analyst) == (False, True)


def test_the_pages_of_a_fusion_show_a_viewer_no_small_group(world):
    before = world.study.evaluations.get(question_key="..", grouping="", model="live")
    before.details["counts"] = [1, 19, 20, 20]
    before.save()
    for path, shown in (("/fusions/question/%252E.", "Answers before"), ("/fusions/", "2% · 32%")):
        viewer, analyst = (page.text for page in both(world, path))
        assert (shown in viewer, shown in analyst) == (False, True)


def test_a_text_model_marks_no_words_for_a_viewer(world):
    url, text = f"/text/{world.text_model.pk}/estimate/", {"text": world.texts[0]}
    viewer, analyst = (world.client(name).post(url, text) for name in ("viewer", "analyst"))
    assert viewer.context["figures"]
    assert ("<mark" in viewer.text, "<mark" in analyst.text) == (False, True)
