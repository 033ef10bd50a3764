//! `cf.switch`.

use std::ops::Range;

use regionir::{Operand, Successor, op};
use regionir_ir::constraints::AnyInteger;
use regionir_ir::interfaces::Branch;
use regionir_ir::{
    Attr, Block, BuildArgs, Context, Int, Ir, OpParser, OpPrinter, OperationState, Result, Type,
    Value,
};
use regionir_transforms::hoist::SplitEdge;
use regionir_transforms::patterns::Canonicalize;

use super::BranchOp;
use crate::checks::ensure;
use crate::literals::eat_bool_as_integer;

/// Branches to the block of the first case that equals an integer, the *flag*, or else to a default
/// block.
///
/// Its builder takes the flag, the default block, that block's arguments, and a slice of [`Case`]s.
///
/// ```mlir
/// cf.switch %n : i32, [
///   default: ^other,
///   7: ^seven(%x : f32)
/// ]
/// ```
#[op("cf.switch", pure, terminator, operand_segments, custom_syntax, no_builder, verify = Self::check,
     implements(Branch, SplitEdge, Canonicalize))]
pub struct SwitchOp {
    #[ty(AnyInteger)]
    flag: Operand,
    default_arguments: Vec<Operand>,
    #[split_by(case_operand_segments)]
    case_arguments: Vec<Operand>,
    /// Dense integers, one for each case.
    case_values: Option<Attr>,
    case_operand_segments: Vec<i32>,
    default_target: Successor,
    case_targets: Vec<Successor>,
}

/// A case of a [`SwitchOp`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Case {
    /// The value of the flag for which the case is taken.
    pub value: Int,
    /// The block that it branches to.
    pub target: Block,
    /// The arguments that it passes to that block.
    pub arguments: Vec<Value>,
}

/// Adds the default edge and the cases to `state`. The caller adds the flag.
fn add_edges(
    ctx: &Context,
    state: &mut OperationState,
    flag_type: Type,
    default_target: Block,
    default_arguments: &[Value],
    cases: &[Case],
) {
    state.add_successors([default_target]).add_operands(default_arguments.iter().copied());
    for case in cases {
        state.add_successors([case.target]).add_operands(case.arguments.iter().copied());
    }

    let case_argument_count = cases.iter().map(|case| case.arguments.len()).sum();
    state.set_operand_segments(ctx, &[1, default_arguments.len(), case_argument_count]);
    let case_sizes: Vec<i32> = cases.iter().map(|case| case.arguments.len() as i32).collect();
    state.set_property(ctx, SwitchOp::CASE_OPERAND_SEGMENTS, case_sizes);

    // If the flag is not an integer, leave the values out. The verifier reports the error.
    if !cases.is_empty() && flag_type.int_width(ctx).is_some() {
        let ty = ctx.vector_type(&[cases.len() as i64], flag_type);
        if let Ok(values) = ctx.dense_int_attr(ty, cases.iter().map(|case| case.value.clone())) {
            state.set_property(ctx, SwitchOp::CASE_VALUES, values);
        }
    }
}

impl<A: AsRef<[Value]>, C: AsRef<[Case]>> BuildArgs<SwitchOp> for (Value, Block, A, C) {
    fn fill(self, ir: &Ir, state: &mut OperationState) {
        let (flag, target, arguments, cases) = self;
        state.add_operands([flag]);
        add_edges(ir, state, flag.ty(ir), target, arguments.as_ref(), cases.as_ref());
    }
}

impl SwitchOp {
    /// Its cases, in order.
    pub fn cases(self, ir: &Ir) -> Vec<Case> {
        let case_edges = self.successors(ir).zip(self.successor_operands(ir)).skip(1);
        let mut cases = Vec::new();
        for (value, (target, range)) in self.values(ir).zip(case_edges) {
            cases.push(Case { value, target, arguments: self.operands(ir).slice(range).to_vec() });
        }
        cases
    }

    /// The value of each case.
    pub(super) fn values(self, ir: &Ir) -> impl Iterator<Item = Int> {
        self.case_values(ir).and_then(|values| values.as_elements(ir)?.ints()).into_iter().flatten()
    }

    pub(super) fn case_count(self, ir: &Ir) -> usize {
        self.successors(ir).len() - 1
    }

    /// The value of the case at `index`, as an attribute of the flag's type. It takes constant time.
    pub(super) fn case_value(self, ir: &Ir, index: usize) -> Option<Attr> {
        let values = self.case_values(ir)?.as_elements(ir)?;
        let ty = values.element_type();
        let size = ty.int_width(ir)?.div_ceil(u8::BITS) as usize;
        let start = if values.is_splat() { 0 } else { index * size };
        Some(ir.int_attr(ty, Int::from_le_bytes(values.as_bytes().get(start..start + size)?)))
    }

    fn check(self, ir: &Ir) -> Result<()> {
        let count = self.case_count(ir);
        let ty = self.flag(ir).ty(ir);
        let has_sizes = self.case_operand_segments(ir).len() == count;
        ensure!(
            has_sizes,
            self,
            ir,
            "must have a size in 'case_operand_segments' for each of its {count} cases"
        );
        let has_values = self.case_values(ir).map_or(count == 0, |values| {
            let elements = values.as_elements(ir).filter(|_| values.ty(ir).is_some());
            elements.is_some_and(|elements| {
                elements.element_type() == ty && elements.len() == count as u64
            })
        });
        ensure!(
            has_values,
            self,
            ir,
            "must have a dense value of type '{}' for each of its {count} cases",
            ty.display(ir)
        );
        Ok(())
    }

    fn parse(p: &mut OpParser<'_>, state: &mut OperationState) -> Result<()> {
        let flag = p.operand()?;
        p.expect(":")?;
        let start = p.mark();
        let ty = p.ty()?;
        let Some(width) = ty.int_width(p.context()) else {
            return Err(p.error_at(start, "expected an integer type"));
        };
        state.add_operands([p.resolve(flag, ty)?]);

        for token in [",", "[", "default", ":"] {
            p.expect(token)?;
        }
        let (default_target, default_arguments) = parse_target(p)?;
        let mut cases = Vec::new();
        while p.eat(",") {
            let value = parse_case_value(p, width)?;
            p.expect(":")?;
            let (target, arguments) = parse_target(p)?;
            cases.push(Case { value, target, arguments });
        }
        p.expect("]")?;
        add_edges(p.context(), state, ty, default_target, &default_arguments, &cases);
        p.attr_dict(state)
    }

    fn print(self, p: &mut OpPrinter<'_>) {
        let ir = p.ir();
        // Use the generic form if an argument of the default prints as `%name#1`: MLIR cannot parse
        // that.
        let mut sources = self.default_arguments(ir).filter_map(|value| value.defining_op(ir));
        if sources.any(|op| op.results(ir).len() > 1) {
            return p.generic_instead(self);
        }
        let flag = self.flag(ir);
        let cases = self.cases(ir);
        let width = flag.ty(ir).int_width(ir).unwrap_or(0);
        // MLIR cannot parse a case that does not fit an `i64` either.
        if cases.iter().any(|case| case.value.wrap_signed(width).to::<i64>().is_none()) {
            return p.generic_instead(self);
        }

        p.text(" ").value(flag).text(" : ").ty(flag.ty(ir)).text(", [");
        p.newline().text("  default: ");
        p.successor_with_operands(self.default_target(ir), self.default_arguments(ir));
        for Case { value, target, arguments } in &cases {
            // MLIR writes a case without a sign, but reads it as an `i64`.
            let unsigned = value.wrap_unsigned(width);
            let case =
                if unsigned.to::<i64>().is_some() { unsigned } else { value.wrap_signed(width) };
            p.text(",").newline().text("  ").display(case).text(": ");
            p.successor_with_operands(*target, arguments[..].into());
        }
        if !cases.is_empty() {
            p.newline();
        }
        p.text("]").attr_dict(self, &["case_values", "case_operand_segments"]);
    }
}

/// Reads the value of a case. As in MLIR, any `i64` is truncated to `width` bits. A number that is
/// not an `i64` must fit in `width` bits.
fn parse_case_value(p: &mut OpParser<'_>, width: u32) -> Result<Int> {
    p.count_element(width)?;
    if let Some(value) = eat_bool_as_integer(p) {
        return Ok(value.into());
    }
    let start = p.mark();
    let value = p.big_integer()?;
    let bits = value.magnitude_bits() + u64::from(value.is_negative());
    if value.to::<i64>().is_none() && (width <= i64::BITS || bits > u64::from(width)) {
        return Err(p.error_at(start, "this case is out of range"));
    }
    Ok(value)
}

/// Reads `^block` or `^block(arguments : types)`.
fn parse_target(p: &mut OpParser<'_>) -> Result<(Block, Vec<Value>)> {
    let block = p.successor()?;
    if !p.eat("(") {
        return Ok((block, Vec::new()));
    }
    let names = p.comma_separated(OpParser::operand)?;
    p.expect(":")?;
    let types = p.types()?;
    p.expect(")")?;
    Ok((block, p.resolve_all(&names, &types)?))
}

impl SplitEdge for SwitchOp {
    fn jump(&self, ir: &Ir, destination: Block, values: &[Value]) -> OperationState {
        OperationState::of::<BranchOp>(ir, self.loc(ir), (values, destination))
    }
}

impl Branch for SwitchOp {
    fn successor_operands(&self, ir: &Ir) -> Vec<Range<usize>> {
        let default = self.operand_group_range(ir, 1);
        let mut start = default.end;
        let mut ranges = vec![default];
        for size in self.case_operand_segments(ir) {
            let end = start.saturating_add(size as usize);
            ranges.push(start..end);
            start = end;
        }
        ranges
    }

    fn taken(&self, ir: &Ir, operands: &[Option<Attr>]) -> Option<usize> {
        if self.case_count(ir) == 0 {
            return Some(0);
        }
        let &[Some(flag), ..] = operands else { return None };
        let flag = flag.as_int(ir)?;
        // The default is the first successor, and the cases follow it.
        Some(self.values(ir).position(|value| value == flag).map_or(0, |case| case + 1))
    }
}
