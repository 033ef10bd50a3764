//! Which functions call which.

use regionir_ir::interfaces::Function;
use regionir_ir::{Attr, HandleMap, HandleSet, Ir, Op, SymbolTables};

use super::components::strongly_connected;
use super::references::{References, Target, called_references, is_internal};

/// A function, or a [group](super::references): an attribute that refers to many symbols and is
/// resolved once for all the ops that share it. Nodes name each other by index.
#[derive(Clone, Debug, Default)]
struct Node {
    /// The functions that the node calls, once for each call site.
    callees: Vec<usize>,
    /// The functions whose address the node takes, and the groups that it refers to.
    mentions: Vec<usize>,
    call_sites: Vec<Op>,
    is_exposed: bool,
}

/// The functions in an op, and the calls between them.
///
/// A *call site* is a [`Call`](regionir_ir::interfaces::Call) of a symbol, or an op whose [region
/// flow](regionir_ir::interfaces::RegionFlow) leads into a function. A call of a value has no edge:
/// any function that it might call [is exposed](Self::is_exposed).
///
/// Building it takes one walk, and a look-up for each symbol reference. Each attribute is traversed
/// once, however many ops share it.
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
    /// The functions in the order of `functions`, and then the groups.
    nodes: Vec<Node>,
    /// The function that each symbol reference of each call site resolves to.
    resolved_calls: HandleMap<(Op, Attr), Op>,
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
        let mut graph = Self { functions, nodes, resolved_calls: HandleMap::new() };

        match graph.functions.len() {
            0 => {}
            1 if graph.functions[0] == root => graph.add_self_calls(ir, root),
            _ => graph.add_references(ir, root),
        }
        graph
    }

    /// Adds the calls of a root that is the only function. They are found by name, because building
    /// the enclosing symbol table for each function would be quadratic.
    fn add_self_calls(&mut self, ir: &Ir, root: Op) {
        let Some(name) = root.symbol_name(ir) else { return };
        let mut references = References::default();
        for op in root.walk(ir) {
            if !references.is_user(ir, op) || op.parent_symbol_table(ir) != root.parent_op(ir) {
                continue;
            }
            for reference in called_references(ir, op).iter() {
                if reference.as_symbol_ref(ir) == Some(&[name]) {
                    self.add_call(op, reference, 0, Some(0));
                }
            }
        }
    }

    fn add_references(&mut self, ir: &Ir, root: Op) {
        let mut references = References::default();
        let mut tables = SymbolTables::new();
        let mut scopes = self.functions.to_vec();
        if !self.functions.contains(root) {
            scopes.insert(0, root);
        }
        for scope in scopes {
            let owner = self.functions.index_of(scope);
            let mut walk = scope.walk(ir);
            while let Some(op) = walk.next() {
                if op != scope && op.regions(ir).len() > 0 && self.functions.contains(op) {
                    walk.skip_regions();
                    continue;
                }
                let targets = references.targets(ir, &mut tables, op);
                for call in targets.calls {
                    if let Some(callee) = self.functions.index_of(call.function) {
                        self.add_call(op, call.reference, callee, owner);
                    }
                }
                for target in targets.mentions.into_iter().chain(targets.type_mentions) {
                    self.add_mention(target, owner);
                }
            }
        }

        for members in references.members() {
            let group = self.nodes.len();
            self.nodes.push(Node::default());
            for &member in members {
                self.add_mention(member, Some(group));
            }
        }
    }

    /// Adds a call by `site`, which lies in the function `caller`, or outside all functions.
    fn add_call(&mut self, site: Op, reference: Attr, callee: usize, caller: Option<usize>) {
        self.resolved_calls.insert((site, reference), self.functions[callee]);
        if self.nodes[callee].call_sites.last() == Some(&site) {
            return;
        }
        self.nodes[callee].call_sites.push(site);
        if let Some(caller) = caller {
            self.nodes[caller].callees.push(callee);
        }
    }

    /// Adds a reference other than a call. `owner` is the node that holds it, if there is one.
    fn add_mention(&mut self, target: Target, owner: Option<usize>) {
        let mentioned = match target {
            Target::Symbol(symbol) => {
                let Some(function) = self.functions.index_of(symbol) else { return };
                self.nodes[function].is_exposed = true;
                function
            }
            Target::Group(group) => self.functions.len() + group,
        };
        if let Some(owner) = owner {
            self.nodes[owner].mentions.push(mentioned);
        }
    }

    #[track_caller]
    fn node(&self, function: Op) -> &Node {
        let index = self.functions.index_of(function);
        &self.nodes[index.expect("the op is not a function in this graph")]
    }

    /// The functions, in pre-order. The methods that take a function panic on any other op.
    pub fn functions(&self) -> impl ExactSizeIterator<Item = Op> + Clone {
        self.functions.iter()
    }

    /// The function that `reference` resolves to at the call site `site`, if the graph has it.
    pub fn target(&self, site: impl Into<Op>, reference: Attr) -> Option<Op> {
        self.resolved_calls.get((site.into(), reference)).copied()
    }

    /// The functions that `function` calls, once for each call site.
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

    /// The strongly connected components, callees before callers.
    #[doc(alias = "scc_iterator")]
    pub fn components(&self) -> Vec<Vec<Op>> {
        let callee = |node: usize, nth| self.nodes[node].callees.get(nth).copied();
        self.functions_of(strongly_connected(self.functions.len(), callee))
    }

    /// Like [`components`](Self::components), but every reference to a function counts as a call,
    /// because it might become one.
    pub fn reference_components(&self) -> Vec<Vec<Op>> {
        self.functions_of(self.node_components())
    }

    /// The functions that lie on a cycle of calls and other references.
    pub(crate) fn on_reference_cycles(&self) -> HandleSet<Op> {
        let is_cycle = |nodes: &Vec<usize>| {
            nodes.len() > 1 || self.successors(nodes[0]).any(|successor| successor == nodes[0])
        };
        let nodes = self.node_components().into_iter().filter(is_cycle).flatten();
        nodes.filter_map(|node| self.functions.get(node)).collect()
    }

    fn successors(&self, node: usize) -> impl Iterator<Item = usize> {
        let node = &self.nodes[node];
        node.callees.iter().chain(&node.mentions).copied()
    }

    fn node_components(&self) -> Vec<Vec<usize>> {
        strongly_connected(self.nodes.len(), |node, nth| self.successors(node).nth(nth))
    }

    /// The functions in each of `components`. Components that have only groups are left out.
    fn functions_of(&self, components: Vec<Vec<usize>>) -> Vec<Vec<Op>> {
        let functions = |nodes: Vec<usize>| -> Vec<Op> {
            nodes.into_iter().filter_map(|node| self.functions.get(node)).collect()
        };
        components.into_iter().map(functions).filter(|functions| !functions.is_empty()).collect()
    }
}
