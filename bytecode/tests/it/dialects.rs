//! The dialect of a user, without an encoding and with one.

use regionir::prelude::*;
use regionir::{Decoder, Encoder, Encoding, OpName, PropertyStorage, StoredProperty};
use regionir_bytecode::{LazyModule, read, write};

use crate::support::*;

#[derive(Clone, Debug, PartialEq, DialectType)]
#[dialect_type("toy.list", format = "`<` $item `>`")]
struct ListType {
    item: Type,
}

#[derive(Clone, Debug, PartialEq, DialectAttr)]
#[dialect_attr("toy.pair")]
struct PairAttr {
    first: Attr,
    second: Attr,
}

#[derive(Clone, Debug, PartialEq, DialectAttr)]
#[dialect_attr("toy.scope", alias)]
struct ScopeAttr {
    parent: Option<AttrOf<ScopeAttr>>,
}

/// Makes a value.
#[op("toy.make")]
struct MakeOp {
    result: OpResult,
    size: i32,
    label: Option<Attr>,
}

fn toy() -> Dialect {
    Dialect::new("toy").ty::<ListType>().attr::<PairAttr>().attr::<ScopeAttr>().op::<MakeOp>()
}

/// Encodes every list, and the pairs whose parts differ.
struct Compact;

impl Encoding for Compact {
    fn write_type(&self, ty: Type, encoder: &mut dyn Encoder) -> bool {
        let list: ListType = ty.downcast(encoder.context()).unwrap();
        encoder.ty(list.item);
        true
    }

    fn read_type(&self, decoder: &mut dyn Decoder) -> Result<Type> {
        ListType { item: decoder.ty()? }.try_to_type(decoder.context())
    }

    fn write_attr(&self, attr: Attr, encoder: &mut dyn Encoder) -> bool {
        let pair: PairAttr = attr.downcast(encoder.context()).unwrap();
        encoder.attr(pair.first);
        encoder.optional_attr(Some(pair.second));
        pair.first != pair.second
    }

    fn read_attr(&self, decoder: &mut dyn Decoder) -> Result<Attr> {
        let first = decoder.attr()?;
        let second = decoder.optional_attr()?.ok_or_else(|| Diagnostic::new("a pair needs two"))?;
        PairAttr { first, second }.try_to_attr(decoder.context())
    }

    fn stored_properties(&self, ctx: &Context, name: OpName) -> Option<Vec<StoredProperty>> {
        let mut properties = StoredProperty::of(name.schema(ctx)?);
        properties[0].storage = PropertyStorage::Number(32);
        Some(properties)
    }
}

const PROGRAM: &str = r#"
    %a = "toy.make"() <{size = -5 : i32, label = #toy.pair<distinct[0]<>, "x">}> : () -> !toy.list<!toy.list<i8>>
    %b = "toy.make"() <{size = 1 : i32, label = #toy.pair<distinct[0]<>, distinct[0]<>>}> : () -> i8
    %c = "toy.make"() <{size = 2 : i32, label = distinct[0]<>}> : () -> i8"#;

#[test]
fn a_dialect_needs_no_code_and_its_files_read_without_it() {
    let bytes = check_text_round_trip(&Context::new(toy()), PROGRAM);

    let mut bare = Ir::new(&Context::new(Dialects::new()));
    let opaque = read(&mut bare, &bytes).unwrap();
    let mut ir = Ir::new(&Context::new(toy()));
    let module = read(&mut ir, &write(&bare, opaque).unwrap()).unwrap();
    let expected = ir.parse(PROGRAM).unwrap();
    assert_eq!(text_of(&ir, module), text_of(&ir, expected));
}

#[test]
fn an_encoding_is_smaller_and_needs_its_dialect() {
    let plain = bytecode_of(&Context::new(toy()), PROGRAM);
    let ctx = Context::new(toy().encoding(Compact));
    let compact = check_text_round_trip(&ctx, PROGRAM);
    assert!(compact.len() < plain.len());
    read(&mut Ir::new(&ctx), &plain).unwrap();

    let error = read(&mut Ir::new(&Context::new(Dialects::new())), &compact).unwrap_err();
    assert!(error.message().contains("only the dialect 'toy' can decode"), "{error}");
    for offset in 0..compact.len() {
        let mut damaged = compact.clone();
        damaged[offset] ^= 6;
        regionir_bytecode::fuzz::reader(&ctx, &damaged);
    }
}

#[test]
fn text_of_shared_attributes_is_not_exponential() {
    let ctx = Context::new(toy());
    let mut ir = Ir::new(&ctx);
    let module = ir.parse("").unwrap();
    // The long leaf makes the limit on repeated text come soon.
    let leaf =
        ctx.array_attr(&[ctx.string_attr("x".repeat(1 << 20)), ctx.distinct_attr(ctx.unit_attr())]);
    let pair = |inner| PairAttr { first: inner, second: inner }.to_attr(&ctx);
    let shared = (0..100).fold(leaf, |inner, _| pair(inner));
    ir.set_attr(module, "t.shared", shared);
    let bytes = write(&ir, module).unwrap();
    assert!(bytes.len() < 40 << 20);

    let copy = read(&mut ir, &bytes).unwrap();
    let mut inner = copy.attr(&ir, "t.shared").unwrap();
    for _ in 0..100 {
        let pair: PairAttr = inner.downcast(&ctx).unwrap();
        assert_eq!(pair.first, pair.second);
        inner = pair.first;
    }
    assert_eq!(inner.as_array(&ctx).unwrap()[0], leaf.as_array(&ctx).unwrap()[0]);
}

#[test]
fn a_chain_of_aliased_attributes_has_no_limit_as_in_text() {
    let ctx = Context::new(toy());
    let mut ir = Ir::new(&ctx);
    let module = ir.parse("").unwrap();
    let scope = (0..3000).fold(None, |parent, _| Some(AttrOf::new(&ctx, &ScopeAttr { parent })));
    ir.set_attr(module, "t.scope", scope.unwrap().attr());
    check_round_trip(&ir, module);
}

/// From version 2 on, `toy.create` is `toy.make`.
struct Versioned(u64);

impl Encoding for Versioned {
    fn version(&self) -> u64 {
        self.0
    }

    fn upgrade(&self, ir: &mut Ir, root: Op, from: u64) -> Result<()> {
        let old_ops: Vec<Op> = root.walk(ir).filter(|op| op.name(ir) == "toy.create").collect();
        for old in old_ops {
            let mut state = OperationState::new(ir.op_name_of::<MakeOp>(), old.loc(ir));
            state.add_results(old.result_types(ir));
            state.add_attr(ir.named_attr("size", ir.int_attr(ir.int_type(32), from)));
            let new = ir.create_op(&state);
            if old.attr(ir, "hopeless").is_some() {
                return Err(old.error(ir, "cannot be upgraded"));
            }
            ir.move_op(new, InsertionPoint::Before(old));
            ir.replace_op(old, new);
        }
        Ok(())
    }
}

fn old_file(version: u64, attrs: &str) -> Vec<u8> {
    let old = Dialect::new("toy").undeclared_ops(|_| Traits::NONE).encoding(Versioned(version));
    let body = format!(r#"%x = "toy.create"() {{{attrs}}} : () -> i8"#);
    bytecode_of(
        &Context::new(old),
        &format!(r#""t.f"() ({{ {body} }}) {{sym_name = "f"}} : () -> ()"#),
    )
}

#[test]
fn an_earlier_version_is_upgraded() {
    let mut ir = Ir::new(&Context::new(toy().encoding(Versioned(2))));
    for version in [0, 1] {
        let bytes = old_file(version, "");
        let whole = read(&mut ir, &bytes).unwrap();
        let lazy = LazyModule::open(&mut ir, &bytes, &ParseOptions::default()).unwrap().module();
        for module in [whole, lazy] {
            let make = module.walk_of::<MakeOp>(&ir).next().unwrap();
            assert_eq!(make.size(&ir), version as i32);
        }
    }
}

#[test]
fn a_failed_upgrade_and_an_unknown_version_leave_nothing() {
    let versioned = Dialects::from(toy().encoding(Versioned(2)));
    for (dialects, bytes, expected) in [
        (versioned.clone(), old_file(1, "hopeless"), "cannot be upgraded"),
        (versioned.clone(), old_file(2, ""), "is not an op of the dialect"),
        (versioned, old_file(3, ""), "version 3 of the dialect 'toy', but the latest known is 2"),
        (
            Dialects::new(),
            old_file(1, ""),
            "the dialect 'toy' has a version, but is not registered",
        ),
    ] {
        let mut ir = Ir::new(&Context::new(dialects));
        let error = read(&mut ir, &bytes).unwrap_err();
        assert!(error.message().contains(expected), "{error}");
        assert_eq!(ir.op_count(), 0);
    }
}
