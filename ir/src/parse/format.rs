//! Reading an op by its assembly format.
//!
//! The elements of the format are read into a [`Parsed`], field by field. Then the types that the
//! text leaves out are inferred, and everything moves into the op's `OperationState`.

use super::state::{OpParser, Parsed};
use crate::schema::format::{Element, Format, Typed};
use crate::schema::groups::Side;
use crate::schema::inference::PartialOp;
use crate::{Arity, Attr, AttrValue, Context, NamedAttr, OpSchema, OperationState, Result, Type};

impl OpParser<'_> {
    /// Reads into `state` all that follows the name of the op, which is at `start`.
    #[inline]
    pub(super) fn by_format(
        &mut self,
        start: usize,
        schema: &OpSchema,
        format: &Format,
        state: &mut OperationState,
    ) -> Result<()> {
        let mut parsed = self.spare_buffers.pop().unwrap_or_default();
        parsed.make_room(field_count(schema));
        self.elements(schema, format.elements, &mut parsed, state)?;

        let name = schema.name;
        if parsed.has_undivided_lists() && !parsed.divide_lists(self.ctx, schema, state) {
            let problem = format!("'{name}' has the wrong number of operands or types");
            return Err(self.error_at_offset(start, problem));
        }
        let mut op = PartialOp {
            ctx: self.ctx,
            schema,
            operands: &parsed.operands,
            operand_types: &mut parsed.operand_types,
            result_types: &mut parsed.result_types,
            shown_properties: &parsed.properties,
            state,
        };
        if let Err(problem) = op.infer_types(format.inference) {
            return Err(self.error_at_offset(start, format!("'{name}' op {problem}")));
        }

        self.move_into_state(schema, &mut parsed, state)?;
        self.spare_buffers.push(parsed);
        Ok(())
    }

    fn elements(
        &mut self,
        schema: &OpSchema,
        elements: &[Element],
        parsed: &mut Parsed,
        state: &mut OperationState,
    ) -> Result<()> {
        for element in elements {
            match *element {
                Element::Literal(token, _) => self.expect(token)?,
                Element::Space | Element::Newline => {}
                Element::Operands(Some(group)) => {
                    let arity = schema.operands[group].arity;
                    self.field_items(arity, b'%', &mut parsed.operands[group], Self::operand)?;
                }
                Element::Operands(None) => parsed.all_operands = Some(self.operands()?),
                Element::Types(typed) => self.field_types(schema, typed, parsed)?,
                Element::FunctionalType(inputs, results) => {
                    let (input_types, result_types) = self.function_type()?;
                    parsed.set_types(inputs, input_types);
                    parsed.set_types(results, result_types);
                }
                Element::Property(index) => {
                    let value = (schema.properties[index].parse)(self)?;
                    parsed.properties[index] = Some(value);
                }
                Element::QualifiedProperty(index) => parsed.properties[index] = Some(self.attr()?),
                Element::Flag(index) => parsed.properties[index] = Some(Attr::UNIT),
                // The directives `regions` and `successors` store everything in the first field.
                Element::Regions(group) => {
                    let arity = group.map_or(Arity::Variadic, |group| schema.regions[group].arity);
                    let regions = &mut parsed.regions[group.unwrap_or(0)];
                    self.field_items(arity, b'{', regions, |p| p.region(&[]))?;
                }
                Element::Successors(group) => {
                    let arity =
                        group.map_or(Arity::Variadic, |group| schema.successors[group].arity);
                    let successors = &mut parsed.successors[group.unwrap_or(0)];
                    self.field_items(arity, b'^', successors, Self::successor)?;
                }
                Element::AttrDict { keyword: false } => self.attr_dict(state)?,
                Element::AttrDict { keyword: true } => self.attr_dict_with_keyword(state)?,
                Element::PropDict => {
                    if self.eat("<") {
                        self.property_dict(state)?;
                    }
                }
                Element::Optional { then, otherwise, .. } => {
                    let chosen = if self.is_start_next(schema, then) { then } else { otherwise };
                    if !chosen.is_empty() {
                        self.elements(schema, chosen, parsed, state)?;
                    }
                }
                Element::Clauses(clauses) => self.clauses(schema, clauses, parsed, state)?,
                Element::Custom { parse, .. } => parse(self, parsed)?,
            }
        }
        Ok(())
    }

    /// Reads any of `clauses`, in any order.
    fn clauses(
        &mut self,
        schema: &OpSchema,
        clauses: &[&[Element]],
        parsed: &mut Parsed,
        state: &mut OperationState,
    ) -> Result<()> {
        let mut was_read = vec![false; clauses.len()];
        while let Some(index) = clauses.iter().position(|clause| self.is_start_next(schema, clause))
        {
            if was_read[index] {
                return Err(self.error("this clause may appear only once"));
            }
            was_read[index] = true;
            self.elements(schema, clauses[index], parsed, state)?;
        }
        Ok(())
    }

    /// Whether the first token of `elements` comes next.
    #[inline]
    fn is_start_next(&self, schema: &OpSchema, elements: &[Element]) -> bool {
        let has_tokens = |element: &&Element| {
            !matches!(element, Element::Space | Element::Newline | Element::Flag(_))
        };
        match elements.iter().find(has_tokens) {
            Some(Element::Literal(token, _)) => self.is_next(token),
            Some(Element::Operands(_)) => self.peek() == b'%',
            Some(Element::Types(_) | Element::FunctionalType(..)) => self.is_type_next(),
            Some(&Element::Property(index)) => (schema.properties[index].is_next)(self),
            Some(Element::QualifiedProperty(_)) => self.is_attr_next(),
            Some(Element::Regions(_)) => self.is_next("{"),
            Some(Element::Successors(_)) => self.peek() == b'^',
            _ => false,
        }
    }

    /// Reads as many items as a field of `arity` has. Each starts with `first_byte`.
    #[inline]
    fn field_items<T>(
        &mut self,
        arity: Arity,
        first_byte: u8,
        items: &mut Vec<T>,
        read: impl Fn(&mut Self) -> Result<T>,
    ) -> Result<()> {
        if arity != Arity::One && self.peek() != first_byte {
            return Ok(());
        }
        loop {
            items.push(read(self)?);
            if arity != Arity::Variadic {
                return Ok(());
            }
            // A comma may also be what follows the field in the format.
            let end = self.mark();
            if !self.eat(",") || self.peek() != first_byte {
                self.rewind(end);
                return Ok(());
            }
        }
    }

    /// Reads `type(...)`.
    #[inline]
    fn field_types(&mut self, schema: &OpSchema, typed: Typed, parsed: &mut Parsed) -> Result<()> {
        let (arity, types) = match typed {
            Typed::Operands(Some(group)) => {
                (schema.operands[group].arity, &mut parsed.operand_types[group])
            }
            Typed::Results(Some(group)) => {
                (schema.results[group].arity, &mut parsed.result_types[group])
            }
            Typed::Operands(None) => (Arity::Variadic, parsed.all_operand_types.insert(Vec::new())),
            Typed::Results(None) => (Arity::Variadic, parsed.all_result_types.insert(Vec::new())),
        };
        match arity {
            Arity::Optional | Arity::Variadic if !self.is_type_next() => {}
            Arity::One | Arity::Optional => types.push(self.ty()?),
            Arity::Variadic => *types = self.types()?,
        }
        Ok(())
    }

    /// Moves everything from `parsed` into `state`, and leaves `parsed` empty for the next op.
    #[inline]
    fn move_into_state(
        &mut self,
        schema: &OpSchema,
        parsed: &mut Parsed,
        state: &mut OperationState,
    ) -> Result<()> {
        let ctx = self.ctx;
        let operands = &mut parsed.operands[..schema.operands.len()];
        let result_types = &mut parsed.result_types[..schema.results.len()];
        if let Some(index) = Side::Operands.segments(schema) {
            parsed.properties[index] = Some(ctx.sizes_attr(operands.iter().map(Vec::len)));
        }
        if let Some(index) = Side::Results.segments(schema) {
            parsed.properties[index] = Some(ctx.sizes_attr(result_types.iter().map(Vec::len)));
        }

        for (names, types) in operands.iter_mut().zip(&mut parsed.operand_types) {
            self.check_type_count(names, types)?;
            for (&name, &ty) in names.iter().zip(&*types) {
                state.operands.push(self.resolve(name, ty)?);
            }
            names.clear();
            types.clear();
        }
        for types in result_types {
            state.add_results(types.iter().copied());
            types.clear();
        }
        let property_names = &state.name.info(ctx).properties.names;
        for (value, &name) in parsed.properties.iter_mut().zip(property_names) {
            if let Some(value) = value.take() {
                state.attrs.push(NamedAttr { name, value });
            }
        }
        if schema.regions.is_empty() && schema.successors.is_empty() {
            return Ok(());
        }

        // An omitted optional group still stands for an empty region. Add that region, unless the
        // directive `regions` has stored all the regions in the first field.
        let first_holds_all = parsed.regions.first().is_some_and(|first| first.len() > 1);
        for (regions, field) in parsed.regions.iter_mut().zip(schema.regions) {
            if regions.is_empty() && field.arity == Arity::One && !first_holds_all {
                state.add_empty_regions(1);
            }
            for region in regions.drain(..) {
                state.add_region(region);
            }
        }
        for successors in &mut parsed.successors[..schema.successors.len()] {
            state.add_successors(successors.drain(..));
        }
        Ok(())
    }
}

#[inline]
fn field_count(schema: &OpSchema) -> usize {
    schema.operands.len()
        + schema.results.len()
        + schema.properties.len()
        + schema.regions.len()
        + schema.successors.len()
}

impl Parsed {
    #[inline]
    fn set_types(&mut self, typed: Typed, types: Vec<Type>) {
        match typed {
            Typed::Operands(Some(group)) => self.operand_types[group] = types,
            Typed::Results(Some(group)) => self.result_types[group] = types,
            Typed::Operands(None) => self.all_operand_types = Some(types),
            Typed::Results(None) => self.all_result_types = Some(types),
        }
    }

    #[inline]
    fn has_undivided_lists(&self) -> bool {
        self.all_operands.is_some()
            || self.all_operand_types.is_some()
            || self.all_result_types.is_some()
    }

    /// Distributes the lists of the directives `operands`, `type(operands)` and `type(results)`
    /// among the fields. Returns false if a list has the wrong length.
    fn divide_lists(&mut self, ctx: &Context, schema: &OpSchema, state: &OperationState) -> bool {
        let mut is_exact = true;
        if let Some(names) = self.all_operands.take() {
            let sizes = field_sizes(ctx, schema, state, Side::Operands, names.len());
            is_exact &= divide(&names, &sizes, &mut self.operands);
        }
        if let Some(types) = self.all_operand_types.take() {
            let sizes: Vec<usize> = self.operands.iter().map(Vec::len).collect();
            is_exact &= divide(&types, &sizes, &mut self.operand_types);
        }
        if let Some(types) = self.all_result_types.take() {
            let sizes = field_sizes(ctx, schema, state, Side::Results, types.len());
            is_exact &= divide(&types, &sizes, &mut self.result_types);
        }
        is_exact
    }
}

/// How many of the `total` values on `side` each field gets.
fn field_sizes(
    ctx: &Context,
    schema: &OpSchema,
    state: &OperationState,
    side: Side,
    total: usize,
) -> Vec<usize> {
    if let Some(sizes) = written_segment_sizes(ctx, schema, state, side) {
        return sizes.into_iter().map(|size| size as usize).collect();
    }
    // Without segment sizes, the only variadic or optional field gets the remaining values.
    let fields = side.fields(schema);
    let remainder = (total + 1).saturating_sub(fields.len());
    fields.iter().map(|field| if field.arity == Arity::One { 1 } else { remainder }).collect()
}

/// The segment sizes of `side`, if the op has them and one of its dictionaries gave them.
fn written_segment_sizes(
    ctx: &Context,
    schema: &OpSchema,
    state: &OperationState,
    side: Side,
) -> Option<Vec<i32>> {
    let name = schema.properties[side.segments(schema)?].name;
    let among_attrs = state.attrs.iter().find(|attr| attr.name.as_bytes(ctx) == name.as_bytes());
    let sizes = match among_attrs {
        Some(attr) => attr.value,
        None => state.properties?.get(ctx, name)?,
    };
    Vec::from_attr(ctx, sizes)
}

/// Splits `items` into `groups` of the given `sizes`. Returns false if the sizes do not add up.
fn divide<T: Copy>(items: &[T], sizes: &[usize], groups: &mut [Vec<T>]) -> bool {
    let mut rest = items;
    for (group, &size) in groups.iter_mut().zip(sizes) {
        let Some(taken) = rest.split_off(..size) else { return false };
        *group = taken.to_vec();
    }
    rest.is_empty()
}
