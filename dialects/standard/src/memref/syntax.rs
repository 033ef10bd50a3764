//! Pieces of text that several `memref` ops share.

use regionir_ir::constraints::TypeConstraint;
use regionir_ir::{OpParser, OpPrinter, OperandName, Result, Type, Value, Values};
use smallvec::{SmallVec, smallvec};

use super::constraints::RankedMemRef;

/// `%memref[%i, %j]`, before the type of the memref is known.
pub(super) struct Subscript {
    memref: OperandName,
    indices: Vec<OperandName>,
}

impl Subscript {
    pub(super) fn parse(p: &mut OpParser<'_>) -> Result<Self> {
        Ok(Self { memref: p.operand()?, indices: p.list("[", "]", OpParser::operand)? })
    }

    /// The memref, which has the type `ty`, and then the indices.
    pub(super) fn resolve(self, p: &mut OpParser<'_>, ty: Type) -> Result<SmallVec<[Value; 4]>> {
        let index_type = p.context().index_type();
        let mut values = smallvec![p.resolve(self.memref, ty)?];
        for index in self.indices {
            values.push(p.resolve(index, index_type)?);
        }
        Ok(values)
    }
}

/// Writes `%memref[%i, %j]`.
pub(super) fn print_subscript(p: &mut OpPrinter<'_>, memref: Value, indices: Values<'_>) {
    p.value(memref).text("[").values(indices).text("]");
}

/// Reads the type of a ranked memref.
pub(super) fn parse_ranked_type(p: &mut OpParser<'_>) -> Result<Type> {
    let start = p.mark();
    let ty = p.ty()?;
    if RankedMemRef::accepts(p.context(), ty) {
        Ok(ty)
    } else {
        Err(p.error_at(start, "expected a ranked memref type"))
    }
}
