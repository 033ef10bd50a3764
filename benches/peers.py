#!/usr/bin/env python3
"""Times regionir beside MLIR, TensorFlow and pliron, and prints the tables of docs/performance.md.

It needs Debian's g++, libmlir-22-dev, llvm-22-dev, mlir-22-tools and time, and in $TF_PYTHON a
Python that has tensorflow-cpu 2.22. Run it while nothing else runs.
"""

import argparse
import html
import json
import math
import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent
PAGE = ROOT / "docs/performance.md"
CHART = ROOT / "docs/performance.svg"
LLVM = Path(os.environ.get("LLVM_PREFIX", "/usr/lib/llvm-22"))
SCRATCH = tempfile.TemporaryDirectory()
WORK = Path(SCRATCH.name)
ROUNDS = 3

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


def output(*command: str | Path, cwd: Path = ROOT) -> str:
    return subprocess.run(command, cwd=cwd, check=True, stdout=subprocess.PIPE, text=True).stdout


@cache
def executable(name: str) -> Path:
    """Builds the tool or a benchmark, each in its own profile."""
    if name == "regionir-opt":
        target = f"--release -p {name} --bin {name}"
    else:
        target = f"--profile bench -p regionir-benches --bench {name}"
    report = output("cargo", "build", "-q", "--message-format=json", *target.split())
    built = [item for item in map(json.loads, report.splitlines()) if item.get("executable")]
    return next(Path(item["executable"]) for item in built if item["target"]["name"] == name)


@cache
def source(shape: str, size: int) -> Path:
    path = WORK / f"{shape}-{size}.mlir"
    with path.open("w") as file:
        subprocess.run([executable("growth"), "--write", shape, str(size)], stdout=file, check=True)
    return path


class Cost(NamedTuple):
    milliseconds: float
    peak_kib: int
    lines: int
    report: str


def run_tool(tool: Path, job: Job, *flags: str) -> Cost:
    """Runs an opt tool as a whole process: read, verify, transform, verify, write."""
    pipeline = [f"--pass-pipeline=builtin.module({job.passes})"] if job.passes else []
    command = [str(tool), *flags, *pipeline, str(source(job.shape, job.size)), "-o", "out.mlir"]
    # A child's own peak would start from this script's, so GNU time stands between them.
    start = time.perf_counter()
    done = subprocess.run(
        ["/usr/bin/time", "-f", "%M", *command],
        cwd=WORK,
        check=True,
        capture_output=True,
        text=True,
    )
    elapsed = time.perf_counter() - start
    lines = (WORK / "out.mlir").read_bytes().rstrip().count(b"\n")
    return Cost(elapsed * 1e3, int(done.stderr.split()[-1]), lines, done.stderr)


def run_ours(job: Job) -> Cost:
    return min(run_tool(executable("regionir-opt"), job) for _ in range(ROUNDS))


def run_both(job: Job, *flags: str) -> tuple[tuple[Cost, ...], ...]:
    """The costs of mlir-opt and of regionir-opt, which take turns."""
    both = [LLVM / "bin/mlir-opt", executable("regionir-opt")]
    return tuple(
        zip(*([run_tool(tool, job, *flags) for tool in both] for _ in range(ROUNDS)), strict=True)
    )


def figure(number: float) -> str:
    return f"{number:,.0f}" if number >= 100 else f"{number:.1f}"


def heading(first: str, *more: str) -> str:
    return f"| {' | '.join((first, *more))} |\n|---|{'--:|' * len(more)}"


def row(label: str, peer: float, ours: float) -> str:
    return f"| {label} | {figure(peer)} | {figure(ours)} | {figure(peer / ours)} |"


@cache
def measures(*command: Path) -> dict[str, float]:
    return {name: float(value) for name, value in map(str.split, output(*command).splitlines())}


def core_rows(peer: str, binary: Path) -> Iterator[str]:
    yield heading("Work", peer, "regionir", "Ratio")
    ours, theirs = measures(executable("core")), measures(binary)
    yield from (row(label, theirs[name], ours[name]) for name, label in CORE.items())


def core() -> Iterator[str]:
    flags = ["-O3", "-DNDEBUG", "-std=c++17", "-w", f"-I{LLVM}/include", f"-L{LLVM}/lib"]
    libraries = ["-lMLIR", "-lLLVM-22", f"-Wl,-rpath,{LLVM}/lib"]
    output("g++", *flags, HERE / "peers/mlir.cpp", *libraries, "-o", WORK / "mlir")
    yield from core_rows("MLIR 22", WORK / "mlir")


@cache
def clean_build(name: str) -> tuple[float, float]:
    """Builds an empty crate that depends on `name`: the seconds of the clock and of processors."""
    crate = WORK / f"on-{name}"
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


def pliron() -> Iterator[str]:
    clean_build("pliron")
    crate = WORK / "on-pliron"
    shutil.copyfile(HERE / "peers/pliron.rs", crate / "src/main.rs")
    output("cargo", "build", "-q", "--release", "--target-dir", "target", cwd=crate)
    yield from core_rows("pliron 0.20", crate / "target/release/user")


def build() -> Iterator[str]:
    yield heading("Seconds", "pliron 0.20", "regionir", "Ratio")
    yield from map(
        row, ["by the clock", "of processors"], *map(clean_build, ["pliron", "regionir"])
    )


def tools() -> Iterator[str]:
    yield heading("Milliseconds", "mlir-opt 22", "regionir-opt", "Ratio")
    for job in [Job("straight", 300_000), Job("loops", 100_000), *PASS_JOBS]:
        peer, ours = map(min, run_both(job))
        remark = ", with longer output" if ours.lines > peer.lines else ""
        yield row(job.label() + remark, peer.milliseconds, ours.milliseconds)


def pass_milliseconds(cost: Cost) -> float:
    """The wall time of the line after the parser's, in the report of --mlir-timing."""
    lines = re.findall(r"([\d.]+) \( *[\d.]+%\)  (\D.*)$", cost.report, re.MULTILINE)
    names = [name for _, name in lines]
    return float(lines[names.index("Parser") + 1][0]) * 1e3


def passes() -> Iterator[str]:
    yield heading("Milliseconds", "mlir-opt 22", "regionir-opt", "Ratio")
    for job in PASS_JOBS:
        peer, ours = (min(map(pass_milliseconds, runs)) for runs in run_both(job, "--mlir-timing"))
        yield row(job.label(), peer, ours)


def tensorflow() -> Iterator[str]:
    yield heading("Milliseconds", "TensorFlow 2.22", "regionir-opt", "Ratio")
    python = os.environ.get("TF_PYTHON", sys.executable)
    for job in TENSORFLOW_JOBS:
        ours, files = run_ours(job), [source(job.shape, job.size), WORK / "out.mlir"]
        seconds, is_same = output(python, "-c", TIME_TENSORFLOW, *files, job.passes).split()
        remark = "" if is_same == "True" else ", with other output"
        yield row(job.label() + remark, float(seconds) * 1e3, ours.milliseconds)


def growth() -> Iterator[str]:
    yield heading("Ten times this input", "Milliseconds", "Times the time", "Times the memory")
    for job in GROWTH_JOBS:
        base, large = run_ours(job), run_ours(job._replace(size=10 * job.size))
        slower, larger = large.milliseconds / base.milliseconds, large.peak_kib / base.peak_kib
        yield f"| {job.label()} | {figure(large.milliseconds)} | {slower:.1f} | {larger:.1f} |"


def small() -> Iterator[str]:
    yield heading("Job", "Microseconds")
    times = measures(executable("small"))
    yield from (f"| {label} | {figure(times[name])} |" for name, label in SMALL.items())


def undo_times() -> dict[str, float]:
    return measures(executable("undo"), source("loops", 100_000))


def attempts() -> Iterator[str]:
    yield heading("10,000 attempts", "Milliseconds")
    for size in (1_000, 100_000):
        yield f"| in a function of {size:,} ops | {figure(undo_times()[f'attempts-{size}'])} |"


def rollback() -> Iterator[str]:
    yield heading("Milliseconds", "By default", "Without rollback", "Ratio")
    times = undo_times()
    for name, milliseconds in times.items():
        if unjournaled := times.get(f"{name}-unjournaled"):
            yield row(name, milliseconds, unjournaled)


TABLES: dict[str, Callable[[], Iterator[str]]] = {
    make.__name__: make
    for make in (core, tools, passes, tensorflow, growth, attempts, rollback, small, pliron, build)
}
CHARTED = {
    "core": "Through the API, against MLIR 22 in C++",
    "tools": "As a whole process, against mlir-opt 22",
    "passes": "Each pass alone, against mlir-opt 22",
    "tensorflow": "Against TensorFlow 2.22",
}


def split_at(table: str, page: str) -> tuple[str, str, str]:
    """What comes before, between and after the two comments around a table of the page."""
    before, opening, rest = page.partition(f"<!-- {table} -->\n")
    between, closing, after = rest.partition("<!-- end -->")
    if not closing:
        sys.exit(f"{PAGE} has no place for the table '{table}'")
    return before + opening, between, closing + after


def chart(page: str) -> str:
    """One bar for each ratio in the page, on a logarithmic scale that starts at 1."""
    width, zero, decade, step = 860, 440, 150, 18
    shapes, y = [], 36

    def text(x: float, y: float, words: str, style: str = "") -> None:
        shapes.append(f'<text x="{x:.0f}" y="{y:.0f}" {style}>{html.escape(words)}</text>')

    for table, title in CHARTED.items():
        y += step + 8
        text(12, y, title, 'font-weight="bold"')
        for line in split_at(table, page)[1].strip().splitlines()[2:]:
            label, *_, ratio = line.strip("| ").split(" | ")
            end = min(zero + decade * math.log10(float(ratio.replace(",", ""))), width - 60)
            y += step
            label = re.sub(r"`| [\d,]+(?=\))|tf-", "", label)
            text(zero - 8, y, label if len(label) < 64 else f"…{label[-62:]}", 'text-anchor="end"')
            box = f'x="{min(zero, end):.0f}" y="{y - 11}" width="{abs(end - zero):.0f}" height="13"'
            shapes.append(f'<rect {box} fill="{"#3b78b5" if end >= zero else "#c4503c"}"/>')
            text(max(zero, end) + 5, y, f"{ratio}×")
    grid = []
    text(12, 22, "The peer's cost over regionir's: longer is better")
    for tick in (1, 2, 5, 10, 20, 50, 100, 200):
        x = zero + decade * math.log10(tick)
        grid.append(f'<path d="M{x:.0f} 44V{y + 8}" stroke="#ddd"/>')
        text(x, 38, f"{tick}×", 'text-anchor="middle" fill="#666"')
    frame = f'viewBox="0 0 {width} {y + 20}" font-family="sans-serif" font-size="12"'
    paper = '<rect width="100%" height="100%" fill="white"/>'
    parts = [f'<svg xmlns="http://www.w3.org/2000/svg" {frame}>', paper, *grid, *shapes, "</svg>"]
    return "\n".join(parts) + "\n"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", nargs="*", help=f"some of {', '.join(TABLES)}; all by default")
    parser.add_argument("--write", action="store_true", help="update the page and its chart")
    options = parser.parse_args()
    if unknown := set(options.tables) - TABLES.keys():
        parser.error(f"there is no table '{min(unknown)}'")
    for name in options.tables or TABLES:
        table = "\n" + "\n".join(TABLES[name]()) + "\n\n"
        print(f"## {name}\n{table}", end="", flush=True)
        if options.write:
            before, _, after = split_at(name, PAGE.read_text(encoding="utf-8"))
            page = before + table + after
            PAGE.write_text(page, encoding="utf-8")
            CHART.write_text(chart(page), encoding="utf-8")


if __name__ == "__main__":
    with SCRATCH:
        main()
