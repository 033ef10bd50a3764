//! Converting the types that pass through functions, calls, regions and branches.

use std::ops::Range;

use regionir_builder::OpBuilder;
use regionir_ir::interfaces::{
    Branch, Call, Callee, Carries, Edge, Function, RegionFlow, Signature,
};
use regionir_ir::{Block, HandleSet, Ir, Op, Region, Type, Use, Value};

use super::TypeConverter;
use crate::flow::{clip, returning_exits};
use crate::patterns::Patterns;

/// The operands and values that an op only forwards, so that their types may change together.
#[derive(Default)]
struct Forwarded {
    operands: Vec<Use>,
    values: Vec<Value>,
}

impl Forwarded {
    fn of(ir: &Ir, op: Op) -> Self {
        let mut forwarded = Self::default();
        if let Some(function) = op.interface::<dyn Function>(ir) {
            forwarded.add_function_body(ir, function.body(ir));
            forwarded.add_branches_within(ir, op);
        } else if let Some(flow) = op.interface::<dyn RegionFlow>(ir) {
            for edge in flow.edges(ir) {
                forwarded.add_edge(ir, op, &edge);
            }
            forwarded.add_branches_within(ir, op);
        } else if let Some(call) = op.interface::<dyn Call>(ir) {
            // The callee of an indirect call has a type of its own, which a pattern must convert
            // too.
            if let Callee::Symbol(_) = call.callee(ir) {
                forwarded.add_operands(ir, op, call.argument_range(ir));
                forwarded.values.extend(op.results(ir));
            }
        }
        forwarded
    }

    /// Adds the arguments of a function, and what it returns.
    fn add_function_body(&mut self, ir: &Ir, body: Region) {
        self.values.extend(body.arguments(ir));
        for exit in returning_exits(ir, body) {
            self.add_operands(ir, exit, 0..exit.operands(ir).len());
        }
    }

    /// Adds both ends of an edge of the region flow of `op`.
    fn add_edge(&mut self, ir: &Ir, op: Op, edge: &Edge) {
        self.values.extend(edge.target_values(ir, op));
        for (source, values) in edge.source_values(ir, op) {
            if edge.carries == Carries::Operands {
                self.add_operands(ir, source, edge.sources.clone());
            } else {
                self.values.extend(values);
            }
        }
    }

    /// Adds the operands of `op` in `range`, which may be open-ended.
    fn add_operands(&mut self, ir: &Ir, op: Op, range: Range<usize>) {
        let range = clip(&range, op.operands(ir).len());
        self.operands.extend(range.map(|index| Use { op, index }));
    }

    fn add_branches_within(&mut self, ir: &Ir, op: Op) {
        for region in op.regions(ir) {
            self.add_branches(ir, region);
        }
    }

    /// Adds the arguments of each block that only branches lead to, and what those pass.
    fn add_branches(&mut self, ir: &Ir, region: Region) {
        let has_only_branches_in =
            |block: &Block| block.uses(ir).all(|(op, _)| op.interface::<dyn Branch>(ir).is_some());
        let retypable: HandleSet<Block> =
            region.blocks(ir).skip(1).filter(has_only_branches_in).collect();
        self.values.extend(retypable.iter().flat_map(|block| block.arguments(ir)));
        for op in region.blocks(ir).filter_map(|block| block.last_op(ir)) {
            let Some(branch) = op.interface::<dyn Branch>(ir) else { continue };
            for (successor, range) in op.successors(ir).zip(branch.successor_operands(ir)) {
                if retypable.contains(successor) {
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
        let Forwarded { operands, values } = Forwarded::of(ir, op);
        let mut values = operands.into_iter().map(|operand| operand.value(ir)).chain(values);
        values.all(|value| self.has_legal_type(ir, value)) && self.new_signature(ir, op).is_none()
    }

    /// Converts, in place, the types of all that `op` only forwards. Returns whether any changed.
    ///
    /// | `op` | What is converted |
    /// |---|---|
    /// | a function | its type, its arguments and what its exits return |
    /// | an op with region flow | both ends of each edge, but not a loop's bound or a condition |
    /// | a call of a symbol | its arguments and results |
    ///
    /// In the regions of a function or of an op with region flow, it also converts the arguments of
    /// each block whose predecessors are all branches, and the operands of those branches. Casts
    /// bridge the new types and the old ones. It takes time linear in the blocks directly in `op`
    /// and the uses of the changed values.
    #[doc(alias = "convertRegionTypes", alias = "applySignatureConversion")]
    pub fn convert_signature(&self, ir: &mut Ir, op: impl Into<Op>) -> bool {
        let op = op.into();
        let revision = ir.revision();
        let Forwarded { operands, values } = Forwarded::of(ir, op);
        if let Some(signature) = self.new_signature(ir, op)
            && let Some(function) = op.interface::<dyn Function>(ir)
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

    /// The converted signature of `op`, if it is a function and that differs from its present one.
    fn new_signature(&self, ir: &Ir, op: Op) -> Option<Signature> {
        let (inputs, results) =
            op.interface::<dyn Function>(ir)?.function_type(ir).signature(ir)?;
        let convert = |types: &[Type]| {
            types.iter().enumerate().map(|(index, &ty)| (self.ty(ir, ty), Some(index))).collect()
        };
        let changes = inputs.iter().chain(results).any(|&ty| self.ty(ir, ty) != ty);
        changes.then(|| Signature { inputs: convert(inputs), results: convert(results) })
    }
}
