"""A prepared query finds what the ORM would find."""

import pytest

from surveys.models import Response, Study, Version
from surveys.models.prepared import PreparedQuery
from surveys.studies.revisions import locked_study
from tests.surveys.taking.small import USUAL, change, small_study
from tests.taking import take_survey

pytestmark = pytest.mark.django_db


def fields_of(instance):
    return {field.name: getattr(instance, field.attname) for field in instance._meta.fields}


def test_it_reads_every_field_and_related_model_as_they_are_now(client, django_assert_num_queries):
    study = small_study()
    take_survey("/s/small/", client, **USUAL)
    query = PreparedQuery(lambda pk: Response.objects.select_related("study").filter(pk=pk))
    for panel in ({}, {"kind": "sona"}):
        change(study, panel=panel)
        expected = Response.objects.get()
        with django_assert_num_queries(1):
            found = query.first(expected.pk)
            read = fields_of(found), fields_of(found.study)
        assert read == (fields_of(expected), fields_of(study))
    assert query.first(expected.pk + 1) is None


def test_arguments_keep_their_places_among_constants_and_stay_text():
    @PreparedQuery
    def version(number, name):
        named = Version.objects.filter(study__name=name).filter(study__state="open")
        return named.filter(number=number).values_list("study__slug")

    names = {"a": "plain", "b": "100%s' OR ''='"}
    for slug, name in names.items():
        change(small_study(slug=slug), name=name)
    assert [list(version.first_row(1, name)) for name in names.values()] == [["a"], ["b"]]
    assert version.first_row(2, "plain") is None


def test_a_study_that_is_being_deleted_cannot_be_locked():
    study = small_study()
    assert locked_study(study.pk) == study
    Study.objects.update(slug=".small")
    with pytest.raises(Study.DoesNotExist):
        locked_study(study.pk)
