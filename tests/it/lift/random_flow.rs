//! Promotion on random control flow: it keeps the behaviour, and adds no needless value.

use std::fmt::Write;

use regionir::DominatorTree;
use regionir::prelude::*;
use regionir::transforms::{lift, prune};

use super::dialect::dialects;
use super::generated::interpreter;
use crate::support::parse_in;

/// Writes a function that has no block arguments or results of its own, other than the induction
/// variables of loops. Branches go anywhere, so there are irreducible loops, self-loops, unreachable
/// blocks and repeated successors.
struct Writer {
    text: String,
    state: u64,
    names: usize,
    /// The variables and the `i32` values that are in scope.
    variables: Vec<String>,
    values: Vec<String>,
}

macro_rules! line {
    ($writer:expr, $($format:tt)*) => {{
        let line = format!($($format)*);
        writeln!($writer.text, "{line}").unwrap()
    }};
}

impl Writer {
    fn function(seed: u64) -> String {
        let variables = ["%x", "%y", "%z"].map(String::from).into();
        let values = ["%a", "%b"].map(String::from).into();
        let mut writer = Self { text: String::new(), state: seed, names: 0, variables, values };
        writer.text += r#"func.func @f() {
            %a, %b = "t.inputs"() : () -> (i32, i32)
            %c0 = arith.constant 0 : index  %c1 = arith.constant 1 : index
            %c2 = arith.constant 2 : index
            %x = var.new  %y = var.new  %z = var.new
        "#;
        writer.blocks(2, "return");
        writer.text + "}"
    }

    fn below(&mut self, limit: usize) -> usize {
        self.state = self.state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        (self.state >> 33) as usize % limit
    }

    fn name(&mut self) -> String {
        self.names += 1;
        format!("%v{}", self.names)
    }

    fn value(&mut self) -> String {
        // Recent values are those that loads gave, so this makes copies between variables.
        let index = self.values.len() - 1 - self.below(self.values.len().min(3));
        self.values[index].clone()
    }

    fn coin(&mut self, ty: &str) -> String {
        let coin = self.name();
        line!(self, r#"{coin} = "t.coin"() : () -> {ty}"#);
        coin
    }

    /// Runs `write`, and then forgets what it defined.
    fn scoped(&mut self, write: impl FnOnce(&mut Self)) {
        let variables = self.variables.len();
        let values = self.values.len();
        write(self);
        self.variables.truncate(variables);
        self.values.truncate(values);
    }

    fn blocks(&mut self, depth: usize, exit: &str) {
        let count = 1 + self.below(2 + 4 * depth);
        self.ops(depth);
        for block in 1..=count {
            // The terminator of the block before.
            let mut target = || if self.below(2) == 0 { block } else { 1 + self.below(count) };
            let [first, second, third] = [target(), target(), target()];
            match self.below(8) {
                0 if block > 1 => line!(self, "{exit}"),
                0..=2 => line!(self, "cf.br ^b{}", first.max(block)),
                3 => {
                    let flag = self.coin("i2");
                    let cases = format!("default: ^b{first}, 0: ^b{second}, 1: ^b{third}");
                    line!(self, "cf.switch {flag} : i2, [{cases}]");
                }
                _ => {
                    let coin = self.coin("i1");
                    line!(self, "cf.cond_br {coin}, ^b{first}, ^b{second}");
                }
            }
            line!(self, "^b{block}:");
            self.scoped(|writer| writer.ops(depth));
        }
        line!(self, "{exit}");
    }

    fn ops(&mut self, depth: usize) {
        for _ in 0..self.below(5) {
            let index = self.below(self.variables.len());
            let variable = self.variables[index].clone();
            let name = self.name();
            match self.below(if depth == 0 { 9 } else { 11 }) {
                0..=2 => line!(self, "var.set {variable}, {} : i32", self.value()),
                3 | 4 => {
                    line!(self, "{name} = var.get {variable} : i32");
                    self.values.push(name);
                }
                5 | 6 => {
                    line!(self, "{name} = var.get {variable} : i32");
                    line!(self, r#""t.print"({name}) : (i32) -> ()"#);
                }
                7 => {
                    line!(self, r#"{name} = "t.mix"({}) : (i32) -> i32"#, self.value());
                    line!(self, "var.set {variable}, {name} : i32");
                }
                8 => {
                    line!(self, "{name} = var.new");
                    self.variables.push(name);
                }
                _ => self.nest(depth - 1),
            }
        }
    }

    fn nest(&mut self, depth: usize) {
        let body = |writer: &mut Self| writer.scoped(|writer| writer.ops(depth));
        match self.below(5) {
            kind @ (0 | 1) => {
                let coin = self.coin("i1");
                line!(self, "scf.if {coin} {{");
                if kind == 1 {
                    body(self);
                    line!(self, "}} else {{");
                }
                body(self);
            }
            2 => {
                line!(self, "scf.for {} = %c0 to %c{} step %c1 {{", self.name(), self.below(3));
                body(self);
            }
            3 => {
                line!(self, "scf.while : () -> () {{");
                body(self);
                let coin = self.coin("i1");
                line!(self, "scf.condition({coin})\n}} do {{");
                body(self);
                line!(self, "scf.yield");
            }
            _ => {
                line!(self, "scf.execute_region {{");
                self.scoped(|writer| writer.blocks(depth, "scf.yield"));
            }
        }
        line!(self, "}}");
    }
}

/// Each block argument and result that is passed values, with those that reachable blocks pass.
fn phis(ir: &Ir, function: Op) -> HandleMap<Value, Vec<Value>> {
    let mut phis = HandleMap::<Value, Vec<Value>>::new();
    let mut pass = |sender: Op, sources: Vec<Value>, targets: Vec<Value>| {
        let tree = DominatorTree::new(ir, sender.parent_region(ir).unwrap());
        let is_reachable = tree.is_reachable(sender.parent_block(ir).unwrap());
        for (source, target) in sources.into_iter().zip(targets) {
            phis.entry(target).or_default().extend(is_reachable.then_some(source));
        }
    };
    for op in function.walk(ir) {
        if let Some(branch) = op.interface::<dyn Branch>(ir) {
            for (block, range) in op.successors(ir).zip(branch.successor_operands(ir)) {
                pass(op, op.operands(ir).slice(range).to_vec(), block.arguments(ir).to_vec());
            }
        }
        for edge in op.interface::<dyn RegionFlow>(ir).map_or(Vec::new(), |flow| flow.edges(ir)) {
            for (sender, sources) in edge.source_values(ir, op) {
                pass(sender, sources.to_vec(), edge.target_values(ir, op).to_vec());
            }
        }
    }
    phis
}

/// Whether every value that `phi` gets has come through `original`.
fn only_copies(phis: &HandleMap<Value, Vec<Value>>, phi: Value, original: Value) -> bool {
    let mut seen: HandleSet<Value> = [original].into_iter().collect();
    let mut pending = vec![phi];
    while let Some(value) = pending.pop() {
        if seen.insert(value) {
            let Some(sources) = phis.get(value) else { return false };
            pending.extend(sources);
        }
    }
    true
}

#[test]
fn promotion_keeps_the_behaviour_and_is_minimal() {
    let cases = std::env::var("PROPTEST_CASES").map_or(300, |cases| cases.parse().unwrap());
    let interpreter = interpreter().fuel(3000);
    let mut compared = 0;
    let mut phi_count = 0;
    for seed in 0..cases {
        let text = Writer::function(seed);
        let (mut ir, module) = parse_in(dialects(), &text);
        let function = module.body(&ir).first_op(&ir).unwrap();
        let before = interpreter.run(&ir, function, &[]);
        assert!(lift::variables(&mut ir, module));
        let case = format!("seed {seed}:\n{text}\n{}", module.display(&ir));
        ir.check_integrity().unwrap();
        module.verify(&ir).unwrap_or_else(|error| panic!("{error}\n{case}"));
        assert!(module.walk(&ir).all(|op| op.dialect_name(&ir) != "var"), "{case}");

        let after = interpreter.run(&ir, function, &[]);
        assert_eq!(after.deviation_from(&ir, &before), None, "{case}");
        compared += u64::from(before.outcome.is_ok());

        let added = phis(&ir, function);
        let sources: HandleSet<Value> = added.values().flatten().copied().collect();
        for phi in added.keys() {
            let region = phi.parent_region(&ir).unwrap();
            let is_in_scope = |value: Value| {
                value != phi && value.parent_region(&ir).unwrap().is_ancestor_of(&ir, region)
            };
            let mut originals = sources.iter().filter(|&value| is_in_scope(value));
            assert!(!originals.any(|original| only_copies(&added, phi, original)), "{case}");
        }
        prune::dead_results(&mut ir, function);
        assert_eq!(phis(&ir, function).len(), added.len(), "{case}");
        phi_count += added.len() as u64;
    }
    assert!(compared > cases / 2 && phi_count > cases, "{compared} runs, {phi_count} phis");
}
