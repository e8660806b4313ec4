"""Reading a study's served model."""

from pydantic import BaseModel

from analysis.models.served import ServedModel
from surveys.models import Study


class ServedQuestion(BaseModel):
    key: str
    codes: list[int]
    counts: list[int]
    modelled: bool


class ServedTrait(BaseModel):
    key: str
    name: str
    mean: float
    sd: float


class Layout(BaseModel):
    """The columns and targets of the stored arrays, as they were at training."""

    people: int
    items: list[str]
    traits: list[ServedTrait]
    questions: list[ServedQuestion]


def served_model(study: Study) -> ServedModel | None:
    """Without the membership, which grows with the study."""
    return ServedModel.objects.filter(study=study).defer("membership").first()


def layout_of(served: ServedModel) -> Layout:
    return Layout.model_validate(served.layout)
