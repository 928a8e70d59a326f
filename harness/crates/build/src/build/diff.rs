//! The lines in which two versions of a bundle differ.

use std::collections::HashMap;
use std::ops::Range;

/// Old lines, and the new ones in their place, counted from 0.
#[derive(Debug, PartialEq)]
pub struct Edit {
    pub old: Range<usize>,
    pub new: Range<usize>,
}

/// A patience diff: lines that occur once on each side are matched, and the gaps are trimmed.
pub fn edits(old: &[&str], new: &[&str]) -> Vec<Edit> {
    let (mut edits, mut next) = (Vec::new(), (0, 0));
    for (old_end, new_end) in anchors(old, new).into_iter().chain([(old.len(), new.len())]) {
        let (was, is) = (&old[next.0..old_end], &new[next.1..new_end]);
        let head = was.iter().zip(is).take_while(|(a, b)| a == b).count();
        let tail = was[head..]
            .iter()
            .rev()
            .zip(is[head..].iter().rev())
            .take_while(|(a, b)| a == b)
            .count();
        if was != is {
            edits.push(Edit {
                old: next.0 + head..old_end - tail,
                new: next.1 + head..new_end - tail,
            });
        }
        next = (old_end + 1, new_end + 1);
    }
    edits
}

/// The longest chain of unique lines that are in the same order on both sides.
fn anchors(old: &[&str], new: &[&str]) -> Vec<(usize, usize)> {
    let mut places: HashMap<&str, [Vec<usize>; 2]> = HashMap::new();
    for (side, lines) in [old, new].into_iter().enumerate() {
        for (at, line) in lines.iter().enumerate() {
            places.entry(line).or_default()[side].push(at);
        }
    }
    let unique = places.values().filter(|sides| sides.iter().all(|side| side.len() == 1));
    let mut pairs: Vec<(usize, usize)> = unique.map(|[old, new]| (old[0], new[0])).collect();
    pairs.sort_unstable();
    // `ends[n]` is the pair that ends the best chain of n + 1.
    let (mut ends, mut previous) = (Vec::<usize>::new(), Vec::new());
    for (at, pair) in pairs.iter().enumerate() {
        let length = ends.partition_point(|&end| pairs[end].1 < pair.1);
        previous.push(ends[..length].last().copied());
        match ends.get_mut(length) {
            Some(end) => *end = at,
            None => ends.push(at),
        }
    }
    let chain = std::iter::successors(ends.last().copied(), |&at| previous[at]);
    let mut chain: Vec<(usize, usize)> = chain.map(|at| pairs[at]).collect();
    chain.reverse();
    chain
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn changes_insertions_and_deletions_are_told_apart() {
        let [old, new] =
            ["a } b } c d e", "a } B } c new d"].map(|text| text.split(' ').collect::<Vec<_>>());
        let expected =
            [(2..3, 2..3), (5..5, 5..6), (6..7, 7..7)].map(|(old, new)| Edit { old, new });
        assert_eq!(edits(&old, &new), expected);
    }
}
