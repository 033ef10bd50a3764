//! Global variables.

use regionir::{OpResult, op};
use regionir_ir::interfaces::{Linkable, SymbolUser};
use regionir_ir::{
    Attr, AttrKind, AttrValue, BuildArgs, Context, FlatSymbolRef, Ident, Ir, OpParser, OpPrinter,
    OperationState, Result, SymbolName, SymbolTables, Type, TypeKind, Unit,
};
use regionir_transforms::memory::{Address, Global};

use super::checks::check_alignment;
use super::constraints::RankedMemRef;
use super::types::MemRefType;
use crate::checks::ensure;

/// Defines or declares a global variable of a static shape.
///
/// Its builder takes the name and the type for a declaration. For a definition, it also takes the
/// initial value.
///
/// ```mlir
/// memref.global "private" constant @primes : memref<3xi32> = dense<[2, 3, 5]>
/// memref.global @scratch : memref<64xi8> = uninitialized
/// memref.global @external : memref<f32>
/// ```
#[op("memref.global", symbol, verify = Self::check, implements(Linkable, Global),
     format = "($sym_visibility^)? (`constant` $is_constant^)? $sym_name `:` \
               custom<TypeAndValue>($memref_type, $initial_value) attr-dict")]
pub struct GlobalOp {
    sym_name: SymbolName,
    sym_visibility: Option<Ident>,
    #[rename("type")]
    memref_type: Type,
    /// Elements of a tensor type, or `unit` for uninitialized memory. A declaration has none.
    initial_value: Option<Attr>,
    /// Whether a write to the variable is undefined behaviour.
    #[rename("constant")]
    is_constant: Unit,
    /// A number of bytes that divides the address.
    alignment: Option<i64>,
}

impl BuildArgs<GlobalOp> for (&str, Type, Attr) {
    fn fill(self, ir: &Ir, state: &mut OperationState) {
        let (name, ty, initial_value) = self;
        BuildArgs::<GlobalOp>::fill((name, ty), ir, state);
        state.set_property(ir, GlobalOp::INITIAL_VALUE, initial_value);
    }
}

/// The parts of `ty`, if it is a memref whose sizes are all known.
fn static_memref(ctx: &Context, ty: Type) -> Option<MemRefType<'_>> {
    MemRefType::of(ctx, ty).filter(|memref| memref.dynamic_size_count() == 0)
}

/// The type of `value`, if it holds elements. An attribute of an unknown dialect might.
fn type_of_elements(ctx: &Context, value: Attr) -> Option<Type> {
    match value.kind(ctx) {
        AttrKind::Dense { ty, .. }
        | AttrKind::DenseStrings { ty, .. }
        | AttrKind::DenseResource { ty, .. }
        | AttrKind::Sparse { ty, .. } => Some(ty),
        AttrKind::Opaque { ty, .. } => ty,
        _ => None,
    }
}

impl GlobalOp {
    fn check(self, ir: &Ir) -> Result<()> {
        check_alignment(ir, *self, self.alignment(ir))?;
        let Some(memref) = static_memref(ir, self.memref_type(ir)) else {
            return Err(self.error(ir, "must have a memref type with a static shape"));
        };
        let Some(value) = self.initial_value(ir).filter(|&value| value != ir.unit_attr()) else {
            return Ok(());
        };
        let Some(ty) = type_of_elements(ir, value) else {
            return Err(self.error(ir, "must have elements or 'unit' as its initial value"));
        };
        let fits = matches!(ty.kind(ir), TypeKind::Tensor { shape: Some(shape), element, .. }
            if shape == memref.shape && element == memref.element);
        ensure!(
            fits,
            self,
            ir,
            "must have a tensor of its own shape and element type as its initial value"
        );
        Ok(())
    }
}

fn parse_type_and_value(p: &mut OpParser<'_>) -> Result<(Type, Option<Attr>)> {
    let ctx = p.context();
    let start = p.mark();
    let ty = p.ty()?;
    let Some(MemRefType { shape, element, .. }) = static_memref(ctx, ty) else {
        return Err(p.error_at(start, "expected a memref type with a static shape"));
    };
    if !p.eat("=") {
        return Ok((ty, None));
    }
    if p.eat("uninitialized") {
        return Ok((ty, Some(ctx.unit_attr())));
    }
    let start = p.mark();
    let tensor = ctx.try_type(TypeKind::Tensor { shape: Some(shape), element, encoding: None });
    let tensor = tensor.map_err(|error| p.error_at(start, error.message()))?;
    let value = p.elements_of_type(tensor)?;
    if type_of_elements(ctx, value).is_none() {
        return Err(p.error_at(start, "expected elements or 'uninitialized'"));
    }
    Ok((ty, Some(value)))
}

fn print_type_and_value(p: &mut OpPrinter<'_>, ty: Type, value: Option<Attr>) {
    p.ty(ty);
    if value == Some(p.context().unit_attr()) {
        p.text(" = uninitialized");
    } else if let Some(value) = value {
        p.text(" = ").elements_without_type(value);
    }
}

impl Linkable for GlobalOp {
    fn is_declaration(&self, ir: &Ir) -> bool {
        self.initial_value(ir).is_none()
    }

    fn symbol_type(&self, ir: &Ir) -> Type {
        self.memref_type(ir)
    }
}

/// The memref of a global variable. Its builder also takes just a [`GlobalOp`].
///
/// ```mlir
/// %primes = memref.get_global @primes : memref<3xi32>
/// ```
#[op(
    "memref.get_global",
    pure,
    implements(SymbolUser, Address),
    format = "$global `:` type($result) attr-dict"
)]
pub struct GetGlobalOp {
    #[rename("name")]
    global: FlatSymbolRef,
    #[ty(RankedMemRef)]
    result: OpResult,
}

impl BuildArgs<GetGlobalOp> for GlobalOp {
    fn fill(self, ir: &Ir, state: &mut OperationState) {
        let SymbolName(name) = self.sym_name(ir);
        BuildArgs::<GetGlobalOp>::fill((self.memref_type(ir), name), ir, state);
    }
}

impl GetGlobalOp {
    /// The variable that the op refers to.
    pub fn resolve(self, ir: &Ir, tables: &mut SymbolTables) -> Option<GlobalOp> {
        tables.resolve(ir, self, self.global(ir).to_attr(ir))?.cast(ir)
    }
}

impl SymbolUser for GetGlobalOp {
    fn verify_symbol_uses(&self, ir: &Ir, tables: &mut SymbolTables) -> Result<()> {
        let Some(global) = self.resolve(ir, tables) else {
            let FlatSymbolRef(name) = self.global(ir);
            let problem =
                format_args!("refers to @{}, which is not a 'memref.global'", name.display(ir));
            return Err(self.error(ir, problem));
        };
        let ty = global.memref_type(ir);
        ensure!(
            ty == self.result(ir).ty(ir),
            self,
            ir,
            "must have the global's type, '{}'",
            ty.display(ir)
        );
        Ok(())
    }
}
