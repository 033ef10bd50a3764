//! The round trip of the fuzz targets, which accepts only the differences that are known to be
//! harmless.

use regionir::prelude::*;

use crate::Program;
use crate::round_trip::{Reparsed, compare_texts, parse_printed, reparse};

/// Panics if the generic or the custom form of `program` parses back as a different program.
/// `program` must verify.
pub(super) fn check(program: &Program) {
    let generic_text = print_with_locations(program, PrintOptions::GENERIC);
    expect_ok(check_generic_form(program, &generic_text), &generic_text);

    let custom_text = print_with_locations(program, PrintOptions::default());
    expect_ok(check_custom_form(program, &custom_text), &custom_text);
}

fn print_with_locations(program: &Program, form: PrintOptions) -> Vec<u8> {
    let mut options = form.with_debug_info();
    options.assume_verified = true;
    program.to_bytes(options)
}

fn expect_ok(result: Result<(), String>, text: &[u8]) {
    if let Err(message) = result {
        panic!("{message}\nIts text is:\n{}", String::from_utf8_lossy(text));
    }
}

/// The generic form must keep everything, locations included.
fn check_generic_form(program: &Program, text: &[u8]) -> Result<(), String> {
    let parsed = parse_printed(&program.ir, text)?;
    compare_texts(text, &print_with_locations(&parsed, PrintOptions::GENERIC))
}

/// A custom form may leave out locations, such as that of an implicit terminator. It may also make
/// the two changes that the functions below erase from both programs.
fn check_custom_form(program: &Program, text: &[u8]) -> Result<(), String> {
    let Reparsed::PrintsAlike(mut new) = reparse(program, text)? else { return Ok(()) };
    let mut old = program.clone();
    erase_absorbed_constants(&mut old, &mut new);
    erase_lists_of_empty_dicts(&mut old);
    erase_lists_of_empty_dicts(&mut new);
    // Compare text, since parsing creates new distinct attributes and resources.
    compare_texts(&old.to_generic_bytes(), &new.to_generic_bytes())
}

/// A custom form may absorb constant operands into properties, as `scf.forall` absorbs a step of 1.
/// Where that has happened, this removes the constant operands and the properties of both ops.
fn erase_absorbed_constants(old: &mut Program, new: &mut Program) {
    let pairs: Vec<(Op, Op)> = old.module.walk(&old.ir).zip(new.module.walk(&new.ir)).collect();
    for (old_op, new_op) in pairs {
        let old_count = old_op.operands(&old.ir).len();
        let new_count = new_op.operands(&new.ir).len();
        if new_count >= old_count || new_count < variable_operands(&old.ir, old_op).len() {
            continue;
        }
        for (ir, op) in [(&mut old.ir, old_op), (&mut new.ir, new_op)] {
            ir.set_operands(op, &variable_operands(ir, op));
            ir.set_properties(op, None);
        }
    }
}

/// The operands of `op` that are not constants.
fn variable_operands(ir: &Ir, op: Op) -> Vec<Value> {
    op.operands(ir).filter(|operand| operand.constant(ir).is_none()).collect()
}

/// A custom form may leave out a list of empty dictionaries, as `func.func` leaves out
/// `arg_attrs = [{}]`. This removes all such properties.
fn erase_lists_of_empty_dicts(Program { ir, module }: &mut Program) {
    let mut walker = module.walker();
    while let Some(op) = walker.next(ir) {
        let Some(properties) = op.properties(ir).and_then(|dict| dict.as_dict(ir)) else {
            continue;
        };
        let mut kept = properties.to_vec();
        kept.retain(|property| !is_list_of_empty_dicts(ir, property.value));
        let kept = ir.dict_attr(&kept);
        ir.set_properties(op, Some(kept));
    }
}

fn is_list_of_empty_dicts(ctx: &Context, attr: Attr) -> bool {
    let Some(items) = attr.as_array(ctx) else { return false };
    items.iter().all(|item| item.as_dict(ctx).is_some_and(|entries| entries.is_empty()))
}
