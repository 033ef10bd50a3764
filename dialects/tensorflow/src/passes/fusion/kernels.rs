//! Fusing a contraction with the bias and the activation that follow it.

use regionir::dialects::func::FuncOp;
use regionir::prelude::*;
use regionir::transforms::patterns::{Patterns, matchers};

use crate::devices::Device;
use crate::passes::greedy;
use crate::tf::effects;
use crate::tf_type;

/// `tf-fused-kernel-matcher`: turns `tf.Conv2D` or `tf.MatMul`, then `tf.BiasAdd`, then perhaps an
/// activation, into one fused op. It also folds, gathers constants and erases dead ops.
#[doc(alias = "tf-fused-kernel-matcher")]
pub fn fuse_kernels(ir: &mut Ir, root: impl Into<Op>) {
    let patterns = Patterns::new()
        .on_name("tf.Conv2D", |b, op| fuse_convolution(b, op).is_some())
        .on_name("tf.MatMul", |b, op| fuse_product(b, op).is_some());
    greedy::apply(ir, root, &patterns);
}

fn fuse_convolution(b: &mut OpBuilder<'_>, op: Op) -> Option<()> {
    let chain = Chain::from(b, op)?;
    let format = |op: Op| op.attr(b, "data_format").unwrap_or_else(|| b.string_attr("NHWC"));
    let has_relu = chain.activation.is_some_and(|it| it.name(b) == "tf.Relu");
    let fits = [b.f32_type(), b.f64_type()].contains(&chain.element)
        && format(op) == format(chain.bias_add)
        && (has_relu || !is_on_gpu(b, op));
    let attrs = fits.then(|| {
        [
            ("num_args", b.int_attr(b.int_type(64), 1)),
            ("operandSegmentSizes", b.i32_array_attr(&[1, 1, 1, 0])),
            ("TArgs", b.array_attr(&[b.type_attr(chain.element)])),
        ]
    })?;
    chain.fuse(b, "tf._FusedConv2D", &attrs);
    Some(())
}

fn fuse_product(b: &mut OpBuilder<'_>, op: Op) -> Option<()> {
    let chain = Chain::from(b, op)?;
    let is_set = |name| op.attr(b, name).and_then(|it| it.as_bool(b)) == Some(true);
    let fits = [b.f32_type(), b.float_type(regionir::FloatFormat::BF16)].contains(&chain.element)
        && !(is_set("grad_a") || is_set("grad_b") || is_on_gpu(b, op));
    fits.then(|| chain.fuse(b, "tf._FusedMatMul", &[]))
}

fn is_on_gpu(ir: &Ir, op: Op) -> bool {
    let device = op.attr(ir, "device").and_then(|it| it.as_str(ir)).and_then(Device::parse);
    device.is_some_and(|it| it.kind == Some("GPU"))
}

/// Ops of which each is the only user of the one before.
struct Chain {
    contraction: Op,
    element: Type,
    bias_add: Op,
    activation: Option<Op>,
}

impl Chain {
    fn from(ir: &Ir, contraction: Op) -> Option<Self> {
        // Ops without a declaration have any number of operands and results.
        let takes = |op: &Op, count| op.operands(ir).len() == count && op.results(ir).len() == 1;
        let next = |op: Op, names: &[&str]| {
            let operand = matchers::only_use(ir, op.result_at(ir, 0))?;
            (operand.index == 0 && names.contains(&operand.op.name(ir))).then_some(operand.op)
        };
        contraction.parent_op(ir).filter(|it| it.is::<FuncOp>(ir) && takes(&contraction, 2))?;
        // The fused op stands later, where a reference may hold something else.
        if effects::takes_reference(ir, contraction) {
            return None;
        }
        let bias_add = next(contraction, &["tf.BiasAdd"]).filter(|it| takes(it, 2))?;
        let activation =
            next(bias_add, &["tf.Relu", "tf.Relu6", "tf.Elu"]).filter(|it| takes(it, 1));
        let element = tf_type::element(ir, contraction.result_at(ir, 0).ty(ir));
        Some(Self { contraction, element, bias_add, activation })
    }

    fn fuse(&self, b: &mut OpBuilder<'_>, name: &str, more: &[(&str, Attr)]) {
        let fused: Vec<Op> = [self.bias_add].into_iter().chain(self.activation).collect();
        let last = self.activation.unwrap_or(self.bias_add);
        let locs: Vec<Loc> = [self.contraction].iter().chain(&fused).map(|op| op.loc(b)).collect();
        let names: Vec<Attr> = fused.iter().map(|op| b.string_attr(&op.name(b)[3..])).collect();
        let own =
            [("epsilon", b.float_attr(b.f32_type(), 0.0)), ("fused_ops", b.array_attr(&names))];

        let mut state = OperationState::new(b.op_name(name), b.fused_loc(&locs, None));
        state.add_operands(self.contraction.operands(b).chain([self.bias_add.operand_at(b, 1)]));
        state.add_results(last.result_types(b)).add_attrs(self.contraction.attrs(b));
        state.add_attrs(own.iter().chain(more).map(|&(name, value)| b.named_attr(name, value)));
        b.set_insertion_point_before(self.bias_add);
        let new = b.create_op(&state);
        b.replace_op(last, new);
    }
}
