"""The plain scikit-learn loop, run in a peer's interpreter by benchmarks.grid.

Arguments: a .npz file of questions, and "intelex" to patch scikit-learn first. Prints JSON.
"""

import json
import sys
import time
import warnings

import numpy as np


def main(path: str, flavour: str) -> None:
    if flavour == "intelex":
        from sklearnex import patch_sklearn

        patch_sklearn(verbose=False)
    from sklearn.feature_selection import SelectKBest
    from sklearn.impute import SimpleImputer
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import MinMaxScaler

    from analysis.core.evaluation import splits
    from analysis.core.grid.settings import TOP_ITEMS
    from analysis.core.learners import PAPER_CLASSIFIERS

    warnings.simplefilter("ignore")
    stored = np.load(path)
    seconds = dict.fromkeys(["prepare", *PAPER_CLASSIFIERS], 0.0)
    right: dict[str, list[bool]] = {name: [] for name in PAPER_CLASSIFIERS}
    for question in range(len(stored) // 3):
        items, labels, folds = (
            stored[f"{part}{question}"] for part in ("items", "labels", "folds")
        )
        for train, test in splits(folds):
            # Once per fold rather than once per classifier, which favours the peer.
            started = time.process_time()
            steps = SimpleImputer(strategy="median"), SelectKBest(k=TOP_ITEMS), MinMaxScaler()
            prepare = make_pipeline(*steps)
            known = prepare.fit_transform(items[train], labels[train])
            unknown = prepare.transform(items[test])
            seconds["prepare"] += time.process_time() - started
            for name, make in PAPER_CLASSIFIERS.items():
                started = time.process_time()
                predicted = make(0).fit(known, labels[train]).predict(unknown)
                seconds[name] += time.process_time() - started
                right[name] += (predicted == labels[test]).tolist()
    accuracy = {name: float(np.mean(hits)) for name, hits in right.items()}
    print(json.dumps({"seconds": seconds, "accuracy": accuracy}))


if __name__ == "__main__":
    main(*sys.argv[1:])
