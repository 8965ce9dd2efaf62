import contextlib
import io
import tempfile
import unittest
from dataclasses import replace
from pathlib import Path
from xml.etree import ElementTree

from . import chart, collectors, parts, workloads
from .collectors import SERVICE_HOTSPOT, SHENANDOAH_COMPACT, TENURE, ZGC_COMPACT, Tenure
from .examples import first_row, result_of
from .jdk import Jdk
from .record import Record
from .sample import Failure, Sample, Stalls
from .suite import Suite
from .test_options import parse, plan
from .test_sample import LINE
from .test_targets import verdict

SMALL, MEDIUM, LARGE, ONE_CORE, BUSY_CORES = workloads.SERVICE


def run(seconds=1, p99_ms=0.5, longest_ms=2, noise_ms=1):
    return Sample(seconds, 1 << 20, Stalls(200, p99_ms / 1000, longest_ms / 1000),
                  Stalls(3, noise_ms / 1000, noise_ms / 1000), cpu_seconds=1.5)


def service(workload, ours, theirs=run()):
    return result_of(workload, parts.SERVICE, tenure=[ours], **dict.fromkeys(SERVICE_HOTSPOT, [theirs]))


class FolderTest(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def script(self, name, text):
        program = self.folder / name
        program.write_text(f"#!/bin/sh\n{text}\n")
        program.chmod(0o700)
        return program


class ServiceOptionsTest(unittest.TestCase):
    def test_the_smallest_size_also_runs_on_one_core_and_on_all(self):
        self.assertEqual(plan("--parts service --live-mib 64 16 64"),
                         {"service": ["service-16", "service-64", "service-16-one-core", "service-16-busy"]})
        self.assertEqual(list(plan("--workloads service")), ["service"])

    def test_refuses_a_size_of_nothing(self):
        with self.assertRaises(SystemExit), contextlib.redirect_stderr(io.StringIO()):
            parse("--live-mib 0")

    def test_variants_can_be_chosen(self):
        self.assertEqual(plan("--parts service --variants main"),
                         {"service": ["service-256", "service-1024", "service-2048"]})
        self.assertEqual(plan("--parts service --variants busy --live-mib 64"),
                         {"service": ["service-64-busy"]})

    def test_shenandoah_runs_wherever_stalls_are_reported(self):
        self.assertEqual([part.name for part in parse("").parts if SHENANDOAH_COMPACT in part.peers],
                         ["core", "shapes", "service"])


class ServiceRunTest(FolderTest):
    def peers(self, java_script):
        jdk = Jdk(self.script("java", java_script), 25, "", self.folder)
        return collectors.find_peers([ZGC_COMPACT, SHENANDOAH_COMPACT], self.folder, jdk)

    def test_a_jdk_without_shenandoah_skips_it(self):
        found, skipped = self.peers('case "$*" in *Shenandoah*) exit 1;; esac')
        self.assertEqual([peer.name for peer in found], [ZGC_COMPACT])
        self.assertEqual(skipped, ["Skipped shenandoah-compact: it needs a JDK that was built with it."])

    def test_hotspot_touches_its_heap(self):
        g1 = collectors.HotSpot("g1", Jdk(Path("java"), 25, "", self.folder))
        for workload in (SMALL, workloads.CORE[0]):
            self.assertIn("-XX:+AlwaysPreTouch", g1.command(workload, 768, 2))

    def test_only_the_busy_variant_has_more_than_one_thread(self):
        self.assertEqual([" ".join(workload.arguments(4)) for workload in (LARGE, ONE_CORE, BUSY_CORES)],
                         ["service --threads 1 --live-mib 2048", "service --threads 1 --live-mib 256",
                          "service --threads 4 --live-mib 256"])

    def test_holds_to_one_core_checks_the_checksum_and_saves_the_stalls(self):
        # The time is the number of cores. The sizing run serves no requests, so its checksum differs.
        text = ('case "$*" in *--live-size) echo checksum 0 live_bytes 4194304; exit;; esac\n'
                f'echo {LINE.replace("1.5", "$(nproc)")}')
        peer = collectors.Native("boehm", self.script("boehm", text.replace("checksum 7", "checksum 8")))
        file = self.folder / "samples.json"
        suite = Suite(Tenure(TENURE, self.script(TENURE, text)), [peer], 2, Record(), file)
        with contextlib.redirect_stderr(io.StringIO()):
            suite.run(replace(parts.SERVICE, workloads=[ONE_CORE], peers=["boehm"], rounds=1))
        [result] = Record.load(file).results
        [sample] = result.samples(TENURE)
        self.assertEqual((result.workload, result.heap_mib), (ONE_CORE, 12))
        self.assertEqual((sample.seconds, sample.stalls.count, sample.noise.count), (1, 9, 1))
        self.assertEqual(result.failure("boehm"), Failure.WRONG_CHECKSUM)


class ServiceReportTest(unittest.TestCase):
    def test_a_row_has_time_stalls_and_noise(self):
        self.assertEqual(first_row(ZGC_COMPACT, service(SMALL, run(), run(3, 40, 900))),
                         ["3.00", "3.00 (3.00-3.00)", "1.50", "200", "40", "900", "3", "1", "1", "1"])

    def test_a_peer_that_failed_keeps_its_row(self):
        self.assertEqual(first_row(ZGC_COMPACT, service(SMALL, run(), Failure.OUT_OF_TIME))[0], "timed out")

    def test_targets_are_judged_at_each_size_and_not_on_the_variants(self):
        results = [service(SMALL, run()), service(MEDIUM, run(longest_ms=12, noise_ms=8)),
                   service(LARGE, run(2, p99_ms=3)), service(ONE_CORE, run(9, 99, 99))]
        self.assertEqual(verdict("p99 stall", results), ["3.00 (service-2048)", "**missed**"])
        self.assertEqual(verdict("longest stall", results), ["4.00 (service-1024)", "met"])
        self.assertEqual(verdict("fastest peer", results), ["0.50 (service-2048)", "**missed**"])

    def test_other_sizes_do_not_stand_in_for_those_of_the_target(self):
        results = [service(workload, run()) for workload in workloads.services([8, 16, 32])]
        self.assertEqual(verdict("p99 stall", results)[1], "met, partly measured")

    def test_the_chart_has_a_point_per_size_even_without_stalls(self):
        results = [service(workload, run(p99_ms=0, longest_ms=0)) for workload in workloads.SERVICE]
        svg = ElementTree.fromstring(chart.render_stalls(results))
        self.assertEqual([shape.get("d").count(",") for shape in svg[-2] if shape.get("fill") == "none"],
                         [3] * 4)
        self.assertNotIn("serial-compact", list(svg.itertext()))
