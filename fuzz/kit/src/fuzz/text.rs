//! Whether a program that verifies survives being printed and read back.

use regionir::prelude::*;

use crate::Program;

/// Panics unless both the generic and the custom form read back as `program`.
pub(super) fn check_round_trip(program: &Program) {
    let exact = PrintOptions::GENERIC.with_debug_info();
    let text = print(program, exact);
    compare(&text, &print(&parse(&program.ir, &text), exact), &text);

    // A custom form may leave out locations, such as that of an implicit terminator.
    let text = print(program, PrintOptions::default().with_debug_info());
    let mut old = program.clone();
    let mut new = parse(&program.ir, &text);
    if !old.module.is_equivalent(&old.ir, &new.ir, new.module) {
        let custom = PrintOptions::default();
        compare(&print(&old, custom), &print(&new, custom), &text);
        forget_absorbed_constants(&mut old, &mut new);
        [&mut old, &mut new].into_iter().for_each(forget_blank_lists);
        // Distinct attributes and resources are new objects, so only their text can be the same.
        compare(&print(&old, PrintOptions::GENERIC), &print(&new, PrintOptions::GENERIC), &text);
    }
}

/// A custom form may also turn constant operands into properties, as `scf.forall` does a step of 1.
fn forget_absorbed_constants(old: &mut Program, new: &mut Program) {
    let pairs = old.module.walk(&old.ir).zip(new.module.walk(&new.ir));
    let has_absorbed = |&(before, after): &(Op, Op)| {
        let operands = before.operands(&old.ir);
        let variables = operands.clone().filter(|it| it.constant(&old.ir).is_none()).count();
        (variables..operands.len()).contains(&after.operands(&new.ir).len())
    };
    for (before, after) in Vec::from_iter(pairs.filter(has_absorbed)) {
        for (ir, op) in [(&mut old.ir, before), (&mut new.ir, after)] {
            let variables = op.operands(ir).filter(|it| it.constant(ir).is_none());
            ir.set_operands(op, &Vec::from_iter(variables));
            ir.set_properties(op, None);
        }
    }
}

/// It may also leave out a list of empty dictionaries, as `func.func` does `arg_attrs = [{}]`.
fn forget_blank_lists(Program { ir, module }: &mut Program) {
    let mut walker = module.walker();
    while let Some(op) = walker.next(ir) {
        let Some(properties) = op.properties(ir).and_then(|it| it.as_dict(ir)) else { continue };
        let is_empty = |item: &Attr| item.as_dict(ir).is_some_and(<[_]>::is_empty);
        let is_blank = |list: &[Attr]| list.iter().all(is_empty);
        let kept = properties.iter().filter(|it| !it.value.as_array(ir).is_some_and(is_blank));
        let kept = ir.dict_attr(&Vec::from_iter(kept.copied()));
        ir.set_properties(op, Some(kept));
    }
}

/// Bytes, as a `String` cannot hold all opaque text as it is.
fn print(program: &Program, mut options: PrintOptions) -> Vec<u8> {
    options.assume_verified = true;
    let mut text = Vec::new();
    program.module.write(&program.ir, options, &mut text).expect("a `Vec` takes any bytes");
    text
}

fn parse(ctx: &Context, text: &[u8]) -> Program {
    // Printing adds a module and aliases, which count as nesting.
    let mut ir = Ir::new(ctx);
    let mut options = ParseOptions::default();
    options.max_nesting *= 2;
    match ir.parse_with(text, &options) {
        Ok(module) => Program::new(ir, module),
        Err(error) => {
            let text = String::from_utf8_lossy(text);
            panic!("a program cannot be read back: {error}\nIts text is:\n{text}")
        }
    }
}

fn compare(old: &[u8], new: &[u8], text: &[u8]) {
    if old != new {
        let [old, new, text] = [old, new, text].map(String::from_utf8_lossy);
        let (old, new) = old.lines().zip(new.lines()).find(|(a, b)| a != b).unwrap_or((&old, &new));
        panic!("reading a program back changes\n{old}\ninto\n{new}\nIts text is:\n{text}");
    }
}
