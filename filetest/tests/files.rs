//! The tests in `files/`: the features of `RUN` lines, and the flags of `regionir-opt` that need
//! passes of a user.

use std::process::ExitCode;

use regionir::prelude::*;
use regionir::transforms::pass::{self, Counter, PassContext};
use regionir_filetest::FileTests;

/// An op that prints whether it has an attribute, and is read back without it.
#[op("test.forgetful", custom_syntax)]
struct ForgetfulOp {}

impl ForgetfulOp {
    fn print(self, p: &mut OpPrinter<'_>) {
        let has_attr = self.attr(p.ir(), "lost").is_some();
        p.text(if has_attr { " with" } else { " without" });
    }

    fn parse(p: &mut OpParser<'_>, _: &mut OperationState) -> Result<()> {
        if p.eat("with") { Ok(()) } else { p.expect("without") }
    }
}

/// Marks `root`, and then does what the attributes of the ops in it say.
fn obey(ir: &mut Ir, root: Op, cx: &mut PassContext) -> Result<()> {
    ir.set_attr(root, "test.seen", ir.unit_attr());
    for op in root.walk(ir) {
        let has = |name| op.attr(ir, name).is_some();
        cx.count(Counter::new("visited", "Ops that were visited"), 1);
        if has("test.remark") {
            cx.remark(op.error(ir, "is 42 (or so)").with_note(Diagnostic::new("a hint")));
        }
        if has("test.warn") {
            cx.warn(op.error(ir, "is odd").with_note(root.error(ir, "holds it")));
        }
        if has("test.fail") {
            return Err(op.error(ir, "is wrong"));
        }
        assert!(!has("test.panic"), "as the test asks");
    }
    Ok(())
}

fn main() -> ExitCode {
    let dialects = regionir_filetest::dialects().with(Dialect::new("test").op::<ForgetfulOp>());
    let passes =
        regionir_filetest::passes().with(pass::from_fn("obey", "Does as it is told", obey));
    FileTests::new(dialects, passes)
        .command("crash", |_, _| panic!("as the test asks"))
        .feature("present")
        .main("tests/files")
}
