//! The options of compilation, and its two entry points.

use std::ffi::OsStr;
use std::num::NonZeroUsize;

use regionir::prelude::*;

use crate::executable::Executable;
use crate::load::{Host, load};
use crate::program::Program;
use crate::signature::HostFunction;
use crate::target::{Features, Placement, Target};
use crate::workers::{Effort, build};
use crate::{object_file, prepare};

/// Compiles `module` into memory, with the default [`Compiler`].
///
/// # Errors
///
/// As for [`Compiler::compile`].
pub fn compile(ir: &Ir, module: ModuleOp) -> Result<Executable> {
    Compiler::new().compile(ir, module)
}

/// Compiles modules to machine code for this machine. It holds the options, and what the host
/// supplies to the code. One compiler serves any number of modules.
///
/// ```
/// use regionir::prelude::*;
/// use regionir_native::Compiler;
///
/// extern "C" fn triple(x: i64) -> i64 {
///     3 * x
/// }
///
/// let mut ir = Ir::new(&Context::new(regionir_llvm::dialect()));
/// let module = ir.parse(
///     "llvm.func @triple(i64) -> i64
///      llvm.func @nine_times(%x: i64) -> i64 {
///        %0 = llvm.call @triple(%x) : (i64) -> i64
///        %1 = llvm.call @triple(%0) : (i64) -> i64
///        llvm.return %1 : i64
///      }",
/// )?;
/// let compiler = Compiler::new().with_function("triple", triple as extern "C" fn(i64) -> i64);
/// let executable = compiler.compile(&ir, module)?;
/// let nine_times = executable.function::<fn(i64) -> i64>("nine_times")?;
/// // SAFETY: The code only computes with integers.
/// assert_eq!(unsafe { nine_times.call(5) }, 45);
/// # Ok::<(), Diagnostic>(())
/// ```
#[derive(Clone, Debug)]
pub struct Compiler {
    host: Host,
    effort: Effort,
    verifies: bool,
    object_features: Features,
}

impl Default for Compiler {
    fn default() -> Self {
        Self::new()
    }
}

impl Compiler {
    /// A compiler that verifies, optimizes, and uses all cores for a large module.
    pub fn new() -> Self {
        Self {
            host: Host::default(),
            effort: Effort { optimizes: true, threads: None },
            verifies: true,
            object_features: Features::Baseline,
        }
    }

    /// Supplies the function that modules declare as `name`. Its signature is checked against each
    /// declaration that is used. It comes before the shared libraries and the process.
    ///
    /// A parameter of type `i8` or `i16` needs `llvm.signext` in the declaration.
    #[doc(alias = "registerSymbols")]
    #[must_use]
    pub fn with_function<F: HostFunction>(mut self, name: impl AsRef<[u8]>, function: F) -> Self {
        self.host.supply(name.as_ref(), function.address(), Some(F::prototype()));
        self
    }

    /// Supplies the address of the global that modules declare as `name`. The address can also be
    /// that of a function that no [`HostFunction`] describes. Nothing checks its type.
    #[must_use]
    pub fn with_data<T>(mut self, name: impl AsRef<[u8]>, address: *const T) -> Self {
        self.host.supply(name.as_ref(), address.expose_provenance(), None);
        self
    }

    /// Loads a shared library, in which symbols are then looked up before the process. It stays
    /// loaded while this compiler or one of its executables lives.
    ///
    /// # Errors
    ///
    /// If the system cannot load the library.
    ///
    /// # Safety
    ///
    /// Loading and unloading run the library's initializers and finalizers, which must be sound.
    pub unsafe fn with_library(mut self, path: impl AsRef<OsStr>) -> Result<Self> {
        // SAFETY: The caller vouches for the library.
        unsafe { self.host.open_library(path.as_ref())? };
        Ok(self)
    }

    /// Uses at most `count` threads. The code is the same for any count.
    #[must_use]
    pub fn with_threads(mut self, count: NonZeroUsize) -> Self {
        self.effort.threads = Some(count);
        self
    }

    /// Lets object files use every instruction of this processor, as code in memory always does.
    /// By default they run on any processor of the architecture.
    #[must_use]
    pub fn with_host_features(mut self) -> Self {
        self.object_features = Features::Host;
        self
    }

    /// Translates each op as it stands.
    #[must_use]
    pub fn without_optimization(mut self) -> Self {
        self.effort.optimizes = false;
        self
    }

    /// Skips verification, for modules that are known to verify. An invalid module can then panic.
    #[must_use]
    pub fn without_verification(mut self) -> Self {
        self.verifies = false;
        self
    }

    /// Compiles `module` into memory, and runs none of its code. It first lowers a copy of the
    /// module to the llvm dialect, which the context must have.
    ///
    /// # Errors
    ///
    /// Each error has the location of the op at fault.
    ///
    /// - If the module does not verify, or cannot be lowered.
    /// - If it needs something that Cranelift lacks, such as `f80` or inline assembly.
    /// - If it uses a symbol that cannot be found.
    /// - If it declares a function of the host with another type.
    pub fn compile(&self, ir: &Ir, module: ModuleOp) -> Result<Executable> {
        let target = Target::host(Placement::Memory, Features::Host)?;
        self.compile_for(&target, ir, module)
    }

    fn compile_for(&self, target: &Target, ir: &Ir, module: ModuleOp) -> Result<Executable> {
        self.build(ir, module, target, |ir, module, mut program| {
            let loaded = load(ir, module, target, &self.host, &mut program)?;
            Ok(Executable::new(ir, &program, loaded))
        })
    }

    /// Compiles `module` to the bytes of a position-independent ELF object file, for `cc` to link.
    /// The linker resolves its imports, so what the host supplies plays no part.
    ///
    /// # Errors
    ///
    /// - If the module does not verify, or cannot be lowered.
    /// - If it needs something that Cranelift lacks, such as `f80` or inline assembly.
    /// - If this machine is not an x86-64 one with ELF files.
    pub fn object_file(&self, ir: &Ir, module: ModuleOp) -> Result<Vec<u8>> {
        let target = Target::host(Placement::Object, self.object_features)?;
        self.build(ir, module, &target, |ir, module, program| {
            object_file::write(ir, module, target.abi, &program)
        })
    }

    /// Gives `finish` the compiled program, and the module in the llvm dialect that it came from.
    fn build<T>(
        &self,
        ir: &Ir,
        module: ModuleOp,
        target: &Target,
        finish: impl FnOnce(&Ir, ModuleOp, Program) -> Result<T>,
    ) -> Result<T> {
        if self.verifies {
            module.verify(ir)?;
        }
        let lower_and_build = || {
            let lowered = prepare::lower(ir, module, |ir, op| {
                if self.effort.optimizes {
                    prepare::lift_before_lowering(ir, op);
                }
            })?;
            let (ir, module) = lowered.as_ref().map_or((ir, module), |(ir, module)| (ir, *module));
            finish(ir, module, build(ir, module, target, self.effort)?)
        };
        lower_and_build().map_err(|error| without_op(&error))
    }
}

/// A copy of `error` that names no op, since that op can lie in a copy of the module.
fn without_op(error: &Diagnostic) -> Diagnostic {
    let mut copy = Diagnostic::new(error.message());
    if let Some((file, line, column)) = error.position() {
        copy = copy.at_position(file, line, column);
    }
    error.notes().iter().map(without_op).fold(copy, Diagnostic::with_note)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::abi::Portable;

    /// Compiles as for a target that has no ABI of its own here.
    fn compile_portably(text: &str) -> Result<Executable> {
        let mut ir = Ir::new(&Context::new(regionir_llvm::dialect()));
        let module = ir.parse(text)?;
        let target = Target { abi: &Portable, ..Target::host(Placement::Memory, Features::Host)? };
        Compiler::new().compile_for(&target, &ir, module)
    }

    #[test]
    fn the_portable_abi_calls_and_addresses_symbols() -> Result<()> {
        let executable = compile_portably(
            "llvm.mlir.global @table(dense<[1.0, 2.0, 3.0]> : tensor<3xf64>) : !llvm.array<3 x f64>
             llvm.func @all() -> !llvm.array<3 x f64> {
               %0 = llvm.mlir.addressof @table : !llvm.ptr
               %1 = llvm.load %0 : !llvm.ptr -> !llvm.array<3 x f64>
               llvm.return %1 : !llvm.array<3 x f64>
             }
             llvm.func @cube(%x: f64) -> f64 {
               %0 = llvm.call @all() : () -> !llvm.array<3 x f64>
               %1 = llvm.extractvalue %0[2] : !llvm.array<3 x f64>
               %2 = llvm.intr.pow(%x, %1) : (f64, f64) -> f64
               llvm.return %2 : f64
             }",
        )?;
        let cube = executable.function::<fn(f64) -> f64>("cube")?;
        // SAFETY: The function only reads its own global.
        assert_eq!(unsafe { cube.call(2.0) }, 8.0);
        Ok(())
    }

    #[test]
    fn the_portable_abi_refuses_variadic_functions() {
        let error = compile_portably("llvm.func @f(...) { llvm.return }").unwrap_err();
        assert!(error.message().contains("variadic functions on this target"), "{error}");
    }
}
