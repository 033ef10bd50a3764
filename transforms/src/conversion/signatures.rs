//! Converting the types that pass through functions, calls, regions and branches.

use std::ops::Range;

use regionir_builder::OpBuilder;
use regionir_ir::interfaces::{Branch, Call, Callee, Carries, Function, RegionFlow, Signature};
use regionir_ir::{Block, HandleSet, Ir, Op, Region, Traits, Type, Use, Value};

use super::TypeConverter;
use crate::patterns::Patterns;

/// The operands and values that an op only passes on, so that their types may change together.
#[derive(Default)]
struct Passed {
    operands: Vec<Use>,
    values: Vec<Value>,
}

impl Passed {
    fn of(ir: &Ir, op: Op) -> Self {
        let mut passed = Self::default();
        if let Some(function) = op.interface::<dyn Function>(ir) {
            let body = function.body(ir);
            passed.values.extend(body.arguments(ir));
            for exit in body.exits(ir).filter(|exit| !exit.has(ir, Traits::NO_RETURN)) {
                passed.add_operands(ir, exit, 0..usize::MAX);
            }
        } else if let Some(flow) = op.interface::<dyn RegionFlow>(ir) {
            for edge in flow.edges(ir) {
                passed.values.extend(edge.target_values(ir, op));
                for (source, values) in edge.source_values(ir, op) {
                    if edge.carries == Carries::Operands {
                        passed.add_operands(ir, source, edge.sources.clone());
                    } else {
                        passed.values.extend(values);
                    }
                }
            }
        } else {
            // The callee of an indirect call has a type of its own, which a pattern must convert too.
            let call = op
                .interface::<dyn Call>(ir)
                .filter(|call| matches!(call.callee(ir), Callee::Symbol(_)));
            if let Some(call) = call {
                passed.add_operands(ir, op, call.argument_range(ir));
                passed.values.extend(op.results(ir));
            }
            return passed;
        }
        op.regions(ir).for_each(|region| passed.add_branches(ir, region));
        passed
    }

    fn add_operands(&mut self, ir: &Ir, op: Op, range: Range<usize>) {
        let range = range.start..range.end.min(op.operands(ir).len());
        self.operands.extend(range.map(|index| Use { op, index }));
    }

    /// Adds the arguments of each block that only branches lead to, and what those pass.
    fn add_branches(&mut self, ir: &Ir, region: Region) {
        let is_known =
            |block: &Block| block.uses(ir).all(|(op, _)| op.interface::<dyn Branch>(ir).is_some());
        let known: HandleSet<Block> = region.blocks(ir).skip(1).filter(is_known).collect();
        self.values.extend(known.iter().flat_map(|block| block.arguments(ir)));
        for op in region.blocks(ir).filter_map(|block| block.last_op(ir)) {
            let Some(branch) = op.interface::<dyn Branch>(ir) else { continue };
            for (successor, range) in op.successors(ir).zip(branch.successor_operands(ir)) {
                if known.contains(successor) {
                    self.add_operands(ir, op, range);
                }
            }
        }
    }
}

impl TypeConverter<'_> {
    /// Whether [`convert_signature`](Self::convert_signature) has nothing to do for `op`.
    #[doc(alias = "isSignatureLegal")]
    pub fn is_signature_legal(&self, ir: &Ir, op: impl Into<Op>) -> bool {
        let op = op.into();
        let Passed { operands, values } = Passed::of(ir, op);
        let mut values = operands.into_iter().map(|it| it.value(ir)).chain(values);
        values.all(|value| self.keeps(ir, value)) && self.new_signature(ir, op).is_none()
    }

    /// Converts, in place, the types of all that `op` only passes on. Returns whether any changed.
    ///
    /// | `op` | What is converted |
    /// |---|---|
    /// | a function | its type, its arguments and what its exits return |
    /// | an op with region flow | both ends of each edge, but not a loop's bound or a condition |
    /// | a call of a symbol | its arguments and results |
    ///
    /// In the regions of the first two, so are the arguments of each block that only branches lead
    /// to, and what those pass. Casts join the new types to the old ones round them. It costs the
    /// blocks directly in `op` and the uses of the values that change.
    #[doc(alias = "convertRegionTypes", alias = "applySignatureConversion")]
    pub fn convert_signature(&self, ir: &mut Ir, op: impl Into<Op>) -> bool {
        let op = op.into();
        let revision = ir.revision();
        let Passed { operands, values } = Passed::of(ir, op);
        if let (Some(signature), Some(function)) =
            (self.new_signature(ir, op), op.interface::<dyn Function>(ir))
        {
            function.set_signature(ir, &signature);
        }
        for value in values {
            self.retype(ir, value);
        }
        for operand in operands {
            let old = operand.value(ir);
            let new = self.value(&mut OpBuilder::before(ir, operand.op), old);
            ir.set_operand(operand.op, operand.index, new);
        }
        ir.revision() != revision
    }

    /// The one pattern that calls [`convert_signature`](Self::convert_signature) on any op.
    #[doc(alias = "populateFunctionOpInterfaceTypeConversionPattern")]
    #[doc(alias = "populateSCFStructuralTypeConversions")]
    #[track_caller]
    pub fn signature_patterns(&self) -> Patterns<'_> {
        Patterns::new().on_any(|b, op| self.convert_signature(b, op))
    }

    /// The signature that a function must get, unless it has it.
    fn new_signature(&self, ir: &Ir, op: Op) -> Option<Signature> {
        let (inputs, results) =
            op.interface::<dyn Function>(ir)?.function_type(ir).signature(ir)?;
        let convert = |types: &[Type]| {
            types.iter().zip(0..).map(|(&ty, at)| (self.ty(ir, ty), Some(at))).collect()
        };
        let changes = inputs.iter().chain(results).any(|&ty| self.ty(ir, ty) != ty);
        changes.then(|| Signature { inputs: convert(inputs), results: convert(results) })
    }
}
