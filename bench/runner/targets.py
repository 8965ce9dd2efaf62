"""The project's speed targets, each with its figure and whether it is met."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace
from statistics import geometric_mean, median

from . import dump_part, everyday, markdown, memory, parts, workloads
from .collectors import (BEST_PEER_CANDIDATES, BOEHM, PEER_NAMES, SERVICE_HOTSPOT, SHARED_PTR, TENURE,
                         TIMED_HOTSPOT)
from .dump import SMALL_COMMAND
from .record import Record
from .results import Result, best_peer_growth, by_workload, growth
from .sample import Sample, median_peak_rss
from .workloads import Workload

MOST_SHOWN = 6  # misses in one cell, which sets the width of the whole table


@dataclass(frozen=True)
class Figures:
    """What a target is judged by."""

    by_name: dict[str, float]
    is_partial: bool = False  # a workload or a peer is missing
    tenure_failed: bool = False

    def mean(self) -> "Figures":
        return replace(self, by_name={"": geometric_mean(self.by_name.values())} if self.by_name else {})


def render(record: Record) -> str:
    core = record.results_of(parts.CORE)
    shapes = record.results_of(parts.SHAPES)
    features = record.results_of(parts.FEATURES)
    service = [result for result in record.results_of(parts.SERVICE) if not result.workload.variant]
    sizes, others = _service_sizes(service), (*workloads.CORE, *workloads.SHAPES)
    best = _speedups(core, workloads.CORE, BEST_PEER_CANDIDATES)
    programs = record.rows_of(memory.PART)
    creep = memory.creep(programs)
    commands = [timing for timing in record.rows_of(dump_part.PART) if timing.command != SMALL_COMMAND]
    on_dumps = [timing for timing in commands if timing.later_runs]
    operations = everyday.at_run_time(record.rows_of(everyday.PART))
    compiling = [each for each in record.rows_of(everyday.PART) if each.name == everyday.COMPILING]
    rows = [
        _at_least(1.5, "Best peer's time / Tenure's, geometric mean", best.mean()),
        _at_least(1, "The same on each workload", best),
        _at_least(2, "Boehm's time / Tenure's, geometric mean",
                  _speedups(core, workloads.CORE, [BOEHM]).mean()),
        _at_least(3, "`shared_ptr`'s time / Tenure's, geometric mean",
                  _speedups(core, workloads.CORE, [SHARED_PTR]).mean()),
        *(_at_most(1, f"Tenure's peak RSS / {peer}'s, on each workload", _shares(core, peer, median_peak_rss))
          for peer in ("serial", "serial-compact")),
        _at_least(1, "Best peer's time / Tenure's, on each other shape of heap",
                  _speedups(shapes, workloads.SHAPES, BEST_PEER_CANDIDATES)),
        _at_most(2, "99th-percentile stall in ms, on each workload",
                 _stall_millis(core + shapes, others, _p99_stall)),
        _at_most(1, "`service`: p99 stall in ms, at each size", _stall_millis(service, sizes, _p99_stall)),
        _at_most(5, "`service`: longest stall less the noise's longest in ms, at each size",
                 _stall_millis(service, sizes, _longest_stall_over_noise)),
        _at_least(1, "`service`: fastest peer's time / Tenure's, at each size",
                  _speedups(service, sizes, SERVICE_HOTSPOT)),
        _at_most(1, "Growth of time with tenfold work: Tenure's / the best peer's, on each workload",
                 _growths(record.results_of(parts.TENFOLD))),
        _at_least(2, "`full`: best HotSpot collector's pause / Tenure's",
                  _speedups(features, [workloads.FULL], TIMED_HOTSPOT)),
        _at_least(2, "`references`: best HotSpot collector's time / Tenure's",
                  _speedups(features, [workloads.REFERENCES], TIMED_HOTSPOT)),
        _at_most(15, "`ephemerons`: time of the long chain / the short one's", _chain_growth(features)),
        _at_least(1.5, "`everyday`: twin's time / Tenure's, geometric mean",
                  Figures({each.name: each.speedup().median for each in operations}).mean()),
        _at_most(1, "`everyday`: Tenure's time / the longer of twice the twin's and the twin's + 2 ns",
                 Figures({each.name: each.share_of_bound() for each in operations})),
        _at_most(2, "Time to compile a ten-line program / its twin's",
                 Figures({each.name: 1 / each.speedup().median for each in compiling})),
        _at_least(400, "`dump`: MB/s of each command",
                  Figures({each.command: each.speed() for each in commands})),
        _at_most(0.5, "`dump`: peak private memory / size of the dumps",
                 Figures({each.command: each.peak_private_bytes() / each.input_bytes for each in on_dumps})),
        _at_most(1, "`dump`: seconds for a second question",
                 Figures({each.command: each.later_seconds() for each in on_dumps})),
        _at_most(1, "`memory`: Tenure's peak / (twice `shared_ptr`'s + 16 MiB), on each program",
                 Figures({each.name: each.share_of_bound() for each in programs})),
        _at_most(1.1, "`memory`: peak of the long churn / the short one's",
                 Figures({"": creep} if creep else {})),
        _at_least(5, "Bytes allocated while timed / heap, on each workload",
                  _compare(core + shapes + service, (*others, *sizes), [], Result.heaps_allocated)),
    ]
    return markdown.table(["figure", "target", "measured", "verdict"], rows)


def _at_least(bound: float, title: str, figures: Figures) -> list[str]:
    return [title, f"at least {bound:g}", *_judge(figures, lambda value: bound - value)]


def _at_most(bound: float, title: str, figures: Figures) -> list[str]:
    return [title, f"at most {bound:g}", *_judge(figures, lambda value: value - bound)]


def _judge(figures: Figures, shortfall: Callable[[float], float]) -> tuple[str, str]:
    """Shows the figures that miss, or else the one that comes closest."""
    if figures.tenure_failed:
        return "Tenure failed", "**missed**"
    if not figures.by_name:
        return "-", "not measured"
    worst_first = sorted(figures.by_name.items(), key=lambda figure: shortfall(figure[1]), reverse=True)
    misses = [figure for figure in worst_first if shortfall(figure[1]) > 0]
    shown = ", ".join(_format(value, shortfall) + (f" ({name})" if len(worst_first) > 1 else "")
                      for name, value in misses[:MOST_SHOWN] or worst_first[:1])
    if len(misses) > MOST_SHOWN:
        shown += f" and {len(misses) - MOST_SHOWN} more"
    return shown, ("**missed**" if misses else "met") + (", partly measured" if figures.is_partial else "")


def _format(value: float, shortfall: Callable[[float], float]) -> str:
    """A near miss must not round to the target."""
    return f"{value:.4f}" if shortfall(value) > 0 >= shortfall(round(value, 2)) else f"{value:.2f}"


def _compare(results: Sequence[Result], wanted: Collection[Workload], peers: Collection[str],
             figure: Callable[[Result], float | None]) -> Figures:
    found = [result for result in results if result.workload in wanted]
    by_name = {result.workload.label: value for result in found if (value := figure(result)) is not None}
    lacks_a_peer = any(peer not in result.outcomes for result in found for peer in peers)
    return Figures(by_name, len(by_name) < len(wanted) or lacks_a_peer, _tenure_failed(found))


def _speedups(results: Sequence[Result], wanted: Collection[Workload], peers: Collection[str]) -> Figures:
    def over_the_best(result: Result) -> float | None:
        ratio = result.best_peer_ratio(peers)
        return ratio.median if ratio else None

    return _compare(results, wanted, peers, over_the_best)


def _shares(core: Sequence[Result], peer: str, cost: Callable[[Sequence[Sample]], float]) -> Figures:
    def share(result: Result) -> float | None:
        if not result.samples(TENURE) or not result.samples(peer):
            return None
        return cost(result.samples(TENURE)) / cost(result.samples(peer))

    return _compare(core, workloads.CORE, [peer], share)


def _service_sizes(service: Sequence[Result]) -> set[Workload]:
    """Any size that was run is judged, but the target's own are still wanted."""
    return {workload for workload in (*workloads.SERVICE, *(result.workload for result in service))
            if not workload.variant}


def _stall_millis(results: Sequence[Result], wanted: Collection[Workload],
                  seconds: Callable[[Sample], float]) -> Figures:
    def on_tenure(result: Result) -> float | None:
        samples = result.samples(TENURE)
        return 1000 * median(map(seconds, samples)) if samples else None

    return _compare(results, wanted, [], on_tenure)


def _p99_stall(sample: Sample) -> float:
    return sample.stalls.p99_seconds


def _longest_stall_over_noise(sample: Sample) -> float:
    return max(0, sample.stalls.longest_seconds - sample.noise.longest_seconds)


def _growths(tenfold: Sequence[Result]) -> Figures:
    by_name = {workload.label: ours.median / theirs.median for workload, pair in by_workload(tenfold).items()
               if (ours := growth(pair)) and (theirs := best_peer_growth(pair))}
    peers = parts.TENFOLD.peers_among(PEER_NAMES)
    lacks_a_peer = any(peer not in result.outcomes for result in tenfold for peer in peers)
    return Figures(by_name, len(by_name) < len(workloads.CORE) or lacks_a_peer, _tenure_failed(tenfold))


def _chain_growth(features: Sequence[Result]) -> Figures:
    chains = [result for result in features if result.workload in workloads.CHAINS]
    ratio = growth(chains)
    return Figures({"": ratio.median} if ratio else {}, tenure_failed=_tenure_failed(chains))


def _tenure_failed(results: Sequence[Result]) -> bool:
    return any(result.failure(TENURE) for result in results)
