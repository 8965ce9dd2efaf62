"""The order of runs in a part: size each heap, then time the collectors in interleaved rounds."""

import math
import shlex
import sys
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from . import process
from .collectors import Collector, HotSpot, Tenure
from .errors import BenchmarkError
from .parts import Part
from .record import Record
from .results import MIB, Result
from .sample import Failure, Sample, printed_value, read_sample
from .setup_report import memory_bytes
from .workloads import ONE_CORE, Workload

LARGEST_SHARE_OF_MEMORY = 0.75
SIZING_HEAP_FACTOR = 3
LEAST_SIZING_HEAP_MIB = 64


@dataclass
class Suite:
    tenure: Tenure
    peers: Sequence[Collector]
    threads: int
    record: Record
    file: Path  # where the record is saved after every run
    sizer: HotSpot | None = None  # without it, Tenure's live size alone decides the heap
    _live_bytes: dict[Workload, tuple[int, int]] = field(default_factory=dict)  # on Tenure and on HotSpot
    _checksums: dict[tuple[Workload, int], str] = field(default_factory=dict)  # Tenure's first, by scale

    def run(self, part: Part) -> None:
        results = [result for workload in part.workloads for result in self._plan(part, workload)]
        self.record.results += results
        self.record.save(self.file)
        for index in range(part.rounds):
            for result in results:
                for collector in self._running_order(part, result, index):
                    outcome = self._run_once(part, f"{index + 1}/{part.rounds}", collector, result)
                    result.record(collector.name, outcome)
                    self.record.save(self.file)

    def _plan(self, part: Part, workload: Workload) -> list[Result]:
        if not self.tenure.runs(workload):
            self.record.setup.append(f"Skipped {workload.label}: its Tenure program is not built.")
            return []
        if workload not in self._live_bytes:
            self._live_bytes[workload] = self._measure_live_sizes(workload)
        ours, theirs = self._live_bytes[workload]
        results = [Result(part.name, workload, ours, factor, scale * _heap_mib(factor, max(ours, theirs)),
                          scale, hotspot_live_bytes=theirs)
                   for factor in part.heap_factors for scale in part.scales]
        largest_mib = _largest_heap_mib()
        self.record.setup += [f"Skipped {result}: the machine has too little memory."
                              for result in results if result.heap_mib > largest_mib]
        return [result for result in results if result.heap_mib <= largest_mib]

    def _measure_live_sizes(self, workload: Workload) -> tuple[int, int]:
        ours, checksum = _size(workload, self.tenure, self.tenure.live_size_command(workload, self.threads))
        if not workload.is_service:  # whose sizing run only builds the table
            self._checksums[workload, 1] = checksum
        heap_mib = _heap_mib(SIZING_HEAP_FACTOR, ours)
        if not self.sizer or not self.sizer.runs(workload) or heap_mib > _largest_heap_mib():
            return ours, 0
        command = self.sizer.live_size_command(workload, max(heap_mib, LEAST_SIZING_HEAP_MIB), self.threads)
        return ours, _size(workload, self.sizer, command)[0]

    def _running_order(self, part: Part, result: Result, round_index: int) -> list[Collector]:
        """Rotates from round to round, so that no collector always goes first."""
        names = [self.tenure.name, *part.peers_among([peer.name for peer in self.peers])]
        due = [collector for collector in (self.tenure, *self.peers)
               if collector.name in names and collector.runs(result.workload)
               and not result.failure(collector.name)
               and (result.is_timed_on(collector.name) or round_index == 0)]
        first = round_index % len(due) if due else 0
        return due[first:] + due[:first]

    def _run_once(self, part: Part, stage: str, collector: Collector, result: Result) -> Sample | Failure:
        command = collector.command(result.workload, result.heap_mib, self.threads)
        if result.scale != 1:
            command += ["--scale", str(result.scale)]
        if result.workload.variant == ONE_CORE:
            command = process.on_one_core(command)
        _progress(f"[{part.name} {stage}] {result} on {collector.name}:", end=" ")
        finished = process.run(command, part.time_limit_seconds)
        key = (result.workload, result.scale)
        if checksum := printed_value(finished.output, "checksum"):
            self._checksums.setdefault(key, checksum)
        outcome = read_sample(finished, self._checksums.get(key), wants_stalls=result.workload.is_watched)
        _progress(f"{outcome.seconds:.2f} s" if isinstance(outcome, Sample) else outcome.value)
        if outcome in (Failure.CRASHED, Failure.WRONG_CHECKSUM):
            _progress(f"`{shlex.join(command)}` ended with status {finished.status}; "
                      f"the checksum should be {self._checksums.get(key)}\n{finished.output[-2000:]}")
        return outcome


def _size(workload: Workload, collector: Collector, command: Sequence[str]) -> tuple[int, str]:
    """Returns the live bytes and the checksum."""
    output = process.output_of(command)
    live_bytes, checksum = printed_value(output, "live_bytes"), printed_value(output, "checksum")
    if live_bytes is None or checksum is None:
        raise BenchmarkError(f"{workload.label} did not report its live size:\n{output}")
    _progress(f"[sizing] {workload.label} on {collector.name}: {int(live_bytes) / MIB:.0f} MiB live")
    return int(live_bytes), checksum


def _heap_mib(factor: float, live_bytes: int) -> int:
    """HotSpot rounds a heap up to 2 MiB, so give that to everyone."""
    return 2 * math.ceil(factor * live_bytes / (2 * MIB))


def _largest_heap_mib() -> float:
    return LARGEST_SHARE_OF_MEMORY * memory_bytes() / MIB


def _progress(text: str, end: str = "\n") -> None:
    print(text, end=end, file=sys.stderr, flush=True)
