//! Data layout: the sizes and alignments of types, the offsets of their fields, and the width of
//! `index`.
//!
//! A module states its layout in the attribute `dlti.dl_spec`. What no enclosing module states is
//! as in C on x86-64 and AArch64. [`DataLayout`] answers for types, and
//! [`Op::index_width`](crate::Op::index_width) is the fast way to the width of `index`.
//!
//! ```
//! use regionir::dialects;
//! use regionir::layout::DataLayout;
//! use regionir::prelude::*;
//!
//! let mut ir = Ir::new(&Context::new(dialects::standard()));
//! let module = ir.parse("module attributes {dlti.dl_spec = #dlti.dl_spec<index = 32>} {}")?;
//! let index = DataLayout::at(&ir, module).layout(&ir, ir.index_type()).unwrap();
//! assert_eq!((index.size(), index.alignment.abi), (4, 4));
//! # Ok::<(), Diagnostic>(())
//! ```

mod builtin_types;
pub(crate) mod check;
mod data_layout;
mod index_width;
mod shared;
mod sizes;
mod spec;

pub use self::data_layout::{DataLayout, HasLayout};
pub use self::shared::SharedLayout;
pub use self::sizes::{Alignment, Layout};
pub use self::spec::{LayoutSpec, StatesLayout};
pub use crate::schema::layout_entry::{LayoutEntry, LayoutKey};
