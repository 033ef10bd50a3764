//! Random programs that verify, made from the declarations of their ops.
//!
//! A program is built from top to bottom. The [`Site`] is the current insertion point, with all the
//! state of the generator. A *step* adds one op, or one pattern of several ops, at the site. The
//! *budget* is how many more ops the program should get. An *exit* is a terminator that leaves its
//! region. [`Feature`] defines *slot*.
//!
//! | Files, lowest layer first | Their job |
//! |---|---|
//! | `feature`, `options` | the settings |
//! | `compound`, `samples`, `typing`, `special_ops`, `table` | what can be made, and how often; computed once for a [`Generator`] |
//! | `profile`, `mix` | what one program is made of, as its seed decides |
//! | `scope`, `site` | the state while one program is made |
//! | `visible_values`, `constants`, `values` | picking or making a value, and finding a use for each value |
//! | `operands`, `draft`, `type_solver`, `outgoing`, `region_types`, `counters`, `regions`, `exits` | the parts of an op, from its schema |
//! | `branches`, `functions`, `calls` | blocks and functions |
//! | `standard` | what the schemas of the standard dialects do not say |
//! | `variables` | the loads and stores of variables, in any dialect |
//! | `declared`, `duplicates`, `steps` | making one op from its schema or from an earlier op, and filling a block |
//! | `graphs` | uses before definitions, in the graph regions of a finished program |
//! | `llvm` | programs in the llvm dialect, which are made in another way |
//! | `generator` | the public [`Generator`] |
//!
//! Most files above `site` add methods to [`Site`]. Those methods are mutually recursive, as the IR
//! is: a block has ops, an op has regions, and a region has blocks. [`Generator::max_depth`] bounds
//! that recursion. The generator also recurses into callees, each of which gets a fraction of the
//! budget.

mod branches;
mod calls;
mod compound;
mod constants;
mod counters;
mod declared;
mod draft;
mod duplicates;
mod exits;
mod feature;
mod functions;
mod generator;
mod graphs;
#[cfg(feature = "llvm")]
mod llvm;
mod mix;
mod operands;
mod options;
mod outgoing;
mod profile;
mod region_types;
mod regions;
mod samples;
mod scope;
mod site;
mod special_ops;
mod standard;
mod steps;
mod table;
mod type_solver;
mod typing;
mod values;
mod variables;
mod visible_values;

pub use self::feature::Feature;
pub use self::generator::Generator;
pub(crate) use self::mix::FocusIndex;
pub(crate) use self::options::is_standard_dialect;
pub(crate) use self::profile::Profile;
pub use self::site::Site;
