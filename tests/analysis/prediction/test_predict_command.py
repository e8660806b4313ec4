import io

import numpy as np
import pandas as pd
import pytest
from django.core.management import CommandError, call_command

from tests.analysis.prediction.people import driven_by, sample

ITEMS = [f"I{number}" for number in range(12)]


def run(*arguments):
    out = io.StringIO()
    call_command(*map(str, arguments), stdout=out, stderr=io.StringIO())
    return out.getvalue()


@pytest.fixture
def table(db, tmp_path):
    """Imported but never trained. Nobody chose 1 on I0, and 0 means no answer."""
    items, traits, rng = sample(120)
    table = pd.DataFrame(items.astype(int), columns=ITEMS)
    table["I0"] = table["I0"].clip(2)
    table.loc[3, "I1"] = 0
    table["mood, 100%"] = 10 * driven_by(traits[:, 0], 0.8, rng)
    table["pet"] = rng.choice(["cat", "=dog", "Prefer not to say"], 120)
    table["rare"] = ["x", "y", "y"] + [""] * 117
    table.to_csv(tmp_path / "study.csv", index=False)
    options = ["--items", "I0:I11", "--questions", "mood, 100%:rare", "--missing", "0"]
    run("import_responses", tmp_path / "study.csv", "--study", "s", *options)
    return table


@pytest.fixture
def predict(tmp_path):
    def predict(table, *options, **saving):
        table.to_csv(tmp_path / "new.csv", index=False, **saving)
        printed = run("predict", "s", tmp_path / "new.csv", *options)
        return pd.read_csv(io.StringIO(printed), dtype={"option": str})

    return predict


def test_every_option_seen_gets_a_probability_even_after_a_fusion(table, predict):
    run("fuse", "s", "mood, 100%", "10+20")
    new = pd.DataFrame([[1] * 12, [5] * 12, [0] * 6 + [""] * 5 + [3]], columns=ITEMS)
    result = predict(new)
    assert list(result.columns) == ["row", "question", "option", "probability"]
    assert result.query("row == 1").groupby("question")["option"].agg(set).to_dict() == {
        "mood, 100%": {"10", "20", "30", "40", "50"},
        "pet": {"cat", "'=dog", "Prefer not to say"},
        "rare": {"x", "y"},
    }
    assert result.groupby(["row", "question"])["probability"].sum().tolist() == pytest.approx(
        [1] * 9
    )
    assert result["probability"].min() > 0
    low, high, unknown = result.query("option == '50'")["probability"]
    assert low < unknown < high
    assert result.query("option == 'y'")["probability"].tolist() == pytest.approx([2.5 / 4] * 3)


def test_the_way_a_file_is_saved_makes_no_difference(table, predict):
    people = table[ITEMS].head(5)
    untidy = people[ITEMS[::-1]].astype(float).rename(columns=str.lower).assign(note="hello")
    assert predict(untidy, sep=";", decimal=",", encoding="utf-16").equals(predict(people))


def test_a_point_of_the_scale_that_nobody_had_chosen_counts(table, predict):
    people = pd.DataFrame(np.full((3, 12), 3), columns=ITEMS).assign(I0=[1, 2, 0])
    one, two, missing = predict(people).query("option == '50'")["probability"]
    assert one < two < missing


def test_bad_files_are_refused_with_the_cause(table, predict):
    people = table[ITEMS].head(2)
    with pytest.raises(CommandError, match="lacks 1 of the study's 12 item columns: I4"):
        predict(people.drop(columns="I4"))
    with pytest.raises(CommandError, match=r"Row 3, column I2 holds 9.*--missing 9"):
        predict(people.assign(I2=[1, 9]))
    assert predict(people.assign(I2=9), "--missing", "9").equals(predict(people.assign(I2="")))


def test_blank_rows_are_counted_and_ids_stay_with_their_people(table, tmp_path):
    def line(person, answer):
        return ",".join([person, *[answer] * 12])

    def predicted(*lines):
        (tmp_path / "new.csv").write_text("\n".join(lines))
        printed = run("predict", "s", tmp_path / "new.csv", "--id", "who")
        return pd.read_csv(io.StringIO(printed), dtype={"id": str})

    header, people = ",".join(["Who", *ITEMS]), [line("007", "2"), line('"=5%, d"', "5")]
    clean = predicted(header, *people)
    untidy = predicted("Wave 2", "", header, "", people[0], line("", ""), "", people[1], "")
    assert dict(zip(clean["row"], clean["id"], strict=True)) == {1: "007", 2: "'=5%, d"}
    assert untidy.equals(clean.replace({"row": {1: 2, 2: 5}}))
    with pytest.raises(CommandError, match="There is no column 'who'"):
        predicted(header.replace("Who", "name"), *people)
