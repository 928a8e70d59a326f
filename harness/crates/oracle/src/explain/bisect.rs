//! Bisects many suspects down to the few that matter.

use crate::error::Result;

/// A group that needs more members than this is reported in part.
const LARGEST_GROUP: usize = 6;

/// The least number in `low..=high` for which a test holds, given that it holds for `high`.
pub fn least(
    mut low: u64,
    mut high: u64,
    mut holds: impl FnMut(u64) -> Result<bool>,
) -> Result<u64> {
    while low < high {
        let middle = low + (high - low) / 2;
        if holds(middle)? { high = middle } else { low = middle + 1 }
    }
    Ok(high)
}

/// Takes from the pool a group that suffices and has no spare member, preferring early ones. It is
/// empty if the whole pool does not suffice. The empty group must not.
pub fn take_group<T: Clone>(
    pool: &mut Vec<T>,
    mut suffices: impl FnMut(&[T]) -> Result<bool>,
) -> Result<Vec<T>> {
    let (mut group, mut end) = (Vec::new(), pool.len());
    if pool.is_empty() || !suffices(pool)? {
        return Ok(group);
    }
    loop {
        let with_first = |count: u64| suffices(&[&pool[..count as usize], &group].concat());
        end = least(1, end as u64, with_first)? as usize - 1;
        group.insert(0, pool.remove(end));
        if end == 0 || group.len() == LARGEST_GROUP || suffices(&group)? {
            return Ok(group);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::take_group;

    #[test]
    fn groups_come_out_one_by_one_with_no_spare_member() {
        let mut pool: Vec<u32> = (0..40).collect();
        let suffices =
            |some: &[u32]| Ok(some.contains(&30) || some.contains(&4) && some.contains(&17));
        let groups = [(); 3].map(|()| take_group(&mut pool, suffices).unwrap());
        assert_eq!(groups, [vec![4, 17], vec![30], vec![]]);
    }
}
