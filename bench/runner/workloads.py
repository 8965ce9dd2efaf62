"""The workloads that the benchmark programs run."""

import re
from collections.abc import Collection
from dataclasses import dataclass

SERVICE_NAME = "service"
MAIN, ONE_CORE, BUSY_CORES = SERVICE_VARIANTS = ("main", "one-core", "busy")
SERVICE_SIZES_MIB = (256, 1024, 2048)


@dataclass(frozen=True)
class Workload:
    name: str
    uses_references: bool = False
    tenure_only: bool = False
    variant: str = ""
    live_mib: int = 0  # chosen only for `service`

    @property
    def label(self) -> str:
        return "-".join(str(word) for word in (self.name, self.live_mib, self.variant) if word)

    @property
    def is_service(self) -> bool:
        return self.name == SERVICE_NAME

    @property
    def is_watched(self) -> bool:
        """Whether it reads the clock as it goes. The others time collections that they ask for."""
        return self not in FEATURES

    def arguments(self, threads: int) -> list[str]:
        """What asks a benchmark program for it."""
        if not self.is_service:
            return [self.label, "--threads", str(threads)]
        busy_threads = threads if self.variant == BUSY_CORES else 1
        return [self.name, "--threads", str(busy_threads), "--live-mib", str(self.live_mib)]


def services(sizes_mib: Collection[int],
             variants: Collection[str] = SERVICE_VARIANTS) -> tuple[Workload, ...]:
    """The main variant, which its label does not name, at each size. The others at the smallest."""
    return (*(Workload(SERVICE_NAME, live_mib=size) for size in sorted(set(sizes_mib)) if MAIN in variants),
            *(Workload(SERVICE_NAME, variant=variant, live_mib=min(sizes_mib))
              for variant in (ONE_CORE, BUSY_CORES) if variant in variants))


CORE = tuple(map(Workload, ("trees", "gcbench", "splay", "cache", "graph", "threads")))
SHAPES = tuple(map(Workload, ("persistent", "scatter", "bytes", "queue", "crowd")))

FULL = Workload("full")
REFERENCES = Workload("references", uses_references=True)
SHORT_CHAIN = Workload("ephemerons", uses_references=True, tenure_only=True, variant="short")
LONG_CHAIN = Workload("ephemerons", uses_references=True, tenure_only=True, variant="long")
CHAINS = (SHORT_CHAIN, LONG_CHAIN)
FEATURES = (FULL, REFERENCES, *CHAINS)

SERVICE = services(SERVICE_SIZES_MIB)

ALL = (*CORE, *FEATURES, *SHAPES, *SERVICE)
NAMES = list(dict.fromkeys(workload.name for workload in ALL))


def from_label(label: str) -> Workload:
    """Raises KeyError if there is none."""
    size = re.match(rf"{SERVICE_NAME}-([1-9]\d*)", label)
    return {workload.label: workload for workload in (services([int(size[1])]) if size else ALL)}[label]


def place_in_reports(workload: Workload) -> tuple[int, str, int]:
    if workload.is_service:
        return len(ALL), workload.variant, workload.live_mib
    return ALL.index(workload), "", 0
