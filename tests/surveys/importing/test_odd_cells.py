import random

from surveys.core.errors import InputError
from surveys.core.importing.conversion import convert
from surveys.core.importing.design import Destination
from surveys.core.importing.plan import Plan, ScoringKey, Use
from surveys.core.importing.preview import describe
from surveys.core.tables import read_source
from surveys.core.tables.spelling import NO_VALUE, as_number, canonical

ODD = "|0|-3|2.5|99|1e300|1e-300|1,234|NA|Agree|never|Don't know|2 - Often|²|31/02/2024|9999-12-31"
KEYS = (
    ScoringKey(item="a", trait="T", reverse=True),
    ScoringKey(item="b", trait="T", reverse=False),
)


def check_import(rng, rounds):
    """Import random tables into one growing study. Return how many were accepted."""
    target, accepted = Destination("Study"), 0
    for _ in range(rounds):
        pools = [rng.choice([list("12345")] * 2 + [["Agree", "Disagree"], []]) for _ in range(4)]
        pools = [
            pool + rng.sample(ODD.split("|"), rng.choice([0, 0, 1, 2])) or [""] for pool in pools
        ]
        rows = [";".join([f"p{n}", *map(rng.choice, pools)]) for n in range(rng.randint(1, 6))]
        source = read_source("\n".join(["n;a;b;q;x", *rows]).encode(), "file", expected=["a"])
        describe(source, target.questionnaire)
        uses = {"a": Use.ITEM, "b": Use.ITEM, "q": Use.QUESTION, "x": rng.choice(list(Use))}
        try:
            batch = convert(source, Plan(uses=uses, keys=rng.choice([(), KEYS])), target)
        except InputError:
            continue
        accepted += 1
        for key, numbers in batch.numbers.items():
            for cell, number in zip(source.cells[key], numbers, strict=True):
                assert as_number(cell) in (None, number)
        for key in set(batch.keys) - batch.numbers.keys():
            spelt = {o.code: (o.value, o.label) for o in batch.questionnaire.question(key).options}
            for cell, [code] in zip(source.cells[key], batch.answers_to([key]), strict=True):
                meanings = set(map(canonical, spelt[code])) if code else NO_VALUE
                assert canonical(cell) in meanings or cell.isdigit()
        for before in target.questionnaire.questions if target.questionnaire else ():
            assert set(before.options) <= set(batch.questionnaire.question(before.key).options)
        target = Destination("Study", batch.questionnaire)
    return accepted


def test_odd_cells_are_kept_or_refused_and_no_option_ever_changes():
    rng = random.Random(2)
    assert 30 < sum(check_import(rng, 4) for _ in range(50)) < 200
