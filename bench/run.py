#!/usr/bin/env python3
"""Takes the measurements. report.py renders saved ones again."""

import sys
import tempfile
import time
from pathlib import Path

from runner import chart, collectors, jdk, options, parts, report, setup_report
from runner.errors import BenchmarkError, Unavailable
from runner.record import Record
from runner.side_part import Tools
from runner.suite import Suite


def measure(chosen: options.Options, java_classes: Path, file: Path) -> Record:
    programs = chosen.build / "bench"
    tenure = collectors.find_tenure(programs)
    peer_names = {name for part in chosen.parts for name in part.peers}
    java = jdk.prepare(chosen.java, java_classes)
    peers, skipped = collectors.find_peers(peer_names, programs, java)
    sizer = collectors.find_sizer(programs, java)
    if chosen.parts and not sizer:
        skipped.append("Without a JDK, Tenure's live size alone decides each heap.")

    record = Record(setup_report.describe([tenure, *peers], chosen.threads) + skipped)
    record.save(file)
    print(f"Saving the samples in {file}", file=sys.stderr)
    suite = Suite(tenure, peers, chosen.threads, record, file, sizer)
    for part in chosen.parts:
        suite.run(part)
    for side_part in chosen.side_parts:
        try:
            record.rows[side_part.name] = side_part.measure(Tools(chosen.build, java), side_part.rounds)
        except Unavailable as need:
            record.setup.append(f"Skipped {side_part.name}: it needs {need}.")
        record.save(file)
    return record


def main() -> int:
    """The status is 1 after a fault. A missed target is only a finding."""
    chosen = options.parse(sys.argv[1:])
    file = chosen.build / "samples" / time.strftime("%Y%m%d-%H%M%S.json", time.gmtime())
    try:
        with tempfile.TemporaryDirectory(prefix="tenure-bench-") as java_classes:
            record = measure(chosen, Path(java_classes), file)
        print(report.render(record))
        for part, suffix in ((parts.SWEEP, ".svg"), (parts.SERVICE, ".stalls.svg")):
            if results := record.results_of(part):
                file.with_suffix(suffix).write_text(chart.BY_PART[part.name](results))
                print(f"The chart of {part.name} is {file.with_suffix(suffix)}", file=sys.stderr)
    except (BenchmarkError, OSError) as error:
        print(f"error: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
    return 1 if record.faults() else 0


if __name__ == "__main__":
    sys.exit(main())
