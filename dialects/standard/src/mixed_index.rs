//! Lists of indices in which each is either a number or an operand.
//!
//! An op stores such a list as an `array<i64>` property and a group of operands. In the property,
//! [`DYNAMIC`] stands for the next operand.

use regionir::OpBuilder;
use regionir_ir::{Dim, Ir, Loc, OpParser, OpPrinter, OperandName, Result, Value};
use regionir_transforms::patterns::matchers;

use crate::arith;
use crate::literals::parse_number;

/// A size, offset, stride or bound that is either a number in the op or one of its operands.
#[doc(alias = "OpFoldResult")]
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum MixedIndex {
    /// A number other than `i64::MIN`.
    Static(i64),
    /// A value of type `index`.
    Dynamic(Value),
}

/// In a list of numbers, this is the placeholder for the next operand.
pub(crate) const DYNAMIC: i64 = i64::MIN;

impl From<i64> for MixedIndex {
    fn from(number: i64) -> Self {
        Self::Static(number)
    }
}

impl From<Value> for MixedIndex {
    fn from(value: Value) -> Self {
        Self::Dynamic(value)
    }
}

impl MixedIndex {
    /// The number, if it is static or comes from a constant op.
    pub fn constant(self, ir: &Ir) -> Option<i64> {
        match self {
            Self::Static(number) => Some(number),
            Self::Dynamic(value) => matchers::integer(ir, value)?.to(),
        }
    }

    /// What a type says for this index: the number if it is static, and otherwise `?`.
    pub fn to_dim(self) -> Dim {
        match self {
            Self::Static(number) => Some(number),
            Self::Dynamic(_) => None,
        }
    }

    /// The index, made static if it is a constant other than the placeholder [`DYNAMIC`].
    pub(crate) fn folded(self, ir: &Ir) -> Self {
        match self.constant(ir) {
            None | Some(DYNAMIC) => self,
            Some(number) => Self::Static(number),
        }
    }

    /// The index as a value. For a static one, this builds an `arith.constant`.
    pub fn materialize(self, b: &mut OpBuilder<'_>, loc: Loc) -> Value {
        match self {
            Self::Static(number) => {
                b.create::<arith::ConstantOp>(loc, b.int_attr(b.index_type(), number)).result(b)
            }
            Self::Dynamic(value) => value,
        }
    }

    pub(crate) fn parse(p: &mut OpParser<'_>) -> Result<Self> {
        let index_type = p.context().index_type();
        match parse_item(p)? {
            (_, Some(name)) => p.resolve(name, index_type).map(Self::Dynamic),
            (number, None) => Ok(Self::Static(number)),
        }
    }

    pub(crate) fn print(self, p: &mut OpPrinter<'_>) {
        match self {
            Self::Static(number) => p.integer(number),
            Self::Dynamic(value) => p.value(value),
        };
    }
}

/// The numbers and the operands that store `indices`.
pub(crate) fn split(indices: &[MixedIndex]) -> (Vec<i64>, Vec<Value>) {
    let numbers = indices.iter().map(|index| index.to_dim().unwrap_or(DYNAMIC));
    let values = indices.iter().filter_map(|&index| match index {
        MixedIndex::Static(_) => None,
        MixedIndex::Dynamic(value) => Some(value),
    });
    (numbers.collect(), values.collect())
}

/// The indices that `numbers` and `values` store.
pub(crate) fn join(numbers: &[i64], values: impl IntoIterator<Item = Value>) -> Vec<MixedIndex> {
    let mut values = values.into_iter();
    let index = |&number: &i64| match number {
        DYNAMIC => values.next().map(MixedIndex::Dynamic),
        _ => Some(MixedIndex::Static(number)),
    };
    numbers.iter().filter_map(index).collect()
}

/// How many operands go with `numbers`.
pub(crate) fn operand_count(numbers: &[i64]) -> usize {
    numbers.iter().filter(|&&number| number == DYNAMIC).count()
}

/// Reads a number or an operand. Returns the number to store, and the operand if there is one.
fn parse_item(p: &mut OpParser<'_>) -> Result<(i64, Option<OperandName>)> {
    // Brackets mark a scalable size in the lists of other dialects, and mean nothing here.
    let is_bracketed = p.eat("[");
    let item =
        if p.is_next("%") { (DYNAMIC, Some(p.operand()?)) } else { (parse_number(p)?, None) };
    if is_bracketed {
        p.expect("]")?;
    }
    Ok(item)
}

/// Reads `[1, %n]`, for `custom<MixedList>` in a format.
pub(crate) fn parse_mixed_list(p: &mut OpParser<'_>) -> Result<(Vec<OperandName>, Vec<i64>)> {
    let items = p.list("[", "]", parse_item)?;
    let operands = items.iter().filter_map(|&(_, operand)| operand).collect();
    Ok((operands, items.iter().map(|&(number, _)| number).collect()))
}

/// Writes `[1, %n]`, for `custom<MixedList>` in a format.
pub(crate) fn print_mixed_list(p: &mut OpPrinter<'_>, values: &[Value], numbers: Vec<i64>) {
    p.text("[").list(join(&numbers, values.iter().copied()), |p, index| index.print(p)).text("]");
}
