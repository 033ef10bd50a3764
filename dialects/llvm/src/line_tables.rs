//! Line tables from plain locations, so that a debugger can step through a program.
//!
//! LLVM keeps a location only if it has a scope. [`add`] gives each function a subprogram, which is
//! the scope of the function's ops.
//!
//! ```
//! use regionir::prelude::*;
//! use regionir_llvm::line_tables;
//!
//! let mut ir = Ir::new(&Context::new(regionir_llvm::dialect()));
//! let module = ir.parse(r#"llvm.func @f() { llvm.return loc("a.toy":2:3) } loc("a.toy":1:1)"#)?;
//! assert!(line_tables::add(&mut ir, module));
//! let text = regionir_llvm::export::to_string(&ir, module)?;
//! assert!(text.contains("!DILocation(line: 2, column: 3,"));
//! # Ok::<(), Diagnostic>(())
//! ```

use regionir::prelude::*;
use regionir::transforms::pass::{PassContext, PassOption};
use regionir::{FileSpan, LocKind};

use crate::attrs::DistinctAttr;
use crate::debug::dwarf::DW_LANG_C;
use crate::debug::*;
use crate::ops::FuncOp;

/// How to make line tables.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct LineTableOptions {
    /// How much LLVM emits for the new compile unit. The default is `LineTablesOnly`.
    pub emission_kind: DIEmissionKind,
}

impl Default for LineTableOptions {
    fn default() -> Self {
        Self { emission_kind: DIEmissionKind::LineTablesOnly }
    }
}

/// Gives a subprogram to each function within `root` that has a body and no subprogram yet. Returns
/// whether there was one.
///
/// An op in another file than its function gets a scope for that file. The callee of a call site
/// location becomes an inlined function, whose name is that of the callee's location.
#[doc(alias = "createDIScopeForLLVMFuncOpPass")]
pub fn add(ir: &mut Ir, root: impl Into<Op>) -> bool {
    add_with(ir, root, LineTableOptions::default())
}

/// Like [`add`], with options.
pub fn add_with(ir: &mut Ir, root: impl Into<Op>, options: LineTableOptions) -> bool {
    let lacks_subprogram = |function: &FuncOp| {
        !function.is_declaration(ir) && subprogram_at(ir, function.loc(ir)).is_none()
    };
    let functions: Vec<FuncOp> = root.into().walk_of(ir).filter(lacks_subprogram).collect();
    let Some(&first) = functions.first() else { return false };
    let mut scopes = Scopes::new(ir, first_span(ir, first).file, options);
    for function in functions {
        scopes.describe(ir, function);
    }
    true
}

/// The pass `ensure-debug-info-scope-on-llvm-func`.
pub fn pass() -> impl Pass + Clone {
    LineTablesPass(LineTableOptions::default())
}

#[derive(Clone)]
struct LineTablesPass(LineTableOptions);

impl Pass for LineTablesPass {
    fn name(&self) -> &'static str {
        "ensure-debug-info-scope-on-llvm-func"
    }

    fn summary(&self) -> &'static str {
        "Make line tables from plain locations"
    }

    fn options(&mut self) -> Vec<PassOption<'_>> {
        const KINDS: &[(&str, DIEmissionKind)] = &[
            ("None", DIEmissionKind::None),
            ("Full", DIEmissionKind::Full),
            ("LineTablesOnly", DIEmissionKind::LineTablesOnly),
            ("DebugDirectivesOnly", DIEmissionKind::DebugDirectivesOnly),
        ];
        let summary = "How much debug information LLVM emits";
        vec![PassOption::choice("emission-kind", summary, &mut self.0.emission_kind, KINDS)]
    }

    fn run(&self, ir: &mut Ir, op: Op, _: &mut PassContext) -> Result<()> {
        add_with(ir, op, self.0);
        Ok(())
    }
}

/// The first place in a file that `function` or one of its ops names.
fn first_span(ir: &Ir, function: FuncOp) -> FileSpan {
    let span = function.walk(ir).find_map(|op| op.loc(ir).file_span(ir));
    let unknown = || ir.file_loc("", 0, 0).file_span(ir).expect("the location is in a file");
    span.unwrap_or_else(unknown)
}

/// Whose code a location is in.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Owner {
    /// The function itself, with its subprogram and its file.
    Function(AttrOf<DISubprogramAttr>, Ident),
    /// A function that was inlined, with its name if that is known.
    Callee(Option<Ident>),
}

struct Scopes {
    unit: AttrOf<DICompileUnitAttr>,
    /// The subprogram of each inlined function, by its name and its file.
    callees: HandleMap<(Option<Ident>, Ident), AttrOf<DISubprogramAttr>>,
    /// What each location becomes.
    scoped: HandleMap<(Loc, Owner), Loc>,
}

impl Scopes {
    fn new(ctx: &Context, file: Ident, options: LineTableOptions) -> Self {
        let mut unit = DICompileUnitAttr::new(ctx, DW_LANG_C, file_attr(ctx, file));
        unit.producer = Some(ctx.ident("regionir"));
        unit.emission_kind = options.emission_kind;
        Self { unit: AttrOf::new(ctx, &unit), callees: HandleMap::new(), scoped: HandleMap::new() }
    }

    fn describe(&mut self, ir: &mut Ir, function: FuncOp) {
        let span = first_span(ir, function);
        let SymbolName(name) = function.sym_name(ir);
        let subprogram = new_subprogram(ir, self.unit, name, span);
        let own_loc = ir.fused_loc(&[function.loc(ir)], Some(subprogram.attr()));
        ir.set_loc(function, own_loc);

        let ops: Vec<Op> = function.walk(ir).filter(|&op| op != *function).collect();
        for op in ops {
            let loc = self.with_scopes(ir, op.loc(ir), Owner::Function(subprogram, span.file));
            if loc != op.loc(ir) {
                ir.set_loc(op, loc);
            }
        }
    }

    /// `root`, with a scope around each place that needs one. It does not recurse.
    fn with_scopes(&mut self, ctx: &Context, root: Loc, owner: Owner) -> Loc {
        let mut pending = vec![((root, owner), false)];
        while let Some((key @ (loc, owner), has_parts)) = pending.pop() {
            if self.scoped.contains_key(key) {
                continue;
            }
            let parts = parts(ctx, loc, owner);
            if !has_parts {
                pending.push((key, true));
                pending.extend(parts.into_iter().rev().map(|part| (part, false)));
                continue;
            }
            let parts: Vec<Loc> = parts.into_iter().map(|part| self.scoped[part]).collect();
            let scoped = match (loc.kind(ctx), &parts[..]) {
                (LocKind::File(span), _) => ctx.fused_loc(&[loc], self.scope_of(ctx, span, owner)),
                (_, []) => loc,
                (LocKind::Name { name, .. }, &[child]) => ctx.loc(LocKind::Name { name, child }),
                (LocKind::CallSite { .. }, &[callee, caller]) => {
                    ctx.loc(LocKind::CallSite { callee, caller })
                }
                (LocKind::Fused { metadata, .. }, parts) => ctx.fused_loc(parts, metadata),
                _ => loc,
            };
            self.scoped.insert(key, scoped);
        }
        self.scoped[(root, owner)]
    }

    /// The scope of a place in a file, unless that is the function's subprogram.
    fn scope_of(&mut self, ctx: &Context, span: FileSpan, owner: Owner) -> Option<Attr> {
        match owner {
            Owner::Function(_, file) if file == span.file => None,
            Owner::Function(subprogram, _) => {
                let file = Some(file_attr(ctx, span.file));
                Some(
                    DILexicalBlockFileAttr { scope: subprogram.into(), file, discriminator: 0 }
                        .to_attr(ctx),
                )
            }
            Owner::Callee(name) => {
                let make = || {
                    new_subprogram(
                        ctx,
                        self.unit,
                        name.unwrap_or_else(|| ctx.ident("<inlined>")),
                        span,
                    )
                };
                Some(self.callees.get_or_insert_with((name, span.file), make).attr())
            }
        }
    }
}

/// The parts of `loc` that may need a scope, each with its owner.
fn parts(ctx: &Context, loc: Loc, owner: Owner) -> Vec<(Loc, Owner)> {
    let is_scope = |attr: Attr| DILocalScopeAttr::from_attr(ctx, attr).is_some();
    match loc.kind(ctx) {
        LocKind::Name { name, child } if owner == Owner::Callee(None) => {
            vec![(child, Owner::Callee(Some(name)))]
        }
        LocKind::Name { child, .. } => vec![(child, owner)],
        LocKind::CallSite { callee, caller } => {
            vec![(callee, Owner::Callee(None)), (caller, owner)]
        }
        LocKind::Fused { parts, metadata } if !metadata.is_some_and(is_scope) => {
            parts.iter().map(|&part| (part, owner)).collect()
        }
        _ => Vec::new(),
    }
}

fn file_attr(ctx: &Context, path: Ident) -> AttrOf<DIFileAttr> {
    let path = path.as_bytes(ctx);
    DIFileAttr::get(ctx, if path.is_empty() { b"<unknown>" } else { path }, "")
}

fn new_subprogram(
    ctx: &Context,
    unit: AttrOf<DICompileUnitAttr>,
    name: Ident,
    span: FileSpan,
) -> AttrOf<DISubprogramAttr> {
    let file = file_attr(ctx, span.file);
    let subprogram = DISubprogramAttr {
        id: Some(DistinctAttr::fresh(ctx)),
        compile_unit: Some(unit),
        scope: Some(file.into()),
        name: Some(name),
        file: Some(file),
        line: span.line,
        scope_line: span.line,
        subprogram_flags: DISubprogramFlags::DEFINITION,
        ty: Some(AttrOf::new(ctx, &DISubroutineTypeAttr::default())),
        ..DISubprogramAttr::default()
    };
    AttrOf::new(ctx, &subprogram)
}
