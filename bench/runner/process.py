"""Runs a program and reports what it printed and how much memory it touched."""

import os
import shlex
import signal
import subprocess
import threading
import time
from collections.abc import Sequence
from dataclasses import dataclass

from .errors import BenchmarkError

TIME_LIMIT_SECONDS = 300


@dataclass(frozen=True)
class Finished:
    status: int  # the negated signal number if a signal ended it
    output: str  # stdout and stderr together
    peak_rss_bytes: int
    timed_out: bool = False


def run(command: Sequence[str], time_limit_seconds: float = TIME_LIMIT_SECONDS) -> Finished:
    deadline = time.monotonic() + time_limit_seconds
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
    timed_out = child.returncode == -signal.SIGKILL and time.monotonic() >= deadline
    return Finished(child.returncode, output, usage.ru_maxrss * 1024, timed_out)


def on_one_core(command: Sequence[str]) -> list[str]:
    """The last core, since the first tends to take the interrupts."""
    return ["taskset", "--cpu-list", str(max(os.sched_getaffinity(0))), *command]


def output_of(command: Sequence[str]) -> str:
    """For a command that has to succeed."""
    finished = run(command)
    if finished.status != 0:
        raise BenchmarkError(f"`{shlex.join(command)}` ended with status {finished.status}\n"
                             f"{finished.output}")
    return finished.output
