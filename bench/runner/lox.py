"""The `lox` part: the Lox interpreter on Tenure and on Boehm's collector, each with default options."""

import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import geometric_mean, median
from typing import Any

from . import markdown, process
from .errors import BenchmarkError
from .results import MIB, Ratio
from .saved import positive, printable
from .side_part import SidePart, Tools

SCRIPTS = Path(__file__).resolve().parent.parent / "lox" / "scripts"
PEAK_LABEL = "peak_rss_bytes "  # starts the last line; see lox/peak_rss.c


@dataclass(frozen=True)
class Run:
    seconds: float
    cpu_seconds: float
    peak_rss_bytes: float


@dataclass(frozen=True)
class Script:
    name: str
    tenure: list[Run]
    boehm: list[Run]

    def speedup(self) -> Ratio:
        return Ratio.of([theirs.seconds / ours.seconds for ours, theirs in zip(self.tenure, self.boehm)])


def _measure(tools: Tools, rounds: int) -> list[Script]:
    programs = [tools.built("bench/lox/bench-lox-tenure"),
                tools.built("bench/lox/bench-lox-boehm", "a build with libgc-dev")]
    scripts = {file: Script(file.stem, [], []) for file in sorted(SCRIPTS.glob("*.lox"))}
    for index in range(rounds):
        for file, script in scripts.items():
            finished = process.run_in_turn([[str(program), str(file)] for program in programs], index)
            (our_output, ours), (their_output, theirs) = map(_read, finished)
            if our_output != their_output:
                raise BenchmarkError(f"{file.name} printed this on Tenure:\n{our_output}"
                                     f"and this on Boehm's collector:\n{their_output}")
            script.tenure.append(ours)
            script.boehm.append(theirs)
            print(f"[lox {index + 1}/{rounds}] {script.name}: {ours.seconds:.2f} s on tenure, "
                  f"{theirs.seconds:.2f} s on boehm", file=sys.stderr)
    return list(scripts.values())


def _read(finished: process.Finished) -> tuple[str, Run]:
    """Returns what the script itself printed, and the figures."""
    printed, _, peak = finished.output.rpartition(PEAK_LABEL)
    if not peak.strip().isdigit():
        raise BenchmarkError(f"Lox did not end with its peak resident size:\n{finished.output}")
    return printed, Run(finished.seconds, finished.cpu_seconds, int(peak))


def _render(scripts: Sequence[Script]) -> str:
    def cells(runs: Sequence[Run]) -> list[str]:
        return [f"{median(run.seconds for run in runs):.2f}",
                f"{median(run.cpu_seconds for run in runs):.2f}",
                f"{median(run.peak_rss_bytes for run in runs) / MIB:.0f}"]

    header = ["script", "Tenure: time (s)", "CPU (s)", "peak RSS (MiB)", "Boehm: time (s)", "CPU (s)",
              "peak RSS (MiB)", "Boehm's time / Tenure's"]
    rows = [[each.name, *cells(each.tenure), *cells(each.boehm), str(each.speedup())] for each in scripts]
    mean = geometric_mean(script.speedup().median for script in scripts)
    return markdown.table(header, [*rows, ["**geometric mean**", *[""] * 6, f"**{mean:.2f}**"]])


def _from_json(data: Any) -> list[Script]:
    def runs(saved: Any) -> list[Run]:
        return [Run(**{name: positive(value) for name, value in run.items()}) for run in saved]

    scripts = [Script(printable(each["name"]), runs(each["tenure"]), runs(each["boehm"])) for each in data]
    if not all(len(script.tenure) == len(script.boehm) > 0 for script in scripts):
        raise ValueError("the runs of a Lox script do not pair up")
    return scripts


PART = SidePart("lox", "The Lox interpreter on Tenure and on Boehm's collector, with default options", 5,
                _measure, _render, _from_json)
