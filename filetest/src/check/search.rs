//! Finding a sequence of texts and regexes, by POSIX's rule: the leftmost match wins, then the
//! longest, and then the one whose earlier pieces are longest.

use std::borrow::Cow;
use std::collections::HashMap;
use std::ops::Range;

use memchr::memmem;
use regionir_opt::regex::{Regex, Visited};

/// One piece of a pattern whose variables have been substituted.
pub(super) enum Piece<'a> {
    Text(Cow<'a, [u8]>),
    Regex(&'a Regex),
    /// The text that the earlier piece with this index matched.
    SameAs(usize),
}

/// Where the pieces matched: piece `i` lies between the positions `i` and `i + 1`.
pub(super) struct Match(Vec<usize>);

impl Match {
    pub(super) fn range(&self) -> Range<usize> {
        self.0[0]..self.0[self.0.len() - 1]
    }

    pub(super) fn piece(&self, index: usize) -> Range<usize> {
        self.0[index]..self.0[index + 1]
    }
}

/// The first match of `pieces` in `text`.
pub(super) fn find(pieces: &[Piece<'_>], text: &[u8], ignores_case: bool) -> Option<Match> {
    let repeated = pieces.iter().enumerate().filter_map(|(user, piece)| match *piece {
        Piece::SameAs(original) => Some(original..user),
        _ => None,
    });
    let mut search = Search {
        pieces,
        text,
        ignores_case,
        repeated: repeated.collect(),
        visited: HashMap::new(),
    };
    let first_text = match pieces.first() {
        Some(Piece::Text(first)) if !ignores_case => &first[..],
        _ => &[],
    };
    let finder = memmem::Finder::new(first_text);
    let mut start = 0;
    loop {
        start += finder.find(text.get(start..)?)?;
        if let Some(found) = search.longest_from(start) {
            return Some(found);
        }
        start += 1;
    }
}

struct Search<'a> {
    pieces: &'a [Piece<'a>],
    text: &'a [u8],
    ignores_case: bool,
    /// For each [`Piece::SameAs`], the indices from its original up to itself.
    repeated: Vec<Range<usize>>,
    /// What was tried, by the index of the piece and the positions that later pieces depend on.
    /// Trying it again could only find the same ends, with a lower priority.
    visited: HashMap<(usize, Vec<usize>), Visited>,
}

impl Search<'_> {
    fn longest_from(&mut self, start: usize) -> Option<Match> {
        let mut best: Option<Match> = None;
        let mut bounds = Vec::new();
        // Each entry is the index of a piece, and the position to try it at.
        let mut pending = vec![(0, start)];
        while let Some((index, position)) = pending.pop() {
            bounds.truncate(index);
            bounds.push(position);
            if index < self.pieces.len() {
                pending.extend(self.ends(index, &bounds).into_iter().map(|end| (index + 1, end)));
            } else if best.as_ref().is_none_or(|best| position > best.range().end) {
                best = Some(Match(bounds.clone()));
            }
        }
        best
    }

    /// Where the piece `index` can end, in ascending order. `bounds` ends with its start.
    fn ends(&mut self, index: usize, bounds: &[usize]) -> Vec<usize> {
        let start = bounds[index];
        let expected = match &self.pieces[index] {
            Piece::Text(text) => &text[..],
            &Piece::SameAs(original) => &self.text[bounds[original]..bounds[original + 1]],
            Piece::Regex(regex) => {
                let open = self.repeated.iter().filter(|span| span.contains(&index));
                let needed = open.flat_map(|span| bounds[span.start..].iter().take(2)).copied();
                let visited = self.visited.entry((index, needed.collect())).or_default();
                return regex.new_ends(self.text, start, visited);
            }
        };
        let end = start + expected.len();
        // As in FileCheck, a variable of the same directive must repeat exactly.
        let ignores_case = self.ignores_case && matches!(self.pieces[index], Piece::Text(_));
        let is_match = self.text.get(start..end).is_some_and(|actual| {
            actual == expected || (ignores_case && actual.eq_ignore_ascii_case(expected))
        });
        if is_match { vec![end] } else { Vec::new() }
    }
}
