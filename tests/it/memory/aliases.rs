//! The answers of alias analysis for memrefs.

use regionir::transforms::memory::Alias::{May, Must, No};
use regionir::transforms::memory::{Alias, AliasAnalysis, Location};

use crate::support::parse;

/// Checks the answer for loads from `first` and `second`, both ways round.
#[track_caller]
fn check(setup: &str, first: &str, second: &str, expected: Alias) {
    let text = format!(
        "!t = memref<4x4xi32>
         memref.global @g : !t = uninitialized
         memref.global @h : !t = uninitialized
         func.func @f(%c: i1, %i: index, %j: index, %m: !t, %n: !t, %any: memref<?x?xi32>) {{
           %c0 = arith.constant 0 : index
           %c1 = arith.constant 1 : index
           %one = arith.constant 1 : index
           %c2 = arith.constant 2 : index
           %a = memref.alloc() : !t
           %b = memref.alloca() : !t
           %g = memref.get_global @g : !t
           {setup}
           %first = memref.load {first}
           %second = memref.load {second}
           return
         }}"
    );
    let (ir, module) = parse(&text);
    let locations: Vec<_> = module.walk(&ir).filter_map(|op| Location::of(&ir, op)).collect();
    let [first, second] = &locations[..] else { panic!("{locations:?}") };
    let analysis = AliasAnalysis::new(&ir, module);
    assert_eq!(analysis.alias(&ir, first, second), expected);
    assert_eq!(analysis.alias(&ir, second, first), expected);
}

#[track_caller]
fn check_bases(setup: &str, first: &str, second: &str, expected: Alias) {
    check(setup, &format!("{first}[%i, %j] : !t"), &format!("{second}[%i, %j] : !t"), expected);
}

#[test]
fn arguments_globals_and_allocations() {
    check_bases("", "%m", "%n", May);
    check_bases("", "%m", "%g", May);
    check_bases("", "%m", "%a", No);
    check_bases("", "%a", "%b", No);
    check_bases("%h = memref.get_global @h : !t", "%g", "%h", No);
    check_bases("%same = memref.get_global @g : !t", "%g", "%same", Must);
}

#[test]
fn an_unknown_address_may_be_any_that_escapes() {
    let call = r#"%r = "t.call"(%a) : (!t) -> !t"#;
    for (other, expected) in [("%a", May), ("%b", No), ("%m", May), ("%g", May)] {
        check_bases(call, "%r", other, expected);
    }
    check_bases(call, "%a", "%m", No);
}

#[test]
fn a_merge_may_be_any_of_its_sources() {
    for merge in [
        "%r = arith.select %c, %a, %g : !t",
        "%r = scf.if %c -> !t { scf.yield %a : !t } else { scf.yield %g : !t }",
        "%r = scf.for %k = %i to %j step %c1 iter_args(%p = %a) -> !t { scf.yield %g : !t }",
        "cf.cond_br %c, ^next(%a : !t), ^next(%g : !t) ^next(%r: !t):",
    ] {
        for (other, expected) in [("%a", May), ("%g", May), ("%m", May), ("%b", No)] {
            check_bases(merge, "%r", other, expected);
        }
        check_bases(merge, "%a", "%g", No);
    }
    check_bases("%r = arith.select %c, %a, %m : !t", "%r", "%a", May);
    check_bases("%r = arith.select %c, %a, %m : !t", "%r", "%n", May);
    check_bases(r#""t.br"(%a)[^next] : (!t) -> () ^next(%r: !t):"#, "%r", "%a", May);
}

#[test]
fn indices_are_compared_as_far_as_the_strides_are_known() {
    check("", "%m[%i, %c1] : !t", "%m[%i, %one] : !t", Must);
    check("", "%m[%i, %c1] : !t", "%m[%i, %c2] : !t", No);
    check("", "%m[%i, %c1] : !t", "%m[%j, %c1] : !t", May);
    let any = |indices: &str| format!("%any[{indices}] : memref<?x?xi32>");
    check("", &any("%c1, %j"), &any("%one, %j"), Must);
    check("", &any("%i, %c0"), &any("%i, %c1"), No);
    check("", &any("%i, %j"), &any("%j, %i"), May);
}

#[test]
fn views_keep_constant_offsets() {
    let column = "memref<2xi32, strided<[4], offset: 6>>";
    let subview = format!("%v = memref.subview %m[1, 2] [2, 1] [1, 1] : !t to {column}");
    check(&subview, &format!("%v[%c1] : {column}"), "%m[%c2, %c2] : !t", Must);
    check(&subview, &format!("%v[%c0] : {column}"), "%m[%c2, %c2] : !t", No);

    let row = "memref<4xi32, strided<[1], offset: ?>>";
    let subview = format!("%v = memref.subview %a[%i, 0] [1, 4] [1, 1] : !t to {row}");
    check(&subview, &format!("%v[%c1] : {row}"), "%a[%c0, %c2] : !t", May);
    check(&subview, &format!("%v[%c1] : {row}"), "%b[%c0, %c1] : !t", No);

    let turned = "memref<4x4xi32, strided<[1, 4]>>";
    let transpose = format!("%v = memref.transpose %m (x, y) -> (y, x) : !t to {turned}");
    check(&transpose, &format!("%v[%c1, %c2] : {turned}"), "%m[%c2, %c1] : !t", Must);

    let collapse = "%v = memref.collapse_shape %m [[0, 1]] : !t into memref<16xi32>";
    check(collapse, "%v[%c2] : memref<16xi32>", "%m[%c0, %c2] : !t", Must);

    let shifted = "memref<4xi32, strided<[1], offset: 3>>";
    let cast = format!(
        "%v = memref.reinterpret_cast %m to offset: [3], sizes: [4], strides: [1] : !t to {shifted}"
    );
    check(&cast, &format!("%v[%c1] : {shifted}"), "%m[%c1, %c0] : !t", Must);
}

#[test]
fn a_view_with_other_elements_may_overlap_any_element() {
    let setup = "%bytes = memref.alloc() : memref<8xi8>
                 %v = memref.view %bytes[%c0][] : memref<8xi8> to memref<2xi32>";
    check(setup, "%v[%c0] : memref<2xi32>", "%bytes[%c2] : memref<8xi8>", May);
    check(setup, "%v[%c0] : memref<2xi32>", "%a[%c0, %c0] : !t", No);
}

#[test]
fn a_constant_index_wraps_at_the_stated_width() {
    let (ir, module) = parse(
        "module attributes {dlti.dl_spec = #dlti.dl_spec<index = 16 : i32>} {
           func.func @f(%m: memref<4xi32>) {
             %zero = arith.constant 0 : index
             %wrapped = arith.constant 65536 : index
             %first = memref.load %m[%zero] : memref<4xi32>
             %second = memref.load %m[%wrapped] : memref<4xi32>
             return
           }
         }",
    );
    let locations: Vec<_> = module.walk(&ir).filter_map(|op| Location::of(&ir, op)).collect();
    assert_eq!(AliasAnalysis::new(&ir, module).alias(&ir, &locations[0], &locations[1]), Must);
}
