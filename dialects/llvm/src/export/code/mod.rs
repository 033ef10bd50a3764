//! The bodies of functions.

mod body;
mod bundles;
mod calls;
mod debug_records;
mod edges;
mod forms;
mod inline_asm;
mod intrinsic_rules;
mod intrinsics;
mod local_metadata;
mod memory;
mod operators;
mod tail_calls;
mod terminators;
