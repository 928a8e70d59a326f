//! The fewest cases that reach all that a larger number of them reach.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

/// Set cover is NP-hard, so the search for a better answer than the greedy one is bounded.
const MOST_STEPS: usize = 50_000_000;

/// The positions, in order, of a smallest number of sets whose union is that of them all.
///
/// Sets of less `cost` are tried first. Past the bound it gives the best that it has seen, from which
/// no set can be dropped. Where the union is empty, it gives the cheapest set.
pub fn smallest_cover<T: Ord>(sets: &[BTreeSet<T>], costs: &[u32]) -> Vec<usize> {
    let mut holders: BTreeMap<&T, Vec<usize>> = BTreeMap::new();
    for (position, set) in sets.iter().enumerate() {
        set.iter().for_each(|member| holders.entry(member).or_default().push(position));
    }
    // Members that the same sets hold are one need.
    let mut needs: Vec<Vec<usize>> =
        BTreeSet::from_iter(holders.into_values()).into_iter().collect();
    needs.sort_by_key(Vec::len);
    if needs.is_empty() {
        return (0..sets.len()).min_by_key(|&set| costs[set]).into_iter().collect();
    }
    let open: Vec<&[usize]> = needs.iter().map(Vec::as_slice).collect();
    let mut solver = Solver { costs, best: Vec::new(), steps_left: MOST_STEPS };
    solver.best = solver.greedy(open.clone());
    solver.improve(&open, &mut Vec::new());
    let mut best = solver.best;
    for set in best.clone() {
        let is_met = |need: &&[usize]| best.iter().any(|&other| other != set && meets(need, other));
        if open.iter().all(is_met) {
            best.retain(|&other| other != set);
        }
    }
    best.sort_unstable();
    best
}

/// A *need* is a sorted list of sets, of which one must be chosen.
struct Solver<'a> {
    costs: &'a [u32],
    best: Vec<usize>,
    steps_left: usize,
}

fn meets(need: &[usize], set: usize) -> bool {
    need.binary_search(&set).is_ok()
}

impl Solver<'_> {
    /// The ways to meet the first need, which has the fewest, with the most promising first.
    fn choices(&self, open: &[&[usize]]) -> Vec<usize> {
        let mut choices = open.first().map(|need| need.to_vec()).unwrap_or_default();
        let gain = |set| open.iter().filter(|need| meets(need, set)).count();
        choices.sort_by_cached_key(|&set| (Reverse(gain(set)), self.costs[set]));
        choices
    }

    fn greedy(&self, mut open: Vec<&[usize]>) -> Vec<usize> {
        let mut chosen = Vec::new();
        while let Some(&set) = self.choices(&open).first() {
            open.retain(|need| !meets(need, set));
            chosen.push(set);
        }
        chosen
    }

    fn improve(&mut self, open: &[&[usize]], chosen: &mut Vec<usize>) {
        if open.is_empty() && chosen.len() < self.best.len() {
            self.best.clone_from(chosen);
        }
        let fewest = chosen.len() + self.lower_bound(open);
        self.steps_left = self.steps_left.saturating_sub(open.iter().map(|need| need.len()).sum());
        if fewest >= self.best.len() {
            return;
        }
        for set in self.choices(open) {
            if fewest >= self.best.len() || self.steps_left == 0 {
                return;
            }
            let rest: Vec<&[usize]> =
                open.iter().copied().filter(|need| !meets(need, set)).collect();
            chosen.push(set);
            self.improve(&rest, chosen);
            chosen.pop();
        }
    }

    /// Needs that share no set take one each.
    fn lower_bound(&self, open: &[&[usize]]) -> usize {
        let (mut is_taken, mut count) = (vec![false; self.costs.len()], 0);
        for need in open {
            if need.iter().all(|&set| !is_taken[set]) {
                need.iter().for_each(|&set| is_taken[set] = true);
                count += 1;
            }
        }
        count
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_subset_that_covers_is_smaller() {
        let mut rng = fastrand::Rng::with_seed(0);
        for _ in 0..200 {
            let masks: Vec<u32> = (0..10).map(|_| rng.u32(..1 << 20) & rng.u32(..)).collect();
            let members = |mask: &u32| (0..20).filter(|bit| mask >> bit & 1 == 1).collect();
            let sets: Vec<BTreeSet<u32>> = masks.iter().map(members).collect();
            let union = |subset: u32| {
                (0..10).filter(|set| subset >> set & 1 == 1).fold(0, |all, set| all | masks[set])
            };
            let whole = union(u32::MAX);
            let fewest =
                (1..1 << 10).filter(|&subset| union(subset) == whole).map(u32::count_ones).min();
            let chosen = smallest_cover(&sets, &[1; 10]);
            assert_eq!(union(chosen.iter().map(|set| 1 << set).sum()), whole);
            assert_eq!(Some(chosen.len() as u32), fewest);
        }
    }

    #[test]
    fn the_cheaper_of_equal_sets_is_kept() {
        let sets = [BTreeSet::from([1]), BTreeSet::from([1])];
        assert_eq!(smallest_cover(&sets, &[9, 2]), [1]);
        assert_eq!(smallest_cover(&[BTreeSet::<u8>::new(), BTreeSet::new()], &[9, 2]), [1]);
    }
}
