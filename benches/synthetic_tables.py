"""The tables on generated inputs: the API, single passes, growth, transactions and small jobs."""

import json
import os
import re
import shutil
import subprocess
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple

from commands import (
    HERE,
    LLVM,
    ROOT,
    Command,
    Cost,
    Setup,
    best_of,
    count_lines,
    measures,
    output,
    pipeline_flags,
    take_turns,
)
from page import comparison, figure, heading, row
from real_inputs import python_with

CORE = {
    "build": "build",
    "walk": "walk",
    "verify": "verify",
    "clone": "clone",
    "print": "print",
    "parse": "parse",
    "rewrite": "replace and erase",
    "erase": "erase a module",
    "bytes": "heap bytes",
}
SMALL = {
    "context": "make and drop a `Context` with the standard dialects",
    "ir": "make and drop an `Ir`",
    "function": "parse, canonicalize and print a function of four ops",
}


class Job(NamedTuple):
    """A shape of benches/growth, its size, and a pipeline for the module."""

    shape: str
    size: int
    passes: str = ""

    def label(self) -> str:
        names = re.sub(r"func\.func\(|\)", "", self.passes).replace(",", ", ")
        return f"{names or 'round trip'} (`{self.shape}` {self.size:,})"


ON_LOOPS = [
    "cse",
    "canonicalize",
    "loop-invariant-code-motion",
    "sccp",
    "inline",
    "convert-scf-to-cf",
]
PASS_JOBS = [
    *(Job("loops", 100_000, name) for name in ON_LOOPS),
    Job("loops", 10_000, "remove-dead-values"),
]
UNUSED_RESULTS = "func.func(tf-remove-unused-while-results)"
TO_ISLANDS = "func.func(tf-functional-to-executor-conversion),tf-executor-break-up-islands"
TENSORFLOW_JOBS = [
    Job("tf_clusters", 10_000, "tf-device-cluster-outlining"),
    Job("tf_while", 50_000, UNUSED_RESULTS),
    Job("tf_while", 50_000, "tf-region-control-flow-to-functional"),
    Job("tf_variables", 50_000, TO_ISLANDS),
]
GROWTH_JOBS = [
    Job("loops", 30_000, "remove-dead-values"),
    Job("loops", 30_000, "sccp,inline,canonicalize,cse,symbol-dce"),
    Job("wide", 20_000, "remove-dead-values"),
    Job("wide", 20_000, "canonicalize"),
    Job("far", 30_000, "cse,canonicalize"),
    Job("blocks", 10_000, "sccp,cse,canonicalize"),
    Job("tf_clusters", 10_000, "tf-device-cluster-outlining"),
    Job("tf_while", 20_000, UNUSED_RESULTS),
    Job("tf_variables", 20_000, TO_ISLANDS),
]

# Prints TensorFlow's best time, after its start-up, and whether our output means the same.
TIME_TENSORFLOW = """
import sys, time
from tensorflow.python.pywrap_mlir import experimental_run_pass_pipeline as run
source, ours = (open(path).read() for path in sys.argv[1:3])
times = []
while len(times) < 3 and sum(times) < 10:
    start = time.perf_counter()
    theirs = run(source, sys.argv[3], False)
    times.append(time.perf_counter() - start)
print(min(times), run(ours, "strip-debuginfo", False) == run(theirs, "strip-debuginfo", False))
"""


@cache
def source(setup: Setup, shape: str, size: int) -> Path:
    path = setup.scratch / f"{shape}-{size}.mlir"
    command: Command = [setup.executable("growth"), "--write", shape, str(size)]
    with path.open("w") as file:
        subprocess.run(command, stdout=file, check=True)
    return path


def opt_command(setup: Setup, tool: Path, job: Job, result: Path) -> Command:
    return [tool, *pipeline_flags(job.passes), source(setup, job.shape, job.size), "-o", result]


def run_ours(setup: Setup, job: Job) -> Cost:
    [cost] = best_of(opt_command(setup, setup.executable("regionir-opt"), job, setup.our_result))
    return cost


def build_mlir_benchmark(setup: Setup) -> Path:
    flags = ["-O3", "-DNDEBUG", "-std=c++17", "-w", f"-I{LLVM}/include", f"-L{LLVM}/lib"]
    libraries = ["-lMLIR", "-lLLVM-22", f"-Wl,-rpath,{LLVM}/lib"]
    output("g++", *flags, HERE / "peers/mlir.cpp", *libraries, "-o", setup.scratch / "mlir")
    return setup.scratch / "mlir"


@cache
def clean_build(setup: Setup, name: str) -> tuple[float, float]:
    """Builds an empty crate that depends on `name`: the seconds of the clock and of processors."""
    crate = setup.scratch / f"on-{name}"
    (crate / "src").mkdir(parents=True)
    (crate / "src/main.rs").write_text(f"use {name} as _;\nfn main() {{}}\n")
    wanted = {"pliron": '"=0.20.0"', "regionir": f"{{ path = {json.dumps(str(ROOT))} }}"}[name]
    (crate / "Cargo.toml").write_text(
        f'[package]\nname = "user"\nedition = "2024"\n[workspace]\n'
        f'[dependencies]\nlibc = "0.2"\n{name} = {wanted}\n'
    )
    output("cargo", "fetch", "-q", cwd=crate)
    before = os.times()
    output("cargo", "build", "-q", "--release", "--target-dir", "target", cwd=crate)
    *_, user, system, elapsed = (end - start for start, end in zip(before, os.times(), strict=True))
    return elapsed, user + system


def build_pliron_benchmark(setup: Setup) -> Path:
    clean_build(setup, "pliron")
    crate = setup.scratch / "on-pliron"
    shutil.copyfile(HERE / "peers/pliron.rs", crate / "src/main.rs")
    output("cargo", "build", "-q", "--release", "--target-dir", "target", cwd=crate)
    return crate / "target/release/user"


def core(setup: Setup) -> Iterator[str]:
    yield heading("Work", "MLIR 22", "regionir", "Ratio", "pliron 0.20", "Ratio to pliron")
    binaries = [
        build_mlir_benchmark(setup),
        setup.executable("core"),
        build_pliron_benchmark(setup),
    ]
    mlir, ours, pliron = map(measures, binaries)
    for name, label in CORE.items():
        against_pliron = [figure(pliron[name]), figure(pliron[name] / ours[name])]
        yield row(label, *comparison(mlir[name], ours[name]), *against_pliron)


def build(setup: Setup) -> Iterator[str]:
    yield heading("Seconds", "pliron 0.20", "regionir", "Ratio")
    labels = ["by the clock", "of processors"]
    pliron, ours = clean_build(setup, "pliron"), clean_build(setup, "regionir")
    for label, peer_seconds, our_seconds in zip(labels, pliron, ours, strict=True):
        yield row(label, *comparison(peer_seconds, our_seconds))


def pass_milliseconds(cost: Cost) -> float:
    """The wall time of the line after the parser's, in the report of --mlir-timing."""
    lines = re.findall(r"([\d.]+) \( *[\d.]+%\)  (\D.*)$", cost.stderr, re.MULTILINE)
    names = [name for _, name in lines]
    return float(lines[names.index("Parser") + 1][0]) * 1e3


def tools(setup: Setup) -> Iterator[str]:
    yield heading("Milliseconds", "mlir-opt 22", "regionir-opt", "Ratio", "Ratio of the pass alone")
    for job in [Job("straight", 300_000), Job("loops", 100_000), *PASS_JOBS]:
        commands = [
            opt_command(setup, LLVM / "bin/mlir-opt", job, setup.peer_result),
            opt_command(setup, setup.executable("regionir-opt"), job, setup.our_result),
        ]
        peer, ours = best_of(*commands)
        is_longer = count_lines(setup.our_result) > count_lines(setup.peer_result)
        label = job.label() + (", with longer output" if is_longer else "")
        pass_ratio = ""
        if job.passes:
            timed = take_turns(*([*command, "--mlir-timing"] for command in commands))
            peer_pass, our_pass = (min(map(pass_milliseconds, runs)) for runs in timed)
            pass_ratio = figure(peer_pass / our_pass)
        yield row(label, *comparison(peer.milliseconds, ours.milliseconds), pass_ratio)


def tensorflow(setup: Setup) -> Iterator[str]:
    yield heading("Milliseconds", "TensorFlow 2.22", "regionir-opt", "Ratio")
    python = python_with("tensorflow")
    for job in TENSORFLOW_JOBS:
        ours = run_ours(setup, job)
        files = [source(setup, job.shape, job.size), setup.our_result]
        seconds, is_same = output(python, "-c", TIME_TENSORFLOW, *files, job.passes).split()
        remark = "" if is_same == "True" else ", with other output"
        yield row(job.label() + remark, *comparison(float(seconds) * 1e3, ours.milliseconds))


def growth(setup: Setup) -> Iterator[str]:
    yield heading("Ten times this input", "Milliseconds", "Times the time", "Times the memory")
    for job in GROWTH_JOBS:
        base, large = run_ours(setup, job), run_ours(setup, job._replace(size=10 * job.size))
        slower, larger = large.milliseconds / base.milliseconds, large.peak_kib / base.peak_kib
        yield row(job.label(), *map(figure, (large.milliseconds, slower, larger)))


def small(setup: Setup) -> Iterator[str]:
    yield heading("Job", "Microseconds")
    times = measures(setup.executable("small"))
    yield from (row(label, figure(times[name])) for name, label in SMALL.items())


def undo_times(setup: Setup) -> dict[str, float]:
    return measures(setup.executable("undo"), source(setup, "loops", 100_000))


def attempts(setup: Setup) -> Iterator[str]:
    yield heading("10,000 attempts", "Milliseconds")
    for size in (1_000, 100_000):
        yield row(f"in a function of {size:,} ops", figure(undo_times(setup)[f"attempts-{size}"]))


def rollback(setup: Setup) -> Iterator[str]:
    yield heading("Milliseconds", "By default", "Without rollback", "Ratio")
    times = undo_times(setup)
    for name, milliseconds in times.items():
        if unjournaled := times.get(f"{name}-unjournaled"):
            yield row(name, *comparison(milliseconds, unjournaled))
