import csv
import io

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import CommandError, call_command

from surveys.core.errors import InputError
from surveys.core.scores import scale_scores
from surveys.editor.services import publish
from surveys.fieldwork.lifecycle import open_study
from surveys.fieldwork.simulation import add_simulated
from surveys.models import Study
from surveys.studies.datasets import load_dataset
from tests.surveys.qualtrics.files import STEPS, block, choice, matrix, question, skip, survey

FILE = survey(
    block(
        question("intro"),
        choice("a", QuestionJS="x()"),
        choice("b", QuestionJS="y()"),
        question("c", "Draw", text="&lt;i&gt;"),
    )
)
PAGE = "/studies/trust/questionnaire/qualtrics/"


def run(*arguments):
    out, err = io.StringIO(), io.StringIO()
    call_command(*map(str, arguments), stdout=out, stderr=err)
    return out.getvalue(), err.getvalue()


@pytest.fixture
def file(tmp_path, db):
    (tmp_path / "trust.qsf").write_bytes(FILE)
    return tmp_path / "trust.qsf"


def test_checking_prints_a_row_for_each_part_and_stores_nothing(file):
    header, *rows = csv.reader(io.StringIO(run("check_study", file)[0]))
    outcomes = {source: outcome for source, outcome, _ in rows}
    assert header == ["source", "outcome", "detail"]
    expected = {"FL_1": "carried", "a": "changed", "a script": "left out", "c": "left out"}
    assert outcomes.items() >= expected.items()
    assert not Study.objects.exists()


def test_nothing_publishes_the_draft_until_its_notes_are_settled(file, tmp_path):
    with pytest.raises(CommandError, match="starts as a draft"):
        run("create_study", "trust", "--file", file, "--open")
    assert "Left out: a script." in run("create_study", "trust", "--file", file)[1]
    assert 'key = "b"' in run("show_study", "trust")[0]
    study = Study.objects.get()
    assert "script" not in run("settle_study", "trust", "--kind", "script")[0]
    for action in (publish, open_study, lambda **given: add_simulated(people=3, **given)):
        with pytest.raises(InputError, match="not settled"):
            action(study=study, user=None)
    (people := tmp_path / "people.csv").write_text("a,b\nYes,No\nNo,Yes\n")
    with pytest.raises(CommandError, match="not settled"):
        run("import_responses", people, "--study", "trust")
    assert study.versions.get().published_at is None
    run("settle_study", "trust", "--all")
    open_study(study=study, user=None)
    assert (study.state, study.shows_results) == ("open", False)


def test_the_owner_settles_notes_singly_or_a_kind_at_once(owner_client):
    form = {"name": "Trust", "template": "persense", "file": SimpleUploadedFile("a.txt", FILE)}
    assert owner_client.post("/new-study/", form).url == PAGE
    notes = Study.objects.get().conversion_notes
    page = owner_client.get(PAGE).text
    assert "Settle all 2" in page
    assert "c – &lt;i&gt;" in page
    assert "must be settled" in owner_client.get("/studies/trust/questionnaire/").text

    owner_client.post(PAGE, {"topic": "script", "note": notes.get(source="a script").pk})
    owner_client.post(PAGE, {"topic": "script", "note": "9" * 30})
    assert [one.source for one in notes.exclude(settled_at=None)] == ["a script"]
    for topic in set(notes.values_list("topic", flat=True)):
        owner_client.post(PAGE, {"topic": topic})
    assert "Every note is settled" in owner_client.get(PAGE).text


def test_questions_may_be_named_like_the_questionnaires_own_settings(client, tmp_path, db):
    (file := tmp_path / "named.qsf").write_bytes(survey(block(choice("consent"), choice("title"))))
    run("create_study", "named", "--file", file)
    assert "<h1>Trust</h1>" in client.get(f"/s/named/test/{Study.objects.get().test_key}/").text


def test_the_first_import_scores_a_converted_survey_by_its_keys(tmp_path, db):
    mood = matrix("mood", ["Glad", "Sad", "Calm", "Tense"])
    (tmp_path / "mood.qsf").write_bytes(survey(block(mood, choice("pet", "Cat", "Dog"))))
    run("create_study", "mood", "--file", tmp_path / "mood.qsf")
    people, keys = tmp_path / "people.csv", tmp_path / "keys.csv"
    people.write_text("mood_1,mood_2,mood_3,mood_4,pet\n4,1,3,2,1\n2,2,2,3,2\n")
    importing = ("import_responses", people, "--study", "mood", "--keys", keys)
    keys.write_text("id,trait,key\nmood_1,calm,+\npet,calm,-\n")
    with pytest.raises(CommandError, match="not settled"):
        run(*importing, "--dry-run")
    run("settle_study", "mood", "--all")
    with pytest.raises(CommandError, match="pet is not a rating"):
        run(*importing)
    keys.write_text("id,trait,key\nmood_1,calm,+\nmood_2,calm,-\nmood_3,calm,+\nmood_4,calm,-\n")
    assert "calm run from 1 (Never) to 4 (Always)" in run(*importing)[1]
    run("export", "mood", "--table", "scores", "--output", tmp_path / "scores.csv")
    scores = csv.DictReader((tmp_path / "scores.csv").read_text().splitlines())
    assert [float(row["calm"]) for row in scores] == [3.5, 2.25]


@pytest.mark.parametrize("ids", [(1, 2, 4, 5), (1, 3, 2, 4)])
def test_qualtrics_own_numbers_import_as_the_options_that_they_stood_for(db, tmp_path, ids):
    """A deleted or moved choice leaves its IDs out of step with its places."""
    steps = {"Answers": dict(zip(ids, STEPS, strict=True)), "AnswerOrder": ids}
    pets = {"Choices": dict(zip(ids, ("Cat", "Dog", "Eel", "Fox"), strict=True))}
    asked = block(matrix("m", "abcd", **steps), question("pet", "MC", "SAVR", **pets))
    people = [",".join([str(one)] * 5) for one in ids[:3]]
    files = {
        "s.qsf": survey(asked).decode(),
        "s.csv": "\n".join(["m_1,m_2,m_3,m_4,pet", *people]),
        "keys.csv": "id,trait,key\nm_1,T,+\nm_2,T,+\nm_3,T,+\nm_4,T,-",
    }
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    run("create_study", "s", "--file", tmp_path / "s.qsf")
    run("settle_study", "s", "--all")
    run("import_responses", tmp_path / "s.csv", "--study", "s", "--keys", tmp_path / "keys.csv")
    study = Study.objects.get()
    dataset = load_dataset(study, study.responses.all())
    pet = dataset.questionnaire.question("pet")
    assert [pet.labels[code] for code in dataset.column("pet")] == ["Cat", "Dog", "Eel"]
    assert scale_scores(dataset)["T"].tolist() == [1.75, 2.25, 2.75]


def test_each_guess_is_shown_and_holds_up_publishing(tmp_path, db):
    turned = {"RecodeValues": {"1": 4, "2": 3, "3": 2, "4": 1}}
    asked = block(
        choice("agrees", **skip("agrees", 2, "ENDOFSURVEY")),
        matrix("mood", "abcd", (*STEPS, "Not applicable")),
        choice("late", *STEPS, **turned),
        choice("gender", "Woman", "Man", "Prefer not to say"),
        choice("pet", "Cat", "Dog"),
    )
    (tmp_path / "s.qsf").write_bytes(survey(asked))
    told = run("create_study", "s", "--file", tmp_path / "s.qsf")[1]
    study = Study.objects.get()
    guesses = list(study.conversion_notes.filter(topic="guess").values_list("source", "detail"))
    assert guesses == [
        ("agrees", "It is stored, but not analysed."),
        (
            "agrees skip",
            "Those who end here (agrees == 'No') count as screened out. Check that they should.",
        ),
        (
            "mood",
            "Its rows are taken as predictors. Its options run from 1 (“Never”) to 4 (“Always”). "
            "“Not applicable” counts as no answer.",
        ),
        ("late", "Its options run from 1 (“Always”) to 4 (“Never”)."),
        (
            "gender",
            "It is taken as background, which verdicts allow for. "
            "“Prefer not to say” counts as no answer.",
        ),
    ]
    assert all(detail in told for _, detail in guesses)
    study.conversion_notes.exclude(topic="guess").delete()
    with pytest.raises(InputError, match="5 notes"):
        publish(study=study, user=None)
