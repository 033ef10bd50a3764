//! The enums that ops and attributes hold. Each has the numbers and keywords that MLIR stores.

use regionir::prelude::Keyword;

/// Declares enums, each variant from its name, its number and its keyword.
macro_rules! keywords {
    ($($(#[$doc:meta])* $name:ident { $($variant:ident = $number:literal $text:literal,)* })*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Keyword)]
        pub enum $name {$(
            #[doc = concat!("Written \"", $text, "\".")]
            #[keyword($text)]
            $variant = $number,
        )*}
    )*};
}
pub(crate) use keywords;

keywords! {
    /// The syntax of inline assembly.
    AsmDialect {
        Att = 0 "att", Intel = 1 "intel",
    }

    /// What `llvm.atomicrmw` computes.
    AtomicBinOp {
        Xchg = 0 "xchg", Add = 1 "add", Sub = 2 "sub", And = 3 "_and", Nand = 4 "nand",
        Or = 5 "_or", Xor = 6 "_xor", Max = 7 "max", Min = 8 "min", UMax = 9 "umax",
        UMin = 10 "umin", FAdd = 11 "fadd", FSub = 12 "fsub", FMax = 13 "fmax", FMin = 14 "fmin",
        UIncWrap = 15 "uinc_wrap", UDecWrap = 16 "udec_wrap", USubCond = 17 "usub_cond",
        USubSat = 18 "usub_sat", FMaximum = 19 "fmaximum", FMinimum = 20 "fminimum",
    }

    /// How an access is ordered with those of other threads.
    AtomicOrdering {
        NotAtomic = 0 "not_atomic", Unordered = 1 "unordered", Monotonic = 2 "monotonic",
        Acquire = 4 "acquire", Release = 5 "release", AcqRel = 6 "acq_rel", SeqCst = 7 "seq_cst",
    }

    /// A calling convention.
    CConv {
        C = 0 "ccc", Fast = 8 "fastcc", Cold = 9 "coldcc", Ghc = 10 "cc_10", Hipe = 11 "cc_11",
        AnyReg = 13 "anyregcc", PreserveMost = 14 "preserve_mostcc",
        PreserveAll = 15 "preserve_allcc", Swift = 16 "swiftcc", CxxFastTls = 17 "cxx_fast_tlscc",
        Tail = 18 "tailcc", CfGuardCheck = 19 "cfguard_checkcc", SwiftTail = 20 "swifttailcc",
        X86StdCall = 64 "x86_stdcallcc", X86FastCall = 65 "x86_fastcallcc",
        ArmApcs = 66 "arm_apcscc", ArmAapcs = 67 "arm_aapcscc", ArmAapcsVfp = 68 "arm_aapcs_vfpcc",
        Msp430Intr = 69 "msp430_intrcc", X86ThisCall = 70 "x86_thiscallcc",
        PtxKernel = 71 "ptx_kernelcc", PtxDevice = 72 "ptx_devicecc", SpirFunc = 75 "spir_funccc",
        SpirKernel = 76 "spir_kernelcc", IntelOclBi = 77 "intel_ocl_bicc",
        X86_64SysV = 78 "x86_64_sysvcc", Win64 = 79 "win64cc",
        X86VectorCall = 80 "x86_vectorcallcc", Hhvm = 81 "hhvmcc", HhvmC = 82 "hhvm_ccc",
        X86Intr = 83 "x86_intrcc", AvrIntr = 84 "avr_intrcc", AvrBuiltin = 86 "avr_builtincc",
        AmdgpuVs = 87 "amdgpu_vscc", AmdgpuGs = 88 "amdgpu_gscc", AmdgpuCs = 90 "amdgpu_cscc",
        AmdgpuKernel = 91 "amdgpu_kernelcc", X86RegCall = 92 "x86_regcallcc",
        AmdgpuHs = 93 "amdgpu_hscc", Msp430Builtin = 94 "msp430_builtincc",
        AmdgpuLs = 95 "amdgpu_lscc", AmdgpuEs = 96 "amdgpu_escc",
        Aarch64VectorCall = 97 "aarch64_vectorcallcc",
        Aarch64SveVectorCall = 98 "aarch64_sve_vectorcallcc",
        WasmEmscriptenInvoke = 99 "wasm_emscripten_invokecc", AmdgpuGfx = 100 "amdgpu_gfxcc",
        M68kIntr = 101 "m68k_intrcc",
    }

    /// How the linker chooses among sections of one name.
    Comdat {
        Any = 0 "any", ExactMatch = 1 "exactmatch", Largest = 2 "largest",
        NoDeduplicate = 3 "nodeduplicate", SameSize = 4 "samesize",
    }

    /// A comparison of floats. If an operand is NaN, one that starts with `o` is false, and one
    /// that starts with `u` is true.
    FCmpPredicate {
        False = 0 "_false", Oeq = 1 "oeq", Ogt = 2 "ogt", Oge = 3 "oge", Olt = 4 "olt",
        Ole = 5 "ole", One = 6 "one", Ord = 7 "ord", Ueq = 8 "ueq", Ugt = 9 "ugt", Uge = 10 "uge",
        Ult = 11 "ult", Ule = 12 "ule", Une = 13 "une", Uno = 14 "uno", True = 15 "_true",
    }

    /// Whether a constrained float op must keep its exceptions.
    FPExceptionBehavior {
        Ignore = 0 "ignore", MayTrap = 1 "maytrap", Strict = 2 "strict",
    }

    /// Which functions keep a frame pointer.
    FramePointerKind {
        None = 0 "none", NonLeaf = 1 "non-leaf", All = 2 "all", Reserved = 3 "reserved",
        NonLeafNoReserve = 4 "non-leaf-no-reserve",
    }

    /// A comparison of integers or pointers. One that starts with `s` is signed, and one that
    /// starts with `u` is unsigned.
    ICmpPredicate {
        Eq = 0 "eq", Ne = 1 "ne", Slt = 2 "slt", Sle = 3 "sle", Sgt = 4 "sgt", Sge = 5 "sge",
        Ult = 6 "ult", Ule = 7 "ule", Ugt = 8 "ugt", Uge = 9 "uge",
    }

    /// How the linker treats a symbol.
    Linkage {
        External = 0 "external", AvailableExternally = 1 "available_externally",
        Linkonce = 2 "linkonce", LinkonceOdr = 3 "linkonce_odr", Weak = 4 "weak",
        WeakOdr = 5 "weak_odr", Appending = 6 "appending", Internal = 7 "internal",
        Private = 8 "private", ExternWeak = 9 "extern_weak", Common = 10 "common",
    }

    /// What the linker does if two modules have a flag of one key.
    ModFlagBehavior {
        Error = 1 "error", Warning = 2 "warning", Require = 3 "require", Override = 4 "override",
        Append = 5 "append", AppendUnique = 6 "append_unique", Max = 7 "max", Min = 8 "min",
    }

    /// Whether some memory may be read, and whether it may be written.
    ModRefInfo {
        NoModRef = 0 "none", Ref = 1 "read", Mod = 2 "write", ModRef = 3 "readwrite",
    }

    /// How a profile was collected.
    ProfileSummaryFormatKind {
        SampleProfile = 0 "SampleProfile", InstrProf = 1 "InstrProf", CSInstrProf = 2 "CSInstrProf",
    }

    /// How a constrained float op rounds.
    RoundingMode {
        TowardZero = 0 "towardzero", NearestTiesToEven = 1 "tonearest", TowardPositive = 2 "upward",
        TowardNegative = 3 "downward", NearestTiesToAway = 4 "tonearestaway", Dynamic = 7 "dynamic",
    }

    /// Whether a call may, must or must not reuse the frame of its caller.
    TailCallKind {
        None = 0 "none", Tail = 1 "tail", MustTail = 2 "musttail", NoTail = 3 "notail",
    }

    /// Where the address of a global is insignificant: nowhere, in its module, or everywhere.
    UnnamedAddr {
        None = 0 "", Local = 1 "local_unnamed_addr", Global = 2 "unnamed_addr",
    }

    /// Which unwind tables a function needs.
    UWTableKind {
        None = 0 "none", Sync = 1 "sync", Async = 2 "async",
    }

    /// Whether other shared objects can see, and override, a symbol.
    Visibility {
        Default = 0 "", Hidden = 1 "hidden", Protected = 2 "protected",
    }
}

impl Linkage {
    /// Whether no other module can name the symbol.
    #[doc(alias = "hasLocalLinkage")]
    pub fn is_local(self) -> bool {
        matches!(self, Self::Internal | Self::Private)
    }

    /// Whether the linker may replace the definition with one that behaves differently.
    #[doc(alias = "isInterposableLinkage")]
    pub fn is_interposable(self) -> bool {
        matches!(self, Self::Linkonce | Self::Weak | Self::ExternWeak | Self::Common)
    }
}

impl ModRefInfo {
    /// Whether the memory may be read.
    pub fn may_read(self) -> bool {
        matches!(self, Self::Ref | Self::ModRef)
    }

    /// Whether the memory may be written.
    pub fn may_write(self) -> bool {
        matches!(self, Self::Mod | Self::ModRef)
    }
}
