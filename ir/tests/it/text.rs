//! Reading and writing text.

use expect_test::{Expect, expect};
use regionir_ir::*;

use crate::support::{find, new_ir, parse};

/// Uses each kind of syntax, and is written as it prints.
pub(crate) const EVERYTHING: &str = r#"!word = i16
#distinct = distinct[0]<"tag">
#loc = loc("lib.rs":3:1 to :9)
#map = affine_map<(d0, d1)[s0] -> (d0 * 2 - d1 + s0, (d0 + 1) floordiv 4, -(d1 mod 3))>
#set = affine_set<(d0) : (d0 - 1 >= 0, d0 mod 2 == 0)>
#loc1 = loc(fused<1 : i8>[#loc])
module @top attributes {t.version = 3 : ui8} {
  %0:2 = "t.types"() : () -> (vector<2x[4]xbf16>, (si7, index) -> (none, tuple<complex<f32>>))
  %1 = "t.shaped"(%2) <[1, 2.500000e+00]> : (!t.box<!word>) -> memref<?x4xf32, strided<[?, 1], offset: 2>, 3>
  %2 = "t.numbers"() <{big = -170141183460469231731687303715884105729 : i200, nan = 0x7FC00001 : f32}> {flag, no = false} : () -> !t.box<!word>
  "t.dense"() {a = dense<[[1, -2], [3, 4]]> : tensor<2x2xi8>, b = dense<(1.000000e+00,0.000000e+00)> : tensor<9xcomplex<f16>>} : () -> ()
  "t.more"() {a = array<i1: true, false>, b = sparse<[[0, 1], [2, 0]], ["x", "y"]> : tensor<3x2x!t.str>, c = dense_resource<w> : tensor<1xi8>} : () -> ()
  "t.refs"() {a = #map, b = #set, c = [#distinct, distinct[1]<>, #loc1], d = @top::@"a b", "e f" = "\FF\22\\" : i1, g = #t<"x" -> y> : i1} : () -> ()
  "t.blocks"(%0#1) ({
  ^bb0(%arg0: tensor<*xf8E4M3FN>):
    %3 = builtin.unrealized_conversion_cast %arg0 : tensor<*xf8E4M3FN> to tensor<0x?xi1, "enc">
    "t.br"(%3)[^bb2, ^bb1] : (tensor<0x?xi1, "enc">) -> ()
  ^bb1(%4: i1):  // 2 preds: ^bb0, ^bb1
    "t.br"(%4)[^bb1] : (i1) -> ()
  ^bb2:  // pred: ^bb0
    "t.end"() : () -> ()
  }, {
  }) : ((si7, index) -> (none, tuple<complex<f32>>)) -> ()
}

{-#
  dialect_resources: {
    builtin: {
      w: "0x0100000007"
    }
  },
  external_resources: {
    tool: {
      on: true,
      "a note": "kept"
    }
  }
#-}
"#;

fn reprint(text: impl AsRef<[u8]>, options: PrintOptions) -> String {
    let mut ir = new_ir();
    let module = ir.parse(text).unwrap();
    module.display_with(&ir, options).to_string()
}

#[track_caller]
fn check_errors(texts: &[&str], expected: Expect) {
    let first_line = |text: &&str| {
        let mut ir = new_ir();
        let error = ir.parse(text).unwrap_err().to_string();
        ir.check_integrity().unwrap();
        assert_eq!(ir.op_count(), 0);
        format!("{}\n", error.lines().next().unwrap())
    };
    expected.assert_eq(&texts.iter().map(first_line).collect::<String>());
}

#[test]
fn every_kind_of_syntax_prints_as_it_was_read() {
    let printed = reprint(EVERYTHING, PrintOptions::default());
    let sorted = |text: &str| {
        let mut lines: Vec<_> = text.lines().map(String::from).collect();
        lines.sort();
        lines
    };
    assert_eq!(sorted(&printed), sorted(EVERYTHING));
    let options = PrintOptions::GENERIC.with_debug_info();
    let generic = reprint(EVERYTHING, options);
    assert_eq!(reprint(&generic, options), generic);
    assert_eq!(reprint(&generic, PrintOptions::default()), printed);
}

/// The same text as editors save it.
fn variants(text: &str) -> [String; 4] {
    [
        format!("\u{FEFF}{text}"),
        text.replace('\n', "\r\n"),
        text.trim_end().into(),
        format!("\u{FEFF}{}", text.replace('\n', "\r\n")),
    ]
}

#[test]
fn files_as_people_save_them_read_like_clean_ones() {
    let text = format!(
        "\"t.é\"() {{a = #t.lines<1,\n2>}} : () -> () // für Zoë\n\"t.b\"()\t: () -> ()\n{EVERYTHING}"
    );
    let options = PrintOptions::default().with_debug_info();
    for variant in variants(&text) {
        assert_eq!(reprint(variant, options), reprint(&text, options));
    }
}

#[test]
fn errors_in_such_files_have_the_same_line_column_and_caret() {
    for (text, expected) in [
        (
            "\"t.a\"(%x) : (i1) -> ()\n",
            expect![[r#"
            <input>:1:7: error: use of undeclared value '%x'
            "t.a"(%x) : (i1) -> ()
                  ^"#]],
        ),
        (
            "// é\n\t\"t.a\"() {a = \"éé\", b = #x} : () -> ()\n",
            expect![[r#"
            <input>:2:27: error: '#x' is an undefined alias
            	"t.a"() {a = "éé", b = #x} : () -> ()
            	                       ^"#]],
        ),
        (
            "\"t.a\"() // no type\n\n\"t.b\"\n",
            expect![[r#"
            <input>:1:8: error: expected ':'
            "t.a"() // no type
                   ^"#]],
        ),
    ] {
        for variant in variants(text) {
            expected.assert_eq(&new_ir().parse(variant).unwrap_err().to_string());
        }
    }
}

#[test]
fn other_encodings_are_refused_by_name() {
    let utf16: Vec<u8> = "\u{FEFF}module {}".encode_utf16().flat_map(u16::to_le_bytes).collect();
    for (bytes, name) in
        [(&utf16[..], "UTF-16"), (&utf16[2..], "UTF-16"), (b"ML\xEFR\x0d", "bytecode")]
    {
        assert!(new_ir().parse(bytes).unwrap_err().message().contains(name));
    }
}

#[test]
fn bytes_that_are_not_utf8_survive() {
    let mut ir = new_ir();
    let module =
        ir.parse(b"\"t.\xFF\"() {a = \"\xFE\", b = #t.x<\"\xFD\">} : () -> () // \xFC").unwrap();
    let mut bytes = Vec::new();
    module.write(&ir, PrintOptions::default(), &mut bytes).unwrap();
    assert_eq!(
        bytes,
        b"module {\n  \"t.\\FF\"() {a = \"\\FE\", b = #t.x<\"\xFD\">} : () -> ()\n}\n"
    );
    assert!(module.display(&ir).to_string().contains(r#"#t.x<"\FD">"#));
}

#[test]
fn a_diagnostic_shows_no_control_characters() {
    let error = new_ir().parse("\"t.\\1B[2J\"(%x) : (i1) -> () \x1B[2J").unwrap_err().to_string();
    assert!(!error.contains('\x1B'), "{error:?}");
}

#[test]
fn syntax_errors_are_located_and_leave_nothing_behind() {
    check_errors(
        &[
            "%a = \"t.a\"() : () -> i1\n%a = \"t.a\"() : () -> i1",
            "\"t.a\"(%b) : (i1) -> ()\n%b = \"t.a\"() : () -> i2",
            "\"t.a\"() ({ \"t.b\"()[^x] : () -> () }) : () -> ()",
            "\"t.a\"() {a = 256 : i8} : () -> ()",
            "\"t.a\"() {a = 1 : f32} : () -> ()",
            "\"t.a\"() {a = dense<[[1], 2]> : tensor<2x1xi8>} : () -> ()",
            "\"t.a\"() {a = dense<[1]> : tensor<2xi8>} : () -> ()",
            "\"t.a\"() {a = affine_map<(i) -> (i * i)>} : () -> ()",
            "\"t.a\"() {a = #builtin.nothing} : () -> ()",
            "\"t.a\"() : () -> vector<0xi1>",
            "\"t.a\"() : () -> () loc(#never)",
            "\"t.a\"() {a = \"open",
            "t.custom 1",
        ],
        expect![[r#"
            <input>:2:1: error: redefinition of '%a'
            <input>:2:1: error: '%b' has type 'i2' here, but 'i1' earlier
            <input>:1:20: error: '^x' is not a block of this region
            <input>:1:14: error: this integer is out of range for its type
            <input>:1:14: error: a decimal integer is not valid for a float type: add a trailing dot
            <input>:1:27: error: the lists of these elements differ in length or depth
            <input>:1:20: error: the shape of these elements is not that of 'tensor<2xi8>'
            <input>:1:35: error: this is not affine: the right operand must be constant or symbolic
            <input>:1:14: error: '#builtin.nothing' is not declared by its dialect
            <input>:1:17: error: vector types must have positive constant sizes
            <input>:1:24: error: '#never' is an undefined alias
            <input>:1:19: error: expected '"' to end the string literal
            <input>:1:1: error: custom op 't.custom' is unknown: the context has no dialect 't', and an undeclared op must be in generic form
        "#]],
    );
}

#[test]
fn verifier_errors_point_into_the_text() {
    let in_blocks =
        |ops: &str| format!("\"t.a\"() ({{\n\"t.br\"()[^b] : () -> ()\n^b:\n{ops}\n}}) : () -> ()");
    check_errors(
        &[
            &in_blocks("\"t.use\"(%x) : (i1) -> () loc(unknown)\n%x = \"t.def\"() : () -> i1"),
            &in_blocks(
                "%x = \"t.def\"() ({ \"t.use\"(%x) : (i1) -> () loc(\"a.py\":1:1) }) : () -> i1",
            ),
            &in_blocks("%x = builtin.unrealized_conversion_cast to i1"),
            &in_blocks(""),
            "\"t.a\"() ({ ^a: \"t.br\"()[^a] : () -> () }) : () -> ()",
            "%x = \"t.a\"() : () -> i1\nmodule { \"t.use\"(%x) : (i1) -> () }",
            "module @a {}\nmodule @a {}",
            "\"builtin.module\"() <{sym_name = 1}> ({^a:}) : () -> ()",
            "\"builtin.nothing\"() : () -> ()",
        ],
        expect![[r#"
            <input>:4:1: error: 't.use' op operand #0 does not dominate this use
            <input>:4:19: error: 't.use' op operand #0 does not dominate this use
            <input>:4:6: error: 'builtin.unrealized_conversion_cast' op ends a block, but is not a terminator
            <input>:1:1: error: 't.a' op has an empty block, which needs at least a terminator
            <input>:1:1: error: 't.a' op has a region whose entry block has predecessors
            <input>:2:10: error: 't.use' op operand #0 is defined outside an enclosing op that is isolated from above
            <input>:2:1: error: 'builtin.module' op is a redefinition of the symbol 'a'
            <input>:1:1: error: 'builtin.module' op attribute 'sym_name' must be a string, but is 1 : i64
            <input>:1:1: error: 'builtin.nothing' op is not an op of the dialect 'builtin'
        "#]],
    );
}

#[test]
fn unregistered_dialects_can_be_refused() {
    let mut options = ParseOptions::for_file("a.mlir");
    (options.allow_unregistered_dialects, options.first_line) = (false, 10);
    for text in ["\n\"t.a\"() : () -> ()", "\n!a = !t.x"] {
        let error = new_ir().parse_with(text, &options).unwrap_err();
        assert!(
            error.to_string().starts_with("a.mlir:11:") && error.message().contains("unregistered"),
            "{error}"
        );
    }
}

#[test]
fn two_files_that_disagree_on_names_can_be_merged() {
    let file = |number: u8| {
        format!(
            "#n = {number} \"t.op\"() {{a = #t.x<#n, #map, distinct[0]<>, dense_resource<w>>, b = affine_map<() -> ()>}} : () -> ()
            {{-# dialect_resources: {{builtin: {{w: \"0x010000000{number}\"}}}} #-}}"
        )
    };
    let (mut ir, first) = parse(&file(1));
    let second = ir.parse(file(2)).unwrap();
    ir.merge_blocks(first.body(&ir), second.body(&ir), &[]);
    expect![[r##"
        #n = 1 : i64
        #_n = 2 : i64
        #map1 = affine_map<() -> ()>
        module {
          "t.op"() {a = #t.x<#n, #map, distinct[0]<>, dense_resource<w>>, b = #map1} : () -> ()
          "t.op"() {a = #t.x<#_n, #map, distinct[1]<>, dense_resource<w_1>>, b = #map1} : () -> ()
        }

        {-#
          dialect_resources: {
            builtin: {
              w: "0x0100000001",
              w_1: "0x0100000002"
            }
          }
        #-}
    "##]]
    .assert_eq(&first.display(&ir).to_string());
}

#[test]
fn locations_are_kept_and_compare_by_contents() {
    let (ir, module) =
        parse(&format!("\"t.a\"() : () -> ()\n{}\"t.b\"() : () -> ()", " ".repeat(200)));
    assert_eq!(find(&ir, module, "t.a").loc(&ir), ir.file_loc("<input>", 1, 1));
    assert_eq!(find(&ir, module, "t.b").loc(&ir), ir.file_loc("<input>", 2, 201));
    for (line, column) in [(0, 0), (63, 127), (64, 128), (u32::MAX, 5)] {
        assert_eq!(
            ir.file_loc("f", line, column).display(&ir).to_string(),
            format!("loc(\"f\":{line}:{column})")
        );
    }
    let text = "\"t.a\"() ({ ^a(%x: i1 loc(#arg)): }) : () -> () loc(#op)\n#arg = loc(\"x\")\n#op = loc(fused[#arg, unknown, fused[\"y\", #arg]])";
    expect![[r##"
        #loc1 = loc("x")
        module {
          "t.a"() ({
          ^bb0(%arg0: i1 loc("x")):
          }) : () -> () loc(#loc3)
        } loc(#loc)
        #loc = loc("<input>":0:0)
        #loc2 = loc("y")
        #loc3 = loc(fused[#loc1, #loc2])
    "##]]
    .assert_eq(&reprint(text, PrintOptions::default().with_debug_info()));
}

#[test]
fn booleans_in_hexadecimal_are_bits_or_bytes() {
    let ir = new_ir();
    let read = |hex: &str| ir.parse_attr(format!("dense<\"0x{hex}\"> : tensor<9xi1>")).unwrap();
    assert_eq!(
        read("0501"),
        ir.parse_attr("dense<[1, 0, 1, 0, 0, 0, 0, 0, 1]> : tensor<9xi1>").unwrap()
    );
    assert_eq!(read("0501"), read("010001000000000001"));
    assert_eq!([read("FF"), read("01")], [ir.parse_attr("dense<true> : tensor<9xi1>").unwrap(); 2]);
    let long = ir
        .dense_int_attr(
            ir.tensor_type(&[Some(104)], ir.bool_type()),
            (0..104).map(|index| index == 9),
        )
        .unwrap();
    assert_eq!(
        long.display(&ir).to_string(),
        format!("dense<\"0x0002{}\"> : tensor<104xi1>", "00".repeat(11))
    );
}

#[test]
fn a_string_of_type_none_is_a_plain_string() {
    let ir = new_ir();
    let value = ir.ident("a");
    let ty = Some(ir.ty(TypeKind::None));
    assert_eq!(ir.attr(AttrKind::String { value, ty }), ir.string_attr("a"));
    let plain = ir.parse_attr("#t.a").unwrap();
    let AttrKind::Opaque { value, .. } = plain.kind(&ir) else { panic!() };
    assert_eq!(ir.attr(AttrKind::Opaque { value, ty }), plain);
}

#[test]
fn opening_an_empty_fused_location_adds_no_unknown_part() {
    let ir = new_ir();
    let named = ir.name_loc("a", ir.unknown_loc());
    let metadata = Some(ir.unit_attr());
    let fused = ir.fused_loc(&[ir.fused_loc(&[], metadata), named], metadata);
    assert_eq!(fused.display(&ir).to_string(), r#"loc(fused<unit>["a"])"#);
}

#[test]
fn a_property_that_is_not_declared_stays_a_property() {
    let text =
        "\"builtin.module\"() <{stray = 1 : i8, sym_name = \"m\"}> ({\n^bb0:\n}) : () -> ()\n";
    assert_eq!(reprint(text, PrintOptions::default()), text);
}

#[test]
fn a_detached_branch_is_not_listed_as_a_predecessor() {
    let mut ir = new_ir();
    let text = r#""t.f"() ({ "t.br"()[^a] : () -> ()  ^a: "t.end"() : () -> () }) : () -> ()"#;
    let module = ir.parse(text).unwrap();
    let before = module.display(&ir).to_string();
    let copy = ir.clone_op(find(&ir, module, "t.br"));
    let elsewhere = ir.create_block(ir.unknown_loc(), &[]);
    ir.move_op(copy, InsertionPoint::End(elsewhere));
    assert_eq!(module.display(&ir).to_string(), before);
}

#[test]
fn a_declared_string_takes_no_type() {
    check_errors(
        &[r#""builtin.module"() <{sym_name = "m" : i32}> ({ ^bb0: }) : () -> ()"#],
        expect![[r#"
            <input>:1:1: error: 'builtin.module' op attribute 'sym_name' must be a string, but is "m" : i32
        "#]],
    );
}

#[test]
fn opaque_text_loses_every_carriage_return_before_a_line_break() {
    let text = reprint("\"t.a\"() {a = #t.b<x\ry\r\r\r\nz>} : () -> ()", PrintOptions::default());
    assert!(text.contains("#t.b<x\ry\nz>"), "{text:?}");
}

#[test]
fn unusual_attributes_are_read() {
    let ir = new_ir();
    for (text, printed) in [
        ("dense<7> : tensor<0xi8>", "dense<7> : tensor<0xi8>"),
        ("array<i0: 0, 0, 0>", "array<i0: 0, 0, 0>"),
        ("array<ui8: -1>", "array<ui8: 255>"),
        ("array<i8192: -1>", "array<i8192: -1>"),
        ("dense<[4, 9]> : !t.array<2xi32>", "dense<[4, 9]> : !t.array<2xi32>"),
        ("sparse<0, 1.5> : !t.array<2xf32>", "sparse<0, 1.5> : !t.array<2xf32>"),
        ("[\0 1,\0 2]", "[1, 2]"),
        ("tensor<2xi8, >", "tensor<2xi8>"),
        ("affine_map<(i, j) -> (i * (j - j))>", "affine_map<(d0, d1) -> (0)>"),
        ("affine_map<(i, j) -> ((j * 4 + 3) mod 2 * i)>", "affine_map<(d0, d1) -> (d0)>"),
        (
            "affine_map<(i)[s] -> (i mod ((i * 6) floordiv 2 + s - i * 3))>",
            "affine_map<(d0)[s0] -> (d0 mod s0)>",
        ),
    ] {
        assert_eq!(ir.parse_attr(text).unwrap().display(&ir).to_string(), printed);
    }
    let empty = ir.parse_attr("dense<7> : tensor<0xi8>").unwrap().as_elements(&ir).unwrap();
    assert!(empty.as_bytes().is_empty() && empty.ints().unwrap().next().is_none());
}

#[test]
fn near_misses_among_attributes_are_refused() {
    let ir = new_ir();
    for (text, problem) in [
        ("-0 : i8", "takes no minus"),
        ("dense<[1, -0]> : tensor<2xi8>", "takes no minus"),
        ("array<i1: true, 1>", "true or false"),
        ("loc(\"f\":-0:1)", "out of range"),
        ("\"form\x0Cfeed\"", "must be escaped"),
        ("dense<[4, 9> : !t.array<2xi32>", "expected"),
        ("affine_map<(i, j) -> (i * (j * 2 - j))>", "not affine"),
        ("affine_map<(i, j) -> (i * ((j * 3) mod 2))>", "not affine"),
    ] {
        let error = ir.parse_attr(text).expect_err(text);
        assert!(error.message().contains(problem), "{error}");
    }
}

#[test]
fn an_attribute_in_two_dictionaries_is_refused_however_many_there_are() {
    /// An op whose custom form is two dictionaries.
    #[regionir::op("t.twice", custom_syntax)]
    struct TwiceOp;

    impl TwiceOp {
        fn parse(p: &mut OpParser<'_>, state: &mut OperationState) -> Result<()> {
            p.attr_dict(state)?;
            p.attr_dict(state)
        }

        fn print(self, p: &mut OpPrinter<'_>) {
            p.attr_dict(self, &[]);
        }
    }

    let mut ir = Ir::new(&Context::new(Dialect::new("t").op::<TwiceOp>()));
    let entries: Vec<String> = (0..200).map(|index| format!("a{index} = 1")).collect();
    let first = entries.join(", ");
    assert!(ir.parse(format!("t.twice {{{first}}} {{b = 2}}")).is_ok());
    for name in ["a0", "a199"] {
        let error = ir.parse(format!("t.twice {{{first}}} {{b, {name} = 2}}")).unwrap_err();
        assert_eq!(error.message(), format!("the attribute '{name}' is given twice"));
    }
}

#[test]
fn an_elementwise_op_needs_one_shape_for_all_its_types() {
    /// Combines any number of operands.
    #[regionir::op("t.combine", elementwise)]
    struct CombineOp {
        inputs: Vec<regionir::Operand>,
        result: regionir::OpResult,
    }

    let is_valid = |inputs: [&str; 3], result: &str| {
        let mut ir = Ir::new(&Context::new(Dialect::new("t").op::<CombineOp>()));
        let inputs = inputs.join(", ");
        let text = format!(
            r#"%a, %b, %c = "u.make"() : () -> ({inputs})
               "t.combine"(%a, %b, %c) : ({inputs}) -> {result}"#
        );
        let outcome = ir.parse(text);
        assert!(outcome.as_ref().err().is_none_or(|error| error.message().contains("one shape")));
        outcome.is_ok()
    };
    assert!(is_valid(["tensor<*xi8>", "tensor<2x?xi8>", "tensor<?x3xi8>"], "tensor<2x3xi1>"));
    assert!(is_valid(["vector<2xi8>", "i8", "vector<2xf32>"], "vector<2xi1>"));
    // Each of these types is compatible with the first, but not with all the others.
    assert!(!is_valid(["tensor<?xi8>", "tensor<2xi8>", "tensor<?xi8>"], "tensor<3xi1>"));
    assert!(!is_valid(["tensor<*xi8>", "tensor<?xi8>", "tensor<?x?xi8>"], "tensor<*xi1>"));
    assert!(!is_valid(["vector<2xi8>", "i8", "vector<[2]xi8>"], "vector<2xi1>"));
    assert!(!is_valid(["vector<2xi8>", "i8", "tensor<2xi8>"], "vector<2xi1>"));
    assert!(!is_valid(["tensor<2xi8>", "i8", "vector<2xi8>"], "tensor<2xi1>"));
}

#[test]
fn a_wrong_type_has_a_note_where_the_other_type_comes_from() {
    let definition = r#"%x = "t.make"() : () -> i1"#;
    let narrow_use = r#""t.use"(%x) : (i1) -> ()"#;
    let wide_use = r#""t.use"(%x) : (i2) -> ()"#;
    let cases = [
        (definition, wide_use, "<input>:1:1: note: it is defined here"),
        (narrow_use, wide_use, "<input>:1:9: note: it is first used here"),
        (wide_use, definition, "<input>:1:9: note: it is first used here"),
    ];
    for (first, second, note) in cases {
        let error = new_ir().parse(format!("{first}\n{second}")).unwrap_err().to_string();
        assert!(error.starts_with("<input>:2:") && error.contains(note), "{error}");
    }
}
