"""The Markdown report. A section is left out if its part was not measured."""

from collections.abc import Callable, Collection, Sequence
from statistics import geometric_mean

from . import markdown, parts, service_report, side_parts, targets
from .collectors import FOR_STALLS, TENURE
from .markdown import ABSENT
from .record import Record
from .results import MIB, Ratio, Result, best_peer_growth, by_workload, collectors_in, growth
from .sample import Sample, Stalls, median_cpu_seconds, median_of, median_peak_rss, median_seconds
from .workloads import CHAINS

Figure = Callable[[Sequence[Sample]], str]


def render(record: Record) -> str:
    core, shapes, features, sweep, tenfold = map(
        record.results_of, (parts.CORE, parts.SHAPES, parts.FEATURES, parts.SWEEP, parts.TENFOLD))
    service = record.results_of(parts.SERVICE)
    chains = [result for result in features if result.workload in CHAINS]
    sections = {
        "Setup": "\n".join(f"- {fact}" for fact in record.setup + _methods(record) + record.faults()),
        "Targets": targets.render(record),
        "Peer time / Tenure time: median (range), above 1 where Tenure is faster":
            _ratio_table(core, with_means=True),
        "The same for single features":
            _ratio_table([result for result in features if result not in chains], with_means=False),
        "The same for other shapes of heap": _ratio_table(shapes, with_means=False),
        "`service`: time, and stalls above 0.1 ms (in ms), each the median of the rounds":
            service_report.render(service),
        **{part.title: part.render(rows) for part in side_parts.ALL if (rows := record.rows_of(part))},
        "Ephemerons": _ephemeron_growth(chains),
        "Tenfold workloads in tenfold heaps": _tenfold_table(tenfold),
        "Median time (s) by heap size over live size": _sweep_table(sweep),
        "Median time (s)": _figure_tables((core, features, shapes), _seconds, omit=FOR_STALLS),
        "Median CPU time (s)": _figure_tables((core, features, shapes), _cpu_seconds, omit=FOR_STALLS),
        "Stalls above 0.1 ms (in ms): p99 / longest (count), each the median of the rounds":
            _figure_tables((core, shapes), _stalls),
        "The same for a loop that allocates nothing": _figure_tables((core, shapes), _noise),
        "Median peak RSS (MiB)": _figure_tables((core, features, shapes), _peak_rss),
        "Heap size (MiB)": _heap_table(core + features + shapes + service),
    }
    return "\n\n".join(f"### {title}\n\n{body}" for title, body in sections.items() if body)


def _methods(record: Record) -> list[str]:
    def method(name: str, results: Sequence[Result]) -> str:
        factors = _listed({result.heap_factor for result in results})
        rounds = _listed({_rounds(heaps) for heaps in by_workload(results).values()})
        return f"Part `{name}`: heaps of {factors} times the peak live size; timed rounds: {rounds}."

    return [method(name, results) for name, part in parts.BY_NAME.items()
            if (results := record.results_of(part))]


def _rounds(results: Sequence[Result]) -> int:
    return max(len(result.samples(collector)) for result in results for collector in result.outcomes)


def _listed(numbers: Collection[float]) -> str:
    return ", ".join(f"{number:g}" for number in sorted(numbers))


def _ratio_table(results: Sequence[Result], with_means: bool) -> str:
    peers = [name for name in collectors_in(results) if name not in (TENURE, *FOR_STALLS)]
    if not peers:
        return ""

    def row(name: str, cells: list[str], mean: str) -> list[str]:
        return [name, *cells, mean] if with_means else [name, *cells]

    rows = [row(peer, [_ratio_cell(result, peer) for result in results],
                _mean_cell([result.ratio(peer) for result in results])) for peer in peers]
    best = [result.best_peer_ratio() for result in results]
    rows.append(row("**best peer**", [str(ratio or ABSENT) for ratio in best], _mean_cell(best)))
    rows.append(row("which is", [result.best_peer() or ABSENT for result in results], ""))
    return markdown.table(row("peer", _labels(results), "geometric mean"), rows)


def _ratio_cell(result: Result, peer: str) -> str:
    failure = result.failure(peer)
    return failure.value if failure else str(result.ratio(peer) or ABSENT)


def _mean_cell(ratios: Sequence[Ratio | None]) -> str:
    medians = [ratio.median for ratio in ratios if ratio]
    if not medians:
        return ABSENT
    counted = f" ({len(medians)} of {len(ratios)})" if len(medians) < len(ratios) else ""
    return f"**{geometric_mean(medians):.2f}**{counted}"


def _ephemeron_growth(chains: Sequence[Result]) -> str:
    ratio = growth(chains)
    return f"A chain ten times as long takes {ratio} times as long." if ratio else ""


def _tenfold_table(results: Sequence[Result]) -> str:
    rows = [[workload.label, " / ".join(str(result.heap_mib) for result in pair),
             " / ".join(_figure_cell(result, TENURE, _seconds) for result in pair),
             str(growth(pair) or ABSENT), " / ".join(result.best_peer() or ABSENT for result in pair),
             str(best_peer_growth(pair) or ABSENT)] for workload, pair in by_workload(results).items()]
    header = ["workload", "heaps (MiB)", "median times (s)", "ratio: median (range)", "best peers",
              "their ratio"]
    return markdown.table(header, rows) if rows else ""


def _sweep_table(results: Sequence[Result]) -> str:
    names = [name for name in collectors_in(results) if name not in FOR_STALLS]
    rows = [[f"{result.workload.label}, {result.heap_factor:g}x", str(result.heap_mib),
             *(_figure_cell(result, name, _seconds) for name in names)] for result in results]
    return markdown.table(["workload", "heap (MiB)", *names], rows) if rows else ""


def _figure_tables(groups: Sequence[Sequence[Result]], figure: Figure, omit: Collection[str] = ()) -> str:
    def table(results: Sequence[Result]) -> str:
        rows = [[name, *(_figure_cell(result, name, figure) for result in results)]
                for name in collectors_in(results) if name not in omit]
        return markdown.table(["collector", *_labels(results)], rows)

    return "\n\n".join(table(results) for results in groups if results)


def _figure_cell(result: Result, collector: str, figure: Figure) -> str:
    if failure := result.failure(collector):
        return failure.value
    samples = result.samples(collector)
    return figure(samples) if samples else ABSENT


def _seconds(samples: Sequence[Sample]) -> str:
    return f"{median_seconds(samples):.2f}"


def _peak_rss(samples: Sequence[Sample]) -> str:
    return f"{median_peak_rss(samples) / MIB:.0f}"


def _cpu_seconds(samples: Sequence[Sample]) -> str:
    return f"{median_cpu_seconds(samples):.2f}"


def _stalls(samples: Sequence[Sample]) -> str:
    return _stall_cell(median_of([sample.stalls for sample in samples]))


def _noise(samples: Sequence[Sample]) -> str:
    return _stall_cell(median_of([sample.noise for sample in samples]))


def _stall_cell(stalls: Stalls) -> str:
    if not stalls.count:
        return "none"
    lengths = (stalls.p99_seconds, stalls.longest_seconds)
    return f"{' / '.join(map(markdown.milliseconds, lengths))} ({stalls.count})"


def _heap_table(results: Sequence[Result]) -> str:
    def row(result: Result) -> list[str]:
        sizes = (f"{size / MIB:.0f}" if size else ABSENT
                 for size in (result.live_bytes, result.hotspot_live_bytes))
        heaps = result.heaps_allocated()
        return [result.workload.label, *sizes, str(result.heap_mib), f"{heaps:.1f}" if heaps else ABSENT]

    header = ["workload", "live on Tenure", "live on HotSpot", "fixed heap", "allocated / heap"]
    return markdown.table(header, list(map(row, results))) if results else ""


def _labels(results: Sequence[Result]) -> list[str]:
    return [result.workload.label for result in results]
