#!/usr/bin/env python3
"""Checks the tables of TensorFlow's ops against TensorFlow's op registry and its CPU kernels.

Run it with a Python that has TensorFlow. It prints each disagreement, and the exit status is 1 if
there is one.
"""

import itertools
import re
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import tensorflow as tf
from tensorflow.python.framework import op_def_registry

SOURCES = Path(__file__).resolve().parent.parent / "dialects" / "tensorflow" / "src"

# The names of operands and attributes that suggest state, which the registry might not declare.
SUGGESTS_STATE = re.compile(
    r"(\w+_)?(file|filename|path|directory)|debug_urls|memory_region_name|descriptor_source"
    r"|shared_name|token|seed2|group_assignment|address|mlir_module"
)
# The ops that have such a name and are pure all the same.
ONLY_SUGGEST_STATE = {
    # Their seeds go unused.
    "ComputeAccidentalHits",
    "CudnnRNNCanonicalToParams",
    "CudnnRNNCanonicalToParamsV2",
    "CudnnRNNParamsSize",
    "CudnnRNNParamsToCanonical",
    "CudnnRNNParamsToCanonicalV2",
    # Each replica keeps its own part, and talks to no other.
    "DTensorAllScatter",
}
# The ops whose state shows only in their kernels.
HIDE_STATE = re.compile(r"Placeholder\w*|MatchingFiles|TensorArray\w+|Inplace\w+|StatelessWhile")

NUMBER_TYPES = "bool int8 int32 int64 uint8 float16 float32 float64 complex64".split()  # noqa: SIM905

Table = dict[str, list[str]]


def read_table(dialect: str) -> Table:
    lines = (SOURCES / dialect / "facts.txt").read_text().splitlines()
    rows = (line.split() for line in lines if not line.startswith("#"))
    return {name: facts for name, *facts in rows}


def value_of(key: str, facts: list[str]) -> str | None:
    """What follows `key=` in one of `facts`."""
    return next((it.removeprefix(f"{key}=") for it in facts if it.startswith(f"{key}=")), None)


def registry_problems(name: str, facts: list[str], definition: Any) -> Iterator[str]:
    """Where a row says less than the op's definition does."""
    is_pure, effects = "pure" in facts, [fact for fact in facts if ":" in fact]
    if not is_pure and not effects:
        return
    # The tokens of a collective op order it as any handle that is not listed does.
    if value_of("per", facts) != "collective":
        for position, operand in enumerate(definition.input_arg):
            is_listed = any(f":%{position}/" in it or "*/" in it for it in effects)
            if (operand.is_ref or operand.type == tf.resource) and not is_listed:
                yield f"has no effect on '{operand.name}', which is a reference or a resource"
    if not is_pure:
        return
    if definition.is_stateful:
        yield "is pure, but the registry calls it stateful"
    if any(result.is_ref or result.type == tf.resource for result in definition.output_arg):
        yield "is pure, but gives a reference or a resource"
    if HIDE_STATE.fullmatch(name):
        yield "is pure, but its kernel has state or may never end"
    for part in [*definition.input_arg, *definition.attr]:
        if SUGGESTS_STATE.fullmatch(part.name) and name not in ONLY_SUGGEST_STATE:
            yield f"is pure, but has '{part.name}'"


def awkward_values(type_name: str) -> Any:
    """The values of a type on which a kernel is the most likely to fail or to be inexact."""
    dtype = np.dtype(type_name)
    if dtype.kind == "b":
        return np.array([False, True])
    if dtype.kind in "iu":
        limits = np.iinfo(dtype)
        values = [0, 1, 2, 7, 100, -1, -2, limits.min, limits.max]
        return np.array([it for it in values if it >= limits.min], dtype)
    reals = [0.0, -0.0, 1.0, -1.0, 0.1, 0.5, -2.5, 3.0, 7.0, 49.0, 6e4, np.inf, -np.inf, np.nan]
    if dtype.kind == "c":
        return np.array([complex(*pair) for pair in itertools.product(reals, reals)], dtype)
    return np.array(reals, dtype)


def run(name: str, definition: Any, operands: list[Any]) -> Any:
    """The result of the op's kernel, or `None` if there is none for these types."""
    arguments = {it.name: tf.constant(value) for it, value in zip(definition.input_arg, operands)}  # noqa: B905
    if name == "Cast":
        arguments["DstT"] = tf.int32
    elif name == "SelectV2":
        arguments["condition"] = tf.constant(operands[0] != 0)
    try:
        return getattr(tf.raw_ops, name)(**arguments).numpy()
    except (tf.errors.NotFoundError, TypeError):
        return None
    except tf.errors.InvalidArgumentError as error:
        if re.search("list of allowed values|was expected to be a", error.message):
            return None
        raise


def safety_problems(name: str, rule: str, definition: Any) -> Iterator[str]:
    """The types on which an elementwise op fails, though its rule holds."""
    has_run = False
    for type_name in NUMBER_TYPES:
        values = awkward_values(type_name)
        columns = [values] * len(definition.input_arg)
        if values.dtype.kind in "iu" and rule == "division":
            columns[1] = values[(values != 0) & (values != -1)]
        elif values.dtype.kind in "iu" and rule == "power":
            columns[1] = values[values >= 0]
        # Every value meets every other, except that a third operand repeats the first.
        grid = [it.ravel() for it in np.meshgrid(*columns[:2])]
        try:
            has_run |= run(name, definition, grid + grid[:1]) is not None
        except tf.errors.OpError as error:
            yield f"is safe, but fails on {type_name}: {error.message}"
    if not has_run:
        yield "is safe, but no kernel bears that out"


def are_identical(left: Any, right: Any) -> bool:
    """Whether two arrays are equal, with the signs of their zeros, and with NaNs in one place."""
    return [repr(it) for it in left.tolist()] == [repr(it) for it in right.tolist()]


def fold_problems(name: str, law: str, definition: Any) -> Iterator[str]:
    """The types on which applying an op twice does not give what `law` says."""
    for type_name in NUMBER_TYPES:
        values = awkward_values(type_name)
        # No idempotent op is folded on complex numbers.
        is_folded = law == "involution" or values.dtype.kind != "c"
        once = run(name, definition, [values]) if is_folded else None
        if once is None:
            continue
        twice = run(name, definition, [once])
        if not are_identical(twice, values if law == "involution" else once):
            yield f"is marked '{law}', which does not hold on {type_name}"


def problems(name: str, facts: list[str]) -> Iterator[str]:
    definition, rule = op_def_registry.get(name), value_of("safe", facts)
    if rule and "pure" not in facts:
        yield "is safe, but not pure"
    if definition is None:  # Only TensorFlow's compiler has it.
        return
    yield from registry_problems(name, facts, definition)
    # The rules on static shapes have tests of their own.
    if rule in ("elementwise", "division", "power"):
        yield from safety_problems(name, rule, definition)
    for law in {"idempotent", "involution"}.intersection(facts):
        yield from fold_problems(name, law, definition)
    if "commutative" in facts and any(operand.number_attr for operand in definition.input_arg):
        yield "is commutative, but the order of three terms decides how they are rounded"


def lite_problems(facts: list[str], table: Table) -> Iterator[str]:
    """TensorFlow Lite has no registry, so its ops are held to the ops that they are like."""
    if (twin := value_of("like", facts)) is None:
        return
    if value_of("safe", table.get(twin, [])) is None:
        yield f"is like {twin}, which has no rule"
    if "commutative" in facts and "commutative" not in table.get(twin, []):
        yield f"is commutative, but {twin} is not"


def main() -> int:
    table, lite = read_table("tf"), read_table("tfl")
    found = [f"tf.{name} {it}" for name, facts in table.items() for it in problems(name, facts)]
    found += [f"tfl.{name} {it}" for name, row in lite.items() for it in lite_problems(row, table)]
    for problem in found:
        print(problem)
    print(f"{len(table) + len(lite)} rows, {len(found)} disagreements")
    return 1 if found else 0


if __name__ == "__main__":
    sys.exit(main())
