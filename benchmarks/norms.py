"""Computes the bundled norms from the Open Psychometrics Big Five file.

python -m benchmarks.norms [data.csv] > surveys/instruments/norms.toml
"""

import sys
from pathlib import Path

import numpy as np
import pandas as pd

from analysis.core.feedback import norm_of
from benchmarks.harness import SHARED_DATA
from surveys.core.instruments import load_inventory

ADULT_AGES = (18, 100)
PUBLISHED_NEO_ALPHAS = {"O": 0.82, "C": 0.81, "E": 0.86, "A": 0.77, "N": 0.86}
HEADING = """\
# Written by `python -m benchmarks.norms`; docs/reference/participants.md gives the method.
# Markers: adults who answered every item in the Open Psychometrics Big Five test, about 2012.
# NEO domains: the IPIP's published alphas. It has no sample, so it borrows the markers' SDs.
"""


def norms_toml(data: Path) -> str:
    inventory = load_inventory("ipip-markers-50")
    table = pd.read_csv(data, sep="\t")
    answered = table[[item.key for item in inventory.items]].gt(0).all(axis=1)
    adults = table[answered & table["age"].between(*ADULT_AGES)]
    markers, neo = [], []
    for trait in inventory.scoring.scales:
        items = [item for item in inventory.items if item.key in trait.items]
        keyed = [
            6 - adults[item.key] if item.key in trait.reversed else adults[item.key]
            for item in items
        ]
        points = np.column_stack(keyed).astype(float)
        norm = norm_of(points, points.mean(axis=1))
        markers.append(
            f"[ipip-markers-50.{trait.key}]\nalpha = {norm.alpha}\nsd = {norm.sd}\n"
            f"scores = {list(norm.scores)}\ncounts = {list(norm.counts)}\n"
        )
        alpha = PUBLISHED_NEO_ALPHAS[trait.key]
        neo.append(f"[ipip-neo-50.{trait.key}]\nalpha = {alpha}\nsd = {norm.sd}\n")
    return "\n".join([HEADING, *markers, *neo])


if __name__ == "__main__":
    source = Path(sys.argv[1]) if sys.argv[1:] else SHARED_DATA / "big5" / "data.csv"
    print(norms_toml(source), end="")
