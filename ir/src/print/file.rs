//! Writing a whole op, type, attribute or location, with the definitions that it needs.

use std::{fmt, io};

use super::definitions::Aliases;
use super::names::Names;
use super::ops::OpPrinter;
use super::{PrintOptions, Printer, Sink};
use crate::builtin::nested::Node;
use crate::parse::resources::{DIALECT_SECTION, EXTERNAL_SECTION};
use crate::threads::Units;
use crate::{Attr, Block, Context, HandleMap, Ir, Loc, Op, Traits, Type};

/// Displays an op, type, attribute or location as MLIR text.
///
/// Only an opaque type or attribute can hold bytes that are not UTF-8. It escapes those, which means
/// the same only within a string. [`Op::write`] keeps them as they are.
#[derive(Clone, Copy, Debug)]
pub struct Text<'a>(Subject<'a>);

#[derive(Clone, Copy, Debug)]
enum Subject<'a> {
    Op(&'a Ir, Op, PrintOptions),
    Node(&'a Context, Node),
}

impl fmt::Display for Text<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut write = |bytes: &[u8]| match str::from_utf8(bytes) {
            Ok(text) => f.write_str(text),
            Err(_) => bytes.utf8_chunks().try_for_each(|chunk| {
                f.write_str(chunk.valid())?;
                chunk.invalid().iter().try_for_each(|byte| write!(f, "\\{byte:02X}"))
            }),
        };
        let sink = &mut |bytes: &[u8]| write(bytes).map_err(io::Error::other);
        let printed = match self.0 {
            Subject::Op(ir, op, options) => print_op(ir, op, options, sink),
            Subject::Node(ctx, node) => print_node(ctx, node, sink),
        };
        printed.map_err(|_| fmt::Error)
    }
}

/// # Text
impl Op {
    /// Its text, as `mlir-opt` writes it. Broken IR is written in generic form.
    ///
    /// A detached op is written as a file: with aliases and resources, and a last newline. An op
    /// in a block gets the names that it has in the isolated op round it, which costs that op.
    #[doc(alias = "print", alias = "dump")]
    pub fn display(self, ir: &Ir) -> Text<'_> {
        self.display_with(ir, PrintOptions::default())
    }

    /// Like [`display`](Self::display), with options.
    pub fn display_with(self, ir: &Ir, options: PrintOptions) -> Text<'_> {
        Text(Subject::Op(ir, self, options))
    }

    /// Writes its [text](Self::display) to `out`, in large pieces.
    pub fn write(
        self,
        ir: &Ir,
        options: PrintOptions,
        out: &mut (impl io::Write + ?Sized),
    ) -> io::Result<()> {
        print_op(ir, self, options, &mut |bytes| out.write_all(bytes))
    }
}

fn print_op(ir: &Ir, op: Op, mut options: PrintOptions, sink: Sink<'_>) -> io::Result<()> {
    let outwards = || [op].into_iter().chain(op.ancestors(ir));
    let scope = outwards()
        .find(|op| op.has(ir, Traits::ISOLATED))
        .or_else(|| outwards().last())
        .unwrap_or(op);
    options.generic = options.generic || !options.assume_verified && scope.verify(ir).is_err();
    let names = Names::new(ir, scope, options, Default::default());
    let is_file = op.parent_block(ir).is_none();
    let mut p = OpPrinter::new(Printer::new(ir, sink), ir, options, names);
    if options.debug_info || ir.has_notable_nodes() && op.walk(ir).any(|op| is_notable(ir, op)) {
        p.definitions.are_needed = true;
        p.begin_survey(if is_file { Aliases::AsMlir } else { Aliases::IfNeeded });
        p.op(op);
        p.end_survey();
    }
    p.alias_definitions(false);
    p.op(op);
    let has_trailer = p.definitions.has_trailer() || op.resources(ir).next().is_some();
    if is_file || has_trailer {
        p.text("\n");
    }
    p.alias_definitions(true);
    p.resource_section(op.resources(ir));
    p.flush();
    p.printer.status
}

/// Whether `op` has a type or attribute that may need a definition.
fn is_notable(ir: &Ir, op: Op) -> bool {
    let arguments =
        op.regions(ir).flat_map(|region| region.blocks(ir)).flat_map(|block| block.arguments(ir));
    let mut values = op.operands(ir).chain(op.results(ir)).chain(arguments);
    let mut attrs = [op.properties(ir), ir.extras_of(&ir.ops[op]).attrs].into_iter().flatten();
    attrs.any(|attr| Node::Attr(attr).is_notable(ir))
        || values.any(|value| Node::Type(value.ty(ir)).is_notable(ir))
}

fn print_node(ctx: &Context, node: Node, sink: Sink<'_>) -> io::Result<()> {
    let mut p = Printer::new(ctx, sink);
    if node.summary(ctx).weight > super::definitions::MAX_EXPANSION {
        p.begin_survey(Aliases::IfNeeded);
        p.node(node);
        p.end_survey();
        p.alias_definitions(false);
    }
    p.node(node).flush();
    p.status
}

impl Type {
    /// Its text.
    pub fn display(self, ctx: &Context) -> Text<'_> {
        Text(Subject::Node(ctx, Node::Type(self)))
    }
}

impl Attr {
    /// Its text.
    pub fn display(self, ctx: &Context) -> Text<'_> {
        Text(Subject::Node(ctx, Node::of_attr(ctx, self)))
    }
}

impl Loc {
    /// Its text, as `loc(...)`.
    pub fn display(self, ctx: &Context) -> Text<'_> {
        Text(Subject::Node(ctx, Node::Loc(self)))
    }
}

impl OpPrinter<'_> {
    /// Writes the ops of `block`, each on a new line, if threads can share the work.
    #[inline]
    pub(super) fn on_threads(&mut self, block: Block) -> bool {
        let is_apart = |op: &Op| self.names.postponed.get(*op).is_some();
        let is_worth_asking =
            !self.definitions.are_needed && block.first_op(self.ir).as_ref().is_some_and(is_apart);
        let units = is_worth_asking.then(|| Units::of(self.ir, block)).flatten();
        let units = units.filter(|units| units.ops().iter().all(is_apart));
        units.map(|units| self.units(&units)).is_some()
    }

    fn units(&mut self, units: &Units) {
        let Self { printer, ir, options, names, indent, default_dialect, .. } = self;
        let write = |ops: &[Op]| {
            let mut text = Vec::new();
            let sink = &mut |bytes: &[u8]| io::Write::write_all(&mut text, bytes);
            let mut p = OpPrinter::new(Printer::new(ir, sink), ir, *options, Names::default());
            (p.indent, p.default_dialect) = (*indent, *default_dialect);
            for &op in ops {
                p.names = Names::new(ir, op, *options, names.postponed.get(op).unwrap_or_default());
                p.newline().op(op);
            }
            p.flush();
            drop(p);
            text
        };
        printer.flush();
        if printer.status.is_ok() {
            printer.status = units.try_each_part(write, |text| (printer.sink)(&text));
        }
    }
}

impl Printer<'_> {
    /// Writes the blobs that were used, and the entries that were kept from a file.
    fn resource_section(&mut self, kept: impl Iterator<Item = [Attr; 4]>) {
        let ctx = self.ctx;
        let mut sections = [DIALECT_SECTION, EXTERNAL_SECTION]
            .map(|name| (name, HandleMap::<&[u8], Vec<_>>::new()));
        for (key, blob) in self.definitions.blobs() {
            sections[0]
                .1
                .get_or_insert_with(b"builtin", Vec::new)
                .push((key.as_bytes(ctx), Ok(blob)));
        }
        for [section, group, key, value] in kept {
            let [group, key] =
                [group, key].map(|it| it.as_ident(ctx).map_or(&[][..], |it| it.as_bytes(ctx)));
            let groups =
                &mut sections[usize::from(section.as_str(ctx) == Some(EXTERNAL_SECTION))].1;
            groups.get_or_insert_with(group, Vec::new).push((key, Err(value)));
        }
        if sections.iter().all(|(_, groups)| groups.is_empty()) {
            return;
        }
        self.text("\n{-#\n").separated(
            ",\n",
            sections.iter().filter(|it| !it.1.is_empty()),
            |p, (name, groups)| {
                p.text("  ").text(name).text(": {\n").separated(
                    ",\n",
                    groups.iter(),
                    |p, (group, entries)| {
                        p.text("    ").bytes(group).text(": {\n").separated(
                            ",\n",
                            entries,
                            |p, &(key, value)| {
                                p.text("      ").keyword_or_string(key).text(": ");
                                match value {
                                    Ok(blob) => p
                                        .text("\"0x")
                                        .hex(&blob.alignment.to_le_bytes())
                                        .hex(blob.data.as_bytes(ctx))
                                        .text("\""),
                                    Err(value) => p.attr(value),
                                };
                                p.flush_if_full();
                            },
                        );
                        p.text("\n    }");
                    },
                );
                p.text("\n  }");
            },
        );
        self.text("\n#-}\n");
    }
}
