"""The catalogue of methods. It imports no learner, so that pages and `--help` stay light."""

from dataclasses import dataclass
from enum import StrEnum

from analysis.core.model_names import LIVE, MODEL_NAMES
from analysis.core.text.pretrained import MINILM, SPACY_ENGLISH, Pretrained
from surveys.core.errors import InputError

DEFAULT_METHOD = "ensemble"
PARSED = ("entities", "entity_streaks", "entity_words", "relations", "tree_shape")
NEEDS: dict[str, Pretrained] = {"embedding": MINILM} | dict.fromkeys(PARSED, SPACY_ENGLISH)
WORD_BAGS = (
    *("words", "content_words", "stems", "content_stems", "entity_words"),
    *("nouns", "verbs", "adjectives", "adverbs"),
    *("positive_words", "neutral_words", "negative_words"),
)
MEASURES = ("tags", "tag_streaks", "word_polarity", "sentence_polarity", "sentence_lengths")
PART_NAMES = {
    "tokens": "words",
    "pairs": "word pairs",
    "style": "word categories and style",
    "embedding": "sentence embeddings",
}


class Family(StrEnum):
    LINEAR = "linear"
    ADJECTIVES = "adjectives"
    REDUCTION = "reduction"
    DESCRIPTORS = "descriptors"
    GROUPS = "groups"


FAMILY_NAMES = {
    Family.LINEAR: "The ensemble and its parts",
    Family.ADJECTIVES: "Adjective densities and counts",
    Family.REDUCTION: "Word categories, with feature reduction",
    Family.DESCRIPTORS: "The 112 descriptors",
    Family.GROUPS: "Linguistic feature groups",
}


@dataclass(frozen=True)
class Method:
    key: str
    name: str
    family: Family
    groups: tuple[str, ...]
    optional: tuple[str, ...] = ()  # used where their extra and model are installed
    variant: str = ""  # which of its family's learners; empty if it is stored as arrays

    @property
    def refits_on_use(self) -> bool:
        """Whether it must be fitted again before use, which is too slow for a web request."""
        return bool(self.variant)

    def usable_groups(self) -> list[str]:
        for group in self.groups:
            if group in NEEDS:
                NEEDS[group].require()
        return [*self.groups, *(group for group in self.optional if NEEDS[group].available)]

    def missing(self) -> str:
        """A note on the optional features that are not installed, and how to get them."""
        for group in self.optional:
            if not NEEDS[group].available:
                what = PART_NAMES.get(group, "named entities and dependency trees")
                return f"Not used: {what}. {NEEDS[group].how_to_get}"
        return ""


REDUCTION_NAMES = {"all": "all categories", "gain": "information gain", "pca": "PCA"}
REDUCTION_LEARNER_NAMES = {
    "kernel_svm": "Kernel SVM",
    "linear_svm": "Linear SVM",
    "logistic": "Logistic regression",
}
GROUP_LEARNER_NAMES = {
    "maxent": "MaxEnt",
    "bernoulli_bayes": "Bernoulli Bayes",
    "multinomial_bayes": "Multinomial Bayes",
    "dual_averaging": "Dual averaging",
    "pa": "Passive aggressive",
    "pa1": "Passive aggressive I",
    "pa2": "Passive aggressive II",
    "winnow": "Winnow2",
    "arow": "AROW",
    "cw": "Confidence-weighted",
    "scw1": "Soft confidence-weighted I",
    "scw2": "Soft confidence-weighted II",
    "sgd_l1": "Log-linear, L1 by SGD",
    "svm_l1_loss": "SVM, L1 loss",
    "svm_l2_loss": "SVM, L2 loss",
}
_GROUPS = tuple(group for group in (*MEASURES, *WORD_BAGS) if group not in PARSED)

_METHODS = (
    Method("ensemble", "Ensemble", Family.LINEAR, ("tokens", "pairs", "style"), ("embedding",)),
    Method("tfidf", "Tf-idf", Family.LINEAR, ("tokens",)),
    Method("embeddings", "Sentence embeddings", Family.LINEAR, ("embedding",)),
    Method("densities", "Adjective densities", Family.ADJECTIVES, ("adjectives",)),
    *(
        Method(f"adjectives_{key}", name, Family.ADJECTIVES, ("adjectives",), variant=key)
        for key, name in MODEL_NAMES.items()
        if key != LIVE
    ),
    *(
        Method(
            f"categories_{reduction}_{learner}",
            f"{learner_name}, {reduction_name}",
            Family.REDUCTION,
            ("categories",),
            variant=f"{reduction}_{learner}",
        )
        for reduction, reduction_name in REDUCTION_NAMES.items()
        for learner, learner_name in REDUCTION_LEARNER_NAMES.items()
    ),
    Method("descriptors", "Descriptors found", Family.DESCRIPTORS, ("descriptors",)),
    Method("descriptors_paper", "The paper's index", Family.DESCRIPTORS, ("descriptors",)),
    *(
        Method(f"groups_{key}", name, Family.GROUPS, _GROUPS, PARSED, variant=key)
        for key, name in GROUP_LEARNER_NAMES.items()
    ),
)
METHODS = {method.key: method for method in _METHODS}


def method_named(name: str) -> Method:
    if method := METHODS.get(name.strip().lower().replace("-", "_")):
        return method
    raise InputError(f"There is no method {name!r}. The methods are: {', '.join(METHODS)}.")


def methods_named(names: str) -> list[Method]:
    """Expand a comma-separated list of families, methods and "all".

    >>> [method.key for method in methods_named("tfidf, descriptors")]
    ['tfidf', 'descriptors', 'descriptors_paper']
    """
    chosen: list[Method] = []
    for name in names.lower().replace(",", " ").split():
        chosen += [one for one in _METHODS if name in ("all", one.family)] or [method_named(name)]
    return list(dict.fromkeys(chosen))
