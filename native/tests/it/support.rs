//! What the tests share.

use regionir::dialects;
use regionir::prelude::*;
use regionir_native::{Compiler, Executable};

pub(crate) fn context() -> Context {
    Context::new(dialects::standard().with(regionir_llvm::dialect()))
}

#[track_caller]
pub(crate) fn parse(text: &str) -> (Ir, ModuleOp) {
    let mut ir = Ir::new(&context());
    let module = ir.parse(text).unwrap_or_else(|error| panic!("{error}"));
    (ir, module)
}

#[track_caller]
pub(crate) fn compile_with(compiler: &Compiler, text: &str) -> Executable {
    let (ir, module) = parse(text);
    compiler.compile(&ir, module).unwrap_or_else(|error| panic!("{error}"))
}

#[track_caller]
pub(crate) fn compile(text: &str) -> Executable {
    compile_with(&Compiler::new(), text)
}

/// The error of compiling `text`.
#[track_caller]
pub(crate) fn error_with(compiler: &Compiler, text: &str) -> String {
    let (ir, module) = parse(text);
    compiler.compile(&ir, module).expect_err("it must not compile").to_string()
}

/// Calls a function of an executable: `call!(executable, "name"(1, 2) -> i64)`.
macro_rules! call {
    ($executable:expr, $name:tt($($argument:expr),*) -> $result:ty) => {{
        let function = $executable.function::<fn($(call!(@any $argument)),*) -> $result>($name);
        let function = function.unwrap_or_else(|error| panic!("{error}"));
        // SAFETY: The tests' programs have no undefined behaviour.
        unsafe { function.call($($argument),*) }
    }};
    (@any $argument:expr) => { _ };
}
pub(crate) use call;

/// A seeded stream of numbers, many of which lie at the edges of a word.
pub(crate) struct Numbers(pub(crate) u64);

impl Numbers {
    pub(crate) fn bits(&mut self) -> u64 {
        self.0 ^= self.0 << 13;
        self.0 ^= self.0 >> 7;
        self.0 ^= self.0 << 17;
        self.0
    }

    pub(crate) fn below(&mut self, limit: usize) -> usize {
        (self.bits() >> 8) as usize % limit
    }

    pub(crate) fn word(&mut self) -> u64 {
        [0, u64::MAX, 1 << self.below(64), self.bits(), self.bits()][self.below(5)]
    }

    pub(crate) fn wide(&mut self) -> u128 {
        u128::from(self.word()) << 64 | u128::from(self.word())
    }
}
