import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from surveys.core.instruments import load_template
from surveys.core.orders import option_orders, shown_places
from surveys.core.paging import option_order, shown_order

TEMPLATE = load_template("persense")


@given(st.lists(st.integers(0, 2**31 - 1), min_size=1, max_size=3), st.booleans())
def test_orders_for_many_are_those_that_each_person_saw(seeds, shuffled):
    shown = TEMPLATE.model_copy(update={"shuffle_items": shuffled, "shuffle_options": shuffled})
    places = shown_places(shown, np.array(seeds))
    assert places.argsort(axis=1).tolist() == [shown_order(shown, seed) for seed in seeds]
    for position, question in enumerate(shown.questions):
        orders = option_orders(shown, position, np.array(seeds))
        for seed, order in zip(seeds, orders, strict=True):
            assert [question.options[at] for at in order] == [*option_order(shown, position, seed)]
