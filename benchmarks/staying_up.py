"""A participant's longest wait, on the clock, while others put the server under strain."""

import argparse
import socket
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from pathlib import Path
from time import perf_counter, sleep
from urllib.request import Request, urlopen

import numpy as np
import pandas as pd

from benchmarks.harness import print_table, scratch_folder
from tests.support import Install
from tests.taking import Participant

ITEMS = 50
STALLED = 200
EXPORTS = 10
DELETE = """
from surveys.studies.services import delete_study
delete_study(study=Study.objects.get(slug="large"), confirmation="large")
"""
PURGE = """
from surveys.fieldwork.recruiting import purge_ids
purge_ids(study=Study.objects.get(slug="large"), user=None)
"""
REMOVE_SIMULATED = """
from surveys.studies import simulated, staging
simulated.remove_simulated(study=Study.objects.get(slug="simulated"), user=None)
staging.clear_leftovers()
"""
UPLOAD = """
import os
from analysis.uploads.services import discard_upload, receive_upload
from surveys.core.limits import MAX_FILE_BYTES
file = {"name": "large.csv", "content": os.urandom(MAX_FILE_BYTES), "reading": {}}
discard_upload(upload=receive_upload(user=User.objects.get(), study=None, **file))
"""


class TimedParticipant(Participant):
    def __init__(self, waits: list[float]) -> None:
        super().__init__(seed=len(waits))
        self.waits = waits

    def request(self, url: str, data: dict | None = None) -> tuple:
        sleep(0.05)
        started = perf_counter()
        reply = super().request(url, data)
        self.waits.append(perf_counter() - started)
        return reply


def waits_during(site: Install, strain: Callable[[], object]) -> list[object]:
    waits: list[float] = []
    started = perf_counter()
    with ThreadPoolExecutor(1) as background:
        straining = background.submit(strain)
        while not straining.done():
            with closing(TimedParticipant(waits)) as person:
                person.start(f"{site.url}/s/s/")
                while "stamp" in person.page.hidden:
                    person.answer_page()
        straining.result()
    seconds = perf_counter() - started
    return [f"{seconds:.0f} s", len(waits), f"{np.median(waits):.3f} s", f"{max(waits):.2f} s"]


def stall_forms(site: Install) -> None:
    with ExitStack() as clients:
        for _ in range(STALLED):
            client = clients.enter_context(socket.create_connection(("127.0.0.1", site.port)))
            client.sendall(b"POST /s/s/ HTTP/1.1\r\nHost: localhost\r\nContent-Length: 9\r\n\r\n")
        sleep(5)


def export_at_once(site: Install, token: str) -> None:
    def export(_: int) -> None:
        url = f"{site.url}/api/studies/exported/tables/responses?format=xlsx"
        with urlopen(Request(url, headers={"Authorization": f"Bearer {token}"})) as reply:
            reply.read()

    with ThreadPoolExecutor(EXPORTS) as researchers:
        list(researchers.map(export, range(EXPORTS)))


def copy_by_bundle(site: Install, bundle: Path) -> None:
    site.run("train", "simulated", "--models", "live")
    site.run("bundle", "simulated", "--output", bundle)
    site.run("import_bundle", bundle)


def main(people: int) -> None:
    folder = scratch_folder()
    answers = np.random.default_rng(0).integers(1, 6, (people, ITEMS), dtype=np.int8)
    pd.DataFrame(answers).add_prefix("i").to_csv(folder / "large.csv", index_label="id")
    options = ["--study", "large", "--id", "id", "--items", f"i0:i{ITEMS - 1}"]
    with Install(folder / "data") as site:
        site.run("create_study", "s", "--open")
        site.python("Study.objects.update(shows_results=False)")
        site.run("create_study", "simulated")
        site.run("create_study", "exported")
        site.run("simulate", "exported", "--people", 3000)
        site.run("create_user", "admin@example.org", "--admin")
        token = site.run("create_token", "admin@example.org").stdout.strip()
        site.serve("--no-worker")
        waits_during(site, lambda: sleep(2))
        strains = {
            "Nothing": lambda: sleep(5),
            f"{STALLED} stalled forms": lambda: stall_forms(site),
            f"{EXPORTS} Excel exports at once": lambda: export_at_once(site, token),
            f"Importing {people:,} people": lambda: site.run(
                "import_responses", folder / "large.csv", *options
            ),
            "Purging their IDs": lambda: site.python(PURGE),
            "Deleting them": lambda: site.python(DELETE),
            f"Simulating {people // 4:,} people": lambda: site.run(
                "simulate", "simulated", "--people", people // 4
            ),
            "Making their bundle, and opening it": lambda: copy_by_bundle(site, folder / "b.zip"),
            "Removing them": lambda: site.python(REMOVE_SIMULATED),
            "Storing and discarding the largest upload": lambda: site.python(UPLOAD),
        }
        print_table(
            ["Meanwhile", "For", "Requests", "Median wait", "Longest wait"],
            ([name, *waits_during(site, strain)] for name, strain in strains.items()),
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--people", type=int, default=1_000_000)
    main(parser.parse_args().people)
