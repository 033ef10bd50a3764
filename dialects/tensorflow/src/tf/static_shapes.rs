//! The checks that kernels make of their operands, made on static shapes and constants.

use regionir::prelude::*;

use super::speculation::broadcast;

/// The highest rank that all the kernels below support.
const MAX_RANK: usize = 5;

/// Whether `value` is a constant of integers, and `accept` accepts each.
pub(super) fn all_integers(ir: &Ir, value: Value, accept: impl Fn(i64) -> bool) -> bool {
    let Some(elements) = value.constant(ir).and_then(|it| it.as_elements(ir)) else { return false };
    let distinct = if elements.is_splat() { 1 } else { usize::MAX };
    elements.ints().is_some_and(|all| all.take(distinct).all(|it| it.to().is_some_and(&accept)))
}

/// Whether all the operands of `op` have one static shape.
pub(super) fn are_equal(ir: &Ir, op: Op) -> bool {
    Operands::of(ir, op).is_some_and(|operands| operands.are_equal())
}

/// Whether the reduction `op` has constant axes, which are different and in range.
pub(super) fn can_reduce(ir: &Ir, op: Op, name: &str) -> bool {
    let check = || {
        let operands = Operands::of(ir, op)?;
        let [input, axes] = &operands.shapes[..] else { return None };
        // The mean of no integers divides by zero.
        let is_defined = name != "tf.Mean" || !input.contains(&0);
        Some(is_defined && axes.len() < 2 && are_axes(&operands.integers(1)?, input.len()))
    };
    check() == Some(true)
}

/// Whether the operands of `op` pass the checks of the kernel `name`.
pub(super) fn fit(ir: &Ir, op: Op, name: &str) -> bool {
    Operands::of(ir, op).and_then(|operands| operands.fit(name)) == Some(true)
}

/// The position that `index` names among `count`. A negative one counts from the end.
fn position(index: i64, count: usize) -> Option<usize> {
    let from_start = if index < 0 { index + i64::try_from(count).ok()? } else { index };
    usize::try_from(from_start).ok().filter(|&position| position < count)
}

fn are_axes(axes: &[i64], rank: usize) -> bool {
    let mut seen = HandleSet::new();
    axes.iter().all(|&axis| position(axis, rank).is_some_and(|axis| seen.insert(axis)))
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
        let elements = constant.as_elements(self.ir).filter(|it| it.len() <= MAX_RANK as u64)?;
        elements.ints()?.map(|it| it.to()).collect()
    }

    fn vector(&self, index: usize) -> Option<Vec<i64>> {
        self.integers(index).filter(|_| self.shapes[index].len() == 1)
    }

    fn scalar(&self, index: usize) -> Option<i64> {
        self.integers(index).filter(|_| self.shapes[index].is_empty())?.first().copied()
    }

    /// An integer attribute, which is 0 if it is absent.
    fn number(&self, name: &str) -> Option<i64> {
        self.op.attr(self.ir, name).map_or(Some(0), |attr| attr.as_int(self.ir)?.to())
    }

    fn flag(&self, name: &str) -> bool {
        self.op.attr(self.ir, name).and_then(|attr| attr.as_bool(self.ir)) == Some(true)
    }

    fn fit(&self, name: &str) -> Option<bool> {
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
                order.len() == rank && order.iter().all(|&it| it >= 0) && are_axes(&order, rank)
            }
            "tf.Unpack" => {
                let size = input[position(self.number("axis")?, rank)?];
                usize::try_from(size) == Ok(self.op.results(self.ir).len())
            }
            _ => false,
        })
    }

    /// The two flags say whether each operand is transposed first.
    fn can_multiply(&self, left_flag: &str, right_flag: &str) -> Option<bool> {
        let [left, right] = &self.shapes[..] else { return None };
        let (left_batch, left) = left.split_last_chunk::<2>()?;
        let (right_batch, right) = right.split_last_chunk::<2>()?;
        let dims = |batch: &[i64]| batch.iter().copied().map(Some).collect::<Vec<_>>();
        broadcast(&dims(left_batch), &dims(right_batch))?;
        Some(left[usize::from(!self.flag(left_flag))] == right[usize::from(self.flag(right_flag))])
    }

    fn can_concatenate(&self) -> Option<bool> {
        let (_, parts) = self.shapes.split_last()?;
        let first = parts.first()?;
        let axis = position(self.scalar(parts.len())?, first.len())?;
        let fits = |part: &Vec<i64>| {
            part.len() == first.len()
                && (0..first.len()).all(|other| other == axis || part[other] == first[other])
        };
        Some(parts.iter().all(fits))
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

    /// A range is clamped to its axis, but a single index must lie within it.
    fn can_stride(&self) -> Option<bool> {
        let input = &self.shapes[0];
        let starts = self.vector(1)?;
        let ends = self.vector(2)?;
        let strides = self.vector(3)?;
        let singles = self.number("shrink_axis_mask")?;
        let is_within = |axis: usize| match singles >> axis & 1 {
            0 => strides[axis] != 0,
            _ => strides[axis] > 0 && position(starts[axis], input[axis] as usize).is_some(),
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
