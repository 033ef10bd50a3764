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

use std::fmt::{Display, Write as _};
use std::io::{self, Write as _};

use hashbrown::HashMap;
use regionir_ir::{Attr, Block, HandleSet, Ir, Op, Region, Result, Type, Value};

use crate::pass_manager::{Pass, PassContext, PassOption};

/// What a picture shows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct DotOptions {
    /// How many characters of a type or an attribute are shown. It is 20 by default.
    pub max_label_len: usize,
    /// Whether ops show their attributes, apart from those that have their default. They do.
    pub attrs: bool,
    /// Whether values show their types. They do.
    pub result_types: bool,
    /// Whether arrows go from values to their uses. They do.
    pub data_flow_edges: bool,
    /// Whether a dotted arrow goes from each op to the next. It does not.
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

/// The DOT text for `root` and all within it, with the values that it uses from outside.
#[doc(alias = "viewGraph", alias = "view-op-graph", alias = "graphviz")]
pub fn graph(ir: &Ir, root: impl Into<Op>, options: DotOptions) -> String {
    let root = root.into();
    let mut picture = Picture {
        ir,
        options,
        ops: root.walk(ir).collect(),
        captured: HandleSet::new(),
        ellipses: HandleSet::new(),
        texts: HashMap::new(),
        clusters: 0,
        out: String::from(HEADER),
    };
    for op in root.walk(ir) {
        for value in op.operands(ir).filter(|&value| is_captured(ir, value, op)) {
            picture.captured.insert(value);
        }
    }
    picture.nodes(root);
    root.walk(ir).for_each(|op| picture.edges(op));
    picture.out + "}\n"
}

const HEADER: &str = "digraph {
graph [fontname=Helvetica, fontsize=11, labeljust=l, nodesep=0.2, ranksep=0.3];
node [fontname=Helvetica, fontsize=11, shape=box, style=filled, fillcolor=white, height=0.3];
edge [fontname=Helvetica, fontsize=9, arrowsize=0.7];
";
const RED: &str = "color=\"#c62828\"";
/// Graphviz refuses long strings, so a label has at most this many lines of each kind.
const MOST_LINES: usize = 12;
const MOST_CHARS: usize = 100;

fn is_captured(ir: &Ir, value: Value, user: Op) -> bool {
    value.parent_region(ir) != user.parent_region(ir)
}

/// `text`, cut to `limit` characters, so that a DOT string shows it as it is.
fn escaped(text: impl Display, limit: usize) -> String {
    let text = text.to_string();
    let mut out = String::new();
    let mut chars = text.chars();
    for next in chars.by_ref().take(limit.min(MOST_CHARS)) {
        match next {
            '"' | '\\' => out.extend(['\\', next]),
            '&' => out.push_str("&amp;"),
            _ if next.is_control() => _ = write!(out, "\\\\{:02X}", u32::from(next)),
            _ => out.push(next),
        }
    }
    out + if chars.next().is_some() { "…" } else { "" }
}

enum Step {
    Op(Op),
    Region(Region),
    Block(Block),
    CloseCluster,
}

#[derive(PartialEq, Eq, Hash)]
enum Item {
    Type(Type),
    Attr(Attr),
}

struct Picture<'a> {
    ir: &'a Ir,
    options: DotOptions,
    /// The position of each is the number of its node.
    ops: HandleSet<Op>,
    /// Likewise, for the values that have a node of their own.
    ellipses: HandleSet<Value>,
    captured: HandleSet<Value>,
    /// Many ops may share one huge constant.
    texts: HashMap<Item, String>,
    clusters: usize,
    out: String,
}

impl Picture<'_> {
    fn nodes(&mut self, root: Op) {
        let ir = self.ir;
        let mut steps = vec![Step::Op(root)];
        while let Some(step) = steps.pop() {
            match step {
                Step::Op(op) => {
                    if op.regions(ir).any(|region| !region.is_empty(ir)) {
                        self.open_cluster(&mut steps, "", "style=rounded; color=gray60");
                    }
                    self.op_node(op);
                    steps.extend(
                        op.regions(ir).rev().filter(|it| !it.is_empty(ir)).map(Step::Region),
                    );
                }
                Step::Region(region) => {
                    let style = "style=\"rounded,filled\"; color=gray80; fillcolor=\"#1565c012\"";
                    self.open_cluster(
                        &mut steps,
                        format_args!("region {}", region.index(ir)),
                        style,
                    );
                    steps.extend(region.blocks(ir).rev().map(Step::Block));
                }
                Step::Block(block) => {
                    if block.prev_block(ir).or(block.next_block(ir)).is_some() {
                        self.open_cluster(&mut steps, "block", "style=dotted; color=gray40");
                    }
                    let arguments: Vec<_> =
                        block.arguments(ir).map(|it| self.ellipse(it)).collect();
                    if arguments.len() > 1 {
                        _ = writeln!(self.out, "{{ rank=same; {} }}", arguments.join("; "));
                    }
                    steps.extend(block.ops(ir).rev().map(Step::Op));
                }
                Step::CloseCluster => self.out.push_str("}\n"),
            }
        }
    }

    fn open_cluster(&mut self, steps: &mut Vec<Step>, label: impl Display, style: &str) {
        self.clusters += 1;
        _ = writeln!(self.out, "subgraph cluster{} {{\nlabel=\"{label}\"; {style};", self.clusters);
        steps.push(Step::CloseCluster);
    }

    fn text(&mut self, item: Item) -> &str {
        let ir = self.ir;
        let limit = self.options.max_label_len;
        self.texts.entry(item).or_insert_with_key(|item| match *item {
            Item::Type(ty) => escaped(ty.display(ir), limit),
            Item::Attr(attr) => escaped(attr.display(ir), limit),
        })
    }

    fn op_node(&mut self, op: Op) {
        let ir = self.ir;
        let mut label = escaped(op.name(ir), MOST_CHARS);
        if self.options.result_types {
            for (index, ty) in op.result_types(ir).take(MOST_LINES + 1).enumerate() {
                label += if index == 0 { " : " } else { ", " };
                label += if index == MOST_LINES { "…" } else { self.text(Item::Type(ty)) };
            }
        }
        if self.options.attrs {
            let properties = op.schema(ir).map_or(&[][..], |schema| schema.properties);
            let attrs = op.attrs(ir).filter(|attr| {
                let property = properties.iter().find(|it| attr.name.as_str(ir) == Some(it.name));
                property.and_then(|it| it.default_value(ir)) != Some(attr.value)
            });
            for (index, attr) in attrs.take(MOST_LINES + 1).enumerate() {
                let name = escaped(attr.name.to_str_lossy(ir), MOST_CHARS);
                _ = match index {
                    MOST_LINES => write!(label, "\\n…"),
                    _ => write!(label, "\\n{name} = {}", self.text(Item::Attr(attr.value))),
                };
            }
        }
        let is_red = op.results(ir).any(|result| self.captured.contains(result));
        let node = self.op_id(op);
        let color = if is_red { RED } else { "" };
        _ = writeln!(self.out, "{node} [label=\"{label}\" {color}];");
    }

    fn op_id(&self, op: Op) -> String {
        self.ops.index_of(op).map_or("outside".into(), |index| format!("op{index}"))
    }

    /// The node of a block argument, or of a value from outside the picture.
    fn ellipse(&mut self, value: Value) -> String {
        let ir = self.ir;
        let is_new = self.ellipses.insert(value);
        let node = format!("value{}", self.ellipses.index_of(value).unwrap_or_default());
        if is_new {
            let mut label = match value.defining_op(ir) {
                Some(op) => escaped(op.name(ir), MOST_CHARS),
                None => format!("arg {}", value.index(ir)),
            };
            if self.options.result_types {
                _ = write!(label, " : {}", self.text(Item::Type(value.ty(ir))));
            }
            let color = if self.captured.contains(value) { RED } else { "" };
            _ = writeln!(self.out, "{node} [label=\"{label}\" shape=ellipse {color}];");
        }
        node
    }

    fn edges(&mut self, op: Op) {
        let ir = self.ir;
        let options = self.options;
        let to = self.op_id(op);
        for value in op.operands(ir).filter(|_| options.data_flow_edges) {
            let mut style = String::new();
            let from = match value.defining_op(ir).filter(|&it| self.ops.contains(it)) {
                Some(source) => {
                    if source.results(ir).len() > 1 {
                        _ = write!(style, "label=\" #{}\" ", value.index(ir));
                    }
                    self.op_id(source)
                }
                None => self.ellipse(value),
            };
            if is_captured(ir, value, op) {
                _ = write!(style, "style=dashed {RED}");
            }
            _ = writeln!(self.out, "{from} -> {to} [{style}];");
        }
        for region in op.regions(ir) {
            // These keep the regions of an op below it.
            for argument in region.arguments(ir) {
                let node = self.ellipse(argument);
                _ = writeln!(self.out, "{to} -> {node} [style=invis];");
            }
        }
        for first in op.successors(ir).filter_map(|block| block.first_op(ir)) {
            _ = writeln!(self.out, "{to} -> {} [style=bold];", self.op_id(first));
        }
        let next = op.next_op(ir).filter(|&it| options.control_flow_edges && self.ops.contains(it));
        if let Some(next) = next {
            _ = writeln!(self.out, "{to} -> {} [style=dotted];", self.op_id(next));
        }
    }
}

/// The pass `view-op-graph`, which writes the picture to standard error, as MLIR's does.
pub fn pass() -> impl Pass + Clone {
    ViewOpGraph(DotOptions::default())
}

#[derive(Clone)]
struct ViewOpGraph(DotOptions);

impl Pass for ViewOpGraph {
    fn name(&self) -> &'static str {
        "view-op-graph"
    }

    fn summary(&self) -> &'static str {
        "Write a Graphviz picture of the IR to standard error"
    }

    fn options(&mut self) -> Vec<PassOption<'_>> {
        let DotOptions { max_label_len, attrs, result_types, data_flow_edges, control_flow_edges } =
            &mut self.0;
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
        let written = io::stderr().write_all(graph(ir, op, self.0).as_bytes());
        written.map_err(|error| op.error(ir, format_args!("cannot be drawn: {error}")))
    }
}
