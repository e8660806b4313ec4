"""Every kind of question and of flow, through every page, table and format."""

import io
import math
import shutil
import subprocess
import sys
import zipfile

import pandas as pd
import pyreadstat
import pytest
from django.core.management import call_command
from django.urls import reverse

from analysis.exports.bundle_reading import import_bundle
from analysis.exports.bundle_writing import export_bundle
from analysis.exports.registry import FORMATS, TABLES
from analysis.exports.services import export_table
from analysis.exports.table import Choices
from analysis.quality.screening import load_screened
from analysis.text.corpora import writing_samples
from analysis.training.services import train_now
from surveys.core.codes import pack_seconds, with_answers
from surveys.core.conditions import Condition
from surveys.core.errors import InputError
from surveys.core.question import Option, Question
from surveys.core.rescoring import check_scoring
from surveys.core.route import Route, VersionLayout
from surveys.core.scoring import Scoring, Variable
from surveys.fieldwork.progress import progress
from surveys.fieldwork.simulation import add_simulated
from surveys.models import Response, Study, TextSample
from surveys.studies import responses
from surveys.studies.erasing import erase_person
from surveys.studies.services import create_study
from tests.experiment import EXPERIMENT, chose, options
from tests.keying import keyed
from tests.study_pages import study_pages
from tests.support import require

CHANGES = {
    "risk": {"options": [Option(code=1, label="Rather **not** say", declines=True)]},
    "regret": {"text": "Do you *regret* that {{outcome}}?"},
    "habit_2": {"show_if": chose("frame", 1)},
}
ASKED = EXPERIMENT.replace(
    questions=[one.replace(**CHANGES.get(one.key, {})) for one in EXPERIMENT.questions]
)
ASKED = keyed(ASKED, "M", ["mood_1", "mood_2", "mood_3"], [], name="Mood")
LAYOUT = VersionLayout(ASKED)


@pytest.fixture
def experiment(owner):
    study = create_study(slug="framing", questionnaire=ASKED, owner=owner)
    add_simulated(study=study, people=120, seed=0)
    decliner = responses.finished(study).first()
    decliner.answers = with_answers(bytes(decliner.answers), {ASKED.positions["risk"]: 1})
    decliner.bot_signs = 2
    decliner.save()
    return study


def content(study, name, file_format="csv", **choices):
    download = export_table(
        study=study, name=name, file_format=file_format, choices=Choices(**choices)
    )
    return b"".join(download.content)


def table(study, name, **choices):
    return pd.read_csv(io.BytesIO(content(study, name, **choices)))


def test_every_page_and_export_opens_and_reads_plainly(experiment, owner_client, admin_client):
    train_now(study=experiment, models="live")
    pages = study_pages(experiment, owner_client)
    pages["report"] = reverse("export_report", args=[experiment.slug])
    seen = {
        name: owner_client.get(url).getvalue().decode(errors="ignore")
        for name, url in pages.items()
    }
    raw = {name for name, page in seen.items() if "*regret*" in page or "{{outcome}}" in page}
    assert not {name for name in raw if "/questionnaire/" not in pages[name]}
    assert "Do you regret that [outcome]?" in seen["scoring"]
    assert "Which pets do you have? – A cat" in seen["report"]
    assert "randomly assigned to a condition of “Frame”" in seen["report"]
    for name in TABLES:
        for file_format in FORMATS:
            assert content(experiment, name, file_format)
        assert content(experiment, name, long=True, labels=True, texts=True, fused=True)
    person = table(experiment, "responses").iloc[-1]
    page = admin_client.get(reverse("admin:surveys_response_change", args=[person.response_id]))
    assert f"<td>How old are you?</td><td>{person.age}</td>" in page.text


def test_tables_say_what_each_person_got_and_in_which_order(experiment, tmp_path):
    names = ("responses", "shown", "order", "section_order")
    answers, shown, order, sections = (table(experiment, name) for name in names)
    assert not {"story", "referrer", "job_other", "comment"} & {*answers}
    for row, person in enumerate(experiment.responses.order_by("id")):
        route = Route(LAYOUT, person.order_seed, bytes(person.answers))
        seen = [ASKED.questions[at] for at in route.flow.reached if ASKED.questions[at].on_page]
        places = {one.key: at for at, one in enumerate(seen, start=1) if one.key != "story"}
        assert order.iloc[row, 4:].dropna().to_dict() == places
        assert {key for key, flag in shown.iloc[row, 4:].items() if flag} == places.keys()
        in_order = sections.iloc[row, 4:].dropna().sort_values().index.tolist()
        assert in_order == list(dict.fromkeys(one.section for one in seen))
    declined = answers[answers.risk_declined.notna()]
    assert declined.risk_declined.tolist() == ["Rather not say"]
    assert declined.risk.isna().all()

    (tmp_path / "a.sav").write_bytes(content(experiment, "responses", "sav"))
    marked, about = pyreadstat.read_sav(tmp_path / "a.sav", user_missing=True)
    for key in ("regret", "risk"):
        assert (marked[key] == -999).tolist() == (~shown[key]).tolist()
        assert about.variable_value_labels[key][-999] == "Not shown"
        assert pyreadstat.read_sav(tmp_path / "a.sav")[0][key].equals(answers[key])

    codebook = table(experiment, "codebook").drop_duplicates("key").set_index("key")
    assert codebook.loc["age", ["kind", "minimum", "maximum", "unit"]].tolist() == [
        "number",
        0,
        120,
        "years",
    ]
    assert codebook.group_text["pets_cat"] == "Which pets do you have?"
    assert codebook.shown_if["regret"] == "frame is “Loss”; and the survey had not ended early"


@pytest.mark.parametrize(("ending", "labels"), [("csv", False), ("xlsx", True), ("sav", False)])
def test_an_export_imports_back_unchanged(experiment, tmp_path, ending, labels):
    path = tmp_path / f"answers.{ending}"
    path.write_bytes(content(experiment, "responses", ending, texts=True, labels=labels))
    copy = create_study(slug="copy", questionnaire=ASKED)
    call_command("import_responses", path, "--study", "copy", stderr=io.StringIO())
    for name in ("responses", "shown"):
        before, after = (table(one, name, texts=True).iloc[:, 1:] for one in (experiment, copy))
        kept = before.columns.difference(["finished_at"])
        pd.testing.assert_frame_equal(before[kept], after[kept])


def test_a_bundle_keeps_numbers_and_flags_but_no_text_and_nobody_erased(experiment, tmp_path):
    erased = responses.finished(experiment).last().pk
    erase_person(study=experiment, number=erased, user=None)
    left = experiment.responses.get(status="withdrawn")
    assert not any(bytes(left.answers) + bytes(left.not_shown))
    assert not TextSample.objects.filter(response__in=[erased, left.pk])
    for key, codes in (("removed", [1, 2]), ("job", [1, 2, 9]), ("mood_1", [1, 2])):
        groups = [{"name": "Both", "codes": codes}]
        experiment.fusions.create(question_key=key, groups=groups, basis="before_answers")
    train_now(study=experiment, models="live")
    packed = io.BytesIO(b"".join(export_bundle(study=experiment).content))
    copy, _ = import_bundle(file=packed, slug="copy")
    assert copy.responses.filter(bot_signs=2).count() == 1
    before, after = (
        [
            tuple(map(bytes, row))
            for row in one.responses.order_by("id").values_list("answers", "not_shown")
        ]
        for one in (experiment, copy)
    )
    assert before == after
    assert content(copy, "fusions") == content(experiment, "fusions")
    with zipfile.ZipFile(packed) as archive:
        assert not any(b"Simulated answer" in archive.read(name) for name in archive.namelist())
        archive.extractall(tmp_path)
    script = (
        "from load import responses; print(responses.age.sum(), *responses.frame.cat.categories)"
    )
    loaded = subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path, text=True)
    assert loaded.split() == [f"{table(copy, 'responses').age.sum():.1f}", "Gain", "Loss"]

    rscript = require(shutil.which("Rscript"), "needs R")
    script = 'source("load.R"); with(responses, cat(sum(age), is.numeric(risk), levels(frame)))'
    in_r = subprocess.check_output([rscript, "-e", script], cwd=tmp_path, text=True)
    assert in_r.split() == [loaded.split()[0].removesuffix(".0"), "TRUE", "Gain", "Loss"]


def test_the_order_of_options_lists_only_those_that_were_offered(owner):
    wrote = Condition(key="referrer", operator="answered")
    both, gain, linked = options("Both", "Gain only", "With a link")
    offered = [both, gain.replace(when=chose("frame", 1)), linked.replace(when=wrote)]
    last = Question(key="last", text="Last", section="last", options=offered, shuffle_options=True)
    asked = ASKED.replace(questions=[*ASKED.questions, last])
    study = create_study(slug="offers", questionnaire=asked, owner=owner)
    add_simulated(study=study, people=20, seed=0)
    TextSample.objects.filter(response__study=study).delete()
    answers, orders = table(study, "responses"), table(study, "option_order")["last"]
    listed = orders.dropna().map(lambda order: "".join(sorted(order.split("|"))))
    assert listed.to_dict() == answers.frame.dropna().map({1: "123", 2: "13"}).to_dict()


def test_what_was_hidden_or_filled_in_counts_against_nobody(experiment):
    screened = load_screened(experiment, responses.finished(experiment))
    assert set(screened.indices["answered_share"]) == {1}
    answers = table(experiment, "responses").query("status == 'complete'")
    ticks = answers[["pets_cat", "pets_dog", "pets_none"]].sum(axis=1)
    counted = screened.indices["total_seconds"] / screened.indices["seconds_per_answer"]
    # Four questions, four ratings, five rows of numbers, and one more in either frame.
    assert counted == pytest.approx((14 + ticks).tolist())
    assert set(writing_samples(experiment).values_list("question_key", flat=True)) == {"comment"}


def test_drop_off_is_counted_on_the_page_that_each_person_was_on(owner):
    study = create_study(slug="open", questionnaire=ASKED, owner=owner, state=Study.State.OPEN)
    version, expected = study.versions.get(), [0] * LAYOUT.page_count
    for seed in range(12):
        route = Route(LAYOUT, seed, bytes(ASKED.answer_bytes))
        page = route.shown[-2]
        sent = {route.page_ids[earlier] for earlier in route.shown if earlier < page}
        seconds = pack_seconds([5 if at in sent else math.nan for at in range(len(expected))])
        fields = {"order_seed": seed, "pages_done": page, "page_seconds": seconds}
        Response.objects.create(study=study, version=version, answers=route.answers, **fields)
        expected[route.page_ids[page]] += 1
    pages = progress(study, version).pages
    assert [page.stopped for page in pages] == expected
    assert sum(map(bool, expected)) == 2
    reached = {page.name: page.reached for page in pages}
    assert reached["loss_only: Do you regret that [outcome]?"] == 0


def test_a_number_can_be_background_but_no_predictor():
    def scored_as(purpose):
        return ASKED.with_scoring(Scoring(variables={"risk": Variable(purpose=purpose)}))

    check_scoring(scored_as("background"))
    with pytest.raises(
        InputError, match="is a number, so it cannot be a scale's item or a predictor"
    ):
        check_scoring(scored_as("predictor"))
