//! Running an op that has no semantics, by its traits and interfaces alone.

use regionir::prelude::*;

use super::datum::Datum;
use super::digest::Digest;
use super::machine::{Evaluation, Machine};
use super::run::{Event, Halt, Resource};

/// What the effects of one execution of an op apply to.
#[derive(Default)]
struct Footprint {
    /// The results that the op allocates.
    allocated: Vec<Value>,
    /// The resources that the op reads or changes.
    accessed: Vec<Resource>,
    /// The resources that the op changes.
    changed: Vec<Resource>,
}

impl Machine<'_> {
    /// Runs `op` as the table in the documentation of `Interpreter` describes.
    pub(super) fn as_declared(&mut self, op: Op, operands: &[Datum]) -> Evaluation {
        let ir = self.ir;
        if op.has(ir, Traits::NO_RETURN) {
            return Err(Halt::Trap(format!("'{}' does not return", op.name(ir))));
        }
        if op.has(ir, Traits::TERMINATOR) {
            self.apply_declared_effects(op, operands)?;
            return Ok(operands.to_vec());
        }
        if let Some(value) = op.constant_value(ir) {
            return Ok(vec![Datum::from_attr(ir, value)]);
        }
        if let Some(evaluation) = self.as_variable_op(op) {
            return evaluation;
        }
        if let Some(call) = op.interface::<dyn Call>(ir) {
            let callee = match call.callee(ir) {
                Callee::Symbol(symbol) => Some(Datum::Constant(symbol)),
                Callee::Value(value) => self.datum(value).cloned(),
            };
            let arguments = operands.get(call.argument_range(ir));
            let (Some(callee), Some(arguments)) = (callee, arguments) else {
                return Err(self.unsupported(op, "is missing operands of its call"));
            };
            return self.call(op, &callee, arguments.to_vec());
        }
        if let Some(flow) = op.interface::<dyn RegionFlow>(ir) {
            return self.follow_flow(op, &*flow, operands);
        }
        if op.has(ir, Traits::SYMBOL) && op.results(ir).is_empty() {
            return Ok(Vec::new());
        }
        self.as_uninterpreted_function(op, operands)
    }

    /// Runs each region of `op` once, and computes results from the operands and the yielded data.
    fn as_uninterpreted_function(&mut self, op: Op, operands: &[Datum]) -> Evaluation {
        let ir = self.ir;
        self.uninterpreted_ops.insert(op.op_name(ir));
        let op_digest = self.op_digest(op);
        let mut inputs = operands.to_vec();
        for region in op.regions(ir) {
            let digest = op_digest.with(self.defined_digest(op, &inputs)?);
            let arguments = self.arbitrary_list(region.arguments(ir), digest);
            inputs.extend(self.run_region(region, arguments)?);
        }

        // The computation has no digest if an input is poison.
        let computation = self.inputs_digest(op, &inputs).map(|inputs| op_digest.with(inputs));
        let effects = op.own_effects(ir);
        if effects.as_ref().is_none_or(|effects| !effects.is_empty()) {
            let computation = computation.ok_or_else(|| self.poisoned(op))?;
            return self.apply_effects(op, operands, computation, effects);
        }

        self.note_unspeculatable(op, computation)?;
        if let Some(results) = self.fold(op, operands) {
            return Ok(results);
        }
        Ok(match computation {
            Some(digest) => self.arbitrary_list(op.results(ir), digest),
            None => vec![Datum::Poison; op.results(ir).len()],
        })
    }

    /// Calls a function that has no body in the program. Which kind of op calls it makes no
    /// difference, and neither does passing the elements of an aggregate in its place.
    pub(super) fn call_external(
        &mut self,
        op: Op,
        callee: &Datum,
        arguments: &[Datum],
    ) -> Evaluation {
        let mut leaves = Vec::new();
        for argument in arguments {
            argument.push_leaves(&mut leaves);
        }
        let computation = self.defined_digest(op, [callee].into_iter().chain(&leaves))?;
        self.apply_effects(op, &leaves, computation, op.own_effects(self.ir))
    }

    /// Like [`call_external`](Self::call_external), for a call whose results have these `types`.
    #[cfg(feature = "llvm")]
    pub(super) fn call_external_for(
        &mut self,
        op: Op,
        callee: &Datum,
        arguments: &[Datum],
        types: &[Type],
    ) -> Evaluation {
        let computation = self.defined_digest(op, [callee].into_iter().chain(arguments))?;
        let (digest, _) = self.perform_effects(op, arguments, computation, None)?;
        Ok((0..)
            .zip(types)
            .map(|(index, &ty)| self.arbitrary(ty, digest.with_word(index)))
            .collect())
    }

    /// Applies the effects that a terminator or an op with region flow declares. One that declares
    /// none is assumed to have none, so that a pass may wrap ops in it or inline its regions.
    pub(super) fn apply_declared_effects(
        &mut self,
        op: Op,
        operands: &[Datum],
    ) -> Result<(), Halt> {
        let Some(interface) = op.interface::<dyn Effects>(self.ir) else { return Ok(()) };
        let effects = interface.effects(self.ir).unwrap_or_default();
        if !effects.is_empty() {
            let computation = self.op_digest(op);
            self.apply_effects(op, operands, computation, Some(effects))?;
        }
        Ok(())
    }

    /// The digest of the name and attributes of `op`. The attributes are summed, so that it does
    /// not matter which of them are properties.
    pub(super) fn op_digest(&mut self, op: Op) -> Digest {
        let ir = self.ir;
        let mut sum = 0u64;
        for attr in op.attrs(ir) {
            if !self.data_model.ignores_attr(ir, attr.name) {
                let value = self.resources.digester.attr(ir, attr.value);
                sum = sum.wrapping_add(Digest::of_bytes(attr.name.as_bytes(ir)).with(value).bits);
            }
        }
        Digest::of_bytes(op.name(ir)).with_word(sum)
    }

    /// The digest of `inputs`, or `None` if one is poison. It ignores their order if `op` is
    /// commutative.
    fn inputs_digest(&mut self, op: Op, inputs: &[Datum]) -> Option<Digest> {
        let mut digests = Vec::new();
        for input in inputs {
            digests.push(self.resources.digester.datum(self.ir, input)?);
        }
        if op.has(self.ir, Traits::COMMUTATIVE) {
            digests.sort_unstable();
        }
        Some(digests.into_iter().fold(Digest::default(), Digest::with))
    }

    /// Records a computation that is not speculatable, to check later that no pass has introduced
    /// it.
    fn note_unspeculatable(&mut self, op: Op, computation: Option<Digest>) -> Result<(), Halt> {
        let ir = self.ir;
        if op.has(ir, Traits::SPECULATABLE) || op.regions(ir).len() > 0 {
            return Ok(());
        }
        if !op.is_speculatable(ir) {
            let computation = computation.ok_or_else(|| self.poisoned(op))?;
            self.maybe_undefined.push((computation, op));
        }
        self.known_defined.extend(computation);
        Ok(())
    }

    /// The results of `op` according to its [`Fold`], if that gives any for these operands.
    fn fold(&self, op: Op, operands: &[Datum]) -> Option<Vec<Datum>> {
        let ir = self.ir;
        let fold = op.interface::<dyn Fold>(ir)?;
        let results = fold.fold(ir, &self.constants(op.operands(ir), operands))?;
        let datum = |folded| match folded {
            Folded::Value(value) => self.datum(value).cloned(),
            Folded::Constant(attr) => Some(Datum::from_attr(ir, attr)),
        };
        results.into_iter().map(datum).collect()
    }

    /// Applies `effects`, and gives results that depend on `computation` and on the resources that
    /// `op` accesses. `effects` is `None` if the op may do anything.
    fn apply_effects(
        &mut self,
        op: Op,
        operands: &[Datum],
        computation: Digest,
        effects: Option<Vec<Effect>>,
    ) -> Evaluation {
        let ir = self.ir;
        let (digest, allocated) = self.perform_effects(op, operands, computation, effects)?;
        let mut results = self.arbitrary_list(op.results(ir), digest);
        for value in allocated {
            let index = value.index(ir);
            let handle = self.resources.allocate(digest.with_word(index as u64));
            results[index] = Datum::referring_to(ir, value.ty(ir), handle);
        }
        Ok(results)
    }

    /// Applies `effects`. Returns the digest that the results depend on, and the results that `op`
    /// allocates.
    fn perform_effects(
        &mut self,
        op: Op,
        operands: &[Datum],
        computation: Digest,
        effects: Option<Vec<Effect>>,
    ) -> Result<(Digest, Vec<Value>), Halt> {
        let ir = self.ir;
        let effects =
            effects.unwrap_or_else(|| vec![Effect::new(EffectKind::Write, EffectTarget::Anything)]);
        let Footprint { allocated, accessed, changed } = self.footprint(op, effects);

        // An op that may access anything also accesses the cells whose handles are its operands.
        let mut cells = Vec::new();
        if accessed.contains(&Resource::Anything) {
            let is_handle =
                |datum: &&Datum| matches!(datum, Datum::Opaque(_) | Datum::Allocation(_));
            let handles = operands.iter().map(Datum::handle).filter(is_handle);
            cells.extend(handles.cloned().map(Resource::Datum));
        }

        let mut digest = computation;
        for resource in accessed.iter().chain(&cells) {
            let state = self.resources.observe(ir, resource).map_err(|_| self.poisoned(op))?;
            digest = digest.with(state);
        }
        for resource in &accessed {
            let content = self.stored_in(resource, operands).ok_or_else(|| self.poisoned(op))?;
            digest = digest.with_word(content);
        }
        if changed.contains(&Resource::Anything) {
            for cell in &cells {
                self.resources.clobber(ir, cell, digest).map_err(|_| self.poisoned(op))?;
            }
        }
        for resource in changed {
            match &resource {
                Resource::Anything => self.memory.clobber_shared(operands, digest),
                Resource::Datum(handle) => self.memory.clobber(handle, digest),
                Resource::Named(_) => {}
            }
            let event = Event { op, resource, operands: operands.to_vec() };
            self.resources.record(ir, event, digest).map_err(|_| self.poisoned(op))?;
        }
        Ok((digest, allocated))
    }

    /// A hash of what the program has stored in the buffers that an op can read through `resource`
    /// and its `operands`. It is `None` if an element is poison.
    fn stored_in(&mut self, resource: &Resource, operands: &[Datum]) -> Option<u64> {
        let digester = &mut self.resources.digester;
        match resource {
            Resource::Anything => self.memory.observable_content(self.ir, digester, operands),
            Resource::Datum(handle) => {
                self.memory.content(self.ir, digester, Digest::default(), handle)
            }
            Resource::Named(_) => Some(0),
        }
    }

    /// Resolves the targets of `effects` to the resources of this run.
    fn footprint(&self, op: Op, effects: Vec<Effect>) -> Footprint {
        let mut footprint = Footprint::default();
        for effect in effects {
            let resource = match effect.target {
                EffectTarget::Value(value) if value.defining_op(self.ir) == Some(op) => {
                    if effect.kind == EffectKind::Allocate {
                        footprint.allocated.push(value);
                    }
                    continue;
                }
                EffectTarget::Value(value) => {
                    let handle = self.datum(value).map(Datum::handle);
                    handle.cloned().map_or(Resource::Anything, Resource::Datum)
                }
                EffectTarget::Resource(name) => Resource::Named(name),
                _ => Resource::Anything,
            };
            if effect.kind != EffectKind::Read {
                footprint.changed.push(resource.clone());
            }
            footprint.accessed.push(resource);
        }
        footprint
    }
}
