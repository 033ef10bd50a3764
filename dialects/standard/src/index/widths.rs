//! Computing with `index` values at every width that `index` might have.

use regionir_ir::{Attr, Int, Ir, Op, Type};

use crate::arith::numbers;

/// The widths that `index` might have where no module states one, the widest first.
const USUAL_WIDTHS: [u32; 2] = [64, 32];

/// The widths that `index` might have at `op`, the widest first.
pub(super) fn possible_widths(ir: &Ir, op: Op) -> impl Iterator<Item = u32> {
    let stated = op.stated_index_width(ir);
    stated.into_iter().chain(USUAL_WIDTHS.into_iter().filter(move |_| stated.is_none()))
}

/// The constant of type `ty` that is right at each possible width, if there is one. `rule` gives
/// the result at one width, to which it must cut the `index` operands. Poison gives poison.
pub(super) fn evaluate(
    ir: &Ir,
    op: Op,
    ty: Type,
    operands: &[Option<Attr>],
    rule: impl Fn(&[Int], u32) -> Option<Int>,
) -> Option<Attr> {
    let at_each_width = |numbers: &[Int]| {
        let mut widths = possible_widths(ir, op);
        let result = rule(numbers, widths.next()?)?;
        for width in widths {
            let result_width = ty.int_width(ir).unwrap_or(width);
            if rule(numbers, width)?.wrap_signed(result_width) != result.wrap_signed(result_width) {
                return None;
            }
        }
        Some(result)
    };
    numbers::map(ir, op, ty, operands, &at_each_width)
}
