//! The type of a function.

use regionir::prelude::*;

use super::nested::{parse_nested_type, print_nested_type};
use super::scalars::{LabelType, MetadataType, VoidType};

/// `!llvm.func<i32 (ptr, ...)>`: the type of a function. It has exactly one return type, which may
/// be [`VoidType`].
///
/// ```
/// use regionir::prelude::*;
/// use regionir_llvm::{FunctionType, PointerType};
///
/// let ctx = Context::new(regionir_llvm::dialect());
/// let printf = FunctionType::variadic(&ctx, ctx.int_type(32), &[PointerType::get(&ctx)]);
/// assert_eq!(printf.display(&ctx).to_string(), "!llvm.func<i32 (ptr, ...)>");
/// ```
#[doc(alias = "LLVMFunctionType")]
#[derive(Clone, Debug, PartialEq, Eq, DialectType)]
#[dialect_type(
    "llvm.func",
    readers,
    format = "`<` custom<NestedType>($return_type) ` ` custom<Params>($params, $var_arg) `>`",
    verify = Self::check_types
)]
pub struct FunctionType {
    /// The type of the result.
    pub return_type: Type,
    /// The types of the fixed parameters.
    pub params: Vec<Type>,
    /// Whether a call may pass more arguments.
    pub var_arg: bool,
}

impl FunctionType {
    /// The type of a function that takes exactly `params`.
    ///
    /// # Panics
    ///
    /// If a parameter is `void` or a function, or the result is a function, a label or metadata.
    #[track_caller]
    pub fn get(ctx: &Context, return_type: Type, params: &[Type]) -> Type {
        Self { return_type, params: params.to_vec(), var_arg: false }.to_type(ctx)
    }

    /// Like [`get`](Self::get), for a function that takes more arguments after `params`.
    #[track_caller]
    pub fn variadic(ctx: &Context, return_type: Type, params: &[Type]) -> Type {
        Self { return_type, params: params.to_vec(), var_arg: true }.to_type(ctx)
    }

    /// The type of a call's result, or `None` if the return type is `void`.
    pub fn result(&self, ctx: &Context) -> Option<Type> {
        (!self.return_type.is::<VoidType>(ctx)).then_some(self.return_type)
    }

    /// Whether a function may take a `ty`.
    #[doc(alias = "isValidArgumentType")]
    pub fn is_valid_param(ctx: &Context, ty: Type) -> bool {
        !(ty.is::<VoidType>(ctx) || ty.is::<Self>(ctx))
    }

    /// Whether a function may return a `ty`.
    #[doc(alias = "isValidResultType")]
    pub fn is_valid_result(ctx: &Context, ty: Type) -> bool {
        !(ty.is::<Self>(ctx) || ty.is::<LabelType>(ctx) || ty.is::<MetadataType>(ctx))
    }

    fn check_types(&self, ctx: &Context) -> Result<()> {
        let refuse = |verb: &str, ty: Type| {
            Err(Diagnostic::new(format_args!("a function cannot {verb} '{}'", ty.display(ctx))))
        };
        if !Self::is_valid_result(ctx, self.return_type) {
            return refuse("return", self.return_type);
        }
        match self.params.iter().find(|&&ty| !Self::is_valid_param(ctx, ty)) {
            Some(&ty) => refuse("take", ty),
            None => Ok(()),
        }
    }
}

/// Reads `(a, b)` or `(a, b, ...)`, and returns the types and whether there are dots.
fn parse_params(p: &mut Parser<'_>) -> Result<(Vec<Type>, bool)> {
    let mut params = Vec::new();
    let mut var_arg = false;
    p.list("(", ")", |p| {
        if var_arg {
            return Err(p.error("no parameter may follow '...'"));
        }
        var_arg = p.eat("...");
        if !var_arg {
            params.push(parse_nested_type(p)?);
        }
        Ok(())
    })?;
    Ok((params, var_arg))
}

fn print_params(p: &mut Printer<'_>, params: &[Type], &var_arg: &bool) {
    p.text("(").list(params, print_nested_type);
    if var_arg {
        p.text(if params.is_empty() { "..." } else { ", ..." });
    }
    p.text(")");
}
