"""Reads this bundle's tables into pandas. From its folder: from load import responses, results"""

from pathlib import Path

import pandas as pd

DATA = Path(__file__).resolve().parent / "data"
# PerSense puts an apostrophe before text that a spreadsheet would run as a formula.
GUARD = r"^'(?= *[-=+@\t\r\n])"


def read_table(name: str, dtype: type | None = None) -> pd.DataFrame:
    table = pd.read_csv(DATA / f"{name}.csv", dtype=dtype, keep_default_na=False, na_values=[""])
    table.columns = table.columns.str.replace(GUARD, "", regex=True)
    return table.replace(GUARD, "", regex=True)


codebook = read_table("codebook", str)
scores = read_table("scores")
quality = read_table("quality")
reliability = read_table("reliability")
results = read_table("results")

# Each choice becomes a category of its labels. A row without a code is a number's.
responses = read_table("responses", str).astype({"response_id": int})
for key in codebook["key"][codebook["code"].isna()]:
    responses[key] = responses[key].astype(float)
for key, options in codebook.dropna(subset="code").groupby("key"):
    labels = responses[key].map(dict(zip(options["code"], options["label"], strict=True)))
    ordered = options["ordered"].iloc[0] == "true"
    responses[key] = pd.Categorical(labels, options["label"].unique(), ordered=ordered)
analysed = responses[responses["response_id"].isin(quality["response_id"][quality["included"]])]
