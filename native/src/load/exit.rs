//! Functions that run when a module is dropped, or else when the process exits.
//!
//! The C library keeps a list of exit handlers, each with the handle of the shared library that
//! registered it. A module in memory takes part with a handle of its own, so that no handler
//! outlives its code.

use std::ffi::{c_int, c_void};

use cranelift_codegen::ir::{AbiParam, InstBuilder, types};

use crate::codegen::Codegen;
use crate::contents::{Contents, Reference};
use crate::emit::{Distance, Emitter, Kind, Scalar};
use crate::refusal::Attempt;
use crate::target::Target;

/// The symbol whose address is the module's handle.
pub(super) const HANDLE: &str = "__dso_handle";

/// Whether the C library runs the handlers of one handle on request.
pub(super) const HAS_HANDLES: bool = cfg!(all(target_os = "linux", target_env = "gnu"));

/// A function that glibc links statically into each program, where it adds the handle to a call.
#[derive(Clone, Copy)]
pub(super) struct Registrar {
    name: &'static str,
    callee: &'static str,
    parameters: usize,
    /// How many null pointers come between the parameters and the handle.
    nulls: usize,
}

const REGISTRARS: &[Registrar] = &[
    Registrar { name: "atexit", callee: "__cxa_atexit", parameters: 1, nulls: 1 },
    Registrar { name: "at_quick_exit", callee: "__cxa_at_quick_exit", parameters: 1, nulls: 0 },
    Registrar { name: "pthread_atfork", callee: "__register_atfork", parameters: 3, nulls: 0 },
];

impl Registrar {
    pub(super) fn named(name: &[u8]) -> Option<Self> {
        REGISTRARS.iter().copied().find(|known| HAS_HANDLES && known.name.as_bytes() == name)
    }

    pub(super) fn compile(self, target: &Target) -> Attempt<Contents> {
        let mut codegen = Codegen::new();
        let function = codegen.start(&*target.literal);
        function.signature.returns.push(AbiParam::new(types::I32));
        let mut e = Emitter::new(function);
        let parameter = |_| Scalar::pointer(e.add_function_parameter(AbiParam::new(types::I64)));
        let mut arguments = Vec::from_iter((0..self.parameters).map(parameter));
        arguments.extend((0..self.nulls).map(|_| e.zero(Kind::POINTER)));
        arguments.push(e.address_of(Reference::Library(HANDLE), Distance::Far));
        let status = e.call_library(self.callee, &arguments, Kind::Int(32));
        e.ins().return_(&[status.value()]);
        let references = e.finish();
        codegen.finish(&*target.literal, target.abi, &references)
    }
}

unsafe extern "C" {
    fn __cxa_atexit(handler: *const c_void, argument: *mut c_void, handle: usize) -> c_int;
    fn __cxa_finalize(handle: usize);
}

/// Has the C library run `handler` at [`finalize`], or else at exit. Returns whether it will.
///
/// # Safety
///
/// `handler` must be the address of a function that is sound to call until `handle` is finalized.
pub(super) unsafe fn register(handler: usize, handle: usize) -> bool {
    let handler = std::ptr::with_exposed_provenance(handler);
    // SAFETY: The library stores the three values, and the caller vouches for the handler.
    HAS_HANDLES && unsafe { __cxa_atexit(handler, std::ptr::null_mut(), handle) } == 0
}

/// Runs and forgets the handlers of `handle`, the latest first.
///
/// # Safety
///
/// They must be sound to call now. `handle` must not be zero, which stands for every handle.
pub(super) unsafe fn finalize(handle: usize) {
    if HAS_HANDLES {
        // SAFETY: The caller vouches for the handlers.
        unsafe { __cxa_finalize(handle) };
    }
}
