from hypothesis import given
from hypothesis import strategies as st

from analysis.prediction.pooling import MOST_CLASSES_CHARTED, pools_of


@given(st.lists(st.integers(0, 50), min_size=1, max_size=255), st.booleans())
def test_everyone_is_in_exactly_one_of_few_pools(counts, ordered):
    pools = pools_of([str(n) for n in range(len(counts))], counts, ordered=ordered)
    assert len(pools.names) == len(pools.totals(counts)) <= MOST_CLASSES_CHARTED
    assert sum(pools.totals(counts)) == sum(counts)


def test_ordered_answers_form_ranges_and_others_keep_the_commonest():
    ages, counts = [str(age) for age in range(18, 59)], list(range(41))
    ranges = pools_of(ages, counts, ordered=True)
    assert (ranges.names[0], ranges.totals(counts)[0]) == ("18 to 22", 10)
    commonest = pools_of(ages, counts, ordered=False)
    assert (commonest.names[0], commonest.names[-1]) == ("58", "The other 32 answers")
    assert commonest.totals(counts)[-1] == sum(range(32))
