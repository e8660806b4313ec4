import sqlite3
import stat
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

from tests.support import Install
from tests.taking import Participant, take_survey

EVERYTHING = """
import hashlib, json
from django.apps import apps
for model in apps.get_models():
    if model._meta.app_label in ("surveys", "analysis") or model is User:
        rows = list(model._base_manager.order_by("pk").values())
        digest = hashlib.md5(json.dumps(rows, sort_keys=True, default=str).encode())
        print(model.__name__, len(rows), digest.hexdigest())
"""


def test_a_backup_taken_while_people_answer_holds_everyone_who_had_finished(
    install, new_folder, tmp_path
):
    install.run("create_study", "s", "--open")
    install.serve("--no-worker")
    before = take_survey(f"{install.url}/s/s/")
    take_survey(f"{install.url}/s/s/", seed=2)
    with closing(Participant()) as withdrawing:
        withdrawing.start(f"{install.url}/s/s/?PROLIFIC_PID=abc123")
        withdrawing.request(f"{withdrawing.link}withdraw/", {"confirm": "yes"})
    # As if a large import into another study were under way.
    install.python(
        "other = Study.objects.create(slug='other')\n"
        "StagedImport.objects.create(study=other, first_id=10**6, last_id=10**7)"
    )
    with ThreadPoolExecutor(1) as pool:
        backup = pool.submit(install.run, "backup", tmp_path / "b.sqlite3")
        while not backup.done():
            take_survey(f"{install.url}/s/s/", seed=1)
        backup.result()
    assert stat.S_IMODE((tmp_path / "b.sqlite3").stat().st_mode) == 0o600

    install.run("erase", "s", "--response", 2)

    with Install(new_folder()) as new:
        new.serve("--no-worker")
        restored = new.run("restore", tmp_path / "b.sqlite3", "--erasures-from", tmp_path / "data")
        assert "and now again: 1." in restored.stderr
        assert (
            new.run("export", "s", "--table", "responses").stdout.splitlines()[1]
            == (install.run("export", "s", "--table", "responses").stdout.splitlines()[1])
        )
        # The server that was running all along honours the old private link, and admits others.
        assert Participant().open(before.link.replace(install.url, new.url)).status == 200
        take_survey(f"{new.url}/s/s/")
        assert "ticket" not in Participant().open(f"{new.url}/s/s/?PROLIFIC_PID=abc123").hidden
        with closing(sqlite3.connect(new.folder / "persense.sqlite3")) as database:
            assert not database.execute("SELECT * FROM surveys_stagedimport").fetchall()


def test_every_row_moves_to_postgresql_and_back(install, postgres_install, tmp_path):
    install.run("create_study", "s", "--open")
    install.python(
        f"import sys; sys.path.append({str(Path(__file__).parents[2])!r})\n"
        "from surveys.fieldwork.simulation import add_simulated\n"
        "from surveys.accounts.services import ensure_user\n"
        "from analysis.training.services import train_now\n"
        "study = Study.objects.get(); add_simulated(study=study, people=40)\n"
        "study.memberships.create(user=ensure_user(email='a@example.org'), role=3)\n"
        "train_now(study=study, models='live')\n"
        "study.shown_groups.create(members='a', counted='b', people=10, ids=bytes(range(256)))\n"
        "from surveys.core.pictures import PictureFile\n"
        "from surveys.studies import pictures, services\n"
        "from tests.experiment import EXPERIMENT\n"
        "other = services.create_study(slug='e', questionnaire=EXPERIMENT)\n"
        "file = PictureFile(bytes(range(256)), 'png', 1, 1)\n"
        "pictures.store_picture(study=other, name='door', alt='A door', file=file)\n"
        "add_simulated(study=other, people=10)"
    )
    install.run("backup", tmp_path / "1.sqlite3")
    postgres_install.run("restore", tmp_path / "1.sqlite3")
    postgres_install.run("backup", tmp_path / "2.sqlite3")
    # New rows must not collide with the ids that were copied in.
    postgres_install.run("simulate", "s", "--people", 1)
    with Install(tmp_path / "back") as back:
        back.run("restore", tmp_path / "2.sqlite3")
        assert back.python(EVERYTHING) == install.python(EVERYTHING)


def test_neither_command_overwrites_anything(install, tmp_path):
    backup, newer, cut = (tmp_path / name for name in ("b", "newer", "cut"))
    install.run("create_study", "s")
    install.run("backup", backup)
    content = backup.read_bytes()
    cut.write_bytes(content[: len(content) // 2])
    newer.write_bytes(content)
    with closing(sqlite3.connect(newer)) as database, database:
        database.execute(
            "INSERT INTO django_migrations VALUES (999, 'surveys', '9999', '2040-01-01')"
        )

    for command, file, cause in [
        ("backup", backup, "exists already"),
        ("restore", backup, "already holds"),
        ("restore", cut, "not a whole PerSense backup"),
        ("restore", newer, "newer PerSense"),
    ]:
        assert cause in install.run(command, file, check=False).stderr
    assert backup.read_bytes() == content
