//! The passes on variables and stacks.
//!
//! In these texts `!R` is a handle of a `!T`, `!S` a handle of anything and `!B` a flag. A line
//! `%x = read %h` is short for the op in generic form, and so are the others in `SHORT_FORMS`.

mod hazards;
mod lifting;
mod localize;
mod stacks;

use expect_test::Expect;

use crate::support;

const TYPES: [(&str, &str); 3] = [
    ("!R", "tensor<!tf_type.resource<!T>>"),
    ("!S", "tensor<!tf_type.resource>"),
    ("!B", "tensor<i1>"),
];

/// Each word, with what comes before and after the rest of its line.
const SHORT_FORMS: [(&str, &str, &str); 10] = [
    ("var", r#""tf.VarHandleOp"() <{container = "", shared_name = "#, "}> : () -> !R"),
    ("read", r#""tf.ReadVariableOp"("#, ") : (!R) -> !T"),
    ("assign", r#""tf.AssignVariableOp"("#, ") : (!R, !T) -> ()"),
    ("add_to", r#""tf.AssignAddVariableOp"("#, ") : (!R, !T) -> ()"),
    ("add", r#""tf.AddV2"("#, ") : (!T, !T) -> !T"),
    ("const", r#""tf.Const"() <{value = dense<"#, "> : !T}> : () -> !T"),
    ("stack", r#""tf.StackV2"("#, ") {elem_type = i32} : (!T) -> !S"),
    ("push", r#""tf.StackPushV2"("#, ") : (!S, !T) -> !T"),
    ("pop", r#""tf.StackPopV2"("#, ") : (!S) -> !T"),
    ("close", r#""tf.StackCloseV2"("#, ") : (!S) -> ()"),
];

/// Rewrites each line, given what follows its indent and its results.
fn map_ops(text: &str, rewrite: impl Fn(&str) -> Option<String>) -> String {
    let line = |line: &str| {
        let op = line.trim_start();
        let op = match op.split_once(" = ") {
            Some((results, rest)) if results.starts_with('%') => rest,
            _ => op,
        };
        let start = &line[..line.len() - op.len()];
        format!("{start}{}\n", rewrite(op).as_deref().unwrap_or(op))
    };
    text.lines().map(line).collect()
}

fn expand(text: &str) -> String {
    let text = map_ops(text, |op| {
        let (word, rest) = op.split_once(' ')?;
        let (_, before, after) = SHORT_FORMS.iter().find(|&&(short, ..)| short == word)?;
        Some(format!("{before}{rest}{after}"))
    });
    TYPES.iter().fold(text, |text, (short, long)| text.replace(short, long))
}

fn shorten(text: &str) -> String {
    let text = TYPES.iter().fold(text.to_owned(), |text, (short, long)| text.replace(long, short));
    map_ops(&text, |op| {
        SHORT_FORMS.iter().find_map(|(word, before, after)| {
            Some(format!("{word} {}", op.strip_prefix(before)?.strip_suffix(after)?))
        })
    })
}

#[track_caller]
fn run(passes: &str, input: &str) -> String {
    shorten(&support::run(passes, &expand(input)).unwrap())
}

#[track_caller]
fn check(passes: &str, input: &str, expected: Expect) {
    expected.assert_eq(&run(passes, input));
}

#[track_caller]
fn check_unchanged(passes: &str, input: &str) {
    assert_eq!(run(passes, input), run("", input));
}

#[track_caller]
fn check_refused(passes: &str, input: &str, problem: &str) {
    let error = support::run(passes, &expand(input)).unwrap_err();
    assert!(error.message().contains(problem) && error.position().is_some(), "{error}");
}

/// A call of `callee` with these arguments, of this type.
fn call(callee: &str, arguments: &str, ty: &str) -> String {
    let attrs = r#"config = "", config_proto = "", executor_type = """#;
    format!(r#""tf.StatefulPartitionedCall"({arguments}) {{f = {callee}, {attrs}}} : {ty}"#)
}

const CLUSTERS: &str = "tf-resource-op-lifting";
const MAIN: &str = "tf-resource-op-lifting-for-main-function";
const STACKS: &str = "tf-stack-ops-decomposition";
const LOCALIZE: &str = "tf-localize-var-handles";

#[test]
fn an_empty_module_is_unchanged() {
    for pass in [CLUSTERS, MAIN, STACKS, LOCALIZE] {
        check_unchanged(pass, "module {}");
    }
}

#[test]
fn a_long_chain_of_calls_takes_no_stack() {
    const DEPTH: usize = 1500;
    let chain = |ty: &str, first: &str, last: &str| {
        let next = |at: usize| call(&format!("@f{at}"), "%h, %x", &format!("({ty}, !T) -> ()"));
        let function = |at, body: &str| {
            format!("func.func private @f{at}(%h: {ty}, %x: !T) {{\n{body}\nreturn }}\n")
        };
        let links: String = (0..DEPTH).map(|at| function(at, &next(at + 1))).collect();
        let main = format!("func.func @main(%x: !T) {{\n{first}\n{}\nreturn }}\n", next(0));
        main + &links + &function(DEPTH, last)
    };
    let variable = chain("!R", r#"%h = var "v""#, "assign %h, %x");
    assert_eq!(run(MAIN, &variable).matches("func private").count(), 2 * (DEPTH + 1));
    assert_eq!(run(LOCALIZE, &variable).matches("= var ").count(), 2);
    let stack = chain("!S", "%n = const 4\n%h = stack %n", "%y = push %h, %x");
    assert!(!run(STACKS, &stack).contains("push"));
}
