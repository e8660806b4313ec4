import os
import resource
import shutil
import subprocess
from contextlib import ExitStack, contextmanager, suppress

import pytest

from tests.faults.sites import Person, Site, cores_used, family
from tests.support import require, wait_for


@pytest.fixture
def disk(tmp_path):
    """A small disk of its own where we may mount one, and otherwise a plain folder."""
    require(hasattr(resource, "prlimit"), "needs Linux")
    (folder := tmp_path / "disk").mkdir()
    mount = ["mount", "-t", "tmpfs", "-o", "size=32m", "tmpfs", folder]
    subprocess.run(mount, capture_output=True)
    yield folder
    if folder.is_mount():
        subprocess.run(["umount", "--lazy", folder], check=True)


@contextmanager
def filled(disk, processes):
    """Yields a function that takes up whatever room there is."""
    if disk.is_mount():

        def fill():
            with suppress(OSError), (disk / "filler").open("ab", buffering=0) as filler:
                for _ in range(64):
                    filler.write(bytes(1 << 20))

        yield fill
        (disk / "filler").unlink()
    else:
        usual = resource.getrlimit(resource.RLIMIT_FSIZE)

        def limit(size):
            for process in processes:
                resource.prlimit(process.pid, resource.RLIMIT_FSIZE, (size, usual[1]))

        # Room for the log, but not for one page of the database.
        yield lambda: limit(4000)
        limit(usual[0])


def test_a_full_disk_loses_nothing_and_needs_no_restart(disk, tmp_path, prepared_folder):
    with Site(shutil.copytree(prepared_folder, disk / "data"), tmp_path / "log") as site:
        # With room for a second bulk worker, one would come and go with the queue.
        server, worker = site.serve("--no-worker"), site.start("worker", "--processes", 1)
        with ExitStack() as while_full:
            with site.frozen_mid_fit():
                person = Person(site).begin()
                page = person.answer_page()
                answers, processes = page.hidden | person.choices(), family(server) + family(worker)
                fill = while_full.enter_context(filled(disk, processes))
                fill()

            def refused():
                fill()
                # Going back stores the page too, and can be repeated while the log has room.
                status, _, html = person.request(page.url, answers | {"back": ""})
                return status == 503 and html

            assert "saved before is safe" in wait_for(refused, "a refusal")
            assert person.request(page.url)[0] == 200
            if disk.is_mount():
                wait_for(lambda: fill() or site.health()["database"] == "down", "bad health")
                wait_for(lambda: fill() or "broker is away" in site.log.read_text(), "a warning")
            wait_for(lambda: cores_used(processes) < 0.2, "the processes to rest")

        person.open(page.url)
        site.assert_stored_once([person.complete()])
        site.finish_jobs()
        site.wait_until_well()
        assert site.sql("PRAGMA integrity_check") == [("ok",)]
        assert family(server) + family(worker) == processes
        site.assert_stops(server, lambda: os.kill(server.pid, 15))
        site.assert_log_is_clean(most_lines=15)
