//! Function passes on several threads.

use std::fmt::Write;
use std::num::NonZeroUsize;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, OnceLock};

use regionir::FileResource;
use regionir::dialects::{self, arith, func};
use regionir::prelude::*;
use regionir::transforms::pass::{self, Pass, PassContext, PassManager};
use regionir::transforms::{canonicalize, cse};
use regionir_testkit::Generator;

use super::{Rendezvous, large_module};

/// What a pipeline has left behind, in terms that do not depend on the `Ir`.
#[derive(Debug, PartialEq)]
struct Effects {
    text: String,
    /// Each op's former position, if it had one, and the order of the uses of what it defines.
    structure: String,
    /// The result and the warnings, with the positions of their ops.
    messages: Vec<String>,
}

fn on_functions(pipeline: Pipeline) -> Pipeline {
    Pipeline::on("builtin.module").nest(pipeline)
}

/// A pipeline that runs `edit` on each function and then canonicalizes it.
fn editing(
    edit: impl Fn(&mut Ir, Op, &mut PassContext) -> Result<()> + Send + Sync + 'static,
) -> Pipeline {
    let edit = pass::from_fn("edit", "", edit).local();
    on_functions(Pipeline::on("func.func").then(edit).then(canonicalize::pass()))
}

fn is_named(ir: &Ir, function: Op, name: &str) -> bool {
    function.symbol_name(ir) == Some(ir.ident(name))
}

fn effects(
    (ir, module): (&Ir, ModuleOp),
    pipeline: &Pipeline,
    mut manager: PassManager<'_>,
    threads: usize,
) -> Effects {
    let ir = &mut ir.clone();
    ir.set_threads(NonZeroUsize::new(threads).unwrap());
    let old_ops: HandleSet<Op> = module.walk(ir).collect();
    let old_values: HandleSet<Value> = values(ir, module).collect();
    let result = catch_unwind(AssertUnwindSafe(|| manager.run(ir, module, pipeline)));
    ir.check_integrity().unwrap();

    let ops: HandleSet<Op> = module.walk(ir).collect();
    let mut structure = format!("{} ops\n", ir.op_count());
    for op in ops.iter() {
        let blocks = op.regions(ir).flat_map(|region| region.blocks(ir));
        let branches = blocks.flat_map(|block| block.uses(ir));
        let branches = Vec::from_iter(branches.map(|(user, index)| (ops.index_of(user), index)));
        writeln!(structure, "{:?} {branches:?}", old_ops.index_of(op)).unwrap();
    }
    for value in values(ir, module) {
        let uses = Vec::from_iter(value.uses(ir).map(|used| (ops.index_of(used.op), used.index)));
        writeln!(structure, "{:?} {uses:?}", old_values.index_of(value)).unwrap();
    }

    let describe = |diagnostic: &Diagnostic| {
        let inner_notes = diagnostic.notes().iter().flat_map(Diagnostic::notes);
        let subjects = [diagnostic].into_iter().chain(diagnostic.notes()).chain(inner_notes);
        let positions = subjects.map(|subject| subject.op().map(|op| ops.index_of(op)));
        format!("{diagnostic} {:?}", Vec::from_iter(positions))
    };
    let mut messages = Vec::from_iter(manager.take_warnings().iter().map(describe));
    match result {
        Ok(result) => messages.extend(result.as_ref().err().map(describe)),
        Err(panic) => messages.push(format!("{:?}", panic.downcast_ref::<&str>())),
    }
    let options = PrintOptions::default().with_debug_info();
    Effects { text: module.display_with(ir, options).to_string(), structure, messages }
}

fn values(ir: &Ir, module: ModuleOp) -> impl Iterator<Item = Value> {
    module.walk(ir).flat_map(move |op| {
        let blocks = op.regions(ir).flat_map(|region| region.blocks(ir));
        op.results(ir).chain(blocks.flat_map(|block| block.arguments(ir)))
    })
}

/// The effects of `pipeline` on a [`large_module`], which must be the same on one thread and on three.
#[track_caller]
fn same_effects(pipeline: &Pipeline, manager: fn() -> PassManager<'static>) -> Effects {
    let mut ir = Ir::new(&Context::new(dialects::standard()));
    let module = ir.parse(large_module(&[])).unwrap();
    let alone = effects((&ir, module), pipeline, manager(), 1);
    assert!(alone == effects((&ir, module), pipeline, manager(), 3), "{:?}", alone.messages);
    alone
}

fn without_rollback() -> PassManager<'static> {
    PassManager::new().without_rollback()
}

#[test]
fn local_passes_run_once_each_on_several_threads() {
    let rendezvous = Arc::new(Rendezvous::default());
    let runs = Arc::new(AtomicUsize::new(0));
    let (meeting, counter) = (rendezvous.clone(), runs.clone());
    let pipeline = editing(move |ir, function, cx| {
        counter.fetch_add(1, Ordering::Relaxed);
        meeting.wait_for_second_thread();
        // The attributes of other functions can be read.
        let callee = cx.outer_symbols().resolve(ir, function, ir.symbol_ref_attr("f0")).unwrap();
        assert!(is_named(ir, callee, "f0"));
        Ok(())
    });
    let mut ir = Ir::new(&Context::new(dialects::standard()));
    let module = ir.parse(large_module(&[])).unwrap();
    let effects = effects((&ir, module), &pipeline, PassManager::new(), 2);
    assert_eq!(effects.messages, [""; 0]);
    assert_eq!(rendezvous.thread_count(), 2);
    assert_eq!(runs.load(Ordering::Relaxed), 101);
}

#[test]
fn other_passes_stay_on_the_calling_thread() {
    let caller = std::thread::current().id();
    let check = pass::from_fn("check", "", move |ir, function, _| {
        assert_eq!(std::thread::current().id(), caller);
        assert_eq!(function.parent_op(ir).unwrap().walk_of::<func::FuncOp>(ir).count(), 101);
        Ok(())
    });
    assert!(!check.is_local());
    let pipeline = on_functions(Pipeline::on("func.func").then(cse::pass()).then(check));
    assert_eq!(same_effects(&pipeline, PassManager::new).messages, [""; 0]);
}

#[test]
fn warnings_keep_their_order_and_their_ops() {
    let pipeline = editing(|ir, function, cx| {
        let Some(call) = function.walk_of::<func::CallOp>(ir).next() else { return Ok(()) };
        let new = ir.clone_op(call);
        ir.move_op(new, InsertionPoint::After(*call));
        let module = function.parent_op(ir).unwrap();
        let note = new.error(ir, "is new").with_note(call.error(ir, "is its origin"));
        cx.warn(call.error(ir, "is old").with_note(note));
        cx.remark(function.error(ir, "is done").with_note(module.error(ir, "holds it")));
        Ok(())
    });
    let messages = same_effects(&pipeline, PassManager::new).messages;
    assert_eq!(messages.len(), 200);
    assert!(messages.iter().all(|message| !message.contains("None")), "{messages:?}");
}

#[test]
fn a_failure_or_a_panic_loses_no_other_function() {
    let failing = editing(|ir, function, cx| {
        cx.warn(function.error(ir, "is visited"));
        let fails = is_named(ir, function, "f50") || is_named(ir, function, "f80");
        if fails { Err(function.error(ir, "is refused")) } else { Ok(()) }
    });
    let breaking = editing(|ir, function, _| {
        if is_named(ir, function, "f50") {
            ir.erase_op(function.walk_of::<func::ReturnOp>(ir).next().unwrap());
        }
        Ok(())
    });
    let panicking = editing(|ir, function, cx| {
        cx.warn(function.error(ir, "is visited"));
        assert!(!is_named(ir, function, "f50"), "a planted panic");
        Ok(())
    });
    let untouched = same_effects(&on_functions(Pipeline::on("func.func")), PassManager::new);
    for (pipeline, last) in [(failing, "refused"), (breaking, "verify"), (panicking, "planted")] {
        let undone = same_effects(&pipeline, PassManager::new);
        assert!(undone.messages.last().unwrap().contains(last), "{:?}", undone.messages);
        assert!(undone.text == untouched.text && undone.structure == untouched.structure);

        // The first 50 functions are canonicalized, which leaves at most one addition in each.
        let left = same_effects(&pipeline, without_rollback);
        assert_eq!(left.text.matches("arith.addi").count(), 49 + 50 * 40);
    }
}

#[test]
fn a_local_pass_that_reaches_outside_its_function_gives_the_same_result() {
    type Reach = fn(&mut Ir, Op, &mut PassContext);
    let reaches: [Reach; 10] = [
        |ir, function, cx| {
            let size = function.prev_op(ir).unwrap().walk(ir).count();
            cx.warn(Diagnostic::new(format!("the function before has {size} ops")));
        },
        |ir, function, cx| {
            let size =
                catch_unwind(AssertUnwindSafe(|| function.prev_op(ir).unwrap().walk(ir).count()));
            cx.warn(Diagnostic::new(format!("its size is {:?}", size.ok())));
        },
        |ir, function, _| {
            let note = FileResource::external(ir, "tool", "note", ir.string_attr("seen"));
            ir.add_resources(function.parent_op(ir).unwrap(), &[note]);
        },
        |ir, function, cx| {
            let module = function.parent_op(ir).unwrap();
            let name = cx.outer_symbols().table(ir, module).unique_name(ir, "f0");
            cx.warn(Diagnostic::new(name.display(ir)));
        },
        |ir, function, _| ir.set_attr(function, "t.seen", ir.unit_attr()),
        |ir, function, _| ir.set_attr(function.next_op(ir).unwrap(), "t.seen", ir.unit_attr()),
        |ir, function, _| ir.set_attr(function.parent_op(ir).unwrap(), "t.seen", ir.unit_attr()),
        |ir, function, _| {
            let state = OperationState::new(ir.op_name("t.global"), ir.unknown_loc());
            OpBuilder::before(ir, function).create_op(&state);
        },
        |ir, function, _| {
            let next = function.next_op(ir).unwrap();
            ir.move_op(next, InsertionPoint::Before(function));
        },
        |ir, function, _| {
            ir.clone_op(function.walk_of::<arith::AddIOp>(ir).next().unwrap());
        },
    ];
    let plain = same_effects(&editing(|_, _, _| Ok(())), PassManager::new);
    for reach in reaches {
        let pipeline = editing(move |ir, function, cx| {
            if is_named(ir, function, "f40") || is_named(ir, function, "f70") {
                reach(ir, function, cx);
            }
            // A later function sees what has changed.
            if function.attr(ir, "t.seen").is_some() {
                cx.warn(function.error(ir, "was seen"));
            }
            Ok(())
        });
        assert!(same_effects(&pipeline, PassManager::new) != plain);
    }
}

#[test]
fn a_pass_finds_the_symbols_in_another_nested_module() {
    let ops = "\"t.op\"() : () -> ()\n".repeat(50);
    let text: String =
        (0..100).map(|k| format!("module @m{k} {{ func.func private @f() \n{ops} }}\n")).collect();
    let find = pass::from_fn("find", "", |ir, module, cx| {
        let own = module.walk_of::<func::FuncOp>(ir).next().unwrap();
        let own_name = ir.symbol_ref_attr("f");
        assert_eq!(cx.outer_symbols().resolve(ir, own, own_name), Some(*own));
        if is_named(ir, module, "m1") {
            assert!(cx.outer_symbols().resolve(ir, module, ir.parse_attr("@m0::@f")?).is_some());
        }
        Ok(())
    });
    let mut ir = Ir::new(&Context::new(dialects::standard()));
    let module = ir.parse(text).unwrap();
    let pipeline = on_functions(Pipeline::on("builtin.module").then(find.local()));
    assert_eq!(effects((&ir, module), &pipeline, PassManager::new(), 2).messages, [""; 0]);
}

#[test]
fn a_pass_can_use_the_pool_while_other_threads_wait_for_it() {
    let rendezvous = Rendezvous::default();
    let library = OnceLock::new();
    let pipeline = editing(move |ir, _, _| {
        rendezvous.wait_for_second_thread();
        library.get_or_init(|| Ir::new(ir).parse(large_module(&[])).is_ok());
        Ok(())
    });
    let mut ir = Ir::new(&Context::new(dialects::standard()));
    let module = ir.parse(large_module(&[])).unwrap();
    assert_eq!(effects((&ir, module), &pipeline, PassManager::new(), 2).messages, [""; 0]);
}

#[test]
fn a_reader_of_edits_sees_each_edit() {
    let count_edits = |threads| {
        let mut ir = Ir::new(&Context::new(dialects::standard()));
        ir.set_threads(NonZeroUsize::new(threads).unwrap());
        let module = ir.parse(large_module(&[])).unwrap();
        let mut cursor = ir.record_edits();
        editing(|_, _, _| Ok(())).run(&mut ir, module).unwrap();
        std::iter::from_fn(|| ir.next_edit(&mut cursor)).count()
    };
    assert!(count_edits(1) > 4000);
    assert_eq!(count_edits(1), count_edits(3));
}

/// `PROPTEST_CASES` sets the number of programs.
#[test]
fn generated_programs_get_the_same_from_any_number_of_threads() {
    const PROGRAMS_PER_MODULE: u64 = 100;
    const PIPELINES: [&str; 4] = [
        "func.func(sroa,mem2reg,store-to-load-forwarding,dead-store-elimination,canonicalize,cse)",
        "func.func(sccp,loop-invariant-code-motion,control-flow-sink,convert-scf-to-cf,canonicalize)",
        "canonicalize",
        "inline",
    ];
    let count = std::env::var("PROPTEST_CASES").map_or(100, |count| count.parse().unwrap());
    let passes = pass::builtin().with(dialects::passes());
    for first in (0..count).step_by(PROGRAMS_PER_MODULE as usize) {
        let ctx = Context::new(dialects::standard());
        let generator = Generator::new(&ctx).ops(40..=80);
        let mut ir = Ir::new(&ctx);
        let module = ir.parse("").unwrap();
        for seed in first..first + PROGRAMS_PER_MODULE {
            let text = generator.generate_seeded(seed).to_string();
            let program = ir.parse(text.replace('@', &format!("@p{seed}_"))).unwrap();
            for op in Vec::from_iter(program.body(&ir).ops(&ir)) {
                ir.move_op(op, InsertionPoint::End(module.body(&ir)));
            }
            ir.erase_op(program);
        }
        ir.set_threads(NonZeroUsize::new(2).unwrap());
        let functions = Vec::from_iter(module.body(&ir).ops(&ir));
        let taken = ir.edit_on_threads(&functions, |_, _, _| Ok(Vec::new())).count;
        assert_eq!(taken, functions.len(), "threads do not take this module");

        for text in PIPELINES {
            let pipeline = Pipeline::parse(&format!("builtin.module({text})"), &passes).unwrap();
            let alone = effects((&ir, module), &pipeline, PassManager::new(), 1);
            assert_eq!(alone.messages, [""; 0]);
            let together = effects((&ir, module), &pipeline, PassManager::new(), 3);
            assert!(alone == together, "'{text}' differs on the programs from seed {first} on");
        }
    }
}
