//! Giving a saved model one function that calls all its signatures.
//!
//! A *signature* is an exported function whose `tf.entry_function` names its inputs and outputs.
//! An output is named `node:index`, after the node of the `GraphDef` that computes it.

use regionir::dialects::func::{self, FuncOp, ReturnOp};
use regionir::prelude::*;
use regionir::transforms::outline::Target;
use regionir::transforms::rename;
use regionir::{Dict, Visibility};

use crate::checks::ensure;
use crate::passes::hash_order;
use crate::passes::names::FreshNames;
use crate::tf;

const ENTRY: &str = "tf.entry_function";
const EXPORTED: &str = "tf_saved_model.exported_names";

/// The most outputs of one node that may be filled in because no signature has their indices.
const MAX_GAPS: usize = 1024;

/// `quant-insert-main-function`: adds a public `@main` that calls each exported entry function of
/// `module`, and makes those private. An existing `@main` is renamed.
///
/// Always returns true.
///
/// # Errors
///
/// Fails, before it changes anything, if:
///
/// - `module` is not a module;
/// - a `tf.entry_function` has the wrong number of names;
/// - the index in an output's name is malformed or too large;
/// - two outputs that might differ have the same name.
#[doc(alias = "quant-insert-main-function")]
pub fn insert_main(ir: &mut Ir, module: impl Into<Op>) -> Result<bool> {
    let module = module.into();
    let Some(module) = module.cast::<ModuleOp>(ir) else {
        return Err(module.error(ir, "is not a module"));
    };
    let mut table = SymbolTable::new(ir, module);
    let old_main = table.lookup(ir, "main");
    let old_main_name = FreshNames::default().free(ir, &table, "main");

    let mut entries = Vec::new();
    for function in module.body(ir).ops(ir).filter_map(|op| op.cast::<FuncOp>(ir)) {
        if is_entry(ir, function) {
            let SymbolName(own_name) = function.sym_name(ir);
            let name = if old_main == Some(*function) { old_main_name } else { own_name };
            entries.push(Entry { function, name });
        }
    }
    let inputs = ports(ir, &entries, Direction::Inputs)?;
    let outputs = ports(ir, &entries, Direction::Outputs)?;
    let nodes = nodes(ir, &outputs)?;

    if let Some(old_main) = old_main {
        let name = old_main_name.as_bytes(ir).to_vec();
        rename::symbol(ir, module, old_main, name)?;
        table = SymbolTable::new(ir, module);
    }

    let loc = module.loc(ir);
    let main = declare_main(ir, loc, &inputs, &outputs);
    let types: Vec<Type> = inputs.iter().map(|port| port.ty).collect();
    let block = ir.create_block(loc, &types);
    ir.move_block(block, BlockPosition::End(main.region_at(ir, 0)));
    table.insert(ir, main, None);

    let b = &mut OpBuilder::at_end(ir, block);
    let mut arguments = block.arguments(b).to_vec().into_iter();
    let mut results = Vec::new();
    for Entry { function, name } in entries {
        let (inputs, outputs) = function.signature(b);
        let operands = arguments.by_ref().take(inputs.len());
        let types = outputs.to_vec();
        let empty = b.string_attr("");
        let callee = FlatSymbolRef(name).to_attr(b);
        let attrs =
            [("config", empty), ("config_proto", empty), ("executor_type", empty), ("f", callee)];
        let call = tf::create(b, "tf.PartitionedCall", loc, operands, types, &attrs);
        results.extend(call.results(b));
        make_private(b, function);
    }
    let returned = name_results(b, loc, &nodes, results)?;
    b.create::<ReturnOp>(loc, returned);
    Ok(true)
}

/// A signature that `@main` calls.
struct Entry {
    function: FuncOp,
    /// The name of the function, once an old `@main` has been renamed.
    name: Ident,
}

/// An argument or a result of `@main`.
struct Port {
    /// The signature that it belongs to.
    function: FuncOp,
    name: Vec<u8>,
    ty: Type,
}

#[derive(Clone, Copy)]
enum Direction {
    Inputs,
    Outputs,
}

fn is_entry(ir: &Ir, function: FuncOp) -> bool {
    let names = function.attr(ir, EXPORTED).and_then(|names| names.as_array(ir));
    function.visibility(ir) != Visibility::Private
        && names.is_some_and(|names| !names.is_empty())
        && function.attr(ir, ENTRY).is_some()
}

/// The inputs or the outputs of all `entries`. If two have one name, then every name gets that of
/// its function as a prefix.
fn ports(ir: &Ir, entries: &[Entry], direction: Direction) -> Result<Vec<Port>> {
    let mut ports = Vec::new();
    let mut prefixes = Vec::new();
    for &Entry { function, name: prefix } in entries {
        let (inputs, outputs) = function.signature(ir);
        let (key, types) = match direction {
            Direction::Inputs => ("inputs", inputs),
            Direction::Outputs => ("outputs", outputs),
        };
        let list = function.attr(ir, ENTRY).and_then(|dict| dict.get(ir, key)?.as_ident(ir));
        let list = list.map_or(&[][..], |list| list.as_bytes(ir));
        let names: Vec<&[u8]> =
            list.split(|&byte| byte == b',').filter(|name| !name.is_empty()).collect();
        let named = names.len();
        let count = types.len();
        ensure!(
            named == count,
            function,
            ir,
            "has {count} {key}, but names {named}: the number of inputs and outputs in the \
             {ENTRY} attribute mismatched"
        );
        for (name, &ty) in names.into_iter().zip(types) {
            ports.push(Port { function, name: name.to_vec(), ty });
            prefixes.push(prefix);
        }
    }

    let distinct_count = ports.iter().map(|port| &port.name[..]).collect::<HandleSet<_>>().len();
    if distinct_count < ports.len() {
        for (port, prefix) in ports.iter_mut().zip(prefixes) {
            port.name = [prefix.as_bytes(ir), b"_", &port.name].concat();
        }
    }
    Ok(ports)
}

/// A result of `@main`, as an output of its node.
#[derive(Clone, Copy)]
struct NodeOutput {
    /// Its position among the results of `@main`.
    position: usize,
    /// Its index among the outputs of the node.
    index: usize,
}

/// The outputs of each node, by the name of the node.
type Nodes<'a> = HandleMap<&'a [u8], Vec<NodeOutput>>;

/// Groups `outputs` by their nodes, and checks their names.
fn nodes<'a>(ir: &Ir, outputs: &'a [Port]) -> Result<Nodes<'a>> {
    let mut nodes = Nodes::new();
    let mut owners = HandleMap::new();
    for (position, port) in outputs.iter().enumerate() {
        let function = port.function;
        let name = ir.ident(&port.name).display(ir);
        let Some((node, index)) = split_output_name(&port.name) else {
            return Err(function.error(ir, format!("has an output '{name}' with a bad index")));
        };
        let owner = *owners.get_or_insert_with((node, index), || (function, port.ty));
        ensure!(owner == (function, port.ty), function, ir, "has a second output named '{name}'");
        nodes.get_or_insert_with(node, Vec::new).push(NodeOutput { position, index });
    }

    for of_node in nodes.values() {
        for &NodeOutput { position, index } in of_node {
            ensure!(
                index < of_node.len() + MAX_GAPS,
                outputs[position].function,
                ir,
                "has an output whose index {index} leaves over {MAX_GAPS} gaps"
            );
        }
    }
    Ok(nodes)
}

/// Splits `node:index`. A name without a colon has the index 0.
fn split_output_name(name: &[u8]) -> Option<(&[u8], usize)> {
    let Some(colon) = name.iter().position(|&byte| byte == b':') else { return Some((name, 0)) };
    let index = str::from_utf8(&name[colon + 1..]).ok()?.parse().ok()?;
    Some((&name[..colon], index))
}

/// Makes a detached `@main` without a body, with the attributes that export it.
fn declare_main(ir: &mut Ir, loc: Loc, inputs: &[Port], outputs: &[Port]) -> Op {
    let types = |ports: &[Port]| ports.iter().map(|port| port.ty).collect::<Vec<_>>();
    let ty = ir.function_type(&types(inputs), &types(outputs));
    let mut state = func::Outlining.function(ir, loc, ir.ident("main"), ty);
    let mut entry = Vec::new();
    for (ports, key, list) in [(inputs, "inputs", "arg_attrs"), (outputs, "outputs", "res_attrs")] {
        let names: Vec<&[u8]> = ports.iter().map(|port| &port.name[..]).collect();
        entry.push(ir.named_attr(key, ir.string_attr(names.join(&b','))));
        let path = |name| {
            let path = ir.array_attr(&[ir.string_attr(name)]);
            Dict(ir.dict_attr(&[ir.named_attr("tf_saved_model.index_path", path)]))
        };
        if !names.is_empty() {
            let dicts: Vec<Dict> = names.into_iter().map(path).collect();
            state.add_attr(ir.named_attr(list, dicts.to_attr(ir)));
        }
    }
    state.add_attr(ir.named_attr(ENTRY, ir.dict_attr(&entry)));
    state.add_attr(ir.named_attr(EXPORTED, ir.array_attr(&[ir.string_attr("main")])));
    let main = ir.create_op(&state);
    ir.set_visibility(main, Visibility::Public);
    main
}

/// Makes `function` private, and no longer a part of the saved model's interface.
fn make_private(ir: &mut Ir, function: FuncOp) {
    let is_of_saved_model =
        |ir: &Ir, attr: &NamedAttr| attr.name.as_bytes(ir).starts_with(b"tf_saved_model.");
    ir.set_visibility(function, Visibility::Private);
    for attr in function.attrs(ir).filter(|attr| is_of_saved_model(ir, attr)).collect::<Vec<_>>() {
        let name = attr.name.as_bytes(ir).to_vec();
        ir.remove_attr(function, name);
    }
    for list in ["arg_attrs", "res_attrs"] {
        let dicts =
            function.attr(ir, list).and_then(|dicts| dicts.as_array(ir)).unwrap_or_default();
        let kept = |dict: &Attr| {
            let mut entries = dict.as_dict(ir).unwrap_or_default().to_vec();
            entries.retain(|attr| !is_of_saved_model(ir, attr));
            ir.dict_attr(&entries)
        };
        let dicts: Vec<Attr> = dicts.iter().map(kept).collect();
        if dicts.iter().all(|&dict| dict == ir.dict_attr(&[])) {
            ir.remove_attr(function, list);
        } else {
            ir.set_attr(function, list, ir.array_attr(&dicts));
        }
    }
}

/// Passes `results` through one identity op for each node, and returns the new values. The location
/// of each op is the name that its node gets in a `GraphDef`.
fn name_results(
    b: &mut OpBuilder<'_>,
    loc: Loc,
    nodes: &Nodes<'_>,
    mut results: Vec<Value>,
) -> Result<Vec<Value>> {
    let one = b.dense_attr_from_bytes(b.tensor_type(&[], b.f32_type()), &1f32.to_le_bytes())?;
    let filler = tf::constant(b, loc, one);
    for node in hash_order::strings(nodes.keys()) {
        let outputs = &nodes[node];
        let highest = outputs.iter().map(|output| output.index).max().unwrap_or(0);
        let (name, operands) = if highest == 0 {
            ("tf.Identity", vec![results[outputs[0].position]])
        } else {
            let mut operands = vec![filler; outputs.len().max(highest + 1)];
            for output in outputs {
                operands[output.index] = results[output.position];
            }
            ("tf.IdentityN", operands)
        };
        let types: Vec<Type> = operands.iter().map(|operand| operand.ty(b)).collect();
        let loc = b.name_loc(node, b.unknown_loc());
        let op = tf::create(b, name, loc, operands, types, &[]);
        for output in outputs {
            results[output.position] = op.result_at(b, output.index);
        }
    }
    Ok(results)
}
