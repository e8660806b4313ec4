"""Reading back what an import stored."""

import csv
import io

import numpy as np
from django.core.management import call_command

from surveys.core.codes import written
from surveys.core.scores import scale_scores
from surveys.models import Response, Study
from surveys.studies.datasets import load_dataset


def people(slug="data"):
    return Response.objects.filter(study__slug=slug).order_by("id")


def dataset(slug="data"):
    return load_dataset(Study.objects.get(slug=slug), people(slug))


def question(key, slug="data"):
    return dataset(slug).questionnaire.question(key)


def options(key):
    return [option.value for option in question(key).options]


def answers(key, slug="data"):
    if question(key, slug).is_number:
        return ["" if np.isnan(one) else written(one) for one in dataset(slug).values(key)]
    values = {option.code: option.value for option in question(key, slug).options}
    return [values.get(code, "") for code in dataset(slug).column(key).tolist()]


def scores(trait, slug="data"):
    return scale_scores(dataset(slug))[trait].tolist()


def export(folder, slug, table="responses"):
    path = folder / f"{slug}-{table}.csv"
    call_command("export", slug, "--table", table, "--output", path, stderr=io.StringIO())
    return path


def rows_of(path, delimiter=","):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file, delimiter=delimiter))


def ratings(count, width, seed=0, low=1, high=5):
    return np.random.default_rng(seed).integers(low, high + 1, (count, width)).tolist()
