"""Two teams and one of everything, with awkward text wherever a user can put text."""

import csv
import io
import json
import re
import uuid
from contextlib import contextmanager
from functools import cache

from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection, transaction
from django.test import Client
from PIL import Image

from analysis import sweep
from analysis.core.text.simulation import simulate_writing
from analysis.jobs import runner
from analysis.models import Job
from analysis.models.imports import Upload
from analysis.models.praise import ActList, Corpus, PraiseJudge, PraiseLexicon
from analysis.models.text import TextBatch
from surveys.accounts import teams
from surveys.accounts.services import ensure_user, set_password_path
from surveys.accounts.tokens import create_token
from surveys.core.instruments import numbered_options
from surveys.core.question import Question
from surveys.core.questionnaire import Questionnaire
from surveys.core.simulation import simulate
from surveys.core.study_file import write_questionnaire
from surveys.editor.services import publish
from surveys.models import MemberRole, Study
from surveys.studies.services import create_study
from tests.keying import keyed
from tests.people import add_person
from tests.taking import Participant, take_survey

# If it were ever taken for markup, there would be an element or attribute called x-out.
AWKWARD = "=1+1\" x-out ' x-out ></svg><x-out>{{'braces'|upper}}%s%(a)d{0}%2F/../\\?#&;,שלום🙂"
LONG_AWKWARD = f"{AWKWARD}\nX-Out: 1\n\n\x0b\x1b\u202e@{'w' * 300}"
QUESTION_KEYS = (AWKWARD, "two\nlines", "..")
PANEL_ID, FREE_TEXT, REVIEW_NOTE = "PANELID", "mydiarysecret", "reviewersnote"
PEOPLE = 60
# Opening a page fills its cache, and records which people a viewer has seen.
BY_LOOKING = re.compile("analysis_summary|analysis_shownsample|viewers.keep_report")
GOOD = ("helped", "thanked", "praised", "rescued")
BAD = ("hit", "robbed", "insulted", "cheated")


@cache
def questionnaire():
    scale = numbered_options([f"{AWKWARD}{n}" for n in range(4)])
    traits = {"E": AWKWARD, f"{AWKWARD}\n.": LONG_AWKWARD}
    items = [
        Question(
            key=f"{trait}{n}",
            text=f"{LONG_AWKWARD}{trait}{n}",
            role="item",
            options=scale,
            ordered=True,
        )
        for trait in traits
        for n in range(4)
    ]
    asked = [
        Question(key=key, text=LONG_AWKWARD, options=scale, topic=key) for key in QUESTION_KEYS
    ]
    about = Question(key="@age", text=AWKWARD, role="demographic", options=scale)
    diary = Question(key="-diary/", text=LONG_AWKWARD, role="text")
    wording = dict.fromkeys(("consent", "debrief", "item_instructions"), LONG_AWKWARD)
    form = Questionnaire(title=AWKWARD, questions=[*items, *asked, about, diary], **wording)
    for trait, name in traits.items():
        form = keyed(form, trait, [f"{trait}{n}" for n in range(4)], name=name)
    return form


def table(*rows):
    text = io.StringIO()
    csv.writer(text).writerows(rows)
    return SimpleUploadedFile(re.sub(r"[/\\]", "", f"{AWKWARD}.csv"), text.getvalue().encode())


def work():
    """All but the grid of classifiers, which is slow and shows no text of its own."""
    sweep.queue_changed_studies()
    runner.cancel(Job.objects.filter(handler__startswith="grid."))
    runner.complete(Job.objects.exclude(handler__startswith="grid."))
    assert not list(Job.objects.filter(state=Job.State.FAILED).values("handler", "message"))


@contextmanager
def undone():
    """Take back whatever is done inside. Yields the statements that wrote something."""
    writes = []

    def note(execute, sql, parameters, many, context):
        result = execute(sql, parameters, many, context)
        changed = sql.startswith(("UPDATE", "DELETE")) and context["cursor"].rowcount
        if (changed or sql.startswith("INSERT")) and not BY_LOOKING.search(f"{sql} {parameters}"):
            writes.append(sql)
        return result

    with transaction.atomic():
        with connection.execute_wrapper(note):
            yield writes
        transaction.set_rollback(True)


class World:
    """`owner` made everything in it, through the pages wherever text is typed or uploaded."""

    def __init__(self):
        names = ("viewer", "analyst", "owner", "outsider", "admin")
        self.users = {n: ensure_user(email=f"{n}@example.org", admin=n == "admin") for n in names}
        self.cookies, self.tokens = {}, {}
        for name, user in self.users.items():
            (client := Client()).force_login(user)
            self.cookies[name] = client.cookies.output(attrs=[], header="", sep=";")
            self.tokens[name] = create_token(user=user, name=AWKWARD)
        self.owner = self.client("owner")
        self.field_a_study()
        self.import_a_study()
        self.use_text_models()
        self.judge_acts()
        self.theirs = create_study(
            slug="theirs", questionnaire=questionnaire(), owner=self.users["outsider"], state="open"
        )

    def client(self, name, **options):
        """Signed in and with an API token, if `name` is a researcher's."""
        bearer = {"Authorization": f"Bearer {self.tokens[name]}"} if name in self.tokens else {}
        client = Client(headers=bearer, raise_request_exception=False, **options)
        client.cookies.load(self.cookies.get(name, ""))
        return client

    def send(self, url, **form):
        reply = self.owner.post(url, form)
        assert reply.status_code == 302, reply.exc_info or reply.context["form"].errors
        return reply.url

    def field_a_study(self):
        asked, owner = questionnaire(), self.users["owner"]
        file = SimpleUploadedFile("study.toml", write_questionnaire(asked).encode())
        self.send("/new-study/", name=AWKWARD, slug="ours", template="persense", file=file)
        publish(study=Study.objects.get(slug="ours"), user=owner)
        self.send("/studies/ours/field/state/", state="open")
        self.study = study = Study.objects.get(slug="ours")
        Image.new("RGB", (2, 2)).save(picture := io.BytesIO(), "png")
        file = SimpleUploadedFile("door.png", picture.getvalue())
        self.send("/studies/ours/questionnaire/pictures/", file=file, alt=AWKWARD)
        for name in ("viewer", "analyst"):
            study.memberships.create(user=self.users[name], role=MemberRole[name.upper()])
        invited = teams.invite(study=study, email="o'new@example.org", role=1, user=owner)
        self.invitation = invited.path
        steps = [["E"], [QUESTION_KEYS[0]]]
        method = {"kind": "regression", "outcome": f"{AWKWARD}\n.", "steps": steps}
        method["interactions"] = [["E", "@age"]]
        planned = json.dumps({"method": method})
        self.send("/studies/ours/statistics/saved/", name=AWKWARD, specification=planned)
        self.analysis = study.analyses.get()
        self.password_link = set_password_path(ensure_user(email="new@example.org"))

        codes = simulate(asked, PEOPLE, seed=1, careless=0, signal=3).codes
        self.texts = simulate_writing({"E": codes[:, :4].mean(axis=1) - 2.5}, seed=1, sentences=8)
        for number, (row, text) in enumerate(zip(codes.tolist(), self.texts, strict=True)):
            answers = dict(zip(asked.positions, row, strict=True))
            person = add_person(
                study, answers, elapsed=300, panel_id=f"{AWKWARD}{PANEL_ID}{number}"
            )
            person.texts.create(question_key="-diary/", text=text)
        written = {"-diary/": f"{LONG_AWKWARD}\0 {FREE_TEXT}"}
        self.finished = take_survey(f"/s/ours/?PROLIFIC_PID={PANEL_ID}", Client(), **written).link
        self.response = study.identities.get(external_id=PANEL_ID).response
        (midway := Participant(Client())).start("/s/ours/")
        self.unfinished = midway.link

        review = f"/studies/ours/quality/review/{self.response.pk}/"
        note = f"{LONG_AWKWARD} {REVIEW_NOTE}"
        self.send(review, people=self.response.pk, decision="exclude", note=note)
        groups = {f"option_{code}": 1 + code // 3 for code in range(1, 5)}
        self.send(
            "/studies/ours/fusions/question/..", name_1=AWKWARD, reason=LONG_AWKWARD, **groups
        )

    def import_a_study(self):
        header = [f"{AWKWARD}id", "=a\nb", f"{AWKWARD}\0", "../..", "@note"]
        rows = [
            [f"{AWKWARD}{n}", 1 + n % 5, 1 + n % 4, f"{AWKWARD}\0\n{n % 3}", f"{LONG_AWKWARD}\0{n}"]
            for n in range(35)
        ]
        done, waiting = (self.send("/import/", file=table(header, *rows)) for _ in range(2))
        work()
        uses = {f"use_{n}": use for n, use in enumerate(("id", "item", "item", "question", "text"))}
        columns = self.owner.get(done).context["preview"]["columns"][1:3]
        keys = table(["id", "trait", "key"], *([one["name"], AWKWARD, "+"] for one in columns))
        self.send(done, name=AWKWARD, keys=keys, **uses)
        work()
        self.send(done, name=AWKWARD, seen=self.owner.get(done).context["check"]["digest"])
        work()
        self.imported = Study.objects.get(imported_files__isnull=False)
        self.upload = Upload.objects.get(pk=uuid.UUID(waiting.split("/")[2]))
        self.import_done = done

    def use_text_models(self):
        options = {"name": AWKWARD, "method": "tfidf", "folds": 5}
        self.send("/text/new/study/", study=self.study.pk, **options)
        rows = [[f"{text} {AWKWARD}", n % 7] for n, text in enumerate(self.texts)]
        file = table(["text", AWKWARD], *rows)
        own = self.send("/text/new/file/", file=file, text="text", labels=AWKWARD, **options)
        work()
        self.text_model, self.own_text_model = self.study.text_models.get(), int(own.split("/")[2])
        texts = table(["text"], [self.texts[0]], [f"{LONG_AWKWARD}\0"])
        self.send(f"/text/{self.text_model.pk}/estimate/", file=texts, column="text")
        self.batch = TextBatch.objects.get()

    def judge_acts(self):
        sentences = [[f"I helped a friend and felt happy {n} {AWKWARD}\0."] for n in range(3)]
        self.send("/praise/corpora/", name=AWKWARD, file=table(["text"], *sentences))
        words = table(["word", "polarity"], ["happy", "positive"], [f"{AWKWARD}\0", "negative"])
        self.send("/praise/lexicons/", name=AWKWARD, file=words)
        labelled = [
            [f"{verb} a {person}", "good" if verb in GOOD else "bad"]
            for verb in (*GOOD, *BAD)
            for person in ("friend", "child", "neighbour")
        ]
        file = table(["act", "label"], *labelled, [f"{AWKWARD}\0", "bad"])
        self.send("/praise/judges/", name=AWKWARD, file=file, act="act", label="label")
        work()
        self.corpus, self.judge = Corpus.objects.get(), PraiseJudge.objects.get()
        self.lexicon = PraiseLexicon.objects.get()
        acts = table(["act"], ["helped a friend"], [f"{AWKWARD}\0"], [f"helped {LONG_AWKWARD}"])
        listed = self.send("/praise/lists/", file=acts, corpus=self.corpus.pk)
        work()
        self.acts = ActList.objects.get()
        self.send(listed, study=self.study.pk)
        work()
