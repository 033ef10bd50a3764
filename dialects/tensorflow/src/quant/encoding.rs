//! The parts that all quantized types have: a storage type, a float type, scales and zero points.

use std::ops::RangeInclusive;

use regionir::prelude::*;
use regionir::{Float, FloatFormat};

/// The widths, in bits, that a storage type may have.
const WIDTHS: RangeInclusive<u32> = 1..=32;

/// Reads a scale and an optional zero point, which defaults to zero.
pub(super) fn parse_scale(p: &mut Parser<'_>) -> Result<(f64, i64)> {
    let scale = p.float(FloatFormat::F64)?.to_f64();
    let zero_point = if p.eat(":") { p.integer()? } else { 0 };
    Ok((scale, zero_point))
}

pub(super) fn print_scale(p: &mut Printer<'_>, scale: f64, zero_point: i64) {
    p.display(Float::from_f64(FloatFormat::F64, scale));
    if zero_point != 0 {
        p.text(":").display(zero_point);
    }
}

/// Returns an error that states `rule` if `holds` is false.
pub(super) fn require(holds: bool, rule: &str) -> Result<()> {
    if holds { Ok(()) } else { Err(Diagnostic::new(format_args!("a quantized type must {rule}"))) }
}

/// The integers that a quantized type stores, and the floats that they stand for.
pub(super) struct Encoding {
    pub(super) storage: Type,
    pub(super) is_signed: bool,
    pub(super) min: i64,
    pub(super) max: i64,
    pub(super) expressed: Type,
}

impl Encoding {
    /// The range of the storage type, if that is an integer of at most 32 bits.
    fn full_range(&self, ctx: &Context) -> Option<(i64, i64)> {
        let width = self.storage.int_width(ctx).filter(|width| WIDTHS.contains(width))?;
        let count = 1 << width;
        Some(if self.is_signed { (-count / 2, count / 2 - 1) } else { (0, count - 1) })
    }

    pub(super) fn check(&self, ctx: &Context, scales: &[f64], zero_points: &[i64]) -> Result<()> {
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
    pub(super) fn parse(p: &mut Parser<'_>) -> Result<Self> {
        let encoding = Self::parse_storage(p)?;
        Ok(Self { expressed: p.ty()?, ..encoding })
    }

    /// Reads `<i8<-127:127>:`. The field `expressed` gets a placeholder.
    pub(super) fn parse_storage(p: &mut Parser<'_>) -> Result<Self> {
        p.expect("<")?;
        let ctx = p.context();
        let start = p.mark();
        let word = p.keyword()?;
        let digits =
            ["i", "si", "ui", "u"].into_iter().find_map(|prefix| word.strip_prefix(prefix));
        let width = match digits.map(str::parse) {
            Some(Ok(width)) if WIDTHS.contains(&width) => width,
            _ => return Err(p.error_at(start, "expected a storage type, such as i8")),
        };
        let storage = ctx.int_type(width);
        let is_signed = !word.starts_with('u');
        let mut encoding = Self { storage, is_signed, min: 0, max: 0, expressed: storage };
        (encoding.min, encoding.max) = encoding.full_range(ctx).unwrap_or_default();
        if p.eat("<") {
            encoding.min = p.integer()?;
            p.expect(":")?;
            encoding.max = p.integer()?;
            p.expect(">")?;
        }
        p.expect(":")?;
        Ok(encoding)
    }

    pub(super) fn print(&self, p: &mut Printer<'_>) {
        let ctx = p.context();
        p.text(if self.is_signed { "<i" } else { "<u" });
        p.display(self.storage.int_width(ctx).unwrap_or(0));
        if self.full_range(ctx) != Some((self.min, self.max)) {
            p.display(format_args!("<{}:{}>", self.min, self.max));
        }
        p.text(":").ty(self.expressed);
    }
}
