//! The fields of an op that have a result for each operand.

use regionir_ir::{Arity, Field, Ir, Op};

/// A variadic operand field and a result field whose types are equal, one by one, as after
/// `#[ty(= inits)]`. Such fields grow and shrink together. Each is given by its index in the schema.
pub(crate) struct PairedFields {
    pub(crate) operand: usize,
    pub(crate) result: usize,
}

/// The fields that the type rules of `op` pair.
pub(crate) fn paired_fields(ir: &Ir, op: Op) -> impl Iterator<Item = PairedFields> {
    op.schema(ir).into_iter().flat_map(|schema| {
        let equalities = schema.type_rules.iter().filter(|rule| rule.is_equality());
        equalities.filter_map(|rule| match (rule.target, rule.sources) {
            (Field::Result(result), &[Field::Operand(operand)])
            | (Field::Operand(operand), &[Field::Result(result)]) => {
                let is_variadic = schema.operands[operand].arity == Arity::Variadic;
                is_variadic.then_some(PairedFields { operand, result })
            }
            _ => None,
        })
    })
}
