//! Reading the properties and attributes of an op.
//!
//! A property can be written in the op's own syntax, in `<{...}>` or among the attributes. If it is
//! written twice, the values must be equal, since one of them would be lost.

use super::state::{OpParser, WrittenProperty};
use crate::schema::op_schema::{OPERAND_SEGMENTS, RESULT_SEGMENTS};
use crate::{
    Attr, Context, Diagnostic, HandleSet, Ident, NamedAttr, OpName, OperationState, Result,
};

/// The name under which `op` declares the property that is written as `name`. MLIR also accepts the
/// segment sizes in snake case, as its older versions wrote them.
pub(crate) fn declared_spelling(ctx: &Context, op: OpName, name: Ident) -> Ident {
    let camel_case = match name.as_bytes(ctx) {
        b"operand_segment_sizes" => ctx.ident(OPERAND_SEGMENTS),
        b"result_segment_sizes" => ctx.ident(RESULT_SEGMENTS),
        _ => return name,
    };
    if op.info(ctx).properties.names.contains(&camel_case) { camel_case } else { name }
}

/// The value that the property `entry` of `op` stands for, if it has another spelling.
fn upgraded(ctx: &Context, op: OpName, entry: NamedAttr) -> Option<Attr> {
    let index = op.info(ctx).properties.names.iter().position(|&name| name == entry.name)?;
    let property = op.schema(ctx)?.properties.get(index)?;
    let upgrade = property.upgrade.filter(|_| !(property.accepts)(ctx, entry.value))?;
    upgrade(ctx, entry.value)
}

/// # Attribute dictionaries
impl OpParser<'_> {
    /// Reads `{name = value, ...}` into `state`, if a brace comes next.
    #[doc(alias = "parseOptionalAttrDict")]
    pub fn attr_dict(&mut self, state: &mut OperationState) -> Result<()> {
        if self.is_next("{") { self.required_attr_dict(state) } else { Ok(()) }
    }

    /// Reads `attributes {name = value, ...}` into `state`, if that keyword comes next.
    #[doc(alias = "parseOptionalAttrDictWithKeyword")]
    pub fn attr_dict_with_keyword(&mut self, state: &mut OperationState) -> Result<()> {
        if self.eat("attributes") { self.required_attr_dict(state) } else { Ok(()) }
    }

    fn required_attr_dict(&mut self, state: &mut OperationState) -> Result<()> {
        let ctx = self.ctx;
        let offset = self.pos;
        let declared = &state.name.info(ctx).properties.names;
        let mut entries = self.dict()?;
        // `dict` refuses a repeat within one dictionary, but a custom form can have several. A declared
        // property may be repeated with the same value, which `check_written_properties` checks.
        let earlier: HandleSet<Ident> = state.attrs.iter().map(|attr| attr.name).collect();
        for entry in &mut entries {
            entry.name = declared_spelling(ctx, state.name, entry.name);
            if earlier.contains(entry.name) && !declared.contains(&entry.name) {
                return Err(self.given_twice(entry.name, offset));
            }
        }
        self.note_properties(state.name, &entries, offset);
        state.attrs.extend(entries);
        Ok(())
    }

    /// Reads the properties of an op in generic form, after their `<`.
    pub(super) fn properties(&mut self, state: &mut OperationState) -> Result<()> {
        let ctx = self.ctx;
        let start = self.pos;
        if self.is_next("{") {
            self.property_dict(state)?;
        } else {
            state.properties = Some(self.attr()?);
            self.expect(">")?;
        }

        // The verifier refuses properties on an op that declares none. An empty dictionary is not
        // stored, so it has to be refused here.
        if state.properties == Some(Attr::EMPTY_DICT)
            && let Some(schema) = state.name.schema(ctx)
            && schema.properties.is_empty()
            && state.name.dialect(ctx).is_some_and(|dialect| dialect.has_strict_text)
        {
            let problem = format!("'{}' op takes no properties", schema.name);
            return Err(self.error_at_offset(start, problem));
        }
        Ok(())
    }

    /// Reads `{name = value, ...}>`.
    pub(super) fn property_dict(&mut self, state: &mut OperationState) -> Result<()> {
        let ctx = self.ctx;
        let offset = self.pos;
        let mut entries = self.dict()?;
        for index in 0..entries.len() {
            let name = declared_spelling(ctx, state.name, entries[index].name);
            // If both spellings are there, the snake-case one stays, as an undeclared property.
            if name != entries[index].name && entries.iter().all(|entry| entry.name != name) {
                entries[index].name = name;
            }
            if let Some(value) = upgraded(ctx, state.name, entries[index]) {
                entries[index].value = value;
            }
        }
        self.note_properties(state.name, &entries, offset);
        state.properties = Some(ctx.dict_attr(&entries));
        self.expect(">")
    }

    /// Notes the declared properties among `entries`, whose dictionary starts at `offset`.
    fn note_properties(&mut self, op: OpName, entries: &[NamedAttr], offset: usize) {
        let info = op.info(self.ctx);
        for &entry in entries {
            if info.is_property(self.ctx, entry) {
                self.written_properties.push(WrittenProperty { entry, offset });
            }
        }
    }

    /// Checks that nothing in `state` contradicts the written properties from `first` on, and then
    /// forgets those properties.
    pub(super) fn check_written_properties(
        &mut self,
        state: &OperationState,
        first: usize,
    ) -> Result<()> {
        let listed = state.properties.and_then(|dict| dict.as_dict(self.ctx)).unwrap_or_default();
        // Going backwards reports the later of two places.
        for &WrittenProperty { entry, offset } in self.written_properties[first..].iter().rev() {
            let contradicts = |&other: &NamedAttr| {
                other.name == entry.name
                    && other != entry
                    && state.name.info(self.ctx).is_property(self.ctx, other)
            };
            if state.attrs.iter().chain(listed).any(contradicts) {
                return Err(self.given_twice(entry.name, offset));
            }
        }
        self.written_properties.truncate(first);
        Ok(())
    }

    fn given_twice(&self, name: Ident, offset: usize) -> Diagnostic {
        let name = name.display(self.ctx);
        self.error_at_offset(offset, format_args!("the attribute '{name}' is given twice"))
    }
}
