//! Pipelines, verification, warnings and cached analyses.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex};

use expect_test::expect;
use regionir::dialects::func;
use regionir::prelude::*;
use regionir::transforms::pass::{
    self, IrDumps, Outcome, Pass, PassContext, PassManager, PassOption, Passes, Pipeline, Selection,
};

use crate::support::parse;

const MODULE: &str = "
func.func @f() {
  call @g() : () -> ()
  return
}
func.func @g() {
  return
}
module @inner {
  func.func private @h()
}";

type Log = Arc<Mutex<Vec<String>>>;

/// Notes its `label` and the symbol that it runs on.
#[derive(Clone, Default)]
struct Note {
    log: Log,
    label: String,
    sizes: Vec<i64>,
}

impl Pass for Note {
    fn name(&self) -> &'static str {
        "note"
    }

    fn summary(&self) -> &'static str {
        "Notes where it runs"
    }

    fn options(&mut self) -> Vec<PassOption<'_>> {
        vec![
            PassOption::new("label", "", &mut self.label),
            PassOption::new("sizes", "", &mut self.sizes),
        ]
    }

    fn run(&self, ir: &mut Ir, op: Op, _: &mut PassContext) -> Result<()> {
        let name = op.symbol_name(ir).map(|name| name.display(ir).to_string());
        self.log.lock().unwrap().push(format!("{}@{}", self.label, name.unwrap_or_default()));
        Ok(())
    }
}

fn on_module() -> Pipeline {
    Pipeline::on("builtin.module")
}

fn drop_returns() -> impl Pass {
    pass::from_fn("drop-returns", "", |ir, op, cx| {
        cx.warn(op.error(ir, "is about to break"));
        let returns: Vec<_> = op.walk_of::<func::ReturnOp>(ir).map(Op::from).collect();
        ir.erase_ops(returns);
        Ok(())
    })
    .on("func.func")
}

#[test]
fn a_nested_pipeline_finishes_one_op_before_the_next() {
    let note = Note::default();
    let text = "builtin.module(func.func(note{label=a},note{label=b}),note,any(note{label=c},func.func(note)))";
    let (mut ir, module) = parse(MODULE);
    Pipeline::parse(text, &note.clone().into()).unwrap().run(&mut ir, module).unwrap();
    assert_eq!(note.log.lock().unwrap().join(" "), "a@f b@f a@g b@g @ c@f c@g c@inner @h");
}

#[test]
fn a_pipeline_reads_back_as_it_prints() {
    let passes = pass::builtin()
        .with(Note::default())
        .with(pass::from_fn("fn", "", |_, _, _| Ok(())).on("func.func"));
    let text = "builtin.module(note{label='a {b' sizes={1, -2}}, fn, canonicalize{top-down=0 max-iterations=-1})";
    let printed = Pipeline::parse(text, &passes).unwrap().to_string();
    expect![[r#"builtin.module(note{label="a {b" sizes=1,-2},func.func(fn),canonicalize{disable-patterns= enable-patterns= max-iterations=-1 max-num-rewrites=-1 region-simplify=normal test-convergence=false top-down=false})"#]].assert_eq(&printed);
    assert_eq!(Pipeline::parse(&printed, &passes).unwrap().to_string(), printed);

    let misplaced = Pipeline::parse("builtin.module(scf.for(fn))", &passes).unwrap_err();
    assert_eq!(misplaced.message(), "'fn' runs on 'func.func', not on 'scf.for'");
}

#[test]
fn bad_pipelines_are_errors() {
    let good = "builtin.module(func.func(canonicalize{top-down=\"false\"}),é(cse))";
    for (end, _) in good.char_indices() {
        assert!(Pipeline::parse(&good[..end], &pass::builtin()).is_err(), "{}", &good[..end]);
    }
    assert!(Pipeline::parse(good, &pass::builtin()).is_ok());
    let deep = Pipeline::parse(&"any(".repeat(100_000), &Passes::new()).unwrap_err();
    assert!(deep.message().contains("nesting"));

    let (mut ir, module) = parse(MODULE);
    let error = Pipeline::on("func.func").run(&mut ir, module).unwrap_err();
    assert!(error.message().contains("is for 'func.func'"));
}

#[test]
fn broken_ir_stops_the_pipeline_and_names_the_pass() {
    let note = Note::default();
    let (mut ir, module) = parse(MODULE);
    let mut dumps = IrDumps::new(Vec::new());
    dumps.after = Selection::All;
    dumps.outcomes = vec![Outcome::Failed];
    let mut manager = PassManager::new().observed_by(&mut dumps);
    let error = manager
        .run(&mut ir, module, &on_module().then(drop_returns()).then(note.clone()))
        .unwrap_err();

    assert_eq!(
        error.notes().last().unwrap().message(),
        "the IR failed to verify after pass 'drop-returns'"
    );
    assert!(note.log.lock().unwrap().is_empty());
    assert!(
        manager.take_warnings()[0]
            .to_string()
            .ends_with(":2:1: warning: 'func.func' op is about to break")
    );
    let dump = String::from_utf8(dumps.out).unwrap();
    assert!(dump.starts_with(
        "// -----// IR Dump After DropReturns Failed (drop-returns) //----- //\n\"func.func\""
    ));
}

#[test]
fn only_a_change_is_verified_and_only_if_wanted() {
    let (mut ir, module) = parse(MODULE);
    PassManager::new()
        .without_verification()
        .run(&mut ir, module, &on_module().then(drop_returns()))
        .unwrap();
    assert!(module.verify(&ir).is_err());
    assert!(on_module().then(Note::default()).run(&mut ir, module).is_ok());
}

#[test]
fn a_nested_pass_cannot_leave_a_dangling_symbol() {
    let redirect = pass::from_fn("redirect", "", |ir, op, _| {
        for call in op.walk_of::<func::CallOp>(ir).collect::<Vec<_>>() {
            ir.set_attr(call, "callee", FlatSymbolRef(ir.ident("nowhere")).to_attr(ir));
        }
        Ok(())
    });
    let (mut ir, module) = parse(MODULE);
    let error = on_module().then(redirect.on("func.func")).run(&mut ir, module).unwrap_err();
    assert!(error.message().contains("nowhere"), "{error}");
}

#[test]
fn an_analysis_lasts_until_an_edit_that_it_does_not_survive() {
    static COMPUTED: AtomicUsize = AtomicUsize::new(0);
    struct OpCount {
        ops: usize,
    }
    impl pass::Analysis for OpCount {
        fn compute(ir: &Ir, op: Op) -> Self {
            COMPUTED.fetch_add(1, Relaxed);
            Self { ops: op.walk(ir).count() }
        }

        fn survives(&self, _: &Ir, edit: regionir::Edit) -> bool {
            matches!(edit, regionir::Edit::OpChanged(_))
        }
    }
    let query = |computed| {
        pass::from_fn("query", "", move |ir, op, cx| {
            assert_eq!(cx.analysis::<OpCount>(ir).ops, op.walk(ir).count());
            assert_eq!(COMPUTED.load(Relaxed), computed);
            Ok(())
        })
    };
    let drop_inner = pass::from_fn("drop-inner", "", |ir, op, cx| {
        let inner = cx.analysis::<SymbolTable>(ir).lookup(ir, "inner").unwrap();
        ir.erase_op(inner);
        assert_eq!(cx.analysis::<SymbolTable>(ir).lookup(ir, "inner"), None);
        op.verify(ir)
    });
    let (mut ir, module) = parse(MODULE);
    let strip = regionir::transforms::debug_info::pass();
    on_module()
        .then(query(1))
        .then(strip)
        .then(query(1))
        .then(drop_inner)
        .then(query(2))
        .run(&mut ir, module)
        .unwrap();
}

#[test]
fn the_runs_on_siblings_share_the_tables_of_their_parent() {
    let (mut ir, module) = parse("func.func private @f()  func.func private @g()");
    // A table's counter shows whether it is the same one.
    let naming = pass::from_fn("name", "Warns of a free name", |ir, op, cx| {
        let table = cx.outer_symbols().table(ir, op.parent_op(ir).unwrap());
        let name = table.unique_name(ir, "f");
        cx.warn(Diagnostic::new(name.display(ir)));
        Ok(())
    });
    let pipeline = Pipeline::on("builtin.module").then(naming.on("func.func"));
    let warnings = pipeline.run(&mut ir, module).unwrap();
    assert!(warnings.iter().map(Diagnostic::message).eq(["f_0", "f_1"]));
}
