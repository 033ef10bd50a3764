//! A module's data layout, as LLVM's string.

use regionir::dialects::dlti::{self, FunctionPointerAlignmentAttr, SpecAttr};
use regionir::layout::{Alignment, DataLayout, LayoutEntry, LayoutKey};
use regionir::prelude::*;

use super::problem::{Outcome, Problem, refuse, require};
use super::types::scalar_width;
use crate::ops::constraints::{address_space, scalar, vector_length};
use crate::types::{DATA_LAYOUT, LAYOUT_DEFAULTS, StructType, parse_data_layout};

/// LLVM stores the alignments of a layout, in bits, below this.
const ALIGNMENT_LIMIT: u64 = 1 << 16;
const PROGRAM_SPACE: &[u8] = b"dlti.program_memory_space";

pub(super) struct TargetLayout {
    /// It is empty if the module states no layout.
    pub(super) text: String,
    /// The address space of functions.
    pub(super) program_space: u32,
    /// The width of an offset, for each address space that has an entry.
    index_widths: HandleMap<u32, u64>,
}

impl TargetLayout {
    pub(super) fn of(ir: &Ir, module: ModuleOp) -> Outcome<Self> {
        let text = parts(ir, module)?.join("-");
        let entries = parse_data_layout(ir, &text)
            .map_err(|error| Problem(format!("in the data layout, {}", error.message())))?;
        text.split('-').try_for_each(check_part)?;

        let mut layout = Self { text, program_space: 0, index_widths: HandleMap::new() };
        for LayoutEntry { key, value } in entries {
            match (key, &numbers(ir, value)[..]) {
                (LayoutKey::Name(name), &[space]) if name.as_bytes(ir) == PROGRAM_SPACE => {
                    layout.program_space = space as u32;
                }
                (LayoutKey::Type(ty), &[_, _, _, width]) => {
                    layout.index_widths.extend(address_space(ir, ty).map(|space| (space, width)));
                }
                _ => {}
            }
        }
        Ok(layout)
    }

    /// The width of an offset from a pointer into `space`.
    pub(super) fn index_width(&self, space: u32) -> Option<u64> {
        self.index_widths.get(space).or_else(|| self.index_widths.get(0)).copied()
    }
}

/// The parts of a string that gives types the layouts that [`DataLayout`] gives them in `module`.
fn parts(ir: &Ir, module: ModuleOp) -> Outcome<Vec<String>> {
    let ops = std::iter::once(*module).chain(module.ancestors(ir));
    let scopes: Vec<ModuleOp> = ops.filter_map(|op| op.cast(ir)).collect();
    let mut parts = Vec::new();
    let mut has_string = false;
    // A later part overrides an earlier one. So an inner module has precedence over an outer one,
    // and a module's spec over its string.
    for scope in scopes.into_iter().rev() {
        let stated = scope.attr(ir, DATA_LAYOUT).and_then(|attr| attr.as_str(ir));
        if let Some(text) = stated.filter(|text| !text.is_empty()) {
            if !parts.is_empty() {
                parts.push(LAYOUT_DEFAULTS.to_owned());
            }
            parts.push(text.to_owned());
            has_string = true;
        }
        if let Some(spec) = scope.attr(ir, dlti::SPEC) {
            let Some(SpecAttr { entries }) = spec.downcast(ir) else {
                refuse!("'{}' must be a #dlti.dl_spec of the dlti dialect", dlti::SPEC)
            };
            for entry in entries {
                parts.extend(part(ir, entry)?);
            }
        }
    }
    if !has_string && !parts.is_empty() {
        add_integer_defaults(ir, &DataLayout::at(ir, module), &mut parts);
    }
    Ok(parts)
}

/// Where a string is silent, LLVM aligns `i64` to 4 bytes and `i128` like `i64`. A spec has other
/// defaults, which passes may already have computed offsets from, so the string must state them.
fn add_integer_defaults(ctx: &Context, layout: &DataLayout, parts: &mut Vec<String>) {
    let mut narrower = None;
    for width in [64, 128] {
        let prefix = format!("i{width}:");
        let is_stated = parts.iter().any(|part| part.starts_with(&prefix));
        let alignment = layout.spec().integer_alignment(ctx, width);
        if let Some(Alignment { abi, preferred }) = alignment
            && !is_stated
            && alignment != narrower
        {
            parts.push(format!("{prefix}{}:{}", abi * 8, preferred * 8));
        }
        narrower = alignment;
    }
}

/// Checks the rules that LLVM has for a well-formed `part`.
fn check_part(part: &str) -> Outcome {
    let mut fields = part.split(':');
    let head = fields.next().unwrap_or_default();
    let numbers: Vec<u64> = fields.filter_map(|field| field.parse().ok()).collect();
    let alignments = match head.as_bytes().first() {
        Some(b'i' | b'f' | b'v' | b'a') => numbers.clone(),
        Some(b'p') => numbers.iter().copied().skip(1).take(2).collect(),
        Some(b'S' | b'F') => Vec::from_iter(head.trim_start_matches(['S', 'F', 'i', 'n']).parse()),
        _ => Vec::new(),
    };
    let flags_and_space = head.strip_prefix('p').map(|rest| rest.trim_end_matches('0'));
    let flags_default_pointers = flags_and_space.is_some_and(|text| text.ends_with(['e', 'u']));
    let is_valid = alignments.iter().all(|&bits| bits < ALIGNMENT_LIMIT)
        && (head != "i8" || numbers.first() == Some(&8))
        && head != "S0"
        && !flags_default_pointers;
    require!(is_valid, "LLVM refuses the part '{part}' of the data layout");
    Ok(())
}

/// The part of the string for an entry, unless LLVM has no use for the entry.
fn part(ctx: &Context, LayoutEntry { key, value }: LayoutEntry) -> Outcome<Option<String>> {
    let numbers = numbers(ctx, value);
    let list = numbers.iter().map(u64::to_string).collect::<Vec<_>>().join(":");
    let name = match key {
        LayoutKey::Name(name) => name.as_bytes(ctx),
        LayoutKey::Type(ty) if ty == ctx.index_type() => return Ok(None),
        LayoutKey::Type(ty) => return Ok(Some(format!("{}:{list}", type_prefix(ctx, ty)?))),
    };
    let prefix = match name {
        b"dlti.endianness" => {
            return Ok(Some(if value.as_str(ctx) == Some("big") { "E" } else { "e" }.into()));
        }
        b"dlti.mangling_mode" => {
            return Ok(Some(format!("m:{}", value.as_str(ctx).unwrap_or_default())));
        }
        b"dlti.function_pointer_alignment" => {
            let Some(FunctionPointerAlignmentAttr { alignment, is_function_dependent }) =
                value.downcast(ctx)
            else {
                refuse!("the alignment of function pointers has the wrong kind of value")
            };
            let kind = if is_function_dependent { 'n' } else { 'i' };
            return Ok((alignment != 0).then(|| format!("F{kind}{alignment}")));
        }
        b"dlti.legal_int_widths" => "n",
        b"dlti.stack_alignment" => "S",
        b"dlti.alloca_memory_space" => "A",
        b"dlti.global_memory_space" => "G",
        PROGRAM_SPACE => "P",
        _ => return Ok(None),
    };
    let is_default = numbers == [0] || (prefix == "n" && numbers.is_empty());
    Ok((!is_default).then(|| format!("{prefix}{list}")))
}

fn type_prefix(ctx: &Context, ty: Type) -> Outcome<String> {
    if let Some(space) = address_space(ctx, ty) {
        return Ok(format!("p{space}"));
    }
    if let Some(length) = vector_length(ctx, ty)
        && !length.is_scalable
        && scalar(ctx, ty) == ctx.bool_type()
    {
        return Ok(format!("v{}", length.count));
    }
    match (ty.kind(ctx), scalar_width(ctx, ty)) {
        (TypeKind::Int { .. }, Some(width)) => Ok(format!("i{width}")),
        (TypeKind::Float(_), Some(width)) => Ok(format!("f{width}")),
        _ if ty.is::<StructType>(ctx) => Ok("a".into()),
        _ => refuse!("LLVM's data layout has no entry for '{}'", ty.display(ctx)),
    }
}

/// The integer that `value` is, or the integers that it lists.
fn numbers(ctx: &Context, value: Attr) -> Vec<u64> {
    // No valid part has this many, and a splat can be of any length.
    const MAX_NUMBERS: usize = 64;
    let listed = value.as_elements(ctx).and_then(|elements| elements.ints());
    let all = value.as_int(ctx).into_iter().chain(listed.into_iter().flatten());
    all.take(MAX_NUMBERS).map(|number| number.to().unwrap_or(u64::MAX)).collect()
}
