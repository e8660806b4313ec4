"""The parts of a survey file."""

import json
from collections import defaultdict
from dataclasses import dataclass

from surveys.core.errors import InputError
from surveys.core.limits import MEGABYTE
from surveys.core.qualtrics.loose import Table, table, tables, text, within

MAX_BYTES = 30 * MEGABYTE
MAX_TABLES = 300_000
HOW_TO_EXPORT = "In Qualtrics, choose Tools, Import/Export, Export survey."


@dataclass(frozen=True)
class Document:
    entry: Table
    options: Table
    questions: dict[str, Table]
    blocks: dict[str, Table]
    flow: list[Table]
    # The payloads of every element, by its type.
    payloads: dict[str, list[Table]]


def read_document(content: bytes) -> Document:
    if len(content) > MAX_BYTES or content.count(b"{") + content.count(b"[") > MAX_TABLES:
        raise InputError(
            f"A Qualtrics file may have up to {MAX_BYTES // MEGABYTE} MB and {MAX_TABLES:,} tables "
            "and lists. Empty the survey's trash, and export it again."
        )
    try:
        root = table(json.loads(content, strict=False))
    except (ValueError, RecursionError) as error:
        raise InputError(f"This is not a Qualtrics survey file: {error}. {HOW_TO_EXPORT}") from None
    payloads: dict[str, list[Table]] = defaultdict(list)
    questions = {}
    for element in tables(root.get("SurveyElements")):
        payload = within(element, "Payload")
        payloads[text(element.get("Element"))].append(payload)
        if element.get("Element") == "SQ":
            questions[text(payload.get("QuestionID") or element.get("PrimaryAttribute"))] = payload
    if not questions:
        raise InputError(f"This file holds no Qualtrics questions. {HOW_TO_EXPORT}")
    listed = [block for payload in payloads["BL"] for block in tables(payload)]
    blocks = {text(block.get("ID")): block for block in listed} or _one_block(questions)
    flow = [element for root_flow in payloads["FL"] for element in tables(root_flow.get("Flow"))]
    return Document(
        entry=within(root, "SurveyEntry"),
        options=next(iter(payloads["SO"]), {}),
        questions=questions,
        blocks=blocks,
        flow=flow or _in_listed_order(blocks),
        payloads=payloads,
    )


def _one_block(questions: dict[str, Table]) -> dict[str, Table]:
    return {"BL": {"BlockElements": [{"QuestionID": name} for name in questions]}}


def _in_listed_order(blocks: dict[str, Table]) -> list[Table]:
    return [{"Type": "Block", "ID": name} for name in blocks if blocks[name].get("Type") != "Trash"]
