#!/usr/bin/env python3
"""Checks that the file tests' matcher and LLVM's FileCheck give the same verdicts.

Both judge the cases of filetest/tests/it/verdicts.txt. Then, for each NAME.check in the corpus,
both judge what regionir-opt prints for NAME.in.mlir, and seeded alterations of that output. The
first line of NAME.in.mlir names the pipeline.

    cargo build -p regionir-opt -p regionir-filetest --bins --examples
    scripts/compare_filecheck.py target/debug CORPUS
"""

import argparse
import random
import re
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Callable
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
VERDICTS = {0: "pass", 1: "fail", 2: "invalid"}
TOKEN = re.compile(r"[%@]?\w+")
TIMEOUT_S = 60


def drop(lines: list[str], index: int, _: random.Random) -> None:
    del lines[index]


def swap(lines: list[str], index: int, rng: random.Random) -> None:
    other = rng.choice([index - 1, rng.randrange(len(lines))])
    lines[index], lines[other] = lines[other], lines[index]


def duplicate(lines: list[str], index: int, rng: random.Random) -> None:
    lines.insert(rng.choice([index, rng.randrange(len(lines))]), lines[index])


def change_token(lines: list[str], index: int, rng: random.Random) -> None:
    """Replaces a token with a longer one, or with another token of the text."""
    line = lines[index]
    tokens = list(TOKEN.finditer(line))
    if not tokens:
        lines[index] = "x" + line
        return
    token = rng.choice(tokens)
    others = sorted(set(TOKEN.findall("".join(lines))) - {token[0]})
    # A value is replaced with a value, which only a variable can tell from the right one.
    alike = [other for other in others if other.startswith("%") == token[0].startswith("%")]
    new = rng.choice(alike) if alike and rng.random() < 0.75 else token[0] + "0"
    lines[index] = line[: token.start()] + new + line[token.end() :]


ALTERATIONS: list[Callable[[list[str], int, random.Random], None]] = [
    drop,
    swap,
    duplicate,
    change_token,
]


class Judges:
    """Both matchers, and the number of inputs on which they differ."""

    def __init__(self, ours: Path) -> None:
        llvm = shutil.which("FileCheck-22") or shutil.which("FileCheck")
        if llvm is None:
            sys.exit("FileCheck is not installed. On Debian it is in llvm-22-tools.")
        self.programs = [llvm, str(ours)]
        self.differences = 0

    def verdict(self, checks: Path, flags: list[str], text: str) -> str:
        """LLVM's verdict on `text`. If ours is another, this reports it."""
        verdicts = []
        for program in self.programs:
            done = subprocess.run(
                [program, str(checks), "--dump-input=never", *flags],
                input=text.encode(),
                capture_output=True,
                timeout=TIMEOUT_S,
            )
            # LLVM gives an empty input the status of an invalid directive. We call it a mismatch.
            is_empty = b"is empty" in done.stderr and not text
            verdicts.append("fail" if is_empty else VERDICTS.get(done.returncode, "crash"))
        llvm, ours = verdicts
        if llvm != ours:
            self.differences += 1
            print(f"LLVM: {llvm}, ours: {ours}, for {checks} {flags}")
            print(f"{checks.read_text()}--- on\n{text}")
        return llvm


def judge_cases(judges: Judges) -> None:
    cases = (ROOT / "filetest/tests/it/verdicts.txt").read_text().split("=== ")[1:]
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "checks"
        for case in cases:
            heading, _, body = case.partition("\n")
            checks, _, text = body.partition("---\n")
            path.write_text(checks)
            judges.verdict(path, heading.split()[1:], text)
    print(f"{len(cases)} cases of verdicts.txt")


def right_output(opt: Path, checks: Path) -> str:
    case = checks.with_suffix(".in.mlir")
    pipeline = case.read_text().partition("\n")[0].partition(":")[2].strip()
    command = [str(opt), f"--pass-pipeline={pipeline}", str(case)]
    done = subprocess.run(command, capture_output=True, text=True, check=True, timeout=TIMEOUT_S)
    return done.stdout


def judge_corpus(judges: Judges, opt: Path, corpus: Path, count: int, seed: int) -> None:
    files = sorted(corpus.rglob("*.check"))
    if not files:
        sys.exit(f"{corpus} has no .check file.")
    verdicts: dict[str, Counter[str]] = {}
    for checks in files:
        output = right_output(opt, checks)
        verdicts.setdefault("right", Counter())[judges.verdict(checks, [], output)] += 1
        rng = random.Random(f"{seed} {checks.relative_to(corpus)}")
        for alter in ALTERATIONS * count:
            lines = output.rstrip("\n").split("\n")
            alter(lines, rng.randrange(len(lines)), rng)
            altered = "\n".join(lines) + "\n\n"
            if altered != output:
                verdict = judges.verdict(checks, [], altered)
                verdicts.setdefault(alter.__name__, Counter())[verdict] += 1
    for name, counts in verdicts.items():
        refused = counts.total() - counts["pass"]
        print(f"{name}: {counts.total()} outputs, of which FileCheck refuses {refused}")


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("build", type=Path, help="the folder with regionir-opt and examples/")
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--count", type=int, default=3, help="alterations of each kind, per file")
    parser.add_argument("--seed", type=int, default=1)
    args = parser.parse_args()

    judges = Judges(args.build / "examples/filecheck")
    judge_cases(judges)
    judge_corpus(judges, args.build / "regionir-opt", args.corpus, args.count, args.seed)
    print(f"The verdicts differ on {judges.differences} inputs.")
    return 1 if judges.differences else 0


if __name__ == "__main__":
    sys.exit(main())
