//! Attributes: constants of a type, and samples for properties.

use regionir::prelude::*;
use regionir::{Float, FloatFormat};

use super::{Feature, Site};

/// What may follow the name of a dialect's type or attribute.
pub(super) const SAMPLE_PARAMETERS: [&str; 10] =
    ["", "<i32>", "<f32>", "<1>", "<4>", "<1, 4>", "<i32, 4>", "<4, i32>", "<i32, f32>", "<\"a\">"];

/// A few attributes of each common kind. Each property takes those that it accepts.
pub(super) fn sample_attrs(ctx: &Context) -> Vec<Attr> {
    let numbers =
        ["i64", "i32", "index", "i8", "i16", "ui8", "ui16", "ui32", "ui64", "si32", "si64"]
            .iter()
            .flat_map(|ty| {
                ["0", "1", "2", "3", "7", "-1"].map(|number| format!("{number} : {ty}"))
            });
    let floats = ["f32", "f64"]
        .iter()
        .flat_map(|ty| ["0.0", "1.0", "-2.5"].map(|number| format!("{number} : {ty}")));
    let arrays = ["i64", "i32"]
        .iter()
        .flat_map(|ty| ["", ": 0", ": 2", ": 0, 1", ": 3, 1"].map(|it| format!("array<{ty}{it}>")));
    let others = [
        r#""a""#,
        r#""b""#,
        r#""c""#,
        "i32",
        "f32",
        "[]",
        "[0]",
        "[1, 2]",
        r#"["a", "b"]"#,
        "{}",
        "dense<[1, 2]> : tensor<2xi32>",
        "affine_map<(i) -> (i)>",
    ];
    let own = ctx
        .dialects()
        .flat_map(Dialect::attr_names)
        .flat_map(|name| SAMPLE_PARAMETERS.map(|parameters| format!("#{name}{parameters}")));
    let texts = numbers.chain(floats).chain(arrays).chain(others.map(String::from)).chain(own);
    texts.filter_map(|text| ctx.parse_attr(text).ok()).collect()
}

impl Site<'_> {
    /// A random number of type `ty`, or dense elements if it is a tensor or vector of known shape.
    /// Small numbers and edge cases are the likeliest. Other types have none.
    pub fn constant_attr(&mut self, ty: Type) -> Option<Attr> {
        if let Some(format) = ty.float_format(self) {
            let float = self.any_float(format);
            return Some(self.attr(AttrKind::Float(float)));
        }
        if let Some(width) = int_width(self, ty) {
            let int = self.any_int(width);
            return Some(self.int_attr(ty, int));
        }
        if !matches!(ty.kind(self), TypeKind::Tensor { .. } | TypeKind::Vector { .. }) {
            return None;
        }
        let element = ty.element_type(self)?;
        let count = ty.element_count(self)?;
        let count = if count <= 8 && self.chance(1, 2) { count } else { 1 };
        if let Some(format) = element.float_format(self) {
            let floats: Vec<_> = (0..count).map(|_| self.any_float(format).to_f64()).collect();
            return self.dense_float_attr(ty, floats).ok();
        }
        let width = int_width(self, element)?;
        let ints: Vec<_> = (0..count).map(|_| self.any_int(width)).collect();
        self.dense_int_attr(ty, ints).ok()
    }

    /// An integer that fits in `width` bits.
    pub(super) fn any_int(&mut self, width: u32) -> Int {
        let bits = width.max(1);
        let int = if !self.sometimes(Feature::EdgeCases, 3) {
            Int::from(self.choose(&[0, 1, 2, 3, 1, 5, 7, 8, 42, -1, -2, -5]))
        } else if self.chance(1, 4) {
            Int::from(self.choices.bits(bits.min(64)))
        } else {
            let power = self.choose(&[bits - 1, bits - 1, bits - 1, bits / 2, bits.ilog2()]);
            (Int::from(1) << power) + Int::from(self.choose(&[0, -1, 0, -1, 1]))
        };
        int.wrap_signed(width)
    }

    fn any_float(&mut self, format: FloatFormat) -> Float {
        if !self.sometimes(Feature::EdgeCases, 3) {
            let number = self.choose(&[0.0, 1.0, 2.0, -1.0, 0.5, 3.0, -2.5, 0.1, 100.0]);
            return Float::from_f64(format, number);
        }
        let infinity = f64::INFINITY;
        let tiny = f32::MIN_POSITIVE.into();
        let huge = f32::MAX.into();
        let edges = [-0.0, infinity, -infinity, f64::NAN, tiny, huge, f64::MAX, 16_777_217.0];
        match self.chance(1, 8) {
            true => Float::from_bits(format, 1),
            false => Float::from_f64(format, self.choose(&edges)),
        }
    }
}

/// The width of an integer type, or the 64 bits of `index`.
pub(super) fn int_width(ctx: &Context, ty: Type) -> Option<u32> {
    ty.int_width(ctx).or((ty == ctx.index_type()).then_some(64))
}
