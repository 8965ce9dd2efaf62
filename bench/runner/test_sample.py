import unittest

from .process import Finished
from .sample import Failure, Sample, Stalls, read_sample

TIMES = "checksum 7 seconds 1.5 cpu_seconds 3"
LINE = (f"{TIMES} stall_count 9 stall_p99 2.0E-4 stall_longest 5e-03 "
        "noise_count 1 noise_p99 0.001 noise_longest 0.001")
SAMPLE = Sample(1.5, 4096, Stalls(9, 0.0002, 0.005), Stalls(1, 0.001, 0.001), cpu_seconds=3)


def read(output: str, status: int = 0, wants_stalls: bool = True) -> Sample | Failure:
    return read_sample(Finished(status, output, peak_rss_bytes=4096), "7", wants_stalls)


class SampleTest(unittest.TestCase):
    def test_reads_the_line_of_figures(self) -> None:
        self.assertEqual(read(f"{LINE}\n"), SAMPLE)
        self.assertEqual(read(f"{TIMES} allocated_bytes 64\n", wants_stalls=False),
                         Sample(1.5, 4096, cpu_seconds=3, allocated_bytes=64))

    def test_passes_over_a_log(self) -> None:
        log = "[0.0s][info][gc] Using G1\n[0.1s][info][gc] GC(0) Pause Young 14M->9M(290M) 250.000ms\n"
        self.assertEqual(read(f"{log}{LINE}\n{log}"), SAMPLE)

    def test_a_run_without_stalls_must_say_so(self) -> None:
        self.assertEqual(read(TIMES), Failure.CRASHED)

    def test_tells_failures_apart(self) -> None:
        self.assertEqual(read(LINE.replace("checksum 7", "checksum 8")), Failure.WRONG_CHECKSUM)
        self.assertEqual(read("", status=3), Failure.OUT_OF_MEMORY)
        self.assertEqual(read(LINE, status=-11), Failure.CRASHED)
        self.assertEqual(read(LINE.replace("1.5", "soon")), Failure.CRASHED)
        self.assertEqual(read_sample(Finished(-9, "", 0, timed_out=True), "7", True), Failure.OUT_OF_TIME)
