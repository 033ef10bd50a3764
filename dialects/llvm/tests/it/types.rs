//! The constructors, queries and layouts of the types, and the handles of attributes.

use regionir::dialects;
use regionir::layout::DataLayout;
use regionir::prelude::*;
use regionir_llvm::debug::*;
use regionir_llvm::{
    ArrayType, FunctionType, GEPNoWrapFlags, PointerType, StructType, VoidType, is_compatible_type,
    member_count, member_type,
};

/// The entries that the importer writes for x86-64.
const SPEC: &str = "dlti.dl_spec = #dlti.dl_spec<!llvm.ptr<270> = dense<32> : vector<4xi64>, \
    i64 = dense<64> : vector<2xi64>, i128 = dense<128> : vector<2xi64>, \
    f80 = dense<128> : vector<2xi64>, !llvm.ptr = dense<64> : vector<4xi64>, \
    i8 = dense<8> : vector<2xi64>, i32 = dense<32> : vector<2xi64>>";
const STRING: &str = r#"llvm.data_layout = "e-m:e-p270:32:32-i64:64-i128:128-f80:128-n8:16-S128""#;

fn new_ir() -> Ir {
    Ir::new(&Context::new(dialects::standard().with(regionir_llvm::dialect())))
}

/// The offset of `field` after one byte, and the size of that struct, in a module of `attributes`.
fn offset_and_size(attributes: &str, field: &str) -> Option<(u64, u64)> {
    let mut ir = new_ir();
    let module = ir.parse(format!("module attributes {{{attributes}}} {{}}")).unwrap();
    let ty = ir.parse_type(format!("!llvm.struct<(i8, {field})>")).unwrap();
    let layout = DataLayout::at(&ir, module).layout(&ir, ty)?;
    Some((layout.offset_of(1)?, layout.size()))
}

#[test]
fn a_spec_a_string_and_the_default_give_the_layouts_of_c() {
    let fields = [
        ("i64", Some((8, 16))),
        ("i128", Some((16, 32))),
        ("i256", Some((16, 48))),
        ("i24", Some((4, 8))),
        ("f80", Some((16, 32))),
        ("vector<16xi1>", Some((2, 4))),
        ("vector<3xf32>", Some((16, 32))),
        ("vector<4xi4>", Some((2, 4))),
        (r#"struct<"self", (struct<"self">)>"#, None),
        ("ptr", Some((8, 16))),
        ("ptr<270>", Some((4, 8))),
        ("ptr<5>", Some((8, 16))),
        ("array<3 x f80>", Some((16, 64))),
        ("array<0 x i32>", Some((4, 4))),
        ("struct<packed (i8, i64)>", Some((1, 10))),
        ("struct<()>", Some((1, 1))),
        (r#"struct<"FILE", opaque>"#, None),
        ("array<18446744073709551615 x i8>", None),
    ];
    for (field, expected) in fields {
        assert_eq!(offset_and_size(SPEC, field), expected, "{field}");
        assert_eq!(offset_and_size(STRING, field), expected, "{field}");
        // Only x86 has the address space 270.
        if field != "ptr<270>" {
            assert_eq!(offset_and_size("", field), expected, "{field}");
        }
    }
}

#[test]
fn what_a_string_leaves_out_has_the_default_and_a_spec_overrides_it() {
    let short = r#"llvm.data_layout = "e-v128:64""#;
    assert_eq!(offset_and_size(short, "i64"), Some((4, 12)));
    assert_eq!(offset_and_size(short, "i128"), Some((4, 20)));
    assert_eq!(offset_and_size(short, "vector<4xf32>"), Some((8, 24)));
    assert_eq!(offset_and_size(&format!("{short}, {SPEC}"), "i64"), Some((8, 16)));
    assert_eq!(offset_and_size(r#"llvm.data_layout = """#, "i64"), Some((8, 16)));
    let wide_only = "dlti.dl_spec = #dlti.dl_spec<i64 = dense<64> : vector<2xi64>>";
    assert_eq!(offset_and_size(wide_only, "i8"), Some((1, 2)));
    assert_eq!(offset_and_size(r#"llvm.data_layout = "a:32""#, "struct<(i8)>"), Some((4, 8)));
}

#[test]
fn a_pointer_may_be_wider_than_its_index() {
    let mut ir = new_ir();
    let module = ir.parse(r#"module attributes {llvm.data_layout = "p1:128:128:128:32"} {}"#);
    let layout = DataLayout::at(&ir, module.unwrap());
    let index_width = |address_space| PointerType { address_space }.index_width(&ir, layout.spec());
    assert_eq!([0, 1].map(index_width), [Some(64), Some(32)]);
}

#[test]
fn constructors_make_the_types_of_the_text() {
    let ir = new_ir();
    let byte = ir.int_type(8);
    let array = ArrayType::get(&ir, byte, 4);
    let packed = StructType::packed(&ir, &[array, PointerType::in_address_space(&ir, 1)]);
    let params = [packed, StructType::opaque(&ir, "a"), StructType::literal(&ir, &[])];
    let function = FunctionType::get(&ir, VoidType::get(&ir), &params);
    assert_eq!(
        function.display(&ir).to_string(),
        r#"!llvm.func<void (struct<packed (array<4 x i8>, ptr<1>)>, struct<"a", opaque>, struct<()>)>"#
    );
    assert_eq!([array, packed, byte].map(|ty| member_count(&ir, ty)), [Some(4), Some(2), None]);
    assert_eq!([3, 4].map(|index| member_type(&ir, array, index)), [Some(byte), None]);
    assert_eq!([0, 2].map(|index| member_type(&ir, packed, index)), [Some(array), None]);
}

#[test]
fn a_type_that_doubles_at_each_level_is_checked_and_printed_in_linear_time() {
    let ir = new_ir();
    let nest = |leaf| (0..5000).fold(leaf, |half, _| StructType::literal(&ir, &[half, half]));
    assert!(is_compatible_type(&ir, nest(ir.f32_type())));
    assert!(!is_compatible_type(&ir, nest(ir.index_type())));
    assert!(nest(ir.f32_type()).display(&ir).to_string().len() < 1 << 20);
}

#[test]
fn a_scope_may_be_nested_deeper_than_the_limit_of_the_parser() {
    let mut ir = new_ir();
    let function = AttrOf::new(&ir, &DISubprogramAttr::default());
    let mut scope = DILocalScopeAttr::from(function);
    for line in 0..3000 {
        let block = DILexicalBlockAttr { scope: scope.into(), file: None, line, column: 0 };
        scope = AttrOf::new(&ir, &block).into();
    }
    let module = ir.parse("module {}").unwrap();
    ir.set_attr(module, "test.scope", scope.attr());
    let text = module.display(&ir).to_string();
    let reread = ir.parse(text).unwrap();
    assert_eq!(reread.attr(&ir, "test.scope"), Some(scope.attr()));
    assert_eq!(scope.subprogram(&ir), Some(function));
}

#[test]
fn each_set_of_flags_reads_back_and_other_bits_are_refused() {
    let ir = new_ir();
    for flags in DIFlags::choices() {
        let attr = DICompositeTypeAttr { flags, ..Default::default() }.to_attr(&ir);
        assert_eq!(ir.parse_attr(attr.display(&ir).to_string()).unwrap(), attr);
    }
    assert_eq!(DIFlags::from_bits(1 << 17), None);
    assert_eq!(GEPNoWrapFlags::from_attr(&ir, 8_i32.to_attr(&ir)), None);
    assert!(GEPNoWrapFlags::INBOUNDS.contains(GEPNoWrapFlags::NUSW));
}

#[test]
fn undeclared_types_and_attributes_are_kept_as_text() {
    let ir = new_ir();
    let text = "[!llvm.array<2 x !llvm.byte<8>>, #llvm.future<1, 2>]";
    assert_eq!(ir.parse_attr(text).unwrap().display(&ir).to_string(), text);
}
