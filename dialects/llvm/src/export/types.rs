//! The text of types, and what LLVM allows each type.

use std::collections::BTreeMap;

use regionir::FloatFormat;
use regionir::prelude::*;

use super::problem::{MAX_ALIGNMENT, Outcome, refuse, require};
use super::text::{AddressSpace, Name, comma, put, quoted, when};
use crate::ops::constraints::{address_space, scalar, vector_length};
use crate::types::{
    ArrayType, FunctionType, LabelType, MetadataType, PPCFP128Type, StructType, TargetExtType,
    TokenType, VoidType, X86AMXType, is_compatible_float,
};

/// LLVM recurses on the nesting of types and of constants, so deeper ones would overflow its stack.
pub(super) const MAX_DEPTH: u32 = 512;
/// LLVM IR cannot name a literal struct, so its text can be exponential in the size of the input.
const MAX_TEXT_BYTES: usize = 1 << 24;
const MAX_INTEGER_WIDTH: u32 = 1 << 23;
pub(super) const ADDRESS_SPACE_LIMIT: u32 = 1 << 24;

/// What is known about a type that LLVM IR has.
pub(super) struct TypeFacts {
    pub(super) text: Vec<u8>,
    depth: u32,
    /// Whether it can be allocated, loaded and stored.
    pub(super) is_sized: bool,
    /// Whether it is or holds a scalable vector.
    pub(super) is_scalable: bool,
    /// Whether `zeroinitializer` is a value of it.
    pub(super) has_zero: bool,
    /// Whether an instruction can give a value of it.
    pub(super) is_value: bool,
    /// Whether it is or holds a type of a target that a global variable cannot have.
    pub(super) is_local_only: bool,
}

/// The types that were met so far.
pub(super) struct Types<'a> {
    ctx: &'a Context,
    /// The structs that cannot keep their names.
    renamed: &'a HandleMap<Type, Vec<u8>>,
    facts: HandleMap<Type, TypeFacts>,
    /// The name and the body of each named struct.
    structs: Vec<(Type, Ident, Vec<u8>)>,
}

impl<'a> Types<'a> {
    pub(super) fn new(ctx: &'a Context, renamed: &'a HandleMap<Type, Vec<u8>>) -> Self {
        Self { ctx, renamed, facts: HandleMap::new(), structs: Vec::new() }
    }

    pub(super) fn text(&mut self, ty: Type) -> Outcome<&[u8]> {
        Ok(&self.facts(ty)?.text)
    }

    /// The text of `ty`, which must have a size.
    pub(super) fn sized(&mut self, ty: Type) -> Outcome<&[u8]> {
        let ctx = self.ctx;
        let facts = self.facts(ty)?;
        require!(facts.is_sized, "the type '{}' has no size", ty.display(ctx));
        Ok(&facts.text)
    }

    /// The text of `ty`, which must be the type of a value.
    pub(super) fn of_value(&mut self, ty: Type) -> Outcome<&[u8]> {
        let ctx = self.ctx;
        let facts = self.facts(ty)?;
        require!(facts.is_value, "a value cannot have the type '{}'", ty.display(ctx));
        Ok(&facts.text)
    }

    #[inline]
    pub(super) fn facts(&mut self, ty: Type) -> Outcome<&TypeFacts> {
        if !self.facts.contains_key(ty) {
            self.add(ty)?;
        }
        Ok(&self.facts[ty])
    }

    /// Adds `root` and the types within it, from the inside out.
    fn add(&mut self, root: Type) -> Outcome {
        let mut pending = vec![(root, false)];
        while let Some((ty, has_parts)) = pending.pop() {
            if self.facts.contains_key(ty) {
                continue;
            }
            let parts = parts(self.ctx, ty);
            if has_parts {
                let facts = self.describe(ty, &parts)?;
                self.facts.insert(ty, facts);
            } else {
                pending.push((ty, true));
                pending.extend(parts.into_iter().rev().map(|part| (part, false)));
            }
        }
        Ok(())
    }

    fn describe(&mut self, ty: Type, parts: &[Type]) -> Outcome<TypeFacts> {
        let ctx = self.ctx;
        let known = || parts.iter().map(|&part| &self.facts[part]);
        let length: usize = known().map(|part| part.text.len()).sum();
        require!(length <= MAX_TEXT_BYTES, "the text of a type is longer than 16 MiB");
        let mut facts = TypeFacts {
            text: Vec::new(),
            depth: 1 + known().map(|part| part.depth).max().unwrap_or(0),
            is_sized: known().all(|part| part.is_sized),
            is_scalable: known().any(|part| part.is_scalable),
            has_zero: known().all(|part| part.has_zero),
            is_value: true,
            is_local_only: known().any(|part| part.is_local_only),
        };
        require!(facts.depth <= MAX_DEPTH, "a type is nested more than {MAX_DEPTH} deep");

        if let Some(space) = address_space(ctx, ty) {
            require!(space < ADDRESS_SPACE_LIMIT, "the address space {space} is not below 2^24");
            put!(facts.text, "ptr", AddressSpace(space));
        } else if SignlessInteger::accepts(ctx, ty) {
            let width = ty.int_width(ctx).unwrap_or(0);
            require!((1..=MAX_INTEGER_WIDTH).contains(&width), "LLVM IR has no type 'i{width}'");
            put!(facts.text, "i", width);
        } else if let Some((name, _)) = float_names(ctx, ty) {
            put!(facts.text, name);
        } else if vector_length(ctx, ty).is_some() {
            self.describe_vector(ty, &mut facts)?;
        } else if let Some(ArrayType { element_type, num_elements }) = ty.downcast(ctx) {
            require!(!element_type.is::<X86AMXType>(ctx), "an array cannot hold 'x86_amx'");
            put!(facts.text, "[", num_elements, " x ", self.facts[element_type].text, "]");
        } else if let Some(structure) = ty.downcast(ctx) {
            self.describe_struct(ty, &structure, &mut facts);
        } else if let Some(target) = ty.downcast(ctx) {
            self.describe_target(&target, &mut facts)?;
        } else if ty.is::<X86AMXType>(ctx) {
            put!(facts.text, "x86_amx");
            facts.has_zero = false;
            facts.is_local_only = true;
        } else {
            self.describe_unsized(ty, &mut facts)?;
        }
        Ok(facts)
    }

    fn describe_vector(&self, ty: Type, facts: &mut TypeFacts) -> Outcome {
        let ctx = self.ctx;
        let element = scalar(ctx, ty);
        let is_scalar = element.int_width(ctx).is_some()
            || is_compatible_float(ctx, element)
            || address_space(ctx, element).is_some();
        let length = vector_length(ctx, ty);
        let length = length.filter(|length| (1..=u32::MAX.into()).contains(&length.count));
        let Some(length) = length.filter(|_| is_scalar) else {
            refuse!("LLVM IR has no type '{}'", ty.display(ctx))
        };
        // A vector is aligned to its size. Pointers count as 64 bits wide.
        let bits = length.count * u64::from(scalar_width(ctx, element).unwrap_or(64));
        require!(bits.div_ceil(8) <= MAX_ALIGNMENT, "a vector is larger than 4 GiB");
        facts.is_scalable = length.is_scalable;
        put!(facts.text, "<", when(length.is_scalable, "vscale x "), length.count, " x ");
        put!(facts.text, self.facts[element].text, ">");
        Ok(())
    }

    fn describe_struct(&mut self, ty: Type, structure: &StructType, facts: &mut TypeFacts) {
        let StructType { name, body: fields, is_packed, is_opaque } = structure;
        let mut body = Vec::new();
        if *is_opaque {
            put!(body, "opaque");
            facts.is_sized = false;
            facts.is_value = false;
        } else {
            let space = when(!fields.is_empty(), " ");
            put!(body, when(*is_packed, "<"), "{", space);
            self.write_list(fields, &mut body);
            put!(body, space, "}", when(*is_packed, ">"));
        }
        if facts.is_scalable {
            let is_uniform = fields.iter().all(|&field| field == fields[0]);
            facts.is_sized &= is_uniform && vector_length(self.ctx, fields[0]).is_some();
        }
        match *name {
            Some(name) => {
                put!(facts.text, "%", Name(self.name_of(ty, name)));
                self.structs.push((ty, name, body));
            }
            None => facts.text = body,
        }
    }

    fn describe_target(&self, target: &TargetExtType, facts: &mut TypeFacts) -> Outcome {
        let name = target.ext_type_name.as_bytes(self.ctx);
        let counts = (target.type_params.len(), target.int_params.len());
        let is_well_formed = match name {
            b"aarch64.svcount" => counts == (0, 0),
            b"amdgcn.named.barrier" => counts == (0, 1),
            b"riscv.vector.tuple" => {
                counts == (1, 1) && vector_length(self.ctx, target.type_params[0]).is_some()
            }
            b"spirv.Type" => counts.1 >= 3,
            b"spirv.Padding" | b"dx.Padding" => counts.1 >= 1,
            _ => true,
        };
        require!(is_well_formed, "the type '{}' has the wrong parameters", name.escape_ascii());
        let is_shader_type = name.starts_with(b"spirv.") || name.starts_with(b"dx.");
        let has_no_values = matches!(name, b"spirv.IntegralConstant" | b"spirv.Literal");
        let is_image = matches!(name, b"spirv.Image" | b"spirv.SignedImage");
        facts.is_scalable = matches!(name, b"aarch64.svcount" | b"riscv.vector.tuple");
        facts.is_local_only = has_no_values || !(is_shader_type || name == b"amdgcn.named.barrier");
        facts.is_sized = facts.is_scalable || !facts.is_local_only;
        facts.has_zero =
            facts.is_scalable || (name.starts_with(b"spirv.") && !is_image && !has_no_values);

        put!(facts.text, "target(", quoted(self.ctx, target.ext_type_name));
        for &part in &target.type_params {
            put!(facts.text, ", ", self.facts[part].text);
        }
        for number in &target.int_params {
            put!(facts.text, ", ", number);
        }
        put!(facts.text, ")");
        Ok(())
    }

    fn describe_unsized(&self, ty: Type, facts: &mut TypeFacts) -> Outcome {
        let ctx = self.ctx;
        facts.is_sized = false;
        facts.has_zero = false;
        facts.is_value = ty.is::<TokenType>(ctx);
        if let Some(FunctionType { return_type, params, var_arg }) = ty.downcast(ctx) {
            let has_label = params.iter().any(|param| param.is::<LabelType>(ctx));
            require!(!has_label, "a function cannot take a label");
            put!(facts.text, self.facts[return_type].text, " (");
            self.write_list(&params, &mut facts.text);
            put!(facts.text, when(var_arg, comma(params.len())), when(var_arg, "..."), ")");
        } else if ty.is::<VoidType>(ctx) {
            put!(facts.text, "void");
        } else if ty.is::<TokenType>(ctx) {
            put!(facts.text, "token");
        } else if ty.is::<LabelType>(ctx) {
            put!(facts.text, "label");
        } else if ty.is::<MetadataType>(ctx) {
            put!(facts.text, "metadata");
        } else {
            refuse!("LLVM IR has no type '{}'", ty.display(ctx));
        }
        Ok(())
    }

    fn write_list(&self, types: &[Type], out: &mut Vec<u8>) {
        for (index, &ty) in types.iter().enumerate() {
            put!(*out, comma(index), self.facts[ty].text);
        }
    }

    fn name_of(&self, ty: Type, name: Ident) -> &'a [u8] {
        self.renamed.get(ty).map_or(name.as_bytes(self.ctx), Vec::as_slice)
    }

    /// Appends the suffix by which the name of an intrinsic states `ty`.
    pub(super) fn mangle(&mut self, ty: Type, out: &mut Vec<u8>) -> Outcome {
        // This bounds the depth of the recursion, and the length of the name.
        self.facts(ty)?;
        let ctx = self.ctx;
        require!(!ty.is::<TokenType>(ctx), "an intrinsic cannot be overloaded on a token");
        if let Some(space) = address_space(ctx, ty) {
            put!(*out, "p", space);
        } else if let Some((_, name)) = float_names(ctx, ty) {
            put!(*out, name);
        } else if let Some(length) = vector_length(ctx, ty) {
            put!(*out, when(length.is_scalable, "nx"), "v", length.count);
            self.mangle(scalar(ctx, ty), out)?;
        } else if let Some(ArrayType { element_type, num_elements }) = ty.downcast(ctx) {
            put!(*out, "a", num_elements);
            self.mangle(element_type, out)?;
        } else if let Some(StructType { name: Some(name), .. }) = ty.downcast(ctx) {
            put!(*out, "s_", self.name_of(ty, name), "s");
        } else if let Some(StructType { body, is_packed, .. }) = ty.downcast(ctx) {
            put!(*out, "sl_");
            body.into_iter().try_for_each(|field| self.mangle(field, out))?;
            put!(*out, "s", when(is_packed, "packed"));
        } else {
            // LLVM corrects the suffix as it reads the text. It only has to differ between types.
            put!(*out, self.text(ty)?);
        }
        Ok(())
    }

    /// A new name for each struct whose name is empty, has a NUL, or belongs to an earlier struct.
    pub(super) fn new_names(&self) -> HandleMap<Type, Vec<u8>> {
        let ctx = self.ctx;
        let mut taken: HandleSet<Ident> = self.structs.iter().map(|&(_, name, _)| name).collect();
        let mut kept = HandleSet::new();
        let mut renamed = HandleMap::new();
        let mut suffix = 0_usize;
        for &(ty, name, _) in &self.structs {
            let bytes = name.as_bytes(ctx);
            if !bytes.is_empty() && !bytes.contains(&0) && kept.insert(name) {
                continue;
            }
            loop {
                let mut new_name: Vec<u8> =
                    bytes.iter().copied().filter(|&byte| byte != 0).collect();
                put!(new_name, ".", suffix);
                suffix += 1;
                if taken.insert(ctx.ident(&new_name)) {
                    renamed.insert(ty, new_name);
                    break;
                }
            }
        }
        renamed
    }

    pub(super) fn named_struct_count(&self) -> usize {
        self.structs.len()
    }

    /// The named structs that were met after the first `count`, in order.
    pub(super) fn named_structs_after(&self, count: usize) -> Vec<Type> {
        self.structs[count..].iter().map(|&(ty, ..)| ty).collect()
    }

    /// Writes the definitions of the named structs, sorted by name.
    pub(super) fn write_definitions(&self, out: &mut Vec<u8>) {
        let named = self.structs.iter().map(|(ty, name, body)| (self.name_of(*ty, *name), body));
        for (name, body) in BTreeMap::from_iter(named) {
            put!(*out, "%", Name(name), " = type ", body, "\n");
        }
        put!(*out, when(!self.structs.is_empty(), "\n"));
    }
}

/// The types that are directly within `ty`.
fn parts(ctx: &Context, ty: Type) -> Vec<Type> {
    if let Some(StructType { body, .. }) = ty.downcast(ctx) {
        body
    } else if let Some(FunctionType { return_type, mut params, .. }) = ty.downcast(ctx) {
        params.push(return_type);
        params
    } else if let Some(TargetExtType { type_params, .. }) = ty.downcast(ctx) {
        type_params
    } else if vector_length(ctx, ty).is_some() {
        vec![scalar(ctx, ty)]
    } else {
        ArrayType::element_type_of(ctx, ty).into_iter().collect()
    }
}

/// The name of a float type, and its suffix in the name of an intrinsic.
fn float_names(ctx: &Context, ty: Type) -> Option<(&'static str, &'static str)> {
    match ty.float_format(ctx) {
        Some(FloatFormat::BF16) => Some(("bfloat", "bf16")),
        Some(FloatFormat::F16) => Some(("half", "f16")),
        Some(FloatFormat::F32) => Some(("float", "f32")),
        Some(FloatFormat::F64) => Some(("double", "f64")),
        Some(FloatFormat::F80) => Some(("x86_fp80", "f80")),
        Some(FloatFormat::F128) => Some(("fp128", "f128")),
        _ => ty.is::<PPCFP128Type>(ctx).then_some(("ppc_fp128", "ppcf128")),
    }
}

/// The width of an integer or a float, or of the elements of a vector of them.
pub(super) fn scalar_width(ctx: &Context, ty: Type) -> Option<u32> {
    let element = scalar(ctx, ty);
    let of_float = || element.float_format(ctx).map(FloatFormat::width);
    let of_pair = || element.is::<PPCFP128Type>(ctx).then_some(128);
    element.int_width(ctx).or_else(of_float).or_else(of_pair)
}

/// The width of a number or of a vector of numbers. A scalable vector has a multiple of it.
pub(super) fn total_width(ctx: &Context, ty: Type) -> Option<u64> {
    let count = vector_length(ctx, ty).map_or(1, |length| length.count);
    count.checked_mul(scalar_width(ctx, ty)?.into())
}

/// Whether both types are scalars, or both are vectors of one length.
pub(super) fn have_one_shape(ctx: &Context, first: Type, second: Type) -> bool {
    vector_length(ctx, first) == vector_length(ctx, second)
}

pub(super) fn is_scalable_vector(ctx: &Context, ty: Type) -> bool {
    vector_length(ctx, ty).is_some_and(|length| length.is_scalable)
}
