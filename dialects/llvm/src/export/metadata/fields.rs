//! Writing the fields of debug nodes, as in `!DIFile(filename: "a.c", directory: "")`.

use regionir::prelude::*;

use super::expressions::write_expression;
use super::table::{Metadata, kind_of};
use crate::debug::{DIExpressionAttr, DIFileAttr};
use crate::export::problem::{Outcome, refuse};
use crate::export::text::{Piece, put, quoted, when};

impl Metadata<'_> {
    /// Writes the node of a debug attribute, which has this `number`.
    pub(super) fn debug_node(&mut self, attr: Attr, number: usize) -> Outcome {
        let ir = self.ir;
        self.has_debug_nodes = true;
        match kind_of(ir, attr) {
            "di_file" => self.file(read(ir, attr)),
            "di_subprogram" => self.subprogram(attr, read(ir, attr))?,
            "di_lexical_block" => self.lexical_block(read(ir, attr))?,
            "di_lexical_block_file" => self.lexical_block_file(read(ir, attr))?,
            "di_module" => self.module(read(ir, attr))?,
            "di_namespace" => self.namespace(read(ir, attr))?,
            "di_common_block" => self.common_block(read(ir, attr))?,
            "di_basic_type" => self.basic_type(read(ir, attr))?,
            "di_derived_type" => self.derived_type(read(ir, attr))?,
            "di_composite_type" => self.composite_type(read(ir, attr))?,
            "di_subroutine_type" => self.subroutine_type(read(ir, attr))?,
            "di_string_type" => self.string_type(read(ir, attr))?,
            "di_subrange" => self.subrange(read(ir, attr))?,
            "di_generic_subrange" => self.generic_subrange(read(ir, attr))?,
            "di_local_variable" => self.local_variable(read(ir, attr))?,
            "di_global_variable" => self.global_variable(read(ir, attr))?,
            "di_global_variable_expression" => self.global_expression(read(ir, attr), number)?,
            "di_label" => self.label(read(ir, attr))?,
            "di_imported_entity" => self.imported_entity(read(ir, attr))?,
            kind => refuse!("a #llvm.{kind} is where a debug node belongs"),
        }
        put!(self.out, ")");
        Ok(())
    }

    /// Starts a node, such as `!DIFile(`.
    pub(super) fn open(&mut self, start: &str) {
        put!(self.out, start, "(");
    }

    pub(super) fn key(&mut self, name: &str) {
        put!(self.out, when(!self.out.ends_with(b"("), ", "), name, ": ");
    }

    pub(super) fn field(&mut self, name: &str, value: impl Piece) {
        self.key(name);
        put!(self.out, value);
    }

    pub(super) fn optional(&mut self, name: &str, value: Option<impl Piece>) {
        if let Some(value) = value {
            self.field(name, value);
        }
    }

    /// Writes a number, unless it is 0.
    pub(super) fn count(&mut self, name: &str, value: impl Into<u64>) {
        self.optional(name, Some(value.into()).filter(|&value| value != 0));
    }

    pub(super) fn string(&mut self, name: &str, text: impl Into<Option<Ident>>) {
        self.optional(name, text.into().map(|text| quoted(self.ir, text)));
    }

    /// Writes a reference to a node, if there is one.
    pub(super) fn node(&mut self, name: &str, value: Option<impl AttrValue>) -> Outcome {
        let Some(value) = value else { return Ok(()) };
        self.key(name);
        self.operand(value.to_attr(self.ir))
    }

    /// Writes a reference to a node, or else `null`.
    pub(super) fn nullable(&mut self, name: &str, value: Option<impl AttrValue>) -> Outcome {
        if value.is_none() {
            self.field(name, "null");
        }
        self.node(name, value)
    }

    /// Writes a tuple of nodes, unless it is empty.
    pub(super) fn nodes(&mut self, name: &str, items: &[impl AttrValue]) -> Outcome {
        let ir = self.ir;
        let attrs = items.iter().map(|item| item.to_attr(ir));
        let attrs: Vec<Attr> = attrs.filter(|&attr| kind_of(ir, attr) != "di_null_type").collect();
        if attrs.is_empty() {
            return Ok(());
        }
        self.key(name);
        self.tuple(attrs)
    }

    pub(super) fn expression(
        &mut self,
        name: &str,
        value: Option<AttrOf<DIExpressionAttr>>,
    ) -> Outcome {
        let Some(value) = value else { return Ok(()) };
        self.key(name);
        write_expression(&value.get(self.ir), &mut self.out)
    }

    /// Writes the file and the line. LLVM refuses a line without a file.
    pub(super) fn place(&mut self, file: Option<AttrOf<DIFileAttr>>, line: u32) -> Outcome {
        self.node("file", file)?;
        self.count("line", if file.is_some() { line } else { 0 });
        Ok(())
    }
}

/// The struct of `attr`, whose kind is known.
pub(super) fn read<A: DialectAttr>(ctx: &Context, attr: Attr) -> A {
    attr.downcast(ctx).expect("the kind of the attribute was checked")
}
