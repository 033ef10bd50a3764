//! The conversion and its parts as passes, under MLIR's names.

use regionir::dialects::func;
use regionir::prelude::*;
use regionir::transforms::pass::{self, PassContext, PassOption, Passes};

use super::driver::lower_with;
use super::library::EMIT_C_INTERFACE;
use super::options::ConvertOptions;

const CONVERT_ALL: &str = "convert-to-llvm";

/// The name, the dialect and the summary of each pass that lowers one dialect.
const PARTS: [(&str, &str, &str); 7] = [
    ("convert-arith-to-llvm", "arith", "Lower the arith dialect to llvm"),
    ("convert-cf-to-llvm", "cf", "Lower the cf dialect to llvm"),
    ("convert-func-to-llvm", "func", "Lower the func dialect to llvm"),
    ("convert-index-to-llvm", "index", "Lower the index dialect to llvm"),
    ("convert-math-to-llvm", "math", "Lower the math dialect to llvm and the C library"),
    ("convert-ub-to-llvm", "ub", "Lower the ub dialect to llvm"),
    ("finalize-memref-to-llvm", "memref", "Lower the memref dialect to llvm, views included"),
];

#[derive(Clone)]
struct Convert {
    name: &'static str,
    summary: &'static str,
    options: ConvertOptions,
}

impl Pass for Convert {
    fn name(&self) -> &'static str {
        self.name
    }

    fn summary(&self) -> &'static str {
        self.summary
    }

    fn options(&mut self) -> Vec<PassOption<'_>> {
        let lowers_all = self.name == CONVERT_ALL;
        let ConvertOptions {
            index_bitwidth,
            use_bare_pointers,
            use_aligned_alloc,
            use_generic_functions,
            dialects,
        } = &mut self.options;
        let has = |dialect: &str| lowers_all || dialects.iter().any(|name| name == dialect);

        let summary = "The width of 'index', or 0 for that of the module";
        let mut options = vec![PassOption::new("index-bitwidth", summary, index_bitwidth)];
        if has("func") {
            let summary = "Pass each memref as one pointer";
            options.push(PassOption::new(
                "use-bare-ptr-memref-call-conv",
                summary,
                use_bare_pointers,
            ));
        }
        if has("memref") {
            let summary = "Allocate with 'aligned_alloc'";
            options.push(PassOption::new("use-aligned-alloc", summary, use_aligned_alloc));
            let summary = "Allocate and free with the '_mlir_memref_to_llvm_' functions";
            options.push(PassOption::new("use-generic-functions", summary, use_generic_functions));
        }
        if lowers_all {
            let summary = "Lower only these dialects, and leave the others";
            options.push(PassOption::new("filter-dialects", summary, dialects));
        }
        options
    }

    fn run(&self, ir: &mut Ir, op: Op, _: &mut PassContext) -> Result<()> {
        if let Some(unknown) = self.options.dialects.iter().find(|name| ir.dialect(name).is_none())
            && self.name == CONVERT_ALL
        {
            let problem = format_args!("cannot be lowered: there is no dialect '{unknown}'");
            return Err(op.error(ir, problem));
        }
        lower_with(ir, op, &self.options)
    }
}

/// The pass `convert-to-llvm`, which calls [`lower`](super::lower).
pub fn pass() -> impl Pass + Clone {
    pass_with(ConvertOptions::default())
}

/// [`pass`](fn@pass) with options.
pub fn pass_with(options: ConvertOptions) -> impl Pass + Clone {
    Convert { name: CONVERT_ALL, summary: "Lower every op to the llvm dialect", options }
}

fn request_c_wrappers() -> impl Pass + Clone {
    pass::from_fn("llvm-request-c-wrappers", "Give every function a C interface", |ir, root, _| {
        let unit = ir.unit_attr();
        for function in root.walk_of::<func::FuncOp>(ir).collect::<Vec<_>>() {
            ir.set_attr(function, EMIT_C_INTERFACE, unit);
        }
        Ok(())
    })
}

/// Adds the conversion and its parts to `passes`.
pub(crate) fn register(passes: Passes) -> Passes {
    let passes = passes.with(pass()).with(request_c_wrappers());
    PARTS.into_iter().fold(passes, |passes, (name, dialect, summary)| {
        let options =
            ConvertOptions { dialects: vec![dialect.into()], ..ConvertOptions::default() };
        passes.with(Convert { name, summary, options })
    })
}
