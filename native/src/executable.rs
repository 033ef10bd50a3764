//! A module in memory, and calling its functions.

use std::collections::HashMap;
use std::fmt;
use std::marker::PhantomData;

use regionir::prelude::*;
use regionir_llvm::FuncOp;

use crate::load::Loaded;
use crate::program::{Body, Program};
use crate::signature::sealed::Prototype;
use crate::signature::{NativeType, Signature, for_each_arity};
use crate::symbols::Class;

/// A compiled module in this process's memory. It does not depend on the `Ir` that it came from.
///
/// Making one runs none of its code. Its constructors run before the first [call](Function). If
/// they have run, dropping it runs its destructors. Dropping it also runs the handlers that it gave
/// to `atexit`, and then frees its code and data.
#[doc(alias = "ExecutionEngine", alias = "JIT")]
pub struct Executable {
    exports: HashMap<Vec<u8>, Export>,
    loaded: Loaded,
}

struct Export {
    address: usize,
    /// `None` for data.
    prototype: Option<Prototype>,
}

/// A function of an [`Executable`], whose type was checked against `S`.
///
/// It borrows the executable, so it cannot outlive its code:
///
/// ```compile_fail,E0505
/// # fn run(executable: regionir_native::Executable) -> regionir::Result<()> {
/// let answer = executable.function::<fn() -> i64>("answer")?;
/// drop(executable);
/// unsafe { answer.call() };
/// # Ok(())
/// # }
/// ```
///
/// # Safety
///
/// Compiled code can do anything that C can, so `call` is `unsafe`. Its caller promises that:
///
/// - the function has no undefined behaviour on these arguments, and returns a valid value of the
///   Rust type. The same goes for the module's constructors, destructors and exit handlers;
/// - the host's functions and data that the code uses are valid;
/// - nothing uses the module's code or data after the executable is dropped. A thread that the code
///   starts, or a signal handler that it installs, could.
pub struct Function<'executable, S> {
    loaded: &'executable Loaded,
    address: usize,
    signature: PhantomData<S>,
}

impl Executable {
    pub(crate) fn new(ir: &Ir, program: &Program, loaded: Loaded) -> Self {
        let symbols = &program.symbols.list;
        let mut exports = HashMap::new();
        for (id, symbol) in symbols.iter().enumerate() {
            let definition = match program.bodies[id] {
                Body::Alias(target, 0) => symbols[target].op,
                _ => symbol.op,
            };
            if symbol.is_declared && symbol.is_defined && symbol.class != Class::ThreadLocal {
                let prototype = definition.cast::<FuncOp>(ir).map(|op| Prototype::of(ir, op));
                let export = Export { address: loaded.addresses[id], prototype };
                exports.insert(symbol.name.clone(), export);
            }
        }
        Self { exports, loaded }
    }

    /// Looks up a function that the module defines. `S` is its signature, such as
    /// `fn(i64, *const u8) -> f64`. [`NativeType`] lists the types that it can have.
    ///
    /// # Errors
    ///
    /// If the module defines no function of this name, or the function's type differs from `S`.
    #[doc(alias = "lookup")]
    pub fn function<S: Signature>(&self, name: impl AsRef<[u8]>) -> Result<Function<'_, S>> {
        let (address, actual) = self.find_function(name.as_ref())?;
        let wanted = S::prototype();
        if !actual.matches(&wanted) {
            let name = String::from_utf8_lossy(name.as_ref());
            let problem = format_args!("'@{name}' has the type {actual}, not {wanted}");
            return Err(Diagnostic::new(problem));
        }
        Ok(Function { loaded: &self.loaded, address, signature: PhantomData })
    }

    pub(crate) fn find_function(&self, name: &[u8]) -> Result<(usize, &Prototype)> {
        if let Some(Export { address, prototype: Some(prototype) }) = self.exports.get(name) {
            return Ok((*address, prototype));
        }
        let functions = self.exports.iter().filter(|(_, export)| export.prototype.is_some());
        let mut names = Vec::from_iter(functions.flat_map(|(name, _)| str::from_utf8(name)));
        names.sort_unstable();
        let name = String::from_utf8_lossy(name);
        let error = Diagnostic::new(format_args!("the module defines no function '@{name}'"));
        Err(error.suggesting(&name, names))
    }

    /// The address of a global or a function that the module defines, which is valid until `self` is
    /// dropped. A thread-local global has none.
    ///
    /// Use it for data, and for a function that no [`Signature`] describes, such as a variadic one.
    /// Call [`initialize`](Self::initialize) before calling such a function.
    pub fn address(&self, name: impl AsRef<[u8]>) -> Option<*mut u8> {
        let export = self.exports.get(name.as_ref())?;
        Some(std::ptr::with_exposed_provenance_mut(export.address))
    }

    /// Runs the module's constructors, if they have not run. A call of a [`Function`] does so too.
    ///
    /// Other calls wait until the constructors have finished. So a host function that a constructor
    /// calls must not call a `Function` of this executable.
    ///
    /// # Safety
    ///
    /// The same as for [calling a function](Function#safety).
    pub unsafe fn initialize(&self) {
        // SAFETY: The caller vouches for the module's code.
        unsafe { self.loaded.initialize() }
    }
}

macro_rules! calls {
    ($($name:ident $ty:ident)*) => {
        impl<$($ty: NativeType,)* R: NativeType> Function<'_, fn($($ty),*) -> R> {
            /// Calls the function, after the module's constructors if they have not run.
            ///
            /// # Safety
            ///
            /// See [`Function`](Function#safety).
            #[allow(clippy::too_many_arguments)]
            pub unsafe fn call(&self, $($name: $ty),*) -> R {
                let pointer: *const () = std::ptr::with_exposed_provenance(self.address);
                // SAFETY: The function has this type, as `Executable::function` has checked, and its
                // code is mapped while `loaded` is borrowed. The caller vouches for what it does.
                unsafe {
                    self.loaded.initialize();
                    std::mem::transmute::<*const (), extern "C" fn($($ty),*) -> R>(pointer)($($name),*)
                }
            }
        }
    };
}

for_each_arity!(calls);

impl<S> Clone for Function<'_, S> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<S> Copy for Function<'_, S> {}

impl<S> fmt::Debug for Function<'_, S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Function").finish_non_exhaustive()
    }
}

impl fmt::Debug for Executable {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Executable").field("symbols", &self.exports.len()).finish_non_exhaustive()
    }
}
