//! Reading an op by its assembly format.

use super::ops::{OpParser, OperandName};
use crate::schema::format::{Element, Format, Group, Typed};
use crate::schema::groups::Side;
use crate::{
    Arity, Attr, AttrValue, Block, Field, NamedAttr, OpSchema, OperationState, Region, Result, Type,
};

type Groups<T> = Vec<Vec<T>>;

/// What has been read of an op so far, by field.
#[derive(Debug, Default)]
#[allow(missing_docs)]
pub struct Parsed {
    pub operands: Groups<OperandName>,
    pub operand_types: Groups<Type>,
    pub result_types: Groups<Type>,
    pub properties: Vec<Option<Attr>>,
    pub regions: Groups<Region>,
    pub successors: Groups<Block>,
    /// What `operands`, `type(operands)` and `type(results)` read, before it is divided by field.
    all_operands: Option<Vec<OperandName>>,
    all_operand_types: Option<Vec<Type>>,
    all_result_types: Option<Vec<Type>>,
    no_types: Vec<Type>,
}

impl Parsed {
    /// Makes room for the fields of `schema`. Each list is left empty by the op before.
    #[inline]
    fn prepare(&mut self, schema: &OpSchema) {
        let values = schema.operands.len() + schema.results.len() + schema.properties.len();
        let fields = values + schema.regions.len() + schema.successors.len();
        if fields > self.properties.len() {
            self.grow(fields);
        }
    }

    fn grow(&mut self, room: usize) {
        self.operands.resize_with(room, Vec::new);
        self.operand_types.resize_with(room, Vec::new);
        self.result_types.resize_with(room, Vec::new);
        self.properties.resize(room, None);
        self.regions.resize_with(room, Vec::new);
        self.successors.resize_with(room, Vec::new);
    }

    /// The types of an operand or result field. A property has none here.
    #[inline]
    pub(super) fn types_mut(&mut self, field: Field) -> &mut Vec<Type> {
        match field {
            Field::Operand(group) => &mut self.operand_types[group],
            Field::Result(group) => &mut self.result_types[group],
            Field::Property(_) => &mut self.no_types,
        }
    }

    #[inline]
    fn set_types(&mut self, typed: Typed, types: Vec<Type>) {
        match typed {
            Typed::Operands(Some(group)) => self.operand_types[group] = types,
            Typed::Results(Some(group)) => self.result_types[group] = types,
            Typed::Operands(None) => self.all_operand_types = Some(types),
            Typed::Results(None) => self.all_result_types = Some(types),
        }
    }
}

/// Gives each group the next of `sizes` of the items, and says whether that used them up.
fn divide<T: Copy>(mut items: &[T], sizes: &[usize], groups: &mut Groups<T>) -> bool {
    let mut take = |(group, &size): (&mut Vec<_>, &usize)| {
        items.split_off(..size).map(|it| *group = it.into())
    };
    groups.iter_mut().zip(sizes).all(|pair| take(pair).is_some()) && items.is_empty()
}

impl OpParser<'_> {
    #[inline]
    pub(super) fn by_format(
        &mut self,
        start: usize,
        schema: &OpSchema,
        format: &Format,
        state: &mut OperationState,
    ) -> Result<()> {
        let mut parsed = self.spare.pop().unwrap_or_default();
        parsed.prepare(schema);
        self.elements(schema, format.elements, &mut parsed, state)?;
        if parsed.all_operands.is_some()
            || parsed.all_operand_types.is_some()
            || parsed.all_result_types.is_some()
        {
            self.divide_all(start, schema, &mut parsed, state)?;
        }
        parsed.infer_types(self.ctx, schema, format).map_err(|problem| {
            self.error_at_offset(start, format_args!("'{}' op {problem}", schema.name))
        })?;
        self.fill(schema, &mut parsed, state)?;
        self.spare.push(parsed);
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
                    self.repeat(
                        schema.operands[group].arity,
                        b'%',
                        &mut parsed.operands[group],
                        Self::operand,
                    )?;
                }
                Element::Operands(None) => parsed.all_operands = Some(self.operands()?),
                Element::Types(typed) => self.field_types(schema, typed, parsed)?,
                Element::FunctionalType(inputs, results) => {
                    let types = self.function_type()?;
                    parsed.set_types(inputs, types.0);
                    parsed.set_types(results, types.1);
                }
                Element::Property(index) => {
                    parsed.properties[index] = Some((schema.properties[index].parse)(self)?)
                }
                Element::QualifiedProperty(index) => parsed.properties[index] = Some(self.attr()?),
                Element::Flag(index) => parsed.properties[index] = Some(Attr::UNIT),
                Element::Regions(group) => {
                    let arity = group.map_or(Arity::Variadic, |group| schema.regions[group].arity);
                    self.repeat(arity, b'{', &mut parsed.regions[group.unwrap_or(0)], |p| {
                        p.region(&[])
                    })?;
                }
                Element::Successors(group) => {
                    let arity =
                        group.map_or(Arity::Variadic, |group| schema.successors[group].arity);
                    self.repeat(
                        arity,
                        b'^',
                        &mut parsed.successors[group.unwrap_or(0)],
                        Self::successor,
                    )?;
                }
                Element::AttrDict { keyword: false } => self.attr_dict(state)?,
                Element::AttrDict { keyword: true } => self.attr_dict_with_keyword(state)?,
                Element::PropDict => {
                    if self.eat("<") {
                        self.property_dict(state)?;
                    }
                }
                Element::Optional { then, otherwise, .. } => {
                    let chosen = if self.starts(schema, then) { then } else { otherwise };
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

    fn clauses(
        &mut self,
        schema: &OpSchema,
        clauses: &[&[Element]],
        parsed: &mut Parsed,
        state: &mut OperationState,
    ) -> Result<()> {
        let mut seen = vec![false; clauses.len()];
        while let Some(index) = clauses.iter().position(|clause| self.starts(schema, clause)) {
            if std::mem::replace(&mut seen[index], true) {
                return Err(self.error("this clause may appear only once"));
            }
            self.elements(schema, clauses[index], parsed, state)?;
        }
        Ok(())
    }

    /// Whether the first token of `elements` comes next.
    #[inline]
    fn starts(&self, schema: &OpSchema, elements: &[Element]) -> bool {
        let is_silent = |element: &&Element| {
            matches!(element, Element::Space | Element::Newline | Element::Flag(_))
        };
        match elements.iter().find(|element| !is_silent(element)) {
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

    /// Reads the items of a field, each of which starts with `sigil`.
    #[inline]
    fn repeat<T>(
        &mut self,
        arity: Arity,
        sigil: u8,
        items: &mut Vec<T>,
        read: impl Fn(&mut Self) -> Result<T>,
    ) -> Result<()> {
        if arity != Arity::One && self.peek() != sigil {
            return Ok(());
        }
        loop {
            items.push(read(self)?);
            if arity != Arity::Variadic {
                return Ok(());
            }
            // A comma may also be what follows the field in the format.
            let end = self.mark();
            if !self.eat(",") || self.peek() != sigil {
                self.rewind(end);
                return Ok(());
            }
        }
    }

    #[inline]
    fn field_types(&mut self, schema: &OpSchema, typed: Typed, parsed: &mut Parsed) -> Result<()> {
        let arity_of = |fields: &[crate::ValueSchema], group: Group| {
            group.map_or(Arity::Variadic, |it| fields[it].arity)
        };
        let arity = match typed {
            Typed::Operands(group) => arity_of(schema.operands, group),
            Typed::Results(group) => arity_of(schema.results, group),
        };
        let types = match (arity, typed) {
            (Arity::One, Typed::Operands(Some(group))) => {
                return self.ty().map(|ty| parsed.operand_types[group].push(ty));
            }
            (Arity::One, Typed::Results(Some(group))) => {
                return self.ty().map(|ty| parsed.result_types[group].push(ty));
            }
            _ if !self.is_type_next() => Vec::new(),
            (Arity::Variadic, _) => self.types()?,
            _ => vec![self.ty()?],
        };
        parsed.set_types(typed, types);
        Ok(())
    }

    fn divide_all(
        &self,
        start: usize,
        schema: &OpSchema,
        parsed: &mut Parsed,
        state: &OperationState,
    ) -> Result<()> {
        let ctx = self.ctx;
        let sizes = |side: Side, count: usize| -> Vec<usize> {
            let fields = side.fields(schema);
            let written = side.segments(schema).and_then(|index| {
                let name = schema.properties[index].name;
                let attr = state
                    .attrs
                    .iter()
                    .find(|it| it.name.as_bytes(ctx) == name.as_bytes())
                    .map(|it| it.value);
                Vec::<i32>::from_attr(ctx, attr.or_else(|| state.properties?.get(ctx, name))?)
            });
            let size = |field: &crate::ValueSchema| {
                if field.arity == Arity::One { 1 } else { (count + 1).saturating_sub(fields.len()) }
            };
            written.map_or_else(
                || fields.iter().map(size).collect(),
                |it| it.into_iter().map(|size| size as usize).collect(),
            )
        };
        let mut fits = true;
        if let Some(names) = parsed.all_operands.take() {
            fits &= divide(&names, &sizes(Side::Operands, names.len()), &mut parsed.operands);
        }
        if let Some(types) = parsed.all_operand_types.take() {
            let sizes: Vec<_> = parsed.operands.iter().map(Vec::len).collect();
            fits &= divide(&types, &sizes, &mut parsed.operand_types);
        }
        if let Some(types) = parsed.all_result_types.take() {
            fits &= divide(&types, &sizes(Side::Results, types.len()), &mut parsed.result_types);
        }
        let problem = format_args!("'{}' has the wrong number of operands or types", schema.name);
        if fits { Ok(()) } else { Err(self.error_at_offset(start, problem)) }
    }

    /// Moves everything from `parsed` into `state`.
    #[inline]
    fn fill(
        &mut self,
        schema: &OpSchema,
        parsed: &mut Parsed,
        state: &mut OperationState,
    ) -> Result<()> {
        let ctx = self.ctx;
        let (operands, results) = (schema.operands.len(), schema.results.len());
        if let Some(index) = Side::Operands.segments(schema) {
            parsed.properties[index] =
                Some(ctx.sizes_attr(parsed.operands[..operands].iter().map(Vec::len)));
        }
        if let Some(index) = Side::Results.segments(schema) {
            parsed.properties[index] =
                Some(ctx.sizes_attr(parsed.result_types[..results].iter().map(Vec::len)));
        }
        for (names, types) in
            parsed.operands.iter_mut().zip(&mut parsed.operand_types).take(operands)
        {
            self.check_type_count(names, types)?;
            for (&name, &ty) in names.iter().zip(&*types) {
                state.operands.push(self.resolve(name, ty)?);
            }
            names.clear();
            types.clear();
        }
        for types in &mut parsed.result_types[..results] {
            state.add_results(types.iter().copied());
            types.clear();
        }
        for (value, &name) in
            parsed.properties.iter_mut().zip(&state.name.info(ctx).properties.names)
        {
            if let Some(value) = value.take() {
                state.attrs.push(NamedAttr { name, value });
            }
        }
        if schema.regions.is_empty() && schema.successors.is_empty() {
            return Ok(());
        }
        let has_all_regions = parsed.regions.first().is_some_and(|first| first.len() > 1);
        for (regions, field) in parsed.regions.iter_mut().zip(schema.regions) {
            if regions.is_empty() && field.arity == Arity::One && !has_all_regions {
                state.add_empty_regions(1);
            }
            regions.drain(..).for_each(|region| _ = state.add_region(region));
        }
        for successors in &mut parsed.successors[..schema.successors.len()] {
            state.add_successors(successors.drain(..));
        }
        Ok(())
    }
}
