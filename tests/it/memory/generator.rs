//! Random programs in which few buffers are accessed through many names.
//!
//! Every program terminates. Some access memory out of bounds or after a free, on paths that might
//! not run.

use std::fmt::Write;

const WHOLE: &str = "memref<8xindex>";
const DYNAMIC: &str = "memref<?xindex, strided<[?], offset: ?>>";

/// The values that the next op may use.
#[derive(Clone, Default)]
struct Scope {
    numbers: Vec<String>,
    /// The numbers that are valid indices of every memref.
    indices: Vec<String>,
    /// Each memref with its type.
    memrefs: Vec<(String, String)>,
    /// The results of `memref.alloc`.
    heap: Vec<String>,
    /// The places that have been accessed, such as `%m[%i] : memref<8xindex>`.
    places: Vec<String>,
}

struct Generator {
    state: u64,
    text: String,
    name_count: usize,
    /// How many more statements may have regions.
    budget: usize,
    /// For each kind of statement, whether this program has it. Leaving kinds out makes programs in
    /// which little escapes, or little is written.
    kinds: Vec<bool>,
}

macro_rules! emit {
    ($generator:expr, $($format:tt)*) => { writeln!($generator.text, $($format)*).unwrap() };
}

/// A module whose last function is `@f(memref, memref, index)`.
pub(super) fn program(seed: u64) -> String {
    let mut generator =
        Generator { state: seed, text: String::new(), name_count: 0, budget: 6, kinds: Vec::new() };
    generator.kinds = (0..24).map(|_| generator.below(3) > 0).collect();
    emit!(generator, "memref.global @g : {WHOLE} = uninitialized");
    emit!(generator, "func.func private @show(index)");
    emit!(generator, "func.func private @keep({WHOLE}) -> {WHOLE}");
    emit!(generator, "func.func @f(%a: {WHOLE}, %b: {WHOLE}, %n: index) {{");
    for number in 0..10 {
        emit!(generator, "%c{number} = arith.constant {number} : index");
    }
    emit!(generator, "%local = memref.alloca() : {WHOLE}\n%heap = memref.alloc() : {WHOLE}");
    let mut scope = Scope {
        numbers: vec!["%n".into(), "%c7".into()],
        indices: vec!["%c0".into(), "%c1".into(), "%c2".into()],
        memrefs: ["%a", "%b", "%local", "%heap"].map(|name| (name.into(), WHOLE.into())).into(),
        heap: vec!["%heap".into()],
        places: Vec::new(),
    };
    for _ in 0..4 {
        generator.statements(&mut scope);
    }
    generator.text + "return\n}"
}

impl Generator {
    fn below(&mut self, limit: usize) -> usize {
        self.state = self.state.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (self.state >> 33) as usize % limit
    }

    /// One of `items`, more often a late one.
    fn pick<T: Clone>(&mut self, items: &[T]) -> T {
        items[self.below(items.len()).max(self.below(items.len()))].clone()
    }

    fn name(&mut self) -> String {
        self.name_count += 1;
        format!("%v{}", self.name_count)
    }

    fn define(&mut self, op: &str) -> String {
        let name = self.name();
        emit!(self, "{name} = {op}");
        name
    }

    fn whole(&mut self, scope: &Scope) -> String {
        let wholes: Vec<_> = scope.memrefs.iter().filter(|(_, ty)| ty == WHOLE).collect();
        self.pick(&wholes).0.clone()
    }

    fn small_number(&mut self, scope: &Scope) -> String {
        let number = self.pick(&scope.numbers);
        self.define(&format!("arith.andi {number}, %c3 : index"))
    }

    fn condition(&mut self, scope: &Scope) -> String {
        let small = self.small_number(scope);
        self.define(&format!("arith.cmpi slt, {small}, %c2 : index"))
    }

    fn place(&mut self, scope: &mut Scope) -> String {
        if !scope.places.is_empty() && self.below(2) == 0 {
            return self.pick(&scope.places);
        }
        let (memref, ty) = self.pick(&scope.memrefs);
        let index = if self.below(100) == 0 { "%c9".into() } else { self.pick(&scope.indices) };
        scope.places.push(format!("{memref}[{index}] : {ty}"));
        scope.places[scope.places.len() - 1].clone()
    }

    fn statements(&mut self, scope: &mut Scope) {
        for _ in 0..self.below(7) {
            let kind = self.below(self.kinds.len());
            if self.kinds[kind] {
                self.statement(kind, scope);
            }
        }
    }

    fn statement(&mut self, kind: usize, scope: &mut Scope) {
        let whole = self.whole(scope);
        let other = self.whole(scope);
        let op = match kind {
            0..5 => {
                let place = self.place(scope);
                let loaded = self.define(&format!("memref.load {place}"));
                // Adding to `%a` shows the value without a call, which would hide all else.
                match self.below(3) {
                    0 => emit!(self, "func.call @show({loaded}) : (index) -> ()"),
                    1 => emit!(self, "memref.store {loaded}, %a[%c{}] : {WHOLE}", kind + 3),
                    _ => {}
                }
                return scope.numbers.push(loaded);
            }
            5..10 => {
                let place = self.place(scope);
                let mut value = self.pick(&scope.numbers);
                if kind > 5 {
                    value = self.define(&format!("arith.addi {value}, %c{kind} : index"));
                }
                return emit!(self, "memref.store {value}, {place}");
            }
            10 => {
                let last_or_beyond = 7 + self.below(2);
                self.load_that_never_runs(&format!("{whole}[%c{last_or_beyond}]"));
                let index = self.small_number(scope);
                return scope.indices.push(index);
            }
            11 | 12 => return self.view(scope, &whole),
            13 => format!("memref.alloca() : {WHOLE}"),
            14 => {
                let allocated = self.define(&format!("memref.alloc() : {WHOLE}"));
                scope.heap.push(allocated.clone());
                return scope.memrefs.push((allocated, WHOLE.into()));
            }
            15 => format!("memref.get_global @g : {WHOLE}"),
            16 => format!("arith.select {}, {whole}, {other} : {WHOLE}", self.condition(scope)),
            17 => format!("func.call @keep({whole}) : ({WHOLE}) -> {WHOLE}"),
            18 if self.below(2) == 0 => {
                return emit!(self, "memref.copy {whole}, {other} : {WHOLE} to {WHOLE}");
            }
            18 => {
                let Some(freed) = scope.heap.pop() else { return };
                emit!(self, "memref.dealloc {freed} : {WHOLE}");
                return self.load_that_never_runs(&format!("{freed}[%c1]"));
            }
            _ if self.budget == 0 => return,
            _ => {
                self.budget -= 1;
                return self.compound(kind, scope, &whole);
            }
        };
        let result = self.define(&op);
        scope.memrefs.push((result, WHOLE.into()));
    }

    /// A load of `element`, which may be undefined, in a loop without iterations.
    fn load_that_never_runs(&mut self, element: &str) {
        let zero = self.define("arith.andi %n, %c0 : index");
        emit!(self, "scf.for %never = %c0 to {zero} step %c1 {{");
        self.define(&format!("memref.load {element} : {WHOLE}"));
        emit!(self, "}}");
    }

    fn view(&mut self, scope: &mut Scope, whole: &str) {
        let stride = 1 + self.below(2);
        let (start, offset) = if stride == 1 && self.below(3) == 0 {
            (self.pick(&scope.indices), "?".to_owned())
        } else {
            let start = self.below(2).to_string();
            (start.clone(), start)
        };
        let mut ty = format!("memref<4xindex, strided<[{stride}], offset: {offset}>>");
        let mut view = self
            .define(&format!("memref.subview {whole}[{start}] [4] [{stride}] : {WHOLE} to {ty}"));
        if self.below(3) == 0 {
            view = self.define(&format!("memref.cast {view} : {ty} to {DYNAMIC}"));
            ty = DYNAMIC.into();
        }
        scope.memrefs.push((view, ty));
    }

    /// Statements with `counter` and `carried` in scope. Returns a memref to pass on.
    fn body(&mut self, scope: &mut Scope, counter: &str, carried: &str) -> String {
        // A load that comes first is invariant, and runs whenever the body does.
        if self.below(2) == 0 {
            self.statement(0, scope);
        }
        scope.numbers.push(counter.into());
        if self.below(2) == 0 {
            let index = self.define(&format!("arith.andi {counter}, %c3 : index"));
            scope.indices.push(index);
        }
        // Without this choice, nearly every object would be merged with others.
        if self.kinds[0] {
            scope.memrefs.insert(0, (carried.into(), WHOLE.into()));
        }
        self.statements(scope);
        if self.kinds[0] { self.whole(scope) } else { carried.into() }
    }

    /// An op with regions, which yields a memref.
    fn compound(&mut self, kind: usize, scope: &mut Scope, whole: &str) {
        let [result, counter, carried] = [(); 3].map(|()| self.name());
        let whole = if self.kinds[0] { whole } else { "%b" };
        match kind {
            19 => {
                let condition = self.condition(scope);
                emit!(self, "{result} = scf.if {condition} -> {WHOLE} {{");
                for end in ["} else {", "}"] {
                    let yielded = self.body(&mut scope.clone(), "%n", whole);
                    emit!(self, "scf.yield {yielded} : {WHOLE}\n{end}");
                }
            }
            20 => {
                let count =
                    if self.below(2) == 0 { "%c2".into() } else { self.small_number(scope) };
                emit!(self, "{result} = scf.for {counter} = %c0 to {count} step %c1");
                emit!(self, "iter_args({carried} = {whole}) -> {WHOLE} {{");
                let yielded = self.body(&mut scope.clone(), &counter, &carried);
                emit!(self, "scf.yield {yielded} : {WHOLE}\n}}");
            }
            21 => {
                let types = format!("{WHOLE}, index");
                let count = self.small_number(scope);
                emit!(self, "{result}:2 = scf.while ({carried} = {whole}, {counter} = %c0)");
                emit!(self, ": ({types}) -> ({types}) {{");
                let passed = self.body(&mut scope.clone(), &counter, &carried);
                let more = self.define(&format!("arith.cmpi slt, {counter}, {count} : index"));
                emit!(self, "scf.condition({more}) {passed}, {counter} : {types}\n}} do {{");
                emit!(self, "^body({carried}: {WHOLE}, {counter}: index):");
                let yielded = self.body(&mut scope.clone(), &counter, &carried);
                let next = self.define(&format!("arith.addi {counter}, %c1 : index"));
                emit!(self, "scf.yield {yielded}, {next} : {types}\n}}");
            }
            _ => {
                emit!(self, "{result} = scf.execute_region -> {WHOLE} {{");
                self.branches(scope, whole);
                emit!(self, "}}");
            }
        }
        scope.memrefs.push((format!("{result}#0"), WHOLE.into()));
    }

    /// Blocks with any branches among them. A counter of blocks limits the backward branches.
    fn branches(&mut self, scope: &Scope, whole: &str) {
        let last = 2 + self.below(6);
        let mut successors = Vec::new();
        for block in 0..last {
            let forward = block + 1 + self.below(2).min(last - block - 1);
            successors.push([if self.below(3) == 0 { forward } else { self.below(last) }, forward]);
        }
        let is_reached = |target: usize, avoided: usize| {
            let mut reached = vec![0];
            for _ in 0..last {
                let sources = reached.iter().filter(|&&block| block != avoided && block != last);
                reached = sources.flat_map(|&block| successors[block]).chain([0]).collect();
                reached.sort();
                reached.dedup();
            }
            reached.contains(&target)
        };

        emit!(self, "cf.br ^b0({whole}, %c0 : {WHOLE}, index)");
        let mut scopes: Vec<Scope> = Vec::new();
        for block in 0..=last {
            let dominator = (0..block).rev().find(|&earlier| !is_reached(block, earlier));
            let dominator = dominator.filter(|_| is_reached(block, last));
            let mut inner = dominator.map_or(scope, |dominator| &scopes[dominator]).clone();
            let [counter, carried] = [(); 2].map(|()| self.name());
            emit!(self, "^b{block}({carried}: {WHOLE}, {counter}: index):");
            let passed = self.body(&mut inner, &counter, &carried);
            let next = self.define(&format!("arith.addi {counter}, %c1 : index"));
            let arguments = format!("({passed}, {next} : {WHOLE}, index)");
            match successors.get(block) {
                None => emit!(self, "scf.yield {passed} : {WHOLE}"),
                Some([first, second]) if first == second => {
                    emit!(self, "cf.br ^b{first}{arguments}")
                }
                Some([first, second]) => {
                    let is_early = self.define(&format!("arith.cmpi slt, {next}, %c9 : index"));
                    let chance = self.condition(&inner);
                    let taken = self.define(&format!("arith.andi {is_early}, {chance} : i1"));
                    emit!(self, "cf.cond_br {taken}, ^b{first}{arguments}, ^b{second}{arguments}");
                }
            }
            scopes.push(inner);
        }
    }
}
