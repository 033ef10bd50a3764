"""Compares the public API with its snapshot, docs/api.txt. With --update, rewrites the snapshot.

The API is read from the pages of `cargo doc`, as stable Rust has no other view of what macros
declare. docs/architecture.md says which changes to it need an upgrade step.
"""

import difflib
import html
import json
import re
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
SNAPSHOT = ROOT / "docs/api.txt"
FACADE = "regionir"
# What follows these headings is inherited, or the same for every type.
INHERITED = re.compile(
    r'<h2 id="(deref-methods|blanket-implementations|implementors|foreign-impls)'
)
SECTION = re.compile(r'<h2 id="')
HEADER = re.compile(
    r'<section id="[^"]*" class="([^"]*)">.*?<h([34]) class="code-header">(.*?)</h\2>', re.S
)
DECLARATION = re.compile(r'<pre class="rust item-decl">(.*?)</pre>', re.S)
COMMENT = re.compile(r"// .*")
TOGGLE = re.compile(r"<summary.*?</summary>", re.S)
# The other automatic traits come and go with the compiler.
UNSTABLE = re.compile(
    r"\b(Freeze|Unpin|UnsafeUnpin|UnwindSafe|RefUnwindSafe|StructuralPartialEq) for "
)


def plain(markup: str) -> str:
    text = html.unescape(re.sub(r"<[^>]*>", "", markup.replace("<div", " <div")))
    return re.sub(r",? \)", ")", re.sub(r"\s+", " ", text).replace("( ", "(")).strip(" ,ⓘ")


def members(declaration: str) -> Iterator[str]:
    """Its head, then each field, variant or item between its braces."""
    head, _, body = declaration.partition("{")
    yield head.replace("]pub", "] pub").strip()
    ends = ";" if " trait " in head else ","
    depth, member = 0, ""
    for token in re.findall(r"->|.", body.removesuffix("}").replace("{ ... }", "{ ... };")):
        depth += (token in "([{<") - (token in ")]}>")
        if token == ends and depth == 0:
            yield member.strip()
            member = ""
        else:
            member += token
    if member.strip():
        yield member.strip()


def describe(page: str, name: str) -> Iterator[str]:
    """The declaration of one item, its methods, and the traits that it implements."""
    for declaration in DECLARATION.findall(page)[:1]:
        yield from members(plain(COMMENT.sub("", TOGGLE.sub("", declaration))))
    starts = [match.start() for match in SECTION.finditer(page)]
    traits = []
    for start, end in zip(starts, [*starts[1:], len(page)], strict=False):
        if INHERITED.match(page, start):
            continue
        for kind, level, markup in HEADER.findall(page[start:end]):
            line = plain(markup)
            if level == "3" and " for " in line and not UNSTABLE.search(line):
                short = re.fullmatch(rf"impl(?:<[^>]*>)? (.*) for {name}(?:<[^>]*>)?", line)
                traits.append(short[1] if short else f"({line})")
            elif level == "4" and "trait-impl" not in kind and line.startswith("pub "):
                yield line
    if traits:
        yield "impl " + ", ".join(sorted(traits))


def crate_lines(folder: Path) -> Iterator[str]:
    pages = re.findall(r'<li><a href="([^"]+\.html)">', (folder / "all.html").read_text())
    for page in sorted(it for it in pages if not it.startswith("#")):
        *modules, file = page.split("/")
        kind, name, _ = file.split(".")
        yield f"{kind} {'::'.join([folder.name, *modules, name])}"
        # The facade only re-exports.
        if folder.name != FACADE:
            yield from (f"    {line}" for line in describe((folder / page).read_text(), name))


def current_api() -> list[str]:
    command = ["cargo", "metadata", "--no-deps", "--format-version=1"]
    metadata = json.loads(
        subprocess.run(command, cwd=ROOT, check=True, stdout=subprocess.PIPE).stdout
    )
    published = sorted(it["name"] for it in metadata["packages"] if it["publish"] != [])
    folders = [Path(metadata["target_directory"], "doc", it.replace("-", "_")) for it in published]
    command = ["cargo", "doc", "-q", "--workspace", "--all-features", "--no-deps"]
    subprocess.run(command, cwd=ROOT, check=True)
    return [f"{line}\n" for folder in folders for line in crate_lines(folder)]


def main() -> int:
    if sys.argv[1:] not in ([], ["--update"]):
        sys.exit(__doc__)
    current = current_api()
    if sys.argv[1:]:
        SNAPSHOT.write_text("".join(current))
    recorded = SNAPSHOT.read_text().splitlines(keepends=True)
    difference = list(difflib.unified_diff(recorded, current, "snapshot", "code"))
    sys.stdout.writelines(difference)
    return 1 if difference else 0


if __name__ == "__main__":
    sys.exit(main())
