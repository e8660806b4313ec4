import io
import random
import re

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import call_command
from django.test import Client
from PIL import Image, ImageCms, ImageSequence, PngImagePlugin

from analysis.exports.bundle_reading import import_bundle
from analysis.exports.bundle_writing import export_bundle
from surveys.core.editing import WORDING, fingerprint
from surveys.core.errors import InputError
from surveys.core.limits import MAX_PICTURE_BYTES
from surveys.core.pictures import cleaned
from surveys.editor.queries import draft_state
from surveys.editor.services import change_wording, publish
from surveys.fieldwork.lifecycle import open_study
from surveys.fieldwork.simulation import add_simulated
from surveys.models import Study
from surveys.studies import pictures
from surveys.studies.services import create_study
from tests.people import add_person
from tests.surveys.taking.small import SMALL

PAGE = "/studies/seen/questionnaire/pictures/"
SHOWING = SMALL.replace(markdown=True, consent="Look: ![](picture:Door)")
RED, BLUE = (255, 0, 0), (0, 0, 255)


def file_of(kind="png", size=(6, 4), colour=RED, mode="RGB", **options):
    Image.new(mode, size, colour).save(written := io.BytesIO(), kind, **options)
    return written.getvalue()


def upload(client, content=None, **fields):
    file = SimpleUploadedFile("Door.png", content or file_of())
    return client.post(PAGE, {"file": file, "alt": "A red door"} | fields, follow=True)


def shown_on(url):
    return re.findall(r'<img class="picture" src="([^"]+)" alt="([^"]*)"', Client().get(url).text)


@pytest.fixture
def study(owner):
    return create_study(slug="seen", questionnaire=SHOWING, owner=owner)


@pytest.mark.parametrize("kind", ["png", "jpeg", "webp"])
def test_only_the_pixels_are_kept_and_they_stand_upright(kind):
    exif, text = Image.Exif(), PngImagePlugin.PngInfo()
    exif.update({0x0112: 6, 0x013B: "SECRET"})
    text.add_text("Author", "SECRET")
    profile = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    tags = {"exif": exif, "pnginfo": text, "comment": b"SECRET", "xmp": b"SECRET"}
    kept = cleaned(file_of(kind, icc_profile=profile, **tags) + b"SECRET")
    assert b"SECRET" not in kept.content
    assert (kept.format, kept.width, kept.height) == (kind, 4, 6)
    image = Image.open(io.BytesIO(kept.content))
    assert "icc_profile" not in image.info
    assert image.getpixel((1, 1)) == pytest.approx(RED, abs=3)


@pytest.mark.parametrize("kind", ["gif", "png", "webp"])
def test_an_animation_keeps_its_frames_and_their_times(kind):
    later = [Image.new("RGB", (6, 4), BLUE)]
    kept = cleaned(file_of(kind, save_all=True, append_images=later, duration=[100, 300], loop=0))
    frames = ImageSequence.Iterator(Image.open(io.BytesIO(kept.content)))
    seen = [(one.convert("RGB").getpixel((1, 1)), one.info["duration"]) for one in frames]
    assert seen == [(pytest.approx(RED, abs=3), 100), (pytest.approx(BLUE, abs=3), 300)]


def test_transparency_and_deep_greys_survive_and_a_large_picture_shrinks():
    def corner(**how):
        return Image.open(io.BytesIO(cleaned(file_of(**how)).content)).getpixel((0, 0))

    assert corner(mode="RGBA", colour=(1, 2, 3, 4)) == (1, 2, 3, 4)
    assert corner(mode="I;16", colour=128 * 257) == (128, 128, 128)
    assert cleaned(file_of(size=(4800, 20))).height == 10


def test_what_is_no_picture_or_too_large_is_refused():
    for content, why in (
        (b'<svg xmlns="http://www.w3.org/2000/svg"/>', "not a whole"),
        (file_of("tiff"), "not a whole"),
        (file_of(size=(300, 300))[:200], "not a whole"),
        (file_of(size=(8000, 8000), mode="1", colour=0), "million pixels"),
        (file_of().ljust(MAX_PICTURE_BYTES + 1), "10 MB"),
    ):
        with pytest.raises(InputError, match=why):
            cleaned(content)


@pytest.mark.parametrize("kind", ["png", "jpeg", "gif", "webp"])
def test_a_damaged_file_is_refused_or_still_gives_a_picture(kind):
    chance = random.Random(1)
    for _ in range(40):
        content = bytearray(file_of(kind))
        content[chance.randrange(20, len(content))] ^= 1 << chance.randrange(4)
        try:
            kept = cleaned(bytes(content))
        except InputError:
            continue
        assert Image.open(io.BytesIO(kept.content)).size == (kept.width, kept.height)


def test_a_missing_picture_is_listed_and_nothing_publishes_without_it(study, owner_client):
    assert "1 picture is missing" in owner_client.get(PAGE).text
    for action in (publish, open_study, lambda **given: add_simulated(people=3, **given)):
        with pytest.raises(InputError, match="missing: door"):
            action(study=study, user=None)
    with pytest.raises(InputError, match="missing: door"):
        create_study(slug="open", questionnaire=SHOWING, state=Study.State.OPEN)
    assert "is required" in upload(owner_client, alt=" ").text
    assert "cannot name a picture" in upload(owner_client, name="../door").text
    assert "is missing" not in upload(owner_client).text

    open_study(study=study, user=None)
    [(address, alt)] = shown_on("/s/seen/")
    served = Client().get(address)
    assert (alt, served["Content-Type"]) == ("A red door", "image/png")
    assert "immutable" in served["Cache-Control"]
    assert Image.open(io.BytesIO(served.content)).getpixel((0, 0)) == RED


def test_a_drafts_picture_can_be_replaced_and_a_published_one_cannot(study, owner_client):
    upload(owner_client)
    first = study.pictures.get()
    assert "already a picture" in upload(owner_client, file_of(colour=BLUE)).text
    upload(owner_client, file_of(colour=BLUE), replace="on")
    assert Client().get(first.get_absolute_url()).status_code == 404
    owner_client.post(PAGE, {"delete": first.key})
    second = study.pictures.get()
    assert shown_on(f"/s/seen/test/{study.test_key}/")[0][0] == second.get_absolute_url()

    open_study(study=study, user=None)
    upload(owner_client, name="next")
    seen = fingerprint(draft_state(study).questionnaire, WORDING)
    change_wording(study=study, wording={"consent": "![](picture:next)"}, seen=seen, user=None)
    assert str(study.pictures.get(name="next").key) not in Client().get("/s/seen/").text
    publish(study=study, user=None)
    assert "stays as it is" in upload(owner_client, replace="on").text
    assert "stays as it is" in owner_client.post(PAGE, {"delete": second.key}, follow=True).text
    assert study.pictures.get(name="door").key == second.key


def test_a_study_has_room_for_only_so_many(study, owner_client, monkeypatch):
    monkeypatch.setattr(pictures, "MAX_PICTURES", 1)
    upload(owner_client)
    assert "Delete unused ones" in upload(owner_client, name="other").text
    owner_client.post(PAGE, {"delete": study.pictures.get().key})
    assert "is saved" in upload(owner_client, name="other").text


def test_a_bundle_carries_the_published_pictures_only(study, tmp_path, run_jobs):
    (file := tmp_path / "door.jpg").write_bytes(file_of("jpeg"))
    for name in ("door", "unused"):
        call_command("add_picture", "seen", name, file, alt="A door", stderr=io.StringIO())
    open_study(study=study, user=None)
    add_person(study, {"age": 1, "w1": 2, "w2": 3})
    run_jobs()
    copy, _ = import_bundle(file=io.BytesIO(b"".join(export_bundle(study=study).content)))
    ours, theirs = study.pictures.get(name="door"), copy.pictures.get()
    assert (bytes(theirs.content), theirs.alt) == (bytes(ours.content), "A door")
