"""Plants one bug at a time in a copy of the library, and requires the model test to find each."""

import os
import shutil
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

SOURCE = Path(__file__).resolve().parents[2]
SEEDS = ["12", "23"]


@dataclass(frozen=True)
class Bug:
    name: str
    file: str
    edits: dict[str, str]

    def planted_in(self, text: str) -> str:
        for old, new in self.edits.items():
            if text.count(old) != 1:
                sys.exit(f"Cannot plant '{self.name}': {self.file} does not have this exactly once:\n  {old}")
            text = text.replace(old, new)
        return text


PROCESSOR = "src/collect/reference_processor.cpp"
CLEAR_WEAK = "clear_references(trace, ReferenceStrength::weak, stats.weak);"
SELECT_FINALIZABLES = "select_finalizables(trace, kind);"
CLEAR_PHANTOM = "clear_references(trace, ReferenceStrength::phantom, stats.phantom);"

# In order of how much each makes the next build compile.
BUGS = [
    Bug("weak references are cleared after finalization", PROCESSOR,
        {CLEAR_WEAK: "", SELECT_FINALIZABLES: SELECT_FINALIZABLES + CLEAR_WEAK}),
    Bug("phantom references are cleared before finalization", PROCESSOR,
        {CLEAR_PHANTOM: "", SELECT_FINALIZABLES: CLEAR_PHANTOM + SELECT_FINALIZABLES}),
    Bug("the marker is not told of stores", "src/concurrent/cycle.cpp",
        {"marker_.rescan(cards);": "(void)cards;"}),
    Bug("there is no barrier on weak reads", "src/barrier/slow_paths.cpp",
        {"tenure_heap.has_dead_to_clear &&": "false &&"}),
    Bug("one Root in a hundred is skipped", "src/roots/root_table.hpp",
        {"if (is_free(entry)) continue;":
         "if (is_free(entry) || (&entry - entries.data()) % 100 == 0) continue;"}),
    Bug("there is no write barrier", "include/tenure/detail/fast_paths.h",
        {"__atomic_store_n(&tenure_heap.cards[offset >> TENURE_CARD_SHIFT], TENURE_DIRTY_CARD,":
         "(void)("}),
]


def build_and_run(tree: Path) -> subprocess.CompletedProcess[str]:
    subprocess.run(["cmake", "--build", "--preset", "test", "--target", "model-test"],
                   cwd=tree, check=True, stdout=subprocess.DEVNULL)
    return subprocess.run([tree / "build/test/tests/model-test", "seeds", *SEEDS],
                          env=os.environ | {"TENURE_OPTIONS": "-XX:-VerifyHeap"},
                          capture_output=True, text=True, check=False)


def is_caught(bug: Bug, tree: Path) -> bool:
    file = tree / bug.file
    original = file.read_text()
    file.write_text(bug.planted_in(original))
    result = build_and_run(tree)
    file.write_text(original)

    caught = "FAILED: seed" in result.stderr
    print(f"{'Caught' if caught else 'MISSED'}: {bug.name}")
    print(result.stderr.partition(" To replay it")[0], flush=True)
    return caught


def main() -> None:
    for bug in BUGS:  # a stale edit is reported before anything is built
        bug.planted_in((SOURCE / bug.file).read_text())

    with tempfile.TemporaryDirectory(prefix="tenure-teeth-") as folder:
        tree = Path(folder) / "tenure"
        shutil.copytree(SOURCE, tree, ignore=shutil.ignore_patterns(".git", "build"))
        subprocess.run(["cmake", "--preset", "test", "-DTENURE_TEST_SUITES=model", *sys.argv[1:]],
                       cwd=tree, check=True, stdout=subprocess.DEVNULL)
        if (clean := build_and_run(tree)).returncode != 0:
            sys.exit(f"The model test fails with no bug planted:\n{clean.stderr}")
        missed = [bug.name for bug in BUGS if not is_caught(bug, tree)]
    if missed:
        sys.exit(f"The model test missed: {'; '.join(missed)}")
    print(f"All {len(BUGS)} planted bugs were caught.")


if __name__ == "__main__":
    main()
