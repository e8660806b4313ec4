"""The peers' side of benchmarks.quality. It runs in their own environment, and prints JSON."""

import json
import sys
import time
import timeit
import warnings

import numpy as np
import pandas as pd
import pingouin
from factor_analyzer import FactorAnalyzer


def main(path: str) -> None:
    scales = [pd.DataFrame(keyed) for keyed in np.load(path).values()]
    items = pd.concat(scales, axis=1, ignore_index=True)

    def alphas() -> list[float]:
        return [pingouin.cronbach_alpha(scale)[0] for scale in scales]

    def item_analysis() -> None:
        alphas()
        for scale in scales:
            for item in scale:
                rest = scale.drop(columns=item)
                pingouin.cronbach_alpha(rest)
                scale[item].corr(rest.sum(axis=1))
            FactorAnalyzer(1, rotation=None).fit(scale)

    def loadings() -> np.ndarray:
        return FactorAnalyzer(len(scales), rotation="varimax").fit(items).loadings_

    seconds = [
        min(timeit.repeat(work, timer=time.process_time, repeat=3, number=1))
        for work in (alphas, item_analysis, loadings)
    ]
    json.dump({"seconds": seconds, "alphas": alphas(), "loadings": loadings().tolist()}, sys.stdout)


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    main(sys.argv[1])
