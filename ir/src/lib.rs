//! What regionir's IR is: its storage, edits, walks, schemas, verifier and text.
//!
//! Depend on the `regionir` crate, which re-exports this one. Start at [`Context`] and [`Ir`].
#![forbid(unsafe_code)]

mod builtin;
mod collections;
mod context;
mod diagnostic;
mod dominance;
mod edit;
mod equivalence;
pub mod interfaces;
mod parse;
mod print;
mod schema;
mod signature;
mod storage;
mod suggest;
mod symbols;
mod threads;
mod verify;
mod walk;
mod walker;

pub use crate::builtin::affine::{
    AffineConstraint, AffineExpr, AffineKind, AffineMap, AffineOperator, IntegerSet,
};
pub use crate::builtin::attrs::{Attr, AttrKind, Blob, DistinctId, IntAttr, NamedAttr};
pub use crate::builtin::elements::Elements;
pub use crate::builtin::float::{Float, FloatFormat};
pub use crate::builtin::ident::Ident;
pub use crate::builtin::int::Int;
pub use crate::builtin::loc::{FileSpan, Loc, LocKind};
pub use crate::builtin::opaque::Opaque;
pub use crate::builtin::ops::{ModuleOp, UnrealizedConversionCastOp};
pub use crate::builtin::types::{Dim, Signedness, Type, TypeKind};
pub use crate::context::Context;
pub use crate::context::registry::OpName;
pub use crate::diagnostic::{Diagnostic, Result, Severity};
pub use crate::dominance::{Dominance, DominatorTree};
pub use crate::edit::blocks::BlockPosition;
pub use crate::edit::clone::Mapping;
pub use crate::edit::create::OperationState;
pub use crate::edit::operands::Replacement;
pub use crate::edit::place::InsertionPoint;
pub use crate::edit::record::{Edit, EditCursor};
pub use crate::parse::ops::{Argument, OpParser, OperandName};
pub use crate::parse::{Mark, ParseOptions, Parser};
pub use crate::print::file::Text;
pub use crate::print::ops::OpPrinter;
pub use crate::print::regions::RegionStyle;
pub use crate::print::{PrintOptions, Printer};
pub use crate::schema::attr_value::{
    AttrValue, Dict, FlatSymbolRef, IntoProperty, SymbolName, SymbolRef, TypedAttr, Unit,
};
pub use crate::schema::declared::{BuildArgs, DeclaredOp};
pub use crate::schema::dialect::{Dialect, Dialects, Interfaces};
pub use crate::schema::keyword::{Flags, Keyword};
pub use crate::schema::parametric::{DialectAttr, DialectType, Parameters, Parametric};
pub use crate::schema::property::{Presence, Property, PropertySchema};
pub use crate::schema::traits::Traits;
pub use crate::schema::type_rule::{Field, TypeRule};
pub use crate::schema::{
    Arity, BlockCount, Constraint, OpSchema, RegionSchema, SuccessorSchema, ValueSchema,
    constraints,
};
pub use crate::collections::handle_map::{HandleMap, IntoEntries, MapEntry};
pub use crate::collections::handle_set::{HandleSet, IntoMembers};
pub use crate::storage::Ir;
pub use crate::storage::handles::{AnyOp, Block, Handle, Op, Region, Value};
pub use crate::storage::iterators::{Blocks, Ops, Regions, Successors, Users, Uses};
pub use crate::storage::value::{Definition, Use, Values};
pub use crate::symbols::{SymbolTable, SymbolTables, SymbolUsers, Visibility};
pub use crate::walk::{Walk, WalkOf};
pub use crate::walker::Walker;

/// What the macros expand to. None of it is stable.
#[doc(hidden)]
pub mod __private {
    pub use crate::parse::format::Parsed;
    pub use crate::schema::attr_value::parse_qualified;
    pub use crate::schema::format::{Element, Format, Typed};
    pub use crate::schema::parametric::{parse_stripped, print_stripped};
    pub use crate::schema::{Hooks, Syntax};
}
