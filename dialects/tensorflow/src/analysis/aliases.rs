//! Which resources a handle may name.

use std::ops::Range;

use regionir::prelude::*;

use super::MAX_RESOURCES;
use super::declared;
use super::functions::{Functions, Step, Unit};
use super::sharing::{self, Callers, Name};
use crate::tf_device::{ClusterOp, LaunchOp, ReplicateOp};
use crate::tf_executor::{GraphOp, IslandOp};
use crate::{tf, tf_type};

/// One resource. Different ids of one [`Aliases`] are different resources.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ResourceId(u32);

impl ResourceId {
    pub(super) const UNKNOWN: Self = Self(0);
}

/// What tells a resource from the others.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Key {
    Unknown,
    /// It is what this argument or result names.
    Own(Value),
    /// The arguments of a function that have this `tf._resource_arg_unique_id`.
    Numbered(Op, i64),
    /// A container, a shared name and a device, or the name again if the device does not count.
    Named([Attr; 3]),
    /// All other handles that are made for a kind of resource.
    Allocated(&'static str),
    /// A kind of state that has no handle, and the attributes that pick an instance of it.
    Global(Ident, [Option<Attr>; 4]),
    /// The same for sending or receiving, which even an unknown op leaves alone.
    Channel(Ident, [Option<Attr>; 4]),
    /// State that only this op has.
    Private(Op),
    /// What all references refer to. Only unknown ops write it.
    References,
    /// What an op that may never end reads, which keeps it in order with the unknown ops.
    Progress,
}

impl Key {
    /// Whether two functions can reach the resource without passing each other its handle.
    pub(super) fn is_shared(self) -> bool {
        matches!(self, Key::Unknown | Key::Named(_) | Key::Allocated(_))
            && self != Key::Allocated("Variable")
    }
}

/// The resources that each handle within an op may name.
///
/// By TensorFlow's calling convention, a caller from outside passes a function resources that are
/// apart from each other, unless they share a `tf._resource_arg_unique_id`, and from those that it
/// finds by name. If a caller within the op may do otherwise, the arguments may name any resource.
///
/// ```
/// use regionir::prelude::*;
/// use regionir_tensorflow::analysis::Aliases;
///
/// let dialects = regionir::dialects::standard().with(regionir_tensorflow::dialects());
/// let mut ir = Ir::new(&Context::new(dialects));
/// let module = ir.parse(
///     r#"!R = tensor<!tf_type.resource<tensor<f32>>>
///        func.func @f() {
///          %a = "tf.VarHandleOp"() {shared_name = "a"} : () -> !R
///          %b = "tf.VarHandleOp"() {shared_name = "b"} : () -> !R
///          %c = "tf.Identity"(%a) : (!R) -> !R
///          return
///        }"#,
/// )?;
/// let handles: Vec<Value> = module.walk(&ir).flat_map(|op| op.results(&ir)).collect();
/// let aliases = Aliases::new(&ir, module);
/// assert!(aliases.may_alias(handles[0], handles[2]));
/// assert!(!aliases.may_alias(handles[0], handles[1]));
/// # Ok::<(), Diagnostic>(())
/// ```
#[doc(alias = "ResourceAliasAnalysis")]
#[derive(Clone, Debug)]
pub struct Aliases {
    keys: HandleSet<Key>,
    /// Where in `ids` the set of each known handle is.
    sets: HandleMap<Value, Range<usize>>,
    ids: Vec<ResourceId>,
    /// The names that are one resource on all their devices.
    loosely_placed: HandleSet<Name>,
}

impl Aliases {
    /// Analyses the handles within `root`, in linear time.
    pub fn new(ir: &Ir, root: impl Into<Op>) -> Self {
        Self::of(ir, &Functions::new(ir, root.into()))
    }

    pub(super) fn of(ir: &Ir, functions: &Functions) -> Self {
        let (mut aliases, tracer) = Self::start(ir, functions);
        let mut callers = Callers::new(ir, functions, &mut aliases);
        for unit in functions.components.iter().rev().flatten() {
            if !callers.is_entangled(unit.op) {
                aliases.add_arguments(ir, unit);
            }
            aliases.add_ops(&tracer, unit);
            callers.add(unit, &aliases);
        }
        aliases
    }

    /// Like [`new`](Self::new), for a pass that finds out by itself which arguments alias.
    pub(crate) fn ignoring_callers(ir: &Ir, root: Op) -> Self {
        let functions = Functions::new(ir, root);
        let (mut aliases, tracer) = Self::start(ir, &functions);
        for unit in functions.components.iter().flatten() {
            aliases.add_arguments(ir, unit);
            aliases.add_ops(&tracer, unit);
        }
        aliases
    }

    /// One that knows no handle yet, and the origins of all handles.
    fn start<'a>(ir: &'a Ir, functions: &'a Functions) -> (Self, Tracer<'a>) {
        let mut tracer = Tracer { ir, functions, origins: HandleMap::new() };
        functions.components.iter().flatten().for_each(|unit| tracer.trace(unit));
        let aliases = Self {
            keys: [Key::Unknown].into_iter().collect(),
            sets: HandleMap::new(),
            ids: Vec::new(),
            loosely_placed: sharing::loosely_placed(ir, functions),
        };
        (aliases, tracer)
    }

    /// The resources that `handle` may name, in order, or `None` if it may name any.
    pub fn resources(&self, handle: Value) -> Option<&[ResourceId]> {
        self.sets.get(handle).map(|range| &self.ids[range.clone()])
    }

    /// Whether two handles of one function may name the same resource.
    pub fn may_alias(&self, a: Value, b: Value) -> bool {
        let known = self.resources(a).zip(self.resources(b));
        known.is_none_or(|(a, b)| a.iter().any(|id| b.binary_search(id).is_ok()))
    }

    pub(super) fn id(&mut self, key: Key) -> ResourceId {
        let key = match key {
            Key::Named([container, name, _]) if self.loosely_placed.contains([container, name]) => {
                Key::Named([container, name, name])
            }
            key => key,
        };
        let index = self.keys.index_of(key).unwrap_or_else(|| {
            self.keys.insert(key);
            self.keys.len() - 1
        });
        ResourceId(index as u32)
    }

    pub(super) fn key(&self, id: ResourceId) -> Key {
        self.keys[id.0 as usize]
    }

    pub(super) fn is_isolated(&self, id: ResourceId) -> bool {
        matches!(self.key(id), Key::Channel(..))
    }

    fn define(&mut self, handle: Value, key: Key) {
        let id = self.id(key);
        self.sets.insert(handle, self.ids.len()..self.ids.len() + 1);
        self.ids.push(id);
    }

    /// Lets `handle` name what any of `sources` does.
    fn unite(&mut self, handle: Value, sources: Option<Vec<Value>>) -> Option<()> {
        let range = match sources?[..] {
            [] => return None,
            [source] => self.sets.get(source)?.clone(),
            ref sources => {
                let sets: Option<Vec<_>> = sources.iter().map(|&it| self.resources(it)).collect();
                let mut ids = sets?.concat();
                ids.sort_unstable();
                ids.dedup();
                let start = (ids.len() <= MAX_RESOURCES).then_some(self.ids.len())?;
                self.ids.extend(ids);
                start..self.ids.len()
            }
        };
        self.sets.insert(handle, range);
        Some(())
    }

    /// Gives each argument of a function a resource of its own.
    fn add_arguments(&mut self, ir: &Ir, unit: &Unit) {
        if let Some(function) = unit.op.interface::<dyn Function>(ir) {
            let attrs = unit.op.attr(ir, "arg_attrs").and_then(|it| it.as_array(ir));
            for (index, handle) in handles(ir, function.body(ir).arguments(ir)) {
                let number = attrs
                    .and_then(|all| all.get(index)?.get(ir, "tf._resource_arg_unique_id"))
                    .and_then(|number| number.as_int(ir)?.to());
                self.define(
                    handle,
                    number.map_or(Key::Own(handle), |it| Key::Numbered(unit.op, it)),
                );
            }
        }
    }

    fn add_ops(&mut self, tracer: &Tracer, unit: &Unit) {
        let ir = tracer.ir;
        for &step in &unit.steps {
            match step {
                Step::Enter(op) => {
                    for (index, handle) in
                        op.regions(ir).flat_map(|it| handles(ir, it.arguments(ir)))
                    {
                        self.unite(handle, tracer.argument_sources(op, index));
                    }
                }
                Step::Leave(op) => {
                    let mut callees = None;
                    for (index, handle) in handles(ir, op.results(ir)) {
                        if let Some(key) = made_key(ir, op, handle) {
                            self.define(handle, key);
                        } else {
                            let callees = callees.get_or_insert_with(|| tracer.bodies(op));
                            self.unite(handle, tracer.result_sources(op, callees, index));
                        }
                    }
                }
            }
        }
    }
}

/// The resources among `values`, with their positions.
pub(super) fn handles(
    ir: &Ir,
    values: impl Iterator<Item = Value>,
) -> impl Iterator<Item = (usize, Value)> {
    values.enumerate().filter(|(_, value)| tf_type::is_resource(ir, value.ty(ir)))
}

/// The resource that `op` makes for its result `handle`, if it makes one.
pub(super) fn made_key(ir: &Ir, op: Op, handle: Value) -> Option<Key> {
    let has = |fact| tf::facts::of(op.name(ir)).any(|it| it == fact);
    if has("named_handle") {
        let part = |name| op.attr(ir, name).unwrap_or_else(|| ir.string_attr(""));
        let parts = ["container", "shared_name", "device"].map(part);
        let is_anonymous = tf::variables::is_anonymous(ir, op);
        Some(if is_anonymous { Key::Own(handle) } else { Key::Named(parts) })
    } else if has("unique_handle") {
        Some(Key::Own(handle))
    } else {
        declared::allocated_kind(ir, op, handle).map(Key::Allocated)
    }
}

/// Follows handles back through the ops that only pass them on.
struct Tracer<'a> {
    ir: &'a Ir,
    functions: &'a Functions,
    origins: HandleMap<Value, Value>,
}

impl Tracer<'_> {
    fn origin(&self, handle: Value) -> Value {
        self.origins.get(handle).copied().unwrap_or(handle)
    }

    fn trace(&mut self, unit: &Unit) {
        let ir = self.ir;
        for &step in &unit.steps {
            let Step::Leave(op) = step else { continue };
            for (index, handle) in handles(ir, op.results(ir)) {
                let source = if matches!(op.name(ir), "tf.Identity" | "tf.IdentityN") {
                    op.operands(ir).get(index)
                } else if runs_once(ir, op) {
                    returned(ir, op.region_at(ir, 0), index)
                } else if op.interface::<dyn Call>(ir).is_some() {
                    self.passed_through(op, &self.bodies(op), index).and_then(|mut it| it.pop())
                } else {
                    break;
                };
                if let Some(source) = source {
                    self.origins.insert(handle, self.origin(source));
                }
            }
        }
    }

    /// The bodies of the functions that `op` runs.
    fn bodies(&self, op: Op) -> Vec<Option<Region>> {
        let body = |it: Option<Op>| Some(it?.interface::<dyn Function>(self.ir)?.body(self.ir));
        self.functions.callees(self.ir, op).into_iter().flatten().map(body).collect()
    }

    /// The argument of `body` that it returns at `index`.
    fn returned_argument(&self, body: Region, index: usize) -> Option<usize> {
        let origin = self.origin(returned(self.ir, body, index)?);
        let position = origin.index(self.ir);
        (body.arguments(self.ir).get(position) == Some(origin)).then_some(position)
    }

    /// For each callee of a call or a branch, the operand that it returns at `index`.
    fn passed_through(
        &self,
        op: Op,
        bodies: &[Option<Region>],
        index: usize,
    ) -> Option<Vec<Value>> {
        let ir = self.ir;
        let inputs = op.interface::<dyn Call>(ir).map_or(1..usize::MAX, |it| it.argument_range(ir));
        let inputs = op.operands(ir).slice(inputs);
        bodies.iter().map(|&body| inputs.get(self.returned_argument(body?, index)?)).collect()
    }

    /// The operands that a slot of a loop may hold, after any number of rounds.
    fn carried(&self, op: Op, body: Region, slot: usize) -> Option<Vec<Value>> {
        let mut slots = HandleSet::new();
        let mut slot = slot;
        while slots.insert(slot) {
            slot = self.returned_argument(body, slot).filter(|_| slots.len() <= MAX_RESOURCES)?;
        }
        slots.iter().map(|slot| op.operands(self.ir).get(slot)).collect()
    }

    /// The values that the regions of `op` may get as their argument at `index`.
    fn argument_sources(&self, op: Op, index: usize) -> Option<Vec<Value>> {
        let ir = self.ir;
        if let Some(op) = op.cast::<tf::WhileRegionOp>(ir) {
            return self.carried(*op, op.body(ir), index);
        }
        let op = op.cast::<ReplicateOp>(ir)?;
        let replicated = op.replicated(ir);
        let count = op.replicas(ir);
        match index.checked_sub(replicated.len() / count) {
            Some(packed) => Some(vec![op.packed(ir).get(packed)?]),
            None => Some(replicated.slice(index * count..(index + 1) * count).to_vec()),
        }
    }

    /// The values that `op`, which runs `bodies`, may give as its result at `index`.
    fn result_sources(
        &self,
        op: Op,
        bodies: &[Option<Region>],
        index: usize,
    ) -> Option<Vec<Value>> {
        let ir = self.ir;
        match op.name(ir) {
            "tf.Identity" | "tf.IdentityN" | "tf.Cast" => Some(vec![op.operands(ir).get(index)?]),
            "tf.TPUReplicatedInput" => Some(op.operands(ir).to_vec()),
            "tf.While" => self.carried(op, (*bodies.last()?)?, index),
            "tf.WhileRegion" => self.argument_sources(op, index),
            "tf.XlaCallModule" => None,
            name if runs_once(ir, op) || matches!(name, "tf.IfRegion" | "tf.CaseRegion") => {
                op.regions(ir).map(|region| returned(ir, region, index)).collect()
            }
            _ => self.passed_through(op, bodies, index),
        }
    }
}

/// Whether `op` just runs its region, and gives what that returns.
pub(super) fn runs_once(ir: &Ir, op: Op) -> bool {
    op.is::<IslandOp>(ir) || op.is::<GraphOp>(ir) || op.is::<LaunchOp>(ir) || op.is::<ClusterOp>(ir)
}

fn returned(ir: &Ir, region: Region, index: usize) -> Option<Value> {
    region.only_block(ir)?.terminator(ir)?.operands(ir).get(index)
}
