"""kill -9 of the web server and of a worker, on SQLite."""

import os
import signal
import threading
from concurrent.futures import ThreadPoolExecutor

from tests.faults.sites import PROMPTLY, Person, cores_used, family, wait_until_gone
from tests.support import wait_for

KILLS = 20
AT_ONCE = 6
MOST_PEOPLE_EACH = 500


def test_twenty_kills_under_load_lose_and_double_nothing(site):
    people, enough = [], threading.Event()
    [(revision,)] = site.sql("SELECT revision FROM surveys_study")

    def keep_answering():
        for _ in range(MOST_PEOPLE_EACH):
            if not enough.is_set():
                people.append(person := Person(site))
                person.begin().complete()

    def let_replies_flow(how_many):
        goal = sum(person.replies for person in people) + how_many
        wait_for(
            lambda: (
                sum(person.replies for person in people) >= goal or any(c.done() for c in crowd)
            ),
            "replies",
        )

    server = site.serve("--no-worker")
    with ThreadPoolExecutor(AT_ONCE) as pool:
        crowd = [pool.submit(keep_answering) for _ in range(AT_ONCE)]
        try:
            for kill in range(KILLS):
                let_replies_flow(25 + kill)
                processes = family(server)
                os.killpg(server.pid, signal.SIGKILL)  # the web processes too, all at once
                wait_until_gone(processes)
                server.wait()
                server = site.serve("--no-worker")
        finally:
            enough.set()
    for each in crowd:
        each.result()

    assert sum(person.cut_off for person in people) >= KILLS
    site.assert_stored_once(people)
    assert site.sql("SELECT revision FROM surveys_study") == [(revision + len(people),)]
    assert site.sql("PRAGMA integrity_check") == [("ok",)]
    site.assert_log_is_clean(most_lines=KILLS + 1)


def test_a_worker_killed_mid_fit_and_a_web_process_are_replaced(site):
    server = site.serve()
    with site.caught_mid_fit() as (job, worker):
        worker.kill()
    # Each question has all eight classifiers or none.
    by_question = (
        "SELECT COUNT(*) FROM analysis_evaluation WHERE model != 'live' GROUP BY question_key"
    )
    assert set(site.sql(by_question)) <= {(8,)}
    noticed = f"SELECT 1 FROM analysis_job WHERE id = {job} AND failures = 1"
    wait_for(lambda: site.sql(noticed), "the job to be queued again", PROMPTLY)

    person = Person(site).begin()
    web = next(one for one in family(server) if "--multiprocessing-fork" in one.cmdline())
    web.kill()
    person.complete()
    site.finish_jobs()
    assert site.sql(f"SELECT state, attempt FROM analysis_job WHERE id = {job}") == [("done", 2)]
    site.assert_stored_once([person])
    site.wait_until_well()
    wait_for(lambda: "is replaced" in site.log.read_text(), "a new worker")
    wait_for(lambda: cores_used(family(server)) < 0.1, "the processes to rest")

    site.assert_stops(server, lambda: os.killpg(server.pid, signal.SIGINT))
    site.assert_log_is_clean(most_lines=6)
