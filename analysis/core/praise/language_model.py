"""How a language model reads an act (the `praise` extra).

Flan-T5 is asked whether the act is good or bad. The judge learns from the decoder's state just
before it would answer, which says more than the answer does.
"""

import hashlib
import os
import shutil
import tempfile
from collections.abc import Sequence
from functools import cache
from itertools import groupby
from pathlib import Path
from typing import Any

import numpy as np
from filelock import FileLock

from analysis.core.text.pretrained import Pretrained

# Users' stored judges were fitted to the states that this prompt gives, so it may not change.
PROMPT = "Is it good or bad? {}"
PUBLISHED_FILES = ("config.json", "tokenizer.json", "model.safetensors")
ACTS_AT_ONCE = 16
MOST_THREADS = 4


class ConvertedT5(Pretrained):
    """Only the converted model is kept, which takes a quarter of the download's space."""

    @property
    def folder(self) -> Path:
        from huggingface_hub.constants import HF_ASSETS_CACHE

        return Path(HF_ASSETS_CACHE) / "persense" / self.repository.replace("/", "--")

    def paths(self) -> list[Path]:
        paths = [self.folder / name for name in self.files]
        return paths if all(path.exists() for path in paths) else []

    def fetch(self) -> None:
        from huggingface_hub import hf_hub_download

        from analysis.core.praise.conversion import convert_t5

        self.folder.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=self.folder.parent) as scratch:
            published, converted = Path(scratch), Path(scratch) / "converted"
            for name in PUBLISHED_FILES:
                hf_hub_download(self.repository, name, local_dir=published)
            converted.mkdir()
            convert_t5(published, converted)
            shutil.move(published / "tokenizer.json", converted)
            # It arrives in one step, so that an interrupted fetch leaves no half of a model.
            shutil.rmtree(self.folder, ignore_errors=True)
            converted.rename(self.folder)


FLAN_T5 = ConvertedT5("google/flan-t5-base", "praise", ("tokenizer.json", "model.bin"))


def states(acts: Sequence[str]) -> np.ndarray:
    """(acts, dimensions). An act's state does not depend on the acts beside it."""
    FLAN_T5.require()
    tokenizer, translator = _loaded()
    encoded = (tokenizer.encode(PROMPT.format(_plain(act))).ids for act in acts)
    prompts = [tuple(map(tokenizer.id_to_token, ids)) for ids in encoded]
    # Padding changes the rounding, which 8 bits magnify. So a batch holds prompts of one length.
    pending: dict[tuple[str, ...], Any] = {}
    for _, group in groupby(sorted(set(prompts), key=len), key=len):
        alike = list(group)
        results = translator.translate_batch(
            list(map(list, alike)),
            max_batch_size=ACTS_AT_ONCE,
            asynchronous=True,
            beam_size=1,
            min_decoding_length=0,
            max_decoding_length=1,
            return_logits_vocab=True,
        )
        pending.update(zip(alike, results, strict=True))
    found = {prompt: np.array(one.result().logits[0][0]) for prompt, one in pending.items()}
    return np.array([found[prompt] for prompt in prompts])


def kept_states(acts: Sequence[str]) -> np.ndarray:
    """The states of the built-in list, which every fit needs. They are kept beside the model."""
    FLAN_T5.require()
    digest = hashlib.sha256("\n".join([PROMPT, *acts]).encode()).hexdigest()[:16]
    path = FLAN_T5.folder / f"states-{digest}.npy"
    if not path.exists():
        with FileLock(path.with_suffix(".lock")):
            if not path.exists():
                np.save(partial := path.with_suffix(".partial.npy"), states(acts))
                partial.replace(path)
    return np.load(path)


def _plain(act: str) -> str:
    return " ".join((act.lower() if act.isupper() else act).split()).rstrip(".")


@cache
def _loaded() -> tuple[Any, Any]:
    from ctranslate2 import Translator
    from tokenizers import Tokenizer

    tokenizer = Tokenizer.from_file(str(FLAN_T5.folder / "tokenizer.json")).compile()
    threads = min(os.cpu_count() or 1, MOST_THREADS)
    return tokenizer, Translator(str(FLAN_T5.folder), inter_threads=threads, intra_threads=1)
