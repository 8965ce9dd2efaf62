"""The `dump` part: what dump.py needs, and how its timings are read back."""

from typing import Any

from . import dump
from .dump import DUMP_COMMANDS, SMALL_COMMAND, Run, Timing
from .errors import Unavailable
from .jdk import OLDEST_RELEASE
from .saved import positive, printable
from .side_part import SidePart, Tools


def _measure(tools: Tools, rounds: int) -> list[Timing]:
    if not tools.jdk:
        raise Unavailable(f"JDK {OLDEST_RELEASE} or later")
    return dump.measure(tools.built("tool/tenure", "a build of the `tenure` command"), tools.jdk, rounds)


def _from_json(data: Any) -> list[Timing]:
    def runs(saved: Any) -> list[Run]:
        return [Run(positive(run["seconds"]), float(run["cpu_seconds"]), int(run["peak_private_bytes"]))
                for run in saved]

    timings = [Timing(printable(timing["command"]), int(positive(timing["input_bytes"])),
                      runs(timing["runs"]), runs(timing["later_runs"])) for timing in data]
    rounds = {timing.command: len(timing.runs) for timing in timings}
    if rounds and not (all(rounds.values()) and rounds[SMALL_COMMAND] == rounds[DUMP_COMMANDS[0]]):
        raise ValueError("the commands' runs do not pair up")
    return timings


PART = SidePart(dump.NAME, "The `tenure` command", 5, _measure, dump.render, _from_json)
