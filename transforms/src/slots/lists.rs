//! Positions, the lists that hold them, and which parts of those lists may grow or shrink.

use std::ops::Range;

use regionir_ir::interfaces::{Call, Function};
use regionir_ir::{Arity, Block, Field, Ir, Op, Traits, TypeRule, Use, Value, ValueSchema};

/// A place in a list of operands, results or arguments.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Position {
    /// An operand.
    Operand(Use),
    /// A result or a block argument.
    Value(Value),
    /// A result in the type of a function, by its index.
    Output(Op, usize),
}

impl From<Value> for Position {
    fn from(value: Value) -> Self {
        Self::Value(value)
    }
}

impl From<Use> for Position {
    fn from(operand: Use) -> Self {
        Self::Operand(operand)
    }
}

/// A list of positions.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum List {
    Operands(Op),
    Results(Op),
    Arguments(Block),
    /// The results in the type of a function.
    Outputs(Op),
}

impl List {
    pub(crate) fn len(self, ir: &Ir) -> usize {
        match self {
            Self::Operands(op) => op.operands(ir).len(),
            Self::Results(op) => op.results(ir).len(),
            Self::Arguments(block) => block.arguments(ir).len(),
            Self::Outputs(function) => {
                let Some(function) = function.interface::<dyn Function>(ir) else { return 0 };
                function.function_type(ir).signature(ir).map_or(0, |(_, results)| results.len())
            }
        }
    }
}

/// All of a list, whatever its length.
pub(super) const ALL: Range<usize> = 0..usize::MAX;

/// The ranges of the operands of `op` that may have any length.
pub(crate) fn variadic_operands(ir: &Ir, op: Op) -> impl Iterator<Item = Range<usize>> {
    let fields = op.schema(ir).map(|schema| schema.operands);
    let is_free = move |group| !is_tied_to_function(ir, op, Field::Operand(group));
    variadic_ranges(fields, move |group| op.operand_group(ir, group).len(), is_free)
}

/// The ranges of the results of `op` that may have any length.
pub(crate) fn variadic_results(ir: &Ir, op: Op) -> impl Iterator<Item = Range<usize>> {
    let fields = op.schema(ir).map(|schema| schema.results);
    let is_free = move |group| !is_tied_to_function(ir, op, Field::Result(group));
    variadic_ranges(fields, move |group| op.result_group(ir, group).len(), is_free)
}

/// Whether the function of a type rule reads `field`, or decides its length. Nothing says what that
/// function would give for another length.
fn is_tied_to_function(ir: &Ir, op: Op, field: Field) -> bool {
    let ties_field = |rule: &TypeRule| {
        (!rule.is_equality() && rule.sources.contains(&field))
            || (rule.infer.is_some() && rule.target == field)
    };
    op.schema(ir).is_some_and(|schema| schema.type_rules.iter().any(ties_field))
}

/// The range of each variadic field that `is_free` accepts, given the length of each group. An op
/// that declares no `fields` is variadic throughout.
fn variadic_ranges(
    fields: Option<&[ValueSchema]>,
    len: impl Fn(usize) -> usize,
    is_free: impl Fn(usize) -> bool,
) -> impl Iterator<Item = Range<usize>> {
    let mut end = 0;
    let declared = fields.into_iter().flatten().enumerate().filter_map(move |(group, field)| {
        let start = end;
        end += if field.arity == Arity::One { 1 } else { len(group) };
        (field.arity == Arity::Variadic && is_free(group)).then_some(start..end)
    });
    declared.chain(fields.is_none().then_some(ALL))
}

/// The positions of `list` that are a function's one optional result: the result of a call, or the
/// operand of a return. They can be removed, though their fields cannot grow.
pub(super) fn optional_output(ir: &Ir, list: List) -> Range<usize> {
    let is_one_optional =
        |fields: &[ValueSchema]| matches!(fields, [field] if field.arity == Arity::Optional);
    let is_output = match list {
        List::Results(op) => {
            op.schema(ir).is_some_and(|schema| is_one_optional(schema.results))
                && op.interface::<dyn Call>(ir).is_some()
                && !is_tied_to_function(ir, op, Field::Result(0))
        }
        List::Operands(op) => {
            op.has(ir, Traits::TERMINATOR)
                && op.schema(ir).is_some_and(|schema| is_one_optional(schema.operands))
                && op.successors(ir).len() == 0
                && op.parent_op(ir).is_some_and(|op| op.interface::<dyn Function>(ir).is_some())
                && !is_tied_to_function(ir, op, Field::Operand(0))
        }
        List::Arguments(_) | List::Outputs(_) => false,
    };
    0..usize::from(is_output)
}
