//! A user's dialect, with no hooks, and unregistered ops with hooks.

use regionir::dialects::{self, func};
use regionir::prelude::*;
use regionir_testkit::{Feature, Generator, Halt, Interpreter, Site};

use super::{op_names, programs, run_main};

mod own {
    use regionir::dialects::func::FuncOp;
    use regionir::prelude::*;

    #[derive(Debug, PartialEq, DialectType)]
    #[dialect_type("own.cell", format = "`<` $content `>`")]
    pub(super) struct CellType {
        content: Type,
    }

    #[derive(Debug, PartialEq, DialectAttr)]
    #[dialect_attr("own.range")]
    pub(super) struct RangeAttr {
        low: i64,
        high: i64,
    }

    #[derive(Clone, Copy, Debug, PartialEq, Eq, Keyword)]
    pub(super) enum Direction {
        Up,
        Down,
    }

    fn content(ctx: &Context, cell: Type) -> Type {
        cell.downcast::<CellType>(ctx).map_or(cell, |cell| cell.content)
    }

    #[op("own.const", pure, constant)]
    pub(super) struct ConstOp {
        value: TypedAttr,
        #[ty(= value)]
        result: OpResult,
    }

    #[op("own.sum", pure, same_type)]
    pub(super) struct SumOp {
        #[ty(AnyInteger)]
        first: Operand,
        rest: Vec<Operand>,
        result: OpResult,
    }

    #[op("own.clamp", pure, operand_segments, verify = Self::check)]
    pub(super) struct ClampOp {
        #[ty(AnyFloat)]
        input: Operand,
        #[ty(AnyInteger)]
        digits: Option<Operand>,
        others: Vec<Operand>,
        direction: Direction,
        range: RangeAttr,
        limit: i32,
        #[ty(= input)]
        result: OpResult,
    }

    impl ClampOp {
        fn check(self, ir: &Ir) -> Result<()> {
            if self.limit(ir) > 1 { Ok(()) } else { Err(self.error(ir, "has too low a limit")) }
        }
    }

    #[op("own.transpose", pure, same_type)]
    pub(super) struct TransposeOp {
        #[ty(AnyTensor)]
        input: Operand,
        result: OpResult,
    }

    #[op("own.new", implements(Effects))]
    pub(super) struct NewOp {
        #[ty(CellType)]
        cell: OpResult,
    }

    impl Effects for NewOp {
        fn effects(&self, ir: &Ir) -> Option<Vec<Effect>> {
            Some(vec![Effect::new(EffectKind::Allocate, self.cell(ir))])
        }
    }

    #[op("own.get", implements(Effects))]
    pub(super) struct GetOp {
        #[ty(CellType)]
        cell: Operand,
        #[ty(= content(cell))]
        value: OpResult,
    }

    impl Effects for GetOp {
        fn effects(&self, ir: &Ir) -> Option<Vec<Effect>> {
            Some(vec![Effect::new(EffectKind::Read, self.cell(ir))])
        }
    }

    #[op("own.set")]
    pub(super) struct SetOp {
        #[ty(CellType)]
        cell: Operand,
        #[ty(= content(cell))]
        value: Operand,
    }

    #[op("own.if", recursive_effects, implements(RegionFlow))]
    pub(super) struct IfOp {
        #[ty(= I1)]
        condition: Operand,
        inputs: Vec<Operand>,
        results: Vec<OpResult>,
        yes: Region,
        no: Region,
    }

    impl RegionFlow for IfOp {
        fn edges(&self, ir: &Ir) -> Vec<Edge> {
            self.regions(ir)
                .flat_map(|region| [Edge::enter(region).operands(1..), Edge::exit(region)])
                .collect()
        }
    }

    /// The condition sees the values, which are passed on unchanged.
    #[op("own.while", recursive_effects, implements(RegionFlow, Loop))]
    pub(super) struct WhileOp {
        inits: Vec<Operand>,
        #[ty(= inits)]
        results: Vec<OpResult>,
        cond: Region,
        body: Region,
    }

    impl RegionFlow for WhileOp {
        fn edges(&self, ir: &Ir) -> Vec<Edge> {
            let cond = self.cond(ir);
            let body = self.body(ir);
            let onward =
                [Edge::between(cond, body), Edge::exit(cond)].map(|edge| edge.arguments(..));
            [Edge::enter(cond), Edge::between(body, cond)].into_iter().chain(onward).collect()
        }
    }

    impl Loop for WhileOp {
        fn loop_regions(&self, ir: &Ir) -> Vec<Region> {
            self.regions(ir).collect()
        }
    }

    /// Its body gets a counter, and ends in a condition.
    #[op("own.repeat", recursive_effects, isolated, implements(RegionFlow), verify = Self::check)]
    pub(super) struct RepeatOp {
        inits: Vec<Operand>,
        #[ty(= inits)]
        results: Vec<OpResult>,
        #[blocks(1)]
        #[ends_in(UntilOp)]
        body: Region,
    }

    impl RepeatOp {
        fn check(self, ir: &Ir) -> Result<()> {
            let is_counted = self.body(ir).arguments(ir).types(ir).next() == Some(ir.index_type());
            if is_counted { Ok(()) } else { Err(self.error(ir, "must count in an index")) }
        }
    }

    impl RegionFlow for RepeatOp {
        fn edges(&self, ir: &Ir) -> Vec<Edge> {
            let body = self.body(ir);
            vec![
                Edge::enter(body).targets(1..),
                Edge::between(body, body).operands(1..).targets(1..),
                Edge::exit(body).operands(1..),
            ]
        }

        fn next(&self, ir: &Ir, from: Place, operands: &[Option<Attr>]) -> Option<Place> {
            let is_done = from != Place::Op && operands[0]?.as_bool(ir)?;
            Some(if is_done { Place::Op } else { Place::Region(self.body(ir)) })
        }
    }

    #[op("own.until", pure, terminator, parent(RepeatOp))]
    pub(super) struct UntilOp {
        #[ty(= I1)]
        is_done: Operand,
        values: Vec<Operand>,
    }

    #[op("own.turn", parent(RepeatOp))]
    pub(super) struct TurnOp;

    #[op("own.yield", pure, terminator)]
    pub(super) struct YieldOp {
        values: Vec<Operand>,
    }

    #[op("own.either", pure, terminator, operand_segments, implements(Branch))]
    pub(super) struct EitherOp {
        #[ty(AnyInteger)]
        flag: Operand,
        left_values: Vec<Operand>,
        right_values: Vec<Operand>,
        left: Successor,
        right: Successor,
    }

    impl Branch for EitherOp {
        fn successor_operands(&self, ir: &Ir) -> Vec<std::ops::Range<usize>> {
            vec![self.operand_group_range(ir, 1), self.operand_group_range(ir, 2)]
        }
    }

    #[op("own.spawn", implements(Call, SymbolUser))]
    pub(super) struct SpawnOp {
        target: FlatSymbolRef,
        #[ty(= I8)]
        priority: Operand,
        arguments: Vec<Operand>,
        results: Vec<OpResult>,
    }

    impl Call for SpawnOp {
        fn callee(&self, ir: &Ir) -> Callee {
            Callee::Symbol(self.target(ir).to_attr(ir))
        }

        fn argument_range(&self, ir: &Ir) -> std::ops::Range<usize> {
            self.operand_group_range(ir, 1)
        }
    }

    impl SymbolUser for SpawnOp {
        fn verify_symbol_uses(&self, ir: &Ir, tables: &mut SymbolTables) -> Result<()> {
            let target = tables.resolve(ir, *self, self.target(ir).to_attr(ir));
            let inputs: Vec<_> = self.arguments(ir).types(ir).collect();
            let results: Vec<_> = self.result_types(ir).collect();
            match target.and_then(|op| op.cast::<FuncOp>(ir)) {
                Some(function) if function.signature(ir) == (&inputs, &results) => Ok(()),
                _ => Err(self.error(ir, "does not match the signature of its target")),
            }
        }
    }

    pub(super) fn dialect() -> Dialect {
        let own = Dialect::new("own").ty::<CellType>().attr::<RangeAttr>();
        let own = own.op::<ConstOp>().op::<SumOp>().op::<ClampOp>().op::<TransposeOp>();
        let own = own.op::<NewOp>().op::<GetOp>().op::<SetOp>().op::<EitherOp>().op::<SpawnOp>();
        own.op::<IfOp>()
            .op::<WhileOp>()
            .op::<RepeatOp>()
            .op::<UntilOp>()
            .op::<TurnOp>()
            .op::<YieldOp>()
    }
}

fn missing_ops(generator: &Generator) -> Vec<&'static str> {
    let found = op_names(generator, 200);
    own::dialect().ops().map(|schema| schema.name).filter(|&name| !found.contains(name)).collect()
}

#[test]
fn registered_ops_appear() {
    let ctx = Context::new(dialects::standard().with(own::dialect()));
    assert_eq!(missing_ops(&Generator::new(&ctx)), [""; 0]);
}

#[test]
fn a_dialect_needs_only_func() {
    let ctx = Context::new(Dialects::new().with(func::dialect()).with(own::dialect()));
    assert_eq!(missing_ops(&Generator::new(&ctx)), ["own.either"]);
}

#[test]
fn features_apply_to_registered_ops() {
    let ctx = Context::new(dialects::standard().with(own::dialect()));
    let without = |feature| missing_ops(&Generator::new(&ctx).without(feature));
    assert_eq!(without(Feature::Effects), ["own.new", "own.get", "own.set", "own.turn"]);
    assert_eq!(without(Feature::Loops), ["own.while"]);
    assert_eq!(without(Feature::Calls), ["own.spawn"]);
}

#[test]
fn a_read_is_repeated_after_a_write() {
    let ctx = Context::new(dialects::standard().with(own::dialect()));
    let generator = Generator::new(&ctx);
    let rereads = programs(&generator, 300).filter(|program| {
        let ir = &program.ir;
        program.module.walk_of::<own::SetOp>(ir).any(|set| {
            let is_read =
                |op: &Op| op.is::<own::GetOp>(ir) && op.parent_block(ir) == set.parent_block(ir);
            let mut reads = set.cell(ir).users(ir).filter(is_read);
            reads.clone().any(|read| read.is_before(ir, set))
                && reads.any(|read| set.is_before(ir, read))
        })
    });
    let count = rereads.count();
    assert!(count >= 5, "{count}");
}

#[test]
fn registered_loops_end() {
    let ctx = Context::new(dialects::standard().with(own::dialect()));
    let generator =
        Generator::new(&ctx).weight("own.repeat", 100).max_depth(2).without(Feature::Calls);
    let generator = generator.without(Feature::EndlessLoops);
    for (program, seed) in programs(&generator, 100).zip(0..) {
        assert_ne!(
            run_main(&Interpreter::new(), &program, seed).outcome,
            Err(Halt::OutOfFuel),
            "{program}"
        );
    }
}

fn region_op(site: &mut Site<'_>) {
    let types = site.any_types();
    let mut state = site.state("t.launch");
    state.add_results(types.iter().copied()).add_empty_regions(1);
    let op = site.builder().create_op(&state);
    // The results of the op are now in scope, but must not be within it.
    assert!(op.results(site).to_vec().iter().all(|result| site.values_in_scope().contains(result)));
    site.build_block(op.region_at(site, 0), &[], |site, _| {
        site.fill();
        let values = site.outputs(&types);
        site.add_op("t.return", &values, &[]);
    });
}

fn hooked() -> Generator {
    let ctx = Context::new(dialects::standard());
    let types = ["tensor<i32>", "tensor<?xf32>"].map(|text| ctx.parse_type(text).unwrap());
    Generator::new(&ctx)
        .only([])
        .types(types)
        .source(|site, ty| Some(site.add_op("t.const", &[], &[ty]).result_at(site, 0)))
        .hook("t.launch", region_op)
        .hook("t.add", |site| {
            let lhs = site.any_value();
            let ty = lhs.ty(site);
            let rhs = site.value(ty);
            site.add_op("t.add", &[lhs, rhs], &[ty]);
        })
        .hook("a call", |site| {
            let inputs = site.any_types();
            let results = site.any_types();
            let callee = site.callee(&inputs, &results);
            let arguments = site.values(&inputs);
            site.add::<func::CallOp>((callee, arguments));
        })
}

#[test]
fn hooks_make_undeclared_ops() {
    let names: Vec<_> = op_names(&hooked(), 200).into_iter().collect();
    let expected = "builtin.module func.call func.func func.return t.add t.const t.launch t.return";
    assert_eq!(names.join(" "), expected);
    assert!(!op_names(&hooked().weight("t.add", 0), 50).contains("t.add"));
    assert!(!op_names(&hooked().without(Feature::Regions), 50).contains("t.launch"));
    for program in programs(&hooked().max_depth(2), 100) {
        assert!(program.module.walk(&program.ir).all(|op| op.ancestors(&program.ir).count() <= 4));
    }
}

#[test]
fn a_hook_shapes_the_entry_point() {
    let generator = hooked().entry(|site| {
        let ty = site.any_type();
        site.argument(ty).unwrap();
        region_op(site);
        site.block().last_op(site).unwrap().results(site).to_vec()
    });
    for program in programs(&generator, 50) {
        let ir = &program.ir;
        let entries = program.entry_points().collect::<Vec<_>>();
        let [main] = entries[..] else { panic!("{program}") };
        let body = main.region_at(ir, 0);
        assert_eq!(body.arguments(ir).len(), 1);
        assert!(body.ops(ir).map(|op| op.name(ir)).eq(["t.launch", "func.return"]));
    }
}
