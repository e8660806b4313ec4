"""Every main feature, where no extra is installed. `.ci/lowest-versions` makes such a place."""

from importlib.util import find_spec
from urllib.request import Request, urlopen

from tests.analysis.text import planted
from tests.faults.sites import Person, Site

EXTRAS = ("ctranslate2", "huggingface_hub", "onnxruntime", "spacy", "sudachipy", "tokenizers")


def test_no_extra_is_installed():
    assert not list(filter(find_spec, EXTRAS))


def test_a_study_from_its_participants_to_its_exports(tmp_path, install):
    with Site(install.folder, tmp_path / "log") as site:
        site.create_study()
        site.serve()
        person = Person(site).begin().complete()
        site.finish_jobs()
        site.assert_stored_once([person])

        site.run("create_user", "admin@example.org", "--admin")
        token = site.run("create_token", "admin@example.org").stdout.strip()
        for file_format in ("csv", "xlsx", "sav"):
            url = f"{site.url}/api/studies/s/tables/responses?format={file_format}"
            with urlopen(Request(url, headers={"Authorization": f"Bearer {token}"})) as reply:
                (tmp_path / f"people.{file_format}").write_bytes(reply.read())
        for file in tmp_path.glob("people.*"):
            site.run("import_responses", file, "--study", file.suffix[1:], "--items", "w0:w3")
        assert site.sql("SELECT COUNT(*) FROM surveys_response GROUP BY study_id") == [(61,)] * 4
        assert "Warmth" in site.run("report", "s").stdout
        site.assert_log_is_clean(most_lines=1)


def test_text_and_praise(tmp_path, install):
    planted.table(signal=3).to_csv(corpus := tmp_path / "corpus.csv", index=False)
    install.run("text_train", corpus, "--name", "m", "--text", "text", "--labels", "E")
    assert install.run("text_predict", "m", corpus, "--text", "text").stdout.count("\n") == 1 + 60

    (acts := tmp_path / "acts.csv").write_text("act\nhelped a friend\n")
    assert "helped a friend,praise" in install.run("praise", acts, "--act", "act").stdout
    assert "No installed extra" in install.run("fetch_models").stderr
