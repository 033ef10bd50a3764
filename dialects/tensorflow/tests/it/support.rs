//! What the tests share. In their texts, `!T` stands for `tensor<i32>`.

use expect_test::Expect;
use regionir::prelude::*;
use regionir::transforms::pass::{self, Pipeline};

/// A context with the standard dialects and TensorFlow's.
pub(crate) fn context() -> Context {
    Context::new(regionir::dialects::standard().with(regionir_tensorflow::dialects()))
}

/// Reads and verifies `text`.
pub(crate) fn parse(text: &str) -> Result<(Ir, ModuleOp)> {
    let mut ir = Ir::new(&context());
    let module = ir.parse(text.replace("!T", "tensor<i32>"))?;
    Ok((ir, module))
}

/// The pipeline `builtin.module(passes)`.
#[track_caller]
pub(crate) fn pipeline(passes: &str) -> Pipeline {
    let known = pass::builtin().with(regionir_tensorflow::passes());
    Pipeline::parse(&format!("builtin.module({passes})"), &known).unwrap()
}

/// The text of `module`, which must be valid and read back the same.
#[track_caller]
pub(crate) fn print(ir: &Ir, module: ModuleOp) -> String {
    ir.check_integrity().unwrap();
    module.verify(ir).unwrap();
    let text = module.display(ir).to_string();
    let (other, reread) = parse(&text).unwrap();
    assert_eq!(reread.display(&other).to_string(), text);
    text.replace("tensor<i32>", "!T")
}

/// What `passes` make of `input`, which must be valid.
#[track_caller]
pub(crate) fn run(passes: &str, input: &str) -> Result<String> {
    let (mut ir, module) = parse(input).unwrap();
    pipeline(passes).run(&mut ir, module)?;
    Ok(print(&ir, module))
}

#[track_caller]
pub(crate) fn check(passes: &str, input: &str, expected: Expect) {
    expected.assert_eq(&run(passes, input).unwrap());
}

/// Checks the message with which `passes` refuse `input`.
#[track_caller]
pub(crate) fn check_error(passes: &str, input: &str, expected: Expect) {
    expected.assert_eq(run(passes, input).unwrap_err().message());
}

#[track_caller]
pub(crate) fn check_edit(input: &str, edit: impl FnOnce(&mut Ir, ModuleOp), expected: Expect) {
    let (mut ir, module) = parse(input).unwrap();
    edit(&mut ir, module);
    expected.assert_eq(&print(&ir, module));
}
