"""Writes a long log in the words of G1, from a server whose heap holds steady."""

import random
from collections.abc import Iterator
from pathlib import Path


def write(file: Path, size: int, is_detailed: bool) -> None:
    """As `-Xlog:gc*` has it if detailed, and otherwise as `-Xlog:gc`."""
    chance = random.Random(1)
    seconds = 0.0
    number = 0
    with file.open("w") as log:
        written = log.write("[0.004s][info][gc] Using G1\n")
        while written < size:
            seconds += chance.uniform(0.2, 0.6)
            for tags, text in _pause(chance):
                if is_detailed or tags == "gc":
                    written += log.write(f"[{seconds:.3f}s][info][{tags:{12 if is_detailed else 2}}] "
                                         f"GC({number}) {text}\n")
            number += 1


def _pause(chance: random.Random) -> Iterator[tuple[str, str]]:
    title = "Pause Young (Normal) (G1 Evacuation Pause)"
    old, eden, millis = chance.randint(290, 310), chance.randint(500, 600), chance.uniform(2, 20)
    yield "gc,start", title
    yield "gc,task", "Using 2 workers of 2 for evacuation"
    for phase, share in (("Pre Evacuate Collection Set", 0.02), ("Merge Heap Roots", 0.03),
                         ("Evacuate Collection Set", 0.85), ("Post Evacuate Collection Set", 0.08),
                         ("Other", 0.02)):
        yield "gc,phases", f"  {phase}: {millis * share:.1f}ms"
    yield "gc,heap", f"Eden regions: {eden}->0({eden})"
    yield "gc,heap", "Survivor regions: 8->8(70)"
    yield "gc,heap", f"Old regions: {old}->{old}"
    yield "gc,heap", "Humongous regions: 0->0"
    yield "gc,metaspace", "Metaspace: 9120K(9344K)->9120K(9344K) NonClass: 8100K(8192K)->8100K(8192K)"
    yield "gc", f"{title} {old + eden + 8}M->{old + 8}M(1024M) {millis:.3f}ms"
    yield "gc,cpu", "User=0.02s Sys=0.00s Real=0.01s"
