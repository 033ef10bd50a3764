//! Choosing the types and the statements of a program, and writing all of it.

use super::types::{LAYOUT_SPEC, Ty};
use super::writer::{Body, Weighted, Writer};
use crate::Program;
use crate::generate::feature::Feature;
use crate::generate::options::Options;
use crate::random::Random;

/// An access takes a few ops here, so the programs are this many times as large as others.
const SIZE_FACTOR: usize = 2;
/// The most bytes of an aggregate that is a member of another.
const MAX_MEMBER_SIZE: u64 = 24;

pub(in crate::generate) fn generate<'a>(options: &'a Options, random: Random<'a>) -> Program {
    let mut writer = Writer {
        options,
        random,
        budget: 0,
        scalars: Vec::new(),
        aggregates: Vec::new(),
        statements: Vec::new(),
        has_volatile: false,
        has_heap: false,
        module: String::new(),
        globals: Vec::new(),
        callees: Vec::new(),
        definition_count: 0,
        body: Body::default(),
        name_count: 0,
    };
    writer.choose_types();
    writer.choose_statements();
    for _ in 0..writer.below(3) {
        writer.add_global();
    }
    let spread = (options.ops.end() - options.ops.start()) as u64;
    writer.budget = SIZE_FACTOR * (options.ops.start() + writer.random.up_to(spread) as usize);
    writer.add_main();

    let text =
        format!("module attributes {{dlti.dl_spec = {LAYOUT_SPEC}}} {{\n{}}}", writer.module);
    Program::parse(&options.ctx, &text)
        .unwrap_or_else(|error| panic!("the generator is wrong: {error}\n{text}"))
}

impl<'a> Writer<'a> {
    fn choose_types(&mut self) {
        let ctx = &self.options.ctx;
        let mut types: Vec<_> =
            self.options.types.iter().flatten().filter_map(|&ty| Ty::of(ctx, ty)).collect();
        if types.is_empty() {
            types = Ty::defaults();
        }
        self.scalars = (0..2 + self.below(3)).map(|_| self.choose(&types)).collect();

        for _ in 0..=self.below(3) {
            let ty = if self.one_in(3) {
                Ty::Array(self.member_type().into(), 1 + self.below(4))
            } else {
                let fields = (0..=self.below(4)).map(|_| self.member_type()).collect();
                Ty::Struct { fields, is_packed: self.one_in(6) }
            };
            self.aggregates.push(ty);
        }
    }

    fn member_type(&mut self) -> Ty {
        match self.random.pick(&self.aggregates) {
            Some(ty) if ty.size() <= MAX_MEMBER_SIZE && self.one_in(3) => ty,
            _ => self.stored_type(),
        }
    }

    /// Each program lacks some kinds of statement, so that the others meet more often.
    fn choose_statements(&mut self) {
        let has_effects = self.has(Feature::Effects);
        let has_calls = self.has(Feature::Calls);
        let has_declarations = has_effects && has_calls && self.has(Feature::Declarations);
        let optional: [Weighted<'a>; 19] = [
            (3, Self::add_integer_intrinsic),
            (3, Self::add_aggregate_op),
            (6 * u64::from(self.has(Feature::Undefined)), Self::add_risky_chain),
            (5, Self::add_variable),
            (2, Self::add_partial_variable),
            (2, Self::add_pointer_variable),
            (2, Self::add_pointer_assignment),
            (1, Self::add_pointer_comparison),
            (5, Self::add_punned_access),
            (2, Self::add_memset),
            (4, Self::add_copy),
            (u64::from(has_effects), Self::add_atomic),
            (5, Self::add_if),
            (2, Self::add_switch),
            (5, Self::add_loop),
            (2, Self::add_early_exit),
            (2, Self::add_guarded_op),
            (6 * u64::from(has_calls), Self::add_call),
            (3 * u64::from(has_declarations), Self::add_external_call),
        ];
        self.statements =
            vec![(8, Self::add_arithmetic), (5, Self::add_load), (7, Self::add_store)];
        for statement in optional {
            if !self.one_in(3) {
                self.statements.push(statement);
            }
        }
        self.has_volatile = has_effects && self.one_in(4);
    }

    pub(super) fn add_statement(&mut self) {
        if self.budget == 0 {
            return self.add_store();
        }
        let mut ticket = self.below(self.statements.iter().map(|(weight, _)| weight).sum());
        for (weight, add) in self.statements.clone() {
            if ticket < weight {
                return add(self);
            }
            ticket -= weight;
        }
    }
}
