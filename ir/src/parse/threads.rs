//! Reading the functions of a large file on several threads.
//!
//! The text is cut into *chunks* where its indentation suggests that a function ends. A thread reads
//! each chunk into an `Ir` of its own. The calling thread *adopts* the result only if it arrives at
//! the chunk's start between two ops, and the chunk depends on no op before it. Otherwise it reads
//! that text itself. So a wrong guess costs only time, and every error is found by the calling thread.

use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};

use memchr::memmem::Finder;

use super::state::{
    Alias, Bookmark, DeferredLoc, Expansion, LocOwner, Mark, NotedBody, OpParser, ParseOptions,
    Parser,
};
use crate::edit::body::{Body, Handles, Reused};
use crate::lexical::scan_line;
use crate::{Blob, Block, Context, Diagnostic, HandleMap, HandleSet, Ident, Ir, Result, Threads};

/// A chunk has at least this much text. Its ops then still fit in the processor's cache.
const CHUNK_BYTES: usize = 128 << 10;

/// Where a chunk starts, and the offset at which the next one does.
struct Cut {
    start: Bookmark,
    end: usize,
}

/// The state of the parser before the first op of the block that is shared out.
struct Start<'a> {
    ctx: &'a Context,
    options: &'a ParseOptions,
    text: &'a [u8],
    aliases: HandleMap<&'a [u8], Alias>,
    blobs: HandleMap<Ident, Blob>,
    scope_count: usize,
    is_in_top_module: bool,
    default_dialect: Option<&'static str>,
    /// How far an op has reached that went on long after the end of its chunk. The cuts within it are
    /// wrong, and reading on from each of them could take quadratic time.
    overrun: AtomicUsize,
}

/// What a thread has read. An op or value is named by its position in `body`.
struct Chunk {
    start: usize,
    end: Bookmark,
    /// One region, whose only block has the ops.
    body: Body,
    locs: Locs,
    noted_bodies: Vec<NotedBody>,
}

/// The parser's `deferred_locs` and `ops_with_own_loc` for a chunk.
#[derive(Default)]
struct Locs {
    deferred: Vec<(Owner, Mark)>,
    ops_with_own: Vec<(usize, usize)>,
}

/// A [`LocOwner`], by its position.
enum Owner {
    Op(usize),
    WrappedOp(usize),
    Argument(usize),
}

impl OpParser<'_> {
    /// Reads ops into `block` with the help of threads, if that is worthwhile. It may stop before any
    /// op. `block` is the top of the file, or the body of a module there.
    pub(super) fn ops_on_threads(&mut self, block: Block) -> Result<()> {
        // One try for each file keeps the search for cuts linear. The caller relies on the flag to
        // move on, so it is set even without threads.
        let has_tried = std::mem::replace(&mut self.has_tried_threads, true);
        if !Threads::ARE_ENABLED || has_tried || self.text.len() - self.pos < 2 * CHUNK_BYTES {
            return Ok(());
        }
        let threads = self.ctx.pool();
        if threads.count() == 1 || self.ir.record.has_readers() {
            return Ok(());
        }
        let mut cuts = self.cuts();
        // Leave a chunk of more than half the text to this thread: the others would only wait for it.
        cuts.retain(|cut| cut.end - cut.start.line_start() <= self.text.len() / 2);
        if cuts.len() < 2 {
            return Ok(());
        }

        let start = Start {
            ctx: self.ctx,
            options: self.options,
            text: self.text,
            aliases: self.aliases.clone(),
            blobs: self.blobs.clone(),
            scope_count: self.scopes.len(),
            is_in_top_module: self.is_in_top_module,
            default_dialect: self.default_dialect,
            overrun: AtomicUsize::new(0),
        };
        // A thread keeps its parser from chunk to chunk, for the aliases and caches. A parser borrows
        // its `Ir` for as long as it borrows the text, so the thread cannot own that `Ir`.
        let mut scratches = Vec::from_iter((0..threads.count()).map(|_| Ir::new(start.ctx)));
        let unused = Mutex::new(scratches.iter_mut());
        let outcome = threads.try_for_each(
            &cuts,
            || unused.lock().ok()?.next().map(|scratch| start.parser(scratch)),
            |parser, cut| start.read(parser, cut),
            |chunk| chunk.map_or(Ok(()), |chunk| self.read_through(block, chunk)),
        );
        match outcome {
            Ok(()) | Err(Stop::OpsEnded) => Ok(()),
            Err(Stop::Failed(error)) => Err(error),
        }
    }

    /// Cuts the rest of the text after lines that close a region at the indentation of the next op.
    fn cuts(&self) -> Vec<Cut> {
        let text = self.text;
        let mut start = self.bookmark();
        let indentation = &text[start.line_start()..self.pos];
        let closing_line = [b"\n", indentation, b"}"].concat();
        let finder = Finder::new(&closing_line);

        let mut cuts = Vec::new();
        let mut from = self.pos + CHUNK_BYTES;
        while let Some(found) = text.get(from..).and_then(|rest| finder.find(rest)) {
            from = scan_line(text, from + found + 1);
            // As in `} else {`, the op goes on.
            if from == text.len() || text[..from].trim_ascii_end().ends_with(b"{") {
                continue;
            }
            let end = from + 1;
            cuts.push(Cut { start, end });
            start = start.at_later_line(text, end);
            from = end + CHUNK_BYTES;
        }
        cuts.push(Cut { start, end: text.len() });
        cuts
    }

    /// Whether what comes next can only be an op, or an error.
    fn is_op_next(&self) -> bool {
        !self.is_at_end() && !matches!(self.peek(), b'^' | b'}' | b'#' | b'!' | b'{')
    }

    /// Reads up to the start of `chunk`, and adopts it if that gives what reading it would.
    fn read_through(&mut self, block: Block, chunk: Chunk) -> Result<(), Stop> {
        while self.pos < chunk.start {
            if !self.is_op_next() {
                return Err(Stop::OpsEnded);
            }
            self.op(block).map_err(Stop::Failed)?;
        }
        if self.pos == chunk.start
            && self.has_no_values()
            && self.replay_noted_bodies(&chunk.noted_bodies)
        {
            self.adopt(block, chunk);
        }
        Ok(())
    }

    /// Whether no value's name is in scope, or waits for its definition.
    fn has_no_values(&self) -> bool {
        self.values.defined.is_empty() && self.values.forward_uses.is_empty()
    }

    /// Has the dialects read `bodies` again, so that they can check them against their notes on the
    /// earlier text. Returns whether all are accepted.
    fn replay_noted_bodies(&mut self, bodies: &[NotedBody]) -> bool {
        let here = self.mark();
        let are_accepted = bodies.iter().all(|&NotedBody { start, parse }| {
            self.rewind(start);
            self.dialect_body(parse).is_ok()
        });
        self.rewind(here);
        are_accepted
    }

    fn adopt(&mut self, block: Block, chunk: Chunk) {
        let ir = &mut *self.ir;
        let region = ir.create_region();
        let Handles { ops, blocks, values, .. } =
            chunk.body.write(ir, &[region], &Reused::default());
        while let Some(op) = blocks[0].first_op(ir) {
            ir.unlink_op(op);
            ir.append_new_op(block, op);
        }
        ir.erase_region(region);

        for (owner, mark) in chunk.locs.deferred {
            let owner = match owner {
                Owner::Op(position) => LocOwner::Op(ops[position]),
                Owner::WrappedOp(position) => LocOwner::WrappedOp(ops[position]),
                Owner::Argument(position) => LocOwner::Argument(values[position]),
            };
            self.deferred_locs.push(DeferredLoc { owner, mark });
        }
        let located = chunk.locs.ops_with_own.into_iter();
        self.ops_with_own_loc.extend(located.map(|(position, offset)| (ops[position], offset)));
        self.resume_at(chunk.end);
    }

    /// Reads the ops of `cut` into a fresh `Ir`. Returns `None` if they are invalid, or if they can
    /// affect how other ops are read.
    fn chunk(&mut self, start: &Start<'_>, cut: &Cut) -> Option<Chunk> {
        *self.ir = Ir::new(start.ctx);
        self.ir.reserve_for_text(&start.text[cut.start.line_start()..cut.end]);
        self.has_tried_threads = true;
        self.is_in_top_module = start.is_in_top_module;
        self.default_dialect = start.default_dialect;
        self.noted_bodies = Some(Vec::new());
        let region = (0..start.scope_count).map(|_| self.begin_region()).last()?;
        let block = self.append_block(region);

        self.resume_at(cut.start);
        let first_op = self.pos;
        while self.pos < cut.end && self.is_op_next() {
            self.op(block).ok()?;
        }
        self.replace_late_uses();
        let stands_alone = self.has_no_values()
            && self.scopes.iter().all(|scope| scope.labels.is_empty())
            && self.distinct.is_empty()
            && self.expansion == Expansion::default()
            && self.note_uses == 0;
        if !stands_alone {
            return None;
        }

        let (body, handles) = Body::of(self.ir, &[region])?;
        let has_locs = !self.deferred_locs.is_empty() || !self.ops_with_own_loc.is_empty();
        Some(Chunk {
            start: first_op,
            end: self.bookmark(),
            body,
            locs: if has_locs { self.locs(handles)? } else { Locs::default() },
            noted_bodies: self.noted_bodies.take()?,
        })
    }

    /// What is known about locations, or `None` if it is about an op that is not among `handles`.
    fn locs(&self, handles: Handles) -> Option<Locs> {
        let mut locs = Locs::default();
        let ops = HandleSet::from_iter(handles.ops);
        let values = HandleSet::from_iter(handles.values);
        for &DeferredLoc { owner, mark } in &self.deferred_locs {
            let owner = match owner {
                LocOwner::Op(op) => Owner::Op(ops.index_of(op)?),
                LocOwner::WrappedOp(op) => Owner::WrappedOp(ops.index_of(op)?),
                LocOwner::Argument(value) => Owner::Argument(values.index_of(value)?),
            };
            locs.deferred.push((owner, mark));
        }
        for &(op, offset) in &self.ops_with_own_loc {
            locs.ops_with_own.push((ops.index_of(op)?, offset));
        }
        Some(locs)
    }
}

/// Why no further chunk is adopted.
enum Stop {
    OpsEnded,
    Failed(Diagnostic),
}

impl Start<'_> {
    fn parser<'s>(&'s self, scratch: &'s mut Ir) -> OpParser<'s> {
        OpParser::new(self.token_parser(self.aliases.clone(), self.blobs.clone()), scratch)
    }

    fn token_parser<'s>(
        &'s self,
        aliases: HandleMap<&'s [u8], Alias>,
        blobs: HandleMap<Ident, Blob>,
    ) -> Parser<'s> {
        let mut parser = Parser::new(self.ctx, self.text, self.options);
        parser.aliases = aliases;
        parser.blobs = blobs;
        parser
    }

    /// Reads a chunk with the parser of this thread, which then keeps only its caches.
    fn read<'s>(&'s self, kept: &mut Option<OpParser<'s>>, cut: &Cut) -> Option<Chunk> {
        if cut.end <= self.overrun.load(Ordering::Relaxed) {
            return None;
        }
        let mut used = kept.take()?;
        let chunk = used.chunk(self, cut);
        if used.pos > cut.end + CHUNK_BYTES {
            self.overrun.fetch_max(used.pos, Ordering::Relaxed);
        }
        let OpParser { mut parser, ir, mut line_cache, .. } = used;
        // A rejected chunk may have cached text that depends on other chunks, such as a distinct
        // attribute.
        if chunk.is_none() {
            let Parser { aliases, blobs, .. } = parser;
            parser = self.token_parser(aliases, blobs);
            line_cache.clear();
        }
        *kept = Some(OpParser { line_cache, ..OpParser::new(parser, ir) });
        chunk
    }
}
