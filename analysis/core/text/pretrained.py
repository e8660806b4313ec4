"""The pretrained models of the extras. They live in the Hugging Face cache.

Only `fetch` touches the network.
"""

from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path

from surveys.core.errors import InputError

LIBRARIES = {
    "embeddings": ("huggingface_hub", "onnxruntime", "tokenizers"),
    "parsing": ("huggingface_hub", "spacy"),
    "praise": ("huggingface_hub", "onnxruntime", "tokenizers", "ctranslate2", "safetensors"),
}


@dataclass(frozen=True)
class Pretrained:
    repository: str
    extra: str
    files: tuple[str, ...]  # of an embedding model: the tokenizer, then the ONNX weights
    whole: bool = False  # fetch the rest of the repository too
    package: str = ""  # an installed package that does just as well

    @property
    def extra_installed(self) -> bool:
        return all(map(find_spec, LIBRARIES[self.extra]))

    @property
    def packaged(self) -> bool:
        return bool(self.package and find_spec(self.package))

    @property
    def available(self) -> bool:
        return self.extra_installed and (self.packaged or bool(self.paths()))

    @property
    def how_to_get(self) -> str:
        if self.extra_installed:
            return "Run “persense fetch_models”."
        return f'Run “pip install ".[{self.extra}]"”, then “persense fetch_models”.'

    def require(self) -> None:
        if not self.available:
            raise InputError(f"This needs the model {self.repository}. {self.how_to_get}")

    def paths(self) -> list[Path]:
        """Where `files` are, or nothing unless all have been fetched."""
        from huggingface_hub import try_to_load_from_cache

        cached = [try_to_load_from_cache(self.repository, name) for name in self.files]
        found = [Path(path) for path in cached if isinstance(path, str)]
        return found if len(found) == len(self.files) else []

    def fetch(self) -> None:
        from huggingface_hub import hf_hub_download, snapshot_download

        for name in self.files:
            hf_hub_download(self.repository, name)
        if self.whole:
            snapshot_download(self.repository, ignore_patterns="*.whl")


ONNX_FILES = ("tokenizer.json", "onnx/model_quantized.onnx")

MINILM = Pretrained("Xenova/all-MiniLM-L6-v2", "embeddings", ONNX_FILES)
SPACY_ENGLISH = Pretrained(
    "spacy/en_core_web_sm",
    "parsing",
    ("config.cfg", "parser/model", "ner/model"),
    whole=True,
    package="en_core_web_sm",
)
