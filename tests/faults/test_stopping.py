"""Ctrl-C, SIGTERM and a hangup end everything, and leave the work ready for the next start."""

import os
import signal

import pytest

from tests.faults.sites import Person, family, wait_until_gone

RUNNING_OR_BLAMED = "SELECT handler FROM analysis_job WHERE state = 'running' OR failures > 0"


@pytest.mark.parametrize(
    ("command", "stop_signal", "status"),
    [
        (["train", "s", "--models", "paper"], signal.SIGTERM, 130),
        (["worker", "--processes", 1], signal.SIGINT, 0),
    ],
)
def test_stopping_mid_fit_hands_the_job_back(site, command, stop_signal, status):
    process = site.start(*command)
    with site.caught_mid_fit():
        everyone = family(process)
        os.killpg(process.pid, stop_signal)
    wait_until_gone(everyone)
    assert process.wait() == status
    assert not site.sql(RUNNING_OR_BLAMED)
    site.assert_log_is_clean(most_lines=4)


def test_workers_share_a_session_so_that_the_grid_can_give_way(site):
    parent = site.start("worker", "--processes", 1)
    with site.caught_mid_fit():
        pids = [one.pid for one in family(parent)]
        assert {os.getsid(pid) for pid in pids} == {os.getsid(parent.pid)}
        assert len({os.getpriority(os.PRIO_PROCESS, pid) for pid in pids}) == 2


def test_the_demo_stops_even_while_its_database_is_locked(site):
    demo = site.serve(command="demo")
    with site.caught_mid_fit():
        site.assert_stops(demo, demo.terminate)
    assert "Traceback" not in site.log.read_text()


def test_a_hangup_stops_the_server(site):
    server = site.serve("--no-worker")
    Person(site).begin().close()
    site.assert_stops(server, lambda: server.send_signal(signal.SIGHUP))
    site.assert_log_is_clean(most_lines=1)


def test_under_nohup_a_hangup_changes_nothing(site):
    site.command.insert(0, "nohup")
    server = site.serve("--no-worker")
    person = Person(site).begin()
    everyone = family(server)
    os.killpg(server.pid, signal.SIGHUP)
    person.complete()
    assert (family(server), person.cut_off) == (everyone, 0)
    site.assert_log_is_clean(most_lines=2)
