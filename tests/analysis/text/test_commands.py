import csv
import io

import numpy as np
import pytest
from django.core.management import CommandError, call_command

from analysis.core.praise.language_model import FLAN_T5, ConvertedT5
from analysis.core.text import pretrained
from analysis.models.text import TextModel
from tests.analysis.text import planted

pytestmark = pytest.mark.django_db


def run(*arguments):
    output = io.StringIO()
    call_command(*map(str, arguments), stdout=output, stderr=io.StringIO())
    return list(csv.DictReader(io.StringIO(output.getvalue())))


@pytest.fixture
def train(tmp_path):
    planted.table(signal=3).to_csv(file := tmp_path / "corpus.csv", index=False)
    columns = ["--text", "text", "--labels", "E:N", "--folds", 3]
    return lambda *more: run("text_train", file, "--name", "m", *columns, *more)


def test_train_then_predict(train, tmp_path):
    figures = train()
    assert [row["label"] for row in figures] == ["E", "N", "mean"]
    assert float(figures[1]["accuracy"]) > float(figures[1]["baseline_accuracy"]) + 0.2
    texts = [planted.OUTGOING, "", planted.GERMAN, planted.RETIRING]
    (file := tmp_path / "new.csv").write_text(
        "id;Text\n" + "".join(f"{row};{text}\n" for row, text in enumerate(texts)), "utf-8"
    )
    rows = run("text_predict", "m", file, "--text", "text")
    assert list(rows[0]) == [
        "row",
        "label",
        "estimate",
        "low",
        "high",
        "reason",
        "chance_of",
        "warning",
    ]
    assert [row["row"] + row["label"] for row in rows] == [r + n for r in "1234" for n in "EN"]
    assert float(rows[0]["estimate"]) > 3.3 > 2.7 > float(rows[6]["estimate"])
    assert 0 < float(rows[1]["low"]) < float(rows[1]["estimate"]) < float(rows[1]["high"]) < 1
    assert all(row["reason"] and not row["estimate"] for row in rows[2:6])


def test_estimates_name_their_class_and_say_when_they_are_no_better_than_guessing(tmp_path):
    frame = planted.table(signal=3).replace({"y": "Calm", "n": "Tense"})
    frame["coin"] = np.random.default_rng(0).choice(["heads", "tails"], len(frame))
    frame.to_csv(file := tmp_path / "corpus.csv", index=False)

    def estimates(*more):
        columns = ["--text", "text", "--labels", "N,coin", "--folds", 3, "--method", "tfidf"]
        figures = run("text_train", file, "--name", "m", *columns, *more)
        rows = run("text_predict", "m", file, "--text", "text")[:2]
        assert [row["chance_of"] for row in figures[:2]] == [row["chance_of"] for row in rows]
        return rows

    (tense, tails), (calm, _) = estimates(), estimates("--chance-of", "CALM")
    assert [row["chance_of"] for row in (tense, calm, tails)] == ["tense", "calm", "tails"]
    assert float(calm["estimate"]) == pytest.approx(1 - float(tense["estimate"]), abs=0.05)
    assert abs(float(calm["estimate"]) - 0.5) > 0.1
    assert not tense["warning"]
    assert "did not clearly beat" in tails["warning"]
    for chosen, cause in [("happy", "classes are: calm, tense"), ("calm,tense", "Both classes")]:
        with pytest.raises(CommandError, match=cause):
            estimates("--chance-of", chosen)


def test_comparing_names_what_cannot_run(train):
    figures = train("--compare", "linear,densities")
    assert {row["method"] for row in figures} == {"ensemble", "tfidf", "densities"}
    note = TextModel.objects.get().comparison["methods"]["embeddings"]["note"]
    assert "persense fetch_models" in note


def test_only_a_successful_run_replaces_a_model(train):
    train("--method", "tfidf")
    for option, value, cause in [
        ("--method", "magic", "The methods are: ensemble"),
        ("--method", "embeddings", "persense fetch_models"),
        ("--min-words", 5000, "filters leave 0"),
        ("--author", "nobody", "no column"),
    ]:
        with pytest.raises(CommandError, match=cause):
            train(option, value)
        assert TextModel.objects.get().method == "tfidf"
    train("--method", "densities")
    assert TextModel.objects.get().method == "densities"
    with pytest.raises(CommandError, match="The models are: m"):
        run("text_predict", "other", "new.csv", "--text", "text")


def test_fetch_models_names_a_failure_and_goes_on(monkeypatch):
    def fetch(model):
        if model in unreachable:
            raise OSError

    monkeypatch.setattr(pretrained.Pretrained, "fetch", fetch)
    monkeypatch.setattr(ConvertedT5, "fetch", fetch)
    monkeypatch.setattr(pretrained.Pretrained, "extra_installed", True)
    unreachable, notes = [pretrained.MINILM], io.StringIO()
    call_command("fetch_models", stderr=notes)
    assert "Could not fetch Xenova/all-MiniLM-L6-v2" in notes.getvalue()
    assert "spacy/en_core_web_sm is ready" in notes.getvalue()
    unreachable = [pretrained.MINILM, pretrained.SPACY_ENGLISH, FLAN_T5]
    with pytest.raises(CommandError, match="No model could be fetched"):
        call_command("fetch_models", stderr=notes)
