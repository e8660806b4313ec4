"""English acts and sentences, by rule."""

import re
from dataclasses import replace
from functools import cache, lru_cache
from itertools import pairwise, takewhile

from analysis.core.praise.acts import DENIAL, GAP, LISTS, Act, Chunk
from analysis.core.praise.clauses import split_clauses
from analysis.core.text.sentiment import valences
from analysis.core.text.tokens import TOKEN, is_known, normal, tag, token_spans, words


def _set(text: str) -> frozenset[str]:
    return frozenset(text.split())


NEGATORS = _set("not never no cannot without dont didnt doesnt wont cant isnt wasnt")
NOBODY = _set("nobody nothing none")
DENY_INFINITIVE = _set(  # "refused to help"
    "refuse fail neglect forget decline hesitate afraid reluctant unable unwilling"
)
DENY_GERUND = _set("stop quit avoid resist")  # "stopped lying"
REFUSALS = _set("refuse decline stop quit resist")
# Perseverance, worded as a denial. With an object it is something else: "never gave up smoking".
PERSEVERED = re.compile(
    r"\b(?:(?:did|do|does|would|will|has|have|had) ?(?:not|n['’]?t)|won['’]t|never|not|without"
    r"|refus\w+ to) (?:once |ever )?"
    r"(?:(?:g[ia]v|cav)\w+ (?:up|in)|back\w* down|quit\w*|surrender\w*|waver\w*|falter\w*"
    r"|los\w+(?= (?:hope|heart|courage)\b)|stop\w*(?= trying\b))(?: (?:hope|heart|courage|trying))?"
    r"(?=\s*(?:$|[^\w\s])| (?:on|to|in|under|when|until|despite|after|even|and|but|although)\b)",
    re.IGNORECASE,
)
# Not to do one of these is to stand firm, which takes effort. Words are in dictionary form.
YIELDING = re.compile(r"(?:abandon|desert|forsake|drop out|lose (?:\w+ )?(?:patience|temper))\b")
# These bring in a reason to do what was not done: "did not lie, even under pressure".
TEMPTATION = re.compile(
    r"\b(?:although|despite|in spite of|even (?:though|when|after|under|if))\b", re.IGNORECASE
)
# A negative after one of these is in a clause of its own: "helped people who cannot walk".
INNER_CLAUSE_STARTS = _set("who whom whose which when if while")
MAY_DENY = DENY_INFINITIVE | DENY_GERUND
LEAD_ON = _set("try want choose decide promise")  # "tried not to shout"
AUXILIARIES = _set("be do have will would shall should can could may might must to")
PRONOUNS = _set("i you he she we they it someone somebody")
DETERMINERS = _set("a an the my your his her our their its this that these those some any")
CLAUSE_STARTS = _set("and but or so because if when while after before until since although")
FUNCTION_WORDS = (
    PRONOUNS
    | DETERMINERS
    | CLAUSE_STARTS
    | _set("me him us them to of in on at for with from by as")
)
NEGATION_REACH = 3
MARKERS = {
    "conditional": ("if", "unless", "whenever", "because"),
    "temporal": ("after", "before", "when", "while", "once"),
}
DENIED_BE = re.compile(r"\b(is|are|was|were)n['’]t", re.IGNORECASE)
# These look negative, but say that the act was done.
FALSE_NEGATIVE = re.compile(
    r"\b(?:(?:did|do|does|would) ?(?:not|n['’]?t)|never|not) "
    r"(?:(?:think|thinks|thought|thinking) twice (?:about|before)|mind(?:s|ed|ing)?(?= \w+ing\b)"
    r"|hesitat\w+ (?:about|before|in))\b"
    r"|\b(?:can ?not|can['’]?t|could ?(?:not|n['’]?t)) (?:help but|help(?= \w+ing\b)|wait to)\b"
    r"|\b(?:not only|no doubt|not long ago)\b",
    re.IGNORECASE,
)
AFFIXES = re.compile("^(?:un|mis|over)|(?:ing|ed|ly|ful|ness|s)$")
ENDINGS = (("ies", "y"), ("ied", "y"), ("ing", "e"), ("ing", ""), ("ed", "e"), ("ed", ""))


@lru_cache(maxsize=200_000)
def dictionary_form(word: str) -> str:
    """
    >>> [dictionary_form(word) for word in "kept hoping stopped lies bullied friend's".split()]
    ['keep', 'hope', 'stop', 'lie', 'bully', 'friend']
    """
    word = word.partition("'")[0]
    if base := _irregular_bases().get(word):
        return base
    if tag(word) in ("NN", "VB", "VBP") and not word.endswith("ing"):
        return word
    stems = [word.removesuffix(end) + put for end, put in ENDINGS if word.endswith(end)]
    stems += [stem[:-1] for stem in stems if stem[-2:] == stem[-1:] * 2]
    if word.endswith("s") and tag(word) in ("NNS", "VBZ", "NNPS"):
        stems += [word[:-1], word[:-2]]
    bases = (stem for stem in stems if len(stem) > 2 and is_known(stem))
    return next((base for base in bases if tag(base).startswith(("VB", "NN", "JJ"))), word)


def terms(sentence: str) -> list[str]:
    """What the index holds for a sentence."""
    return [term for word in words(sentence) for term in _terms_of(word)]


def chunks(text: str) -> list[Chunk]:
    """
    >>> [(chunk.word, chunk.negated) for chunk in chunks("He wasn't praised, but punished")]
    [('praise', True), ('punish', False)]
    """
    found, reach = [], 0
    hits = list(TOKEN.finditer(text))
    for place, hit in enumerate(hits, start=1):
        word, new_reach = _role(hit[0])
        following = hits[place][0] if word in MAY_DENY and place < len(hits) else ""
        if following and _denies(word, normal(following)):
            reach = 0 if reach > 0 else NEGATION_REACH  # "did not refuse to help"
        elif word:
            found.append(Chunk(word, reach > 0, *hit.span()))
            reach -= 1
        elif new_reach is not None:
            reach = new_reach
    return found


def is_readable(text: str) -> bool:
    """Whether most words are English. Names, and short words that languages share, do not count."""
    votes = []
    for token, start, _ in token_spans(text):
        known = _is_english(token.replace("-", "'").partition("'")[0]) or _negates(token)
        is_name = start > 0 and text[start].isupper() and text[start + 1 : start + 2].islower()
        is_shared = len(token) < 3 and token.isascii() and token not in ("i", "my", "to", "of")
        if token[0].isalpha() and not is_shared and (known or not is_name):
            votes.append(known)
    return 2 * sum(votes) > len(votes) and bool(chunks(text))


def parse(text: str) -> Act:
    """
    >>> act = parse("My brother did not keep his promises")
    >>> act.verb, act.object, act.negated, act.affirmative
    ('keep', 'promise', True, 'my brother keep his promises')
    """
    plain = DENIED_BE.sub(r"\1 not", text)
    clauses = split_clauses(FALSE_NEGATIVE.sub(" ", plain)) or split_clauses(plain)
    main = [(_parse_clause(one.words), one.words) for one in clauses if one.is_main]
    doubly_negated = any(act.doubly_negated for act, _ in main)
    if done := [act for act, _ in main if not act.negated]:
        # The act is what was done. Each negative stays in its clause, as words for the judge.
        head = done[0]
        parts = [" ".join(written) if act.negated else act.affirmative for act, written in main]
        parts += [" ".join(one.words) for one in clauses if not one.is_main]
    else:
        head, parts = main[0][0], [act.affirmative for act, _ in main]
    return replace(
        head,
        affirmative=", ".join(parts),
        written=text,
        steadfast=head.steadfast or (head.negated and bool(TEMPTATION.search(text))),
        doubly_negated=doubly_negated,
        paraphrase=parse(PERSEVERED.sub("persevered", text)) if PERSEVERED.search(text) else None,
    )


def expand(act: Act) -> dict[str, str]:
    """The phrases to look for, each with its kind.

    >>> forms = expand(parse("keep a promise"))
    >>> forms["kept … promises"], forms["if … keeps … promise"], forms["after … keeping … promise"]
    ('inflected', 'conditional', 'temporal')
    """
    objects = [GAP + form for form in _inflections(act.object)] if act.object else [""]
    plain = [verb + noun for verb in _inflections(act.verb) for noun in objects]
    forms = dict.fromkeys(plain, "inflected")
    for kind, markers in MARKERS.items():
        forms |= {marker + GAP + phrase: kind for marker in markers for phrase in plain}
    return forms


def search_terms(act: Act) -> list[str]:
    return terms(f"{act.verb} {act.object}")


def _parse_clause(tokens: list[str]) -> Act:
    place, denials = _find_verb(tokens)
    verb, rest = dictionary_form(tokens[place]), tokens[place + 1 :]
    if _denied_after(verb, rest):
        denials.append(place + 1)
    dropped = set(denials)
    for denial in denials:
        if denial and tokens[denial - 1] in ("do", "does", "did"):
            dropped.add(denial - 1)
        if tokens[denial + 1 : denial + 2] == ["to"] and not _negates(tokens[denial]):
            dropped.add(denial + 1)
    kept = [token for at, token in enumerate(tokens) if at not in dropped]
    deed = [token for at, token in enumerate(tokens) if at >= place and at not in dropped]
    negated = len(denials) % 2 == 1
    # "Never did nothing" may mean either thing, where "never failed to help" is plain.
    is_stacked = sum(_negates(tokens[at]) or tokens[at] in NOBODY for at in denials) > 1
    return Act(
        "en",
        verb,
        _find_object(rest),
        negated,
        " ".join(kept),
        refused=negated and any(dictionary_form(tokens[at]) in REFUSALS for at in denials),
        steadfast=negated and bool(YIELDING.match(" ".join(map(dictionary_form, deed)))),
        doubly_negated=is_stacked or (negated and _holds_negative(kept)),
    )


@lru_cache(maxsize=200_000)
def _terms_of(word: str) -> tuple[str, ...]:
    if _negates(word):
        return (DENIAL,)
    base = dictionary_form(word)
    if base in FUNCTION_WORDS:
        return ()
    return (base, DENIAL) if base in MAY_DENY else (base,)


@lru_cache(maxsize=200_000)
def _role(written: str) -> tuple[str, int | None]:
    """A token's dictionary form, and how many of the following words it negates.

    The form is empty unless it is a content word. The count is 0 where a new clause ends any
    negation, and None where the token leaves negation as it was.
    """
    token = normal(written)
    if _negates(token):
        return "", NEGATION_REACH
    if token in CLAUSE_STARTS or not token[0].isalnum():
        return "", 0
    word = dictionary_form(token)
    return "" if word in FUNCTION_WORDS else word, None


def _negates(token: str) -> bool:
    return token in NEGATORS or token.endswith("n't")


def _denies(token: str, following: str) -> bool:
    if following == "to":
        return dictionary_form(token) in DENY_INFINITIVE
    is_gerund = following.endswith("ing") and dictionary_form(following) != following
    return is_gerund and dictionary_form(token) in DENY_GERUND


def _denied_after(verb: str, rest: list[str]) -> bool:
    """As in "was not honest" and "showed no respect", but not "took no for an answer"."""
    if not rest or verb == "say":
        return False
    if rest[0] in NOBODY or len(rest) == 1:
        return rest[0] in NOBODY
    if verb == "be" and rest[0] in ("not", "never"):
        return True
    return rest[0] == "no" and rest[1] not in FUNCTION_WORDS


def _holds_negative(tokens: list[str]) -> bool:
    """Whether these words deny something, before any inner clause begins."""
    own = list(takewhile(lambda token: token not in INNER_CLAUSE_STARTS, tokens))
    return any(
        _negates(token) or token in NOBODY or _denies(token, following)
        for token, following in pairwise([*own, ""])
    )


def _find_verb(tokens: list[str]) -> tuple[int, list[int]]:
    """Where the main verb is, and the words before it that deny it."""
    denials, in_subject = [], tokens[0] in DETERMINERS
    for place, token in enumerate(tokens[:-1]):
        word, following = dictionary_form(token), tokens[place + 1]
        if _negates(token) or _denies(token, following):
            denials.append(place)
            in_subject = False
        elif word in AUXILIARIES | LEAD_ON:
            in_subject = False
            if not _leads_to_verb(word, tokens[place + 1 :]):
                return place, denials
        elif word in PRONOUNS or token in ("please", "not") or tag(token) == "RB":
            continue
        elif in_subject:
            if place > 1 and tag(token).startswith("VB"):
                return place, denials
        elif not (place == 0 and _is_subject(token, following)):
            return place, denials
    return len(tokens) - 1, denials


def _leads_to_verb(word: str, following: list[str]) -> bool:
    is_denied = following[0] in ("not", "never")
    if word in LEAD_ON:
        return is_denied or following[0] == "to"
    if word == "be":
        first, second, *_ = (*following[is_denied:], "", "")
        return tag(first) == "VBG" or _denies(first, second)
    if word in ("do", "have"):
        return is_denied or (word == "have" and tag(following[0]) in ("VBN", "VBD"))
    return True


def _is_subject(first: str, following: str) -> bool:
    """Whether an act starts with a bare noun: "Anna lied", "parents not listening"."""
    if not tag(first).startswith("NN") or first.endswith("ing") or following in ("no", "without"):
        return False
    if tag(following) == "VBG":
        return tag(first) == "NNS"
    return _negates(following) or tag(following) in ("VBD", "VBZ", "MD")


def _find_object(rest: list[str]) -> str:
    """The head of the first phrase after the verb."""
    head = ""
    for token in rest:
        if token in FUNCTION_WORDS or _negates(token) or tag(token) in ("IN", "RP", "WP", "WDT"):
            if head or token in CLAUSE_STARTS:
                break
        elif head and not tag(token).startswith("NN") and tag(head).startswith("NN"):
            break
        else:
            head = token
    return dictionary_form(head) if head else ""


def _inflections(base: str) -> list[str]:
    """The real words that reduce to `base`."""
    stems = (base, base[:-1], base + base[-1], base[:-1] + "i")
    guesses = [stem + ending for stem in stems for ending in ("s", "es", "ed", "ing")]
    regular = [word for word in guesses if is_known(word) and dictionary_form(word) == base]
    irregular = [form for form, its_base in _irregular_bases().items() if its_base == base]
    return list(dict.fromkeys([base, *irregular, *regular]))


def _is_english(word: str) -> bool:
    root = AFFIXES.sub("", word)
    forms = (word, dictionary_form(word), *((root, root + "e") if len(root) > 3 else ()))
    return any(is_known(form) or form in _further_words() for form in forms)


@cache
def _further_words() -> frozenset[str]:
    """The tagging lexicon comes from American print, and lacks many everyday words."""
    lists = [file.read_text("utf-8") for file in (LISTS / "en").iterdir()]
    text = " ".join([*valences(), *lists])
    return frozenset(re.findall("[a-z]{4,}", text.lower()))


@cache
def _irregular_bases() -> dict[str, str]:
    lines = [line.split() for line in (LISTS / "en/irregular.txt").read_text("utf-8").splitlines()]
    return {form: forms[0] for forms in lines for form in forms}
