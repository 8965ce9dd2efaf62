"""The `everyday` part: each public operation, and compiling a small program, beside its standard twin."""

import sys
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import geometric_mean, median
from typing import Any

from . import markdown, process
from .results import Ratio
from .saved import positive, printable
from .side_part import SidePart, Tools

COMPILING = "compiling a ten-line program"
SOURCES = Path(__file__).resolve().parent.parent / "compile"


@dataclass(frozen=True)
class Times:
    tenure_ns: float
    twin_ns: float


@dataclass(frozen=True)
class Operation:
    name: str
    rounds: list[Times]

    def speedup(self) -> Ratio:
        return Ratio.of([times.twin_ns / times.tenure_ns for times in self.rounds])

    def share_of_bound(self) -> float:
        """The bound is twice the twin's time, or 2 ns more than it if that is longer."""
        return median(times.tenure_ns / max(2 * times.twin_ns, times.twin_ns + 2) for times in self.rounds)


def at_run_time(operations: Sequence[Operation]) -> list[Operation]:
    return [operation for operation in operations if operation.name != COMPILING]


def _measure(tools: Tools, rounds: int) -> list[Operation]:
    program = str(tools.built("bench/everyday/bench-everyday"))
    compiler = tools.built("bench/compile/command.txt").read_text().splitlines()
    names = [*process.output_of([program, "--list"]).splitlines(), COMPILING]
    operations = [Operation(name, []) for name in names]
    for index in range(rounds):
        for operation in operations:
            # A process for each, so that none inherits the heap of another.
            times = (_compile_both(compiler, index) if operation.name == COMPILING
                     else Times(*process.figures_of([program, operation.name], "tenure_ns", "twin_ns")))
            operation.rounds.append(times)
            print(f"[everyday {index + 1}/{rounds}] {operation.name}: {times.twin_ns / times.tenure_ns:.2f}",
                  file=sys.stderr)
    return operations


def _compile_both(compiler: Sequence[str], round_index: int) -> Times:
    with tempfile.TemporaryDirectory(prefix="tenure-compile-") as folder:
        commands = [[*compiler, str(SOURCES / source), "-o", f"{folder}/program.o"]
                    for source in ("tenure.cpp", "twin.cpp")]
        return Times(*(1e9 * run.cpu_seconds for run in process.run_in_turn(commands, round_index)))


def _render(operations: Sequence[Operation]) -> str:
    timed = sorted(at_run_time(operations), key=lambda operation: operation.speedup().median)
    rows = [_row(operation, 1) for operation in timed]
    if timed:
        mean = geometric_mean(operation.speedup().median for operation in timed)
        rows.append(["**geometric mean**", "", "", f"**{mean:.2f}**"])
    compiling = [_row(operation, 1e6) for operation in operations if operation.name == COMPILING]
    return "\n\n".join(
        markdown.table([title, f"Tenure ({unit})", f"twin ({unit})", "twin / Tenure: median (range)"], body)
        for title, unit, body in (("operation", "ns", rows), ("CPU time", "ms", compiling)) if body)


def _row(operation: Operation, unit_ns: float) -> list[str]:
    ours = median(times.tenure_ns for times in operation.rounds) / unit_ns
    twins = median(times.twin_ns for times in operation.rounds) / unit_ns
    return [operation.name, f"{ours:.1f}", f"{twins:.1f}", str(operation.speedup())]


def _from_json(data: Any) -> list[Operation]:
    operations = [Operation(printable(saved["name"]),
                            [Times(positive(times["tenure_ns"]), positive(times["twin_ns"]))
                             for times in saved["rounds"]]) for saved in data]
    if not all(operation.rounds for operation in operations):
        raise ValueError("an operation has no rounds")
    return operations


PART = SidePart("everyday", "Everyday operations beside their standard-library twins, worst first", 5,
                _measure, _render, _from_json)
