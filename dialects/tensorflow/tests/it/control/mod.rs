//! The passes on branches, loops and calls.

mod arguments;
mod hoist;
mod lite_outline;
mod to_functional;
mod to_regions;
mod while_results;
