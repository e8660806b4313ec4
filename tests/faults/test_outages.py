"""PostgreSQL and Redis going away, and races that only PostgreSQL allows."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager

import pytest

from persense_site.gateway import THREADS
from tests.faults.sites import ALL_WELL, Person, Site, cores_used, family
from tests.support import Postgres, Redis, wait_for


@pytest.fixture(scope="module")
def services():
    with Postgres(fsync="on") as postgres, Redis() as redis:
        yield postgres, redis


@pytest.fixture
def site(tmp_path, services):
    postgres, redis = services
    shared = {"PERSENSE_DATABASE_URL": postgres.url, "PERSENSE_REDIS_URL": redis.url}
    with Site(tmp_path / "data", tmp_path / "log", **shared) as site:
        yield site


def status_of_entrance(site):
    with closing(Person(site)) as person:
        return person.request(person.entrance)[0]


@contextmanager
def both_workers_amid_a_message(site):
    """Every message makes its worker look at the pulse, where this holds it."""
    with closing(site.connect()) as database, database.transaction():
        database.execute("LOCK TABLE analysis_pulse")
        waiting = "SELECT 1 FROM pg_locks WHERE NOT granted"
        wait_for(lambda: len(site.sql(waiting)) == 2, "a message in each lane")
        yield


def test_the_job_runner_has_no_races(site):
    done = site.run("shell", "--command", "from tests.faults import races; races.run()")
    assert not done.stderr


def test_a_crowd_shares_a_few_connections(site):
    site.run("migrate")
    server = site.serve("--no-worker")
    with ThreadPoolExecutor(30) as crowd:
        assert set(crowd.map(status_of_entrance, [site] * 150)) <= {200, 404}
    others = "SELECT 1 FROM pg_stat_activity WHERE datname = 'postgres' AND pid <> pg_backend_pid()"
    assert 0 < len(site.sql(others)) <= THREADS["participants"] * len(family(server)[1:])


def test_outages_of_postgresql_and_redis_heal_by_themselves(site, services):
    postgres, redis = services
    site.create_study()
    # With room for a second bulk worker, one would come and go with the queue.
    server, worker = site.serve("--no-worker"), site.start("worker", "--processes", 1)
    with site.frozen_mid_fit():
        interrupted = Person(site).begin()
        page, processes = interrupted.answer_page(), family(server) + family(worker)
        postgres.stop()
    status, _, html = interrupted.request(page.url, page.hidden | interrupted.choices())
    assert status == 503
    with ThreadPoolExecutor(8) as crowd:
        assert set(crowd.map(status_of_entrance, [site] * 8)) == {503}
    assert "saved before is safe" in html
    assert site.health() == {"database": "down", "broker": "ok", "workers": "down"}
    wait_for(lambda: cores_used(processes) < 0.2, "the processes to rest")
    postgres.start()
    interrupted.complete()
    site.finish_jobs()
    site.wait_until_well()

    with both_workers_amid_a_message(site):
        redis.stop()
    meanwhile = Person(site).begin().complete()
    assert site.health() == ALL_WELL | {"broker": "down"}
    wait_for(lambda: "broker is away" in site.log.read_text(), "a warning")
    wait_for(lambda: cores_used(processes) < 0.2, "the processes to rest")
    redis.start()
    site.finish_jobs()
    site.wait_until_well()

    site.assert_stored_once([interrupted, meanwhile])
    assert family(server) + family(worker) == processes
    site.assert_stops(server, server.terminate)
    site.assert_log_is_clean(most_lines=30)
