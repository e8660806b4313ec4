"""Simulated corpora whose signal is known."""

import numpy as np
import pandas as pd

from analysis.core.text.reading import read_corpus
from analysis.core.text.simulation import simulate_writing
from surveys.core.tables.user_file import UserFile

OUTGOING = "Today I went to a loud party. Later I talked with everyone. I felt outgoing. " * 6
RETIRING = "Today I stayed home alone. Later I avoided the crowd. I felt shy. " * 7
GERMAN = "Ich bin heute sehr müde, aber meine Freunde wollen noch mit mir in die Stadt gehen. " * 3


def table(people=60, *, seed=0, signal=1.0, sentences=20):
    """E is a score and N is y or n."""
    latent = np.random.default_rng(seed).normal(size=(2, people))
    scores = dict(zip("EN", latent, strict=True))
    texts = simulate_writing(scores, seed=seed + 1, signal=signal, sentences=sentences)
    labels = {"E": (3 + 0.6 * latent[0]).round(2), "N": np.where(latent[1] > 0, "y", "n")}
    return pd.DataFrame({"text": texts, **labels})


def corpus(frame, labels="E,N", **options):
    content = frame.to_csv(index=False).encode()
    return read_corpus(UserFile(content, "corpus.csv"), text="text", labels=labels, **options)
