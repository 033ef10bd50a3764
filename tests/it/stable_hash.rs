//! The hash of an op that is the same in every context and process.

use std::collections::HashMap;

use expect_test::expect;
use regionir::prelude::*;
use regionir::{Locations, dialects};

use crate::contexts::{parse_everything, used_ir};
use crate::support::parse;

/// Users keep these hashes on disk, so the values must never change.
#[test]
fn the_hash_is_pinned() {
    let (ir, module) = parse_everything();
    let hash = |locations| module.stable_hash(&ir, locations).to_string();
    expect!["cccbbe40d867d9a15fb602d5c90beba0"].assert_eq(&hash(Locations::Ignore));
    expect!["d11afccaf12f582fe0effd8ff4367c53"].assert_eq(&hash(Locations::Include));
}

#[test]
fn handles_use_order_and_alias_names_do_not_count() {
    let text = r#"#a = 1 : i9
        %x = "t.x"() {a = #t.a<#a, distinct[3]<>>} : () -> i9
        "t.first"(%x) : (i9) -> ()
        "t.second"(%x) : (i9) -> ()"#;
    let (ir, module) = parse(text);
    let mut other = used_ir(dialects::standard());
    other.parse(text).unwrap();
    let same = other.parse(text.replace("#a", "#long").replace("[3]", "[0]")).unwrap();
    let first = same.body(&other).ops(&other).nth(1).unwrap();
    let copy = other.clone_op(first);
    other.move_op(copy, InsertionPoint::Before(first));
    other.erase_op(first);

    let hashes =
        |locations| [module.stable_hash(&ir, locations), same.stable_hash(&other, locations)];
    let [ours, theirs] = hashes(Locations::Ignore);
    assert_eq!(ours, theirs);
    other.set_loc(copy, other.unknown_loc());
    assert_eq!(same.stable_hash(&other, Locations::Ignore), ours);
    assert_ne!(
        same.stable_hash(&other, Locations::Include),
        module.stable_hash(&ir, Locations::Include)
    );
}

#[test]
fn each_difference_changes_the_hash() {
    let attrs = [
        "unit",
        "1 : i8",
        "1 : si8",
        "1 : ui8",
        "2 : i8",
        "1 : index",
        "0.0",
        "-0.0",
        "0.0 : f32",
        r#""a""#,
        r#""a" : i8"#,
        "@a",
        "@a::@b",
        "[]",
        "[[]]",
        "[[], []]",
        "[[[]]]",
        "{}",
        "{a}",
        "{b}",
        "array<i8>",
        "array<i16>",
        "array<i8: 1>",
        "dense<1> : tensor<1xi8>",
        "dense<1> : tensor<2xi8>",
        "dense<1> : vector<2xi8>",
        "dense<[1, 2]> : tensor<2xi8>",
        "(i8) -> ()",
        "() -> i8",
        "tuple<i8>",
        "tensor<*xi8>",
        "tensor<i8>",
        "tensor<?xi8>",
        "tensor<0xi8>",
        "vector<2xi8>",
        "vector<[2]xi8>",
        "memref<2xi8>",
        "memref<2xi8, 1>",
        "memref<2xi8, strided<[2]>>",
        "strided<[1]>",
        "strided<[1], offset: ?>",
        "affine_map<(d0) -> (d0)>",
        "affine_map<(d0)[s0] -> (d0)>",
        "affine_map<(d0)[s0] -> (s0)>",
        "affine_set<(d0) : (d0 == 0)>",
        "affine_set<(d0) : (d0 >= 0)>",
        "[distinct[0]<>, distinct[0]<>]",
        "[distinct[0]<>, distinct[1]<>]",
        "#t.a",
        "#t.b",
        "!t.a",
        "#t.a<@f>",
        "#t.a<@g>",
        "#t.a<#x>",
        "#t.a<#y>",
        "#arith.overflow<nsw>",
        "#arith.overflow<nuw>",
        r#"loc("a")"#,
        r#"loc("a":1:1)"#,
        r#"loc("a":1:2)"#,
    ];
    let structures = [
        r#""t.a"() <{a}> : () -> ()"#,
        r#""t.a"() ({}) : () -> ()"#,
        r#""t.a"() ({ ^a: }) : () -> ()"#,
        r#""t.a"() ({ ^a(%x: i8): }) : () -> ()"#,
        r#""t.a"() ({ "t.b"() : () -> () }, { ^a: }) : () -> ()"#,
        r#""t.a"() ({ ^a: }, { "t.b"() : () -> () }) : () -> ()"#,
        r#"%x:2 = "t.a"(%x#0, %x#1) : (i8, i8) -> (i8, i8)"#,
        r#"%x:2 = "t.a"(%x#1, %x#0) : (i8, i8) -> (i8, i8)"#,
        r#""t.a"() ({ "t.b"()[^a] : () -> ()  ^a: "t.b"()[^b] : () -> ()  ^b: "t.c"() : () -> () }) : () -> ()"#,
        r#""t.a"() ({ "t.b"()[^b] : () -> ()  ^a: "t.b"()[^a] : () -> ()  ^b: "t.c"() : () -> () }) : () -> ()"#,
    ];
    let with_attr = |attr: &str| format!(r#""t.a"() {{a = {attr}}} : () -> ()"#);
    let with_blob = |data| {
        let op = with_attr("dense_resource<b> : tensor<1xi8>");
        format!(r#"{op} {{-# dialect_resources: {{builtin: {{b: "0x01000000{data}"}}}} #-}}"#)
    };
    let with_resource = |data| {
        let op = with_attr("#t.weights<w>");
        format!(r#"{op} {{-# dialect_resources: {{t: {{w: "0x01000000{data}"}}}} #-}}"#)
    };
    let texts = attrs.map(with_attr).into_iter().chain(structures.map(String::from));
    let mut seen = HashMap::new();
    for text in texts.chain(["01", "02"].map(with_blob)).chain(["01", "02"].map(with_resource)) {
        let (ir, module) = parse(&text);
        let earlier = seen.insert(module.stable_hash(&ir, Locations::Ignore), text.clone());
        assert_eq!(earlier, None, "{text} has the same hash");
    }
}
