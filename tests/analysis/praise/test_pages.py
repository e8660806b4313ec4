import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client
from django.urls import reverse

from analysis.core.model_names import LIVE
from analysis.core.text import embeddings
from analysis.jobs import runner
from analysis.models import Job, Run
from analysis.models.praise import ActList, Corpus, CorpusFile, PraiseJudge, PraiseLexicon
from surveys.accounts.services import ensure_user
from surveys.core.question import Role
from surveys.editor.services import publish
from surveys.models import MemberRole, Response, Study
from surveys.studies.queries import current_version, pooled_questionnaire
from surveys.studies.revisions import mark_changed

ACTS = "act\nkept a promise\nstole a wallet\nsaw a movie\nrotated the gasket\nkept a promise\n"


@pytest.fixture(autouse=True)
def base_install(monkeypatch):
    monkeypatch.setattr(embeddings, "available", lambda: False)


@pytest.fixture
def upload(owner_client):
    def upload(page, content, file_name="a.csv", **fields):
        file = SimpleUploadedFile(file_name, content.encode())
        reply = owner_client.post(reverse(page), {"file": file, **fields})
        runner.complete(Job.objects.filter(handler__startswith="praise"))
        return reply

    return upload


def test_an_act_is_shown_with_its_sentences_as_text(owner_client, upload):
    upload("praise_corpora", "I kept my promise & was thanked, 1 < 2 > 0.", "a.txt", name="c")
    upload("praise_lexicons", "word,polarity\nthank,negative\n", name="grumpy")
    query = {"act": "keeping promises", "corpus": Corpus.objects.get().pk}
    page = owner_client.get(reverse("praise"), query).text
    assert 'I <strong>kept my promise</strong> &amp; was <mark class="positive">thanked' in page
    assert "1 &lt; 2 &gt; 0" in page
    query["lexicon"] = PraiseLexicon.objects.get().pk
    assert '<mark class="negative">thanked' in owner_client.get(reverse("praise"), query).text


def test_bad_input_is_explained_on_its_page(owner_client, upload):
    assert "needs a corpus" in owner_client.get("/praise/?act=lied&method=corpus").text
    assert "not recognised" in owner_client.get("/praise/?act=zxqvb").text
    assert "no column" in upload("praise_lists", ACTS, column="deed").text
    assert "no column" in upload("praise_lexicons", ACTS, name="l").text
    upload("praise_corpora", "not gzip", "a.txt.gz", name="c")
    assert "Nothing was added" in owner_client.get(reverse("praise_corpora")).text
    upload("praise_judges", "act,label\nlied,bad\n", name="j", act="act", label="label")
    assert "0 good and 1 bad" in owner_client.get(reverse("praise_judges")).text
    assert not any(model.objects.exists() for model in (ActList, PraiseLexicon, PraiseJudge))


def test_nobody_reaches_anothers_things_and_only_admins_the_command_lines(client, upload, study):
    upload("praise_corpora", "I kept my promise.", "a.txt", name="Letters home")
    address = upload("praise_lists", ACTS).url
    corpus = Corpus.objects.get()
    other = ensure_user(email="other@example.org")
    client.force_login(other)
    assert client.get(address).status_code == 404
    assert client.get(f"{address}verdicts.csv").status_code == 404
    assert client.post(reverse("praise_delete", args=["corpora", corpus.pk])).status_code == 404
    assert client.get(reverse("praise_agreement", args=[study.slug])).status_code == 404
    assert "verdict" not in client.get("/praise/", {"act": "lied", "corpus": corpus.pk}).context
    ActList.objects.update(owner=other)
    study.memberships.create(user=other, role=MemberRole.ANALYST)
    assert "study" in client.post(address, {"study": study.pk}).context["form"].errors
    Corpus.objects.update(owner=None)
    assert "Letters home" not in client.get(reverse("praise_corpora")).text
    other.is_superuser = True
    other.save()
    assert "Letters home" in client.get(reverse("praise_corpora")).text


def test_one_file_or_a_failed_refit_is_deleted_by_its_owner_alone(owner_client, upload):
    upload("praise_corpora", "I kept my promise and was thanked.", "a.txt", name="c")
    upload("praise_corpora", "He kept a promise and was punished.", "b.txt", name="c")
    for _ in range(2):
        upload("praise_judges", "act,label\nlied,bad\n", name="j", act="act", label="label")
    ((_, refit),) = owner_client.get(reverse("praise_judges")).context["refits"]
    stranger = Client()
    stranger.force_login(ensure_user(email="other@example.org"))
    for kind, thing in (("files", CorpusFile.objects.get(name="b.txt")), ("refits", refit)):
        address = reverse("praise_delete", args=[kind, thing.pk])
        replies = [one.post(address).status_code for one in (stranger, owner_client, owner_client)]
        assert replies == [404, 302, 404]
    assert not owner_client.get(reverse("praise_judges")).context["refits"]
    query = {"act": "kept a promise", "corpus": Corpus.objects.get().pk}
    assert owner_client.get(reverse("praise"), query).context["verdict"].evidence.counts == (1, 0)


def test_a_judged_list_outlives_its_corpus_and_a_waiting_one_says_why_not(owner_client, upload):
    upload("praise_corpora", "I kept my promise and was thanked.", "a.txt", name="c")
    choices = {"corpus": Corpus.objects.get().pk, "method": "corpus"}
    judged = upload("praise_lists", ACTS, **choices).url
    file = SimpleUploadedFile("b.csv", ACTS.encode())
    waiting = owner_client.post(reverse("praise_lists"), choices | {"file": file}).url
    owner_client.post(reverse("praise_delete", args=["corpora", choices["corpus"]]))
    runner.complete(Job.objects.filter(handler__startswith="praise"))
    assert "corpus was deleted before" in owner_client.get(waiting).text
    page = owner_client.get(judged)
    assert "Deleted since this list was judged: its corpus" in page.text
    assert (
        "verdict" in owner_client.get(f"/praise/?act=lied&{page.context['same_choices']}").context
    )


def test_asking_twice_adds_each_act_once(owner_client, upload, study):
    address = upload("praise_lists", ACTS).url
    before = len(pooled_questionnaire(study).questions)
    for _ in range(2):
        page = owner_client.post(address, {"study": study.pk}, follow=True)
    assert "still in the draft" in page.text
    assert len(study.versions.last().questionnaire.questions) == before + 4
    assert len(page.context["agreement"].acts) == 4


def test_a_lists_download_carries_its_ids(owner_client, upload):
    address = upload("praise_lists", "who,act\n007,lied\n\n9,helped\n", id_column="who").url
    lines = owner_client.get(f"{address}verdicts.csv").text.splitlines()
    assert [line.split(",")[-1] for line in lines] == ["id", "007", "", "9"]


def test_a_list_becomes_a_survey_and_agreement_follows_the_majority(owner_client, upload, owner):
    address = upload("praise_lists", ACTS).url
    assert owner_client.get(address).context["counts"] == [2, 2, 1]
    assert "stole a wallet,not praiseworthy," in owner_client.get(f"{address}verdicts.csv").text
    dashboard = owner_client.post(address).url
    study = Study.objects.get()
    publish(study=study, user=owner)
    version = current_version(study)
    asked = version.questionnaire.with_role(Role.QUESTION)
    assert [one.label for one in asked[0].options] == [
        *("Praiseworthy", "Not praiseworthy", "Hard to tell")
    ]
    # Promise: praised. Wallet: no majority. Movie: praised, unlike the machine. Gasket: not.
    people = [([1, 2, 1, 2], True), ([1, 1, 1, 2], True), ([3, 3, 2, 2], True), ([2] * 4, False)]
    for answers, included in people:
        Response.objects.create(
            study=study,
            version=version,
            status=Response.Status.COMPLETE,
            included=included,
            answers=bytes(len(version.questionnaire.questions) - 4) + bytes(answers) + bytes(8),
        )
    mark_changed(study.pk)
    page = owner_client.get(dashboard)
    found = page.context["agreement"]
    assert (found.decided, found.agreed, found.unsure) == (3, 1, 1)
    assert (found.share, found.baseline_share) == pytest.approx((1 / 3, 2 / 3))
    assert reverse("question", args=[study.slug, asked[0].key]) in page.text
    assert dashboard in owner_client.get(reverse("questions", args=[study.slug])).text


def test_a_link_that_may_be_a_habit_is_not_counted_as_personality(owner_client, upload, owner):
    dashboard = owner_client.post(upload("praise_lists", ACTS).url).url
    study = Study.objects.get()
    publish(study=study, user=owner)
    run = study.runs.create(kind=Run.Kind.LIVE, revision=0, seed=0, people=100)
    for asked, may_be_habit in zip(study.asked_acts.all(), (True, True, False), strict=False):
        study.evaluations.create(
            run=run,
            question_key=asked.question_key,
            model=LIVE,
            n=100,
            verdict="predictable",
            details={"may_be_habit": may_be_habit},
        )
    page = owner_client.get(dashboard)
    assert page.context["agreement"].predictable == 1
    assert "cannot be told from a habit" in page.text
