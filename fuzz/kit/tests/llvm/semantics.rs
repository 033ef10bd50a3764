//! What the ops of the llvm dialect compute, by the rules of LLVM's Language Reference.

use regionir::transforms::pass;
use regionir_testkit::{Checker, Generator, Halt, Interpreter, Program};

use crate::setup::context;

const DECLARATIONS: &str = "
    llvm.func @malloc(i64) -> !llvm.ptr
    llvm.func @free(!llvm.ptr)
    llvm.func @abort()
    llvm.func @external(!llvm.ptr)
    llvm.mlir.global internal constant @table(dense<[1, 2, 3]> : tensor<3xi16>) : !llvm.array<3 x i16>
    llvm.func internal @overwrite(%copy: !llvm.ptr {llvm.byval = i8}) {
      %nine = llvm.mlir.constant(9 : i8) : i8
      llvm.store %nine, %copy : i8, !llvm.ptr
      llvm.return
    }";

/// A program whose `@f` runs `body`, and returns its `%r` of type `ty`. `%p` and `%q` each point to
/// 8 bytes on the stack.
fn text(body: &str, ty: &str) -> String {
    let constants = [
        ("zero", 0),
        ("one", 1),
        ("two", 2),
        ("eight", 8),
        ("max", 127),
        ("min", -128),
        ("all", -1),
    ];
    let constants =
        constants.map(|(name, value)| format!("%{name} = llvm.mlir.constant({value} : i8) : i8\n"));
    format!(
        "{DECLARATIONS}
         llvm.func @f() -> {ty} {{
           {}
           %poison = llvm.mlir.poison : i8
           %p = llvm.alloca %one x i64 {{alignment = 8 : i64}} : (i8) -> !llvm.ptr
           %q = llvm.alloca %one x i64 {{alignment = 8 : i64}} : (i8) -> !llvm.ptr
           {body}
           llvm.return %r : {ty}
         }}",
        constants.concat()
    )
}

/// Checks the result of the function of [`text`], or that the run is `undefined` or `undetermined`.
#[track_caller]
fn check(body: &str, ty: &str, expected: &str) {
    let program =
        Program::parse(&context(), text(body, ty)).unwrap_or_else(|error| panic!("{error}"));
    let run = Interpreter::new().run(&program.ir, program.entry_points().next().unwrap(), &[]);
    let actual = match &run.outcome {
        Ok(_) if !run.is_determined => "undetermined".to_owned(),
        Ok(results) => results[0].display(&program.ir).to_string(),
        Err(Halt::Undefined(_)) => "undefined".to_owned(),
        Err(halt) => halt.to_string(),
    };
    assert_eq!(actual, expected, "{body}");
}

#[test]
fn flags_make_poison() {
    for (op, expected) in [
        ("add %max, %one", "-128"),
        ("add %max, %one overflow<nsw>", "poison"),
        ("add %max, %one overflow<nuw>", "-128"),
        ("sub %zero, %one overflow<nuw>", "poison"),
        ("mul %all, %all overflow<nsw>", "1"),
        ("mul %all, %all overflow<nuw>", "poison"),
        ("shl %max, %one overflow<nsw>", "poison"),
        ("shl %all, %one overflow<nsw>", "-2"),
        ("shl %one, %eight", "poison"),
        ("lshr %min, %one", "64"),
        ("ashr exact %min, %one", "-64"),
        ("lshr exact %max, %one", "poison"),
        ("udiv exact %max, %two", "poison"),
        ("or disjoint %one, %two", "3"),
        ("or disjoint %one, %max", "poison"),
        ("and %poison, %zero", "poison"),
        ("srem %all, %two", "-1"),
        ("udiv %one, %zero", "undefined"),
        ("udiv %one, %poison", "undefined"),
        ("sdiv %min, %all", "undefined"),
        ("udiv %min, %all", "0"),
        ("freeze %poison", "undef"),
        ("freeze %two", "2"),
    ] {
        check(&format!("%r = llvm.{op} : i8"), "i8", expected);
    }
}

#[test]
fn casts() {
    for (cast, ty, expected) in [
        ("zext %all", "i16", "255"),
        ("zext nneg %all", "i16", "poison"),
        ("sext %all", "i16", "-1"),
        ("trunc %eight overflow<nuw>", "i4", "-8"),
        ("trunc %eight overflow<nsw>", "i4", "poison"),
        ("bitcast %two", "vector<8xi1>", "[0, 1, 0, 0, 0, 0, 0, 0]"),
    ] {
        check(&format!("%r = llvm.{cast} : i8 to {ty}"), ty, expected);
    }
    let through_float =
        |cast| format!("%f = llvm.uitofp %all : i8 to f32  %r = llvm.{cast} %f : f32 to i8");
    check(&through_float("fptoui"), "i8", "-1");
    check(&through_float("fptosi"), "i8", "poison");
}

#[test]
fn intrinsics() {
    for (name, operands, properties, expected) in [
        ("abs", "%min", "is_int_min_poison = false", "-128"),
        ("abs", "%min", "is_int_min_poison = true", "poison"),
        ("ctlz", "%zero", "is_zero_poison = false", "8"),
        ("cttz", "%zero", "is_zero_poison = true", "poison"),
        ("bitreverse", "%two", "", "64"),
        ("sadd.sat", "%max, %one", "", "127"),
        ("usub.sat", "%one, %two", "", "0"),
        ("fshl", "%one, %min, %one", "", "3"),
        ("fshr", "%one, %two, %eight", "", "2"),
        ("ucmp", "%one, %all", "", "-1"),
    ] {
        let types = vec!["i8"; operands.split(',').count()].join(", ");
        check(
            &format!("%r = \"llvm.intr.{name}\"({operands}) <{{{properties}}}> : ({types}) -> i8"),
            "i8",
            expected,
        );
    }
    let pair = "!llvm.struct<(i8, i1)>";
    check(
        &format!("%r = \"llvm.intr.smul.with.overflow\"(%min, %all) : (i8, i8) -> {pair}"),
        pair,
        "[-128, 1]",
    );
}

#[test]
fn poison_is_in_single_members_and_lanes() {
    let pair = "!llvm.struct<(i8, i8)>";
    check(
        &format!("%s = llvm.mlir.poison : {pair}  %r = llvm.insertvalue %two, %s[1] : {pair}"),
        pair,
        "[poison, 2]",
    );
    let vector = "vector<2xi8>";
    let lanes = format!("%v = llvm.mlir.constant(dense<[1, 100]> : {vector}) : {vector}");
    check(&format!("{lanes} %r = llvm.add %v, %v overflow<nsw> : {vector}"), vector, "[2, poison]");
    check(
        &format!("{lanes} %r = llvm.shufflevector %v, %v [3, -1] : {vector}"),
        vector,
        "[100, poison]",
    );
    check(&format!("{lanes} %r = llvm.extractelement %v[%two : i8] : {vector}"), "i8", "poison");
}

/// `%at` is `offset` bytes after `%p`.
fn at(flags: &str, offset: i32) -> String {
    format!("%at = llvm.getelementptr {flags} %p[{offset}] : (!llvm.ptr) -> !llvm.ptr, i8\n")
}

fn store(value: &str, pointer: &str) -> String {
    format!("llvm.store %{value}, %{pointer} : i8, !llvm.ptr\n")
}

fn load(pointer: &str, ty: &str) -> String {
    format!("%r = llvm.load %{pointer} : !llvm.ptr -> {ty}\n")
}

#[test]
fn memory_is_bytes() {
    let both = |second| [store("one", "p"), at("", 1), store(second, "at")].concat();
    check(&(both("two") + &load("p", "i16")), "i16", "513");
    check(&(both("poison") + &load("p", "i16")), "i16", "poison");
    check(&(both("poison") + &load("p", "vector<2xi8>")), "vector<2xi8>", "[1, poison]");
    check(&(both("two") + &load("p", "i32")), "i32", "undef");
    check(&(both("two") + &load("at", "i16")), "i16", "undefined");
    check(&(at("", 8) + &load("at", "i8")), "i8", "undefined");

    let table = "%t = llvm.mlir.addressof @table : !llvm.ptr\n";
    check(
        &[table, &load("t", "!llvm.array<3 x i16>")].concat(),
        "!llvm.array<3 x i16>",
        "[1, 2, 3]",
    );
    check(&[table, &store("one", "t"), &load("t", "i8")].concat(), "i8", "undefined");
}

#[test]
fn block_copies() {
    let copy = |name: &str| {
        let call = format!(
            "\"llvm.intr.{name}\"(%at, %p, %two) <{{isVolatile = false}}> : (!llvm.ptr, !llvm.ptr, i8) -> ()"
        );
        [store("one", "p"), at("", 1), store("two", "at"), call, load("p", "!llvm.array<3 x i8>")]
            .concat()
    };
    check(&copy("memmove"), "!llvm.array<3 x i8>", "[1, 1, 2]");
    check(&copy("memcpy"), "!llvm.array<3 x i8>", "undefined");
}

#[test]
fn addresses() {
    let compare =
        |predicate, other| format!("%r = llvm.icmp \"{predicate}\" %at, %{other} : !llvm.ptr");
    check(&(at("inbounds", 8) + &compare("ugt", "p")), "i1", "1");
    check(&(at("inbounds", 9) + &compare("ne", "p")), "i1", "poison");
    check(&(at("", 9) + &compare("ne", "p")), "i1", "1");
    check(&(at("nuw", -1) + &compare("ne", "p")), "i1", "poison");
    check(&(at("", 7) + &compare("eq", "q")), "i1", "0");
    check(&(at("", 8) + &compare("eq", "q")), "i1", "undetermined");
    check(&(at("", 0) + &compare("ult", "q")), "i1", "undetermined");

    let numbers = at("", 5)
        + "%a = llvm.ptrtoint %at : !llvm.ptr to i64  %b = llvm.ptrtoint %p : !llvm.ptr to i64\n";
    check(&(numbers.clone() + "%r = llvm.sub %a, %b : i64"), "i64", "5");
    check(&(numbers + "%r = llvm.mul %a, %b : i64"), "i64", "undetermined");
}

#[test]
fn a_pointer_may_be_aligned_as_an_integer() {
    let body = "
        %size = llvm.mlir.constant(65 : i64) : i64
        %bump = llvm.mlir.constant(63 : i64) : i64
        %mask = llvm.mlir.constant(-64 : i64) : i64
        %heap = llvm.call @malloc(%size) : (i64) -> !llvm.ptr
        %address = llvm.ptrtoint %heap : !llvm.ptr to i64
        %bumped = llvm.add %address, %bump : i64
        %masked = llvm.and %bumped, %mask : i64
        %aligned = llvm.inttoptr %masked : i64 to !llvm.ptr
        llvm.store %two, %aligned {alignment = 64 : i64} : i8, !llvm.ptr";
    check(&[body, &load("aligned", "i8")].concat(), "i8", "2");
    let free = |pointer| format!("\nllvm.call @free(%{pointer}) : (!llvm.ptr) -> ()");
    check(&[body, &free("heap"), &load("aligned", "i8")].concat(), "i8", "undefined");
    check(&[body, &load("aligned", "i8"), &free("aligned")].concat(), "i8", "undefined");
}

#[test]
fn lifetimes() {
    let start = "llvm.intr.lifetime.start %p : !llvm.ptr\n";
    let end = "llvm.intr.lifetime.end %p : !llvm.ptr\n";
    let store = &store("one", "p");
    let load = &load("p", "i8");
    check(&[start, store, load].concat(), "i8", "1");
    check(&[store, start, load].concat(), "i8", "undefined");
    check(&[start, store, end, load].concat(), "i8", "poison");
    check(&[start, store, end, start, load].concat(), "i8", "undef");
}

#[test]
fn calls() {
    let by_value = "llvm.call @overwrite(%p) : (!llvm.ptr {llvm.byval = i8}) -> ()\n";
    check(&[&store("one", "p"), by_value, &load("p", "i8")].concat(), "i8", "1");
    check(
        &["llvm.call @abort() : () -> ()\n", &load("p", "i8")].concat(),
        "i8",
        "traps: 'abort' is called",
    );
    check(
        "%g = llvm.mlir.addressof @abort : !llvm.ptr  %r = llvm.call %g() : !llvm.ptr, () -> i8",
        "i8",
        "undefined",
    );
}

/// Whether the checker lets a pass turn the function with the body `before` into that with `after`.
#[track_caller]
fn refines(after: &str, before: &str) -> bool {
    let ctx = context();
    let replacement = text(after, "i8");
    let replace = pass::from_fn("replace", "", move |ir, root, _| {
        let module = ir.parse(&replacement)?;
        ir.take_body(root.region_at(ir, 0), module.region_at(ir, 0));
        ir.erase_op(module);
        Ok(())
    });
    let program = Program::parse(&ctx, text(before, "i8")).unwrap();
    let result =
        Checker::new(Generator::llvm(&ctx)).calls(1).check_program(&replace.into(), &program);
    result.is_ok_and(|summary| summary.compared_runs == 1)
}

#[test]
fn undef_may_become_any_value_but_poison() {
    let undef = &load("p", "i8");
    assert!(refines("%r = llvm.add %one, %two : i8", undef));
    assert!(!refines("%r = llvm.mlir.poison : i8", undef));
    let masked =
        "%u = llvm.mlir.undef : i8  %z = llvm.and %u, %zero : i8  %r = llvm.or %z, %two : i8";
    assert!(refines(masked, "%r = llvm.add %one, %one : i8"));
}

#[test]
fn an_external_call_sees_contents_but_no_addresses() {
    let call = |pointer: &str, value| {
        format!(
            "{} llvm.call @external(%{pointer}) : (!llvm.ptr) -> () {}",
            store(value, pointer),
            load(pointer, "i8")
        )
    };
    assert!(refines(&call("q", "one"), &call("p", "one")));
    assert!(!refines(&call("p", "two"), &call("p", "one")));
}

#[test]
fn a_global_that_starts_as_a_nan_may_be_overwritten() {
    let text = "llvm.mlir.global external @number(0x7FF8000000000000 : f64) : f64
      llvm.func @f() {
        %p = llvm.mlir.addressof @number : !llvm.ptr
        %unused = llvm.mlir.constant(2.0 : f64) : f64
        %one = llvm.mlir.constant(1.0 : f64) : f64
        llvm.store %one, %p : f64, !llvm.ptr
        llvm.return
      }";
    let program = Program::parse(&context(), text).unwrap();
    let pipeline = crate::setup::pipeline("canonicalize");
    let summary = Checker::new(Generator::llvm(&program.ir)).check_program(&pipeline, &program);
    assert_eq!(summary.unwrap().compared_runs, 6);
}
