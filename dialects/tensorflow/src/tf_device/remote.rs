//! Ops that reach another host.

use regionir::prelude::*;

/// Sends a value to a host, under a key.
#[op("tf_device.send", format = "$value $key $dst_host attr-dict `:` type($value)")]
pub struct SendOp {
    value: Operand,
    key: Ident,
    dst_host: Ident,
}

/// Waits for the value that a host sends under a key.
#[op("tf_device.receive", format = "$key $src_host attr-dict `:` type($result)")]
pub struct ReceiveOp {
    key: Ident,
    src_host: Ident,
    result: OpResult,
}

/// Runs a function on a host. As in TensorFlow, analyses do not treat it as a call.
#[op(
    "tf_device.remote_run",
    format = "$host $callee `(` $arguments `)` attr-dict `:` functional-type($arguments, $results)"
)]
pub struct RemoteRunOp {
    host: Ident,
    callee: FlatSymbolRef,
    arguments: Vec<Operand>,
    results: Vec<OpResult>,
}
