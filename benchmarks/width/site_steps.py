"""What is done outside a study's pages: by participants, with texts and acts, and in accounts."""

from functools import partial
from typing import Any

import pandas as pd
from django.conf import settings
from django.contrib.auth.models import User

from analysis.core.text.methods import DEFAULT_METHOD
from analysis.jobs import kinds
from analysis.models.praise import ActList, Corpus
from analysis.models.text import TextBatch, TextModel
from benchmarks.width.pages import EMAIL
from benchmarks.width.steps import Step, download, form, latest, page, upload
from benchmarks.width.study_steps import study
from surveys.accounts.services import ensure_user, set_password_path
from surveys.accounts.teams import invite
from surveys.models import ApiToken, AuditEvent, MemberRole, Response, Study, Version
from tests.support import PASSWORD

MODEL, LIST = {"pk": latest(TextModel)}, {"pk": latest(ActList)}
NEW_PASSWORD = {"new_password1": PASSWORD, "new_password2": PASSWORD}


def column(file: str, name: str, most: int) -> list[str]:
    return pd.read_csv(settings.DATA_DIR / file)[name][:most].tolist()


def a_token(status: str) -> dict[str, Any]:
    people = Response.objects.filter(status=status).exclude(token=None)
    return {"token": lambda: people.filter(study=study()).latest("id").token}


def an_invitation() -> str:
    inviter = User.objects.get(username=EMAIL)
    sent = invite(study=study(), email="guest@example.org", role=MemberRole.VIEWER, user=inviter)
    return sent.path.split("/")[3]


def of_password_link(part: int) -> str:
    return set_password_path(ensure_user(email="reset@example.org")).split("/")[part]


ENDED, PART_WAY = a_token("complete"), a_token("partial")
TEST_LINK = {"key": lambda: study().test_key}
CONSENT = {"consent": "yes"}
# The pages of questions, their autosave and the results are in `pages.taking_part`.
TAKING = [
    page("participant: test link", "/s/<slug>/test/<key>/", at=TEST_LINK, by="tester"),
    form("participant: test consent", "/s/<slug>/test/<key>/", CONSENT, at=TEST_LINK, by="tester"),
    form("participant: consent", "/s/<slug>/", CONSENT, by="participant"),
    Step("participant: private link", "/r/<token>/", at=PART_WAY, by="participant"),
    page("participant: continue later", "/r/<token>/later/", at=PART_WAY, by="participant"),
    Step("participant: clear the computer", "/r/<token>/clear/", {}, at=PART_WAY, by="participant"),
    download("participant: own answers", "/r/<token>/answers.csv", at=ENDED, by="participant"),
    page("participant: write more", "/r/<token>/writing/", at=ENDED, by="participant"),
    Step(
        "participant: send a text",
        "/r/<token>/writing/",
        {"0-text": "More."},
        at=ENDED,
        by="participant",
    ),
    page("participant: withdrawal", "/r/<token>/withdraw/", at=ENDED, by="participant"),
    Step("participant: withdraw", "/r/<token>/withdraw/", {}, at=ENDED, by="participant"),
]
TEXT = {"text": partial(column, "texts.csv", "text", 1)}
TRAINING = {"name": "page", "method": DEFAULT_METHOD, "folds": 10}
TEXTS = [
    Step(
        "train on texts",
        "/text/new/file/",
        TRAINING | {"text": "text", "labels": "O:N", "file": upload("texts.csv")},
        starts=[kinds.TRAIN_TEXT],
    ),
    *(
        page(f"text: {name}", f"/text/<pk>/{name}/", at=MODEL)
        for name in ("estimate", "accuracy", "adjectives")
    ),
    Step("estimate from a text", "/text/<pk>/estimate/", TEXT, 200, MODEL),
    Step(
        "estimate from a file",
        "/text/<pk>/estimate/",
        {"file": upload("texts.csv"), "column": "text"},
        at=MODEL,
        starts=[kinds.ESTIMATE_TEXTS],
    ),
    page(
        "text: a file's estimates",
        "/text/<pk>/estimate/<number>/",
        at=MODEL | {"number": latest(TextBatch)},
    ),
    Step(
        "compare text methods",
        "/text/<pk>/accuracy/",
        {"families": "reduction"},
        at=MODEL,
        starts=[kinds.COMPARE_TEXT],
    ),
    Step("retrain a text model", "/text/<pk>/retrain/", {}, at=MODEL),
    Step("find descriptors", "/text/descriptors/", TEXT, 200),
]
# Only some people write, as many as there are texts in the file.
TEXTS_OF_A_STUDY = [
    Step(
        "train on a study's texts",
        "/text/new/study/",
        TRAINING | {"study": lambda: study().pk},
        starts=[kinds.TRAIN_TEXT],
    ),
    page("text: answers", "/text/<pk>/answers/", at=MODEL),
    Step("answers from a text", "/text/<pk>/answers/", TEXT, 200, MODEL),
    Step("delete a text model", "/text/<pk>/delete/", {}, at=MODEL),
]
LABELLED = {"file": upload("acts.csv"), "act": "act", "label": "label"}
PRAISE = [
    Step(
        "add a corpus",
        "/praise/corpora/",
        {"name": "c", "file": upload("corpus.txt")},
        starts=[kinds.INDEX_CORPUS],
    ),
    Step("add a lexicon", "/praise/lexicons/", {"name": "l", "file": upload("lexicon.csv")}),
    Step(
        "refit the judge", "/praise/judges/", LABELLED | {"name": "j"}, starts=[kinds.REFIT_JUDGE]
    ),
    download(
        "judge an act", "/praise/?act=help+a+neighbour&corpus=<pk>", at={"pk": latest(Corpus)}
    ),
    Step("judge a list", "/praise/lists/", {"file": upload("acts.csv")}, starts=[kinds.JUDGE_LIST]),
    page("praise: a list", "/praise/lists/<pk>/", at=LIST),
    download("download verdicts", "/praise/lists/<pk>/verdicts.csv", at=LIST),
    Step("make survey questions of it", "/praise/lists/<pk>/", {}, at=LIST),
    Step(
        "delete a corpus",
        "/praise/<kind>/<pk>/delete/",
        {},
        at={"kind": "corpora", "pk": latest(Corpus)},
        starts=[kinds.CLEAR_CORPUS],
    ),
]
PLAIN_PAGES = [
    *(
        page(address, address)
        for address in (
            *("/", "/new-study/", "/import/", "/import-bundle/"),
            *("/text/", "/text/new/file/", "/text/new/study/", "/text/descriptors/"),
            *("/praise/", "/praise/lists/", "/praise/corpora/", "/praise/lexicons/"),
            *("/praise/judges/", "/accounts/me/", "/accounts/me/delete/", "/accounts/me/tokens/"),
            *("/accounts/login/", "/accounts/forgot/"),
        )
    ),
    # No worker is running.
    page("/health/", "/health/", status=503),
]
ADMIN_ROWS = {
    f"/admin/{model._meta.app_label}/{model._meta.model_name}/": {"object_id": latest(model)}
    for model in (Study, Version, Response, AuditEvent, User)
}
ADMIN = [
    *(page(address, address) for address in ADMIN_ROWS),
    *(page(f"{a}N/", f"{a}<object_id>/change/", at=row) for a, row in ADMIN_ROWS.items()),
    Step(
        "admin: export responses",
        "/admin/surveys/response/",
        {"action": "export_responses", "_selected_action": 1, "select_across": 1},
        200,
    ),
]
LINK = {"uidb64": partial(of_password_link, 3), "token": partial(of_password_link, 4)}
SET_PASSWORD, INVITATION = (
    "/accounts/set-password/<uidb64>/<token>/",
    "/accounts/invitation/<token>/",
)
ACCOUNTS = [
    Step("make an API token", "/accounts/me/tokens/", {"name": "page"}),
    Step("revoke it", "/accounts/me/tokens/<pk>/revoke/", {}, at={"pk": latest(ApiToken)}),
    Step("choose a language", "/accounts/language/", {"language": "en"}),
    Step("forgot the password", "/accounts/forgot/", {"email": EMAIL}, 200, by="stranger"),
    Step("open a password link", SET_PASSWORD, at=LINK, by="stranger"),
    Step(
        "set a password",
        SET_PASSWORD,
        NEW_PASSWORD,
        at=LINK | {"token": "set-password"},
        by="stranger",
    ),
    page("an invitation", INVITATION, at={"token": an_invitation}, by="guest"),
    Step("accept it", INVITATION, NEW_PASSWORD, at={"token": an_invitation}, by="guest"),
    Step("sign out", "/accounts/logout/", {}, by="guest"),
    Step(
        "sign in",
        "/accounts/login/",
        {"username": "guest@example.org", "password": PASSWORD},
        by="guest",
    ),
    Step(
        "change the password",
        "/accounts/me/",
        NEW_PASSWORD | {"old_password": PASSWORD},
        by="guest",
    ),
    Step("delete an account", "/accounts/me/delete/", {"password": PASSWORD}, by="guest"),
]
