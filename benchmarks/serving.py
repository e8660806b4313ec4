"""Serving the default survey beside oTree: server CPU per finisher, page weight, and a crowd.

Both run as production servers on SQLite and are driven over HTTP by the same client, in turns.
oTree's cost of creating a session's rows beforehand is not counted.
"""

import argparse
import csv
import gzip
import io
import re
import time
from collections import defaultdict
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from itertools import count, islice
from statistics import median
from urllib.parse import urljoin
from urllib.request import urlopen

from benchmarks.harness import print_table, process_cpu_seconds, scratch_folder
from benchmarks.otree_peer import VERSION, OTree
from surveys.core.conditions import Condition
from surveys.core.instruments import load_template
from surveys.core.kinds import Kind
from surveys.core.question import Question
from surveys.core.questionnaire import Questionnaire
from surveys.core.study_file import write_questionnaire
from tests.support import Install
from tests.taking import Participant, take_survey

ROUNDS = 3
WARM_UP = 6
EARLIER_PEOPLE = 300
CROWD = 100
# The results page ignores simulated people, so these stand in for real ones.
SET_UP = """
Response.objects.update(source="imported")
Study.objects.update(has_simulated=False)
Study.objects.filter(slug__in=["plain", "branching"]).update(shows_results=False)
"""
Taker = Callable[[str], object]
Clock = Callable[[], float]


def with_a_branch() -> Questionnaire:
    """The default survey and a text that only some are asked for, so that it has a flow."""
    survey = load_template("persense")
    deciding, last = survey.compared_questions[0], survey.questions[-1]
    when = Condition(key=deciding.key, codes=(deciding.options[0].code,))
    why = Question(key="why", text="Why?", kind=Kind.LONG_TEXT, section=last.section, show_if=when)
    return survey.replace(questions=(*survey.questions, why))


def prepare(install: Install) -> None:
    for slug in ("plain", "full"):
        install.run("create_study", slug, "--open")
    (file := scratch_folder() / "branching.toml").write_text(write_questionnaire(with_a_branch()))
    install.run("create_study", "branching", "--file", file, "--open")
    install.run("simulate", "full", "--people", EARLIER_PEOPLE)
    install.python(SET_UP)
    install.run("train", "full", "--models", "live")


def cpu_per_person(takers: dict[str, tuple[Taker, Clock]], people: int) -> dict[str, float]:
    """Milliseconds, as the median of some rounds after a warm-up."""
    rounds, seeds = defaultdict(list), count()
    for size in (WARM_UP, *[people] * ROUNDS):
        spent = dict.fromkeys(takers, 0.0)
        # Everyone answers differently, so that no cache is spared work that it would really have.
        # They take turns one by one, since a shared machine's speed changes within seconds.
        for seed in islice(seeds, size):
            for name, (take, cpu_seconds) in takers.items():
                before = cpu_seconds()
                take(f"{name} {seed}")
                spent[name] += cpu_seconds() - before
        for name, seconds in spent.items():
            rounds[name].append(1000 * seconds / size)
    return {name: median(times[1:]) for name, times in rounds.items()}


def gzipped_assets(entry: str, consent: str) -> str:
    """The CSS and JavaScript of a page of questions."""
    with closing(Participant()) as person:
        person.open(entry)
        html = person.send({"consent": consent}).html
    size = 0
    for path in set(re.findall(r'(?:href|src)="(/[^"]+\.(?:css|js))["?]', html)):
        with urlopen(urljoin(entry, path)) as reply:
            size += len(gzip.compress(reply.read()))
    return f"{size / 1000:.1f} kB"


def crowd(install: Install) -> list[object]:
    """Everyone at once, with no pause to think, while the paper's classifiers are trained."""
    training = install.start("train", "full")
    started = time.perf_counter()
    with ThreadPoolExecutor(CROWD) as pool:
        link = f"{install.url}/s/full/"
        runs = [pool.submit(take_survey, link, seed=seed) for seed in range(CROWD)]
    seconds, overlapped = time.perf_counter() - started, training.poll() is None
    finishers = [run.result() for run in runs if not run.exception()]
    lost = 0
    for person in finishers:
        with closing(person):
            own = csv.reader(io.StringIO(person.request(person.link + "answers.csv")[2]))
        given = {(key, answer) for key, answer in person.given.items() if answer}
        lost += len(given - {(row[0], row[3]) for row in own})
    return [CROWD, CROWD - len(finishers), lost, f"{seconds:.1f} s", "yes" if overlapped else "no"]


def main(people: int) -> None:
    with Install(scratch_folder()) as install, OTree(load_template("persense")) as otree:
        prepare(install)
        server = install.serve("--no-worker")
        session = otree.new_session(WARM_UP + ROUNDS * people + 1)

        def ours(slug: str, autosave: bool = False) -> tuple[Taker, Clock]:
            link = f"{install.url}/s/{slug}/"
            return (
                lambda seed: take_survey(link, seed=seed, autosave=autosave),
                lambda: process_cpu_seconds(server.pid),
            )

        peer = f"oTree {VERSION}"
        takers = {
            peer: (lambda seed: otree.take_survey(session, seed), otree.cpu_seconds),
            "PerSense, ending on a thank-you page as oTree does": ours("plain"),
            "PerSense, likewise, with a branch and a text added": ours("branching"),
            "PerSense, ending on personal results": ours("full"),
            "PerSense, with results and an autosave for every answer": ours("full", autosave=True),
        }
        cpu = cpu_per_person(takers, people)
        print_table(
            ["Server CPU per finisher", "ms", "Times less than oTree"],
            ([name, f"{ms:.1f}", f"{cpu[peer] / ms:.1f}"] for name, ms in cpu.items()),
        )
        weights = [gzipped_assets(session, "True"), gzipped_assets(f"{install.url}/s/full/", "yes")]
        print_table(["", peer, "PerSense"], [["CSS and JS, gzipped", *weights]])
        header = ["People at once", "Errors", "Answers lost", "All done in", "Training throughout"]
        print_table(header, [crowd(install)])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--people", type=int, default=15, help="in each round")
    main(parser.parse_args().people)
