#!/usr/bin/env python3
"""Fills the parser fuzzer's corpus with the MLIR text in this project's files.

Each part of a .mlir file becomes a seed, and so does each string in a .rs file that looks like IR.
Further files or folders may be given as arguments.
"""

import argparse
import hashlib
import re
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
CORPUS = ROOT / "fuzz" / "corpus" / "parser"
MAX_BYTES = 4096
RUST_STRING = re.compile(r'r#"(.*?)"#|\'"\'|"((?:[^"\\]|\\.)*)"', re.DOTALL)
LOOKS_LIKE_IR = re.compile(r'func\.func|" ?\(.*\) -> |^module')
BETWEEN_PARTS = re.compile(r"^// -----.*$|^(?=func\.func )", re.MULTILINE)


def texts(path: Path) -> Iterator[str]:
    """The pieces of IR in one file."""
    text = path.read_text(errors="replace")
    if path.suffix == ".mlir":
        for part in BETWEEN_PARTS.split(text):
            yield re.sub(r"^\s*//.*\n", "", part, flags=re.MULTILINE)
    else:
        for raw, plain in RUST_STRING.findall(text):
            string = raw or plain.replace("\\\n", "").replace("\\n", "\n").replace('\\"', '"')
            if LOOKS_LIKE_IR.search(string):
                yield string


def sources(root: Path) -> Iterator[Path]:
    """The files at or below `root` that may hold IR."""
    if root.is_dir():
        for child in sorted(root.iterdir()):
            if child.name not in ("target", ".git"):
                yield from sources(child)
    elif root.suffix in (".mlir", ".rs"):
        yield root


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("more", nargs="*", type=Path, help="further files or folders")
    roots: list[Path] = [ROOT, *parser.parse_args().more]
    for root in roots:
        if not root.exists():
            parser.error(f"there is no '{root}'")
    files = (path for root in roots for path in sources(root))
    pieces = {text.strip().encode() for path in files for text in texts(path)}
    seeds = [piece for piece in pieces if 0 < len(piece) <= MAX_BYTES]
    CORPUS.mkdir(parents=True, exist_ok=True)
    for seed in seeds:
        (CORPUS / hashlib.sha1(seed).hexdigest()).write_bytes(seed)
    print(f"{len(seeds)} seeds are in {CORPUS}")


if __name__ == "__main__":
    main()
