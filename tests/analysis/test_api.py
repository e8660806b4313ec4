import io
import json
import re

import pandas as pd
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client
from django.urls import reverse

from analysis.text.answers import add_simulated_writing
from surveys.accounts.tokens import create_token
from surveys.fieldwork.simulation import add_simulated
from surveys.models import TextSample


def client_for(user):
    return Client(headers={"Authorization": f"Bearer {create_token(user=user, name='Tests')}"})


@pytest.fixture
def api(owner):
    return client_for(owner)


def post(api, path, **body):
    return api.post(f"/api/{path}", body, content_type="application/json")


def test_a_script_trains_reads_results_fuses_and_predicts(api, study, run_jobs):
    add_simulated(study=study, people=60)
    assert post(api, "studies/s/training", models="live").json()["is_active"]
    run_jobs("live.")
    status = api.get("/api/studies/s/training").json()
    assert status["live"]["people"] == api.get("/api/studies/s").json()["analysed"]

    results = json.loads(api.get("/api/studies/s/tables/results").getvalue())
    assert (len(results), {row["simulated"] for row in results}) == (67, {True})
    table = api.get("/api/studies/s/tables/responses?format=csv").getvalue()
    people = pd.read_csv(io.BytesIO(table)).filter(regex=r"^neo_\w\d+$").head(2).to_dict("records")
    people[1]["neo_E1"] = None
    predicted = pd.DataFrame(post(api, "studies/s/predictions", people=people).json())
    totals = predicted.groupby(["row", "question"])["probability"].sum()
    assert totals.tolist() == pytest.approx([1] * 2 * 67)

    people[1]["neo_E1"] = 9
    refused = post(api, "studies/s/predictions", people=people)
    assert refused.status_code == 400
    assert re.search("Row 2.*neo_E1.*9", refused.json()["detail"])

    assert post(api, "studies/s/fusions", question="backyard", groups="1+2").status_code == 201
    assert study.fusions.get().groups[0]["codes"] == [1, 2]


def test_a_new_study_belongs_to_its_maker(api, study, member):
    assert post(api, "studies", slug="mine", open=True).json()["state"] == "open"
    assert "taken" in post(api, "studies", slug="mine").json()["detail"]
    assert [one["slug"] for one in api.get("/api/studies").json()] == ["mine", "s"]
    assert [one["slug"] for one in client_for(member(study)).get("/api/studies").json()] == ["s"]


def test_a_token_is_shown_once_and_stops_working_when_revoked(owner_client, owner):
    page = owner_client.post(reverse("tokens"), {"name": "R"}, follow=True)
    token = re.search(r"persense_[\w-]+", page.text)[0]
    assert token not in owner_client.get(reverse("tokens")).text
    assert token not in str(owner.api_tokens.values())

    def status():
        return (
            Client().get("/api/studies", headers={"Authorization": f"Bearer {token}"}).status_code
        )

    assert status() == 200
    owner_client.post(reverse("revoke_token", args=[owner.api_tokens.get().pk]))
    assert status() == 401


def test_neither_a_cookie_nor_a_disabled_account_opens_the_api(owner_client, api, owner):
    assert owner_client.get("/api/studies").status_code == 401
    owner.is_active = False
    owner.save()
    assert api.get("/api/studies").status_code == 401


def test_the_schema_names_the_tables(client):
    schema = client.get("/api/openapi.json").json()
    parameters = schema["paths"]["/api/studies/{slug}/tables/{table}"]["get"]["parameters"]
    assert (
        "responses" in next(one for one in parameters if one["name"] == "table")["schema"]["enum"]
    )


def test_a_text_model_is_trained_from_a_study_and_from_a_file(api, study, run_jobs, member):
    add_simulated(study=study, people=60, careless=0)
    add_simulated_writing(study=study)
    texts = list(TextSample.objects.values_list("text", flat=True))
    table = pd.DataFrame({"essay": texts, "calm": ["y", "n"] * 30}).to_csv(index=False)
    upload = {"file": SimpleUploadedFile("essays.csv", table.encode()), "name": "Mine"}
    mine = api.post("/api/text-uploads", upload | {"text": "essay", "labels": "calm"}).json()
    ours = post(api, "text-models", name="Ours", study="s", method="tfidf").json()
    assert (ours["state"], ours["simulated"], mine["study"]) == ("queued", True, None)
    run_jobs("text_training.train")

    figures = api.get(f"/api/text-models/{mine['id']}").json()["figures"]
    assert [(row["label"], row["baseline_accuracy"]) for row in figures] == [("calm", 0.5)]
    rows = post(api, f"text-models/{ours['id']}/estimates", texts=[texts[0], "Hi"]).json()
    assert all(row["low"] < row["estimate"] < row["high"] for row in rows[:5])
    assert all(row["reason"] and row["estimate"] is None for row in rows[5:])
    colleague = client_for(member(study))
    assert [one["name"] for one in colleague.get("/api/text-models").json()] == ["Ours"]


def test_a_slow_text_method_is_left_to_a_worker(api, study, run_jobs, member):
    add_simulated(study=study, people=30, careless=0)
    add_simulated_writing(study=study)
    model = post(api, "text-models", name="Slow", study="s", method="adjectives_knn").json()
    address, texts = f"text-models/{model['id']}/estimates", [TextSample.objects.first().text]
    assert "not been trained" in post(api, address, texts=texts).json()["detail"]
    run_jobs("text_training.train")

    queued = post(api, address, texts=texts)
    assert (queued.status_code, queued.json()["estimates"]) == (202, None)
    run_jobs("text_estimating")
    batch = f"/api/{address}/{queued.json()['number']}"
    done = api.get(batch).json()
    assert done["state"] == "done"
    assert [row["low"] < row["estimate"] < row["high"] for row in done["estimates"]] == [True] * 5
    assert client_for(member(study)).get(batch).status_code == 404


def test_acts_are_judged(api):
    acts = ["kept a promise", "did not keep a promise"]
    verdicts = [row["verdict"] for row in post(api, "praise", acts=acts).json()]
    assert verdicts == ["praiseworthy", "not praiseworthy"]
    assert "no corpus" in post(api, "praise", acts=acts, corpus="blogs").json()["detail"]
