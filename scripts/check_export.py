#!/usr/bin/env python3
"""Has llvm-as judge the exports of the llvm dialect's tests, and of their mutants.

For each module, regionir-translate must either report an error with a location, or write LLVM IR
that llvm-as accepts without a warning. A module that is refused is tried again without the line
of the error, so that one op does not hide the others.
"""

import argparse
import random
import re
import subprocess
import sys
from bisect import bisect_right
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from itertools import accumulate
from pathlib import Path

TESTS = Path(__file__).resolve().parent.parent / "dialects" / "llvm" / "tests"
SEPARATOR = "// -----\n"
OUTPUT_SEPARATOR = "; -----\n"
MAX_RETRIES = 12
BATCH_SIZE = 500

# A mutation replaces a token with another of its class.
CLASSES = [
    "i1 i3 i8 i16 i32 i64 i128 f16 bf16 f32 f64 f80 f128 index !llvm.ptr !llvm.ptr<1> !llvm.token"
    " !llvm.void !llvm.metadata !llvm.label !llvm.x86_amx !llvm.ppc_fp128 vector<4xi32>"
    " vector<2xi64> vector<4xf32> vector<4xi1> vector<2xi1> vector<[4]xi32> vector<4x!llvm.ptr>"
    ' !llvm.struct<(i32)> !llvm.struct<"o",opaque> !llvm.array<2xi8> !llvm.target<"t">',
    "external internal private weak weak_odr linkonce common appending extern_weak"
    " available_externally",
    "fastcc coldcc tailcc cc_10 spir_kernelcc amdgpu_kernelcc amdgpu_vscc x86_intrcc ptx_kernelcc",
    "tail musttail notail",
    "llvm.noundef llvm.noalias llvm.signext llvm.zeroext llvm.inreg llvm.nest llvm.returned"
    " llvm.readonly llvm.readnone llvm.writeonly llvm.nonnull llvm.allocalign llvm.nocapture",
    "llvm.byval llvm.sret llvm.byref llvm.inalloca llvm.elementtype llvm.preallocated",
    "llvm.align llvm.alignstack llvm.dereferenceable",
    "llvm.trunc llvm.bitcast llvm.fpext llvm.fptrunc llvm.sitofp llvm.fptoui llvm.ptrtoint"
    " llvm.inttoptr llvm.addrspacecast",
    "llvm.mlir.zero llvm.mlir.undef llvm.mlir.poison",
    "error warning require override append max min",
    "0 1 2 3 7 64 -1 70000 4294967296",
    '"" "cold" "optnone" "naked" "optsize" "align" "deopt" "llvm.x" "\\00" "0" "true" "=r" "r,r"',
]
# Tokens of these shapes are also replaced with others of that shape in the same module.
SHAPES = [
    r"%\w+",
    r"\^\w+",
    r"@[\w.]+",
    r"#\w+(?![\w.])",
    r"DW_TAG_\w+",
    r"DW_OP_\w+",
    r'"[^"\n]*"',
]


def seeds() -> list[str]:
    files = [*(TESTS / "cases").glob("*.mlir"), *(TESTS / "files" / "export").glob("*.mlir")]
    parts = [part for file in sorted(files) for part in file.read_text().split(SEPARATOR)]
    return [re.sub(r"(?m)^ *//.*\n", "", part) for part in parts]


def whole_token(token: str) -> str:
    return rf"(?<![\w.%#^@!]){re.escape(token)}(?![\w.<])"


def replace_in_class(text: str, rng: random.Random) -> str:
    tokens = rng.choice([CLASSES[0], *CLASSES]).split()
    matches = list(re.finditer("|".join(map(whole_token, tokens)), text))
    if not matches:
        return text
    match, new = rng.choice(matches), rng.choice(tokens)
    # A type usually has to change at each use for the module to stay valid.
    if rng.random() < 0.4:
        return re.sub(whole_token(match[0]), lambda _: new, text)
    return text[: match.start()] + new + text[match.end() :]


def replace_by_shape(text: str, rng: random.Random) -> str:
    matches = list(re.finditer(rng.choice(SHAPES), text))
    if not matches:
        return text
    match = rng.choice(matches)
    return text[: match.start()] + rng.choice(matches)[0] + text[match.end() :]


def drop_field(text: str, rng: random.Random) -> str:
    matches = list(re.finditer(r'[\w.]+ = (?:"[^"\n]*"|[#\w]+), |, [\w.]+ = [#\w]+(?=[>}])', text))
    if not matches:
        return text
    match = rng.choice(matches)
    return text[: match.start()] + text[match.end() :]


def move_line(text: str, rng: random.Random) -> str:
    lines = text.splitlines(keepends=True)
    if not lines:
        return text
    line = lines.pop(rng.randrange(len(lines)))
    for _ in range(rng.choice([0, 1, 1, 2])):
        lines.insert(rng.randint(0, len(lines)), line)
    return "".join(lines)


MUTATIONS: list[Callable[[str, random.Random], str]] = [
    replace_in_class,
    replace_in_class,
    replace_by_shape,
    replace_by_shape,
    drop_field,
    move_line,
]


def translate(command: Path, modules: list[str]) -> tuple[dict[str, str], list[str]]:
    """The module of each output, and the modules to try again, each without a refused line."""
    run = subprocess.run(
        [command.resolve(), "--mlir-to-llvmir", "--split-input-file"],
        input=SEPARATOR.join(modules),
        capture_output=True,
        text=True,
        errors="replace",
        timeout=600,
    )
    if run.returncode not in (0, 1) or re.search(r"(?m)^error: ", run.stderr):
        sys.exit(f"regionir-translate crashed, or gave no location:\n{run.stderr[-2000:]}")
    outputs = dict(zip(run.stdout.split(OUTPUT_SEPARATOR), modules, strict=True))
    starts = list(accumulate((module.count("\n") + 1 for module in modules), initial=1))
    retries = []
    for line in re.findall(r"(?m)^<stdin>:(\d+):\d+: error: .* cannot be exported", run.stderr):
        # The module that the parser adds around the ops has line 0.
        index = max(bisect_right(starts, int(line)) - 1, 0)
        lines = modules[index].splitlines(keepends=True)
        refused = int(line) - starts[index]
        retries.append("".join(text for at, text in enumerate(lines) if at != refused))
    outputs.pop("", None)
    return outputs, retries


def export_all(command: Path, modules: list[str], retries: int) -> dict[str, str]:
    outputs: dict[str, str] = {}
    for _ in range(1 + retries):
        batches = [modules[at : at + BATCH_SIZE] for at in range(0, len(modules), BATCH_SIZE)]
        modules = []
        for batch in batches:
            exported, shortened = translate(command, batch)
            outputs |= exported
            modules += shortened
    return outputs


def complaint(llvm_as: str, text: str) -> str:
    run = subprocess.run(
        [llvm_as, "--disable-output"], input=text, capture_output=True, text=True, errors="replace"
    )
    return run.stderr or (f"llvm-as exits with {run.returncode}" if run.returncode else "")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("translate", type=Path, help="the command regionir-translate")
    parser.add_argument("--llvm-as", default="llvm-as-22", metavar="COMMAND")
    parser.add_argument("--count", type=int, default=1500, help="the number of mutants")
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()

    originals = seeds()
    outputs = export_all(args.translate, originals, MAX_RETRIES)
    parents = list(outputs.values())
    rng = random.Random(args.seed)
    mutants = []
    # A longer module has more to mutate.
    for module in rng.choices(parents, [len(module) for module in parents], k=args.count):
        for mutate in rng.choices(MUTATIONS, k=rng.choice([1, 1, 2])):
            module = mutate(module, rng)
        mutants.append(module)
    outputs |= export_all(args.translate, list(dict.fromkeys(mutants)), 1)

    with ThreadPoolExecutor(2) as pool:
        complaints = list(pool.map(lambda text: complaint(args.llvm_as, text), outputs))
    failures = [pair for pair in zip(outputs.values(), complaints, strict=True) if pair[1]]
    for module, said in failures:
        print(f"FAIL {said}\n{module}")
    print(f"llvm-as refuses {len(failures)} of {len(outputs)} different exports")
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
