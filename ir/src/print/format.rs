//! Writing an op by its assembly format.

use super::ops::OpPrinter;
use super::regions::RegionStyle;
use crate::schema::format::{Element, Format, Group, Typed};
use crate::schema::groups::Side;
use crate::{Arity, Ir, NamedAttr, Op, OpSchema, Traits, Value, Values};

struct Formatted<'a> {
    ir: &'a Ir,
    op: Op,
    schema: &'static OpSchema,
    format: &'static Format,
    operands: Values<'a>,
    results: Values<'a>,
    has_only_defaults: bool,
}

impl<'a> Formatted<'a> {
    fn values(&self, typed: Typed) -> Values<'a> {
        let (side, all, group) = match typed {
            Typed::Operands(group) => (Side::Operands, &self.operands, group),
            Typed::Results(group) => (Side::Results, &self.results, group),
        };
        group.map_or_else(
            || all.clone(),
            |group| all.slice(self.op.group_range(self.ir, self.schema, side, group)),
        )
    }

    /// The value of a field, if it and all before it have one each.
    #[inline]
    fn plain(&self, typed: Typed) -> Option<Value> {
        let (fields, all, group) = match typed {
            Typed::Operands(group) => (self.schema.operands, &self.operands, group?),
            Typed::Results(group) => (self.schema.results, &self.results, group?),
        };
        all.get(group).filter(|_| fields[..=group].iter().all(|field| field.arity == Arity::One))
    }

    /// Whether `element` has anything to write.
    fn is_present(&self, element: &Element) -> bool {
        let &Self { ir, op, schema, .. } = self;
        match *element {
            Element::Property(_) if self.has_only_defaults => false,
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
                op.property_at(ir, index).is_some_and(|value| !is_default(value))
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
    fn leaves_out(&self, property: &NamedAttr) -> bool {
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
        let ir = self.ir;
        let operands = op.operands(ir);
        let results = op.results(ir);
        let has_only_defaults = op.properties(ir) == op.op_name(ir).info(ir).properties.defaults;
        self.elements(
            &Formatted { ir, op, schema, format, operands, results, has_only_defaults },
            format.elements,
        );
    }

    fn elements(&mut self, it: &Formatted<'_>, elements: &[Element]) {
        let &Formatted { ir, op, schema, format, .. } = it;
        for element in elements {
            match *element {
                Element::Literal(_, text) => _ = self.text(text),
                Element::Space => _ = self.text(" "),
                Element::Newline => _ = self.newline(),
                Element::Operands(group) => match it.plain(Typed::Operands(group)) {
                    Some(value) => _ = self.value(value),
                    None => _ = self.values(it.values(Typed::Operands(group))),
                },
                Element::Types(typed) => match it.plain(typed) {
                    Some(value) => _ = self.ty(value.ty(ir)),
                    None => _ = self.types(it.values(typed).types(ir)),
                },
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
                    if it.has_only_defaults && op.discardable_attrs(ir).is_empty() => {}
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
                Element::Optional { anchor, then, otherwise } => match it.is_present(anchor) {
                    true => self.elements(it, then),
                    false if otherwise.is_empty() => {}
                    false => self.elements(it, otherwise),
                },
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
