"""The shape of a part that has programs and a table of its own, and takes no peers and no heap size."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Generic, TypeVar

from .errors import Unavailable
from .jdk import Jdk

Row = TypeVar("Row")  # a dataclass, which is saved member by member


@dataclass(frozen=True)
class Tools:
    build: Path
    jdk: Jdk | None = None

    def built(self, path: str, need: str = "") -> Path:
        file = self.build.absolute() / path
        if not file.exists():
            raise Unavailable(need or f"a build of {file.name}")
        return file


@dataclass(frozen=True)
class SidePart(Generic[Row]):
    name: str
    title: str  # of its section in the report
    rounds: int
    measure: Callable[[Tools, int], list[Row]]  # takes the rounds, and may raise Unavailable
    render: Callable[[Sequence[Row]], str]
    from_json: Callable[[Any], list[Row]]
