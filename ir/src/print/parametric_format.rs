//! Writing a dialect's type or attribute by its format.

use super::state::Printer;
use crate::schema::parametric_format::{FieldValue, ParametricElement};

/// Writes `elements`, with the values in `fields`.
pub fn print_fields(
    p: &mut Printer<'_>,
    elements: &[ParametricElement],
    fields: &[&dyn FieldValue],
) {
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
                let present = members.iter().filter(|&&(_, index)| fields[index].is_present());
                p.list(present, |p, &(name, index)| {
                    p.text(name).text(" = ");
                    fields[index].print(p);
                });
            }
            ParametricElement::Optional { anchor, then, otherwise, .. } => {
                let is_present = fields[anchor].is_present();
                print_fields(p, if is_present { then } else { otherwise }, fields);
            }
            ParametricElement::Custom { print, .. } => print(p, fields),
        }
    }
}
