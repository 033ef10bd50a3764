//! Atomic updates of one element.

use regionir::{Keyword, OpResult, Operand, op};
use regionir_ir::constraints::{AnyFloat, IndexType, TypeConstraint};
use regionir_ir::interfaces::{Effect, EffectKind, Effects};
use regionir_ir::{Ir, OpParser, OpPrinter, OperationState, Region, RegionStyle, Result, Value};
use regionir_transforms::memory::Locate;
use regionir_transforms::patterns::Canonicalize;

use super::checks::{check_indices, element_of};
use super::constraints::{AtomicElement, RankedMemRef};
use super::syntax::{Subscript, parse_ranked_type, print_subscript};
use crate::checks::{check_types, ensure};

/// How an [`AtomicRMWOp`] combines the old element with its operand.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Keyword)]
#[keyword(width = 64)]
#[non_exhaustive]
pub enum AtomicRMWKind {
    /// As `arith.addf` does.
    Addf,
    /// As `arith.addi` does.
    Addi,
    /// As `arith.andi` does.
    Andi,
    /// The operand replaces the element.
    Assign,
    /// As `arith.maximumf` does.
    Maximumf,
    /// As `arith.maxnumf` does.
    Maxnumf,
    /// As `arith.maxsi` does.
    Maxs,
    /// As `arith.maxui` does.
    Maxu,
    /// As `arith.minimumf` does.
    Minimumf,
    /// As `arith.minnumf` does.
    Minnumf,
    /// As `arith.minsi` does.
    Mins,
    /// As `arith.minui` does.
    Minu,
    /// As `arith.mulf` does.
    Mulf,
    /// As `arith.muli` does.
    Muli,
    /// As `arith.ori` does.
    Ori,
    /// As `arith.xori` does.
    Xori,
}

/// Atomically combines an element with `value`. The result is the element's old value.
///
/// ```mlir
/// %old = memref.atomic_rmw addi %one, %counts[%i] : (i32, memref<8xi32>) -> i32
/// ```
#[op("memref.atomic_rmw", verify = Self::check, implements(Effects, Canonicalize, Locate),
     format = "$kind $value `,` $memref `[` $indices `]` attr-dict \
               `:` `(` type($value) `,` type($memref) `)` `->` type($result)")]
pub struct AtomicRMWOp {
    kind: AtomicRMWKind,
    #[ty(AtomicElement)]
    value: Operand,
    #[ty(RankedMemRef)]
    memref: Operand,
    #[ty(= IndexType)]
    indices: Vec<Operand>,
    #[ty(= value)]
    result: OpResult,
}

impl AtomicRMWOp {
    fn check(self, ir: &Ir) -> Result<()> {
        use AtomicRMWKind::{Addf, Assign, Maximumf, Maxnumf, Minimumf, Minnumf, Mulf};

        let element = element_of(ir, self.memref(ir).ty(ir));
        ensure!(
            self.value(ir).ty(ir) == element,
            self,
            ir,
            "must have a value of the memref's element type"
        );
        check_indices(ir, *self, self.memref(ir), self.indices(ir))?;
        let is_float = AnyFloat::accepts(ir, element);
        match self.kind(ir) {
            Assign => {}
            Addf | Maximumf | Maxnumf | Minimumf | Minnumf | Mulf => {
                ensure!(is_float, self, ir, "needs floats for this kind of update");
            }
            _ => ensure!(!is_float, self, ir, "needs integers for this kind of update"),
        }
        Ok(())
    }
}

impl Effects for AtomicRMWOp {
    fn effects(&self, ir: &Ir) -> Option<Vec<Effect>> {
        Some(read_and_write(self.memref(ir)))
    }
}

fn read_and_write(memref: Value) -> Vec<Effect> {
    vec![Effect::new(EffectKind::Read, memref), Effect::new(EffectKind::Write, memref)]
}

/// Atomically replaces an element with what the body computes from it. The body may run several
/// times, so it must have no effects.
///
/// ```mlir
/// %0 = memref.generic_atomic_rmw %cells[%i] : memref<8xf32> {
/// ^bb0(%old: f32):
///   %new = arith.mulf %old, %old : f32
///   memref.atomic_yield %new : f32
/// }
/// ```
#[op("memref.generic_atomic_rmw", recursive_effects, effect_free_regions, implicit_terminator,
     custom_syntax, verify = Self::check, verify_regions = Self::check_body,
     implements(Effects, Canonicalize, Locate))]
pub struct GenericAtomicRMWOp {
    #[ty(RankedMemRef)]
    memref: Operand,
    #[ty(= IndexType)]
    indices: Vec<Operand>,
    #[ty(= element_of(memref))]
    result: OpResult,
    #[blocks(1)]
    #[ends_in(AtomicYieldOp)]
    body: Region,
}

impl GenericAtomicRMWOp {
    // MLIR does not check the number of indices.
    fn check(self, ir: &Ir) -> Result<()> {
        let element = self.result(ir).ty(ir);
        ensure!(
            AtomicElement::accepts(ir, element),
            self,
            ir,
            "must update a signless integer or a float"
        );
        let arguments = ("the arguments of its body", self.body(ir).arguments(ir));
        check_types(ir, self, arguments, ("its results", &[element]))
    }

    /// An op that is not declared is accepted, since its dialect may know that it has no effects.
    fn check_body(self, ir: &Ir) -> Result<()> {
        for op in self.walk(ir).skip(1) {
            let has_no_effects = op.own_effects(ir).is_some_and(|effects| effects.is_empty());
            ensure!(
                has_no_effects || op.schema(ir).is_none(),
                op,
                ir,
                "must have no effects in a 'memref.generic_atomic_rmw'"
            );
        }
        Ok(())
    }

    fn parse(p: &mut OpParser<'_>, state: &mut OperationState) -> Result<()> {
        let subscript = Subscript::parse(p)?;
        p.expect(":")?;
        let ty = parse_ranked_type(p)?;
        state.add_operands(subscript.resolve(p, ty)?).add_results([element_of(p.context(), ty)]);
        state.add_region(p.region(&[])?);
        p.attr_dict(state)
    }

    fn print(self, p: &mut OpPrinter<'_>) {
        let ir = p.ir();
        print_subscript(p.text(" "), self.memref(ir), self.indices(ir));
        p.text(" : ").ty(self.memref(ir).ty(ir));
        p.text(" ").region(self.body(ir), RegionStyle::WHOLE).attr_dict(self, &[]);
    }
}

impl Effects for GenericAtomicRMWOp {
    fn effects(&self, ir: &Ir) -> Option<Vec<Effect>> {
        Some(read_and_write(self.memref(ir)))
    }
}

/// Ends the body of a [`GenericAtomicRMWOp`] with the element's new value.
#[op("memref.atomic_yield", pure, terminator, parent(GenericAtomicRMWOp), verify = Self::check,
     format = "$value attr-dict `:` type($value)")]
pub struct AtomicYieldOp {
    value: Operand,
}

impl AtomicYieldOp {
    fn check(self, ir: &Ir) -> Result<()> {
        let Some(parent) = self.parent_op(ir) else { return Ok(()) };
        let expected: Vec<_> = parent.result_types(ir).collect();
        check_types(
            ir,
            self,
            ("its operands", self.operands(ir)),
            ("the results of its parent", &expected),
        )
    }
}
