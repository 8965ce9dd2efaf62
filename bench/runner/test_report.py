import unittest

from . import parts
from .examples import first_row, result_of
from .record import Record
from .report import render
from .results import Ratio
from .sample import Failure, Sample, Stalls
from .workloads import CORE, FULL, LONG_CHAIN, SHORT_CHAIN

FIRST, SECOND = CORE[:2]


class ReportTest(unittest.TestCase):
    def test_ratios_pair_runs_of_the_same_round(self) -> None:
        result = result_of(FIRST, tenure=[1, 2, 4], g1=[3, 8, 4])
        self.assertEqual(result.ratio("g1"), Ratio(median=3, low=1, high=4))

    def test_best_peer_is_chosen_per_workload_and_is_never_zgc(self) -> None:
        results = (result_of(FIRST, tenure=[1], g1=[2], boehm=[9], zgc=[1]),
                   result_of(SECOND, tenure=[1], g1=[9], boehm=[8]))
        self.assertEqual(first_row("which is", *results), ["g1", "boehm", ""])
        self.assertEqual(first_row("**best peer**", *results)[-1], "**4.00**")

    def test_the_c_path_and_shared_ptr_have_ratios_but_are_never_the_best_peer(self) -> None:
        result = result_of(FIRST, **{"tenure": [2], "tenure-c": [3], "shared_ptr": [1], "g1": [8]})
        self.assertEqual(first_row("tenure-c", result)[0], "1.50 (1.50-1.50)")
        self.assertEqual(first_row("shared_ptr", result)[0], "0.50 (0.50-0.50)")
        self.assertEqual(result.best_peer(), "g1")

    def test_only_core_workloads_enter_the_mean(self) -> None:
        results = (result_of(FIRST, tenure=[1], g1=[2]),
                   result_of(FULL, parts.FEATURES, tenure=[1], g1=[50]))
        self.assertEqual(first_row("g1", *results)[-1], "**2.00**")

    def test_a_peer_out_of_memory_is_shown_and_left_out_of_its_mean(self) -> None:
        results = (result_of(FIRST, tenure=[1, 1], boehm=[2, 2]),
                   result_of(SECOND, tenure=[1, 1], boehm=[5, Failure.OUT_OF_MEMORY]))
        self.assertEqual(first_row("boehm", *results)[1:], ["out of memory", "**2.00** (1 of 2)"])
        self.assertEqual(results[1].faults(), [])

    def test_tenure_out_of_memory_and_a_wrong_checksum_are_faults(self) -> None:
        result = result_of(FIRST, tenure=[Failure.OUT_OF_MEMORY], g1=[Failure.WRONG_CHECKSUM])
        self.assertEqual(len(result.faults()), 2)

    def test_ephemerons_compare_the_long_chain_with_the_short(self) -> None:
        results = [result_of(LONG_CHAIN, parts.FEATURES, tenure=[12]),
                   result_of(SHORT_CHAIN, parts.FEATURES, tenure=[1])]
        self.assertIn("takes 12.00 (12.00-12.00) times", render(Record(results=results)))

    def test_a_round_cut_short_is_left_out_of_the_ratio(self) -> None:
        self.assertEqual(result_of(FIRST, tenure=[1, 9], g1=[2]).ratio("g1"), Ratio(2, 2, 2))

    def test_stalls_show_the_percentile_the_longest_and_the_count(self) -> None:
        result = result_of(FIRST, tenure=[Sample(1, 1, Stalls(140, 0.0042, 0.1234))], boehm=[1])
        report = render(Record(results=[result]))
        self.assertRegex(report, r"tenure +\| 4.2 / 123 \(140\) \|\n\| boehm +\| +none")
