#!/usr/bin/env python3
"""Has mlir-opt judge the files in each tests/cases, which `cargo test` checks without MLIR.

A file has parts that `// -----` separates. mlir-opt must reprint each part of NAME.mlir as it
is. It must refuse each part of NAME-invalid.mlir, on the line that has `// error: `.
"""

import argparse
import difflib
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
FOLDERS = [ROOT / "tests" / "cases", ROOT / "dialects" / "llvm" / "tests" / "cases"]
SEPARATOR = "// -----\n"
ERROR_MARK = " // error: "


@dataclass(frozen=True)
class Case:
    file: Path
    first_line: int
    text: str


def read_cases(file: Path) -> list[Case]:
    cases = []
    first_line = 1
    for text in file.read_text().split(SEPARATOR):
        cases.append(Case(file, first_line, text))
        first_line += text.count("\n") + 1
    return cases


def reprint_problem(case: Case, run: subprocess.CompletedProcess[str]) -> str | None:
    if run.returncode != 0:
        return f"mlir-opt refuses it:\n{run.stderr}"
    ours = case.text.strip().splitlines()
    theirs = run.stdout.strip().splitlines()
    difference = "\n".join(difflib.unified_diff(ours, theirs, "case", "mlir-opt", lineterm=""))
    return f"mlir-opt prints it differently:\n{difference}" if difference else None


def refusal_problem(case: Case, run: subprocess.CompletedProcess[str]) -> str | None:
    lines = enumerate(case.text.splitlines(), start=1)
    marked = [number for number, line in lines if ERROR_MARK in line]
    if len(marked) != 1:
        return f"it must have one line with '{ERROR_MARK.strip()}'"
    error = re.search(r"^<stdin>:(\d+):\d+: error: ", run.stderr, re.MULTILINE)
    if run.returncode != 1 or error is None:
        return f"mlir-opt does not refuse it, but exits with {run.returncode}"
    if int(error[1]) != marked[0]:
        return f"mlir-opt refuses another line:\n{run.stderr}"
    return None


def problem(mlir_opt: str, case: Case) -> str | None:
    command = [mlir_opt, "--allow-unregistered-dialect"]
    run = subprocess.run(
        command, input=case.text, capture_output=True, text=True, check=False, timeout=60
    )
    judge = refusal_problem if case.file.stem.endswith("-invalid") else reprint_problem
    return judge(case, run)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", type=Path, nargs="*", help="by default, all cases")
    parser.add_argument("--mlir-opt", default="mlir-opt-22")
    arguments = parser.parse_args()

    files = arguments.files or sorted(file for folder in FOLDERS for file in folder.glob("*.mlir"))
    cases = [case for file in files for case in read_cases(file)]
    with ThreadPoolExecutor() as pool:
        problems = list(pool.map(lambda case: problem(arguments.mlir_opt, case), cases))
    for case, found in zip(cases, problems, strict=True):
        if found is not None:
            print(f"{case.file}:{case.first_line}: {found}")
    agreed = problems.count(None)
    print(f"mlir-opt agrees with {agreed} of {len(cases)} cases.")
    return 0 if cases and agreed == len(cases) else 1


if __name__ == "__main__":
    sys.exit(main())
