import io

import pandas as pd
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse

from analysis.models import Evaluation
from analysis.prediction.data import load_training_data
from analysis.prediction.predicting import predict_answers
from analysis.prediction.question import QuestionReport
from analysis.prediction.verdicts import headline
from surveys.core.question import Option, Question, Role
from surveys.core.questionnaire import Questionnaire
from surveys.fieldwork.simulation import add_simulated
from surveys.models import MemberRole
from surveys.studies.queries import pooled_questionnaire
from surveys.studies.services import create_study
from tests.analysis.prediction.people import driven_by, sample

EXPLORER = "/studies/s/explorer/"


def test_pages_say_what_they_are_waiting_for(study, owner_client, run_jobs):
    first = pooled_questionnaire(study).with_role(Role.QUESTION)[0]
    question = reverse("question", args=["s", first.key])
    assert "No verdicts yet" in owner_client.get("/studies/s/questions/").text
    assert "not been trained yet" in owner_client.get(question).text
    for page in ("", "respondent/", "file/"):
        assert "No model to explore yet" in owner_client.get(EXPLORER + page).text
    add_simulated(study=study, people=10, careless=0)
    assert "Training the live model" in owner_client.get("/studies/s/questions/").text
    run_jobs("live")
    assert "Too few to test" in owner_client.get(question).text
    assert "No model to explore yet" in owner_client.get(EXPLORER).text
    overview = owner_client.get("/studies/s/").text
    assert "No question has been tested yet" in overview
    assert "Personality predicts" not in overview
    assert owner_client.get("/studies/s/questions/nonsense").status_code == 404


def test_a_viewer_sees_results_but_no_person(trained, client, member, run_jobs):
    client.force_login(member(trained))
    best = headline(trained).strongest[0]
    url = reverse("question", args=["s", best.question.key])
    listing = client.get("/studies/s/questions/")
    assert listing.context["rows"][0][0].question == best.question
    assert "Provisional." in listing.text
    assert "being prepared" in client.get(url).text
    run_jobs("explaining")
    page = client.get(url).text
    assert f"remove {best.live.skill_beyond:.1%} of the uncertainty" in page
    for part in (
        "200 more participants",
        "With trait scores",
        "Evidence as people arrive",
        "Calibration",
        "Confusion matrix",
    ):
        assert part in page
    assert client.get(EXPLORER).status_code == 200
    for page in ("respondent/", "file/"):
        assert client.get(EXPLORER + page).status_code == 403


def test_a_dominant_item_is_flagged_and_odd_wording_stays_text(owner, owner_client, run_jobs):
    scale = [Option(code=code, label=f"<b>{code}") for code in range(1, 6)]
    items = [
        Question(key=f"i{n}", text=f"<b>item {n}", role="item", options=scale) for n in range(12)
    ]
    question = Question(key="a/b, c?", text="<b>Vote", options=scale, ordered=True)
    questionnaire = Questionnaire(title="T", questions=[*items, question])
    study = create_study(slug="s", questionnaire=questionnaire, owner=owner)
    add_simulated(study=study, people=150, careless=0)
    points, _, rng = sample(150)
    votes = driven_by(points[:, 4], 0.9, rng)
    for response, row, vote in zip(study.responses.all(), points, votes, strict=True):
        response.answers = bytes([*row.astype(int).tolist(), vote])
        response.save()
    run_jobs("live")
    run_jobs("explaining")
    page = owner_client.get(reverse("question", args=["s", question.key])).text
    listing = owner_client.get("/studies/s/questions/").text
    assert "“&lt;b&gt;item 4” alone has a skill" in page
    assert "One item does the work: “&lt;b&gt;item 4”" in listing
    assert "no trait scores" in owner_client.get(EXPLORER).text
    for text in (page, listing, owner_client.get(EXPLORER + "respondent/").text):
        assert "&lt;b&gt;Vote" in text
        assert "<b>Vote" not in text
        assert "<b>item" not in text


def test_classifiers_within_sampling_error_are_level():
    def row(model, accuracy):
        details = {"gain_low": accuracy - 0.55, "gain_high": accuracy - 0.45}
        return Evaluation(model=model, accuracy=accuracy, details=details)

    rows = [row("live", 0.9), row("knn", 0.54), row("mlp", 0.6), row("perceptron", 0.52)]
    report = QuestionReport(None, [], [], rows, None)
    assert [each.model for each in report.level_with_the_best] == ["mlp", "knn"]


def test_the_sliders_move_the_board(trained, owner_client):
    def top(**percentiles):
        page = owner_client.get(EXPLORER, {f"trait-{k}": v for k, v in percentiles.items()})
        return page.context["predictable"][0], page.text

    (average, _), (extreme, text) = top(), top(E=95, N=5, O=95, C=95, A=5)
    assert extreme.distance > 2 * average.distance
    assert "high in Extraversion, low in Agreeableness" in text
    chances = [answer.probability for answer in extreme.answers]
    assert chances == sorted(chances, reverse=True)
    assert "Set each trait from 5 to 95" in owner_client.get(EXPLORER, {"trait-E": 100}).text


def test_only_this_studys_respondents_can_be_picked(trained, client, member, owner):
    other = create_study(slug="o", questionnaire=pooled_questionnaire(trained), owner=owner)
    add_simulated(study=other, people=1)
    client.force_login(member(trained, MemberRole.ANALYST))
    assert client.get(EXPLORER + "respondent/").text.count("Their answer") == 6
    for number in (other.responses.get().pk, "x", 10**30):
        page = client.get(EXPLORER + "respondent/", {"response": number})
        assert "no finished response of that number" in page.text


def test_an_upload_gives_a_board_or_a_download(trained, owner_client):
    items = load_training_data(trained).items[:3]
    wording = [item.text for item in pooled_questionnaire(trained).with_role(Role.ITEM)]
    content = pd.DataFrame(items, columns=wording).to_csv(index=False).encode()
    expected = predict_answers(study=trained, items=items)

    def post(content, **fields):
        file = SimpleUploadedFile("people.csv", content)
        return owner_client.post(EXPLORER + "file/", {"file": file, **fields})

    page = post(content)
    assert "The 3 people in people.csv" in page.text
    entry = page.context["predictable"][0]
    (same,) = (each for each in expected if each.question == entry.question)
    assert entry.answers[0].probability == pytest.approx(same.probabilities.mean(axis=0).max())
    download = pd.read_csv(io.BytesIO(post(content, download="").getvalue()))
    last = [chance for each in expected for chance in each.probabilities[2]]
    assert download.query("row == 3")["probability"].tolist() == pytest.approx(last)
    assert "lacks 50 of" in post(b"a,b\n1,2\n").text


def test_everyones_shares_do_not_depend_on_who_is_shown(trained, owner_client):
    def shares(page, **query):
        context = owner_client.get(EXPLORER + page, query).context
        entries = context["predictable"] + context["others"]
        return {(e.question.key, a.name): a.share for e in entries for a in e.answers}

    everyone = shares("")
    for person in trained.responses.all()[:3]:
        shown = shares("respondent/", response=person.pk)
        assert len(both := shown.keys() & everyone.keys()) > 10
        assert all(shown[answer] == everyone[answer] for answer in both)
