//! Branches with any number of successors.

use std::ops::Range;

use regionir::prelude::*;
use regionir::transforms::hoist::SplitEdge;

use super::branches::{BrOp, split_edges_with_br};
use super::checks::{check_weights, ensure};
use super::constants::integer_value;
use crate::types::PointerType;

/// Branches to the block of the case that equals an integer, or else to a default block.
///
/// Its builder takes the integer, the default block, that block's arguments, and a slice of
/// [`SwitchCase`]s.
///
/// ```mlir
/// llvm.switch %n : i32, ^other [
///   7: ^seven(%x : f32)
/// ]
/// ```
#[op("llvm.switch", pure, terminator, operand_segments, custom_syntax, no_builder,
     verify = Self::check, implements(Canonicalize, Branch, SplitEdge))]
pub struct SwitchOp {
    #[ty(SignlessInteger)]
    value: Operand,
    default_operands: Vec<Operand>,
    #[split_by(case_operand_segments)]
    case_operands: Vec<Operand>,
    /// Dense integers, one for each case.
    case_values: Option<Attr>,
    case_operand_segments: Vec<i32>,
    /// How often each edge is taken, relative to the others. The default comes first.
    branch_weights: Option<Vec<i32>>,
    default_destination: Successor,
    case_destinations: Vec<Successor>,
}

/// A case of a [`SwitchOp`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SwitchCase {
    /// The integer for which the case is taken. [`SwitchOp::cases`] gives it as a signed number.
    pub value: Int,
    /// The block that the case branches to.
    pub destination: Block,
    /// The arguments that the case passes to that block.
    pub operands: Vec<Value>,
}

impl<A: AsRef<[Value]>, C: AsRef<[SwitchCase]>> BuildArgs<SwitchOp> for (Value, Block, A, C) {
    fn fill(self, ir: &Ir, state: &mut OperationState) {
        let (value, default, operands, cases) = self;
        state.add_operands([value]);
        add_edges(ir, state, value.ty(ir), (default, operands.as_ref()), cases.as_ref());
    }
}

/// Adds the default edge and the cases to `state`. The caller adds the value, whose type is `ty`.
fn add_edges(
    ctx: &Context,
    state: &mut OperationState,
    ty: Type,
    (default, default_operands): (Block, &[Value]),
    cases: &[SwitchCase],
) {
    state.add_successors([default]).add_operands(default_operands.iter().copied());
    for case in cases {
        state.add_successors([case.destination]).add_operands(case.operands.iter().copied());
    }
    let case_operand_count = cases.iter().map(|case| case.operands.len()).sum();
    state.set_operand_segments(ctx, &[1, default_operands.len(), case_operand_count]);
    let sizes: Vec<i32> = cases.iter().map(|case| case.operands.len() as i32).collect();
    state.set_property(ctx, SwitchOp::CASE_OPERAND_SEGMENTS, sizes);

    // If the value is not an integer, leave the cases' values out. The verifier reports the error.
    if !cases.is_empty() && ty.int_width(ctx).is_some() {
        let vector = ctx.vector_type(&[cases.len() as i64], ty);
        if let Ok(values) = ctx.dense_int_attr(vector, cases.iter().map(|case| case.value.clone()))
        {
            state.set_property(ctx, SwitchOp::CASE_VALUES, values);
        }
    }
}

impl SwitchOp {
    /// Its cases, in order.
    pub fn cases(self, ir: &Ir) -> impl Iterator<Item = SwitchCase> {
        let edges = self.case_destinations(ir).zip(self.case_operands_parts(ir));
        self.signed_values(ir).zip(edges).map(|(value, (destination, operands))| SwitchCase {
            value,
            destination,
            operands: operands.to_vec(),
        })
    }

    fn width(self, ir: &Ir) -> u32 {
        self.value(ir).ty(ir).int_width(ir).unwrap_or(0)
    }

    fn signed_values(self, ir: &Ir) -> impl Iterator<Item = Int> {
        let width = self.width(ir);
        let values = self.case_values(ir).and_then(|values| values.as_elements(ir)?.ints());
        values.into_iter().flatten().map(move |value| value.wrap_signed(width))
    }

    fn check(self, ir: &Ir) -> Result<()> {
        let count = self.case_destinations(ir).len();
        let ty = self.value(ir).ty(ir);
        ensure!(
            self.case_operand_segments(ir).len() == count,
            self,
            ir,
            "must have a size in 'case_operand_segments' for each case"
        );
        let has_values = self.case_values(ir).map_or(count == 0, |values| {
            matches!(values.kind(ir), AttrKind::Dense { values, .. }
                if values.element_type() == ty && values.len() == count as u64)
        });
        ensure!(
            has_values,
            self,
            ir,
            "must have a dense value of type '{}' for each case",
            ty.display(ir)
        );
        check_weights(ir, *self, self.branch_weights(ir))
    }

    fn parse(p: &mut OpParser<'_>, state: &mut OperationState) -> Result<()> {
        let value = p.operand()?;
        p.expect(":")?;
        let start = p.mark();
        let ty = p.ty()?;
        let Some(width) = ty.int_width(p.context()) else {
            return Err(p.error_at(start, "expected an integer type"));
        };
        state.add_operands([p.resolve(value, ty)?]);
        p.expect(",")?;
        let (default, default_operands) = p.successor_with_operands()?;
        let cases = p.list("[", "]", |p| {
            let value = parse_case_value(p, width)?;
            p.expect(":")?;
            let (destination, operands) = p.successor_with_operands()?;
            Ok(SwitchCase { value, destination, operands })
        })?;
        add_edges(p.context(), state, ty, (default, &default_operands), &cases);
        p.attr_dict(state)
    }

    fn print(self, p: &mut OpPrinter<'_>) {
        let ir = p.ir();
        // MLIR cannot parse a case that does not fit an `i64`.
        if self.signed_values(ir).any(|value| value.to::<i64>().is_none()) {
            return p.generic_instead(self);
        }
        let value = self.value(ir);
        p.text(" ").value(value).text(" : ").ty(value.ty(ir)).text(", ");
        p.successor_with_operands(self.default_destination(ir), self.default_operands(ir));
        p.text(" [");
        for (index, case) in self.cases(ir).enumerate() {
            p.text(if index == 0 { "" } else { "," }).newline();
            p.text("  ").display(&case.value).text(": ");
            p.successor_with_operands(case.destination, case.operands[..].into());
        }
        p.newline().text("]").attr_dict(self, &["case_values", "case_operand_segments"]);
    }
}

/// Reads the value of a case. As in MLIR, it is an `i64`, which is truncated to `width` bits.
fn parse_case_value(p: &mut OpParser<'_>, width: u32) -> Result<Int> {
    p.count_element(width)?;
    let start = p.mark();
    let value = p.big_integer()?;
    let fits = value.to::<i64>().is_some() || (width <= u64::BITS && value.to::<u64>().is_some());
    if fits { Ok(value) } else { Err(p.error_at(start, "this case is out of range")) }
}

split_edges_with_br!(SwitchOp);

/// Ranges of these `sizes`, one after the other from `start` on.
fn consecutive_ranges(mut start: usize, sizes: Vec<i32>) -> impl Iterator<Item = Range<usize>> {
    sizes.into_iter().map(move |size| {
        let range = start..start.saturating_add(size as usize);
        start = range.end;
        range
    })
}

impl Branch for SwitchOp {
    fn successor_operands(&self, ir: &Ir) -> Vec<Range<usize>> {
        let default = self.operand_group_range(ir, 1);
        let cases = consecutive_ranges(default.end, self.case_operand_segments(ir));
        std::iter::once(default).chain(cases).collect()
    }

    fn taken(&self, ir: &Ir, operands: &[Option<Attr>]) -> Option<usize> {
        if self.case_destinations(ir).len() == 0 {
            return Some(0);
        }
        let &[Some(constant), ..] = operands else { return None };
        let wanted = integer_value(ir, constant, self.value(ir).ty(ir))?;
        // The default is the first successor, and the cases follow it.
        Some(self.signed_values(ir).position(|value| value == wanted).map_or(0, |case| case + 1))
    }
}

/// Branches to the block whose [address](crate::BlockAddressOp) is its operand. That block must be
/// one of its successors.
///
/// Its edges cannot be split, since the address names the successor itself.
#[op("llvm.indirectbr", pure, terminator, custom_syntax, verify = Self::check, implements(Branch))]
pub struct IndirectBrOp {
    #[ty(PointerType)]
    addr: Operand,
    #[split_by(indbr_operand_segments)]
    succ_operands: Vec<Operand>,
    indbr_operand_segments: Vec<i32>,
    destinations: Vec<Successor>,
}

impl IndirectBrOp {
    fn check(self, ir: &Ir) -> Result<()> {
        let count = self.successors(ir).len();
        ensure!(
            self.indbr_operand_segments(ir).len() == count,
            self,
            ir,
            "must have a size in 'indbr_operand_segments' for each successor"
        );
        Ok(())
    }

    fn parse(p: &mut OpParser<'_>, state: &mut OperationState) -> Result<()> {
        let addr = p.operand()?;
        p.expect(":")?;
        let ty = p.ty()?;
        state.add_operands([p.resolve(addr, ty)?]);
        p.expect(",")?;
        let sizes = p.list("[", "]", |p| {
            let (destination, operands) = p.successor_with_operands()?;
            state.add_successors([destination]).add_operands(operands.iter().copied());
            Ok(operands.len() as i32)
        })?;
        state.set_property(p.context(), Self::INDBR_OPERAND_SEGMENTS, sizes);
        p.attr_dict(state)
    }

    fn print(self, p: &mut OpPrinter<'_>) {
        let ir = p.ir();
        let addr = self.addr(ir);
        p.text(" ").value(addr).text(" : ").ty(addr.ty(ir)).text(", [");
        let edges = self.destinations(ir).zip(self.succ_operands_parts(ir));
        for (index, (destination, operands)) in edges.enumerate() {
            p.text(if index == 0 { "" } else { "," }).newline();
            p.successor_with_operands(destination, operands);
        }
        if self.destinations(ir).len() > 0 {
            p.newline();
        }
        p.text("]").attr_dict(self, &["indbr_operand_segments"]);
    }
}

impl Branch for IndirectBrOp {
    fn successor_operands(&self, ir: &Ir) -> Vec<Range<usize>> {
        consecutive_ranges(1, self.indbr_operand_segments(ir)).collect()
    }
}
