//! Removing the casts that cancel.

use hashbrown::HashMap;
use regionir_ir::{HandleMap, HandleSet, Ir, Op, Type, UnrealizedConversionCastOp, Value};

use crate::pass_manager::{self, Pass};
use crate::refused_constants;

/// Bypasses each chain of `builtin.unrealized_conversion_cast`s within `root` that ends in the types
/// that it started from, and erases the casts that nothing then needs. Returns whether it changed
/// anything. It takes linear time, however long the chains.
#[doc(alias = "reconcileUnrealizedCasts")]
pub fn reconcile_casts(ir: &mut Ir, root: impl Into<Op>) -> bool {
    let root = root.into();
    let revision = ir.revision();
    let casts = root
        .walk_of::<UnrealizedConversionCastOp>(ir)
        .map(Op::from)
        .filter(|&it| it != root)
        .collect();
    reconcile(ir, casts);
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
}

/// Reconciles `casts` among themselves, and returns those that stay.
pub(super) fn reconcile(ir: &mut Ir, mut casts: HandleSet<Op>) -> HandleSet<Op> {
    bypass_chains(ir, &casts);
    let is_needed =
        |cast: &Op| cast.results(ir).flat_map(|it| it.users(ir)).any(|user| !casts.contains(user));
    let (mut needed, mut done): (HandleSet<Op>, _) = (casts.iter().filter(is_needed).collect(), 0);
    while let Some(cast) = needed.get(done) {
        needed.extend(
            cast.operands(ir).filter_map(|it| it.defining_op(ir)).filter(|&it| casts.contains(it)),
        );
        done += 1;
    }
    let dead: Vec<Op> = casts.iter().filter(|&cast| !needed.contains(cast)).collect();
    ir.erase_ops(dead);
    casts.retain(|cast| needed.contains(cast));
    casts
}

enum Step {
    Enter(Op),
    Forget(Vec<Type>),
}

/// A cast that takes exactly the results of another is its child. Going down each tree, a table
/// holds the first values of each list of types on the way.
fn bypass_chains(ir: &mut Ir, casts: &HandleSet<Op>) {
    let (mut children, mut roots) = (HandleMap::<Op, Vec<Op>>::new(), Vec::new());
    for cast in casts.iter() {
        let source = cast.operands(ir).get(0).and_then(|it| it.defining_op(ir));
        match source.filter(|&it| casts.contains(it) && it.results(ir).eq(cast.operands(ir))) {
            Some(parent) => children.get_or_insert_with(parent, Vec::new).push(cast),
            None => roots.push(cast),
        }
    }
    let mut first_of = HashMap::<Vec<Type>, Vec<Value>>::new();
    for root in roots {
        let types: Vec<Type> = root.operand_types(ir).collect();
        first_of.insert(types.clone(), root.operands(ir).to_vec());
        let mut steps = vec![Step::Forget(types), Step::Enter(root)];
        while let Some(step) = steps.pop() {
            let cast = match step {
                Step::Enter(cast) => cast,
                Step::Forget(types) => {
                    first_of.remove(&types);
                    continue;
                }
            };
            let (types, results): (Vec<Type>, _) =
                (cast.result_types(ir).collect(), cast.results(ir).to_vec());
            if let Some(first) = first_of.get(&types) {
                results
                    .into_iter()
                    .zip(first)
                    .for_each(|(result, &first)| ir.replace_all_uses(result, first));
            } else {
                first_of.insert(types.clone(), results);
                steps.push(Step::Forget(types));
            }
            steps.extend(children.get(cast).into_iter().flatten().map(|&child| Step::Enter(child)));
        }
    }
}
