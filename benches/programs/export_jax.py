"""Writes one training step of a transformer as StableHLO, to the file that is named.

The text is in generic form, with locations. The weights are arguments of the function, so the text
holds none of their values.
"""

import sys
from pathlib import Path
from typing import Any

import jax
import jax.numpy as jnp

LAYERS, WIDTH, HEADS, VOCABULARY = 96, 1024, 16, 32_000
BATCH, TOKENS = 8, 512


def normalize(x: Any, scale: Any) -> Any:
    centered = x - x.mean(-1, keepdims=True)
    return centered * jax.lax.rsqrt((centered**2).mean(-1, keepdims=True) + 1e-6) * scale


def attend(x: Any, layer: Any) -> Any:
    query, key, value = (
        (x @ layer[name]).reshape(BATCH, TOKENS, HEADS, -1) for name in ("query", "key", "value")
    )
    mixed = jax.nn.dot_product_attention(query, key, value, is_causal=True)
    return mixed.reshape(x.shape) @ layer["output"]


def loss(weights: Any, tokens: Any, labels: Any) -> Any:
    x = weights["embedding"][tokens]
    for layer in weights["layers"]:
        x += attend(normalize(x, layer["first_scale"]), layer)
        x += jax.nn.gelu(normalize(x, layer["second_scale"]) @ layer["up"]) @ layer["down"]
    scores = jax.nn.log_softmax(x @ weights["embedding"].T)
    return -jnp.take_along_axis(scores, labels[..., None], axis=-1).mean()


def train_step(weights: Any, means: Any, squares: Any, tokens: Any, labels: Any) -> Any:
    """One step of Adam, without its correction of bias."""
    gradients = jax.grad(loss)(weights, tokens, labels)
    means = jax.tree.map(lambda old, new: 0.9 * old + 0.1 * new, means, gradients)
    squares = jax.tree.map(lambda old, new: 0.999 * old + 0.001 * new**2, squares, gradients)

    def update(weight: Any, mean: Any, square: Any) -> Any:
        return weight - 1e-3 * mean / (jnp.sqrt(square) + 1e-8)

    return jax.tree.map(update, weights, means, squares), means, squares


def main() -> None:
    def floats(*shape: int) -> Any:
        return jax.ShapeDtypeStruct(shape, jnp.float32)

    layer = {name: floats(WIDTH, WIDTH) for name in ("query", "key", "value", "output")}
    layer |= {"up": floats(WIDTH, 4 * WIDTH), "down": floats(4 * WIDTH, WIDTH)}
    layer |= {"first_scale": floats(WIDTH), "second_scale": floats(WIDTH)}
    weights = {"embedding": floats(VOCABULARY, WIDTH), "layers": [layer] * LAYERS}
    tokens = jax.ShapeDtypeStruct((BATCH, TOKENS), jnp.int32)
    # Locations name files without their folders, so that the text is the same on every machine.
    jax.config.update("jax_hlo_source_file_canonicalization_regex", ".*/")
    module = jax.jit(train_step).lower(weights, weights, weights, tokens, tokens).compiler_ir()
    text = module.operation.get_asm(print_generic_op_form=True, enable_debug_info=True)
    Path(sys.argv[1]).write_text(text, encoding="utf-8")


if __name__ == "__main__":
    main()
