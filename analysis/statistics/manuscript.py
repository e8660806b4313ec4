"""A study's results as a Word file."""

from django.contrib.auth.models import User

from analysis.core.inference.results import Result
from analysis.core.inference.word import Manuscript
from analysis.models.statistics import SavedAnalysis
from surveys.models import Study
from surveys.studies import audit


def manuscript_of(study: Study) -> Manuscript:
    manuscript = Manuscript(study.name)
    if study.has_simulated:
        warning = "These figures are of simulated respondents, and say nothing about real people."
        manuscript.paragraph(warning, lead="Simulated data.")
    return manuscript


def saved_heading(saved: SavedAnalysis) -> str:
    return f"{saved.name} ({'planned' if saved.planned else 'exploratory'})"


def export_result(
    *, study: Study, result: Result, saved: SavedAnalysis | None, user: User | None
) -> bytes:
    manuscript = manuscript_of(study)
    if saved:
        manuscript.heading(saved_heading(saved))
    manuscript.result(result)
    audit.record(study=study, user=user, action="export", detail="an analysis as docx")
    return manuscript.content()
