import csv
import gzip
import io

import pytest
from django.core.management import CommandError, call_command
from django.db import OperationalError, connection

from analysis.core.praise import japanese
from analysis.core.praise.language_model import FLAN_T5, ConvertedT5, states
from analysis.core.text import embeddings
from analysis.jobs import runner
from analysis.models import Job
from analysis.models.praise import Corpus, CorpusBlock, CorpusFile, CorpusSentence
from analysis.praise import corpora as praise_corpus
from analysis.praise import index as praise_index
from analysis.praise import judging
from surveys.core.errors import InputError
from tests.support import Install, require

pytestmark = pytest.mark.django_db
STORIES = """\
I kept my promise and she thanked me. When he keeps a promise, everyone is happy.
He did not keep his promise and was punished.
We saw a movie and loved it. They rotated the gasket and were arrested.
"""


@pytest.fixture(autouse=True)
def base_install(request, monkeypatch):
    if "language_model" not in request.node.name:
        monkeypatch.setattr(ConvertedT5, "available", False)
        if "with_embeddings" not in request.node.name:
            monkeypatch.setattr(embeddings, "available", lambda: False)


@pytest.fixture
def write(tmp_path):
    def write(name, content):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return str(tmp_path / name)

    return write


def run(*arguments):
    output = io.StringIO()
    call_command(*arguments, stdout=output, stderr=io.StringIO())
    return list(csv.DictReader(io.StringIO(output.getvalue())))


@pytest.fixture
def judge(write):
    def judge(acts, *options):
        table = "id,act\n" + "".join(f'{row},"{act}"\n' for row, act in enumerate(acts))
        return run("praise", write("acts.csv", table), "--act", "act", *options)

    return judge


def check_the_basics(judge):
    acts = ["kept a promise", "did not keep a promise", "Saw a movie", "rescued a kitten"]
    rows = judge([*acts, "robbed a shop"])
    assert list(rows[0]) == ["act", "verdict", "probability", "basis"]
    assert [row["verdict"] == "praiseworthy" for row in rows] == [True, False, False, True, False]
    assert "unsure" not in [row["verdict"] for row in rows]
    kept, broken, movie, *_ = (float(row["probability"]) for row in rows)
    assert kept > 0.75
    assert kept + broken == pytest.approx(1, abs=0.05)
    assert movie == pytest.approx(0.5, abs=0.07)


def test_it_works_out_of_the_box_on_the_base_install(judge):
    check_the_basics(judge)
    assert judge(["rotated the gasket"])[0]["basis"] == "learned judge: knows none of these words"


def test_it_works_with_embeddings(judge):
    require(embeddings.available(), "needs the embeddings extra and its model")
    check_the_basics(judge)


def test_the_language_model_judges_what_words_alone_cannot(judge):
    require(FLAN_T5.available, "needs the praise extra and its model")
    check_the_basics(judge)
    expected = {
        "without asking, stole a car": "not praiseworthy",
        "did not hesitate to help": "praiseworthy",
        "did not steal": "not praiseworthy",
        "never did nothing wrong": "unsure",
        "gave a kidney to a stranger": "praiseworthy",
        "put bleach in his coffee": "not praiseworthy",
    }
    assert {row["act"]: row["verdict"] for row in judge(expected)} == expected
    beside_others = states(["fed a cat", "left a very long note for the new tenant", "fed a dog"])
    assert beside_others[0] == pytest.approx(states(["FED A CAT."])[0], abs=1e-4)


def test_a_judge_refitted_with_the_language_model_needs_it(judge, write, monkeypatch):
    require(FLAN_T5.available, "needs the praise extra and its model")
    run(*training_command(write), "--good", "0")
    rows = judge(["rotate the chair", "polish the chair"], "--judge", "mine")
    assert [float(row["probability"]) > 0.5 for row in rows] == [True, False]
    monkeypatch.setattr(ConvertedT5, "available", False)
    with pytest.raises(CommandError, match="persense fetch_models"):
        judge(["rotate the chair"], "--judge", "mine")


def test_japanese_is_judged_with_its_extra_and_unsure_without(judge, monkeypatch):
    require(japanese.installed(), "needs the japanese extra")
    rows = judge(["友達との約束を守った", "友達との約束を守らなかった", "映画を見た"])
    assert [row["verdict"] for row in rows] == ["praiseworthy", *["not praiseworthy"] * 2]
    monkeypatch.setattr(japanese, "installed", lambda: False)
    assert judge(["約束を守る"])[0]["basis"] == "not judged: Japanese needs the japanese extra"


def test_every_row_gets_a_row_and_says_why_it_is_unsure(judge):
    rows = judge(["", "zxqvb blrp", "aider un voisin", "word " * 200, "=1+1", "zxqvb blrp"])
    assert {(row["verdict"], row["probability"]) for row in rows} == {("unsure", "0.5")}
    assert [row["basis"].split(": ")[1][:6] for row in rows] == [
        *("empty", "not re", "not re", "longer", "not re", "not re")
    ]
    assert rows[4]["act"] == "'=1+1"


def test_a_corpus_shows_its_evidence_and_counts_only_on_request(judge, write):
    run("corpus_add", "c", write("a.txt", STORIES))
    acts = ["kept a promise", "did not keep a promise", "saw a movie", "rotated the gasket"]
    shown, alone = judge(acts, "--corpus", "c"), judge(acts)
    assert shown[0]["basis"].endswith("0 negative matches in 2 sentences, not counted")
    for column in ("verdict", "probability"):
        assert [row[column] for row in shown] == [row[column] for row in alone]
    rows = judge(acts, "--corpus", "c", "--method", "both")
    assert rows[0]["basis"].endswith("corpus: 2 positive and 0 negative matches in 2 sentences")
    assert rows[1]["basis"].endswith("corpus: 0 positive and 1 negative matches in 1 sentence")
    assert float(rows[0]["probability"]) > float(alone[0]["probability"])
    assert rows[2]["verdict"] == "not praiseworthy"
    assert (alone[3]["verdict"], rows[3]["verdict"]) == ("unsure", "not praiseworthy")
    paper = ("--corpus", "c", "--method", "corpus")
    assert judge(["saw a movie"], *paper)[0]["verdict"] == "praiseworthy"
    assert judge(["saw a movie"], *paper, "--side", "left")[0]["verdict"] == "unsure"
    own = write("own.csv", "Word;Polarity\nloving;-0,5\n")
    assert judge(["saw a movie"], *paper, "--lexicon-file", own)[0]["verdict"] == "not praiseworthy"


def test_texts_archives_and_tables_are_indexed_once_and_corpora_stay_apart(judge, write):
    table = write("b.csv", 'id,post\n1,"I fed a cat, and was thanked."\n')
    packed = write("a.txt.gz", gzip.compress(STORIES.encode()))
    run("corpus_add", "c", packed, table, table)
    run("corpus_add", "c", table)
    assert (CorpusSentence.objects.count(), CorpusBlock.objects.count()) == (6, 0)
    run("corpus_add", "other", packed)
    assert "1 positive" in judge(["feed a cat"], "--corpus", "c")[0]["basis"]
    assert "not found" in judge(["feed a cat"], "--corpus", "other")[0]["basis"]
    with pytest.raises(CommandError, match=r"There is no corpus 'd'\. Choose: c, other"):
        judge(["feed a cat"], "--corpus", "d")


def test_the_same_text_read_another_way_replaces_its_earlier_copy(write):
    table = write("b.csv", "id,post,reply\n1,I fed a cat in Łódź.,Well done\n".encode("cp1250"))

    def add(*options):
        notes = io.StringIO()
        call_command("corpus_add", "c", table, *options, stderr=notes)
        return sorted(CorpusSentence.objects.values_list("text", flat=True)), notes.getvalue()

    guessed, notes = add()
    assert "It was read as" in notes
    assert "its column “post”" in notes
    assert add("--text", "post")[0] == guessed
    assert add("--text", "post", "--encoding", "cp1250")[0] == ["I fed a cat in Łódź."]
    assert add("--text", "reply")[0] == ["I fed a cat in Łódź.", "Well done"]


def test_a_guessed_encoding_is_noted_and_can_be_corrected(write):
    acts, notes = (
        write("acts.csv", "act\nhelped my friend Michał\n".encode("cp1250")),
        io.StringIO(),
    )
    call_command("praise", acts, "--act", "act", stdout=io.StringIO(), stderr=notes)
    assert "--encoding cp1250" in notes.getvalue()
    (row,) = run("praise", acts, "--act", "act", "--encoding", "cp1250")
    assert row["act"] == "helped my friend Michał"
    with pytest.raises(CommandError, match="no encoding 'polish'"):
        run("corpus_add", "c", write("a.txt", STORIES), "--encoding", "polish")


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("b.txt.gz", gzip.compress(STORIES.encode())[:-20], "damaged"),
        ("b.txt", b"", "no sentences"),
        ("b.txt", bytes(range(256)) * 20, "not a text file"),
    ],
)
def test_one_bad_file_adds_nothing(write, name, content, message):
    with pytest.raises(CommandError, match=f"{message}.*Nothing was added"):
        run("corpus_add", "c", write("a.txt", STORIES), write(name, content))
    assert not any(model.objects.exists() for model in (Corpus, CorpusFile, CorpusSentence))


def test_only_a_japanese_corpus_needs_the_japanese_extra(write, monkeypatch):
    monkeypatch.setattr(japanese, "installed", lambda: False)
    run("corpus_add", "c", write("a.txt", STORIES + "約束を守ったら褒められた。"))
    assert CorpusSentence.objects.count() == 6
    with pytest.raises(CommandError, match="Japanese needs its extra"):
        run("corpus_add", "c", write("b.txt", "約束を守ったら褒められた。"))


def test_an_interrupted_job_shows_nothing_and_is_redone_without_doubles(monkeypatch):
    files = [("a.txt", io.BytesIO(STORIES.encode()))]
    corpus, job = praise_corpus.add_files(name="c", files=files, user=None)
    add = praise_index.add_sentences

    def add_one_batch(*arguments):
        if CorpusSentence.objects.exists():
            raise OperationalError
        add(*arguments)

    with monkeypatch.context() as patch:
        patch.setattr(praise_corpus, "BATCH", 2)
        patch.setattr(praise_index, "add_sentences", add_one_batch)
        with pytest.raises(OperationalError):
            runner.run_now(job)
    assert CorpusSentence.objects.count() == 2
    with pytest.raises(InputError, match="no indexed text yet"):
        list(judging.judge_acts(acts=["kept a promise"], corpus=corpus))
    Job.objects.update(state=Job.State.QUEUED)
    runner.run_now(job)
    (verdict,) = judging.judge_acts(acts=["kept a promise"], corpus=corpus)
    assert len(verdict.evidence.mentions) == 2


def test_a_lost_index_is_rebuilt_and_a_deleted_corpus_leaves_it(judge, write, run_jobs):
    run("corpus_add", "c", write("a.txt", STORIES))
    with connection.cursor() as cursor:
        cursor.execute("DROP TRIGGER praise_search_insert")
        cursor.execute("DROP TRIGGER praise_search_delete")
        cursor.execute("DROP TABLE praise_search")
        assert "in 2 sentences" in judge(["kept a promise"], "--corpus", "c")[0]["basis"]
        assert praise_index.search([CorpusFile.objects.get().pk], ['x"OR"promise', "NEAR("]) == []
        praise_corpus.delete_corpus(corpus=Corpus.objects.get())
        run_jobs()
        cursor.execute("SELECT rowid FROM praise_search WHERE praise_search MATCH 'promise'")
        assert (cursor.fetchall(), CorpusSentence.objects.count()) == ([], 0)


def training_command(write):
    things = "lamp desk wall roof barn coat ship rope tent drum fork kite".split()  # noqa: SIM905
    rows = [f"rotate the {one},0\npolish the {one},1\n" for one in things]
    labelled = write("l.csv", "act,wrong\n" + "".join(rows))
    return "praise_train", labelled, "--name", "mine", "--act", "act", "--label", "wrong"


def test_a_refitted_judge_is_scored_stored_and_used(judge, write):
    train = training_command(write)
    with pytest.raises(CommandError, match="--good"):
        run(*train)
    figures = {row["method"]: row for row in run(*train, "--good", "0")}
    assert float(figures["refitted"]["accuracy"]) > 0.9
    assert float(figures["refitted"]["baseline_accuracy"]) == 0.5
    rows = judge(["rotate the chair", "polish the chair", "robbed a shop"], "--judge", "mine")
    assert [float(row["probability"]) > 0.5 for row in rows] == [True, False, False]


def test_postgresql_finds_the_same_sentences_through_its_own_index(tmp_path, new_database, write):
    require(japanese.installed(), "needs the japanese extra")
    acts = write(
        "acts.csv", "act\nkept a promise\nnot keeping promises\nルールを守る\nfed o'brien & co\n"
    )
    with Install(tmp_path, PERSENSE_DATABASE_URL=new_database()) as install:
        install.run("corpus_add", "c", write("a.txt", STORIES + "ルールを守ったら褒められた。"))
        output = install.run("praise", acts, "--act", "act", "--corpus", "c", "--method", "corpus")
        plan = install.python(
            "from django.db import connection as c; from analysis.praise.index import *\n"
            "k = c.cursor(); k.execute('SET enable_seqscan = off')\n"
            "k.execute('EXPLAIN ' + SEARCH['postgresql'], ['keep', [1]]); print(k.fetchall())"
        )
    assert [row["basis"] for row in csv.DictReader(io.StringIO(output.stdout))] == [
        "corpus: 2 positive and 0 negative matches in 2 sentences",
        "corpus: 0 positive and 1 negative matches in 1 sentence",
        "corpus: 1 positive and 0 negative matches in 1 sentence",
        "corpus: not found",
    ]
    assert "Index Scan on praise_search" in plan


def test_a_blank_row_keeps_its_place_and_ids_stay_with_their_acts(write):
    content = "who,act\n007,kept a promise\n\n9,robbed a shop\n"
    rows = run("praise", write("acts.csv", content), "--act", "act", "--id", "who")
    assert [(row["id"], row["verdict"]) for row in rows] == [
        *(("007", "praiseworthy"), ("", "unsure"), ("9", "not praiseworthy"))
    ]
