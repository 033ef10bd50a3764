//! Running a module as the program of this process.

use std::ffi::{OsString, c_char};
use std::fmt;
use std::path::{Path, PathBuf};

use regionir::prelude::*;

use crate::compiler::Compiler;
use crate::executable::Executable;
use crate::signature::NativeType;
use crate::signature::sealed::Passed;

/// A module, and how to run it as a whole program. This is what `regionir-run` does.
///
/// ```
/// use regionir::prelude::*;
/// use regionir_native::{Launch, Returned};
///
/// let mut ir = Ir::new(&Context::new(regionir_llvm::dialect()));
/// let module = ir.parse(
///     "llvm.func @main(%count: i32, %arguments: !llvm.ptr) -> i32 { llvm.return %count : i32 }",
/// )?;
/// let mut launch = Launch::new(&ir, module);
/// launch.arguments = vec!["count".into(), "one".into(), "two".into()];
/// // SAFETY: The program only returns a number.
/// assert_eq!(unsafe { launch.run()? }, Returned::I32(3));
/// # Ok::<(), Diagnostic>(())
/// ```
#[derive(Debug)]
#[non_exhaustive]
pub struct Launch<'ir> {
    ir: &'ir Ir,
    module: ModuleOp,
    /// What compiles the module.
    pub compiler: Compiler,
    /// The shared libraries to load, in the order in which they are searched. A bare file name is
    /// looked for in the current folder, and then where the system keeps its libraries.
    pub libraries: Vec<PathBuf>,
    /// The function to run, `main` by default. It takes nothing, or the first two or all three of
    /// C's `argc`, `argv` and `envp`.
    pub entry: String,
    /// The type that the entry must return. By default it can be any [`ResultType`].
    pub result: Option<ResultType>,
    /// C's `argv`, which starts with the name of the program.
    pub arguments: Vec<OsString>,
}

/// What the entry of a [`Launch`] can return.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ResultType {
    /// Nothing.
    Void,
    /// An `i32`.
    I32,
    /// An `i64`.
    I64,
    /// An `f32`.
    F32,
    /// An `f64`.
    F64,
}

/// What the entry of a [`Launch`] returned. It displays as `mlir-runner` prints it.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Returned {
    /// Nothing.
    Void,
    /// An `i32`.
    I32(i32),
    /// An `i64`.
    I64(i64),
    /// An `f32`.
    F32(f32),
    /// An `f64`.
    F64(f64),
}

impl<'ir> Launch<'ir> {
    /// A launch of `main`, with the default compiler, no libraries and no arguments.
    pub fn new(ir: &'ir Ir, module: ModuleOp) -> Self {
        Self {
            ir,
            module,
            compiler: Compiler::new(),
            libraries: Vec::new(),
            entry: "main".into(),
            result: None,
            arguments: Vec::new(),
        }
    }

    /// Loads the libraries, compiles the module, calls the entry, and flushes C's streams.
    ///
    /// As in a C program, the code and the arguments are never freed, the destructors and exit
    /// handlers run when the process exits, and writing to a closed pipe ends the process.
    ///
    /// # Errors
    ///
    /// None of the module's code has run after an error.
    ///
    /// - If a library cannot be loaded, or the module cannot be [compiled](Compiler::compile).
    /// - If the entry is missing or has another type.
    ///
    /// # Safety
    ///
    /// The program and the libraries must have no undefined behaviour.
    pub unsafe fn run(mut self) -> Result<Returned> {
        for library in &self.libraries {
            let local = Path::new(".").join(library);
            let library = if local.is_file() { &local } else { library };
            // SAFETY: The caller vouches for the libraries.
            self.compiler = unsafe { self.compiler.with_library(library)? };
        }
        let executable = self.compiler.compile(self.ir, self.module)?;
        let executable: &Executable = Box::leak(Box::new(executable));
        let (_, prototype) = executable.find_function(self.entry.as_bytes())?;
        let result = self.result.unwrap_or(match prototype.result {
            Passed::Void => ResultType::Void,
            Passed::Int { width: 64, .. } => ResultType::I64,
            Passed::F32 => ResultType::F32,
            Passed::F64 => ResultType::F64,
            _ => ResultType::I32,
        });
        // SAFETY: The caller vouches for the program.
        let returned = unsafe {
            match result {
                ResultType::Void => self.call(executable).map(|()| Returned::Void),
                ResultType::I32 => self.call(executable).map(Returned::I32),
                ResultType::I64 => self.call(executable).map(Returned::I64),
                ResultType::F32 => self.call(executable).map(Returned::F32),
                ResultType::F64 => self.call(executable).map(Returned::F64),
            }
        };
        // SAFETY: A null pointer stands for all streams.
        unsafe { libc::fflush(std::ptr::null_mut()) };
        returned.map_err(|error| self.at_entry(error))
    }

    /// # Safety
    ///
    /// The program must have no undefined behaviour.
    unsafe fn call<R: NativeType>(&self, executable: &Executable) -> Result<R> {
        type Strings = *mut *mut c_char;
        let name = &self.entry;
        let count = self.arguments.len() as i32;
        let arguments = || c_strings(self.arguments.iter().cloned());
        let variables = std::env::vars_os();
        let variables = variables.map(|(name, value)| [name, value].join("=".as_ref()));
        // SAFETY: The caller vouches for the program, which gets the arguments that C promises.
        unsafe {
            // Rust's runtime ignores the signal, and a C program does not expect that.
            #[cfg(unix)]
            libc::signal(libc::SIGPIPE, libc::SIG_DFL);
            Ok(match executable.find_function(name.as_bytes())?.1.parameters.len() {
                0 => executable.function::<fn() -> R>(name)?.call(),
                3 => {
                    let entry = executable.function::<fn(i32, Strings, Strings) -> R>(name)?;
                    entry.call(count, arguments(), c_strings(variables))
                }
                _ => executable.function::<fn(i32, Strings) -> R>(name)?.call(count, arguments()),
            })
        }
    }

    fn at_entry(&self, error: Diagnostic) -> Diagnostic {
        match SymbolTable::new(self.ir, self.module).lookup(self.ir, &self.entry) {
            Some(entry) => error.at(self.ir, entry.loc(self.ir)),
            None => error,
        }
    }
}

/// A list of C strings that ends in a null pointer. It is never freed.
fn c_strings(strings: impl Iterator<Item = OsString>) -> *mut *mut c_char {
    let c_string = |string: OsString| {
        let mut bytes = string.into_encoded_bytes();
        bytes.push(0);
        bytes.leak().as_mut_ptr().cast()
    };
    Vec::from_iter(strings.map(c_string).chain([std::ptr::null_mut()])).leak().as_mut_ptr()
}

impl fmt::Display for Returned {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let float = match *self {
            Self::Void => return Ok(()),
            Self::I32(value) => return write!(f, "{value}"),
            Self::I64(value) => return write!(f, "{value}"),
            Self::F32(value) => f64::from(value),
            Self::F64(value) => value,
        };
        // C's `%e` gives the exponent a sign and at least two digits.
        let text = format!("{float:.6e}");
        match text
            .split_once('e')
            .and_then(|(digits, power)| Some((digits, power.parse::<i32>().ok()?)))
        {
            Some((digits, power)) => write!(f, "{digits}e{power:+03}"),
            None if float.is_nan() => f.write_str("nan"),
            None => f.write_str(&text.to_uppercase()),
        }
    }
}
