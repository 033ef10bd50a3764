"""Finds, runs and times the commands that the benchmarks compare."""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent
LLVM = Path(os.environ.get("LLVM_PREFIX", "/usr/lib/llvm-22"))
ROUNDS = 3

Command = Sequence[str | Path]


def output(*command: str | Path, cwd: Path = ROOT) -> str:
    return subprocess.run(command, cwd=cwd, check=True, stdout=subprocess.PIPE, text=True).stdout


@cache
def measures(*command: Path) -> dict[str, float]:
    """Runs a benchmark that prints one `name value` line for each measure."""
    return {name: float(value) for name, value in map(str.split, output(*command).splitlines())}


@cache
def build(name: str) -> Path:
    """Builds one of our commands or benchmarks, each in its own profile."""
    print(f"building {name}", file=sys.stderr)
    if name.startswith("regionir-"):
        target = f"--release -p regionir-opt --bin {name}"
    else:
        target = f"--profile bench -p regionir-benches --bench {name}"
    report = output("cargo", "build", "-q", "--message-format=json", *target.split())
    built = [item for item in map(json.loads, report.splitlines()) if item.get("executable")]
    return next(Path(item["executable"]) for item in built if item["target"]["name"] == name)


class Setup(NamedTuple):
    """What every table is measured with."""

    scratch: Path
    ready_binaries: Path | None

    def executable(self, name: str) -> Path:
        """One of our commands or benchmarks. Cargo builds it unless it is ready."""
        if self.ready_binaries and (self.ready_binaries / name).is_file():
            return self.ready_binaries / name
        return build(name)

    @property
    def peer_result(self) -> Path:
        return self.scratch / "peer.out"

    @property
    def our_result(self) -> Path:
        return self.scratch / "our.out"


class Cost(NamedTuple):
    milliseconds: float
    peak_kib: int
    stdout: str
    stderr: str


def run_timed(*command: str | Path) -> Cost:
    """Runs a whole process, and exits with its messages if it fails."""
    with tempfile.NamedTemporaryFile("r") as peak:
        start = time.perf_counter()
        # A child's own peak would start from this script's, so GNU time stands between them.
        done = subprocess.run(
            ["/usr/bin/time", "-f", "%M", "-o", peak.name, *command], capture_output=True, text=True
        )
        elapsed = time.perf_counter() - start
        if done.returncode != 0:
            sys.exit(f"{' '.join(map(str, command))} failed:\n{done.stderr[:2000]}")
        return Cost(elapsed * 1e3, int(peak.read()), done.stdout, done.stderr)


def take_turns(*commands: Command, rounds: int = ROUNDS) -> list[list[Cost]]:
    """The runs of each command. Turns spread any change in the machine's speed over all of them."""
    turns = [[run_timed(*command) for command in commands] for _ in range(rounds)]
    return [list(runs) for runs in zip(*turns, strict=True)]


def best_of(*commands: Command, rounds: int = ROUNDS) -> list[Cost]:
    """The fastest run of each command."""
    return [min(runs) for runs in take_turns(*commands, rounds=rounds)]


def pipeline_flags(passes: str) -> list[str]:
    """What makes an opt tool run `passes` on the module."""
    return [f"--pass-pipeline=builtin.module({passes})"] if passes else []


def count_lines(path: Path) -> int:
    return path.read_bytes().rstrip().count(b"\n")
