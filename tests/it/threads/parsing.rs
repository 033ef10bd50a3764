//! Parsing on several threads.

use std::collections::HashMap;
use std::num::NonZeroUsize;
use std::sync::LazyLock;

use regionir::dialects;
use regionir::prelude::*;

use super::Rendezvous;

static IN_PARSER: LazyLock<Rendezvous> = LazyLock::new(Rendezvous::default);

/// An op that can only be parsed if two threads take part.
#[op("probe.meet", custom_syntax)]
struct MeetOp;

impl MeetOp {
    fn parse(_: &mut OpParser<'_>, _: &mut OperationState) -> Result<()> {
        IN_PARSER.wait_for_second_thread();
        Ok(())
    }

    fn print(self, _: &mut OpPrinter<'_>) {}
}

/// `!probe.sized<"name", 4>`. One text must give each name one size.
#[derive(Clone, Debug, PartialEq, DialectType)]
#[dialect_type("probe.sized", custom_syntax)]
struct SizedType {
    name: Ident,
    size: i64,
}

impl SizedType {
    fn parse(p: &mut Parser<'_>) -> Result<Self> {
        p.expect("<")?;
        let name = p.string()?;
        p.expect(",")?;
        let size = p.integer()?;
        if *p.notes::<HashMap<Ident, i64>>().entry(name).or_insert(size) != size {
            return Err(p.error("this name has another size earlier"));
        }
        p.expect(">")?;
        Ok(Self { name, size })
    }

    fn print(&self, p: &mut Printer<'_>) {
        let name = self.name.as_bytes(p.context());
        p.text("<").string(name).text(", ").integer(self.size).text(">");
    }
}

/// The functions of a module with several chunks of text. Each of `extras` is the number of a
/// function, and text to put before it.
fn functions(extras: &[(usize, &str)]) -> String {
    // A long comment makes the text large, and keeps the test quick.
    let comment = "-".repeat(8000);
    let function = |number| {
        let extra = extras.iter().find(|extra| extra.0 == number).map_or("", |extra| extra.1);
        format!(
            "  {extra}
  func.func @f{number}(%x: i32 loc(#late)) -> i32 {{ // {comment}
    cf.br ^first
  ^second:
    %sum = arith.addi %early, %x : i32 loc(\"sum\")
    return %sum : i32
  ^first:
    %early = arith.muli %x, %x {{map = #map}} : i32 loc(#late)
    cf.br ^second
  }}
"
        )
    };
    (0..100).map(function).collect()
}

/// `body` between aliases, with and without a module around it.
fn files(body: &str) -> [String; 2] {
    let around = |text: &str| {
        format!("#map = affine_map<(d0) -> (d0)>\n{text}\n#late = loc(\"late.c\":7:1)")
    };
    [around(&format!("module {{\n{body}}}")), around(body)]
}

/// The module with its locations and the order of its uses, or else the errors.
fn outcome(text: &str, threads: usize) -> Result<String, String> {
    let probe = Dialect::new("probe").op::<MeetOp>().ty::<SizedType>();
    let ctx = Context::new(dialects::standard().with(probe));
    ctx.set_threads(NonZeroUsize::new(threads).unwrap());
    let mut ir = Ir::new(&ctx);
    let parsed = ir.parse_with_all_errors(text, &ParseOptions::default());
    ir.check_integrity().unwrap();
    let module = parsed.map_err(|errors| {
        assert_eq!(ir.op_count(), 0);
        Vec::from_iter(errors.iter().map(ToString::to_string)).join("\n")
    })?;

    let ops: HandleSet<Op> = module.walk(&ir).collect();
    assert_eq!(ops.len(), ir.op_count());
    let operands = ops.iter().flat_map(|op| op.operands(&ir));
    let uses = operands.flat_map(|value| value.uses(&ir));
    let uses = Vec::from_iter(uses.map(|used| (ops.index_of(used.op), used.index)));
    Ok(format!("{} {uses:?}", module.display_with(&ir, PrintOptions::default().with_debug_info())))
}

#[track_caller]
fn same_outcome(text: &str) -> Result<String, String> {
    let alone = outcome(text, 1);
    let together = outcome(text, 3);
    assert!(alone == together, "{:?} and {:?}", alone.err(), together.err());
    alone
}

#[test]
fn a_large_file_is_parsed_on_two_threads() {
    let [text, _] = files(&functions(&[]).replace("cf.br ^first", "probe.meet\n    cf.br ^first"));
    assert_eq!(outcome(&text, 2).unwrap().matches("probe.meet").count(), 100);
    assert_eq!(IN_PARSER.thread_count(), 2);
}

#[test]
fn threads_read_the_same() {
    let distinct = r#""t.op"() {id = distinct[7]<>} : () -> ()"#;
    let sized = r#""t.op"() {ty = !probe.sized<"a", 4>} : () -> ()"#;
    let definition = r#"%global = "t.make"() : () -> i32"#;
    let user = r#""t.nest"() ({ "t.use"(%global) : (i32) -> () }) : () -> ()"#;
    let cases: [&[_]; 5] = [
        &[],
        &[(10, distinct), (50, distinct), (90, distinct)],
        &[(10, sized), (90, sized)],
        &[(30, definition), (80, user)],
        &[(30, user), (80, definition)],
    ];
    for text in cases.into_iter().flat_map(|extras| files(&functions(extras))) {
        assert_eq!(same_outcome(&text).unwrap().matches("arith.muli").count(), 100);
    }
}

#[test]
fn the_layout_of_the_text_makes_no_difference() {
    let nested = "%c = arith.constant true\n  scf.if %c {\n  } else {\n  }\n  cf.br ^first";
    let misleading = functions(&[]).replace("cf.br ^first", nested);
    for text in files(&misleading) {
        same_outcome(&text).unwrap();
        same_outcome(&format!("\u{feff}{}", text.replace('\n', "\r\n"))).unwrap();
    }

    // An alias between the functions gives a meaning to the text of the later ones.
    let mention = r#""t.op"() {k = #t.k<#name>} : () -> ()"#;
    let [_, text] = files(&functions(&[(20, mention), (50, "#name = 1"), (80, mention)]));
    assert!(same_outcome(&text).unwrap().contains(" = 1"));
}

#[test]
fn threads_report_the_same_errors() {
    let small = r#""t.op"() {ty = !probe.sized<"a", 4>} : () -> ()"#;
    let large = r#""t.op"() {ty = !probe.sized<"a", 8>} : () -> ()"#;
    let invalid = r#"func.func @g() -> i1 { return loc("g.c":1:1) }"#;
    let cases: [(&[_], _); 8] = [
        (&[(60, "oops"), (90, "wrong")], "'oops' is unknown"),
        (&[(10, small), (90, large)], "another size"),
        (&[(70, invalid)], "the op comes from here"),
        (&[(70, "func.func private @h() loc(#nowhere)")], "undefined alias"),
        (&[(70, r#""t.use"(%y) : (i32) -> ()"#)], "undeclared value"),
        // The next function's argument is taken for the definition.
        (&[(70, r#""t.use"(%x) : (i32) -> ()"#)], "does not dominate"),
        (&[(70, "cf.br ^first")], "is not a block"),
        (&[(10, "%x = arith.constant true")], "redefinition"),
    ];
    for (extras, expected) in cases {
        for text in files(&functions(extras)) {
            let error = same_outcome(&text).unwrap_err();
            assert!(error.contains(expected), "{error}");
        }
    }
}
