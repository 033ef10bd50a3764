//! Replacing the body of a composite function by one custom op of TensorFlow Lite.

use regionir::dialects::func::{FuncOp, ReturnOp};
use regionir::prelude::*;

use crate::checks::ensure;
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
/// Returns a warning for each other composite function, which is left as it is.
///
/// # Errors
///
/// If a fusable op has an option that is not an integer, a float or a string.
#[doc(alias = "tfl-prepare-composite-funcs-tf")]
pub fn fuse_composites(ir: &mut Ir, module: impl Into<Op>) -> Result<Vec<Diagnostic>> {
    let tops = module.into().regions(ir).flat_map(|region| region.ops(ir));
    let functions: Vec<FuncOp> = tops.filter_map(|op| op.cast(ir)).collect();
    let mut warnings = Vec::new();
    for function in functions {
        let implements = function.attr(ir, IMPLEMENTS);
        let Some(attr) = implements.or(function.attr(ir, "tf.api_implements")) else { continue };
        let composite = implements
            .and_then(|it| it.downcast::<FuncAttr>(ir))
            .and_then(|it| Some((*it.name.0.as_symbol_ref(ir)?.last()?, it.attrs.0)));
        let outcome = match composite {
            Some((name, attrs)) if name.as_bytes(ir) == b"addons:MaxUnpooling2D" => {
                unpooling_options(ir, function, attrs).map(|options| {
                    replace_body(ir, function, ir.ident(UNPOOLING), &options);
                    ir.set_attr(function, IMPLEMENTS, ir.string_attr(UNPOOLING));
                })
            }
            Some((name, attrs)) if is_fusable(ir, name, attrs) => {
                let options = flexbuffer(ir, function, attrs)?;
                replace_body(ir, function, name, &options);
                Ok(())
            }
            _ if is_fused(ir, function) => Ok(()),
            _ => {
                let name = composite.map_or(attr, |it| it.0.to_attr(ir)).display(ir);
                Err(format!("there is no rewrite for the composite {name}"))
            }
        };
        warnings
            .extend(outcome.err().map(|why| function.error(ir, format!("is not fused: {why}"))));
    }
    Ok(warnings)
}

/// TensorFlow has rewrites of their own for two kinds of names, whatever their attributes.
fn is_fusable(ir: &Ir, name: Ident, attrs: Attr) -> bool {
    let name = name.as_bytes(ir);
    attrs.get(ir, FUSABLE).and_then(|it| it.as_bool(ir)) == Some(true)
        && name != b"TFLite_Detection_PostProcess"
        && !name.starts_with(b"tftext:")
}

fn is_fused(ir: &Ir, function: FuncOp) -> bool {
    let mut ops = function.body(ir).ops(ir);
    ops.next().is_some_and(|op| op.is::<CustomOp>(ir)) && ops.nth(1).is_none()
}

/// The bytes of the C struct `TfLitePoolParams`.
fn unpooling_options(ir: &Ir, function: FuncOp, attrs: Attr) -> Result<Vec<u8>, String> {
    let (inputs, results) = function.signature(ir);
    if (inputs.len(), results.len()) != (2, 1) {
        return Err(format!("{UNPOOLING} has two arguments and one result"));
    }
    let pair = |name| {
        let number = |it: Attr| it.as_int(ir)?.to::<i32>();
        let pair = match attrs.get(ir, name).and_then(|it| it.as_array(ir)) {
            Some(&[height, width]) => number(height).zip(number(width)),
            _ => None,
        };
        pair.ok_or_else(|| format!("'{name}' must be an array of two 32-bit integers"))
    };
    let size = pair("pool_size")?;
    let strides = pair("strides")?;
    let padding = match attrs.get(ir, "padding").and_then(|it| it.as_str(ir)) {
        Some("SAME") => 1,
        Some("VALID") => 2,
        _ => return Err("'padding' must be \"SAME\" or \"VALID\"".into()),
    };
    let fields = [padding, strides.1, strides.0, size.1, size.0, 0, 0, 0, 0, 0];
    Ok(fields.into_iter().flat_map(i32::to_le_bytes).collect())
}

/// A FlexBuffers map of the options in `attrs`.
fn flexbuffer(ir: &Ir, function: FuncOp, attrs: Attr) -> Result<Vec<u8>> {
    let entries = attrs.as_dict(ir).unwrap_or_default();
    let is_small = entries.len() <= MAX_OPTIONS;
    ensure!(is_small, function, ir, "failed to fuse for op: it has over {MAX_OPTIONS} options");
    let mut builder = flexbuffers::Builder::default();
    let mut map = builder.start_map();
    for entry in entries.iter().filter(|it| it.name.as_bytes(ir) != FUSABLE.as_bytes()) {
        let key = entry.name.as_str(ir).filter(|it| !it.contains('\0'));
        let pushed = key.and_then(|key| {
            match entry.value.kind(ir) {
                // TensorFlow extends the sign of every integer, so `true` is -1.
                AttrKind::Int(int) => {
                    let width = int.ty().int_width(ir).unwrap_or(64);
                    map.push(key, int.value().wrap_signed(width).to::<i64>()?);
                }
                AttrKind::Float(float) => map.push(key, float.to_f64() as f32),
                AttrKind::String { value, .. } => map.push(key, value.as_str(ir)?),
                _ => return None,
            }
            Some(())
        });
        ensure!(
            pushed.is_some(),
            function,
            ir,
            "failed to fuse for op: its option '{}' is not a 64-bit integer, a float or text",
            entry.name.to_str_lossy(ir)
        );
    }
    map.end_map();
    Ok(builder.take_buffer())
}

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
