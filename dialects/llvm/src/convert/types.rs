//! What each type becomes.

use std::cell::RefCell;

use regionir::dialects::memref::MemRefType;
use regionir::layout::DataLayout;
use regionir::prelude::*;

use super::options::ConvertOptions;
use crate::{ArrayType, PointerType, StructType, is_compatible_float, is_compatible_type};

const MAX_INDEX_WIDTH: u32 = 128;
const MAX_INTEGER_WIDTH: u32 = 1 << 23;
const MAX_ADDRESS_SPACE: u32 = (1 << 24) - 1;

/// The interface of a type that can be lowered. [`Dialect::implement`] registers it.
pub trait LowerTypeToLlvm {
    /// The type that this one becomes. It is converted in turn, so it may be a memref or `index`.
    ///
    /// # Errors
    ///
    /// If this type cannot be lowered. The conversion adds the location.
    fn lowered_type(&self, ctx: &Context, types: &TypeConverter) -> Result<Type>;
}

/// Gives the type of LLVM IR that a type becomes.
///
/// ```
/// use regionir::prelude::*;
/// use regionir_llvm::convert::{ConvertOptions, TypeConverter};
///
/// let mut ir = Ir::new(&Context::new(regionir_llvm::dialect()));
/// let module = ir.parse("")?;
/// let types = TypeConverter::at(&ir, module, &ConvertOptions::default())?;
/// let lowered = types.convert(&ir, ir.parse_type("memref<f32>")?)?;
/// assert_eq!(lowered, ir.parse_type("!llvm.struct<(ptr, ptr, i64)>")?);
/// assert!(types.convert(&ir, ir.parse_type("tensor<4xf32>")?).is_err());
/// # Ok::<(), Diagnostic>(())
/// ```
#[doc(alias = "LLVMTypeConverter")]
#[derive(Debug)]
pub struct TypeConverter {
    index_width: u32,
    index_type: Type,
    layout: RefCell<DataLayout>,
    known: RefCell<HandleMap<Type, Result<Type>>>,
}

impl TypeConverter {
    /// A converter for the data layout that applies at `op`, or within it if it is a module.
    ///
    /// # Errors
    ///
    /// If the context lacks the `llvm` dialect, or if `index` would have over 128 bits.
    pub fn at(ir: &Ir, op: impl Into<Op>, options: &ConvertOptions) -> Result<Self> {
        let op = op.into();
        if !ir.has_op::<crate::FuncOp>() {
            let problem = "cannot be lowered: add `regionir_llvm::dialect()` to the context";
            return Err(op.error(ir, problem));
        }
        let layout = DataLayout::at(ir, op);
        let index_width = match options.index_bitwidth {
            0 => layout.spec().index_width(),
            width => width,
        };
        if index_width > MAX_INDEX_WIDTH {
            let problem = format_args!(
                "cannot be lowered with an 'index' of {index_width} bits: the limit is {MAX_INDEX_WIDTH}"
            );
            return Err(op.error(ir, problem));
        }
        Ok(Self {
            index_width,
            index_type: ir.int_type(index_width),
            layout: RefCell::new(layout),
            known: RefCell::default(),
        })
    }

    /// The integer type that `index` becomes.
    pub fn index_type(&self) -> Type {
        self.index_type
    }

    /// The integer type that is as wide as a pointer, which is C's `size_t`.
    pub fn size_type(&self, ctx: &Context) -> Type {
        ctx.int_type(self.pointer_width(ctx, PointerType::get(ctx)))
    }

    /// The type that `ty` becomes.
    ///
    /// # Errors
    ///
    /// If `ty` cannot be lowered. The error has no location.
    #[doc(alias = "convertType")]
    pub fn convert(&self, ctx: &Context, ty: Type) -> Result<Type> {
        if let Some(known) = self.known.borrow().get(ty) {
            return known.clone();
        }
        // This entry is found only by an interface that leads back to `ty`.
        self.known.borrow_mut().insert(ty, Err(Diagnostic::new("it is lowered to itself")));
        let converted = self.compute(ctx, ty);
        self.known.borrow_mut().insert(ty, converted.clone());
        converted
    }

    pub(super) fn index_width(&self) -> u32 {
        self.index_width
    }

    pub(super) fn pointer_width(&self, ctx: &Context, pointer: Type) -> u32 {
        let layout = self.layout.borrow_mut().layout(ctx, pointer);
        layout.and_then(|layout| layout.size_in_bits.try_into().ok()).unwrap_or(64)
    }

    /// The alignment that is enough for a value of the lowered type `ty`, in bytes.
    pub(super) fn alignment(&self, ctx: &Context, ty: Type) -> u64 {
        self.layout.borrow_mut().layout(ctx, ty).map_or(1, |layout| layout.alignment.preferred)
    }

    fn compute(&self, ctx: &Context, ty: Type) -> Result<Type> {
        match ty.kind(ctx) {
            TypeKind::Int { width: width @ 1..=MAX_INTEGER_WIDTH, .. } => Ok(ctx.int_type(width)),
            TypeKind::Int { .. } => Err(Diagnostic::new("LLVM has no integer of that width")),
            TypeKind::Index => Ok(self.index_type),
            TypeKind::Float(_) if is_compatible_float(ctx, ty) => Ok(ty),
            TypeKind::Float(format) => Ok(ctx.int_type(format.width())),
            TypeKind::Function { .. } => Ok(PointerType::get(ctx)),
            TypeKind::Complex(part) => Ok(StructType::literal(ctx, &[self.convert(ctx, part)?; 2])),
            TypeKind::Vector { shape, scalable, element } => {
                vector(ctx, shape, scalable, self.convert(ctx, element)?)
            }
            TypeKind::MemRef { element, .. } => {
                self.convert(ctx, element)?;
                self.descriptor(ctx, ty)
            }
            TypeKind::Tensor { .. } => Err(Diagnostic::new("turn tensors into memrefs first")),
            _ if is_compatible_type(ctx, ty) => Ok(ty),
            _ => match ty.interface::<dyn LowerTypeToLlvm>(ctx) {
                Some(custom) => self.convert(ctx, custom.lowered_type(ctx, self)?),
                None => Err(Diagnostic::new(
                    "convert it first or, for a dialect's type, implement `LowerTypeToLlvm` and \
                     register it with `Dialect::implement`",
                )),
            },
        }
    }

    fn descriptor(&self, ctx: &Context, ty: Type) -> Result<Type> {
        let pointer = data_pointer(ctx, ty)?;
        let Some(memref) = MemRefType::of(ctx, ty) else {
            return Ok(StructType::literal(ctx, &[self.index_type, PointerType::get(ctx)]));
        };
        let Some(layout) = memref.strided_layout(ctx) else {
            return Err(Diagnostic::new("its layout is not strided"));
        };
        let numbers = memref.shape.iter().chain(&layout.strides).chain([&layout.offset]);
        let fits = |&number: &i64| Int::from(number).wrap_signed(self.index_width) == number.into();
        if !numbers.flatten().all(fits) {
            return Err(Diagnostic::new("a size, a stride or its offset does not fit in 'index'"));
        }

        let mut fields = vec![pointer, pointer, self.index_type];
        if memref.rank() > 0 {
            fields.extend([ArrayType::get(ctx, self.index_type, memref.rank() as u64); 2]);
        }
        Ok(StructType::literal(ctx, &fields))
    }
}

/// LLVM's vectors have one dimension, so the outer ones become arrays.
fn vector(ctx: &Context, shape: &[Option<i64>], scalable: &[bool], element: Type) -> Result<Type> {
    let Some((&last, outer)) = shape.split_last() else {
        return ctx.try_type(TypeKind::Vector { shape: &[Some(1)], scalable: &[false], element });
    };
    if scalable.iter().take(outer.len()).any(|&is_scalable| is_scalable) {
        return Err(Diagnostic::new("only the last dimension of a vector can be scalable"));
    }
    let scalable = &[scalable.get(outer.len()) == Some(&true)];
    let row = ctx.try_type(TypeKind::Vector { shape: &[last], scalable, element })?;
    Ok(nested_arrays(ctx, outer, row))
}

/// Arrays of `element` with the static `shape`.
pub(super) fn nested_arrays(ctx: &Context, shape: &[Option<i64>], element: Type) -> Type {
    let sizes = shape.iter().rev().flatten();
    sizes.fold(element, |inner, size| ArrayType::get(ctx, inner, size.unsigned_abs()))
}

/// The address space of the elements of the `memref` type.
pub(super) fn address_space(ctx: &Context, memref: Type) -> Result<u32> {
    let TypeKind::MemRef { memory_space: Some(space), .. } = memref.kind(ctx) else { return Ok(0) };
    let number = space.as_int(ctx).and_then(|number| number.to());
    number.filter(|&number| number <= MAX_ADDRESS_SPACE).ok_or_else(|| {
        Diagnostic::new(format_args!("its memory space is not a number up to {MAX_ADDRESS_SPACE}"))
    })
}

/// The type of a pointer to the elements of the `memref` type.
pub(super) fn data_pointer(ctx: &Context, memref: Type) -> Result<Type> {
    Ok(PointerType::in_address_space(ctx, address_space(ctx, memref)?))
}

pub(super) fn is_memref(ctx: &Context, ty: Type) -> bool {
    matches!(ty.kind(ctx), TypeKind::MemRef { .. })
}

pub(super) fn is_unranked(ctx: &Context, ty: Type) -> bool {
    matches!(ty.kind(ctx), TypeKind::MemRef { shape: None, .. })
}

/// The element type of a vector, or else `ty` itself.
pub(super) fn scalar(ctx: &Context, ty: Type) -> Type {
    match ty.kind(ctx) {
        TypeKind::Vector { element, .. } => element,
        _ => ty,
    }
}

/// `ty` with `new` as its [scalar] type.
pub(super) fn with_scalar(ctx: &Context, ty: Type, new: Type) -> Type {
    if scalar(ctx, ty) == ty { new } else { ty.with_element_type(ctx, new) }
}

/// The width of an integer or a float, or of those in a vector. It is 0 for other types.
pub(super) fn scalar_width(ctx: &Context, ty: Type) -> u32 {
    match scalar(ctx, ty).kind(ctx) {
        TypeKind::Int { width, .. } => width,
        TypeKind::Float(format) => format.width(),
        _ => 0,
    }
}
