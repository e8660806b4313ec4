"""Reliabilities and the factor structure as a paper reports them, from `summarise_scales`."""

from typing import Any

from analysis.core.inference.results import Result, Table, bounded, figure, interval, listed


def reliability_result(summary: dict[str, Any]) -> Result:
    scales = summary["scales"]
    if not (known := [one for one in scales if one["alpha"] is not None]):
        return Result(obstacle="No scale’s reliability can be computed.")
    rows = [
        [
            one["name"],
            str(one["items"]),
            f"{one['n']:,}",
            *(figure(one[name]) for name in ("mean", "sd")),
            bounded(one["alpha"]),
            _limits(one),
            bounded(one["omega"]),
        ]
        for one in scales
    ]
    note = (
        "α is Cronbach’s alpha, with Feldt’s interval, and ω is McDonald’s omega from one factor. "
        "Both use everyone who answered each pair of items."
    )
    columns = ["Scale", "Items", "n", "M", "SD", "α", "95% CI", "ω"]
    clauses = (f"α = {bounded(s['alpha'])}, 95% CI {_limits(s)}, for {s['name']}" for s in known)
    return Result(
        n=summary["people"],
        tables=[Table("Reliability of the scales", columns, rows, note)],
        sentence=f"Internal consistency was {listed(clauses, '; ')}.",
        warnings=[
            f"Check the keys of {one['name']}: {listed(one['wrong_keys'])} ran against the rest."
            for one in scales
            if one["wrong_keys"]
        ],
    )


def factors_result(summary: dict[str, Any], rotation: str = "oblimin") -> Result:
    structure = summary["structure"]
    if "obstacle" in structure:
        return Result(obstacle="The items’ factor structure cannot be computed.")
    rotated, factors = structure[rotation], structure["factors"]
    items, is_oblique = rotated["item_keys"], rotation == "oblimin"
    note = f"Principal axis factoring with {rotation} rotation. Reversed items were turned round."
    title = "Pattern loadings" if is_oblique else "Factor loadings"
    tables = [Table(title, ["Item", *factors], _rows(items, rotated["loadings"]), note)]
    extracted = "One factor was" if len(factors) == 1 else f"{len(factors)} factors were"
    sentence = (
        f"The {len(items)} items were analysed by principal axis factoring with {rotation} "
        f"rotation (N = {summary['people']:,}). In all, {extracted.lower()} extracted, and "
        f"parallel analysis suggested {structure['suggested']}."
    )
    if rotated["at_home"] is not None and len(factors) > 1:
        sentence += f" Of the items, {rotated['at_home']} loaded most on their own scale’s factor."
    if is_oblique and len(factors) > 1:
        between = _rows(factors, rotated["correlations"])
        tables.append(Table("Correlations between the factors", ["Factor", *factors], between))
    return Result(summary["people"], tables, sentence)


def _limits(scale: dict[str, Any]) -> str:
    return interval(scale["alpha_low"], scale["alpha_high"], is_bounded=True)


def _rows(names: list[str], matrix: list[list[float]]) -> list[list[str]]:
    return [[name, *map(bounded, row)] for name, row in zip(names, matrix, strict=True)]
