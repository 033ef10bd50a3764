//! Laying out a program in memory, and applying its relocations.

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use libloading::Library;
use regionir::prelude::*;
use regionir_llvm::FuncOp;

use super::exit::{self, Registrar};
use super::host::{Host, Supplied};
use super::mapping::{Draft, Mapping};
use super::thread_locals::ThreadLocals;
use crate::contents::{Encoding, Relocation, SymbolId};
use crate::program::{Body, Program};
use crate::refusal::{Attempt, Refusal, invalid, unsupported};
use crate::signature::sealed::Prototype;
use crate::symbols::{Binding, Class, Hook, Symbol};
use crate::target::Target;
use crate::translate::{THREAD_LOCAL_ADDRESS, THREAD_LOCALS};

/// A program in memory. If it was initialized, dropping it runs its destructors.
pub(crate) struct Loaded {
    /// By symbol. It is zero for a symbol that is neither defined nor used.
    pub(crate) addresses: Vec<usize>,
    constructors: Vec<usize>,
    destructors: Vec<usize>,
    /// Set by `initialize`, to the destructors that the C library will not run.
    unregistered_destructors: OnceLock<Vec<usize>>,
    /// Whether the C library can have handlers with this program's handle.
    uses_handle: bool,
    mapping: Mapping,
    /// The code has the addresses of these two.
    _thread_locals: Box<ThreadLocals>,
    _libraries: Vec<Arc<Library>>,
}

impl Loaded {
    /// Runs the constructors, if they have not run.
    ///
    /// # Safety
    ///
    /// It must be sound to run the constructors now, and the destructors when `self` is dropped or
    /// the process exits.
    #[inline]
    pub(crate) unsafe fn initialize(&self) {
        self.unregistered_destructors.get_or_init(|| {
            let mut destructors = self.destructors.clone();
            // SAFETY: The caller vouches for the destructors, and `drop` finalizes the handle.
            destructors.retain(|&handler| !unsafe { exit::register(handler, self.handle()) });
            // SAFETY: The caller vouches for the constructors.
            self.constructors.iter().for_each(|&constructor| unsafe { run(constructor) });
            destructors
        });
    }

    fn handle(&self) -> usize {
        self.mapping.address()
    }
}

impl Drop for Loaded {
    fn drop(&mut self) {
        if self.uses_handle {
            // SAFETY: Only `initialize` and the program's own code register handlers, and whoever
            // ran either has vouched for them. The mapping is still there.
            unsafe { exit::finalize(self.handle()) };
        }
        for &destructor in self.unregistered_destructors.get().into_iter().flatten().rev() {
            // SAFETY: The caller of `initialize` has vouched for the destructors.
            unsafe { run(destructor) };
        }
    }
}

/// # Safety
///
/// `hook` must be null, or the address of a function without parameters that is sound to call.
unsafe fn run(hook: usize) {
    let pointer: *const () = std::ptr::with_exposed_provenance(hook);
    // SAFETY: An optional function pointer has the layout of a pointer, with null for `None`.
    let function: Option<extern "C" fn()> = unsafe { std::mem::transmute(pointer) };
    function.inspect(|function| function());
}

pub(crate) fn load(
    ir: &Ir,
    module: ModuleOp,
    target: &Target,
    host: &Host,
    program: &mut Program,
) -> Result<Loaded> {
    for id in program.imports() {
        let Symbol { ref name, op, .. } = program.symbols.list[id];
        if let (Some(registrar), None) = (Registrar::named(name), host.supplied(name)) {
            program.define(id, registrar.compile(target).map_err(|refusal| refusal.at(ir, op))?);
            program.symbols.list[id].class = Class::Function;
        }
    }
    let symbols = &program.symbols;
    let refuse = |error: region::Error| {
        Refusal::Invalid(format!("the system gives no memory for it: {error}")).at(ir, *module)
    };
    let layout = Layout::of(program);
    let mut draft =
        Draft::new(layout.size + layout.alignment - region::page::size()).map_err(refuse)?;
    let base = draft.address();
    let start = base.next_multiple_of(layout.alignment);
    let shifted = |range: &Range<usize>, by: usize| range.start + by..range.end + by;
    let thread_locals =
        Box::new(ThreadLocals::new(shifted(&layout.thread_locals, start), layout.thread_alignment));

    let address_of = |(id, body): (SymbolId, &Body)| match *body {
        Body::External => 0,
        Body::Defined(_) => start + layout.offsets[id],
        Body::Alias(to, offset) => (start + layout.offsets[to]).wrapping_add(offset as usize),
    };
    let mut addresses = Vec::from_iter(program.bodies.iter().enumerate().map(address_of));
    let mut uses_handle = !symbols.destructors.is_empty();
    for id in program.imports() {
        let symbol = &symbols.list[id];
        uses_handle |= symbol.name == exit::HANDLE.as_bytes();
        addresses[id] = match str::from_utf8(&symbol.name) {
            Ok(exit::HANDLE) => base,
            Ok(THREAD_LOCALS) => (&raw const *thread_locals).expose_provenance(),
            Ok(THREAD_LOCAL_ADDRESS) => ThreadLocals::address as *const () as usize,
            _ => import(ir, host, symbol)?,
        };
    }

    for (id, contents) in program.definitions() {
        let bytes = &mut draft.bytes()[addresses[id] - base..][..contents.bytes.len()];
        bytes.copy_from_slice(&contents.bytes);
        for relocation in &contents.relocations {
            let applied = relocate(bytes, addresses[id], relocation, addresses[relocation.target]);
            applied.map_err(|refusal| refusal.at(ir, symbols.list[id].op))?;
        }
    }
    let code = shifted(&layout.code, start - base);
    let mapping = draft.finish(code, shifted(&layout.constants, start - base)).map_err(refuse)?;

    let functions = |hooks: &[Hook]| {
        let functions = hooks.iter().map(|hook| addresses[hook.function]);
        functions.filter(|&address| address != 0).collect()
    };
    Ok(Loaded {
        constructors: functions(&symbols.constructors),
        destructors: functions(&symbols.destructors),
        addresses,
        unregistered_destructors: OnceLock::new(),
        uses_handle,
        mapping,
        _thread_locals: thread_locals,
        _libraries: host.libraries.clone(),
    })
}

/// Where everything lies, from the start of the program's memory.
#[derive(Default)]
struct Layout {
    /// By symbol.
    offsets: Vec<usize>,
    size: usize,
    /// At least that of a page.
    alignment: usize,
    code: Range<usize>,
    /// This includes the initial values of the thread-local globals.
    constants: Range<usize>,
    thread_locals: Range<usize>,
    thread_alignment: usize,
}

impl Layout {
    fn of(program: &Program) -> Self {
        let page = region::page::size();
        let offsets = vec![0; program.bodies.len()];
        let mut layout = Self { offsets, alignment: page, ..Self::default() };
        (layout.code, _) = layout.add(program, Class::Function, page);
        let (constants, _) = layout.add(program, Class::Constant, page);
        (layout.thread_locals, layout.thread_alignment) =
            layout.add(program, Class::ThreadLocal, 1);
        layout.constants = constants.start..layout.thread_locals.end;
        layout.add(program, Class::Variable, page);
        layout
    }

    /// Appends the definitions of one class. Returns their range, and the alignment of its start.
    fn add(&mut self, program: &Program, class: Class, alignment: usize) -> (Range<usize>, usize) {
        let definitions =
            || program.definitions().filter(|&(id, _)| program.symbols.list[id].class == class);
        let alignments = definitions().map(|(_, contents)| contents.alignment as usize);
        let alignment = alignments.fold(alignment, usize::max);
        self.alignment = self.alignment.max(alignment);
        let start = self.size.next_multiple_of(alignment);
        self.size = start;
        for (id, contents) in definitions() {
            self.offsets[id] = self.size.next_multiple_of(contents.alignment as usize);
            // Even empty globals have different addresses.
            self.size = self.offsets[id] + contents.size.max(1) as usize;
        }
        (start..self.size, alignment)
    }
}

/// The address of a symbol that the module uses and does not define.
fn import(ir: &Ir, host: &Host, symbol: &Symbol) -> Result<usize> {
    let name = String::from_utf8_lossy(&symbol.name);
    if let Some(supplied) = host.supplied(&symbol.name) {
        check_supplied(ir, symbol, supplied).map_err(|refusal| refusal.at(ir, symbol.op))?;
        return Ok(supplied.address);
    }
    match runtime_function(&name).or_else(|| host.search(&symbol.name)) {
        Some(address) => Ok(address),
        None if symbol.binding == Binding::Weak => Ok(0),
        None => {
            let problem = format_args!(
                "needs the symbol '{name}', which is not in the module, the host's functions and \
                 data, the shared libraries or this process"
            );
            Err(symbol.op.error(ir, problem).suggesting(&name, host.supplied_names()))
        }
    }
}

fn check_supplied(ir: &Ir, symbol: &Symbol, supplied: &Supplied) -> Attempt<()> {
    let Some(hosts) = &supplied.prototype else { return Ok(()) };
    let declared = match symbol.op.cast::<FuncOp>(ir) {
        _ if !symbol.is_declared => return Ok(()),
        Some(function) => Prototype::of(ir, function),
        None => return invalid("the host supplies a function under its name"),
    };
    if !declared.matches(hosts) {
        return invalid(format_args!(
            "it has the type {declared}, but the host's function has {hosts}"
        ));
    }
    match declared.first_sign_mismatch(hosts) {
        Some(index) => invalid(format_args!(
            "parameter #{index} must have 'llvm.signext' if, and only if, the host's function \
             takes a signed integer there"
        )),
        None => Ok(()),
    }
}

/// The functions of the compiler's runtime that the code calls. A process need not export them.
fn runtime_function(name: &str) -> Option<usize> {
    extern "C" fn divide(dividend: u128, divisor: u128) -> u128 {
        dividend.checked_div(divisor).unwrap_or(0)
    }
    extern "C" fn remainder(dividend: u128, divisor: u128) -> u128 {
        dividend.checked_rem(divisor).unwrap_or(0)
    }
    match name {
        "__udivti3" => Some(divide as *const () as usize),
        "__umodti3" => Some(remainder as *const () as usize),
        _ => None,
    }
}

/// Applies `relocation` to `bytes`, which will lie at `start`. Its target is at `target`.
fn relocate(
    bytes: &mut [u8],
    start: usize,
    relocation: &Relocation<SymbolId>,
    target: usize,
) -> Attempt<()> {
    let offset = relocation.offset as usize;
    let address = (target as i64).wrapping_add(relocation.addend);
    let distance = address.wrapping_sub((start + offset) as i64);
    let mut write = |new: &[u8]| bytes[offset..][..new.len()].copy_from_slice(new);
    match relocation.encoding {
        Encoding::Absolute => write(&address.to_le_bytes()),
        Encoding::Relative64 => write(&distance.to_le_bytes()),
        Encoding::Relative32 => match i32::try_from(distance) {
            Ok(distance) => write(&distance.to_le_bytes()),
            Err(_) => return invalid("it refers to a symbol that is more than 2 GiB away"),
        },
        Encoding::Instruction(kind) => return unsupported(format_args!("the relocation {kind}")),
    }
    Ok(())
}
