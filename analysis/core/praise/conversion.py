"""Converting a T5 model's published weights for CTranslate2, in 8 bits and without PyTorch.

CTranslate2 returns a score for each word of its vocabulary, and no hidden states. So the converted
model has one output word for each of the decoder's dimensions, whose score is that dimension.
"""

import json
from pathlib import Path
from typing import Any

import numpy as np
from ctranslate2 import specs
from safetensors.numpy import load_file

Weights = dict[str, np.ndarray]


def convert_t5(source: Path, target: Path) -> None:
    """`source` holds the model's config.json, tokenizer.json and model.safetensors."""
    config = json.loads((source / "config.json").read_bytes())
    tokenizer = json.loads((source / "tokenizer.json").read_bytes())
    weights = load_file(source / "model.safetensors")
    model = specs.TransformerSpec.from_config(
        (config["num_layers"], config["num_decoder_layers"]),
        config["num_heads"],
        activation=specs.Activation.GELUTanh,
        ffn_glu=True,
        relative_attention_bias=True,
        rms_norm=True,
    )
    farthest = np.int32(config["relative_attention_max_distance"])
    _fill_stack(model.encoder, "encoder", weights, farthest)
    _fill_stack(model.decoder, "decoder", weights, farthest)

    pieces, width = [piece for piece, _ in tokenizer["model"]["vocab"]], config["d_model"]
    model.register_source_vocabulary(pieces)
    model.register_target_vocabulary(pieces[:width])
    model.encoder.embeddings[0].weight = weights["shared.weight"][: len(pieces)]
    model.decoder.embeddings.weight = weights["shared.weight"][:width]
    model.config.decoder_start_token = pieces[config["decoder_start_token_id"]]
    model.config.bos_token = model.config.decoder_start_token
    # A few dimensions have such large gains that 8 bits would round the others away. So the
    # excess is applied in the last layer, after the rounding.
    gains = weights["decoder.final_layer_norm.weight"]
    model.decoder.layer_norm.gamma = modest = np.minimum(gains, np.median(gains))
    model.decoder.projection.weight = np.diag(gains / modest)
    model.validate()
    model.optimize("int8")
    model.save(str(target))


def _fill_stack(stack: Any, name: str, weights: Weights, farthest: np.int32) -> None:
    def joined(prefix: str, *parts: str) -> np.ndarray:
        return np.vstack([weights[f"{prefix}.{part}.weight"] for part in parts])

    stack.scale_embeddings = False
    stack.layer_norm.gamma = weights[f"{name}.final_layer_norm.weight"]
    positions = weights[f"{name}.block.0.layer.0.SelfAttention.relative_attention_bias.weight"]
    for number, layer in enumerate(stack.layer):
        layer.self_attention.relative_attention_bias = positions
        layer.self_attention.relative_attention_max_distance = farthest
        attentions: list[tuple[Any, str, tuple[str, ...]]] = [
            (layer.self_attention, "SelfAttention", ("qkv", "o"))
        ]
        if name == "decoder":
            attentions.append((layer.attention, "EncDecAttention", ("q", "kv", "o")))
        block = f"{name}.block.{number}.layer"
        for place, (attention, kind, groups) in enumerate(attentions):
            attention.queries_scale = 1.0
            attention.layer_norm.gamma = weights[f"{block}.{place}.layer_norm.weight"]
            for linear, letters in zip(attention.linear, groups, strict=True):
                linear.weight = joined(f"{block}.{place}.{kind}", *letters)
        last = f"{block}.{len(attentions)}"
        layer.ffn.layer_norm.gamma = weights[f"{last}.layer_norm.weight"]
        layer.ffn.linear_0.weight = weights[f"{last}.DenseReluDense.wi_0.weight"]
        layer.ffn.linear_0_noact.weight = weights[f"{last}.DenseReluDense.wi_1.weight"]
        layer.ffn.linear_1.weight = weights[f"{last}.DenseReluDense.wo.weight"]
