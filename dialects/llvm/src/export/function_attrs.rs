//! The attributes of functions, and calling conventions, with LLVM's rules for them.

use std::collections::BTreeMap;

use regionir::prelude::*;

use super::parameter_attrs::MAX_STACK_ALIGNMENT;
use super::problem::{Outcome, refuse, require};
use super::text::{Piece, Quoted, comma, put};
use crate::attrs::{
    CConv, MemoryEffectsAttr, ModRefInfo, UWTableKind, UnnamedAddr, VScaleRangeAttr,
};
use crate::ops::FuncOp;

/// The keywords without a value that a function can have.
const KEYWORDS: &str = "alwaysinline cold convergent coro_elide_safe \
    coro_only_destroy_when_complete disable_sanitizer_instrumentation fn_ret_thunk_extern hot \
    hybrid_patchable inlinehint jumptable minsize mustprogress naked nobuiltin nocallback \
    nocf_check nocreateundeforpoison nodivergencesource noduplicate nofree noimplicitfloat \
    noinline nomerge nonlazybind noprofile norecurse noredzone noreturn nosanitize_bounds \
    nosanitize_coverage nosync nounwind null_pointer_is_valid optdebug optforfuzzing optnone \
    optsize presplitcoroutine returns_twice safestack sanitize_address sanitize_alloc_token \
    sanitize_hwaddress sanitize_memory sanitize_memtag sanitize_numerical_stability \
    sanitize_realtime sanitize_realtime_blocking sanitize_thread sanitize_type shadowcallstack \
    skipprofile speculatable speculative_load_hardening ssp sspreq sspstrong strictfp willreturn";

/// The keywords that only a call, a parameter or a result can have.
const OTHER_KEYWORDS: &str = "align allocalign allocptr builtin byref byval captures \
    dead_on_return dead_on_unwind dereferenceable dereferenceable_or_null elementtype immarg \
    inalloca initializes inreg nest noalias noext nofpclass nonnull noundef preallocated range \
    readnone readonly returned signext sret swiftasync swifterror swiftself writable writeonly \
    zeroext";

/// The properties that are units, and the attributes that they stand for.
const UNIT_PROPERTIES: &[(&str, &str)] = &[
    ("always_inline", "alwaysinline"),
    ("arm_in_za", "aarch64_in_za"),
    ("arm_inout_za", "aarch64_inout_za"),
    ("arm_locally_streaming", "aarch64_pstate_sm_body"),
    ("arm_new_za", "aarch64_new_za"),
    ("arm_out_za", "aarch64_out_za"),
    ("arm_preserves_za", "aarch64_preserves_za"),
    ("arm_streaming", "aarch64_pstate_sm_enabled"),
    ("arm_streaming_compatible", "aarch64_pstate_sm_compatible"),
    ("convergent", "convergent"),
    ("inline_hint", "inlinehint"),
    ("no_inline", "noinline"),
    ("no_unwind", "nounwind"),
    ("optimize_none", "optnone"),
    ("will_return", "willreturn"),
];

/// The properties that are strings or booleans, and the attributes that they stand for.
const STRING_PROPERTIES: &[(&str, &str)] = &[
    ("denormal_fp_math", "denormal-fp-math"),
    ("denormal_fp_math_f32", "denormal-fp-math-f32"),
    ("fp_contract", "fp-contract"),
    ("instrument_function_entry", "instrument-function-entry"),
    ("instrument_function_exit", "instrument-function-exit"),
    ("no_infs_fp_math", "no-infs-fp-math"),
    ("no_nans_fp_math", "no-nans-fp-math"),
    ("no_signed_zeros_fp_math", "no-signed-zeros-fp-math"),
    ("prefer_vector_width", "prefer-vector-width"),
    ("reciprocal_estimates", "reciprocal-estimates"),
    ("target_cpu", "target-cpu"),
    ("tune_cpu", "tune-cpu"),
];

/// A function can have at most one attribute of each group.
const EXCLUSIVE: &[&str] = &[
    "alwaysinline noinline",
    "optnone optsize optdebug",
    "optnone minsize optdebug",
    "sanitize_realtime sanitize_realtime_blocking",
    "aarch64_pstate_sm_enabled aarch64_pstate_sm_compatible",
    "aarch64_new_za aarch64_in_za aarch64_inout_za aarch64_out_za aarch64_preserves_za \
     aarch64_za_state_agnostic",
    "aarch64_new_zt0 aarch64_in_zt0 aarch64_inout_zt0 aarch64_out_zt0 aarch64_preserves_zt0 \
     aarch64_za_state_agnostic",
];

fn is_among(words: &str, word: &[u8]) -> bool {
    words.as_bytes().split(|&byte| byte == b' ').any(|known| known == word)
}

/// Whether `name` is the keyword of an attribute that a function has without a value.
pub(super) fn is_function_keyword(name: &[u8]) -> bool {
    is_among(KEYWORDS, name)
}

/// The attributes of a function or a global: the text of each, by its name.
#[derive(Default)]
pub(super) struct FunctionAttrs<'a> {
    keywords: BTreeMap<&'a [u8], Vec<u8>>,
    strings: BTreeMap<&'a [u8], Vec<u8>>,
}

impl Piece for FunctionAttrs<'_> {
    fn append(&self, out: &mut Vec<u8>) {
        for text in self.keywords.values().chain(self.strings.values()) {
            put!(*out, " ", text);
        }
    }
}

impl<'a> FunctionAttrs<'a> {
    pub(super) fn of_function(ir: &'a Ir, function: FuncOp) -> Outcome<Self> {
        let items = function.passthrough(ir).unwrap_or_default();
        let mut attrs = Self::of_list(ir, &items, &function.function_type(ir).params)?;
        attrs.add_properties(ir, function)?;

        for group in EXCLUSIVE {
            let stated: Vec<_> = group.split(' ').filter(|name| attrs.has(name)).collect();
            require!(stated.len() <= 1, "'{}' exclude each other", stated.join("' and '"));
        }
        require!(!attrs.has("optnone") || attrs.has("noinline"), "'optnone' needs 'noinline'");
        require!(
            !attrs.has("jumptable") || function.unnamed_addr(ir) == UnnamedAddr::Global,
            "'jumptable' needs 'unnamed_addr'"
        );
        require!(
            attrs.has("sign-return-address") || !attrs.has("sign-return-address-key"),
            "'sign-return-address-key' needs 'sign-return-address'"
        );
        let uses_parameter = function.body(ir).arguments(ir).any(|value| value.is_used(ir));
        require!(!attrs.has("naked") || !uses_parameter, "a naked function cannot use a parameter");
        Ok(attrs)
    }

    /// The `passthrough` of a function that takes `params`, or the like list of a global.
    pub(super) fn of_list(ctx: &'a Context, items: &[Attr], params: &[Type]) -> Outcome<Self> {
        let mut attrs = Self::default();
        for &item in items {
            let (key, value) = key_and_value(ctx, item)?;
            attrs.add(ctx, key, value, params)?;
        }
        Ok(attrs)
    }

    fn has(&self, name: &str) -> bool {
        self.keywords.contains_key(name.as_bytes()) || self.strings.contains_key(name.as_bytes())
    }

    fn add_properties(&mut self, ir: &'a Ir, function: FuncOp) -> Outcome {
        for NamedAttr { name, value } in function.attrs(ir) {
            let name = name.as_bytes(ir);
            let find = |table: &[(&str, &'static str)]| {
                table.iter().find(|row| row.0.as_bytes() == name).map(|row| row.1.as_bytes())
            };
            if let Some(key) = find(UNIT_PROPERTIES) {
                self.add(ir, key, b"", &[])?;
            } else if let Some(key) = find(STRING_PROPERTIES) {
                let truth: &[u8] = if value.as_bool(ir) == Some(true) { b"true" } else { b"false" };
                self.add_string(key, value.as_ident(ir).map_or(truth, |text| text.as_bytes(ir)))?;
            }
        }
        if let Some(effects) = function.memory_effects(ir) {
            self.add_keyword(b"memory", Memory(effects));
        }
        match function.uwtable_kind(ir).map(|attr| attr.uwtable_kind) {
            Some(UWTableKind::Sync) => self.add_keyword(b"uwtable", "uwtable(sync)"),
            Some(UWTableKind::Async) => self.add_keyword(b"uwtable", "uwtable"),
            Some(UWTableKind::None) | None => {}
        }
        if let Some(VScaleRangeAttr { min_range, max_range }) = function.vscale_range(ir) {
            let bounds = min_range.value(ir).to().zip(max_range.value(ir).to());
            let (least, greatest) = bounds.unwrap_or((0, 0));
            self.add_keyword(b"vscale_range", vscale_range(least, greatest)?);
        }
        if let Some(attr) = function.frame_pointer(ir) {
            self.add_string(b"frame-pointer", attr.frame_pointer_kind.keyword().as_bytes())?;
        }
        if let Some(attr) = function.target_features(ir) {
            let features: Vec<_> = attr.features.iter().map(|name| name.as_bytes(ir)).collect();
            self.add_string(b"target-features", &features.join(&b','))?;
        }
        Ok(())
    }

    fn add_keyword(&mut self, name: &'a [u8], piece: impl Piece) {
        let mut text = Vec::new();
        put!(text, piece);
        self.keywords.insert(name, text);
    }

    fn add_string(&mut self, key: &'a [u8], value: &[u8]) -> Outcome {
        require!(
            is_valid_string(key, value),
            "the attribute '{}' cannot be '{}'",
            key.escape_ascii(),
            value.escape_ascii()
        );
        let mut text = Vec::new();
        put!(text, Quoted(key));
        if !value.is_empty() {
            put!(text, "=", Quoted(value));
        }
        self.strings.insert(key, text);
        Ok(())
    }

    /// Adds an attribute by its name in LLVM IR. A number is given as LLVM stores it.
    fn add(&mut self, ctx: &Context, key: &'a [u8], value: &[u8], params: &[Type]) -> Outcome {
        let name = key.escape_ascii();
        let number = || match decimal::<u64>(value) {
            Some(number) => Ok(number),
            None => refuse!("the attribute '{name}' needs a number"),
        };
        match key {
            b"alignstack" => {
                let bytes = number()?;
                let fits = bytes.is_power_of_two() && bytes <= MAX_STACK_ALIGNMENT;
                require!(fits, "'alignstack' must be a power of two up to {MAX_STACK_ALIGNMENT}");
                self.add_keyword(key, format!("alignstack({bytes})"));
            }
            b"allockind" => self.add_keyword(key, alloc_kind(number()?)?),
            b"allocsize" => self.add_keyword(key, alloc_size(ctx, number()?, params)?),
            b"memory" => self.add_keyword(key, Memory::from_bits(number()?)),
            b"uwtable" if value == b"0" => {}
            b"uwtable" if value == b"1" => self.add_keyword(key, "uwtable(sync)"),
            b"uwtable" => self.add_keyword(key, key),
            b"vscale_range" => {
                self.add_keyword(key, vscale_range((number()? >> 32) as u32, number()? as u32)?);
            }
            // These are only hints for optimization, and LLVM has rules for what they name.
            b"alloc-variant-zeroed" | b"modular-format" | b"vector-function-abi-variant" => {}
            // No keyword has a dash, and most strings do.
            _ if key.contains(&b'-') => self.add_string(key, value)?,
            _ if is_function_keyword(key) => {
                require!(value.is_empty(), "the attribute '{name}' takes no value");
                self.add_keyword(key, key);
            }
            _ if is_among(OTHER_KEYWORDS, key) => refuse!("a function cannot have '{name}'"),
            _ => self.add_string(key, value)?,
        }
        Ok(())
    }
}

/// Reads an item of `passthrough`. The value is empty if the item has none.
fn key_and_value(ctx: &Context, item: Attr) -> Outcome<(&[u8], &[u8])> {
    let text = |attr: Attr| attr.as_ident(ctx).map(|text| text.as_bytes(ctx));
    let pair = match item.as_array(ctx) {
        Some(&[key, value]) => text(key).zip(text(value)),
        _ => text(item).map(|key| (key, &[][..])),
    };
    match pair {
        Some(pair) => Ok(pair),
        None => refuse!("each attribute in a list must be a string, or an array of two strings"),
    }
}

fn decimal<T: std::str::FromStr>(text: &[u8]) -> Option<T> {
    std::str::from_utf8(text).ok().filter(|text| !text.starts_with('+'))?.parse().ok()
}

/// Whether LLVM's verifier accepts this `value` of the string attribute `key`.
fn is_valid_string(key: &[u8], value: &[u8]) -> bool {
    const BOOLEANS: &str = "branch-protection-pauth-lr branch-target-enforcement \
        guarded-control-stack less-precise-fpmad loader-replaceable no-infs-fp-math \
        no-inline-line-tables no-jump-tables no-nans-fp-math no-signed-zeros-fp-math \
        profile-sample-accurate use-sample-profile";
    match key {
        b"frame-pointer" => is_among("all non-leaf non-leaf-no-reserve none reserved", value),
        b"sign-return-address" => is_among("all non-leaf none", value),
        b"sign-return-address-key" => is_among("a_key b_key", value),
        b"patchable-function-entry" | b"patchable-function-prefix" | b"warn-stack-size" => {
            decimal::<u32>(value).is_some()
        }
        b"patchable-function-entry-section" => !value.is_empty(),
        b"denormal-fp-math" | b"denormal-fp-math-f32" => {
            let mut modes = value.splitn(2, |&byte| byte == b',');
            modes.all(|mode| {
                mode.is_empty() || is_among("dynamic ieee positive-zero preserve-sign", mode)
            })
        }
        _ => matches!(value, b"" | b"true" | b"false") || !is_among(BOOLEANS, key),
    }
}

fn alloc_kind(bits: u64) -> Outcome<String> {
    const NAMES: [&str; 6] = ["alloc", "realloc", "free", "uninitialized", "zeroed", "aligned"];
    let names = NAMES.iter().enumerate().filter(|&(index, _)| (bits >> index) & 1 == 1);
    let names: Vec<&str> = names.map(|(_, &name)| name).collect();
    let is_valid = match names.strip_suffix(&["aligned"]).unwrap_or(&names) {
        ["free"] => names.len() == 1,
        ["alloc" | "realloc"] | ["alloc" | "realloc", "uninitialized" | "zeroed"] => true,
        _ => false,
    };
    require!(is_valid, "{bits} is not a valid 'allockind'");
    Ok(format!("allockind(\"{}\")", names.join(",")))
}

/// The upper half of `bits` is the position of the size. The lower half is that of the count.
fn alloc_size(ctx: &Context, bits: u64, params: &[Type]) -> Outcome<String> {
    let size = (bits >> 32) as u32;
    let count = Some(bits as u32).filter(|&position| position != u32::MAX);
    let is_integer =
        |position: u32| params.get(position as usize).is_some_and(|ty| ty.int_width(ctx).is_some());
    let is_valid = is_integer(size) && count.is_none_or(|count| is_integer(count) && count != size);
    require!(is_valid, "'allocsize' must name one integer parameter, or two");
    Ok(match count {
        Some(count) => format!("allocsize({size}, {count})"),
        None => format!("allocsize({size})"),
    })
}

fn vscale_range(least: u32, greatest: u32) -> Outcome<String> {
    let has_no_bound = greatest == 0;
    let is_valid = least.is_power_of_two()
        && (has_no_bound || (greatest.is_power_of_two() && least <= greatest));
    require!(is_valid, "the bounds of 'vscale_range' must be powers of two, in order");
    Ok(format!("vscale_range({least}, {greatest})"))
}

/// The attribute `memory(...)`.
pub(super) struct Memory(pub(super) MemoryEffectsAttr);

impl Memory {
    /// From LLVM's encoding, which has two bits for each kind of memory.
    fn from_bits(bits: u64) -> Self {
        use ModRefInfo::{Mod, ModRef, NoModRef, Ref};
        let at = |kind: u32| [NoModRef, Ref, Mod, ModRef][((bits >> (2 * kind)) & 3) as usize];
        Self(MemoryEffectsAttr {
            arg_mem: at(0),
            inaccessible_mem: at(1),
            errno_mem: at(2),
            other: at(3),
            target_mem0: at(4),
            target_mem1: at(5),
        })
    }
}

impl Piece for Memory {
    fn append(&self, out: &mut Vec<u8>) {
        const KINDS: [&str; 5] =
            ["argmem", "inaccessiblemem", "errnomem", "target_mem0", "target_mem1"];
        let [other, rest @ ..] = self.0.accesses();
        let states_other = other != ModRefInfo::NoModRef || rest == [other; 5];
        put!(*out, "memory(", states_other.then(|| other.keyword()));
        let differing = KINDS.into_iter().zip(rest).filter(|&(_, access)| access != other);
        for (index, (kind, access)) in differing.enumerate() {
            put!(*out, comma(index + usize::from(states_other)), kind, ": ", access.keyword());
        }
        put!(*out, ")");
    }
}

/// A calling convention and a space, or nothing for that of C.
pub(super) struct Convention(pub(super) CConv);

impl Piece for Convention {
    fn append(&self, out: &mut Vec<u8>) {
        use CConv::*;
        match self.0 {
            C => {}
            Fast | Cold | AnyReg | PreserveMost | PreserveAll | Swift | CxxFastTls | Tail
            | SwiftTail | X86StdCall | X86FastCall | X86ThisCall | X86VectorCall | X86RegCall
            | X86_64SysV | Win64 | ArmApcs | ArmAapcs | ArmAapcsVfp => {
                put!(*out, self.0.keyword(), " ");
            }
            // MLIR's keywords for most others are not LLVM's.
            other => put!(*out, "cc ", other as u32, " "),
        }
    }
}

impl Convention {
    /// Whether only a GPU's driver can call such a function.
    pub(super) fn is_gpu_entry(&self) -> bool {
        use CConv::*;
        let is_shader =
            matches!(self.0, AmdgpuCs | AmdgpuEs | AmdgpuGs | AmdgpuHs | AmdgpuLs | AmdgpuVs);
        is_shader || matches!(self.0, AmdgpuKernel | SpirKernel)
    }

    pub(super) fn allows_variadic(&self) -> bool {
        use CConv::*;
        !self.is_gpu_entry() && !matches!(self.0, Fast | Cold | IntelOclBi | PtxKernel | PtxDevice)
    }
}
