#![no_main]

use regionir::{Context, dialects, transforms::pass};
use regionir_testkit::{Checker, Generator, fuzz};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Some((first, bytes)) = bytes.split_first() else { return };
    let mut generator = Generator::new(&Context::new(dialects::standard()));
    let mut menu: Vec<&str> = include_str!("../pipeline.menu").lines().collect();
    // Outlining refuses a region whose stack allocation might escape, so a case has one or the other.
    if first % 4 == 0 {
        generator = generator.weight("memref.alloca", 0);
    } else {
        menu.retain(|pass| !pass.starts_with("outline-regions"));
    }
    let checker = Checker::new(generator);
    fuzz::pipeline(&checker, &pass::builtin().with(dialects::passes()), &menu, bytes);
});
