"""After any sequence of imports, scores equal a plain calculation, or the step was refused."""

import random

import numpy as np
import pytest
from django.core.management import CommandError

from tests.surveys.importing.stored import people, scores

WORDS = ["Strongly disagree", "Disagree", "Neutral", "Agree", "Strongly agree"]
STEPS = [range(1, 5), range(1, 6), range(1, 7), range(1, 8), range(4), range(5), range(-3, 4)]


class Scale:
    """What was really asked. `items` says of each whether it is reversed."""

    def __init__(self, key, chance):
        self.key, self.chance, self.items = key, chance, {}
        self.steps = chance.choice(STEPS)
        self.worded = self.steps == range(1, 6) and chance.random() < 0.7
        self.code = chance.choice(["", "", 99, -9, *([0] if self.steps[0] > 0 else [])])
        for _ in range(chance.randint(2, 5)):
            self.add_item()

    def add_item(self):
        self.items[f"{self.key}{len(self.items)}"] = self.chance.random() < 0.4

    def answers(self):
        return {
            i: self.chance.choice(self.steps) for i in self.items if self.chance.random() > 0.06
        }

    def cell(self, answer):
        return self.code if answer is None else WORDS[answer - 1] if self.worded else answer

    def score(self, answers):
        ends = self.steps[0] + self.steps[-1]
        keyed = [ends - x if self.items[item] else x for item, x in answers.items()]
        return np.mean(keyed) if len(keyed) >= 0.8 * len(self.items) else np.nan

    def told(self):
        columns = ",".join(self.items)
        steps = f"--scale={columns}={self.steps[0]}:{self.steps[-1]}"
        missing = [f"--missing={columns}={self.code}"] * (self.code != "")
        return [f"--order={columns}={'|'.join(WORDS)}" if self.worded else steps, *missing]


@pytest.mark.parametrize("seed", [*range(15), 71, 72, 128])
def test_scores_are_right_or_the_import_is_refused(bring, keys, seed):
    chance = random.Random(seed)
    scales = [Scale(key, chance) for key in "TU"]
    expected = {scale.key: [] for scale in scales}
    for wave in range(3):
        if wave and chance.random() < 0.4:
            chance.choice(scales).add_item()
        items = [(s, item, turn) for s in scales for item, turn in s.items.items()]
        listed = "".join(f"\n{item},{s.key},{'+-'[turn]}" for s, item, turn in items)
        names = [item for _, item, _ in items]
        options = ["--items", ",".join(names), "--keys", keys(f"id,trait,key{listed}"), "--all-new"]
        # A small sample leaves steps unchosen. In the first wave the user then gives them.
        count = chance.choice([3, 60])
        rows = [{s: s.answers() for s in scales} for _ in range(count)]
        table = [names, *([s.cell(row[s].get(item)) for s, item, _ in items] for row in rows)]
        truth = [option for scale in scales for option in scale.told()]
        try:
            bring(table, *options, *(truth if count == 3 and not wave else ()))
        except CommandError:
            assert people().count() == len(expected["T"])
            bring(table, *options, *truth)
        for scale in scales:
            expected[scale.key] += [scale.score(row[scale]) for row in rows]
            np.testing.assert_allclose(scores(scale.key), expected[scale.key], atol=1e-9)
