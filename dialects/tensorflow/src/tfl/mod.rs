//! TensorFlow Lite's ops. The loop and the ops with a short form are declared.
//!
//! ```
//! use regionir::prelude::*;
//! use regionir_tensorflow::tfl;
//!
//! let dialects = regionir::dialects::standard().with(regionir_tensorflow::dialects());
//! let mut ir = Ir::new(&Context::new(dialects));
//! let module = ir.parse(
//!     r#"func.func @f(%x: tensor<4xf32>) {
//!          %y = tfl.add %x, %x {fused_activation_function = "RELU"} : tensor<4xf32>
//!          return
//!        }"#,
//! )?;
//! let add = module.walk_of::<tfl::AddOp>(&ir).next().unwrap();
//! assert_eq!(add.fused_activation_function(&ir).as_str(&ir), Some("RELU"));
//! # Ok::<(), Diagnostic>(())
//! ```

mod binary;
mod facts;

use regionir::prelude::*;
use regionir::transforms::fold::KeepsConstants;

pub use self::binary::*;
use crate::checks::ensure;
use crate::{tf, tf_type};

/// The `tfl` dialect.
pub fn dialect() -> Dialect {
    let dialect =
        Dialect::new("tfl").op::<CustomOp>().op::<WhileOp>().op::<YieldOp>().casts(tf::make_cast);
    binary::add_to(dialect)
        .undeclared_ops(facts::traits)
        .undeclared_types()
        .undeclared_attrs()
        .answer::<dyn Effects>(facts::effects)
        .answer::<dyn Speculation>(facts::speculation)
        .answer::<dyn SymbolUser>(facts::check_block_end)
}

/// Runs a kernel that the application supplies.
#[op("tfl.custom")]
pub struct CustomOp {
    inputs: Vec<Operand>,
    results: Vec<OpResult>,
    /// The name of the kernel.
    custom_code: Ident,
    /// The options that the kernel is given, as [`const_bytes`].
    custom_option: Attr,
}

/// The attribute `#tfl<const_bytes : "0x...">` that holds `bytes`.
///
/// # Panics
///
/// If `ctx` does not accept the `tfl` dialect.
pub fn const_bytes(ctx: &Context, bytes: &[u8]) -> Attr {
    let digits: String = bytes.iter().map(|byte| format!("{byte:02X}")).collect();
    let text = format!(r#"#tfl<const_bytes : "0x{digits}">"#);
    ctx.parse_attr(text).expect("the `tfl` dialect is not registered")
}

/// Ends a region of a `tfl` op.
#[op("tfl.yield", pure, terminator)]
pub struct YieldOp {
    values: Vec<Operand>,
}

/// Runs `body` while `cond` yields true. Operands beyond the regions' arguments never change.
#[op("tfl.while", verify_regions = Self::check, implements(RegionFlow, Loop, KeepsConstants))]
pub struct WhileOp {
    inits: Vec<Operand>,
    results: Vec<OpResult>,
    #[fallback(false)]
    is_stateless: Option<bool>,
    #[blocks(1)]
    #[ends_in(YieldOp)]
    cond: Region,
    #[blocks(1)]
    #[ends_in(YieldOp)]
    body: Region,
}

impl WhileOp {
    fn check(self, ir: &Ir) -> Result<()> {
        let counts_agree = self.inits(ir).len() == self.results(ir).len();
        ensure!(counts_agree, self, ir, "must have as many results as operands");
        let cond = self.cond(ir).arguments(ir);
        let body = self.body(ir).arguments(ir);
        let agree = cond.len() == body.len()
            && cond
                .types(ir)
                .zip(body.types(ir))
                .all(|(in_cond, in_body)| in_cond.is_shape_compatible(ir, in_body));
        ensure!(agree, self, ir, "must have arguments of compatible shapes in both regions");
        Ok(())
    }
}

impl Loop for WhileOp {
    fn loop_regions(&self, ir: &Ir) -> Vec<Region> {
        self.regions(ir).collect()
    }
}

impl KeepsConstants for WhileOp {}

impl RegionFlow for WhileOp {
    fn edges(&self, ir: &Ir) -> Vec<Edge> {
        let count = self.cond(ir).arguments(ir).len();
        let [cond, body] = [self.cond(ir), self.body(ir)].map(Place::Region);
        let mut edges = tf::loop_edges(cond, body, count);
        if self.inits(ir).len() > count {
            edges.push(Edge::skip().operands(count..).targets(count..).pinned());
        }
        // TensorFlow does not verify the types along these edges, and its own output relies on
        // that.
        edges.into_iter().map(Edge::unchecked).collect()
    }

    fn are_compatible(&self, ir: &Ir, from: Type, to: Type) -> bool {
        tf_type::are_compatible(ir, from, to)
    }
}
