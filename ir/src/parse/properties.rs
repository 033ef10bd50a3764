//! Reading the properties and attributes of an op.
//!
//! A property may stand in the op's own syntax, in `<{...}>` or among the attributes. Two places
//! must not disagree, since either value would be lost.

use super::ops::OpParser;
use crate::schema::groups::{OPERAND_SEGMENTS, RESULT_SEGMENTS};
use crate::{Context, Diagnostic, Ident, NamedAttr, OpName, OperationState, Result};

/// A property that stands in a dictionary, and the offset of that.
pub(super) struct WrittenProperty {
    entry: NamedAttr,
    offset: usize,
}

/// The name that a property of `op` has today. Older files spell the segment sizes in snake case.
fn current_name(ctx: &Context, op: OpName, name: Ident) -> Ident {
    let current = match name.as_bytes(ctx) {
        b"operand_segment_sizes" => ctx.ident(OPERAND_SEGMENTS),
        b"result_segment_sizes" => ctx.ident(RESULT_SEGMENTS),
        _ => return name,
    };
    if op.info(ctx).properties.names.contains(&current) { current } else { name }
}

impl OpParser<'_> {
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
        // The verifier refuses any others, but would not see that there was an empty dictionary.
        if state.properties == Some(crate::Attr::EMPTY_DICT)
            && state.name.schema(ctx).is_some_and(|schema| schema.properties.is_empty())
            && state.name.dialect(ctx).is_some_and(|dialect| dialect.has_strict_text)
        {
            let name = state.name.as_str(ctx);
            return Err(
                self.error_at_offset(start, format_args!("'{name}' op takes no properties"))
            );
        }
        Ok(())
    }

    /// Reads `{name = value, ...}>`.
    pub(super) fn property_dict(&mut self, state: &mut OperationState) -> Result<()> {
        let ctx = self.ctx;
        let offset = self.pos;
        let mut entries = self.dict()?;
        for index in 0..entries.len() {
            let name = current_name(ctx, state.name, entries[index].name);
            // Beside the current spelling, the old one is just a property that the op lacks.
            if name != entries[index].name && entries.iter().all(|entry| entry.name != name) {
                entries[index].name = name;
            }
        }
        self.note_properties(state.name, &entries, offset);
        state.properties = Some(ctx.dict_attr(&entries));
        self.expect(">")
    }

    pub(super) fn required_attr_dict(&mut self, state: &mut OperationState) -> Result<()> {
        let ctx = self.ctx;
        let offset = self.pos;
        let declared = &state.name.info(ctx).properties.names;
        let mut entries = self.dict()?;
        for entry in &mut entries {
            entry.name = current_name(ctx, state.name, entry.name);
            let is_repeated = state.attrs.iter().take(64).any(|other| other.name == entry.name);
            if is_repeated && !declared.contains(&entry.name) {
                return Err(self.given_twice(entry.name, offset));
            }
        }
        self.note_properties(state.name, &entries, offset);
        state.attrs.extend(entries);
        Ok(())
    }

    fn note_properties(&mut self, op: OpName, entries: &[NamedAttr], offset: usize) {
        let declared = &op.info(self.ctx).properties.names;
        let properties = entries.iter().filter(|entry| declared.contains(&entry.name));
        self.written_properties.extend(properties.map(|&entry| WrittenProperty { entry, offset }));
    }

    /// Checks that nothing else in `state` contradicts the written properties from `first` on, and
    /// forgets those.
    pub(super) fn check_written_properties(
        &mut self,
        state: &OperationState,
        first: usize,
    ) -> Result<()> {
        let listed = state.properties.and_then(|dict| dict.as_dict(self.ctx)).unwrap_or_default();
        // The later of two places gets the blame.
        for &WrittenProperty { entry, offset } in self.written_properties[first..].iter().rev() {
            let contradicts = |other: &NamedAttr| other.name == entry.name && *other != entry;
            if state.attrs.iter().chain(listed).any(contradicts) {
                return Err(self.given_twice(entry.name, offset));
            }
        }
        self.written_properties.truncate(first);
        Ok(())
    }

    fn given_twice(&self, name: Ident, offset: usize) -> Diagnostic {
        let name = name.to_str_lossy(self.ctx);
        self.error_at_offset(offset, format_args!("the attribute '{name}' is given twice"))
    }
}
