#!/usr/bin/env python3
"""Times regionir beside its peers, and prints the tables of docs/performance.md.

The peers are MLIR, LLVM, TensorFlow and pliron. The script needs Debian's clang-22, g++,
libmlir-22-dev, llvm-22-dev, mlir-22-tools and time. It builds its own inputs: see
`real_inputs.py --help`. Run it while nothing else runs.
"""

import argparse
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

from commands import Setup
from page import write_table
from real_tables import bytecode, native, real, threads
from synthetic_tables import attempts, build, core, growth, rollback, small, tensorflow, tools

REAL = (real, threads, native, bytecode)
SYNTHETIC = (core, tools, tensorflow, growth, attempts, rollback, small, build)
TABLES: dict[str, Callable[[Setup], Iterator[str]]] = {
    make.__name__: make for make in (*REAL, *SYNTHETIC)
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", nargs="*", help=f"some of {', '.join(TABLES)}; all by default")
    parser.add_argument("--write", action="store_true", help="update the page and its chart")
    parser.add_argument(
        "--bin",
        metavar="FOLDER",
        type=lambda folder: Path(folder).resolve(),
        help="take ready binaries from here, by name: commands such as regionir-opt, and "
        "benchmarks such as bytecode; cargo builds those that the folder lacks",
    )
    options = parser.parse_args()
    if unknown := set(options.tables) - TABLES.keys():
        parser.error(f"there is no table '{min(unknown)}'")
    if options.bin and not options.bin.is_dir():
        parser.error(f"there is no folder '{options.bin}'")
    with tempfile.TemporaryDirectory() as scratch:
        setup = Setup(Path(scratch), options.bin)
        for name in options.tables or TABLES:
            table = "\n".join(TABLES[name](setup))
            print(f"## {name}\n\n{table}\n", flush=True)
            if options.write:
                write_table(name, table)


if __name__ == "__main__":
    main()
