//! The quantized type with one scale for a whole tensor, or one for each index along an axis.

use regionir::prelude::*;

use super::encoding::{Encoding, parse_scale, print_scale, require};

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
    /// The signless integer type in which `q` is stored.
    pub storage: Type,
    /// Whether the stored integer is read as signed.
    pub is_signed: bool,
    /// The least integer.
    pub min: i64,
    /// The greatest integer.
    pub max: i64,
    /// The float type of the real number.
    pub expressed: Type,
    /// The dimension along which the scale varies, if it does.
    pub axis: Option<i32>,
    /// One scale, or one for each index along the axis.
    pub scales: Vec<f64>,
    /// A zero point for each scale.
    pub zero_points: Vec<i64>,
}

impl UniformType {
    fn encoding(&self) -> Encoding {
        let &Self { storage, is_signed, min, max, expressed, .. } = self;
        Encoding { storage, is_signed, min, max, expressed }
    }

    fn check(&self, ctx: &Context) -> Result<()> {
        self.encoding().check(ctx, &self.scales, &self.zero_points)?;
        require(self.axis.is_none_or(|axis| axis >= 0), "not have a negative axis")?;
        let count = self.scales.len();
        require(
            count == 1 || (count > 1 && self.axis.is_some()),
            "have a scale, or several along an axis",
        )
    }

    fn parse(p: &mut Parser<'_>) -> Result<Self> {
        let Encoding { storage, is_signed, min, max, expressed } = Encoding::parse(p)?;
        let axis = if p.eat(":") { Some(p.integer()?) } else { None };
        p.expect(",")?;
        let pairs =
            if axis.is_some() { p.list("{", "}", parse_scale)? } else { vec![parse_scale(p)?] };
        let (scales, zero_points) = pairs.into_iter().unzip();
        p.expect(">")?;
        Ok(Self { storage, is_signed, min, max, expressed, axis, scales, zero_points })
    }

    fn print(&self, p: &mut Printer<'_>) {
        self.encoding().print(p);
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
