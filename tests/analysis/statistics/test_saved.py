"""The pages, commands and API, and what "planned" means in all of them."""

import io
import re
from datetime import timedelta

import pandas as pd
import pytest
from django.core.management import CommandError, call_command
from django.test import Client
from django.utils import timezone

from analysis.core.inference.specification import Specification
from analysis.exports.bundle_reading import import_bundle
from analysis.exports.bundle_writing import export_bundle
from analysis.exports.replication_scripts import Scripts, subgroups_table
from analysis.exports.services import export_table
from analysis.exports.table import Choices
from analysis.jobs import debounce, summaries, waiting
from analysis.quality.exclusions import review, set_rules
from analysis.statistics import queries
from analysis.statistics.plan import write_plan
from analysis.statistics.services import save_analysis
from analysis.training.services import train_now
from surveys.accounts.tokens import create_token
from surveys.core.careless.rules import Rules
from surveys.core.subgroups import read_subgroup
from surveys.fieldwork.simulation import add_simulated
from surveys.studies import audit
from surveys.studies.erasing import erase_person
from surveys.studies.queries import current_scoring
from surveys.studies.scoring import store_scoring
from tests.analysis.statistics.trial import TRIAL, add_people, trial_columns, trial_study

PAGES = "/studies/trial/statistics/"
MODEL = {"outcome": "risk", "step1": ["age", "gender"], "step2": ["E", "frame"]}
MODEL |= {"predictor1": "E", "moderator1": "frame", "subgroup": "age >= 20"}
SIMPLE = {"outcome": "risk", "step1": ["E"]}


@pytest.fixture
def trial(owner):
    return trial_study(owner)


def save(client, query, name="H1"):
    form = client.get(f"{PAGES}regression/", query).context["save_form"]
    return client.post(f"{PAGES}saved/", form.initial | {"name": name}, follow=True)


def command(*arguments):
    call_command(*arguments, stdout=(printed := io.StringIO()), stderr=io.StringIO())
    return printed.getvalue()


def api_of(user):
    client = Client(headers={"Authorization": f"Bearer {create_token(user=user, name='t')}"})
    return lambda method, path, body=None: getattr(client, method)(
        f"/api/studies/trial/{path}", body, content_type="application/json"
    )


def test_the_page_the_command_and_the_api_give_the_same_figures(trial, owner, owner_client):
    steps = ["--step", "age,gender", "--step", "E,Frame", "--interaction", "E:frame"]
    printed = command("regress", "trial", "--outcome", "risk", *steps, "--subgroup", "age >= 20")
    assert printed.startswith("step,term,b,se,beta,p,low,high,r2,delta_r2,n,")
    download = owner_client.get(f"{PAGES}regression/", MODEL | {"csv": 1})
    assert download.content.decode("utf-8-sig").split() == printed.split()
    method = {"kind": "regression", "outcome": "risk", "interactions": [["E", "frame"]]}
    method["steps"] = [MODEL["step1"], MODEL["step2"]]
    reply = api_of(owner)("post", "statistics", {"method": method, "subgroup": "age >= 20"}).json()
    pd.testing.assert_frame_equal(pd.DataFrame(reply["records"]), pd.read_csv(io.StringIO(printed)))
    assert trial.responses.filter(included=True).count() == 200


def test_the_exported_tables_agree_with_the_scores(trial):
    def table(name):
        content = export_table(study=trial, name=name, choices=Choices()).content
        return pd.read_csv(io.BytesIO(b"".join(content)))

    people = pd.DataFrame(trial_columns())[["age", "risk"]].assign(E=table("scores")["E"])
    described = table("descriptives").set_index("variable")
    assert described["sd"].to_dict() == pytest.approx(people.std().to_dict())
    pairs = table("correlations")
    assert pairs["r"].tolist() == pytest.approx(
        [people[a].corr(people[b]) for a, b in pairs[["x", "y"]].values]
    )
    assert pd.read_csv(io.StringIO(command("correlate", "trial")))["r"].equals(pairs["r"])


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("regress --outcome risk --step agee", "Did you mean 'age'. The study has"),
        ("regress --outcome risk --step risk", "is the outcome"),
        ("regress --outcome risk --step E --interaction E", "like A:B"),
        ("compare --outcome E --groups risk", "makes 200 groups"),
        ("correlate --variables E,gender", "have no order"),
        ("describe --subgroup age>", "not a condition"),
        ("analyses --run 7", "no analysis 7"),
    ],
)
def test_a_command_says_what_is_wrong(trial, arguments, cause):
    name, *options = arguments.split()
    with pytest.raises(CommandError, match=cause):
        command(name, "trial", *options)


def test_a_cell_of_table_one_leads_to_its_scatter_plot(trial, owner_client):
    (_, rows), *_ = owner_client.get(f"{PAGES}correlations/?subgroup=age>30").context["tables"]
    link = rows[2][-2]
    plot = owner_client.get(link.url).context["result"]
    assert (plot.records[0]["x"], plot.records[0]["y"]) == ("E", "risk")
    assert link.text.startswith(plot.tables[0].rows[0][2])
    assert sum(dot[2] for dot in plot.charts[0].rows) == (trial_columns()["age"] > 30).sum()


def test_a_plan_can_change_until_a_real_person_starts_and_never_after(owner, owner_client):
    study = trial_study(owner, people=0)
    first = save(owner_client, SIMPLE).context["saved"]
    add_simulated(study=study, people=20, seed=0, user=owner)
    page = save(owner_client, MODEL | {"replacing": first.pk})
    planned = study.analyses.get()
    assert (planned.planned, planned.asked.subgroup.key) == (True, "age")
    # Its form gives back the same analysis.
    assert owner_client.get(page.context["change_url"]).context["form"].asked == planned.asked

    stale = owner_client.get(f"{PAGES}regression/", SIMPLE | {"replacing": first.pk})
    add_people(study, trial_columns(1))
    owner_client.post(f"{PAGES}saved/", stale.context["save_form"].initial | {"name": "Later"})
    assert "stays with the study" in owner_client.post(page.request["PATH_INFO"], follow=True).text
    erase_person(study=study, number=study.responses.latest("id").pk, user=owner)
    assert api_of(owner)("delete", f"analyses/{first.pk}").status_code == 400
    kept, later = study.analyses.all()
    assert (kept.asked, kept.planned, later.planned) == (planned.asked, True, False)

    plan = owner_client.get(f"{PAGES}saved/plan/").text
    assert "Step 3: E × frame. Entered as categories: gender and frame." in plan
    assert "Only people for whom age is at least 20." in plan
    assert "The mean of e1, e2, e3" in plan
    assert "Later" not in plan
    command("analyses", "trial", "--delete", str(later.pk))
    assert study.analyses.count() == 1


def test_a_planned_analysis_says_when_its_scale_was_changed(owner, owner_client):
    study = trial_study(owner, people=0)
    command("regress", "trial", "--outcome", "risk", "--step", "E", "--save", "Of E")
    command("compare", "trial", "--outcome", "risk", "--groups", "frame", "--save", "Of frame")
    add_people(study, trial_columns(), source="imported")
    audit.record(study=study, user=owner, action="import")
    scoring = current_scoring(study)
    shorter = scoring.replace(scales=[scoring.scales[0].replace(items=["e1", "e2"])])
    store_scoring(study=study, scoring=shorter, user=owner)
    pages = (owner_client.get(f"{PAGES}saved/{one.pk}/").text for one in study.analyses.all())
    assert ["departs from the plan" in page for page in pages] == [True, False]


def test_a_planned_analysis_says_when_the_exclusion_rules_were_changed(owner, owner_client):
    study = trial_study(owner, people=0)
    command("regress", "trial", "--outcome", "risk", "--step", "E", "--save", "Of E")
    set_rules(study=study, rules=Rules(duplicates=True), user=owner)
    add_people(study, trial_columns(40), source="imported")
    audit.record(study=study, user=owner, action="import")
    pages = [f"{PAGES}saved/{study.analyses.get().pk}/", f"{PAGES}saved/plan/"]
    assert not any("changed after" in owner_client.get(page).text for page in pages)
    set_rules(study=study, rules=Rules(), user=owner)
    assert all("changed after" in owner_client.get(page).text for page in pages)


def test_a_planned_analysis_says_when_someone_was_excluded_by_hand(owner, owner_client):
    study = trial_study(owner, people=0)
    command("regress", "trial", "--outcome", "risk", "--step", "E", "--save", "Of E")
    add_people(study, trial_columns(40), source="imported")
    page, ids = f"{PAGES}saved/{study.analyses.get().pk}/", [study.responses.first().pk]
    for decision, departs in [("include", False), ("exclude", True), ("", False)]:
        review(study=study, response_ids=ids, decision=decision, user=owner)
        assert ("departs from the plan: a reviewer" in owner_client.get(page).text) == departs


def test_the_plan_lists_the_rules_on_answers(owner):
    study = trial_study(owner, people=0)
    command("regress", "trial", "--outcome", "risk", "--step", "E", "--save", "Of E")
    set_rules(study=study, rules=Rules(answers=[read_subgroup("age < 18", TRIAL)]), user=owner)
    assert re.search(r"^- .*Age.* 18$", write_plan(study), re.MULTILINE | re.IGNORECASE)


def test_a_change_from_a_stale_page_does_not_overwrite_a_colleagues(trial, owner_client):
    save(owner_client, SIMPLE)
    changing = {"replacing": trial.analyses.get().pk}
    stale = owner_client.get(f"{PAGES}regression/", MODEL | changing).context["save_form"].initial
    save(owner_client, SIMPLE | changing | {"step1": "age"}, name="Theirs")
    for _twice in range(2):
        owner_client.post(f"{PAGES}saved/", stale)
    assert [one.name for one in trial.analyses.all()] == ["Theirs", "H1"]


def test_an_analysis_whose_scale_has_gone_says_so_everywhere(trial, owner, owner_client):
    save(owner_client, SIMPLE)
    save(owner_client, {"outcome": "risk", "step1": "age", "subgroup": "E > 2"}, name="H2")
    store_scoring(study=trial, scoring=current_scoring(trial).replace(scales=[]), user=owner)
    for saved in trial.analyses.all():
        page = owner_client.get(f"{PAGES}saved/{saved.pk}/", {"docx": 1})
        assert "This study has no" in page.context["result"].obstacle
        assert owner_client.get(page.context["change_url"]).context["form"].errors
        assert "'E'" in api_of(owner)("get", f"analyses/{saved.pk}").json()["result"]["obstacle"]
    assert Scripts(trial).r_script().count("It has no results") == 2
    assert next(subgroups_table(trial).chunks).column_names == ["response_id"]


def test_saved_analyses_travel_in_a_bundle(study, owner):
    asked = Specification(method={"kind": "regression", "outcome": "E", "steps": [["N"]]})
    for _twice in range(2):
        save_analysis(study=study, name="H1", asked=asked, user=owner)
    add_simulated(study=study, people=25, seed=0, user=owner)
    train_now(study=study, models="live")
    copy, _ = import_bundle(file=io.BytesIO(b"".join(export_bundle(study=study).content)))
    saved = copy.analyses.get()
    assert (saved.asked, saved.planned) == (asked, True)
    assert saved.saved_at == study.analyses.get().saved_at
    assert queries.result_of(copy, asked) == queries.result_of(study, asked)


def test_viewers_read_saved_analyses_but_choose_no_subgroup(trial, owner_client, member):
    path, user = save(owner_client, MODEL | {"subgroup": ""}).request["PATH_INFO"], member(trial)
    (viewer := Client()).force_login(user)
    assert "Simple slopes" in viewer.get(path).text
    assert viewer.get(PAGES).context["result"].records[0]["max"] is None
    assert viewer.get(f"{PAGES}?subgroup=age>30").status_code == 403
    body = {"method": {"kind": "sample"}, "subgroup": "age > 30"}
    assert api_of(user)("post", "statistics", body).status_code == 403


def test_a_large_study_is_analysed_by_a_worker_and_never_shows_an_erased_person(
    trial, owner, owner_client, run_jobs, monkeypatch
):
    def people_shown():
        with monkeypatch.context() as patch:
            patch.delattr(queries, "load_dataset")
            result = owner_client.get(f"{PAGES}regression/", SIMPLE).context.get("result")
        return result and result.n

    monkeypatch.setattr(debounce, "LARGE_STUDY", 100)
    monkeypatch.setattr(waiting, "has_bulk_worker", lambda: True)
    assert people_shown() is None
    run_jobs("summaries.for_page")
    assert people_shown() == 200
    add_people(trial, trial_columns(5))
    assert people_shown() == 200
    run_jobs("summaries.")
    assert people_shown() == 205
    erase_person(study=trial, number=trial.responses.first().pk, user=owner)
    assert people_shown() is None
    trial.summaries.update(created_at=timezone.now() - timedelta(days=1))
    run_jobs("summaries.")
    assert people_shown() == 204


def test_only_the_latest_results_are_kept(trial, owner_client, monkeypatch):
    monkeypatch.setattr(summaries, "MOST_WITH_ARGUMENTS", 2)
    for age in (20, 30, 40):
        owner_client.get(PAGES, {"subgroup": f"age > {age}"})
    kept = trial.summaries.order_by("id").values_list("arguments", flat=True)
    assert [one["specification"]["subgroup"]["value"] for one in kept] == ["30", "40"]
