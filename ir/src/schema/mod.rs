//! Declarations of ops, types and attributes, as data that tools can read at run time.

pub(crate) mod attr_value;
pub mod constraints;
pub(crate) mod dialect;
pub(crate) mod format;
pub(crate) mod groups;
pub(crate) mod keyword;
pub(crate) mod parametric;
pub(crate) mod property;
pub(crate) mod traits;

use smallvec::SmallVec;

use self::constraints::TypeConstraint;
use self::property::PropertySchema;
use crate::{Context, Ir, Op, OpParser, OpPrinter, OperationState, Result, Traits, Type, Value};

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
    /// What holds of every such op.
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
    /// The types that follow from others.
    pub type_rules: &'static [TypeRule],
    /// The names of the ops that it may stand directly in. If there are none, any will do.
    pub parents: &'static [&'static str],
    /// The dialect whose prefix the ops directly in its regions may leave out.
    pub default_dialect: Option<&'static str>,
    #[doc(hidden)]
    pub hooks: Hooks,
}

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
    Format(&'static format::Format),
    Custom {
        parse: fn(&mut OpParser<'_>, &mut OperationState) -> Result<()>,
        print: fn(Op, &mut OpPrinter<'_>),
    },
}

impl OpSchema {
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

    /// The name and arity of a field.
    pub(crate) fn describe(&self, field: Field) -> (&'static str, Arity) {
        match field {
            Field::Operand(index) => (self.operands[index].name, self.operands[index].arity),
            Field::Result(index) => (self.results[index].name, self.results[index].arity),
            Field::Property(index) => (self.properties[index].name, Arity::One),
        }
    }

    /// The types that `rule` gives a target of `count` values, unless a source is absent.
    #[inline]
    pub(crate) fn apply_rule<T: AsRef<[Type]>>(
        &self,
        ctx: &Context,
        rule: &TypeRule,
        count: usize,
        types_of: impl Fn(Field) -> T,
    ) -> Option<SmallVec<[Type; 4]>> {
        let first_of = |&source| types_of(source).as_ref().first().copied();
        let ty = match (rule.derive, rule.sources) {
            (Some(derive), sources) => {
                derive(ctx, &sources.iter().map(first_of).collect::<Option<SmallVec<[_; 4]>>>()?)
            }
            (None, &[source]) if self.describe(source).1 != Arity::One => {
                return Some(types_of(source).as_ref().into());
            }
            (None, sources) => first_of(sources.first()?)?,
        };
        Some(SmallVec::from_elem(ty, count))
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
    /// How many values it stands for.
    pub arity: Arity,
    /// What each of their types must be.
    pub constraint: Option<Constraint>,
    /// The position of an `array<i32>` property that divides them further, by sizes.
    pub split_by: Option<usize>,
}

impl ValueSchema {
    /// A field of any type.
    pub const fn new(name: &'static str, arity: Arity) -> Self {
        Self { name, arity, constraint: None, split_by: None }
    }
}

/// A [`TypeConstraint`], as data.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Constraint {
    /// What it accepts, in words that follow "must be".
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
    /// How many regions it stands for.
    pub arity: Arity,
    /// How many blocks each may have.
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
    /// How many successors it stands for.
    pub arity: Arity,
}

impl SuccessorSchema {
    /// A field.
    pub const fn new(name: &'static str, arity: Arity) -> Self {
        Self { name, arity }
    }
}

/// A field that has a type, by its position among those of its kind.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Field {
    /// An operand field.
    Operand(usize),
    /// A result field.
    Result(usize),
    /// A property that is a type or has one.
    Property(usize),
}

/// Says that the types of one field follow from those of others.
///
/// Without `derive` they are those of the one source: pairwise if that is variadic too, and
/// otherwise each. With it, each is what it gives for one type from each source.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct TypeRule {
    /// The field whose types follow.
    pub target: Field,
    /// The fields that they follow from. A fixed type has none.
    pub sources: &'static [Field],
    /// How they follow, unless they are equal.
    pub derive: Option<fn(&Context, &[Type]) -> Type>,
}

impl TypeRule {
    /// A rule.
    pub const fn new(
        target: Field,
        sources: &'static [Field],
        derive: Option<fn(&Context, &[Type]) -> Type>,
    ) -> Self {
        Self { target, sources, derive }
    }
}
