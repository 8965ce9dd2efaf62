"""Runs a program and reports what it printed and the time and memory that it took."""

import os
import shlex
import signal
import subprocess
import threading
import time
from collections.abc import Sequence
from dataclasses import dataclass

from .errors import BenchmarkError
from .saved import positive

TIME_LIMIT_SECONDS = 300


@dataclass(frozen=True)
class Finished:
    status: int  # the negated signal number if a signal ended it
    output: str  # stdout and stderr together
    peak_rss_bytes: int
    timed_out: bool = False
    seconds: float = 0
    cpu_seconds: float = 0  # with that of its children


def run(command: Sequence[str], time_limit_seconds: float = TIME_LIMIT_SECONDS) -> Finished:
    start = time.monotonic()
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True) as child:
        assert child.stdout is not None
        watchdog = threading.Timer(time_limit_seconds, os.kill, (child.pid, signal.SIGKILL))
        watchdog.start()
        try:
            output = child.stdout.read()
        finally:
            watchdog.cancel()
        # Popen.wait() would discard the child's resource usage.
        _, wait_status, usage = os.wait4(child.pid, 0)
        child.returncode = os.waitstatus_to_exitcode(wait_status)
    seconds = time.monotonic() - start
    timed_out = child.returncode == -signal.SIGKILL and seconds >= time_limit_seconds
    return Finished(child.returncode, output, usage.ru_maxrss * 1024, timed_out, seconds,
                    usage.ru_utime + usage.ru_stime)


def on_one_core(command: Sequence[str]) -> list[str]:
    """The last core, since the first tends to take the interrupts."""
    return ["taskset", "--cpu-list", str(max(os.sched_getaffinity(0))), *command]


def output_of(command: Sequence[str]) -> str:
    """For a command that has to succeed."""
    return _run_to_success(command).output


def figures_of(command: Sequence[str], *names: str) -> list[float]:
    """For a command that has to print these names in a line of `name value` pairs."""
    output = output_of(command)
    lines = (line.split() for line in output.splitlines())
    printed = {name: value for words in lines for name, value in zip(words[::2], words[1::2])}
    try:
        return [positive(printed[name]) for name in names]
    except (KeyError, ValueError) as error:
        raise BenchmarkError(f"`{shlex.join(command)}` did not print a positive number for each of "
                             f"{', '.join(names)}\n{output}") from error


def run_in_turn(commands: Sequence[Sequence[str]], round_index: int) -> list[Finished]:
    """All have to succeed. Each round another goes first, but the results keep the order of `commands`."""
    places = range(len(commands))
    order = [(place + round_index) % len(commands) for place in places]
    finished = {place: _run_to_success(commands[place]) for place in order}
    return [finished[place] for place in places]


def _run_to_success(command: Sequence[str]) -> Finished:
    finished = run(command)
    if finished.status != 0:
        raise BenchmarkError(f"`{shlex.join(command)}` ended with status {finished.status}\n"
                             f"{finished.output}")
    return finished
