//! The run-time checks of kernels, evaluated at compile time on static shapes and constants.

use regionir::Dim;
use regionir::prelude::*;

/// The highest rank that all the kernels below support.
const MAX_RANK: usize = 5;

/// Whether `value` is a constant of integers, and `accept` accepts each.
pub(super) fn all_integers(ir: &Ir, value: Value, accept: impl Fn(i64) -> bool) -> bool {
    let Some(elements) = value.constant(ir).and_then(|constant| constant.as_elements(ir)) else {
        return false;
    };
    let distinct = if elements.is_splat() { 1 } else { usize::MAX };
    let Some(ints) = elements.ints() else { return false };
    ints.take(distinct).all(|int| int.to().is_some_and(&accept))
}

/// The shape to which two shapes are sure to broadcast.
pub(super) fn broadcast(left: &[Dim], right: &[Dim]) -> Option<Vec<Dim>> {
    let (long, short) = if left.len() < right.len() { (right, left) } else { (left, right) };
    let mut whole = long.to_vec();
    for (size, &other) in whole.iter_mut().rev().zip(short.iter().rev()) {
        if *size == Some(1) {
            *size = other;
        } else if other != Some(1) && (other.is_none() || other != *size) {
            return None;
        }
    }
    Some(whole)
}

/// Whether all the operands of `op` have one static shape.
pub(super) fn are_equal(ir: &Ir, op: Op) -> bool {
    Operands::of(ir, op).is_some_and(|operands| operands.are_equal())
}

/// Whether the reduction `op` has constant axes, which are different and in range.
pub(super) fn can_reduce(ir: &Ir, op: Op, name: &str) -> bool {
    let Some(operands) = Operands::of(ir, op) else { return false };
    let [input, axes_shape] = &operands.shapes[..] else { return false };
    let Some(axes) = operands.integers(1) else { return false };
    // The mean of no integers divides by zero.
    let is_defined = name != "tf.Mean" || !input.contains(&0);
    is_defined && axes_shape.len() < 2 && are_axes(&axes, input.len())
}

/// Whether the operands of `op` pass the checks of the kernel `name`.
pub(super) fn pass_checks(ir: &Ir, op: Op, name: &str) -> bool {
    Operands::of(ir, op).and_then(|operands| operands.pass_checks(name)) == Some(true)
}

/// The position that `index` names among `count`. A negative one counts from the end.
fn position(index: i64, count: usize) -> Option<usize> {
    let from_start = if index < 0 { index + i64::try_from(count).ok()? } else { index };
    usize::try_from(from_start).ok().filter(|&position| position < count)
}

/// Whether `axes` are different, and within `rank`.
fn are_axes(axes: &[i64], rank: usize) -> bool {
    let positions: HandleSet<usize> =
        axes.iter().filter_map(|&axis| position(axis, rank)).collect();
    positions.len() == axes.len()
}

/// The operands of an op, which all have static shapes. A check gives `None` if it cannot tell.
struct Operands<'a> {
    ir: &'a Ir,
    op: Op,
    shapes: Vec<Vec<i64>>,
}

impl<'a> Operands<'a> {
    fn of(ir: &'a Ir, op: Op) -> Option<Self> {
        let sizes = |ty: Type| {
            let shape = ty.shape(ir).filter(|shape| shape.len() <= MAX_RANK)?;
            shape.iter().copied().collect()
        };
        Some(Self { ir, op, shapes: op.operand_types(ir).map(sizes).collect::<Option<_>>()? })
    }

    fn are_equal(&self) -> bool {
        self.shapes.windows(2).all(|pair| pair[0] == pair[1])
    }

    /// The elements of a constant operand that has at most one for each axis.
    fn integers(&self, index: usize) -> Option<Vec<i64>> {
        let constant = self.op.operands(self.ir).get(index)?.constant(self.ir)?;
        let elements =
            constant.as_elements(self.ir).filter(|elements| elements.len() <= MAX_RANK as u64)?;
        elements.ints()?.map(|int| int.to()).collect()
    }

    /// The elements of a constant operand of rank 1.
    fn vector(&self, index: usize) -> Option<Vec<i64>> {
        if self.shapes.get(index)?.len() == 1 { self.integers(index) } else { None }
    }

    /// The element of a constant operand of rank 0.
    fn scalar(&self, index: usize) -> Option<i64> {
        if !self.shapes.get(index)?.is_empty() {
            return None;
        }
        self.integers(index)?.first().copied()
    }

    /// An integer attribute, which is 0 if it is absent.
    fn number(&self, name: &str) -> Option<i64> {
        self.op.attr(self.ir, name).map_or(Some(0), |attr| attr.as_int(self.ir)?.to())
    }

    fn flag(&self, name: &str) -> bool {
        self.op.attr(self.ir, name).and_then(|attr| attr.as_bool(self.ir)) == Some(true)
    }

    fn pass_checks(&self, name: &str) -> Option<bool> {
        let input = self.shapes.first()?;
        let rank = input.len();
        Some(match name {
            "tf.BatchMatMulV2" => self.can_multiply("adj_x", "adj_y")?,
            "tf.BiasAdd" => {
                let format = self.op.attr(self.ir, "data_format");
                let is_last = format.is_none_or(|format| format.as_str(self.ir) == Some("NHWC"));
                is_last && rank >= 2 && self.shapes.get(1)?[..] == input[rank - 1..]
            }
            "tf.BroadcastTo" => {
                let target = self.vector(1)?;
                let mut pairs = input.iter().rev().zip(target.iter().rev());
                rank <= target.len()
                    && target.iter().all(|&size| size >= 0)
                    && pairs.all(|(&from, &to)| from == to || from == 1)
            }
            "tf.ConcatV2" => self.can_concatenate()?,
            "tf.ExpandDims" => position(self.scalar(1)?, rank + 1).is_some(),
            "tf.Fill" => {
                self.vector(0)?.iter().all(|&size| size >= 0) && self.shapes.get(1)?.is_empty()
            }
            "tf.GatherV2" => {
                let size = input[position(self.scalar(2)?, rank)?];
                let indices = self.op.operand_at(self.ir, 1);
                self.number("batch_dims")? == 0
                    && all_integers(self.ir, indices, |index| (0..size).contains(&index))
            }
            "tf.L2Loss" | "tf.ToBool" => true,
            "tf.LogSoftmax" | "tf.Softmax" => rank >= 1,
            "tf.MatMul" => {
                self.shapes.iter().all(|shape| shape.len() == 2)
                    && self.can_multiply("transpose_a", "transpose_b")?
            }
            "tf.Pack" => self.are_equal() && position(self.number("axis")?, rank + 1).is_some(),
            "tf.Reshape" => self.can_reshape()?,
            "tf.Slice" => self.can_slice()?,
            "tf.Squeeze" => {
                let axes = self.op.attr(self.ir, "squeeze_dims");
                let axes = axes.map_or(Some(&[][..]), |axes| axes.as_array(self.ir))?;
                let size = |axis: &Attr| Some(input[position(axis.as_int(self.ir)?.to()?, rank)?]);
                axes.iter().all(|axis| size(axis) == Some(1))
            }
            "tf.StridedSlice" => self.can_stride()?,
            "tf.Tile" => {
                let multiples = self.vector(1)?;
                multiples.len() == rank && multiples.iter().all(|&count| count >= 0)
            }
            "tf.Transpose" => {
                let order = self.vector(1)?;
                order.len() == rank && order.iter().all(|&axis| axis >= 0) && are_axes(&order, rank)
            }
            "tf.Unpack" => {
                let size = input[position(self.number("axis")?, rank)?];
                usize::try_from(size) == Ok(self.op.results(self.ir).len())
            }
            _ => false,
        })
    }

    /// Whether the operands have the shapes for a matrix product. The two flags are the attributes
    /// that say whether each is transposed first.
    fn can_multiply(&self, left_flag: &str, right_flag: &str) -> Option<bool> {
        let [left, right] = &self.shapes[..] else { return None };
        let (left_batch, &[left_rows, left_columns]) = left.split_last_chunk()?;
        let (right_batch, &[right_rows, right_columns]) = right.split_last_chunk()?;
        let dims = |batch: &[i64]| batch.iter().copied().map(Some).collect::<Vec<_>>();
        let batch = broadcast(&dims(left_batch), &dims(right_batch));
        let left_inner = if self.flag(left_flag) { left_rows } else { left_columns };
        let right_inner = if self.flag(right_flag) { right_columns } else { right_rows };
        Some(batch.is_some() && left_inner == right_inner)
    }

    fn can_concatenate(&self) -> Option<bool> {
        let (_, parts) = self.shapes.split_last()?;
        let first = parts.first()?;
        let axis = position(self.scalar(parts.len())?, first.len())?;
        let agrees = |part: &Vec<i64>| {
            part.len() == first.len()
                && (0..first.len()).all(|other| other == axis || part[other] == first[other])
        };
        Some(parts.iter().all(agrees))
    }

    fn can_reshape(&self) -> Option<bool> {
        let count = self.op.operand_at(self.ir, 0).ty(self.ir).element_count(self.ir)?;
        let (inferred, given): (Vec<i64>, Vec<i64>) =
            self.vector(1)?.into_iter().partition(|&size| size == -1);
        let product = given
            .into_iter()
            .try_fold(1_u64, |product, size| product.checked_mul(size.try_into().ok()?))?;
        Some(match inferred.len() {
            0 => product == count,
            1 => count.checked_rem(product) == Some(0),
            _ => false,
        })
    }

    fn can_slice(&self) -> Option<bool> {
        let input = &self.shapes[0];
        let starts = self.vector(1)?;
        let sizes = self.vector(2)?;
        let is_within = |axis: usize| {
            (0..=input[axis]).contains(&starts[axis])
                && (-1..=input[axis] - starts[axis]).contains(&sizes[axis])
        };
        let rank = input.len();
        Some(starts.len() == rank && sizes.len() == rank && (0..rank).all(is_within))
    }

    /// A range is clamped to its axis, but a single index must be within it.
    fn can_stride(&self) -> Option<bool> {
        let input = &self.shapes[0];
        let starts = self.vector(1)?;
        let ends = self.vector(2)?;
        let strides = self.vector(3)?;
        let shrink_mask = self.number("shrink_axis_mask")?;
        let is_within = |axis: usize| {
            let is_single_index = shrink_mask & (1 << axis) != 0;
            if is_single_index {
                strides[axis] > 0 && position(starts[axis], input[axis] as usize).is_some()
            } else {
                strides[axis] != 0
            }
        };
        let count = starts.len();
        Some(
            self.number("ellipsis_mask")? == 0
                && self.number("new_axis_mask")? == 0
                && (1..=input.len()).contains(&count)
                && ends.len() == count
                && strides.len() == count
                && (0..count).all(is_within),
        )
    }
}
