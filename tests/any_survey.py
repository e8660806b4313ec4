"""Taking any questionnaire to its end, whatever its kinds and flow.

It reads the questionnaire for answers that will do, and sends them as the page's own form would.
"""

import random
import re
from datetime import timedelta
from time import sleep

from django.db.models import F

from surveys.core.codes import written
from surveys.core.kinds import Kind, Storage
from surveys.core.question import TICKED
from surveys.core.sections import GroupKind
from surveys.models import Response
from tests.taking import Participant

MOST_TRIES_A_PAGE = 60


def take_any_survey(url, questionnaire, client=None, seed=0, **by_key):
    """Returns the participant, on the closing page. `by_key` gives what to send for some keys.

    With `client` a least time is skipped by moving the page's clock. Without, it is waited for.
    """
    person = Participant(client, seed)
    try:
        person.start(url)
        return finish_any_survey(person, questionnaire, **by_key)
    finally:
        person.close()


def finish_any_survey(person, questionnaire, **by_key):
    while "stamp" in person.page.hidden:
        answer_any_page(person, questionnaire, **by_key)
    assert person.page.status == 200, person.page.html
    return person


def answer_any_page(person, questionnaire, **by_key):
    """Tries again with other answers while the page is refused, as for a comprehension check."""
    stamp, fields = person.page.hidden["stamp"], {}
    draw = random.Random(f"{person.seed} {stamp.rpartition('.')[2]}")
    for _ in range(MOST_TRIES_A_PAGE):
        sit_out_least_time(person)
        guessed = _guess(person.page, questionnaire, draw)
        refused = _refused(person.page, questionnaire)
        fields = guessed | {key: value for key, value in fields.items() if key not in refused}
        fields |= {key: value for key, value in by_key.items() if key in fields}
        sent = {key: str(value) for key, value in fields.items() if value is not None}
        page = person.send({f"q-{key}": value for key, value in sent.items()})
        if page.hidden.get("stamp") != stamp:
            person.given |= sent
            return page
    problems = re.findall(r'<li><a href="#.*?</li>', person.page.html)
    raise AssertionError(f"No answers were accepted: {problems}")


def sit_out_least_time(person):
    wait = re.search(r'data-wait="(\d+)"', person.page.html)
    if wait and person.client:
        own = Response.objects.filter(token=person.link.split("/")[-2])
        own.update(page_shown_at=F("page_shown_at") - timedelta(seconds=int(wait[1])))
    elif wait:
        sleep(int(wait[1]))


def _refused(page, questionnaire):
    """The keys to guess again: those at fault, with their groups and boxes."""
    at_fault = [
        questionnaire.questions[int(at)] for at in re.findall(r'href="#[qg](\d+)', page.html)
    ]
    families = set(map(_family, at_fault))
    return {one.key for one in questionnaire.questions if _family(one) in families}


def _family(question):
    if question.group and question.kind is not Kind.CHOICE:
        return question.group
    return question.box_for.key if question.box_for else question.key


def _guess(page, questionnaire, draw):
    """By key. None is a tick that is left empty."""
    keys = [name.removeprefix("q-") for name in page.questions]
    asked = [questionnaire.question(key) for key in keys]
    fields = {one.key: _answer(one, page.questions[f"q-{one.key}"], draw) for one in asked}
    for group in questionnaire.groups:
        if rows := [row for row in questionnaire.rows[group.key] if row.key in fields]:
            fields |= _shared_out(group, rows, draw)
    for box in (one for one in asked if one.box_for):
        if str(fields[box.box_for.key]) not in map(str, box.box_for.codes):
            fields[box.key] = ""
    return fields


def _answer(question, shown, draw):
    leaves = question.valid_if.leaves() if question.valid_if else ()
    named = [leaf.value for leaf in leaves if leaf.key == question.key and leaf.value]
    if question.kind is Kind.CHOICE:
        ways_out = {str(one.code) for one in question.options if one.screens_out}
        offered = list(shown.options.values())
        if question.expected and not question.valid_if:
            return question.expected
        return draw.choice([code for code in offered if code not in ways_out] or offered)
    if named and draw.random() < 0.5:
        return draw.choice(named)
    if question.storage is Storage.TEXT:
        length = min(max(question.min_length, 20), question.max_length)
        return ("Calmly." * length)[:length]
    low = question.minimum if question.minimum is not None else min(question.maximum or 18, 18)
    high = question.maximum if question.maximum is not None else low + 50
    return written(min(max(round(draw.uniform(low, high)), low), high))


def _shared_out(group, rows, draw):
    keys = [row.key for row in rows]
    if group.kind is GroupKind.SEVERAL:
        free = [row.key for row in rows if not row.exclusive] or keys[:1]
        least = min(max(group.least, 1), len(free))
        ticked = draw.sample(free, draw.randint(least, min(group.most or len(free), len(free))))
        return {key: TICKED if key in ticked else None for key in keys}
    if group.kind is GroupKind.RANKING:
        return dict(zip(keys, draw.sample(range(1, len(keys) + 1), len(keys)), strict=True))
    if group.kind is not GroupKind.SUM or group.total is None:
        return {}
    shares = {row.key: row.minimum or 0 for row in rows}
    for row in draw.sample(rows, len(rows)):
        wanted = shares[row.key] + group.total - sum(shares.values())
        shares[row.key] = wanted if row.maximum is None else min(wanted, row.maximum)
    return {key: written(share) for key, share in shares.items()}
