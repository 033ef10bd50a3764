//! Runs the programs of the [generator](super::generator), knowing nothing of alias analysis.

use std::collections::HashMap;

use regionir::dialects::{arith, func};
use regionir::prelude::*;

/// A memref of one dimension.
#[derive(Clone, Copy, Debug)]
struct View {
    buffer: usize,
    offset: i64,
    stride: i64,
    size: i64,
}

#[derive(Clone, Copy, Debug)]
enum Datum {
    Number(i64),
    View(View),
}

/// An access out of bounds or after a free.
#[derive(Debug, PartialEq)]
pub(super) struct Undefined;

const GLOBAL: usize = 0;
const SIZE: i64 = 8;

struct Machine<'a> {
    ir: &'a Ir,
    values: HashMap<Value, Datum>,
    /// A freed buffer is `None`.
    buffers: Vec<Option<Vec<i64>>>,
    /// What `@keep` has been given.
    kept: Vec<View>,
    trace: Vec<i64>,
}

/// What `@f` shows to its caller and its callees. `input` also decides which arguments alias.
pub(super) fn run(ir: &Ir, module: ModuleOp, input: i64) -> Result<Vec<i64>, Undefined> {
    let mut machine =
        Machine { ir, values: HashMap::new(), buffers: vec![], kept: vec![], trace: vec![] };
    let outer = [machine.allocate(), machine.allocate(), machine.allocate()];
    machine.kept.push(outer[GLOBAL]);
    let first = Datum::View(outer[input as usize % 3]);
    let second = Datum::View(outer[input as usize / 3 % 3]);
    let body = module.walk_of::<func::FuncOp>(ir).last().unwrap().body(ir);
    machine.region(body, vec![first, second, Datum::Number(input)])?;
    machine.trace.extend(machine.buffers[..3].iter().flatten().flatten());
    Ok(machine.trace)
}

impl Machine<'_> {
    /// A buffer with arbitrary contents, which do not depend on earlier allocations.
    fn allocate(&mut self) -> View {
        self.buffers.push(Some((100..100 + SIZE).collect()));
        View { buffer: self.buffers.len() - 1, offset: 0, stride: 1, size: SIZE }
    }

    fn cell(&mut self, view: View, index: i64) -> Result<&mut i64, Undefined> {
        let buffer = self.buffers[view.buffer].as_mut().filter(|_| (0..view.size).contains(&index));
        Ok(&mut buffer.ok_or(Undefined)?[(view.offset + index * view.stride) as usize])
    }

    fn operands(&self, op: Op) -> Vec<Datum> {
        op.operands(self.ir).map(|operand| self.values[&operand]).collect()
    }

    /// Runs `region`, and returns the operands of its exit.
    fn region(&mut self, region: Region, mut passed: Vec<Datum>) -> Result<Vec<Datum>, Undefined> {
        let ir = self.ir;
        let Some(mut block) = region.entry(ir) else { return Ok(Vec::new()) };
        loop {
            self.values.extend(block.arguments(ir).zip(passed));
            let last = block.last_op(ir).unwrap();
            for op in block.ops(ir).filter(|&op| op != last) {
                let results = self.op(op)?;
                self.values.extend(op.results(ir).zip(results));
            }
            let operands = self.operands(last);
            let Some(branch) = last.interface::<dyn Branch>(ir) else { return Ok(operands) };
            let is_conditional = last.successors(ir).len() == 2;
            let taken = usize::from(is_conditional && matches!(operands[0], Datum::Number(0)));
            passed = operands[branch.successor_operands(ir)[taken].clone()].to_vec();
            block = last.successor_at(ir, taken);
        }
    }

    fn op(&mut self, op: Op) -> Result<Vec<Datum>, Undefined> {
        use Datum::{Number, View as Memref};
        let ir = self.ir;
        let operands = self.operands(op);
        let result = match (op.name(ir), &operands[..]) {
            ("arith.constant", []) => {
                let constant = op.result_at(ir, 0).constant(ir).unwrap();
                Number(constant.as_int(ir).unwrap().to().unwrap())
            }
            ("arith.addi", &[Number(x), Number(y)]) => Number(x.wrapping_add(y)),
            ("arith.andi", &[Number(x), Number(y)]) => Number(x & y),
            ("arith.cmpi", &[Number(x), Number(y)]) => {
                assert_eq!(
                    op.cast::<arith::CmpIOp>(ir).unwrap().predicate(ir),
                    arith::CmpIPredicate::Slt
                );
                Number((x < y).into())
            }
            ("arith.select", &[Number(condition), x, y]) => [x, y][usize::from(condition == 0)],
            ("memref.alloc" | "memref.alloca", []) => Memref(self.allocate()),
            ("memref.get_global", []) => Memref(self.kept[GLOBAL]),
            ("memref.cast", &[view]) => view,
            ("memref.subview", &[Memref(source), ref dynamic @ ..]) => {
                let first =
                    |name| Vec::<i64>::from_attr(ir, op.attr(ir, name).unwrap()).unwrap()[0];
                let start = match dynamic {
                    &[Number(start)] => start,
                    _ => first("static_offsets"),
                };
                let offset = source.offset + start * source.stride;
                let stride = source.stride * first("static_strides");
                Memref(View { offset, stride, size: 4, ..source })
            }
            ("memref.load", &[Memref(view), Number(index)]) => Number(*self.cell(view, index)?),
            ("memref.store", &[Number(value), Memref(view), Number(index)]) => {
                *self.cell(view, index)? = value;
                return Ok(Vec::new());
            }
            ("memref.copy", &[Memref(source), Memref(target)]) => {
                for index in 0..SIZE {
                    *self.cell(target, index)? = *self.cell(source, index)?;
                }
                return Ok(Vec::new());
            }
            ("memref.dealloc", &[Memref(view)]) => {
                return self.buffers[view.buffer].take().map(|_| Vec::new()).ok_or(Undefined);
            }
            ("func.call", &[Number(shown)]) => {
                self.trace.push(shown);
                return Ok(Vec::new());
            }
            ("func.call", &[Memref(view)]) => Memref(self.keep(view)),
            ("scf.execute_region", []) => return self.region(op.region_at(ir, 0), Vec::new()),
            ("scf.if", &[Number(condition)]) => {
                return self.region(op.region_at(ir, usize::from(condition == 0)), Vec::new());
            }
            ("scf.for", &[Number(lower), Number(upper), _, ref inits @ ..]) => {
                return (lower..upper).try_fold(inits.to_vec(), |mut carried, counter| {
                    carried.insert(0, Number(counter));
                    self.region(op.region_at(ir, 0), carried)
                });
            }
            ("scf.while", inits) => {
                let mut carried = inits.to_vec();
                loop {
                    carried = self.region(op.region_at(ir, 0), carried)?;
                    if matches!(carried.remove(0), Number(0)) {
                        return Ok(carried);
                    }
                    carried = self.region(op.region_at(ir, 1), carried)?;
                }
            }
            (name, _) => panic!("cannot run {name} on {operands:?}"),
        };
        Ok(vec![result])
    }

    /// The callee `@keep`. It remembers `view`, reads and changes all that it remembers, and returns
    /// what it was given before.
    fn keep(&mut self, view: View) -> View {
        self.kept.push(view);
        for kept in &self.kept {
            for cell in self.buffers[kept.buffer].iter_mut().flatten() {
                self.trace.push(*cell);
                *cell = cell.wrapping_add(1000);
            }
        }
        self.kept[self.kept.len() - 2]
    }
}
