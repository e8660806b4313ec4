"""The tables that a study can export, and the formats that they can be written in."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING

from django.utils.functional import Promise
from django.utils.module_loading import import_string
from django.utils.translation import gettext_lazy as _

from surveys.models import MemberRole

if TYPE_CHECKING:
    from analysis.exports.table import Table


@dataclass(frozen=True)
class TableKind:
    # The path of a function (study, choices) -> Table. It is imported on use, so that exporting
    # answers does not wait for the statistics libraries.
    builder: str
    # The least role that may download the table.
    needs: MemberRole
    description: Promise
    # A bundle is made for publishing, so a table stays out of it unless its entry sets this.
    in_bundle: bool = False
    # Takes the place of `builder` in a bundle, where the table holds something private.
    bundle_builder: str = ""
    # Then a viewer gets it only once the study has enough people.
    rests_on_answers: bool = True


ANALYST, VIEWER = MemberRole.ANALYST, MemberRole.VIEWER
TABLES = {
    "responses": TableKind(
        "analysis.exports.people.responses_table",
        ANALYST,
        _("Every answer of everyone who started"),
        in_bundle=True,
    ),
    "scores": TableKind(
        "analysis.exports.people.scores_table",
        ANALYST,
        _("Each person's score on every scale"),
        in_bundle=True,
    ),
    "quality": TableKind(
        "analysis.exports.findings.quality_table",
        ANALYST,
        _("Checks, careless-response indices and exclusions"),
        in_bundle=True,
        bundle_builder="analysis.exports.findings.published_quality_table",
    ),
    "times": TableKind(
        "analysis.exports.people.times_table",
        ANALYST,
        _("Seconds spent on each page"),
        in_bundle=True,
    ),
    "shown": TableKind(
        "analysis.exports.orders.shown_table",
        ANALYST,
        _("Which questions each person was shown"),
        in_bundle=True,
    ),
    "section_order": TableKind(
        "analysis.exports.orders.section_order_table",
        ANALYST,
        _("The order in which sections were shown"),
        in_bundle=True,
    ),
    "order": TableKind(
        "analysis.exports.orders.order_table", ANALYST, _("The order in which questions were shown")
    ),
    "option_order": TableKind(
        "analysis.exports.orders.option_order_table",
        ANALYST,
        _("The order of each question's options"),
    ),
    "texts": TableKind(
        "analysis.exports.people.texts_table",
        ANALYST,
        _("Free text and link parameters, which may identify people"),
    ),
    "reliability": TableKind(
        "analysis.exports.findings.reliability_table",
        VIEWER,
        _("Alpha and omega per scale"),
        in_bundle=True,
    ),
    "descriptives": TableKind(
        "analysis.exports.findings.descriptives_table",
        VIEWER,
        _("The mean and SD of each scale and number"),
        in_bundle=True,
    ),
    "correlations": TableKind(
        "analysis.exports.findings.correlations_table",
        VIEWER,
        _("Each pair of scales and numbers, with r and its interval"),
        in_bundle=True,
    ),
    "results": TableKind(
        "analysis.exports.findings.results_table",
        VIEWER,
        _("Each model's scores and each question's verdict"),
        in_bundle=True,
    ),
    "fusions": TableKind(
        "analysis.exports.findings.fusions_table",
        VIEWER,
        _("Every merge of options tried"),
        rests_on_answers=False,
        in_bundle=True,
    ),
    "codebook": TableKind(
        "analysis.exports.codebook.codebook_table",
        VIEWER,
        _("What each column and code means"),
        rests_on_answers=False,
        in_bundle=True,
    ),
}


# Of the report as a Word file, in its order.
REPORT_PARTS = {
    "sample": _("Sample"),
    "exclusions": _("With and without exclusions"),
    "reliability": _("Reliability"),
    "factors": _("Factor structure"),
    "correlations": _("Correlations"),
    "analyses": _("Saved analyses"),
    "verdicts": _("Verdicts"),
    "fusions": _("Fusions"),
    "classifiers": _("Classifiers"),
}


@dataclass(frozen=True)
class Format:
    label: str
    content_type: str
    # The path of the function that writes it, imported on use.
    writer: str
    marks_not_shown: bool = False

    def write(self, table: "Table") -> Iterator[bytes]:
        return import_string(self.writer)(table)


FORMATS = {
    "csv": Format("CSV", "text/csv; charset=utf-8", "analysis.exports.formats.write_marked_csv"),
    "xlsx": Format(
        "Excel",
        "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
        "analysis.exports.formats.write_xlsx",
    ),
    "sav": Format(
        "SPSS", "application/x-spss-sav", "analysis.exports.formats.write_sav", marks_not_shown=True
    ),
    "parquet": Format(
        "Parquet", "application/vnd.apache.parquet", "analysis.exports.formats.write_parquet"
    ),
    "json": Format("JSON", "application/json", "analysis.exports.formats.write_json"),
}
