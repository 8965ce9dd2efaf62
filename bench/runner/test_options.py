import contextlib
import io
import unittest

from . import options
from .collectors import PEER_NAMES


def parse(line):
    return options.parse(["--build", "build", *line.split()])


def plan(line):
    return {part.name: [workload.label for workload in part.workloads] for part in parse(line).parts}


class OptionsTest(unittest.TestCase):
    def test_everything_runs_by_default(self):
        self.assertEqual(list(plan("")), ["core", "features", "shapes", "sweep", "tenfold", "service"])
        self.assertEqual([part.name for part in parse("").side_parts], ["everyday", "lox", "memory", "dump"])

    def test_a_side_part_runs_alone_for_its_own_rounds_or_those_given(self):
        for line, rounds in (("--parts everyday", 5), ("--parts everyday --repeats 2", 2)):
            self.assertEqual([(part.name, part.rounds) for part in parse(line).side_parts],
                             [("everyday", rounds)])
            self.assertEqual(plan(line), {})

    def test_named_workloads_are_swept_only_on_request(self):
        self.assertEqual(plan("--workloads trees queue"), {"core": ["trees"], "shapes": ["queue"]})
        self.assertEqual(plan("--workloads graph --parts sweep"), {"sweep": ["graph"]})
        self.assertEqual(parse("--workloads trees").side_parts, [])

    def test_the_sweep_takes_compact_headers_where_the_jdk_has_them(self):
        [sweep] = parse("--parts sweep").parts
        self.assertEqual(sweep.peers_among(PEER_NAMES),
                         ["serial-compact", "parallel-compact", "g1-compact", "boehm"])
        self.assertEqual(sweep.peers_among(["serial", "g1", "zgc"]), ["serial", "g1"])
        [sweep] = parse("--parts sweep --peers g1 g1-compact").parts
        self.assertEqual(sweep.peers_among(PEER_NAMES), ["g1", "g1-compact"])

    def test_refuses_what_would_measure_nothing(self):
        for line in ("--parts sweep --workloads full", "--repeats 0", "--heap-factor nan"):
            with self.assertRaises(SystemExit), contextlib.redirect_stderr(io.StringIO()):
                parse(line)
