#!/usr/bin/env python3
"""Compares regionir's passes with real TensorFlow's, on generated programs.

The suites are those of dialects/tensorflow/tests/it/programs. Where TensorFlow lacks a suite's
passes, it only has to accept what ours leave. TensorFlow comes from $TF_PYTHON, or else from the
Python that runs this script.

The exit status is 1 if a difference is not a listed one, and 2 if nothing could be compared.
"""

import argparse
import difflib
import json
import re
import subprocess
import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from tensorflow_differences import Case, explain
from tensorflow_process import Outcome, TensorFlow

EQUAL, ACCEPTED, UNEXPLAINED = "equal", "accepted", "unexplained"
ROW = "{:36}{:>9}{:>9}{:>9}{:>9}{:>9}{:>13}"


class Suite(NamedTuple):
    name: str
    passes: str
    is_in_tensorflow: bool


def output_of(*command: str) -> str:
    root = Path(__file__).resolve().parent.parent
    return subprocess.run(command, cwd=root, stdout=subprocess.PIPE, text=True, check=True).stdout


def build_example() -> str:
    """Builds the program that generates programs and runs our passes, and returns its path."""
    options = ["--quiet", "--package=regionir-tensorflow", "--example=programs"]
    lines = output_of("cargo", "build", *options, "--message-format=json-render-diagnostics")
    paths = (json.loads(line).get("executable") for line in lines.splitlines())
    return str(next(filter(None, paths)))


def read_suites(example: str) -> list[Suite]:
    rows = (line.split("\t") for line in output_of(example).splitlines())
    return [Suite(name, passes, is_theirs == "true") for name, passes, is_theirs in rows]


def read_programs(text: str) -> Iterator[tuple[str, str, Outcome]]:
    """Each seed, with its program and what our passes make of that."""
    parts = re.split(r"^// ----- (.*)\n", text, flags=re.MULTILINE)[1:]
    for at in range(0, len(parts), 4):
        seed, program, status, output = parts[at : at + 4]
        yield seed, program, Outcome(status, output)


def judge(tensorflow: TensorFlow, suite: Suite, program: str, ours: Outcome) -> tuple[str, str]:
    """The verdict on one program, and the evidence if it is unexplained."""
    if ours.status == "crash":
        return UNEXPLAINED, "our passes panic"
    if ours.status == "ok":
        output, ours = ours.text, tensorflow.run(ours.text)
        if ours.status != "ok":
            return UNEXPLAINED, f"TensorFlow rejects our output:\n{output}{ours.text}"
    if not suite.is_in_tensorflow:
        return (ACCEPTED, "") if ours.status == "ok" else (UNEXPLAINED, ours.text)

    theirs = tensorflow.run(program, suite.passes)
    if theirs == ours and ours.status == "ok":
        return EQUAL, ""
    if theirs.status != "ok" and (read := tensorflow.run(program)).status != "ok":
        return UNEXPLAINED, f"TensorFlow rejects the program:\n{read.text}"
    if theirs.status == ours.status == "error":
        return EQUAL, ""
    if name := explain(Case(suite.name, suite.passes, program, ours, theirs, tensorflow)):
        return name, ""
    if theirs.status != ours.status:
        texts = (f"{it.status}: {it.text[:2000]}" for it in (theirs, ours))
        return UNEXPLAINED, "TensorFlow: {}\nregionir: {}".format(*texts)
    lines = theirs.text.splitlines(keepends=True), ours.text.splitlines(keepends=True)
    return UNEXPLAINED, "".join(difflib.unified_diff(*lines, "TensorFlow", "regionir"))


def compare(tensorflow: TensorFlow, suite: Suite, text: str, show: int) -> bool:
    """Reports on the programs of one suite, and returns whether every difference is listed."""
    verdicts: Counter[str] = Counter()
    changed = refused = 0
    reports: list[str] = []
    for seed, program, ours in read_programs(text):
        changed += ours.status == "ok" and ours.text != program
        refused += ours.status == "error"
        verdict, evidence = judge(tensorflow, suite, program, ours)
        verdicts[verdict] += 1
        if verdict == UNEXPLAINED:
            reports.append(f"// ----- {suite.name}, {seed}\n{program}{evidence}")

    count, unexplained = verdicts.total(), verdicts.pop(UNEXPLAINED, 0)
    equal, accepted = verdicts.pop(EQUAL, 0), verdicts.pop(ACCEPTED, 0)
    agreed = equal if suite.is_in_tensorflow else f"({accepted})"
    print(ROW.format(suite.name, count, changed, refused, agreed, verdicts.total(), unexplained))
    for name, times in verdicts.most_common():
        print(f"    {times}: {name}")
    for report in sorted(reports, key=len)[:show]:
        print(report)
    sys.stdout.flush()
    return not unexplained


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("suites", nargs="*", metavar="SUITE", help="default: all")
    parser.add_argument("-n", "--count", type=int, default=500, help="programs for each suite")
    parser.add_argument("--seed", type=int, default=0, help="the seed of the first program")
    parser.add_argument(
        "--show", type=int, default=1, metavar="K", help="print the K shortest unexplained cases"
    )
    args = parser.parse_args()
    if args.count < 1 or args.seed < 0:
        parser.error("the count must be positive, and the seed not negative")

    example = build_example()
    suites = {suite.name: suite for suite in read_suites(example)}
    if unknown := [name for name in args.suites if name not in suites]:
        parser.error(f"there is no suite {unknown[0]}; there are: {', '.join(suites)}")

    print(ROW.format("suite", "programs", "changed", "refused", "equal", "listed", "unexplained"))
    is_good = True
    with TensorFlow() as tensorflow:
        for name in args.suites or suites:
            text = output_of(example, name, str(args.count), str(args.seed))
            is_good &= compare(tensorflow, suites[name], text, args.show)
    return 0 if is_good else 1


if __name__ == "__main__":
    try:
        sys.exit(main())
    except (OSError, subprocess.CalledProcessError) as error:
        print(f"compare_tensorflow.py: {error}", file=sys.stderr)
        sys.exit(2)
