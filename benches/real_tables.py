"""The tables on real programs: whole processes, threads, native code and bytecode."""

import os
import sys
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple

from commands import (
    LLVM,
    Command,
    Setup,
    best_of,
    count_lines,
    measures,
    output,
    pipeline_flags,
    run_timed,
)
from page import comparison, figure, heading, row
from real_inputs import real_input


class Work(NamedTuple):
    """What MLIR's command `mlir-TOOL` and our `regionir-TOOL` both do."""

    name: str
    flags: list[str]
    tool: str = "opt"
    reads_bytecode: bool = False
    writes_mlir_text: bool = True


ROUND_TRIP = Work("round trip", [])
TO_SSA = Work("to SSA", pipeline_flags("llvm.func(sroa,mem2reg,canonicalize,cse)"))
SIMPLIFY = Work("simplify", pipeline_flags("llvm.func(canonicalize,cse),sccp,symbol-dce"))
BYTECODE = Work(
    "bytecode to bytecode", ["--emit-bytecode"], reads_bytecode=True, writes_mlir_text=False
)
EXPORT = Work("export", ["--mlir-to-llvmir"], tool="translate", writes_mlir_text=False)
GENERIC = Work(
    "generic round trip",
    ["--allow-unregistered-dialect", "--mlir-print-op-generic", "--mlir-print-debuginfo"],
)


class Job(NamedTuple):
    program: str
    work: Work

    def label(self) -> str:
        return f"`{self.program}`, {self.work.name}"


JOBS = [
    Job("sqlite-O0", ROUND_TRIP),
    Job("sqlite-O2", ROUND_TRIP),
    Job("lua-O2", ROUND_TRIP),
    Job("zlib-O2", ROUND_TRIP),
    Job("sqlite-O0", TO_SSA),
    Job("lua-O0", TO_SSA),
    Job("zlib-O0", TO_SSA),
    Job("lua-O2", SIMPLIFY),
    Job("sqlite-O0", BYTECODE),
    Job("sqlite-O0", EXPORT),
    Job("tensorflow", GENERIC),
    Job("jax", GENERIC),
]
THREAD_JOBS = [
    Job("sqlite-O0", ROUND_TRIP),
    Job("sqlite-O0", TO_SSA),
    Job("lua-O2", SIMPLIFY),
    Job("sqlite-O0", EXPORT),
    Job("jax", GENERIC),
]
NATIVE_PROGRAMS = ["sqlite-O0", "lua-O0", "zlib-O0"]
BYTECODE_PROGRAM = "sqlite-O0"

# Two correct optimizers leave slightly different code. More lines than this suggest skipped work.
LONGER_OUTPUT = 1.02
# The serial share magnifies any error in the two times, so they get more rounds than others.
THREAD_ROUNDS = 7
MANY_CORES = 16


@cache
def as_bytecode(setup: Setup, program: str) -> Path:
    path = setup.scratch / f"{program}.mlirbc"
    output(LLVM / "bin/mlir-opt", "--emit-bytecode", real_input(program), "-o", path)
    return path


def arguments(setup: Setup, job: Job) -> Command:
    source = as_bytecode(setup, job.program) if job.work.reads_bytecode else real_input(job.program)
    return [*job.work.flags, source]


def peer_command(setup: Setup, job: Job) -> Command:
    return [LLVM / f"bin/mlir-{job.work.tool}", *arguments(setup, job), "-o", setup.peer_result]


def our_command(setup: Setup, job: Job) -> Command:
    tool = setup.executable(f"regionir-{job.work.tool}")
    return [tool, *arguments(setup, job), "-o", setup.our_result]


def real(setup: Setup) -> Iterator[str]:
    time_columns = ["MLIR 22, ms", "regionir, ms", "Time ratio"]
    memory_columns = ["MLIR 22, MiB", "regionir, MiB", "Memory ratio"]
    yield heading("Program and work", *time_columns, *memory_columns)
    for job in JOBS:
        peer, ours = best_of(peer_command(setup, job), our_command(setup, job))
        label = job.label()
        most_lines = LONGER_OUTPUT * count_lines(setup.peer_result)
        if job.work.writes_mlir_text and count_lines(setup.our_result) > most_lines:
            label += ", with longer output"
        times = comparison(peer.milliseconds, ours.milliseconds)
        yield row(label, *times, *comparison(peer.peak_kib / 1024, ours.peak_kib / 1024))


def serial_share(speed_up: float, cores: int) -> float:
    """Solves Amdahl's law for the share of the work that runs on one thread."""
    share = (cores / speed_up - 1) / (cores - 1)
    # Noise can put a speed-up below 1, or above the number of cores.
    return min(max(share, 0.0), 1.0)


def amdahl_speed_up(share: float, cores: int) -> float:
    return 1 / (share + (1 - share) / cores)


def threads(setup: Setup) -> Iterator[str]:
    cores = len(os.sched_getaffinity(0))
    if cores < 2:
        sys.exit("the table 'threads' needs at least two cores")
    measured = ["One thread, ms", f"{cores} threads, ms", "Speed-up"]
    yield heading("Program and work", *measured, "Serial share", f"Bound on {MANY_CORES} cores")
    for job in THREAD_JOBS:
        command = our_command(setup, job)
        runs = best_of([*command, "--mlir-disable-threading"], command, rounds=THREAD_ROUNDS)
        alone, together = (cost.milliseconds for cost in runs)
        share = serial_share(alone / together, cores)
        cells = [figure(alone), figure(together), f"{alone / together:.2f}", f"{share:.0%}"]
        yield row(job.label(), *cells, figure(amdahl_speed_up(share, MANY_CORES)))


def link(object_file: Path) -> Path:
    program = object_file.with_suffix("")
    output(LLVM / "bin/clang", object_file, "-lm", "-o", program)
    return program


def native_rows(setup: Setup, program: str) -> Iterator[str]:
    our_object = setup.scratch / "cranelift.o"
    peer_export, our_compile = best_of(
        peer_command(setup, Job(program, EXPORT)),
        [setup.executable("regionir-run"), real_input(program), "-o", our_object],
    )
    our_program = link(our_object)
    peer_object = setup.scratch / "llvm.o"
    for level in ("-O0", "-O2"):
        flags = [level, "-w", "-c", "-x", "ir"]
        clang = run_timed(LLVM / "bin/clang", *flags, setup.peer_result, "-o", peer_object)
        peer_run, our_run = best_of([link(peer_object)], [our_program])
        if our_run.stdout != peer_run.stdout:
            sys.exit(
                f"{program} prints\n{our_run.stdout}but clang's build prints\n{peer_run.stdout}"
            )
        yield row(
            f"`{program}`, against clang {level}",
            *comparison(peer_export.milliseconds + clang.milliseconds, our_compile.milliseconds),
            *comparison(peer_run.milliseconds, our_run.milliseconds),
        )


def native(setup: Setup) -> Iterator[str]:
    compile_columns = ["Compile: LLVM", "regionir", "Compile ratio"]
    yield heading("Milliseconds", *compile_columns, "Run: LLVM", "regionir", "Run ratio")
    for program in NATIVE_PROGRAMS:
        yield from native_rows(setup, program)


def bytecode(setup: Setup) -> Iterator[str]:
    yield heading(f"`{BYTECODE_PROGRAM}`", "Text", "Bytecode", "Ratio")
    costs = measures(setup.executable("bytecode"), real_input(BYTECODE_PROGRAM))
    yield row("size, MB", *comparison(costs["text-bytes"] / 1e6, costs["bytecode-bytes"] / 1e6))
    for label, of_text, of_bytecode in [
        ("read", "parse", "read"),
        ("read and verify", "parse-verified", "read-verified"),
        ("load and verify one function", "parse-verified", "load-one"),
        ("write", "print", "write"),
    ]:
        yield row(f"{label}, ms", *comparison(costs[of_text], costs[of_bytecode]))
