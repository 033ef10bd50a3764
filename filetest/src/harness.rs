//! The command line that `cargo test` gives to every test program.
//!
//! libtest-mimic parses it, but takes only one filter and knows `--no-capture` only by its older
//! name. A test program that refuses an argument fails `cargo test` for its whole workspace.

use libtest_mimic::{Arguments, Trial};

/// The flags whose value may be the next argument.
const FLAGS_WITH_VALUES: [&str; 6] =
    ["--color", "--format", "--logfile", "--skip", "--test-threads", "-Z"];

/// The options for libtest-mimic, and those of `trials` to give it. `args` starts with the name of
/// the program.
pub(crate) fn select(
    mut args: impl Iterator<Item = String>,
    mut trials: Vec<Trial>,
) -> (Arguments, Vec<Trial>) {
    let mut flags = Vec::from_iter(args.next());
    let mut filters = Vec::new();
    while let Some(arg) = args.next() {
        match &*arg {
            "--" => filters.extend(&mut args),
            // Output is never captured.
            "--no-capture" | "--nocapture" => {}
            flag if FLAGS_WITH_VALUES.contains(&flag) => {
                flags.push(arg);
                flags.extend(args.next());
            }
            flag if flag.starts_with('-') => flags.push(arg),
            _ => filters.push(arg),
        }
    }

    let mut options = Arguments::from_iter(flags);
    if filters.len() > 1 {
        let matches = |name: &str, filter: &String| {
            if options.exact { name == filter } else { name.contains(filter) }
        };
        trials.retain(|trial| filters.iter().any(|filter| matches(trial.name(), filter)));
    } else {
        options.filter = filters.pop();
    }
    (options, trials)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn selected(args: &str) -> String {
        let trials = ["a.mlir", "b.mlir", "c/b.mlir", "1"].map(|name| Trial::test(name, || Ok(())));
        let args = ["files"].into_iter().chain(args.split_whitespace()).map(str::to_owned);
        let (options, trials) = select(args, trials.into());
        let run = trials.iter().filter(|trial| !options.is_filtered_out(trial));
        run.map(Trial::name).collect::<Vec<_>>().join(" ")
    }

    #[test]
    fn the_arguments_select_as_in_libtest() {
        assert_eq!(selected("--no-capture"), "a.mlir b.mlir c/b.mlir 1");
        assert_eq!(selected("b."), "b.mlir c/b.mlir");
        assert_eq!(selected("a. --test-threads 1 c/"), "a.mlir c/b.mlir");
        assert_eq!(selected("a. b. --skip c/"), "a.mlir b.mlir");
        assert_eq!(selected("--exact b.mlir a"), "b.mlir");
        assert_eq!(selected("-- --exact a."), "a.mlir");
    }
}
