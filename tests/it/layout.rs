//! The data layout: sizes, alignments, offsets, and the width of `index`.

use regionir::dialects::{self, index};
use regionir::layout::{Alignment, DataLayout, HasLayout, Layout, LayoutKey, LayoutSpec};
use regionir::prelude::*;

use crate::support::{parse, parse_in};

#[derive(DialectType)]
#[dialect_type("toy.record", format = "`<` list($fields) `>`")]
struct RecordType {
    fields: Vec<Type>,
}

impl HasLayout for RecordType {
    fn parts(&self, _: &Context) -> Vec<Type> {
        self.fields.clone()
    }

    fn layout(&self, _: &Context, _: &LayoutSpec, fields: &[Layout]) -> Option<Layout> {
        Layout::structure(fields)
    }
}

/// A pointer, whose width is the value of its entry in the spec.
#[derive(DialectType)]
#[dialect_type("toy.ptr")]
struct PointerType;

impl HasLayout for PointerType {
    fn layout(&self, ctx: &Context, spec: &LayoutSpec, _: &[Layout]) -> Option<Layout> {
        let bits = spec.get(LayoutKey::Type(self.to_type(ctx)))?.as_int(ctx)?.to()?;
        Some(Layout::scalar(bits, Alignment::natural(bits)))
    }
}

/// A record whose one field is itself.
#[derive(DialectType)]
#[dialect_type("toy.endless")]
struct EndlessType;

impl HasLayout for EndlessType {
    fn parts(&self, ctx: &Context) -> Vec<Type> {
        vec![self.to_type(ctx)]
    }

    fn layout(&self, _: &Context, _: &LayoutSpec, fields: &[Layout]) -> Option<Layout> {
        Layout::structure(fields)
    }
}

fn toy() -> Dialects {
    let toy = Dialect::new("toy").ty::<RecordType>().ty::<PointerType>().ty::<EndlessType>();
    let toy = toy.implement::<EndlessType, dyn HasLayout>(|ty| Box::new(ty));
    let toy = toy.implement::<RecordType, dyn HasLayout>(|ty| Box::new(ty));
    dialects::standard().with(toy.implement::<PointerType, dyn HasLayout>(|ty| Box::new(ty)))
}

/// The size in bits and the two alignments of `ty`, in a module whose spec has `entries`.
fn measure(entries: &str, ty: &str) -> Option<[u64; 3]> {
    let text = format!("module attributes {{dlti.dl_spec = #dlti.dl_spec<{entries}>}} {{}}");
    let (ir, module) = parse_in(toy(), &text);
    let layout = DataLayout::at(&ir, module).layout(&ir, ir.parse_type(ty).unwrap())?;
    Some([layout.size_in_bits, layout.alignment.abi, layout.alignment.preferred])
}

#[test]
fn builtin_types_have_defaults() {
    for (ty, expected) in [
        ("i0", Some([0, 1, 1])),
        ("i1", Some([1, 1, 1])),
        ("i24", Some([24, 4, 4])),
        ("index", Some([64, 8, 8])),
        ("i256", Some([256, 16, 16])),
        ("f80", Some([80, 16, 16])),
        ("complex<f80>", Some([208, 16, 16])),
        ("vector<f32>", Some([32, 4, 4])),
        ("vector<3xf32>", Some([96, 16, 16])),
        ("vector<9xi1>", Some([9, 2, 2])),
        ("vector<3x3xf32>", Some([384, 16, 16])),
        ("vector<[4]xf32>", None),
        ("vector<4294967296x4294967296xi8>", None),
        ("tensor<4xf32>", None),
        ("!toy.record<>", Some([0, 1, 1])),
        ("!toy.record<i8, memref<f32>>", None),
        ("!toy.record<i8, !toy.endless>", None),
    ] {
        assert_eq!(measure("", ty), expected, "{ty}");
    }
}

#[test]
fn a_spec_overrides_the_defaults() {
    let entries = "index = 16, !toy.ptr = 32, i16 = dense<8> : vector<2xi64>,
                   i64 = dense<[64, 128]> : vector<2xi64>, f64 = dense<32> : vector<1xi64>,
                   f32 = dense<[12, 32]> : vector<2xi64>";
    for (ty, expected) in [
        ("index", Some([16, 1, 1])),
        ("i17", Some([17, 4, 4])),
        ("i33", Some([33, 8, 16])),
        ("i256", Some([256, 8, 16])),
        ("f64", Some([64, 4, 4])),
        ("f32", None),
        ("!toy.record<i8, !toy.ptr, index>", Some([96, 4, 4])),
    ] {
        assert_eq!(measure(entries, ty), expected, "{ty}");
    }
}

#[test]
fn the_verifier_refuses_a_width_of_index_that_no_integer_has() {
    for width in ["0", "-8", "16777216", "32.0"] {
        let text =
            format!("module attributes {{dlti.dl_spec = #dlti.dl_spec<index = {width}>}} {{}}");
        let error = Ir::new(&Context::new(toy())).parse(text).unwrap_err();
        assert!(error.message().ends_with("must be an integer from 1 to 16777215"), "{error}");
    }
}

#[test]
fn deep_and_huge_types_overflow_neither_the_stack_nor_a_size() {
    let ctx = Context::new(toy());
    let nest = |depth, copies| {
        (0..depth)
            .fold(ctx.int_type(8), |ty, _| RecordType { fields: vec![ty; copies] }.to_type(&ctx))
    };
    let size = |ty| DataLayout::default().layout(&ctx, ty).map(|layout| layout.size());
    assert_eq!(size(nest(50_000, 1)), Some(1));
    assert_eq!(size(nest(60, 2)), Some(1 << 60));
    assert_eq!(size(nest(61, 2)), None);
}

#[test]
fn a_packed_struct_has_no_padding_between_its_fields() {
    let fields = [8, 24, 8].map(|bits| Layout::scalar(bits, Alignment::natural(bits)));
    let packed = Layout::packed_structure(&fields).unwrap();
    assert_eq!(
        [0, 1, 2, 3].map(|field| packed.offset_of(field)),
        [Some(0), Some(1), Some(5), None]
    );
    assert_eq!((packed.size(), packed.alignment), (6, Alignment::BYTE));
}

#[test]
fn the_width_of_index_follows_every_edit() {
    let (mut ir, top) = parse(
        r#"module @narrow attributes {dlti.dl_spec = #dlti.dl_spec<index = 16>} {
             module attributes {dlti.dl_spec = #dlti.dl_spec<"other" = 1>} {
               func.func @f() { %0 = index.sizeof  return }
             }
           }
           func.func private @g()"#,
    );
    let op = top.walk_of::<index::SizeOfOp>(&ir).next().unwrap();
    let [function, inner, narrow, _] = op.ancestors(&ir).collect::<Vec<_>>()[..] else { panic!() };
    assert_eq!(op.stated_index_width(&ir), Some(16));
    assert_eq!(DataLayout::at(&ir, op).spec().index_width(), 16);

    ir.transaction(|ir| {
        ir.move_op(function, InsertionPoint::After(narrow));
        assert_eq!(op.stated_index_width(ir), None);
        false
    });
    assert_eq!(op.stated_index_width(&ir), Some(16));

    let spec = ir.parse_attr("#dlti.dl_spec<index = 32>").unwrap();
    ir.set_attr(inner, "dlti.dl_spec", spec);
    assert_eq!(op.stated_index_width(&ir), Some(32));
    assert_eq!(op.stated_index_width(&ir.clone()), Some(32));
    ir.move_to_fresh_context();
    assert_eq!(op.stated_index_width(&ir), Some(32));
    ir.remove_attr(inner, "dlti.dl_spec");
    assert_eq!(op.stated_index_width(&ir), Some(16));

    let mut other = Ir::new(&Context::new(dialects::standard()));
    let copy = other.import(&ir, narrow, &mut Mapping::new());
    let copied = copy.walk_of::<index::SizeOfOp>(&other).next().unwrap();
    assert_eq!(copied.stated_index_width(&other), Some(16));

    let declaration = narrow.next_op(&ir).unwrap();
    ir.take_body(declaration.region_at(&ir, 0), function.region_at(&ir, 0));
    assert_eq!(op.stated_index_width(&ir), None);
}
