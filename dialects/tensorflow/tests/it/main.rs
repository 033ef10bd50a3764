//! IR in, IR out. `UPDATE_EXPECT=1 cargo test` rewrites the expectations.

mod analysis;
mod changes;
mod control;
mod effects;
mod executor;
mod folds;
mod fusion;
mod generic;
mod graphs;
mod islands;
mod launches;
mod outlining;
mod outside;
mod programs;
mod quantization;
mod reduce_while;
mod resources;
mod speculation;
mod support;
mod tpu_islands;
mod types;
mod verify;
