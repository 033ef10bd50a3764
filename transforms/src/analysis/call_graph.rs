//! Which functions call which.

use hashbrown::HashMap;
use regionir_ir::interfaces::{Call, Callee, Function, Place, RegionFlow};
use regionir_ir::{Attr, HandleSet, Ir, Op, SymbolTables};

use super::references::{for_each_referenced, is_internal};

#[derive(Clone, Debug, Default)]
struct Node {
    /// The functions that it calls, by position, once for each call.
    callees: Vec<usize>,
    /// The functions whose address it takes.
    mentions: Vec<usize>,
    call_sites: Vec<Op>,
    is_exposed: bool,
}

/// The functions in an op, and the calls between them.
///
/// A *call site* is a [`Call`] of a symbol, or an op whose [region flow](RegionFlow) leads into a
/// function. A call of a value has no edge: whatever it reaches [is exposed](Self::is_exposed).
///
/// Making it takes one walk, and a look-up for each symbol reference.
///
/// ```
/// use regionir::dialects;
/// use regionir::prelude::*;
/// use regionir::transforms::analysis::CallGraph;
///
/// let mut ir = Ir::new(&Context::new(dialects::standard()));
/// let module = ir.parse(
///     "func.func @main() { call @helper() : () -> ()  return }
///      func.func private @helper() { return }",
/// )?;
/// let [main, helper] = module.body(&ir).ops(&ir).collect::<Vec<_>>()[..] else { panic!() };
/// let graph = CallGraph::new(&ir, module);
/// assert_eq!(graph.components(), [[helper], [main]]);
/// assert!(graph.is_exposed(main) && !graph.is_exposed(helper));
/// # Ok::<(), Diagnostic>(())
/// ```
#[derive(Clone, Debug)]
pub struct CallGraph {
    functions: HandleSet<Op>,
    nodes: Vec<Node>,
    targets: HashMap<(Op, Attr), Op>,
}

impl CallGraph {
    /// The graph of `root` and all the [`Function`]s within it.
    pub fn new(ir: &Ir, root: impl Into<Op>) -> Self {
        let root = root.into();
        let is_function =
            |op: &Op| op.regions(ir).len() > 0 && op.interface::<dyn Function>(ir).is_some();
        let functions: HandleSet<Op> = root.walk(ir).filter(is_function).collect();
        let node = |op| Node { is_exposed: !is_internal(ir, op, root), ..Node::default() };
        let nodes = functions.iter().map(node).collect();
        let mut graph = Self { functions, nodes, targets: HashMap::new() };

        let mut tables = SymbolTables::new();
        let outermost = graph.functions.index_of(root).is_none().then_some((root, None));
        let functions = graph.functions.to_vec().into_iter().zip((0..).map(Some));
        for (top, owner) in outermost.into_iter().chain(functions) {
            let mut walk = top.walk(ir);
            while let Some(op) = walk.next() {
                if op != top && op.regions(ir).len() > 0 && graph.functions.contains(op) {
                    walk.skip_regions();
                } else {
                    graph.add_references(ir, &mut tables, root, op, owner);
                }
            }
        }
        graph
    }

    fn add_references(
        &mut self,
        ir: &Ir,
        tables: &mut SymbolTables,
        root: Op,
        op: Op,
        owner: Option<usize>,
    ) {
        let mut has_references = false;
        op.for_each_symbol_ref(ir, |_| has_references = true);
        if !has_references || self.functions.is_empty() {
            return;
        }
        // Reading the table round a lone function would cost its neighbours, for each of them.
        if self.functions.len() == 1 && self.functions[0] == root {
            let name = root.symbol_name(ir);
            let is_own =
                |callee: &Attr| matches!(callee.as_symbol_ref(ir), Some(&[it]) if Some(it) == name);
            if op.parent_symbol_table(ir) == root.parent_op(ir) {
                for callee in called_symbols(ir, op).iter().filter(is_own) {
                    self.add_call(op, callee, 0, owner);
                }
            }
            return;
        }

        let mut called = HandleSet::new();
        let callees = called_symbols(ir, op);
        let mut is_only_called = HashMap::new();
        if !callees.is_empty() {
            for attr in op.attrs(ir) {
                attr.value.for_each_symbol_ref(ir, |reference| {
                    is_only_called.entry(reference).and_modify(|it| *it = false).or_insert(true);
                });
            }
        }
        for callee in callees {
            let function = tables.resolve(ir, op, callee);
            let Some(index) = function.and_then(|it| self.functions.index_of(it)) else { continue };
            self.add_call(op, callee, index, owner);
            if is_only_called.get(&callee) == Some(&true) {
                called.insert(index);
            }
        }
        for_each_referenced(ir, tables, op, |symbol| {
            let Some(index) = self.functions.index_of(symbol) else { return };
            // A second reference to the function, spelt in another way, is no call.
            if !called.swap_remove(index) {
                self.nodes[index].is_exposed = true;
                owner.into_iter().for_each(|owner| self.nodes[owner].mentions.push(index));
            }
        });
    }

    fn add_call(&mut self, site: Op, reference: Attr, callee: usize, owner: Option<usize>) {
        self.targets.insert((site, reference), self.functions[callee]);
        if self.nodes[callee].call_sites.last() != Some(&site) {
            self.nodes[callee].call_sites.push(site);
            owner.into_iter().for_each(|owner| self.nodes[owner].callees.push(callee));
        }
    }

    #[track_caller]
    fn node(&self, function: Op) -> &Node {
        &self.nodes[self.functions.index_of(function).expect("the op is no function of this graph")]
    }

    /// The functions, in pre-order. The methods that take a function panic on any other op.
    pub fn functions(&self) -> impl ExactSizeIterator<Item = Op> + Clone {
        self.functions.iter()
    }

    /// The function that `reference` means to the call site `site`, if the graph has it.
    pub fn target(&self, site: impl Into<Op>, reference: Attr) -> Option<Op> {
        self.targets.get(&(site.into(), reference)).copied()
    }

    /// What `function` calls, once for each call site.
    #[track_caller]
    pub fn callees(&self, function: impl Into<Op>) -> impl ExactSizeIterator<Item = Op> + Clone {
        self.node(function.into()).callees.iter().map(|&index| self.functions[index])
    }

    /// The ops that are known to call `function`.
    #[track_caller]
    pub fn call_sites(&self, function: impl Into<Op>) -> &[Op] {
        &self.node(function.into()).call_sites
    }

    /// Whether `function` may have callers besides its [call sites](Self::call_sites): it is
    /// visible from outside the root, or something refers to it other than to call it.
    #[track_caller]
    pub fn is_exposed(&self, function: impl Into<Op>) -> bool {
        self.node(function.into()).is_exposed
    }

    /// The strongly connected components, each after all those that it calls.
    #[doc(alias = "scc_iterator")]
    pub fn components(&self) -> Vec<Vec<Op>> {
        self.components_by(|node, nth| node.callees.get(nth).copied())
    }

    /// The [components](Self::components) if any reference to a function counts as a call, as it
    /// may become one.
    pub fn reference_components(&self) -> Vec<Vec<Op>> {
        self.components_by(|node, nth| node.callees.iter().chain(&node.mentions).nth(nth).copied())
    }

    /// Whether `function` calls itself directly, or takes its own address.
    pub(crate) fn refers_to_itself(&self, function: Op) -> bool {
        let node = self.node(function);
        node.callees.iter().chain(&node.mentions).any(|&it| self.functions[it] == function)
    }

    /// Tarjan's method, with a stack of its own.
    fn components_by(&self, successor: impl Fn(&Node, usize) -> Option<usize>) -> Vec<Vec<Op>> {
        const UNSEEN: usize = 0;
        const DONE: usize = usize::MAX;
        // For each node on `open`, the lowest position there (from 1) that it is known to reach.
        let mut low = vec![UNSEEN; self.nodes.len()];
        let mut open = Vec::new();
        let mut components = Vec::new();
        let mut path: Vec<(usize, usize, usize)> = Vec::new();
        for start in 0..self.nodes.len() {
            let mut next = (low[start] == UNSEEN).then_some(start);
            loop {
                if let Some(node) = next.take() {
                    open.push(node);
                    low[node] = open.len();
                    path.push((node, open.len(), 0));
                }
                let Some(&mut (node, position, ref mut nth)) = path.last_mut() else { break };
                match successor(&self.nodes[node], *nth) {
                    Some(other) if low[other] == UNSEEN => next = Some(other),
                    Some(other) => (low[node], *nth) = (low[node].min(low[other]), *nth + 1),
                    None => {
                        path.pop();
                        if low[node] == position {
                            let members = open.drain(position - 1..).inspect(|&it| low[it] = DONE);
                            components.push(members.map(|it| self.functions[it]).collect());
                        }
                    }
                }
            }
        }
        components
    }
}

/// The symbols that `op` calls.
fn called_symbols(ir: &Ir, op: Op) -> HandleSet<Attr> {
    if let Some(flow) = op.interface::<dyn RegionFlow>(ir) {
        let function = |place| if let Place::Function(name) = place { Some(name) } else { None };
        return flow.edges(ir).into_iter().filter_map(|edge| function(edge.to)).collect();
    }
    match op.interface::<dyn Call>(ir).map(|call| call.callee(ir)) {
        Some(Callee::Symbol(name)) => [name].into_iter().collect(),
        _ => HandleSet::new(),
    }
}
