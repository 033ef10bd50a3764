//! The entry points: the text of an op, type, attribute or location.

use std::{fmt, io};

use super::file::{print_node, print_op};
use super::state::PrintOptions;
use crate::builtin::node::Node;
use crate::{Attr, Context, Ir, Loc, Op, Type};

/// Displays an op, type, attribute or location as MLIR text.
///
/// Only an opaque type or attribute can hold bytes that are not UTF-8. They are displayed as `\FF`
/// escapes, which read back as the same bytes only within a string. [`Op::write`] keeps them as
/// they are.
#[derive(Clone, Copy, Debug)]
pub struct Text<'a>(Subject<'a>);

#[derive(Clone, Copy, Debug)]
enum Subject<'a> {
    Op(&'a Ir, Op, PrintOptions),
    Node(&'a Context, Node),
}

impl fmt::Display for Text<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let sink = &mut |bytes: &[u8]| write_losslessly(f, bytes).map_err(io::Error::other);
        let printed = match self.0 {
            Subject::Op(ir, op, options) => print_op(ir, op, options, sink),
            Subject::Node(ctx, node) => print_node(ctx, node, sink),
        };
        printed.map_err(|_| fmt::Error)
    }
}

/// Writes `bytes`, with MLIR's escape for each byte that is not UTF-8. The text may be parsed
/// again, so the lossy conversion that serves for messages would change the IR.
fn write_losslessly(f: &mut fmt::Formatter<'_>, bytes: &[u8]) -> fmt::Result {
    // This check is several times as fast as the loop.
    if let Ok(text) = str::from_utf8(bytes) {
        return f.write_str(text);
    }
    for chunk in bytes.utf8_chunks() {
        f.write_str(chunk.valid())?;
        for byte in chunk.invalid() {
            write!(f, "\\{byte:02X}")?;
        }
    }
    Ok(())
}

/// # Text
impl Op {
    /// This op's text, as `mlir-opt` writes it. Invalid IR is written in generic form.
    ///
    /// A detached op is written as a file: with aliases and resources, and a last newline. An op
    /// in a block gets the names that it has in the nearest enclosing isolated op, so printing it
    /// takes time linear in the size of that enclosing op.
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
