import tempfile
import unittest
from pathlib import Path

from . import gc_log
from .dump import MB, Run, Timing, render


class DumpReportTest(unittest.TestCase):
    def test_reports_median_speed_worst_memory_and_scaling_by_round(self):
        report = render([
            Timing("leaks TENTH", 100 * MB, [Run(seconds, 1, 50 * MB) for seconds in (0.5, 0.4, 1)], []),
            Timing("leaks DUMP", 1000 * MB, [Run(5, 4, 700 * MB), Run(4.8, 4, 800 * MB), Run(9, 4, 0)],
                   [Run(0.25, 1, 0)])])
        self.assertRegex(report, r"DUMP` +\| +1000 \| +5.00 \| +4.00 \| +200 \| +800 \| +80% \| +0.25")
        self.assertIn("take 10.00 (9.00-12.00) times", report)

    def test_writes_logs_of_the_size_asked_for(self):
        file = Path(self.enterContext(tempfile.TemporaryDirectory()), "gc.log")
        for is_detailed in (False, True):
            gc_log.write(file, 50_000, is_detailed)
            self.assertAlmostEqual(file.stat().st_size, 51_000, delta=1_000)
            self.assertEqual("Eden regions" in file.read_text(), is_detailed)
