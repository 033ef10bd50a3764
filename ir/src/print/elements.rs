//! Writing dense and sparse elements, and dense arrays.

use super::state::Printer;
use crate::builtin::elements::{MAX_LISTED_WIDTH, pack_bits};
use crate::{Attr, AttrKind, Dim, Elements, Ident, Type};

/// MLIR writes more elements than this as one hexadecimal string.
const MAX_LISTED: u64 = 100;

/// The shape with which a splat is written: one element, without brackets.
const SPLAT: &[Dim] = &[];

/// A function that writes the next of `values` each time that it is called.
fn element_writer<'v>(values: Elements<'v>) -> impl FnMut(&mut Printer<'_>) + use<'v> {
    // One of these two is empty.
    let mut ints = values.ints().into_iter().flatten();
    let mut floats = values.floats().into_iter().flatten();
    let is_bool = values.layout.scalar.width() == 1;
    let mut write_scalar = move |p: &mut Printer<'_>| {
        if let Some(int) = ints.next() {
            if is_bool {
                p.display(!int.is_zero());
            } else {
                p.integer(int);
            }
        } else if let Some(float) = floats.next() {
            p.display(float);
        }
    };
    move |p| {
        if values.layout.complex {
            p.text("(");
            write_scalar(p);
            p.text(",");
            write_scalar(p);
            p.text(")");
        } else {
            write_scalar(p);
        }
    }
}

/// Moves `position` on to the next element of `shape`, and returns how many lists end before it.
fn step(position: &mut [i64], shape: &[Dim]) -> usize {
    let mut ended_lists = 0;
    for (index, size) in position.iter_mut().zip(shape).rev() {
        *index += 1;
        if *index < size.unwrap_or(1) {
            break;
        }
        *index = 0;
        ended_lists += 1;
    }
    ended_lists
}

impl Printer<'_> {
    /// Writes elements in nested brackets. No size may be zero.
    fn nested_lists(
        &mut self,
        shape: &[Dim],
        mut write_element: impl FnMut(&mut Printer<'_>),
    ) -> &mut Self {
        let rank = shape.len();
        let mut position = vec![0; rank];
        self.out.extend(std::iter::repeat_n(b'[', rank));
        loop {
            write_element(self);
            let ended_lists = step(&mut position, shape);
            self.out.extend(std::iter::repeat_n(b']', ended_lists));
            if ended_lists == rank {
                return self;
            }
            self.text(", ");
            self.out.extend(std::iter::repeat_n(b'[', ended_lists));
        }
    }

    /// Whether `kind` lists more elements than the options allow.
    pub(super) fn elides(&self, kind: AttrKind<'_>) -> bool {
        let Some(limit) = self.max_elements else { return false };
        match kind {
            AttrKind::Dense { values, .. } => !values.is_splat() && values.len() > limit,
            AttrKind::DenseStrings { values, .. } => values.len() as u64 > limit.max(1),
            AttrKind::Sparse { indices, values, .. } => {
                self.elides(indices.kind(self.ctx)) || self.elides(values.kind(self.ctx))
            }
            _ => false,
        }
    }

    /// Writes what is between the angle brackets of dense elements.
    pub(super) fn dense(&mut self, kind: AttrKind<'_>) -> &mut Self {
        match kind {
            AttrKind::Dense { ty, values } => self.dense_numbers(ty, values),
            AttrKind::DenseStrings { ty, values } => self.dense_strings(ty, values),
            _ => self,
        }
    }

    fn dense_numbers(&mut self, ty: Type, values: Elements<'_>) -> &mut Self {
        let values = values.unused_splat().unwrap_or(values);
        if values.is_empty() {
            return self;
        }
        let is_long = values.len() > MAX_LISTED && !values.is_splat();
        let is_wide = values.layout.scalar.width() > MAX_LISTED_WIDTH;
        if !is_long && !is_wide {
            let shape =
                if values.is_splat() { SPLAT } else { ty.shape(self.ctx).unwrap_or_default() };
            return self.nested_lists(shape, element_writer(values));
        }

        self.text("\"0x");
        if values.layout.is_bit() {
            self.hex(&pack_bits(values.as_bytes()));
        } else {
            self.hex(values.as_bytes());
        }
        self.text("\"")
    }

    fn dense_strings(&mut self, ty: Type, values: &[Ident]) -> &mut Self {
        let ctx = self.ctx;
        let shape = match values.len() {
            0 => return self,
            1 => SPLAT,
            _ => ty.shape(ctx).unwrap_or_default(),
        };
        let mut rest = values.iter();
        self.nested_lists(shape, |p| {
            if let Some(value) = rest.next() {
                p.string(value.as_bytes(ctx));
            }
        })
    }

    /// Writes what is between the angle brackets of sparse elements.
    pub(super) fn sparse(&mut self, indices: Attr, values: Attr) -> &mut Self {
        let ctx = self.ctx;
        let AttrKind::Dense { ty, values: numbers } = indices.kind(ctx) else { return self };
        match ty.shape(ctx).unwrap_or_default() {
            [Some(0), ..] => return self,
            // The indices into a type of rank 0.
            &[Some(count), Some(0)] => {
                self.text("[");
                self.list(0..count, |p, _| {
                    p.text("[]");
                });
                self.text("]")
            }
            // A bare number reads back as one index, so use the splat form only if there is one
            // index.
            [Some(1), ..] if numbers.is_splat() => {
                self.nested_lists(SPLAT, element_writer(numbers))
            }
            shape => self.nested_lists(shape, element_writer(numbers)),
        };
        self.text(", ").dense(values.kind(ctx))
    }

    pub(super) fn dense_array(&mut self, values: Elements<'_>) -> &mut Self {
        let mut write_element = element_writer(values);
        self.text("array<").ty(values.element_type());
        if !values.is_empty() {
            self.text(": ").list(0..values.len(), |p, _| write_element(p));
        }
        self.text(">")
    }
}
