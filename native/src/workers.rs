//! Compiling each symbol of a module in the llvm dialect, on several threads if the module is large.

use std::cmp::Reverse;
use std::num::NonZeroUsize;
use std::thread::available_parallelism;

use regionir::Threads;
use regionir::layout::DataLayout;
use regionir::prelude::*;
use regionir_llvm::{AliasOp, FuncOp, GlobalOp};

use crate::codegen::Codegen;
use crate::contents::{Contents, Reference, SymbolId};
use crate::data::{alias_target, checked_alignment, global_contents};
use crate::prepare::Scratch;
use crate::program::{Body, Program};
use crate::refusal::Refusal;
use crate::shapes::Shapes;
use crate::symbols::Symbols;
use crate::target::Target;
use crate::translate::{Module, calls_returning_twice, translate};

/// Compiling this many ops takes several times as long as starting a thread.
const MIN_OPS_PER_THREAD: usize = 500;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Effort {
    pub(crate) optimizes: bool,
    /// The most threads to use, or `None` for one on each core.
    pub(crate) threads: Option<NonZeroUsize>,
}

pub(crate) fn build(ir: &Ir, root: ModuleOp, target: &Target, effort: Effort) -> Result<Program> {
    target.check_module(ir, root)?;
    let symbols = Symbols::of(ir, root)?;
    let module = Module { ir, symbols: &symbols, target };

    let definitions = symbols.list.iter().enumerate().filter(|(_, symbol)| symbol.is_defined);
    let mut jobs = Vec::from_iter(definitions.map(|(id, symbol)| (id, symbol.op.walk(ir).count())));
    // The largest start first, so that all threads finish at about the same time.
    jobs.sort_by_key(|&(_, size)| Reverse(size));
    let threads = match jobs.iter().map(|&(_, size)| size).sum::<usize>() / MIN_OPS_PER_THREAD {
        ..=1 => Threads::default(),
        worthwhile => {
            let allowed = effort.threads.or_else(|| available_parallelism().ok());
            let count = allowed.min(NonZeroUsize::new(worthwhile));
            count.map_or_else(Threads::default, Threads::new)
        }
    };

    let start = || Worker {
        module,
        root,
        effort,
        shapes: Shapes::new(DataLayout::at(ir, root)),
        scratch: None,
        codegen: Codegen::new(),
    };
    let results = threads.map(&jobs, start, |worker, &(id, _)| worker.compile(id));
    let mut bodies = Vec::from_iter(symbols.list.iter().map(|_| Ok(Body::External)));
    for (&(id, _), result) in jobs.iter().zip(results) {
        bodies[id] = result;
    }
    Program::link(ir, symbols, bodies.into_iter().collect::<Result<_>>()?)
}

/// What one thread keeps from one symbol to the next. None of it affects the results.
struct Worker<'a> {
    module: Module<'a>,
    root: ModuleOp,
    effort: Effort,
    shapes: Shapes,
    scratch: Option<Scratch>,
    codegen: Codegen,
}

impl Worker<'_> {
    fn compile(&mut self, id: SymbolId) -> Result<Body<Reference>> {
        let Module { ir, symbols, .. } = self.module;
        let op = symbols.list[id].op;
        if let Some(global) = op.cast::<GlobalOp>(ir) {
            return global_contents(ir, symbols, &mut self.shapes, id, global).map(Body::Defined);
        }
        if let Some(alias) = op.cast::<AliasOp>(ir) {
            let (target, offset) = alias_target(ir, symbols, &mut self.shapes, alias)?;
            return Ok(Body::Alias(target, offset));
        }
        self.compile_function(op.cast(ir).expect("any other symbol is a function"))
            .map(Body::Defined)
    }

    fn compile_function(&mut self, original: FuncOp) -> Result<Contents> {
        let Module { ir: source, target, .. } = self.module;
        let optimizes =
            self.effort.optimizes && !calls_returning_twice(self.module, source, original);
        let isa = if optimizes { &*target.optimizing } else { &*target.literal };
        let mut translate_from = |ir: &Ir, function: FuncOp| {
            translate(self.module, &mut self.shapes, ir, function, self.codegen.start(isa))
        };
        let mut optimized = None;
        if optimizes {
            let scratch = self.scratch.get_or_insert_with(|| Scratch::new(source, self.root));
            optimized =
                scratch.optimize(source, original).map(|copy| translate_from(&scratch.ir, copy));
        }
        let references = match optimized {
            Some(Ok(references)) => references,
            // Optimizing can introduce what Cranelift lacks: the `memcpy` of a struct can become a
            // load of its `f80` member. So only the original function decides on errors.
            Some(Err(_)) | None => translate_from(source, original)?,
        };

        let locate = |refusal: Refusal| refusal.at(source, *original);
        let mut contents = self.codegen.finish(isa, target.abi, &references).map_err(locate)?;
        let alignment = checked_alignment(original.alignment(source), 1).map_err(locate)?;
        contents.alignment = contents.alignment.max(alignment);
        Ok(contents)
    }
}
