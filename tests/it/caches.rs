//! The caches of the parser, the verifier and the printer change no result.
//!
//! They do not show in the output, so the `probe` dialect observes them through its hooks. That way
//! these tests fail if their inputs no longer reach the caches.

use std::cell::Cell;

use regionir::dialects;
use regionir::prelude::*;

thread_local! {
    static TAGS_PARSED: Cell<usize> = const { Cell::new(0) };
    static TAGS_DECODED: Cell<usize> = const { Cell::new(0) };
    static TAGS_PRINTED: Cell<usize> = const { Cell::new(0) };
}

/// The keyword `tag`, which counts the calls of its hooks. A cache hit calls none of them.
#[derive(Clone, Debug, PartialEq)]
struct Tag;

impl AttrValue for Tag {
    const DESCRIPTION: &'static str = "a tag";

    fn to_attr(&self, ctx: &Context) -> Attr {
        ctx.unit_attr()
    }

    fn from_attr(ctx: &Context, attr: Attr) -> Option<Self> {
        TAGS_DECODED.set(TAGS_DECODED.get() + 1);
        (attr == ctx.unit_attr()).then_some(Self)
    }

    fn parse(p: &mut Parser<'_>) -> Result<Self> {
        TAGS_PARSED.set(TAGS_PARSED.get() + 1);
        p.expect("tag")?;
        Ok(Self)
    }

    fn print(&self, p: &mut Printer<'_>) {
        TAGS_PRINTED.set(TAGS_PRINTED.get() + 1);
        p.text("tag");
    }
}

/// A binary op with a [`Tag`].
#[op("probe.sub", format = "$tag $lhs `,` $rhs attr-dict `:` type($lhs) `to` type($result)")]
struct SubOp {
    tag: Tag,
    lhs: Operand,
    #[ty(= I32)]
    rhs: Operand,
    result: OpResult,
}

/// An op whose hooks are written by hand. It is valid if its operand is an `i32`.
#[op("probe.hand", self_contained, custom_syntax, verify = Self::check)]
struct HandOp {
    input: Operand,
    result: OpResult,
}

impl HandOp {
    fn check(self, ir: &Ir) -> Result<()> {
        TAGS_DECODED.set(TAGS_DECODED.get() + 1);
        let is_valid = self.input(ir).ty(ir) == ir.int_type(32);
        if is_valid { Ok(()) } else { Err(self.error(ir, "needs an i32")) }
    }

    fn parse(p: &mut OpParser<'_>, state: &mut OperationState) -> Result<()> {
        Tag::parse(p)?;
        let input = p.operand()?;
        p.expect(":")?;
        let ty = p.ty()?;
        state.add_operands([p.resolve(input, ty)?]).add_results([ty]);
        Ok(())
    }

    fn print(self, p: &mut OpPrinter<'_>) {
        let ir = p.ir();
        Tag.print(p.text(" "));
        p.text(" ").value(self.input(ir)).text(" : ").ty(self.input(ir).ty(ir));
    }
}

/// A type that counts how often it is read.
#[derive(Clone, Debug, PartialEq, DialectType)]
#[dialect_type("probe.type")]
struct TagType {
    tag: Tag,
    name: Ident,
}

/// Puts a [`Tag`] into an op in generic form.
#[derive(Clone, Debug, PartialEq, DialectAttr)]
#[dialect_attr("probe.attr")]
struct TagAttr {
    tag: Tag,
}

fn new_context() -> Context {
    let probe =
        Dialect::new("probe").op::<HandOp>().op::<SubOp>().attr::<TagAttr>().ty::<TagType>();
    Context::new(dialects::standard().with(probe))
}

/// The printed module, or the error if `text` is invalid.
fn outcome(text: &str) -> String {
    let mut ir = Ir::new(&new_context());
    match ir.parse(text) {
        Ok(module) => module.display(&ir).to_string(),
        Err(error) => error.to_string(),
    }
}

/// Parses `text` without verifying it. Returns its generic form, or the error's message.
fn parse_unverified(text: &str) -> Result<String, String> {
    let mut ir = Ir::new(&new_context());
    let mut options = ParseOptions::default();
    options.verify = false;
    let module = ir.parse_with(text, &options).map_err(|error| error.message().to_owned())?;
    Ok(module.display_with(&ir, PrintOptions::GENERIC.with_debug_info()).to_string())
}

/// Checks that `body` parses the same with and without the line cache. Returns the number of tags
/// that the cache saved the parser from reading, or the error's message.
#[track_caller]
fn cache_hits(body: &str) -> Result<usize, String> {
    // A line's key includes the start of the next line, so the last op starts with `%` like most.
    let text = format!(
        "%a:2, %b = \"t.make\"() : () -> (i32, i32, i32)\n{body}\n%end = \"t.end\"() : () -> i1"
    );
    // A comment after an op keeps the op out of the cache.
    let commented: String = text.lines().map(|line| format!("{line} // uncached\n")).collect();

    let tag_count = text.matches("tag").count();
    TAGS_PARSED.set(0);
    let uncached = parse_unverified(&commented);
    assert_eq!(TAGS_PARSED.take(), tag_count, "a commented line came from the cache");

    let cached = parse_unverified(&text);
    assert_eq!(cached, uncached);
    cached.map(|_| tag_count - TAGS_PARSED.get())
}

/// [`cache_hits`] for two ops with one result each.
#[track_caller]
fn hits_of_pair(first: &str, second: &str) -> Result<usize, String> {
    cache_hits(&format!("%x = {first}\n%y = {second}"))
}

/// [`cache_hits`] for two `probe.sub`s with these operands.
#[track_caller]
fn hits_of_operands(first: &str, second: &str) -> Result<usize, String> {
    let sub = |operands| format!("probe.sub tag {operands} : i32 to i64");
    hits_of_pair(&sub(first), &sub(second))
}

#[track_caller]
fn assert_fails(outcome: Result<usize, String>, expected: &str) {
    let message = outcome.unwrap_err();
    assert!(message.contains(expected), "{message}");
}

#[test]
fn a_repeated_line_comes_from_the_cache_with_its_own_operands() {
    assert_eq!(hits_of_operands("%a, %b", "%b, %a"), Ok(1));
    assert_eq!(hits_of_operands("%a#0, %b", "%a#1, %b"), Ok(1));

    let generic =
        |operand| format!("\"t.op\"({operand}) <{{p}}> {{q = #probe.attr<tag>}} : (i32) -> i32");
    assert_eq!(hits_of_pair(&generic("%a"), &generic("%b")), Ok(1));

    // Keys leave out locations only once the first line has shown that the text has some.
    let located = |name| format!("%{name} = probe.sub tag %a, %b : i32 to i64 loc(\"{name}\")\n");
    assert_eq!(cache_hits(&["x", "y", "z"].map(located).concat()), Ok(1));
}

#[test]
fn a_repeated_line_with_unusual_names_is_parsed_in_full() {
    let sub = |operands| format!("probe.sub tag {operands} : i32 to i64");
    let forward_use = format!("{}\n%later = arith.constant 1 : i32", sub("%a, %later"));
    assert_eq!(hits_of_pair(&sub("%a, %b"), &forward_use), Ok(0));
    assert_eq!(hits_of_operands("%a #1, %b", "%a #1, %b"), Ok(0));

    let with_string =
        |string| format!("\"t.op\"(%a) {{s = \"{string}\", q = #probe.attr<tag>}} : (i32) -> i32");
    assert_eq!(hits_of_pair(&with_string("%a"), &with_string("%b")), Ok(0));
}

#[test]
fn a_repeated_line_with_a_wrong_operand_is_an_error() {
    assert_fails(hits_of_operands("%a#1, %b", "%a#2, %b"), "'%a#2' names a result that does not");
    assert_fails(hits_of_operands("%a #1, %b", "%b #1, %b"), "'%b#1' names a result that does not");
    assert_fails(hits_of_operands("%a #0, %b", "%a#1 #0, %b"), "expected ','");
    assert_fails(hits_of_operands("%a, %b", "%x, %b"), "'%x' has type 'i32' here, but 'i64'");
}

#[test]
fn a_repeated_line_can_mean_something_else_in_another_context() {
    // The op continues on the next line.
    cache_hits("scf.yield\n\"t.op\"() : () -> ()\nscf.yield\n%a : i32\nscf.yield\n{k}\n\"t.op\"() : () -> ()").unwrap();
    cache_hits("%x = arith.constant 1\n%y = arith.constant 1\n: i32").unwrap();

    // The default dialect differs.
    let returns = "func.func @f() {\nreturn\n}\nmodule {\nreturn\n}";
    assert_fails(cache_hits(returns), "custom op 'return' is unknown");

    // An alias is defined in between.
    let mention =
        "\"t.op\"() {k = #t.k<#name>, q = #probe.attr<tag>} : () -> ()\n\"t.next\"() : () -> ()";
    assert_eq!(cache_hits(&format!("{mention}\n{mention}")), Ok(1));
    assert_eq!(cache_hits(&format!("{mention}\n#name = 1\n{mention}")), Ok(0));
}

#[test]
fn repeated_ops_are_verified_and_printed_from_the_cache() {
    const OPS: usize = 100;
    let sub = |index| format!("  %{} = probe.sub tag %{index}, %0 : i32 to i32\n", index + 1);
    let subs: String = (1..=OPS).map(sub).collect();
    let text =
        format!("module {{\n%0 = \"t.a\"() : () -> i32\n%1 = \"t.b\"() : () -> i32\n{subs}}}");
    let mut ir = Ir::new(&new_context());
    let mut options = ParseOptions::default();
    options.verify = false;
    let module = ir.parse_with(text, &options).unwrap();

    // Each cache only starts after a few misses.
    TAGS_DECODED.set(0);
    module.verify(&ir).unwrap();
    assert!((1..OPS / 10).contains(&TAGS_DECODED.take()));
    module.verify(&ir).unwrap();
    assert_eq!(TAGS_DECODED.get(), 0, "the context has forgotten the signature");

    TAGS_PRINTED.set(0);
    let printed = module.display(&ir).to_string();
    assert!((1..OPS / 10).contains(&TAGS_PRINTED.get()));
    assert!(printed.contains(&subs), "{printed}");
}

#[test]
fn a_repeated_branch_is_written_and_checked_as_any_other() {
    let block = |k: usize| {
        let yes = k + 1;
        let no = if k.is_multiple_of(3) { k + 1 } else { 21 };
        format!("^bb{k}(%x{k}: i1):\ncf.cond_br %c, ^bb{yes}(%x{k} : i1), ^bb{no}(%d : i1)\n")
    };
    let text = format!(
        "func.func @f(%c: i1, %d: i1) {{\ncf.br ^bb1(%c : i1)\n{}^bb21(%x: i1):\nreturn\n}}",
        (1..21).map(block).collect::<String>()
    );
    let labels = |text: &str| -> Vec<String> {
        let branches = text.lines().filter(|line| line.contains("cf.cond_br"));
        branches
            .flat_map(|line| line.split(['^', '(']).skip(1).step_by(2))
            .map(Into::into)
            .collect()
    };
    assert_eq!(labels(&outcome(&text)), labels(&text));
    let wrong = text
        .replace("^bb20(%x19 : i1)", "^bb22(%x19 : i1)")
        .replace("return", "return\n^bb22:\nreturn");
    assert!(outcome(&wrong).contains("passes 1 value where 0 should be"));
}

#[test]
fn a_repeated_op_keeps_a_property_that_it_does_not_declare() {
    let line = |k| format!("%x{k} = \"arith.constant\"() <{{stray, value = true}}> : () -> i1\n");
    let text = outcome(&(0..20).map(line).collect::<String>());
    assert_eq!(text.matches(r#" = "arith.constant"() <{stray, value = true}>"#).count(), 20);
}

#[test]
fn the_hooks_of_a_self_contained_op_are_skipped_when_it_repeats() {
    const OPS: usize = 100;
    let line = |index| format!("  %{} = probe.hand tag %{index} : i32\n", index + 1);
    let lines: String = (0..OPS).map(line).collect();
    let text = format!("%0 = \"t.a\"() : () -> i32\n{lines}");
    for counter in [&TAGS_PARSED, &TAGS_DECODED, &TAGS_PRINTED] {
        counter.set(0);
    }
    assert!(outcome(&text).contains(&lines));
    for counter in [&TAGS_PARSED, &TAGS_DECODED, &TAGS_PRINTED] {
        assert!((1..OPS / 10).contains(&counter.get()));
    }
}

#[test]
fn an_invalid_op_is_invalid_each_time_that_a_context_meets_it() {
    let mut ir = Ir::new(&new_context());
    for _ in 0..20 {
        let error = ir.parse("%0 = \"t.a\"() : () -> i8  %1 = probe.hand tag %0 : i8").unwrap_err();
        assert_eq!(error.message(), "'probe.hand' op needs an i32");
    }
}

#[test]
fn a_repeated_type_comes_from_the_cache() {
    let ty = |last: char| format!("!probe.type<tag, \"{}{last}\">", "x".repeat(100));
    // They differ only after the part that is their key.
    let types = ['a', 'a', 'a', 'b', 'b', 'a'].map(ty).join(", ");
    let text = format!("tuple<{types}, !t.a, !t.ab, !t.a<1>, !t.a>");
    let ctx = new_context();
    TAGS_PARSED.set(0);
    assert_eq!(ctx.parse_type(&text).unwrap().display(&ctx).to_string(), text);
    assert_eq!(TAGS_PARSED.get(), 3);
}
