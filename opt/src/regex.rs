//! POSIX extended regular expressions, which are those of `expected-error-re` and of FileCheck.
//!
//! Rust's `regex` differs in both syntax and meaning: here `\d` is the letter `d`, a backslash in
//! brackets is literal, and the longest alternative wins.

use std::collections::HashSet;

use regionir::{Diagnostic, Result};

/// The largest count in `{m,n}`, as in POSIX.
const MAX_REPEAT: usize = 255;
/// Parsing and compiling recurse on parentheses.
const MAX_DEPTH: usize = 64;
/// Nested counts multiply the size of the automaton.
const MAX_STATES: usize = 100_000;

/// The index of [`State::Accept`].
const ACCEPT: usize = 0;

/// A compiled regex, which matches bytes. `^` and `$` match at each line, and neither `.` nor
/// `[^...]` matches a line break.
///
/// ```
/// use regionir_opt::regex::Regex;
///
/// assert!(Regex::new("^i(8|16)$")?.is_match(b"f32\ni16"));
/// # Ok::<(), regionir::Diagnostic>(())
/// ```
#[derive(Clone, Debug)]
pub struct Regex {
    states: Vec<State>,
    start: usize,
}

/// The pairs of a state and a position that searches in one text have reached.
#[derive(Debug, Default)]
pub struct Visited(HashSet<(usize, usize)>);

#[derive(Clone, Debug)]
enum State {
    Accept,
    Step { test: Test, next: usize },
    Fork(usize, usize),
}

#[derive(Clone, Copy, Debug)]
enum Test {
    Byte(ByteSet),
    LineStart,
    LineEnd,
}

#[derive(Clone, Copy, Debug, Default)]
struct ByteSet([u64; 4]);

impl ByteSet {
    fn from_fn(contains: impl Fn(u8) -> bool) -> Self {
        let mut set = Self::default();
        (0..=u8::MAX).filter(|&byte| contains(byte)).for_each(|byte| set.insert(byte));
        set
    }

    fn insert(&mut self, byte: u8) {
        self.0[usize::from(byte / 64)] |= 1 << (byte % 64);
    }

    fn contains(&self, byte: u8) -> bool {
        self.0[usize::from(byte / 64)] & (1 << (byte % 64)) != 0
    }
}

enum Node {
    Test(Test),
    Sequence(Vec<Node>),
    Either(Vec<Node>),
    Repeat { node: Box<Node>, min: usize, max: Option<usize> },
}

impl Regex {
    /// Compiles `text`. Back-references and collating elements are refused.
    pub fn new(text: &str) -> Result<Self> {
        Self::parse(text, false)
    }

    /// Like [`new`](Self::new), but an ASCII letter matches in either case.
    pub fn ignoring_case(text: &str) -> Result<Self> {
        Self::parse(text, true)
    }

    /// The text of a regex that matches `literal`.
    pub fn escape(literal: &str) -> String {
        let mut escaped = String::new();
        for character in literal.chars() {
            if r"\^$.[]|()*+?{}".contains(character) {
                escaped.push('\\');
            }
            escaped.push(character);
        }
        escaped
    }

    /// Whether it matches anywhere in `text`. This takes time linear in `text`.
    pub fn is_match(&self, text: &[u8]) -> bool {
        let mut visited = Visited::default();
        (0..=text.len()).any(|start| !self.new_ends(text, start, &mut visited).is_empty())
    }

    fn parse(text: &str, ignores_case: bool) -> Result<Self> {
        let invalid = |reason| Diagnostic::new(format_args!("invalid regex '{text}': {reason}"));
        let mut parser = Parser { rest: text.as_bytes(), ignores_case };
        let node = parser.alternatives(0).map_err(invalid)?;
        if !parser.rest.is_empty() {
            return Err(invalid("a ')' has no '('"));
        }
        let mut regex = Self { states: vec![State::Accept], start: ACCEPT };
        regex.start = regex.compile(&node, ACCEPT).map_err(invalid)?;
        Ok(regex)
    }

    /// Adds states that match `node` and continue at `next`. Returns the first.
    fn compile(&mut self, node: &Node, next: usize) -> Result<usize, &'static str> {
        match node {
            &Node::Test(test) => self.add(State::Step { test, next }),
            Node::Sequence(nodes) => {
                nodes.iter().rev().try_fold(next, |next, node| self.compile(node, next))
            }
            Node::Either(nodes) => {
                let mut start = self.compile(&nodes[0], next)?;
                for node in &nodes[1..] {
                    let other = self.compile(node, next)?;
                    start = self.add(State::Fork(start, other))?;
                }
                Ok(start)
            }
            Node::Repeat { node, min, max } => {
                // A state of its own makes even an empty repetition count towards the limit.
                let mut start = self.add(State::Fork(next, next))?;
                if let Some(max) = max {
                    for _ in *min..*max {
                        let body = self.compile(node, start)?;
                        start = self.add(State::Fork(body, next))?;
                    }
                } else {
                    self.states[start] = State::Fork(self.compile(node, start)?, next);
                }
                (0..*min).try_fold(start, |next, _| self.compile(node, next))
            }
        }
    }

    fn add(&mut self, state: State) -> Result<usize, &'static str> {
        if self.states.len() == MAX_STATES {
            return Err("it is too large");
        }
        self.states.push(state);
        Ok(self.states.len() - 1)
    }

    /// The ends of the matches that begin at `start`, in ascending order. It leaves out those that
    /// an earlier call with `visited` returned, so all calls together take time linear in `text`.
    pub fn new_ends(&self, text: &[u8], start: usize, visited: &mut Visited) -> Vec<usize> {
        let mut ends = Vec::new();
        let mut pending = vec![(self.start, start)];
        while let Some((state, position)) = pending.pop() {
            if !visited.0.insert((state, position)) {
                continue;
            }
            match self.states[state] {
                State::Accept => ends.push(position),
                State::Fork(first, second) => {
                    pending.extend([(first, position), (second, position)]);
                }
                State::Step { test, next } => {
                    pending.extend(test.end(text, position).map(|end| (next, end)));
                }
            }
        }
        ends.sort_unstable();
        ends
    }
}

impl Test {
    /// The position after this test, if it holds at `position`.
    fn end(self, text: &[u8], position: usize) -> Option<usize> {
        match self {
            Self::Byte(set) => set.contains(*text.get(position)?).then_some(position + 1),
            Self::LineStart => (position == 0 || text[position - 1] == b'\n').then_some(position),
            Self::LineEnd => {
                text.get(position).is_none_or(|&byte| byte == b'\n').then_some(position)
            }
        }
    }
}

struct Parser<'a> {
    rest: &'a [u8],
    ignores_case: bool,
}

impl Parser<'_> {
    fn eat(&mut self, expected: &str) -> bool {
        let Some(rest) = self.rest.strip_prefix(expected.as_bytes()) else { return false };
        self.rest = rest;
        true
    }

    fn next_byte(&mut self) -> Result<u8, &'static str> {
        self.rest.split_off_first().copied().ok_or("it ends too early")
    }

    fn alternatives(&mut self, depth: usize) -> Result<Node, &'static str> {
        if depth > MAX_DEPTH {
            return Err("it nests too deeply");
        }
        let mut alternatives = Vec::new();
        loop {
            let mut sequence = Vec::new();
            while !matches!(self.rest, [] | [b'|' | b')', ..]) {
                let atom = self.atom(depth)?;
                sequence.push(self.repetition(atom)?);
            }
            if sequence.is_empty() {
                return Err("an alternative is empty");
            }
            alternatives.push(Node::Sequence(sequence));
            if !self.eat("|") {
                return Ok(Node::Either(alternatives));
            }
        }
    }

    fn is_at_repetition(&self) -> bool {
        matches!(self.rest, [b'*' | b'+' | b'?', ..] | [b'{', b'0'..=b'9', ..])
    }

    fn atom(&mut self, depth: usize) -> Result<Node, &'static str> {
        if self.is_at_repetition() {
            return Err("a repetition has nothing to repeat");
        }
        let test = match self.next_byte()? {
            b'(' if self.eat(")") => return Ok(Node::Sequence(Vec::new())),
            b'(' => {
                let inner = self.alternatives(depth + 1)?;
                return if self.eat(")") { Ok(inner) } else { Err("a '(' has no ')'") };
            }
            b'^' if self.is_at_repetition() => return Err("a '^' must not be repeated"),
            b'^' => Test::LineStart,
            b'$' => Test::LineEnd,
            b'.' => Test::Byte(ByteSet::from_fn(|byte| byte != b'\n')),
            b'[' => Test::Byte(self.bracket()?),
            b'\\' => match self.next_byte()? {
                b'1'..=b'9' => return Err("back-references are not supported; use a variable"),
                byte => self.literal(byte),
            },
            byte => self.literal(byte),
        };
        Ok(Node::Test(test))
    }

    fn literal(&self, byte: u8) -> Test {
        let mut set = ByteSet::default();
        set.insert(byte);
        Test::Byte(self.with_other_case(set))
    }

    fn with_other_case(&self, set: ByteSet) -> ByteSet {
        if !self.ignores_case {
            return set;
        }
        ByteSet::from_fn(|byte| {
            set.contains(byte.to_ascii_lowercase()) || set.contains(byte.to_ascii_uppercase())
        })
    }

    /// `node`, with the repetition that follows it, if there is one.
    fn repetition(&mut self, node: Node) -> Result<Node, &'static str> {
        if !self.is_at_repetition() {
            return Ok(node);
        }
        let (min, max) = match self.next_byte()? {
            b'*' => (0, None),
            b'+' => (1, None),
            b'?' => (0, Some(1)),
            _ => self.bounds()?,
        };
        Ok(Node::Repeat { node: Box::new(node), min, max })
    }

    /// What follows the `{` of `{m}`, `{m,}` or `{m,n}`.
    fn bounds(&mut self) -> Result<(usize, Option<usize>), &'static str> {
        let min = self.count()?;
        let mut max = Some(min);
        if self.eat(",") {
            max = if self.rest.starts_with(b"}") { None } else { Some(self.count()?) };
        }
        if !self.eat("}") {
            return Err("a '{' has no '}'; put a count at the end of a regex in parentheses");
        }
        if max.is_some_and(|max| max < min) { Err("a count is invalid") } else { Ok((min, max)) }
    }

    fn count(&mut self) -> Result<usize, &'static str> {
        let len = self.rest.iter().take_while(|byte| byte.is_ascii_digit()).count();
        let (digits, rest) = self.rest.split_at(len);
        self.rest = rest;
        let count = String::from_utf8_lossy(digits).parse().ok();
        count.filter(|&count| count <= MAX_REPEAT).ok_or("a count is invalid")
    }

    /// What follows a `[`.
    fn bracket(&mut self) -> Result<ByteSet, &'static str> {
        let is_negated = self.eat("^");
        let mut set = ByteSet::default();
        loop {
            if self.eat("[:") {
                let contains = self.class()?;
                set = ByteSet::from_fn(|byte| set.contains(byte) || contains(&byte));
            } else if self.eat("[.") || self.eat("[=") {
                return Err("collating elements are not supported");
            } else {
                let first = self.next_byte()?;
                let is_range = !self.rest.starts_with(b"-]") && self.eat("-");
                let last = if is_range { self.next_byte()? } else { first };
                if last < first {
                    return Err("a range is reversed");
                }
                (first..=last).for_each(|byte| set.insert(byte));
            }
            // The test comes last, because a `]` in first place is a member.
            if self.eat("]") {
                break;
            }
        }
        let set = self.with_other_case(set);
        if is_negated {
            return Ok(ByteSet::from_fn(|byte| byte != b'\n' && !set.contains(byte)));
        }
        Ok(set)
    }

    /// What follows a `[:`.
    fn class(&mut self) -> Result<Membership, &'static str> {
        let classes: [(&str, Membership); 12] = [
            ("alnum:]", u8::is_ascii_alphanumeric),
            ("alpha:]", u8::is_ascii_alphabetic),
            ("blank:]", |byte| b" \t".contains(byte)),
            ("cntrl:]", u8::is_ascii_control),
            ("digit:]", u8::is_ascii_digit),
            ("graph:]", u8::is_ascii_graphic),
            ("lower:]", u8::is_ascii_lowercase),
            ("print:]", |byte| (b' '..=b'~').contains(byte)),
            ("punct:]", u8::is_ascii_punctuation),
            ("space:]", |byte| b" \t\n\r\x0B\x0C".contains(byte)),
            ("upper:]", u8::is_ascii_uppercase),
            ("xdigit:]", u8::is_ascii_hexdigit),
        ];
        let class = classes.into_iter().find(|(name, _)| self.eat(name));
        class.map(|(_, contains)| contains).ok_or("a character class is unknown")
    }
}

/// Whether a byte is in a character class.
type Membership = fn(&u8) -> bool;
