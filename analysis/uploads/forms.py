"""Uploading a table, and confirming what its columns are."""

import hashlib
from collections.abc import Callable, Iterator
from pathlib import PurePath
from typing import Any

import pandas as pd
from django import forms
from django.utils.translation import gettext_lazy as _

from analysis.models.imports import Upload
from surveys.core.errors import InputError
from surveys.core.importing.keys import read_keys
from surveys.core.importing.plan import Plan, Use, parse_scale, split_steps
from surveys.core.importing.selection import parse_real_answers, parse_values, written_values
from surveys.core.instruments import INVENTORIES
from surveys.core.limits import MEGABYTE
from surveys.studies.queries import unused_slug
from surveys.web.uploads import UploadField

USES = {
    Use.ITEM: _("Item"),
    Use.QUESTION: _("Question"),
    Use.DEMOGRAPHIC: _("Demographic"),
    Use.TEXT: _("Free text"),
    Use.TIME: _("Page time"),
    Use.STARTED: _("Start date"),
    Use.FINISHED: _("Finish date"),
    Use.ID: _("ID"),
    Use.DETAIL: _("Keep beside the ID"),
    Use.IGNORE: _("Leave out"),
}
# What a column of numerals may be read as, with the value for `Plan.is_number`.
READINGS = {"": None, "numbers": True, "choices": False}
# How each option that an error or a note may advise is set on these pages.
OPTION_INSTRUCTIONS = {
    "missing": _("add the line “{example}” to “Values that mean no answer”"),
    "answer": _("add the line “{example}” to “Real answers that look like none”"),
    "scale": _("enter “{value}” under “Set the steps” beside the scale"),
    "order": _("enter “{value}” under the scale's “Set the steps” or the column's “Set the order”"),
    "choices": _("set “Read as” to “Categories” beside the column"),
    "time-unit": _("choose the “Unit of page times”"),
    "date-order": _("choose the “Order of dates”"),
    "time-zone": _("fill in the “Time zone of the dates”"),
    "skip-matching": _("tick “Rows that match stored answers are the same people”"),
    "all-new": _("tick “Every row is a new person”"),
    "encoding": _("upload it again with its “Encoding” filled in"),
}


class UploadForm(forms.Form):
    file = UploadField(
        label=_("Data file"), help_text=_("CSV, Excel, SPSS or Stata, up to 200 MB.")
    )
    sheet = forms.CharField(
        label=_("Sheet"),
        help_text=_("For a workbook. Left empty, the largest sheet is read."),
        required=False,
        max_length=100,
    )
    encoding = forms.CharField(
        label=_("Encoding"),
        help_text=_("Only if letters look wrong in the preview. For example cp1250 or gb18030."),
        required=False,
        max_length=40,
    )


def current_plan(upload: Upload) -> Plan:
    """The choices that were last made, or else the proposed ones."""
    if plan := upload.choices.get("plan"):
        return Plan.model_validate(plan)
    preview: dict[str, Any] = upload.preview or {}
    return Plan(
        uses={column["name"]: column["use"] for column in preview["columns"]},
        inventory=preview["inventory"],
        missing=preview["missing"],
        column_missing=preview.get("column_missing", {}),
    )


class PlanForm(forms.Form):
    """The controls of columns and scales are written by the template: there may be thousands."""

    name = forms.CharField(label=_("Name of the study"), max_length=200)
    # The digest of the summary that the page showed.
    seen = forms.CharField(widget=forms.HiddenInput, required=False, max_length=64)
    scoring = forms.ChoiceField(
        label=_("Bundled inventory"),
        help_text=_("It scores the IPIP’s Big Five items, which then need no keys file."),
        required=False,
        choices=[("", _("None")), *((name, name) for name in INVENTORIES)],
    )
    keys = UploadField(
        label=_("Keys file for your own scales"),
        help_text=_(
            "A table with a row for each item: id (its column), "
            "trait (its scale) and key (+, or - if reversed)."
        ),
        required=False,
        limit=5 * MEGABYTE,
    )
    drop_keys = forms.BooleanField(label=_("Use no keys file"), required=False)
    missing = forms.CharField(
        label=_("Values that mean no answer"),
        help_text=_(
            "One on each line. “-99” holds for every column, "
            "and “E1:O10=0” means 0 in the columns from E1 to O10."
        ),
        required=False,
        widget=forms.Textarea({"rows": 2}),
    )
    real_answers = forms.CharField(
        label=_("Real answers that look like none"),
        help_text=_(
            "NA, N/A and null count as no answer. To keep one, name its column, as in “region=NA”."
        ),
        required=False,
        widget=forms.Textarea({"rows": 2}),
    )
    date_order = forms.ChoiceField(
        label=_("Order of dates"),
        required=False,
        choices=[
            ("", _("As the dates show")),
            ("dmy", _("Day first: 31/01/2024")),
            ("mdy", _("Month first: 01/31/2024")),
        ],
    )
    scale = forms.CharField(
        label=_("Steps of all scales"),
        help_text=_(
            "The lowest and highest possible answers, such as “1 to 7”. "
            "Needed only if the file does not show them."
        ),
        required=False,
    )
    time_unit = forms.ChoiceField(
        label=_("Unit of page times"),
        required=False,
        choices=[
            ("", _("By name and size")),
            ("ms", _("Milliseconds")),
            ("s", _("Seconds")),
            ("min", _("Minutes")),
        ],
    )
    time_zone = forms.CharField(
        label=_("Time zone of the dates"),
        help_text=_("Like Europe/Paris, for dates that do not state one."),
        required=False,
        max_length=100,
    )
    skip_matching = forms.BooleanField(
        label=_("Rows that match stored answers are the same people"), required=False
    )
    all_new = forms.BooleanField(label=_("Every row is a new person"), required=False)

    def __init__(self, upload: Upload, data: Any = None, files: Any = None) -> None:
        self.preview: dict[str, Any] = upload.preview or {}
        self.summary: dict[str, Any] = upload.summary or {}
        self.earlier = plan = current_plan(upload)
        initial = plan.model_dump(
            include={"date_order", "time_unit", "time_zone", "all_new", "skip_matching"}
        ) | {
            "name": upload.choices.get("name") or PurePath(upload.name).stem[:200],
            "seen": self.summary.get("digest"),
            "scoring": plan.inventory,
            "missing": "\n".join(written_values(self._names, plan.missing, plan.column_missing)),
            "real_answers": "\n".join(written_values(self._names, (), plan.real_answers)),
            "scale": " to ".join(map(str, plan.scale or ())),
        }
        super().__init__(data, files, initial=initial)
        self.is_new_study = upload.study_id is None
        if not self.is_new_study:
            del self.fields["name"]

    @property
    def _names(self) -> list[str]:
        return [column["name"] for column in self.preview["columns"]]

    @property
    def has_keys(self) -> bool:
        return bool(getattr(self, "cleaned_data", {}).get("keys") or self.earlier.keys)

    def columns(self) -> Iterator[dict[str, Any]]:
        """The preview's columns, each with its present use, reading and order."""
        for place, column in enumerate(self.preview["columns"]):
            use = self.earlier.uses[column["name"]]
            order = " | ".join(self.earlier.orders.get(column["name"], ()))
            use, said = (
                self.data.get(f"use_{place}", use),
                self.earlier.is_number.get(column["name"]),
            )
            reading = next(name for name, value in READINGS.items() if value is said)
            has_reading = column.get("numeric") and use in (Use.QUESTION, Use.DEMOGRAPHIC)
            yield column | {
                "use": use,
                "has_reading": has_reading,
                "reading": self.data.get(f"reading_{place}", reading) if has_reading else "",
                "order": self.data.get(f"order_{place}", order).replace("\0", ""),
            }

    def scales(self) -> Iterator[dict[str, Any]]:
        """The summary's scales, each with the steps that were typed for it."""
        for scale in self.summary.get("scales", ()):
            key = scale["key"]
            yield scale | {"field": _steps_field(key), "typed": self._typed_steps(key)}

    def _typed_steps(self, key: str) -> str:
        typed = self.data.get(_steps_field(key), self.earlier.typed_steps.get(key, ""))
        return str(typed).replace("\0", "").strip()

    def clean_missing(self) -> Any:
        earlier = self.earlier.missing, self.earlier.column_missing
        return self._parsed("missing", parse_values, earlier)

    def clean_real_answers(self) -> Any:
        return self._parsed("real_answers", parse_real_answers, self.earlier.real_answers)

    def _parsed(self, name: str, parse: Callable[[pd.DataFrame, list[str]], Any], same: Any) -> Any:
        """`same` is what the field meant as it was shown, whatever its columns are called."""
        lines = self.cleaned_data[name].splitlines()
        if lines == self.initial[name].strip().splitlines():
            return same
        try:
            return parse(pd.DataFrame(columns=self._names), [one for one in lines if one.strip()])
        except InputError as error:
            raise forms.ValidationError(str(error)) from error

    def clean_scale(self) -> tuple[int, int] | None:
        try:
            return parse_scale(self.cleaned_data["scale"])
        except InputError as error:
            raise forms.ValidationError(str(error)) from error

    def clean_keys(self) -> Any:
        if not (file := self.cleaned_data["keys"]):
            return () if self["drop_keys"].data else self.earlier.keys
        try:
            return read_keys(file.read(), file.name)
        except InputError as error:
            raise forms.ValidationError(str(error)) from error

    def clean(self) -> None:
        data, uses = self.cleaned_data, {column["use"] for column in self.columns()}
        if not uses <= USES.keys():
            raise forms.ValidationError(_("Choose a use for every column."))
        if self.is_new_study and Use.ITEM not in uses:
            self.add_error(None, _("Make at least one column an item, to predict from."))
        dated = uses & {Use.STARTED, Use.FINISHED}
        if self.preview["dates_ambiguous"] and dated and not data.get("date_order"):
            self.add_error("date_order", _("These dates do not show whether the day comes first."))

    def plan(self) -> Plan:
        data, columns = self.cleaned_data, list(self.columns())
        orders = {column["name"]: split_steps(column["order"]) for column in columns}
        scales = [*self.earlier.typed_steps, *(scale["key"] for scale in self.scales())]
        readings = {column["name"]: READINGS.get(column["reading"]) for column in columns}
        missing, column_missing = data["missing"]
        return Plan(
            uses={column["name"]: column["use"] for column in columns},
            inventory=data["scoring"] or None,
            keys=data["keys"],
            missing=missing,
            column_missing=column_missing,
            real_answers=data["real_answers"],
            typed_steps={key: typed for key in scales if (typed := self._typed_steps(key))},
            scale=data["scale"],
            orders={name: steps for name, steps in orders.items() if steps},
            is_number={name: said for name, said in readings.items() if said is not None},
            all_new=data["all_new"],
            skip_matching=data["skip_matching"],
            time_unit=data["time_unit"] or None,
            date_order=data["date_order"] or None,
            time_zone=data["time_zone"] or None,
        )

    def free_slug(self) -> str:
        """An imported study has no survey link, so its slug is not worth a question."""
        if not self.is_new_study:
            return ""
        return unused_slug(self.cleaned_data["name"])


def _steps_field(scale: str) -> str:
    """A scale's key may hold any text, and its place may change while the page is open."""
    return f"steps_{hashlib.sha256(scale.encode()).hexdigest()[:12]}"
