"""Predicting from trait scores alone."""

import io

import numpy as np
import pandas as pd
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import call_command

from analysis.prediction.predicting import profiles_in_file, profiles_in_records
from analysis.prediction.served import Predictor
from surveys.core.errors import InputError
from surveys.core.question import Role
from surveys.studies.queries import pooled_questionnaire


def read(study, text, **options):
    return profiles_in_file(study=study, content=text.encode(), name="f.csv", **options)[0]


def test_exported_scores_are_predicted_as_the_sliders_predict_them(trained, owner_client, tmp_path):
    file, printed = tmp_path / "scores.csv", io.StringIO()
    call_command("export", "s", "--table=scores", "--output", file, stderr=io.StringIO())
    call_command("predict", "s", file, stdout=printed)
    result = pd.read_csv(io.StringIO(printed.getvalue()))
    last = pd.read_csv(file).iloc[-1][list("OCEAN")].astype(float).to_dict()
    expected = np.hstack(
        [each.probabilities[0] for each in Predictor.of(trained).from_traits(last)]
    )
    assert result.query("row == 150")["probability"].tolist() == pytest.approx(expected)
    assert result.query("row == 1")["probability"].tolist() != pytest.approx(expected, abs=0.01)

    upload = {"file": SimpleUploadedFile("scores.csv", file.read_bytes())}
    page = owner_client.post("/studies/s/explorer/file/", upload).text
    assert "The 150 people in scores.csv" in page
    assert "trait scores alone" in page


def test_the_way_scores_are_written_makes_no_difference(study):
    clean = read(study, "O,C,E,A,N\n1.5,2.25,,4,5\n")
    untidy = read(study, "Wave 2\n\nn;a;EXTRAVERSION;c;o\n5;4;-9;2,25;1,5\n", missing=["-9"])
    record = {"O": 1.5, "C": "2.25", "E": None, "A": 4, "N": 5}
    for other in (untidy, profiles_in_records(study=study, records=[record])):
        np.testing.assert_array_equal(other.values, clean.values)
    assert dict(zip(clean.traits, clean.values[0], strict=True))["C"] == 2.25


def test_items_come_first_and_doubtful_scores_are_refused(study):
    items = [item.key for item in pooled_questionnaire(study).with_role(Role.ITEM)]

    def with_items(keys):
        return ",".join([*"OCEAN", *keys]) + "\n" + ",".join("3" * (5 + len(keys)))

    assert read(study, with_items(items)).values.shape == (1, 50)
    for text, problem in (
        (with_items(items[1:]), "lacks 1 of the study's 50 item columns.*without any item"),
        ("O,C,E,A\n3,3,3,3", "lacks 1 of the study's 5 trait columns: N"),
        ("O,C,E,A,N\n3,3,38,3,3", "column E holds 38.*mean of its items, from 1 to 5"),
        ("O,C,E,A,N\n3,3,high,3,3", "a number is needed"),
    ):
        with pytest.raises(InputError, match=problem):
            read(study, text)
