//! Lowering [`scf`] ops to blocks and [`cf`] branches.
//!
//! ```
//! use regionir::dialects::{self, scf_to_cf};
//! use regionir::prelude::*;
//!
//! let mut ir = Ir::new(&Context::new(dialects::standard()));
//! let module = ir.parse(
//!     r#"func.func @f(%c: i1) { scf.if %c { "t.beep"() : () -> () }  return }"#,
//! )?;
//! assert!(scf_to_cf::run(&mut ir, module)?);
//! assert!(module.display(&ir).to_string().contains("cf.cond_br %arg0, ^bb1, ^bb2"));
//! # Ok::<(), Diagnostic>(())
//! ```

use regionir_builder::OpBuilder;
use regionir_ir::{
    AttrKind, Block, BlockPosition, HandleSet, InsertionPoint, Ir, NamedAttr, Op, Region, Result,
    Traits, Type, Value,
};
use regionir_transforms::nest;
use regionir_transforms::pass::{self, Pass};

use crate::arith::{self, CmpIPredicate};
use crate::rewrite::set_attrs;
use crate::scf::{self, Bound};
use crate::{cf, ensure};

/// Replaces each scf op within `root` by blocks and branches. Parallel loops become sequential.
/// Returns whether there were any. A loop's `llvm` annotations move to its back edge.
///
/// It takes linear time: outer ops go before inner ones, and in a block the last goes first, so
/// that no op or block moves more than a few times.
///
/// # Errors
///
/// Before any change, at an op that stands in a region that cannot have more blocks, at one that
/// gives back its own result or has a region argument without a source, at an `scf.forall` that has
/// shared outputs, or at an `scf.parallel` that lacks a bound.
#[doc(alias = "SCFToControlFlow")]
pub fn run(ir: &mut Ir, root: impl Into<Op>) -> Result<bool> {
    let root = root.into();
    let revision = ir.revision();
    let mut splittable = HandleSet::new();
    for op in root.walk(ir).skip(1).filter(|&op| is_structured(ir, op)) {
        check(ir, op)?;
        if let Some(block) = op.parent_block(ir).filter(|&block| splittable.insert(block)) {
            check_splittable(ir, root, op, block)?;
        }
    }
    let mut pending: Vec<Op> = holders_in(ir, root).collect();
    while let Some(op) = pending.pop() {
        let b = &mut OpBuilder::before(ir, op);
        if let Some(op) = op.cast(b) {
            pending.push(forall_to_parallel(b, op));
        } else if let Some(op) = op.cast(b) {
            pending.push(parallel_to_for(b, op));
        } else {
            pending.extend(holders_in(b, op));
            lower(b, op);
        }
    }
    Ok(ir.revision() != revision)
}

/// The pass `convert-scf-to-cf`.
#[doc(alias = "createSCFToControlFlowPass")]
pub fn pass() -> impl Pass + Clone {
    pass::from_fn("convert-scf-to-cf", "Lower structured control flow to branches", |ir, op, _| {
        run(ir, op).map(drop)
    })
}

/// The ops directly in `op` that have regions.
fn holders_in(ir: &Ir, op: Op) -> impl Iterator<Item = Op> {
    op.regions(ir).flat_map(|region| region.ops(ir)).filter(|op| op.regions(ir).len() > 0)
}

fn is_structured(ir: &Ir, op: Op) -> bool {
    op.regions(ir).len() > 0 && op.dialect_name(ir) == "scf" && !op.has(ir, Traits::TERMINATOR)
}

fn check(ir: &Ir, op: Op) -> Result<()> {
    let has_bounds = op.cast::<scf::ParallelOp>(ir).is_none_or(|op| op.has_all_bounds(ir));
    ensure!(has_bounds, op, ir, "cannot be lowered without two bounds for each step");
    if let Some(forall) = op.cast::<scf::ForallOp>(ir) {
        let is_plain = forall.outputs(ir).is_empty()
            && last_op(ir, body_of(ir, forall.body(ir))).walk(ir).nth(1).is_none();
        ensure!(
            is_plain,
            op,
            ir,
            "cannot be lowered while it writes to shared outputs: bufferize it first"
        );
    }
    let has_arguments = op.is::<scf::IndexSwitchOp>(ir)
        && op.regions(ir).any(|region| !region.arguments(ir).is_empty());
    ensure!(
        !has_arguments,
        op,
        ir,
        "cannot be lowered: nothing feeds the arguments of its regions"
    );
    // The verifier allows that within an unreachable block.
    let forwards_own_result = op.cast::<scf::WhileOp>(ir).is_some_and(|op| {
        let condition = last_op(ir, body_of(ir, op.before(ir)));
        condition.operands(ir).any(|value| value.defining_op(ir) == Some(*op))
    });
    ensure!(!forwards_own_result, op, ir, "cannot be lowered: it gives back its own result");
    Ok(())
}

/// Checks that `block`, in which `op` stands, may become several blocks.
fn check_splittable(ir: &Ir, root: Op, op: Op, block: Block) -> Result<()> {
    let (Some(region), Some(parent)) = (block.parent_region(ir), block.parent_op(ir)) else {
        return Ok(());
    };
    let is_lowered_too = parent != root && parent.dialect_name(ir) == "scf";
    // The one block of an unknown op may be a graph or a symbol table, and several are neither.
    let needs_one_block = region.is_graph(ir)
        && (nest::forward_use(ir, block).is_some()
            || block.ops(ir).any(|inner| inner.symbol_name(ir).is_some()));
    let allows_blocks = last_op(ir, block).might_have(ir, Traits::TERMINATOR)
        && scf::may_have_blocks(ir, region)
        && !needs_one_block;
    ensure!(
        allows_blocks || is_lowered_too,
        op,
        ir,
        "cannot be lowered: the region of '{}' must stay one block",
        parent.name(ir)
    );
    Ok(())
}

fn body_of(ir: &Ir, region: Region) -> Block {
    region.entry(ir).expect("this region of a valid op has a block")
}

fn last_op(ir: &Ir, block: Block) -> Op {
    block.last_op(ir).expect("a valid block has a terminator")
}

fn lower(b: &mut OpBuilder<'_>, op: Op) {
    if let Some(op) = op.cast(b) {
        lower_for(b, op);
    } else if let Some(op) = op.cast(b) {
        lower_while(b, op);
    } else if let Some(op) = op.cast::<scf::IfOp>(b) {
        let condition = op.condition(b);
        let loc = op.loc(b);
        lower_choice(b, *op, |b, entries| {
            b.create::<cf::CondBranchOp>(loc, (condition, [], [], entries[0], entries[1]));
        });
    } else if let Some(op) = op.cast::<scf::ExecuteRegionOp>(b) {
        lower_choice(b, *op, |b, entries| {
            _ = b.create::<cf::BranchOp>(op.loc(b), ([], entries[0]))
        });
    } else if let Some(op) = op.cast::<scf::IndexSwitchOp>(b) {
        lower_choice(b, *op, |b, entries| {
            let flag = b
                .create::<arith::IndexCastOp>(op.loc(b), (b.int_type(64), op.flag(b)))
                .result_at(b, 0);
            let case = |(value, &target): (i64, &Block)| cf::Case {
                value: value.into(),
                target,
                arguments: Vec::new(),
            };
            let cases: Vec<_> = op.cases(b).into_iter().zip(&entries[1..]).map(case).collect();
            b.create::<cf::SwitchOp>(op.loc(b), (flag, entries[0], [], cases));
        });
    }
}

/// Moves what follows `op` into a new block, and the blocks of `op` to just before that.
fn open(ir: &mut Ir, op: Op) -> Block {
    let rest = ir.split_block(InsertionPoint::After(op));
    for index in 0..op.regions(ir).len() {
        ir.inline_region(op.region_at(ir, index), BlockPosition::Before(rest));
    }
    rest
}

/// Erases the terminator of `block`, leaves the builder there, and returns its operands.
fn reopen(b: &mut OpBuilder<'_>, block: Block) -> Vec<Value> {
    let terminator = last_op(b, block);
    let operands = terminator.operands(b).to_vec();
    b.set_insertion_point_to_end(block);
    b.erase_op(terminator);
    operands
}

/// Lowers an op that runs one of its regions, once. `enter` branches to their entry blocks.
fn lower_choice(b: &mut OpBuilder<'_>, op: Op, enter: impl FnOnce(&mut OpBuilder<'_>, &[Block])) {
    let entries: Vec<_> = op.regions(b).map(|region| region.entry(b)).collect();
    let exits = op.regions(b).flat_map(|region| region.exits(b));
    let yields: Vec<Op> = exits.filter(|exit| exit.is::<scf::YieldOp>(b)).collect();
    let loc = op.loc(b);
    let types = op.result_types(b).collect::<Vec<_>>();
    let rest = open(b, op);
    b.insert_arguments(rest, 0, loc, &types);
    enter(b, &entries.into_iter().map(|entry| entry.unwrap_or(rest)).collect::<Vec<_>>());
    for exit in yields {
        b.set_insertion_point_before(exit);
        b.create::<cf::BranchOp>(exit.loc(b), (exit.operands(b).to_vec(), rest));
        b.erase_op(exit);
    }
    b.replace_op(op, rest.arguments(b).to_vec());
}

fn lower_for(b: &mut OpBuilder<'_>, op: scf::ForOp) {
    // The body's block keeps its arguments and becomes the test, and its ops move on.
    let loc = op.loc(b);
    let test = body_of(b, op.body(b));
    let rest = open(b, *op);
    let arguments = test.arguments(b).to_vec();
    let body = b.split_block(InsertionPoint::Start(test));
    b.create::<cf::BranchOp>(
        loc,
        ([op.lower(b)].into_iter().chain(op.inits(b)).collect::<Vec<_>>(), test),
    );

    b.set_insertion_point_to_end(test);
    let is_less = if op.is_unsigned(b) { CmpIPredicate::Ult } else { CmpIPredicate::Slt };
    let goes_on = b.create::<arith::CmpIOp>(loc, (is_less, arguments[0], op.upper(b))).result(b);
    b.create::<cf::CondBranchOp>(loc, (goes_on, [], [], body, rest));

    let mut carried = reopen(b, body);
    carried.insert(0, b.create::<arith::AddIOp>(loc, (arguments[0], op.step(b))).result(b));
    let back_edge = b.create::<cf::BranchOp>(loc, (carried, test));
    copy_loop_annotations(b, *op, *back_edge);
    b.replace_op(op, &arguments[1..]);
}

fn lower_while(b: &mut OpBuilder<'_>, op: scf::WhileOp) {
    let loc = op.loc(b);
    let before = body_of(b, op.before(b));
    let after = body_of(b, op.after(b));
    let rest = open(b, *op);
    let exit = last_op(b, after);
    b.create::<cf::BranchOp>(loc, (op.inits(b).to_vec(), before));

    // A second region that only hands its arguments back needs no block.
    let again = if after.first_op(b) == Some(exit) && exit.operands(b).eq(after.arguments(b)) {
        b.erase_block(after);
        before
    } else {
        let carried = reopen(b, after);
        let back_edge = b.create::<cf::BranchOp>(loc, (carried, before));
        copy_loop_annotations(b, *op, *back_edge);
        after
    };
    let tested = reopen(b, before);
    let test = b.create::<cf::CondBranchOp>(loc, (tested[0], &tested[1..], [], again, rest));
    if again == before {
        copy_loop_annotations(b, *op, *test);
    }
    b.replace_op(op, &tested[1..]);
}

/// Gives `to` the attributes of the loop `from` whose values are of the `llvm` dialect.
fn copy_loop_annotations(ir: &mut Ir, from: Op, to: Op) {
    let is_llvm = |attr: &NamedAttr| match attr.value.kind(ir) {
        AttrKind::Opaque { value, .. } => value.dialect().as_bytes(ir) == b"llvm",
        AttrKind::Dialect(parameters) => parameters.name(ir).starts_with("llvm."),
        _ => false,
    };
    let annotations: Vec<_> = from.discardable_attrs(ir).iter().copied().filter(is_llvm).collect();
    set_attrs(ir, to, &annotations);
}

fn forall_to_parallel(b: &mut OpBuilder<'_>, op: scf::ForallOp) -> Op {
    let loc = op.loc(b);
    let mut bounds = op.bounds(b);
    // Without dimensions it runs once, but an `scf.parallel` needs one.
    if bounds[0].is_empty() {
        let body = body_of(b, op.body(b));
        let index = b.index_type();
        b.add_argument(body, loc, index);
        bounds = [0, 1, 1].map(|number| vec![Bound::Static(number)]);
    }
    let [lower, upper, steps] = bounds.map(|bounds| {
        bounds.into_iter().map(|bound| bound.materialize(b, loc)).collect::<Vec<_>>()
    });
    let parallel = b.create::<scf::ParallelOp>(loc, (lower, upper, steps, []));
    copy_loop_annotations(b, *op, *parallel);
    b.take_body(parallel.body(b), op.body(b));
    reopen(b, body_of(b, parallel.body(b)));
    b.create::<scf::ReduceOp>(loc, ([], 0));
    b.erase_op(op);
    *parallel
}

/// Makes a nest of `scf.for`s that carry the reductions. Returns the outermost.
fn parallel_to_for(b: &mut OpBuilder<'_>, op: scf::ParallelOp) -> Op {
    let loc = op.loc(b);
    let body = body_of(b, op.body(b));
    let mut carried = op.inits(b).to_vec();
    let mut indices = Vec::new();
    let types: Vec<Type> = [b.index_type()].into_iter().chain(op.result_types(b)).collect();

    let dimensions: Vec<_> = op.lower(b).zip(op.upper(b)).zip(op.steps(b)).collect();
    let mut outermost = None;
    let mut innermost = body;
    for ((lower, upper), step) in dimensions {
        let nested = b.create::<scf::ForOp>(loc, (lower, upper, step, &carried));
        if outermost.is_some() {
            b.create::<scf::YieldOp>(loc, nested.results(b).to_vec());
        }
        outermost.get_or_insert(*nested);
        b.build_block(nested.body(b), loc, &types, |_, arguments| {
            indices.push(arguments[0]);
            carried = arguments[1..].to_vec();
        });
        innermost = body_of(b, nested.body(b));
        b.set_insertion_point_to_end(innermost);
    }
    let outermost = outermost.expect("a valid loop has a dimension");
    let reduce = last_op(b, body);
    let innermost_loop = innermost.parent_op(b).expect("it is the body of a loop");
    copy_loop_annotations(b, *op, innermost_loop);
    b.merge_blocks(innermost, body, &indices);
    b.set_insertion_point_before(reduce);
    for (index, total) in carried.iter_mut().enumerate() {
        let block = body_of(b, reduce.region_at(b, index));
        let term = reduce.operand_at(b, index);
        let exit = last_op(b, block);
        b.inline_block(block, InsertionPoint::Before(reduce), &[*total, term]);
        *total = exit.operand_at(b, 0);
        b.erase_op(exit);
    }
    b.erase_op(reduce);
    b.create::<scf::YieldOp>(loc, carried);
    b.replace_op(op, outermost);
    outermost
}
