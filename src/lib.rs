//! A compiler IR to embed in Rust programs, with MLIR's model and MLIR's text.
//!
//! Ops hold regions, regions hold blocks, blocks hold ops, and values are SSA. A [`Context`] has
//! the types, attributes and dialects; an [`Ir`] has the ops. You read IR through handles, and edit
//! it through the `Ir`.
//!
//! ```
//! use regionir::dialects::{self, arith, func};
//! use regionir::prelude::*;
//!
//! let ctx = Context::new(dialects::standard());
//! let mut ir = Ir::new(&ctx);
//! let mut b = OpBuilder::new(&mut ir);
//! let int = ctx.int_type(32);
//! let square = b.create::<func::FuncOp>(b.here(), ("square", ctx.function_type(&[int], &[int])));
//! b.build_block(square.body(&b), b.here(), &[int], |b, args| {
//!     let product = b.create::<arith::MulIOp>(b.here(), (args[0], args[0])).result(b);
//!     b.create::<func::ReturnOp>(b.here(), [product]);
//! });
//! square.verify(&ir)?;
//! assert!(square.display(&ir).to_string().contains("%0 = arith.muli %arg0, %arg0 : i32"));
//! # Ok::<(), Diagnostic>(())
//! ```
//!
//! [`OpBuilder`] makes IR, [`macro@op`] declares an op, [`interfaces`] says what it does, and
//! [`transforms`] then works on it.
#![forbid(unsafe_code)]

pub use regionir_builder::*;
pub use regionir_dialects as dialects;
pub use regionir_ir::*;
pub use regionir_transforms as transforms;

/// What nearly every user needs: `use regionir::prelude::*`.
pub mod prelude {
    pub use regionir_builder::{
        DialectAttr, DialectType, Keyword, OpBuilder, OpResult, Operand, Successor, op,
    };
    pub use regionir_ir::constraints::*;
    pub use regionir_ir::interfaces::*;
    pub use regionir_ir::{
        AnyOp, Attr, AttrKind, AttrOf, AttrValue, Block, BlockPosition, BuildArgs, Context,
        DeclaredOp, Definition, Diagnostic, Dialect, DialectAttr, DialectType, Dialects, Flags,
        FlatSymbolRef, HandleMap, HandleSet, Ident, InsertionPoint, Int, Ir, Keyword, Loc, Mapping,
        ModuleOp, NamedAttr, Op, OpParser, OpPrinter, OperationState, ParseOptions, Parser,
        PrintOptions, Printer, Region, RegionStyle, Result, SymbolName, SymbolTable, SymbolTables,
        Traits, Type, TypeKind, TypedAttr, Unit, Use, Value, Values, Visibility,
    };
    pub use regionir_transforms::pass::{Pass, Pipeline};
    pub use regionir_transforms::patterns::{Canonicalize, Patterns};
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

#[cfg(doctest)]
#[doc = include_str!("../docs/standard.md")]
struct StandardGuide;

#[cfg(doctest)]
#[doc = include_str!("../docs/linking.md")]
struct LinkingGuide;

#[cfg(doctest)]
#[doc = include_str!("../docs/memory.md")]
struct MemoryGuide;

#[cfg(doctest)]
#[doc = include_str!("../docs/threads.md")]
struct ThreadsGuide;

#[cfg(doctest)]
#[doc = include_str!("../docs/from-mlir.md")]
struct FromMlir;

#[cfg(doctest)]
#[doc = include_str!("../builder/macros/src/op/example.md")]
struct OpExample;
