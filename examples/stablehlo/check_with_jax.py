"""Exports programs from JAX, optimizes them with the example, and has JAX judge the results.

JAX's MLIR must verify each result, and XLA must compute from it what it does from the original.

    pip install jax
    python examples/stablehlo/check_with_jax.py              # from the root of the checkout
    python examples/stablehlo/check_with_jax.py descent      # prints one export instead
"""

import subprocess
import sys
import tempfile
from collections.abc import Callable
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array, lax
from jax.extend.backend import get_backend
from jax.extend.mlir import ir
from jax.interpreters import mlir

State = tuple[Array, Array, Array]


def descent(matrix: Array, target: Array) -> Array:
    """Solves a linear system by gradient descent, wastefully."""

    def step(state: State) -> State:
        count, x, errors = state
        errors += jnp.sum(matrix @ x - target)
        return count + 1, x - 0.01 * (matrix.T @ (matrix @ x - target)), errors

    start = (jnp.int32(0), jnp.zeros_like(target), jnp.float32(0))
    return lax.while_loop(lambda state: state[0] < 50, step, start)[1]


def recurrent(weights: Array, bias: Array) -> Array:
    def cell(hidden: Array, row: Array) -> tuple[Array, Array]:
        hidden = jnp.tanh(jax.nn.softmax(weights) @ hidden + row + jnp.exp(bias))
        return hidden, hidden * hidden

    return lax.scan(cell, bias, weights)[0]


def branches(matrix: Array, vector: Array) -> Array:
    def body(index: Array, pair: tuple[Array, Array]) -> tuple[Array, Array]:
        cases = [
            lambda a, b: (jnp.sort(a) + jnp.sin(vector), b + 1),
            lambda a, b: (matrix @ a, b * a),
            lambda a, b: (lax.fori_loop(0, index, lambda _, x: x * jnp.cos(vector), a), b),
        ]
        result: tuple[Array, Array] = lax.switch(index % 3, cases, *pair)
        return result

    result: Array = lax.fori_loop(0, 7, body, (vector, vector))[0]
    return result


def gradient(weights: Array, bias: Array) -> Array:
    result: Array = jax.grad(lambda w: jnp.sum(recurrent(w, bias)))(weights)
    return result


def noise(matrix: Array, vector: Array) -> Array:
    def body(index: Array, x: Array) -> Array:
        key = jax.random.fold_in(jax.random.key(1), index)
        return x + jax.random.normal(key, x.shape) * jnp.linalg.norm(matrix)

    result: Array = lax.fori_loop(0, 4, body, vector)
    return result


PROGRAMS = {func.__name__: func for func in (descent, recurrent, branches, gradient, noise)}
ARGUMENTS: list[Any] = [
    np.linspace(-1, 1, 16, dtype="float32").reshape(4, 4),
    np.arange(4, dtype="float32"),
]


def export(program: Callable[[Array, Array], Array]) -> str:
    module: Any = jax.jit(program, keep_unused=True).lower(*ARGUMENTS).compiler_ir()
    return str(module.operation.get_asm(print_generic_op_form=True))


def optimize(text: str) -> str:
    with tempfile.NamedTemporaryFile("w", suffix=".mlir") as file:
        file.write(text)
        file.flush()
        command = ["cargo", "run", "-q", "--example", "stablehlo", "--", file.name]
        return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def execute(text: str) -> Any:
    with mlir.make_ir_context():
        module = ir.Module.parse(text)
        module.operation.verify()
    backend = get_backend("cpu")
    executable = backend.compile_and_load(str(module), backend.devices()[:1])
    return executable.execute([jax.device_put(argument) for argument in ARGUMENTS])[0]


def main() -> None:
    if sys.argv[1:]:
        print(export(PROGRAMS[sys.argv[1]]), end="")
        return
    for name, program in PROGRAMS.items():
        before = export(program)
        after = optimize(before)
        np.testing.assert_allclose(execute(after), execute(before), rtol=1e-4, atol=1e-6)
        ops = [text.count('"stablehlo.') for text in (before, after)]
        print(f"{name}: {ops[0]} StableHLO ops become {ops[1]}, with the same result")


if __name__ == "__main__":
    main()
