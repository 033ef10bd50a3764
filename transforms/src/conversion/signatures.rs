//! Converting the types that pass through functions, calls, regions and branches.

use std::ops::Range;

use regionir_builder::OpBuilder;
use regionir_ir::interfaces::{
    Branch, Call, Callee, Carries, Edge, Function, RegionFlow, Signature,
};
use regionir_ir::{Block, HandleMap, HandleSet, Ir, Op, Region, Type, Use, Value};

use super::TypeConverter;
use crate::flow::{clip, returning_exits};
use crate::patterns::Patterns;
use crate::slots::{variadic_operands, variadic_results};

/// The operands and values that an op only forwards, so that their types may change together.
#[derive(Default)]
struct Forwarded {
    operands: Vec<Use>,
    values: Vec<Value>,
    /// The values at the ends of pinned edges, which must stay one value each.
    pinned: Vec<Value>,
}

impl Forwarded {
    fn of(ir: &Ir, op: Op, types: &TypeConverter<'_>) -> Self {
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
            forwarded.add_call(ir, op, &*call, types);
        }
        forwarded
    }

    /// Adds the arguments and results of a call. Those of an indirect call can change only together
    /// with the type of its callee.
    fn add_call(&mut self, ir: &Ir, op: Op, call: &dyn Call, types: &TypeConverter<'_>) {
        if let Callee::Value(callee) = call.callee(ir) {
            let Some((inputs, results)) = callee.ty(ir).signature(ir) else { return };
            let converted = types.converted_signature(ir, inputs, results);
            if types.types(ir, callee.ty(ir)) != [function_type(ir, &converted)] {
                return;
            }
            let indices =
                (0..op.operands(ir).len()).filter(|&index| op.operand_at(ir, index) == callee);
            self.operands.extend(indices.map(|index| Use { op, index }));
        }
        self.add_operands(ir, op, call.argument_range(ir));
        self.values.extend(op.results(ir));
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
        if edge.is_pinned {
            self.pinned.extend(edge.target_values(ir, op));
        }
        for (source, values) in edge.source_values(ir, op) {
            if edge.is_pinned {
                self.pinned.extend(values.clone());
            }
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

/// # Signatures
impl TypeConverter<'_> {
    /// Whether all that `op` only forwards has legal types. See
    /// [`convert_signature`](Self::convert_signature).
    #[doc(alias = "isSignatureLegal")]
    pub fn is_signature_legal(&self, ir: &Ir, op: impl Into<Op>) -> bool {
        let op = op.into();
        let Forwarded { operands, values, .. } = Forwarded::of(ir, op, self);
        let mut values = operands.into_iter().map(|operand| operand.value(ir)).chain(values);
        values.all(|value| self.has_legal_type(ir, value))
            && self.new_function_signature(ir, op).is_none()
    }

    /// Converts, in place, the types of all that `op` only forwards. Returns whether any changed.
    ///
    /// | `op` | What is converted |
    /// |---|---|
    /// | a function | its type, its arguments and what its exits return |
    /// | an op with region flow | both ends of each edge, but not a loop's bound or a condition |
    /// | a call of a symbol | its arguments and results |
    /// | an indirect call | those and its callee, given [`function_types`](Self::function_types) |
    ///
    /// In the regions of a function or of an op with region flow, it also converts the arguments of
    /// each block whose predecessors are all branches, and the operands of those branches. Casts bridge the
    /// new types and the old ones around them.
    ///
    /// A value of an [expanded](Self::expand) type becomes several values, or none, and each gets the
    /// attributes of the old input or result. If such a value is in a field that is not variadic, or
    /// on a pinned edge, nothing is converted.
    ///
    /// It takes time linear in the blocks directly in `op`, the lists that change and the uses of the
    /// values that change.
    #[doc(alias = "convertRegionTypes", alias = "applySignatureConversion")]
    pub fn convert_signature(&self, ir: &mut Ir, op: impl Into<Op>) -> bool {
        let op = op.into();
        let revision = ir.revision();
        let forwarded = Forwarded::of(ir, op, self);
        if !self.has_room_to_expand(ir, &forwarded) {
            return false;
        }

        if let Some(signature) = self.new_function_signature(ir, op)
            && let Some(function) = op.interface::<dyn Function>(ir)
        {
            function.set_signature(ir, &signature);
        }
        let call = op.interface::<dyn Call>(ir).map(|call| {
            let inputs: Vec<Type> =
                op.operands(ir).slice(call.argument_range(ir)).types(ir).collect();
            let results: Vec<Type> = op.result_types(ir).collect();
            (call, self.converted_signature(ir, &inputs, &results))
        });
        self.retype_all(ir, forwarded.values);
        self.convert_operands(ir, forwarded.operands);

        let has_changed = ir.revision() != revision;
        if has_changed && let Some((call, signature)) = call {
            call.signature_changed(ir, &signature);
        }
        has_changed
    }

    /// The one pattern that calls [`convert_signature`](Self::convert_signature) on any op.
    #[doc(alias = "populateFunctionOpInterfaceTypeConversionPattern")]
    #[doc(alias = "populateSCFStructuralTypeConversions")]
    #[track_caller]
    pub fn signature_patterns(&self) -> Patterns<'_> {
        Patterns::new().on_any(|b, op| self.convert_signature(b, op))
    }

    /// Whether each value that does not become exactly one is in a list that may change its length.
    fn has_room_to_expand(&self, ir: &Ir, forwarded: &Forwarded) -> bool {
        let stays_one = |value: Value| {
            self.has_legal_type(ir, value) || self.types(ir, value.ty(ir)).len() == 1
        };
        let is_variadic_operand = |operand: &Use| {
            variadic_operands(ir, operand.op).any(|range| range.contains(&operand.index))
        };
        let is_variadic_value = |value: Value| {
            let Some(op) = value.defining_op(ir) else { return true };
            variadic_results(ir, op).any(|range| range.contains(&value.index(ir)))
        };
        let Forwarded { operands, values, pinned } = forwarded;
        pinned.iter().all(|&value| stays_one(value))
            && values.iter().all(|&value| stays_one(value) || is_variadic_value(value))
            && operands
                .iter()
                .all(|operand| stays_one(operand.value(ir)) || is_variadic_operand(operand))
    }

    /// Replaces each of `operands` with the values that it becomes.
    fn convert_operands(&self, ir: &mut Ir, mut operands: Vec<Use>) {
        operands.retain(|operand| !self.has_legal_type(ir, operand.value(ir)));
        let distinct: HandleSet<Use> = operands.into_iter().collect();
        let mut expansions: HandleMap<Op, Vec<(usize, Vec<Value>)>> = HandleMap::new();
        for Use { op, index } in distinct.iter() {
            let old = op.operand_at(ir, index);
            let new = self.values(&mut OpBuilder::before(ir, op), old);
            if let [only] = new[..] {
                ir.set_operand(op, index, only);
            } else {
                expansions.get_or_insert_with(op, Vec::new).push((index, new));
            }
        }
        for (op, replacements) in expansions {
            ir.expand_operands(op, &replacements);
        }
    }

    /// The converted signature of `op`, if it is a function whose type is to change.
    fn new_function_signature(&self, ir: &Ir, op: Op) -> Option<Signature> {
        let (inputs, results) =
            op.interface::<dyn Function>(ir)?.function_type(ir).signature(ir)?;
        let changes = inputs.iter().chain(results).any(|&ty| !self.is_legal_type(ir, ty));
        changes.then(|| self.converted_signature(ir, inputs, results))
    }

    fn converted_signature(&self, ir: &Ir, inputs: &[Type], results: &[Type]) -> Signature {
        let convert_all = |types: &[Type]| {
            let mut converted = Vec::new();
            for (index, &ty) in types.iter().enumerate() {
                converted.extend(self.types(ir, ty).into_iter().map(|new| (new, Some(index))));
            }
            converted
        };
        Signature { inputs: convert_all(inputs), results: convert_all(results) }
    }
}

fn function_type(ir: &Ir, signature: &Signature) -> Type {
    let types = |items: &[(Type, _)]| items.iter().map(|&(ty, _)| ty).collect::<Vec<_>>();
    ir.function_type(&types(&signature.inputs), &types(&signature.results))
}
