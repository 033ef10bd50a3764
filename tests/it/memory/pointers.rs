//! The transforms on dialects other than `memref`: opaque pointers, and plain variables.

use regionir::dialects;
use regionir::prelude::*;
use regionir::transforms::lift::{Allocate, Load, Store};
use regionir::transforms::memory::{Address, Locate, Location, Origin};
use regionir::transforms::{hoist, memory};

use crate::support::{checked_text, parse_in};

/// Eight bytes on the stack.
#[op("ptr.new", implements(Effects, Address), format = "attr-dict")]
pub(crate) struct NewOp {
    #[ty(= IndexType)]
    pointer: OpResult,
}

impl Effects for NewOp {
    fn effects(&self, ir: &Ir) -> Option<Vec<Effect>> {
        Some(vec![Effect::new(EffectKind::Allocate, self.pointer(ir))])
    }
}

impl Address for NewOp {
    fn origin(&self, _: &Ir, _: Value) -> Origin {
        Origin::Stack { size: Some(8) }
    }
}

/// Adds `bytes` to a pointer.
#[op("ptr.add", pure, implements(Address), format = "$base `,` $bytes attr-dict")]
pub(crate) struct AddOp {
    #[ty(= IndexType)]
    base: Operand,
    bytes: i64,
    #[ty(= IndexType)]
    pointer: OpResult,
}

impl Address for AddOp {
    fn origin(&self, ir: &Ir, _: Value) -> Origin {
        Origin::View { base: self.base(ir), offset: Some(self.bytes(ir)) }
    }
}

/// Loads an integer or a pointer.
#[op("ptr.load", implements(Load, Locate), format = "$pointer attr-dict `:` type($value)")]
pub(crate) struct LoadOp {
    #[ty(= IndexType)]
    pointer: Operand,
    value: OpResult,
}

/// Stores an integer or a pointer.
#[op(
    "ptr.store",
    implements(Store, Locate),
    format = "$value `,` $pointer attr-dict `:` type($value)"
)]
pub(crate) struct StoreOp {
    value: Operand,
    #[ty(= IndexType)]
    pointer: Operand,
}

/// Makes a variable that holds its operand.
#[op("var.new", implements(Allocate), format = "$initial attr-dict `:` type($initial)")]
pub(crate) struct VariableOp {
    initial: Operand,
    #[ty(= IndexType)]
    pointer: OpResult,
}

impl Allocate for VariableOp {
    fn variable(&self, ir: &Ir) -> Value {
        self.pointer(ir)
    }

    fn value_type(&self, ir: &Ir) -> Type {
        self.initial(ir).ty(ir)
    }

    fn initial_value(&self, b: &mut OpBuilder<'_>) -> Value {
        self.initial(b)
    }
}

/// Reads a variable.
#[op("var.load", implements(Load), format = "$pointer attr-dict `:` type($value)")]
pub(crate) struct GetOp {
    #[ty(= IndexType)]
    pointer: Operand,
    value: OpResult,
}

/// Writes a variable.
#[op("var.store", implements(Store), format = "$value `,` $pointer attr-dict `:` type($value)")]
pub(crate) struct SetOp {
    value: Operand,
    #[ty(= IndexType)]
    pointer: Operand,
}

macro_rules! accesses {
    ($load:ident, $store:ident) => {
        impl Load for $load {
            fn variable(&self, ir: &Ir) -> Value {
                self.pointer(ir)
            }
        }

        impl Store for $store {
            fn variable(&self, ir: &Ir) -> Value {
                self.pointer(ir)
            }

            fn stored(&self, ir: &Ir) -> Value {
                self.value(ir)
            }
        }
    };
}
accesses!(LoadOp, StoreOp);
accesses!(GetOp, SetOp);

macro_rules! byte_ranges {
    ($($op:ident),*) => {$(
        impl Locate for $op {
            fn locations(&self, ir: &Ir) -> Vec<Location> {
                let width = self.value(ir).ty(ir).int_width(ir).unwrap_or(64);
                vec![Location::at(self.pointer(ir), u64::from(width / 8))]
            }

            fn is_ordered(&self, ir: &Ir) -> bool {
                self.attr(ir, "volatile").is_some()
            }

            fn is_defined_in_bounds(&self, _: &Ir) -> bool {
                true
            }
        }
    )*};
}
byte_ranges!(LoadOp, StoreOp);

/// Runs `transforms` on a function with this `body`. An op with the attribute `gone` must be
/// erased, and an op with `hoisted` must move. Every other op with effects must stay where it is.
#[track_caller]
pub(super) fn check(transforms: &[fn(&mut Ir, ModuleOp) -> bool], body: &str) {
    let pointers = Dialect::new("ptr").op::<NewOp>().op::<AddOp>().op::<LoadOp>().op::<StoreOp>();
    let variables = Dialect::new("var").op::<VariableOp>().op::<GetOp>().op::<SetOp>();
    let text = format!(
        "memref.global @g : memref<4xi32> = uninitialized
         memref.global constant @table : memref<4xi32> = dense<1>
         func.func @f(%c: i1, %x: i32, %y: i32, %i: index, %j: index,
                      %m: memref<4xi32>, %n: memref<4xi32>) {{
           %c0 = arith.constant 0 : index
           %c1 = arith.constant 1 : index
           %c4 = arith.constant 4 : index
           {body}
           return
         }}"
    );
    let (mut ir, module) = parse_in(dialects::standard().with(pointers).with(variables), &text);
    let is_watched = |op: &Op| !op.is_effect_free(&ir) || op.attr(&ir, "gone").is_some();
    let watched: Vec<_> = (module.walk(&ir).filter(is_watched))
        .map(|op| {
            let fate = ["gone", "hoisted"].into_iter().find(|name| op.attr(&ir, name).is_some());
            (op, op.parent_block(&ir), fate, op.display(&ir).to_string())
        })
        .collect();
    for transform in transforms {
        transform(&mut ir, module);
    }
    let result = checked_text(&ir, module);
    for (op, block, expected, text) in watched {
        let fate = match ir.contains(op) {
            true => (op.parent_block(&ir) != block).then_some("hoisted"),
            false => Some("gone"),
        };
        assert_eq!(fate, expected, "{text}\n{result}");
    }
}

const ALL: &[fn(&mut Ir, ModuleOp) -> bool] = &[
    memory::forward_stores,
    hoist::invariant_ops,
    memory::remove_dead_stores,
    memory::remove_dead_allocations,
];

#[test]
fn byte_ranges_overlap_in_part() {
    check(
        &[memory::forward_stores],
        "%byte = arith.constant 1 : i8
         %third = ptr.add %i, 3
         %fourth = ptr.add %third, 1
         %before = ptr.add %i, -1
         ptr.store %x, %i : i32
         ptr.store %byte, %fourth : i8
         ptr.store %byte, %before : i8
         %same = ptr.load %i {gone} : i32
         %narrow = ptr.load %i : i16
         ptr.store %byte, %third : i8
         %changed = ptr.load %i : i32",
    );
}

#[test]
fn volatile_accesses_stay_and_order_the_memory_that_escapes() {
    check(
        ALL,
        r#"%p = ptr.new
           ptr.store %x, %p {volatile} : i32
           ptr.store %x, %p {volatile} : i32
           %private = ptr.new {gone}
           ptr.store %x, %private {gone} : i32
           ptr.store %x, %i : i32
           scf.for %k = %c0 to %c4 step %c1 { %flag = ptr.load %p {volatile} : i32 }
           %shared = ptr.load %i : i32
           %own = ptr.load %private {gone} : i32
           "t.use"(%shared, %own) : (i32, i32) -> ()"#,
    );
}

#[test]
fn a_stored_pointer_escapes_even_into_its_own_object() {
    check(
        &[memory::forward_stores],
        r#"%p = ptr.new
           ptr.store %p, %p : index
           "t.call"() : () -> ()
           %q = ptr.load %p : index"#,
    );
}

#[test]
fn a_chain_of_loaded_pointers_is_forwarded_in_one_run() {
    check(
        &[memory::forward_stores],
        "%p = ptr.load %i : index
         %field = ptr.add %p, 8
         %first = ptr.load %field : i32
         %q = ptr.load %i {gone} : index
         %same_field = ptr.add %q, 8
         %second = ptr.load %same_field {gone} : i32",
    );
}

#[test]
fn a_load_is_speculated_only_within_its_object() {
    check(
        &[hoist::invariant_ops],
        "%p = ptr.new
         scf.for %k = %i to %j step %c1 {
           %last = ptr.add %p, 4
           %beyond = ptr.add %p, 5
           %before = ptr.add %p, -1
           %0 = ptr.load %last {hoisted} : i32
           %1 = ptr.load %beyond : i32
           %2 = ptr.load %before : i32
         }",
    );
}

#[test]
fn extreme_offsets_and_cycles_of_views_are_harmless() {
    check(
        &[memory::forward_stores],
        "%far = ptr.add %i, 9223372036854775807
         %further = ptr.add %far, 9223372036854775807
         %low = ptr.add %i, -9223372036854775808
         ptr.store %x, %low : i32
         ptr.store %x, %further : i32
         %0 = ptr.load %low : i32
         return
       ^unreachable:
         %a = ptr.add %b, 1
         cf.br ^also_unreachable
       ^also_unreachable:
         %b = ptr.add %a, 1",
    );
}

#[test]
fn plain_variables_need_only_the_interfaces_for_lifting() {
    check(
        ALL,
        r#"%unread = var.new %x {gone} : i32
           %v = var.new %x : i32
           scf.for %k = %i to %j step %c1 {
             %first = var.load %v {hoisted} : i32
             "t.use"(%first) : (i32) -> ()
             var.store %first, %unread {gone} : i32
             %second = var.load %v {gone} : i32
           }
           var.store %x, %v {gone} : i32
           var.store %y, %v : i32
           scf.if %c { var.store %x, %v : i32 }
           %last = var.load %v : i32
           "t.use"(%last) : (i32) -> ()"#,
    );
}
