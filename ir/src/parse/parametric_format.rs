//! Reading a dialect's type or attribute by its format.

use super::state::Parser;
use crate::Result;
use crate::schema::parametric_format::{FieldSlot, GroupStart, Member, ParametricElement};

/// Reads `elements`, and fills the slot of each field that the text gives.
pub fn parse_fields(
    p: &mut Parser<'_>,
    elements: &[ParametricElement],
    slots: &mut [&mut dyn FieldSlot],
) -> Result<()> {
    for element in elements {
        match *element {
            ParametricElement::Literal { token, .. } => p.expect(token)?,
            ParametricElement::Space => {}
            ParametricElement::Field(index) => slots[index].parse(p)?,
            ParametricElement::QualifiedField(index) => slots[index].parse_qualified(p)?,
            ParametricElement::Struct(members) => parse_struct(p, members, slots)?,
            ParametricElement::Optional { start, then, otherwise, .. } => {
                let is_present = match start {
                    GroupStart::Token(token) => p.is_next(token),
                    GroupStart::Field(index) => slots[index].is_next(p),
                };
                parse_fields(p, if is_present { then } else { otherwise }, slots)?;
            }
            ParametricElement::Custom { parse, .. } => parse(p, slots)?,
        }
    }
    Ok(())
}

/// Reads any number of `name = value`, with commas between.
fn parse_struct(
    p: &mut Parser<'_>,
    members: &[Member],
    slots: &mut [&mut dyn FieldSlot],
) -> Result<()> {
    if !eat_member(p, members, slots)? {
        return Ok(());
    }
    while p.eat(",") {
        if !eat_member(p, members, slots)? {
            return Err(p.error("expected the name of a parameter that is not yet given"));
        }
    }
    Ok(())
}

/// Reads `name = value` if the name of a member without a value is next, and says whether it did.
fn eat_member(
    p: &mut Parser<'_>,
    members: &[Member],
    slots: &mut [&mut dyn FieldSlot],
) -> Result<bool> {
    for &Member { name, index, parse, .. } in members {
        if !slots[index].is_filled() && p.eat(name) {
            p.expect("=")?;
            parse(p, slots[index])?;
            return Ok(true);
        }
    }
    Ok(false)
}
