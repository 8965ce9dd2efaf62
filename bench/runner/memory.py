"""The `memory` part: the resident size of programs with default options, beside shared_ptr on glibc."""

import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import median
from typing import Any

from . import markdown, process
from .results import MIB
from .saved import positive, printable
from .side_part import SidePart, Tools

CHURN, LONG_CHURN = "churn", "churn, ten times as long"
COMMANDS = {"script": ("script", "1"), "strings": ("strings", "1"), "phases": ("phases", "1"),
            CHURN: ("churn", "1"), LONG_CHURN: ("churn", "10")}


@dataclass(frozen=True)
class Use:
    seconds: float
    peak_bytes: float
    settled_bytes: float


@dataclass(frozen=True)
class Comparison:
    """Each figure is the median of the rounds."""

    name: str
    tenure: Use
    shared_ptr: Use

    def share_of_bound(self) -> float:
        return self.tenure.peak_bytes / (2 * self.shared_ptr.peak_bytes + 16 * MIB)


def _measure(tools: Tools, rounds: int) -> list[Comparison]:
    programs = [tools.built(f"bench/memory-{kind}") for kind in ("tenure", "shared_ptr")]

    def compare(name: str, words: Sequence[str]) -> Comparison:
        print(f"memory: {name}", file=sys.stderr)
        runs = [[_run(program, words) for program in programs] for _ in range(rounds)]
        return Comparison(name, *map(_median_of, zip(*runs)))

    return [compare(name, words) for name, words in COMMANDS.items()]


def creep(comparisons: Sequence[Comparison]) -> float | None:
    """Tenure's peak in the long churn over that in the short one."""
    peaks = {each.name: each.tenure.peak_bytes for each in comparisons}
    return peaks[LONG_CHURN] / peaks[CHURN] if {CHURN, LONG_CHURN} <= peaks.keys() else None


def _render(comparisons: Sequence[Comparison]) -> str:
    def cells(use: Use) -> list[str]:
        return [f"{use.peak_bytes / MIB:.0f}", f"{use.settled_bytes / MIB:.0f}", f"{use.seconds:.2f}"]

    header = ["program", "Tenure: peak", "settled", "time (s)", "`shared_ptr`: peak", "settled", "time (s)"]
    rows = [[each.name, *cells(each.tenure), *cells(each.shared_ptr)] for each in comparisons]
    return markdown.table(header, rows)


def _run(program: Path, words: Sequence[str]) -> Use:
    return Use(*process.figures_of([str(program), *words], "seconds", "peak_bytes", "settled_bytes"))


def _median_of(uses: Sequence[Use]) -> Use:
    return Use(median(use.seconds for use in uses), median(use.peak_bytes for use in uses),
               median(use.settled_bytes for use in uses))


def _from_json(data: Any) -> list[Comparison]:
    def use(saved: Any) -> Use:
        return Use(**{name: positive(value) for name, value in saved.items()})

    return [Comparison(printable(row["name"]), use(row["tenure"]), use(row["shared_ptr"])) for row in data]


PART = SidePart("memory", "Resident size (MiB) with default options: the peak, and after four idle seconds",
                3, _measure, _render, _from_json)
