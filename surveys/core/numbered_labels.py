"""Labels that state a number, such as an age of "80". Files must not show another in its place."""

import re
from collections.abc import Mapping

# "3", "-2", "7 - Strongly agree" and "0 = Never", but not "1-2 times" or "3 days".
NUMBERED_LABEL = re.compile(r"([-+]?\d{1,9}(?:\.\d+)?)(?:\s*[-–=:.)(]\s*[^\d\s].*)?")
BARE_NUMBER = re.compile(r"[-+]?[.,]?\d[\d.,]*")


def values_from_labels(labels: Mapping[int, str]) -> dict[int, str]:
    """By code, what stands for each option in files. Empty where the codes would mislead nobody.

    Beside numbers, an option in words stands for itself, as its code would pass for one of them.

    >>> values_from_labels({1: "18", 2: "19", 3: "Older"})
    {1: '18', 2: '19', 3: 'Older'}
    >>> values_from_labels({1: "0 - Never", 2: "1", 3: "2 - Often"})
    {1: '0', 2: '1', 3: '2'}
    >>> values_from_labels({1: "1", 2: "2", 3: "More"}), values_from_labels({1: "3-D", 2: "Flat"})
    ({}, {})
    """
    texts = {code: label.strip().replace("−", "-") for code, label in labels.items()}
    numbers = {code: text for code, text in texts.items() if BARE_NUMBER.fullmatch(text)}
    leading = {
        code: match[1] for code, text in texts.items() if (match := NUMBERED_LABEL.fullmatch(text))
    }
    # One label alone may start with a number by chance, as "24-hour shift" does.
    if 2 * len(leading) > len(labels):
        numbers |= leading
    numbers = {code: number.removeprefix("+") for code, number in numbers.items()}
    if all(number == str(code) for code, number in numbers.items()):
        return {}
    candidates = ({**labels, **numbers}, dict(labels))
    return next((one for one in candidates if len(set(one.values())) == len(labels)), {})
