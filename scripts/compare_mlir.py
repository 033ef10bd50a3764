#!/usr/bin/env python3
"""Checks the test kit's generator and interpreter against MLIR.

mlir-opt must accept each generated program. Wherever our interpreter finds a run defined,
mlir-runner must return the same values, and pass the same ones to functions without a body.
"""

import argparse
import json
import re
import shutil
import subprocess
import sys
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
BATCH = 100
LOWERING = [
    # This comes first, as arith-expand's maximumf and minimumf mistake the sign of a zero.
    "--convert-arith-to-llvm",
    "--arith-expand=include-f8e8m0",
    "--scf-forall-to-for",
    "--expand-strided-metadata",
    "--expand-realloc",
    "--memref-expand",
    "--lower-affine",
    "--convert-scf-to-cf",
    "--convert-to-llvm",
    "--reconcile-unrealized-casts",
]
END_OF_RUN = "( "
DECLARATION = re.compile(r"^ *func\.func private (@\w+)\(([^)%]*)\)$", re.MULTILINE)
# MLIR accepts these but cannot compile them, so they are run in another spelling.
RESPELLINGS = [
    (
        r"(%\w+), (%\w+) = arith\.addui_extended (\S+), (\S+) : index, i1",
        r"\1 = arith.addi \3, \4 : index\n\2 = arith.cmpi ult, \1, \3 : index",
    ),
    (r"cf\.switch \S+ : \w+, \[\s*default: ([^\]\n]*)\]", r"cf.br \1"),
    (r'"cf\.switch"\([^,]*, (.*)\)\[(\^\w+)\] .* : \(\w+, (.*)\) -> \(\)', r"cf.br \2(\1 : \3)"),
]


@dataclass
class Run:
    """One call of an entry point, and what our interpreter made of it. None is poison."""

    function: str
    status: str
    arguments: list[str]
    inputs: list[str]
    results: list[str]
    observed: list[int | None]
    returned: list[int | None]


@dataclass
class Case:
    """A program as generated, and as it is run."""

    seed: int
    text: str
    runnable: str
    runs: list[Run]

    def defined_runs(self) -> list[Run]:
        return [run for run in self.runs if run.status == "defined"]


class ToolError(Exception):
    """A tool failed, or did not end."""


def call(command: list[str], text: str) -> str:
    try:
        done = subprocess.run(
            command, input=text, capture_output=True, text=True, timeout=600, check=False
        )
    except subprocess.TimeoutExpired as error:
        raise ToolError(f"{command[0]} did not end") from error
    if done.returncode != 0:
        raise ToolError(f"{command[0]} exited with {done.returncode}: {done.stderr[:600]}")
    return done.stdout


def generate(first: int, count: int) -> list[Case]:
    cargo = ["cargo", "run", "--quiet", "--manifest-path", str(ROOT / "fuzz/kit/Cargo.toml")]
    lines = call([*cargo, "--example", "cases", "--", str(first), str(count)], "")
    records = [json.loads(line) for line in lines.splitlines()]
    return [Case(**(it | {"runs": [Run(**run) for run in it["runs"]]})) for it in records]


def printer(ty: str) -> str:
    """A function that prints a value as one i64, the way the cases give it."""
    if ty.startswith("f"):
        wide = "arith.bitcast %x : f64 to f64" if ty == "f64" else f"arith.extf %x : {ty} to f64"
        body = f"""%wide = {wide}
            %bits = arith.bitcast %wide : f64 to i64
            %is_nan = arith.cmpf uno, %x, %x : {ty}
            %nan = arith.constant -1 : i64
            %n = arith.select %is_nan, %nan, %bits : i64"""
    else:
        cast = {"i1": "extui", "i64": "bitcast", "index": "index_cast"}.get(ty, "extsi")
        body = f"%n = arith.{cast} %x : {ty} to i64"
    return f"""func.func @show_{ty}(%x: {ty}) {{
        {body}
        call @printI64(%n) : (i64) -> ()
        call @printNewline() : () -> ()
        return
    }}"""


def show(value: str, ty: str) -> str:
    return f"func.call @show_{ty}({value}) : ({ty}) -> ()"


def define(declaration: re.Match[str]) -> str:
    """Gives a declaration a body that prints those of its arguments that are numbers."""
    types = declaration[2].split(", ") if declaration[2] else []
    arguments = ", ".join(f"%a{i}: {ty}" for i, ty in enumerate(types))
    body = "\n".join(show(f"%a{i}", ty) for i, ty in enumerate(types) if "memref" not in ty)
    return f"func.func private {declaration[1]}({arguments}) {{\n{body}\nreturn\n}}"


def driver(name: str, callee: str, run: Run) -> str:
    """A function that makes the call, and prints the results that are not poison."""
    lines = [f"%a{i} = arith.constant {literal}" for i, literal in enumerate(run.arguments)]
    arguments = ", ".join(f"%a{i}" for i in range(len(run.arguments)))
    results = f"%r:{len(run.results)} = " if run.results else ""
    signature = f"({', '.join(run.inputs)}) -> ({', '.join(run.results)})"
    lines.append(f"{results}call {callee}({arguments}) : {signature}")
    for i, (ty, value) in enumerate(zip(run.results, run.returned, strict=True)):
        if value is not None:
            lines.append(show(f"%r#{i}", ty))
    lines += ["call @printOpen() : () -> ()", "return"]
    return f"func.func {name}() {{\n" + "\n".join(lines) + "\n}"


def link(cases: list[Case]) -> str:
    """One module whose main function makes all the defined runs."""
    parts = [printer(ty) for ty in ("i1", "i8", "i16", "i32", "i64", "index", "f32", "f64")]
    parts += [f"func.func private @print{it}" for it in ("I64(i64)", "Newline()", "Open()")]
    calls = []
    for case in cases:
        prefix = f"@p{case.seed}_"
        functions = "\n".join(case.runnable.strip().splitlines()[1:-1]).replace("@", prefix)
        for pattern, replacement in RESPELLINGS:
            functions = re.sub(pattern, replacement, functions)
        parts.append(DECLARATION.sub(define, functions))
        for number, run in enumerate(case.defined_runs()):
            parts.append(driver(f"{prefix}run{number}", prefix + run.function, run))
            calls.append(f"call {prefix}run{number}() : () -> ()")
    return "\n".join([*parts, "func.func @main() {", *calls, "return", "}"])


@dataclass
class Mlir:
    """MLIR's tools."""

    opt: str
    runner: str

    def compare(self, cases: list[Case]) -> list[str]:
        """The problems with these cases."""
        library = Path(self.runner).resolve().parent.parent / "lib/libmlir_c_runner_utils.so"
        runner = [self.runner, "--entry-point-result=void", f"--shared-libs={library}"]
        try:
            call([self.opt, "--split-input-file"], "\n// -----\n".join(it.text for it in cases))
            outputs = call(runner, call([self.opt, *LOWERING], link(cases))).split(END_OF_RUN)
        except ToolError as error:
            if len(cases) == 1:
                return [f"seed {cases[0].seed}: {error}"]
            half = len(cases) // 2
            return self.compare(cases[:half]) + self.compare(cases[half:])
        runs = [(case, run) for case in cases for run in case.defined_runs()]
        problems = []
        for (case, run), output in zip(runs, outputs[:-1], strict=True):
            ours = [it for it in run.observed + run.returned if it is not None]
            theirs = [int(line) for line in output.split()]
            if ours != theirs:
                problems.append(
                    f"seed {case.seed}: @{run.function}({', '.join(run.arguments)})\n"
                    f"  ours:   {ours}\n  theirs: {theirs}"
                )
        return problems


def find_tool(name: str) -> str:
    return shutil.which(name) or sys.exit(f"{name} was not found")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=2000, help="how many programs")
    parser.add_argument("--seed", type=int, default=0, help="the seed of the first")
    parser.add_argument("--opt", default="mlir-opt-22")
    parser.add_argument("--runner", default="mlir-runner-22")
    args = parser.parse_args()
    mlir = Mlir(find_tool(args.opt), find_tool(args.runner))
    try:
        cases = generate(args.seed, args.count)
    except ToolError as error:
        sys.exit(str(error))
    problems = 0
    for start in range(0, len(cases), BATCH):
        for problem in mlir.compare(cases[start : start + BATCH]):
            print(problem, flush=True)
            problems += 1
    statuses = Counter(run.status for case in cases for run in case.runs)
    compared = statuses.pop("defined", 0)
    others = ", ".join(f"{count} {status}" for status, count in statuses.most_common())
    print(f"{len(cases)} programs, {compared} runs compared, {problems} problems")
    print(f"not compared: {others or 'none'}")
    return 1 if problems or not compared else 0


if __name__ == "__main__":
    sys.exit(main())
