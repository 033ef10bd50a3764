//! What is written comes back the same.

use regionir::prelude::*;
use regionir_bytecode::{read, read_with, write};
use regionir_testkit::Generator;

use crate::support::*;

#[test]
fn every_builtin_kind_survives() {
    check_text_round_trip(&standard_context(), STANDARD);
}

#[test]
fn aliases_distinct_attributes_and_foreign_properties_survive() {
    check_text_round_trip(&standard_context(), NOTES);
}

#[test]
fn generated_programs_survive_with_any_order_of_uses() {
    let generator = Generator::new(&standard_context());
    let mut random = Random(1);
    let mut rotated_values = 0;
    for _ in 0..60 {
        let mut program = generator.generate(&random.bytes(600));
        check_round_trip(&program.ir, program.module);
        for value in values_in(&program.ir, program.module) {
            let mut uses: Vec<Use> = value.uses(&program.ir).collect();
            if uses.len() < 3 {
                continue;
            }
            // A rotation of three or more by one is not its own inverse. A short one in a long list
            // is stored as pairs.
            let len = if random.below(2) == 0 { 3 } else { uses.len() };
            uses[..len].rotate_left(1);
            program.ir.set_use_order(value, &uses);
            rotated_values += 1;
        }
        check_round_trip(&program.ir, program.module);
    }
    assert!(rotated_values > 50, "only {rotated_values} values have three uses");
}

#[test]
fn every_order_of_a_few_uses_survives() {
    let mut ir = Ir::new(&standard_context());
    // The first uses come before the definition, and the op uses its own result.
    let text = r#""t.use"(%x#1, %x#1, %x#0) : (i8, i8, i8) -> ()
        %x:2 = "t.define"(%x#1) ({ "t.use"(%x#1, %x#0) : (i8, i8) -> () }) : (i8) -> (i8, i8)
        "t.use"(%x#1, %x#1, %x#1, %x#1, %x#1, %x#1, %x#0) : (i8, i8, i8, i8, i8, i8, i8) -> ()"#;
    let module = ir.parse(text).unwrap();
    let mut random = Random(2);
    for _ in 0..100 {
        for value in values_in(&ir, *module) {
            let mut uses: Vec<Use> = value.uses(&ir).collect();
            uses.sort_by_key(|found| (std::cmp::Reverse(found.index), found.op.name(&ir).len()));
            let len = uses.len();
            for _ in 0..random.below(4) {
                uses.swap(random.below(len), random.below(len));
            }
            ir.set_use_order(value, &uses);
        }
        check_round_trip(&ir, module);
    }
}

#[test]
fn a_few_moved_uses_take_little_space() {
    let mut ir = Ir::new(&standard_context());
    let uses = r#""t.use"(%x) : (i8) -> () "#.repeat(100);
    let module = ir.parse(format!(r#"%x = "t.define"() : () -> i8 {uses}"#)).unwrap();
    let plain_len = check_round_trip(&ir, module).len();
    let value = values_in(&ir, *module)[0];
    let mut uses: Vec<Use> = value.uses(&ir).collect();
    uses[40..43].rotate_left(1);
    ir.set_use_order(value, &uses);
    assert_eq!(check_round_trip(&ir, module).len(), plain_len + 7);
}

#[test]
fn booleans_survive_as_splats_and_as_bits() {
    for len in [0, 1, 2, 8, 9, 1000] {
        let alternating: Vec<_> = (0..len).map(|index| (index % 3 == 0).to_string()).collect();
        let listed = if len == 0 { String::new() } else { format!("[{}]", alternating.join(",")) };
        for values in ["true", "false", &listed] {
            let text = format!(r#""t.op"() {{a = dense<{values}> : tensor<{len}xi1>}} : () -> ()"#);
            check_text_round_trip(&standard_context(), &text);
        }
    }
}

#[test]
fn a_resource_is_aligned_in_the_file() {
    for padding in 0..70 {
        let name = "x".repeat(padding);
        let text = format!(
            r#""t.op"() {{a = dense_resource<w> : tensor<4xi8>, b = #t.pad<{name}>}} : () -> ()
            {{-# dialect_resources: {{ builtin: {{ w: "0x40000000DEADBEEF" }} }} #-}}"#
        );
        let bytes = check_text_round_trip(&standard_context(), &text);
        assert_eq!(position_of(&bytes, b"\xDE\xAD\xBE\xEF") % 64, 0);
    }
}

#[test]
fn two_resources_with_one_key_stay_apart() {
    let mut ir = Ir::new(&standard_context());
    let [first, second] = ["01", "02"].map(|data| {
        ir.parse(format!(
            r#""t.op"() {{a = dense_resource<w> : tensor<1xi8>}} : () -> ()
            {{-# dialect_resources: {{ builtin: {{ w: "0x01000000{data}" }} }} #-}}"#
        ))
        .unwrap()
    });
    ir.move_op(second, InsertionPoint::End(first.body(&ir)));
    check_round_trip(&ir, first);
}

#[test]
fn unusual_names_locations_and_arrays_survive() {
    for text in [
        r#""undotted"() : () -> ()  "trailing."() : () -> ()  ".leading"() : () -> ()"#,
        r#""t.op"() : () -> () loc(fused<"why">["only"])"#,
        r#""t.op"() : () -> () loc(fused<"why">[])"#,
        r#""t.op"() {a = array<i0: 0, 0>, b = dense<7> : tensor<0xi8>} : () -> ()"#,
        r#""t.op"() {a = dense_resource<absent> : tensor<1xi8>} : () -> ()"#,
        r#""t.op"() {a = dense<[1, 2]> : !t.shaped<2>} : () -> ()"#,
        r#""t.op"() <{}> ({}, { ^empty: }) : () -> ()"#,
        r#""t.op"() <{same = 1}> {same = 2} : () -> ()  "vector.op"() <{same = 1}> {same = 2} : () -> ()"#,
        r#"%x = "arith.constant"() <{value = true, undeclared}> : () -> i1"#,
    ] {
        check_text_round_trip(&standard_context(), text);
    }
}

#[test]
fn an_array_may_have_more_items_than_the_file_has_bytes() {
    let text = format!(r#""t.op"() {{a = array<i0: 0{}>}} : () -> ()"#, ", 0".repeat(1000));
    assert!(check_text_round_trip(&standard_context(), &text).len() < 1000);
}

#[test]
fn numbers_of_every_length_survive() {
    let numbers: Vec<_> = (0..64).map(|bits| ((1_u64 << bits) - 1).to_string()).collect();
    let shape = numbers.join("x");
    let text =
        format!(r#"%x = "t.op"() {{a = [{}]}} : () -> tensor<{shape}xi8>"#, numbers.join(","));
    check_text_round_trip(&standard_context(), &text);
}

#[test]
fn an_op_may_have_many_operands() {
    let mut ir = Ir::new(&standard_context());
    let module = ir.parse(r#"%x = "t.define"() : () -> i8  "t.use"(%x) : (i8) -> ()"#).unwrap();
    let user = module.body(&ir).last_op(&ir).unwrap();
    ir.set_operands(user, &vec![user.operand_at(&ir, 0); 140_000]);
    check_round_trip(&ir, module);
}

#[test]
fn a_function_at_the_top_is_wrapped_in_a_module() {
    let mut ir = Ir::new(&standard_context());
    let module = ir.parse("func.func @f() { return }  func.func @g() { return }").unwrap();
    let function = module.body(&ir).first_op(&ir).unwrap();
    let bytes = write(&ir, function).unwrap();
    let copy = read(&mut ir, &bytes).unwrap();
    let ops: Vec<Op> = copy.body(&ir).ops(&ir).collect();
    assert!(ops.len() == 1 && ops[0].is_equivalent(&ir, &ir, function));
}

#[test]
fn what_the_format_cannot_hold_is_an_error() {
    let mut ir = Ir::new(&standard_context());
    let text =
        r#"%x = "t.define"() : () -> i8  "t.outer"() ({ "t.use"(%x) : (i8) -> () }) : () -> ()"#;
    let module = ir.parse(text).unwrap();
    let message = |op| write(&ir, op).unwrap_err().message().to_owned();
    assert!(message(module.body(&ir).first_op(&ir).unwrap()).contains("it has results"));
    assert!(message(module.body(&ir).last_op(&ir).unwrap()).contains("operand #0 is not in scope"));

    let text = r#""t.op"() {a = dense_resource<w> : tensor<1xi8>} : () -> ()
        {-# dialect_resources: { builtin: { w: "0x0000008001" } } #-}"#;
    let module = ir.parse(text).unwrap();
    assert!(write(&ir, module).unwrap_err().message().contains("alignment"));
}

#[test]
fn nesting_has_the_limit_of_text() {
    let wrap = |open: &str, inner: &str, close: &str, depth| {
        open.repeat(depth) + inner + &close.repeat(depth)
    };
    let in_attr = |value: String| format!(r#""t.op"() {{a = {value}}} : () -> ()"#);
    let texts = |depth| {
        [
            wrap(r#""t.op"() ({"#, "", "}) : () -> ()", depth),
            in_attr(wrap("[", "1", "]", depth)),
            in_attr(wrap("{a = ", "1", "}", depth)),
            format!(r#"%x = "t.op"() : () -> {}"#, wrap("tuple<", "i1", ">", depth)),
            format!(r#""t.op"() : () -> () loc({})"#, wrap(r#""name"("#, r#""f":1:1"#, ")", depth)),
        ]
    };
    let mut lenient = ParseOptions::default();
    lenient.max_nesting = 10_000;
    for depth in [1000, 1001, 5000] {
        for text in texts(depth) {
            let mut ir = Ir::new(&standard_context());
            let module = ir.parse_with(&text, &lenient).unwrap();
            let bytes = write(&ir, module).unwrap();
            assert_eq!(ir.parse(&text).is_ok(), depth == 1000);
            match read(&mut ir, &bytes) {
                Ok(_) => assert_eq!(depth, 1000),
                Err(error) => assert!(depth > 1000 && error.message().contains("limit of 1000")),
            }
            let copy = read_with(&mut ir, &bytes, &lenient).unwrap();
            assert!(module.is_equivalent(&ir, &ir, copy));
        }
    }
}

#[test]
fn shared_builtin_attributes_are_stored_once() {
    let mut ir = Ir::new(&standard_context());
    let module = ir.parse("").unwrap();
    let shared = (0..200).fold(ir.unit_attr(), |inner, _| ir.array_attr(&[inner, inner]));
    ir.set_attr(module, "t.shared", shared);
    let bytes = write(&ir, module).unwrap();
    assert!(bytes.len() < 2000);
    let copy = read(&mut ir, &bytes).unwrap();
    assert_eq!(copy.attr(&ir, "t.shared"), Some(shared));
}
