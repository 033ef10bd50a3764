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

/// What a graph's node becomes if its op is the name of a function. It has the effects of that
/// function.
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

/// Whether `call` says nothing of where or how its callee runs, which inlining would lose.
fn is_plain(ir: &Ir, call: Op) -> bool {
    let says = |name| {
        call.attr(ir, name)
            .is_some_and(|it| it.as_str(ir) != Some("") && it.as_bool(ir) != Some(false))
    };
    !["device", "_XlaMustCompile", "_tpu_replicate", "_replication_info", "_noinline"]
        .into_iter()
        .any(says)
}

/// `function`, which also forbids inlining if it says `tf._noinline = true`.
pub(crate) fn with_noinline(function: FuncOp) -> Box<dyn Function> {
    Box::new(TfFunction(function))
}

struct TfFunction(FuncOp);

impl Function for TfFunction {
    fn function_type(&self, ir: &Ir) -> Type {
        self.0.function_type(ir)
    }

    fn body(&self, ir: &Ir) -> Region {
        self.0.body(ir)
    }

    fn set_signature(&self, ir: &mut Ir, signature: &Signature) {
        Function::set_signature(&self.0, ir, signature);
    }

    fn may_inline(&self, ir: &Ir) -> bool {
        let flag = self.0.attr(ir, "tf._noinline");
        Function::may_inline(&self.0, ir) && flag.is_none_or(|it| it.as_bool(ir) == Some(false))
    }
}

macro_rules! calls {
    ($($name:ident from $first:literal inlines $may_inline:expr;)*) => {$(
        impl Call for $name {
            fn callee(&self, ir: &Ir) -> Callee {
                Callee::Symbol(self.f(ir).to_attr(ir))
            }

            fn argument_range(&self, ir: &Ir) -> Range<usize> {
                $first..self.arguments(ir).len().saturating_add($first)
            }

            fn may_inline(&self, ir: &Ir) -> bool {
                ($may_inline)(ir, **self)
            }

            fn signature_changed(&self, ir: &mut Ir, signature: &Signature) {
                regionir::dialects::func::move_attrs(ir, **self, signature);
            }
        }
    )*};
}

calls! {
    PartitionedCallOp from 0 inlines is_plain;
    StatefulPartitionedCallOp from 0 inlines is_plain;
    LegacyCallOp from 0 inlines is_plain;
    TPUPartitionedCallOp from 0 inlines |_, _| false;
    RemoteCallOp from 1 inlines |_, _| false;
}

/// TensorFlow counts the arguments of these calls, but compares no types.
macro_rules! counted_calls {
    ($($name:ident)*) => {$(
        impl SymbolUser for $name {
            fn verify_symbol_uses(&self, ir: &Ir, tables: &mut SymbolTables) -> Result<()> {
                let wanted = signature_of(ir, **self, self.f(ir).to_attr(ir), tables)?.0.len();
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

pub(super) fn symbol_user(ir: &Ir, op: Op) -> Option<Box<dyn SymbolUser>> {
    if let Some(check) = block_end::check(ir, op).filter(|_| facts::row(op.name(ir)).is_some()) {
        return Some(check);
    }
    match op.name(ir) {
        "tf.BatchFunction" => Some(Box::new(Referrer(op, "f"))),
        "tf.XlaCallModule" => Some(Box::new(Referrer(op, "function_list"))),
        _ => None,
    }
}

/// An undeclared op, with its attribute that names one function or lists several.
struct Referrer(Op, &'static str);

impl SymbolUser for Referrer {
    fn verify_symbol_uses(&self, ir: &Ir, tables: &mut SymbolTables) -> Result<()> {
        let Some(attr) = self.0.attr(ir, self.1) else {
            ensure!(self.1 != "f", self.0, ir, "needs the attribute 'f'");
            return Ok(());
        };
        let names = attr.as_array(ir).unwrap_or(std::slice::from_ref(&attr));
        names.iter().try_for_each(|&name| signature_of(ir, self.0, name, tables).map(drop))
    }
}
