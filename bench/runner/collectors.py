"""The contestants, and the command that runs a workload on each."""

from abc import ABC, abstractmethod
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

from . import process, workloads
from .errors import BenchmarkError
from .jdk import OLDEST_RELEASE, Jdk
from .workloads import Workload

TENURE = "tenure"
TENURE_C = "tenure-c"
TENURE_MOVING = "tenure-moving"
ZGC = "zgc"
ZGC_COMPACT = "zgc-compact"
SHENANDOAH_COMPACT = "shenandoah-compact"
BOEHM = "boehm"
SHARED_PTR = "shared_ptr"

COMPACT_HEADERS = "-XX:+UseCompactObjectHeaders"
COMPACT_HEADERS_RELEASE = 25
HOTSPOT_FLAGS = {
    "serial": ["-XX:+UseSerialGC"],
    "parallel": ["-XX:+UseParallelGC"],
    "g1": ["-XX:+UseG1GC"],
    "serial-compact": ["-XX:+UseSerialGC", COMPACT_HEADERS],
    "parallel-compact": ["-XX:+UseParallelGC", COMPACT_HEADERS],
    "g1-compact": ["-XX:+UseG1GC", COMPACT_HEADERS],
    ZGC: ["-XX:+UseZGC"],
    ZGC_COMPACT: ["-XX:+UseZGC", COMPACT_HEADERS],
    SHENANDOAH_COMPACT: ["-XX:+UseShenandoahGC", "-XX:ShenandoahGCMode=generational", COMPACT_HEADERS],
}
LOW_PAUSE = (ZGC_COMPACT, SHENANDOAH_COMPACT)
FOR_STALLS = (ZGC, *LOW_PAUSE)  # whose time counts only in `service`
SIZERS = ("serial-compact", "serial")  # the first that is installed gives the live size on HotSpot
SERVICE_HOTSPOT = [name for name, flags in HOTSPOT_FLAGS.items() if COMPACT_HEADERS in flags]
NATIVE_PACKAGES = {BOEHM: "libgc-dev", SHARED_PTR: "libmimalloc-dev"}
PEER_NAMES = [*HOTSPOT_FLAGS, *NATIVE_PACKAGES, TENURE_C, TENURE_MOVING]
TIMED_HOTSPOT = [name for name in HOTSPOT_FLAGS if name not in FOR_STALLS]
BEST_PEER_CANDIDATES = [*TIMED_HOTSPOT, BOEHM]


@dataclass(frozen=True)
class Collector(ABC):
    name: str

    @abstractmethod
    def runs(self, workload: Workload) -> bool: ...

    @abstractmethod
    def command(self, workload: Workload, heap_mib: int, threads: int) -> list[str]: ...

    @abstractmethod
    def versions(self) -> list[str]: ...


@dataclass(frozen=True)
class Native(Collector):
    program: Path

    def runs(self, workload: Workload) -> bool:
        return self.name == BOEHM if workload == workloads.FULL else not workload.uses_references

    def command(self, workload: Workload, heap_mib: int, threads: int) -> list[str]:
        return [*self._invocation(workload, threads), "--heap-mib", str(heap_mib)]

    def versions(self) -> list[str]:
        return process.output_of([str(self.program), "--version"]).splitlines()

    def _program_for(self, workload: Workload) -> Path:
        return Path(f"{self.program}-references") if workload.uses_references else self.program

    def _invocation(self, workload: Workload, threads: int) -> list[str]:
        return [str(self._program_for(workload)), *workload.arguments(threads)]


class Tenure(Native):
    def runs(self, workload: Workload) -> bool:
        return self._program_for(workload).exists()

    def live_size_command(self, workload: Workload, threads: int) -> list[str]:
        return [*self._invocation(workload, threads), "--live-size"]


class TenureFromC(Native):
    """Tenure through tenure.h. It is a peer only in that its time is set against that of the C++ path."""

    def runs(self, workload: Workload) -> bool:
        return workload.name == "trees"


class MovingTenure(Native):
    """The same workloads as a moving program, whose time is set against that of the default heap."""

    def runs(self, workload: Workload) -> bool:
        return not workload.uses_references


@dataclass(frozen=True)
class HotSpot(Collector):
    jdk: Jdk

    def runs(self, workload: Workload) -> bool:
        return workload.is_watched if self.name in FOR_STALLS else not workload.tenure_only

    def command(self, workload: Workload, heap_mib: int, threads: int) -> list[str]:
        return self._invocation(workload, heap_mib, threads, "-XX:+AlwaysPreTouch")

    def live_size_command(self, workload: Workload, heap_mib: int, threads: int) -> list[str]:
        """Serial would otherwise leave some dead objects in place."""
        return [*self._invocation(workload, heap_mib, threads, "-XX:MarkSweepDeadRatio=0"), "--live-size"]

    def _invocation(self, workload: Workload, heap_mib: int, threads: int, flag: str) -> list[str]:
        return [str(self.jdk.java), *HOTSPOT_FLAGS[self.name], f"-Xms{heap_mib}m", f"-Xmx{heap_mib}m",
                "-XX:+UseTransparentHugePages", "-XX:+ExitOnOutOfMemoryError", flag,
                "-cp", str(self.jdk.classes), "Main", *workload.arguments(threads)]

    def versions(self) -> list[str]:
        return [self.jdk.description]


def find_tenure(programs: Path) -> Tenure:
    program = programs.absolute() / "bench-tenure"
    if not program.exists():
        raise BenchmarkError(f"{program} does not exist; `make bench` builds it")
    return Tenure(TENURE, program)


def find_peers(names: Collection[str], programs: Path, jdk: Jdk | None) -> tuple[list[Collector], list[str]]:
    """Returns the named peers that are installed, and a note on each that is not."""
    found = {name: _find_peer(name, programs, jdk) for name in PEER_NAMES if name in names}
    return ([peer for peer in found.values() if isinstance(peer, Collector)],
            [f"Skipped {name}: it needs {need}." for name, need in found.items() if isinstance(need, str)])


def find_sizer(programs: Path, jdk: Jdk | None) -> HotSpot | None:
    found = (_find_peer(name, programs, jdk) for name in SIZERS)
    return next((peer for peer in found if isinstance(peer, HotSpot)), None)


def _find_peer(name: str, programs: Path, jdk: Jdk | None) -> Collector | str:
    """Returns the peer, or else what it lacks."""
    program = programs.absolute() / f"bench-{name}"
    if name in (TENURE_C, TENURE_MOVING):
        kind = TenureFromC if name == TENURE_C else MovingTenure
        return kind(name, program) if program.exists() else f"a build of {program.name}"
    if name in NATIVE_PACKAGES:
        return Native(name, program) if program.exists() else f"a build with {NATIVE_PACKAGES[name]}"
    release = COMPACT_HEADERS_RELEASE if COMPACT_HEADERS in HOTSPOT_FLAGS[name] else OLDEST_RELEASE
    if not jdk or jdk.release < release:
        return f"JDK {release} or later"
    # Some vendors leave a collector out.
    trial = [str(jdk.java), *HOTSPOT_FLAGS[name], "-Xmx64m", "-version"]
    if name in LOW_PAUSE and process.run(trial).status != 0:
        return "a JDK that was built with it"
    return HotSpot(name, jdk)
