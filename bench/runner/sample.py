"""The outcome of one run, read from what the program printed."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum
from statistics import median, median_high

from .process import Finished

OUT_OF_MEMORY_STATUS = 3
SHORTEST_STALL_SECONDS = 0.0001  # as in harness/stalls.cpp


@dataclass(frozen=True)
class Stalls:
    """Gaps between a program's own readings of the clock."""

    count: int = 0
    p99_seconds: float = 0
    longest_seconds: float = 0


@dataclass(frozen=True)
class Sample:
    seconds: float
    peak_rss_bytes: int
    stalls: Stalls = Stalls()
    noise: Stalls = Stalls()  # the same in a loop that allocates nothing
    cpu_seconds: float = 0
    allocated_bytes: int = 0  # while timed; only Tenure reports it


class Failure(Enum):
    OUT_OF_MEMORY = "out of memory"
    OUT_OF_TIME = "timed out"
    WRONG_CHECKSUM = "wrong checksum"
    CRASHED = "failed"


def printed_value(output: str, name: str) -> str | None:
    """From the program's line of `name value` pairs. Any other line, such as a log's, is passed over."""
    line = re.search(r"^checksum .*", output, re.MULTILINE)
    words = line[0].split() if line else []
    return dict(zip(words[::2], words[1::2])).get(name)


def read_sample(finished: Finished, expected_checksum: str | None, wants_stalls: bool) -> Sample | Failure:
    if finished.timed_out:
        return Failure.OUT_OF_TIME
    if finished.status == OUT_OF_MEMORY_STATUS:
        return Failure.OUT_OF_MEMORY
    sample = _printed_sample(finished, wants_stalls) if finished.status == 0 else None
    if sample is None:
        return Failure.CRASHED
    if printed_value(finished.output, "checksum") != expected_checksum:
        return Failure.WRONG_CHECKSUM
    return sample


def _printed_sample(finished: Finished, wants_stalls: bool) -> Sample | None:
    """Output that says nothing of stalls must not pass for a run without any."""
    def figure(name: str) -> str:
        return printed_value(finished.output, name) or ""

    def stalls(name: str) -> Stalls:
        if not wants_stalls:
            return Stalls()
        return Stalls(int(figure(f"{name}_count")), float(figure(f"{name}_p99")),
                      float(figure(f"{name}_longest")))

    try:
        return Sample(float(figure("seconds")), finished.peak_rss_bytes, stalls("stall"), stalls("noise"),
                      float(figure("cpu_seconds")), int(figure("allocated_bytes") or 0))
    except ValueError:
        return None


def median_seconds(samples: Sequence[Sample]) -> float:
    return median(sample.seconds for sample in samples)


def median_peak_rss(samples: Sequence[Sample]) -> float:
    return median(sample.peak_rss_bytes for sample in samples)


def median_cpu_seconds(samples: Sequence[Sample]) -> float:
    return median(sample.cpu_seconds for sample in samples)


def median_of(runs: Sequence[Stalls]) -> Stalls:
    return Stalls(median_high(run.count for run in runs), median(run.p99_seconds for run in runs),
                  median(run.longest_seconds for run in runs))
