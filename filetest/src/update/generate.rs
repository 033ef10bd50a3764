//! Turning output into directives.

use std::collections::{HashMap, HashSet};

use regionir_opt::regex::Regex;

/// How much the printer indents a region.
const INDENT: usize = 2;

/// The directives for a run of output lines, such as a function.
pub(super) struct Chunk<'a> {
    /// The symbol that its first line defines, with the `@`.
    pub(super) symbol: Option<&'a str>,
    /// Each directive's suffix, such as `-NEXT`, and its pattern.
    pub(super) directives: Vec<(&'static str, String)>,
}

/// The directives that match `lines`. They leave out a plain `module` around everything, and
/// match any path in place of `test_path`.
pub(super) fn chunks<'a>(lines: &[&'a str], test_path: &str) -> Vec<Chunk<'a>> {
    let mut chunks: Vec<Chunk<'a>> = Vec::new();
    let mut values = Values::default();
    // The indentation of the ops in the innermost open module.
    let mut margin = 0;
    let mut follows_match = false;
    for &line in lines {
        let indent = line.len() - line.trim_start_matches(' ').len();
        let text = &line[indent.min(margin)..];
        let opens_module = text.starts_with("module ") && text.ends_with('{');
        let closes_module = indent < margin && text.starts_with('}');
        if opens_module {
            margin += INDENT;
        } else if closes_module {
            margin -= INDENT;
        }
        if line == "module {" || (closes_module && line == "}") || line.trim().is_empty() {
            follows_match = false;
            continue;
        }

        if let Some((symbol, label_len)) =
            defined_symbol(text).filter(|_| !text.contains(test_path))
        {
            values = Values::default();
            let (label, rest) = if opens_module { (text, "") } else { text.split_at(label_len) };
            let mut directives = vec![("-LABEL", values.pattern(label, test_path))];
            if !rest.trim().is_empty() {
                directives.push(("-SAME", format!("    {}", values.pattern(rest, test_path))));
            }
            chunks.push(Chunk { symbol: Some(symbol), directives });
        } else {
            let directive =
                (if follows_match { "-NEXT" } else { "" }, values.pattern(text, test_path));
            match chunks.last_mut() {
                Some(chunk) if !opens_module => chunk.directives.push(directive),
                _ => chunks.push(Chunk { symbol: None, directives: vec![directive] }),
            }
        }
        follows_match = true;
    }
    chunks
}

/// If `line` starts with words and a symbol, as `func.func private @f(` does: the symbol, and the
/// length of the text that can be a label.
pub(super) fn defined_symbol(line: &str) -> Option<(&str, usize)> {
    let start = line.find('@')?;
    let is_plain = line.starts_with(|first: char| first.is_ascii_alphabetic())
        && !line[..start].contains(['%', '"', '=', ':']);
    let end = start + 1 + name_len(&line[start + 1..]);
    let label_len = if line[end..].starts_with('(') { end + 1 } else { end };
    (is_plain && end > start + 1).then(|| (&line[start..end], label_len))
}

fn name_len(text: &str) -> usize {
    text.bytes().take_while(|byte| byte.is_ascii_alphanumeric() || b"_$.-".contains(byte)).count()
}

/// The variables that stand for the values of one chunk.
#[derive(Default)]
struct Values {
    variable_of: HashMap<String, String>,
    taken: HashSet<String>,
}

impl Values {
    /// A pattern for `line`, in which the names of values are variables.
    fn pattern(&mut self, line: &str, test_path: &str) -> String {
        let results_end = if line.trim_start().starts_with('%') { line.find(" = ") } else { None };
        let mut pattern = String::new();
        let mut is_in_string = false;
        let mut rest = line.trim_end();
        while let Some(first) = rest.chars().next() {
            let after = &rest[first.len_utf8()..];
            let brackets = &rest[..rest.len() - rest.trim_start_matches(['[', '{']).len()];
            if let Some(after_path) = rest.strip_prefix(test_path) {
                // New directives move the lines of the test, so a line number is left open too.
                pattern += "{{.*}}";
                rest = after_path
                    .trim_start_matches(':')
                    .trim_start_matches(|digit: char| digit.is_ascii_digit());
            } else if brackets.contains("[[") || brackets.contains("{{") {
                pattern += &["{{", &Regex::escape(brackets), "}}"].concat();
                rest = &rest[brackets.len()..];
            } else if first == '%' && !is_in_string && name_len(after) > 0 {
                let (name, after_name) = after.split_at(name_len(after));
                let is_result =
                    results_end.is_some_and(|end| line.trim_end().len() - rest.len() < end);
                // Sibling regions use the same names again.
                let is_definition =
                    is_result || after_name.starts_with(": ") || after_name.starts_with(" = ");
                pattern += &self.block(name, is_definition);
                rest = after_name;
            } else {
                is_in_string ^= first == '"';
                pattern.push(first);
                rest = after;
            }
        }
        pattern
    }

    /// The pattern for the value `%name`.
    fn block(&mut self, name: &str, is_definition: bool) -> String {
        let variable = match self.variable_of.get(name) {
            Some(variable) if !is_definition => return format!("%[[{variable}]]"),
            Some(variable) => variable.clone(),
            None => self.new_variable(name),
        };
        format!("%[[{variable}:[^ ]+]]")
    }

    fn new_variable(&mut self, name: &str) -> String {
        let mut variable = name.to_ascii_uppercase().replace(['$', '.', '-'], "_");
        if variable.starts_with(|first: char| first.is_ascii_digit()) {
            variable.insert(0, 'V');
        }
        while !self.taken.insert(variable.clone()) {
            variable.push('_');
        }
        self.variable_of.insert(name.to_owned(), variable.clone());
        variable
    }
}
