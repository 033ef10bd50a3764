//! The two builtin ops, declared by hand because `#[op]` builds on this crate.

use crate::interfaces::{Fold, Folded};
use crate::schema::Syntax;
use crate::schema::declared::DeclaredBuilder;
use crate::schema::format::{Element, Format, Typed};
use crate::{
    Arity, Attr, Block, BlockCount, DeclaredOp, Ident, Interfaces, Ir, Op, OpSchema,
    OperationState, Presence, PropertySchema, RegionSchema, Result, SymbolName, Traits, Type,
    Value, ValueSchema, Values, symbols, typed_op,
};

typed_op! {
    /// `builtin.module`: the top of a file, and a symbol table.
    ///
    /// Build it from `()`, or from a name. It starts with its one block.
    ///
    /// ```
    /// use regionir::prelude::*;
    ///
    /// let mut ir = Ir::new(&Context::new(Dialects::new()));
    /// let mut b = OpBuilder::new(&mut ir);
    /// let module = b.create::<ModuleOp>(b.here(), ());
    /// b.set_insertion_point_to_end(module.body(&b));
    /// b.create::<ModuleOp>(b.here(), "inner");
    /// assert!(SymbolTable::new(&ir, module).lookup(&ir, "inner").is_some());
    /// ```
    pub struct ModuleOp
}

impl DeclaredOp for ModuleOp {
    const NAME: &'static str = "builtin.module";
    const SCHEMA: &'static OpSchema = &{
        let mut schema = OpSchema::new(Self::NAME);
        schema.summary = "The top of a file, and a symbol table.";
        schema.traits = Traits::ISOLATED
            .union(Traits::SYMBOL)
            .union(Traits::SYMBOL_TABLE)
            .union(Traits::NO_TERMINATOR)
            .union(Traits::GRAPH_REGIONS)
            .union(Traits::NO_REGION_ARGUMENTS);
        schema.properties = &const {
            [
                PropertySchema::of::<SymbolName>(symbols::NAME, Presence::Optional),
                PropertySchema::of::<Ident>(symbols::VISIBILITY, Presence::Optional),
            ]
        };
        schema.regions = &const {
            [RegionSchema { blocks: BlockCount::One, ..RegionSchema::new("body", Arity::One) }]
        };
        schema.default_dialect = Some("builtin");
        schema.hooks.verify = Some(verify_module);
        schema.hooks.syntax = Syntax::Format(&Format {
            elements: &[
                Element::Optional {
                    anchor: &Element::Property(0),
                    then: &[Element::Space, Element::Property(0)],
                    otherwise: &[],
                },
                Element::AttrDict { keyword: true },
                Element::Space,
                Element::Regions(Some(0)),
            ],
            inference: &[],
            // Only the first property, the name, is shown.
            shown_properties: 1,
        });
        schema
    };
}

fn verify_module(op: Op, ir: &Ir) -> Result<()> {
    for attr in op.discardable_attrs(ir) {
        if !attr.name.as_bytes(ir).contains(&b'.') {
            let name = attr.name.display(ir);
            return Err(op.error(
                ir,
                format_args!("can only have attributes with dialect-prefixed names, not '{name}'"),
            ));
        }
    }
    Ok(())
}

impl ModuleOp {
    /// The block that holds its ops. It panics if a broken module has none.
    #[inline]
    #[track_caller]
    pub fn body(self, ir: &Ir) -> Block {
        self.region_at(ir, 0).entry(ir).expect("the module has no block")
    }
}

impl DeclaredBuilder<()> for ModuleOp {
    fn fill_from((): (), _: &Ir, state: &mut OperationState) {
        state.add_region_with_block();
    }
}

impl DeclaredBuilder<&str> for ModuleOp {
    fn fill_from(name: &str, ir: &Ir, state: &mut OperationState) {
        state.add_region_with_block().add_attr(ir.named_attr(symbols::NAME, ir.string_attr(name)));
    }
}

typed_op! {
    /// `builtin.unrealized_conversion_cast`: stands between old and new types during a conversion.
    ///
    /// Build it from the result types and the inputs.
    pub struct UnrealizedConversionCastOp
}

impl DeclaredOp for UnrealizedConversionCastOp {
    const NAME: &'static str = "builtin.unrealized_conversion_cast";
    const SCHEMA: &'static OpSchema = &{
        let mut schema = OpSchema::new(Self::NAME);
        schema.summary = "Stands between old and new types during a conversion.";
        schema.traits = Traits::PURE;
        schema.operands = &const { [ValueSchema::new("inputs", Arity::Variadic)] };
        schema.results = &const { [ValueSchema::new("outputs", Arity::Variadic)] };
        schema.hooks.verify = Some(verify_cast);
        schema.hooks.syntax = Syntax::Format(&Format {
            elements: &[
                Element::Optional {
                    anchor: &Element::Operands(Some(0)),
                    then: &[
                        Element::Space,
                        Element::Operands(Some(0)),
                        Element::Literal(":", " : "),
                        Element::Types(Typed::Operands(Some(0))),
                    ],
                    otherwise: &[],
                },
                Element::Literal("to", " to "),
                Element::Types(Typed::Results(Some(0))),
                Element::AttrDict { keyword: false },
            ],
            inference: &[],
            shown_properties: 0,
        });
        schema
    };

    fn interfaces(interfaces: &mut Interfaces<Self>) {
        interfaces.add::<dyn Fold>(|op| Box::new(op));
    }
}

fn verify_cast(op: Op, ir: &Ir) -> Result<()> {
    if op.results(ir).is_empty() {
        return Err(op.error(ir, "needs at least one result"));
    }
    Ok(())
}

impl Fold for UnrealizedConversionCastOp {
    /// A cast that changes no type, or that undoes the whole of another, is not needed.
    fn fold(&self, ir: &Ir, _: &[Option<Attr>]) -> Option<Vec<Folded>> {
        let has_output_types =
            |values: &Values<'_>| values.clone().types(ir).eq(self.result_types(ir));
        let mut sources = self.inputs(ir);
        if !has_output_types(&sources) {
            let earlier = sources.get(0)?.defined_by::<Self>(ir)?;
            if !earlier.outputs(ir).eq(sources) {
                return None;
            }
            sources = earlier.inputs(ir);
        }
        // In a graph region a cast can use its own result, which must not replace itself.
        let is_cyclic = sources.clone().any(|source| source.defining_op(ir) == Some(**self));
        if is_cyclic || !has_output_types(&sources) {
            return None;
        }
        Some(sources.map(Folded::from).collect())
    }
}

impl UnrealizedConversionCastOp {
    /// The values of the old types.
    pub fn inputs(self, ir: &Ir) -> Values<'_> {
        self.operands(ir)
    }

    /// The values of the new types.
    pub fn outputs(self, ir: &Ir) -> Values<'_> {
        self.results(ir)
    }
}

impl<T: AsRef<[Type]>, V: AsRef<[Value]>> DeclaredBuilder<(T, V)> for UnrealizedConversionCastOp {
    fn fill_from((result_types, inputs): (T, V), _: &Ir, state: &mut OperationState) {
        state.add_results(result_types.as_ref().iter().copied());
        state.add_operands(inputs.as_ref().iter().copied());
    }
}
