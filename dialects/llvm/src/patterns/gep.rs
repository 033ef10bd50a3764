//! The pattern on `llvm.getelementptr`.

use regionir::prelude::*;

use crate::fold::constants::literal;
use crate::ops::{GepIndex, GepOp};

/// MLIR cannot hold a constant index of more than 29 bits.
const INDEX_LIMIT: i32 = 1 << 28;

/// An index that is a constant op becomes a constant index.
impl Canonicalize for GepOp {
    fn canonicalize(&self, b: &mut OpBuilder<'_>) -> bool {
        let as_constant = |index: Value| {
            literal(b, index)?
                .to::<i32>()
                .filter(|index| (-INDEX_LIMIT..INDEX_LIMIT).contains(index))
        };
        if self.dynamic_indices(b).all(|index| as_constant(index).is_none()) {
            return false;
        }
        let mut raw_indices = self.raw_constant_indices(b);
        let mut operands = vec![self.base(b)];
        for (raw, index) in raw_indices.iter_mut().zip(self.indices(b)) {
            let GepIndex::Dynamic(value) = index else { continue };
            match as_constant(value) {
                Some(constant) => *raw = constant,
                None => operands.push(value),
            }
        }
        b.set_operands(*self, &operands);
        b.set_property(*self, Self::RAW_CONSTANT_INDICES, raw_indices);
        true
    }
}
