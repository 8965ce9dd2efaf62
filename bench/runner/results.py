"""The samples of one workload in one heap, and the ratios drawn from them."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field
from statistics import median

from .collectors import BEST_PEER_CANDIDATES, FOR_STALLS, PEER_NAMES, TENURE, TENURE_C, TENURE_MOVING
from .sample import Failure, Sample
from .workloads import Workload

MIB = 1 << 20


@dataclass(frozen=True)
class Ratio:
    median: float
    low: float
    high: float

    @staticmethod
    def of(ratios: Sequence[float]) -> "Ratio":
        return Ratio(median(ratios), min(ratios), max(ratios))

    @staticmethod
    def of_times(numerators: Sequence[Sample], denominators: Sequence[Sample]) -> "Ratio | None":
        """Divides round by round, so that a slow spell of the machine weighs on both sides.

        A round that was interrupted between the two runs is left out.
        """
        ratios = [a.seconds / b.seconds for a, b in zip(numerators, denominators)]
        return Ratio.of(ratios) if ratios else None

    def __str__(self) -> str:
        return f"{self.median:.2f} ({self.low:.2f}-{self.high:.2f})"


@dataclass
class Result:
    part: str
    workload: Workload
    live_bytes: int  # on Tenure, at scale 1
    heap_factor: float
    heap_mib: int
    scale: int = 1
    outcomes: dict[str, list[Sample] | Failure] = field(default_factory=dict)  # by collector
    hotspot_live_bytes: int = 0  # 0 if it was not measured

    def __str__(self) -> str:
        return f"{self.workload.label}{f' x{self.scale}' if self.scale > 1 else ''} in {self.heap_mib} MiB"

    def record(self, collector: str, outcome: Sample | Failure) -> None:
        """One failure voids a collector's samples: the runs that got through would flatter it."""
        if isinstance(outcome, Failure):
            self.outcomes[collector] = outcome
        elif not self.failure(collector):
            self.outcomes[collector] = [*self.samples(collector), outcome]

    def samples(self, collector: str) -> list[Sample]:
        outcome = self.outcomes.get(collector)
        return outcome if isinstance(outcome, list) else []

    def failure(self, collector: str) -> Failure | None:
        outcome = self.outcomes.get(collector)
        return outcome if isinstance(outcome, Failure) else None

    def faults(self) -> list[str]:
        """A peer that runs out of memory or time is a finding; any other failure is a fault."""
        findings = (Failure.OUT_OF_MEMORY, Failure.OUT_OF_TIME)
        return [f"{collector} on {self}: {outcome.value}." for collector, outcome in self.outcomes.items()
                if isinstance(outcome, Failure)
                and (collector in (TENURE, TENURE_C, TENURE_MOVING) or outcome not in findings)]

    def is_timed_on(self, collector: str) -> bool:
        return self.workload.is_service or collector not in FOR_STALLS

    def ratio(self, peer: str) -> Ratio | None:
        """Peer time over Tenure time."""
        return Ratio.of_times(self.samples(peer), self.samples(TENURE)) if self.is_timed_on(peer) else None

    def heaps_allocated(self) -> float | None:
        """How many times over Tenure filled the heap while it was timed."""
        samples = self.samples(TENURE)
        return min(sample.allocated_bytes for sample in samples) / (self.heap_mib * MIB) if samples else None

    def best_peer(self, candidates: Collection[str] = BEST_PEER_CANDIDATES) -> str | None:
        medians = {peer: ratio.median for peer in candidates if (ratio := self.ratio(peer))}
        return min(medians, key=lambda peer: medians[peer]) if medians else None

    def best_peer_ratio(self, candidates: Collection[str] = BEST_PEER_CANDIDATES) -> Ratio | None:
        best = self.best_peer(candidates)
        return self.ratio(best) if best else None


def collectors_in(results: Sequence[Result]) -> list[str]:
    return [name for name in (TENURE, *PEER_NAMES) if any(name in result.outcomes for result in results)]


def by_workload(results: Iterable[Result]) -> dict[Workload, list[Result]]:
    groups: dict[Workload, list[Result]] = {}
    for result in results:
        groups.setdefault(result.workload, []).append(result)
    return groups


def growth(results: Sequence[Result]) -> Ratio | None:
    """Tenure's time on the second of two results over its time on the first."""
    if len(results) != 2:
        return None
    small, large = results
    return Ratio.of_times(large.samples(TENURE), small.samples(TENURE))


def best_peer_growth(results: Sequence[Result]) -> Ratio | None:
    """The same for the best peer on each of the two, which need not be one collector."""
    samples = [result.samples(peer) for result in results if (peer := result.best_peer())]
    return Ratio.of_times(samples[1], samples[0]) if len(samples) == len(results) == 2 else None
