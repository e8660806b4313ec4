"""A PerSense questionnaire as an oTree app with the same pages, served in production mode.

with OTree(load_template("persense")) as otree:
    otree.fill(codes)       # a matrix of (people, questions)
    otree.export_csv()      # time it with otree.cpu_seconds()
"""

import json
import os
import random
import signal
import sqlite3
import subprocess
from collections.abc import Iterable, Sequence
from contextlib import closing
from typing import Self
from urllib.request import Request, urlopen

from benchmarks.harness import peer_python, process_cpu_seconds, scratch_folder
from surveys.core.paging import page_slots
from surveys.core.questionnaire import Questionnaire
from tests.support import free_port, listening, wait_for
from tests.taking import Participant

VERSION = "6.0.15"
SETTINGS = """\
SESSION_CONFIGS = [dict(name="survey", app_sequence=["survey"], num_demo_participants=1)]
SESSION_CONFIG_DEFAULTS = dict(real_world_currency_per_point=1, participation_fee=0)
LANGUAGE_CODE = "en"
REAL_WORLD_CURRENCY_CODE = "USD"
SECRET_KEY = "benchmark"
ADMIN_USERNAME = "admin"
"""
APP = """\
from otree.api import *

class C(BaseConstants):
    NAME_IN_URL = "survey"
    PLAYERS_PER_GROUP = None
    NUM_ROUNDS = 1

class Subsession(BaseSubsession):
    pass

class Group(BaseGroup):
    pass

class Player(BasePlayer):
    consent = models.BooleanField(label="Do you agree to take part?")
{fields}
{pages}
class Thanks(Page):
    pass

page_sequence = [{sequence}, Thanks]
"""
FIELD = "    q{} = models.IntegerField(label={!r}, choices={!r}, widget=widgets.RadioSelect)\n"
NUMBER_FIELD = "    q{} = models.IntegerField(label={!r}, blank=True)\n"
PAGE = """\
class Page{}(Page):
    template_name = "survey/Questions.html"
    form_model = "player"
    form_fields = {!r}

"""
TEMPLATE = "{{ block title }}Survey{{ endblock }}{{ block content }}%s{{ endblock }}"


class OTree:
    def __init__(self, questionnaire: Questionnaire) -> None:
        self.questions = questionnaire.questions
        self.pages = page_slots(questionnaire)
        self.folder, self.port = scratch_folder(), free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self._write_project()

    def _write_project(self) -> None:
        fields = [
            NUMBER_FIELD.format(at, question.text)
            if question.is_number
            else FIELD.format(at, question.text, [list(pair) for pair in question.labels.items()])
            for at, question in enumerate(self.questions)
        ]
        names = [["consent"], *([f"q{at}" for at in page] for page in self.pages)]
        source = APP.format(
            fields="".join(fields),
            pages="".join(PAGE.format(number, page) for number, page in enumerate(names)),
            sequence=", ".join(f"Page{number}" for number in range(len(names))),
        )
        app = self.folder / "survey"
        app.mkdir()
        (self.folder / "_static").mkdir()
        (self.folder / "settings.py").write_text(SETTINGS)
        (app / "__init__.py").write_text(source, encoding="utf-8")
        (app / "Questions.html").write_text(TEMPLATE % "{{ formfields }}{{ next_button }}")
        (app / "Thanks.html").write_text(TEMPLATE % "Thank you.")

    def __enter__(self) -> Self:
        programs = peer_python("otree", f"otree=={VERSION}").parent
        self.server = subprocess.Popen(
            [programs / "otree", "prodserver", f"127.0.0.1:{self.port}"],
            cwd=self.folder,
            env={"PATH": f"{programs}{os.pathsep}{os.environ['PATH']}", "OTREE_PRODUCTION": "1"},
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            start_new_session=True,  # so that its helper process can be stopped with it
        )
        wait_for(lambda: self.server.poll() is not None or listening(self.port), "oTree")
        return self

    def __exit__(self, *error: object) -> None:
        os.killpg(self.server.pid, signal.SIGKILL)
        self.server.wait()

    def cpu_seconds(self) -> float:
        """Of the web process alone, without the helper that polls for timeouts."""
        return process_cpu_seconds(self.server.pid, children=False)

    def new_session(self, people: int) -> str:
        """Return the link by which that many people can enter."""
        body = json.dumps({"session_config_name": "survey", "num_participants": people}).encode()
        request = Request(f"{self.url}/api/sessions", body, {"Content-Type": "application/json"})
        with urlopen(request) as reply:
            return json.load(reply)["session_wide_url"]

    def take_survey(self, link: str, seed: str) -> None:
        choose = random.Random(seed).choice
        with closing(Participant()) as person:
            person.open(link)
            person.send({"consent": "True"})
            for page in self.pages:
                person.send({f"q{at}": choose([*self.questions[at].labels] or [""]) for at in page})
        assert "/Thanks/" in person.page.url, person.page.url

    def fill(self, codes: Sequence[Iterable[int]]) -> None:
        """Add a session whose people have these answers, written straight to its database."""
        self.new_session(len(codes))
        columns = ", ".join(f"q{at} = ?" for at in range(len(self.questions)))
        with closing(sqlite3.connect(self.folder / "db.sqlite3")) as database, database:
            newest = "SELECT id FROM survey_player ORDER BY id DESC LIMIT ?"
            ids = database.execute(newest, [len(codes)]).fetchall()[::-1]
            database.executemany(
                f"UPDATE survey_player SET consent = 1, {columns} WHERE id = ?",
                ([*map(int, row), *player] for row, player in zip(codes, ids, strict=True)),
            )

    def export_csv(self) -> bytes:
        """The per-app export, a row per person."""
        with urlopen(f"{self.url}/api/export_app?app=survey") as reply:
            return reply.read()
