"""The simulated files that users would bring, written into the data folder."""

import shutil
from pathlib import Path

import numpy as np
import pandas as pd
from PIL import Image

from analysis.core.text.simulation import simulate_writing
from analysis.praise.lists import MOST_QUESTIONS
from benchmarks.harness import ROOT
from benchmarks.praise_lookup import listed_acts, write_corpus
from benchmarks.width.measures import PEOPLE_TO_PREDICT, count_texts
from benchmarks.width.survey import survey
from surveys.core.question import Role
from surveys.core.simulation import simulate

CORPUS_WORDS_PER_PERSON = 10
PICTURE_SIZE = (600, 800)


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

    count = count_texts(people)
    scores = {trait: random.normal(size=count) for trait in "OCEAN"}
    texts = pd.DataFrame({"text": simulate_writing(scores, seed=seed, sentences=12), **scores})
    texts.to_csv(folder / "texts.csv", index=False)
    acts = random.choice(listed_acts()[:MOST_QUESTIONS], count)
    labelled = pd.DataFrame({"act": acts, "label": random.choice(["good", "bad"], count)})
    labelled.to_csv(folder / "acts.csv", index=False)
    (folder / "lexicon.csv").write_text("word,polarity\nhappy,positive\nsorry,negative\n")
    Image.fromarray(random.integers(256, size=(*PICTURE_SIZE, 3), dtype=np.uint8)).save(
        folder / "picture.png"
    )
    shutil.copy(ROOT / "examples" / "helping.qsf", folder)
    write_corpus(folder / "corpus.txt", CORPUS_WORDS_PER_PERSON * people, random)
