//! Attributes that describe the target: its data layout, and its devices. The dialect has no ops.
//!
//! A module's `dlti.dl_spec` decides the width of `index` in folds, and the answers of
//! [`DataLayout`](regionir_ir::layout::DataLayout).
//!
//! ```
//! use regionir::dialects::{self, dlti};
//! use regionir::layout::{LayoutEntry, LayoutKey};
//! use regionir::prelude::*;
//!
//! let mut ir = Ir::new(&Context::new(dialects::standard()));
//! let module = ir.parse("%0 = index.sizeof")?;
//! let entry = LayoutEntry { key: LayoutKey::Type(ir.index_type()), value: 32.to_attr(&ir) };
//! let spec = dlti::SpecAttr { entries: vec![entry] }.try_to_attr(&ir)?;
//! ir.set_attr(module, dlti::SPEC, spec);
//! assert_eq!(module.body(&ir).first_op(&ir).unwrap().index_width(&ir), 32);
//! # Ok::<(), Diagnostic>(())
//! ```

mod entries;

use regionir::DialectAttr;
use regionir_ir::layout::{LayoutEntry, LayoutKey, StatesLayout};
use regionir_ir::{Attr, Context, Diagnostic, Dialect, Parametric, Parser, Printer, Result};

pub use self::entries::EntryAttr;
use self::entries::check_keys;

/// The name under which a module has its [`SpecAttr`].
pub const SPEC: &str = SpecAttr::NAME;

/// Declares attributes that are lists of entries, each from its name and the check of its entries.
macro_rules! entry_lists {
    ($($(#[$doc:meta])* $name:ident($text:literal, $check:ident);)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Debug, PartialEq, Eq)]
        pub struct $name {
            /// The entries. No two have the same key.
            pub entries: Vec<LayoutEntry>,
        }

        impl regionir_ir::DialectAttr for $name {}

        impl Parametric for $name {
            const NAME: &'static str = $text;

            fn to_parameters(&self, ctx: &Context) -> Vec<Attr> {
                entries::to_parameters(ctx, &self.entries)
            }

            fn from_parameters(ctx: &Context, parameters: &[Attr]) -> Option<Self> {
                Some(Self { entries: entries::from_parameters(ctx, parameters)? })
            }

            fn parse_body(p: &mut Parser<'_>) -> Result<Self> {
                Ok(Self { entries: entries::parse_list(p)? })
            }

            fn print_body(&self, p: &mut Printer<'_>) {
                entries::print_list(p, &self.entries);
            }

            fn check(&self, ctx: &Context) -> Result<()> {
                $check(ctx, &self.entries)
            }
        }
    )*};
}

entry_lists! {
    /// `#dlti.dl_spec<index = 32>`: a data layout.
    #[doc(alias = "DataLayoutSpecAttr")]
    SpecAttr("dlti.dl_spec", check_keys);
    /// `#dlti.map<"key" = 1>`: any facts about the target.
    MapAttr("dlti.map", check_keys);
    /// `#dlti.target_device_spec<"key" = 1>`: facts about one device. Each key is a name.
    DeviceSpecAttr("dlti.target_device_spec", check_device);
    /// `#dlti.target_system_spec<"CPU" = ...>`: a [`DeviceSpecAttr`] for the name of each device.
    SystemSpecAttr("dlti.target_system_spec", check_system);
}

impl StatesLayout for SpecAttr {
    fn entries(&self) -> &[LayoutEntry] {
        &self.entries
    }
}

fn check_device(ctx: &Context, entries: &[LayoutEntry]) -> Result<()> {
    if entries.is_empty() {
        return Err(Diagnostic::new("a device spec must have an entry"));
    }
    check_named_keys(ctx, entries)
}

fn check_system(ctx: &Context, entries: &[LayoutEntry]) -> Result<()> {
    if entries.iter().any(|entry| entry.value.downcast::<DeviceSpecAttr>(ctx).is_none()) {
        return Err(Diagnostic::new("each value must be a #dlti.target_device_spec"));
    }
    check_named_keys(ctx, entries)
}

fn check_named_keys(ctx: &Context, entries: &[LayoutEntry]) -> Result<()> {
    if entries.iter().any(|entry| matches!(entry.key, LayoutKey::Type(_))) {
        return Err(Diagnostic::new("each key must be a string"));
    }
    check_keys(ctx, entries)
}

/// `#dlti.function_pointer_alignment<32, function_dependent = true>`
#[derive(Clone, Copy, Debug, PartialEq, Eq, DialectAttr)]
#[dialect_attr(
    "dlti.function_pointer_alignment",
    format = "`<` $alignment `,` `function_dependent` `=` $is_function_dependent `>`"
)]
pub struct FunctionPointerAlignmentAttr {
    /// The alignment, in bits.
    pub alignment: u64,
    /// Whether a pointer also has the alignment that its function states.
    pub is_function_dependent: bool,
}

/// The `dlti` dialect.
#[doc(alias = "DLTIDialect")]
pub fn dialect() -> Dialect {
    Dialect::new("dlti")
        .unregistered_fallback()
        .attr::<DeviceSpecAttr>()
        .attr::<EntryAttr>()
        .attr::<FunctionPointerAlignmentAttr>()
        .attr::<MapAttr>()
        .attr::<SpecAttr>()
        .attr::<SystemSpecAttr>()
        .implement::<SpecAttr, dyn StatesLayout>(|spec| Box::new(spec))
}
