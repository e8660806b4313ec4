"""The edits of the Scoring pages. `study` is every question that a study has or had, as asked."""

from collections.abc import Container, Iterable, Sequence
from itertools import count

from surveys.core.codes import written
from surveys.core.errors import InputError
from surveys.core.keys import key_problem, new_key
from surveys.core.question import PURPOSES, Option, Question, Role
from surveys.core.questionnaire import Questionnaire, as_read
from surveys.core.rescoring import changed
from surveys.core.scoring import OptionPoints, Purpose, Scale, Scoring, Step, Variable
from surveys.core.steps import declared_points, match_steps, refit, steps_of


def linked_scales(scoring: Scoring, scale: Scale, setting: str) -> list[Scale]:
    """The other scales that share this setting and, directly or through another, its items."""
    alike = [s for s in scoring.scales if getattr(s, setting) == getattr(scale, setting)]
    reached, items = {scale.key}, set(scale.items)
    while found := [s for s in alike if s.key not in reached and not items.isdisjoint(s.items)]:
        reached.update(one.key for one in found)
        items.update(*(one.items for one in found))
    return [one for one in alike if one.key in reached - {scale.key}]


def revised_scales(scoring: Scoring, old: Scale | None, new: Scale) -> list[Scale]:
    """All scales, with `new` in place of `old`. A total and its facets change steps together."""
    if old is None:
        return [*scoring.scales, new]
    scales = {scale.key: scale for scale in scoring.scales} | {old.key: new}
    for setting in ("steps", "purpose"):
        for one in linked_scales(scoring, old.restricted(new.items), setting):
            scales[one.key] = scales[one.key].replace(**{setting: getattr(new, setting)})
    return list(scales.values())


def fitted_points(study: Questionnaire, scales: Sequence[Scale]) -> dict[str, OptionPoints]:
    """By item, its options' points in these scales. Options that need a decision are left out."""
    before = study.scoring.first_scales()
    homes: dict[str, Scale] = {}
    for scale in scales:
        for key in scale.items:
            home = homes.setdefault(key, scale)
            already = (study.scoring.scale(one.key) for one in (home, scale))
            if home.steps != scale.steps and not all(
                then and key in then.items and then.steps == now.steps
                for then, now in zip(already, (home, scale), strict=True)
            ):
                raise InputError(
                    f"{key!r} would be in the scales {home.key!r} and {scale.key!r}, which have "
                    "different steps. Give them the same steps, or take it out of one."
                )
    return {
        key: refit(
            study.question(key),
            study.scoring.variable(key).points,
            before[key].steps if key in before else (),
            home.steps,
        )
        for key, home in homes.items()
        if key in study.positions
    }


def proposed_steps(study: Questionnaire, keys: Iterable[str]) -> tuple[Step, ...]:
    """The steps of a scale that holds one of these questions, or else of the one with most."""
    scale_of, proposals = study.scoring.first_scales(), []
    for key in keys:
        if key in scale_of:
            return scale_of[key].steps
        stated = study.scoring.variable(key).points
        counted = as_read(
            study.question(key), Variable(points={c: None for c in stated if stated[c] is None})
        )
        proposals.append(steps_of(counted, declared_points(counted) | stated))
    return max(proposals, key=len, default=())


def new_items(
    wordings: Iterable[str], scale_key: str, steps: Sequence[Step], taken: Iterable[str]
) -> list[Question]:
    """Rating items with the steps as their options, and keys such as E1, E2 and E3."""
    values = [written(step.points) for step in steps]
    # Exports show an option's value, so it is the step's points where those tell the steps apart.
    distinct = len(set(values)) == len(values)
    options = tuple(
        Option(
            code=code,
            label=step.label,
            source_value=value if distinct and value != str(code) else None,
        )
        for code, (step, value) in enumerate(zip(steps, values, strict=True), start=1)
    )
    stem = scale_key[:26] + "_" * scale_key[:26][-1].isdigit()
    if key_problem(f"{stem}1", ()):
        stem = new_key(scale_key, ()) + "_"
    used = {key.lower() for key in taken}
    keys = (key for n in count(1) if (key := f"{stem}{n}").lower() not in used)
    return [
        Question(key=key, text=text, role=Role.ITEM, ordered=True, options=options)
        for text, key in zip(wordings, keys, strict=False)
    ]


def option_points(question: Question, variable: Variable) -> OptionPoints:
    """What every option is worth now, whether or not the scoring says so."""
    return dict.fromkeys(question.labels) | as_read(question, variable).points


def variable_for(
    question: Question, purpose: Purpose, ordered: bool, points: OptionPoints
) -> Variable:
    """For a question outside any scale. It holds only what differs from how that was asked."""
    unanswered: OptionPoints = {code: None for code in points if points[code] is None}
    variable = Variable(
        purpose=None if purpose is PURPOSES[question.role] else purpose,
        ordered=None if ordered == question.ordered else ordered,
    )
    shortest = (variable.replace(points=part) for part in ({}, unanswered))
    same = (one for one in shortest if option_points(question, one) == points)
    return next(same, variable.replace(points=points))


def with_same_options(study: Questionnaire, question: Question) -> list[Question]:
    def listed(one: Question) -> set[tuple[str, str]]:
        return {(option.value, option.label) for option in one.asked_options}

    own, others = listed(question), study.with_role(*PURPOSES)
    return [one for one in others if one.key != question.key and listed(one) == own]


def sharing_no_answers(study: Questionnaire, question: Question, points: OptionPoints) -> Scoring:
    """Give the other questions that have the same options the no-answer options of `points`."""
    scoring, in_scales = study.scoring, study.scoring.first_scales()
    by_value = {option.value: points[option.code] for option in question.options}
    variables = dict(scoring.variables)
    for other in with_same_options(study, question):
        variable = scoring.variable(other.key)
        own = option_points(other, variable)
        theirs = {one.code: by_value.get(one.value, own[one.code]) for one in other.options}
        shared = {code: None if theirs[code] is None else own[code] for code in own}
        if shared == own == theirs:
            continue
        if any(theirs[code] is not None and shared[code] is None for code in own):
            # An option that counts again needs points, which are known only if the rest agree.
            if any(shared[code] not in (None, theirs[code]) for code in own):
                raise InputError(
                    f"The options of {other.key!r} have other points, so change it on its own page."
                )
            shared = theirs
        if other.key in in_scales:
            variables[other.key] = variable.replace(points=shared)
        else:
            read = as_read(other, variable)
            variables[other.key] = variable_for(other, PURPOSES[read.role], read.ordered, shared)
    return changed(scoring, variables=variables)


def restored(study: Questionnaire, earlier: Scoring, unchanged: Container[str]) -> Scoring:
    """An earlier scoring, for today's questions.

    Only the `unchanged` questions are sure to have the option codes that they had then. The
    others keep today's settings, fitted to the earlier steps.
    """
    earlier, now = earlier.restricted(study.positions), study.scoring
    variables = {key: one for key, one in now.variables.items() if key not in unchanged}
    variables |= {key: one for key, one in earlier.variables.items() if key in unchanged}
    scale_now = now.first_scales()
    for key, scale in earlier.first_scales().items():
        variable = variables.get(key, Variable())
        if key in unchanged:
            points = match_steps(study.question(key), scale.steps) | variable.points
        else:
            steps = scale_now[key].steps if key in scale_now else ()
            points = refit(study.question(key), variable.points, steps, scale.steps)
        variables[key] = variable.replace(points=points)
    return changed(earlier, variables=variables)
