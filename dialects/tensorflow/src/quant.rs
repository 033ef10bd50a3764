//! Quantized element types.

use regionir::prelude::*;
use regionir::{Float, FloatFormat};

/// The `quant` dialect. Its ops, and types other than [`UniformType`], are kept as they are read.
pub fn dialect() -> Dialect {
    Dialect::new("quant").ty::<UniformType>().undeclared_types().undeclared_ops(|_| Traits::NONE)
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
    /// The range of the storage type, if that is an integer of at most 32 bits.
    fn full_range(&self, ctx: &Context) -> Option<(i64, i64)> {
        let count = 1 << self.storage.int_width(ctx).filter(|width| (1..=32).contains(width))?;
        Some(if self.is_signed { (-count / 2, count / 2 - 1) } else { (0, count - 1) })
    }

    fn check(&self, ctx: &Context) -> Result<()> {
        let is_within = |(min, max)| min <= self.min && self.min < self.max && self.max <= max;
        let format = self.expressed.float_format(ctx).unwrap_or(FloatFormat::F64);
        let is_scale = |&scale: &f64| {
            let held = Float::from_f64(format, scale).to_f64();
            held > 0.0 && held.is_finite()
        };
        let count = self.scales.len();
        let problem = match self.full_range(ctx) {
            None => "be stored in an integer of 1 to 32 bits",
            Some(range) if !is_within(range) => "have a range that fits its storage type",
            _ if !AnyFloat::accepts(ctx, self.expressed) => "express a float",
            _ if self.axis.is_some_and(|axis| axis < 0) => "not have a negative axis",
            _ if count == 0 || count > 1 && self.axis.is_none() => {
                "have a scale, or several along an axis"
            }
            _ if count != self.zero_points.len() => "have a zero point for each scale",
            _ if !self.scales.iter().all(is_scale) => {
                "have positive scales that its float can hold"
            }
            _ => return Ok(()),
        };
        Err(Diagnostic::new(format_args!("a quantized type must {problem}")))
    }

    fn parse(p: &mut Parser<'_>) -> Result<Self> {
        p.expect("<")?;
        let (ctx, start, word) = (p.context(), p.mark(), p.keyword()?);
        let digits = ["i", "si", "ui", "u"].into_iter().find_map(|it| word.strip_prefix(it));
        let width = digits.and_then(|it| it.parse().ok()).filter(|it| (1..=32).contains(it));
        let width =
            width.ok_or_else(|| p.error_at(start, "expected a storage type, such as i8"))?;
        let (storage, is_signed) = (ctx.int_type(width), !word.starts_with('u'));
        let (scales, zero_points) = Default::default();
        let mut ty = Self {
            storage,
            is_signed,
            min: 0,
            max: 0,
            expressed: storage,
            axis: None,
            scales,
            zero_points,
        };
        (ty.min, ty.max) = ty.full_range(ctx).unwrap_or_default();
        if p.eat("<") {
            ty.min = p.integer()?;
            p.expect(":")?;
            ty.max = p.integer()?;
            p.expect(">")?;
        }
        p.expect(":")?;
        ty.expressed = p.ty()?;
        ty.axis = if p.eat(":") { Some(p.integer()?) } else { None };
        p.expect(",")?;
        let pair = |p: &mut Parser<'_>| {
            let scale = p.float(FloatFormat::F64)?.to_f64();
            Ok((scale, if p.eat(":") { p.integer::<i64>()? } else { 0 }))
        };
        let pairs = if ty.axis.is_some() { p.list("{", "}", pair)? } else { vec![pair(p)?] };
        (ty.scales, ty.zero_points) = pairs.into_iter().unzip();
        p.expect(">")?;
        Ok(ty)
    }

    fn print(&self, p: &mut Printer<'_>) {
        let ctx = p.context();
        p.text(if self.is_signed { "<i" } else { "<u" });
        p.display(self.storage.int_width(ctx).unwrap_or(0));
        if self.full_range(ctx) != Some((self.min, self.max)) {
            p.display(format_args!("<{}:{}>", self.min, self.max));
        }
        p.text(":").ty(self.expressed);
        match self.axis {
            Some(axis) => p.display(format_args!(":{axis}, {{")),
            None => p.text(", "),
        };
        p.separated(",", self.scales.iter().zip(&self.zero_points), |p, (&scale, &zero)| {
            p.display(Float::from_f64(FloatFormat::F64, scale));
            if zero != 0 {
                p.text(":").display(zero);
            }
        });
        p.text(if self.axis.is_some() { "}>" } else { ">" });
    }
}
