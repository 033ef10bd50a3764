//! Writing the functions of a large module on several threads.

use super::state::{Counters, Definitions, Names, OpPrinter, PrintOptions, Printer, Template};
use crate::analysis::signature_cache::SignatureCache;
use crate::walk::threads::Units;
use crate::{Block, HandleMap, Ir, Op, Type};

/// The state of the printer at the start of the module's body.
struct Start<'a> {
    ir: &'a Ir,
    options: PrintOptions,
    indent: usize,
    default_dialect: Option<&'static str>,
    postponed: HandleMap<Op, Counters>,
    definitions: Definitions,
}

/// What a thread keeps from one part to the next.
struct Kept {
    definitions: Definitions,
    type_texts: HandleMap<Type, Box<[u8]>>,
    templates: SignatureCache<Template>,
}

/// A part of the module, as a thread hands it over.
enum Part {
    Text(Vec<u8>),
    /// Distinct attributes and resources are named in the order of the text. So only the calling
    /// thread can write ops that name a new one.
    Unwritten(Vec<Op>),
}

impl OpPrinter<'_> {
    /// The ops of `block`, if threads can share the work of writing them. The naming of each op with
    /// regions must have been postponed, so that a thread can name the values of its own ops.
    #[inline]
    pub(super) fn parallel_ops(&self, block: Block) -> Option<Units> {
        if self.names.postponed.is_empty() || self.is_surveying() {
            return None;
        }
        let has_own_names =
            |&op: &Op| op.regions(self.ir).len() == 0 || self.names.postponed.contains_key(op);
        Units::of(self.ir, block).filter(|units| units.ops().iter().all(has_own_names))
    }

    /// Writes the ops of `units`, each on a new line.
    pub(super) fn ops_on_threads(&mut self, units: &Units) {
        let &mut Self { ir, options, indent, default_dialect, .. } = self;
        let postponed = self.names.postponed.clone();
        let definitions = self.definitions.clone();
        let start = Start { ir, options, indent, default_dialect, postponed, definitions };

        let write = |part: Part| {
            match part {
                Part::Text(text) => self.write_through(&text),
                Part::Unwritten(ops) => {
                    for op in ops {
                        self.newline().op(op);
                        self.flush_if_full();
                    }
                }
            }
            if self.status.is_ok() { Ok(()) } else { Err(()) }
        };
        // An error of the sink is already stored in `self.status`.
        let _ = units.try_each_part(|| start.kept(), |kept, ops| start.write(kept, ops), write);
    }
}

impl Start<'_> {
    fn kept(&self) -> Kept {
        let definitions = self.definitions.clone();
        Kept { definitions, type_texts: HandleMap::new(), templates: SignatureCache::new() }
    }

    fn write(&self, kept: &mut Kept, ops: &[Op]) -> Part {
        let has_named_more =
            |kept: &Kept| kept.definitions.named_count() > self.definitions.named_count();
        if has_named_more(kept) {
            return Part::Unwritten(ops.to_vec());
        }

        let mut text = Vec::new();
        let mut append = |bytes: &[u8]| {
            text.extend_from_slice(bytes);
            Ok(())
        };
        let &Self { ir, options, .. } = self;
        let mut p = OpPrinter::new(Printer::new(ir, &mut append), ir, options, Names::default());
        p.indent = self.indent;
        p.default_dialect = self.default_dialect;
        kept.swap_with(&mut p);
        for &op in ops {
            if let Some(&counters) = self.postponed.get(op) {
                p.names = Names::new(ir, op, options, counters);
            }
            p.newline().op(op);
        }
        kept.swap_with(&mut p);
        p.printer.finish().expect("writing to a `Vec` cannot fail");
        if has_named_more(kept) { Part::Unwritten(ops.to_vec()) } else { Part::Text(text) }
    }
}

impl Kept {
    fn swap_with(&mut self, p: &mut OpPrinter<'_>) {
        std::mem::swap(&mut self.definitions, &mut p.printer.definitions);
        std::mem::swap(&mut self.type_texts, &mut p.printer.type_texts);
        std::mem::swap(&mut self.templates, &mut p.templates);
    }
}
