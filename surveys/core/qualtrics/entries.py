"""Questions that are typed or slid: text entry, forms, sliders and constant sums."""

from collections.abc import Callable
from typing import Any

from surveys.core.kinds import Kind
from surveys.core.qualtrics.asking import Asking
from surveys.core.qualtrics.choices import listed, read_rows
from surveys.core.qualtrics.lists import ask_row_boxes
from surveys.core.qualtrics.loose import count, flag, number, text, within
from surveys.core.qualtrics.placed import Choice
from surveys.core.qualtrics.report import Topic
from surveys.core.qualtrics.validation import MAX_DECIMALS, entry_fields
from surveys.core.question import Option
from surveys.core.sections import GroupKind


def text_entry(asking: Asking) -> None:
    if asking.selector == "FORM":
        _ask_rows(asking, lambda row: _form_field(asking, row))
        return
    if asking.selector == "PW":
        asking.entry.change(Topic.LAYOUT, "What people type is no longer masked.")
    fields = entry_fields(asking, long=asking.selector in ("ML", "ESTB"))
    asking.placed.entered[()] = asking.ask(asking.key(), asking.stem, **fields)


def slider(asking: Asking) -> None:
    fields = _slider_fields(asking)
    if not (asking.given.get("Choices") or asking.given.get("DynamicChoices")):
        fields |= _start(asking, "1", fields)
        asking.placed.entered[()] = asking.ask(asking.key(), asking.stem, **fields)
        return
    ask_row_boxes(asking, _ask_rows(asking, lambda row: fields | _start(asking, row.id, fields)))


def constant_sum(asking: Asking) -> None:
    checks = asking.checks
    is_slid = asking.selector in ("HSLIDER", "HBAR")
    fields: dict[str, Any] = _slider_fields(asking) if is_slid else {"kind": Kind.NUMBER}
    if not is_slid and flag(checks.get("EnforceRange")):
        asking.entry.change(Topic.VALIDATION, "Its boxes no longer have a range.")
    if asking.given.get("ClarifyingSymbolType") in ("Before", "After"):
        fields["unit"] = text(asking.given.get("ClarifyingSymbol"))
    total = number(checks.get("ChoiceTotal")) if checks.get("Type") == "ChoicesTotal" else None
    summing = {} if total is None else {"kind": GroupKind.SUM, "total": total}
    ask_row_boxes(asking, _ask_rows(asking, lambda row: fields, **summing))


def _form_field(asking: Asking, row: Choice) -> dict[str, Any]:
    is_long = row.given.get("TextEntrySize") in ("Medium", "Large")
    required = {"required": True} if flag(row.given.get("TextEntryForceResponse")) else {}
    return entry_fields(asking, row.given, long=is_long) | required


def _ask_rows(
    asking: Asking, fields_of: Callable[[Choice], dict[str, Any]], **of_group: Any
) -> list[Choice]:
    rows, shuffled = read_rows(asking)
    is_alone = len(rows) == 1 and not rows[0].label and not of_group
    group = (
        "" if is_alone else asking.group(asking.key(), asking.stem, shuffle=shuffled, **of_group)
    )
    for row in rows:
        asking.placed.entered[row.id,] = asking.ask(
            asking.row_key(row),
            asking.stem if is_alone else row.label,
            offered=row.offered,
            group=group,
            pinned=row.pinned,
            **fields_of(row),
        )
    return rows


def _start(asking: Asking, row_id: str, fields: dict[str, Any]) -> dict[str, float]:
    """Qualtrics gives the handle's place as a share of the line."""
    share = number(within(asking.settings, "SliderStartPositions").get(row_id))
    if share is None or not flag(asking.settings.get("CustomStart")):
        return {}
    asking.entry.mention(Topic.LAYOUT, "Where the handle starts is no answer until it is touched.")
    low, high = fields["minimum"], fields["maximum"]
    return {"start": round(low + min(max(share, 0), 1) * (high - low), fields["decimals"]) + 0.0}


def _slider_fields(asking: Asking) -> dict[str, Any]:
    settings, entry = asking.settings, asking.entry
    low, high = number(settings.get("CSSliderMin")) or 0, number(settings.get("CSSliderMax"))
    decimals = min(count(settings.get("NumDecimals")), MAX_DECIMALS)
    if asking.selector == "STAR":
        low, high = 0, count(settings.get("StarCount")) or high or 5
    if asking.selector != "HSLIDER":
        entry.change(Topic.LAYOUT, "Its bars or stars are now sliders.")
    high = 100 if high is None else high
    if low > high:
        entry.change(Topic.LAYOUT, "The slider ran from high to low, and now runs the other way.")
    step = abs(high - low) / (count(settings.get("GridLines")) or 1)
    if flag(settings.get("SnapToGrid")) and step > 10**-decimals * (1 + 1e-9):
        entry.change(Topic.LAYOUT, f"The slider no longer snaps to steps of {step:g}.")
    if flag(settings.get("CustomStart")) and asking.given.get("QuestionType") == "CS":
        entry.change(Topic.LAYOUT, "The slider has no starting value: it is empty until touched.")
    if "ShowValue" in settings and not flag(settings["ShowValue"]):
        entry.change(Topic.LAYOUT, "The slider now shows its value.")
    marks = [one.label for one in listed(asking, asking.given.get("Labels"))]
    way_out = asking.wording(settings.get("NotApplicableText"), inline=True) or "Not Applicable"
    ways_out = [Option(code=1, label=way_out, declines=True)]
    return {
        "kind": Kind.SLIDER,
        "minimum": min(low, high),
        "maximum": max(low, high),
        "decimals": decimals,
        "marks": marks[:: -1 if low > high else 1] if any(marks) else [],
        "options": ways_out if flag(settings.get("NotApplicable")) else [],
    }
