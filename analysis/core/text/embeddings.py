"""Sentence embeddings from an ONNX model (the `embeddings` extra)."""

import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache

import numpy as np

from analysis.core.text.pretrained import MINILM, Pretrained

WINDOW = 126  # tokens; with the two markers, the length such models were trained on


def available(model: Pretrained = MINILM) -> bool:
    return model.available


def embed(texts: Sequence[str], model: Pretrained = MINILM) -> np.ndarray:
    """(texts, dimensions) float32 of unit length. A long text is the mean of its windows."""
    encoder = _encoder(model)
    if not len(texts):
        return np.empty((0, len(encoder.embed(""))), dtype=np.float32)
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        return np.stack(list(pool.map(encoder.embed, texts)))


class _Encoder:
    def __init__(self, model: Pretrained) -> None:
        model.require()
        import onnxruntime
        from tokenizers import Tokenizer

        vocabulary, weights = model.paths()
        tokenizer = Tokenizer.from_file(str(vocabulary))
        tokenizer.padding = tokenizer.truncation = None
        self.tokenizer = tokenizer.compile()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # texts run side by side instead
        self.session = onnxruntime.InferenceSession(
            str(weights), options, providers=["CPUExecutionProvider"]
        )
        self.inputs = [entry.name for entry in self.session.get_inputs()]

    def embed(self, text: str) -> np.ndarray:
        first, *body, last = self.tokenizer.encode(text).ids
        windows = np.array_split(np.array(body, dtype=np.int64), max(1, -(-len(body) // WINDOW)))
        total = np.sum([self._window([first, *window, last]) for window in windows], axis=0)
        return total / np.linalg.norm(total)

    def _window(self, ids: list[int]) -> np.ndarray:
        # One window a call: a quantised model rescales over its whole batch, so in a batch
        # a text's vector would depend on its neighbours.
        row = np.array([ids], dtype=np.int64)
        feed = {"input_ids": row, "attention_mask": row * 0 + 1, "token_type_ids": row * 0}
        states = self.session.run(None, {name: feed[name] for name in self.inputs})[0]
        return states[0].sum(axis=0)


_encoder = cache(_Encoder)
