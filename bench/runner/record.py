"""All that was measured, as it is saved in JSON. Reports need nothing else."""

import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from . import parts, side_parts, workloads
from .errors import BenchmarkError
from .results import Result
from .sample import Failure, Sample, Stalls
from .saved import positive, printable
from .side_part import Row, SidePart

FORMAT = "tenure-bench 4"


@dataclass
class Record:
    setup: list[str] = field(default_factory=list)  # sentences on hardware, versions and what was skipped
    results: list[Result] = field(default_factory=list)
    rows: dict[str, list[Any]] = field(default_factory=dict)  # of each side part, by its name

    def rows_of(self, part: SidePart[Row]) -> list[Row]:
        return self.rows.get(part.name, [])

    def results_of(self, part: parts.Part) -> list[Result]:
        return sorted((result for result in self.results if result.part == part.name and result.outcomes),
                      key=lambda result: workloads.place_in_reports(result.workload))

    def faults(self) -> list[str]:
        return [fault for result in self.results for fault in result.faults()]

    def save(self, file: Path) -> None:
        """Replaces the file in one step, so an interrupted run leaves all its earlier samples."""
        data = {"format": FORMAT, "setup": self.setup, "results": list(map(_result_to_json, self.results)),
                "rows": {name: list(map(asdict, rows)) for name, rows in self.rows.items()}}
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
            return Record(list(map(printable, data["setup"])), list(map(_result_from_json, data["results"])),
                          {name: side_parts.BY_NAME[name].from_json(rows)
                           for name, rows in data["rows"].items()})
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
            rows = {name: rows for name, rows in record.rows.items() if name not in merged.rows}
            if results or rows:
                merged.setup = list(dict.fromkeys(record.setup + merged.setup))
            merged.results += results
            merged.rows |= rows
        return merged


def _result_to_json(result: Result) -> dict[str, object]:
    outcomes = {collector: outcome.value if isinstance(outcome, Failure) else list(map(asdict, outcome))
                for collector, outcome in result.outcomes.items()}
    return {**vars(result), "workload": result.workload.label, "outcomes": outcomes}


def _result_from_json(data: Any) -> Result:
    outcomes = {printable(name): _outcome_from_json(saved) for name, saved in data["outcomes"].items()}
    return Result(parts.BY_NAME[data["part"]].name, workloads.from_label(data["workload"]),
                  int(data["live_bytes"]), positive(data["heap_factor"]), int(positive(data["heap_mib"])),
                  int(data["scale"]), outcomes, int(data["hotspot_live_bytes"]))


def _outcome_from_json(data: Any) -> list[Sample] | Failure:
    return Failure(data) if isinstance(data, str) else list(map(_sample_from_json, data))


def _sample_from_json(data: Any) -> Sample:
    return Sample(positive(data["seconds"]), int(data["peak_rss_bytes"]), _stalls_from_json(data["stalls"]),
                  _stalls_from_json(data["noise"]), float(data["cpu_seconds"]), int(data["allocated_bytes"]))


def _stalls_from_json(data: Any) -> Stalls:
    return Stalls(int(data["count"]), float(data["p99_seconds"]), float(data["longest_seconds"]))
