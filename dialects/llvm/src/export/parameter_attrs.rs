//! The attributes of parameters and results, with LLVM's rules for them.

use regionir::layout::DataLayout;
use regionir::prelude::*;

use super::problem::{Outcome, alignment, refuse, require};
use super::text::put;
use super::types::Types;
use crate::attrs::ConstantRangeAttr;
use crate::ops::constraints::{address_space, scalar};
use crate::types::VoidType;

/// The greatest value of `alignstack`.
pub(super) const MAX_STACK_ALIGNMENT: u64 = 256;
/// The size of a parameter that is passed in memory must be below this many bytes.
const IN_MEMORY_LIMIT: u64 = 1 << 32;

/// The attributes of one parameter or result.
#[derive(Clone, Default)]
pub(super) struct ParameterAttrs {
    /// Each attribute, after a space.
    pub(super) text: Vec<u8>,
    /// The part of the text that affects the calling convention.
    pub(super) abi: Vec<u8>,
    pub(super) kinds: Kinds,
}

/// A set of the attributes in [`RULES`].
#[derive(Clone, Copy, Default)]
pub(super) struct Kinds(u32);

#[derive(Clone, Copy, PartialEq)]
enum Holds {
    Unit,
    Bytes,
    Type,
    Range,
}

#[derive(Clone, Copy)]
enum Describes {
    Anything,
    Integer,
    Integers,
    Pointer,
    Pointers,
}

/// The name after `llvm.`, the value, the type that is described, and whether a result can have it.
const RULES: &[(&str, Holds, Describes, bool)] = &[
    ("align", Holds::Bytes, Describes::Pointers, true),
    ("alignstack", Holds::Bytes, Describes::Anything, false),
    ("allocalign", Holds::Unit, Describes::Integer, false),
    ("allocptr", Holds::Unit, Describes::Pointer, false),
    ("byref", Holds::Type, Describes::Pointer, false),
    ("byval", Holds::Type, Describes::Pointer, false),
    ("dereferenceable", Holds::Bytes, Describes::Pointer, true),
    ("dereferenceable_or_null", Holds::Bytes, Describes::Pointer, true),
    ("elementtype", Holds::Type, Describes::Pointer, false),
    ("inalloca", Holds::Type, Describes::Pointer, false),
    ("inreg", Holds::Unit, Describes::Anything, true),
    ("nest", Holds::Unit, Describes::Pointer, false),
    ("noalias", Holds::Unit, Describes::Pointer, true),
    ("nocapture", Holds::Unit, Describes::Pointer, false),
    ("nofree", Holds::Unit, Describes::Pointer, false),
    ("nonnull", Holds::Unit, Describes::Pointer, true),
    ("noundef", Holds::Unit, Describes::Anything, true),
    ("preallocated", Holds::Type, Describes::Pointer, false),
    ("range", Holds::Range, Describes::Integers, true),
    ("readnone", Holds::Unit, Describes::Pointer, false),
    ("readonly", Holds::Unit, Describes::Pointer, false),
    ("returned", Holds::Unit, Describes::Anything, false),
    ("signext", Holds::Unit, Describes::Integer, true),
    ("sret", Holds::Type, Describes::Pointer, false),
    ("writeonly", Holds::Unit, Describes::Pointer, false),
    ("zeroext", Holds::Unit, Describes::Integer, true),
];

/// A parameter can have at most one attribute of each group.
const EXCLUSIVE: &[Kinds] = &[
    Kinds::of(&["byref", "byval", "inalloca", "nest", "preallocated", "sret"]),
    Kinds::of(&["byref", "byval", "inalloca", "nest", "preallocated", "inreg"]),
    Kinds::of(&["inalloca", "readonly"]),
    Kinds::of(&["returned", "sret"]),
    Kinds::of(&["signext", "zeroext"]),
    Kinds::of(&["readnone", "readonly", "writeonly"]),
];

impl Kinds {
    pub(super) const BYVAL: Self = Self::of(&["byval"]);
    pub(super) const ELEMENT_TYPE: Self = Self::of(&["elementtype"]);
    pub(super) const INALLOCA: Self = Self::of(&["inalloca"]);
    pub(super) const PREALLOCATED: Self = Self::of(&["preallocated"]);
    pub(super) const SRET: Self = Self::of(&["sret"]);
    /// The attributes of an argument that is on the stack.
    pub(super) const ON_STACK: Self = Self::of(&["byval", "inalloca", "preallocated"]);
    /// What a guaranteed tail call cannot have under `tailcc`.
    pub(super) const NOT_IN_TAIL: Self = Self::of(&["byref", "inalloca", "inreg", "preallocated"]);
    const ABI: Self =
        Self::of(&["alignstack", "byref", "byval", "inalloca", "inreg", "preallocated", "sret"]);
    /// With these, `align` affects the calling convention.
    const ALIGNED_COPY: Self = Self::of(&["byref", "byval"]);
    const RETURNED: Self = Self::of(&["returned"]);
    /// At most one parameter of a function can have each of these.
    const UNIQUE: Self = Self::of(&["nest", "returned", "sret"]);

    const fn of(names: &[&str]) -> Self {
        let mut bits: u32 = 0;
        let mut pair = 0;
        while pair < names.len() * RULES.len() {
            let index = pair % RULES.len();
            if is_same(RULES[index].0.as_bytes(), names[pair / RULES.len()].as_bytes()) {
                bits |= 1 << index;
            }
            pair += 1;
        }
        assert!(bits.count_ones() as usize == names.len(), "each name must have a rule");
        Self(bits)
    }

    /// Whether it has any of `other`.
    pub(super) fn has(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }

    fn names(self) -> String {
        let rules = RULES.iter().enumerate().filter(|&(index, _)| self.has(Self(1 << index)));
        rules.map(|(_, rule)| format!("'llvm.{}'", rule.0)).collect::<Vec<_>>().join(" and ")
    }

    /// Checks that a result can have these attributes.
    pub(super) fn check_on_result(self) -> Outcome {
        for (index, &(name, _, _, suits_results)) in RULES.iter().enumerate() {
            let is_stated = self.has(Self(1 << index));
            require!(suits_results || !is_stated, "a result cannot have 'llvm.{name}'");
        }
        Ok(())
    }
}

/// `==`, for constants.
const fn is_same(first: &[u8], second: &[u8]) -> bool {
    match (first, second) {
        ([a, first @ ..], [b, second @ ..]) => *a == *b && is_same(first, second),
        _ => first.len() == second.len(),
    }
}

impl ParameterAttrs {
    /// Reads the dictionary of a parameter or a result of type `ty`. The attributes of other
    /// dialects are left out.
    pub(super) fn read(
        ctx: &Context,
        types: &mut Types<'_>,
        sizes: &mut DataLayout,
        dict: Attr,
        ty: Type,
    ) -> Outcome<Self> {
        let mut attrs = Self::default();
        let mut stated_alignment = Vec::new();
        for &NamedAttr { name, value } in dict.as_dict(ctx).unwrap_or_default() {
            let Some(name) = name.as_bytes(ctx).strip_prefix(b"llvm.") else { continue };
            let Some(index) = RULES.iter().position(|rule| rule.0.as_bytes() == name) else {
                // This one only tells a lowering for GPUs where memory is.
                require!(
                    name == b"workgroup_attribution",
                    "the attribute 'llvm.{}' of a parameter is not known",
                    name.escape_ascii()
                );
                continue;
            };
            let (name, holds, describes, _) = RULES[index];
            require!(describes.suits(ctx, ty), "'llvm.{name}' does not suit '{}'", ty.display(ctx));
            let start = attrs.text.len();
            match holds {
                Holds::Unit if name == "nocapture" => put!(attrs.text, " captures(none)"),
                Holds::Unit => put!(attrs.text, " ", name),
                Holds::Bytes => write_bytes(ctx, name, value, &mut attrs.text)?,
                Holds::Type => write_type(ctx, types, sizes, name, value, &mut attrs.text)?,
                Holds::Range => write_range(ctx, value, scalar(ctx, ty), &mut attrs.text)?,
            }
            attrs.kinds.0 |= 1 << index;
            if name == "align" {
                put!(stated_alignment, attrs.text[start..]);
            } else if Kinds::ABI.has(Kinds(1 << index)) {
                put!(attrs.abi, attrs.text[start..]);
            }
        }
        if attrs.kinds.has(Kinds::ALIGNED_COPY) {
            put!(attrs.abi, stated_alignment);
        }
        for group in EXCLUSIVE {
            let stated = Kinds(attrs.kinds.0 & group.0);
            require!(stated.0.count_ones() <= 1, "{} exclude each other", stated.names());
        }
        Ok(attrs)
    }
}

impl Describes {
    fn suits(self, ctx: &Context, ty: Type) -> bool {
        match self {
            Self::Anything => true,
            Self::Integer => ty.int_width(ctx).is_some(),
            Self::Integers => scalar(ctx, ty).int_width(ctx).is_some(),
            Self::Pointer => address_space(ctx, ty).is_some(),
            Self::Pointers => address_space(ctx, scalar(ctx, ty)).is_some(),
        }
    }
}

fn write_bytes(ctx: &Context, name: &str, value: Attr, out: &mut Vec<u8>) -> Outcome {
    let Some(bytes) = value.as_int(ctx).and_then(|bytes| bytes.wrap_signed(64).to::<i64>()) else {
        refuse!("'llvm.{name}' must be an integer")
    };
    match name {
        _ if bytes == 0 => {}
        "align" => put!(*out, " align ", alignment(Some(bytes))?),
        "alignstack" => {
            let fits = alignment(Some(bytes))? <= Some(MAX_STACK_ALIGNMENT);
            require!(fits, "'llvm.alignstack' must be at most {MAX_STACK_ALIGNMENT}");
            put!(*out, " alignstack(", bytes, ")");
        }
        _ => put!(*out, " ", name, "(", bytes as u64, ")"),
    }
    Ok(())
}

fn write_type(
    ctx: &Context,
    types: &mut Types<'_>,
    sizes: &mut DataLayout,
    name: &str,
    value: Attr,
    out: &mut Vec<u8>,
) -> Outcome {
    let Some(ty) = value.as_type(ctx) else { refuse!("'llvm.{name}' must be a type") };
    if name == "elementtype" {
        require!(!ty.is::<VoidType>(ctx), "'llvm.elementtype' must not be void");
    } else {
        types.sized(ty)?;
        let fits = sizes.layout(ctx, ty).is_some_and(|layout| layout.size() < IN_MEMORY_LIMIT);
        require!(fits || name == "sret", "the type of 'llvm.{name}' needs a size below 4 GiB");
    }
    put!(*out, " ", name, "(", types.text(ty)?, ")");
    Ok(())
}

fn write_range(ctx: &Context, value: Attr, ty: Type, out: &mut Vec<u8>) -> Outcome {
    let range = value.downcast::<ConstantRangeAttr>(ctx).filter(|range| range.ty(ctx) == ty);
    let Some(range) = range else {
        refuse!("'llvm.range' must be a #llvm.constant_range of '{}'", ty.display(ctx))
    };
    let lower = range.lower.value(ctx);
    let upper = range.upper.value(ctx);
    // Equal bounds are the empty range if they are 0, and the full range if they are -1.
    if lower == upper && lower == Int::from(-1) {
        return Ok(());
    }
    require!(lower != upper || lower.is_zero(), "the bounds of 'llvm.range' must differ");
    put!(*out, " range(i", ty.int_width(ctx), " ", lower, ", ", upper, ")");
    Ok(())
}

/// Checks the rules that concern all parameters of a function or a call, one parameter at a time.
pub(super) struct ParameterList {
    /// The type of the result, if there is one.
    result: Option<Type>,
    count: usize,
    /// How many of the parameters are not variadic.
    fixed_count: usize,
    /// The attributes of the parameters so far.
    pub(super) seen: Kinds,
}

impl ParameterList {
    pub(super) fn new(result: Option<Type>, count: usize, fixed_count: usize) -> Self {
        Self { result, count, fixed_count, seen: Kinds::default() }
    }

    pub(super) fn add(&mut self, index: usize, ty: Type, kinds: Kinds) -> Outcome {
        let repeated = Kinds(self.seen.0 & kinds.0 & Kinds::UNIQUE.0);
        require!(repeated.0 == 0, "only one parameter can have {}", repeated.names());
        self.seen.0 |= kinds.0;
        require!(
            !kinds.has(Kinds::RETURNED) || self.result == Some(ty),
            "a parameter with 'llvm.returned' must have the type of the result"
        );
        require!(
            !kinds.has(Kinds::SRET) || index < self.fixed_count.min(2),
            "only the first or the second fixed parameter can have 'llvm.sret'"
        );
        require!(
            !kinds.has(Kinds::INALLOCA) || index + 1 == self.count || index + 1 == self.fixed_count,
            "only the last parameter can have 'llvm.inalloca'"
        );
        Ok(())
    }
}

/// The dictionaries in the property `name` of `op`, which is `arg_attrs` or `res_attrs`.
pub(super) fn dictionaries<'a>(ir: &'a Ir, op: Op, name: &str) -> &'a [Attr] {
    op.attr(ir, name).and_then(|dicts| dicts.as_array(ir)).unwrap_or_default()
}
