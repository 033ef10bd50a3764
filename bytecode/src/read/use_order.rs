//! Reading and applying the order of a value's uses.
//!
//! By default the uses of a value are ordered from the last in the file to the first. Any other
//! order is stored as a permutation, which gives each of those uses its position.

use std::ops::Range;

use regionir::{Ir, Use, Value};

use super::cursor::Cursor;
use super::error::{Error, Result};

/// An order that is applied once all uses of its value have been read.
pub(super) struct UseOrder {
    /// The slot of the value.
    pub(super) slot: usize,
    offset: usize,
    /// Whether `numbers` has pairs of an old and a new position, and leaves out the uses that stay.
    /// Otherwise it has the new position of each use.
    has_pairs: bool,
    numbers: Vec<u32>,
}

/// Reads the orders of some of the values in `slots`: the results of an op, or the arguments of a
/// block.
pub(super) fn read_orders(
    cursor: &mut Cursor<'_>,
    slots: Range<usize>,
    orders: &mut Vec<UseOrder>,
) -> Result<()> {
    let is_single = slots.len() == 1;
    let count = if is_single { 1 } else { cursor.count()? };
    let mut is_ordered = vec![false; slots.len()];
    for _ in 0..count {
        let offset = cursor.offset();
        let index = if is_single { 0 } else { cursor.index(slots.len(), "value")? };
        if std::mem::replace(&mut is_ordered[index], true) {
            return Err(Error::new(offset, "a value has two orders of its uses"));
        }
        let (len, has_pairs) = cursor.flagged_number()?;
        let len = cursor.check_count(len)?;
        let numbers = (0..len).map(|_| cursor.small_number()).collect::<Result<_>>()?;
        orders.push(UseOrder { slot: slots.start + index, offset, has_pairs, numbers });
    }
    Ok(())
}

impl UseOrder {
    pub(super) fn apply(self, ir: &mut Ir, value: Value) -> Result<()> {
        let uses: Vec<Use> = value.uses(ir).collect();
        let Some(order) = self.permute(&uses) else {
            let count = uses.len();
            let problem = format!("the order is not a permutation of the value's {count} uses");
            return Err(Error::new(self.offset, problem));
        };
        ir.set_use_order(value, &order);
        Ok(())
    }

    fn permute(&self, uses: &[Use]) -> Option<Vec<Use>> {
        let mut positions = self.numbers.clone();
        if self.has_pairs {
            let (pairs, []) = self.numbers.as_chunks() else { return None };
            positions = (0..uses.len() as u32).collect();
            for &[old, new] in pairs {
                *positions.get_mut(old as usize)? = new;
            }
        }
        if positions.len() != uses.len() {
            return None;
        }
        let mut order = vec![None; uses.len()];
        for (&position, &moved) in positions.iter().zip(uses) {
            *order.get_mut(position as usize)? = Some(moved);
        }
        order.into_iter().collect()
    }
}
