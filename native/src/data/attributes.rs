//! The bytes that an attribute stands for, as a constant of some type.

use regionir::prelude::*;
use regionir_llvm::{PoisonAttr, UndefAttr, ZeroAttr, member_count};

use super::image::Image;
use crate::refusal::{Attempt, invalid, unsupported};
use crate::shapes::{Form, Shapes};

/// The lowest `width` bits of `value`, in whole bytes, the least significant first.
pub(crate) fn int_bytes(value: &Int, width: u32) -> Vec<u8> {
    let mut bytes = value.wrap_unsigned(width).to_le_bytes();
    bytes.resize(width.div_ceil(8) as usize, 0);
    bytes
}

/// Writes `value` as a constant of type `ty`. The bytes at `offset` must be zero.
pub(crate) fn write_attribute(
    ctx: &Context,
    shapes: &mut Shapes,
    image: &mut Image,
    (value, ty): (Attr, Type),
    offset: u64,
) -> Attempt<()> {
    let mut pending = vec![(value, ty, offset)];
    while let Some((value, ty, offset)) = pending.pop() {
        let size = shapes.shape(ctx, ty)?.size;
        if size == 0 {
            continue;
        }
        let mismatch = || invalid(format_args!("its value does not fit '{}'", ty.display(ctx)));
        let mut write_whole = |bytes: &[u8]| {
            if bytes.len() as u64 != size {
                return mismatch();
            }
            image.write(offset, bytes);
            Ok(())
        };
        match value.kind(ctx) {
            AttrKind::String { value, .. } => write_whole(value.as_bytes(ctx))?,
            AttrKind::DenseResource { blob: Some(blob), .. } => {
                write_whole(blob.data.as_bytes(ctx))?;
            }
            AttrKind::Array(items) if member_count(ctx, ty) == Some(items.len() as u64) => {
                for (index, &item) in items.iter().enumerate() {
                    let member = shapes.member(ctx, ty, &[index as i64])?;
                    pending.push((item, member.ty, offset + member.offset));
                }
            }
            AttrKind::Int(_) | AttrKind::Float(_) | AttrKind::Dense { .. } => {
                let Some(grid) = Grid::of(ctx, shapes, ty)? else { return mismatch() };
                if !grid.write(ctx, image, value, offset) {
                    return mismatch();
                }
            }
            AttrKind::Sparse { .. } => return unsupported("sparse constants"),
            _ if value.is::<ZeroAttr>(ctx) => {}
            _ if value.is::<UndefAttr>(ctx) || value.is::<PoisonAttr>(ctx) => {}
            _ => return mismatch(),
        }
    }
    Ok(())
}

/// A scalar or a vector, or nested arrays of them. Each scalar or vector is a *row*.
struct Grid {
    scalar_width: u32,
    scalar_count: u64,
    row_length: u64,
    row_bytes: u64,
}

impl Grid {
    fn of(ctx: &Context, shapes: &mut Shapes, ty: Type) -> Attempt<Option<Self>> {
        let mut row = shapes.shape(ctx, ty)?;
        let scalar_count = row.scalar_count;
        while let Form::Array { element, .. } = row.form {
            row = shapes.shape(ctx, element)?;
        }
        let (Form::Scalar { width } | Form::Vector { lane_width: width, .. }) = row.form else {
            return Ok(None);
        };
        let row_length = row.scalar_count;
        Ok(Some(Self { scalar_width: width, scalar_count, row_length, row_bytes: row.size }))
    }

    /// Writes the numbers of `value`, or its only number everywhere. Returns whether they fit.
    fn write(&self, ctx: &Context, image: &mut Image, value: Attr, offset: u64) -> bool {
        let width = self.scalar_width;
        let float_bits = |float: regionir::Float| {
            (float.format().width() == width).then(|| Int::from(float.to_bits()))
        };
        let mut numbers: Box<dyn Iterator<Item = Option<Int>>> = match value.kind(ctx) {
            AttrKind::Int(int) => Box::new(std::iter::once(Some(int.value()))),
            AttrKind::Float(float) => Box::new(std::iter::once(float_bits(float))),
            AttrKind::Dense { values, .. } => match (values.ints(), values.floats()) {
                (Some(ints), _) => Box::new(ints.map(Some)),
                (_, Some(floats)) => Box::new(floats.map(float_bits)),
                _ => return false,
            },
            _ => return false,
        };
        let mut write_at = |index: u64, bytes: &[u8]| {
            let row = offset + index / self.row_length * self.row_bytes;
            image.write_bits(8 * row + index % self.row_length * u64::from(width), width, bytes);
        };

        let Some(list) = value.as_elements(ctx).filter(|elements| !elements.is_splat()) else {
            let Some(Some(number)) = numbers.next() else { return false };
            if !number.is_zero() {
                let bytes = int_bytes(&number, width);
                (0..self.scalar_count).for_each(|index| write_at(index, &bytes));
            }
            return true;
        };
        if list.len() != self.scalar_count {
            return false;
        }
        let element = list.element_type();
        let stored_width = element.int_width(ctx).or(element.float_format(ctx).map(|f| f.width()));
        let has_no_padding = self.row_length * u64::from(width) == 8 * self.row_bytes;
        if stored_width == Some(width) && width.is_multiple_of(8) && has_no_padding {
            image.write(offset, list.as_bytes());
            return true;
        }
        for (index, number) in (0..).zip(numbers) {
            let Some(number) = number else { return false };
            write_at(index, &int_bytes(&number, width));
        }
        true
    }
}
