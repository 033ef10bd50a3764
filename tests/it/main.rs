//! The tests that cross crates, in one binary so that they link once.

mod broken;
mod contract;
mod dataflow;
mod interprocedural;
mod motion;
mod pass_manager;
mod patterns;
mod standard;
mod support;
