//! Folds of the ops that take structs, arrays and vectors apart, and put them together.

use regionir::prelude::*;

use super::constants::{literal, poison, splat, typed, uniform};
use crate::attrs::{PoisonAttr, UndefAttr, ZeroAttr};
use crate::ops::constants::integer_value;
use crate::ops::constraints::vector_length;
use crate::ops::{
    ExtractElementOp, ExtractValueOp, InsertElementOp, InsertValueOp, ShuffleVectorOp,
};
use crate::types::{member_count, member_type};

/// How many insertions an extraction looks past. Without a limit, taking a whole aggregate apart
/// would be quadratic.
const MAX_INSERTIONS: usize = 64;

/// Whether `constant` stands for an aggregate of which each member is that same constant.
fn is_same_throughout(ctx: &Context, constant: Attr) -> bool {
    constant.is::<ZeroAttr>(ctx) || constant.is::<UndefAttr>(ctx) || constant.is::<PoisonAttr>(ctx)
}

/// The element at `index` of a dense `constant`, as a constant of type `ty`.
fn dense_element(ir: &Ir, op: Op, constant: Attr, index: u64, ty: Type) -> Option<Attr> {
    let elements = constant.as_elements(ir).filter(|elements| elements.element_type() == ty)?;
    let index = if elements.is_splat() { 0 } else { usize::try_from(index).ok()? };
    let number = match elements.ints() {
        Some(mut ints) => ints.nth(index)?,
        None => elements.floats()?.nth(index)?.to_bits().into(),
    };
    splat(ir, op, ty, number)
}

/// The member at `position` of `constant`, the value of a struct or an array of type `ty`.
fn constant_member(
    ir: &Ir,
    op: Op,
    mut constant: Attr,
    mut ty: Type,
    position: &[i64],
) -> Option<Attr> {
    // Dense elements list the innermost members of nested arrays in one sequence.
    let mut flat_index = 0_u64;
    for &index in position {
        if is_same_throughout(ir, constant) {
            break;
        }
        let index = u64::try_from(index).ok()?;
        match constant.as_array(ir) {
            Some(items) => constant = *items.get(usize::try_from(index).ok()?)?,
            None => {
                flat_index = flat_index.checked_mul(member_count(ir, ty)?)?.checked_add(index)?
            }
        }
        ty = member_type(ir, ty, index)?;
    }
    if is_same_throughout(ir, constant) {
        Some(constant)
    } else if matches!(constant.kind(ir), AttrKind::Int(_) | AttrKind::Float(_)) {
        (constant.ty(ir) == Some(ty)).then_some(constant)
    } else {
        dense_element(ir, op, constant, flat_index, ty)
    }
}

impl Fold for ExtractValueOp {
    fn fold(&self, ir: &Ir, operands: &[Option<Attr>]) -> Option<Vec<Folded>> {
        let whole_position = self.position(ir);
        let mut position = &whole_position[..];
        let mut container = self.container(ir);
        let mut constant = *operands.first()?;
        for _ in 0..=MAX_INSERTIONS {
            if position.is_empty() {
                return Some(vec![container.into()]);
            }
            if let Some(constant) = constant {
                let member = constant_member(ir, **self, constant, container.ty(ir), position)?;
                return Some(vec![member.into()]);
            }
            let insert = container.defined_by::<InsertValueOp>(ir)?;
            let inserted = insert.position(ir);
            if let Some(rest) = position.strip_prefix(&inserted[..]) {
                container = insert.value(ir);
                position = rest;
            } else if inserted.starts_with(position) {
                // The insertion changes only a part of the member.
                return None;
            } else {
                container = insert.container(ir);
            }
            constant = container.constant(ir);
        }
        None
    }
}

impl Fold for InsertValueOp {
    fn fold(&self, ir: &Ir, operands: &[Option<Attr>]) -> Option<Vec<Folded>> {
        let &[known_container, known_value] = operands else { return None };
        let container = self.container(ir);
        let is_put_back = self.value(ir).defined_by::<ExtractValueOp>(ir).is_some_and(|extract| {
            extract.container(ir) == container && extract.position(ir) == self.position(ir)
        });
        let changes_nothing = is_put_back || adds_nothing(ir, known_container, known_value);
        changes_nothing.then(|| vec![container.into()])
    }
}

/// Whether `container` may stand for the result of inserting `value` into it.
fn adds_nothing(ctx: &Context, container: Option<Attr>, value: Option<Attr>) -> bool {
    value.is_some_and(|value| {
        value.is::<PoisonAttr>(ctx) || (container == Some(value) && is_same_throughout(ctx, value))
    })
}

impl Fold for ExtractElementOp {
    fn fold(&self, ir: &Ir, operands: &[Option<Attr>]) -> Option<Vec<Folded>> {
        let &[mut constant, known_position] = operands else { return None };
        if let Some(poison) = poison(ir, operands) {
            return Some(vec![poison]);
        }
        let mut vector = self.vector(ir);
        let vector_type = vector.ty(ir);
        let element_type = self.res(ir).ty(ir);
        if let Some(number) = uniform(ir, **self, constant, vector_type) {
            return Some(vec![splat(ir, **self, element_type, number)?.into()]);
        }

        // A position is unsigned, so one that reads as negative is left alone.
        let wanted: u64 = integer_value(ir, known_position?, self.position(ir).ty(ir))?.to()?;
        for _ in 0..=MAX_INSERTIONS {
            if let Some(whole) = constant {
                let dense = || typed(ir, **self, constant, vector_type);
                let element = if is_same_throughout(ir, whole) {
                    whole
                } else {
                    dense_element(ir, **self, dense()?, wanted, element_type)?
                };
                return Some(vec![element.into()]);
            }
            let insert = vector.defined_by::<InsertElementOp>(ir)?;
            if literal(ir, insert.position(ir))?.to::<u64>()? == wanted {
                return Some(vec![insert.value(ir).into()]);
            }
            vector = insert.vector(ir);
            constant = vector.constant(ir);
        }
        None
    }
}

impl Fold for InsertElementOp {
    fn fold(&self, ir: &Ir, operands: &[Option<Attr>]) -> Option<Vec<Folded>> {
        let &[known_vector, known_value, _] = operands else { return None };
        let vector = self.vector(ir);
        let is_put_back =
            self.value(ir).defined_by::<ExtractElementOp>(ir).is_some_and(|extract| {
                extract.vector(ir) == vector && extract.position(ir) == self.position(ir)
            });
        (is_put_back || adds_nothing(ir, known_vector, known_value)).then(|| vec![vector.into()])
    }
}

impl Fold for ShuffleVectorOp {
    fn fold(&self, ir: &Ir, _: &[Option<Attr>]) -> Option<Vec<Folded>> {
        let ty = self.v1(ir).ty(ir);
        let length = vector_length(ir, ty).filter(|length| !length.is_scalable)?;
        if self.res(ir).ty(ir) != ty {
            return None;
        }
        let mask = self.mask(ir);
        let counts_from = |start: u64| {
            mask.iter()
                .zip(start..)
                .all(|(&index, expected)| index == -1 || u64::try_from(index) == Ok(expected))
        };
        if counts_from(0) {
            return Some(vec![self.v1(ir).into()]);
        }
        counts_from(length.count).then(|| vec![self.v2(ir).into()])
    }
}
