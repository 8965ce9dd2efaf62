import unittest

from . import parts, targets
from .collectors import BEST_PEER_CANDIDATES, TIMED_HOTSPOT
from .dump import MB, Run, Timing
from .examples import result_of
from .record import Record
from .results import MIB
from .sample import Failure, Sample, Stalls
from .workloads import CORE, FULL, SHAPES


def verdict(title, results=(), **rows):
    """The figure and the verdict in the first row whose title has these words."""
    lines = targets.render(Record([], list(results), rows)).splitlines()
    return [cell.strip() for cell in next(line for line in lines if title in line).split("|")[3:5]]


def core_with_peers_taking(*seconds):
    return [result_of(workload, tenure=[1], shared_ptr=[0.1], **dict.fromkeys(BEST_PEER_CANDIDATES, [time]))
            for workload, time in zip(CORE, seconds)]


class TargetsTest(unittest.TestCase):
    def test_without_samples_no_target_is_judged(self):
        rows = targets.render(Record()).splitlines()[2:]
        self.assertEqual({row.split("|")[4].strip() for row in rows}, {"not measured"})

    def test_a_good_mean_does_not_hide_slow_workloads(self):
        results = core_with_peers_taking(4, 4, 0.8, 4, 0.5, 2.5)
        self.assertEqual(verdict("Best peer", results), ["2.00", "met"])
        self.assertEqual(verdict("The same", results), ["0.50 (graph), 0.80 (splay)", "**missed**"])

    def test_a_figure_on_the_bound_meets_it_and_a_near_miss_is_not_rounded_up(self):
        self.assertEqual(verdict("The same", core_with_peers_taking(2, 1, 2, 2, 2, 2)),
                         ["1.00 (gcbench)", "met"])
        self.assertEqual(verdict("Best peer", core_with_peers_taking(*[1.499] * 6)), ["1.4990", "**missed**"])

    def test_a_missing_workload_or_peer_is_admitted(self):
        for results in (core_with_peers_taking(2, 2), [result_of(each, tenure=[1], g1=[2]) for each in CORE]):
            self.assertEqual(verdict("Best peer", results), ["2.00", "met, partly measured"])

    def test_a_failure_of_tenure_misses_the_target(self):
        results = core_with_peers_taking(*[2] * 6)
        results[0].record("tenure", Failure.OUT_OF_MEMORY)
        self.assertEqual(verdict("Best peer", results), ["Tenure failed", "**missed**"])

    def test_full_is_set_against_hotspot_alone(self):
        full = result_of(FULL, parts.FEATURES, tenure=[1], boehm=[0.5], **dict.fromkeys(TIMED_HOTSPOT, [2]))
        self.assertEqual(verdict("`full`", [full]), ["2.00", "met"])

    def test_no_shape_may_be_slower_than_its_best_peer(self):
        results = [result_of(shape, parts.SHAPES, tenure=[1], **dict.fromkeys(BEST_PEER_CANDIDATES, [time]))
                   for shape, time in zip(SHAPES, (3, 0.95, 3, 3, 3))]
        self.assertEqual(verdict("other shape", results), ["0.95 (scatter)", "**missed**"])

    def test_memory_is_set_against_serial(self):
        results = [result_of(each, tenure=[Sample(1, 110)], serial=[Sample(1, 100)]) for each in CORE]
        self.assertEqual(verdict("RSS / serial's", results)[1], "**missed**")

    def test_stalls_are_judged_on_the_shapes_too(self):
        def stalling(workload, part, p99):
            return result_of(workload, part, tenure=[Sample(1, 1, Stalls(200, p99, 9))])

        core = [stalling(workload, parts.CORE, 0.002) for workload in CORE]
        self.assertEqual(verdict("99th", core), ["2.00 (trees)", "met, partly measured"])
        self.assertEqual(verdict("99th", [*core, stalling(SHAPES[1], parts.SHAPES, 0.003)])[0],
                         "3.00 (scatter)")

    def test_a_workload_that_allocates_too_little_is_named(self):
        results = [result_of(workload, tenure=[Sample(1, 1, allocated_bytes=mib * MIB)])
                   for workload, mib in zip(CORE, (20, 16))]
        self.assertEqual(verdict("allocated", results), ["4.00 (gcbench)", "**missed**, partly measured"])

    def test_tenfold_names_the_workload_that_grows_faster_than_the_best_peer(self):
        results = [result_of(workload, parts.TENFOLD, scale=scale, tenure=[ours],
                             **dict.fromkeys(BEST_PEER_CANDIDATES, [theirs]))
                   for workload, large in zip(CORE, (20, 28, 35, 20, 20, 20))
                   for scale, ours, theirs in ((1, 2, 1), (10, large, 14))]
        self.assertEqual(verdict("tenfold", results), ["1.25 (splay)", "**missed**"])

    def test_tenfold_takes_the_best_peer_at_each_scale(self):
        results = [result_of(CORE[0], parts.TENFOLD, scale=1, tenure=[1], g1=[3], boehm=[2]),
                   result_of(CORE[0], parts.TENFOLD, scale=10, tenure=[12], g1=[30], boehm=[90])]
        self.assertEqual(verdict("tenfold", results), ["0.80", "met, partly measured"])

    def test_the_larger_dump_is_judged(self):
        commands = [Timing("leaks TENTH", MB, [Run(1, 1, 0)], [Run(2, 2, 0)]),
                    Timing("leaks DUMP", 1000 * MB, [Run(2, 2, 600 * MB)], [Run(0.5, 1, 0)])]
        self.assertEqual(verdict("MB/s", dump=commands), ["500.00", "met"])
        self.assertEqual(verdict("private memory", dump=commands), ["0.60", "**missed**"])
        self.assertEqual(verdict("second question", dump=commands), ["0.50", "met"])
