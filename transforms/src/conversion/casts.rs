//! Removing the casts that cancel.

use hashbrown::HashMap;
use regionir_ir::{HandleMap, HandleSet, Ir, Op, Type, UnrealizedConversionCastOp, Value};

use crate::pass_manager::{self, Pass};
use crate::refused_constants;

/// Bypasses each chain of `builtin.unrealized_conversion_cast`s within `root` that ends in the
/// types that it started from, and erases the casts that nothing then needs. Returns whether it
/// changed anything. It takes linear time, however long the chains.
#[doc(alias = "reconcileUnrealizedCasts")]
pub fn reconcile_casts(ir: &mut Ir, root: impl Into<Op>) -> bool {
    let root = root.into();
    let revision = ir.revision();
    let mut casts = root
        .walk_of::<UnrealizedConversionCastOp>(ir)
        .map(Op::from)
        .filter(|&cast| cast != root)
        .collect();
    reconcile(ir, &mut casts);
    if ir.revision() != revision {
        refused_constants::hide_within(ir, root);
    }
    ir.revision() != revision
}

/// The pass `reconcile-unrealized-casts`.
#[doc(alias = "createReconcileUnrealizedCastsPass")]
pub fn reconcile_casts_pass() -> impl Pass + Clone {
    pass_manager::from_fn(
        "reconcile-unrealized-casts",
        "Remove unrealized casts that cancel",
        |ir, op, _| {
            reconcile_casts(ir, op);
            Ok(())
        },
    )
    .local()
}

/// Reconciles `casts` among themselves, and keeps in the set only those that stay.
pub(super) fn reconcile(ir: &mut Ir, casts: &mut HandleSet<Op>) {
    bypass_chains(ir, casts);
    let live = live_casts(ir, casts);
    ir.erase_ops(casts.iter().filter(|&cast| !live.contains(cast)));
    casts.retain(|cast| live.contains(cast));
}

/// Those of `casts` that another op uses, directly or through further casts.
fn live_casts(ir: &Ir, casts: &HandleSet<Op>) -> HandleSet<Op> {
    let has_other_user = |cast: &Op| {
        cast.results(ir).flat_map(|result| result.users(ir)).any(|user| !casts.contains(user))
    };
    let mut pending: Vec<Op> = casts.iter().filter(has_other_user).collect();
    let mut live = HandleSet::new();
    while let Some(cast) = pending.pop() {
        if live.insert(cast) {
            let sources = cast.operands(ir).filter_map(|operand| operand.defining_op(ir));
            pending.extend(sources.filter(|&source| casts.contains(source)));
        }
    }
    live
}

/// The one of `casts` whose results are exactly the operands of `cast`.
fn parent_cast(ir: &Ir, casts: &HandleSet<Op>, cast: Op) -> Option<Op> {
    let source = cast.operands(ir).next()?.defining_op(ir)?;
    (casts.contains(source) && source.results(ir).eq(cast.operands(ir))).then_some(source)
}

/// A step of the depth-first walk in [`bypass_chains`].
enum Step {
    Enter(Op),
    /// The walk leaves the cast that first had these types.
    Leave(Vec<Type>),
}

/// Replaces the results of each cast with the earliest values in its chain that have their types.
///
/// With [`parent_cast`], the casts form trees. The walk down each tree keeps a table of the
/// earliest values for each list of types on the path from the root.
fn bypass_chains(ir: &mut Ir, casts: &HandleSet<Op>) {
    let mut children: HandleMap<Op, Vec<Op>> = HandleMap::new();
    let mut roots = Vec::new();
    for cast in casts.iter() {
        match parent_cast(ir, casts, cast) {
            Some(parent) => children.get_or_insert_with(parent, Vec::new).push(cast),
            None => roots.push(cast),
        }
    }

    let mut earliest_values: HashMap<Vec<Type>, Vec<Value>> = HashMap::new();
    for root in roots {
        let input_types: Vec<Type> = root.operand_types(ir).collect();
        earliest_values.insert(input_types.clone(), root.operands(ir).to_vec());
        let mut steps = vec![Step::Leave(input_types), Step::Enter(root)];
        while let Some(step) = steps.pop() {
            let cast = match step {
                Step::Enter(cast) => cast,
                Step::Leave(types) => {
                    earliest_values.remove(&types);
                    continue;
                }
            };
            let types: Vec<Type> = cast.result_types(ir).collect();
            let results = cast.results(ir).to_vec();
            if let Some(earliest) = earliest_values.get(&types) {
                for (&result, &replacement) in results.iter().zip(earliest) {
                    ir.replace_all_uses(result, replacement);
                }
            } else {
                earliest_values.insert(types.clone(), results);
                steps.push(Step::Leave(types));
            }
            steps.extend(children.get(cast).into_iter().flatten().copied().map(Step::Enter));
        }
    }
}
