//! Moving code into a new function.
//!
//! Each function checks first, so an `Err` means that nothing changed. It costs the ops that move,
//! plus the nesting depth. Handles of the moved ops stay valid, except those of a region's exits.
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

use regionir_ir::interfaces::Function;
use regionir_ir::{
    BlockPosition, HandleSet, Ident, InsertionPoint, Ir, Loc, Op, OperationState, Region, Result,
    SymbolTables, Traits, Type, Value,
};

use crate::{capture, nest};

/// The ops of a dialect with which outlined code is defined and called.
///
/// [`outline`](crate::outline) has an example, with the one that the `func` dialect supplies.
pub trait Target {
    /// A function with an empty body. It must implement [`Function`].
    fn function(&self, ir: &Ir, loc: Loc, name: Ident, ty: Type) -> OperationState;

    /// A terminator that returns `values` from such a function.
    fn exit(&self, ir: &Ir, loc: Loc, values: &[Value]) -> OperationState;

    /// A call of the function `name`.
    fn call(
        &self,
        ir: &Ir,
        loc: Loc,
        name: Ident,
        arguments: &[Value],
        results: &[Type],
    ) -> OperationState;
}

/// A function that outlining made, at the end of the nearest symbol table.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Outlined {
    /// The function.
    pub function: Op,
    /// Its name, which has a suffix if the one that was asked for was taken.
    pub name: Ident,
    /// The captured values. It takes them after any arguments that the code already had.
    pub captures: Vec<Value>,
}

/// Moves the blocks of `region` into a new function, which returns what the region's exits pass on.
/// The region is left empty, for the caller to refill or to erase with its op.
///
/// # Errors
///
/// If the region is empty or in no symbol table, if its blocks do not end in declared terminators,
/// if its exits differ in their types, or if one of its ops could not stand in a function.
pub fn body(
    ir: &mut Ir,
    region: Region,
    name: impl AsRef<[u8]>,
    target: &impl Target,
    tables: &mut SymbolTables,
) -> Result<Outlined> {
    let (owner, exits) = check_region(ir, region)?;
    let home = Home::new(ir, owner, name.as_ref(), target)?;
    home.check_movable(ir, region.ops(ir).filter(|&op| !exits.contains(op)))?;
    let results: Vec<Type> = exits.iter().take(1).flat_map(|op| op.operand_types(ir)).collect();
    for exit in exits {
        let state = target.exit(ir, exit.loc(ir), &exit.operands(ir).to_vec());
        create_at(ir, &state, InsertionPoint::Before(exit));
        ir.erase_op(exit);
    }
    Ok(home.define(ir, region, &results, tables))
}

/// Moves the [`body`] of `region` into a new function, and leaves in its place a call and an exit
/// like the old one. Returns the call too.
///
/// # Errors
///
/// Where [`body`] does, and unless the region has exits that differ only in their operands.
#[doc(alias = "outlineSingleBlockRegion")]
pub fn region(
    ir: &mut Ir,
    region: Region,
    name: impl AsRef<[u8]>,
    target: &impl Target,
    tables: &mut SymbolTables,
) -> Result<(Outlined, Op)> {
    let (owner, exits) = check_region(ir, region)?;
    let Some(first) = exits.get(0) else {
        return Err(owner.error(ir, "has a region that never returns, so it cannot be outlined"));
    };
    let is_alike = |op: Op| op.op_name(ir) == first.op_name(ir) && op.attrs(ir).eq(first.attrs(ir));
    if let Some(other) = exits.iter().find(|&op| !is_alike(op)) {
        return Err(other.error(ir, "cannot be outlined: it differs from the region's first exit"));
    }
    let (loc, mut exit) = (owner.loc(ir), OperationState::like(ir, first));
    let results: Vec<Type> = first.operand_types(ir).collect();
    let old_arguments = region.arguments(ir).to_vec();

    let outlined = body(ir, region, name, target, tables)?;

    let block = ir.create_block(loc, &[]);
    ir.move_block(block, BlockPosition::End(region));
    let mut arguments: Vec<Value> =
        old_arguments.iter().map(|old| ir.add_argument(block, old.loc(ir), old.ty(ir))).collect();
    arguments.extend(&outlined.captures);
    let call = target.call(ir, loc, outlined.name, &arguments, &results);
    let call = create_at(ir, &call, InsertionPoint::End(block));
    create_at(ir, exit.add_operands(call.results(ir)), InsertionPoint::End(block));
    Ok((outlined, call))
}

/// Moves the ops from `first` to `last` into a new function, and leaves a call in their place.
/// Returns the call too. Its results are those of the ops that are used elsewhere, in order.
///
/// # Errors
///
/// If they are in no symbol table, or one of them ends the block or could not stand in a function.
///
/// # Panics
///
/// Unless `last` is `first` or follows it in one block.
#[track_caller]
pub fn ops(
    ir: &mut Ir,
    first: impl Into<Op>,
    last: impl Into<Op>,
    name: impl AsRef<[u8]>,
    target: &impl Target,
    tables: &mut SymbolTables,
) -> Result<(Outlined, Op)> {
    let (first, last) = (first.into(), last.into());
    let next = |&op: &Op| op.next_op(ir).filter(|_| op != last);
    let run: Vec<Op> = std::iter::successors(Some(first), next).collect();
    assert!(run.last() == Some(&last), "the last op to outline does not follow the first");
    let home = Home::new(ir, first, name.as_ref(), target)?;
    let source = first.parent_block(ir).expect("it is in a symbol table");
    let needs_no_end = source.parent_op(ir).is_some_and(|op| op.has(ir, Traits::NO_TERMINATOR));
    if source.terminator(ir) == Some(last) && !needs_no_end {
        return Err(last.error(ir, "cannot be outlined: it ends its block"));
    }
    home.check_movable(ir, run.iter().copied())?;

    let inside: HandleSet<Op> = run.iter().flat_map(|op| op.walk(ir)).collect();
    let escapes = |value: &Value| nest::escapes(ir, *value, &inside);
    let escaping: Vec<Value> = run.iter().flat_map(|op| op.results(ir)).filter(escapes).collect();
    let results: Vec<Type> = escaping.iter().map(|value| value.ty(ir)).collect();
    let place = last.next_op(ir).map_or(InsertionPoint::End(source), InsertionPoint::Before);

    let (loc, scratch) = (home.loc, ir.create_region());
    let block = ir.create_block(loc, &[]);
    ir.move_block(block, BlockPosition::End(scratch));
    for op in run {
        ir.move_op(op, InsertionPoint::End(block));
    }
    let exit = target.exit(ir, loc, &escaping);
    let exit = create_at(ir, &exit, InsertionPoint::End(block));
    let outlined = home.define(ir, scratch, &results, tables);
    ir.erase_region(scratch);

    let call = target.call(ir, loc, outlined.name, &outlined.captures, &results);
    let call = create_at(ir, &call, place);
    for (index, &value) in escaping.iter().enumerate() {
        let is_outside = |user| user != exit && !inside.contains(user);
        ir.replace_uses_if(value, call.result_at(ir, index), |_, it| is_outside(it.op));
    }
    Ok((outlined, call))
}

/// The op of `region` and the exits that return to it, provided that they can become returns.
fn check_region(ir: &Ir, region: Region) -> Result<(Op, HandleSet<Op>)> {
    let Some(owner) = region.parent_op(ir) else {
        return Err(regionir_ir::Diagnostic::new("a detached region cannot be outlined"));
    };
    let is_ended = |block: regionir_ir::Block| {
        block.last_op(ir).is_some_and(|op| op.has(ir, Traits::TERMINATOR))
    };
    if region.is_empty(ir) || !region.blocks(ir).all(is_ended) {
        let why = "has a region that does not end in a known terminator, so it cannot be outlined";
        return Err(owner.error(ir, why));
    }
    let exits: HandleSet<Op> =
        region.exits(ir).filter(|op| !op.has(ir, Traits::NO_RETURN)).collect();
    if let Some(odd) = exits.iter().find(|op| !op.operand_types(ir).eq(exits[0].operand_types(ir)))
    {
        return Err(odd.error(ir, "cannot be outlined: the region's first exit has other types"));
    }
    Ok((owner, exits))
}

/// Where a new function goes, and what it is made with.
struct Home<'a, T> {
    table: Op,
    loc: Loc,
    name: Ident,
    target: &'a T,
}

impl<'a, T: Target> Home<'a, T> {
    fn new(ir: &Ir, origin: Op, name: &[u8], target: &'a T) -> Result<Self> {
        let Some(table) = origin.parent_symbol_table(ir) else {
            return Err(origin.error(ir, "cannot be outlined: it is in no symbol table"));
        };
        Ok(Self { table, loc: origin.loc(ir), name: ir.ident(name), target })
    }

    /// Checks that `ops`, in this order, may stand directly in a function.
    fn check_movable(&self, ir: &Ir, ops: impl Iterator<Item = Op>) -> Result<()> {
        let function = self.target.function(ir, self.loc, self.name, ir.function_type(&[], &[]));
        let function = function.name().as_str(ir);
        let ops: HandleSet<Op> = ops.collect();
        for (index, op) in ops.iter().enumerate() {
            let parents = op.schema(ir).map_or(&[][..], |schema| schema.parents);
            if op.has(ir, Traits::SYMBOL) || !(parents.is_empty() || parents.contains(&function)) {
                let why = format!("cannot be outlined: it may not move into a '{function}'");
                return Err(op.error(ir, why));
            }
            let is_later = |value: Value| {
                value.defining_op(ir).and_then(|it| ops.index_of(it)).is_some_and(|it| it >= index)
            };
            if op.parent_region(ir).is_some_and(|region| region.is_graph(ir))
                && op.walk(ir).flat_map(|it| it.operands(ir)).any(is_later)
            {
                return Err(op.error(ir, "cannot be outlined: it uses a value of a later op"));
            }
        }
        Ok(())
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

fn create_at(ir: &mut Ir, state: &OperationState, place: InsertionPoint) -> Op {
    let op = ir.create_op(state);
    ir.move_op(op, place);
    op
}
