//! Which value each `%name` stands for.

use hashbrown::HashMap;

use super::ops::{OpParser, OperandName};
use crate::{Block, Diagnostic, HandleMap, Ir, Loc, Result, Type, Value};

/// A name, or the values `#0` to `#count - 1` of one.
#[derive(Clone, Copy)]
struct Defined {
    first: Value,
    count: u32,
    offset: usize,
}

/// A name as a key. Nearly all are short enough to compare and hash as one number.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Key(u64);

#[derive(Default)]
pub(super) struct Names<'a> {
    long_names: HashMap<&'a [u8], Key>,
    /// In the order of their definitions, so the innermost region's are last.
    defined: HandleMap<Key, Defined>,
    /// The stand-ins for values that are used before they are defined, with their first uses.
    forward: HashMap<(Key, u32), (Value, OperandName)>,
    /// The stand-ins whose values have been defined since, with those.
    settled: Vec<(Value, Value)>,
    /// The detached block whose arguments the stand-ins are.
    pub(super) stand_ins: Option<Block>,
}

impl<'a> Names<'a> {
    #[inline]
    fn key(&mut self, text: &'a [u8], name: OperandName) -> Key {
        // The last digit goes lowest, so that numbered names are neighbours in the table.
        // Without the `%`. No name has a zero byte or one above 127.
        let start = name.start + 1;
        let len = name.len as usize - 1;
        match text.get(start..start + 8).and_then(|it| it.try_into().ok()) {
            Some(bytes) if len <= 8 => Key(u64::from_be_bytes(bytes) >> (64 - 8 * len)),
            _ => self.unusual_key(&text[start..start + len]),
        }
    }

    /// The value that `name` means, if it has been defined.
    #[inline]
    pub(super) fn find(&mut self, ir: &Ir, text: &'a [u8], name: OperandName) -> Option<Value> {
        let key = self.key(text, name);
        let &Defined { first, count, .. } = self.defined.get(key)?;
        if name.index == 0 {
            return Some(first);
        }
        let op = first.defining_op(ir).filter(|_| name.index < count)?;
        Some(op.result_at(ir, first.index(ir) + name.index as usize))
    }

    fn unusual_key(&mut self, name: &'a [u8]) -> Key {
        if name.len() <= 8 {
            return Key(name.iter().fold(0, |key, &byte| key << 8 | u64::from(byte)));
        }
        let next = Key(1 << 63 | self.long_names.len() as u64);
        *self.long_names.entry(name).or_insert(next)
    }

    pub(super) fn scope_start(&self) -> usize {
        self.defined.len()
    }

    pub(super) fn end_scope(&mut self, start: usize) {
        while self.defined.len() > start {
            self.defined.pop();
        }
    }
}

impl OpParser<'_> {
    fn name_error(&self, name: OperandName, problem: impl FnOnce(String) -> String) -> Diagnostic {
        let text = String::from_utf8_lossy(&self.text[name.start..][..name.len as usize]);
        let suffix = if name.index > 0 { format!("#{}", name.index) } else { String::new() };
        self.error_at_offset(name.start, problem(format!("'{text}{suffix}'")))
    }

    /// The value that `name` stands for, which must have type `ty`. It may be defined later.
    #[doc(alias = "resolveOperand")]
    #[inline]
    pub fn resolve(&mut self, name: OperandName, ty: Type) -> Result<Value> {
        if self.templates.end.is_some() {
            self.templates.resolved.push(name);
        }
        let value = match self.names.find(self.ir, self.parser.text, name) {
            Some(value) => value,
            None => self.stand_in(name, ty)?,
        };
        if value.ty(self.ir) == ty {
            Ok(value)
        } else {
            Err(self.type_clash(name, ty, value.ty(self.ir)))
        }
    }

    #[cold]
    fn type_clash(&self, name: OperandName, here: Type, earlier: Type) -> Diagnostic {
        let here = here.display(self.ctx);
        let earlier = earlier.display(self.ctx);
        self.name_error(name, |name| {
            format!("{name} has type '{here}' here, but '{earlier}' earlier")
        })
    }

    fn stand_in(&mut self, name: OperandName, ty: Type) -> Result<Value> {
        let key = self.names.key(self.parser.text, name);
        if self.names.defined.contains_key(key) {
            let problem = |name| format!("{name} names a result that does not exist");
            return Err(self.name_error(name, problem));
        }
        let block =
            *self.names.stand_ins.get_or_insert_with(|| self.ir.create_block(Loc::UNKNOWN, &[]));
        let make = || (self.ir.add_argument(block, Loc::UNKNOWN, ty), name);
        Ok(self.names.forward.entry((key, name.index)).or_insert_with(make).0)
    }

    /// [Resolves](Self::resolve) each name with the type at its position.
    #[doc(alias = "resolveOperands")]
    pub fn resolve_all(&mut self, names: &[OperandName], types: &[Type]) -> Result<Vec<Value>> {
        self.check_type_count(names, types)?;
        names.iter().zip(types).map(|(&name, &ty)| self.resolve(name, ty)).collect()
    }

    #[inline]
    pub(super) fn check_type_count(&self, names: &[OperandName], types: &[Type]) -> Result<()> {
        if names.len() == types.len() {
            return Ok(());
        }
        let offset = names.first().map_or(self.prev_end, |name| name.start);
        Err(self.error_at_offset(
            offset,
            format_args!("{} operands are given {} types", names.len(), types.len()),
        ))
    }

    /// Makes `name` stand for `count` values from `first` on.
    #[inline]
    pub(super) fn define(&mut self, name: OperandName, first: Value, count: u32) -> Result<()> {
        let key = self.names.key(self.parser.text, name);
        let defined = Defined { first, count, offset: name.start };
        if let Some(Defined { offset, .. }) = self.names.defined.insert(key, defined) {
            let error = self.name_error(name, |name| format!("redefinition of {name}"));
            return Err(error.with_note(self.error_at_offset(offset, "it is first defined here")));
        }
        if self.names.forward.is_empty() {
            Ok(())
        } else {
            self.replace_stand_ins(key, name, first, count)
        }
    }

    fn replace_stand_ins(
        &mut self,
        key: Key,
        name: OperandName,
        first: Value,
        count: u32,
    ) -> Result<()> {
        for index in 0..count {
            let Some((stand_in, _)) = self.names.forward.remove(&(key, index)) else { continue };
            let ir = &*self.ir;
            let value = first
                .defining_op(ir)
                .map_or(first, |op| op.result_at(ir, first.index(ir) + index as usize));
            if value.ty(ir) != stand_in.ty(ir) {
                return Err(self.type_clash(
                    OperandName { index, ..name },
                    value.ty(ir),
                    stand_in.ty(ir),
                ));
            }
            self.ir.replace_all_uses(stand_in, value);
            self.names.settled.push((stand_in, value));
        }
        Ok(())
    }

    /// An op is made after its regions, so it may take a stand-in for a value that those define.
    pub(super) fn replace_late_uses(&mut self) {
        for (stand_in, value) in std::mem::take(&mut self.names.settled) {
            if self.ir.contains(value) {
                self.ir.replace_all_uses(stand_in, value);
            }
        }
    }

    pub(super) fn check_all_defined(&self) -> Result<()> {
        match self.names.forward.values().map(|&(_, name)| name).min_by_key(|name| name.start) {
            Some(name) => {
                Err(self.name_error(name, |name| format!("use of undeclared value {name}")))
            }
            None => Ok(()),
        }
    }
}
