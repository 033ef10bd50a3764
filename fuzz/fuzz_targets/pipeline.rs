#![no_main]

use regionir::{Context, dialects, transforms::pass};
use regionir_testkit::{Checker, Generator, fuzz};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let checker = Checker::new(Generator::new(&Context::new(dialects::standard())));
    let menu: Vec<&str> = include_str!("../pipeline.menu").lines().collect();
    fuzz::pipeline(&checker, &pass::builtin().with(dialects::passes()), &menu, bytes);
});
