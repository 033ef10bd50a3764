//! IR in, IR out. `UPDATE_EXPECT=1 cargo test` rewrites the expectations.

mod control;
mod executor;
mod generic;
mod outlining;
mod reduce_while;
mod support;
