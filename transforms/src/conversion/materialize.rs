//! Turning the casts that did not cancel into real ops.

use regionir_builder::OpBuilder;
use regionir_ir::{Ir, Loc, Op, Type, UnrealizedConversionCastOp, Value};

use super::TypeConverter;

impl TypeConverter<'_> {
    /// Replaces an unrealized cast with the ops that the converter makes for it, if it knows any.
    ///
    /// It packs or unpacks one level of an expanded type. For the parts that are not legal it makes
    /// new casts, and returns those.
    pub(super) fn materialize(&self, ir: &mut Ir, cast: Op) -> Vec<Op> {
        let mut inner_casts = Vec::new();
        ir.transaction(|ir| {
            let b = &mut OpBuilder::before(ir, cast);
            let Some(values) = self.make_cast(b, cast, &mut inner_casts) else { return false };
            assert!(
                values.iter().map(|value| value.ty(b)).eq(cast.result_types(b)),
                "a type converter made values of other types than it was asked for"
            );
            b.replace_op(cast, values);
            true
        });
        inner_casts.retain(|&inner| ir.contains(inner));
        inner_casts
    }

    /// The values that can replace the results of `cast`.
    fn make_cast(
        &self,
        b: &mut OpBuilder<'_>,
        cast: Op,
        inner_casts: &mut Vec<Op>,
    ) -> Option<Vec<Value>> {
        let loc = cast.loc(b);
        let inputs = cast.operands(b).to_vec();
        let input_types: Vec<Type> = cast.operand_types(b).collect();
        let result_types: Vec<Type> = cast.result_types(b).collect();

        if let (&[input], &[ty]) = (&inputs[..], &result_types[..])
            && let Some(value) =
                self.cast_makers.iter().rev().find_map(|make| make(b, loc, input, ty))
        {
            return Some(vec![value]);
        }
        if let [ty] = result_types[..]
            && self.types(b, ty) == input_types
        {
            return Some(vec![self.pack(b, loc, &inputs, ty, inner_casts)?]);
        }
        if let [input] = inputs[..]
            && self.types(b, input.ty(b)) == result_types
        {
            return self.unpack(b, loc, input, inner_casts);
        }
        None
    }

    /// A value of the type `ty`, from the `values` that it becomes.
    fn pack(
        &self,
        b: &mut OpBuilder<'_>,
        loc: Loc,
        values: &[Value],
        ty: Type,
        inner_casts: &mut Vec<Op>,
    ) -> Option<Value> {
        let parts = self.regroup(b, loc, values, &self.parts(b, ty)?);
        let illegal_parts = parts.iter().filter(|&&part| !self.has_legal_type(b, part));
        inner_casts.extend(illegal_parts.filter_map(|part| part.defining_op(b)));
        self.packers.iter().rev().find_map(|pack| pack(b, loc, &parts, ty))
    }

    /// The values that `value` becomes.
    fn unpack(
        &self,
        b: &mut OpBuilder<'_>,
        loc: Loc,
        value: Value,
        inner_casts: &mut Vec<Op>,
    ) -> Option<Vec<Value>> {
        let part_types = self.parts(b, value.ty(b))?;
        let parts = self.unpackers.iter().rev().find_map(|unpack| unpack(b, loc, value))?;
        assert!(
            parts.iter().map(|part| part.ty(b)).eq(part_types),
            "a type converter unpacked '{}' into values of other types than its parts",
            value.ty(b).display(b)
        );

        let mut values = Vec::new();
        for part in parts {
            let converted = self.values(b, part);
            if let Some(&first) = converted.first()
                && first != part
                && let Some(inner) = first.defined_by::<UnrealizedConversionCastOp>(b)
            {
                inner_casts.push(*inner);
            }
            values.extend(converted);
        }
        Some(values)
    }
}
