import tempfile
import unittest
from pathlib import Path

from . import lox, parts
from .dump import Run, Timing
from .errors import BenchmarkError
from .everyday import Operation, Times
from .examples import result_of
from .memory import Comparison, Use
from .record import Record
from .sample import Failure, Sample, Stalls
from .workloads import CORE, LONG_CHAIN

TREES, GCBENCH = CORE[:2]


class RecordTest(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.file = Path(folder.name, "samples.json")
        commands = [Timing(command, 100, [Run(1.5, 1, 50)], [Run(0.5, 1, 5)])
                    for command in ("leaks TENTH", "leaks DUMP")]
        self.record = Record(["A fact."], [
            result_of(TREES, parts.SWEEP, 1.5, tenure=[Sample(2, 3, Stalls(4, 5, 6), Stalls(7, 8, 9), 1, 2)],
                      g1=[Failure.OUT_OF_MEMORY]),
            result_of(LONG_CHAIN, parts.FEATURES, tenure=[1.25, 2])],
            {"dump": commands, "memory": [Comparison("churn", Use(1, 2, 3), Use(4, 5, 6))],
             "everyday": [Operation("make, small", [Times(3, 14.5)])],
             "lox": [lox.Script("forest", [lox.Run(1, 2, 3)], [lox.Run(4, 5, 6)])]})
        self.record.save(self.file)

    def test_loads_what_it_saved_even_after_an_editor_did(self):
        text = self.file.read_text()
        for encoding in ("utf-8", "utf-8-sig", "utf-16"):
            self.file.write_text(text, encoding, newline="\r\n")
            self.assertEqual(Record.load(self.file), self.record)

    def test_names_the_file_and_the_cause_of_bad_samples(self):
        text = self.file.read_text()
        for bad, cause in ((text[:40], "line"), ("{}", "'format'"), (text.replace("trees", "tress"), "tress"),
                           (text.replace("1.25", "0"), "0 is not a positive number"),
                           (text.replace("14.5", "-1"), "-1 is not a positive number")):
            self.file.write_text(bad)
            with self.assertRaisesRegex(BenchmarkError, f"samples.json does not hold samples.*{cause}"):
                Record.load(self.file)

    def test_saved_text_cannot_steer_a_terminal(self):
        Record(["\x1b[2J"]).save(self.file)
        self.assertEqual(Record.load(self.file).setup, ["?[2J"])

    def test_a_later_record_replaces_only_the_workloads_that_it_measured(self):
        replaced = Record(["Stale."], [result_of(TREES, tenure=[9], g1=[9])])
        earlier = Record(["Both.", "Older."], [result_of(TREES, tenure=[8]), result_of(GCBENCH, tenure=[2])])
        interrupted = Record(["Both."], [result_of(TREES, tenure=[1]), result_of(GCBENCH)])
        merged = Record.merge([self.record, replaced, earlier, interrupted])
        self.assertEqual(merged.results_of(parts.CORE), [interrupted.results[0], earlier.results[1]])
        self.assertEqual(merged.results_of(parts.SWEEP), self.record.results[:1])
        self.assertEqual(merged.rows, self.record.rows)
        self.assertEqual(merged.setup, ["A fact.", "Both.", "Older."])

    def test_a_later_record_replaces_only_the_side_parts_that_it_measured(self):
        later = {"everyday": [Operation("make, large", [Times(1, 2)])]}
        self.assertEqual(Record.merge([self.record, Record(rows=later)]).rows, {**self.record.rows, **later})
