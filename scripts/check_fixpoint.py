#!/usr/bin/env python3
"""Checks that a second `canonicalize` changes nothing, on every MLIR file in some folders."""

import argparse
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path


def canonicalize(opt: Path, file: Path, runs: int) -> subprocess.CompletedProcess[bytes]:
    flags = ["--allow-unregistered-dialect", "--split-input-file", *["--canonicalize"] * runs]
    return subprocess.run([opt, file, *flags], capture_output=True, check=False, timeout=300)


def verdict(opt: Path, file: Path) -> str:
    once = canonicalize(opt, file, runs=1)
    if once.returncode not in (0, 1):
        return "crashed"
    if b"out of fuel" in once.stderr:
        return "out of fuel"
    if once.stdout != canonicalize(opt, file, runs=2).stdout:
        return "changed"
    return "same" if once.returncode == 0 else "invalid"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("opt", type=Path, help="the regionir-opt to run")
    parser.add_argument("folders", type=Path, nargs="+")
    arguments = parser.parse_args()

    files = sorted(file for folder in arguments.folders for file in folder.rglob("*.mlir"))
    with ThreadPoolExecutor() as pool:
        verdicts = list(pool.map(lambda file: verdict(arguments.opt, file), files))
    for file, found in zip(files, verdicts, strict=True):
        if found not in ("same", "invalid"):
            print(f"{file}: {found}")
    same = verdicts.count("same")
    invalid = verdicts.count("invalid")
    print(f"{same} of {len(files)} files are at the fixpoint after one run; {invalid} are invalid.")
    return 0 if same > 0 and same + invalid == len(files) else 1


if __name__ == "__main__":
    sys.exit(main())
