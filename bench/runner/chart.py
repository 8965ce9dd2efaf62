"""What the charts show. plot.py draws them."""

from collections.abc import Callable, Sequence

from . import parts, plot
from .collectors import FOR_STALLS, SHENANDOAH_COMPACT, TENURE, ZGC_COMPACT
from .errors import BenchmarkError
from .plot import Panel
from .results import MIB, Result, by_workload, collectors_in
from .sample import SHORTEST_STALL_SECONDS, Sample

STALL_CHART_COLLECTORS = (TENURE, "g1", "g1-compact", ZGC_COMPACT, SHENANDOAH_COMPACT)


def render(sweep: Sequence[Result]) -> str:
    """Time against heap size, with a panel per workload."""
    panels = [Panel(f"{workload.label}, {results[0].live_bytes / MIB:.0f} MiB live",
                    {result.heap_factor: result for result in results}, "x",
                    "heap size / live size", lambda sample: sample.seconds, " s")
              for workload, results in by_workload(sweep).items()]
    return plot.render("Time against heap size", "lower is faster", panels,
                       [name for name in collectors_in(sweep) if name not in FOR_STALLS])


def render_stalls(service: Sequence[Result]) -> str:
    """Stall against live size, and the time that each collector pays for it."""
    by_size = {float(result.workload.live_mib): result for result in service if not result.workload.variant}
    if not by_size:
        raise BenchmarkError("there is no chart to draw: these samples hold no plain run of `service`")

    def panel(heading: str, figure: Callable[[Sample], float]) -> Panel:
        # The unit is in the heading, since "2000 ms" does not fit the margin.
        return Panel(heading, by_size, " MiB", "live size on Tenure", figure, y_unit="")

    panels = [panel("99th-percentile stall (ms)", lambda sample: _millis(sample.stalls.p99_seconds)),
              panel("Longest stall (ms)", lambda sample: _millis(sample.stalls.longest_seconds)),
              panel("Time (s)", lambda sample: sample.seconds)]
    return plot.render("Stall against live size", "lower is better", panels,
                       [name for name in collectors_in(service) if name in STALL_CHART_COLLECTORS])


def _millis(stall_seconds: float) -> float:
    """A logarithmic axis has no zero, so a run without stalls is drawn at the least that would count."""
    return 1000 * max(stall_seconds, SHORTEST_STALL_SECONDS)


BY_PART: dict[str, Callable[[Sequence[Result]], str]] = {
    parts.SWEEP.name: render, parts.SERVICE.name: render_stalls}
