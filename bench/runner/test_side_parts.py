import contextlib
import io

from . import everyday, lox
from .errors import BenchmarkError, Unavailable
from .everyday import COMPILING, Operation, Times
from .side_part import Tools
from .test_service import FolderTest
from .test_targets import verdict


def cells(table):
    return [[cell.strip() for cell in line.split("|")[1:-1]] for line in table.splitlines()[2:]]


def operation(name, *rounds):
    return Operation(name, [Times(*times) for times in rounds])


class SidePartTest(FolderTest):
    def measure(self, part, rounds, programs):
        for name, text in programs.items():
            (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
            self.script(name, text)
        with contextlib.redirect_stderr(io.StringIO()):
            return part.measure(Tools(self.folder), rounds)


class EverydayTest(SidePartTest):
    def run_with(self, timing):
        """The compiler logs its source, and works a little so that its CPU time is not zero."""
        compiler = self.script("c++", f'basename "$2" >> {self.folder}/log; seq 99999 > "$4"')
        (self.folder / "bench/compile").mkdir(parents=True, exist_ok=True)
        (self.folder / "bench/compile/command.txt").write_text(f"{compiler}\n-c\n")
        program = f"if [ \"$1\" = --list ]; then printf 'make, small\\nC: new\\n'; else {timing}; fi"
        return self.measure(everyday.PART, 2, {"bench/everyday/bench-everyday": program})

    def test_times_each_listed_operation_and_alternates_the_compilations(self):
        *timed, compiling = self.run_with("echo twin_ns 14.5 tenure_ns ${#1}")
        self.assertEqual(timed, [operation("make, small", (11, 14.5), (11, 14.5)),
                                 operation("C: new", (6, 14.5), (6, 14.5))])
        self.assertEqual((compiling.name, len(compiling.rounds)), (COMPILING, 2))
        self.assertEqual((self.folder / "log").read_text().split(),
                         ["tenure.cpp", "twin.cpp", "twin.cpp", "tenure.cpp"])

    def test_an_operation_that_fails_or_gives_no_time_is_named(self):
        for timing in ("exit 1", "echo tenure_ns 3", "echo tenure_ns 0 twin_ns 1"):
            with self.assertRaisesRegex(BenchmarkError, "'make, small'"):
                self.run_with(timing)

    def test_the_worst_comes_first_and_compiling_stays_out_of_the_mean(self):
        rows = [operation("fast", (1, 8), (2, 8), (1, 9)), operation("slow", (10, 5)),
                operation(COMPILING, (9e8, 3e8))]
        operations, compiling = everyday.PART.render(rows).split("\n\n")
        self.assertEqual(cells(operations), [["slow", "10.0", "5.0", "0.50 (0.50-0.50)"],
                                             ["fast", "1.0", "8.0", "8.00 (4.00-9.00)"],
                                             ["**geometric mean**", "", "", "**2.00**"]])
        self.assertEqual(cells(compiling), [[COMPILING, "900.0", "300.0", "0.33 (0.33-0.33)"]])
        self.assertEqual(verdict("twin's time", everyday=rows), ["2.00", "met"])
        self.assertEqual(verdict("compile", everyday=rows), ["3.00", "**missed**"])

    def test_an_operation_may_take_twice_its_twin_or_two_nanoseconds_more(self):
        rows = [operation("tiny", (2.5, 0.5)), operation("double", (20, 10)), operation("slow", (25, 10))]
        self.assertEqual(verdict("2 ns", everyday=rows), ["1.25 (slow)", "**missed**"])

    def test_a_long_list_of_misses_is_cut_short(self):
        rows = [operation(str(time), (time, 10)) for time in range(30, 38)]
        self.assertRegex(verdict("2 ns", everyday=rows)[0], r"^1.85 \(37\), .* \(32\) and 2 more$")


class LoxTest(SidePartTest):
    TENURE, BOEHM = "bench/lox/bench-lox-tenure", "bench/lox/bench-lox-boehm"

    def test_runs_every_script_on_both(self):
        scripts = self.measure(lox.PART, 2, {self.TENURE: 'echo "$1"; echo peak_rss_bytes 1',
                                             self.BOEHM: 'echo "$1"; echo peak_rss_bytes 2'})
        self.assertIn("trees", [script.name for script in scripts])
        for script in scripts:
            self.assertEqual([run.peak_rss_bytes for run in script.tenure + script.boehm], [1, 1, 2, 2])

    def test_different_output_is_an_error(self):
        with self.assertRaisesRegex(BenchmarkError, "on Tenure:\n7\nand this on Boehm's collector:\n8"):
            self.measure(lox.PART, 1, {self.TENURE: "echo 7; echo peak_rss_bytes 1",
                                       self.BOEHM: "echo 8; echo peak_rss_bytes 1"})

    def test_it_is_skipped_without_boehm(self):
        with self.assertRaisesRegex(Unavailable, "libgc-dev"):
            self.measure(lox.PART, 1, {self.TENURE: "true"})

    def test_a_row_has_time_cpu_time_and_memory(self):
        script = lox.Script("trees", [lox.Run(1, 1.5, 8 << 20)], [lox.Run(3, 4, 5 << 20)])
        self.assertEqual(cells(lox.PART.render([script]))[0],
                         ["trees", "1.00", "1.50", "8", "3.00", "4.00", "5", "3.00 (3.00-3.00)"])
