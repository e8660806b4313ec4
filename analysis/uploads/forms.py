"""Uploading a table, and confirming what its columns are."""

from collections.abc import Iterator
from pathlib import PurePath
from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from analysis.models.imports import Upload
from surveys.core.errors import InputError
from surveys.core.importing.keys import read_keys
from surveys.core.importing.plan import Plan, Use, parse_missing, parse_scale
from surveys.core.importing.selection import split_steps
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
# How each option that an error or a note may advise is set on these pages.
OPTION_INSTRUCTIONS = {
    "missing": _("enter it under “Values that mean no answer”"),
    "scale": _("enter its ends under “Scale of the scored items”"),
    "order": _("use “Set the order” beside the column"),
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


class PlanForm(forms.Form):
    """The columns' controls are written by the template: there may be thousands."""

    name = forms.CharField(label=_("Name of the study"), max_length=200)
    scoring = forms.ChoiceField(
        label=_("Score the items as"),
        required=False,
        choices=[
            ("", _("No traits")),
            *((name, name) for name in INVENTORIES),
            ("keys", _("My own keys file")),
        ],
    )
    keys = UploadField(
        label=_("Keys file"),
        help_text=_("A table with the columns id, trait and key (+ or -)."),
        required=False,
        limit=5 * MEGABYTE,
    )
    missing = forms.CharField(
        label=_("Values that mean no answer"),
        help_text=_("Like 0 or -99, separated by commas. Empty cells and NA always do."),
        required=False,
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
        label=_("Scale of the scored items"),
        help_text=_("Like 1 to 7. Left empty, it is taken from the answers."),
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
        # After a failed import, the choices that were made; before, the proposed ones.
        self.earlier = plan = Plan.model_validate(
            upload.choices.get("plan")
            or {
                "uses": {column["name"]: column["use"] for column in self.preview["columns"]},
                "inventory": self.preview["inventory"],
                "missing": self.preview["missing"],
            }
        )
        initial = plan.model_dump(
            include={"date_order", "time_unit", "time_zone", "all_new", "skip_matching"}
        ) | {
            "name": upload.choices.get("name") or PurePath(upload.name).stem[:200],
            "scoring": "keys" if plan.keys else plan.inventory,
            "missing": ", ".join(plan.missing),
            "scale": " to ".join(map(str, plan.scale or ())),
        }
        super().__init__(data, files, initial=initial)
        self.is_new_study = upload.study_id is None
        if not self.is_new_study:
            del self.fields["name"]
        if plan.keys:
            self.fields["keys"].help_text = _(
                "The one you gave is kept, unless you choose another."
            )

    def columns(self) -> Iterator[dict[str, Any]]:
        """The preview's columns, each with its present use and order."""
        for place, column in enumerate(self.preview["columns"]):
            use = self.earlier.uses[column["name"]]
            order = " | ".join(self.earlier.orders.get(column["name"], ()))
            yield column | {
                "use": self.data.get(f"use_{place}", use),
                "order": self.data.get(f"order_{place}", order).replace("\0", ""),
            }

    def clean_scale(self) -> tuple[int, int] | None:
        try:
            return parse_scale(self.cleaned_data["scale"])
        except InputError as error:
            raise forms.ValidationError(str(error)) from error

    def clean_keys(self) -> Any:
        if not (file := self.cleaned_data["keys"]):
            return self.earlier.keys if self.cleaned_data.get("scoring") == "keys" else ()
        try:
            return read_keys(file.read(), file.name)
        except InputError as error:
            raise forms.ValidationError(str(error)) from error

    def clean(self) -> None:
        data, uses = self.cleaned_data, {column["use"] for column in self.columns()}
        if not uses <= USES.keys():
            raise forms.ValidationError(_("Choose a role for every column."))
        if self.is_new_study and Use.ITEM not in uses:
            self.add_error(None, _("Make at least one column an item, to predict from."))
        if data.get("scoring") == "keys" and data.get("keys") == ():
            self.add_error("keys", _("Choose the keys file."))
        dated = uses & {Use.STARTED, Use.FINISHED}
        if self.preview["dates_ambiguous"] and dated and not data.get("date_order"):
            self.add_error("date_order", _("These dates do not show whether the day comes first."))

    def plan(self) -> Plan:
        data, columns = self.cleaned_data, list(self.columns())
        orders = {column["name"]: split_steps(column["order"]) for column in columns}
        return Plan(
            uses={column["name"]: column["use"] for column in columns},
            inventory=data["scoring"]
            if data["scoring"] in INVENTORIES and not data["keys"]
            else None,
            keys=data["keys"],
            missing=parse_missing(*data["missing"].split(",")),
            scale=data["scale"],
            orders={name: steps for name, steps in orders.items() if steps},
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
