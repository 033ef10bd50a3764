//! The types that have no members.

use regionir::prelude::*;

/// `!llvm.ptr` or `!llvm.ptr<1>`: a pointer. It does not say what it points to.
///
/// ```
/// use regionir::prelude::*;
/// use regionir_llvm::PointerType;
///
/// let ctx = Context::new(regionir_llvm::dialect());
/// assert_eq!(PointerType::get(&ctx), ctx.parse_type("!llvm.ptr")?);
/// assert_eq!(PointerType::address_space_of(&ctx, ctx.parse_type("!llvm.ptr<3>")?), Some(3));
/// # Ok::<(), Diagnostic>(())
/// ```
#[doc(alias = "LLVMPointerType")]
#[derive(Clone, Copy, Debug, PartialEq, Eq, DialectType)]
#[dialect_type("llvm.ptr", readers, derive_default, format = "(`<` $address_space^ `>`)?")]
pub struct PointerType {
    /// The address space. Ordinary memory is in 0.
    #[default]
    pub address_space: u32,
}

impl PointerType {
    /// `!llvm.ptr`, the pointer into address space 0.
    pub fn get(ctx: &Context) -> Type {
        Self::in_address_space(ctx, 0)
    }

    /// The pointer into `address_space`.
    pub fn in_address_space(ctx: &Context, address_space: u32) -> Type {
        Self { address_space }.to_type(ctx)
    }
}

/// Declares types without fields, each from its Rust name and its name in text.
macro_rules! plain_types {
    ($($(#[$doc:meta])* $name:ident $text:literal;)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, DialectType)]
        #[dialect_type($text)]
        pub struct $name;
    )*};
}

plain_types! {
    /// `!llvm.void`: the return type of a function that returns nothing.
    VoidType "llvm.void";
    /// `!llvm.token`: a value whose defining op must stay visible to its users.
    TokenType "llvm.token";
    /// `!llvm.label`: a basic block.
    LabelType "llvm.label";
    /// `!llvm.metadata`: metadata as an argument of an intrinsic.
    MetadataType "llvm.metadata";
    /// `!llvm.x86_amx`: a tile register of x86's matrix extensions.
    X86AMXType "llvm.x86_amx";
    /// `!llvm.ppc_fp128`: PowerPC's float, which is the sum of two `f64`s.
    PPCFP128Type "llvm.ppc_fp128";
}

/// `!llvm.target<"spirv.Image", f32, 1, 0>`: a type that only its target understands.
#[doc(alias = "LLVMTargetExtType")]
#[derive(Clone, Debug, PartialEq, Eq, DialectType)]
#[dialect_type("llvm.target", custom_syntax)]
pub struct TargetExtType {
    /// The name that the target knows it by.
    pub ext_type_name: Ident,
    /// The parameters that are types.
    pub type_params: Vec<Type>,
    /// The parameters that are integers.
    pub int_params: Vec<u32>,
}

impl TargetExtType {
    /// Whether a value of this type may be stored, loaded and allocated.
    pub fn supports_memory_ops(&self, ctx: &Context) -> bool {
        let name = self.ext_type_name.as_bytes(ctx);
        name.starts_with(b"spirv.") || name == b"aarch64.svcount"
    }

    /// Whether this type has a zero value, and a global may have this type.
    pub fn has_zero_value(&self, ctx: &Context) -> bool {
        self.ext_type_name.as_bytes(ctx).starts_with(b"spirv.")
    }

    fn parse(p: &mut Parser<'_>) -> Result<Self> {
        p.expect("<")?;
        let ext_type_name = p.string()?;
        let mut type_params = Vec::new();
        let mut int_params = Vec::new();
        while p.eat(",") {
            if p.is_number_next() || !int_params.is_empty() {
                int_params.push(p.integer()?);
            } else {
                type_params.push(p.short_type("llvm")?);
            }
        }
        p.expect(">")?;
        Ok(Self { ext_type_name, type_params, int_params })
    }

    fn print(&self, p: &mut Printer<'_>) {
        let name = self.ext_type_name.as_bytes(p.context());
        p.text("<").string(name);
        for &ty in &self.type_params {
            p.text(", ").ty(ty);
        }
        for &number in &self.int_params {
            p.text(", ").integer(number);
        }
        p.text(">");
    }
}
