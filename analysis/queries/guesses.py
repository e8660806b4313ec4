"""Guessing one person's answers from a model that never saw them."""

import numpy as np

from analysis.core.prediction.serving import unpack, unpack_model
from analysis.models.served import ServedModel
from analysis.queries.served import layout_of
from analysis.queries.training import current_merges
from surveys.models import Response
from surveys.queries.datasets import load_dataset


def unseen_guesses(response: Response) -> dict[str, tuple[int, ...]]:
    """The likeliest answer to each question that has a model: one code, or a fused group's."""
    served = ServedModel.objects.filter(study_id=response.study_id).first()
    if served is None:
        return {}
    membership = unpack(served.membership)
    packed = served.from_items
    if (folds := membership["folds"][membership["response_ids"] == response.pk]).size:
        same_training = served.folds.filter(served__fingerprint=served.fingerprint)
        if (without_them := same_training.filter(fold=int(folds[0])).first()) is None:
            return unseen_guesses(response)  # A retrain replaced the model meanwhile.
        packed = without_them.from_items

    layout = layout_of(served)
    person = load_dataset(response.study, Response.objects.filter(pk=response.pk))
    if not len(person):
        return {}
    items = person.points([person.questionnaire[key] for key in layout.items])
    merges = current_merges(response.study)
    guesses = {}
    for question, chances in zip(
        layout.questions, unpack_model(packed).predict(items), strict=True
    ):
        if question.modelled:
            fused = {code: g.codes for g in merges.get(question.key, ()) for code in g.codes}
            groups = [fused.get(code, (code,)) for code in question.codes]
            totals = [chances[0, np.isin(question.codes, group)].sum() for group in groups]
            guesses[question.key] = groups[int(np.argmax(totals))]
    return guesses
