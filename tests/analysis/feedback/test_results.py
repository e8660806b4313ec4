import re
import tomllib

import numpy as np
import pytest
from django.test import Client
from django.utils import timezone
from hypothesis import given
from hypothesis import strategies as st

from analysis.core.arrays import unpack
from analysis.core.feedback import agreement, norm_of
from analysis.feedback import queries
from analysis.models.served import ServedModel
from benchmarks.norms import norms_toml
from surveys.core.instruments import load_template, read_instrument
from surveys.core.norms import Norm, Rank
from surveys.fieldwork.simulation import add_simulated
from surveys.models import Response, Study
from surveys.studies.queries import current_scoring
from surveys.studies.revisions import mark_changed
from surveys.studies.scoring import store_scoring
from surveys.studies.services import create_study
from tests.keying import keys_of
from tests.support import shared
from tests.surveys.taking.small import SMALL, USUAL, change, response_of, small_study
from tests.taking import take_survey

GAUGE = r'class="band" x1="([\d.]+)%" x2="([\d.]+)%".*<circle cx="([\d.]+)%"'


def words(page):
    return " ".join(re.sub(r"<[^>]+>", " ", page.html).split())


def add_people(study, people, source="survey", included=True, **codes):
    fields = {
        "version": study.versions.get(),
        "answers": bytes(codes.get(key, 0) for key in SMALL.positions),
        "finished_at": timezone.now(),
    }
    Response.objects.bulk_create(
        Response(study=study, source=source, status="complete", included=included, **fields)
        for _ in range(people)
    )
    mark_changed(study.pk)


def markers_results(questionnaire):
    """The results of someone who scores 4 on Extraversion and 3 on the other traits."""
    create_study(slug="m", questionnaire=questionnaire, state=Study.State.OPEN)
    items = questionnaire.with_role("item")
    extravert = {("E", True): 2, ("E", False): 4}
    answers = {one.key: extravert.get(keys_of(questionnaire)[one.key], 3) for one in items}
    text = words(take_survey("/s/m/", Client(), **answers).page)
    return text[text.index("Extraversion") : text.index("Agreeableness")], text


def test_the_gauge_leans_the_way_that_its_sentence_does(db):
    """An Agreeableness of 3.2 is above the scale's middle, and lower than most people's."""
    form = load_template("persense-markers")
    create_study(slug="m", questionnaire=form, state=Study.State.OPEN)
    answers = {one.key: 3 for one in form.with_role("item")}
    answers[next(key for key in answers if keys_of(form)[key] == ("A", False))] = 5
    html = take_survey("/s/m/", Client(), **answers).page.html
    card = html[html.index("Agreeableness") : html.index("Neuroticism")]
    low, high, dot = map(float, re.search(GAUGE, card, re.S).groups())
    assert ">3.2<" in card
    assert "stand your ground" in card
    assert low < dot < high < 50


def test_a_marker_score_is_explained_and_set_against_the_named_sample(db):
    extraversion, text = markers_results(load_template("persense-markers"))
    assert "4.0 on a 1–5 scale" in extraversion
    assert "Being with people tends to lift you" in extraversion
    assert "Likely between 3.5 and 4.5." in extraversion
    assert "Higher than about 83% of the Open Psychometrics sample" in extraversion
    assert "15,661 adults" in text


def test_traits_are_joined_to_their_norms_by_key_not_position(db):
    template = load_template("persense-markers")
    reordered = template.scoring.replace(scales=[template.scoring.scale(key) for key in "EANOC"])
    extraversion, _ = markers_results(template.with_scoring(reordered))
    assert "Higher than about 83%" in extraversion


def test_an_edited_scale_loses_its_norms_and_the_others_keep_theirs(db):
    template = load_template("persense-markers")
    reworded = template.questions[0].replace(text="Like parties.")
    extraversion, text = markers_results(
        template.replace(questions=(reworded, *template.questions[1:]))
    )
    assert "Open Psychometrics" not in extraversion
    assert text.count("% of the Open Psychometrics sample") == 4


def test_the_bundled_norms_are_what_the_script_computes():
    assert tomllib.loads(norms_toml(shared("big5/data.csv"))) == read_instrument("norms")


def test_the_neo_form_has_bands_but_no_percentiles_until_real_people_come(client, study):
    add_simulated(study=study, people=60)
    text = words(take_survey("/s/s/", client).page)
    assert text.count("Likely between") == 5
    assert "Once enough people have taken part" in text
    assert "%" not in text


def test_people_are_compared_with_real_analysed_others_only(client, db):
    study = small_study()
    add_people(study, 15, w1=1, w2=5, pet=1)
    add_people(study, 14, w1=5, w2=1, pet=2)
    add_people(study, 40, source="simulated", w1=1, w2=5, pet=1)
    add_people(study, 40, included=False, w1=1, w2=5, pet=1)
    person = take_survey("/s/small/", client, **USUAL, w1=3, w2=3)
    assert "%" not in words(person.page)
    add_people(study, 11, w1=5, w2=1, pet=2)
    text = words(person.open(person.link))
    assert "Higher than about 40% of 40 other people in this study" in text
    assert "most popular answer to 0 of 1 questions" in text
    assert "Yes 40% agree" in text


def test_a_group_that_a_withdrawal_takes_below_ten_is_hidden_at_once(client, db):
    study = small_study()
    add_people(study, 9, pet=1)
    add_people(study, 30, pet=2)
    leaver = take_survey("/s/small/", Client(), **USUAL)
    person = take_survey("/s/small/", client, **USUAL)
    assert "25% agree" in words(person.page)
    leaver.open(leaver.link + "withdraw/", {})
    assert "% agree" not in words(person.open(person.link))


def test_sensitive_answers_are_not_on_the_page(client, db):
    study = small_study(questions=[one.replace(sensitive=True) for one in SMALL.questions])
    add_people(study, 20, pet=1)
    add_people(study, 20, pet=2)
    assert "Have you a pet?" not in take_survey("/s/small/", client, **USUAL).page.html


def test_guesses_stand_beside_their_baseline_and_never_come_from_simulated_people(
    client, study, run_jobs
):
    add_simulated(study=study, people=200, signal=2)
    study.responses.update(source="imported")
    run_jobs("live")
    person = take_survey("/s/s/", client)
    change(study, has_simulated=True)
    assert "never saw your answers" not in words(person.open(person.page.url))
    change(study, has_simulated=False)
    text = words(person.open(person.link))
    right, tried = re.search(r"It got (\d+) of (\d+) right\. Always guessing", text).groups()
    assert f"Answers it guessed ({right})" in text
    assert 0 < int(right) < int(tried)


def test_the_demo_alone_compares_with_simulated_people_and_says_so(db, run_jobs):
    texts = {}
    for slug in ("demo", "pilot"):
        questionnaire = load_template("persense")
        study = create_study(slug=slug, questionnaire=questionnaire, state=Study.State.OPEN)
        add_simulated(study=study, people=60, careless=0)
        change(study, is_demo=slug == "demo")
        run_jobs("live")
        texts[slug] = words(take_survey(f"/s/{slug}/", Client()).page)
    analysed = Response.objects.filter(study__slug="demo", source="simulated", included=True)
    assert texts["demo"].count(f"% of {analysed.count()} simulated people") == 5
    assert "questions, compared with simulated people" in texts["demo"]
    assert "It learnt from simulated people" in texts["demo"]
    assert "Compared with others" not in texts["demo"]
    for comparison in ("simulated", "Higher than", "How typical", "never saw your answers"):
        assert comparison not in texts["pilot"]


def test_results_can_be_turned_off(client, db):
    change(small_study(), shows_results=False)
    person = take_survey("/s/small/", client, **USUAL)
    page = person.open(person.link + "results/")
    assert "Warmth" not in page.html
    assert "It was about pets." in page.html


def test_the_debrief_comes_before_the_scores(client, db):
    small_study()
    html = take_survey("/s/small/", client, **USUAL).page.html
    assert html.index("It was about pets.") < html.index("Warmth")


def test_a_study_without_scales_still_has_a_kind_page(client, db):
    small_study(questions=(SMALL.question("pet"),))
    assert "Nothing to compare yet" in take_survey("/s/small/", client).page.html


def test_the_error_band_holds_the_true_score_nine_times_in_ten():
    random = np.random.default_rng(0)
    true = random.normal(3, 0.7, 5000)
    points = true[:, None] + random.normal(0, 1, (5000, 10))
    assert np.mean(
        abs(points.mean(1) - true) < norm_of(points, points.mean(1)).margin
    ) == pytest.approx(0.9, abs=0.02)


def test_a_rank_near_the_end_is_only_a_bound():
    norm = Norm(scores=(1, 2, 3), counts=(2, 36, 2))
    assert [norm.rank(score) for score in (1, 2, 3)] == [
        Rank(25, 40, "at most"),
        Rank(50, 40),
        Rank(75, 40, "at least"),
    ]


@given(st.lists(st.integers(0, 60), min_size=3, max_size=3), st.integers(0, 2))
def test_no_figure_describes_fewer_than_ten_people(counts, own):
    people = sum(counts)
    if rank := Norm(scores=(0, 1, 2), counts=counts).rank(own):
        assert min(rank.percent, 100 - rank.percent) * people >= 10 * 100
    if (standing := agreement(dict(enumerate(counts)), own)) and standing.percent is not None:
        assert min(counts[own], people - counts[own]) >= 10


def test_the_next_retrain_drops_someone_who_withdrew(client, study, run_jobs):
    add_simulated(study=study, people=60, careless=0)
    person = take_survey("/s/s/", client)
    their_id = response_of(person).pk

    def trained_on():
        run_jobs("live")
        return set(unpack(ServedModel.objects.get().membership)["response_ids"].tolist())

    before = trained_on()
    person.open(person.link + "withdraw/", {})
    assert before - trained_on() == {their_id}


def test_a_finishers_results_take_five_queries_and_follow_a_rescoring(
    client, study, run_jobs, django_assert_num_queries
):
    add_simulated(study=study, people=60, careless=0)
    Response.objects.update(source="imported")
    Study.objects.update(has_simulated=False)
    run_jobs("live")
    results = take_survey("/s/s/", client).link + "results/"
    with django_assert_num_queries(5):
        before = client.get(results).text
    assert "A model that never saw your answers" in before

    scoring = current_scoring(study)
    renamed = (scoring.scales[0].replace(name="Zest"), *scoring.scales[1:])
    store_scoring(study=study, scoring=scoring.replace(scales=renamed), user=None)
    assert "Zest" not in before
    assert "Zest" in client.get(results).text


def test_a_test_run_of_a_draft_has_results_but_no_guesses(client, db, run_jobs):
    study = small_study()
    add_people(study, 20, w1=1, w2=5, pet=1)
    add_people(study, 20, w1=5, w2=1, pet=2)
    run_jobs("live")
    assert "never saw your answers" in words(take_survey("/s/small/", Client(), **USUAL).page)
    longer = SMALL.replace(questions=(SMALL.question("pet").replace(key="new"), *SMALL.questions))
    study.versions.create(number=2, definition=longer.as_stored())
    text = words(take_survey(f"/s/small/test/{study.test_key}/", client, **USUAL).page)
    assert "Warmth" in text
    assert "never saw your answers" not in text


def test_a_sample_read_while_a_rescoring_was_being_saved_is_not_kept(client, db, monkeypatch):
    study = small_study()
    add_people(study, 30, w1=4, w2=2, pet=1)
    add_people(study, 10, w1=1, w2=5, pet=1)
    scoring, began, load = current_scoring(study), timezone.now(), queries.load_dataset
    turned = scoring.replace(scales=[scoring.scales[0].replace(reversed=["w1"])])

    def load_just_before_the_commit(*arguments):
        monkeypatch.undo()
        dataset = load(*arguments)
        store_scoring(study=study, scoring=turned, user=None)
        study.events.filter(action="rescore").update(at=began)
        return dataset

    monkeypatch.setattr(queries, "load_dataset", load_just_before_the_commit)
    person = take_survey("/s/small/", client, **USUAL, w1=3, w2=3)
    assert "Higher than about 25%" in words(person.page)
    assert "Higher than about 75%" in words(person.open(person.link))
