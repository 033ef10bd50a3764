"""Writes one training step of Keras's DenseNet121 in the tf dialect, to the file that is named.

The weights are arguments of the function, so the text holds none of their values.
"""

import sys
from pathlib import Path
from typing import Any

import tensorflow as tf

BATCH, SIDE, CLASSES = 8, 224, 1000


def main() -> None:
    model = tf.keras.applications.DenseNet121(weights=None, classes=CLASSES)
    optimizer = tf.keras.optimizers.Adam()
    optimizer.build(model.trainable_variables)

    def train_step(images: Any, labels: Any) -> Any:
        with tf.GradientTape() as tape:
            guesses = model(images, training=True)
            loss = tf.reduce_mean(tf.keras.losses.sparse_categorical_crossentropy(labels, guesses))
        optimizer.apply(tape.gradient(loss, model.trainable_variables), model.trainable_variables)
        return loss

    traced = tf.function(train_step, autograph=False).get_concrete_function(
        tf.TensorSpec((BATCH, SIDE, SIDE, 3), tf.float32), tf.TensorSpec((BATCH,), tf.int32)
    )
    # The standard pipeline leaves no tf_executor op, whose custom form mlir-opt could not read.
    text = tf.mlir.experimental.convert_function(traced, pass_pipeline="tf-standard-pipeline")
    Path(sys.argv[1]).write_text(text, encoding="utf-8")


if __name__ == "__main__":
    main()
