"""Small keyed inventories, and the public ones, as datasets."""

import numpy as np
import pandas as pd

from surveys.core.dataset import Dataset
from surveys.core.instruments import load_inventory, numbered_options
from surveys.core.question import Question, Role
from surveys.core.questionnaire import Questionnaire
from surveys.core.scores import reverse_key
from tests.keying import keyed, of_inventory
from tests.support import shared


def keyed_inventory(keys, points=5):
    """`keys` holds (item, trait, reversed)."""
    keys = list(keys)
    scale = {"role": Role.ITEM, "options": numbered_options([str(p + 1) for p in range(points)])}
    items = [Question(key=key, text=key, ordered=True, **scale) for key, _, _ in keys]
    form = Questionnaire(title="Inventory", questions=tuple(items))
    for trait in dict.fromkeys(trait for _, trait, _ in keys if trait):
        turned = {key: reverse for key, its_trait, reverse in keys if its_trait == trait}
        form = keyed(form, trait, list(turned), [key for key in turned if turned[key]])
    return form


def inventory(items, *, traits=0, points=5):
    keys = [(f"i{n}", f"T{n % traits}" if traits else None, False) for n in range(items)]
    return keyed_inventory(keys, points)


def people_of(questionnaire, answers):
    if isinstance(answers, pd.DataFrame):
        answers = answers[list(questionnaire.positions)].fillna(0)
    return Dataset(questionnaire, np.arange(len(answers)), np.array(answers, dtype=np.uint8))


def careless_set():
    """The dataset, its page times in seconds, and who was told to be careless."""
    table = pd.read_csv(shared("careless/responses.csv"))
    keys = pd.read_csv(shared("careless/keys.csv")).sort_values("item")
    hexaco = keyed_inventory(zip(keys["item"], keys.trait, keys.key == "-", strict=True))
    seconds = table.filter(like="time_p").to_numpy() / 1000
    return people_of(hexaco, table), seconds, table.Careless.to_numpy() == 1


def big5_set():
    questionnaire = of_inventory(load_inventory("ipip-markers-50"))
    return people_of(questionnaire, pd.read_csv(shared("big5/data.csv"), sep="\t"))


def bfi_set():
    keys = pd.read_csv(shared("bfi/dictionary.csv"))[:25]
    turned = keys.Keying.astype(int) < 0
    bfi = keyed_inventory(zip(keys.column, keys.column.str[0], turned, strict=True), points=6)
    return people_of(bfi, pd.read_csv(shared("bfi/bfi.csv")))


def all_keyed(dataset, items):
    """(people, items) across scales, each item keyed on its own."""
    points, scales = dataset.points(items), dataset.questionnaire.scoring.first_scales()
    for column, item in enumerate(items):
        reverse_key(points[:, column : column + 1], [item], scales[item.key])
    return points
