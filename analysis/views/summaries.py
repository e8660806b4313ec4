from typing import Any

from analysis.services.pacing import recent_summary
from analysis.services.summaries import Summarise
from surveys.web.access import StudyRequest


def page_summary(request: StudyRequest, summarise: Summarise) -> dict[str, Any]:
    """The aggregates to show. If they are behind, study.html says how old they are."""
    summary = recent_summary(request.study, summarise)
    if summary.revision < request.study.revision:
        request.figures_from = summary.computed_at
    return summary.data
