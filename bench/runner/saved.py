"""Checks on the values in a file of samples, which may have been edited or damaged."""

import math
from typing import Any


def positive(value: Any) -> float:
    if not 0 < float(value) < math.inf:
        raise ValueError(f"{value!r} is not a positive number")
    return float(value)


def printable(text: str) -> str:
    return "".join(character if character.isprintable() else "?" for character in text)
