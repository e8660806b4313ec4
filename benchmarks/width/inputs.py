"""The simulated files that users would bring, written into the data folder."""

from pathlib import Path

import numpy as np
import pandas as pd

from analysis.core.text.simulation import simulate_writing
from benchmarks.praise_lookup import listed_acts, write_corpus
from benchmarks.width.measures import FEWEST_TEXTS, PEOPLE_PER_TEXT, PEOPLE_TO_PREDICT
from benchmarks.width.survey import survey
from surveys.core.question import Role
from surveys.core.simulation import simulate

CORPUS_WORDS_PER_PERSON = 10


def write_inputs(folder: Path, people: int, seed: int) -> None:
    random, questionnaire = np.random.default_rng(seed), survey()
    codes = simulate(questionnaire, people, seed=seed + 1).codes
    answers = pd.DataFrame(codes, columns=list(questionnaire.positions))
    items = answers[[item.key for item in questionnaire.with_role(Role.ITEM)]]
    items = items.clip(upper=5)  # Two of them also offer "Prefer not to say".
    asked = answers[[question.key for question in questionnaire.with_role(Role.QUESTION)]]
    items[:PEOPLE_TO_PREDICT].to_csv(folder / "items.csv", index=False)
    names = [f"i{n}" for n in range(items.shape[1])] + [f"q{n}" for n in range(asked.shape[1])]
    pd.concat([items, asked], axis=1).to_csv(folder / "answers.csv", header=names, index=False)

    count = max(people // PEOPLE_PER_TEXT, FEWEST_TEXTS)
    scores = {trait: random.normal(size=count) for trait in "OCEAN"}
    texts = pd.DataFrame({"text": simulate_writing(scores, seed=seed, sentences=12), **scores})
    texts.to_csv(folder / "texts.csv", index=False)
    acts = random.choice(listed_acts(), count)
    labelled = pd.DataFrame({"act": acts, "label": random.choice(["good", "bad"], count)})
    labelled.to_csv(folder / "acts.csv", index=False)
    write_corpus(folder / "corpus.txt", CORPUS_WORDS_PER_PERSON * people, random)
