"""The memory of all of `persense serve`'s processes, while a study of simulated people is used.

Figures are proportional set sizes, which count a shared library once, so this needs Linux.
"""

import argparse
import threading
import time
from collections.abc import Iterator
from contextlib import suppress
from subprocess import DEVNULL
from urllib.request import Request, urlopen

import psutil

from benchmarks.harness import print_table, start_django
from tests.support import Install, wait_for

SLUG = "memory"
PEOPLE = 300
# Enough for every web process to have served nearly every page.
VISITS = 3


class Gauge:
    def __init__(self, pid: int) -> None:
        self.server, self.most = psutil.Process(pid), 0.0
        threading.Thread(target=self._watch, daemon=True).start()

    def row(self, stage: str) -> list[str]:
        sizes = self._megabytes()
        most, self.most = max(self.most, sum(sizes)), 0
        return [stage, f"{sum(sizes):.0f}", f"{most:.0f}", " + ".join(f"{n:.0f}" for n in sizes)]

    def _watch(self) -> None:
        with suppress(psutil.NoSuchProcess):
            while True:
                self.most = max(sum(self._megabytes()), self.most)
                time.sleep(1)

    def _megabytes(self) -> list[float]:
        sizes = []
        for process in (self.server, *self.server.children(recursive=True)):
            with suppress(psutil.NoSuchProcess):
                sizes.append(process.memory_full_info().pss / 2**20)
        return sizes


def stages(rest: int) -> Iterator[list[str]]:
    from django.conf import settings

    from analysis.jobs import kinds
    from analysis.jobs.health import check_health
    from analysis.models import Job
    from benchmarks.width.pages import signed_in
    from surveys.core.instruments import load_template
    from surveys.fieldwork.simulation import add_simulated
    from surveys.studies.services import create_study
    from tests.study_pages import study_pages

    with Install(settings.DATA_DIR) as install:
        gauge = Gauge(install.serve(stdout=DEVNULL).pid)
        wait_for(lambda: check_health()["workers"], "the workers")
        yield gauge.row("Started")

        study = create_study(slug=SLUG, questionnaire=load_template("persense"), owner=None)
        add_simulated(study=study, people=PEOPLE)
        client = signed_in()
        cookie = {"Cookie": f"sessionid={client.session.session_key}"}
        downloads = [
            f"/studies/{SLUG}/exports/{at}" for at in ("table/?table=responses", "report/")
        ]
        for path in [*study_pages(study, client).values(), *downloads] * VISITS:
            with urlopen(Request(install.url + path, headers=cookie)) as reply:
                reply.read()
        active = study.jobs.filter(state__in=Job.ACTIVE)
        grid = study.jobs.filter(handler=kinds.TRAIN_GRID.name)
        wait_for(lambda: grid.exists() and not active.exists(), "training", timeout=900)
        yield gauge.row("Every page seen, all models trained")

        time.sleep(rest)
        yield gauge.row(f"{rest} s later")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rest", type=int, default=140, metavar="SECONDS")
    rest = parser.parse_args().rest
    start_django()
    print_table(["", "MB", "Most MB on the way", "By process"], stages(rest))


if __name__ == "__main__":
    main()
