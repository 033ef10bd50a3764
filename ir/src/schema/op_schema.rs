//! The declaration of an op: its fields, traits and hooks.

use super::constraints::TypeConstraint;
use super::format::Format;
use super::property::PropertySchema;
use super::type_rule::TypeRule;
use crate::{Context, Ir, Op, OpParser, OpPrinter, OperationState, Result, Traits, Type, Value};

/// The properties that hold the number of operands, or of results, in each group.
pub(crate) const OPERAND_SEGMENTS: &str = "operandSegmentSizes";
pub(crate) const RESULT_SEGMENTS: &str = "resultSegmentSizes";

/// The declaration of an op. `#[op]` writes it; the verifier, parser, printer and tools read it.
///
/// ```
/// use regionir::dialects::arith;
/// use regionir::prelude::*;
///
/// let schema = arith::AddIOp::SCHEMA;
/// assert_eq!(schema.name, "arith.addi");
/// assert_eq!(schema.operands.iter().map(|field| field.name).collect::<Vec<_>>(), ["lhs", "rhs"]);
/// ```
#[doc(alias = "RegisteredOperationName")]
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct OpSchema {
    /// The name with its dialect.
    pub name: &'static str,
    /// The first paragraph of its doc comment.
    pub summary: &'static str,
    /// The traits of every such op.
    pub traits: Traits,
    /// The operand fields.
    pub operands: &'static [ValueSchema],
    /// The result fields.
    pub results: &'static [ValueSchema],
    /// The properties, followed by `operandSegmentSizes` and `resultSegmentSizes` if it has them.
    pub properties: &'static [PropertySchema],
    /// The region fields. Only the last may be variadic.
    pub regions: &'static [RegionSchema],
    /// The successor fields. Only the last may be variadic.
    pub successors: &'static [SuccessorSchema],
    /// The rules that derive types from other types. They are checked in order: the equalities come
    /// first, and a rule with a function comes after the rules that derive its sources.
    pub type_rules: &'static [TypeRule],
    /// The names of the allowed parent ops. If it is empty, any parent is allowed.
    pub parents: &'static [&'static str],
    /// The dialect whose prefix the ops directly in its regions may leave out.
    pub default_dialect: Option<&'static str>,
    #[doc(hidden)]
    pub hooks: Hooks,
}

/// Calls its last argument on each value of an op for which it suggests a name.
pub(crate) type NameHints = fn(Op, &Ir, &mut dyn FnMut(Value, &str));

/// The code that comes with a declaration.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
#[allow(missing_docs)]
pub struct Hooks {
    pub verify: Option<fn(Op, &Ir) -> Result<()>>,
    pub verify_regions: Option<fn(Op, &Ir) -> Result<()>>,
    pub syntax: Syntax,
    pub value_names: Option<NameHints>,
}

/// How the custom form of an op is read and written.
#[derive(Clone, Copy, Debug)]
#[allow(missing_docs)]
pub enum Syntax {
    Generic,
    Format(&'static Format),
    Custom {
        parse: fn(&mut OpParser<'_>, &mut OperationState) -> Result<()>,
        print: fn(Op, &mut OpPrinter<'_>),
    },
}

impl OpSchema {
    /// Whether the text of an op depends only on its name, attributes and types, and on the names of
    /// its operands and successors. The parser and the printer cache only such text.
    pub(crate) fn has_self_contained_syntax(&self) -> bool {
        match self.hooks.syntax {
            Syntax::Generic => true,
            _ if self.traits.contains(Traits::SELF_CONTAINED) => true,
            Syntax::Format(format) => format.is_self_contained(),
            Syntax::Custom { .. } => false,
        }
    }

    /// An op with no parts and no traits.
    pub const fn new(name: &'static str) -> Self {
        Self {
            name,
            summary: "",
            traits: Traits::NONE,
            operands: &[],
            results: &[],
            properties: &[],
            regions: &[],
            successors: &[],
            type_rules: &[],
            parents: &[],
            default_dialect: None,
            hooks: Hooks {
                verify: None,
                verify_regions: None,
                syntax: Syntax::Generic,
                value_names: None,
            },
        }
    }

    /// The field of the region at `index`.
    pub fn region_field(&self, index: usize) -> Option<&'static RegionSchema> {
        self.regions.get(index).or(self.regions.last().filter(|last| last.arity == Arity::Variadic))
    }
}

/// How many operands, results, regions or successors a field stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Arity {
    /// Exactly one.
    One,
    /// None or one.
    Optional,
    /// Any number.
    Variadic,
}

/// An operand field or a result field.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct ValueSchema {
    /// The field's name.
    pub name: &'static str,
    /// How many values the field stands for.
    pub arity: Arity,
    /// The constraint on the type of each value.
    pub constraint: Option<Constraint>,
    /// The position of an `array<i32>` property whose sizes split the values into parts.
    pub split_by: Option<usize>,
}

impl ValueSchema {
    /// A field of any type.
    pub const fn new(name: &'static str, arity: Arity) -> Self {
        Self { name, arity, constraint: None, split_by: None }
    }

    /// The error message if `ty` breaks this field's constraint. `noun` and `index` name the
    /// operand or result.
    #[inline]
    pub(crate) fn problem(
        &self,
        ctx: &Context,
        noun: &str,
        index: usize,
        ty: Type,
    ) -> Option<String> {
        let constraint = self.constraint?;
        if (constraint.accepts)(ctx, ty) {
            return None;
        }
        let name = self.name;
        let wanted = constraint.description;
        let ty = ty.display(ctx);
        Some(format!("{noun} #{index} ('{name}') must be {wanted}, but is '{ty}'"))
    }
}

/// A [`TypeConstraint`], as data.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Constraint {
    /// What the constraint accepts, in words that follow "must be".
    pub description: &'static str,
    /// The test.
    pub accepts: fn(&Context, Type) -> bool,
}

impl Constraint {
    /// The data of `C`.
    pub const fn of<C: TypeConstraint>() -> Self {
        Self { description: C::DESCRIPTION, accepts: C::accepts }
    }
}

/// How many blocks a region may have.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum BlockCount {
    /// Any number.
    Any,
    /// Exactly one.
    One,
    /// None or one.
    AtMostOne,
}

/// A region field.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct RegionSchema {
    /// The field's name.
    pub name: &'static str,
    /// How many regions the field stands for.
    pub arity: Arity,
    /// How many blocks each region may have.
    pub blocks: BlockCount,
    /// The name of the op that must end each block that has no successors.
    pub terminator: Option<&'static str>,
}

impl RegionSchema {
    /// A field of regions with any blocks.
    pub const fn new(name: &'static str, arity: Arity) -> Self {
        Self { name, arity, blocks: BlockCount::Any, terminator: None }
    }
}

/// A successor field.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct SuccessorSchema {
    /// The field's name.
    pub name: &'static str,
    /// How many successors the field stands for.
    pub arity: Arity,
}

impl SuccessorSchema {
    /// A field of successors.
    pub const fn new(name: &'static str, arity: Arity) -> Self {
        Self { name, arity }
    }
}
