//! `scf.if`, `scf.index_switch` and `scf.execute_region`: the ops that run at most one region, once.

use std::collections::HashSet;

use regionir::{OpResult, Operand, op};
use regionir_ir::constraints::{I1, IndexType};
use regionir_ir::interfaces::{Edge, Place, RegionFlow, Speculation};
use regionir_ir::{
    Attr, Ir, Op, OpParser, OpPrinter, OperationState, Region, RegionStyle, Result, Traits, Unit,
};
use regionir_transforms::patterns::Canonicalize;

use super::YieldOp;
use super::syntax::{parse_index, print_result_types};
use crate::checks::ensure;
use crate::literals::parse_number;

/// The edges of an op that runs one of its regions. An empty region does nothing.
fn one_of_the_regions(ir: &Ir, op: Op) -> Vec<Edge> {
    let mut edges = Vec::with_capacity(2 * op.regions(ir).len());
    for region in op.regions(ir) {
        if region.is_empty(ir) {
            edges.push(Edge::skip().without_values());
        } else {
            edges.extend([Edge::enter(region).without_values(), Edge::exit(region)]);
        }
    }
    edges
}

/// Runs one of two regions. Without results, `else_region` may be empty. A poison condition is
/// undefined behaviour.
///
/// ```mlir
/// %least = scf.if %less -> (i32) {
///   scf.yield %a : i32
/// } else {
///   scf.yield %b : i32
/// }
/// ```
#[op("scf.if", recursive_effects, terminates, implicit_terminator, no_region_arguments,
     custom_syntax, verify = Self::check, implements(RegionFlow, Speculation, Canonicalize))]
pub struct IfOp {
    #[ty(= I1)]
    condition: Operand,
    results: Vec<OpResult>,
    #[blocks(1)]
    #[ends_in(YieldOp)]
    then_region: Region,
    #[blocks(..=1)]
    #[ends_in(YieldOp)]
    else_region: Region,
}

impl IfOp {
    fn check(self, ir: &Ir) -> Result<()> {
        let has_needed_else = self.results(ir).is_empty() || !self.else_region(ir).is_empty(ir);
        ensure!(has_needed_else, self, ir, "has results, so it must have an else block");
        Ok(())
    }

    fn parse(p: &mut OpParser<'_>, state: &mut OperationState) -> Result<()> {
        let condition = p.operand()?;
        let ty = p.context().bool_type();
        state
            .add_operands([p.resolve(condition, ty)?])
            .add_results(p.arrow_types()?)
            .add_region(p.region(&[])?);
        if p.eat("else") {
            state.add_region(p.region(&[])?);
        } else {
            state.add_empty_regions(1);
        }
        p.attr_dict(state)
    }

    fn print(self, p: &mut OpPrinter<'_>) {
        let ir = p.ir();
        let style = RegionStyle::WHOLE.without_implicit_terminator();
        p.text(" ").value(self.condition(ir));
        print_result_types(p, self.results(ir));
        p.text(" ").region(self.then_region(ir), style);
        if !self.else_region(ir).is_empty(ir) {
            p.text(" else ").region(self.else_region(ir), style);
        }
        p.attr_dict(self, &[]);
    }
}

impl RegionFlow for IfOp {
    fn edges(&self, ir: &Ir) -> Vec<Edge> {
        one_of_the_regions(ir, **self)
    }

    fn next(&self, ir: &Ir, from: Place, operands: &[Option<Attr>]) -> Option<Place> {
        if from != Place::Op {
            return Some(Place::Op);
        }
        let &[Some(condition), ..] = operands else { return None };
        let region =
            if condition.as_bool(ir)? { self.then_region(ir) } else { self.else_region(ir) };
        Some(if region.is_empty(ir) { Place::Op } else { Place::Region(region) })
    }
}

/// Runs the region of the case that an index equals, or else the default region.
#[op("scf.index_switch", recursive_effects, terminates, implicit_terminator, custom_syntax,
     verify = Self::check, implements(RegionFlow, Canonicalize))]
pub struct IndexSwitchOp {
    #[ty(= IndexType)]
    flag: Operand,
    results: Vec<OpResult>,
    cases: Vec<i64>,
    #[blocks(1)]
    #[ends_in(YieldOp)]
    default_region: Region,
    #[blocks(1)]
    #[ends_in(YieldOp)]
    case_regions: Vec<Region>,
}

impl IndexSwitchOp {
    fn check(self, ir: &Ir) -> Result<()> {
        self.verify_terminators(ir)?;
        let cases = self.cases(ir);
        let regions = self.regions(ir).len() - 1;
        ensure!(
            cases.len() == regions,
            self,
            ir,
            "has {regions} case regions, but {} values",
            cases.len()
        );
        let mut seen = HashSet::new();
        for case in cases {
            ensure!(seen.insert(case), self, ir, "has the case {case} twice");
        }
        Ok(())
    }

    fn parse(p: &mut OpParser<'_>, state: &mut OperationState) -> Result<()> {
        let start = p.mark();
        state.add_operands([parse_index(p)?]);
        p.attr_dict(state)?;
        if p.eat("->") {
            state.add_results(p.types()?);
        }
        let mut cases = Vec::<i64>::new();
        let mut regions = Vec::new();
        while p.eat("case") {
            cases.push(parse_number(p)?);
            let region = p.region(&[])?;
            let ir = p.ir();
            // Only the default region may leave its terminator out.
            if !region.ops(ir).next_back().is_some_and(|last| last.has(ir, Traits::TERMINATOR)) {
                return Err(
                    p.error_at(start, "each case of 'scf.index_switch' must end in 'scf.yield'")
                );
            }
            regions.push(region);
        }
        p.expect("default")?;
        state.set_property(p.context(), Self::CASES, cases).add_region(p.region(&[])?);
        for region in regions {
            state.add_region(region);
        }
        Ok(())
    }

    fn print(self, p: &mut OpPrinter<'_>) {
        let ir = p.ir();
        p.text(" ").value(self.flag(ir)).attr_dict(self, &["cases"]);
        if !self.results(ir).is_empty() {
            p.text(" -> ").types(self.result_types(ir));
        }
        p.text(" ");
        for (case, region) in self.cases(ir).into_iter().zip(self.case_regions(ir)) {
            p.newline().text("case ").integer(case).text(" ").region(region, RegionStyle::WHOLE);
        }
        p.newline()
            .text("default ")
            .region(self.default_region(ir), RegionStyle::WHOLE.without_implicit_terminator());
    }
}

impl RegionFlow for IndexSwitchOp {
    fn edges(&self, ir: &Ir) -> Vec<Edge> {
        one_of_the_regions(ir, **self)
    }

    fn next(&self, ir: &Ir, from: Place, operands: &[Option<Attr>]) -> Option<Place> {
        if from != Place::Op {
            return Some(Place::Op);
        }
        let &[Some(flag), ..] = operands else { return None };
        let flag: i64 = self.read_integer(ir, flag)?.to()?;
        let case = self.cases(ir).into_iter().position(|case| case == flag);
        // The default is the first region, and the cases follow it.
        self.regions(ir).nth(case.map_or(0, |case| case + 1)).map(Place::Region)
    }
}

/// Runs a region once. Use it to nest several blocks inside a single-block region.
#[op("scf.execute_region", recursive_effects, terminates, no_region_arguments, custom_syntax,
     verify = Self::check, implements(RegionFlow, Canonicalize))]
pub struct ExecuteRegionOp {
    results: Vec<OpResult>,
    /// Keeps canonicalization from inlining the body.
    no_inline: Unit,
    body: Region,
}

impl ExecuteRegionOp {
    fn check(self, ir: &Ir) -> Result<()> {
        ensure!(!self.body(ir).is_empty(ir), self, ir, "must have a block");
        Ok(())
    }

    fn parse(p: &mut OpParser<'_>, state: &mut OperationState) -> Result<()> {
        state.add_results(p.arrow_types()?);
        if p.eat("no_inline") {
            state.set_property(p.context(), Self::NO_INLINE, Unit);
        }
        state.add_region(p.region(&[])?);
        p.attr_dict(state)
    }

    fn print(self, p: &mut OpPrinter<'_>) {
        let ir = p.ir();
        p.arrow_types(self.result_types(ir));
        if self.no_inline(ir) {
            p.text(" no_inline");
        }
        p.text(" ").region(self.body(ir), RegionStyle::WHOLE).attr_dict(self, &["no_inline"]);
    }
}

impl RegionFlow for ExecuteRegionOp {
    fn edges(&self, ir: &Ir) -> Vec<Edge> {
        one_of_the_regions(ir, **self)
    }

    fn next(&self, ir: &Ir, from: Place, _: &[Option<Attr>]) -> Option<Place> {
        Some(if from == Place::Op { Place::Region(self.body(ir)) } else { Place::Op })
    }
}
