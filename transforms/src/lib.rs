//! Analyses and transforms for any regionir dialect.
//!
//! ```
//! use regionir::dialects;
//! use regionir::prelude::*;
//! use regionir::transforms::{canonicalize, cse};
//!
//! let mut ir = Ir::new(&Context::new(dialects::standard()));
//! let module = ir.parse(
//!     "func.func @f(%x: i32) -> i32 {
//!        %a = arith.muli %x, %x : i32
//!        %b = arith.muli %x, %x : i32
//!        %difference = arith.subi %a, %b : i32
//!        return %difference : i32
//!      }",
//! )?;
//! cse::run(&mut ir, module);
//! canonicalize::run(&mut ir, module);
//! assert!(module.display(&ir).to_string().contains("return %c0_i32"));
//! # Ok::<(), Diagnostic>(())
//! ```
#![forbid(unsafe_code)]

pub mod analysis;
pub mod canonicalize;
pub mod capture;
pub mod conversion;
pub mod cse;
pub mod dataflow;
pub mod debug_info;
pub mod dot;
mod flow;
pub mod fold;
pub mod graph;
pub mod hoist;
pub mod inline;
mod interface_rules;
pub mod lift;
pub mod link;
mod loop_walk;
pub mod memory;
pub mod nest;
pub mod outline;
pub mod pass;
mod pass_manager;
pub mod patterns;
pub mod prune;
mod purity;
mod refused_constants;
pub mod remove_dead_values;
pub mod rename;
pub mod sccp;
pub mod signature;
pub mod simplify;
pub mod sink;
pub mod slots;
pub mod sroa;
pub mod symbol_dce;
pub mod unshare;
mod visit;
