//! What regionir's IR is: its storage, edits, walks, schemas, verifier and text.
//!
//! Depend on the `regionir` crate, which re-exports this one. Start at [`Context`] and [`Ir`].
#![forbid(unsafe_code)]

mod analysis;
mod builtin;
mod collections;
mod context;
mod diagnostic;
mod edit;
pub mod interfaces;
pub mod layout;
mod lexical;
mod numbers;
mod parallel;
mod parse;
mod print;
mod read;
mod resources;
mod schema;
mod stack;
mod storage;
mod suffix;
mod symbols;
mod threads;
mod transfer;
mod verify;
mod walk;

pub use crate::analysis::dominance::Dominance;
pub use crate::analysis::dominator_tree::DominatorTree;
pub use crate::analysis::stable_hash::{Locations, StableHash};
pub use crate::builtin::affine::{
    AffineConstraint, AffineExpr, AffineKind, AffineMap, AffineOperator, IntegerSet,
};
pub use crate::builtin::attrs::{Attr, AttrKind, Blob, DistinctId, IntAttr, NamedAttr};
pub use crate::builtin::elements::Elements;
pub use crate::builtin::ident::Ident;
pub use crate::builtin::loc::{FilePoints, FileSpan, Loc, LocKind};
pub use crate::builtin::opaque::Opaque;
pub use crate::builtin::ops::{ModuleOp, UnrealizedConversionCastOp};
pub use crate::builtin::types::{Dim, Signedness, Type, TypeKind};
pub use crate::collections::handle_map::{HandleMap, IntoEntries, MapEntry};
pub use crate::collections::handle_set::{HandleSet, IntoMembers};
pub use crate::context::Context;
pub use crate::context::op_name::OpName;
pub use crate::diagnostic::message::{Diagnostic, Result, Severity};
pub use crate::edit::blocks::BlockPosition;
pub use crate::edit::clone::Mapping;
pub use crate::edit::operands::Replacement;
pub use crate::edit::place::InsertionPoint;
pub use crate::edit::template::{OpParts, OpTemplate};
pub use crate::edit::transaction::Commit;
pub use crate::numbers::float::Float;
pub use crate::numbers::float_format::FloatFormat;
pub use crate::numbers::int::Int;
pub use crate::parallel::Edited;
pub use crate::parse::{Argument, Mark, OpParser, OperandName, ParseOptions, Parser};
pub use crate::parse::{FragmentParser, NestedAttr};
pub use crate::print::{Fragment, FragmentPrinter};
pub use crate::print::{OpPrinter, PrintOptions, Printer, RegionStyle, Text};
pub use crate::read::iterators::{Blocks, Ops, Regions, Successors};
pub use crate::read::value::{Definition, Use, Users, Uses};
pub use crate::read::values::Values;
pub use crate::resources::FileResource;
pub use crate::schema::attr_of::AttrOf;
pub use crate::schema::attr_value::{
    AttrValue, Dict, FlatSymbolRef, IntoProperty, SymbolName, SymbolRef, TypedAttr, Unit,
};
pub use crate::schema::constraints;
pub use crate::schema::declared::{BuildArgs, DeclaredOp};
pub use crate::schema::dialect::Dialect;
pub use crate::schema::dialects::Dialects;
pub use crate::schema::encoding::{Decoder, Encoder, Encoding, PropertyStorage, StoredProperty};
pub use crate::schema::flags::Flags;
pub use crate::schema::interface_table::Interfaces;
pub use crate::schema::items::Items;
pub use crate::schema::keyword::Keyword;
pub use crate::schema::op_schema::{
    Arity, BlockCount, Constraint, OpSchema, RegionSchema, SuccessorSchema, ValueSchema,
};
pub use crate::schema::operation_state::OperationState;
pub use crate::schema::parametric::{DialectAttr, DialectType, Parameters, Parametric};
pub use crate::schema::property::{Presence, Property, PropertySchema};
pub use crate::schema::traits::Traits;
pub use crate::schema::type_rule::{Field, RuleInput, TypeRule};
pub use crate::storage::handles::{AnyOp, Block, Op, Region, Value};
pub use crate::storage::ir::{Handle, Ir};
pub use crate::storage::record::{Edit, EditCursor};
pub use crate::storage::rewrites::{Rewrite, RewriteLog, RewriteRule, RuleKind};
pub use crate::symbols::attrs::Visibility;
pub use crate::symbols::resolve::SymbolTables;
pub use crate::symbols::table::SymbolTable;
pub use crate::symbols::users::SymbolUsers;
pub use crate::threads::Threads;
pub use crate::walk::iterators::{Walk, WalkOf};
pub use crate::walk::walker::Walker;

/// What the macros expand to, and the sort that the other crates share. None of it is stable.
#[doc(hidden)]
pub mod __private {
    pub use crate::collections::sort::{sort, sort_by, sort_by_key};
    pub use crate::parse::{Parsed, parse_fields};
    pub use crate::print::print_fields;
    pub use crate::schema::attr_value::parse_qualified;
    pub use crate::schema::declared::DeclaredBuilder;
    pub use crate::schema::format::{Element, Format, Typed};
    pub use crate::schema::inference::infer_results;
    pub use crate::schema::parametric::{parse_stripped, print_stripped};
    pub use crate::schema::parametric_format::{
        FieldSlot, FieldValue, GroupStart, Member, ParametricElement, field_as, fill_slot,
        parse_bare_list, print_bare_list, required_field,
    };
    pub use crate::schema::traits::TraitOption;
    pub use crate::schema::{Hooks, Syntax};
}
