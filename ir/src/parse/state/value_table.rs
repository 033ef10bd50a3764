//! The table from each `%name` to its value.
//!
//! A value may be used before it is defined. Such a *forward use* gets a *placeholder*: an argument
//! of a detached block, which the real value replaces when its definition is read.

use hashbrown::HashMap;

use super::operands::OperandName;
use crate::{Block, HandleMap, Ir, Value};

/// The values that a definition such as `%name` or `%name:3` names.
#[derive(Clone, Copy)]
pub(crate) struct Defined {
    pub(crate) first: Value,
    /// How many results of one op share the name, from `first` on.
    pub(crate) count: u32,
    /// The offset of the definition in the text.
    pub(crate) offset: usize,
}

impl Defined {
    /// The value of `%name#index`.
    #[inline]
    pub(crate) fn value(self, ir: &Ir, index: u32) -> Option<Value> {
        if index == 0 {
            return Some(self.first);
        }
        if index >= self.count {
            return None;
        }
        let op = self.first.defining_op(ir)?;
        Some(op.result_at(ir, self.first.index(ir) + index as usize))
    }
}

/// A name as one number, which is quick to compare and hash.
///
/// A name of up to eight bytes is those bytes, with the last one lowest so that numbered names are
/// neighbours in the table. A longer name is [`LONG_NAME`] and a serial number. No two names share
/// a key, because a name has neither a zero byte nor one above 127.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct NameKey(u64);

const KEY_BYTES: usize = 8;
const LONG_NAME: u64 = 1 << 63;

/// The first use of a value that is not yet defined.
#[derive(Clone, Copy)]
pub(crate) struct ForwardUse {
    pub(crate) name: OperandName,
    pub(crate) placeholder: Value,
}

#[derive(Default)]
pub(crate) struct ValueTable<'a> {
    long_names: HashMap<&'a [u8], NameKey>,
    /// The names in scope, in the order of their definitions, so the innermost region's are last.
    pub(crate) defined: HandleMap<NameKey, Defined>,
    /// By name and the number after `#`.
    pub(crate) forward_uses: HashMap<(NameKey, u32), ForwardUse>,
    /// Each placeholder that has been replaced, with its replacement.
    pub(crate) replaced: Vec<(Value, Value)>,
    /// The detached block whose arguments the placeholders are.
    pub(crate) placeholder_block: Option<Block>,
}

impl<'a> ValueTable<'a> {
    /// The key of `name`, which is a part of `text`.
    #[inline]
    pub(crate) fn key(&mut self, text: &'a [u8], name: OperandName) -> NameKey {
        let rest = &text[name.start + "%".len()..];
        let len = name.len as usize - "%".len();
        match rest.first_chunk::<KEY_BYTES>() {
            Some(&bytes) if len <= KEY_BYTES => {
                let excess_bits = 8 * (KEY_BYTES - len);
                NameKey(u64::from_be_bytes(bytes) >> excess_bits)
            }
            _ => self.key_without_shortcut(&rest[..len]),
        }
    }

    /// The key of a name that is long, or that is too near the end of the text to load as a word.
    fn key_without_shortcut(&mut self, name: &'a [u8]) -> NameKey {
        if name.len() <= KEY_BYTES {
            let mut bytes = [0; KEY_BYTES];
            bytes[KEY_BYTES - name.len()..].copy_from_slice(name);
            return NameKey(u64::from_be_bytes(bytes));
        }
        let next = NameKey(LONG_NAME | self.long_names.len() as u64);
        *self.long_names.entry(name).or_insert(next)
    }

    /// The value that `name` stands for, if it has been defined.
    #[inline]
    pub(crate) fn find(&mut self, ir: &Ir, text: &'a [u8], name: OperandName) -> Option<Value> {
        let key = self.key(text, name);
        self.defined.get(key)?.value(ir, name.index)
    }

    /// Forgets all but the first `count` definitions.
    pub(crate) fn truncate(&mut self, count: usize) {
        while self.defined.len() > count {
            self.defined.pop();
        }
    }
}
