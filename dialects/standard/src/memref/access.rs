//! The ops that read, write, copy and prefetch elements.

use regionir::{OpResult, Operand, op};
use regionir_ir::constraints::{AnyMemRef, IndexType};
use regionir_ir::interfaces::{Effect, EffectKind, EffectTarget, Effects};
use regionir_ir::{Ir, Op, OpParser, OpPrinter, OperationState, Result, Type};
use regionir_transforms::memory::Locate;
use regionir_transforms::patterns::Canonicalize;
use regionir_transforms::{lift, sroa};

use super::checks::{check_alignment, check_indices, element_of};
use super::constraints::RankedMemRef;
use super::syntax::{Subscript, parse_ranked_type, print_subscript};
use crate::checks::ensure;

/// Reads one element. An index that is out of bounds is undefined behaviour.
///
/// ```mlir
/// %element = memref.load %matrix[%i, %j] : memref<4x?xf32>
/// ```
#[op("memref.load", verify = Self::check, custom_syntax,
     implements(Effects, Canonicalize, lift::Load, sroa::Path, Locate))]
pub struct LoadOp {
    #[ty(RankedMemRef)]
    memref: Operand,
    #[ty(= IndexType)]
    indices: Vec<Operand>,
    /// A hint that the element is not worth caching.
    #[fallback(false)]
    nontemporal: Option<bool>,
    /// A number of bytes that divides the element's address.
    alignment: Option<i64>,
    #[ty(= element_of(memref))]
    result: OpResult,
}

impl LoadOp {
    fn check(self, ir: &Ir) -> Result<()> {
        check_alignment(ir, *self, self.alignment(ir))?;
        check_indices(ir, *self, self.memref(ir), self.indices(ir))
    }

    fn parse(p: &mut OpParser<'_>, state: &mut OperationState) -> Result<()> {
        let subscript = Subscript::parse(p)?;
        let ty = parse_attrs_and_type(p, state)?;
        state.add_operands(subscript.resolve(p, ty)?).add_results([element_of(p.context(), ty)]);
        Ok(())
    }

    fn print(self, p: &mut OpPrinter<'_>) {
        let ir = p.ir();
        print_subscript(p.text(" "), self.memref(ir), self.indices(ir));
        print_attrs_and_type(p, *self, self.memref(ir).ty(ir));
    }
}

impl Effects for LoadOp {
    fn effects(&self, ir: &Ir) -> Option<Vec<Effect>> {
        Some(vec![Effect::new(EffectKind::Read, self.memref(ir))])
    }
}

/// Writes one element. An index that is out of bounds is undefined behaviour.
///
/// ```mlir
/// memref.store %element, %matrix[%i, %j] : memref<4x?xf32>
/// ```
#[op("memref.store", verify = Self::check, custom_syntax,
     implements(Effects, Canonicalize, lift::Store, sroa::Path, Locate))]
pub struct StoreOp {
    #[ty(= element_of(memref))]
    value: Operand,
    #[ty(RankedMemRef)]
    memref: Operand,
    #[ty(= IndexType)]
    indices: Vec<Operand>,
    /// A hint that the element is not worth caching.
    #[fallback(false)]
    nontemporal: Option<bool>,
    /// A number of bytes that divides the element's address.
    alignment: Option<i64>,
}

impl StoreOp {
    fn check(self, ir: &Ir) -> Result<()> {
        check_alignment(ir, *self, self.alignment(ir))?;
        check_indices(ir, *self, self.memref(ir), self.indices(ir))
    }

    fn parse(p: &mut OpParser<'_>, state: &mut OperationState) -> Result<()> {
        let value = p.operand()?;
        p.expect(",")?;
        let subscript = Subscript::parse(p)?;
        let ty = parse_attrs_and_type(p, state)?;
        let element = element_of(p.context(), ty);
        state.add_operands([p.resolve(value, element)?]).add_operands(subscript.resolve(p, ty)?);
        Ok(())
    }

    fn print(self, p: &mut OpPrinter<'_>) {
        let ir = p.ir();
        p.text(" ").value(self.value(ir)).text(", ");
        print_subscript(p, self.memref(ir), self.indices(ir));
        print_attrs_and_type(p, *self, self.memref(ir).ty(ir));
    }
}

impl Effects for StoreOp {
    fn effects(&self, ir: &Ir) -> Option<Vec<Effect>> {
        Some(vec![Effect::new(EffectKind::Write, self.memref(ir))])
    }
}

/// Reads `{attributes} : type`, and returns the type, which is a ranked memref.
fn parse_attrs_and_type(p: &mut OpParser<'_>, state: &mut OperationState) -> Result<Type> {
    p.attr_dict(state)?;
    p.expect(":")?;
    parse_ranked_type(p)
}

/// Writes the end of a load or a store. MLIR leaves out `nontemporal = false`, which no format can
/// express for an optional property.
fn print_attrs_and_type(p: &mut OpPrinter<'_>, op: Op, ty: Type) {
    let ir = p.ir();
    let name = LoadOp::NONTEMPORAL.name();
    let is_default = op.attr(ir, name) == Some(ir.bool_attr(false));
    p.attr_dict(op, is_default.then_some(name).as_slice()).text(" : ").ty(ty);
}

/// Copies each element of `source` to the same indices of `target`. The layouts may differ. Shapes
/// that differ at run time are undefined behaviour.
///
/// ```mlir
/// memref.copy %from, %to : memref<4xf32> to memref<?xf32>
/// ```
#[op("memref.copy", verify = Self::check, implements(Effects, Canonicalize, Locate),
     format = "$source `,` $target attr-dict `:` type($source) `to` type($target)")]
pub struct CopyOp {
    #[ty(AnyMemRef)]
    source: Operand,
    #[ty(AnyMemRef)]
    target: Operand,
}

impl CopyOp {
    fn check(self, ir: &Ir) -> Result<()> {
        let source = self.source(ir).ty(ir);
        let target = self.target(ir).ty(ir);
        let has_same_element = source.element_type(ir) == target.element_type(ir);
        ensure!(has_same_element, self, ir, "must copy between memrefs of one element type");
        ensure!(
            source.is_shape_compatible(ir, target),
            self,
            ir,
            "must copy between compatible shapes"
        );
        Ok(())
    }
}

impl Effects for CopyOp {
    fn effects(&self, ir: &Ir) -> Option<Vec<Effect>> {
        Some(vec![
            Effect::new(EffectKind::Read, self.source(ir)),
            Effect::new(EffectKind::Write, self.target(ir)),
        ])
    }
}

/// Hints that an element is about to be accessed. It counts as a read of the memref, and as a
/// write to the resource `memref.cache`, which keeps it from being erased.
///
/// ```mlir
/// memref.prefetch %matrix[%i, %j], read, locality<3>, data : memref<4x?xf32>
/// ```
#[op("memref.prefetch", custom_syntax, verify = Self::check,
     implements(Effects, Canonicalize, Locate))]
pub struct PrefetchOp {
    #[ty(RankedMemRef)]
    memref: Operand,
    #[ty(= IndexType)]
    indices: Vec<Operand>,
    /// Whether the coming access is a write.
    #[rename("isWrite")]
    is_write: bool,
    /// How long the element is worth caching, from 0 (not at all) to 3.
    #[rename("localityHint")]
    locality: i32,
    /// Whether the element is data, and not an instruction.
    #[rename("isDataCache")]
    is_data: bool,
}

impl PrefetchOp {
    fn check(self, ir: &Ir) -> Result<()> {
        ensure!((0..=3).contains(&self.locality(ir)), self, ir, "must have a locality from 0 to 3");
        check_indices(ir, *self, self.memref(ir), self.indices(ir))
    }

    fn parse(p: &mut OpParser<'_>, state: &mut OperationState) -> Result<()> {
        let subscript = Subscript::parse(p)?;
        let is_write = parse_choice(p, "write", "read")?;
        for token in [",", "locality", "<"] {
            p.expect(token)?;
        }
        let locality: i32 = p.integer()?;
        p.expect(">")?;
        let is_data = parse_choice(p, "data", "instr")?;
        let ty = parse_attrs_and_type(p, state)?;
        let ctx = p.context();
        state
            .add_operands(subscript.resolve(p, ty)?)
            .set_property(ctx, Self::IS_WRITE, is_write)
            .set_property(ctx, Self::LOCALITY, locality)
            .set_property(ctx, Self::IS_DATA, is_data);
        Ok(())
    }

    fn print(self, p: &mut OpPrinter<'_>) {
        let ir = p.ir();
        print_subscript(p.text(" "), self.memref(ir), self.indices(ir));
        p.text(if self.is_write(ir) { ", write" } else { ", read" });
        p.text(", locality<").integer(self.locality(ir));
        p.text(if self.is_data(ir) { ">, data" } else { ">, instr" });
        p.attr_dict(self, &["isWrite", "localityHint", "isDataCache"]);
        p.text(" : ").ty(self.memref(ir).ty(ir));
    }
}

/// Reads a comma and one of two keywords, and returns whether it is the `first`.
fn parse_choice(p: &mut OpParser<'_>, first: &str, second: &str) -> Result<bool> {
    p.expect(",")?;
    if p.eat(first) {
        Ok(true)
    } else if p.eat(second) {
        Ok(false)
    } else {
        Err(p.error(format_args!("expected '{first}' or '{second}'")))
    }
}

impl Effects for PrefetchOp {
    fn effects(&self, ir: &Ir) -> Option<Vec<Effect>> {
        Some(vec![
            Effect::new(EffectKind::Read, self.memref(ir)),
            Effect::new(EffectKind::Write, EffectTarget::Resource(ir.ident("memref.cache"))),
        ])
    }
}
