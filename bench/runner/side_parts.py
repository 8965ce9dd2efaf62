"""The parts that `Suite` does not run, in the order in which they are measured and reported."""

from typing import Any

from . import dump_part, everyday, lox, memory
from .side_part import SidePart

ALL: list[SidePart[Any]] = [everyday.PART, lox.PART, memory.PART, dump_part.PART]
BY_NAME = {part.name: part for part in ALL}
