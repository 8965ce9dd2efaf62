"""The `memory` part: the resident size of programs with default options, beside shared_ptr on glibc."""

import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import median

from . import markdown, process
from .results import MIB

NAME = "memory"
ROUNDS = 3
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


def measure(programs: Path, rounds: int) -> list[Comparison]:
    def compare(name: str, words: Sequence[str]) -> Comparison:
        print(f"memory: {name}", file=sys.stderr)
        runs = [[_run(programs / f"memory-{kind}", words) for kind in ("tenure", "shared_ptr")]
                for _ in range(rounds)]
        return Comparison(name, *map(_median_of, zip(*runs)))

    return [compare(name, words) for name, words in COMMANDS.items()]


def creep(comparisons: Sequence[Comparison]) -> float | None:
    """Tenure's peak in the long churn over that in the short one."""
    peaks = {each.name: each.tenure.peak_bytes for each in comparisons}
    return peaks[LONG_CHURN] / peaks[CHURN] if {CHURN, LONG_CHURN} <= peaks.keys() else None


def render(comparisons: Sequence[Comparison]) -> str:
    def cells(use: Use) -> list[str]:
        return [f"{use.peak_bytes / MIB:.0f}", f"{use.settled_bytes / MIB:.0f}", f"{use.seconds:.2f}"]

    header = ["program", "Tenure: peak", "settled", "time (s)", "`shared_ptr`: peak", "settled", "time (s)"]
    rows = [[each.name, *cells(each.tenure), *cells(each.shared_ptr)] for each in comparisons]
    return markdown.table(header, rows) if rows else ""


def _run(program: Path, words: Sequence[str]) -> Use:
    printed = process.output_of([str(program), *words]).split()
    return Use(**{name: float(value) for name, value in zip(printed[::2], printed[1::2], strict=True)})


def _median_of(uses: Sequence[Use]) -> Use:
    return Use(median(use.seconds for use in uses), median(use.peak_bytes for use in uses),
               median(use.settled_bytes for use in uses))
