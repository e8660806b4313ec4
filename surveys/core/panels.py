"""Recruitment panels: what their entry links carry, and where each outcome leads back to."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from enum import StrEnum
from typing import Any
from urllib.parse import parse_qsl, urlencode, urlsplit

from surveys.core.checks import is_fair, run_checks
from surveys.core.frozen import Frozen
from surveys.core.questionnaire import Questionnaire

PANEL_ID = re.compile(r"[A-Za-z0-9][A-Za-z0-9_.-]{0,99}")
PROLIFIC_EXIT = "https://app.prolific.com/submissions/complete?cc="
# What Prolific accepts as a ground for rejection. Repeats and statistical indices do not count.
ATTENTION_SLIPS_TO_FAIL = 2


class MissingId(Exception):
    """A link has no ID, or an unfilled placeholder. The argument is the platform's name."""


class Outcome(StrEnum):
    COMPLETE = "complete"
    FAILED_ATTENTION = "failed_attention"
    SCREENED_OUT = "screened_out"
    NO_CONSENT = "no_consent"


@dataclass(frozen=True)
class Platform:
    name: str
    # The first holds the person's ID.
    parameters: tuple[str, ...]
    # What the researcher's link must carry for the platform to fill in.
    link_query: str = ""
    # Whether someone who cannot finish is expected to give their place back there.
    takes_returns: bool = True


PLATFORMS = {
    "prolific": Platform(
        "Prolific",
        ("PROLIFIC_PID", "STUDY_ID", "SESSION_ID"),
        "?PROLIFIC_PID={{%PROLIFIC_PID%}}&STUDY_ID={{%STUDY_ID%}}&SESSION_ID={{%SESSION_ID%}}",
    ),
    "connect": Platform("CloudResearch Connect", ("participantId", "assignmentId", "projectId")),
    "sona": Platform("SONA", ("survey_code",), "?survey_code=%SURVEY_CODE%", takes_returns=False),
}
PANEL_PARAMETERS = {name for platform in PLATFORMS.values() for name in platform.parameters}


@dataclass(frozen=True)
class Arrival:
    external_id: str
    details: dict[str, str]


@dataclass(frozen=True)
class Exit:
    """The way back to a panel. With neither link nor code, people return by themselves."""

    platform: str
    url: str = ""
    code: str = ""
    # Whether the link or code is the one that gets a finisher paid or credited.
    completes: bool = False
    # Whether the person should return their submission.
    asks_for_return: bool = False


class Panel(Frozen):
    """A study's `panel` setting. `codes` are Prolific's; the addresses are for the others."""

    kind: str = ""
    codes: dict[Outcome, str] = {}
    return_url: str = ""
    screen_out_url: str = ""

    @property
    def platform(self) -> Platform | None:
        return PLATFORMS.get(self.kind)

    def arrival(self, query: Mapping[str, Any]) -> Arrival | None:
        """The panel ID in an entry link. Before a panel is chosen, any panel's ID is kept."""
        named = (one for one in PLATFORMS.values() if one.parameters[0] in query)
        if not (platform := self.platform or next(named, None)):
            return None
        values = {name: query.get(name, "").strip() for name in platform.parameters}
        valid = {name: value for name, value in values.items() if PANEL_ID.fullmatch(value)}
        if not (external_id := valid.pop(platform.parameters[0], "")):
            raise MissingId(platform.name)
        return Arrival(external_id, valid)

    def exit(self, outcome: Outcome | None, external_id: str = "") -> Exit | None:
        """The outcome is None for someone whom the study turned away or cut off."""
        if not (platform := self.platform):
            return None
        if outcome is Outcome.FAILED_ATTENTION and outcome not in self.codes:
            outcome = Outcome.COMPLETE
        completes = outcome is Outcome.COMPLETE
        url = code = ""
        if self.kind == "prolific" and outcome in self.codes:
            code = self.codes[outcome]
            url = PROLIFIC_EXIT + code
        elif self.kind == "connect" and outcome is Outcome.SCREENED_OUT:
            url = self.screen_out_url
        elif self.kind == "connect" and completes:
            url = self.return_url
        elif self.kind == "sona" and completes and self.return_url and external_id:
            url = _with_survey_code(self.return_url, external_id)
        has_no_way_out = not url and not completes
        asks_for_return = has_no_way_out or outcome is Outcome.NO_CONSENT
        return Exit(platform.name, url, code, completes, platform.takes_returns and asks_for_return)


def outcome_of_finisher(questionnaire: Questionnaire, answers: bytes) -> Outcome:
    """Who is paid is decided by the attention checks alone, not by who is analysed."""
    checks = run_checks(questionnaire, answers)
    failed = [one.key for one in checks if one.kind == "attention" and not one.passed]
    slips = sum(is_fair(questionnaire.question(key)) for key in failed)
    return Outcome.FAILED_ATTENTION if slips >= ATTENTION_SLIPS_TO_FAIL else Outcome.COMPLETE


def _with_survey_code(url: str, survey_code: str) -> str:
    """
    >>> _with_survey_code("https://example.org/credit?experiment_id=1&survey_code=XXXX", "42")
    'https://example.org/credit?experiment_id=1&survey_code=42'
    """
    parts = urlsplit(url)
    query = dict(parse_qsl(parts.query)) | {"survey_code": survey_code}
    return parts._replace(query=urlencode(query)).geturl()
