//! Running the conversion, and checking what it leaves.

use std::cell::RefCell;

use regionir::dialects::memref::{AllocaScopeOp, StoreOp};
use regionir::dialects::scf_to_cf;
use regionir::prelude::*;
use regionir::transforms::conversion::{self, Target};
use regionir::{OpName, UnrealizedConversionCastOp};

use super::lowering::{LowerToLlvm, Lowering, Scope, type_error};
use super::options::ConvertOptions;
use super::rules::Rules;
use super::types::{TypeConverter, is_unranked};
use super::{arith, cf, func, index, library, math, memref, stack};

/// Lowers the ops within `root` to the `llvm` dialect, as the pass `convert-to-llvm` does. It takes
/// time linear in the ops, for each module that they are in. If `root` has only `llvm` ops, it takes
/// one walk and changes nothing.
///
/// # Errors
///
/// At the first op that cannot be lowered. The IR is then unchanged.
#[doc(alias = "ConvertToLLVMPass")]
pub fn lower(ir: &mut Ir, root: impl Into<Op>) -> Result<()> {
    lower_with(ir, root, &ConvertOptions::default())
}

/// [`lower`] with options.
///
/// # Errors
///
/// As for [`lower`].
pub fn lower_with(ir: &mut Ir, root: impl Into<Op>, options: &ConvertOptions) -> Result<()> {
    let root = root.into();
    if root.walk(ir).all(|op| is_lowered(ir, op)) {
        return Ok(());
    }
    let conversion = Conversion::new(ir, root, options);
    ir.transaction(|ir| {
        let lowers_scf = conversion.includes("scf");
        if lowers_scf {
            // The region of a `memref.alloca_scope` must stay one block, so it is inlined first.
            let is_alloca_scope =
                |ir: &Ir, op: Op| op.is::<AllocaScopeOp>(ir) && conversion.selects(ir, op);
            conversion.apply(ir, root, &is_alloca_scope)?;
            scf_to_cf::run(ir, root)?;
        }
        conversion.apply_to_selected(ir, root)?;
        // A user's lowering may have created scf ops.
        if lowers_scf && scf_to_cf::run(ir, root)? {
            conversion.apply_to_selected(ir, root)?;
        }
        conversion.check(ir, root)
    })
}

fn is_lowered(ir: &Ir, op: Op) -> bool {
    op.dialect_name(ir) == "llvm" || op.is::<ModuleOp>(ir)
}

type Selection<'a> = &'a dyn Fn(&Ir, Op) -> bool;

struct Conversion<'a> {
    options: &'a ConvertOptions,
    rules: Rules,
    /// The ops directly in a `memref.alloca_scope`, which frees their stack allocations early.
    scoped_ops: HandleSet<Op>,
}

impl<'a> Conversion<'a> {
    fn new(ir: &Ir, root: Op, options: &'a ConvertOptions) -> Self {
        let mut rules = Rules::new(ir);
        arith::add_rules(&mut rules);
        cf::add_rules(&mut rules);
        func::add_rules(&mut rules);
        index::add_rules(&mut rules);
        math::add_rules(&mut rules);
        if root.has(ir, Traits::SYMBOL_TABLE) {
            math::add_calling_rules(&mut rules);
        } else {
            math::add_rules_without_symbols(&mut rules);
        }
        memref::add_rules(&mut rules);
        let scopes = root.walk_of::<AllocaScopeOp>(ir);
        let scoped_ops = scopes.flat_map(|scope| scope.body(ir).ops(ir)).collect();
        Self { options, rules, scoped_ops }
    }

    fn includes(&self, dialect: &str) -> bool {
        let dialects = &self.options.dialects;
        dialects.is_empty() || dialects.iter().any(|name| name == dialect)
    }

    /// Whether `op` has a lowering, and the options ask for it.
    fn selects(&self, ir: &Ir, op: Op) -> bool {
        (self.rules.get(ir, op).is_some() || op.interface::<dyn LowerToLlvm>(ir).is_some())
            && self.includes(op.dialect_name(ir))
    }

    fn apply_to_selected(&self, ir: &mut Ir, root: Op) -> Result<()> {
        if self.includes("memref") {
            stack::hoist_allocas(ir, root, &self.scoped_ops);
        }
        self.apply(ir, root, &|ir, op| self.selects(ir, op))
    }

    /// Lowers the selected ops, one symbol table at a time, as each can have its own data layout.
    fn apply(&self, ir: &mut Ir, root: Op, is_selected: Selection<'_>) -> Result<()> {
        let is_scope = |&op: &Op| op == root || op.has(ir, Traits::SYMBOL_TABLE);
        for scope in root.walk_post_order(ir).filter(is_scope).collect::<Vec<_>>() {
            if scope.walk(ir).any(|op| op != scope && is_selected(ir, op)) {
                self.apply_within(ir, scope, &|ir, op| op != scope && is_selected(ir, op))?;
            }
        }
        Ok(())
    }

    fn apply_within(&self, ir: &mut Ir, root: Op, is_selected: Selection<'_>) -> Result<()> {
        let types = TypeConverter::at(ir, root, self.options)?;
        let is_table = root.has(ir, Traits::SYMBOL_TABLE);
        if is_table {
            library::rename_hiding_symbols(ir, root)?;
        }
        let casts = conversion::TypeConverter::new().rule(|ctx, ty| types.convert(ctx, ty).ok());
        let scope = Scope {
            options: self.options,
            types: &types,
            casts: &casts,
            table: is_table.then(|| RefCell::new(SymbolTable::new(ir, root))),
            stores_unranked: root
                .walk_of::<StoreOp>(ir)
                .any(|store| is_unranked(ir, store.value(ir).ty(ir))),
            generated: RefCell::default(),
            speculative: RefCell::default(),
        };

        let target = Target::new().others_legal_if(|ir, op| !is_selected(ir, op));
        let logged_rule = |ctx: &Context, name: OpName| {
            let (dialect, _) = name.as_str(ctx).split_once('.')?;
            self.includes(dialect).then(|| self.rules.logged_rule(name))?
        };
        let patterns = Patterns::new().fallible().dispatch(logged_rule, |b, op| {
            let l = &mut Lowering::new(b, &scope, op);
            match (op.interface::<dyn LowerToLlvm>(l), self.rules.get(l, op)) {
                (Some(custom), _) => custom.lower(l)?,
                (None, Some(rule)) => rule(l, op)?,
                (None, None) => return Ok(false),
            }
            Ok(true)
        });
        conversion::partial(ir, root, &target, &casts, &patterns)?;
        self.lower_remaining_edges(ir, root, &scope)?;
        conversion::reconcile_casts(ir, root);
        for &op in scope.speculative.borrow().iter().rev() {
            if ir.contains(op) && !op.is_used(ir) {
                ir.erase_op(op);
            }
        }
        Ok(())
    }

    /// Fails at the first op that is left, if every op must be lowered.
    fn check(&self, ir: &mut Ir, root: Op) -> Result<()> {
        if !self.options.dialects.is_empty() {
            return Ok(());
        }
        let is_left = |ir: &Ir, op: Op| op != root && !is_lowered(ir, op);
        if !root.walk(ir).any(|op| is_left(ir, op)) {
            return Ok(());
        }
        conversion::reconcile_casts(ir, root);
        // A cast that is left next to another op is only a symptom.
        let left = root.walk(ir).filter(|&op| is_left(ir, op));
        match left.min_by_key(|op| op.is::<UnrealizedConversionCastOp>(ir)) {
            Some(op) => Err(no_lowering(ir, op)),
            None => Ok(()),
        }
    }

    /// Lowers the block arguments that no cf op has lowered: those of unreachable blocks, and those
    /// that a user's lowering branches to.
    fn lower_remaining_edges(&self, ir: &mut Ir, root: Op, scope: &Scope<'_>) -> Result<()> {
        let regions = root.walk(ir).flat_map(|op| op.regions(ir));
        let blocks: Vec<Block> = regions.flat_map(|region| region.blocks(ir)).collect();
        for &block in &blocks {
            let needs_lowering = if block.is_used(ir) {
                block.uses(ir).any(|(branch, _)| is_lowered(ir, branch))
            } else {
                !block.is_entry(ir) && self.includes("cf")
            };
            let Some(owner) = block.parent_op(ir).filter(|_| needs_lowering) else { continue };
            for argument in block.arguments(ir).to_vec() {
                let ty = argument.ty(ir);
                let lowered = scope.types.convert(ir, ty);
                if lowered.map_err(|reason| type_error(ir, owner, ty, &reason))? != ty {
                    scope.casts.retype(ir, argument);
                }
            }
        }
        for block in blocks {
            if let Some(op) = block.last_op(ir).filter(|&op| !is_lowered(ir, op)) {
                adapt_branch(&mut Lowering::new(ir, scope, op));
            }
        }
        Ok(())
    }
}

/// Casts what a branch that stays passes to the types that its successors now take.
fn adapt_branch(l: &mut Lowering<'_>) {
    let op = l.op;
    let Some(branch) = op.interface::<dyn Branch>(l) else { return };
    for (index, operands) in branch.successor_operands(l).into_iter().enumerate() {
        let wanted: Vec<Type> = op.successor_at(l, index).arguments(l).types(l).collect();
        // The first arguments may be made by the branch, and not forwarded.
        for (operand, &ty) in operands.rev().zip(wanted.iter().rev()) {
            let old = op.operand_at(l, operand);
            if old.ty(l) != ty {
                let new = l.view_as(old, ty);
                l.set_operand(op, operand, new);
            }
        }
    }
}

fn no_lowering(ir: &Ir, op: Op) -> Diagnostic {
    let advice = if op.is::<UnrealizedConversionCastOp>(ir) {
        "no other cast cancels it. Lower all parts of the program with the same options"
    } else if op.dialect_name(ir) == "math" {
        "it needs a symbol: run the pass on the module"
    } else {
        "convert it first, or implement `LowerToLlvm` for it"
    };
    op.error(ir, format_args!("cannot be lowered: {advice}"))
}
