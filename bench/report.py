#!/usr/bin/env python3
"""Prints one Markdown report from the samples that runs of run.py saved."""

import argparse
import sys
from pathlib import Path

from runner import chart, parts, report
from runner.errors import BenchmarkError
from runner.record import Record


def write_chart(record: Record, part: parts.Part, file: Path) -> None:
    results = record.results_of(part)
    if not results:
        raise BenchmarkError(f"there is no chart to draw: these samples hold no {part.name}")
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(chart.BY_PART[part.name](results))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("samples", nargs="+", type=Path, metavar="JSON",
                        help="where several hold the same workload of a part, the last one counts")
    parser.add_argument("--chart", type=Path, metavar="SVG", help="also draw time against heap size")
    parser.add_argument("--stall-chart", type=Path, metavar="SVG", help="also draw stall against live size")
    arguments = parser.parse_args()
    asked = ((parts.SWEEP, arguments.chart), (parts.SERVICE, arguments.stall_chart))
    charts = [(part, file) for part, file in asked if file]
    if any(file.suffix != ".svg" for _, file in charts):
        parser.error("a chart needs a name that ends in .svg")  # or a slip would overwrite samples
    try:
        record = Record.merge([Record.load(file) for file in arguments.samples])
        print(report.render(record))
        for part, file in charts:
            write_chart(record, part, file)
    except (BenchmarkError, OSError) as error:
        print(f"error: {error}", file=sys.stderr)
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
