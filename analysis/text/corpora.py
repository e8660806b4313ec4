"""What a text model learns from."""

import hashlib
from dataclasses import dataclass, field

import numpy as np
from django.db.models import QuerySet

from analysis.core.prediction.targets import Target
from analysis.core.text import storage
from analysis.core.text.corpus import MAX_TEXTS, LabelledCorpus, build_corpus, screen_texts
from analysis.core.text.labels import Label
from analysis.models.text import TextBlock, TextModel
from analysis.prediction.data import load_training_data
from surveys.core.errors import InputError
from surveys.core.kinds import Kind
from surveys.core.question import Role
from surveys.core.questionnaire import Questionnaire
from surveys.core.scores import scale_scores
from surveys.core.scoring import Scale
from surveys.models import Study, TextSample
from surveys.studies import responses
from surveys.studies.queries import pooled_questionnaire


@dataclass(frozen=True)
class StudyAnswers:
    """Everyone analysed in a study, whether or not they wrote."""

    item_keys: list[str]
    items: np.ndarray
    targets: list[Target]
    person_of_text: np.ndarray


@dataclass(frozen=True)
class TrainingSet:
    corpus: LabelledCorpus
    sample_ids: list[int] = field(default_factory=list)
    answers: StudyAnswers | None = None

    def fingerprint(self, groups: list[str]) -> str:
        """`groups` are the features in use, which change when an extra is installed."""
        digest = hashlib.blake2b(repr((groups, self.corpus.texts)).encode(), digest_size=16)
        arrays = [self.corpus.truth.values, self.corpus.truth.authors]
        if self.answers:
            arrays += [self.answers.items, *(target.labels for target in self.answers.targets)]
        for array in arrays:
            digest.update(array.tobytes())
        return digest.hexdigest()


def load_training_set(model: TextModel) -> TrainingSet:
    if model.study:
        return study_training_set(model.study)
    if not (table := TextBlock.joined(file__model=model)):
        raise InputError("The model was deleted.")
    return TrainingSet(storage.load(table))


def writing_samples(study: Study) -> QuerySet[TextSample]:
    """A short text or a link parameter is no sample of how someone writes."""
    texts = pooled_questionnaire(study).with_role(Role.TEXT)
    others = [question.key for question in texts if question.kind is not Kind.LONG_TEXT]
    written = TextSample.objects.filter(response__in=responses.included(study)).exclude(text="")
    return written.exclude(question_key__in=others)


def scored_traits(questionnaire: Questionnaire) -> list[Scale]:
    if traits := list(questionnaire.scales):
        return traits
    raise InputError("This study scores no traits, so its writing has no labels.")


def study_training_set(study: Study) -> TrainingSet:
    """The latest writing samples of the analysed people, labelled with their own trait scores."""
    data = load_training_data(study)
    questionnaire, scores = data.dataset.questionnaire, scale_scores(data.dataset)
    row_of = {pk: row for row, pk in enumerate(data.dataset.response_ids.tolist())}
    latest = writing_samples(study).order_by("-id").values_list("id", "response_id", "text")
    samples = [sample for sample in list(latest[:MAX_TEXTS])[::-1] if sample[1] in row_of]
    people = np.array([row_of[response] for _, response, _ in samples], dtype=np.intp)
    labels = [
        Label(one.key, *one.score_range(), title=one.name) for one in scored_traits(questionnaire)
    ]
    values = np.column_stack([scores[label.name][people] for label in labels])
    screened = screen_texts([text for _, _, text in samples])
    corpus = build_corpus(screened, labels, values, people.tolist())
    answers = StudyAnswers(
        [item.key for item in questionnaire.with_role(Role.ITEM)],
        data.items,
        # The original options, which are what the served model predicts.
        [data.target(key, fused=False) for key in data.keys],
        people[corpus.rows],
    )
    return TrainingSet(corpus, [pk for pk, _, _ in samples], answers)
