"""The grid's fixed choices, and the sizes above which it approximates. Free of Numba."""

TOP_ITEMS = 20
FOREST_TREES = 1000

# Sizes count the people who answered the question.
EXACT_UP_TO = 1500
LARGE_FOREST_TREES = 500
SVM_PART_ROWS = 1000
MOST_PEOPLE = 5000

# Part of every fingerprint. Raise it with any change that alters results.
RECIPE = "grid 1"


def approximations(model: str, people: int) -> list[str]:
    """What differs from the paper's recipe at this size, as keys that pages put into words.

    >>> approximations("svm_rbf", 300), approximations("svm_rbf", 50_000)
    ([], ['sample', 'svm_committee'])
    """
    large = people > EXACT_UP_TO
    applies = {
        "sample": people > MOST_PEOPLE,
        "fewer_trees": large and model == "random_forest",
        "svm_committee": large and model.startswith("svm_"),
    }
    return [name for name, used in applies.items() if used]
