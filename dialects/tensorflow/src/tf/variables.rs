//! The ops that make a handle of a resource variable, and those that read and assign one.

use regionir::prelude::*;
use regionir::transforms::lift::{Load, Store};
use regionir::transforms::memory::{Address, Origin};

use crate::{tf, tf_type};

pub(crate) const HANDLE: &str = "tf.VarHandleOp";
pub(crate) const LOCAL: &str = "tf.MlirLocalVarOp";
pub(crate) const READ: &str = "tf.ReadVariableOp";
const ASSIGN: &str = "tf.AssignVariableOp";

/// The `shared_name` that TensorFlow reserves for anonymous resources.
const ANONYMOUS_NAME: &str = "cd2c89b7-88b7-44c8-ad83-06c2a9158347";

/// A read or an assign.
#[derive(Clone, Copy)]
pub(crate) struct VariableOp {
    pub(crate) op: Op,
    pub(crate) handle: Value,
    /// The result of a read, or the operand of an assign.
    pub(crate) value: Value,
    pub(crate) is_assign: bool,
}

impl VariableOp {
    /// `op`, if it is a well-formed read or assign. Nothing verifies these ops, so a malformed one
    /// counts as an unknown op.
    pub(crate) fn of(ir: &Ir, op: Op) -> Option<Self> {
        let (value, is_assign) = match (op.name(ir), op.operands(ir).len(), op.results(ir).len()) {
            (READ, 1, 1) => (op.result_at(ir, 0), false),
            (ASSIGN, 2, 0) => (op.operand_at(ir, 1), true),
            _ => return None,
        };
        let handle = op.operand_at(ir, 0);
        let is_data = AnyTensor::accepts(ir, value.ty(ir)) && !is_handle(ir, value);
        let is_well_formed = is_data && is_handle(ir, handle) && op.regions(ir).len() == 0;
        is_well_formed.then_some(Self { op, handle, value, is_assign })
    }

    /// `op`, if it is a read.
    pub(crate) fn read(ir: &Ir, op: Op) -> Option<Self> {
        Self::of(ir, op).filter(|access| !access.is_assign)
    }

    /// `op`, if it is an assign.
    pub(crate) fn assign(ir: &Ir, op: Op) -> Option<Self> {
        Self::of(ir, op).filter(|access| access.is_assign)
    }
}

impl Load for VariableOp {
    fn variable(&self, _: &Ir) -> Value {
        self.handle
    }
}

impl Store for VariableOp {
    fn variable(&self, _: &Ir) -> Value {
        self.handle
    }

    fn stored(&self, _: &Ir) -> Value {
        self.value
    }
}

pub(super) fn load(ir: &Ir, op: Op) -> Option<Box<dyn Load>> {
    Some(Box::new(VariableOp::read(ir, op)?))
}

pub(super) fn store(ir: &Ir, op: Op) -> Option<Box<dyn Store>> {
    Some(Box::new(VariableOp::assign(ir, op)?))
}

/// The results of an op, any of which might name a resource that exists already.
struct SharedResults;

impl Address for SharedResults {
    fn origin(&self, _: &Ir, _: Value) -> Origin {
        Origin::Unknown
    }
}

/// Many ops have the effect `Allocate` though they find their resource by name. So alias analysis
/// may trust that effect only for a new variable.
pub(super) fn address(ir: &Ir, op: Op) -> Option<Box<dyn Address>> {
    if is_new_variable(ir, op) { None } else { Some(Box::new(SharedResults)) }
}

/// Whether `value` is a *handle*: a tensor of `!tf_type.resource`, which names a resource.
pub(crate) fn is_handle(ir: &Ir, value: Value) -> bool {
    tf_type::is_resource(ir, value.ty(ir))
}

/// The name by which ops find a resource. An empty or absent part is `None`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct ResourceName {
    container: Option<Ident>,
    shared_name: Option<Ident>,
}

/// A name on one device. Devices that are written differently may still be the same.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct PlacedName {
    pub(crate) name: ResourceName,
    pub(crate) device: Option<Ident>,
}

impl PlacedName {
    /// The name in the attributes of `op`, which makes a handle.
    pub(crate) fn of(ir: &Ir, op: Op) -> Self {
        let part = |key: &str| {
            let text = op.attr(ir, key)?.as_ident(ir)?;
            (!text.as_bytes(ir).is_empty()).then_some(text)
        };
        let name = ResourceName { container: part("container"), shared_name: part("shared_name") };
        Self { name, device: part("device") }
    }
}

/// Whether `op` makes a handle of a variable that other ops may find by its name.
pub(crate) fn is_named_handle(ir: &Ir, op: Op) -> bool {
    op.name(ir) == HANDLE && !is_anonymous(ir, op)
}

/// Whether `op` makes a new variable each time that it runs.
pub(crate) fn is_new_variable(ir: &Ir, op: Op) -> bool {
    op.name(ir) == LOCAL || (op.name(ir) == HANDLE && is_anonymous(ir, op))
}

/// Whether `op` has the `shared_name` that asks for a new resource each time it runs.
pub(crate) fn is_anonymous(ir: &Ir, op: Op) -> bool {
    let name = op.attr(ir, "shared_name").and_then(|name| name.as_str(ir));
    name == Some(ANONYMOUS_NAME)
}

/// Builds a read that has no attributes.
pub(crate) fn read(b: &mut OpBuilder<'_>, loc: Loc, handle: Value, ty: Type) -> Op {
    tf::create(b, READ, loc, [handle], [ty], &[])
}

/// Builds an assign that has no attributes.
pub(crate) fn assign(b: &mut OpBuilder<'_>, loc: Loc, handle: Value, value: Value) -> Op {
    tf::create(b, ASSIGN, loc, [handle, value], [], &[])
}

/// The handle that `op` tests, if it is a `tf.VarIsInitializedOp`.
pub(crate) fn tested_handle(ir: &Ir, op: Op) -> Option<Value> {
    let is_test = op.name(ir) == "tf.VarIsInitializedOp" && op.results(ir).len() == 1;
    if is_test { op.operands(ir).get(0) } else { None }
}
