//! Inline assembly, whose constraints must agree with its operands and its result.

use regionir::prelude::*;

use super::forms::Form;
use crate::attrs::AsmDialect;
use crate::export::functions::check_not_reserved;
use crate::export::problem::{Outcome, Problem, refuse, require};
use crate::export::text::{comma, put, quoted, when};
use crate::export::writer::Writer;
use crate::ops::InlineAsmOp;
use crate::ops::constraints::address_space;
use crate::types::StructType;

impl Writer<'_> {
    pub(super) fn inline_asm(&mut self, asm: InlineAsmOp) -> Outcome {
        let ir = self.ir;
        let arguments = asm.arguments(ir);
        let Shape { result_count, are_indirect } = Shape::of(asm.constraints(ir).as_bytes(ir))?;
        let result_value = Form::InlineAsm.result(ir, *asm);
        let result = result_value.map(|value| value.ty(ir));
        let field_count = result.and_then(|ty| StructType::body_of(ir, ty)).map(|body| body.len());
        let has_results = match result_count {
            0 => result.is_none(),
            1 => result.is_some() && field_count.is_none(),
            count => field_count == Some(count),
        };
        require!(has_results, "its constraints have {result_count} direct outputs");
        let count = are_indirect.len();
        require!(arguments.len() == count, "its constraints have {count} operands");
        asm.operand_types(ir).chain(result).try_for_each(|ty| check_not_reserved(ir, ty))?;

        put!(self.out, asm.tail_call_kind(ir).tail_call_kind, "call ");
        put!(
            self.out,
            result_value.map_or(&b"void"[..], |value| self.names.type_of(value)),
            " asm "
        );
        put!(self.out, when(asm.has_side_effects(ir), "sideeffect "));
        put!(self.out, when(asm.is_align_stack(ir), "alignstack "));
        put!(self.out, when(asm.asm_dialect(ir) == Some(AsmDialect::Intel), "inteldialect "));
        put!(self.out, quoted(ir, asm.asm_string(ir)), ", ", quoted(ir, asm.constraints(ir)), "(");
        let dicts = asm.operand_attrs(ir).unwrap_or_default();
        for (index, (argument, is_indirect)) in arguments.zip(are_indirect).enumerate() {
            let element =
                dicts.get(index).and_then(|dict| dict.get(ir, "elementtype")?.as_type(ir));
            let is_pointer = address_space(ir, argument.ty(ir)).is_some();
            require!(
                element.is_some() == is_indirect && (is_pointer || !is_indirect),
                "exactly the operands of indirect constraints must be pointers with an 'elementtype'"
            );
            put!(self.out, comma(index), self.names.type_of(argument), " ");
            if let Some(element) = element {
                put!(self.out, "elementtype(", self.types.sized(element)?, ") ");
            }
            // A constraint such as `i` needs a constant, even one that is computed.
            match self.evaluate(argument)? {
                Some(constant) => self.constant(&constant, argument.ty(ir))?,
                None => put!(self.out, self.names.bare(argument)),
            }
        }
        put!(self.out, ")");
        Ok(())
    }
}

/// What a string of constraints demands of its op.
struct Shape {
    result_count: usize,
    /// For each operand, whether it is the address of the value.
    are_indirect: Vec<bool>,
}

#[derive(Clone, Copy, PartialEq)]
enum Role {
    Output,
    Input,
    Clobber,
}

impl Shape {
    fn of(text: &[u8]) -> Outcome<Self> {
        let mut shape = Self { result_count: 0, are_indirect: Vec::new() };
        let mut roles = Vec::new();
        let mut tied_outputs = HandleSet::new();
        let mut has_input = false;
        for part in text.split(|&byte| byte == b',').filter(|_| !text.is_empty()) {
            let malformed =
                || Problem(format!("the constraint '{}' is malformed", part.escape_ascii()));
            let constraint = Constraint::parse(part).ok_or_else(malformed)?;
            for &(alternative, output) in &constraint.ties {
                let is_free = roles.get(output) == Some(&Role::Output)
                    && tied_outputs.insert((alternative, output));
                if !is_free || constraint.role != Role::Input {
                    return Err(malformed());
                }
            }
            let follows_clobber = roles.last() == Some(&Role::Clobber);
            match constraint.role {
                Role::Output | Role::Input if follows_clobber => refuse!("clobbers must come last"),
                Role::Output if has_input => refuse!("outputs must come before inputs"),
                Role::Output if !constraint.is_indirect => shape.result_count += 1,
                Role::Output | Role::Input => shape.are_indirect.push(constraint.is_indirect),
                Role::Clobber => {}
            }
            has_input |= constraint.role == Role::Input;
            roles.push(constraint.role);
        }
        Ok(shape)
    }
}

struct Constraint {
    role: Role,
    is_indirect: bool,
    /// The outputs whose registers it shares, each with the number of the alternative that says so.
    ties: Vec<(usize, usize)>,
}

impl Constraint {
    fn parse(text: &[u8]) -> Option<Self> {
        let (role, rest) = match text {
            [b'~', b'{', ..] => (Role::Clobber, &text[1..]),
            [b'=', rest @ ..] => (Role::Output, rest),
            // A label needs `callbr`, which the dialect lacks.
            [b'~' | b'!', ..] => return None,
            _ => (Role::Input, text),
        };
        let is_indirect = rest.starts_with(b"*");
        let rest = &rest[usize::from(is_indirect)..];
        let modifier_count = rest.iter().take_while(|byte| b"&%#*".contains(byte)).count();
        let (modifiers, mut rest) = rest.split_at(modifier_count);
        let are_valid = match modifiers {
            b"" | b"%" => true,
            b"&" | b"&%" | b"%&" => role == Role::Output,
            _ => false,
        };
        if !are_valid || rest.is_empty() {
            return None;
        }

        let mut ties = Vec::new();
        let mut alternative = 0;
        while let Some(&first) = rest.first() {
            let length = match first {
                b'{' => rest.iter().position(|&byte| byte == b'}')? + 1,
                b'^' => 3,
                b'@' => {
                    2 + char::from(*rest.get(1)?).to_digit(10).filter(|&count| count > 0)? as usize
                }
                b'0'..=b'9' => rest.iter().take_while(|byte| byte.is_ascii_digit()).count(),
                _ => 1,
            };
            let (code, later) = rest.split_at_checked(length)?;
            if first.is_ascii_digit() {
                ties.push((alternative, std::str::from_utf8(code).ok()?.parse().ok()?));
            }
            alternative += usize::from(first == b'|');
            rest = later;
        }
        Some(Self { role, is_indirect, ties })
    }
}
