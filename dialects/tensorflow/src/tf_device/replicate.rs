//! The op that runs one region on several replicas.

use regionir::Dict;
use regionir::prelude::*;

use super::regions::{ReturnOp, returned_count};
use crate::checks::{MAX_RESULTS, check_terminators, ensure};
use crate::tf_type;

/// Runs its region `n` times. A *replicated* argument has `n` operands, one for each run. A
/// *packed* argument has one operand for all runs. Each returned value becomes `n` results.
///
/// ```mlir
/// %r:2 = tf_device.replicate([%a, %b] as %x: tensor<f32>, %p as %y: tensor<i1>) {n = 2 : i32} {
///   tf_device.return %x : tensor<f32>
/// }
/// ```
#[op("tf_device.replicate", operand_segments, implicit_terminator, custom_syntax,
     verify = check_terminators, verify_regions = Self::check, implements(RegionFlow))]
pub struct ReplicateOp {
    replicated: Vec<Operand>,
    packed: Vec<Operand>,
    results: Vec<OpResult>,
    n: i32,
    devices: Option<Dict>,
    #[blocks(1)]
    #[ends_in(ReturnOp)]
    body: Region,
}

impl ReplicateOp {
    /// The number of replicas. It is at least 1 even for an op that has not been verified.
    pub(crate) fn replicas(self, ir: &Ir) -> usize {
        self.n(ir).max(1) as usize
    }

    fn check(self, ir: &Ir) -> Result<()> {
        let replicas = self.replicas(ir);
        let replicated = self.replicated(ir).len();
        ensure!(replicas >= 2, self, ir, "must have at least 2 replicas");
        let devices = self.devices(ir).and_then(|Dict(devices)| devices.as_dict(ir));
        for entry in devices.unwrap_or_default() {
            let names = entry.value.as_array(ir).unwrap_or_default();
            let is_valid =
                names.len() == replicas && names.iter().all(|name| name.as_ident(ir).is_some());
            ensure!(
                is_valid,
                self,
                ir,
                "must list {replicas} device names under each key of 'devices'"
            );
        }
        let is_grouped = replicated.is_multiple_of(replicas);
        ensure!(is_grouped, self, ir, "must have replicated operands in groups of {replicas}");
        let wanted = replicated / replicas + self.packed(ir).len();
        let has_arguments = self.body(ir).arguments(ir).len() == wanted;
        ensure!(has_arguments, self, ir, "must have {wanted} block arguments");
        let wanted = replicas * returned_count(ir, self.body(ir));
        ensure!(self.results(ir).len() == wanted, self, ir, "must have {wanted} results");
        Ok(())
    }

    fn parse(p: &mut OpParser<'_>, state: &mut OperationState) -> Result<()> {
        let start = p.mark();
        let mut inputs = if p.is_next("(") { p.list("(", ")", parse_input)? } else { Vec::new() };
        inputs.sort_by_key(|input| input.is_packed);

        let attrs = p.optional_dict()?;
        let ctx = p.context();
        let count_attr = attrs.iter().find(|attr| attr.name.as_bytes(ctx) == b"n");
        let replicas = match count_attr.and_then(|attr| i32::from_attr(ctx, attr.value)) {
            Some(count @ 2..) => count as usize,
            _ => return Err(p.error_at(start, "expected an i32 'n' of at least 2")),
        };

        let mut replicated_count = 0;
        let mut packed_count = 0;
        for input in &inputs {
            if input.is_packed {
                packed_count += input.values.len();
            } else if input.values.len() == replicas {
                replicated_count += replicas;
            } else {
                let message = format!("expected {replicas} operands in brackets");
                return Err(p.error_at(start, message));
            }
            state.add_operands(input.values.iter().copied());
        }
        let is_implied = |attr: &NamedAttr| attr.name.as_bytes(ctx) == SEGMENTS.as_bytes();
        state.add_attrs(attrs.into_iter().filter(|attr| !is_implied(attr)));
        state.set_operand_segments(ctx, &[replicated_count, packed_count]);

        let body = p.region(&inputs.into_iter().map(|input| input.argument).collect::<Vec<_>>())?;
        state.add_region(body);
        let ir = &*p.ir();
        let exit = body.ops(ir).next_back().filter(|op| op.is::<ReturnOp>(ir));
        let returned: Vec<Type> = exit.into_iter().flat_map(|op| op.operand_types(ir)).collect();
        if returned.len().saturating_mul(replicas) > MAX_RESULTS {
            return Err(p.error_at(start, format_args!("expected at most {MAX_RESULTS} results")));
        }
        state.add_results(returned.into_iter().flat_map(|ty| std::iter::repeat_n(ty, replicas)));
        Ok(())
    }

    fn print(self, p: &mut OpPrinter<'_>) {
        let ir = p.ir();
        let replicas = self.replicas(ir);
        let replicated = self.replicated(ir);
        let groups = replicated.len() / replicas;
        let arguments = self.body(ir).arguments(ir);
        if !arguments.is_empty() {
            p.text("(").list(arguments.enumerate(), |p, (index, argument)| {
                match index.checked_sub(groups) {
                    Some(packed) => p.values(self.packed(ir).slice(packed..=packed)),
                    None => p
                        .text("[")
                        .values(replicated.slice(index * replicas..(index + 1) * replicas))
                        .text("]"),
                };
                p.text(" as ").value(argument).text(": ").ty(argument.ty(ir));
            });
            p.text(")");
        }
        p.attr_dict(self, &[SEGMENTS]).text(" ");
        p.region(self.body(ir), RegionStyle::WHOLE.without_entry_arguments());
    }
}

const SEGMENTS: &str = "operandSegmentSizes";

/// One `[%a, %b] as %x: T` or `%p as %y: T` of the custom form.
struct Input {
    values: Vec<Value>,
    is_packed: bool,
    argument: regionir::Argument,
}

fn parse_input(p: &mut OpParser<'_>) -> Result<Input> {
    let is_packed = !p.is_next("[");
    let names = if is_packed { vec![p.operand()?] } else { p.list("[", "]", OpParser::operand)? };
    p.expect("as")?;
    let argument = p.typed_argument()?;
    let values = p.resolve_all(&names, &vec![argument.ty; names.len()])?;
    Ok(Input { values, is_packed, argument })
}

impl RegionFlow for ReplicateOp {
    fn edges(&self, ir: &Ir) -> Vec<Edge> {
        let replicas = self.replicas(ir);
        let body = self.body(ir);
        let replicated = self.replicated(ir).len();
        let mut edges = vec![
            // The packed operands go to the last arguments.
            Edge::enter(body).operands(replicated..).targets(replicated / replicas..).pinned(),
            Edge::between(body, body).without_values(),
            Edge::exit(body).without_values(),
        ];
        for operand in 0..replicated {
            let argument = operand / replicas;
            edges.push(
                Edge::enter(body).operands(operand..=operand).targets(argument..=argument).pinned(),
            );
        }
        for result in 0..self.results(ir).len() {
            let returned = result / replicas;
            edges.push(
                Edge::exit(body).operands(returned..=returned).targets(result..=result).pinned(),
            );
        }
        edges
    }

    fn are_compatible(&self, ir: &Ir, from: Type, to: Type) -> bool {
        tf_type::element(ir, from) == tf_type::element(ir, to) && from.is_shape_compatible(ir, to)
    }
}
