//! Which resources a handle may name.

use std::ops::Range;

use regionir::prelude::*;

use super::callers::{Callers, Share};
use super::functions::{Functions, Step, Unit};
use super::resources::{Key, MAX_RESOURCES, ResourceId, Resources, handles};
use super::tracer::Tracer;
use super::{declared, placement};
use crate::tf::variables::LOCAL;

/// How finely [`Aliases`] tells resources apart.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Precision {
    /// For the order of effects, which follows TensorFlow's. All local variables count as one. If
    /// one argument of a function shares a resource, all its arguments may name any resource.
    Coarse,
    /// For lifting, which must move each variable that TensorFlow moves. Each local variable is a
    /// resource of its own, and an argument names only its own resource and those that it shares.
    Fine,
}

/// The resources that each handle within an op may name.
///
/// The analysis assumes TensorFlow's calling convention for callers outside the op:
///
/// - Two arguments name different resources, unless they share a `tf._resource_arg_unique_id`.
/// - No argument names a resource that the function also finds by name.
///
/// If a caller within the op might break these rules, the callee's arguments may name any resource.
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
    pub(super) known: Resources,
    /// The range of `ids` that each handle may name. A handle without an entry may name any
    /// resource.
    sets: HandleMap<Value, Range<usize>>,
    ids: Vec<ResourceId>,
}

impl Aliases {
    /// Analyses the handles within `root`, in linear time.
    pub fn new(ir: &Ir, root: impl Into<Op>) -> Self {
        Self::with_precision(ir, root.into(), Precision::Coarse)
    }

    pub(crate) fn with_precision(ir: &Ir, root: Op, precision: Precision) -> Self {
        Self::of(ir, &Functions::new(ir, root), precision)
    }

    pub(super) fn of(ir: &Ir, functions: &Functions, precision: Precision) -> Self {
        let mut known = Resources::new(placement::loosely_placed(ir, functions));
        let callers = Callers::new(ir, functions, &mut known);
        let mut solver = Solver {
            ir,
            precision,
            tracer: Tracer::new(ir, functions),
            aliases: Self { known, sets: HandleMap::new(), ids: Vec::new() },
            sharing_functions: HandleSet::new(),
            shared: HandleMap::new(),
        };

        // Callers come off the stack before their callees, so only recursion needs a second visit.
        let units: HandleMap<Op, &Unit> = functions.units().map(|unit| (unit.op, unit)).collect();
        let mut pending: HandleSet<Op> = units.keys().collect();
        while let Some(function) = pending.pop() {
            let unit = units[function];
            solver.add_arguments(function);
            solver.add_ops(unit);
            for share in callers.shares(unit, |handle| solver.aliases.resources(handle)) {
                let is_new = solver.add_share(&share);
                if is_new {
                    pending.insert(share.function);
                }
            }
        }
        solver.aliases
    }

    /// The resources that `handle` may name, in order, or `None` if it may name any.
    pub fn resources(&self, handle: Value) -> Option<&[ResourceId]> {
        self.sets.get(handle).map(|range| &self.ids[range.clone()])
    }

    /// Whether two handles of one function may name the same resource.
    pub fn may_alias(&self, first: Value, second: Value) -> bool {
        match (self.resources(first), self.resources(second)) {
            (Some(first), Some(second)) => first.iter().any(|id| second.binary_search(id).is_ok()),
            _ => true,
        }
    }

    /// Whether ops find the resource by its name.
    pub(crate) fn is_named(&self, id: ResourceId) -> bool {
        matches!(self.known.key(id), Key::Named(_))
    }

    /// Gives each local variable within `root` a resource of its own. Call it on an op that was
    /// created after the analysis. Its other handles may name any resource.
    pub(crate) fn add_locals(&mut self, ir: &Ir, root: Op) {
        for local in root.walk(ir).filter(|op| op.name(ir) == LOCAL) {
            for handle in local.results(ir) {
                self.define(handle, Key::Own(handle));
            }
        }
    }

    /// Makes `handle` name one resource.
    fn define(&mut self, handle: Value, key: Key) {
        self.sets.insert(handle, self.ids.len()..self.ids.len() + 1);
        self.ids.push(self.known.id(key));
    }

    /// Lets `handle` name any resource.
    fn set_unknown(&mut self, handle: Value) {
        self.sets.swap_remove(handle);
    }

    /// Lets `handle` name any of `ids`.
    fn set_resources(&mut self, handle: Value, mut ids: Vec<ResourceId>) {
        ids.sort_unstable();
        ids.dedup();
        if ids.is_empty() || ids[0] == ResourceId::UNKNOWN || ids.len() > MAX_RESOURCES {
            return self.set_unknown(handle);
        }
        self.sets.insert(handle, self.ids.len()..self.ids.len() + ids.len());
        self.ids.extend(ids);
    }

    /// Lets `handle` name the resources of all its `sources`, or any resource if the sources are
    /// unknown.
    fn set_sources(&mut self, handle: Value, sources: Option<Vec<Value>>) {
        let sources = sources.unwrap_or_default();
        if let [source] = sources[..]
            && let Some(range) = self.sets.get(source).cloned()
        {
            self.sets.insert(handle, range);
            return;
        }
        let resources = |&source| self.resources(source).unwrap_or(&[ResourceId::UNKNOWN]);
        let ids = sources.iter().flat_map(resources).copied().collect();
        self.set_resources(handle, ids);
    }
}

/// Fills in an [`Aliases`], one function at a time.
struct Solver<'a> {
    ir: &'a Ir,
    precision: Precision,
    tracer: Tracer<'a>,
    aliases: Aliases,
    /// With [`Precision::Coarse`], the functions that have an argument which shares a resource.
    sharing_functions: HandleSet<Op>,
    /// With [`Precision::Fine`], the resources that each argument shares.
    shared: HandleMap<Value, HandleSet<ResourceId>>,
}

impl Solver<'_> {
    /// Notes that an argument shares a resource, and says whether that was not known before.
    fn add_share(&mut self, share: &Share) -> bool {
        if self.precision == Precision::Coarse {
            return self.sharing_functions.insert(share.function);
        }
        let all = arguments(self.ir, share.function);
        let affected = match share.argument {
            Some(index) => all.slice(index..=index),
            None => all,
        };
        let mut is_new = false;
        for argument in affected {
            is_new |=
                self.shared.get_or_insert_with(argument, HandleSet::new).insert(share.resource);
        }
        is_new
    }

    /// Finds the resources of the arguments of `function`.
    fn add_arguments(&mut self, function: Op) {
        let ir = self.ir;
        let all_attrs = function.attr(ir, "arg_attrs").and_then(|list| list.as_array(ir));
        for (index, handle) in handles(ir, arguments(ir, function)) {
            if self.sharing_functions.contains(function) {
                self.aliases.set_unknown(handle);
                continue;
            }
            let number = all_attrs
                .and_then(|all| all.get(index)?.get(ir, "tf._resource_arg_unique_id"))
                .and_then(|number| number.as_int(ir)?.to());
            let key = number.map_or(Key::Own(handle), |number| Key::Numbered(function, number));
            let mut ids = vec![self.aliases.known.id(key)];
            if let Some(shared) = self.shared.get(handle) {
                ids.extend(shared.iter());
            }
            self.aliases.set_resources(handle, ids);
        }
    }

    /// Finds the resources of the results and region arguments of the ops in `unit`.
    fn add_ops(&mut self, unit: &Unit) {
        for &step in &unit.steps {
            match step {
                Step::Enter(op) => self.add_region_arguments(op),
                Step::Leave(op) => self.add_results(op),
            }
        }
    }

    fn add_region_arguments(&mut self, op: Op) {
        for region in op.regions(self.ir) {
            for (index, handle) in handles(self.ir, region.arguments(self.ir)) {
                self.aliases.set_sources(handle, self.tracer.argument_sources(op, index));
            }
        }
    }

    fn add_results(&mut self, op: Op) {
        let ir = self.ir;
        let mut bodies = None;
        for (index, handle) in handles(ir, op.results(ir)) {
            if self.precision == Precision::Fine && op.name(ir) == LOCAL {
                self.aliases.define(handle, Key::Own(handle));
            } else if let Some(key) = declared::made_key(ir, op, handle) {
                self.aliases.define(handle, key);
            } else {
                let bodies = bodies.get_or_insert_with(|| self.tracer.bodies(op));
                self.aliases.set_sources(handle, self.tracer.result_sources(op, bodies, index));
            }
        }
    }
}

/// The arguments of `op`. There are none unless it is a function.
fn arguments(ir: &Ir, op: Op) -> Values<'_> {
    match op.interface::<dyn Function>(ir) {
        Some(function) => function.body(ir).arguments(ir),
        None => Values::from(&[][..]),
    }
}
