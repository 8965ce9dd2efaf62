"""The `dump` workload: each command of `tenure` on a HotSpot heap dump of 1 GiB, or on a log of 100 MB."""

import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import median

from . import gc_log, markdown, process
from .errors import BenchmarkError
from .jdk import Jdk

NAME = "dump"
CUSTOMERS = 2_000_000
MB = 1_000_000
LOG_BYTES = 100 * MB
SAMPLING_SECONDS = 0.005

# The words in capitals stand for files. TENTH is a dump with a tenth of DUMP's objects.
SMALL_COMMAND = "leaks TENTH"
DUMP_COMMANDS = ("leaks DUMP", "leaks DUMP --html PAGE", "leaks DUMP --since TENTH", "histogram DUMP",
                 "why DUMP Customer", "show DUMP Dump.customers", "diff TENTH DUMP")
LOG_COMMANDS = ("gclog LOG", "gclog LOG --json", "gclog LOG --html PAGE", "gclog TERSE_LOG")


@dataclass(frozen=True)
class Run:
    seconds: float
    cpu_seconds: float
    peak_private_bytes: int


@dataclass(frozen=True)
class Timing:
    command: str
    input_bytes: int
    runs: list[Run]  # without an index
    later_runs: list[Run]  # of a dump, with the index that an earlier command has left

    def seconds(self) -> float:
        return median(run.seconds for run in self.runs)

    def later_seconds(self) -> float:
        return median(run.seconds for run in self.later_runs)

    def speed(self) -> float:
        return self.input_bytes / MB / self.seconds()

    def peak_private_bytes(self) -> int:
        return max(run.peak_private_bytes for run in self.runs + self.later_runs)


def measure(tenure: Path, jdk: Jdk, repeats: int) -> list[Timing]:
    with tempfile.TemporaryDirectory(prefix="dumps-", dir=tenure.parent) as name:
        folder = Path(name).resolve()
        inputs = _make_inputs(jdk, folder)
        files = {**inputs, "PAGE": folder / "page.html"}
        cache = folder / "cache"
        sizes = {word: file.stat().st_size for word, file in inputs.items()}
        timings = [Timing(command, sum(sizes.get(word, 0) for word in command.split()), [], [])
                   for command in (SMALL_COMMAND, *DUMP_COMMANDS, *LOG_COMMANDS)]
        _time([str(tenure), "leaks", str(inputs["DUMP"])], cache)  # the warm-up
        for index in range(repeats):
            for timing in timings:
                words = [str(tenure), *(str(files.get(word, word)) for word in timing.command.split())]
                shutil.rmtree(cache, ignore_errors=True)
                timing.runs.append(_time(words, cache))
                if timing.command not in LOG_COMMANDS:
                    timing.later_runs.append(_time(words, cache))
                print(f"[{index + 1}/{repeats}] tenure {timing.command}: {timing.runs[-1].seconds:.2f} s",
                      file=sys.stderr)
    return timings


def render(timings: Sequence[Timing]) -> str:
    header = ["command", "input (MB)", "time (s)", "CPU (s)", "MB/s", "peak private (MB)", "of input",
              "with its index (s)"]
    by_command = {timing.command: timing for timing in timings}
    ratios = [large.seconds / small.seconds for small, large
              in zip(by_command[SMALL_COMMAND].runs, by_command[DUMP_COMMANDS[0]].runs, strict=True)]
    return (f"{markdown.table(header, list(map(_row, timings)))}\n\n"
            f"Ten times the objects take {median(ratios):.2f} ({min(ratios):.2f}-{max(ratios):.2f}) "
            "times as long.")


def _row(timing: Timing) -> list[str]:
    peak = timing.peak_private_bytes()
    return [f"`{timing.command}`", f"{timing.input_bytes / MB:.0f}", f"{timing.seconds():.2f}",
            f"{median(run.cpu_seconds for run in timing.runs):.2f}", f"{timing.speed():.0f}",
            f"{peak / MB:.0f}", f"{peak / timing.input_bytes:.0%}",
            f"{timing.later_seconds():.2f}" if timing.later_runs else markdown.ABSENT]


def _make_inputs(jdk: Jdk, folder: Path) -> dict[str, Path]:
    inputs = {"TENTH": folder / "tenth.hprof", "DUMP": folder / "full.hprof",
              "LOG": folder / "detailed.log", "TERSE_LOG": folder / "terse.log"}
    gc_log.write(inputs["LOG"], LOG_BYTES, is_detailed=True)
    gc_log.write(inputs["TERSE_LOG"], LOG_BYTES, is_detailed=False)
    for name, customers in (("TENTH", CUSTOMERS // 10), ("DUMP", CUSTOMERS)):
        process.output_of([str(jdk.java), "-Xmx2g", "-XX:+UseG1GC", "-XX:+UseTransparentHugePages",
                           "-cp", str(jdk.classes), "Dump", str(customers), str(inputs[name])])
    os.sync()  # or writing them back would take a core from the first rounds
    return inputs


def _time(command: Sequence[str], cache: Path) -> Run:
    """The kernel's own peak would count the mapped files, so private memory is sampled."""
    peak = 0
    start = time.monotonic()
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True,
                          env={**os.environ, "XDG_CACHE_HOME": str(cache)}) as child:
        status = Path(f"/proc/{child.pid}/status")
        while private := re.search(r"RssAnon:\s*(\d+) kB", status.read_text()):  # gone once it exits
            peak = max(peak, int(private[1]) * 1024)
            time.sleep(SAMPLING_SECONDS)
        _, wait_status, usage = os.wait4(child.pid, 0)
        seconds = time.monotonic() - start
        child.returncode = os.waitstatus_to_exitcode(wait_status)
        if child.returncode != 0:
            raise BenchmarkError(f"`tenure {command[1]}` ended with status {child.returncode}\n"
                                 f"{child.communicate()[1]}")
    return Run(seconds, usage.ru_utime + usage.ru_stime, peak)
