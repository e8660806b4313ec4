"""What an owner should know before people take a questionnaire, for editor/findings.html."""

from typing import Any

from surveys.core.editing.reviewing import findings
from surveys.core.questionnaire import Questionnaire
from surveys.core.route import VersionLayout
from surveys.editor.outline import Outline
from surveys.models import Study
from surveys.studies.pictures import missing_pictures


def review_of(study: Study, questionnaire: Questionnaire) -> dict[str, Any]:
    return {
        "findings": findings(questionnaire),
        "outline": Outline(questionnaire),
        "minutes": VersionLayout(questionnaire).minutes,
        "missing_pictures": len(missing_pictures(study, questionnaire)),
    }
