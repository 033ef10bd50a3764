//! A compiler IR to embed in Rust programs, with MLIR's model and MLIR's text.
//!
//! Ops hold regions, regions hold blocks, blocks hold ops, and values are SSA. A [`Context`] has the
//! types, attributes and dialects; an [`Ir`] has the ops. Handles read, and the `Ir` writes.
#![forbid(unsafe_code)]

pub use regionir_builder::*;
pub use regionir_dialects as dialects;
pub use regionir_ir::*;
pub use regionir_transforms as transforms;

/// What nearly every user needs: `use regionir::prelude::*`.
pub mod prelude {
    pub use regionir_builder::*;
    pub use regionir_ir::constraints::*;
    pub use regionir_ir::interfaces::*;
    pub use regionir_ir::{
        AnyOp, Attr, AttrKind, AttrValue, Block, BlockPosition, BuildArgs, Context, DeclaredOp,
        Definition, Diagnostic, Dialect, DialectAttr, DialectType, Dialects, Flags, FlatSymbolRef,
        HandleMap, HandleSet, Ident, InsertionPoint, Int, Ir, Keyword, Loc, Mapping, ModuleOp,
        NamedAttr, Op, OpParser, OpPrinter, OperationState, ParseOptions, Parser, PrintOptions,
        Printer, Region, RegionStyle, Result, SymbolName, SymbolTable, SymbolTables, Traits, Type,
        TypeKind, TypedAttr, Unit, Use, Value, Values,
    };
}

/// What the macros expand to. None of it is stable.
#[doc(hidden)]
pub mod __private {
    pub use regionir_builder::__private::*;
}

#[cfg(doctest)]
#[doc = include_str!("../docs/transforms.md")]
struct TransformsGuide;

#[cfg(doctest)]
#[doc = include_str!("../docs/dialects.md")]
struct DialectsGuide;
