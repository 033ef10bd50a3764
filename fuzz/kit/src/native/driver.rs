//! Adding the driver to a program, which then needs nothing but the C library.

use regionir::prelude::*;
use regionir::transforms::rename;
use regionir_llvm::{
    AddressOfOp, AllocaOp, ArrayType, CallOp, ConstantOp, ExtractValueOp, FuncOp, GepOp, GlobalOp,
    InsertValueOp, Linkage, LinkageAttr, LoadOp, PointerType, ReturnOp, StoreOp, ZeroOp,
};

use super::script::Script;
use crate::Program;
use crate::interpret::llvm::{is_library_function, scalar_positions};

/// `program`, with a `@main` that follows `script`. `entries` has the entry point of each run.
pub(crate) fn add_driver(
    program: &Program,
    script: &Script,
    entries: &[FuncOp],
) -> Result<Program> {
    let mut driven = program.clone();
    let Program { ir, module } = &mut driven;
    let table = SymbolTable::new(ir, *module);
    let symbols: Vec<_> = script
        .symbols
        .iter()
        .filter_map(|(name, &slot)| Some((table.get(ir, name)?, slot)))
        .collect();
    let top_level: Vec<_> = module.region_at(ir, 0).ops(ir).collect();

    let mut externals = Vec::new();
    for &op in &top_level {
        if let Some(global) = op.cast::<GlobalOp>(ir).filter(|global| global.is_declaration(ir)) {
            define_global(ir, global);
        }
        let Some(function) = op.cast::<FuncOp>(ir).filter(|function| function.is_declaration(ir))
        else {
            continue;
        };
        let SymbolName(name) = function.sym_name(ir);
        let number = script.callees.get(name).copied();
        if number.is_some() || !name.as_str(ir).is_some_and(is_library_function) {
            // No stop has the number -1.
            externals.push((function, number.unwrap_or(-1)));
        }
    }

    let is_own = |op: Op| {
        op.cast::<FuncOp>(ir).is_none_or(|function| {
            !function.is_declaration(ir)
                || externals.iter().any(|&(external, _)| external == function)
        })
    };
    let malloc = table.get(ir, ir.ident("malloc"));
    let needs_malloc = malloc.is_none_or(is_own);
    let taken = [("main", true), ("putchar", true), ("malloc", needs_malloc)];
    let taken = taken.into_iter().filter(|&(_, is_needed)| is_needed);
    let new_names = taken.filter_map(|(name, _)| {
        Some((table.get(ir, ir.ident(name))?, ir.ident(format!("kit.own.{name}"))))
    });
    let new_names: Vec<_> = new_names.collect();
    rename::symbols(ir, *module, new_names)?;

    let mut driver = Driver::new(ir, *module, script, needs_malloc)?;
    for (function, number) in externals {
        driver.define_external(function, number);
    }
    driver.define_main(&symbols, entries);
    driven.module.verify(&driven.ir)?;
    Ok(driven)
}

/// Gives a value to a global of another module. The script writes what the program reads of it.
fn define_global(ir: &mut Ir, global: GlobalOp) {
    ir.remove_attr(global, "constant");
    ir.set_property(global, GlobalOp::LINKAGE, LinkageAttr { linkage: Linkage::External });
    let block = add_block(ir, global.initializer(ir), &[]);
    let mut b = OpBuilder::at_end(ir, block);
    let loc = b.unknown_loc();
    let zero = b.create::<ZeroOp>(loc, global.global_type(&b)).res(&b);
    b.create::<ReturnOp>(loc, zero);
}

fn add_block(ir: &mut Ir, region: Region, argument_types: &[Type]) -> Block {
    let block = ir.create_block(ir.unknown_loc(), argument_types);
    ir.move_block(block, BlockPosition::End(region));
    block
}

/// Builds the parts of the driver that depend on the program.
struct Driver<'a> {
    b: OpBuilder<'a>,
    stop: FuncOp,
    slots: GlobalOp,
    main: FuncOp,
}

impl<'a> Driver<'a> {
    /// Adds the fixed part of the driver to `module`, with an empty `@main`.
    fn new(ir: &'a mut Ir, module: Op, script: &Script, needs_malloc: bool) -> Result<Self> {
        let text = [
            include_str!("driver.mlir"),
            if needs_malloc { "llvm.func @malloc(i64) -> !llvm.ptr\n" } else { "" },
            "llvm.func @main() -> i32\n",
        ];
        let mut options = ParseOptions::default();
        options.verify = false;
        let parsed = ir.parse_with(text.concat(), &options)?;
        let body = module.region_at(ir, 0).entry(ir).expect("a module has a block");
        let ops: Vec<_> = parsed.body(ir).ops(ir).collect();
        for &op in &ops {
            ir.move_op(op, InsertionPoint::End(body));
        }
        ir.erase_op(parsed);
        let function = |name: &str| {
            let op = ops.iter().find(|op| op.symbol_name(ir) == Some(ir.ident(name)));
            op.and_then(|op| op.cast::<FuncOp>(ir)).expect("the text has this function")
        };
        let stop = function("kit.stop");
        let main = function("main");

        let mut b = OpBuilder::at_end(ir, body);
        let mut add_table = |name: &str, words: &[i64]| {
            let word = b.int_type(64);
            let value = b.dense_int_attr(
                b.tensor_type(&[Some(words.len() as i64)], word),
                words.iter().copied(),
            )?;
            let ty = ArrayType::get(&b, word, words.len() as u64);
            Ok::<_, Diagnostic>(
                b.create::<GlobalOp>(b.unknown_loc(), (name, ty, Linkage::Internal, value)),
            )
        };
        // A stop too many finds a number that no function has.
        add_table("kit.script", &[&script.words[..], &[-2]].concat())?;
        let slots = add_table("kit.slots", &vec![0; script.last_slot + 1])?;
        b.set_property(slots, GlobalOp::ALIGNMENT, 8);
        Ok(Self { b, stop, slots, main })
    }

    fn add<O: DeclaredOp>(&mut self, args: impl BuildArgs<O>) -> O {
        self.b.create(self.b.unknown_loc(), args)
    }

    fn int(&mut self, width: u32, number: i64) -> Value {
        self.add::<ConstantOp>(self.b.int_attr(self.b.int_type(width), number)).res(&self.b)
    }

    /// Gives `function` an entry block, and moves there.
    fn start_body(&mut self, function: FuncOp) -> Vec<Value> {
        self.b.set_property(function, FuncOp::LINKAGE, LinkageAttr { linkage: Linkage::External });
        let params = function.function_type(&self.b).params;
        let body = function.body(&self.b);
        let block = add_block(&mut self.b, body, &params);
        self.b.set_insertion_point_to_end(block);
        block.arguments(&self.b).to_vec()
    }

    /// The number of bytes of `scalar` in a frame.
    fn size(&self, scalar: Type) -> i32 {
        let ir = &self.b;
        let lane = scalar.element_type(ir).unwrap_or(scalar);
        let width =
            lane.int_width(ir).or_else(|| Some(lane.float_format(ir)?.width())).unwrap_or(64);
        (u64::from(width) * scalar.element_count(ir).unwrap_or(1)).div_ceil(8) as i32
    }

    /// A frame that can hold the arguments of `function`, or its result.
    fn frame(&mut self, function: FuncOp) -> Value {
        let types =
            function.function_type(&self.b).params.into_iter().chain(function.result_type(&self.b));
        let scalars = types.flat_map(|ty| scalar_positions(&self.b, ty));
        let size: i32 = scalars.map(|(_, scalar)| self.size(scalar)).sum();
        let count = self.int(64, size.max(1).into());
        self.add::<AllocaOp>((count, self.b.int_type(8))).res(&self.b)
    }

    /// The address of the next scalar of a frame, which is at `offset`.
    fn next_address(&mut self, frame: Value, offset: &mut i32, scalar: Type) -> Value {
        let address = self.add::<GepOp>((frame, self.b.int_type(8), [*offset])).res(&self.b);
        *offset += self.size(scalar);
        address
    }

    fn store_all(&mut self, frame: Value, values: &[Value]) {
        let mut offset = 0;
        for &value in values {
            for (position, scalar) in scalar_positions(&self.b, value.ty(&self.b)) {
                let address = self.next_address(frame, &mut offset, scalar);
                let part = if position.is_empty() {
                    value
                } else {
                    self.add::<ExtractValueOp>((value, position)).res(&self.b)
                };
                let store = self.add::<StoreOp>((part, address));
                self.b.set_property(store, StoreOp::ALIGNMENT, 1);
            }
        }
    }

    fn load_all(&mut self, frame: Value, types: &[Type]) -> Vec<Value> {
        let mut offset = 0;
        let mut values = Vec::new();
        for &ty in types {
            let mut value = self.add::<ZeroOp>(ty).res(&self.b);
            for (position, scalar) in scalar_positions(&self.b, ty) {
                let address = self.next_address(frame, &mut offset, scalar);
                let load = self.add::<LoadOp>((scalar, address));
                self.b.set_property(load, LoadOp::ALIGNMENT, 1);
                let part = load.res(&self.b);
                value = if position.is_empty() {
                    part
                } else {
                    self.add::<InsertValueOp>((value, part, position)).res(&self.b)
                };
            }
            values.push(value);
        }
        values
    }

    fn stop(&mut self, number: i64, frame: Value) {
        let number = self.int(64, number);
        self.add::<CallOp>((self.stop, [number, frame]));
    }

    fn define_external(&mut self, function: FuncOp, number: i64) {
        let arguments = self.start_body(function);
        let frame = self.frame(function);
        self.store_all(frame, &arguments);
        self.stop(number, frame);
        match self.load_all(frame, function.result_type(&self.b).as_slice())[..] {
            [result] => self.add::<ReturnOp>(result),
            _ => self.add::<ReturnOp>(()),
        };
    }

    /// Adds a function that calls `entry` with the arguments of the next run.
    fn define_caller(&mut self, entry: FuncOp, number: usize) -> FuncOp {
        self.b.set_insertion_point_before(self.main);
        let caller = self.b.clone_op(self.main);
        self.b.set_property(caller, FuncOp::SYM_NAME, &*format!("kit.caller{number}"));
        self.start_body(caller);
        let frame = self.frame(entry);
        self.stop(0, frame);
        let arguments = self.load_all(frame, &entry.function_type(&self.b).params);
        let call = self.add::<CallOp>((entry, arguments));
        for name in ["arg_attrs", "res_attrs"] {
            if let Some(attrs) = entry.attr(&self.b, name) {
                self.b.set_attr(call, name, attrs);
            }
        }
        self.store_all(frame, &call.results(&self.b).to_vec());
        self.stop(0, frame);
        self.return_zero();
        caller
    }

    fn return_zero(&mut self) {
        let zero = self.int(32, 0);
        self.add::<ReturnOp>(zero);
    }

    fn define_main(&mut self, symbols: &[(Op, usize)], entries: &[FuncOp]) {
        let mut callers = HandleMap::new();
        for &entry in entries {
            let number = callers.len();
            callers.get_or_insert_with(*entry, || self.define_caller(entry, number));
        }
        self.start_body(self.main);
        let slots = self.add::<AddressOfOp>(self.slots).res(&self.b);
        for &(symbol, slot) in symbols {
            let address = match (symbol.cast::<GlobalOp>(&self.b), symbol.cast::<FuncOp>(&self.b)) {
                (Some(global), _) => self.add::<AddressOfOp>(global),
                (_, Some(function)) => self.add::<AddressOfOp>(function),
                _ => continue,
            };
            let slot =
                self.add::<GepOp>((slots, PointerType::get(&self.b), [slot as i32])).res(&self.b);
            self.add::<StoreOp>((address.res(&self.b), slot));
        }
        for entry in entries {
            self.add::<CallOp>((callers[**entry], []));
        }
        self.return_zero();
    }
}
