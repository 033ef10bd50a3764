//! Pictures of IR, as Graphviz DOT.
//!
//! An op is a box and a block argument an ellipse. An arrow goes from a value to each use, and a
//! bold one from a branch to its successor. Each region is a cluster. A value that a region
//! captures is drawn in red, with a dashed arrow to each such use.
//!
//! ```
//! # use regionir::{Context, Dialects, Ir};
//! use regionir::transforms::dot::{self, DotOptions};
//!
//! let mut ir = Ir::new(&Context::new(Dialects::new()));
//! let module = ir.parse("%0 = unrealized_conversion_cast to i32")?;
//! let graph = dot::graph(&ir, module, DotOptions::default());
//! assert!(graph.starts_with("digraph") && graph.contains("unrealized_conversion_cast"));
//! # Ok::<(), regionir::Diagnostic>(())
//! ```

use std::fmt::Display;
use std::io::{self, Write as _};

use regionir_ir::{
    Attr, Block, HandleMap, HandleSet, Ir, NamedAttr, Op, Region, Result, Type, Value,
};

use crate::pass_manager::{Pass, PassContext, PassOption};

/// What a picture shows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct DotOptions {
    /// How many characters of a type or an attribute are shown. It is 20 by default.
    pub max_label_len: usize,
    /// Whether ops show their attributes, apart from those that have their default. On by default.
    pub attrs: bool,
    /// Whether values show their types. On by default.
    pub result_types: bool,
    /// Whether arrows go from values to their uses. On by default.
    pub data_flow_edges: bool,
    /// Whether a dotted arrow goes from each op to the next. Off by default.
    pub control_flow_edges: bool,
}

impl Default for DotOptions {
    fn default() -> Self {
        Self {
            max_label_len: 20,
            attrs: true,
            result_types: true,
            data_flow_edges: true,
            control_flow_edges: false,
        }
    }
}

/// The DOT text for `root` and everything within it, with the values that it uses from outside.
#[doc(alias = "viewGraph", alias = "view-op-graph", alias = "graphviz")]
pub fn graph(ir: &Ir, root: impl Into<Op>, options: DotOptions) -> String {
    let root = root.into();
    let mut captured = HandleSet::new();
    for op in root.walk(ir) {
        captured.extend(op.operands(ir).filter(|&value| is_captured(ir, value, op)));
    }
    let mut picture = Picture {
        ir,
        options,
        ops: root.walk(ir).collect(),
        value_nodes: HandleSet::new(),
        captured,
        labels: HandleMap::new(),
        cluster_count: 0,
        out: String::from(HEADER),
    };

    picture.draw_nodes(root);
    for op in root.walk(ir) {
        picture.draw_edges(op);
    }
    picture.out + "}\n"
}

const HEADER: &str = "digraph {
graph [fontname=Helvetica, fontsize=11, labeljust=l, nodesep=0.2, ranksep=0.3];
node [fontname=Helvetica, fontsize=11, shape=box, style=filled, fillcolor=white, height=0.3];
edge [fontname=Helvetica, fontsize=9, arrowsize=0.7];
";
const RED: &str = "color=\"#c62828\"";
const OP_CLUSTER_STYLE: &str = "style=rounded; color=gray60";
const REGION_CLUSTER_STYLE: &str =
    "style=\"rounded,filled\"; color=gray80; fillcolor=\"#1565c012\"";
const BLOCK_CLUSTER_STYLE: &str = "style=dotted; color=gray40";

/// Graphviz refuses long strings, so a label shows at most this many result types, and as many
/// attributes.
const MAX_ITEMS: usize = 12;
/// The most characters of one name, type or attribute, whatever the options say.
const MAX_CHARS: usize = 100;

fn is_captured(ir: &Ir, value: Value, user: Op) -> bool {
    value.parent_region(ir) != user.parent_region(ir)
}

/// Whether `attr` is a declared property of `op` that has its default value.
fn is_default_property(ir: &Ir, op: Op, attr: &NamedAttr) -> bool {
    let Some(schema) = op.schema(ir) else { return false };
    let name = attr.name.as_bytes(ir);
    let property = schema.properties.iter().find(|property| property.name.as_bytes() == name);
    property.and_then(|property| property.default_value(ir)) == Some(attr.value)
}

/// `text`, cut to `limit` characters, and escaped so that a DOT string shows it as it is.
fn escaped(text: impl Display, limit: usize) -> String {
    let text = text.to_string();
    let mut out = String::new();
    let mut chars = text.chars();
    for next in chars.by_ref().take(limit.min(MAX_CHARS)) {
        match next {
            '"' | '\\' => out.extend(['\\', next]),
            '&' => out.push_str("&amp;"),
            _ if next.is_control() => out += &format!("\\\\{:02X}", u32::from(next)),
            _ => out.push(next),
        }
    }
    if chars.next().is_some() {
        out.push('…');
    }
    out
}

/// What is yet to be drawn. A stack of these takes the place of recursion.
enum Step {
    Op(Op),
    Region(Region),
    Block(Block),
    CloseCluster,
}

/// Something that a label shows.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Item {
    Type(Type),
    Attr(Attr),
}

struct Picture<'a> {
    ir: &'a Ir,
    options: DotOptions,
    /// The ops in the picture. The position of each is the number of its node.
    ops: HandleSet<Op>,
    /// The values that have been given a node of their own, numbered likewise.
    value_nodes: HandleSet<Value>,
    captured: HandleSet<Value>,
    /// The text of each item so far, because many ops may share one huge constant.
    labels: HandleMap<Item, String>,
    cluster_count: usize,
    out: String,
}

impl Picture<'_> {
    fn line(&mut self, text: &str) {
        self.out.push_str(text);
        self.out.push('\n');
    }

    fn draw_nodes(&mut self, root: Op) {
        let ir = self.ir;
        let mut steps = vec![Step::Op(root)];
        while let Some(step) = steps.pop() {
            match step {
                Step::Op(op) => {
                    let regions = || op.regions(ir).filter(|region| !region.is_empty(ir));
                    if regions().next().is_some() {
                        self.open_cluster(&mut steps, "", OP_CLUSTER_STYLE);
                    }
                    self.draw_op(op);
                    steps.extend(regions().rev().map(Step::Region));
                }
                Step::Region(region) => {
                    let label = format!("region {}", region.index(ir));
                    self.open_cluster(&mut steps, &label, REGION_CLUSTER_STYLE);
                    steps.extend(region.blocks(ir).rev().map(Step::Block));
                }
                Step::Block(block) => {
                    let has_siblings = block.prev_block(ir).or(block.next_block(ir)).is_some();
                    if has_siblings {
                        self.open_cluster(&mut steps, "block", BLOCK_CLUSTER_STYLE);
                    }
                    self.draw_arguments(block);
                    steps.extend(block.ops(ir).rev().map(Step::Op));
                }
                Step::CloseCluster => self.line("}"),
            }
        }
    }

    /// Opens a cluster, which holds the steps that are pushed next.
    fn open_cluster(&mut self, steps: &mut Vec<Step>, label: &str, style: &str) {
        self.cluster_count += 1;
        self.line(&format!("subgraph cluster{} {{", self.cluster_count));
        self.line(&format!("label=\"{label}\"; {style};"));
        steps.push(Step::CloseCluster);
    }

    /// Draws the arguments of `block` side by side.
    fn draw_arguments(&mut self, block: Block) {
        let mut nodes = Vec::new();
        for argument in block.arguments(self.ir) {
            nodes.push(self.value_node(argument));
        }
        if nodes.len() > 1 {
            self.line(&format!("{{ rank=same; {} }}", nodes.join("; ")));
        }
    }

    fn draw_op(&mut self, op: Op) {
        let ir = self.ir;
        let mut label = escaped(op.name(ir), MAX_CHARS);
        if self.options.result_types {
            self.add_result_types(&mut label, op);
        }
        if self.options.attrs {
            self.add_attrs(&mut label, op);
        }
        let is_captured = op.results(ir).any(|result| self.captured.contains(result));
        let color = if is_captured { RED } else { "" };
        self.line(&format!("{} [label=\"{label}\" {color}];", self.op_node(op)));
    }

    fn add_result_types(&mut self, label: &mut String, op: Op) {
        for (index, ty) in op.result_types(self.ir).enumerate() {
            label.push_str(if index == 0 { " : " } else { ", " });
            if index == MAX_ITEMS {
                label.push('…');
                break;
            }
            label.push_str(self.item_label(Item::Type(ty)));
        }
    }

    fn add_attrs(&mut self, label: &mut String, op: Op) {
        let ir = self.ir;
        let shown = op.attrs(ir).filter(|attr| !is_default_property(ir, op, attr));
        for (index, attr) in shown.enumerate() {
            label.push_str("\\n");
            if index == MAX_ITEMS {
                label.push('…');
                break;
            }
            label.push_str(&escaped(attr.name.display(ir), MAX_CHARS));
            label.push_str(" = ");
            label.push_str(self.item_label(Item::Attr(attr.value)));
        }
    }

    fn item_label(&mut self, item: Item) -> &str {
        let ir = self.ir;
        let limit = self.options.max_label_len;
        self.labels.entry(item).or_insert_with(|| match item {
            Item::Type(ty) => escaped(ty.display(ir), limit),
            Item::Attr(attr) => escaped(attr.display(ir), limit),
        })
    }

    /// The name of the node of `op`. All ops outside the picture share one.
    fn op_node(&self, op: Op) -> String {
        self.ops.index_of(op).map_or("outside".into(), |index| format!("op{index}"))
    }

    /// The name of the node of a block argument, or of a value from outside the picture. The first
    /// call for a value draws that node.
    fn value_node(&mut self, value: Value) -> String {
        let ir = self.ir;
        let is_drawn = self.value_nodes.contains(value);
        let node = format!("value{}", self.value_nodes.index_or_insert(value));
        if is_drawn {
            return node;
        }

        let mut label = match value.defining_op(ir) {
            Some(op) => escaped(op.name(ir), MAX_CHARS),
            None => format!("arg {}", value.index(ir)),
        };
        if self.options.result_types {
            label.push_str(" : ");
            label.push_str(self.item_label(Item::Type(value.ty(ir))));
        }
        let color = if self.captured.contains(value) { RED } else { "" };
        self.line(&format!("{node} [label=\"{label}\" shape=ellipse {color}];"));
        node
    }

    fn draw_edges(&mut self, op: Op) {
        let ir = self.ir;
        let node = self.op_node(op);
        if self.options.data_flow_edges {
            for operand in op.operands(ir) {
                self.draw_use(operand, op);
            }
        }
        // Invisible edges keep the regions of an op below it.
        for argument in op.regions(ir).flat_map(|region| region.arguments(ir)) {
            let argument = self.value_node(argument);
            self.line(&format!("{node} -> {argument} [style=invis];"));
        }
        for first in op.successors(ir).filter_map(|block| block.first_op(ir)) {
            self.line(&format!("{node} -> {} [style=bold];", self.op_node(first)));
        }
        if self.options.control_flow_edges
            && let Some(next) = op.next_op(ir)
            && self.ops.contains(next)
        {
            self.line(&format!("{node} -> {} [style=dotted];", self.op_node(next)));
        }
    }

    /// Draws the arrow from `value` to `user`.
    fn draw_use(&mut self, value: Value, user: Op) {
        let ir = self.ir;
        let mut style = String::new();
        let from = match value.defining_op(ir) {
            Some(source) if self.ops.contains(source) => {
                if source.results(ir).len() > 1 {
                    style += &format!("label=\" #{}\" ", value.index(ir));
                }
                self.op_node(source)
            }
            _ => self.value_node(value),
        };
        if is_captured(ir, value, user) {
            style += &format!("style=dashed {RED}");
        }
        self.line(&format!("{from} -> {} [{style}];", self.op_node(user)));
    }
}

/// The pass `view-op-graph`, which writes the picture to standard error, as MLIR's does.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct ViewOpGraphPass {
    /// What the picture shows.
    pub options: DotOptions,
}

/// The pass `view-op-graph`, with its default options.
pub fn pass() -> ViewOpGraphPass {
    ViewOpGraphPass::default()
}

impl Pass for ViewOpGraphPass {
    fn name(&self) -> &'static str {
        "view-op-graph"
    }

    fn summary(&self) -> &'static str {
        "Write a Graphviz picture of the IR to standard error"
    }

    fn options(&mut self) -> Vec<PassOption<'_>> {
        let DotOptions { max_label_len, attrs, result_types, data_flow_edges, control_flow_edges } =
            &mut self.options;
        vec![
            PassOption::new(
                "max-label-len",
                "The most characters of a type or attribute",
                max_label_len,
            ),
            PassOption::new("print-attrs", "Show attributes", attrs),
            PassOption::new("print-result-types", "Show types", result_types),
            PassOption::new("print-data-flow-edges", "Join values to their uses", data_flow_edges),
            PassOption::new(
                "print-control-flow-edges",
                "Join each op to the next",
                control_flow_edges,
            ),
        ]
    }

    fn run(&self, ir: &mut Ir, op: Op, _: &mut PassContext) -> Result<()> {
        let written = io::stderr().write_all(graph(ir, op, self.options).as_bytes());
        written.map_err(|error| op.error(ir, format_args!("cannot be drawn: {error}")))
    }
}
