//! Hostile text costs bounded time and memory, and never the stack.

use proptest::collection::vec;
use proptest::prelude::*;
use regionir_ir::*;

use crate::support::{new_ir, on_small_stack, parse, seeded};

fn with_attr(attr: &str) -> String {
    format!("\"t.op\"() {{a = {attr}}} : () -> ()")
}

/// One text for each thing that can nest.
fn nests(depth: usize) -> Vec<String> {
    let nest = |open: &str, leaf: &str, close: &str| {
        [&open.repeat(depth), leaf, &close.repeat(depth)].concat()
    };
    let chain = |first: &str, link: &dyn Fn(usize) -> String| {
        let links: String =
            (1..=depth).map(|level| format!("#a{level} = {}\n", link(level - 1))).collect();
        format!("#a0 = {first}\n{links}{}", with_attr(&format!("#a{depth}")))
    };
    vec![
        nest("\"t.op\"() ({\n", "", "}) : () -> ()\n"),
        format!("module {{ {} }}", nest("module {", "", "}")),
        with_attr(&nest("tuple<", "i1", ">")),
        with_attr(&nest("(", "i1", ") -> i1")),
        with_attr(&nest("[", "1", "]")),
        with_attr(&nest("{a = ", "1", "}")),
        with_attr(&format!("loc({})", nest("\"n\"(", "\"f\":1:1", ")"))),
        with_attr(&format!("loc({})", nest("callsite(unknown at ", "unknown", ")"))),
        with_attr(&format!("affine_map<(i) -> ({})>", nest("(", "i", " mod 2)"))),
        with_attr(&format!("affine_map<(i) -> ({})>", nest("-", "i", ""))),
        with_attr(&format!("dense<{}> : tensor<{}i1>", nest("[", "1", "]"), "1x".repeat(depth))),
        chain("1", &|below| format!("[#a{below}]")),
        chain("1", &|below| format!("#t.wrap<#a{below}>")),
    ]
}

#[test]
fn a_thousand_levels_read_print_and_read_back() {
    on_small_stack(|| {
        for text in nests(1000) {
            let (mut ir, module) = parse(&text);
            let reread = ir.parse(module.display(&ir).to_string()).unwrap();
            assert!(module.is_equivalent(&ir, &ir, reread), "{}", &text[..60]);
        }
    });
}

#[test]
fn deeper_nesting_is_a_located_error_unless_the_limit_is_raised() {
    on_small_stack(|| {
        for text in nests(1001).into_iter().chain(nests(50_000)) {
            let error = new_ir().parse(&text).unwrap_err();
            assert!(error.message().contains("nesting") && error.position().is_some(), "{error}");
            assert!(error.to_string().len() < 500);
        }
        let mut options = ParseOptions::default();
        options.max_nesting = 5000;
        for text in nests(5000) {
            new_ir().parse_with(&text, &options).unwrap();
        }
    });
}

#[test]
fn aliases_that_double_stay_shared_when_printed() {
    for (sigil, first, double) in [
        ('#', "\"x\"", "[@, @]"),
        ('#', "1", "{a = @, b = @}"),
        ('!', "i1", "tuple<@, @>"),
        ('!', "i1", "(@) -> (@)"),
        ('#', "loc(\"x\")", "loc(callsite(@ at @))"),
        ('#', "1", "#t.pair<@, @>"),
    ] {
        let link = |level| {
            format!(
                "{sigil}a{} = {}\n",
                level + 1,
                double.replace('@', &format!("{sigil}a{level}"))
            )
        };
        let links: String = (0..200).map(link).collect();
        let (mut ir, module) =
            parse(&format!("{sigil}a0 = {first}\n{links}{}", with_attr(&format!("{sigil}a200"))));
        let text = module.display(&ir).to_string();
        assert!(text.len() < 50_000, "{double}: {}", text.len());
        let reread = ir.parse(&text).unwrap();
        assert!(module.is_equivalent(&ir, &ir, reread));
        let attr = module.body(&ir).first_op(&ir).unwrap().attr(&ir, "a").unwrap();
        assert!(attr.display(&ir).to_string().len() < 50_000);
    }
}

#[test]
fn a_long_string_that_is_used_often_is_printed_once() {
    let uses = with_attr("#s").repeat(500);
    let (ir, module) = parse(&format!("#s = \"{}\"\n{uses}", "x".repeat(100_000)));
    assert!(module.display(&ir).to_string().len() < 200_000);
}

#[test]
fn sizes_in_the_text_allocate_nothing() {
    let error = |text: &str| new_ir().parse(text).unwrap_err().message().to_owned();
    assert_eq!(
        error("%0:4000000000 = \"t.op\"() : () -> i1"),
        "the op has 1 results, but 4000000000 are named"
    );
    assert_eq!(
        error("\"t.op\"(%0#4000000000) : (i1) -> ()"),
        "use of undeclared value '%0#4000000000'"
    );
    assert!(
        error(&with_attr(&format!("dense<[{}2]> : tensor<99xi16777215>", "1, ".repeat(98))))
            .contains("must be one hexadecimal string")
    );
    assert!(
        error(&with_attr("dense<1> : tensor<9999999999x9999999999xi1>"))
            .contains("over 2^64 elements")
    );
    assert!(
        error(&with_attr(&format!("{} : i16777215", "9".repeat(30_000))))
            .contains("must be hexadecimal")
    );
    for attr in [
        "dense<7> : tensor<1000000x1000000xi64>",
        "-1 : i16777215",
        "sparse<0, 1> : tensor<99999999999xi8>",
    ] {
        let (ir, module) = parse(&with_attr(attr));
        assert!(module.display(&ir).to_string().contains(attr));
    }
}

#[test]
fn very_long_literals_and_sums_read_back() {
    let sum = format!("affine_map<(i, j) -> ({}i)>", "i + j + ".repeat(20_000));
    on_small_stack(move || {
        for attr in [
            format!("0x{} : i16777215", "F".repeat(200_000)),
            format!("0.{}", "3".repeat(200_000)),
            sum,
        ] {
            let (mut ir, module) = parse(&with_attr(&attr));
            let reread = ir.parse(module.display(&ir).to_string()).unwrap();
            assert!(module.is_equivalent(&ir, &ir, reread));
        }
    });
}

proptest! {
    #![proptest_config(seeded(3000))]

    #[test]
    fn damaged_text_is_read_or_refused_cleanly(cuts in vec((any::<u16>(), 0..12usize, any::<u16>(), 0..12usize), 1..4)) {
        let sample = crate::text::EVERYTHING.as_bytes();
        let mut text = sample.to_vec();
        for (at, removed, from, added) in cuts {
            let at = usize::from(at) % (text.len() - 12);
            let from = usize::from(from) % (sample.len() - 12);
            text.splice(at..at + removed, sample[from..from + added].iter().copied());
        }
        let mut ir = new_ir();
        match ir.parse(&text) {
            Ok(module) => {
                let printed = module.display(&ir).to_string();
                let reread = ir.parse(&printed).unwrap();
                prop_assert_eq!(reread.display(&ir).to_string(), printed);
            }
            Err(error) => prop_assert!(error.position().is_some() && ir.op_count() == 0, "{error}"),
        }
        ir.check_integrity().unwrap();
    }
}

#[test]
fn flattening_fused_locations_has_a_limit() {
    let parts = Vec::from_iter((0..1 << 13).map(|line| format!("\"a.c\":{line}"))).join(", ");
    let nested = |depth: usize| {
        let loc = format!("{}fused[{parts}]{}", "fused[".repeat(depth), "]".repeat(depth));
        format!("\"t.op\"() : () -> () loc({loc})")
    };
    let (ir, module) = parse(&nested(3));
    let loc = module.body(&ir).first_op(&ir).unwrap().loc(&ir);
    assert!(matches!(loc.kind(&ir), LocKind::Fused { parts, .. } if parts.len() == 1 << 13));

    let references = ["#large"; 513].join(", ");
    let aliased = format!("#large = loc(fused[{parts}])\n#many = loc(fused[{references}])");
    for text in [nested(513), aliased] {
        let error = new_ir().parse(text).unwrap_err();
        assert!(error.message().ends_with("copies more than 4194304 parts"), "{error}");
    }
}
