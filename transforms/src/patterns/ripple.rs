//! Following up the values that are forwarded into a wide op.
//!
//! A carried value may turn out never to change only once its neighbour has been forwarded and an
//! op has folded. The driver would find each of those by looking at the whole op again.

use regionir_ir::{HandleMap, HandleSet, Ir, Op, Traits, Use, Value};

use super::targets::{Source, Targets};
use crate::fold::Folder;

/// With fewer targets than this, looking at all of them again is as quick.
pub(super) const MIN_TARGETS: usize = 64;
/// How many targets may feed one, if its origin is to be found here.
const NEAR: usize = 8;

pub(super) struct Ripple<'a> {
    op: Op,
    targets: &'a mut Targets,
    /// The targets that each value is a source of.
    readers: HandleMap<Value, Vec<usize>>,
    /// Those with a new source, and ops with a new operand.
    stale_targets: Vec<usize>,
    stale_ops: HandleSet<Op>,
}

impl<'a> Ripple<'a> {
    pub(super) fn new(op: Op, targets: &'a mut Targets) -> Self {
        let mut readers = HandleMap::<Value, Vec<usize>>::new();
        for (number, target) in targets.all.iter().enumerate() {
            for &source in targets.sources(target) {
                let readers = readers.get_or_insert_with(source, Vec::new);
                if readers.last() != Some(&number) {
                    readers.push(number);
                }
            }
        }
        Self { op, targets, readers, stale_targets: Vec::new(), stale_ops: HandleSet::new() }
    }

    /// Gives the uses of the target `number` to `origin`.
    pub(super) fn forward(&mut self, ir: &mut Ir, number: usize, origin: Value) {
        let target = &self.targets.all[number];
        let old = target.value;
        let is_inner = !target.is_result;
        if self.targets.can_forward(ir, target, origin) {
            self.stale_ops.extend(old.users(ir).filter(|_| is_inner));
            ir.replace_all_uses(old, origin);
            self.rename(old, origin);
        }
    }

    /// Folds and forwards, until that leads no further.
    pub(super) fn settle(&mut self, ir: &mut Ir) {
        let mut folder = Folder::new(self.op.parent_op(ir).unwrap_or(self.op));
        loop {
            if let Some(number) = self.stale_targets.pop() {
                if let Some(origin) = self.origin(ir, number) {
                    self.forward(ir, number, origin);
                }
            } else if let Some(op) = self.stale_ops.pop() {
                self.fold(ir, &mut folder, op);
            } else {
                return;
            }
        }
    }

    fn fold(&mut self, ir: &mut Ir, folder: &mut Folder, op: Op) -> Option<()> {
        let is_plain = ir.contains(op)
            && !op.has(ir, Traits::TERMINATOR)
            && (op.results(ir).len(), op.regions(ir).len()) == (1, 0)
            && op.operands(ir).len() <= NEAR;
        let old = is_plain.then(|| op.result_at(ir, 0))?;
        let uses: Vec<Use> = old.uses(ir).collect();
        folder.fold(ir, op);
        let new = Some(uses.first().filter(|it| it.op != op)?.value(ir)).filter(|&it| it != old)?;
        self.stale_ops.extend(uses.iter().map(|it| it.op));
        self.rename(old, new);
        Some(())
    }

    fn rename(&mut self, old: Value, new: Value) {
        let Some(readers) = self.readers.swap_remove(old) else { return };
        for &number in &readers {
            let sources = self.targets.sources_mut(number).iter_mut();
            sources.filter(|it| **it == old).for_each(|it| *it = new);
        }
        self.stale_targets.extend(&readers);
        self.readers.get_or_insert_with(new, Vec::new).extend(readers);
    }

    /// The value from outside that the target `number` always has, if that is quickly seen.
    fn origin(&self, ir: &Ir, number: usize) -> Option<Value> {
        let mut seen = HandleSet::from_iter([number]);
        let mut done = 0;
        let mut origin = None;
        while let Some(number) = seen.get(done) {
            for &value in self.targets.sources(&self.targets.all[number]) {
                match self.targets.classify(ir, ir.contains(value).then_some(value)?) {
                    Source::Target(other) => _ = seen.insert(other),
                    Source::Other(Some(value)) if *origin.get_or_insert(value) == value => {}
                    Source::Other(_) => return None,
                }
            }
            done = Some(done + 1).filter(|&done| done <= NEAR)?;
        }
        origin
    }
}
