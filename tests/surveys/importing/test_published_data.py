"""Public data sets, as published."""

import io

import numpy as np
import pandas as pd
import pytest
from django.core.management import call_command

from surveys.core.codes import unpack_seconds
from tests.support import shared
from tests.surveys.importing import samples
from tests.surveys.importing.stored import answers, dataset, export, people, rows_of, scores

HEADER = "id,trait,key"


def plain_scores(table, items, ends):
    keyed = pd.DataFrame(
        {key: ends - table[key] if turn else table[key] for key, turn in items.items()}
    )
    return keyed.mean(axis=1).where(keyed.count(axis=1) >= 0.8 * len(items))


def test_grit_is_imported_trained_shown_and_exported_unchanged(bring, admin_client, tmp_path):
    path = shared("grit/data.csv")
    bring(
        path,
        *("--items", "E1:O10", "--inventory", "ipip-markers-50"),
        *("--questions", "GS1:GS12,voted,married", "--missing", "0"),
    )
    keys = list(dataset().questionnaire.positions)
    published = [[row[key].strip("0") for key in keys] for row in rows_of(path, "\t")]
    assert [[row[key] for key in keys] for row in rows_of(export(tmp_path, "data"))] == published
    assert (len(published), len(keys)) == (4270, 64)

    call_command("train", "data", "--models", "live", stdout=io.StringIO(), stderr=io.StringIO())
    results = pd.read_csv(export(tmp_path, "data", "results")).query("model == 'live'")
    assert results["accuracy"].mean() > results["baseline_accuracy"].mean() + 0.03
    assert "4,270" in admin_client.get("/studies/data/").text


def test_a_code_for_the_items_leaves_other_zeros_and_scores_are_right(bring, keys):
    path, turned = shared("grit/data.csv"), {1, 4, 6, 9, 10, 12}
    grit = "".join(f"\nGS{n},Grit,{'-' if n in turned else '+'}" for n in range(1, 13))
    bring(
        path,
        *("--items", "E1:O10", "--inventory", "ipip-markers-50", "--keys", keys(HEADER + grit)),
        *("--questions", "GS1:GS12,VCL1:VCL5", "--missing", "E1:O10,GS1:GS12=0"),
    )
    table = pd.read_csv(path, sep="\t")
    assert answers("VCL1") == table["VCL1"].astype(str).tolist()
    table = table.replace(0, np.nan)
    expected = plain_scores(table, {f"GS{n}": n in turned for n in range(1, 13)}, 6)
    np.testing.assert_allclose(scores("Grit"), expected)
    expected = plain_scores(table, {f"E{n}": n % 2 == 0 for n in range(1, 11)}, 6)
    np.testing.assert_allclose(scores("E"), expected)


def test_six_steps_are_taken_from_the_answers_without_a_question(bring, keys):
    path, turned = shared("bfi/bfi.csv"), {"A1", "C4", "C5", "E1", "E2", "O2", "O5"}
    keyed = {t: {f"{t}{n}": f"{t}{n}" in turned for n in range(1, 6)} for t in "ACENO"}
    lines = (f"\n{item},{t},{'+-'[turn]}" for t in keyed for item, turn in keyed[t].items())
    bring(path, "--items", "A1:O5", "--keys", keys(HEADER + "".join(lines)))
    for trait, items in keyed.items():
        np.testing.assert_allclose(scores(trait), plain_scores(pd.read_csv(path), items, 7))


def test_young_people_keep_their_words_and_their_commas(bring, keys, tmp_path):
    path = shared("young-people/responses.csv")
    own = keys(f"{HEADER}\nDaily events,T,+\nPrioritising workload,T,-")
    bring(
        path,
        "--items",
        "Daily events:Internet usage",
        "--questions",
        "Music:Heights",
        "--keys",
        own,
    )
    items = {"Daily events": False, "Prioritising workload": True}
    np.testing.assert_allclose(scores("T"), plain_scores(pd.read_csv(path), items, 6))
    keys = list(dataset().questionnaire.positions)
    exported, published = rows_of(export(tmp_path, "data")), rows_of(path)
    assert len(keys) == 57 + 67
    assert [[row[k] for k in keys] for row in exported] == [
        [row[k] for k in keys] for row in published
    ]


def test_the_careless_set_is_keyed_and_timed(bring):
    path, keys = shared("careless/responses.csv"), shared("careless/keys.csv")
    bring(path, "--items", "HE01_01:HE01_60", "--keys", keys, "--times", "time_p1:time_p6")
    table, honesty = pd.read_csv(path), pd.read_csv(keys).query("trait == 'H'")
    keyed = np.where(honesty["key"] == "-", 6 - table[honesty["item"]], table[honesty["item"]])
    assert scores("H") == pytest.approx(keyed.mean(axis=1))
    assert unpack_seconds(people()[0].page_seconds)[0] == pytest.approx(table["time_p1"][0] / 1000)
    assert people().filter(included=True).count() == 597


def test_postgresql_stores_the_same(postgres_install, tmp_path):
    (tmp_path / "q.csv").write_text(samples.QUALTRICS.replace("Cat", "a\\b"))
    options = "--items", "Q1_1:Q1_2", "--text", "Q2", "--keep", "RecipientEmail"
    file = str(tmp_path / "q.csv")
    script = (
        "from django.core.management import call_command as run\n"
        f"for _ in 1, 2: run('import_responses', {file!r}, '--study=q', *{options})\n"
        "one = Response.objects.order_by('id')[0]\n"
        "print(Response.objects.count(), list(one.answers), one.finished_at, one.checks,"
        " one.identity.details, one.texts.get().text)"
    )
    assert postgres_install.python(script) == (
        "3 [5, 1, 0] 2024-03-13 14:05:00+00:00 [] {'RecipientEmail': 'ann@example.org'} a\\b"
    )
