//! Ops without semantics, as functions that are known only to be functions.

use regionir::prelude::*;

use super::digest::Digest;
use super::machine::{Data, Machine};
use super::{Datum, Event, Halt, Resource};

impl Machine<'_> {
    pub(super) fn poisoned(&self, op: Op) -> Halt {
        self.undefined(op, "depends on poison")
    }

    pub(super) fn uninterpreted(&mut self, op: Op, operands: &[Datum]) -> Data {
        let ir = self.ir;
        let mut inputs = operands.to_vec();
        let identity = self.identity(op);
        self.uninterpreted_ops.insert(op.op_name(ir));
        for region in op.regions(ir) {
            let seed = self.world.digests.data(ir, &inputs).ok_or_else(|| self.poisoned(op))?;
            let arguments = self.made_up(region.arguments(ir), identity.then(seed));
            inputs.extend(self.run_region(region, arguments)?);
        }
        let digest = self.inputs(op, &inputs).map(|inputs| identity.then(inputs));
        let effects = op.own_effects(ir);
        if effects.as_ref().is_none_or(|effects| !effects.is_empty()) {
            let digest = digest.ok_or_else(|| self.poisoned(op))?;
            return self.with_effects(op, operands, digest, effects);
        }
        self.note_risk(op, digest)?;
        Ok(match (self.folded(op, operands), digest) {
            (Some(results), _) => results,
            (None, Some(digest)) => self.made_up(op.results(ir), digest),
            (None, None) => vec![Datum::Poison; op.results(ir).len()],
        })
    }

    /// A call of a function that is not in the program. How it is called does not count.
    pub(super) fn call_outside(&mut self, op: Op, callee: &Datum, arguments: &[Datum]) -> Data {
        let digest = self.world.digests.data(self.ir, [callee].into_iter().chain(arguments));
        let digest = digest.ok_or_else(|| self.poisoned(op))?;
        self.with_effects(op, arguments, digest, op.own_effects(self.ir))
    }

    /// Has the effects that an op lists besides steering control. One that lists none is taken to
    /// have none, so that a pass may wrap ops in it, or dissolve it.
    pub(super) fn declared_effects(&mut self, op: Op, operands: &[Datum]) -> Result<(), Halt> {
        let effects = op.interface::<dyn Effects>(self.ir).and_then(|it| it.effects(self.ir));
        let Some(effects) = effects.filter(|effects| !effects.is_empty()) else { return Ok(()) };
        let digest = self.identity(op);
        self.with_effects(op, operands, digest, Some(effects)).map(drop)
    }

    /// Data for `values` that depend on `digest` alone.
    pub(super) fn made_up(&self, values: Values<'_>, digest: Digest) -> Vec<Datum> {
        let datum =
            |(value, index): (Value, u64)| self.arbitrary(value.ty(self.ir), digest.and(index).0);
        values.zip(0..).map(datum).collect()
    }

    /// Stands for the op's name and attributes, wherever each attribute is kept.
    pub(super) fn identity(&mut self, op: Op) -> Digest {
        let ir = self.ir;
        let mut sum = 0u64;
        for attr in op.attrs(ir) {
            let name = attr.name.to_str_lossy(ir);
            if !self.interpreter.ignored_attrs.iter().any(|is_ignored| is_ignored(&name)) {
                let value = self.world.digests.attr(ir, attr.value);
                sum = sum.wrapping_add(Digest::of_text(&*name).then(value).0);
            }
        }
        Digest::of_text(op.name(ir)).and(sum)
    }

    fn inputs(&mut self, op: Op, inputs: &[Datum]) -> Option<Digest> {
        let ir = self.ir;
        let digests = &mut self.world.digests;
        let mut all: Vec<_> =
            inputs.iter().map(|it| digests.datum(ir, it)).collect::<Option<_>>()?;
        if op.has(ir, Traits::COMMUTATIVE) {
            all.sort_unstable();
        }
        Some(all.into_iter().fold(Digest::default(), Digest::then))
    }

    /// Remembers a computation that might have been undefined, as a pass may not add one.
    fn note_risk(&mut self, op: Op, digest: Option<Digest>) -> Result<(), Halt> {
        let ir = self.ir;
        if op.has(ir, Traits::SPECULATABLE) || op.regions(ir).len() > 0 {
            return Ok(());
        }
        if !op.is_speculatable(ir) {
            self.risked.push((digest.ok_or_else(|| self.poisoned(op))?, op));
        }
        self.survived.extend(digest);
        Ok(())
    }

    fn folded(&self, op: Op, operands: &[Datum]) -> Option<Vec<Datum>> {
        let ir = self.ir;
        let fold = op.interface::<dyn Fold>(ir)?;
        let results = fold.fold(ir, &self.constants(op.operands(ir), operands))?;
        let datum = |folded| match folded {
            Folded::Value(value) => self.datum(value).cloned(),
            Folded::Constant(attr) => Some(Datum::from_attr(ir, attr)),
        };
        results.into_iter().map(datum).collect()
    }

    /// `effects` is `None` if the op may do anything.
    fn with_effects(
        &mut self,
        op: Op,
        operands: &[Datum],
        mut digest: Digest,
        effects: Option<Vec<Effect>>,
    ) -> Data {
        let ir = self.ir;
        let effects =
            effects.unwrap_or_else(|| vec![Effect::new(EffectKind::Write, EffectTarget::Anything)]);
        let mut allocated = Vec::new();
        let mut touched = Vec::new();
        for effect in effects {
            let resource = match effect.target {
                EffectTarget::Value(value) if value.defining_op(ir) == Some(op) => {
                    allocated.extend((effect.kind == EffectKind::Allocate).then_some(value));
                    continue;
                }
                EffectTarget::Value(value) => {
                    self.datum(value).cloned().map_or(Resource::Anything, Resource::Datum)
                }
                EffectTarget::Resource(name) => Resource::Named(name),
                _ => Resource::Anything,
            };
            touched.push((resource, effect.kind != EffectKind::Read));
        }

        // What may touch anything sees, and changes, the cells whose handles it is given.
        let on_anything = || touched.iter().filter(|(it, _)| *it == Resource::Anything);
        let is_handle = |it: &&Datum| matches!(it, Datum::Opaque(_) | Datum::Allocation(_));
        let handles = operands.iter().filter(is_handle).filter(|_| on_anything().next().is_some());
        let handles: Vec<_> = handles.cloned().map(Resource::Datum).collect();
        for resource in touched.iter().map(|(it, _)| it).chain(&handles) {
            digest =
                digest.then(self.world.observe(ir, resource).ok_or_else(|| self.poisoned(op))?);
        }
        if on_anything().any(|&(_, is_changed)| is_changed) {
            for handle in &handles {
                self.world.clobber(ir, handle, digest);
            }
        }
        for (resource, _) in touched.into_iter().filter(|&(_, is_changed)| is_changed) {
            let event = Event { op, resource, operands: operands.to_vec() };
            self.world.record(ir, event, digest).ok_or_else(|| self.poisoned(op))?;
        }

        let mut results = self.made_up(op.results(ir), digest);
        for value in allocated {
            let index = value.index(ir);
            results[index] = self.world.allocate(digest.and(index as u64));
        }
        Ok(results)
    }
}
