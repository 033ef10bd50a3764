//! Rust signatures, and checking them against those of the IR.

use std::fmt::{self, Display};
use std::ptr::NonNull;

use regionir::FloatFormat;
use regionir::prelude::*;
use regionir_llvm::{FuncOp, PointerType};

use self::sealed::{Passed, Prototype};

pub(crate) mod sealed {
    use std::borrow::Cow;

    /// What a parameter or a result is, as far as passing it goes.
    #[derive(Clone, Debug, PartialEq, Eq)]
    pub enum Passed {
        Void,
        Int {
            width: u32,
            is_signed: bool,
        },
        F32,
        F64,
        Pointer,
        /// Something that no Rust type stands for.
        Other(Cow<'static, str>),
    }

    #[derive(Clone, Debug)]
    pub struct Prototype {
        pub parameters: Vec<Passed>,
        pub result: Passed,
    }

    pub trait Type {
        const PASSED: Passed;
    }

    pub trait HasPrototype {
        fn prototype() -> Prototype;
    }

    pub trait HasAddress {
        fn address(self) -> usize;
    }
}

/// A Rust type that compiled code can take or return.
///
/// | Rust | The llvm dialect |
/// |---|---|
/// | `bool` | `i1` |
/// | `i8` to `i128`, `u8` to `u128`, `isize`, `usize` | The integer of that width |
/// | `f32`, `f64` | `f32`, `f64` |
/// | `*const T`, `*mut T`, `NonNull<T>`, `Option<NonNull<T>>` | `!llvm.ptr` |
/// | `extern "C" fn(..)`, also in an `Option` | `!llvm.ptr` |
/// | `()` | No result |
pub trait NativeType: sealed::Type {}

/// A type `fn(A, B, ..) -> R` of [`NativeType`]s, with up to 16 parameters.
pub trait Signature: sealed::HasPrototype {}

/// A pointer to a function of the host: `extern "C" fn(A, B, ..) -> R` of [`NativeType`]s, with up
/// to 16 parameters. It can be `unsafe`.
pub trait HostFunction: sealed::HasPrototype + sealed::HasAddress {}

macro_rules! native_types {
    ($([$($generic:tt)*] $ty:ty => $passed:expr;)*) => {$(
        impl<$($generic)*> NativeType for $ty {}
        impl<$($generic)*> sealed::Type for $ty {
            const PASSED: Passed = $passed;
        }
    )*};
}

macro_rules! integers {
    ($($ty:ty),*) => {
        native_types! {$(
            [] $ty => Passed::Int { width: <$ty>::BITS, is_signed: <$ty>::MIN != 0 };
        )*}
    };
}

integers!(i8, i16, i32, i64, i128, isize, u8, u16, u32, u64, u128, usize);

native_types! {
    [] () => Passed::Void;
    [] bool => Passed::Int { width: 1, is_signed: false };
    [] f32 => Passed::F32;
    [] f64 => Passed::F64;
    [T] *const T => Passed::Pointer;
    [T] *mut T => Passed::Pointer;
    [T] NonNull<T> => Passed::Pointer;
    [T] Option<NonNull<T>> => Passed::Pointer;
    [F: HostFunction] Option<F> => Passed::Pointer;
}

/// Calls the macro `$implement` for each list of up to 16 parameters.
macro_rules! for_each_arity {
    ($implement:ident) => {
        for_each_arity!($implement: a A b B c C d D e E f F g G h H i I j J k K l L m M n N o O p P);
    };
    ($implement:ident: $name:ident $ty:ident $($rest:ident)*) => {
        $implement!($name $ty $($rest)*);
        for_each_arity!($implement: $($rest)*);
    };
    ($implement:ident:) => {
        $implement!();
    };
}
pub(crate) use for_each_arity;

macro_rules! signatures {
    ($($name:ident $ty:ident)*) => {
        signatures!(@prototype [$($ty)*] fn($($ty),*) -> R);
        impl<$($ty: NativeType,)* R: NativeType> Signature for fn($($ty),*) -> R {}
        signatures!(@host [$($ty)*] extern "C" fn($($ty),*) -> R);
        signatures!(@host [$($ty)*] unsafe extern "C" fn($($ty),*) -> R);
    };
    (@host [$($ty:ident)*] $pointer:ty) => {
        signatures!(@prototype [$($ty)*] $pointer);
        native_types! { [$($ty: NativeType,)* R: NativeType] $pointer => Passed::Pointer; }
        impl<$($ty: NativeType,)* R: NativeType> HostFunction for $pointer {}
        impl<$($ty: NativeType,)* R: NativeType> sealed::HasAddress for $pointer {
            fn address(self) -> usize {
                self as usize
            }
        }
    };
    (@prototype [$($ty:ident)*] $pointer:ty) => {
        impl<$($ty: NativeType,)* R: NativeType> sealed::HasPrototype for $pointer {
            fn prototype() -> Prototype {
                Prototype { parameters: vec![$($ty::PASSED),*], result: R::PASSED }
            }
        }
    };
}

for_each_arity!(signatures);

impl Passed {
    /// `has` says whether the parameter or result has an attribute.
    fn of(ctx: &Context, ty: Type, has: impl Fn(&str) -> bool) -> Self {
        match ty.kind(ctx) {
            TypeKind::Int { width, .. } => Self::Int { width, is_signed: has("llvm.signext") },
            TypeKind::Float(FloatFormat::F32) => Self::F32,
            TypeKind::Float(FloatFormat::F64) => Self::F64,
            _ if has("llvm.byval") => Self::Other("ptr byval".into()),
            // Only x86-64 passes this pointer as it passes any other.
            _ if has("llvm.sret") && cfg!(not(target_arch = "x86_64")) => {
                Self::Other("ptr sret".into())
            }
            _ if ty.is::<PointerType>(ctx) => Self::Pointer,
            _ => Self::Other(ty.display(ctx).to_string().into()),
        }
    }

    /// Whether the two take the same register in the same way. Signs do not matter.
    fn matches(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Int { width, .. }, Self::Int { width: other, .. }) => width == other,
            _ => self == other,
        }
    }
}

impl Prototype {
    pub(crate) fn of(ir: &Ir, function: FuncOp) -> Self {
        let ty = function.function_type(ir);
        let parameter =
            |(index, &ty)| Passed::of(ir, ty, |name| function.arg_attr(ir, index, name).is_some());
        let mut parameters = Vec::from_iter(ty.params.iter().enumerate().map(parameter));
        parameters.extend(ty.var_arg.then_some(Passed::Other("...".into())));
        let result = |ty| match Passed::of(ir, ty, |name| function.res_attr(ir, name).is_some()) {
            // True is then -1, which is not a valid `bool`.
            Passed::Int { width: 1, is_signed: true } => Passed::Other("i1 signext".into()),
            passed => passed,
        };
        Self { parameters, result: ty.result(ir).map_or(Passed::Void, result) }
    }

    pub(crate) fn matches(&self, other: &Self) -> bool {
        self.result.matches(&other.result)
            && self.parameters.len() == other.parameters.len()
            && self.parameters.iter().zip(&other.parameters).all(|(own, other)| own.matches(other))
    }

    /// The first parameter narrower than 32 bits that only one of the two treats as signed. A Rust
    /// function relies on its caller to extend such an argument.
    pub(crate) fn first_sign_mismatch(&self, other: &Self) -> Option<usize> {
        let differs = |(own, other): (&Passed, &Passed)| {
            matches!(own, Passed::Int { width: ..32, .. }) && own != other
        };
        self.parameters.iter().zip(&other.parameters).position(differs)
    }
}

impl Display for Passed {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Void => f.write_str("()"),
            Self::Int { width, .. } => write!(f, "i{width}"),
            Self::F32 => f.write_str("f32"),
            Self::F64 => f.write_str("f64"),
            Self::Pointer => f.write_str("ptr"),
            Self::Other(text) => f.write_str(text),
        }
    }
}

impl Display for Prototype {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let parameters = Vec::from_iter(self.parameters.iter().map(Passed::to_string));
        write!(f, "({}) -> {}", parameters.join(", "), self.result)
    }
}
