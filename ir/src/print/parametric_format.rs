//! Writing a dialect's type or attribute by its format.

use super::state::Printer;
use crate::schema::parametric_format::{FieldValue, ParametricElement};

/// Writes `elements`, with the values in `fields`. A field that `are_default` marks counts as absent.
pub fn print_fields(
    p: &mut Printer<'_>,
    elements: &[ParametricElement],
    fields: &[&dyn FieldValue],
    are_default: &[bool],
) {
    let is_present = |index: usize| fields[index].is_present() && !are_default[index];
    for element in elements {
        match *element {
            ParametricElement::Literal { printed, .. } => {
                p.text(printed);
            }
            ParametricElement::Space => {
                p.text(" ");
            }
            ParametricElement::Field(index) => fields[index].print(p),
            ParametricElement::QualifiedField(index) => fields[index].print_qualified(p),
            ParametricElement::Struct(members) => {
                let present = members.iter().filter(|member| is_present(member.index));
                p.list(present, |p, member| {
                    p.text(member.name).text(" = ");
                    (member.print)(p, fields[member.index]);
                });
            }
            ParametricElement::Optional { anchor, then, otherwise, .. } => {
                let chosen = if is_present(anchor) { then } else { otherwise };
                print_fields(p, chosen, fields, are_default);
            }
            ParametricElement::Custom { print, .. } => print(p, fields),
        }
    }
}
