//! The `Context`, which owns all immutable, uniqued data.

pub(crate) mod handle;
mod herd;
mod interner;
pub(crate) mod node_map;
pub(crate) mod op_name;
pub(crate) mod registry;

use std::any::{Any, TypeId};
use std::fmt;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, RwLock};

use hashbrown::HashMap;

use self::handle::Salt;
pub(crate) use self::handle::uniqued_handle;
pub(crate) use self::herd::{Herd, keep};
use self::interner::Interner;
use self::registry::Registry;
use crate::builtin::loc::LineRun;
use crate::builtin::summary::{Summarized, Summary};
use crate::{AffineKind, AttrKind, Dialects, Loc, LocKind, Threads, Type, TypeKind};

/// Holds strings, types, attributes, locations and the dialects.
///
/// Everything in it is immutable and uniqued, so its 4-byte handles are equal when their contents
/// are. It is a cheap `Clone`, and interns through `&self`, so [`Ir`](crate::Ir)s on many threads
/// can share one. Reading takes no lock; interning takes a short one. Nothing is freed until the
/// last clone is dropped, so a long-running process
/// [moves its IR to a fresh context](crate::Ir::move_to_fresh_context) from time to time.
///
/// A handle belongs to the context that made it. Using it with another context, or with an `Ir` of
/// another context, almost always panics. A few common handles, such as `i32` and the unknown
/// location, are valid in every context.
///
/// ```
/// # use regionir::{Context, Dialects};
/// let ctx = Context::new(Dialects::new());
/// let matrix = ctx.tensor_type(&[Some(2), None], ctx.f32_type());
/// assert_eq!(ctx.parse_type("tensor<2x?xf32>").unwrap(), matrix);
/// ```
#[doc(alias = "MLIRContext")]
#[derive(Clone)]
pub struct Context(Arc<Shared>);

struct Shared {
    tables: TablesInHerd,
    salt: Salt,
    registry: Registry,
    /// The number of distinct attributes made so far.
    distinct_ids: AtomicU64,
    has_nodes_to_survey: AtomicBool,
    threads: Mutex<Threads>,
    constraint_answers: ConstraintAnswers,
    verifier_caches: VerifierCaches,
}

/// The caches that no verifier is using. The verifier knows their type.
type VerifierCaches = Mutex<Vec<Box<dyn Any + Send>>>;

/// Whether a constraint, named by its Rust type, accepts a type.
type ConstraintAnswers = RwLock<HashMap<(TypeId, Type), bool>>;

// The tables borrow their slices from a herd of bump allocators, one for each thread.
self_cell::self_cell!(
    struct TablesInHerd {
        owner: Herd,
        #[not_covariant]
        dependent: Tables,
    }
);

/// Everything that is uniqued. A handle is a position in one of these tables.
#[derive(Default)]
pub(crate) struct Tables<'a> {
    pub(crate) idents: Interner<&'a [u8]>,
    pub(crate) types: Interner<Summarized<TypeKind<'a>>>,
    pub(crate) attrs: Interner<Summarized<AttrKind<'a>>>,
    pub(crate) locs: Interner<Summarized<LocKind<'a>>>,
    /// The runs of lines that packed locations point into.
    pub(crate) line_runs: Interner<LineRun>,
    pub(crate) affine_exprs: Interner<Summarized<AffineKind>>,
}

impl Context {
    /// A context that knows only `dialects`.
    #[track_caller]
    pub(crate) fn with_dialects(dialects: Dialects) -> Self {
        let mut ctx = Self(Arc::new(Shared {
            tables: TablesInHerd::new(Herd::default(), |_| Tables::default()),
            salt: Salt::next(),
            registry: Registry::new(dialects),
            distinct_ids: AtomicU64::new(0),
            has_nodes_to_survey: AtomicBool::new(false),
            threads: Mutex::default(),
            constraint_answers: RwLock::default(),
            verifier_caches: Mutex::default(),
        }));
        ctx.intern_common_types();
        ctx.intern_common_attrs();
        ctx.intern_unknown_loc();
        let interned = ctx.registry().intern_properties(&ctx);
        let shared = Arc::get_mut(&mut ctx.0).expect("no default value keeps its context");
        shared.registry.set_properties(interned);
        ctx
    }

    /// Lets the parser, the verifier, the printer and local passes process the functions of a large
    /// module on `count` threads, in every `Ir` of this context. Results are the same for any count.
    /// The default is 1, which starts no thread. It needs the cargo feature `threads`.
    #[doc(alias = "enableMultithreading")]
    #[cfg(feature = "threads")]
    pub fn set_threads(&self, count: std::num::NonZeroUsize) {
        *self.locked_threads() = Threads::new(count);
    }

    /// The pool that `set_threads` has made.
    pub(crate) fn pool(&self) -> Threads {
        self.locked_threads().clone()
    }

    fn locked_threads(&self) -> MutexGuard<'_, Threads> {
        self.0.threads.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// A new context with the dialects, attached interfaces and settings of this one, but none of
    /// its types, attributes, locations or strings.
    #[must_use]
    pub fn fresh(&self) -> Self {
        let fresh = Self::with_dialects(self.registry().to_dialects());
        *fresh.locked_threads() = self.pool();
        fresh
    }

    /// The bytes of heap memory that this context holds, spare capacity included. It takes
    /// constant time.
    ///
    /// The figure leaves out every [`Ir`](crate::Ir), and the declarations of the dialects, whose
    /// size is fixed. It never decreases.
    ///
    /// ```
    /// # use regionir::{Context, Dialects};
    /// let ctx = Context::new(Dialects::new());
    /// ctx.string_attr(vec![b'x'; 1 << 20]);
    /// assert!(ctx.allocated_bytes() > 1 << 20);
    /// assert!(ctx.fresh().allocated_bytes() < 1 << 16);
    /// ```
    #[doc(alias = "memory_usage")]
    pub fn allocated_bytes(&self) -> usize {
        let uniqued = self.tables(|herd, tables| {
            // Without `..`, a new table cannot be forgotten here.
            let Tables { idents, types, attrs, locs, line_runs, affine_exprs } = tables;
            herd.allocated_bytes()
                + idents.allocated_bytes()
                + types.allocated_bytes()
                + attrs.allocated_bytes()
                + locs.allocated_bytes()
                + line_runs.allocated_bytes()
                + affine_exprs.allocated_bytes()
        });
        let answers =
            self.constraint_answers().read().map_or(0, |answers| answers.allocation_size());
        size_of::<Shared>() + uniqued + answers + self.registry().undeclared.allocated_bytes()
    }

    /// A number that no other living context has.
    pub(crate) fn identity(&self) -> usize {
        Arc::as_ptr(&self.0).addr()
    }

    /// Calls `read` with the tables, and with the allocator from which they borrow.
    #[inline]
    pub(crate) fn tables<'c, R>(
        &'c self,
        read: impl for<'a> FnOnce(&'a Herd, &'c Tables<'a>) -> R,
    ) -> R {
        self.0.tables.with_dependent(read)
    }

    #[inline]
    pub(crate) fn salt(&self) -> Salt {
        self.0.salt
    }

    /// Panics unless `loc` and `types` belong to this context, before an edit stores them.
    #[inline]
    #[track_caller]
    pub(crate) fn check_own(&self, loc: Loc, types: &[Type]) {
        let owns = |ty: &Type| self.tables(|_, tables| tables.types.contains(ty.position(self)));
        if !loc.belongs_to(self) || !types.iter().all(owns) {
            handle::foreign();
        }
    }

    #[inline]
    pub(crate) fn registry(&self) -> &Registry {
        &self.0.registry
    }

    pub(crate) fn constraint_answers(&self) -> &ConstraintAnswers {
        &self.0.constraint_answers
    }

    pub(crate) fn verifier_caches(&self) -> &VerifierCaches {
        &self.0.verifier_caches
    }

    /// Notes, and returns, the summary of a type or attribute that is being interned.
    pub(crate) fn note_summary(&self, summary: Summary) -> Summary {
        if summary.needs_survey() {
            self.0.has_nodes_to_survey.store(true, Ordering::Relaxed);
        }
        summary
    }

    /// Whether any type or attribute [needs a survey](Summary::needs_survey). If none does, the
    /// printer skips its survey.
    pub(crate) fn has_nodes_to_survey(&self) -> bool {
        self.0.has_nodes_to_survey.load(Ordering::Relaxed)
    }

    pub(crate) fn next_distinct_id(&self) -> u64 {
        self.0.distinct_ids.fetch_add(1, Ordering::Relaxed)
    }
}

/// Two contexts are equal if one is a clone of the other.
impl PartialEq for Context {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl Eq for Context {}

impl fmt::Debug for Context {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let dialects: Vec<_> = self.dialects().map(|dialect| dialect.name()).collect();
        f.debug_struct("Context").field("dialects", &dialects).finish_non_exhaustive()
    }
}
