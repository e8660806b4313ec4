"""Public data sets, as published."""

import io

import numpy as np
import pandas as pd
import pytest
from django.core.management import call_command

from surveys.core.codes import unpack_seconds
from tests.support import Install, Postgres, shared
from tests.surveys.importing import samples
from tests.surveys.importing.stored import dataset, export, people, rows_of, scores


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


def test_young_people_keep_their_words_and_their_commas(bring, tmp_path):
    path = shared("young-people/responses.csv")
    bring(path, "--items", "Daily events:Internet usage", "--questions", "Music:Heights")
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


def test_postgresql_stores_the_same(tmp_path):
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
    with Postgres() as server, Install(tmp_path / "d", PERSENSE_DATABASE_URL=server.url) as install:
        assert install.python(script) == (
            "3 [4, 1, 0] 2024-03-13 14:05:00+00:00 [] {'RecipientEmail': 'ann@example.org'} a\\b"
        )
