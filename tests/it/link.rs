//! Linking modules.

use expect_test::{Expect, expect};
use regionir::dialects;
use regionir::prelude::*;
use regionir::transforms::link::{self, Source};

use crate::support::{checked_text, parse, parse_in};

/// Where the sources of a link are.
#[derive(Clone, Copy)]
enum Origin {
    SameIr,
    OtherIr,
    OtherContext,
}

/// The text that linking all `texts` into the first gives, or the error.
fn link_from(origin: Origin, texts: &[&str]) -> String {
    let mut ir = Ir::new(&Context::new(dialects::standard()));
    let mut other = match origin {
        Origin::OtherContext => Ir::new(&ir.fresh()),
        _ => Ir::new(&ir),
    };
    let read = |ir: &mut Ir, index: usize| {
        ir.parse_with(texts[index], &ParseOptions::for_file(format!("m{index}"))).unwrap()
    };
    let destination = read(&mut ir, 0);
    let owner = if let Origin::SameIr = origin { &mut ir } else { &mut other };
    let modules: Vec<ModuleOp> = (1..texts.len()).map(|index| read(owner, index)).collect();
    let sources = modules.iter().map(|&module| match origin {
        Origin::SameIr => Source::Move(*module),
        _ => Source::Copy(&other, *module),
    });

    let before = ir.clone();
    let count_unknown = |text: &str| text.matches("\"t.").count();
    match link::modules(&mut ir, destination, sources) {
        Ok(()) => {
            assert_eq!(ir.op_count(), destination.walk(&ir).count(), "an op was left behind");
            let linked = checked_text(&ir, destination);
            assert_eq!(count_unknown(&linked), count_unknown(&texts.concat()), "an op was lost");
            linked
        }
        Err(error) => {
            ir.check_integrity().unwrap();
            assert_eq!(ir.revision(), before.revision());
            assert_eq!(ir.op_count(), before.op_count());
            assert!(destination.is_equivalent(&ir, &before, destination));
            format!("{error}\n")
        }
    }
}

#[track_caller]
fn check(texts: &[&str], expected: Expect) {
    let linked = link_from(Origin::SameIr, texts);
    expected.assert_eq(&linked);
    assert_eq!(link_from(Origin::OtherIr, texts), linked);
    assert_eq!(link_from(Origin::OtherContext, texts), linked);
}

#[test]
fn declarations_resolve_in_both_directions_and_merge() {
    check(
        &[
            "func.func private @b(i9)  func.func private @libc()
             func.func @a(%x: i9) { call @b(%x) : (i9) -> ()  return }",
            "func.func private @a(i9) attributes {t.ignored}  func.func nested @libc()
             func.func @b(%x: i9) { call @a(%x) : (i9) -> ()  return }",
        ],
        expect![[r#"
            module {
              func.func nested @libc()
              func.func @a(%arg0: i9) {
                call @b(%arg0) : (i9) -> ()
                return
              }
              func.func @b(%arg0: i9) {
                call @a(%arg0) : (i9) -> ()
                return
              }
            }
        "#]],
    );
}

#[test]
fn private_definitions_give_way() {
    check(
        &[
            r#"module attributes {t.entry = @public} {
                 func.func private @both() { call @public() : () -> ()  return }
                 func.func private @public() { call @declared() : () -> ()  return }
                 func.func private @declared() { return }
               }"#,
            r#"func.func private @both() { return }
               func.func private @both_2() { return }
               func.func private @declared(i1)
               func.func @public() { "t.unknown"() ({ "t.use"() {all = [@both, @declared]} : () -> () }) : () -> ()  return }"#,
        ],
        expect![[r#"
            module attributes {t.entry = @public_0} {
              func.func private @both() {
                call @public_0() : () -> ()
                return
              }
              func.func private @public_0() {
                call @declared_1() : () -> ()
                return
              }
              func.func private @declared_1() {
                return
              }
              func.func private @both_3() {
                return
              }
              func.func private @both_2() {
                return
              }
              func.func private @declared(i1)
              func.func @public() {
                "t.unknown"() ({
                  "t.use"() {all = [@both_3, @declared]} : () -> ()
                }) : () -> ()
                return
              }
            }
        "#]],
    );
}

#[test]
fn a_private_definition_captures_no_unresolved_reference() {
    check(
        &[
            r#"func.func private @f() { return }  "t.first"() {uses = [@f, @g]} : () -> ()"#,
            r#"func.func private @g() { return }  "t.second"() {uses = [@f, @g, @f_0]} : () -> ()"#,
        ],
        expect![[r#"
            module {
              func.func private @f_1() {
                return
              }
              "t.first"() {uses = [@f_1, @g]} : () -> ()
              func.func private @g_2() {
                return
              }
              "t.second"() {uses = [@f, @g_2, @f_0]} : () -> ()
            }
        "#]],
    );
}

#[test]
fn nested_modules_are_linked_unless_private() {
    check(
        &[
            r#"module @lib { func.func nested @f()  func.func private @own() { return } }
               module @hidden attributes {sym_visibility = "private"} { func.func @h() { return } }
               "t.first"() {uses = [@lib::@f, @hidden::@h]} : () -> ()"#,
            r#"module @lib { func.func @f() { call @own() : () -> ()  return }  func.func private @own() { return } }
               module @hidden attributes {sym_visibility = "private"} { func.func @h() { return } }
               "t.second"() {uses = [@lib::@f, @hidden::@h]} : () -> ()"#,
        ],
        expect![[r#"
            module {
              module @lib {
                func.func private @own() {
                  return
                }
                func.func @f() {
                  call @own_0() : () -> ()
                  return
                }
                func.func private @own_0() {
                  return
                }
              }
              module @hidden attributes {sym_visibility = "private"} {
                func.func @h() {
                  return
                }
              }
              "t.first"() {uses = [@lib::@f, @hidden::@h]} : () -> ()
              module @hidden_0 attributes {sym_visibility = "private"} {
                func.func @h() {
                  return
                }
              }
              "t.second"() {uses = [@lib::@f, @hidden_0::@h]} : () -> ()
            }
        "#]],
    );
}

#[test]
fn attributes_and_resources_are_united() {
    let module = |attrs: &str, name: &str, blob: &str, resources: &str| {
        format!(
            r#"module attributes {{{attrs}}} {{ "t.{name}"() {{a = dense_resource<w> : tensor<1xi8>}} : () -> () }}
               {{-# dialect_resources: {{builtin: {{w: "0x01000000{blob}"}}}}, external_resources: {{tool: {{{resources}}}}} #-}}"#
        )
    };
    let first = module("t.both = 1, t.first", "first", "01", "both: true");
    let second = module("t.both = 1, t.second", "second", "02", "both: true, second: false");
    check(
        &[&first, &second],
        expect![[r#"
            module attributes {t.both = 1 : i64, t.first, t.second} {
              "t.first"() {a = dense_resource<w> : tensor<1xi8>} : () -> ()
              "t.second"() {a = dense_resource<w_1> : tensor<1xi8>} : () -> ()
            }

            {-#
              dialect_resources: {
                builtin: {
                  w: "0x0100000001",
                  w_1: "0x0100000002"
                }
              },
              external_resources: {
                tool: {
                  both: true,
                  second: false
                }
              }
            #-}
        "#]],
    );
    check(
        &[&first, &module("t.both = 2", "second", "01", "")],
        expect![[r#"
        m1:1:1: error: 'builtin.module' op cannot be linked: its 't.both' is 2 : i64, but the other one's is 1 : i64
        m0:1:1: note: the other one is here
    "#]],
    );
    check(
        &[&first, &module("", "second", "01", "both: false")],
        expect![[r#"
        m1:1:1: error: 'builtin.module' op cannot be linked: the other one has a different resource 'both' for 'tool'
        m0:1:1: note: the other one is here
    "#]],
    );
}

#[test]
fn conflicts_point_at_both_symbols() {
    let defined = "func.func @f() { return }";
    check(
        &[defined, "func.func private @f()", defined],
        expect![[r#"
        m2:1:1: error: 'func.func' op @f cannot be linked: it is defined twice
        m0:1:1: note: the other one is here
    "#]],
    );
    check(
        &[defined, "func.func private @f(i1)"],
        expect![[r#"
        m1:1:1: error: 'func.func' op @f cannot be linked: it has the type '(i1) -> ()', but the other one has '() -> ()'
        m0:1:1: note: the other one is here
    "#]],
    );
    check(
        &["func.func private @f()", "func.func private @f(i1)"],
        expect![[r#"
        m1:1:1: error: 'func.func' op @f cannot be linked: it has the type '(i1) -> ()', but the other one has '() -> ()'
        m0:1:1: note: the other one is here
    "#]],
    );
    check(
        &["func.func private @f()", "module { module @f {} }"],
        expect![[r#"
            m0:1:1: error: 'func.func' op @f cannot be linked: the other one is a 'builtin.module'
            m1:1:10: note: the other one is here
        "#]],
    );
    check(
        &["func.func private @f()", "func.func private @f() attributes {t.pure}"],
        expect![[r#"
        m1:1:1: error: 'func.func' op @f cannot be linked: its declarations differ in 't.pure'
        m0:1:1: note: the other one is here
    "#]],
    );
    let nested = format!("module {{ module @lib {{ {defined} }} }}");
    check(
        &[&nested, &nested],
        expect![[r#"
        m1:1:24: error: 'func.func' op @f cannot be linked: it is defined twice
        m0:1:24: note: the other one is here
    "#]],
    );
}

#[test]
fn a_reference_that_cannot_be_renamed_is_an_error() {
    let private = "func.func private @f() { return }";
    let in_attr = format!(r#"{private} "t.use"() {{a = #t.ref<@f>}} : () -> ()"#);
    check(
        &[private, private, &in_attr],
        expect![[r#"
        m2:1:35: error: 't.use' op refers to @f where it cannot be renamed
    "#]],
    );
    let in_type = format!(r#"{private} %0 = "t.use"() : () -> !t.ref<@f>"#);
    check(
        &[private, &in_type],
        expect![[r#"
        m1:1:40: error: 't.use' op refers to @f where it cannot be renamed
    "#]],
    );
}

#[test]
fn many_modules_with_the_same_private_name() {
    const COUNT: usize = 2000;
    let (mut ir, program) = parse("");
    let read = |index| {
        let next = (index + 1) % COUNT;
        let text = format!(
            "func.func private @f{next}()
             func.func private @helper() attributes {{t.of = {index}}} {{ call @f{next}() : () -> ()  return }}
             func.func @f{index}() {{ call @helper() {{t.of = {index}}} : () -> ()  return }}"
        );
        Source::Move(*ir.parse(text).unwrap())
    };
    let sources: Vec<Source<'_>> = (0..COUNT).map(read).collect();
    link::modules(&mut ir, program, sources).unwrap();
    program.verify(&ir).unwrap();
    assert_eq!(program.body(&ir).ops(&ir).count(), 2 * COUNT);

    let mut tables = SymbolTables::new();
    for call in program.walk(&ir).filter(|op| op.name(&ir) == "func.call") {
        let callee = tables.resolve(&ir, call, call.attr(&ir, "callee").unwrap()).unwrap();
        assert_eq!(callee.attr(&ir, "t.of"), call.attr(&ir, "t.of"));
    }
}

#[test]
#[should_panic(expected = "a module cannot be linked with one that encloses it")]
fn a_module_within_the_destination_is_misuse() {
    let (mut ir, outer) = parse("module { module {} }");
    let inner = outer.body(&ir).first_op(&ir).unwrap();
    _ = link::module(&mut ir, outer, inner);
}

/// A symbol table that needs a terminator.
#[op("d.unit", symbol_table)]
struct UnitOp {
    body: Region,
}

#[test]
fn one_terminator_stays_at_the_end() {
    let unit = |op: &str, end: &str| {
        format!(r#""d.unit"() ({{ "t.{op}"() : () -> ()  "t.{end}"() : () -> () }}) : () -> ()"#)
    };
    let text = [unit("a", "end"), unit("b", "end"), unit("c", "other")].join("\n");
    let (mut ir, module) = parse_in(Dialect::new("d").op::<UnitOp>(), &text);
    let units: Vec<Op> = module.body(&ir).ops(&ir).collect();

    link::module(&mut ir, units[0], units[1]).unwrap();
    let error = link::module(&mut ir, units[0], units[2]).unwrap_err();
    assert!(error.message().ends_with("a different terminator"), "{error}");
    let names: Vec<_> = units[0].walk(&ir).map(|op| op.name(&ir)).collect();
    assert_eq!(names, ["d.unit", "t.a", "t.b", "t.end"]);
}

#[test]
fn a_list_of_symbols_that_many_functions_share_is_renamed_once() {
    const COUNT: usize = 3000;
    let names = Vec::from_iter((0..COUNT).map(|index| format!("@f{index}")));
    let define = |name| {
        format!(
            r#"func.func private {name}() {{ "t.use"() <{{all = #all, own = {name}}}> : () -> ()  return }}"#
        )
    };
    let functions = Vec::from_iter(names.iter().map(define)).join("\n");
    let (mut ir, program) = parse("func.func @f0() { return }");
    let library = ir.parse(format!("#all = [{}]\n{functions}", names.join(", "))).unwrap();
    link::module(&mut ir, program, library).unwrap();

    let first_items =
        program.walk(&ir).filter_map(|op| Some(op.attr(&ir, "all")?.as_array(&ir)?[0]));
    assert!(first_items.eq([ir.parse_attr("@f0_0").unwrap(); COUNT]));
}

#[test]
fn the_operands_of_a_module_are_not_dropped() {
    let (mut ir, module) = parse(
        r#"%x = "t.x"() : () -> i1
           "t.unit"() ({ "t.a"() : () -> () }) : () -> ()
           "t.unit"(%x) ({ "t.b"() : () -> () }) : (i1) -> ()"#,
    );
    let ops: Vec<Op> = module.body(&ir).ops(&ir).collect();
    let error = link::module(&mut ir, ops[1], ops[2]).unwrap_err();
    assert!(error.message().ends_with("has different operands"), "{error}");
}
