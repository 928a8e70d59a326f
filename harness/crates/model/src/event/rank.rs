//! How a bump moves the ranks of archived replays.

use crate::event::{Bump, ScoreMove};

const MOST_MOVES: usize = 20;

/// The highest score ranks first, equal scores share a rank, and no score ranks last.
pub fn rank(mut moves: Vec<ScoreMove>, bump: &mut Bump) {
    let ranks = |score: fn(&ScoreMove) -> Option<f64>| {
        let mut scores: Vec<f64> = moves.iter().filter_map(score).collect();
        scores.sort_by(|a, b| b.total_cmp(a));
        let rank = |own: Option<f64>| {
            scores.partition_point(|&other| own.is_none_or(|own| other > own)) as u64 + 1
        };
        moves.iter().map(score).map(rank).collect::<Vec<u64>>()
    };
    let (old, new) = (ranks(|moved| moved.old_score), ranks(|moved| moved.new_score));
    (bump.scores_changed, bump.ranks_changed) = (0, 0);
    for (moved, ranks) in moves.iter_mut().zip(old.into_iter().zip(new)) {
        (moved.old_rank, moved.new_rank) = ranks;
        bump.scores_changed += u64::from(moved.old_score != moved.new_score);
        bump.ranks_changed += u64::from(moved.old_rank != moved.new_rank);
    }
    moves.retain(|moved| moved.old_score != moved.new_score || moved.old_rank != moved.new_rank);
    let places = |moved: &ScoreMove| moved.old_rank.abs_diff(moved.new_rank);
    let points = |moved: &ScoreMove| {
        moved.old_score.zip(moved.new_score).map_or(f64::INFINITY, |(old, new)| (old - new).abs())
    };
    moves.sort_by(|a, b| a.replay.cmp(&b.replay));
    moves.sort_by(|a, b| places(b).cmp(&places(a)).then(points(b).total_cmp(&points(a))));
    moves.truncate(MOST_MOVES);
    bump.moves = moves;
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ties_share_a_rank_and_the_largest_move_comes_first() {
        let scores =
            [("a", 9.0, None), ("b", 5.0, Some(5.0)), ("c", 5.0, Some(7.0)), ("d", 1.0, Some(1.0))];
        let moves = scores.map(|(replay, old, new_score)| ScoreMove {
            replay: replay.into(),
            old_score: Some(old),
            new_score,
            ..ScoreMove::default()
        });
        let mut bump = Bump::default();
        rank(moves.into(), &mut bump);
        let ranks: Vec<_> = bump
            .moves
            .iter()
            .map(|moved| (moved.replay.as_str(), moved.old_rank, moved.new_rank))
            .collect();
        assert_eq!(ranks, [("a", 1, 4), ("c", 2, 1), ("d", 4, 3)]);
        assert_eq!((bump.scores_changed, bump.ranks_changed), (2, 3));
    }
}
