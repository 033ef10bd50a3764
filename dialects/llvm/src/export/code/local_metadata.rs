//! The metadata that belongs to one function: the hints of its loops, and its locations.

use regionir::prelude::*;

use crate::attrs::{IntegerAttr, LoopAnnotationAttr};
use crate::export::fragment::Reference;
use crate::export::locations::Position;
use crate::export::problem::Outcome;
use crate::export::text::{Clause, put};
use crate::export::writer::Writer;

type Followup = (&'static str, Option<AttrOf<LoopAnnotationAttr>>);

impl Writer<'_> {
    pub(in crate::export) fn local_metadata(&mut self) -> Outcome {
        // Writing a loop can add the loops that follow from it, and locations.
        let mut index = 0;
        while let Some(annotation) = self.loops.get(index) {
            self.refer("", Reference::Loop(index));
            self.refer(" = distinct !{", Reference::Loop(index));
            self.loop_hints(&annotation.get(self.ir))?;
            put!(self.out, "}\n");
            index += 1;
        }
        for index in 0..self.locations.positions.len() {
            let Position { line, column, scope, inlined_at, .. } = self.locations.positions[index];
            self.refer("", Reference::Location(index));
            put!(self.out, " = !DILocation(line: ", line);
            put!(self.out, Clause(", column: ", Some(column).filter(|&column| column != 0)));
            self.refer_to(", scope: ", scope);
            if let Some(call) = inlined_at {
                self.refer(", inlinedAt: ", Reference::Location(call));
            }
            put!(self.out, ")\n");
        }
        Ok(())
    }

    fn loop_hints(&mut self, hints: &LoopAnnotationAttr) -> Outcome {
        let ir = self.ir;
        for loc in [hints.start_loc, hints.end_loc].into_iter().flatten() {
            if let Some(position) = self.locations.of_hint(loc.loc(ir))? {
                self.refer(", ", Reference::Location(position));
            }
        }
        self.unit_hint("disable_nonforced", hints.disable_nonforced);
        self.unit_hint("mustprogress", hints.must_progress);
        self.number_hint("isvectorized", hints.is_vectorized.map(|truth| i32::from(truth).into()));
        self.vectorize_hints(hints);
        self.unroll_hints(hints);
        if let Some(licm) = hints.licm.map(|attr| attr.get(ir)) {
            if licm.disable == Some(true) {
                put!(self.out, ", !{!\"llvm.licm.disable\"}");
            }
            self.unit_hint("licm_versioning.disable", licm.versioning_disable);
        }
        if let Some(distribute) = hints.distribute.map(|attr| attr.get(ir)) {
            self.truth_hint("distribute.enable", distribute.disable.map(|disable| !disable));
            self.followups(&[
                ("distribute.followup_coincident", distribute.followup_coincident),
                ("distribute.followup_sequential", distribute.followup_sequential),
                ("distribute.followup_fallback", distribute.followup_fallback),
                ("distribute.followup_all", distribute.followup_all),
            ]);
        }
        if let Some(pipeline) = hints.pipeline.map(|attr| attr.get(ir)) {
            self.truth_hint("pipeline.disable", pipeline.disable);
            self.count_hint("pipeline.initiationinterval", pipeline.initiationinterval);
        }
        self.count_hint("peeled.count", hints.peeled.and_then(|attr| attr.get(ir).count));
        let partial_disable = hints.unswitch.and_then(|attr| attr.get(ir).partial_disable);
        self.unit_hint("unswitch.partial.disable", partial_disable);
        if !hints.parallel_accesses.is_empty() {
            put!(self.out, ", !{!\"llvm.loop.parallel_accesses\"");
            for group in &hints.parallel_accesses {
                self.refer_to(", ", group.attr());
            }
            put!(self.out, "}");
        }
        Ok(())
    }

    fn vectorize_hints(&mut self, hints: &LoopAnnotationAttr) {
        let ir = self.ir;
        if let Some(vectorize) = hints.vectorize.map(|attr| attr.get(ir)) {
            self.truth_hint("vectorize.enable", vectorize.disable.map(|disable| !disable));
            self.truth_hint("vectorize.predicate.enable", vectorize.predicate_enable);
            self.truth_hint("vectorize.scalable.enable", vectorize.scalable_enable);
            self.count_hint("vectorize.width", vectorize.width);
            self.followups(&[
                ("vectorize.followup_vectorized", vectorize.followup_vectorized),
                ("vectorize.followup_epilogue", vectorize.followup_epilogue),
                ("vectorize.followup_all", vectorize.followup_all),
            ]);
        }
        self.count_hint("interleave.count", hints.interleave.map(|attr| attr.get(ir).count));
    }

    fn unroll_hints(&mut self, hints: &LoopAnnotationAttr) {
        let ir = self.ir;
        if let Some(unroll) = hints.unroll.map(|attr| attr.get(ir)) {
            self.unit_hint("unroll.disable", unroll.disable);
            self.unit_hint("unroll.enable", unroll.disable.map(|disable| !disable));
            self.count_hint("unroll.count", unroll.count);
            self.unit_hint("unroll.runtime.disable", unroll.runtime_disable);
            self.unit_hint("unroll.full", unroll.full);
            self.followups(&[
                ("unroll.followup_unrolled", unroll.followup_unrolled),
                ("unroll.followup_remainder", unroll.followup_remainder),
                ("unroll.followup_all", unroll.followup_all),
            ]);
        }
        if let Some(jam) = hints.unroll_and_jam.map(|attr| attr.get(ir)) {
            self.unit_hint("unroll_and_jam.disable", jam.disable);
            self.unit_hint("unroll_and_jam.enable", jam.disable.map(|disable| !disable));
            self.count_hint("unroll_and_jam.count", jam.count);
            self.followups(&[
                ("unroll_and_jam.followup_outer", jam.followup_outer),
                ("unroll_and_jam.followup_inner", jam.followup_inner),
                ("unroll_and_jam.followup_remainder_outer", jam.followup_remainder_outer),
                ("unroll_and_jam.followup_remainder_inner", jam.followup_remainder_inner),
                ("unroll_and_jam.followup_all", jam.followup_all),
            ]);
        }
    }

    fn unit_hint(&mut self, name: &str, holds: Option<bool>) {
        if holds == Some(true) {
            put!(self.out, ", !{!\"llvm.loop.", name, "\"}");
        }
    }

    fn truth_hint(&mut self, name: &str, truth: Option<bool>) {
        if let Some(truth) = truth {
            put!(self.out, ", !{!\"llvm.loop.", name, "\", i1 ", truth, "}");
        }
    }

    fn count_hint(&mut self, name: &str, count: Option<IntegerAttr>) {
        self.number_hint(name, count.map(|count| count.value(self.ir)));
    }

    fn number_hint(&mut self, name: &str, number: Option<Int>) {
        if let Some(number) = number {
            put!(self.out, ", !{!\"llvm.loop.", name, "\", i32 ", number.wrap_signed(32), "}");
        }
    }

    fn followups(&mut self, followups: &[Followup]) {
        for &(name, annotation) in followups {
            let Some(annotation) = annotation else { continue };
            put!(self.out, ", !{!\"llvm.loop.", name, "\"");
            let index = self.loops.index_or_insert(annotation);
            self.refer(", ", Reference::Loop(index));
            put!(self.out, "}");
        }
    }
}
