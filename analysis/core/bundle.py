"""The replication bundle's format: a zip of readable tables, and the exact rows behind them."""

from datetime import datetime
from typing import Annotated, Any, Literal, Self

from pydantic import AwareDatetime, ConfigDict, Field, model_validator

from analysis.core.fusion.groups import MAX_NAME_LENGTH
from analysis.core.inference.specification import MAX_SAVED, Specification
from surveys.core.careless.rules import Rules
from surveys.core.codes import NUMBER_BYTES
from surveys.core.frozen import Code, Frozen, Key, first_repeated
from surveys.core.limits import MAX_COLUMNS, MAX_PICTURES
from surveys.core.questionnaire import MAX_QUESTIONS, Questionnaire
from surveys.core.scoring import Scoring
from surveys.core.upgrades import scoring_of, without_keys

MANIFEST = "manifest.json"
STORED_RESPONSES = "stored/responses.jsonl"
CHECKSUMS = "SHA256SUMS"
Count = Annotated[int, Field(ge=0, lt=2**31)]
PlainText = Annotated[str, Field(pattern=r"^[^\x00]*$")]
# A question's key and a grouping.
TriedMerge = tuple[Key, Annotated[str, Field(max_length=1100, pattern=r"^[0-9]+([+,][0-9]+)+$")]]


class StoredGroup(Frozen):
    name: Annotated[PlainText, Field(max_length=MAX_NAME_LENGTH)]
    codes: Annotated[tuple[Code, ...], Field(min_length=1)]


class StoredFusion(Frozen):
    question_key: Key
    groups: tuple[StoredGroup, ...]
    reason: PlainText
    basis: Literal["before_answers", "simulated", "after_answers", "declared", "withdrawn"]
    created_at: AwareDatetime

    @model_validator(mode="after")
    def check_groups(self) -> Self:
        if code := first_repeated(code for group in self.groups for code in group.codes):
            raise ValueError(f"the option {code} is in two groups")
        return self


class StoredScoring(Frozen):
    definition: Scoring
    note: PlainText
    created_at: AwareDatetime


class StoredPicture(Frozen):
    name: str
    alt: str
    format: str

    @property
    def path(self) -> str:
        return f"pictures/{self.name}.{self.format}"


class StoredAnalysis(Frozen):
    name: Annotated[PlainText, Field(min_length=1, max_length=200)]
    specification: Specification
    planned: bool
    saved_at: AwareDatetime


class Manifest(Frozen):
    format: Literal[2] = 2
    made_at: datetime
    slug: str
    name: Annotated[PlainText, Field(min_length=1, max_length=200)]
    seed: Count
    # What `persense train --models` must be given to get the same results table.
    models: Literal["live", "all"]
    libraries: dict[str, Any]
    exclusion_rules: Rules
    rules_locked_at: AwareDatetime | None
    # These three decide the verdicts' test, and which choices were made before any answers.
    ended_as_planned: bool = False
    rules_were_changed: bool = False
    first_answers_at: AwareDatetime | None = None
    fusions: tuple[StoredFusion, ...]
    # Every merge that was previewed or suggested, and those of them that were suggested.
    previewed: tuple[TriedMerge, ...]
    suggested: tuple[TriedMerge, ...] = ()
    # Version 1 first.
    questionnaires: Annotated[tuple[Questionnaire, ...], Field(min_length=1)]
    # One for each version. Restoring a scoring needs to know what was published by then.
    published_at: tuple[AwareDatetime, ...] = ()
    pictures: Annotated[tuple[StoredPicture, ...], Field(max_length=MAX_PICTURES)] = ()
    # Oldest first. The last one holds.
    scorings: Annotated[tuple[StoredScoring, ...], Field(min_length=1)]
    analyses: Annotated[tuple[StoredAnalysis, ...], Field(max_length=MAX_SAVED)] = ()

    @model_validator(mode="before")
    @classmethod
    def upgrade(cls, stored: Any) -> Any:
        """In format 1, each questionnaire held its own keys, and a fusion had `from_data`."""
        if not isinstance(stored, dict) or stored.get("format") != 1:
            return stored
        try:
            versions = stored["questionnaires"]
            scoring = {
                "definition": scoring_of(versions),
                "note": "",
                "created_at": stored["made_at"],
            }
            asked = list(map(without_keys, versions))
            fusions = [dict(fusion) for fusion in stored["fusions"]]
            for fusion in fusions:
                fusion["basis"] = "after_answers" if fusion.pop("from_data") else "declared"
        except (LookupError, TypeError, AttributeError) as error:
            raise ValueError("its questionnaires or fusions are damaged") from error
        upgraded = {"questionnaires": asked, "scorings": [scoring], "fusions": fusions}
        return stored | upgraded | {"format": 2}


class StoredResponse(Frozen):
    model_config = ConfigDict(ser_json_bytes="hex", val_json_bytes="hex")

    id: int
    version: Annotated[int, Field(ge=1)]
    source: Literal["survey", "imported", "simulated"]
    status: Literal["partial", "complete", "screened_out", "withdrawn"]
    answers: Annotated[bytes, Field(max_length=MAX_QUESTIONS * (1 + NUMBER_BYTES))]
    not_shown: bytes = b""
    page_seconds: Annotated[bytes, Field(max_length=4 * MAX_COLUMNS)]
    order_seed: Count
    pages_done: Annotated[int, Field(ge=0, lt=2**15)]
    started_at: AwareDatetime | None
    finished_at: AwareDatetime | None
    bot_signs: Annotated[int, Field(ge=0, lt=2**15)] = 0
    included: bool
    review: Literal["", "include", "exclude"]
    against_rules: bool | None = None
    # Free text about a person, so it is never written. Bundles of 0.1.0 have it.
    review_note: Annotated[PlainText, Field(exclude=True)] = ""
