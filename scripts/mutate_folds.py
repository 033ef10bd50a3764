#!/usr/bin/env python3
"""Runs cargo-mutants on a sample of the folds and patterns of arith, scf and cf.

The only tests are the kit's checks in fuzz/kit/tests/canonicalize.rs. The sample is the first
mutants that compile, in the order of the SHA-256 of their names.
The checkout is edited in place.
"""

import argparse
import hashlib
import os
import subprocess
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
OUTPUT = ROOT / "target"
FOLDERS = ["arith/fold", "arith/patterns", "scf/patterns", "cf/patterns"]
CARGO_MUTANTS = ["cargo", "mutants", "--package=regionir-dialects"] + [
    f"--file=dialects/standard/src/{folder}/*.rs" for folder in FOLDERS
]
PROFILE = "--profile=mutants"
TEST_PACKAGE = "regionir-testkit"
TEST = "--test=canonicalize"
# The exit codes with which cargo-mutants says that all mutants were caught, or that some were
# missed or timed out.
FINISHED = (0, 2, 3)


def shuffled_mutants() -> list[str]:
    names = subprocess.check_output([*CARGO_MUTANTS, "--list"], cwd=ROOT, text=True).splitlines()
    return sorted(names, key=lambda name: hashlib.sha256(name.encode()).digest())


def exact_pattern(name: str) -> str:
    """A regular expression for `name`. `re.escape` is for Python's syntax, and not for Rust's."""
    return "^" + "".join(c if c.isalnum() else f"\\x{ord(c):02x}" for c in name) + "$"


def run(names: list[str], timeout: int) -> dict[str, list[str]]:
    """Tests these mutants. Returns the names of those that compile, by outcome."""
    command = [*CARGO_MUTANTS, "--in-place", "--baseline=skip", PROFILE, f"--output={OUTPUT}"]
    command += [f"--test-package={TEST_PACKAGE}", f"--cargo-arg={TEST}", f"--timeout={timeout}"]
    command += [f"--re={exact_pattern(name)}" for name in names]
    if subprocess.run(command, cwd=ROOT, check=False).returncode not in FINISHED:
        raise SystemExit("cargo-mutants failed")
    return {
        outcome: (OUTPUT / "mutants.out" / f"{outcome}.txt").read_text().splitlines()
        for outcome in ("caught", "timeout", "missed")
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sample", type=int, default=150, help="how many mutants to test")
    parser.add_argument("--timeout", type=int, default=600, help="the seconds for each mutant")
    arguments = parser.parse_args()

    os.environ.update(PROPTEST_CASES="1000", PROPTEST_DISABLE_FAILURE_PERSISTENCE="1")
    # cargo-mutants would look for the test in the mutated package, so this checks the baseline.
    baseline = ["cargo", "test", PROFILE, f"--package={TEST_PACKAGE}", TEST]
    subprocess.run(baseline, cwd=ROOT, check=True)

    untried = shuffled_mutants()
    outcomes: dict[str, list[str]] = {}
    while untried and (missing := arguments.sample - sum(map(len, outcomes.values()))):
        for outcome, names in run(untried[:missing], arguments.timeout).items():
            outcomes.setdefault(outcome, []).extend(names)
        del untried[:missing]

    print(*sorted(outcomes.get("missed", [])), sep="\n")
    print(", ".join(f"{outcome}: {len(names)}" for outcome, names in outcomes.items()))


if __name__ == "__main__":
    main()
