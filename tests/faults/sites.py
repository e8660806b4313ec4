"""A running installation seen from outside: its processes, log, database and participants."""

import json
import re
import sqlite3
import time
from contextlib import closing, contextmanager, suppress
from http.client import HTTPException
from itertools import count
from urllib.error import HTTPError
from urllib.request import urlopen

import psutil
import psycopg

from surveys.core.question import Question
from surveys.core.questionnaire import Questionnaire
from tests.keying import keyed
from tests.support import Install, wait_for
from tests.surveys.taking.small import YES_NO, statement
from tests.taking import Participant

SHORT = Questionnaire(
    title="A short study",
    consent="You may stop at any time.",
    questions=(
        *(statement(f"w{number}") for number in range(4)),
        Question(key="pet", text="Have you a pet?", options=YES_NO),
        Question(key="car", text="Have you a car?", options=YES_NO),
        Question(key="story", text="Tell us about your day.", role="text"),
    ),
)
SHORT = keyed(SHORT, "W", ["w0", "w1", "w2", "w3"], name="Warmth")
CREATE_STUDY = """
from surveys.fieldwork.simulation import add_simulated
from surveys.studies.services import create_study
from tests.faults.sites import SHORT
study = create_study(slug="s", questionnaire=SHORT, state="open")
Study.objects.update(shows_results=False)
add_simulated(study=study, people=60, careless=0)
# They stand in for real people, since the first participant would clear simulated ones away.
Response.objects.update(source="imported")
Study.objects.update(has_simulated=False)
Watermark.objects.create(study=study, revision=Study.objects.get(pk=study.pk).revision)
"""
ALL_WELL = {"database": "ok", "broker": "ok", "workers": "ok"}
# Generous for a loaded machine, and well short of the 20 seconds after which a job is rescued.
PROMPTLY = 15
seeds = count()


def is_alive(process):
    with suppress(psutil.NoSuchProcess):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False


def family(process):
    parent = psutil.Process(process.pid)
    return [parent, *parent.children(recursive=True)]


def wait_until_gone(processes):
    wait_for(lambda: not any(map(is_alive, processes)), "every process to end", PROMPTLY)


def cores_used(processes, seconds=1):
    def spent():
        return sum(sum(process.cpu_times()[:2]) for process in processes)

    before = spent()
    time.sleep(seconds)
    return (spent() - before) / seconds


class Site(Install):
    def __init__(self, folder, log, **environment):
        super().__init__(folder, **environment)
        self.log = log

    def start(self, *arguments, **popen):
        with self.log.open("ab") as log:
            # A group of its own, as a terminal gives it.
            return super().start(*arguments, stdout=log, stderr=log, process_group=0, **popen)

    def create_study(self):
        """It has enough people to train on, but workers leave it alone until its next change."""
        self.python(CREATE_STUDY)

    def connect(self):
        if url := self.environment.get("PERSENSE_DATABASE_URL"):
            return psycopg.connect(url, autocommit=True)
        return sqlite3.connect(self.folder / "persense.sqlite3", timeout=60, isolation_level=None)

    def sql(self, query):
        with closing(self.connect()) as database:
            cursor = database.execute(query)
            return cursor.fetchall() if cursor.description else []

    def health(self):
        try:
            reply = urlopen(f"{self.url}/health/", timeout=60)
        except HTTPError as error:
            reply = error
        with reply:
            parts = json.load(reply)
        assert reply.status == (200 if parts == ALL_WELL else 503)
        return parts

    def wait_until_well(self):
        wait_for(lambda: self.health() == ALL_WELL, "good health")

    @contextmanager
    def caught_mid_fit(self):
        """The id and process of a job that cannot report or end until the block does.

        A process's first fit loads the classifiers, so it is too long to miss.
        """
        query = "SELECT id, worker FROM analysis_job WHERE state = 'running'"
        query += " AND handler = 'grid.train_question'"
        with closing(self.connect()) as database:
            database.execute("UPDATE surveys_study SET revision = revision + 1")

            def hold():
                if not database.execute(query).fetchall():
                    return None
                on_sqlite = isinstance(database, sqlite3.Connection)
                database.execute("BEGIN IMMEDIATE" if on_sqlite else "BEGIN")
                held = database.execute(query if on_sqlite else f"{query} FOR UPDATE").fetchone()
                if not held:
                    database.execute("ROLLBACK")
                return held

            job, worker = wait_for(hold, "a fit")
            running = [one for one in self.processes if one.poll() is None]
            ours = {process.pid: process for one in running for process in family(one)}
            yield job, ours[int(worker.rpartition(":")[2])]

    @contextmanager
    def frozen_mid_fit(self):
        """As above, but with the database free for others to write to."""
        with self.caught_mid_fit() as (job, worker):
            worker.suspend()
            wait_for(lambda: worker.status() == psutil.STATUS_STOPPED, "the worker to freeze")
        try:
            yield job
        finally:
            worker.resume()

    def finish_jobs(self):
        """Wait for the workers to catch up, skipping the pauses in which changes gather."""
        unfinished = """
            SELECT 1 FROM analysis_job WHERE state IN ('queued', 'running')
            UNION SELECT 1 FROM surveys_study LEFT JOIN analysis_watermark mark ON study_id = id
            WHERE surveys_study.revision > COALESCE(mark.revision, 0)
        """

        def caught_up():
            self.sql("UPDATE analysis_job SET due_at = '2000-01-01' WHERE state = 'queued'")
            time.sleep(0.1)
            return not self.sql(unfinished)

        wait_for(caught_up, "the jobs", timeout=240)
        assert not self.sql("SELECT handler, message FROM analysis_job WHERE state = 'failed'")
        [(people,)] = self.sql("SELECT COUNT(*) FROM surveys_response WHERE included")
        # Both questions, by the live model and eight classifiers, on just those who are there now.
        assert self.sql("SELECT n FROM analysis_evaluation") == [(people,)] * 2 * 9

    def assert_stored_once(self, people):
        rows = self.sql(
            "SELECT token, status, answers, text FROM surveys_response person "
            "LEFT JOIN surveys_textsample ON response_id = person.id WHERE source = 'survey'"
        )
        stored = [(str(token).replace("-", ""), *rest) for token, *rest in rows]
        assert sorted(stored) == sorted(person.expected_row for person in people)

    def assert_log_is_clean(self, most_lines):
        log = self.log.read_text()
        assert "Traceback" not in log, log
        assert not re.search(r"[0-9a-f]{8}-?([0-9a-f]{4}-?){3}[0-9a-f]{12}", log), log
        assert len(log.splitlines()) <= most_lines, log

    def assert_stops(self, process, send, status=0):
        everyone = family(process)
        send()
        assert process.wait(PROMPTLY) == status, self.log.read_text()
        wait_until_gone(everyone)


class Person(Participant):
    """Sends a request again if no reply came, as someone would reload, but never a page twice."""

    def __init__(self, site):
        super().__init__(seed=next(seeds), autosave=True)
        self.entrance = f"{site.url}/s/s/"
        self.replies = self.cut_off = 0

    def request(self, url, data=None):
        def attempt():
            try:
                return Participant.request(self, url, data)
            except (OSError, HTTPException) as error:
                self.cut_off += not isinstance(error, ConnectionRefusedError)
                return None

        reply = wait_for(attempt, "a reply")
        self.replies += 1
        return reply

    def begin(self):
        assert "stamp" in self.start(self.entrance).hidden, self.page.html
        return self

    def complete(self, **by_key):
        while "stamp" in self.page.hidden:
            asked = {name.removeprefix("q-") for name in self.page.questions}
            assert not asked & self.given.keys(), "an acknowledged page was asked again"
            self.answer_page(**by_key)
        assert self.page.status == 200, self.page.html
        self.close()
        return self

    @property
    def token(self):
        return self.link.split("/")[-2].replace("-", "")

    @property
    def expected_row(self):
        codes = bytes(0 if key == "story" else int(self.given[key]) for key in SHORT.positions)
        return self.token, "complete", codes, self.given["story"]
