//! `llvm.mlir.global`.

use regionir::SymbolRef;
use regionir::prelude::*;
use regionir::transforms::analysis::SymbolLinkage;
use regionir::transforms::memory::Global;

use super::checks::{check_module_level, check_type, ensure};
use super::comdat::check_comdat;
use super::constant_checks::{check_string, string_type};
use super::constraints::{GlobalValue, has_zero_value};
use super::function::ReturnOp;
use super::syntax::{
    eat_keyword, parse_comdat, parse_optional_region, print_comdat, print_keyword,
};
use crate::attrs::{Linkage, LinkageAttr, UnnamedAddr, Visibility};
use crate::debug::DIGlobalVariableExpressionAttr;
use crate::types::{ArrayType, TargetExtType};

/// Defines or declares a global variable. Its initial value is the attribute `value`, or what its
/// region returns. A declaration has neither.
///
/// | Its builder takes | For |
/// |---|---|
/// | `(name, Type, Linkage)` | a declaration, or a variable whose region you then fill |
/// | `(name, Type, Linkage, value: Attr)` | a variable with that initial value |
/// | `(name, bytes: &[u8])` | a private constant array of exactly those bytes |
///
/// ```mlir
/// llvm.mlir.global internal @count(0 : i32) : i32
/// llvm.mlir.global private constant @greeting("hello\00")
/// llvm.mlir.global external @pointer() : !llvm.ptr {
///   %0 = llvm.mlir.addressof @count : !llvm.ptr
///   llvm.return %0 : !llvm.ptr
/// }
/// ```
#[op("llvm.mlir.global", symbol, isolated, effect_free_regions, custom_syntax, no_builder,
     verify = Self::check, verify_regions = Self::check_initializer, implements(Global, SymbolLinkage, SymbolUser))]
pub struct GlobalOp {
    global_type: Type,
    /// Whether a write to the variable is undefined behaviour.
    constant: Unit,
    sym_name: SymbolName,
    linkage: LinkageAttr,
    dso_local: Unit,
    #[rename("thread_local_")]
    thread_local: Unit,
    externally_initialized: Unit,
    /// The initial value. Only a string is checked against the variable's type.
    value: Option<Attr>,
    /// A number of bytes that divides the address.
    alignment: Option<i64>,
    #[default(0)]
    addr_space: i32,
    #[fallback(UnnamedAddr::None)]
    unnamed_addr: Option<UnnamedAddr>,
    section: Option<Ident>,
    comdat: Option<SymbolRef>,
    dbg_exprs: Option<Vec<AttrOf<DIGlobalVariableExpressionAttr>>>,
    /// Whether other shared objects see the symbol.
    #[default(Visibility::Default)]
    #[rename("visibility_")]
    linker_visibility: Visibility,
    target_specific_attrs: Option<Vec<Attr>>,
    #[blocks(..=1)]
    #[ends_in(ReturnOp)]
    initializer: Region,
}

impl BuildArgs<GlobalOp> for (&str, Type, Linkage) {
    fn fill(self, ir: &Ir, state: &mut OperationState) {
        let (name, ty, linkage) = self;
        state.set_property(ir, GlobalOp::SYM_NAME, name).set_property(
            ir,
            GlobalOp::GLOBAL_TYPE,
            ty,
        );
        state.set_property(ir, GlobalOp::LINKAGE, linkage).add_empty_regions(1);
    }
}

impl BuildArgs<GlobalOp> for (&str, Type, Linkage, Attr) {
    fn fill(self, ir: &Ir, state: &mut OperationState) {
        let (name, ty, linkage, value) = self;
        BuildArgs::<GlobalOp>::fill((name, ty, linkage), ir, state);
        state.set_property(ir, GlobalOp::VALUE, value);
    }
}

impl<B: AsRef<[u8]>> BuildArgs<GlobalOp> for (&str, B) {
    fn fill(self, ir: &Ir, state: &mut OperationState) {
        let (name, bytes) = self;
        let ty = string_type(ir, bytes.as_ref());
        BuildArgs::<GlobalOp>::fill((name, ty, Linkage::Private, ir.string_attr(bytes)), ir, state);
        state.set_property(ir, GlobalOp::CONSTANT, Unit);
    }
}

/// The value that the region of a global or an alias returns.
pub(super) fn returned_value(ir: &Ir, initializer: Region) -> Option<Value> {
    initializer.entry(ir)?.last_op(ir)?.cast::<ReturnOp>(ir)?.arg(ir)
}

/// Checks that the ops in the region of a global or an alias have no effects.
pub(super) fn check_effect_free(ir: &Ir, initializer: Region) -> Result<()> {
    match initializer.ops(ir).find(|op| !op.is_effect_free(ir)) {
        Some(op) => Err(op.error(ir, "may have effects, so it cannot be in an initializer")),
        None => Ok(()),
    }
}

/// Checks that a global or an alias can have the type `ty`.
pub(super) fn check_global_type(ir: &Ir, op: Op, ty: Type) -> Result<()> {
    ensure!(GlobalValue::accepts(ir, ty), op, ir, "cannot have the type '{}'", ty.display(ir));
    Ok(())
}

impl GlobalOp {
    /// Whether the variable has no initial value.
    pub fn is_declaration(self, ir: &Ir) -> bool {
        self.value(ir).is_none() && self.initializer(ir).is_empty(ir)
    }

    /// The value that its region returns, if it has a region.
    pub fn initializer_value(self, ir: &Ir) -> Option<Value> {
        returned_value(ir, self.initializer(ir))
    }

    fn string(self, ir: &Ir) -> Option<Ident> {
        self.value(ir)?.as_ident(ir)
    }

    fn check(self, ir: &Ir) -> Result<()> {
        let ty = self.global_type(ir);
        let value = self.value(ir);
        check_global_type(ir, *self, ty)?;
        check_module_level(ir, *self)?;
        ensure!(self.addr_space(ir) >= 0, self, ir, "cannot have a negative address space");
        if let Some(text) = self.string(ir) {
            check_string(ir, text, ty).map_err(|problem| self.error(ir, problem))?;
        }
        if ty.is::<TargetExtType>(ir) {
            ensure!(has_zero_value(ir, ty), self, ir, "cannot have the type '{}'", ty.display(ir));
            ensure!(value.is_none(), self, ir, "cannot have a value of a target extension type");
        }
        match self.linkage(ir).linkage {
            Linkage::Common => {
                let is_zero = value.is_none_or(|value| is_zero(ir, value));
                ensure!(is_zero, self, ir, "must be zero to have 'common' linkage");
            }
            Linkage::Appending => {
                ensure!(
                    ty.is::<ArrayType>(ir),
                    self,
                    ir,
                    "must be an array to have 'appending' linkage"
                );
            }
            _ => {}
        }
        let is_aligned = self.alignment(ir).is_none_or(|bytes| (bytes as u64).is_power_of_two());
        ensure!(is_aligned, self, ir, "must have a power of two as its alignment");
        Ok(())
    }

    fn check_initializer(self, ir: &Ir) -> Result<()> {
        if self.initializer(ir).is_empty(ir) {
            return Ok(());
        }
        let Some(returned) = self.initializer_value(ir) else {
            return Err(self.error(ir, "must return a value from its region"));
        };
        check_type(ir, *self, "what its region returns", returned.ty(ir), self.global_type(ir))?;
        check_effect_free(ir, self.initializer(ir))?;
        ensure!(self.value(ir).is_none(), self, ir, "cannot have both a value and a region");
        Ok(())
    }

    fn parse(p: &mut OpParser<'_>, state: &mut OperationState) -> Result<()> {
        let ctx = p.context();
        parse_linker_keywords(p, state);
        if p.eat("constant") {
            state.set_property(ctx, Self::CONSTANT, Unit);
        }
        state.set_property(ctx, Self::SYM_NAME, p.symbol_name()?);
        p.expect("(")?;
        let value = if p.is_next(")") { None } else { Some(p.attr()?) };
        p.expect(")")?;
        if let Some(value) = value {
            state.set_property(ctx, Self::VALUE, value);
        }
        if let Some(comdat) = parse_comdat(p)? {
            state.set_property(ctx, Self::COMDAT, comdat);
        }
        p.attr_dict(state)?;

        if p.eat(":") {
            state.set_property(ctx, Self::GLOBAL_TYPE, p.ty()?);
            return parse_optional_region(p, state, &[]);
        }
        let Some(text) = value.and_then(|value| value.as_ident(ctx)) else {
            return Err(p.expected("':' and a type, which only a string may leave out"));
        };
        state.set_property(ctx, Self::GLOBAL_TYPE, string_type(ctx, text.as_bytes(ctx)));
        state.add_empty_regions(1);
        Ok(())
    }

    fn print(self, p: &mut OpPrinter<'_>) {
        let ir = p.ir();
        let linkage = self.linkage(ir).linkage;
        let visibility = self.linker_visibility(ir);
        print_linker_keywords(p, linkage, visibility, self.thread_local(ir), self.unnamed_addr(ir));
        p.text(if self.constant(ir) { " constant " } else { " " });
        let SymbolName(name) = self.sym_name(ir);
        p.symbol_name(name).text("(");
        if let Some(value) = self.value(ir) {
            p.attr(value);
        }
        p.text(")");
        print_comdat(p, self.comdat(ir));

        // MLIR prints `addr_space` even if it has its default, which `attr_dict` would leave out.
        let printed = ["constant", "sym_name", "value", "comdat", "global_type"];
        let is_printed = |attr: &NamedAttr| {
            let mut names = LINKER_KEYWORDS.iter().chain(&printed);
            names.any(|name| name.as_bytes() == attr.name.as_bytes(ir))
        };
        let mut attrs: Vec<NamedAttr> = self.attrs(ir).filter(|attr| !is_printed(attr)).collect();
        attrs.sort_by_key(|attr| attr.name.as_bytes(ir));
        p.text(" ").dict(attrs);

        if self.string(ir).is_none() {
            p.text(" : ").ty(self.global_type(ir));
        }
        if !self.initializer(ir).is_empty(ir) {
            p.text(" ").region(self.initializer(ir), RegionStyle::WHOLE);
        }
    }
}

/// The properties that [`parse_linker_keywords`] reads.
pub(super) const LINKER_KEYWORDS: [&str; 4] =
    ["linkage", "visibility_", "thread_local_", "unnamed_addr"];

/// Reads the keywords that a global and an alias start with.
pub(super) fn parse_linker_keywords(p: &mut OpParser<'_>, state: &mut OperationState) {
    let ctx = p.context();
    let values = [
        Some(LinkageAttr { linkage: eat_keyword(p).unwrap_or(Linkage::External) }.to_attr(ctx)),
        eat_keyword::<Visibility>(p).map(|visibility| visibility.to_attr(ctx)),
        p.eat("thread_local").then(|| ctx.unit_attr()),
        Some(eat_keyword(p).unwrap_or(UnnamedAddr::None).to_attr(ctx)),
    ];
    for (name, value) in LINKER_KEYWORDS.into_iter().zip(values) {
        state.add_attrs(value.map(|value| ctx.named_attr(name, value)));
    }
}

/// Writes the keywords that [`parse_linker_keywords`] reads.
pub(super) fn print_linker_keywords(
    p: &mut OpPrinter<'_>,
    linkage: Linkage,
    visibility: Visibility,
    is_thread_local: bool,
    unnamed_addr: UnnamedAddr,
) {
    p.text(" ").text(linkage.keyword());
    print_keyword(p, visibility, Visibility::Default);
    p.text(if is_thread_local { " thread_local" } else { "" });
    print_keyword(p, unnamed_addr, UnnamedAddr::None);
}

/// Whether `value` is a number that is zero, or elements or arrays of such numbers.
fn is_zero(ctx: &Context, value: Attr) -> bool {
    let mut seen = HandleSet::new();
    let mut pending = vec![value];
    while let Some(value) = pending.pop() {
        let is_zero = match value.kind(ctx) {
            AttrKind::Int(int) => int.value().is_zero(),
            AttrKind::Float(float) => float.to_f64() == 0.0,
            AttrKind::Dense { values, .. } => {
                let floats = value.as_elements(ctx).and_then(|elements| elements.floats());
                // A splat may stand for very many elements.
                let stored = if values.is_splat() { 1 } else { usize::MAX };
                values.as_bytes().iter().all(|&byte| byte == 0)
                    || floats.is_some_and(|all| all.take(stored).all(|float| float.to_f64() == 0.0))
            }
            AttrKind::Array(items) => {
                pending.extend(items.iter().filter(|&&item| seen.insert(item)));
                true
            }
            _ => false,
        };
        if !is_zero {
            return false;
        }
    }
    true
}

impl SymbolUser for GlobalOp {
    fn verify_symbol_uses(&self, ir: &Ir, tables: &mut SymbolTables) -> Result<()> {
        check_comdat(ir, **self, self.comdat(ir), tables)
    }
}
