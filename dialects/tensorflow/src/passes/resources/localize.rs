//! Making each handle anew where it is used.

use regionir::UnrealizedConversionCastOp;
use regionir::dialects::func::FuncOp;
use regionir::prelude::*;
use regionir::transforms::dataflow::{self, Forward, Lattice};
use regionir::transforms::graph;

use super::retyping::is_identity;
use crate::tf;
use crate::tf::variables::{HANDLE, VariableOp, is_anonymous, is_handle};
use crate::tf_executor::{GraphOp, IslandOp};

const ITERATOR: &str = "tf.Iterator";
const GLOBAL_TENSOR: &str = "tf_saved_model.global_tensor";

/// `tf-localize-var-handles`: gives each read, assign and `tf.IteratorGetNext` within `module` a
/// handle of its own, made just before it, if only one op can be the origin of its handle.
///
/// A handle that may come from an unknown place is left alone, and so is one of a resource that
/// has no name by which to find it again.
#[doc(alias = "tf-localize-var-handles")]
pub fn localize_var_handles(ir: &mut Ir, module: impl Into<Op>) {
    let module = module.into();
    graph::preserve_edges(ir, module, |ir| localize_within(ir, module));
}

fn localize_within(ir: &mut Ir, module: Op) {
    let users: Vec<Op> = module.walk(ir).filter(|&op| wants_handle(ir, op)).collect();
    if users.is_empty() {
        return;
    }
    let solve =
        |view| dataflow::forward(ir, module, &mut Origins { view, tables: SymbolTables::new() });
    let truth = solve(View::Whole);
    let followed = solve(View::TensorFlow);
    for user in users {
        let handle = user.operand_at(ir, 0);
        if let Some(&Origin::Only(origin)) = truth.state(handle)
            && followed.state(handle) == Some(&Origin::Only(origin))
        {
            localize(ir, user, origin);
        }
    }
}

fn wants_handle(ir: &Ir, op: Op) -> bool {
    let is_user = VariableOp::of(ir, op).is_some() || op.name(ir) == "tf.IteratorGetNext";
    let is_far = |handle: Value| handle.defining_op(ir).is_none_or(|it| it.name(ir) != HANDLE);
    is_user && op.operands(ir).next().is_some_and(is_far)
}

fn localize(ir: &mut Ir, user: Op, origin: Op) {
    let copied = |keys: &[&'static str]| -> Vec<(&str, Attr)> {
        keys.iter().filter_map(|&key| Some((key, origin.attr(ir, key)?))).collect()
    };
    let (name, attrs) = match origin.name(ir) {
        HANDLE => (HANDLE, copied(&["container", "shared_name"])),
        ITERATOR => {
            (ITERATOR, copied(&["container", "shared_name", "output_types", "output_shapes"]))
        }
        _ => (HANDLE, copied(&["sym_name"]).iter().map(|it| ("shared_name", it.1)).collect()),
    };
    let loc = user.loc(ir);
    let ty = user.operand_at(ir, 0).ty(ir);
    let handle = tf::create(&mut OpBuilder::before(ir, user), name, loc, [], [ty], &attrs);
    ir.set_operand(user, 0, handle.result_at(ir, 0));
}

/// The ops that a handle may come from.
#[derive(Clone, Copy, PartialEq)]
enum Origin {
    Nothing,
    Only(Op),
    Several,
}

impl Lattice for Origin {
    fn join(&mut self, other: &Self) -> bool {
        let joined = match (*self, *other) {
            (Self::Nothing, it) | (it, Self::Nothing) => it,
            (a, b) if a == b => a,
            _ => Self::Several,
        };
        std::mem::replace(self, joined) != joined
    }
}

#[derive(Clone, Copy, PartialEq)]
enum View {
    /// Every flow, and anything for what is unknown. It says which handles may be replaced.
    Whole,
    /// The flows that TensorFlow follows, and nothing for the rest. It says which of those are.
    TensorFlow,
}

struct Origins {
    view: View,
    tables: SymbolTables,
}

impl Origins {
    /// The global tensor that `value` is bound to, if it is an argument of a function.
    fn bound_input(&mut self, ir: &Ir, value: Value) -> Option<Op> {
        let Definition::Argument(block) = value.definition(ir) else { return None };
        let function =
            block.parent_op(ir).filter(|it| it.is::<FuncOp>(ir) && block.is_entry(ir))?;
        let attrs = *function.attr(ir, "arg_attrs")?.as_array(ir)?.get(value.index(ir))?;
        let name = attrs.get(ir, "tf_saved_model.bound_input")?;
        self.tables.resolve(ir, function, name).filter(|it| it.name(ir) == GLOBAL_TENSOR)
    }
}

/// Whether a copy of `op` finds the same resource. An iterator without a name is the op's own.
fn is_named(ir: &Ir, op: Op) -> bool {
    let has_name = || op.attr(ir, "shared_name").is_some_and(|it| it.as_str(ir) != Some(""));
    (op.name(ir) == HANDLE || op.name(ir) == ITERATOR && has_name()) && !is_anonymous(ir, op)
}

impl Forward for Origins {
    type State = Origin;

    fn unknown(&mut self, ir: &Ir, value: Value) -> Origin {
        let bound = is_handle(ir, value).then(|| self.bound_input(ir, value)).flatten();
        let otherwise = if self.view == View::Whole { Origin::Several } else { Origin::Nothing };
        bound.map_or(otherwise, Origin::Only)
    }

    fn transfer(&mut self, ir: &Ir, op: Op, operands: &[&Origin]) -> Option<Vec<Origin>> {
        let count = op.results(ir).len();
        let is_cast = op.name(ir) == tf::CAST && operands.len() == count;
        if is_cast || self.view == View::Whole && is_identity(ir, op) {
            Some(operands.iter().map(|&&it| it).collect())
        } else if op.is::<UnrealizedConversionCastOp>(ir) && operands.is_empty() {
            // A value that is cast from nothing is undefined, so it may as well be any other.
            Some(vec![Origin::Nothing; count])
        } else {
            is_named(ir, op).then(|| vec![Origin::Only(op); count])
        }
    }

    fn follows(&self, ir: &Ir, op: Op, edge: &Edge) -> bool {
        if self.view == View::Whole {
            true
        } else if let Some(op) = op.cast::<tf::WhileRegionOp>(ir) {
            edge.to != Place::Op || op.cond(ir).exits(ir).all(|it| it.operands(ir).len() > 1)
        } else if op.is::<tf::WhileOp>(ir) {
            edge.from == Place::Op || edge.carries == Carries::Arguments && edge.to != Place::Op
        } else {
            op.interface::<dyn Call>(ir).is_some()
                || op.is::<tf::IfRegionOp>(ir)
                || op.is::<IslandOp>(ir)
                || op.is::<GraphOp>(ir)
                || !matches!(op.dialect_name(ir), "tf" | "tf_device" | "tf_executor" | "tfl")
        }
    }
}
