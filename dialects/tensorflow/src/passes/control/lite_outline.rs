//! Moving the regions of `tfl.while` into functions.

use regionir::FloatFormat;
use regionir::dialects::func;
use regionir::prelude::*;
use regionir::transforms::{capture, outline};

use super::navigation::terminator;
use crate::checks::ensure;
use crate::passes::names::{FreshNames, OpNames};
use crate::{tf, tf_type, tfl};

/// `tfl-while-loop-outline`: leaves only a call in each region of each `tfl.while` within `root`.
/// The values that the regions capture become further operands of the loop, and arguments of the
/// calls. Returns whether anything changed.
///
/// # Errors
///
/// If a loop has fewer operands than arguments, or its body yields too few values.
#[doc(alias = "tfl-while-loop-outline")]
pub fn outline_while_loops(ir: &mut Ir, root: impl Into<Op>) -> Result<bool> {
    let revision = ir.revision();
    let mut walker = root.into().walker().post_order();
    let mut outliner = Outliner::default();
    while let Some(op) = walker.next_of::<tfl::WhileOp>(ir) {
        outliner.outline_loop(ir, op)?;
    }
    Ok(ir.revision() != revision)
}

#[derive(Default)]
struct Outliner {
    names: OpNames,
    fresh: FreshNames,
    tables: SymbolTables,
}

impl Outliner {
    fn outline_loop(&mut self, ir: &mut Ir, op: tfl::WhileOp) -> Result<()> {
        let cond = op.cond(ir);
        let body = op.body(ir);
        let regions = [cond, body];
        let carried: Vec<Type> = cond.arguments(ir).types(ir).collect();
        let fewest = op.operands(ir).len().min(terminator(ir, body).operands(ir).len());
        ensure!(carried.len() <= fewest, op, ir, "must take and yield a value for each argument");

        for region in regions {
            capture::copy_leaves(ir, region, |ir, op| {
                op.has(ir, Traits::CONSTANT) || op.name(ir) == "tfl.pseudo_qconst"
            });
        }
        // The operands after the carried ones are those that an earlier outlining added.
        let passed: HandleSet<Value> = op.operands(ir).slice(carried.len()..).collect();
        if regions.iter().all(|&region| is_one_call(ir, region))
            && capture::values_defined_above(ir, regions).iter().all(|value| passed.contains(value))
        {
            return Ok(());
        }

        let invariants = capture::isolate_together(ir, &regions, passed.iter());
        retype_body(ir, body, &carried);
        self.outline_region(ir, op, cond, "_cond", &invariants)?;
        self.outline_region(ir, op, body, "_body", &invariants)?;

        // Add the operands and results directly. They are not slots, since no edge carries them
        // into the regions.
        let added = &invariants[passed.len()..];
        let types: Vec<Type> = added.iter().map(|value| value.ty(ir)).collect();
        ir.add_operands(op, added);
        ir.insert_results(op, op.results(ir).len(), &types);
        Ok(())
    }

    /// Outlines `region`, whose last arguments stand for `invariants`. The call captures those.
    fn outline_region(
        &mut self,
        ir: &mut Ir,
        op: tfl::WhileOp,
        region: Region,
        suffix: &str,
        invariants: &[Value],
    ) -> Result<()> {
        let mut name = [self.names.of(ir, op).as_bytes(ir), suffix.as_bytes()].concat();
        if let Some(table) = op.parent_symbol_table(ir) {
            name = self.fresh.free(ir, self.tables.table(ir, table), name).as_bytes(ir).to_vec();
        }
        let (_, call) = outline::region(ir, region, name, &func::Outlining, &mut self.tables)?;
        let entry = call.parent_block(ir).expect("the call is in the region");
        let positions = entry.arguments(ir).len() - invariants.len()..entry.arguments(ir).len();
        for (index, &value) in positions.clone().zip(invariants) {
            ir.set_operand(call, index, value);
        }
        ir.remove_arguments(entry, positions);
        Ok(())
    }
}

/// Whether `region` holds only a call and a terminator.
fn is_one_call(ir: &Ir, region: Region) -> bool {
    let mut ops = region.ops(ir);
    ops.next().is_some_and(|op| op.is::<func::CallOp>(ir)) && ops.nth(1).is_none()
}

/// Makes `body` take and yield values of the `carried` types, and then yield its other arguments.
fn retype_body(ir: &mut Ir, body: Region, carried: &[Type]) {
    let exit = terminator(ir, body);
    let arguments = body.arguments(ir).to_vec();
    let loc = exit.loc(ir);
    let entry = exit.parent_block(ir).expect("it ends the body");
    let mut b = OpBuilder::before(ir, entry.first_op(ir).unwrap_or(exit));
    // TensorFlow makes a function that does not verify where the regions' arguments differ.
    for (&argument, &ty) in arguments.iter().zip(carried) {
        let old = argument.ty(&b);
        if old != ty {
            let uses: Vec<Use> = argument.uses(&b).collect();
            b.set_type(argument, ty);
            if !uses.is_empty() {
                let as_before = convert(&mut b, loc, argument, old);
                for operand in uses {
                    b.set_operand(operand.op, operand.index, as_before);
                }
            }
        }
    }

    b.set_insertion_point_before(exit);
    let mut yielded = Vec::new();
    for (index, &ty) in carried.iter().enumerate() {
        let value = exit.operand_at(&b, index);
        yielded.push(convert(&mut b, loc, value, ty));
    }
    yielded.extend(&arguments[carried.len()..]);
    ir.set_operands(exit, &yielded);
}

/// `value` as a `ty`, through a `tfl.cast` if that can do it, and otherwise a `tf.Cast`.
fn convert(b: &mut OpBuilder<'_>, loc: Loc, value: Value, ty: Type) -> Value {
    match value.ty(b) {
        old if old == ty => value,
        old if has_lite_cast(b, old) && has_lite_cast(b, ty) => {
            tf::create(b, "tfl.cast", loc, [value], [ty], &[]).result_at(b, 0)
        }
        _ => tf::cast(b, loc, value, ty),
    }
}

/// Whether `tfl.cast` takes and gives the elements of `ty`.
fn has_lite_cast(ctx: &Context, ty: Type) -> bool {
    let element = tf_type::element(ctx, ty);
    match element.kind(ctx) {
        TypeKind::Int { width, .. } => matches!(width, 1 | 4 | 8 | 16 | 32 | 64),
        TypeKind::Float(format) => matches!(
            format,
            FloatFormat::BF16 | FloatFormat::F16 | FloatFormat::F32 | FloatFormat::F64
        ),
        TypeKind::Complex(part) => part == ctx.f32_type(),
        _ => element == tf_type::QUInt8Type.to_type(ctx),
    }
}
