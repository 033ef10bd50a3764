//! Giving a saved model one function that calls all its signatures.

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

/// How many outputs that no signature has a node may be given, to reach one that it has.
const MAX_GAPS: usize = 1024;

/// `quant-insert-main-function`: adds a public `@main` that calls each exported entry function of
/// `module`, and makes those private. An existing `@main` is renamed.
///
/// # Errors
///
/// If the names in a `tf.entry_function` do not fit its function, or two outputs that may differ
/// have one name. Nothing has changed then.
#[doc(alias = "quant-insert-main-function")]
pub fn insert_main(ir: &mut Ir, module: ModuleOp) -> Result<()> {
    let mut table = SymbolTable::new(ir, module);
    let old =
        table.lookup(ir, "main").map(|op| (op, FreshNames::default().free(ir, &table, "main")));
    let functions = module.body(ir).ops(ir).filter_map(|op| op.cast::<FuncOp>(ir));
    let entries: Vec<Entry> = functions
        .filter(|&function| is_entry(ir, function))
        .map(|function| match old {
            Some((op, name)) if op == *function => Entry { function, name },
            _ => Entry { function, name: function.sym_name(ir).0 },
        })
        .collect();
    let inputs = ports(ir, &entries, "inputs", |it| it.signature(ir).0)?;
    let outputs = ports(ir, &entries, "outputs", |it| it.signature(ir).1)?;
    let nodes = nodes(ir, &outputs)?;
    if let Some((op, name)) = old {
        let name = name.as_bytes(ir).to_vec();
        rename::symbol(ir, module, op, name)?;
        table = SymbolTable::new(ir, module);
    }

    let loc = module.loc(ir);
    let main = declare(ir, module.loc(ir), &inputs, &outputs);
    let types: Vec<Type> = inputs.iter().map(|it| it.ty).collect();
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
        let none = b.string_attr("");
        let callee = FlatSymbolRef(name).to_attr(b);
        let attrs =
            [("config", none), ("config_proto", none), ("executor_type", none), ("f", callee)];
        results
            .extend(tf::create(b, "tf.PartitionedCall", loc, operands, types, &attrs).results(b));
        hide(b, function);
    }
    let returned = name_results(b, loc, &nodes, results)?;
    b.create::<ReturnOp>(loc, returned);
    Ok(())
}

struct Entry {
    function: FuncOp,
    name: Ident,
}

/// An argument or a result of `@main`.
struct Port {
    function: FuncOp,
    name: Vec<u8>,
    ty: Type,
}

fn is_entry(ir: &Ir, function: FuncOp) -> bool {
    let names = function.attr(ir, EXPORTED).and_then(|it| it.as_array(ir));
    function.visibility(ir) != Visibility::Private
        && names.is_some_and(|it| !it.is_empty())
        && function.attr(ir, ENTRY).is_some()
}

fn ports<'a>(
    ir: &'a Ir,
    entries: &[Entry],
    key: &str,
    types: impl Fn(FuncOp) -> &'a [Type],
) -> Result<Vec<Port>> {
    let mut all = Vec::new();
    for entry @ &Entry { function, .. } in entries {
        let list = function.attr(ir, ENTRY).and_then(|it| it.get(ir, key)?.as_ident(ir));
        let names = list.map_or(&[][..], |it| it.as_bytes(ir)).split(|&it| it == b',');
        let names: Vec<_> = names.filter(|it| !it.is_empty()).collect();
        let named = names.len();
        let count = types(function).len();
        ensure!(
            named == count,
            function,
            ir,
            "has {count} {key}, but names {named}: the number of inputs and outputs in the \
             {ENTRY} attribute mismatched"
        );
        all.extend(names.into_iter().zip(types(function)).map(|(name, &ty)| (entry, name, ty)));
    }
    let are_distinct = all.iter().map(|it| it.1).collect::<HandleSet<_>>().len() == all.len();
    let port = |(entry, name, ty): (&Entry, &[u8], Type)| {
        let prefixed = || [entry.name.as_bytes(ir), b"_", name].concat();
        let name = if are_distinct { name.to_vec() } else { prefixed() };
        Port { function: entry.function, name, ty }
    };
    Ok(all.into_iter().map(port).collect())
}

/// The outputs of each node of the graph, as pairs of a position in `@main` and an index in the node.
type Nodes<'a> = HandleMap<&'a [u8], Vec<(usize, usize)>>;

fn nodes<'a>(ir: &Ir, outputs: &'a [Port]) -> Result<Nodes<'a>> {
    let mut nodes = Nodes::new();
    let mut owners = HandleMap::new();
    for (position, port) in outputs.iter().enumerate() {
        let (node, index) = match port.name.iter().position(|&it| it == b':') {
            Some(colon) => (&port.name[..colon], &port.name[colon + 1..]),
            None => (&port.name[..], &b"0"[..]),
        };
        let function = port.function;
        let name = String::from_utf8_lossy(&port.name);
        let index = str::from_utf8(index).ok().and_then(|it| it.parse::<usize>().ok());
        let Some(index) = index else {
            return Err(function.error(ir, format!("has an output '{name}' with a bad index")));
        };
        let owner = *owners.get_or_insert_with((node, index), || (function, port.ty));
        ensure!(owner == (function, port.ty), function, ir, "has a second output named '{name}'");
        nodes.get_or_insert_with(node, Vec::new).push((position, index));
    }
    for list in nodes.values() {
        if let Some(&(position, index)) = list.iter().find(|it| it.1 >= list.len() + MAX_GAPS) {
            let why = format!("has an output whose index {index} leaves over {MAX_GAPS} gaps");
            return Err(outputs[position].function.error(ir, why));
        }
    }
    Ok(nodes)
}

fn declare(ir: &mut Ir, loc: Loc, inputs: &[Port], outputs: &[Port]) -> Op {
    let types = |ports: &[Port]| ports.iter().map(|it| it.ty).collect::<Vec<_>>();
    let ty = ir.function_type(&types(inputs), &types(outputs));
    let mut state = func::Outlining.function(ir, loc, ir.ident("main"), ty);
    let mut entry = Vec::new();
    for (ports, key, list) in [(inputs, "inputs", "arg_attrs"), (outputs, "outputs", "res_attrs")] {
        let names: Vec<&[u8]> = ports.iter().map(|it| &it.name[..]).collect();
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
fn hide(ir: &mut Ir, function: FuncOp) {
    let is_saved = |ir: &Ir, it: &NamedAttr| it.name.as_bytes(ir).starts_with(b"tf_saved_model.");
    ir.set_visibility(function, Visibility::Private);
    for attr in function.attrs(ir).filter(|it| is_saved(ir, it)).collect::<Vec<_>>() {
        let name = attr.name.as_bytes(ir).to_vec();
        ir.remove_attr(function, name);
    }
    for list in ["arg_attrs", "res_attrs"] {
        let dicts = function.attr(ir, list).and_then(|it| it.as_array(ir)).unwrap_or_default();
        let kept = |dict: &Attr| {
            let mut entries = dict.as_dict(ir).unwrap_or_default().to_vec();
            entries.retain(|it| !is_saved(ir, it));
            ir.dict_attr(&entries)
        };
        let dicts: Vec<Attr> = dicts.iter().map(kept).collect();
        if dicts.iter().all(|&it| it == ir.dict_attr(&[])) {
            ir.remove_attr(function, list);
        } else {
            ir.set_attr(function, list, ir.array_attr(&dicts));
        }
    }
}

/// Passes `results` through ops whose locations are their nodes, which names them in a `GraphDef`.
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
        let highest = outputs.iter().map(|it| it.1).max().unwrap_or(0);
        let (name, operands) = if highest == 0 {
            ("tf.Identity", vec![results[outputs[0].0]])
        } else {
            let mut operands = vec![filler; outputs.len().max(highest + 1)];
            outputs.iter().for_each(|&(position, index)| operands[index] = results[position]);
            ("tf.IdentityN", operands)
        };
        let types: Vec<Type> = operands.iter().map(|it| it.ty(b)).collect();
        let loc = b.name_loc(node, b.unknown_loc());
        let op = tf::create(b, name, loc, operands, types, &[]);
        outputs.iter().for_each(|&(position, index)| results[position] = op.result_at(b, index));
    }
    Ok(results)
}
