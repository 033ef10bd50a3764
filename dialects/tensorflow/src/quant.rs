//! Quantized element types.

use regionir::prelude::*;
use regionir::{Float, FloatFormat};

/// The `quant` dialect. Its ops, and types other than `!quant.uniform`, are kept as they are read.
///
/// A `!quant.uniform` is a [`UniformType`], unless it has scales for blocks of several dimensions.
/// That kind is read, checked and written, but no pass looks into it.
pub fn dialect() -> Dialect {
    Dialect::new("quant")
        .ty::<UniformType>()
        .overloaded_ty::<SubChannelType>(SubChannelType::is_next)
        .undeclared_types()
        .undeclared_ops(|_| Traits::NONE)
}

/// An integer `q` that stands for the real number `(q - zero_point) * scale`.
///
/// ```mlir
/// !quant.uniform<i8<-127:127>:f32, 0.5:3>
/// !quant.uniform<u8:f32:1, {0.5:3, 0.25}>
/// ```
///
/// ```
/// use regionir_tensorflow::quant::UniformType;
///
/// let ctx = regionir::Context::new(regionir_tensorflow::dialects());
/// let ty: UniformType = ctx.parse_type("!quant.uniform<u8:f32, 0.5:3>")?.downcast(&ctx).unwrap();
/// assert_eq!((ty.max, ty.scales[0], ty.zero_points[0]), (255, 0.5, 3));
/// # Ok::<(), regionir::Diagnostic>(())
/// ```
#[doc(alias = "UniformQuantizedType", alias = "UniformQuantizedPerAxisType")]
#[derive(DialectType, Clone, Debug, PartialEq)]
#[dialect_type("quant.uniform", custom_syntax, verify = Self::check)]
pub struct UniformType {
    /// The signless integer type that holds it.
    pub storage: Type,
    /// Whether that is read as signed.
    pub is_signed: bool,
    /// The least integer.
    pub min: i64,
    /// The greatest integer.
    pub max: i64,
    /// The float type that it stands for.
    pub expressed: Type,
    /// The dimension along which the scale varies, if it does.
    pub axis: Option<i32>,
    /// One scale, or one for each index along the axis.
    pub scales: Vec<f64>,
    /// A zero point for each scale.
    pub zero_points: Vec<i64>,
}

impl UniformType {
    fn numbers(&self) -> Numbers {
        let &Self { storage, is_signed, min, max, expressed, .. } = self;
        Numbers { storage, is_signed, min, max, expressed }
    }

    fn check(&self, ctx: &Context) -> Result<()> {
        self.numbers().check(ctx, &self.scales, &self.zero_points)?;
        require(self.axis.is_none_or(|axis| axis >= 0), "not have a negative axis")?;
        let count = self.scales.len();
        require(
            count == 1 || count > 1 && self.axis.is_some(),
            "have a scale, or several along an axis",
        )
    }

    fn parse(p: &mut Parser<'_>) -> Result<Self> {
        let Numbers { storage, is_signed, min, max, expressed } = Numbers::parse(p)?;
        let axis = if p.eat(":") { Some(p.integer()?) } else { None };
        p.expect(",")?;
        let pairs =
            if axis.is_some() { p.list("{", "}", parse_scale)? } else { vec![parse_scale(p)?] };
        let (scales, zero_points) = pairs.into_iter().unzip();
        p.expect(">")?;
        Ok(Self { storage, is_signed, min, max, expressed, axis, scales, zero_points })
    }

    fn print(&self, p: &mut Printer<'_>) {
        self.numbers().print(p);
        match self.axis {
            Some(axis) => p.display(format_args!(":{axis}, {{")),
            None => p.text(", "),
        };
        p.separated(",", self.scales.iter().zip(&self.zero_points), |p, (&scale, &zero_point)| {
            print_scale(p, scale, zero_point)
        });
        p.text(if self.axis.is_some() { "}>" } else { ">" });
    }
}

/// Like a [`UniformType`], with a scale for each block of a tensor.
///
/// ```mlir
/// !quant.uniform<i8:f32:{0:2, 1:2}, {{0.5}, {0.25:3}}>
/// ```
#[derive(DialectType, Clone, Debug, PartialEq)]
#[dialect_type("quant.uniform", custom_syntax, verify = Self::check)]
struct SubChannelType {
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
    fn numbers(&self) -> Numbers {
        let &Self { storage, is_signed, min, max, expressed, .. } = self;
        Numbers { storage, is_signed, min, max, expressed }
    }

    fn check(&self, ctx: &Context) -> Result<()> {
        self.numbers().check(ctx, &self.scales, &self.zero_points)?;
        let format = self.expressed.float_format(ctx).unwrap_or(FloatFormat::F64);
        let range = format.smallest().to_f64()..=format.largest().to_f64();
        let are_in_range = self.scales.iter().all(|scale| range.contains(scale));
        require(are_in_range, "have scales in the range of its float")?;
        require(self.axes.iter().all(|&axis| axis >= 0), "not have a negative axis")?;
        require(self.block_sizes.iter().all(|&size| size > 0), "have positive block sizes")
    }

    fn is_next(p: &mut Parser<'_>) -> bool {
        if Numbers::parse_storage(p).is_err() {
            return false;
        }
        // A float is a keyword or an alias. Reading any type twice would double at each level.
        p.eat("!");
        p.keyword().is_ok() && p.eat(":") && p.is_next("{")
    }

    fn parse(p: &mut Parser<'_>) -> Result<Self> {
        let Numbers { storage, is_signed, min, max, expressed } = Numbers::parse(p)?;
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
        self.numbers().print(p);
        p.text(":{").list(self.axes.iter().zip(&self.block_sizes), |p, (axis, size)| {
            p.display(format_args!("{axis}:{size}"));
        });
        p.text("}, ");
        // The number of scales in a list of each depth.
        let spans = self.shape.iter().rev().scan(1, |span, &size| {
            *span *= size as usize;
            Some(*span)
        });
        let spans: Vec<usize> = spans.collect();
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

/// Reads scales in nested braces into `pairs`, and returns their shape.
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
        (depth..rank).try_for_each(|_| p.expect("{"))?;
    }
}

/// Reads a scale, and its zero point unless that is zero.
fn parse_scale(p: &mut Parser<'_>) -> Result<(f64, i64)> {
    let scale = p.float(FloatFormat::F64)?.to_f64();
    Ok((scale, if p.eat(":") { p.integer()? } else { 0 }))
}

fn print_scale(p: &mut Printer<'_>, scale: f64, zero_point: i64) {
    p.display(Float::from_f64(FloatFormat::F64, scale));
    if zero_point != 0 {
        p.text(":").display(zero_point);
    }
}

fn require(holds: bool, duty: &str) -> Result<()> {
    if holds { Ok(()) } else { Err(Diagnostic::new(format_args!("a quantized type must {duty}"))) }
}

/// The integers that a quantized type stores, and the floats that they stand for.
struct Numbers {
    storage: Type,
    is_signed: bool,
    min: i64,
    max: i64,
    expressed: Type,
}

impl Numbers {
    /// The range of the storage type, if that is an integer of at most 32 bits.
    fn full_range(&self, ctx: &Context) -> Option<(i64, i64)> {
        let count = 1 << self.storage.int_width(ctx).filter(|width| (1..=32).contains(width))?;
        Some(if self.is_signed { (-count / 2, count / 2 - 1) } else { (0, count - 1) })
    }

    fn check(&self, ctx: &Context, scales: &[f64], zero_points: &[i64]) -> Result<()> {
        let range = self.full_range(ctx);
        require(range.is_some(), "be stored in an integer of 1 to 32 bits")?;
        let is_within = |(min, max)| min <= self.min && self.min < self.max && self.max <= max;
        require(range.is_some_and(is_within), "have a range that fits its storage type")?;
        let format = self.expressed.float_format(ctx);
        require(format.is_some(), "express a float")?;
        require(scales.len() == zero_points.len(), "have a zero point for each scale")?;
        let is_scale = |&scale: &f64| {
            let held = Float::from_f64(format.unwrap_or(FloatFormat::F64), scale).to_f64();
            held > 0.0 && held.is_finite()
        };
        require(scales.iter().all(is_scale), "have positive scales that its float can hold")
    }

    /// Reads `<i8<-127:127>:f32`.
    fn parse(p: &mut Parser<'_>) -> Result<Self> {
        let numbers = Self::parse_storage(p)?;
        Ok(Self { expressed: p.ty()?, ..numbers })
    }

    /// Reads up to the expressed type, which it leaves unset.
    fn parse_storage(p: &mut Parser<'_>) -> Result<Self> {
        p.expect("<")?;
        let ctx = p.context();
        let start = p.mark();
        let word = p.keyword()?;
        let digits = ["i", "si", "ui", "u"].into_iter().find_map(|it| word.strip_prefix(it));
        let width = digits.and_then(|it| it.parse().ok()).filter(|it| (1..=32).contains(it));
        let width =
            width.ok_or_else(|| p.error_at(start, "expected a storage type, such as i8"))?;
        let storage = ctx.int_type(width);
        let is_signed = !word.starts_with('u');
        let mut numbers = Self { storage, is_signed, min: 0, max: 0, expressed: storage };
        (numbers.min, numbers.max) = numbers.full_range(ctx).unwrap_or_default();
        if p.eat("<") {
            numbers.min = p.integer()?;
            p.expect(":")?;
            numbers.max = p.integer()?;
            p.expect(">")?;
        }
        p.expect(":")?;
        Ok(numbers)
    }

    fn print(&self, p: &mut Printer<'_>) {
        let ctx = p.context();
        p.text(if self.is_signed { "<i" } else { "<u" });
        p.display(self.storage.int_width(ctx).unwrap_or(0));
        if self.full_range(ctx) != Some((self.min, self.max)) {
            p.display(format_args!("<{}:{}>", self.min, self.max));
        }
        p.text(":").ty(self.expressed);
    }
}
