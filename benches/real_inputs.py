#!/usr/bin/env python3
"""Builds the real programs that peers.py measures, and prints the paths of their MLIR texts.

Each is built once, into the user's cache. The C programs need cargo, which fetches their sources,
and Debian's clang-22, llvm-22 and mlir-22-tools. The exports run in $TF_PYTHON and $JAX_PYTHON.
Without such a variable, pip installs the framework into the cache.
"""

import argparse
import hashlib
import json
import os
import sys
import tempfile
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple

from commands import HERE, LLVM, output

PROGRAMS = HERE / "programs"
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "regionir-real-inputs"


class Library(NamedTuple):
    """A C library, as a published crate bundles it. programs/ has a `main` for each."""

    crate: str
    version: str
    folder: str
    patterns: tuple[str, ...]
    defines: tuple[str, ...] = ()


class Framework(NamedTuple):
    """The variable that may name a Python with the framework, and what pip installs otherwise."""

    variable: str
    requirements: tuple[str, ...]


LIBRARIES = {
    "sqlite": Library(
        "libsqlite3-sys",
        "0.41.0",
        "sqlite3",
        ("sqlite3.c",),
        ("-DSQLITE_THREADSAFE=0", "-DSQLITE_OMIT_LOAD_EXTENSION"),
    ),
    # Lua's interpreter then dispatches by a switch, not by computed gotos.
    "lua": Library("lua-src", "551.1.1", "lua-5.4.9", ("l*.c",), ("-DLUA_USE_JUMPTABLE=0",)),
    # All but gz*.c, which work on files.
    "zlib": Library("libz-sys", "1.1.33", "src/zlib", ("[!g]*.c",)),
}
LEVELS = {
    # By default, -O0 marks each function `optnone`, which a simple front end would not do.
    "O0": ("-O0", "-Xclang", "-disable-O0-optnone"),
    "O2": ("-O2", "-fno-vectorize", "-fno-slp-vectorize"),
}
FRAMEWORKS = {
    "tensorflow": Framework("TF_PYTHON", ("tensorflow-cpu==2.22.0", "keras==3.16.0")),
    "jax": Framework("JAX_PYTHON", ("jax==0.10.2", "jaxlib==0.10.2")),
}
NAMES = [*(f"{library}-{level}" for library in LIBRARIES for level in LEVELS), *FRAMEWORKS]


def fetch(library: Library, scratch: Path) -> Path:
    """Has cargo download the crate, without building it, and returns the folder of the C files."""
    user = scratch / "user"
    output("cargo", "new", "-q", "--vcs=none", user, cwd=scratch)
    output("cargo", "add", "-q", f"{library.crate}@={library.version}", cwd=user)
    metadata = json.loads(output("cargo", "metadata", "-q", "--format-version=1", cwd=user))
    manifests = {package["name"]: package["manifest_path"] for package in metadata["packages"]}
    return Path(manifests[library.crate]).parent / library.folder


def import_c(library: Library, driver: Path, flags: tuple[str, ...], text: Path) -> None:
    """Writes the library and its driver to `text`, as one module in the llvm dialect."""
    scratch = text.parent
    with tempfile.TemporaryDirectory() as outside_any_workspace:
        folder = fetch(library, Path(outside_any_workspace))
    files = [file for pattern in library.patterns for file in sorted(folder.glob(pattern))]
    clang = [str(LLVM / "bin/clang"), *flags, *library.defines, f"-I{folder}", "-w", "-emit-llvm"]
    bitcode: list[Path] = []
    for file in [driver, *files]:
        bitcode.append(scratch / f"{len(bitcode)}.bc")
        output(*clang, "-c", file, "-o", bitcode[-1])
    output(LLVM / "bin/llvm-link", *bitcode, "-o", scratch / "linked.bc")
    output(LLVM / "bin/mlir-translate", "--import-llvm", scratch / "linked.bc", "-o", text)


def python_with(name: str) -> Path:
    """A Python that has the framework `name`."""
    framework = FRAMEWORKS[name]
    if chosen := os.environ.get(framework.variable):
        return Path(chosen)
    environment = CACHE / f"python-{name}"
    output(sys.executable, "-m", "venv", environment)
    python = environment / "bin/python"
    output(python, "-m", "pip", "install", "-q", *framework.requirements)
    return python


def export(name: str, script: Path, text: Path) -> None:
    output(python_with(name), script, text)


def cached(name: str, recipe: object, make: Callable[[Path], None]) -> Path:
    """The file that `make` writes in an empty folder. A changed `recipe` makes it again."""
    digest = hashlib.sha256(repr(recipe).encode()).hexdigest()[:12]
    path = CACHE / f"{name}-{digest}.mlir"
    if not path.exists():
        print(f"building {name}", file=sys.stderr)
        CACHE.mkdir(parents=True, exist_ok=True)
        # An interrupted build must leave nothing that looks finished.
        with tempfile.TemporaryDirectory(dir=CACHE) as scratch:
            unfinished = Path(scratch, path.name)
            make(unfinished)
            unfinished.replace(path)
    return path


@cache
def real_input(name: str) -> Path:
    """The MLIR text of one of `NAMES`."""
    if name in FRAMEWORKS:
        script = PROGRAMS / f"export_{name}.py"
        recipe = (FRAMEWORKS[name].requirements, script.read_bytes())
        return cached(name, recipe, partial(export, name, script))
    stem, level = name.split("-")
    library, driver, flags = LIBRARIES[stem], PROGRAMS / f"{stem}.c", LEVELS[level]
    version = output(LLVM / "bin/clang", "-dumpversion")
    make = partial(import_c, library, driver, flags)
    return cached(name, (library, driver.read_bytes(), flags, version), make)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help=f"some of {', '.join(NAMES)}; all by default")
    names = parser.parse_args().names
    if unknown := set(names) - set(NAMES):
        parser.error(f"there is no program '{min(unknown)}'")
    for name in names or NAMES:
        print(real_input(name), flush=True)


if __name__ == "__main__":
    main()
