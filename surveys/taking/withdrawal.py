"""Erasing a response when its participant withdraws."""

from surveys.studies.erasing import erase_response
from surveys.taking.snapshots import ResponseSnapshot


def withdraw(*, snapshot: ResponseSnapshot) -> None:
    erase_response(snapshot.id, user=None, detail="a withdrawal")
