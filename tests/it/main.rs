//! The tests that cross crates, in one binary so that they link once.

mod broken;
mod builder;
mod contract;
mod conversion;
mod dataflow;
mod dialect_items;
mod dot;
mod interprocedural;
mod lift;
mod mistakes;
mod motion;
mod nest;
mod op_declarations;
mod outline;
mod pass_manager;
mod patterns;
mod poison;
mod prune;
mod rename;
mod scf_to_cf;
mod shortcuts;
mod signature;
mod standard;
mod support;
mod termination;
mod unshare;
