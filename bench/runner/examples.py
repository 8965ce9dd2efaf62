"""Made-up results for the tests."""

from collections.abc import Sequence

from . import parts, report
from .record import Record
from .results import MIB, Result
from .sample import Failure, Sample
from .workloads import Workload


def result_of(workload: Workload, part: parts.Part = parts.CORE, heap_factor: float = 3, scale: int = 1,
              **runs: Sequence[float | Sample | Failure]) -> Result:
    """Each keyword names a collector. A number stands for a run of that many seconds."""
    result = Result(part.name, workload, MIB, heap_factor, heap_mib=4 * scale, scale=scale)
    for collector, outcomes in runs.items():
        for outcome in outcomes:
            result.record(collector, outcome if isinstance(outcome, (Sample, Failure))
                          else Sample(outcome, MIB))
    return result


def first_row(name: str, *results: Result) -> list[str]:
    """The other cells of the report's first row of that name."""
    lines = report.render(Record(results=list(results))).splitlines()
    rows = ([cell.strip() for cell in line.split("|")[1:-1]] for line in lines)
    return next(row[1:] for row in rows if row[:1] == [name])
