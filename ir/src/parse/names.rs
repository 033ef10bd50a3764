//! Which value each `%name` stands for.

use hashbrown::HashMap;
use hashbrown::hash_map::Entry;

use super::ops::{OpParser, OperandName};
use crate::{Block, Diagnostic, Loc, Result, Type, Value};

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
    defined: HashMap<Key, Defined>,
    /// The defined names in order, so that those of a region can be forgotten at its end.
    order: Vec<Key>,
    /// The stand-ins for values that are used before they are defined, with their first uses.
    forward: HashMap<(Key, u32), (Value, OperandName)>,
    /// The detached block whose arguments the stand-ins are.
    pub(super) stand_ins: Option<Block>,
}

impl<'a> Names<'a> {
    #[inline]
    fn key(&mut self, text: &'a [u8], name: OperandName) -> Key {
        // Without the `%`. No name has a zero byte or one above 127.
        let (start, len) = (name.start + 1, name.len as usize - 1);
        match text.get(start..start + 8).and_then(|it| it.try_into().ok()) {
            Some(bytes) if len <= 8 => Key(u64::from_le_bytes(bytes) & u64::MAX >> (64 - 8 * len)),
            _ => self.unusual_key(&text[start..start + len]),
        }
    }

    fn unusual_key(&mut self, name: &'a [u8]) -> Key {
        if name.len() <= 8 {
            return Key(name.iter().rev().fold(0, |key, &byte| key << 8 | u64::from(byte)));
        }
        let next = Key(1 << 63 | self.long_names.len() as u64);
        *self.long_names.entry(name).or_insert(next)
    }

    pub(super) fn scope_start(&self) -> usize {
        self.order.len()
    }

    pub(super) fn end_scope(&mut self, start: usize) {
        // Clearing costs the capacity, which a much larger scope may have left.
        if start == 0 && self.order.len() * 8 >= self.defined.capacity() {
            self.defined.clear();
        } else {
            self.order[start..].iter().for_each(|key| _ = self.defined.remove(key));
        }
        self.order.truncate(start);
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
        let key = self.names.key(self.parser.text, name);
        let value = match self.names.defined.get(&key) {
            Some(defined) if name.index == 0 => defined.first,
            Some(&Defined { first, count, .. }) => {
                match first.defining_op(self.ir).filter(|_| name.index < count) {
                    Some(op) => op.result_at(self.ir, first.index(self.ir) + name.index as usize),
                    None => {
                        return Err(self.name_error(name, |name| {
                            format!("{name} names a result that does not exist")
                        }));
                    }
                }
            }
            None => self.stand_in(key, name, ty),
        };
        if value.ty(self.ir) == ty {
            Ok(value)
        } else {
            Err(self.type_clash(name, ty, value.ty(self.ir)))
        }
    }

    #[cold]
    fn type_clash(&self, name: OperandName, here: Type, earlier: Type) -> Diagnostic {
        let (here, earlier) = (here.display(self.ctx), earlier.display(self.ctx));
        self.name_error(name, |name| {
            format!("{name} has type '{here}' here, but '{earlier}' earlier")
        })
    }

    fn stand_in(&mut self, key: Key, name: OperandName, ty: Type) -> Value {
        let block =
            *self.names.stand_ins.get_or_insert_with(|| self.ir.create_block(Loc::UNKNOWN, &[]));
        let make = || (self.ir.add_argument(block, Loc::UNKNOWN, ty), name);
        self.names.forward.entry((key, name.index)).or_insert_with(make).0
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
        match self.names.defined.entry(key) {
            Entry::Vacant(entry) => _ = entry.insert(Defined { first, count, offset: name.start }),
            Entry::Occupied(entry) => {
                let offset = entry.get().offset;
                let error = self.name_error(name, |name| format!("redefinition of {name}"));
                return Err(
                    error.with_note(self.error_at_offset(offset, "it is first defined here"))
                );
            }
        }
        self.names.order.push(key);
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
        }
        Ok(())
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
