"""What researchers do in a study: analysing it, designing it and running it."""

from typing import Any

from analysis.jobs import kinds
from analysis.models.imports import Upload
from analysis.viewers.releases import on_hold
from benchmarks.width.measures import SLUG
from benchmarks.width.steps import STUDY, Step, download, form, latest, page, upload
from benchmarks.width.survey import FIRST_QUESTION, survey
from surveys.core.question import Role
from surveys.editor.queries import ready_made
from surveys.models import Picture, Study
from surveys.studies import responses

EDITOR, SCORING = f"{STUDY}/questionnaire", f"{STUDY}/scales/scoring"
QUESTION = {"key": FIRST_QUESTION}
ITEM = survey().with_role(Role.ITEM)[0].key
GROUPS = {
    f"option_{one.code}": 1 + at % 2
    for at, one in enumerate(survey().with_role(Role.QUESTION)[0].options)
}
RULES = {"failed_checks": 2, "longstring": 20}
REGRESSION = '{"method": {"kind": "regression", "outcome": "N", "steps": [["O", "C"], ["E", "A"]]}}'
SCALE = survey().scales[0]


def study() -> Study:
    return Study.objects.get(slug=SLUG)


def a_person() -> int:
    return responses.included(study()).latest("id").pk


def an_analysis() -> int:
    return study().analyses.latest("id").pk


def held() -> str:
    return found.digest if (found := on_hold(study())) else ""


def an_upload() -> Any:
    return Upload.objects.latest("created_at").pk


def in_outline(name: str, **data: Any) -> Step:
    return form(name, f"{EDITOR}/", data)


# These come first, while every result is up to date.
VIEWING = [
    download("a viewer's first page", f"{STUDY}/", by="viewer", starts=[kinds.KEEP_REPORT]),
    download("a viewer's report", f"{STUDY}/exports/report/kept/", by="viewer"),
    Step("make a bundle", f"{STUDY}/exports/bundle/", {}, 200, saved_as="bundle.zip"),
]
ANALYSING = [
    Step(
        "save an analysis", f"{STUDY}/statistics/saved/", {"name": "H", "specification": REGRESSION}
    ),
    download("export responses", f"{STUDY}/exports/table/?table=responses"),
    download("report", f"{STUDY}/exports/report/"),
    download("report for Word", f"{STUDY}/exports/report/?format=docx"),
    download("a regression", f"{STUDY}/statistics/regression/?outcome=N&step1=O&step1=C&step2=E"),
    download("a comparison", f"{STUDY}/statistics/comparison/?outcome=N&groups=<key>", at=QUESTION),
    download("a scatter plot", f"{STUDY}/statistics/correlations/pair/?x=O&y=N"),
    Step(
        "delete an analysis",
        f"{STUDY}/statistics/saved/<analysis_id>/",
        {},
        at={"analysis_id": an_analysis},
    ),
    Step("preview a fusion", f"{STUDY}/fusions/preview/<key>", GROUPS, 200, QUESTION),
    Step("suggest fusions", f"{STUDY}/fusions/suggestions/<key>", {}, 200, QUESTION),
    Step(
        "predict from a file",
        f"{STUDY}/explorer/file/",
        {"file": upload("items.csv"), "download": ""},
        200,
    ),
    Step("preview rules", f"{STUDY}/quality/rules/", RULES, 200),
    Step("apply rules", f"{STUDY}/quality/rules/", RULES | {"apply": ""}),
    Step(
        "exclude a person", f"{STUDY}/quality/review/", {"decision": "exclude", "people": a_person}
    ),
    Step(
        "hand a person back to the rules",
        f"{STUDY}/quality/review/<response_id>/",
        {"decision": "undo", "people": a_person},
        at={"response_id": a_person},
    ),
    Step("release results to viewers", f"{STUDY}/settings/team/viewers/", {"held": held}),
    Step("payment list", f"{STUDY}/quality/payment/", {"everyone": ""}, 200),
    Step("save a fusion", f"{STUDY}/fusions/question/<key>", GROUPS, at=QUESTION),
    Step("undo a fusion", f"{STUDY}/fusions/restore/<key>", {}, at=QUESTION),
    Step("save the paper's fusions", f"{STUDY}/fusions/", {}),
    Step("start training", f"{STUDY}/training/", {}, starts=[kinds.PLAN_GRID]),
    Step("cancel training", f"{STUDY}/training/", {"cancel": ""}),
]
IMPORTING = [
    Step(
        "upload a file", "/import/", {"file": upload("answers.csv")}, starts=[kinds.PREVIEW_UPLOAD]
    ),
    page("import: progress", "/import/<upload_id>/progress/", at={"upload_id": an_upload}),
    page("import: preview", "/import/<upload_id>/", at={"upload_id": an_upload}),
    form(
        "confirm an import",
        "/import/<upload_id>/",
        {},
        at={"upload_id": an_upload},
        starts=[kinds.IMPORT_UPLOAD],
    ),
    Step("upload more people", f"{STUDY}/exports/import/", {"file": upload("answers.csv")}),
    Step("discard an upload", "/import/<upload_id>/discard/", {}, at={"upload_id": an_upload}),
    Step("open a bundle", "/import-bundle/", {"file": upload("bundle.zip"), "slug": "again"}),
]
SCORING_STEPS = [
    page("scoring: a scale", f"{SCORING}/scale/?key={SCALE.key}"),
    page("scoring: an item", f"{SCORING}/question/?key={ITEM}"),
    form("reverse no item of a scale", f"{SCORING}/scale/?key={SCALE.key}", {"reversed": []}),
    form(
        "rescore a question", f"{SCORING}/question/?key={FIRST_QUESTION}", {"purpose": "background"}
    ),
    form("delete a scale", f"{SCORING}/scale/?key={SCALE.key}", {"delete": ""}),
    form(
        "restore a scoring", f"{SCORING}/", {"version": lambda: study().scorings.earliest("id").pk}
    ),
]
EDITING = [
    page("editor: a question", f"{EDITOR}/question/?key={FIRST_QUESTION}"),
    form("reword a question", f"{EDITOR}/question/?key={FIRST_QUESTION}", {"text": "Which?"}),
    form("add a question", f"{EDITOR}/question/?kind=short_text", {"text": "Why?", "key": "why"}),
    Step(
        "preview a question",
        f"{EDITOR}/question/preview/",
        {"seen": "new", "kind": "short_text", "role": "text", "text": "How?"},
        200,
    ),
    Step(
        "paste questions",
        f"{EDITOR}/paste/",
        {"shape": "statements", "pasted": "Am calm.\nAm busy.", "labels": "No\nYes"},
    ),
    Step(
        "add a ready-made question",
        f"{EDITOR}/ready-made/",
        {"keys": ready_made().questions[-1].key},
    ),
    *(form("add a section", f"{EDITOR}/section/", {"key": key}) for key in ("one", "two")),
    in_outline("move a question", move="", selected="why", section="one"),
    in_outline("drag a question", dragged="why", into="two"),
    in_outline("duplicate a question", duplicate="", selected="why"),
    in_outline("require a question", switch="require", selected="why"),
    in_outline("drop a question", drop="", selected="why"),
    in_outline("undo an edit", undo=""),
    in_outline("duplicate a section", duplicate_section="two"),
    in_outline("move a section", move_section="two/one"),
    in_outline("drop a section", drop_section="one"),
    form("add a randomiser", f"{EDITOR}/randomiser/", {"section-0": "arm", "section-1": "arm"}),
    form("change the wording", f"{EDITOR}/wording/", {"title": "Wide"}),
    form("save the phrases", f"{EDITOR}/phrases/", {}),
    Step("add a picture", f"{EDITOR}/pictures/", {"file": upload("picture.png"), "alt": "Noise"}),
    page("participant: a picture", "/r/picture/<key>", at={"key": latest(Picture, "key")}),
    Step("delete a picture", f"{EDITOR}/pictures/", {"delete": latest(Picture, "key")}),
    form("save the questionnaire's file", f"{EDITOR}/file/", {"file": upload("survey.toml")}),
    form("change the debrief", f"{EDITOR}/wording/", {"debrief": "Thank you."}),
    download("review a draft", f"{EDITOR}/versions/"),
    form("publish a version", f"{EDITOR}/versions/", {}),
]
NEW, BLANK = {"slug": "new"}, {"slug": "blank"}
STARTING = [
    Step("create a study", "/new-study/", NEW | {"name": "New", "template": "persense"}),
    Step("create a blank study", "/new-study/", BLANK | {"name": "Blank", "template": "blank"}),
    Step("add an inventory", f"{EDITOR}/inventory/", {"inventory": "ipip-markers-50"}, at=BLANK),
    Step("plan a study's size", f"{STUDY}/field/plan/", {"people": 300}, at=NEW),
    Step("lock its rules", f"{STUDY}/quality/rules/lock/", {"lock": ""}, at=NEW),
    Step("simulate 300 people", f"{STUDY}/settings/simulated/", {"people": 300}, at=NEW),
    Step("remove them", f"{STUDY}/settings/simulated/", {"remove": ""}, at=NEW),
    Step(
        "convert a Qualtrics survey",
        "/new-study/",
        {"name": "Q", "slug": "q", "template": "blank", "file": upload("helping.qsf")},
    ),
    Step("settle notes", f"{EDITOR}/qualtrics/", {"topic": "layout"}, at={"slug": "q"}),
]
COLLEAGUE = {"email": "viewer@example.org", "role": 2}
RUNNING = [
    form("change settings", f"{STUDY}/settings/", {"name": "Wide"}),
    Step("set up recruiting", f"{STUDY}/field/recruit/", {"kind": "prolific", "complete": "C0DE"}),
    Step("new test link", f"{STUDY}/field/recruit/test-link/", {}),
    Step("change a role", f"{STUDY}/settings/team/member/", COLLEAGUE),
    Step("invite someone", f"{STUDY}/settings/team/", COLLEAGUE | {"email": "new@example.org"}),
    Step("find a person", f"{STUDY}/settings/erase/", {"number": a_person}, 200),
    Step("erase a person", f"{STUDY}/settings/erase/", {"number": a_person, "confirmed": ""}),
    Step("purge IDs", f"{STUDY}/field/recruit/purge/", {"confirmed": ""}),
    Step("close the study", f"{STUDY}/field/state/", {"state": "closed"}),
]
DELETING = Step("delete the study", f"{STUDY}/settings/delete/", {"confirmation": SLUG})
