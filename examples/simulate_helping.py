"""Writes helping.csv: simulated answers to helping.qsf, laid out as Qualtrics exports them."""

import csv
import json
from datetime import datetime, timedelta
from pathlib import Path

import numpy as np

FOLDER = Path(__file__).parent
PEOPLE = 240
PREVIEWS = 2
DROPOUTS = 6


def wording() -> dict[str, str]:
    """The question above each column of answers."""
    elements = json.loads((FOLDER / "helping.qsf").read_text())["SurveyElements"]
    asked = {one["Payload"]["DataExportTag"]: one["Payload"] for one in elements[2:]}
    texts = {tag: question["QuestionText"] for tag, question in asked.items()}
    rows = asked["ipip"]["Choices"].items()
    items = {f"ipip_{number}": f"{texts['ipip']} - {row['Display']}" for number, row in rows}
    before = {tag: texts[tag] for tag in ("age", "gender")}
    return before | items | {tag: texts[tag] for tag in ("minutes", "again")}


def person(number: int, keys: list[dict[str, str]], random: np.random.Generator) -> dict:
    """Agreeable people help for longer, and so do those asked by a friend. Nothing else matters."""
    traits = dict(zip(("Extraversion", "Agreeableness"), random.normal(size=2), strict=True))
    is_friend = number % 2
    willing = 0.4 * traits["Agreeableness"] + 0.6 * is_friend + random.normal(scale=0.9)
    started = datetime(2026, 3, 2, 9) + timedelta(minutes=17 * number)
    finished = not PREVIEWS <= number < PREVIEWS + DROPOUTS
    row = {
        "StartDate": started,
        "EndDate": started + timedelta(seconds=int(random.normal(200, 30))),
        "Status": int(number < PREVIEWS),
        "Finished": int(finished),
        "ResponseId": f"R_simulated{number:03}",
        "age": 18 + int(random.gamma(2, 7)),
        "gender": random.choice([1, 2, 3], p=[0.5, 0.44, 0.06]),
    }
    if not finished:
        return row
    for item in keys:
        lean = traits[item["trait"]] * (1 if item["key"] == "+" else -1)
        row[item["id"]] = int(np.clip(round(3 + 0.7 * lean + random.normal(scale=0.85)), 1, 5))
    return row | {
        "minutes": max(0, round(35 + 12 * willing)),
        "again": 1 if willing + random.normal() > 0.5 else 2,
        "person": "friend" if is_friend else "stranger",
    }


def main() -> None:
    keys = list(csv.DictReader((FOLDER / "helping-keys.csv").read_text().splitlines()))
    header = {"StartDate": "Start Date", "EndDate": "End Date", "Status": "Response Type"}
    header |= {"Finished": "Finished", "ResponseId": "Response ID", **wording(), "person": "person"}
    random = np.random.default_rng(0)
    with (FOLDER / "helping.csv").open("w", newline="") as file:
        table = csv.DictWriter(file, list(header), lineterminator="\n")
        table.writeheader()
        table.writerows([header, {name: json.dumps({"ImportId": name}) for name in header}])
        table.writerows(person(number, keys, random) for number in range(PEOPLE))


if __name__ == "__main__":
    main()
