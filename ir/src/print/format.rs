//! Writing an op by its assembly format.

use super::properties::{changed_properties, default_properties, has_only_defaults};
use super::regions::RegionStyle;
use super::state::OpPrinter;
use crate::schema::format::{Element, Format, Group, Typed};
use crate::schema::groups::Side;
use crate::{Arity, Block, Ir, NamedAttr, Op, OpSchema, Region, Traits, Value, Values};

/// The op that is being written, with the data that the format's elements need most often.
struct FormattedOp<'a> {
    ir: &'a Ir,
    op: Op,
    schema: &'static OpSchema,
    format: &'static Format,
    operands: Values<'a>,
    results: Values<'a>,
    has_only_defaults: bool,
}

impl<'a> FormattedOp<'a> {
    fn values(&self, typed: Typed) -> Values<'a> {
        let (side, all, group) = match typed {
            Typed::Operands(group) => (Side::Operands, &self.operands, group),
            Typed::Results(group) => (Side::Results, &self.results, group),
        };
        match group {
            Some(group) => all.slice(self.op.group_range(self.ir, self.schema, side, group)),
            None => all.clone(),
        }
    }

    /// The value of a field, if that field and all before it have one value each. This is the usual
    /// case, and is quicker than [`values`](Self::values).
    #[inline]
    fn single_value(&self, typed: Typed) -> Option<Value> {
        let (fields, all, group) = match typed {
            Typed::Operands(group) => (self.schema.operands, &self.operands, group?),
            Typed::Results(group) => (self.schema.results, &self.results, group?),
        };
        let is_at_own_index = fields[..=group].iter().all(|field| field.arity == Arity::One);
        if is_at_own_index { all.get(group) } else { None }
    }

    fn region_arity(&self, group: Group) -> Arity {
        group.map_or(Arity::Variadic, |group| self.schema.regions[group].arity)
    }

    fn regions(&self, group: Group) -> impl Iterator<Item = Region> {
        items_of_field(self.op.regions(self.ir), group, self.region_arity(group))
    }

    fn successors(&self, group: Group) -> impl Iterator<Item = Block> {
        let arity = group.map_or(Arity::Variadic, |group| self.schema.successors[group].arity);
        items_of_field(self.op.successors(self.ir), group, arity)
    }

    /// Whether `element` has anything to write.
    fn is_present(&self, element: &Element) -> bool {
        match *element {
            Element::Operands(group) => !self.values(Typed::Operands(group)).is_empty(),
            Element::Types(typed) => !self.values(typed).is_empty(),
            Element::FunctionalType(inputs, results) => {
                !self.values(inputs).is_empty() || !self.values(results).is_empty()
            }
            Element::Property(index) | Element::QualifiedProperty(index) | Element::Flag(index) => {
                self.has_changed_property(index)
            }
            // A non-variadic region always exists, so it counts as present only if it has blocks.
            Element::Regions(group) if self.region_arity(group) == Arity::One => {
                self.regions(group).any(|region| !region.is_empty(self.ir))
            }
            Element::Regions(group) => self.regions(group).next().is_some(),
            Element::Successors(group) => self.successors(group).next().is_some(),
            Element::Optional { anchor, .. } => self.is_present(anchor),
            _ => false,
        }
    }

    /// Whether the op has the property at `index`, with a value other than the default.
    fn has_changed_property(&self, index: usize) -> bool {
        let &Self { ir, op, .. } = self;
        if self.has_only_defaults {
            return false;
        }
        let Some(value) = op.property_at(ir, index) else { return false };
        let name = op.op_name(ir).info(ir).properties.names[index];
        !default_properties(ir, op).contains(&NamedAttr { name, value })
    }

    /// The properties that a dictionary must show: they differ from their defaults, and the rest of
    /// the format neither shows nor implies them.
    fn leftover_properties(&self) -> impl Iterator<Item = NamedAttr> {
        changed_properties(self.ir, self.op).filter(|property| !self.is_shown_or_implied(property))
    }

    fn is_shown_or_implied(&self, property: &NamedAttr) -> bool {
        let names = &self.op.op_name(self.ir).info(self.ir).properties.names;
        let Some(index) = names.iter().position(|&name| name == property.name) else {
            return false;
        };
        // The text implies the segment sizes, unless the format prints all the values as one list.
        if Side::Operands.segments(self.schema) == Some(index) {
            !self.format.has_list_of_all_operands()
        } else if Side::Results.segments(self.schema) == Some(index) {
            !self.format.has_list_of_all_results()
        } else {
            self.format.shows_property(index)
        }
    }
}

/// The regions or successors of a field, out of `all`. Only the last field can be variadic.
fn items_of_field<T>(
    all: impl Iterator<Item = T>,
    group: Group,
    arity: Arity,
) -> impl Iterator<Item = T> {
    let count = if arity == Arity::One { 1 } else { usize::MAX };
    all.skip(group.unwrap_or(0)).take(count)
}

impl OpPrinter<'_> {
    /// Writes all that follows the name of `op`.
    #[inline]
    pub(super) fn by_format(&mut self, op: Op, schema: &'static OpSchema, format: &'static Format) {
        let ir = self.ir;
        let formatted = FormattedOp {
            ir,
            op,
            schema,
            format,
            operands: op.operands(ir),
            results: op.results(ir),
            has_only_defaults: has_only_defaults(ir, op),
        };
        self.elements(&formatted, format.elements);
    }

    fn elements(&mut self, formatted: &FormattedOp<'_>, elements: &[Element]) {
        for element in elements {
            self.element(formatted, element);
        }
    }

    #[inline]
    fn element(&mut self, formatted: &FormattedOp<'_>, element: &Element) -> &mut Self {
        let &FormattedOp { ir, op, schema, .. } = formatted;
        match *element {
            Element::Literal(_, printed) => self.text(printed),
            Element::Space => self.text(" "),
            Element::Newline => self.newline(),
            Element::Operands(group) => match formatted.single_value(Typed::Operands(group)) {
                Some(value) => self.value(value),
                None => self.values(formatted.values(Typed::Operands(group))),
            },
            Element::Types(typed) => match formatted.single_value(typed) {
                Some(value) => self.ty(value.ty(ir)),
                None => self.types(formatted.values(typed).types(ir)),
            },
            Element::FunctionalType(inputs, results) => {
                let inputs = formatted.values(inputs).types(ir);
                self.function_type(inputs, formatted.values(results).types(ir))
            }
            Element::Property(index) => {
                if let Some(value) = op.property_at(ir, index) {
                    (schema.properties[index].print)(value, self);
                }
                self
            }
            Element::QualifiedProperty(index) => match op.property_at(ir, index) {
                Some(value) => self.attr(value),
                None => self,
            },
            Element::Flag(_) => self,
            Element::Regions(group) => {
                let mut style = RegionStyle::WHOLE;
                if schema.traits.contains(Traits::IMPLICIT_TERMINATOR) {
                    style = style.without_implicit_terminator();
                }
                self.list(formatted.regions(group), |p, region| {
                    p.region(region, style);
                })
            }
            Element::Successors(group) => self.list(formatted.successors(group), |p, block| {
                p.successor(block);
            }),
            Element::AttrDict { keyword: false } => self.leftover_attrs(formatted, " "),
            Element::AttrDict { keyword: true } => self.leftover_attrs(formatted, " attributes "),
            Element::PropDict => {
                let mut entries = formatted.leftover_properties().peekable();
                if entries.peek().is_some() {
                    self.text(" <").dict(entries).text(">");
                }
                self
            }
            Element::Optional { anchor, then, otherwise } => {
                let chosen = if formatted.is_present(anchor) { then } else { otherwise };
                self.elements(formatted, chosen);
                self
            }
            Element::Clauses(clauses) => {
                for clause in clauses {
                    if clause.iter().any(|element| formatted.is_present(element)) {
                        self.elements(formatted, clause);
                    }
                }
                self
            }
            Element::Custom { print, .. } => {
                print(op, self);
                self
            }
        }
    }

    /// Writes `prefix` and the dictionary of `attr-dict`, unless that is empty.
    fn leftover_attrs(&mut self, formatted: &FormattedOp<'_>, prefix: &str) -> &mut Self {
        let discardable = formatted.op.discardable_attrs(formatted.ir).iter().copied();
        if formatted.has_only_defaults || formatted.format.has_prop_dict() {
            self.sorted_dict(prefix, discardable)
        } else {
            self.sorted_dict(prefix, formatted.leftover_properties().chain(discardable))
        }
    }
}
