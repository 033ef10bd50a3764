//! DWARF expressions, which compute a value or where it is.

use regionir::prelude::*;

use super::dwarf::{DW_OP_LLVM_convert, Encoding, Operation};

/// `#llvm.di_expression<[DW_OP_deref, DW_OP_plus_uconst(8)]>`: a program for DWARF's stack machine.
#[derive(Clone, Debug, Default, PartialEq, Eq, DialectAttr)]
#[dialect_attr("llvm.di_expression", custom_syntax)]
pub struct DIExpressionAttr {
    /// The operations, in order.
    pub operations: Vec<DIExpressionElemAttr>,
}

/// One operation of a [`DIExpressionAttr`].
#[derive(Clone, Debug, PartialEq, Eq, DialectAttr)]
#[dialect_attr("llvm.di_expression_elem", custom_syntax)]
pub struct DIExpressionElemAttr {
    /// What it does.
    pub opcode: Operation,
    /// Its immediate operands.
    pub arguments: Vec<u64>,
}

impl DIExpressionAttr {
    fn parse(p: &mut Parser<'_>) -> Result<Self> {
        p.expect("<")?;
        let operations = if p.is_next("[") { AttrValue::parse(p)? } else { Vec::new() };
        p.expect(">")?;
        Ok(Self { operations })
    }

    fn print(&self, p: &mut Printer<'_>) {
        if self.operations.is_empty() {
            p.text("<>");
        } else {
            p.text("<[").list(&self.operations, |p, element| element.print_operation(p)).text("]>");
        }
    }
}

impl DIExpressionElemAttr {
    /// The argument at `index` as an encoding, if the operation takes one there.
    pub fn encoding_at(&self, index: usize) -> Option<Encoding> {
        let code = self.arguments.get(index).filter(|_| takes_encoding(self.opcode, index))?;
        Encoding::from_code(u32::try_from(*code).ok()?)
    }

    fn parse(p: &mut Parser<'_>) -> Result<Self> {
        let opcode = Operation::parse(p)?;
        let mut arguments = Vec::new();
        if p.eat("(") {
            p.comma_separated(|p| {
                arguments.push(parse_argument(p, takes_encoding(opcode, arguments.len()))?);
                Ok(())
            })?;
            p.expect(")")?;
        }
        Ok(Self { opcode, arguments })
    }

    fn print(&self, p: &mut Printer<'_>) {
        self.print_operation(p.text(" "));
    }

    fn print_operation(&self, p: &mut Printer<'_>) {
        self.opcode.print(p);
        if self.arguments.is_empty() {
            return;
        }
        p.text("(").list(self.arguments.iter().enumerate(), |p, (index, argument)| {
            match self.encoding_at(index) {
                Some(encoding) => encoding.print(p),
                None => argument.print(p),
            }
        });
        p.text(")");
    }
}

fn takes_encoding(opcode: Operation, index: usize) -> bool {
    opcode == DW_OP_LLVM_convert && index == 1
}

/// Reads an argument. A negative number stands for its two's complement.
fn parse_argument(p: &mut Parser<'_>, may_be_encoding: bool) -> Result<u64> {
    if may_be_encoding && Encoding::is_next(p) {
        Ok(Encoding::parse(p)?.code().into())
    } else if p.is_next("-") {
        Ok(p.integer::<i64>()? as u64)
    } else {
        p.integer()
    }
}
