//! The nodes of the source language's types.

use regionir::prelude::*;

use super::expressions::write_expression;
use super::table::{Metadata, kind_of};
use crate::debug::dwarf::*;
use crate::debug::*;
use crate::export::problem::{Outcome, refuse, require};

const BASIC_TAGS: &[Tag] = &[DW_TAG_base_type, DW_TAG_unspecified_type, DW_TAG_string_type];
const POINTER_TAGS: &[Tag] =
    &[DW_TAG_pointer_type, DW_TAG_reference_type, DW_TAG_rvalue_reference_type];
const OTHER_DERIVED_TAGS: &[Tag] = &[
    DW_TAG_typedef,
    DW_TAG_ptr_to_member_type,
    DW_TAG_const_type,
    DW_TAG_immutable_type,
    DW_TAG_volatile_type,
    DW_TAG_restrict_type,
    DW_TAG_atomic_type,
    DW_TAG_LLVM_ptrauth_type,
    DW_TAG_member,
    DW_TAG_variable,
    DW_TAG_inheritance,
    DW_TAG_friend,
    DW_TAG_set_type,
    DW_TAG_template_alias,
];
/// Two types with one of these tags differ even if all their fields are equal.
const NOMINAL_TAGS: &[Tag] =
    &[DW_TAG_structure_type, DW_TAG_class_type, DW_TAG_union_type, DW_TAG_enumeration_type];
const OTHER_COMPOSITE_TAGS: &[Tag] =
    &[DW_TAG_array_type, DW_TAG_variant_part, DW_TAG_variant, DW_TAG_namelist];

/// Whether `ty` is a type, and not the null type.
pub(super) fn is_stated(ctx: &Context, ty: Option<DITypeAttr>) -> bool {
    ty.is_some_and(|ty| !ty.attr().is::<DINullTypeAttr>(ctx))
}

impl Metadata<'_> {
    /// Writes `tag`, which must be in one of the `allowed` lists.
    pub(super) fn tag(&mut self, kind: &str, tag: Tag, allowed: &[&[Tag]]) -> Outcome {
        let is_allowed = allowed.iter().any(|tags| tags.contains(&tag));
        require!(is_allowed, "a #llvm.{kind} cannot have the tag {}", tag.name());
        self.field("tag", tag.name());
        Ok(())
    }

    pub(super) fn basic_type(&mut self, ty: DIBasicTypeAttr) -> Outcome {
        self.open("!DIBasicType");
        if ty.tag != DW_TAG_null && ty.tag != DW_TAG_base_type {
            self.tag("di_basic_type", ty.tag, &[BASIC_TAGS])?;
        }
        self.string("name", ty.name);
        self.count("size", ty.size_in_bits);
        self.optional("encoding", ty.encoding.map(Encoding::name));
        Ok(())
    }

    pub(super) fn derived_type(&mut self, ty: DIDerivedTypeAttr) -> Outcome {
        let ir = self.ir;
        self.open("!DIDerivedType");
        self.tag("di_derived_type", ty.tag, &[POINTER_TAGS, OTHER_DERIVED_TAGS])?;
        self.string("name", ty.name);
        self.nullable("baseType", ty.base_type)?;
        self.count("size", ty.size_in_bits);
        self.count("align", ty.align_in_bits);
        self.count("offset", ty.offset_in_bits);
        // The attribute has no flags, and LLVM allows this tag only for a static member.
        self.optional("flags", (ty.tag == DW_TAG_variable).then_some("DIFlagStaticMember"));

        let extra = ty.extra_data.map(DINodeAttr::attr);
        let is_valid_extra = |extra: Attr| match ty.tag {
            tag if tag == DW_TAG_ptr_to_member_type => DITypeAttr::from_attr(ir, extra).is_some(),
            tag => ![DW_TAG_member, DW_TAG_variable, DW_TAG_inheritance, DW_TAG_template_alias]
                .contains(&tag),
        };
        require!(
            extra.is_none_or(is_valid_extra),
            "a {} cannot have this 'extraData'",
            ty.tag.name()
        );
        self.node("extraData", extra)?;
        let is_pointer = POINTER_TAGS.contains(&ty.tag);
        require!(
            is_pointer || ty.dwarf_address_space.is_none(),
            "only a pointer type has an address space"
        );
        self.optional("dwarfAddressSpace", ty.dwarf_address_space);
        if ty.tag == DW_TAG_set_type && is_stated(ir, ty.base_type) {
            let base = ty.base_type.map(|base| self.canonical(base.attr())).transpose()?;
            require!(
                base.is_some_and(|base| is_ordinal(ir, base)),
                "a set must be of integers or of an enumeration"
            );
        }
        Ok(())
    }

    pub(super) fn composite_type(&mut self, ty: DICompositeTypeAttr) -> Outcome {
        let ir = self.ir;
        check_composite(ir, &ty)?;
        let is_distinct = NOMINAL_TAGS.contains(&ty.tag) || ty.rec_id.is_some();
        self.open(if is_distinct { "distinct !DICompositeType" } else { "!DICompositeType" });
        self.tag("di_composite_type", ty.tag, &[NOMINAL_TAGS, OTHER_COMPOSITE_TAGS])?;
        self.string("name", ty.name);
        self.node("scope", ty.scope)?;
        self.place(ty.file, ty.line)?;
        self.node("baseType", ty.base_type)?;
        self.count("size", ty.size_in_bits);
        self.count("align", ty.align_in_bits);
        self.count("flags", ty.flags.bits());
        self.nodes("elements", &ty.elements)?;
        self.expression("dataLocation", ty.data_location)?;
        self.expression("associated", ty.associated)?;
        self.expression("allocated", ty.allocated)?;
        self.expression("rank", ty.rank)
    }

    pub(super) fn subroutine_type(&mut self, ty: DISubroutineTypeAttr) -> Outcome {
        self.open("!DISubroutineType");
        self.optional("cc", ty.calling_convention.map(CallingConvention::name));
        self.key("types");
        self.tuple(ty.types.into_iter().map(DITypeAttr::attr))
    }

    pub(super) fn string_type(&mut self, ty: DIStringTypeAttr) -> Outcome {
        self.open("!DIStringType");
        if ty.tag != DW_TAG_null {
            self.tag("di_string_type", ty.tag, &[&[DW_TAG_string_type]])?;
        }
        self.string("name", ty.name);
        self.node("stringLength", ty.string_length)?;
        self.expression("stringLengthExpression", ty.string_length_exp)?;
        self.expression("stringLocationExpression", ty.string_location_exp)?;
        self.count("size", ty.size_in_bits);
        self.count("align", ty.align_in_bits);
        self.optional("encoding", ty.encoding.map(Encoding::name));
        Ok(())
    }

    pub(super) fn subrange(&mut self, range: DISubrangeAttr) -> Outcome {
        let count = range.count.and_then(|count| count.as_int(self.ir));
        require!(
            count.is_none_or(|count| count >= Int::from(-1)),
            "the count of a subrange is negative"
        );
        self.open("!DISubrange");
        self.bounds(range)
    }

    pub(super) fn generic_subrange(&mut self, range: DIGenericSubrangeAttr) -> Outcome {
        let DIGenericSubrangeAttr { count, lower_bound, upper_bound, stride } = range;
        self.open("!DIGenericSubrange");
        self.bounds(DISubrangeAttr {
            count,
            lower_bound: Some(lower_bound),
            upper_bound,
            stride: Some(stride),
        })
    }

    fn bounds(&mut self, range: DISubrangeAttr) -> Outcome {
        let ir = self.ir;
        let DISubrangeAttr { count, lower_bound, upper_bound, stride } = range;
        require!(
            count.is_none() || upper_bound.is_none(),
            "a subrange has both a count and an upper bound"
        );
        let fields = [
            ("count", count),
            ("lowerBound", lower_bound),
            ("upperBound", upper_bound),
            ("stride", stride),
        ];
        for (name, bound) in fields {
            let Some(bound) = bound else { continue };
            if let Some(number) = bound.as_int(ir).and_then(|number| number.to::<i64>()) {
                self.field(name, number);
            } else if let Some(expression) = bound.downcast(ir) {
                self.key(name);
                write_expression(&expression, &mut self.out)?;
            } else if let Some(variable) = DIVariableAttr::from_attr(ir, bound) {
                self.node(name, Some(variable))?;
            } else {
                refuse!(
                    "the '{name}' of a subrange must be an integer of 64 bits, a variable or an expression"
                );
            }
        }
        Ok(())
    }
}

fn is_ordinal(ctx: &Context, ty: Attr) -> bool {
    const ENCODINGS: [Encoding; 5] =
        [DW_ATE_unsigned, DW_ATE_signed, DW_ATE_unsigned_char, DW_ATE_signed_char, DW_ATE_boolean];
    let encoding = ty.downcast::<DIBasicTypeAttr>(ctx).and_then(|basic| basic.encoding);
    encoding.is_some_and(|encoding| ENCODINGS.contains(&encoding))
        || DICompositeTypeAttr::tag_of(ctx, ty) == Some(DW_TAG_enumeration_type)
}

fn check_composite(ctx: &Context, ty: &DICompositeTypeAttr) -> Outcome {
    let is_array = ty.tag == DW_TAG_array_type;
    let is_dynamic =
        [ty.data_location, ty.associated, ty.allocated, ty.rank].iter().any(Option::is_some);
    require!(is_array || !is_dynamic, "only an array type has expressions");
    require!(!is_array || is_stated(ctx, ty.base_type), "an array type needs a 'baseType'");
    require!(
        u32::try_from(ty.align_in_bits).is_ok(),
        "the alignment of a type does not fit 32 bits"
    );
    let has_both_references =
        ty.flags.contains(DIFlags::LVALUE_REFERENCE | DIFlags::RVALUE_REFERENCE);
    require!(
        !has_both_references && !ty.flags.contains(DIFlags::RESERVED_BIT4),
        "LLVM refuses the flags of a type"
    );
    let has_one_range =
        matches!(ty.elements[..], [only] if kind_of(ctx, only.attr()) == "di_subrange");
    require!(
        has_one_range || !ty.flags.contains(DIFlags::VECTOR),
        "a vector type needs exactly one subrange"
    );
    Ok(())
}
