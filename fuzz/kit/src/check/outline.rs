//! The part of a message that stays the same while its program is reduced.

/// The first line of `message`, without its numbers, the names of symbols and values, and what is in
/// quotes or brackets. The name of the op that a diagnostic is about stays.
pub(super) fn outline(message: &str) -> String {
    let mut rest = message.lines().next().unwrap_or_default();
    let mut outline = String::new();
    if let Some((op_name, problem)) = rest.split_once("' op ") {
        outline.push_str(op_name.rsplit('\'').next().unwrap_or_default());
        outline.push(' ');
        rest = problem;
    }

    let is_name = |character: char| character.is_alphanumeric() || "_.$".contains(character);
    let mut depth = 0usize;
    while let Some(character) = rest.chars().next() {
        rest = &rest[character.len_utf8()..];
        // After a letter, `'` is an apostrophe.
        let starts_word = !outline.ends_with(char::is_alphabetic);
        match character {
            '(' | '[' | '{' => depth += 1,
            ')' | ']' | '}' => depth = depth.saturating_sub(1),
            _ if depth > 0 => {}
            '\'' | '"' if starts_word => {
                rest = rest.split_once(character).map_or("", |(_, after)| after);
            }
            '@' | '%' | '^' | '0'..='9' => rest = rest.trim_start_matches(is_name),
            _ => outline.push(character),
        }
    }
    // "1 operand" and "2 operands" are the same complaint.
    let words =
        outline.split(|character: char| !is_name(character)).filter(|word| !word.is_empty());
    words.map(|word| word.trim_end_matches(['.', 's'])).collect::<Vec<_>>().join(" ")
}

#[cfg(test)]
mod tests {
    use super::outline;

    #[test]
    fn only_the_complaint_and_its_op_count() {
        let original = outline("'t.a' op can't pass 2 values of (i8, f32) to @f as 'i1'\nnote");
        assert_eq!(original, outline("'t.a' op can't pass 1 value of () to @main.g as 'index'"));
        assert_ne!(original, outline("'t.b' op can't pass 2 values of (i8, f32) to @f as 'i1'"));
        assert_ne!(original, outline("'t.a' op can't take 2 values of (i8, f32) to @f as 'i1'"));
    }
}
