"""Tables of what the analyses found."""

from typing import TYPE_CHECKING

import pyarrow as pa
import pyarrow.compute as pc

from analysis.classifiers.services import stale_questions
from analysis.core.fusion.groups import spell_groups
from analysis.core.model_names import LIVE
from analysis.core.prediction.verdicts import Standing
from analysis.exports.people import TIME, chosen_people
from analysis.exports.table import Choices, Table
from analysis.jobs import kinds
from analysis.jobs.state import job_state
from analysis.prediction.data import current_fusions, groups_of
from analysis.prediction.results import results_frame
from analysis.quality.queries import quality_frame
from analysis.scales.queries import reliability_frame
from surveys.models import Study
from surveys.studies.queries import pooled_questionnaire

if TYPE_CHECKING:
    import pandas as pd

ROWS_PER_CHUNK = 20_000


def quality_table(study: Study, choices: Choices) -> Table:
    return _quality(study, choices, quality_frame(study))


def published_quality_table(study: Study, choices: Choices) -> Table:
    """Without reviewers' notes, which are free text about people."""
    return _quality(study, choices, quality_frame(study, with_notes=False))


def _quality(study: Study, choices: Choices, frame: "pd.DataFrame") -> Table:
    table = _from_frame(frame)
    added = {"source": "source"} | (
        {"external_id": "identity__external_id"} if choices.identified else {}
    )
    # People are read after the indices are computed, so anyone who withdrew meanwhile is dropped.
    people = {
        row[0]: row[1:] for row in chosen_people(study, choices).values_list("id", *added.values())
    }
    table = table.filter(pc.is_in(table["response_id"], pa.array(people, pa.int64())))
    ids = table["response_id"].to_pylist()
    for at, name in enumerate(added):
        if name not in table.column_names:
            table = table.append_column(name, pa.array([people[pk][at] for pk in ids], pa.string()))
    starts = range(0, max(len(table), 1), ROWS_PER_CHUNK)
    return Table("quality", (table.slice(start, ROWS_PER_CHUNK) for start in starts))


def reliability_table(study: Study, choices: Choices) -> Table:
    return _about_the_sample("reliability", study, reliability_frame(study))


def results_table(study: Study, choices: Choices) -> Table:
    # Asked first, so that a training that ends meanwhile cannot make old rows look new.
    live_is_stale, behind = job_state(kinds.TRAIN_LIVE, study).stale, stale_questions(study)
    frame = results_frame(study)
    # Every row carries the live model's verdict, so none is current unless that is.
    stale = (frame["question"].isin(behind) & (frame["model"] != LIVE)) | live_is_stale
    frame.loc[stale & (frame["standing"] == Standing.FINAL), "standing"] = Standing.STALE.value
    return _about_the_sample("results", study, frame, stale=stale)


def fusions_table(study: Study, choices: Choices) -> Table:
    """Every fusion that was tried, not only those in force."""
    questionnaire = pooled_questionnaire(study)
    in_force = {fusion.pk for fusion in current_fusions(study).values()}
    texts = [(name, pa.string()) for name in ("question", "groups", "names", "reason")]
    flags = [("from_data", pa.bool_()), ("in_force", pa.bool_()), ("created_at", TIME)]
    schema = pa.schema([*texts, *flags, *[("author", pa.string())] * choices.identified])
    rows = [
        {
            "question": fusion.question_key,
            "groups": spell_groups(questionnaire[fusion.question_key], groups_of(fusion)),
            "names": "; ".join(group.name for group in groups_of(fusion)),
            "reason": fusion.reason,
            "from_data": fusion.from_data,
            "in_force": fusion.pk in in_force,
            "created_at": fusion.created_at,
            "author": fusion.author.email if fusion.author else None,
        }
        for fusion in study.fusions.select_related("author")
    ]
    return Table("fusions", iter([pa.Table.from_pylist(rows, schema)]))


def _about_the_sample(name: str, study: Study, frame: "pd.DataFrame", **more: "pd.Series") -> Table:
    return Table(name, iter([_from_frame(frame.assign(simulated=study.has_simulated, **more))]))


def _from_frame(frame: "pd.DataFrame") -> pa.Table:
    table = pa.Table.from_pandas(frame, preserve_index=False).replace_schema_metadata()
    is_text = (pa.types.is_large_string, pa.types.is_null, pa.types.is_dictionary)
    return table.cast(
        pa.schema(
            field.with_type(pa.string()) if any(test(field.type) for test in is_text) else field
            for field in table.schema
        )
    )
