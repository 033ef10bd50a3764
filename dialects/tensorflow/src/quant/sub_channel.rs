//! The quantized type with a scale for each block of a tensor.

use regionir::FloatFormat;
use regionir::prelude::*;

use super::encoding::{Encoding, parse_scale, print_scale, require};

/// Like a [`UniformType`](super::UniformType), with a scale for each block of a tensor.
///
/// ```mlir
/// !quant.uniform<i8:f32:{0:2, 1:2}, {{0.5}, {0.25:3}}>
/// ```
#[derive(DialectType, Clone, Debug, PartialEq)]
#[dialect_type("quant.uniform", custom_syntax, verify = Self::check)]
pub(super) struct SubChannelType {
    storage: Type,
    is_signed: bool,
    min: i64,
    max: i64,
    expressed: Type,
    /// The dimensions that are divided into blocks, and the size of a block in each.
    axes: Vec<i32>,
    block_sizes: Vec<i64>,
    /// The shape of the scales and zero points, which are in row-major order.
    shape: Vec<i64>,
    scales: Vec<f64>,
    zero_points: Vec<i64>,
}

impl SubChannelType {
    fn encoding(&self) -> Encoding {
        let &Self { storage, is_signed, min, max, expressed, .. } = self;
        Encoding { storage, is_signed, min, max, expressed }
    }

    fn check(&self, ctx: &Context) -> Result<()> {
        self.encoding().check(ctx, &self.scales, &self.zero_points)?;
        let format = self.expressed.float_format(ctx).unwrap_or(FloatFormat::F64);
        let range = format.smallest().to_f64()..=format.largest().to_f64();
        let are_in_range = self.scales.iter().all(|scale| range.contains(scale));
        require(are_in_range, "have scales in the range of its float")?;
        require(self.axes.iter().all(|&axis| axis >= 0), "not have a negative axis")?;
        require(self.block_sizes.iter().all(|&size| size > 0), "have positive block sizes")
    }

    /// Whether the type that follows has this syntax, rather than that of a `UniformType`.
    pub(super) fn is_next(p: &mut Parser<'_>) -> bool {
        if Encoding::parse_storage(p).is_err() {
            return false;
        }
        // The float type is a keyword or an alias, so it is skipped rather than parsed. Parsing it
        // here and again later would take exponential time on nested types.
        p.eat("!");
        p.keyword().is_ok() && p.eat(":") && p.is_next("{")
    }

    fn parse(p: &mut Parser<'_>) -> Result<Self> {
        let Encoding { storage, is_signed, min, max, expressed } = Encoding::parse(p)?;
        p.expect(":")?;
        let blocks = p.list("{", "}", |p| {
            let axis: i32 = p.integer()?;
            p.expect(":")?;
            Ok((axis, p.integer::<i64>()?))
        })?;
        let (axes, block_sizes) = blocks.into_iter().unzip();
        p.expect(",")?;
        let mut pairs = Vec::new();
        let shape = parse_nested_scales(p, &mut pairs)?;
        let (scales, zero_points) = pairs.into_iter().unzip();
        p.expect(">")?;
        Ok(Self {
            storage,
            is_signed,
            min,
            max,
            expressed,
            axes,
            block_sizes,
            shape,
            scales,
            zero_points,
        })
    }

    fn print(&self, p: &mut Printer<'_>) {
        self.encoding().print(p);
        p.text(":{").list(self.axes.iter().zip(&self.block_sizes), |p, (axis, size)| {
            p.display(format_args!("{axis}:{size}"));
        });
        p.text("}, ");
        // The number of scales in a list of each depth.
        let mut spans = Vec::new();
        let mut span = 1;
        for &size in self.shape.iter().rev() {
            span *= size as usize;
            spans.push(span);
        }
        let lists_ending_at =
            |index: usize| spans.iter().take_while(|&&span| index.is_multiple_of(span)).count();
        p.list(
            self.scales.iter().zip(&self.zero_points).enumerate(),
            |p, (index, (&scale, &zero_point))| {
                p.text(&"{".repeat(lists_ending_at(index)));
                print_scale(p, scale, zero_point);
                p.text(&"}".repeat(lists_ending_at(index + 1)));
            },
        );
        p.text(">");
    }
}

/// Reads scales and zero points in nested braces into `pairs`, and returns their shape.
fn parse_nested_scales(p: &mut Parser<'_>, pairs: &mut Vec<(f64, i64)>) -> Result<Vec<i64>> {
    let mut rank = 0;
    while p.eat("{") {
        rank += 1;
    }
    if rank == 0 {
        return Err(p.expected("'{'"));
    }
    // A size is zero until the first list of its depth ends.
    let mut shape = vec![0; rank];
    // How many items the open list of each depth has so far.
    let mut lengths = vec![0; rank];
    loop {
        pairs.push(parse_scale(p)?);
        let mut depth = rank;
        loop {
            lengths[depth - 1] += 1;
            if p.eat(",") {
                break;
            }
            let end = p.mark();
            p.expect("}")?;
            depth -= 1;
            let length = std::mem::take(&mut lengths[depth]);
            if shape[depth] != 0 && shape[depth] != length {
                return Err(p.error_at(end, "the lists of these scales differ in length"));
            }
            shape[depth] = length;
            if depth == 0 {
                return Ok(shape);
            }
        }
        // Each list that has just ended is followed by a new one.
        for _ in depth..rank {
            p.expect("{")?;
        }
    }
}
