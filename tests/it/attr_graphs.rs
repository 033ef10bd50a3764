//! Types and attributes that form graphs: their aliases, handles and readers.

use expect_test::expect;
use regionir::prelude::*;

use crate::support::parse_in;

#[derive(Debug, PartialEq, DialectAttr)]
#[dialect_attr("t.node", alias, readers, camel_case, derive_default)]
struct NodeAttr {
    #[default(1)]
    line_number: u32,
    #[list]
    uses: Vec<AttrOf<NodeAttr>>,
    #[rename("type")]
    ty: Option<Type>,
    leaf: Option<LeafAttr>,
    note: Option<Attr>,
}

#[derive(Debug, PartialEq, DialectAttr)]
#[dialect_attr("t.leaf", alias = "tip", readers)]
struct LeafAttr {
    sizes: Vec<i32>,
}

#[derive(Debug, PartialEq, DialectType)]
#[dialect_type("t.pair", format = "`<` custom<Short>($left) `,` custom<Short>($right) `>`")]
struct PairType {
    left: Type,
    right: Type,
}

#[derive(Debug, PartialEq, DialectType)]
#[dialect_type("t.named", alias)]
struct NamedType;

fn parse_short(p: &mut Parser<'_>) -> Result<Type> {
    p.short_type("t")
}

fn print_short(p: &mut Printer<'_>, &ty: &Type) {
    p.short_type("t", ty);
}

/// Accepts `i8`, and pairs of what it accepts.
struct Bytes;

impl TypeConstraint for Bytes {
    const DESCRIPTION: &'static str = "made of bytes";

    fn accepts(ctx: &Context, ty: Type) -> bool {
        match ty.downcast(ctx) {
            Some(PairType { left, right }) => {
                left.satisfies_cached::<Self>(ctx) && right.satisfies_cached::<Self>(ctx)
            }
            None => ty == ctx.int_type(8),
        }
    }
}

fn dialect() -> Dialect {
    Dialect::new("t").attr::<NodeAttr>().attr::<LeafAttr>().ty::<PairType>().ty::<NamedType>()
}

fn text_with_locations(ir: &Ir, module: ModuleOp) -> String {
    let mut options = PrintOptions::default();
    options.debug_info = true;
    module.display_with(ir, options).to_string()
}

#[test]
fn an_alias_is_defined_before_its_uses_and_after_the_op_if_only_locations_use_it() {
    let text = r#"module attributes {
        t.a = #t.node<leaf = <[1]>, uses = <>, <lineNumber = 2>, type = !t.pair<pair<i8, i8>, named>>
    } {} loc(fused<#t.node<uses = <lineNumber = 3>, <>>>[unknown])"#;
    let (ir, module) = parse_in(dialect(), text);
    let printed = text_with_locations(&ir, module);
    expect![[r#"
        !named = !t.named
        #node1 = #t.node<>
        #node2 = #t.node<lineNumber = 2>
        #tip = #t.leaf<[1]>
        #node4 = #t.node<uses = #node1, #node2, type = !t.pair<pair<i8, i8>, !named>, leaf = #tip>
        module attributes {t.a = #node4} {
        } loc(#loc1)
        #loc = loc(unknown)
        #node = #t.node<lineNumber = 3>
        #node3 = #t.node<uses = #node, #node1>
        #loc1 = loc(fused<#node3>[#loc])
    "#]]
    .assert_eq(&printed);
    let (other, reread) = parse_in(dialect(), &printed);
    assert_eq!(text_with_locations(&other, reread), printed);
}

#[test]
fn a_long_chain_in_which_each_node_is_used_twice_has_linear_text() {
    const LENGTH: usize = 10_000;
    let (mut ir, module) = parse_in(dialect(), r#""x.op"() ({ ^bb0(%a: i8): }) : () -> ()"#);
    let mut node = AttrOf::new(&ir, &NodeAttr::default());
    for _ in 1..LENGTH {
        node = AttrOf::new(&ir, &NodeAttr { uses: vec![node, node], ..NodeAttr::default() });
    }
    let op = module.body(&ir).first_op(&ir).unwrap();
    let loc = ir.fused_loc(&[ir.file_loc("a.c", 1, 1)], Some(node.attr()));
    let block = op.regions(&ir).next().unwrap().entry(&ir).unwrap();
    ir.add_argument(block, loc, ir.bool_type());

    let printed = text_with_locations(&ir, module);
    assert!(printed.len() < 64 * LENGTH && !printed.contains("#shared"));
    assert!(printed.contains("i1 loc(fused<#node9999>["));
    let (other, reread) = parse_in(dialect(), &printed);
    assert_eq!(text_with_locations(&other, reread), printed);
    // By itself, an op or an attribute has aliases only where it needs them.
    assert!(node.attr().display(&ir).to_string().len() < 64 * LENGTH);
}

#[test]
fn what_has_no_alias_is_still_shared_and_limited_within_what_has_one() {
    let (mut ir, module) = parse_in(dialect(), "module {}");
    let mut note = ir.unit_attr();
    for _ in 0..100 {
        note = ir.array_attr(&[note, note]);
    }
    ir.set_attr(module, "t.a", NodeAttr { note: Some(note), ..NodeAttr::default() }.to_attr(&ir));
    assert!(module.display(&ir).to_string().len() < 10_000);

    let inline = format!("#t.node{}{}", "<uses = ".repeat(1001), ">".repeat(1001));
    assert!(ir.parse_attr(inline).unwrap_err().message().starts_with("nesting is deeper"));
}

#[test]
fn a_reader_gives_one_field_of_its_own_kind() {
    let ctx = Context::new(dialect());
    let node = ctx.parse_attr("#t.node<uses = <>, <lineNumber = 7>, type = i8>").unwrap();
    assert_eq!(NodeAttr::line_number_of(&ctx, node), Some(1));
    assert_eq!(NodeAttr::ty_of(&ctx, node), Some(ctx.int_type(8)));
    assert_eq!(NodeAttr::leaf_of(&ctx, node), None);
    let uses = NodeAttr::uses_of(&ctx, node).unwrap();
    assert_eq!((uses.len(), uses.get(2)), (2, None));
    assert_eq!(uses.map(|used| used.get(&ctx).line_number).collect::<Vec<_>>(), [1, 7]);

    let leaf = ctx.parse_attr("#t.leaf<[4, -5, 6]>").unwrap();
    assert_eq!(LeafAttr::sizes_of(&ctx, leaf).unwrap().get(1), Some(-5));
    assert_eq!(NodeAttr::line_number_of(&ctx, leaf), None);
    assert!(leaf.is::<LeafAttr>(&ctx) && !leaf.is::<NodeAttr>(&ctx));
    let error = ctx.parse_attr("#t.node<uses = #t.leaf<[]>>").unwrap_err();
    assert_eq!(error.message(), "expected a #t.node");
}

#[test]
fn a_cached_constraint_visits_each_type_once_at_any_depth() {
    let ctx = Context::new(dialect());
    let pair = |left, right| PairType { left, right }.to_type(&ctx);
    let bytes = (0..20_000).fold(ctx.int_type(8), |half, _| pair(half, half));
    assert!(Bytes::accepts(&ctx, bytes));
    assert!(!Bytes::accepts(&ctx, pair(bytes, ctx.f32_type())));
}
