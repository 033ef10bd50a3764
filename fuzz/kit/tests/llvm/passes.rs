//! The general passes on generated programs in the llvm dialect.

use regionir_testkit::{Feature, Generator};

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

#[test]
fn programs_go_without_the_features_that_are_off() {
    // A loop increments its counter in this way.
    let increment = "overflow<nsw> : i32";
    for (feature, text) in [(Feature::Calls, "llvm.call"), (Feature::BackEdges, increment)] {
        let generator = Generator::llvm(&context()).without(Feature::Undefined);
        let has_text = |generator: &Generator| {
            (0..8).any(|seed| generator.generate_seeded(seed).to_string().contains(text))
        };
        assert!(has_text(&generator), "{text}");
        assert!(!has_text(&generator.without(feature)), "{text}");
    }
}
