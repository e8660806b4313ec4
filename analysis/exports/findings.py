"""Tables of what the analyses found."""

from typing import TYPE_CHECKING

import pyarrow as pa
import pyarrow.compute as pc

from analysis.classifiers.services import stale_questions
from analysis.core.fusion.groups import groups_in, spell_groups
from analysis.core.model_names import LIVE
from analysis.core.prediction.targets import Group
from analysis.core.prediction.verdicts import Standing
from analysis.exports.people import TIME, chosen_people
from analysis.exports.table import Choices, Table
from analysis.jobs import kinds
from analysis.jobs.state import job_state
from analysis.prediction.data import groups_of
from analysis.prediction.fusion_plans import fusion_histories, saved_grouping
from analysis.prediction.results import results_frame
from analysis.quality.queries import quality_frame
from analysis.scales.queries import reliability_frame
from analysis.statistics.queries import correlations_frame, descriptives_frame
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


def descriptives_table(study: Study, choices: Choices) -> Table:
    return _about_the_sample("descriptives", study, descriptives_frame(study))


def correlations_table(study: Study, choices: Choices) -> Table:
    return _about_the_sample("correlations", study, correlations_frame(study))


def results_table(study: Study, choices: Choices) -> Table:
    # Asked first, so that a training that ends meanwhile cannot make old rows look new.
    live_is_stale, behind = job_state(kinds.TRAIN_LIVE, study).stale, stale_questions(study)
    frame = results_frame(study)
    # Every row carries the live model's verdict, so none is current unless that is.
    stale = (frame["question"].isin(behind) & (frame["model"] != LIVE)) | live_is_stale
    frame.loc[stale & (frame["standing"] == Standing.FINAL), "standing"] = Standing.STALE.value
    return _about_the_sample("results", study, frame, stale=stale)


def fusions_table(study: Study, choices: Choices) -> Table:
    """Each saved version, then each grouping that was only previewed or suggested."""
    questionnaire, histories = pooled_questionnaire(study), fusion_histories(study)
    texts = [(name, pa.string()) for name in ("question", "groups", "names", "reason")]
    flags = [("from_data", pa.bool_()), ("in_force", pa.bool_()), ("created_at", TIME)]
    author = [("author", pa.string())] * choices.identified
    schema = pa.schema([*texts, *flags, *author, ("kind", pa.string()), ("basis", pa.string())])

    def row(key: str, groups: list[Group], **facts: object) -> dict[str, object]:
        names = "; ".join(group.name for group in groups)
        spelled = spell_groups(questionnaire.question(key), groups)
        return {"question": key, "groups": spelled, "names": names, **facts}

    # A question may have been removed from the draft since.
    saved = sorted(
        (one for key in questionnaire.positions for one in histories[key].versions),
        key=lambda fusion: fusion.pk,
    )
    rows = [
        row(
            fusion.question_key,
            groups_of(fusion),
            reason=fusion.reason,
            from_data=histories[fusion.question_key].is_from_data(fusion),
            in_force=bool(fusion.groups) and fusion == histories[fusion.question_key].versions[-1],
            created_at=fusion.created_at,
            author=fusion.author.email if fusion.author else None,
            kind="saved",
            basis=fusion.basis,
        )
        for fusion in saved
    ]
    listed = {(fusion.question_key, saved_grouping(fusion)) for fusion in saved}
    tried = study.fusion_previews.values_list("question_key", "grouping", "suggested")
    rows += [
        row(
            key,
            groups_in(questionnaire.question(key), grouping),
            from_data=True,
            in_force=False,
            kind="suggested" if suggested else "previewed",
        )
        for key, grouping, suggested in sorted(tried)
        if key in questionnaire.positions and (key, grouping) not in listed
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
