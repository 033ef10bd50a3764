//! The mechanism: inlining one call.

use regionir_builder::OpBuilder;
use regionir_ir::interfaces::{Call, Function};
use regionir_ir::{
    BlockCount, BlockPosition, HandleSet, InsertionPoint, Ir, Mapping, Op, OpName, OperationState,
    Region, Result, SymbolTables, Traits, Type, Value, Values,
};

use super::adapt::Adapt;
use super::locations::add_call_site;
use super::returns::{Return, is_return, returns};
use crate::analysis::may_return_twice;
use crate::capture::values_defined_above;
use crate::flow::has_declared_terminators;
use crate::nest::keeps_order;
use crate::refused_constants;

/// Replaces `call` with a copy of the body of `function`, and returns the ops that were copied,
/// without those nested in them.
///
/// Each copy gets a call-site location. Where the types of the call differ from the body's, the
/// call's dialect [casts](regionir_ir::Dialect::casts). It takes time linear in the body, plus the
/// ops after the call if the body has several blocks.
///
/// The body's stack allocations stay where the call was, and then live as long as the caller's
/// frame. In a loop they grow the stack on each iteration, which [`run`](super::run) prevents.
/// A function that implements [`Adapt`] takes care of them itself.
///
/// # Errors
///
/// Fails, without changing anything, if:
///
/// - the call or the function forbids inlining;
/// - the body has a call that [may return twice](Call::may_return_twice);
/// - the body would not be valid in place of the call;
/// - the body refers to symbols, and the call is in another symbol table.
#[doc(alias = "inlineCall")]
pub fn call(ir: &mut Ir, call: impl Into<Op>, function: impl Into<Op>) -> Result<Vec<Op>> {
    inline_checked(ir, call.into(), function.into(), Body::copy_to)
}

/// Like [`call`], but moves the body, whose handles stay valid, and erases `function`. The
/// caller must know that nothing else refers to `function`.
///
/// # Errors
///
/// In the same cases as [`call`], and if `call` lies within `function` or a result of `function` is
/// used.
pub fn last_call(ir: &mut Ir, call: impl Into<Op>, function: impl Into<Op>) -> Result<Vec<Op>> {
    let call = call.into();
    let function = function.into();
    if !can_erase(ir, function, call) {
        return Err(call.error(ir, "cannot be inlined: the callee is still needed afterwards"));
    }
    inline_checked(ir, call, function, Body::move_to)
}

/// Whether `function` can be erased once its body has replaced `call`.
pub(super) fn can_erase(ir: &Ir, function: Op, call: Op) -> bool {
    !function.is_used(ir) && !function.is_ancestor_of(ir, call)
}

/// Checks that the body of `function` can replace `call`, and has `splice` put it there.
fn inline_checked(
    ir: &mut Ir,
    call: Op,
    function: Op,
    splice: fn(&Body, &mut Ir, Op) -> Vec<Op>,
) -> Result<Vec<Op>> {
    let refusal = |reason| call.error(ir, format_args!("cannot be inlined: {reason}"));
    let body = Body::of(ir, function, &mut SymbolTables::new()).map_err(refusal)?;
    body.check_site(ir, call).map_err(refusal)?;
    if body.may_rebind(ir, call) {
        return Err(refusal("the callee refers to symbols, and is in another symbol table"));
    }

    let mut affected: HandleSet<Op> = call.results(ir).flat_map(|value| value.users(ir)).collect();
    let inlined = splice(&body, ir, call);
    affected.extend(inlined.iter().flat_map(|op| op.walk(ir)));
    for op in affected {
        refused_constants::hide(ir, op);
    }
    Ok(inlined)
}

/// The body of a function that can be inlined somewhere.
pub(super) struct Body {
    function: Op,
    pub(super) region: Region,
    /// Whether the body is more than one block that ends in a return.
    pub(super) needs_blocks: bool,
    returns: Vec<Op>,
    /// The names of the ops directly in the body that are allowed only in certain parents.
    restricted_ops: HandleSet<OpName>,
}

impl Body {
    /// The body of `function`, or why it cannot be inlined anywhere.
    pub(super) fn of(
        ir: &Ir,
        function: Op,
        tables: &mut SymbolTables,
    ) -> Result<Self, &'static str> {
        let interface =
            function.interface::<dyn Function>(ir).ok_or("the callee is not a function")?;
        let region = interface.body(ir);
        if region.is_empty(ir) {
            return Err("the callee has no body");
        }
        if !interface.may_inline(ir) {
            return Err("the callee forbids it");
        }

        if region.walk(ir).any(|op| may_return_twice(ir, op, tables)) {
            return Err("the callee has a call that may return twice");
        }
        if !has_declared_terminators(ir, region) {
            return Err("a block of the callee ends in an op that is not known to be a terminator");
        }
        if region.is_graph(ir) {
            return Err("the ops of the callee have no order");
        }
        if !function.has(ir, Traits::ISOLATED) && !values_defined_above(ir, [region]).is_empty() {
            return Err("the callee uses values from outside it");
        }
        let returns: Vec<Op> = returns(ir, region).collect();
        let needs_blocks = region.only_block(ir).is_none() || returns.is_empty();
        let can_branch =
            |op: &Op| op.interface::<dyn Return>(ir).is_some_and(|exit| exit.can_branch(ir));
        if needs_blocks && !returns.iter().all(can_branch) {
            return Err("the callee has several blocks, and an exit that cannot become a branch");
        }
        let is_restricted = |op: &Op| {
            op.schema(ir).is_some_and(|schema| !schema.parents.is_empty()) && !is_return(ir, *op)
        };
        let restricted_ops =
            region.ops(ir).filter(is_restricted).map(|op| op.op_name(ir)).collect();
        Ok(Self { function, region, needs_blocks, returns, restricted_ops })
    }

    /// Checks that the body can replace `call`, and otherwise says why not.
    pub(super) fn check_site(&self, ir: &Ir, call: Op) -> Result<(), &'static str> {
        let interface = call.interface::<dyn Call>(ir).ok_or("it is not a call")?;
        let region = call.parent_region(ir).ok_or("it is in no region")?;
        if !interface.may_inline(ir) {
            return Err("it forbids that");
        }
        if self.function.interface::<dyn Adapt>(ir).is_some_and(|callee| !callee.accepts(ir, call))
        {
            return Err("the callee does not accept this call");
        }
        if call.has(ir, Traits::TERMINATOR)
            || call.successors(ir).len() + call.regions(ir).len() > 0
        {
            return Err("it does more than call");
        }
        if call.operands(ir).any(|value| value.defining_op(ir) == Some(call)) {
            return Err("it uses its own result");
        }
        if self.needs_blocks && !accepts_blocks(ir, region) {
            return Err("the callee has several blocks, and the region here can have only one");
        }
        let ops = self.region.ops(ir).filter(|&op| !is_return(ir, op));
        let is_graph = region.parent_op(ir).is_some_and(|op| op.has(ir, Traits::GRAPH_REGIONS));
        if is_graph && !keeps_order(ir, ops, region) {
            return Err("the ops of the callee need their order, and the region here has none");
        }
        let parent = region.parent_op(ir).map_or("", |op| op.name(ir));
        let mut restricted = self.restricted_ops.iter().filter_map(|name| name.schema(ir));
        if restricted.any(|schema| !schema.parents.contains(&parent)) {
            return Err("the callee holds an op that is not allowed here");
        }
        let arguments = call.operands(ir).slice(interface.argument_range(ir));
        check_passing(ir, call, arguments, self.region.arguments(ir))?;
        for exit in &self.returns {
            check_passing(ir, call, exit.operands(ir), call.results(ir))?;
        }
        Ok(())
    }

    /// Whether a symbol reference in the body could mean something else where `call` is.
    fn may_rebind(&self, ir: &Ir, call: Op) -> bool {
        let mut has_references = false;
        for op in self.region.walk(ir) {
            op.for_each_symbol_ref(ir, |_| has_references = true);
        }
        let mut tables = SymbolTables::new();
        has_references
            && tables.nearest_possible_table(ir, call)
                != tables.nearest_possible_table(ir, self.function)
    }

    /// Replaces `call` by a copy of the body, and returns the outermost new ops.
    pub(super) fn copy_to(&self, ir: &mut Ir, call: Op) -> Vec<Op> {
        let detached = ir.create_region();
        ir.clone_region(self.region, BlockPosition::End(detached), &mut Mapping::new());
        self.splice(ir, call, detached)
    }

    /// Replaces `call` by the body itself, erases the function, and returns the outermost moved
    /// ops.
    pub(super) fn move_to(&self, ir: &mut Ir, call: Op) -> Vec<Op> {
        let detached = ir.create_region();
        ir.take_body(detached, self.region);
        let moved = self.splice(ir, call, detached);
        ir.erase_op(self.function);
        moved
    }

    /// Puts the blocks of the region `detached` in place of `call`.
    fn splice(&self, ir: &mut Ir, call: Op, detached: Region) -> Vec<Op> {
        add_call_site(ir, detached, call.loc(ir));
        let entry = detached.entry(ir).expect("the body was checked");
        let interface = call.interface::<dyn Call>(ir).expect("the call was checked");

        let arguments = call.operands(ir).slice(interface.argument_range(ir)).to_vec();
        let types: Vec<Type> = entry.arguments(ir).types(ir).collect();
        let mut arguments = convert(ir, call, arguments, &types, call);
        if let Some(callee) = self.function.interface::<dyn Adapt>(ir) {
            callee.adapt(&mut OpBuilder::before(ir, call), call, detached, &mut arguments);
        }

        let inlined: Vec<Op> = detached.ops(ir).filter(|&op| !is_return(ir, op)).collect();
        let exits: Vec<Op> = returns(ir, detached).collect();
        let types: Vec<Type> = call.result_types(ir).collect();
        let results = if self.needs_blocks {
            let tail = ir.split_block(InsertionPoint::After(call));
            ir.insert_arguments(tail, 0, call.loc(ir), &types);
            ir.inline_region(detached, BlockPosition::Before(tail));
            for exit in exits {
                let values = convert(ir, call, exit.operands(ir).to_vec(), &types, exit);
                let interface = exit.interface::<dyn Return>(ir).expect("the exits were checked");
                let branch = ir.create_op(&interface.branch(ir, tail, &values));
                ir.move_op(branch, InsertionPoint::Before(exit));
                ir.erase_op(exit);
            }
            ir.inline_block(entry, InsertionPoint::Before(call), &arguments);
            tail.arguments(ir).to_vec()
        } else {
            ir.inline_block(entry, InsertionPoint::Before(call), &arguments);
            let values = exits[0].operands(ir).to_vec();
            ir.erase_op(exits[0]);
            convert(ir, call, values, &types, call)
        };
        ir.replace_op(call, results);
        ir.erase_region(detached);
        inlined
    }
}

/// Checks that the values `from` can be passed as `to`, with casts where the types differ.
fn check_passing(ir: &Ir, call: Op, from: Values<'_>, to: Values<'_>) -> Result<(), &'static str> {
    if from.len() != to.len() {
        return Err("its number of arguments or results differs from the callee's");
    }
    for (value, ty) in from.zip(to.types(ir)) {
        if value.ty(ir) != ty && cast(ir, call, value, ty).is_none() {
            return Err("its types differ from the callee's, and its dialect has no such cast");
        }
    }
    Ok(())
}

/// Whether `region` is known to allow any number of blocks.
pub(super) fn accepts_blocks(ir: &Ir, region: Region) -> bool {
    let one_block = Traits::GRAPH_REGIONS | Traits::SYMBOL_TABLE | Traits::NO_TERMINATOR;
    let schema = region.parent_op(ir).and_then(|op| op.schema(ir));
    schema.filter(|schema| !schema.traits.intersects(one_block)).is_some_and(|schema| {
        let field = schema.regions.get(region.index(ir)).or(schema.regions.last());
        field.is_some_and(|field| field.blocks == BlockCount::Any)
    })
}

/// The cast of `value` to `ty` that the dialect of `call` makes, if it has one.
fn cast(ir: &Ir, call: Op, value: Value, ty: Type) -> Option<OperationState> {
    call.op_name(ir).dialect(ir)?.make_cast(ir, call.loc(ir), value, ty)
}

/// Converts `values` to `types`. The casts that this needs go just before `next`.
fn convert(ir: &mut Ir, call: Op, mut values: Vec<Value>, types: &[Type], next: Op) -> Vec<Value> {
    for (value, &ty) in values.iter_mut().zip(types) {
        if value.ty(ir) != ty {
            let op = ir.create_op(&cast(ir, call, *value, ty).expect("the casts were checked"));
            ir.move_op(op, InsertionPoint::Before(next));
            *value = op.result_at(ir, 0);
        }
    }
    values
}
