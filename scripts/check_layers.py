#!/usr/bin/env python3
"""Checks that the files of each crate, and its folders, import each other in no circle.

A file imports the file that defines a name, however many re-exports lie between them. Name crates'
source folders as arguments to check only those.
"""

import re
import sys
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from graphlib import CycleError, TopologicalSorter
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
CRATES = [
    "ir/src",
    "builder/src",
    "builder/macros/src",
    "transforms/src",
    "dialects/standard/src",
    "dialects/llvm/src",
    "dialects/tensorflow/src",
    "bytecode/src",
    "native/src",
    "fuzz/kit/src",
    "opt/src",
    "filetest/src",
]
# Files and folders whose types define each other. Each group counts as one file.
# docs/architecture.md gives the reason for each.
GROUPS: dict[str, list[list[str]]] = {
    "ir/src": [
        [
            # A context holds what is uniqued, and that is read through the context.
            "context",
            "builtin/affine",
            "builtin/attr_checks",
            "builtin/attrs",
            "builtin/elements",
            "builtin/ident",
            "builtin/loc",
            "builtin/node",
            "builtin/opaque",
            "builtin/summary",
            "builtin/types",
            # It also holds the dialects and their declarations.
            "schema/attr_value",
            "schema/constraints",
            "schema/declared",
            "schema/dialect",
            "schema/dialects",
            "schema/encoding",
            "schema/format",
            "schema/interface_table",
            "schema/layout_entry",
            "schema/op_schema",
            "schema/parametric",
            "schema/property",
            "schema/traits",
            "schema/type_rule",
            # The hooks of a declaration take or return these, which refer to the context.
            "analysis/signature_cache",
            "diagnostic/message",
            "parse/state",
            "print/state",
            "schema/operation_state",
            "storage/data",
            "storage/ir",
            "storage/record",
            "storage/rewrites",
        ]
    ],
    # A terminator names the ops that it may end, and they name it.
    "dialects/standard/src": [["scf/conditionals", "scf/loops", "scf/yield_op"]],
    "dialects/tensorflow/src": [["tf/control", "tf/dataset"]],
}

NOT_CODE = re.compile(
    r"""//[^\n]*|\bb?r(\#*)".*?"\1|'(?:\\.|[^'\\])'|"(?:\\.|[^"\\])*\"""", re.DOTALL
)
USE = re.compile(r"(?:\bpub(?:\([^)]*\))?\s+)?\buse\s+([^;<]+);")
DEFINITION = re.compile(
    r"^(?:pub(?:\([^)]*\))?\s+)?(?:const\s+)?"
    r"(?:fn|struct|enum|trait|type|const|static|macro_rules!)\s+(\w+)",
    re.MULTILINE,
)
PATH = re.compile(r"(?<![\w:.])\w+(?:::\w+)*")

Names = tuple[str, ...]


@dataclass
class Module:
    """One source file."""

    file: Path
    defined: set[str]
    # The paths that its code mentions, outside `use` statements.
    mentioned: set[Names]
    imported: dict[str, Names] = field(default_factory=dict)
    globs: list[Names] = field(default_factory=list)


def imports_of(tree: str) -> Iterator[tuple[str, Names]]:
    """Each name that the tree of a `use` statement binds, with its path."""
    prefixes: list[Names] = [()]
    for text, delimiter in re.findall(r"([^{},]*)([{},]|$)", tree):
        path_text, _, alias = text.strip().partition(" as ")
        path = prefixes[-1] + tuple(re.findall(r"\w+|\*", path_text))
        if delimiter == "{":
            prefixes.append(path)
            continue
        if path_text:
            path = path[:-1] if path[-1] == "self" else path
            yield alias or path[-1], path
        if delimiter == "}":
            prefixes.pop()


def read_module(file: Path) -> Module:
    code = NOT_CODE.sub(" ", file.read_text())
    code = code.partition("#[cfg(test)]\nmod ")[0]
    body = re.sub(r"\bmod \w+;|\bpub\([^)]*\)", " ", USE.sub(" ", code))
    mentioned = {tuple(path.split("::")) for path in PATH.findall(body)}
    module = Module(file, set(DEFINITION.findall(code)), mentioned)
    for tree in USE.findall(code):
        for name, path in imports_of(tree):
            if name == "*":
                module.globs.append(path[:-1])
            else:
                module.imported[name] = path
    return module


class Crate:
    """The files of one crate, by module path."""

    def __init__(self, source: Path) -> None:
        self.modules: dict[Names, Module] = {}
        for file in sorted(source.rglob("*.rs")):
            parts = file.relative_to(source).with_suffix("").parts
            if parts != ("main",) and parts[0] != "bin":
                name = parts[:-1] if parts[-1] in ("mod", "lib") else parts
                self.modules[name] = read_module(file)

    def resolve(self, start: Names, path: Names, depth: int = 0) -> Names | None:
        """The module that defines what `path` names in the module `start`, if the crate has it."""
        if not path:
            return start
        # Globs may import each other.
        if depth > 6:
            return None
        module = self.modules[start]
        first, rest = path[0], path[1:]
        if first in ("crate", "self", "super"):
            base = {"crate": (), "self": start, "super": start[:-1]}[first]
            return self.resolve(base, rest, depth)
        if (*start, first) in self.modules and (rest or first not in module.defined):
            inner = (*start, first)
            # A name that cannot be found there is made by a macro.
            found = self.resolve(inner, rest, depth)
            return inner if found is None else found
        if first in module.defined:
            return start
        if first in module.imported and module.imported[first][0] != first:
            return self.resolve(start, module.imported[first] + rest, depth + 1)
        for glob in module.globs:
            if glob[0] != first:
                found = self.resolve(start, glob + path, depth + 1)
                if found is not None and first in self.modules[found].defined:
                    return found
        return None

    def imports(self) -> Iterator[tuple[Names, Names, str]]:
        """Each module, a module that it imports, and a name that it takes from there."""
        for name, module in self.modules.items():
            for path in sorted(module.mentioned):
                # A lone word that names a child module is a variable or a field.
                if len(path) == 1 and (path[0] in ("self", "crate") or name + path in self.modules):
                    continue
                target = self.resolve(name, path)
                if target is not None and target != name:
                    yield name, target, "::".join(path)


def circles(folder: str) -> Iterator[str]:
    """A description of one circle in each folder of the crate that has any."""
    groups = [[tuple(path.split("/")) for path in group] for group in GROUPS.get(folder, [])]

    def representative(module: Names) -> Names:
        for group in groups:
            if any(module[: len(member)] == member for member in group):
                return group[0]
        return module

    # An import counts between the two entries of the innermost folder that holds both files.
    graphs: dict[Names, dict[str, dict[str, str]]] = defaultdict(lambda: defaultdict(dict))
    crate = Crate(ROOT / folder)
    for importer, imported, name in crate.imports():
        source, target = representative(importer), representative(imported)
        if source == target:
            continue
        shared = 0
        while source[shared : shared + 1] == target[shared : shared + 1]:
            shared += 1
        entries = [path[shared] if path[shared:] else "mod.rs" for path in (source, target)]
        reason = f"{crate.modules[importer].file.relative_to(ROOT)} uses {name}"
        graphs[source[:shared]][entries[0]].setdefault(entries[1], reason)

    for parent, graph in graphs.items():
        try:
            TopologicalSorter(graph).prepare()
        except CycleError as error:
            circle = error.args[1][::-1]
            steps = [
                f"  {a} -> {b}: {graph[a][b]}" for a, b in zip(circle, circle[1:], strict=False)
            ]
            yield "\n".join([f"a circle of imports in {'/'.join((folder, *parent))}:", *steps])


def main() -> int:
    found = [circle for folder in sys.argv[1:] or CRATES for circle in circles(folder.rstrip("/"))]
    print("\n".join(found) or "No circle of imports.")
    return 1 if found else 0


if __name__ == "__main__":
    sys.exit(main())
