"""Judging acts."""

from typing import Annotated, Any, Literal

from ninja import Field, Router, Schema

from analysis.core.praise.settings import METHODS, PraiseSettings
from analysis.core.praise.verdicts import ActVerdict
from analysis.models.praise import Corpus, PraiseJudge
from analysis.praise import judging
from analysis.praise.queries import named
from surveys.web.api import PLAIN_TEXT, ApiRequest, Name, replies

MOST_ACTS = 500
SENTENCES_SHOWN = 10
router = Router(tags=["praise"])
MethodName: Any = Literal[METHODS]


class Acts(Schema):
    acts: Annotated[
        list[Annotated[str, Field(pattern=PLAIN_TEXT)]], Field(min_length=1, max_length=MOST_ACTS)
    ]
    corpus: Name | None = None
    judge: Name | None = None
    method: MethodName = PraiseSettings.method


class Judgement(Schema):
    act: str
    verdict: Literal["praiseworthy", "not praiseworthy", "unsure"]
    probability: float
    basis: str
    positive_matches: int = 0
    negative_matches: int = 0
    sentences: list[str] = []


@router.post("/praise", response=replies(list[Judgement]))
def judge(request: ApiRequest, asked: Acts) -> Any:
    """The probability is of good against bad, so a neutral act is near 0.5."""
    verdicts = judging.judge_acts(
        acts=asked.acts,
        corpus=named(Corpus, asked.corpus, request.auth) if asked.corpus else None,
        judge=named(PraiseJudge, asked.judge, request.auth) if asked.judge else None,
        settings=PraiseSettings(asked.method),
    )
    return list(map(_described, verdicts))


def _described(verdict: ActVerdict) -> dict[str, Any]:
    described: dict[str, Any] = dict(zip(judging.COLUMNS, judging.as_row(verdict), strict=True))
    if evidence := verdict.evidence:
        described["positive_matches"], described["negative_matches"] = evidence.counts
        described["sentences"] = [one.text for one in evidence.mentions[:SENTENCES_SHOWN]]
    return described
