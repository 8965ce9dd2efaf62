"""The command line of run.py."""

import argparse
import math
import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from . import parts, side_parts, workloads
from .collectors import PEER_NAMES
from .parts import Part
from .side_part import SidePart

PART_NAMES = [*parts.BY_NAME, *side_parts.BY_NAME]
# Each workload is in one of these.
HOME_PARTS = [parts.CORE.name, parts.FEATURES.name, parts.SHAPES.name, parts.SERVICE.name]


@dataclass(frozen=True)
class Options:
    build: Path
    parts: list[Part]
    side_parts: list[SidePart[Any]]
    threads: int
    java: Path | None


def parse(words: Sequence[str]) -> Options:
    parser = _parser()
    given = parser.parse_args(words)
    numbers = (given.repeats, given.threads, given.heap_factor, *given.live_mib)
    if not all(1 <= number < math.inf for number in numbers if number is not None):
        parser.error("--repeats, --threads, --heap-factor and --live-mib must be at least 1")

    names = given.parts or (HOME_PARTS if given.workloads else PART_NAMES)
    adjusted = [_adjust(part, given) for name, part in parts.BY_NAME.items() if name in names]
    chosen = [part for part in adjusted if part.workloads]
    sides = [replace(part, rounds=given.repeats or part.rounds)
             for part in side_parts.ALL if part.name in names]
    if not chosen and not sides:
        parser.error("none of these --workloads is in these --parts")
    return Options(given.build, chosen, sides, given.threads, given.java)


def _adjust(part: Part, given: argparse.Namespace) -> Part:
    names = given.workloads or part.usual_workloads
    services = workloads.services(given.live_mib, given.variants)
    offered = services if part is parts.SERVICE else part.workloads
    keeps_factors = given.heap_factor is None or part is parts.SWEEP
    return replace(part, workloads=[workload for workload in offered if workload.name in names],
                   peers=part.peers if given.peers is None else given.peers,
                   compact_only=part.compact_only and given.peers is None,
                   rounds=given.repeats or part.rounds,
                   heap_factors=part.heap_factors if keeps_factors else [given.heap_factor])


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        description="Times Tenure beside its peers, saves the samples in DIR/samples and prints the "
                    "comparison as Markdown. Progress goes to stderr. bench/README.md describes the parts.")
    parser.add_argument("--build", type=Path, required=True, metavar="DIR",
                        help="a CMake build directory configured with TENURE_BUILD_BENCH")
    parser.add_argument("--parts", nargs="+", choices=PART_NAMES, metavar="NAME",
                        help="any of %(choices)s (default: all; "
                             "with --workloads, core, features, shapes and service)")
    parser.add_argument("--workloads", nargs="+", choices=workloads.NAMES, metavar="NAME",
                        help="any of %(choices)s (default: each part's own)")
    parser.add_argument("--peers", nargs="*", choices=PEER_NAMES, metavar="NAME",
                        help="any of %(choices)s (default: each part's own)")
    parser.add_argument("--repeats", type=int, metavar="N", help="timed rounds (default: each part's own)")
    parser.add_argument("--heap-factor", type=float, metavar="X",
                        help="heap size over peak live size, except in the sweep (default: 3)")
    parser.add_argument("--live-mib", nargs="+", type=int, default=workloads.SERVICE_SIZES_MIB, metavar="N",
                        help="the live sizes of `service` (default: %(default)s)")
    parser.add_argument("--variants", nargs="+", choices=workloads.SERVICE_VARIANTS, metavar="NAME",
                        default=workloads.SERVICE_VARIANTS,
                        help="of `service`, any of %(choices)s; only main runs at more than the smallest "
                             "size (default: all)")
    parser.add_argument("--threads", type=int, default=len(os.sched_getaffinity(0)), metavar="N",
                        help="threads of `threads` and of the busy `service`, and a quarter of `crowd`'s "
                             "(default: one per core)")
    parser.add_argument("--java", type=Path, metavar="PROGRAM",
                        help="a JDK's java program (default: from JAVA_HOME, else PATH)")
    return parser
