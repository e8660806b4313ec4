"""Judging acts. Pages, commands and the API all come through `judge_acts`."""

import hashlib
from collections.abc import Iterator, Mapping, Sequence
from functools import cache

from django.conf import settings as site
from django.contrib.auth.models import User
from filelock import FileLock

from analysis.core.praise import lexicons
from analysis.core.praise.acts import LISTS, UNSURE, Act
from analysis.core.praise.encoders import Encoder, best_encoder
from analysis.core.praise.evidence import ActMention, Evidence, gather
from analysis.core.praise.learned import Judge, Opinion
from analysis.core.praise.reading import Unreadable, read_act, search_terms
from analysis.core.praise.settings import PraiseSettings, checked_name
from analysis.core.praise.verdicts import ActVerdict, decide
from analysis.models.praise import Corpus, CorpusFile, PraiseJudge, PraiseLexicon
from analysis.praise import index
from surveys.core.errors import InputError

COLUMNS = ("act", "verdict", "probability", "basis")
BATCH = 100  # with the language model, a few seconds of work
DEFAULTS = PraiseSettings()


class Searcher:
    """Finds what a corpus says of acts."""

    def __init__(
        self, corpus: Corpus, settings: PraiseSettings, lexicon: Mapping[str, float] | None = None
    ) -> None:
        ready = corpus.files.filter(state=CorpusFile.State.READY)
        self.file_ids = list(ready.values_list("id", flat=True))
        if not self.file_ids:
            raise InputError(f"The corpus {corpus.name!r} has no indexed text yet.")
        index.ensure_index()
        self.settings = settings
        self.own_lexicon = lexicons.Lexicon(lexicon) if lexicon else None

    def mentions(self, act: Act) -> list[ActMention]:
        if not (candidates := index.search(self.file_ids, search_terms(act))):
            return []
        lexicon = self.own_lexicon or lexicons.built_in(self.settings.lexicon, act.language)
        return gather(act, candidates, lexicon, self.settings.side)


def judge_acts(
    *,
    acts: Sequence[str],
    corpus: Corpus | None = None,
    judge: PraiseJudge | None = None,
    lexicon: Mapping[str, float] | None = None,
    settings: PraiseSettings = DEFAULTS,
) -> Iterator[ActVerdict]:
    """One verdict per act, in order. `lexicon` takes the place of the built-in one."""
    if corpus is None and settings.method == "corpus":
        raise InputError("The corpus method needs a corpus.")
    searcher = Searcher(corpus, settings, lexicon) if corpus else None
    refitted = {judge.language: Judge.from_bytes(bytes(judge.weights))} if judge else {}
    weights = judge.category_weights if judge else {}
    for start in range(0, len(acts), BATCH):
        texts = acts[start : start + BATCH]
        verdicts, read = {}, {}
        for text in dict.fromkeys(texts):
            try:
                read[text] = read_act(text)
            except Unreadable as reason:
                verdicts[text] = ActVerdict(text, UNSURE, 0.5, f"not judged: {reason}")
        opinions = {} if settings.method == "corpus" else _opinions(list(read.values()), refitted)
        for text, act in read.items():
            evidence = Evidence(searcher.mentions(act), weights) if searcher else None
            verdicts[text] = decide(text, act, opinions.get(act), evidence, settings)
        yield from (verdicts[text] for text in texts)


def as_row(verdict: ActVerdict) -> tuple[str, str, float, str]:
    """In the order of COLUMNS."""
    return verdict.act, verdict.verdict, round(verdict.probability, 6), verdict.basis


def save_lexicon(*, name: str, entries: Mapping[str, int], user: User | None) -> PraiseLexicon:
    # Refuses Japanese entries now, rather than later, if the extra is missing.
    lexicons.Lexicon(entries)
    fields = {"entries": dict(entries)}
    return PraiseLexicon.objects.update_or_create(fields, name=checked_name(name), owner=user)[0]


@cache
def built_in_judge(language: str, encoder: Encoder) -> Judge:
    """Fitted on first use. Each machine keeps its own copy, until the lists or the code change."""
    digest = hashlib.sha256()
    for source in sorted([*LISTS.glob("*/*"), *LISTS.parent.glob("*.py")]):
        digest.update(source.read_bytes())
    stem = f"praise-{language}-{encoder}"
    folder = site.DATA_DIR / "cache"
    folder.mkdir(exist_ok=True)
    path = folder / f"{stem}-{digest.hexdigest()[:16]}.npz"
    with FileLock(folder / f"{stem}.lock"):
        if not path.exists():
            from analysis.core.praise.fitting import fit_built_in  # slow to import

            for outdated in folder.glob(f"{stem}-*"):
                outdated.unlink()
            partial = path.with_suffix(".partial")
            partial.write_bytes(fit_built_in(language, encoder).to_bytes())
            partial.replace(path)
        return Judge.from_bytes(path.read_bytes())


def _opinions(acts: list[Act], refitted: Mapping[str, Judge]) -> dict[Act, Opinion | None]:
    opinions: dict[Act, Opinion | None] = {}
    for language in {act.language for act in acts}:
        judge = refitted.get(language) or built_in_judge(language, best_encoder(language))
        alike = [act for act in acts if act.language == language]
        opinions.update(zip(alike, judge.opinions(alike), strict=True))
    return opinions
