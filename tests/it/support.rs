//! IR in, IR out. `UPDATE_EXPECT=1 cargo test` rewrites the expectations.

use expect_test::Expect;
use regionir::dialects;
use regionir::prelude::*;

/// Reads `text` with the standard dialects.
#[track_caller]
pub(crate) fn parse(text: &str) -> (Ir, ModuleOp) {
    parse_in(dialects::standard(), text)
}

#[track_caller]
pub(crate) fn parse_in(dialects: impl Into<Dialects>, text: &str) -> (Ir, ModuleOp) {
    let mut ir = Ir::new(&Context::new(dialects));
    let module = ir.parse(text).unwrap();
    (ir, module)
}

/// The text of `module`, after checking that it verifies and reads back as itself.
#[track_caller]
pub(crate) fn checked_text(ir: &Ir, module: ModuleOp) -> String {
    ir.check_integrity().unwrap();
    module.verify(ir).unwrap_or_else(|error| panic!("{error}\n{}", module.display(ir)));
    let text = module.display(ir).to_string();
    let mut other = Ir::new(ir);
    let reread = other.parse(&text).unwrap();
    assert_eq!(reread.display(&other).to_string(), text);
    text
}

/// Checks what `edit` makes of `input`.
#[track_caller]
pub(crate) fn check<T>(input: &str, edit: impl FnOnce(&mut Ir, ModuleOp) -> T, expected: Expect) {
    let (mut ir, module) = parse(input);
    edit(&mut ir, module);
    expected.assert_eq(&checked_text(&ir, module));
}
