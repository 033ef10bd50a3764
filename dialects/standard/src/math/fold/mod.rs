//! Folds of `math` ops on constants. An op that has a fold folds to poison if an operand is poison.

mod evaluate;
mod exact;
mod integer;
mod transcendental;
