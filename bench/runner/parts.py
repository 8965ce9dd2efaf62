"""The parts of the suite, which can be measured apart and reported together, and their default settings."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from . import workloads
from .collectors import BEST_PEER_CANDIDATES, LOW_PAUSE, PEER_NAMES, SERVICE_HOTSPOT, TENURE_MOVING, ZGC
from .process import TIME_LIMIT_SECONDS
from .workloads import NAMES, Workload


@dataclass(frozen=True)
class Part:
    name: str
    workloads: Sequence[Workload]
    peers: Sequence[str]
    rounds: int
    heap_factors: Sequence[float] = (3,)  # heap size over peak live size
    scales: Sequence[int] = (1,)  # multiply the live data, the work and the heap
    time_limit_seconds: float = TIME_LIMIT_SECONDS
    usual_workloads: Collection[str] = tuple(NAMES)  # those that run unless the user names some
    compact_only: bool = False  # leaves out a HotSpot collector where its compact twin can run

    def peers_among(self, installed: Collection[str]) -> list[str]:
        return [name for name in self.peers if name in installed
                and not (self.compact_only and f"{name}-compact" in installed)]


CORE = Part("core", workloads.CORE, [name for name in PEER_NAMES if name != ZGC], rounds=5)
FEATURES = Part("features", workloads.FEATURES, [*BEST_PEER_CANDIDATES, TENURE_MOVING], rounds=5)
SHAPES = Part("shapes", workloads.SHAPES, [*BEST_PEER_CANDIDATES, *LOW_PAUSE, TENURE_MOVING], rounds=3)
# Compact headers give HotSpot the most room in a small heap. A collector may still thrash there.
SWEEP = Part("sweep", workloads.CORE, BEST_PEER_CANDIDATES, rounds=2, heap_factors=(1.5, 2, 3, 6),
             time_limit_seconds=30, usual_workloads=("trees", "splay", "cache"), compact_only=True)
TENFOLD = Part("tenfold", workloads.CORE, BEST_PEER_CANDIDATES, rounds=2, scales=(1, 10), compact_only=True)
SERVICE = Part("service", workloads.SERVICE, [*SERVICE_HOTSPOT, TENURE_MOVING], rounds=5,
               time_limit_seconds=900)

BY_NAME = {part.name: part for part in (CORE, FEATURES, SHAPES, SWEEP, TENFOLD, SERVICE)}
