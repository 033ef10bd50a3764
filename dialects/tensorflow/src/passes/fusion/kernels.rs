//! Fusing a contraction (a convolution or a matrix product) with the bias and the activation that
//! follow it.

use regionir::dialects::func::FuncOp;
use regionir::prelude::*;
use regionir::transforms::patterns::{Patterns, matchers};

use crate::devices::Device;
use crate::passes::greedy;
use crate::tf::effects;
use crate::tf_type;

/// `tf-fused-kernel-matcher`: turns `tf.Conv2D` or `tf.MatMul`, then `tf.BiasAdd`, then perhaps an
/// activation, into one fused op. It also folds, gathers constants and erases dead ops. Returns
/// whether anything changed.
#[doc(alias = "tf-fused-kernel-matcher")]
pub fn fuse_kernels(ir: &mut Ir, root: impl Into<Op>) -> bool {
    let patterns =
        Patterns::new().on_name("tf.Conv2D", fuse_convolution).on_name("tf.MatMul", fuse_product);
    greedy::apply(ir, root, &patterns)
}

fn fuse_convolution(b: &mut OpBuilder<'_>, op: Op) -> bool {
    let Some(chain) = Chain::starting_at(b, op) else { return false };
    let format = |op: Op| op.attr(b, "data_format").unwrap_or_else(|| b.string_attr("NHWC"));
    let has_relu = chain.activation.is_some_and(|activation| activation.name(b) == "tf.Relu");
    let has_kernel = [b.f32_type(), b.f64_type()].contains(&chain.element)
        && format(op) == format(chain.bias_add)
        && (has_relu || !is_on_gpu(b, op));
    if !has_kernel {
        return false;
    }

    let attrs = [
        ("num_args", b.int_attr(b.int_type(64), 1)),
        ("operandSegmentSizes", b.i32_array_attr(&[1, 1, 1, 0])),
        ("TArgs", b.array_attr(&[b.type_attr(chain.element)])),
    ];
    chain.fuse(b, "tf._FusedConv2D", &attrs);
    true
}

fn fuse_product(b: &mut OpBuilder<'_>, op: Op) -> bool {
    let Some(chain) = Chain::starting_at(b, op) else { return false };
    let is_set = |name| op.attr(b, name).and_then(|flag| flag.as_bool(b)) == Some(true);
    let has_kernel = [b.f32_type(), b.float_type(regionir::FloatFormat::BF16)]
        .contains(&chain.element)
        && !is_set("grad_a")
        && !is_set("grad_b")
        && !is_on_gpu(b, op);
    if !has_kernel {
        return false;
    }

    chain.fuse(b, "tf._FusedMatMul", &[]);
    true
}

fn is_on_gpu(ir: &Ir, op: Op) -> bool {
    let device = op.attr(ir, "device").and_then(|name| name.as_str(ir)).and_then(Device::parse);
    device.is_some_and(|device| device.kind == Some("GPU"))
}

/// The ops to fuse. Each is the only user of the one before.
struct Chain {
    contraction: Op,
    /// The element type of the contraction's result.
    element: Type,
    bias_add: Op,
    activation: Option<Op>,
}

impl Chain {
    fn starting_at(ir: &Ir, contraction: Op) -> Option<Self> {
        let is_in_function =
            contraction.parent_op(ir).is_some_and(|parent| parent.is::<FuncOp>(ir));
        if !is_in_function || !has_arity(ir, contraction, 2) {
            return None;
        }
        // Do not fuse an op that reads a reference: the fused op runs later, when the reference
        // might hold another value.
        if effects::takes_reference(ir, contraction) {
            return None;
        }

        let bias_add =
            only_user(ir, contraction, &["tf.BiasAdd"]).filter(|&user| has_arity(ir, user, 2))?;
        let activation = only_user(ir, bias_add, &["tf.Relu", "tf.Relu6", "tf.Elu"])
            .filter(|&user| has_arity(ir, user, 1));
        let element = tf_type::element(ir, contraction.result_at(ir, 0).ty(ir));
        Some(Self { contraction, element, bias_add, activation })
    }

    /// Replaces the last op by one called `name`. The driver then erases the others, which are
    /// dead.
    fn fuse(&self, b: &mut OpBuilder<'_>, name: &str, extra_attrs: &[(&str, Attr)]) {
        let fused: Vec<Op> = [self.bias_add].into_iter().chain(self.activation).collect();
        let last = self.activation.unwrap_or(self.bias_add);
        let locs: Vec<Loc> = [self.contraction].iter().chain(&fused).map(|op| op.loc(b)).collect();
        let names: Vec<Attr> =
            fused.iter().map(|op| b.string_attr(op.name(b).trim_start_matches("tf."))).collect();
        let own =
            [("epsilon", b.float_attr(b.f32_type(), 0.0)), ("fused_ops", b.array_attr(&names))];

        let mut state = OperationState::new(b.op_name(name), b.fused_loc(&locs, None));
        state.add_operands(self.contraction.operands(b).chain([self.bias_add.operand_at(b, 1)]));
        state.add_results(last.result_types(b)).add_attrs(self.contraction.attrs(b));
        state.add_attrs(
            own.iter().chain(extra_attrs).map(|&(name, value)| b.named_attr(name, value)),
        );
        b.set_insertion_point_before(self.bias_add);
        let new = b.create_op(&state);
        b.replace_op(last, new);
    }
}

/// Whether `op` has `operand_count` operands and one result. Nothing verifies that of an undeclared
/// op.
fn has_arity(ir: &Ir, op: Op, operand_count: usize) -> bool {
    op.operands(ir).len() == operand_count && op.results(ir).len() == 1
}

/// The only user of the result of `op`, if it has one of `names` and takes that result first.
fn only_user(ir: &Ir, op: Op, names: &[&str]) -> Option<Op> {
    let Use { op: user, index } = matchers::only_use(ir, op.result_at(ir, 0))?;
    (index == 0 && names.contains(&user.name(ir))).then_some(user)
}
