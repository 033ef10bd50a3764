//! The general passes on generated programs in the llvm dialect.

use regionir_testkit::Generator;

use crate::setup::{check, context};

macro_rules! passes {
    ($generator:expr; $($name:ident: $passes:literal,)*) => {$(
        #[test]
        fn $name() {
            check($generator, $passes);
        }
    )*};
}

passes! {
    Generator::llvm(&context());
    canonicalize: "canonicalize",
    cse_and_hoist: "cse,loop-invariant-code-motion",
    inline: "inline,symbol-dce",
    sroa: "sroa",
    mem2reg: "mem2reg",
    memory_passes: "store-to-load-forwarding,dead-store-elimination",
    on_ssa_values: "sroa,mem2reg,sccp,loop-invariant-code-motion,cse,prune-dead-results,\
                    remove-dead-values,canonicalize{region-simplify=aggressive}",
    after_inlining: "inline,canonicalize,cse,sroa,mem2reg,loop-invariant-code-motion,\
                     store-to-load-forwarding,dead-store-elimination,sccp,symbol-dce",
}
