"""The tables of `service`: one for each size and way of running it, with a row per collector."""

from collections.abc import Sequence

from . import markdown, workloads
from .collectors import TENURE
from .results import MIB, Result, collectors_in
from .sample import Stalls, median_cpu_seconds, median_of, median_peak_rss, median_seconds

HEADER = ["collector", "time (s)", "over Tenure's", "CPU (s)", "stalls", "p99", "longest",
          "noise: stalls", "p99", "longest", "peak RSS (MiB)"]
CONDITIONS = {workloads.ONE_CORE: "held to one core (no target)",
              workloads.BUSY_CORES: "as many busy threads as cores (no target)"}


def render(results: Sequence[Result]) -> str:
    return "\n\n".join(f"{_caption(result)}\n\n{_table(result)}" for result in results)


def _caption(result: Result) -> str:
    condition = CONDITIONS.get(result.workload.variant, "one busy thread")
    return f"{result.live_bytes / MIB:.0f} MiB live in a heap of {result.heap_mib} MiB, {condition}:"


def _table(result: Result) -> str:
    return markdown.table(HEADER, [_row(result, name) for name in collectors_in([result])])


def _row(result: Result, name: str) -> list[str]:
    samples = result.samples(name)
    if not samples:
        failure = result.failure(name)
        return [name, failure.value if failure else markdown.ABSENT, *[markdown.ABSENT] * (len(HEADER) - 2)]
    ratio = None if name == TENURE else result.ratio(name)
    return [name, f"{median_seconds(samples):.2f}", str(ratio or markdown.ABSENT),
            f"{median_cpu_seconds(samples):.2f}",
            *_stall_cells([sample.stalls for sample in samples]),
            *_stall_cells([sample.noise for sample in samples]), f"{median_peak_rss(samples) / MIB:.0f}"]


def _stall_cells(rounds: Sequence[Stalls]) -> list[str]:
    stalls = median_of(rounds)
    return [str(stalls.count), *map(markdown.milliseconds, (stalls.p99_seconds, stalls.longest_seconds))]
