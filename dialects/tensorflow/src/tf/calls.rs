//! Calls, and the other ops that must name a function.

use std::ops::Range;

use regionir::dialects::func::FuncOp;
use regionir::prelude::*;
use regionir::{Dict, SymbolRef};

use super::facts;
use crate::block_end;
use crate::checks::{ensure, signature_of};
use crate::tf_type::{CallTensor, I32OrRefTensor, StringTensor, TfTensor};

/// Calls a function, which may run on several devices. It has the effects of that function.
#[op("tf.PartitionedCall", implements(Call, SymbolUser))]
pub struct PartitionedCallOp {
    #[ty(CallTensor)]
    arguments: Vec<Operand>,
    #[ty(CallTensor)]
    results: Vec<OpResult>,
    f: SymbolRef,
    config: Option<Ident>,
    config_proto: Option<Ident>,
    executor_type: Option<Ident>,
    arg_attrs: Option<Vec<Dict>>,
    res_attrs: Option<Vec<Dict>>,
}

/// Calls a function that may have effects, and may run on several devices.
#[op("tf.StatefulPartitionedCall", implements(Call, SymbolUser))]
pub struct StatefulPartitionedCallOp {
    #[ty(CallTensor)]
    arguments: Vec<Operand>,
    #[ty(CallTensor)]
    results: Vec<OpResult>,
    f: FlatSymbolRef,
    config: Ident,
    config_proto: Ident,
    executor_type: Ident,
    arg_attrs: Option<Vec<Dict>>,
    res_attrs: Option<Vec<Dict>>,
}

/// The call that is imported from a `GraphDef` node whose op type is the name of a function. It has
/// the effects of that function.
#[op("tf.LegacyCall", implements(Call, SymbolUser))]
pub struct LegacyCallOp {
    #[ty(TfTensor)]
    arguments: Vec<Operand>,
    #[ty(TfTensor)]
    results: Vec<OpResult>,
    f: FlatSymbolRef,
    #[rename("_disable_call_shape_inference")]
    #[fallback(false)]
    disable_call_shape_inference: Option<bool>,
    arg_attrs: Option<Vec<Dict>>,
    res_attrs: Option<Vec<Dict>>,
}

/// Calls a function on the TPU that its last operand picks.
#[op("tf.TPUPartitionedCall", implements(Call, SymbolUser))]
pub struct TPUPartitionedCallOp {
    #[ty(TfTensor)]
    arguments: Vec<Operand>,
    #[ty(I32OrRefTensor)]
    device_ordinal: Operand,
    #[ty(TfTensor)]
    results: Vec<OpResult>,
    f: SymbolRef,
    #[fallback(0)]
    autotuner_thresh: Option<i64>,
    arg_attrs: Option<Vec<Dict>>,
    res_attrs: Option<Vec<Dict>>,
}

/// Calls a function on the device that its first operand names.
#[op("tf.RemoteCall", implements(Call))]
pub struct RemoteCallOp {
    #[ty(StringTensor)]
    target: Operand,
    #[ty(TfTensor)]
    arguments: Vec<Operand>,
    #[ty(TfTensor)]
    results: Vec<OpResult>,
    f: SymbolRef,
}

/// Whether `call` has no attribute that says where or how its callee runs. Inlining would lose such
/// an attribute.
fn is_plain(ir: &Ir, call: Op) -> bool {
    const PLACEMENT: [&str; 5] =
        ["device", "_XlaMustCompile", "_tpu_replicate", "_replication_info", "_noinline"];
    let is_unset = |value: Attr| value.as_str(ir) == Some("") || value.as_bool(ir) == Some(false);
    PLACEMENT.into_iter().all(|name| call.attr(ir, name).is_none_or(is_unset))
}

/// The [`Function`] interface of `function`, which also forbids inlining if the op has
/// `tf._noinline = true`.
pub(crate) fn with_noinline(function: FuncOp) -> Box<dyn Function> {
    Box::new(TfFunction { function })
}

struct TfFunction {
    function: FuncOp,
}

impl Function for TfFunction {
    fn function_type(&self, ir: &Ir) -> Type {
        self.function.function_type(ir)
    }

    fn body(&self, ir: &Ir) -> Region {
        self.function.body(ir)
    }

    fn set_signature(&self, ir: &mut Ir, signature: &Signature) {
        Function::set_signature(&self.function, ir, signature);
    }

    fn may_inline(&self, ir: &Ir) -> bool {
        let flag = self.function.attr(ir, "tf._noinline");
        Function::may_inline(&self.function, ir)
            && flag.is_none_or(|flag| flag.as_bool(ir) == Some(false))
    }
}

fn never(_: &Ir, _: Op) -> bool {
    false
}

/// Implements [`Call`], given the index of the first argument and the test for inlining.
macro_rules! calls {
    ($($name:ident { first_argument: $first:literal, may_inline: $may_inline:ident })*) => {$(
        impl Call for $name {
            fn callee(&self, ir: &Ir) -> Callee {
                Callee::Symbol(self.f(ir).to_attr(ir))
            }

            fn argument_range(&self, ir: &Ir) -> Range<usize> {
                $first..self.arguments(ir).len().saturating_add($first)
            }

            fn may_inline(&self, ir: &Ir) -> bool {
                $may_inline(ir, **self)
            }

            fn signature_changed(&self, ir: &mut Ir, signature: &Signature) {
                regionir::dialects::func::move_attrs(ir, **self, signature);
            }
        }
    )*};
}

calls! {
    PartitionedCallOp { first_argument: 0, may_inline: is_plain }
    StatefulPartitionedCallOp { first_argument: 0, may_inline: is_plain }
    LegacyCallOp { first_argument: 0, may_inline: is_plain }
    TPUPartitionedCallOp { first_argument: 0, may_inline: never }
    RemoteCallOp { first_argument: 1, may_inline: never }
}

/// TensorFlow counts the arguments of these calls, but compares no types.
macro_rules! counted_calls {
    ($($name:ident)*) => {$(
        impl SymbolUser for $name {
            fn verify_symbol_uses(&self, ir: &Ir, tables: &mut SymbolTables) -> Result<()> {
                let (inputs, _) = signature_of(ir, **self, self.f(ir).to_attr(ir), tables)?;
                let wanted = inputs.len();
                let found = self.arguments(ir).len();
                ensure!(found == wanted, self, ir, "has {found} arguments, but its callee takes {wanted}");
                Ok(())
            }
        }
    )*};
}

counted_calls!(PartitionedCallOp StatefulPartitionedCallOp TPUPartitionedCallOp);

impl SymbolUser for LegacyCallOp {
    fn verify_symbol_uses(&self, ir: &Ir, tables: &mut SymbolTables) -> Result<()> {
        signature_of(ir, **self, self.f(ir).to_attr(ir), tables).map(drop)
    }
}

/// The checks of an undeclared op.
pub(super) fn symbol_user(ir: &Ir, op: Op) -> Option<Box<dyn SymbolUser>> {
    if let Some(check) = block_end::check(ir, op)
        && facts::row(op.name(ir)).is_some()
    {
        return Some(check);
    }
    match op.name(ir) {
        "tf.BatchFunction" => Some(Box::new(FunctionUser { op, attr: "f", is_required: true })),
        "tf.XlaCallModule" => {
            Some(Box::new(FunctionUser { op, attr: "function_list", is_required: false }))
        }
        _ => None,
    }
}

/// An undeclared op that refers to functions.
struct FunctionUser {
    op: Op,
    /// The attribute that names one function or lists several.
    attr: &'static str,
    is_required: bool,
}

impl SymbolUser for FunctionUser {
    fn verify_symbol_uses(&self, ir: &Ir, tables: &mut SymbolTables) -> Result<()> {
        let Self { op, attr, is_required } = *self;
        let Some(value) = op.attr(ir, attr) else {
            ensure!(!is_required, op, ir, "needs the attribute '{attr}'");
            return Ok(());
        };
        for &reference in value.as_array(ir).unwrap_or(&[value]) {
            signature_of(ir, op, reference, tables)?;
        }
        Ok(())
    }
}
