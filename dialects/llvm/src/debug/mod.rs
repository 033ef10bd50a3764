//! Debug information: the attributes that describe the source program.
//!
//! An op has its scope as the metadata of a fused location. The attributes refer to each other
//! through handles, so converting one to its struct takes time linear in its own fields only.
//!
//! ```
//! use regionir::prelude::*;
//! use regionir_llvm::DistinctAttr;
//! use regionir_llvm::debug::*;
//!
//! let ctx = Context::new(regionir_llvm::dialect());
//! let file = DIFileAttr::get(&ctx, "main.c", "/src");
//! let unit = DICompileUnitAttr::new(&ctx, dwarf::DW_LANG_C, file);
//! let main = DISubprogramAttr {
//!     id: Some(DistinctAttr::fresh(&ctx)),
//!     compile_unit: Some(AttrOf::new(&ctx, &unit)),
//!     scope: Some(file.into()),
//!     name: Some(ctx.ident("main")),
//!     line: 3,
//!     subprogram_flags: DISubprogramFlags::DEFINITION,
//!     ..DISubprogramAttr::default()
//! };
//! let main = main.to_attr(&ctx);
//! let loc = ctx.fused_loc(&[ctx.file_loc("main.c", 3, 1)], Some(main));
//! assert_eq!(DISubprogramAttr::line_of(&ctx, main), Some(3));
//! ```
//!
//! # Recursion
//!
//! An attribute cannot contain itself. So a [`DICompositeTypeAttr`] or a [`DISubprogramAttr`] that
//! refers to itself has a `rec_id`. Within it, an attribute of the same kind that has that `rec_id`
//! and `is_rec_self` stands for the whole.

pub mod dwarf;
mod expression;
mod flags;
mod locations;
mod nodes;

use regionir::prelude::*;

pub use self::expression::*;
pub use self::flags::*;
pub use self::locations::subprogram_at;
pub use self::nodes::*;

/// Adds the debug attributes to `dialect`.
pub(crate) fn register(dialect: Dialect) -> Dialect {
    dialect
        .attr::<DIExpressionAttr>()
        .attr::<DIExpressionElemAttr>()
        .attr::<DIFileAttr>()
        .attr::<DICompileUnitAttr>()
        .attr::<DISubprogramAttr>()
        .attr::<DILexicalBlockAttr>()
        .attr::<DILexicalBlockFileAttr>()
        .attr::<DIModuleAttr>()
        .attr::<DINamespaceAttr>()
        .attr::<DICommonBlockAttr>()
        .attr::<DINullTypeAttr>()
        .attr::<DIBasicTypeAttr>()
        .attr::<DIDerivedTypeAttr>()
        .attr::<DICompositeTypeAttr>()
        .attr::<DISubroutineTypeAttr>()
        .attr::<DIStringTypeAttr>()
        .attr::<DISubrangeAttr>()
        .attr::<DIGenericSubrangeAttr>()
        .attr::<DILocalVariableAttr>()
        .attr::<DIGlobalVariableAttr>()
        .attr::<DIGlobalVariableExpressionAttr>()
        .attr::<DILabelAttr>()
        .attr::<DIImportedEntityAttr>()
        .attr::<DIAnnotationAttr>()
}
