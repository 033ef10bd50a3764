//! Moving code into a new function.
//!
//! Each function checks first, so an `Err` means that nothing changed. It takes O(moved ops +
//! nesting depth). Handles of the moved ops stay valid, except those of a region's exits.
//!
//! Code is refused if:
//!
//! - it would leave an op that holds symbols;
//! - it lies within an op with [`effect_free_regions`](regionir_ir::Traits::EFFECT_FREE_REGIONS);
//! - it holds a symbol, or an op that needs another parent;
//! - it might depend on the stack frame of its function. That is assumed of an allocation that
//!   might be used afterwards, and of an op that declares too little to rule it out, unless the op
//!   is [`frame_independent`](regionir_ir::Traits::FRAME_INDEPENDENT).
//!
//! ```
//! use regionir::dialects::{self, arith, func};
//! use regionir::prelude::*;
//! use regionir::transforms::outline;
//!
//! let mut ir = Ir::new(&Context::new(dialects::standard()));
//! let module = ir.parse(
//!     "func.func @f(%x: f32) -> f32 { %y = arith.negf %x : f32  return %y : f32 }",
//! )?;
//! let negate = module.walk_of::<arith::NegFOp>(&ir).next().unwrap();
//! outline::ops(&mut ir, negate, negate, "negate", &func::Outlining, &mut SymbolTables::new())?;
//! assert!(module.display(&ir).to_string().contains("call @negate(%arg0) : (f32) -> f32"));
//! # Ok::<(), Diagnostic>(())
//! ```

mod checks;
mod frame;
mod refusal;
mod target;

use regionir_ir::interfaces::Function;
use regionir_ir::{
    BlockPosition, HandleSet, Ident, InsertionPoint, Ir, Loc, Op, OperationState, Region, Result,
    SymbolTables, Type, Value,
};

pub use self::target::Target;
use crate::flow::returning_exits;
use crate::{capture, nest};

/// A function that outlining made, at the end of the nearest symbol table.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Outlined {
    /// The function.
    pub function: Op,
    /// Its name, which has a suffix if the requested name was taken.
    pub name: Ident,
    /// The captured values. The function takes them after any arguments that the code already had.
    pub captures: Vec<Value>,
}

/// Moves the blocks of `region` into a new function, which returns what the region's exits pass on.
/// The region is left empty, for the caller to refill or to erase with its op.
///
/// # Errors
///
/// Fails if:
///
/// - the region is empty, or is in no symbol table;
/// - a block does not end in a declared terminator;
/// - the exits have regions or results, or differ in their operand types;
/// - the exits are different terminators, and the region's edges
///   [depend on the terminator](regionir_ir::interfaces::Edge::from_terminator);
/// - the code [is refused](self).
pub fn body(
    ir: &mut Ir,
    region: Region,
    name: impl AsRef<[u8]>,
    target: &impl Target,
    tables: &mut SymbolTables,
) -> Result<Outlined> {
    checks::body(ir, region, &mut checks::Checked::default(), target, tables)?;
    Ok(move_body(ir, region, name.as_ref(), target, tables))
}

/// [`body`], without its checks.
fn move_body(
    ir: &mut Ir,
    region: Region,
    name: &[u8],
    target: &impl Target,
    tables: &mut SymbolTables,
) -> Outlined {
    let owner = region.parent_op(ir).expect("the region was checked");
    let exits: Vec<Op> = returning_exits(ir, region).collect();
    let results: Vec<Type> = exits.iter().take(1).flat_map(|op| op.operand_types(ir)).collect();
    for exit in exits {
        let state = target.exit(ir, exit.loc(ir), &exit.operands(ir).to_vec());
        create_at(ir, &state, InsertionPoint::Before(exit));
        ir.erase_op(exit);
    }
    Destination::new(ir, owner, name, target).define(ir, region, &results, tables)
}

/// Moves the [`body`] of `region` into a new function, and leaves in its place a call and an exit
/// like the old one. Returns the call too.
///
/// # Errors
///
/// In the same cases as [`body`], if the region never returns, or if its exits differ in more than
/// their operands.
#[doc(alias = "outlineSingleBlockRegion")]
pub fn region(
    ir: &mut Ir,
    region: Region,
    name: impl AsRef<[u8]>,
    target: &impl Target,
    tables: &mut SymbolTables,
) -> Result<(Outlined, Op)> {
    Ok(regions(ir, &[region], name, target, tables)?.remove(0))
}

/// Outlines each [`region`] in turn. If any is refused, none is outlined. A region must come before
/// any that encloses it.
///
/// # Errors
///
/// If [`region`] refuses any of them.
///
/// # Panics
///
/// If a region is given twice.
#[track_caller]
pub fn regions(
    ir: &mut Ir,
    regions: &[Region],
    name: impl AsRef<[u8]>,
    target: &impl Target,
    tables: &mut SymbolTables,
) -> Result<Vec<(Outlined, Op)>> {
    let mut checked = checks::Checked::default();
    for &region in regions {
        checks::body(ir, region, &mut checked, target, tables)?;
        checks::one_kind_of_exit(ir, region)?;
    }
    let outline = |&region| replace_with_call(ir, region, name.as_ref(), target, tables);
    Ok(regions.iter().map(outline).collect())
}

/// [`region`], without its checks.
fn replace_with_call(
    ir: &mut Ir,
    region: Region,
    name: &[u8],
    target: &impl Target,
    tables: &mut SymbolTables,
) -> (Outlined, Op) {
    let owner = region.parent_op(ir).expect("the region was checked");
    let first = returning_exits(ir, region).next().expect("the region was checked");
    let loc = owner.loc(ir);
    let mut exit = OperationState::like(ir, first);
    let results: Vec<Type> = first.operand_types(ir).collect();
    let old_arguments = region.arguments(ir).to_vec();

    let outlined = move_body(ir, region, name, target, tables);

    let block = ir.create_block(loc, &[]);
    ir.move_block(block, BlockPosition::End(region));
    let mut arguments: Vec<Value> =
        old_arguments.iter().map(|old| ir.add_argument(block, old.loc(ir), old.ty(ir))).collect();
    arguments.extend(&outlined.captures);
    let call = target.call(ir, loc, outlined.name, &arguments, &results);
    let call = create_at(ir, &call, InsertionPoint::End(block));
    create_at(ir, exit.add_operands(call.results(ir)), InsertionPoint::End(block));
    (outlined, call)
}

/// Moves the ops from `first` to `last` into a new function, and leaves a call in their place.
/// Returns the call too. The call returns the results of the ops that are used elsewhere, in order.
///
/// # Errors
///
/// If they are in no symbol table, one of them ends the block, or their code [is refused](self).
///
/// # Panics
///
/// If `last` is neither `first` nor a later op of the same block.
#[track_caller]
pub fn ops(
    ir: &mut Ir,
    first: impl Into<Op>,
    last: impl Into<Op>,
    name: impl AsRef<[u8]>,
    target: &impl Target,
    tables: &mut SymbolTables,
) -> Result<(Outlined, Op)> {
    let first = first.into();
    let last = last.into();
    let next = |&op: &Op| if op == last { None } else { op.next_op(ir) };
    let run: Vec<Op> = std::iter::successors(Some(first), next).collect();
    assert!(run.last() == Some(&last), "the last op to outline does not follow the first");
    let inside: HandleSet<Op> = run.iter().flat_map(|op| op.walk(ir)).collect();
    let escapes = |value: &Value| nest::escapes(ir, *value, &inside);
    let escaping: Vec<Value> = run.iter().flat_map(|op| op.results(ir)).filter(escapes).collect();
    checks::ops(ir, &run, &escaping.iter().copied().collect(), target, tables)?;

    let destination = Destination::new(ir, first, name.as_ref(), target);
    let source = first.parent_block(ir).expect("the op is in a symbol table");
    let results: Vec<Type> = escaping.iter().map(|value| value.ty(ir)).collect();
    let place = last.next_op(ir).map_or(InsertionPoint::End(source), InsertionPoint::Before);

    let loc = destination.loc;
    let scratch = ir.create_region();
    let block = ir.create_block(loc, &[]);
    ir.move_block(block, BlockPosition::End(scratch));
    for op in run {
        ir.move_op(op, InsertionPoint::End(block));
    }
    let exit = target.exit(ir, loc, &escaping);
    let exit = create_at(ir, &exit, InsertionPoint::End(block));
    let outlined = destination.define(ir, scratch, &results, tables);
    ir.erase_region(scratch);

    let call = target.call(ir, loc, outlined.name, &outlined.captures, &results);
    let call = create_at(ir, &call, place);
    for (index, &value) in escaping.iter().enumerate() {
        let is_outside = |user| user != exit && !inside.contains(user);
        ir.replace_uses_if(value, call.result_at(ir, index), |_, operand| is_outside(operand.op));
    }
    Ok((outlined, call))
}

/// Where a new function goes, and what it is made with.
struct Destination<'a, T> {
    table: Op,
    loc: Loc,
    name: Ident,
    target: &'a T,
}

impl<'a, T: Target> Destination<'a, T> {
    fn new(ir: &Ir, origin: Op, name: &[u8], target: &'a T) -> Self {
        let table = origin.parent_symbol_table(ir).expect("the code was checked");
        Self { table, loc: origin.loc(ir), name: ir.ident(name), target }
    }

    /// Makes the function from the blocks of `region`, which already end in its returns.
    fn define(
        &self,
        ir: &mut Ir,
        region: Region,
        results: &[Type],
        tables: &mut SymbolTables,
    ) -> Outlined {
        let captures = capture::isolate(ir, region);
        let inputs: Vec<Type> = region.arguments(ir).types(ir).collect();
        let ty = ir.function_type(&inputs, results);
        let function = ir.create_op(&self.target.function(ir, self.loc, self.name, ty));
        let made = function.interface::<dyn Function>(ir).expect("the target makes no `Function`");
        ir.take_body(made.body(ir), region);
        let name = tables.table(ir, self.table).insert(ir, function, None);
        Outlined { function, name, captures }
    }
}

/// Makes the op that `state` describes at `place`.
fn create_at(ir: &mut Ir, state: &OperationState, place: InsertionPoint) -> Op {
    let op = ir.create_op(state);
    ir.move_op(op, place);
    op
}
