//! Replacing the body of a composite function by one custom op of TensorFlow Lite.
//!
//! A function is *composite* if an attribute names a larger operation that it implements.

use regionir::dialects::func::{FuncOp, ReturnOp};
use regionir::prelude::*;
use regionir::{Dict, SymbolRef};

use crate::checks::ensure;
use crate::passes::functions::functions;
use crate::tf_type::FuncAttr;
use crate::tfl::{self, CustomOp};

const IMPLEMENTS: &str = "tf._implements";
const FUSABLE: &str = "tfl_fusable_op";
const UNPOOLING: &str = "MaxUnpooling2D";

/// The `flexbuffers` crate can panic on a map whose own fields span 64 KiB.
const MAX_OPTIONS: usize = 4096;

/// `tfl-prepare-composite-funcs-tf`: gives each function of `module` that implements
/// `addons:MaxUnpooling2D`, or a `tfl_fusable_op`, one `tfl.custom` for its body.
///
/// Each other composite function is left as it is, and `warn` gets a warning for it. Returns
/// whether any body was replaced.
///
/// # Errors
///
/// If a fusable op has an option that is not an integer, a float or a string.
#[doc(alias = "tfl-prepare-composite-funcs-tf")]
pub fn fuse_composites(
    ir: &mut Ir,
    module: impl Into<Op>,
    mut warn: impl FnMut(Diagnostic),
) -> Result<bool> {
    let revision = ir.revision();
    for function in functions(ir, module.into()) {
        let implements = function.attr(ir, IMPLEMENTS);
        let Some(attr) = implements.or(function.attr(ir, "tf.api_implements")) else { continue };
        let mut warn_not_fused =
            |ir: &Ir, why: String| warn(function.error(ir, format!("is not fused: {why}")));

        match implements.and_then(|attr| Composite::of(ir, attr)) {
            Some(Composite { name, attrs }) if name.as_bytes(ir) == b"addons:MaxUnpooling2D" => {
                match unpooling_options(ir, function, attrs) {
                    Ok(options) => {
                        replace_body(ir, function, ir.ident(UNPOOLING), &options);
                        ir.set_attr(function, IMPLEMENTS, ir.string_attr(UNPOOLING));
                    }
                    Err(why) => warn_not_fused(ir, why),
                }
            }
            Some(Composite { name, attrs }) if is_fusable(ir, name, attrs) => {
                let options = flexbuffer(ir, function, attrs)?;
                replace_body(ir, function, name, &options);
            }
            _ if is_fused(ir, function) => {}
            other => {
                let name = other.map_or(attr, |composite| composite.name.to_attr(ir)).display(ir);
                warn_not_fused(ir, format!("there is no rewrite for the composite {name}"));
            }
        }
    }
    Ok(ir.revision() != revision)
}

/// The operation that a function implements.
struct Composite {
    name: Ident,
    /// The dictionary of its options.
    attrs: Attr,
}

impl Composite {
    /// Reads a `tf._implements` attribute that is a `#tf_type.func`.
    fn of(ir: &Ir, implements: Attr) -> Option<Self> {
        let FuncAttr { name: SymbolRef(path), attrs: Dict(attrs) } = implements.downcast(ir)?;
        let name = *path.as_symbol_ref(ir)?.last()?;
        Some(Self { name, attrs })
    }
}

/// Whether a composite is marked `tfl_fusable_op`. Two kinds of names do not count, because
/// TensorFlow has special rewrites for them.
fn is_fusable(ir: &Ir, name: Ident, attrs: Attr) -> bool {
    let name = name.as_bytes(ir);
    attrs.get(ir, FUSABLE).and_then(|flag| flag.as_bool(ir)) == Some(true)
        && name != b"TFLite_Detection_PostProcess"
        && !name.starts_with(b"tftext:")
}

/// Whether the body of `function` is just a `tfl.custom` and a return.
fn is_fused(ir: &Ir, function: FuncOp) -> bool {
    let mut ops = function.body(ir).ops(ir);
    ops.next().is_some_and(|op| op.is::<CustomOp>(ir)) && ops.nth(1).is_none()
}

/// The options of an unpooling, as the bytes of the C struct `TfLitePoolParams`, or why there are
/// none.
fn unpooling_options(ir: &Ir, function: FuncOp, attrs: Attr) -> Result<Vec<u8>, String> {
    let (inputs, results) = function.signature(ir);
    if (inputs.len(), results.len()) != (2, 1) {
        return Err(format!("{UNPOOLING} has two arguments and one result"));
    }
    let pair = |name| {
        let number = |item: Attr| item.as_int(ir)?.to::<i32>();
        let pair = match attrs.get(ir, name).and_then(|list| list.as_array(ir)) {
            Some(&[height, width]) => number(height).zip(number(width)),
            _ => None,
        };
        pair.ok_or_else(|| format!("'{name}' must be an array of two 32-bit integers"))
    };
    let (filter_height, filter_width) = pair("pool_size")?;
    let (stride_height, stride_width) = pair("strides")?;
    let padding = match attrs.get(ir, "padding").and_then(|padding| padding.as_str(ir)) {
        Some("SAME") => 1,
        Some("VALID") => 2,
        _ => return Err("'padding' must be \"SAME\" or \"VALID\"".into()),
    };
    // The activation, and the four fields of the computed padding, are zero.
    let fields = [padding, stride_width, stride_height, filter_width, filter_height, 0, 0, 0, 0, 0];
    Ok(fields.into_iter().flat_map(i32::to_le_bytes).collect())
}

/// A FlexBuffers map of the options in `attrs`.
fn flexbuffer(ir: &Ir, function: FuncOp, attrs: Attr) -> Result<Vec<u8>> {
    let entries = attrs.as_dict(ir).unwrap_or_default();
    let is_small = entries.len() <= MAX_OPTIONS;
    ensure!(is_small, function, ir, "failed to fuse for op: it has over {MAX_OPTIONS} options");
    let mut builder = flexbuffers::Builder::default();
    let mut map = builder.start_map();
    for &entry in entries.iter().filter(|entry| entry.name.as_bytes(ir) != FUSABLE.as_bytes()) {
        let is_pushed = push_option(ir, &mut map, entry);
        ensure!(
            is_pushed,
            function,
            ir,
            "failed to fuse for op: its option '{}' is not a 64-bit integer, a float or text",
            entry.name.display(ir)
        );
    }
    map.end_map();
    Ok(builder.take_buffer())
}

/// Adds `option` to `map`. Returns false if FlexBuffers cannot hold its name or its value.
fn push_option(ir: &Ir, map: &mut flexbuffers::MapBuilder<'_>, option: NamedAttr) -> bool {
    let Some(key) = option.name.as_str(ir).filter(|key| !key.contains('\0')) else { return false };
    match option.value.kind(ir) {
        // TensorFlow extends the sign of every integer, so `true` is -1.
        AttrKind::Int(int) => {
            let width = int.ty().int_width(ir).unwrap_or(64);
            let Some(number) = int.value().wrap_signed(width).to::<i64>() else { return false };
            map.push(key, number);
        }
        AttrKind::Float(float) => map.push(key, float.to_f64() as f32),
        AttrKind::String { value, .. } => {
            let Some(text) = value.as_str(ir) else { return false };
            map.push(key, text);
        }
        _ => return false,
    }
    true
}

/// Makes the body of `function` one `tfl.custom` that runs the kernel `code`.
fn replace_body(ir: &mut Ir, function: FuncOp, code: Ident, options: &[u8]) {
    let body = function.body(ir);
    let loc = function.loc(ir);
    let (inputs, results) = function.signature(ir);
    let inputs = inputs.to_vec();
    let results = results.to_vec();
    let options = tfl::const_bytes(ir, options);
    ir.clear_region(body);
    let block = ir.create_block(loc, &inputs);
    ir.move_block(block, BlockPosition::End(body));
    let arguments = block.arguments(ir).to_vec();
    let b = &mut OpBuilder::at_end(ir, block);
    let results =
        b.create::<CustomOp>(loc, (results, arguments, code, options)).results(b).to_vec();
    b.create::<ReturnOp>(loc, results);
}
