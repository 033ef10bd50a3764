//! The width of `index` at an op.

use smallvec::SmallVec;

use super::spec::{DEFAULT_INDEX_WIDTH, own_spec, stated_index_width};
use crate::{Attr, Int, Ir, Op, Region};

impl Op {
    /// The width of `index` that the nearest module around this op states, if any does.
    ///
    /// It is O(1) if no op of the `Ir` has ever had a `dlti.dl_spec`. Otherwise the answer is cached
    /// for each region, until a block or an op with regions is moved or changed.
    ///
    /// ```
    /// use regionir::dialects;
    /// use regionir::prelude::*;
    ///
    /// let mut ir = Ir::new(&Context::new(dialects::standard()));
    /// let module = ir.parse(
    ///     "module attributes {dlti.dl_spec = #dlti.dl_spec<index = 32>} { %0 = index.sizeof }",
    /// )?;
    /// let op = module.body(&ir).first_op(&ir).unwrap();
    /// assert_eq!(op.stated_index_width(&ir), Some(32));
    /// ir.detach_op(op);
    /// assert_eq!((op.stated_index_width(&ir), op.index_width(&ir)), (None, 64));
    /// # Ok::<(), Diagnostic>(())
    /// ```
    pub fn stated_index_width(self, ir: &Ir) -> Option<u32> {
        if ir.index_widths.is_enabled() { stated_in(ir, self.parent_region(ir)?) } else { None }
    }

    /// The width of `index` at this op: the [stated](Self::stated_index_width) one, or else 64.
    #[doc(alias = "getIndexBitwidth")]
    pub fn index_width(self, ir: &Ir) -> u32 {
        self.stated_index_width(ir).unwrap_or(DEFAULT_INDEX_WIDTH)
    }

    /// The number that the integer attribute `constant` stands for at this op.
    ///
    /// An `index` attribute stores 64 bits, of which only the low [`index_width`](Self::index_width)
    /// count. So a fold must use this instead of [`Attr::as_int`] for an operand that may be an
    /// `index`.
    pub fn read_integer(self, ir: &Ir, constant: Attr) -> Option<Int> {
        let int = constant.as_int(ir)?;
        if ir.index_widths.is_enabled() && constant.ty(ir) == Some(ir.index_type()) {
            return Some(int.wrap_signed(self.index_width(ir)));
        }
        Some(int)
    }
}

/// The stated width within `region`. It is remembered for each region on the way to the answer.
fn stated_in(ir: &Ir, region: Region) -> Option<u32> {
    let mut path = SmallVec::<[Region; 8]>::new();
    let mut width = None;
    let mut next = Some(region);
    while let Some(region) = next {
        if let Some(&known) = ir.index_widths.lock()?.get(region) {
            width = known;
            break;
        }
        path.push(region);
        let Some(owner) = region.parent_op(ir) else { break };
        // This runs a dialect's code, so the lock must not be held.
        width = stated_by(ir, owner);
        next = if width.is_some() { None } else { owner.parent_region(ir) };
    }
    if !path.is_empty() {
        ir.index_widths.lock()?.extend(path.into_iter().map(|region| (region, width)));
    }
    width
}

/// The width in the spec of `op` itself.
fn stated_by(ir: &Ir, op: Op) -> Option<u32> {
    own_spec(ir, op)?.entries().iter().find_map(|entry| stated_index_width(ir, entry))
}
