//! How values of each type lie in memory, and which scalars they consist of.
//!
//! Sizes and offsets come from the module's data layout, so they are the ones that passes assume.
//! The default layout is that of C on 64-bit targets.

use std::rc::Rc;

use regionir::FloatFormat;
use regionir::layout::DataLayout;
use regionir::prelude::*;
use regionir_llvm::{
    self as llvm, ArrayType, GepIndex, GepOp, PointerType, StructRefType, StructType,
};
use smallvec::SmallVec;

use crate::emit::Kind;
use crate::refusal::{Attempt, invalid, unsupported};

/// The code for a multiplication grows with the square of the width.
const MAX_INT_WIDTH: u32 = 8192;
/// Each scalar of an SSA value takes a register or a stack slot, and an instruction to move.
const MAX_SCALARS: u64 = 16_384;
const MAX_VALUE_BYTES: u64 = 1 << 20;

pub(crate) struct Shape {
    /// The distance between two elements of an array, in bytes.
    pub(crate) size: u64,
    pub(crate) alignment: u64,
    /// How many scalars a value holds. The count saturates.
    pub(crate) scalar_count: u64,
    pub(crate) form: Form,
}

pub(crate) enum Form {
    /// An integer, a float or a pointer.
    Scalar {
        width: u32,
    },
    /// The lanes are packed, with no padding.
    Vector {
        lane: Type,
        lane_width: u32,
    },
    Array {
        element: Type,
        length: u64,
    },
    Struct(Vec<Member>),
}

/// A part of an aggregate.
#[derive(Clone, Copy)]
pub(crate) struct Member {
    pub(crate) ty: Type,
    pub(crate) offset: u64,
    /// How many of the aggregate's scalars come before it.
    pub(crate) first_scalar: u64,
}

/// A scalar or a vector within a value.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Field {
    pub(crate) offset: u32,
    pub(crate) kind: Kind,
    /// 1 for a scalar.
    pub(crate) lanes: u32,
}

/// What `llvm.getelementptr` adds to its base.
#[derive(Default)]
pub(crate) struct Displacement {
    pub(crate) constant: i64,
    /// Each dynamic index, and the bytes that it counts.
    pub(crate) scaled: SmallVec<[(Value, i64); 2]>,
}

/// Remembers the answers for each type.
pub(crate) struct Shapes {
    layout: DataLayout,
    shapes: HandleMap<Type, Rc<Shape>>,
    fields: HandleMap<Type, Rc<[Field]>>,
}

impl Shapes {
    pub(crate) fn new(layout: DataLayout) -> Self {
        Self { layout, shapes: HandleMap::new(), fields: HandleMap::new() }
    }

    pub(crate) fn shape(&mut self, ctx: &Context, ty: Type) -> Attempt<Rc<Shape>> {
        if let Some(known) = self.shapes.get(ty) {
            return Ok(Rc::clone(known));
        }
        let mut pending = vec![ty];
        while let Some(&next) = pending.last() {
            if self.shapes.contains_key(next) {
                pending.pop();
                continue;
            }
            let parts = parts_of(ctx, next);
            let count = pending.len();
            pending.extend(parts.iter().filter(|&&part| !self.shapes.contains_key(part)));
            if pending.len() == count {
                let shape = self.combine(ctx, next, &parts)?;
                self.shapes.insert(next, Rc::new(shape));
            }
        }
        self.shape(ctx, ty)
    }

    /// The shape of `ty`, whose `parts` have theirs.
    fn combine(&mut self, ctx: &Context, ty: Type, parts: &[Type]) -> Attempt<Shape> {
        let layout = self.layout.layout(ctx, ty);
        let (scalar_count, form) = if let Some(length) = ArrayType::num_elements_of(ctx, ty) {
            let count = self.shape(ctx, parts[0])?.scalar_count.saturating_mul(length);
            (count, Form::Array { element: parts[0], length })
        } else if ty.is::<StructType>(ctx) {
            let offsets = (0..).map_while(|index| layout.as_ref()?.offset_of(index));
            let mut members = Vec::with_capacity(parts.len());
            let mut count = 0_u64;
            for (&ty, offset) in parts.iter().zip(offsets) {
                members.push(Member { ty, offset, first_scalar: count });
                count = count.saturating_add(self.shape(ctx, ty)?.scalar_count);
            }
            (count, Form::Struct(members))
        } else if let TypeKind::Vector { shape: [_], scalable, element } = ty.kind(ctx)
            && !scalable.contains(&true)
        {
            let form = Form::Vector { lane: element, lane_width: self.scalar_width(ctx, element)? };
            (ty.element_count(ctx).unwrap_or(u64::MAX), form)
        } else {
            (1, Form::Scalar { width: self.scalar_width(ctx, ty)? })
        };
        match layout.and_then(|layout| Some((layout.stride()?, layout.alignment.abi))) {
            Some((size, alignment)) => Ok(Shape { size, alignment, scalar_count, form }),
            None => invalid(format_args!("'{}' has no size, or is too large", ty.display(ctx))),
        }
    }

    /// The bits of a scalar in memory. This also works for floats that no op can use, such as `f80`.
    fn scalar_width(&mut self, ctx: &Context, ty: Type) -> Attempt<u32> {
        check_pointer(ctx, &mut self.layout, ty)?;
        match (ty.int_width(ctx), ty.float_format(ctx)) {
            (Some(width @ 1..), _) => Ok(width),
            (_, Some(format)) if llvm::is_compatible_float(ctx, ty) => Ok(format.width()),
            _ => kind_of(ctx, ty).map(Kind::width),
        }
    }

    /// The member of the aggregate `ty` that `position` leads to.
    pub(crate) fn member(&mut self, ctx: &Context, ty: Type, position: &[i64]) -> Attempt<Member> {
        let mut found = Member { ty, offset: 0, first_scalar: 0 };
        for &index in position {
            let index = index as u64;
            let member = match self.shape(ctx, found.ty)?.form {
                Form::Struct(ref members) if index < members.len() as u64 => {
                    members[index as usize]
                }
                Form::Array { element, length } if index < length => {
                    let shape = self.shape(ctx, element)?;
                    let first_scalar = shape.scalar_count.saturating_mul(index);
                    Member { ty: element, offset: shape.size * index, first_scalar }
                }
                _ => return invalid(format_args!("'{}' has no such member", ty.display(ctx))),
            };
            found.ty = member.ty;
            found.offset += member.offset;
            found.first_scalar = found.first_scalar.saturating_add(member.first_scalar);
        }
        Ok(found)
    }

    /// The scalars and vectors of an SSA value of type `ty`, in order.
    pub(crate) fn fields(&mut self, ctx: &Context, ty: Type) -> Attempt<Rc<[Field]>> {
        if let Some(known) = self.fields.get(ty) {
            return Ok(Rc::clone(known));
        }
        let whole = self.shape(ctx, ty)?;
        if whole.scalar_count > MAX_SCALARS || whole.size > MAX_VALUE_BYTES {
            return unsupported(format_args!("a value as large as '{}'", ty.display(ctx)));
        }
        let mut fields = Vec::new();
        let mut pending = vec![(ty, 0)];
        while let Some((ty, offset)) = pending.pop() {
            let shape = self.shape(ctx, ty)?;
            let lanes = shape.scalar_count as u32;
            let field = |ty| Ok(Field { offset: offset as u32, kind: kind_of(ctx, ty)?, lanes });
            match shape.form {
                _ if lanes == 0 => {}
                Form::Scalar { .. } => fields.push(field(ty)?),
                Form::Vector { lane, .. } => fields.push(field(lane)?),
                Form::Array { element, length } => {
                    let element_at = |index| (element, offset + shape.size / length * index);
                    pending.extend((0..length).rev().map(element_at));
                }
                Form::Struct(ref members) => {
                    let members = members.iter().rev();
                    pending.extend(members.map(|member| (member.ty, offset + member.offset)));
                }
            }
        }
        Ok(Rc::clone(self.fields.get_or_insert_with(ty, || fields.into())))
    }

    pub(crate) fn displacement(&mut self, ir: &Ir, gep: GepOp) -> Attempt<Displacement> {
        let mut displacement = Displacement::default();
        let mut ty = gep.elem_type(ir);
        for (position, index) in gep.indices(ir).enumerate() {
            if position > 0 {
                ty = match (&self.shape(ir, ty)?.form, index) {
                    (Form::Struct(members), GepIndex::Constant(index)) => {
                        let member = members[index as usize];
                        displacement.add(member.offset as i64);
                        ty = member.ty;
                        continue;
                    }
                    (&Form::Array { element, .. } | &Form::Vector { lane: element, .. }, _) => {
                        element
                    }
                    _ => return invalid("an index selects no element"),
                };
            }
            let stride = self.shape(ir, ty)?.size as i64;
            match index {
                GepIndex::Constant(index) => displacement.add(stride.wrapping_mul(index.into())),
                GepIndex::Dynamic(index) => displacement.scaled.push((index, stride)),
            }
        }
        Ok(displacement)
    }
}

impl Displacement {
    pub(crate) fn add(&mut self, bytes: i64) {
        self.constant = self.constant.wrapping_add(bytes);
    }
}

/// The kind of each scalar in `fields`.
pub(crate) fn kinds(fields: &[Field]) -> impl Iterator<Item = Kind> {
    fields.iter().flat_map(|field| std::iter::repeat_n(field.kind, field.lanes as usize))
}

fn parts_of(ctx: &Context, ty: Type) -> Vec<Type> {
    match ty.downcast(ctx) {
        Some(StructType { body, .. }) => body,
        None => Vec::from_iter(ArrayType::element_type_of(ctx, ty)),
    }
}

/// Refuses a pointer that `layout` does not give 64 bits, or whose offsets it computes in fewer.
pub(crate) fn check_pointer(ctx: &Context, layout: &mut DataLayout, ty: Type) -> Attempt<()> {
    let Some(pointer) = ty.downcast::<PointerType>(ctx) else { return Ok(()) };
    let bits = layout.layout(ctx, ty).map(|layout| layout.size_in_bits);
    if let Some(bits) = bits.filter(|&bits| bits != 64) {
        return unsupported(format_args!("pointers of {bits} bits"));
    }
    match pointer.index_width(ctx, layout.spec()) {
        Some(64) | None => Ok(()),
        Some(bits) => unsupported(format_args!("pointer offsets of {bits} bits")),
    }
}

fn kind_of(ctx: &Context, ty: Type) -> Attempt<Kind> {
    match ty.kind(ctx) {
        TypeKind::Int { width: width @ 1..=MAX_INT_WIDTH, .. } => Ok(Kind::Int(width)),
        TypeKind::Float(FloatFormat::F16) => Ok(Kind::F16),
        TypeKind::Float(FloatFormat::BF16) => Ok(Kind::BF16),
        TypeKind::Float(FloatFormat::F32) => Ok(Kind::F32),
        TypeKind::Float(FloatFormat::F64) => Ok(Kind::F64),
        // On x86, the address spaces from 256 are relative to a segment, or have other sizes.
        _ if PointerType::address_space_of(ctx, ty).is_some_and(|space| space < 256) => {
            Ok(Kind::POINTER)
        }
        _ if ty.is::<StructRefType>(ctx) => {
            invalid(format_args!("'{}' contains itself", ty.display(ctx)))
        }
        _ if llvm::is_compatible_type(ctx, ty) => {
            unsupported(format_args!("the type '{}'", ty.display(ctx)))
        }
        _ => invalid(format_args!("LLVM has no type '{}'", ty.display(ctx))),
    }
}
