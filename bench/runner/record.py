"""All that was measured, as it is saved in JSON. Reports need nothing else."""

import json
import math
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from . import parts, workloads
from .dump import DUMP_COMMANDS, SMALL_COMMAND, Run, Timing
from .errors import BenchmarkError
from .memory import Comparison, Use
from .results import Result
from .sample import Failure, Sample, Stalls

FORMAT = "tenure-bench 3"


@dataclass
class Record:
    setup: list[str] = field(default_factory=list)  # sentences on hardware, versions and what was skipped
    results: list[Result] = field(default_factory=list)
    commands: list[Timing] = field(default_factory=list)
    memory: list[Comparison] = field(default_factory=list)

    def results_of(self, part: parts.Part) -> list[Result]:
        return sorted((result for result in self.results if result.part == part.name and result.outcomes),
                      key=lambda result: workloads.place_in_reports(result.workload))

    def faults(self) -> list[str]:
        return [fault for result in self.results for fault in result.faults()]

    def save(self, file: Path) -> None:
        """Replaces the file in one step, so an interrupted run leaves all its earlier samples."""
        data = {"format": FORMAT, "setup": self.setup, "results": list(map(_result_to_json, self.results)),
                "commands": list(map(asdict, self.commands)), "memory": list(map(asdict, self.memory))}
        file.parent.mkdir(exist_ok=True)
        partial = file.with_suffix(".partial")
        partial.write_text(json.dumps(data, indent=1) + "\n")
        partial.replace(file)

    @staticmethod
    def load(file: Path) -> "Record":
        try:
            data = json.loads(file.read_bytes())
            if data["format"] != FORMAT:
                raise ValueError(f"its format is not {FORMAT!r}")
            return Record(list(map(_printable, data["setup"])), list(map(_result_from_json, data["results"])),
                          _timings_from_json(data.get("commands", [])),
                          list(map(_comparison_from_json, data["memory"])))
        except (ValueError, LookupError, TypeError, AttributeError, OverflowError, RecursionError) as error:
            cause = f"{error} is missing or unknown" if isinstance(error, KeyError) else error
            raise BenchmarkError(f"{file} does not hold samples from run.py: {cause}") from error

    @staticmethod
    def merge(records: Sequence["Record"]) -> "Record":
        """A workload of a part comes whole from the last record that has it, so rounds stay paired."""
        merged = Record()
        for record in reversed(records):
            taken = {(result.part, result.workload) for result in merged.results}
            results = [result for result in record.results
                       if result.outcomes and (result.part, result.workload) not in taken]
            if results or (record.commands and not merged.commands) or (record.memory and not merged.memory):
                merged.setup = list(dict.fromkeys(record.setup + merged.setup))
            merged.results += results
            merged.commands = merged.commands or record.commands
            merged.memory = merged.memory or record.memory
        return merged


def _result_to_json(result: Result) -> dict[str, object]:
    outcomes = {collector: outcome.value if isinstance(outcome, Failure) else list(map(asdict, outcome))
                for collector, outcome in result.outcomes.items()}
    return {**vars(result), "workload": result.workload.label, "outcomes": outcomes}


def _result_from_json(data: Any) -> Result:
    outcomes = {_printable(name): _outcome_from_json(saved) for name, saved in data["outcomes"].items()}
    return Result(parts.BY_NAME[data["part"]].name, workloads.from_label(data["workload"]),
                  int(data["live_bytes"]), _positive(data["heap_factor"]), int(_positive(data["heap_mib"])),
                  int(data["scale"]), outcomes, int(data["hotspot_live_bytes"]))


def _outcome_from_json(data: Any) -> list[Sample] | Failure:
    return Failure(data) if isinstance(data, str) else list(map(_sample_from_json, data))


def _sample_from_json(data: Any) -> Sample:
    return Sample(_positive(data["seconds"]), int(data["peak_rss_bytes"]), _stalls_from_json(data["stalls"]),
                  _stalls_from_json(data["noise"]), float(data["cpu_seconds"]), int(data["allocated_bytes"]))


def _stalls_from_json(data: Any) -> Stalls:
    return Stalls(int(data["count"]), float(data["p99_seconds"]), float(data["longest_seconds"]))


def _timings_from_json(data: Any) -> list[Timing]:
    def runs(saved: Any) -> list[Run]:
        return [Run(_positive(run["seconds"]), float(run["cpu_seconds"]), int(run["peak_private_bytes"]))
                for run in saved]

    timings = [Timing(_printable(timing["command"]), int(_positive(timing["input_bytes"])),
                      runs(timing["runs"]), runs(timing["later_runs"])) for timing in data]
    rounds = {timing.command: len(timing.runs) for timing in timings}
    if rounds and not (all(rounds.values()) and rounds[SMALL_COMMAND] == rounds[DUMP_COMMANDS[0]]):
        raise ValueError("the commands' runs do not pair up")
    return timings


def _comparison_from_json(data: Any) -> Comparison:
    def use(saved: Any) -> Use:
        return Use(**{name: _positive(value) for name, value in saved.items()})

    return Comparison(_printable(data["name"]), use(data["tenure"]), use(data["shared_ptr"]))


def _positive(value: Any) -> float:
    if not 0 < float(value) < math.inf:
        raise ValueError(f"{value!r} is not a positive number")
    return float(value)


def _printable(text: str) -> str:
    return "".join(character if character.isprintable() else "?" for character in text)
