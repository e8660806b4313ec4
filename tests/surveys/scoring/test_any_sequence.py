"""After any sequence of changes, the scores equal a plain calculation, or the step was refused.

The expected scores come from the labels that people chose and from what each step asked for.
They never read the stored scoring.
"""

import json
import random
from dataclasses import dataclass, field, replace

import pytest

from surveys.core.errors import InputError
from surveys.core.scores import scale_scores
from surveys.editor import services
from surveys.editor.queries import draft_state
from surveys.studies import responses
from surveys.studies.datasets import load_dataset
from surveys.studies.queries import current_version
from tests.surveys.scoring.pages import question_page, restore, scale_page, send
from tests.surveys.scoring.studies import answer, open_study, upload
from tests.surveys.scoring.test_scores import edit, with_option

LABELS = ["Never", "Rarely", "Often", "Always"]
DECLINE = "Prefer not to say"
POINTS = [(1, 2, 3, 4), (0, 1, 2, 3), (4, 3, 2, 1), (0, 0, 1, 1), (-3, -1, 1, 3), (1, 2, 4, 8)]


@dataclass(frozen=True)
class Wanted:
    items: frozenset
    turned: frozenset = frozenset()
    points: tuple = POINTS[0]
    method: str = "mean"
    # (item, label) pairs that count as no answer.
    blanked: frozenset = field(default_factory=frozenset)

    def score(self, chosen):
        worth, shown, values = dict(zip(LABELS, self.points, strict=True)), 0, []
        for key in self.items & chosen.keys():
            shown += 1
            if chosen[key] in worth and (key, chosen[key]) not in self.blanked:
                value = worth[chosen[key]]
                ends = min(self.points) + max(self.points)
                values.append(ends - value if key in self.turned else value)
        if not values or 5 * len(values) < 4 * shown:
            return None
        return sum(values) / len(values) * (shown if self.method == "sum" else 1)


class Researcher:
    """Each action returns the scoring that it asked for, or None if it was refused."""

    def __init__(self, client, owner, seed):
        self.client, self.random, self.people = client, random.Random(seed), []
        self.options = {f"w{n}": LABELS for n in range(1, 7)}
        self.wanted = Wanted(frozenset(self.options))
        self.study = open_study(self.as_file(self.wanted, self.options), owner)
        self.history = {}

    def some(self, keys, share):
        return frozenset(key for key in sorted(keys) if self.random.random() < share)

    def drafted(self):
        questions = draft_state(self.study).questionnaire.questions
        return {question.key: list(question.labels.values()) for question in questions}

    def known(self):
        return self.drafted().keys() | draft_state(self.study).history.questions.keys()

    def as_file(self, wanted, options):
        steps = ", ".join(f"{a} = {b}" for a, b in zip(LABELS, wanted.points, strict=True))
        text = f'title = "t"\n[scoring.W]\nsteps = {{ {steps} }}\nmethod = "{wanted.method}"\n'
        for name, keys in (("items", wanted.items), ("reversed", wanted.turned)):
            text += f"{name} = {json.dumps(sorted(keys & options.keys()))}\n"
        for key, labels in options.items():
            text += f'[[questions]]\nkey = "{key}"\ntext = "{key}"\nrole = "item"\n'
            text += f"ordered = true\noptions = {json.dumps(labels)}\n"
        return text

    def upload_a_file(self):
        options = self.drafted()
        if len(options) > 3 and self.random.random() < 0.5:
            del options[self.random.choice(sorted(options))]
        dropped = self.known() - options.keys()
        old, turned = self.wanted, self.some(options, 0.3)
        wanted = Wanted(
            items=frozenset(options) | (old.items & dropped),
            turned=turned | (old.turned & dropped),
            points=self.random.choice(POINTS),
            blanked=frozenset(pair for pair in old.blanked if pair[0] in dropped),
        )
        upload(self.study, self.as_file(wanted, options))
        return wanted

    def upload_its_own_file(self):
        upload(self.study, draft_state(self.study).as_toml())
        return self.wanted

    def edit_a_question(self):
        backwards = ("option_code", "option_label")
        changes = [
            with_option(DECLINE),
            with_option("Constantly"),
            dict.fromkeys(backwards, lambda rows: rows[::-1]),
        ]
        key = self.random.choice(sorted(self.drafted().keys() & self.wanted.items) or ["w1"])
        edit(self.client, key, **self.random.choice(changes))
        return self.wanted

    def publish(self):
        services.publish(study=self.study, user=None, same_meaning=True)
        return self.wanted

    def edit_the_scale(self):
        items = self.some(self.known(), 0.85)
        wanted = replace(
            self.wanted,
            items=items,
            turned=self.some(items, 0.4),
            points=self.random.choice(POINTS),
            method=self.random.choice(["mean", "mean", "sum"]),
        )
        lines = [f"{p} = {label}" for label, p in zip(LABELS, wanted.points, strict=True)]
        before, pasted = self.known(), self.random.choice(["", f"New {self.random.random()} (R)"])
        fields = {"items": sorted(items), "reversed": sorted(wanted.turned), "pasted": pasted}
        reply = send(
            self.client, scale_page(), steps="\n".join(lines), method=wanted.method, **fields
        )
        added = self.known() - before
        wanted = replace(wanted, items=items | added, turned=wanted.turned | added)
        return wanted if reply.status_code == 302 else None

    def blank_an_option(self):
        key, label = self.random.choice(sorted(self.wanted.items)), self.random.choice(LABELS)
        labels = self.client.get(question_page(key)).context["form"].question.labels
        code = next(code for code in labels if labels[code] == label)
        reply = send(self.client, question_page(key), **{f"points-{code}": "none"})
        blanked = self.wanted.blanked | {(key, label)}
        return replace(self.wanted, blanked=blanked) if reply.status_code == 302 else None

    def restore_an_earlier_scoring(self):
        version = self.random.choice(list(self.history))
        then, published_then = self.history[version]
        if "Restored" not in restore(self.client, version).text:
            return None
        blanked = {pair for pair in then.blanked if pair[0] in published_then}
        blanked |= {pair for pair in self.wanted.blanked if pair[0] not in published_then}
        return replace(then, blanked=frozenset(blanked))

    def let_someone_answer(self):
        chosen = {
            question.key: self.random.choice([*question.labels.values()] * 6 + [None])
            for question in current_version(self.study).questionnaire.questions
        }
        answer(self.study, list(chosen.values()))
        self.people.append(chosen)

    def act(self):
        published = set(draft_state(self.study).history.questions)
        self.history[self.study.scorings.last()] = (self.wanted, published)
        action = self.random.choice(
            [
                *(self.upload_a_file, self.upload_its_own_file, self.edit_a_question),
                *(self.edit_the_scale, self.edit_the_scale, self.blank_an_option),
                *(self.publish, self.publish, self.restore_an_earlier_scoring),
            ]
        )
        try:
            wanted = action()
        except InputError:
            wanted = None
        wanted, known = wanted or self.wanted, self.known()
        blanked = frozenset(pair for pair in wanted.blanked if pair[0] in known)
        self.wanted = replace(
            wanted, items=wanted.items & known, turned=wanted.turned & known, blanked=blanked
        )
        return action.__name__


@pytest.mark.parametrize("seed", range(4))
def test_scores_equal_a_plain_calculation(owner, owner_client, seed):
    researcher, done = Researcher(owner_client, owner, seed), []
    study = researcher.study
    for _ in range(25):
        researcher.let_someone_answer()
        done.append(researcher.act())
        found = scale_scores(load_dataset(study, responses.finished(study)))["W"]
        expected = [researcher.wanted.score(chosen) for chosen in researcher.people]
        assert [None if x != x else x for x in found.tolist()] == pytest.approx(expected), done
    assert study.scorings.count() > 5
