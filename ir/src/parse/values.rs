//! Reading the names of values, and defining and resolving them.
//!
//! `state/value_table.rs` explains forward uses and placeholders.

use super::state::{Defined, ForwardUse, NameKey, OpParser, OperandName};
use crate::lexical::{decimal, scan_digits};
use crate::{Diagnostic, Loc, Result, Type, Value};

/// # Operands
impl OpParser<'_> {
    /// Reads `%name`.
    pub(super) fn value_name(&mut self) -> Result<OperandName> {
        let start = self.pos;
        let name = self.sigil_name(b'%', "a value such as %x")?;
        let len = name.len().try_into().map_err(|_| self.error("this name is too long"))?;
        Ok(OperandName { start, len, index: 0 })
    }

    /// Reads `%name` or `%name#1`.
    #[doc(alias = "parseOperand")]
    pub fn operand(&mut self) -> Result<OperandName> {
        let mut name = self.value_name()?;
        let digits_start = self.pos + 1;
        if self.peek() == b'#' && self.byte_at(digits_start).is_ascii_digit() {
            let end = scan_digits(self.text, digits_start);
            name.index = decimal(&self.text[digits_start..end])
                .ok_or_else(|| self.error("this result number is too large"))?;
            self.advance_to(end);
        }
        Ok(name)
    }

    /// Reads any number of operands, with commas between.
    #[doc(alias = "parseOperandList")]
    pub fn operands(&mut self) -> Result<Vec<OperandName>> {
        if self.peek() == b'%' { self.comma_separated(Self::operand) } else { Ok(Vec::new()) }
    }

    /// The value that `name` stands for, which must have type `ty`. It may be defined later.
    #[doc(alias = "resolveOperand")]
    pub fn resolve(&mut self, name: OperandName, ty: Type) -> Result<Value> {
        let value = match self.values.find(self.ir, self.parser.text, name) {
            Some(value) => value,
            None => self.placeholder(name, ty)?,
        };
        if value.ty(self.ir) != ty {
            return Err(self.use_with_wrong_type(name, ty, value));
        }
        self.line_cache.note_operand(name, value);
        Ok(value)
    }

    /// [Resolves](Self::resolve) each name with the type at its position.
    #[doc(alias = "resolveOperands")]
    pub fn resolve_all(&mut self, names: &[OperandName], types: &[Type]) -> Result<Vec<Value>> {
        self.check_type_count(names, types)?;
        names.iter().zip(types).map(|(&name, &ty)| self.resolve(name, ty)).collect()
    }

    pub(super) fn check_type_count(&self, names: &[OperandName], types: &[Type]) -> Result<()> {
        if names.len() == types.len() {
            return Ok(());
        }
        let offset = names.first().map_or(self.prev_end, |name| name.start);
        let problem = format!("{} operands are given {} types", names.len(), types.len());
        Err(self.error_at_offset(offset, problem))
    }

    /// The error for a use of `name` with type `ty`, where `name` stands for `value`.
    #[cold]
    fn use_with_wrong_type(&mut self, name: OperandName, ty: Type, value: Value) -> Diagnostic {
        let key = self.values.key(self.parser.text, name);
        let note = match self.values.defined.get(key) {
            Some(defined) => self.error_at_offset(defined.offset, "it is defined here"),
            None => self.note_on(self.values.forward_uses[&(key, name.index)]),
        };
        self.type_mismatch(name, ty, value.ty(self.ir)).with_note(note)
    }

    /// The note that points to the first use of a value that is defined later.
    fn note_on(&self, first_use: ForwardUse) -> Diagnostic {
        self.error_at(first_use.name.mark(), "it is first used here")
    }

    #[cold]
    fn type_mismatch(&self, name: OperandName, here: Type, earlier: Type) -> Diagnostic {
        let quoted = name.quoted(self.text);
        let here = here.display(self.ctx);
        let earlier = earlier.display(self.ctx);
        self.error_at(
            name.mark(),
            format!("{quoted} has type '{here}' here, but '{earlier}' earlier"),
        )
    }

    /// The placeholder for a forward use of `name`. The first such use makes it, with type `ty`.
    fn placeholder(&mut self, name: OperandName, ty: Type) -> Result<Value> {
        let key = self.values.key(self.parser.text, name);
        if self.values.defined.contains_key(key) {
            let problem = format!("{} names a result that does not exist", name.quoted(self.text));
            return Err(self.error_at(name.mark(), problem));
        }
        let values = &mut self.values;
        let block = *values
            .placeholder_block
            .get_or_insert_with(|| self.ir.create_block(Loc::UNKNOWN, &[]));
        let first_use = values.forward_uses.entry((key, name.index)).or_insert_with(|| {
            ForwardUse { name, placeholder: self.ir.add_argument(block, Loc::UNKNOWN, ty) }
        });
        Ok(first_use.placeholder)
    }

    /// Makes `name` stand for `count` values from `first` on.
    pub(super) fn define(&mut self, name: OperandName, first: Value, count: u32) -> Result<()> {
        let key = self.values.key(self.parser.text, name);
        let defined = Defined { first, count, offset: name.start };
        if let Some(earlier) = self.values.defined.insert(key, defined) {
            return Err(self.redefinition(name, earlier));
        }
        if self.values.forward_uses.is_empty() {
            return Ok(());
        }
        self.replace_placeholders(key, name, defined)
    }

    #[cold]
    fn redefinition(&self, name: OperandName, earlier: Defined) -> Diagnostic {
        let problem = format!("redefinition of {}", name.quoted(self.text));
        let note = self.error_at_offset(earlier.offset, "it is first defined here");
        self.error_at(name.mark(), problem).with_note(note)
    }

    /// Replaces the placeholders of `name`, whose key is `key`, with the values in `defined`.
    fn replace_placeholders(
        &mut self,
        key: NameKey,
        name: OperandName,
        defined: Defined,
    ) -> Result<()> {
        for index in 0..defined.count {
            let Some(first_use) = self.values.forward_uses.remove(&(key, index)) else { continue };
            let placeholder = first_use.placeholder;
            let value = defined.value(self.ir, index).expect("the index is below the count");

            let defined_type = value.ty(self.ir);
            let used_type = placeholder.ty(self.ir);
            if defined_type != used_type {
                let name = OperandName { index, ..name };
                let error = self.type_mismatch(name, defined_type, used_type);
                return Err(error.with_note(self.note_on(first_use)));
            }
            self.ir.replace_all_uses(placeholder, value);
            self.values.replaced.push((placeholder, value));
        }
        Ok(())
    }

    /// Replaces each placeholder once more, at the end of the file. An op is created after its
    /// regions, so its operand can be a placeholder that a definition inside those regions has
    /// already replaced.
    pub(super) fn replace_late_uses(&mut self) {
        for (placeholder, value) in std::mem::take(&mut self.values.replaced) {
            if self.ir.contains(value) {
                self.ir.replace_all_uses(placeholder, value);
            }
        }
    }

    /// Reports the first forward use that no definition followed.
    pub(super) fn check_all_defined(&self) -> Result<()> {
        let names = self.values.forward_uses.values().map(|first_use| first_use.name);
        let Some(name) = names.min_by_key(|name| name.start) else { return Ok(()) };
        let problem = format!("use of undeclared value {}", name.quoted(self.text));
        Err(self.error_at(name.mark(), problem))
    }
}
