//! Runs passes on inputs of two sizes, to show that none goes quadratic.
//!
//! - `cargo bench --bench growth [WORD...]` runs the cases whose shape or pass has every word.
//! - `cargo bench --bench growth -- --write SHAPE SIZE` prints an input.
//!
//! A line has the shape, the pass, its milliseconds at both sizes, and their ratio. The larger input
//! is ten times the smaller, so linear work gives 10, somewhat more once it outgrows the cache, and
//! quadratic work 100. The status is 1 if a ratio is above [`LIMIT`], or if the pass is
//! `canonicalize` and a second run changes its result.

mod standard;
mod tensorflow;
mod variables;

use std::hint::black_box;
use std::process::ExitCode;
use std::time::Duration;

use cpu_time::ThreadTime;
use regionir::dialects;
use regionir::prelude::*;
use regionir::transforms::canonicalize;
use regionir::transforms::pass::{self, Passes, Pipeline};

const LIMIT: f64 = 30.0;
/// Less than this is mostly noise, so a ratio counts it as this much.
const FLOOR: Duration = Duration::from_micros(200);

/// A family of inputs.
struct Shape {
    name: &'static str,
    /// Writes the input of a size.
    write: fn(&mut String, usize),
    /// The smaller of the two sizes.
    size: usize,
    /// Pipelines for a module, each of which runs on its own copy of the input.
    passes: fn(&Passes) -> Vec<&'static str>,
}

/// Makes a [`Shape`] that is named as its function.
macro_rules! shape {
    ($write:ident, $size:expr, $passes:expr) => {
        crate::Shape { name: stringify!($write), write: $write, size: $size, passes: $passes }
    };
}

/// Adds a formatted line to a `String`.
macro_rules! emit {
    ($out:expr, $($format:tt)*) => {
        *$out += &(format!($($format)*) + "\n")
    };
}
use {emit, shape};

/// `count` items, with commas between them.
fn list(count: usize, item: impl Fn(usize) -> String) -> String {
    (0..count).map(item).collect::<Vec<_>>().join(", ")
}

/// `text`, `count` times, with commas between.
fn repeated(count: usize, text: &str) -> String {
    vec![text; count].join(", ")
}

impl Shape {
    fn text(&self, size: usize) -> String {
        let mut text = String::new();
        (self.write)(&mut text, size);
        text
    }
}

/// The processor time of `work`, which a busy machine changes less than the clock's.
fn time<T>(work: impl FnOnce() -> T) -> Duration {
    let start = ThreadTime::now();
    let _result = black_box(work());
    start.elapsed()
}

struct Input {
    text: String,
    ir: Ir,
    module: ModuleOp,
}

impl Input {
    fn new(ctx: &Context, text: String) -> Self {
        let mut ir = Ir::new(ctx);
        let module = ir.parse(&text).unwrap_or_else(|error| panic!("{error}"));
        Self { text, ir, module }
    }

    /// A pass may refuse an input that is not meant for it, which must be quick too.
    fn run(&self, passes: &Passes, work: &str) -> Duration {
        let mut ir = self.ir.clone();
        let module = self.module;
        match work {
            "parse" => time(|| ir.parse(&self.text)),
            "print" => time(|| module.write(&ir, Default::default(), &mut std::io::sink())),
            _ => {
                let pipeline = Pipeline::parse(&format!("builtin.module({work})"), passes).unwrap();
                time(|| pipeline.run(&mut ir, module))
            }
        }
    }

    fn canonicalizes_in_one_run(&self) -> bool {
        let mut ir = self.ir.clone();
        canonicalize::run(&mut ir, self.module);
        let once = self.module.display(&ir).to_string();
        canonicalize::run(&mut ir, self.module);
        self.module.display(&ir).to_string() == once
    }

    /// The best of three runs, or of fewer if they are slow.
    fn best(&self, passes: &Passes, work: &str) -> Duration {
        let first = self.run(passes, work);
        let more = if first < Duration::from_millis(200) { 2 } else { 0 };
        (0..more).map(|_| self.run(passes, work)).fold(first, Duration::min)
    }
}

fn main() -> ExitCode {
    let words: Vec<String> = std::env::args().skip(1).filter(|word| word != "--bench").collect();
    let mut shapes = standard::SHAPES.iter().chain(variables::SHAPES).chain(tensorflow::SHAPES);
    if let [flag, name, size] = &words[..]
        && flag == "--write"
    {
        let shape = shapes.find(|shape| shape.name == name).expect("there is no such shape");
        print!("{}", shape.text(size.parse().expect("the size is not a number")));
        return ExitCode::SUCCESS;
    }
    let ctx = Context::new(dialects::standard().with(regionir_tensorflow::dialects()));
    let passes = pass::builtin().with(dialects::passes()).with(regionir_tensorflow::passes());
    let mut status = ExitCode::SUCCESS;
    for shape in shapes {
        let mut inputs = None;
        for work in ["parse", "print"].into_iter().chain((shape.passes)(&passes)) {
            if !words.iter().all(|word| shape.name.contains(word) || work.contains(word)) {
                continue;
            }
            let make = || [1, 10].map(|times| Input::new(&ctx, shape.text(times * shape.size)));
            let inputs = inputs.get_or_insert_with(make);
            let [small, large] = inputs.each_ref().map(|input| input.best(&passes, work));
            let ratio = large.div_duration_f64(small.max(FLOOR));
            let problem = if ratio > LIMIT {
                "  too steep"
            } else if work == "canonicalize" && !inputs.iter().all(Input::canonicalizes_in_one_run)
            {
                "  no fixpoint"
            } else {
                ""
            };

            let [small, large] = [small, large].map(|time| time.as_secs_f64() * 1e3);
            println!("{:20} {work:50} {small:8.2} {large:8.2} {ratio:6.1}{problem}", shape.name);
            if !problem.is_empty() {
                status = ExitCode::FAILURE;
            }
        }
    }
    status
}
