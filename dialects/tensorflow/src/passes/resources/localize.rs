//! Rematerializing each handle next to its user.

use regionir::UnrealizedConversionCastOp;
use regionir::dialects::func::FuncOp;
use regionir::prelude::*;
use regionir::transforms::dataflow::{self, Forward, Lattice};
use regionir::transforms::graph;

use super::retyping::can_bypass;
use crate::tf;
use crate::tf::variables::{HANDLE, VariableOp, is_anonymous, is_handle, is_named_handle};
use crate::tf_executor::{GraphOp, IslandOp};

const ITERATOR: &str = "tf.Iterator";
const GLOBAL_TENSOR: &str = "tf_saved_model.global_tensor";

/// `tf-localize-var-handles`: gives each read, assign and `tf.IteratorGetNext` within `module` a
/// new handle, made just before that op, if the old handle has only one possible origin.
/// Returns whether it made any.
///
/// A handle is left alone if its origin might be unknown, or if its resource has no name by which a
/// new op could find it.
#[doc(alias = "tf-localize-var-handles")]
pub fn localize_var_handles(ir: &mut Ir, module: impl Into<Op>) -> bool {
    let module = module.into();
    let users = module.walk(ir).filter(|&op| wants_handle(ir, op)).collect();
    let wanted = with_one_origin(ir, module, users, Flows::FollowedByTensorFlow);
    let mut safe = with_one_origin(ir, module, wanted.keys().collect(), Flows::All);
    safe.retain(|user, origin| wanted[user] == *origin);
    graph::preserve_edges(ir, module, |ir| {
        for (user, &origin) in safe.iter() {
            localize(ir, user, origin);
        }
    });
    !safe.is_empty()
}

/// Whether `op` is of a kind that gets a handle of its own, and its handle is not directly one that
/// a `tf.VarHandleOp` makes.
fn wants_handle(ir: &Ir, op: Op) -> bool {
    let is_user = VariableOp::of(ir, op).is_some() || op.name(ir) == "tf.IteratorGetNext";
    let is_indirect =
        |handle: Value| handle.defining_op(ir).is_none_or(|source| source.name(ir) != HANDLE);
    is_user && op.operands(ir).next().is_some_and(is_indirect)
}

/// The `users` whose handle has only one origin along `flows`, each with that origin.
fn with_one_origin(ir: &Ir, module: Op, users: Vec<Op>, flows: Flows) -> HandleMap<Op, Op> {
    let mut origins = HandleMap::new();
    if users.is_empty() {
        return origins;
    }
    let solution =
        dataflow::forward(ir, module, &mut Origins { flows, tables: SymbolTables::new() });
    for user in users {
        if let Some(&Origin::Only(origin)) = solution.state(user.operand_at(ir, 0)) {
            origins.insert(user, origin);
        }
    }
    origins
}

/// Gives `user` a new handle of the resource that `origin` makes or defines.
fn localize(ir: &mut Ir, user: Op, origin: Op) {
    let copied = |keys: &[&'static str]| -> Vec<(&str, Attr)> {
        keys.iter().filter_map(|&key| Some((key, origin.attr(ir, key)?))).collect()
    };
    let (name, attrs) = match origin.name(ir) {
        HANDLE => (HANDLE, copied(&["container", "shared_name"])),
        ITERATOR => {
            (ITERATOR, copied(&["container", "shared_name", "output_types", "output_shapes"]))
        }
        _ => {
            let name = origin.attr(ir, "sym_name").expect("a global tensor is found by its name");
            (HANDLE, vec![("shared_name", name)])
        }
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
            (Self::Nothing, origin) | (origin, Self::Nothing) => origin,
            (first, second) if first == second => first,
            _ => Self::Several,
        };
        let has_changed = *self != joined;
        *self = joined;
        has_changed
    }
}

/// Which flows of handles the search for origins follows. A handle is replaced only if both agree.
#[derive(Clone, Copy, PartialEq)]
enum Flows {
    /// Only the flows that TensorFlow follows. These decide which handles the pass wants to
    /// replace.
    FollowedByTensorFlow,
    /// Every flow. An unknown value might have any origin. These decide which handles are safe to
    /// replace.
    All,
}

/// The analysis that finds the [`Origin`] of each handle.
struct Origins {
    flows: Flows,
    tables: SymbolTables,
}

impl Origins {
    /// The global tensor that `value` is bound to, if it is an argument of a function.
    fn bound_input(&mut self, ir: &Ir, value: Value) -> Option<Op> {
        let Definition::Argument(block) = value.definition(ir) else { return None };
        if !is_handle(ir, value) || !block.is_entry(ir) {
            return None;
        }
        let function = block.parent_op(ir)?.cast::<FuncOp>(ir)?;
        let attrs = *function.attr(ir, "arg_attrs")?.as_array(ir)?.get(value.index(ir))?;
        let name = attrs.get(ir, "tf_saved_model.bound_input")?;
        self.tables.resolve(ir, function, name).filter(|symbol| symbol.name(ir) == GLOBAL_TENSOR)
    }
}

/// Whether a copy of `op` finds the same resource. An iterator without a name is the op's own.
fn is_named(ir: &Ir, op: Op) -> bool {
    if op.name(ir) != ITERATOR {
        return is_named_handle(ir, op);
    }
    let has_name = op.attr(ir, "shared_name").is_some_and(|name| name.as_str(ir) != Some(""));
    has_name && !is_anonymous(ir, op)
}

impl Forward for Origins {
    type State = Origin;

    fn unknown(&mut self, ir: &Ir, value: Value) -> Origin {
        match (self.bound_input(ir, value), self.flows) {
            (Some(tensor), _) => Origin::Only(tensor),
            (None, Flows::FollowedByTensorFlow) => Origin::Nothing,
            (None, Flows::All) => Origin::Several,
        }
    }

    fn transfer(&mut self, ir: &Ir, op: Op, operands: &[&Origin]) -> Option<Vec<Origin>> {
        let count = op.results(ir).len();
        let is_cast = op.name(ir) == tf::CAST && operands.len() == count;
        if is_cast || (self.flows == Flows::All && can_bypass(ir, op)) {
            Some(operands.iter().map(|&&origin| origin).collect())
        } else if op.is::<UnrealizedConversionCastOp>(ir) && operands.is_empty() {
            // A value that is cast from nothing is undefined, so it may as well be any other.
            Some(vec![Origin::Nothing; count])
        } else {
            is_named(ir, op).then(|| vec![Origin::Only(op); count])
        }
    }

    fn follows(&self, ir: &Ir, op: Op, edge: &Edge) -> bool {
        if self.flows == Flows::All {
            true
        } else if let Some(op) = op.cast::<tf::WhileRegionOp>(ir) {
            // TensorFlow reaches the results only if the condition forwards its arguments.
            edge.to != Place::Op || op.cond(ir).exits(ir).all(|exit| exit.operands(ir).len() > 1)
        } else if op.is::<tf::WhileOp>(ir) {
            // TensorFlow follows handles into the two functions, but not out of them.
            edge.from == Place::Op || (edge.carries == Carries::Arguments && edge.to != Place::Op)
        } else {
            op.interface::<dyn Call>(ir).is_some()
                || op.is::<tf::IfRegionOp>(ir)
                || op.is::<IslandOp>(ir)
                || op.is::<GraphOp>(ir)
                || !matches!(op.dialect_name(ir), "tf" | "tf_device" | "tf_executor" | "tfl")
        }
    }
}
