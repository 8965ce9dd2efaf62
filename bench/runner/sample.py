"""The outcome of one run, read from what the program printed."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import Enum
from statistics import median, median_high

from .process import Finished

OUT_OF_MEMORY_STATUS = 3
SHORTEST_STALL_SECONDS = 0.0001  # as in harness/stalls.hpp
HOTSPOT_PAUSE = re.compile(r" Pause .* (\d+[.,]\d+)ms$", re.MULTILINE)


@dataclass(frozen=True)
class Pauses:
    count: int = 0
    p50_seconds: float = 0
    p99_seconds: float = 0
    longest_seconds: float = 0


@dataclass(frozen=True)
class Sample:
    seconds: float
    peak_rss_bytes: int
    pauses: Pauses
    # Only `service` measures the rest.
    stalls: Pauses = Pauses()  # gaps between the program's own readings of the clock
    noise: Pauses = Pauses()  # the same in a loop that allocates nothing
    cpu_seconds: float = 0


class Failure(Enum):
    OUT_OF_MEMORY = "out of memory"
    OUT_OF_TIME = "timed out"
    WRONG_CHECKSUM = "wrong checksum"
    CRASHED = "failed"


def printed_value(output: str, name: str) -> str | None:
    """The value on the program's `name value` line."""
    line = re.search(rf"^{name} (\S+)$", output, re.MULTILINE)
    return line[1] if line else None


def percentile(values: Sequence[float], percent: int) -> float:
    """By nearest rank, so the result is a value that occurred."""
    return sorted(values)[math.ceil(len(values) * percent / 100) - 1]


def read_sample(finished: Finished, expected_checksum: str | None,
                wants_stalls: bool = False) -> Sample | Failure:
    if finished.timed_out:
        return Failure.OUT_OF_TIME
    if finished.status == OUT_OF_MEMORY_STATUS:
        return Failure.OUT_OF_MEMORY
    seconds = printed_value(finished.output, "seconds")
    pauses = _read_pauses(finished.output)
    if finished.status != 0 or seconds is None or pauses is None:
        return Failure.CRASHED
    if printed_value(finished.output, "checksum") != expected_checksum:
        return Failure.WRONG_CHECKSUM
    sample = Sample(float(seconds), finished.peak_rss_bytes, pauses)
    return _with_stalls(sample, finished.output) if wants_stalls else sample


def _with_stalls(sample: Sample, output: str) -> Sample | Failure:
    stalls, noise = _printed_pauses(output, "stalls"), _printed_pauses(output, "noise")
    cpu_seconds = printed_value(output, "cpu_seconds")
    if stalls is None or noise is None or cpu_seconds is None:
        return Failure.CRASHED
    return replace(sample, stalls=stalls, noise=noise, cpu_seconds=float(cpu_seconds))


def _printed_pauses(output: str, name: str) -> Pauses | None:
    line = re.search(rf"^{name} (\d+) p50 (\S+) p99 (\S+) longest (\S+)$", output, re.MULTILINE)
    return Pauses(int(line[1]), float(line[2]), float(line[3]), float(line[4])) if line else None


def _read_pauses(output: str) -> Pauses | None:
    """Output that says nothing of pauses must not pass for a run without any."""
    if printed := _printed_pauses(output, "pauses"):
        return printed
    # HotSpot's decimal mark follows the locale.
    logged = [float(millis.replace(",", ".")) / 1000 for millis in HOTSPOT_PAUSE.findall(output)]
    if not logged:
        return Pauses() if "[gc" in output else None
    return Pauses(len(logged), percentile(logged, 50), percentile(logged, 99), max(logged))


def median_seconds(samples: Sequence[Sample]) -> float:
    return median(sample.seconds for sample in samples)


def median_peak_rss(samples: Sequence[Sample]) -> float:
    return median(sample.peak_rss_bytes for sample in samples)


def median_pauses(samples: Sequence[Sample]) -> Pauses:
    return median_of([sample.pauses for sample in samples])


def median_of(runs: Sequence[Pauses]) -> Pauses:
    return Pauses(median_high(run.count for run in runs), median(run.p50_seconds for run in runs),
                  median(run.p99_seconds for run in runs), median(run.longest_seconds for run in runs))
