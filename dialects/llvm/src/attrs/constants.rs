//! Constants that no builtin attribute can express, and ranges of integers.

use regionir::prelude::*;

use super::classes::IntegerAttr;

/// `#llvm.zero`: the value of any type whose bits are all zero.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, DialectAttr)]
#[dialect_attr("llvm.zero")]
pub struct ZeroAttr;

/// `#llvm.undef`: a value that may be any bits at each use.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, DialectAttr)]
#[dialect_attr("llvm.undef")]
pub struct UndefAttr;

/// `#llvm.poison`: the result of an op whose promise was broken.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, DialectAttr)]
#[dialect_attr("llvm.poison")]
pub struct PoisonAttr;

/// `#llvm<dso_local_equivalent @f>`: a function that acts like another, and is in this shared
/// object.
#[derive(Clone, Copy, Debug, PartialEq, Eq, DialectAttr)]
#[dialect_attr("llvm.dso_local_equivalent", format = "$sym")]
pub struct DSOLocalEquivalentAttr {
    /// The function that it acts like.
    pub sym: FlatSymbolRef,
}

/// `#llvm.blocktag<id = 1>`: the name of a block whose address is taken.
#[derive(Clone, Copy, Debug, PartialEq, Eq, DialectAttr)]
#[dialect_attr("llvm.blocktag", format = "`<` struct(params) `>`")]
pub struct BlockTagAttr {
    /// A number that no other tag in the function has.
    pub id: u32,
}

/// `#llvm.blockaddress<function = @f, tag = <id = 1>>`: the address of a block.
#[derive(Clone, Copy, Debug, PartialEq, Eq, DialectAttr)]
#[dialect_attr("llvm.blockaddress", format = "`<` struct(params) `>`")]
pub struct BlockAddressAttr {
    /// The function that holds the block.
    pub function: FlatSymbolRef,
    /// The tag of the block.
    pub tag: BlockTagAttr,
}

/// `#llvm.constant_range<i32, 0, 10>`: a range of integers, which may wrap around.
#[derive(Clone, Copy, Debug, PartialEq, Eq, DialectAttr)]
#[dialect_attr("llvm.constant_range", custom_syntax, verify = Self::check_bounds)]
pub struct ConstantRangeAttr {
    /// The first integer in the range.
    pub lower: IntegerAttr,
    /// The first integer after the range. It has the type of `lower`, which is signless.
    pub upper: IntegerAttr,
}

impl ConstantRangeAttr {
    /// The range from `lower` up to but without `upper`. Both are wrapped to `width` bits.
    #[track_caller]
    pub fn new(ctx: &Context, width: u32, lower: impl Into<Int>, upper: impl Into<Int>) -> Self {
        let ty = ctx.int_type(width);
        let bound = |value: Int| {
            IntegerAttr::from_attr(ctx, ctx.int_attr(ty, value)).expect("this is an integer")
        };
        Self { lower: bound(lower.into()), upper: bound(upper.into()) }
    }

    /// The type of the integers.
    pub fn ty(self, ctx: &Context) -> Type {
        self.lower.attr().ty(ctx).expect("an integer has a type")
    }

    fn check_bounds(&self, ctx: &Context) -> Result<()> {
        let ty = self.ty(ctx);
        if !SignlessInteger::accepts(ctx, ty) || self.upper.attr().ty(ctx) != Some(ty) {
            return Err(Diagnostic::new("the bounds must be signless integers of one width"));
        }
        Ok(())
    }

    fn parse(p: &mut Parser<'_>) -> Result<Self> {
        p.expect("<")?;
        let start = p.mark();
        let width = p.ty()?.int_width(p.context());
        let width = width.ok_or_else(|| p.error_at(start, "expected an integer type"))?;
        p.expect(",")?;
        let lower = p.big_integer()?;
        p.expect(",")?;
        let upper = p.big_integer()?;
        p.expect(">")?;
        Ok(Self::new(p.context(), width, lower, upper))
    }

    fn print(&self, p: &mut Printer<'_>) {
        let ctx = p.context();
        p.text("<").ty(self.ty(ctx)).text(", ").integer(self.lower.value(ctx));
        p.text(", ").integer(self.upper.value(ctx)).text(">");
    }
}
