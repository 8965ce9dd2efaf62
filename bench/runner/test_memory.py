import unittest

from . import memory, targets
from .memory import Comparison, Use
from .record import Record
from .results import MIB


def comparison(name, tenure_mib, shared_ptr_mib):
    return Comparison(name, Use(1, tenure_mib * MIB, MIB), Use(2, shared_ptr_mib * MIB, 3 * MIB))


class MemoryTest(unittest.TestCase):
    def test_the_table_has_both_programs_figures(self):
        row = memory.PART.render([comparison("script", 20, 5)]).splitlines()[-1]
        self.assertEqual(row.replace(" ", ""), "|script|20|1|1.00|5|3|2.00|")

    def test_the_targets_judge_the_peak_and_the_creep(self):
        rows = [comparison(memory.CHURN, 36, 10), comparison(memory.LONG_CHURN, 45, 42)]
        record = Record(rows={"memory": rows})
        peak, creep = (line for line in targets.render(record).splitlines() if "`memory`" in line)
        self.assertRegex(peak, r"1\.00 \(churn\) \| +met")
        self.assertRegex(creep, r"1\.25 \| +\*\*missed")
