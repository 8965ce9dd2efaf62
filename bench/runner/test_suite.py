import contextlib
import io
import tempfile
import unittest
from dataclasses import replace
from pathlib import Path
from unittest import mock

from . import parts
from .collectors import BOEHM, SHENANDOAH_COMPACT, TENURE, HotSpot, Native, Tenure
from .jdk import Jdk
from .record import Record
from .sample import Failure, Sample
from .suite import Suite
from .workloads import CORE

# Takes WORKLOAD --threads N --heap-mib N [--scale N]. It has 4 MiB live and takes a second per MiB.
PROGRAM = ('echo "checksum ${7:-1} live_bytes 4194304 seconds ${5:-1} cpu_seconds 1" '
           "stall_count 0 stall_p99 0 stall_longest 0 noise_count 0 noise_p99 0 noise_longest 0")


class SuiteTest(unittest.TestCase):
    def run_part(self, part, peer_script=PROGRAM, peer_name=BOEHM, hotspot_mib=0, **changes):
        """Returns the record as it was saved."""
        with tempfile.TemporaryDirectory() as folder, contextlib.redirect_stderr(io.StringIO()):
            tenure, peer, java, file = (Path(folder, name) for name in (TENURE, BOEHM, "java", "saved.json"))
            sizing = f"echo checksum 1 live_bytes {hotspot_mib << 20}"
            for program, script in ((tenure, PROGRAM), (peer, peer_script), (java, sizing)):
                program.write_text(f"#!/bin/sh\n{script}\n")
                program.chmod(0o700)
            sizer = HotSpot("serial", Jdk(java, 25, "", Path(folder))) if hotspot_mib else None
            suite = Suite(Tenure(TENURE, tenure), [Native(peer_name, peer)], 2, Record(), file, sizer)
            with contextlib.suppress(KeyboardInterrupt):
                suite.run(replace(part, workloads=CORE[:1], **changes))
            return Record.load(file)

    def test_the_larger_live_size_decides_the_heap(self):
        for hotspot_mib, heap_mib in ((2, 12), (6, 18)):
            [result] = self.run_part(parts.CORE, hotspot_mib=hotspot_mib, rounds=1).results
            self.assertEqual((result.hotspot_live_bytes >> 20, result.heap_mib), (hotspot_mib, heap_mib))

    def test_a_peer_that_is_there_for_its_stalls_runs_once(self):
        [result] = self.run_part(parts.CORE, peer_name=SHENANDOAH_COMPACT, rounds=2).results
        self.assertEqual([len(result.samples(name)) for name in (TENURE, SHENANDOAH_COMPACT)], [2, 1])
        self.assertIsNone(result.ratio(SHENANDOAH_COMPACT))

    def test_tenfold_runs_tenure_and_its_peers_in_ten_times_the_heap(self):
        small, large = self.run_part(parts.TENFOLD, rounds=2).results
        self.assertEqual([sample.seconds for sample in small.samples(TENURE)], [12, 12])
        self.assertEqual([sample.seconds for sample in large.samples(TENURE)], [120, 120])
        self.assertEqual([sample.seconds for sample in large.samples(BOEHM)], [120, 120])

    def test_the_sweep_goes_on_after_a_peer_runs_out_of_memory(self):
        record = self.run_part(parts.SWEEP, f'[ "$5" -ge 8 ] || exit 3; {PROGRAM}')
        self.assertEqual([(result.heap_mib, result.failure(BOEHM)) for result in record.results],
                         [(6, Failure.OUT_OF_MEMORY), (8, None), (12, None), (24, None)])
        self.assertEqual(record.faults(), [])

    def test_a_peer_that_disagrees_with_tenure_is_a_fault(self):
        record = self.run_part(parts.CORE, PROGRAM.replace("${7:-1}", "2"))
        self.assertEqual(record.faults(), ["boehm on trees in 12 MiB: wrong checksum."])

    def test_an_interrupted_run_leaves_its_samples(self):
        sample = Sample(1, 1)
        with mock.patch("runner.suite.read_sample", side_effect=[sample, KeyboardInterrupt]):
            [result] = self.run_part(parts.CORE).results
        self.assertEqual(result.outcomes, {TENURE: [sample]})

    def test_a_heap_larger_than_the_machine_is_skipped(self):
        record = self.run_part(parts.TENFOLD, scales=(1, 1 << 40))
        self.assertEqual([result.scale for result in record.results], [1])
        self.assertIn("too little memory", record.setup[0])
