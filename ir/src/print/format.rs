//! Writing an op by its assembly format.

use super::ops::{OpPrinter, RegionStyle};
use crate::schema::format::{Element, Format, Group, Typed};
use crate::schema::groups::Side;
use crate::{Arity, Ir, NamedAttr, Op, OpSchema, Traits, Values};

#[derive(Clone, Copy)]
struct Formatted<'a> {
    ir: &'a Ir,
    op: Op,
    schema: &'static OpSchema,
    format: &'static Format,
}

impl<'a> Formatted<'a> {
    #[inline]
    fn values(self, typed: Typed) -> Values<'a> {
        let (side, group) = match typed {
            Typed::Operands(group) => (Side::Operands, group),
            Typed::Results(group) => (Side::Results, group),
        };
        let all = side.values(self.ir, self.op);
        group.map_or(all.clone(), |group| {
            all.slice(self.op.group_range(self.ir, self.schema, side, group))
        })
    }

    fn has_only_defaults(self) -> bool {
        self.op.properties(self.ir) == self.op.op_name(self.ir).info(self.ir).properties.defaults
    }

    /// Whether `element` has anything to write.
    fn is_present(self, element: &Element) -> bool {
        let Self { ir, op, schema, .. } = self;
        match *element {
            Element::Operands(group) => !self.values(Typed::Operands(group)).is_empty(),
            Element::Types(typed) => !self.values(typed).is_empty(),
            Element::FunctionalType(inputs, results) => {
                !(self.values(inputs).is_empty() && self.values(results).is_empty())
            }
            Element::Property(index) | Element::QualifiedProperty(index) | Element::Flag(index) => {
                let interned = &op.op_name(ir).info(ir).properties;
                let is_default = |value| {
                    let entry = NamedAttr { name: interned.names[index], value };
                    interned
                        .defaults
                        .and_then(|it| it.as_dict(ir))
                        .is_some_and(|defaults| defaults.contains(&entry))
                };
                !self.has_only_defaults()
                    && op.property_at(ir, index).is_some_and(|value| !is_default(value))
            }
            Element::Regions(group) => {
                let is_variadic =
                    group.is_none_or(|group| schema.regions[group].arity != Arity::One);
                part(op.regions(ir), group, is_variadic)
                    .any(|region| is_variadic || !region.is_empty(ir))
            }
            Element::Successors(group) => op.successors(ir).len() > group.unwrap_or(0),
            Element::Optional { anchor, .. } => self.is_present(anchor),
            _ => false,
        }
    }

    /// Whether the format has no place of its own for `property`, nor implies it.
    fn leaves_out(self, property: &NamedAttr) -> bool {
        let names = &self.op.op_name(self.ir).info(self.ir).properties.names;
        let Some(index) = names.iter().position(|&name| name == property.name) else { return true };
        let lumps = |side| {
            self.format.elements.iter().any(|element| match (side, element) {
                (Side::Operands, Element::Operands(group)) => group.is_none(),
                (
                    Side::Results,
                    Element::Types(Typed::Results(group))
                    | Element::FunctionalType(_, Typed::Results(group)),
                ) => group.is_none(),
                _ => false,
            })
        };
        match [Side::Operands, Side::Results]
            .into_iter()
            .find(|side| side.segments(self.schema) == Some(index))
        {
            Some(side) => lumps(side),
            None => index >= 64 || self.format.shown_properties >> index & 1 == 0,
        }
    }
}

/// The regions or successors of a field. Only the last field can be variadic.
fn part<T>(
    all: impl Iterator<Item = T>,
    group: Group,
    is_variadic: bool,
) -> impl Iterator<Item = T> {
    all.skip(group.unwrap_or(0)).take(if is_variadic { usize::MAX } else { 1 })
}

impl OpPrinter<'_> {
    #[inline]
    pub(super) fn by_format(&mut self, op: Op, schema: &'static OpSchema, format: &'static Format) {
        self.elements(Formatted { ir: self.ir, op, schema, format }, format.elements);
    }

    fn elements(&mut self, it: Formatted<'_>, elements: &[Element]) {
        let Formatted { ir, op, schema, format } = it;
        for element in elements {
            match *element {
                Element::Literal(_, text) => _ = self.text(text),
                Element::Space => _ = self.text(" "),
                Element::Newline => _ = self.newline(),
                Element::Operands(group) => _ = self.values(it.values(Typed::Operands(group))),
                Element::Types(typed) => _ = self.types(it.values(typed).types(ir)),
                Element::FunctionalType(inputs, results) => {
                    self.function_type(it.values(inputs).types(ir), it.values(results).types(ir));
                }
                Element::Property(index) => {
                    _ = op
                        .property_at(ir, index)
                        .inspect(|&value| (schema.properties[index].print)(value, self))
                }
                Element::QualifiedProperty(index) => {
                    _ = op.property_at(ir, index).inspect(|&value| _ = self.attr(value))
                }
                Element::Flag(_) => {}
                Element::Regions(group) => {
                    let is_implicit = schema.traits.contains(Traits::IMPLICIT_TERMINATOR);
                    let style = if is_implicit {
                        RegionStyle::WHOLE.without_implicit_terminator()
                    } else {
                        RegionStyle::WHOLE
                    };
                    let is_variadic =
                        group.is_none_or(|group| schema.regions[group].arity != Arity::One);
                    self.list(part(op.regions(ir), group, is_variadic), |p, region| {
                        _ = p.region(region, style)
                    });
                }
                Element::Successors(group) => {
                    let is_variadic =
                        group.is_none_or(|group| schema.successors[group].arity != Arity::One);
                    self.list(part(op.successors(ir), group, is_variadic), |p, block| {
                        _ = p.successor(block)
                    });
                }
                Element::AttrDict { .. }
                    if it.has_only_defaults() && op.discardable_attrs(ir).is_empty() => {}
                Element::AttrDict { keyword } => {
                    let has_prop_dict =
                        format.elements.iter().any(|element| matches!(element, Element::PropDict));
                    let properties = self
                        .changed_properties(op)
                        .filter(|entry| !has_prop_dict && it.leaves_out(entry));
                    let entries = properties.chain(op.discardable_attrs(ir).iter().copied());
                    self.sorted_dict(if keyword { " attributes " } else { " " }, entries);
                }
                Element::PropDict => {
                    let entries: Vec<_> =
                        self.changed_properties(op).filter(|entry| it.leaves_out(entry)).collect();
                    if !entries.is_empty() {
                        self.text(" <").dict(entries).text(">");
                    }
                }
                Element::Optional { anchor, then, otherwise } => {
                    self.elements(it, if it.is_present(anchor) { then } else { otherwise })
                }
                Element::Clauses(clauses) => {
                    for clause in clauses
                        .iter()
                        .filter(|clause| clause.iter().any(|element| it.is_present(element)))
                    {
                        self.elements(it, clause);
                    }
                }
                Element::Custom { print, .. } => print(op, self),
            }
        }
    }
}
