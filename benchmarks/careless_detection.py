"""How well careless people are found, and how rarely diligent ones are excluded."""

from collections.abc import Iterator

import numpy as np
from sklearn.metrics import roc_auc_score

from benchmarks.careless_people import STYLE_SHARES, Design, Sample, draw_sample, with_carelessness
from benchmarks.harness import SHARED_DATA, print_table
from surveys.core.careless.catalogue import INDICES
from surveys.core.careless.reasons import FLAG_SCORE
from surveys.core.careless.screening import Fieldwork, screen
from surveys.core.checks import SLIPS_TO_FAIL
from surveys.core.dataset import Dataset
from surveys.core.instruments import TEMPLATES, load_template
from surveys.core.question import Role
from surveys.core.simulation import CARELESS_STYLES, simulate
from tests.inventories import big5_set, careless_set

RESAMPLES = 2000
# Other seeds than those on which the score's form was chosen.
SEEDS = range(1000, 1040)


def real_people() -> None:
    dataset, seconds, careless = careless_set()
    found = screen(Fieldwork.of(dataset, seconds))
    untimed = screen(Fieldwork.of(dataset))["careless_score"]
    print(f"## Real people: {careless.sum()} of {len(careless)} were told to be careless\n")
    rows = [["Careless score without times", *auc_with_interval(careless, untimed)]]
    for index in INDICES:
        values = found[index.key] * (1 if index.suspect == "higher" else -1)
        if not np.isnan(values).all():
            # Only straight-liners lack an index here, so having none counts as most suspect.
            values = np.nan_to_num(values, nan=np.nanmax(values) + 1)
            rows.append([index.name, *auc_with_interval(careless, values)])
    print_table(["Index", "AUC (chance is 0.5)", "95% interval"], sorted(rows, key=lambda r: r[1]))
    flagged = found["careless_score"] >= FLAG_SCORE
    shares = [f"{flagged[group].mean():.1%}" for group in (careless, ~careless)]
    print_table(["Careless flagged by the score", "Others flagged"], [shares])


def auc_with_interval(labels: np.ndarray, values: np.ndarray) -> tuple[str, str]:
    """A percentile bootstrap, within each class."""
    wins = (np.sign(values[labels][:, None] - values[~labels]) + 1) / 2
    rng = np.random.default_rng(0)
    rows, columns = (rng.multinomial(n, np.full(n, 1 / n), RESAMPLES) / n for n in wins.shape)
    low, high = np.percentile((rows @ wins * columns).sum(axis=1), [2.5, 97.5])
    return f"{wins.mean():.3f}", f"{low:.3f} to {high:.3f}"


def among_real_people() -> Iterator[Sample]:
    everyone = big5_set()
    everyone = everyone.take(everyone.codes.all(axis=1))
    for seed in SEEDS:
        rng = np.random.default_rng(seed)
        chosen = everyone.take(rng.choice(len(everyone), Design.people, replace=False))
        yield with_carelessness(chosen, Design.careless, rng)


def detection(title: str, samples: list[Sample]) -> None:
    styles = np.concatenate([sample.styles for sample in samples])
    timed, untimed = (
        np.concatenate([screen(one)["careless_score"] for one in fieldwork])
        for fieldwork in (
            [Fieldwork.of(sample.dataset, sample.page_seconds) for sample in samples],
            [Fieldwork.of(sample.dataset) for sample in samples],
        )
    )

    def describe(style: str) -> list[str]:
        pair = np.isin(styles, [style, ""])
        aucs = [roc_auc_score(styles[pair] == style, score[pair]) for score in (timed, untimed)]
        return [f"{auc:.3f}" for auc in aucs]

    print(f"## {title}: {len(samples)} samples of {Design.people}\n")
    print_table(
        ["Style", "People", "Flagged by the score", "AUC", "AUC without times"],
        (
            [
                style or "everyone else",
                (styles == style).sum(),
                f"{(timed[styles == style] >= FLAG_SCORE).mean():.1%}",
                *(describe(style) if style else ["", ""]),
            ]
            for style in [*STYLE_SHARES, ""]
        ),
    )


def designed_checks(people: int = 40_000) -> Iterator[list[str]]:
    for name in TEMPLATES:
        template = load_template(name)
        drawn = simulate(template, people, seed=SEEDS[0], careless=0.2)
        dataset, diligent = Dataset(template, np.arange(people), drawn.codes), drawn.styles == ""
        excluded = screen(Fieldwork.of(dataset))["failed_checks"] >= SLIPS_TO_FAIL
        retest = np.mean(
            [
                np.corrcoef(dataset.column(q.key)[diligent], dataset.column(q.repeats)[diligent])
                for q in template.with_role(Role.REPEAT)
            ],
            axis=0,
        )[0, 1]
        shares = [excluded[drawn.styles == style].mean() for style in ("", *CARELESS_STYLES)]
        yield [name, f"{retest:.2f}", *(f"{share:.1%}" for share in shares)]


if __name__ == "__main__":
    detection("Simulated people", [draw_sample(Design(), seed) for seed in SEEDS])
    print("## Simulated people whom the designed checks exclude\n")
    print_table(["Template", "Item retest r", "diligent", *CARELESS_STYLES], designed_checks())
    if SHARED_DATA.exists():
        detection("Simulated carelessness among big5's people", list(among_real_people()))
        real_people()
