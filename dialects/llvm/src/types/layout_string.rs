//! LLVM's data layout string, such as `e-m:e-i64:64-f80:128-n8:16:32:64-S128`.

use regionir::FloatFormat;
use regionir::layout::{LayoutEntry, LayoutKey};
use regionir::prelude::*;

use super::aggregates::StructType;
use super::scalars::PointerType;

/// The name of the attribute in which a module has LLVM's data layout string.
pub const DATA_LAYOUT: &str = "llvm.data_layout";

/// What LLVM assumes where a string is silent.
pub(crate) const LAYOUT_DEFAULTS: &str =
    "e-p:64:64-i1:8-i8:8-i16:16-i32:32-i64:32:64-f16:16-f32:32-f64:64-f128:128";

/// Each width and address space in a string is below this.
const NUMBER_LIMIT: u64 = 1 << 24;

/// Translates LLVM's data layout string to the entries of a `dlti.dl_spec`, with LLVM's defaults for
/// what the string leaves out. [`DataLayout`](regionir::layout::DataLayout) does this by itself for
/// a module's [`DATA_LAYOUT`].
///
/// An empty string gives no entry, since LLVM then takes the layout from the target. The parts about
/// function pointers, mangling, native widths and non-integral pointers are checked, but give no
/// entry. A part about vectors gives an entry for the vector of `i1`s of that size.
///
/// # Errors
///
/// If a part of the string is malformed.
///
/// ```
/// use regionir::layout::DataLayout;
/// use regionir::prelude::*;
///
/// let mut ir = Ir::new(&Context::new(regionir_llvm::dialect()));
/// let module = ir.parse(r#"module attributes {llvm.data_layout = "e-p:32:32-i64:64"} {}"#)?;
/// let pair = ir.parse_type("!llvm.struct<(ptr, ptr, ptr, i64)>")?;
/// assert_eq!(DataLayout::at(&ir, module).layout(&ir, pair).unwrap().offset_of(3), Some(16));
/// assert!(regionir_llvm::parse_data_layout(&ir, "e-i64:7").is_err());
/// # Ok::<(), Diagnostic>(())
/// ```
#[doc(alias = "translateDataLayout")]
pub fn parse_data_layout(ctx: &Context, text: &str) -> Result<Vec<LayoutEntry>> {
    if text.is_empty() {
        return Ok(Vec::new());
    }
    let mut values = HandleMap::new();
    for part in LAYOUT_DEFAULTS.split('-').chain(text.split('-')) {
        let entries = read_part(ctx, part).ok_or_else(|| {
            Diagnostic::new(format_args!("the part '{}' is malformed", part.escape_debug()))
        })?;
        values.extend(entries.into_iter().map(|LayoutEntry { key, value }| (key, value)));
    }
    Ok(values.into_iter().map(|(key, value)| LayoutEntry { key, value }).collect())
}

pub(super) fn read_attr(ctx: &Context, attr: Attr) -> Result<Vec<LayoutEntry>> {
    parse_data_layout(ctx, attr.as_str(ctx).ok_or_else(|| Diagnostic::new("it must be a string"))?)
}

/// The entries that one part of the string gives. Returns `None` if the part is malformed.
fn read_part(ctx: &Context, part: &str) -> Option<Vec<LayoutEntry>> {
    let named = |name: &str, value: Attr| {
        Some(vec![LayoutEntry { key: LayoutKey::Name(ctx.ident(name)), value }])
    };
    let (letter, rest) = part.split_at_checked(1)?;
    match (letter, rest) {
        ("e", "") => named("dlti.endianness", ctx.string_attr("little")),
        ("E", "") => named("dlti.endianness", ctx.string_attr("big")),
        ("A", _) => named("dlti.alloca_memory_space", number(rest)?.to_attr(ctx)),
        ("G", _) => named("dlti.global_memory_space", number(rest)?.to_attr(ctx)),
        ("P", _) => named("dlti.program_memory_space", number(rest)?.to_attr(ctx)),
        ("S", _) => {
            let bits = number(rest).filter(|&bits| bits == 0 || is_alignment(bits))?;
            named("dlti.stack_alignment", ctx.int_attr(ctx.int_type(64), bits))
        }
        ("p", _) => pointer_entry(ctx, rest).map(|entry| vec![entry]),
        ("a", _) => aggregate_entry(ctx, rest).map(|entry| vec![entry]),
        ("i" | "f" | "v", _) => scalar_entries(ctx, letter, rest),
        ("m", ":a" | ":e" | ":l" | ":m" | ":o" | ":w" | ":x") | ("s", _) => Some(Vec::new()),
        ("F", _) => is_alignment(number(rest.strip_prefix(['i', 'n'])?)?).then(Vec::new),
        ("n", _) => {
            (!numbers(rest.strip_prefix("i:").unwrap_or(rest))?.contains(&0)).then(Vec::new)
        }
        _ => None,
    }
}

/// Reads what follows `p`: `[flags][address space][(name)]:size:abi[:preferred[:index width]]`.
fn pointer_entry(ctx: &Context, text: &str) -> Option<LayoutEntry> {
    let (space, rest) = text.trim_start_matches(['e', 'u']).split_once(':')?;
    let space = match space.strip_suffix(')') {
        Some(named) => named.split_once('(').filter(|(_, name)| !name.is_empty())?.0,
        None => space,
    };
    let space = if space.is_empty() { 0 } else { number(space)? as u32 };
    let (size, abi, preferred, index_width) = match *numbers(rest)? {
        [size, abi] => (size, abi, abi, size),
        [size, abi, preferred] => (size, abi, preferred, size),
        [size, abi, preferred, index_width] => (size, abi, preferred, index_width),
        _ => return None,
    };
    let is_valid = alignments(&[abi, preferred]).is_some() && (1..=size).contains(&index_width);
    let pointer = PointerType::in_address_space(ctx, space);
    is_valid.then(|| type_entry(ctx, pointer, &[size, abi, preferred, index_width]))
}

/// Reads what follows `a`: `[0]:abi[:preferred]`, where an alignment of 0 means one byte.
fn aggregate_entry(ctx: &Context, text: &str) -> Option<LayoutEntry> {
    let mut bits = numbers(text.trim_start_matches('0').strip_prefix(':')?)?;
    if bits[0] == 0 {
        bits[0] = 8;
    }
    Some(type_entry(ctx, StructType::literal(ctx, &[]), &alignments(&bits)?))
}

/// Reads what follows `i`, `f` or `v`: `width:abi[:preferred]`.
fn scalar_entries(ctx: &Context, letter: &str, text: &str) -> Option<Vec<LayoutEntry>> {
    use FloatFormat::{BF16, F16, F32, F64, F80, F128};
    let bits = numbers(text)?;
    let width = u32::try_from(bits[0]).ok().filter(|&width| width > 0)?;
    let alignments = alignments(&bits[1..])?;
    let types = match letter {
        // Addresses count bytes.
        "i" if width == 8 && alignments[0] != 8 => return None,
        "i" => vec![ctx.int_type(width)],
        "f" => {
            let formats = [BF16, F16, F32, F64, F80, F128].into_iter();
            let formats = formats.filter(|format| format.width() == width);
            formats.map(|format| ctx.float_type(format)).collect()
        }
        _ => vec![ctx.vector_type(&[width.into()], ctx.bool_type())],
    };
    Some(types.into_iter().map(|ty| type_entry(ctx, ty, &alignments)).collect())
}

/// The ABI and the preferred alignment, if `bits` has the first or both, and they are valid.
fn alignments(bits: &[u64]) -> Option<[u64; 2]> {
    let (abi, preferred) = (*bits.first()?, *bits.last()?);
    let is_valid = bits.len() <= 2 && is_alignment(abi) && is_alignment(preferred);
    (is_valid && abi <= preferred).then_some([abi, preferred])
}

fn is_alignment(bits: u64) -> bool {
    bits >= 8 && bits.is_power_of_two()
}

fn number(text: &str) -> Option<u64> {
    let is_decimal = text.bytes().all(|byte| byte.is_ascii_digit());
    text.parse().ok().filter(|&number| is_decimal && number < NUMBER_LIMIT)
}

/// Reads one number or more, with colons between.
fn numbers(text: &str) -> Option<Vec<u64>> {
    text.split(':').map(number).collect()
}

fn type_entry(ctx: &Context, ty: Type, bits: &[u64]) -> LayoutEntry {
    let vector = ctx.vector_type(&[bits.len() as i64], ctx.int_type(64));
    let value = ctx.dense_int_attr(vector, bits.iter().copied());
    LayoutEntry {
        key: LayoutKey::Type(ty),
        value: value.expect("there is a number for each element"),
    }
}
