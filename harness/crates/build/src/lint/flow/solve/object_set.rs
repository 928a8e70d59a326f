//! A sparse set of objects. Most values are none or one, and a few are hundreds that travel together.

use super::ObjectId;

const WORD: usize = u64::BITS as usize;

/// The words that have a bit set, each with its position, in order.
#[derive(Clone, Default)]
pub struct ObjectSet(Vec<(usize, u64)>);

impl ObjectSet {
    pub fn of(object: ObjectId) -> Self {
        Self(vec![(object / WORD, 1 << (object % WORD))])
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn iter(&self) -> impl Iterator<Item = ObjectId> {
        self.0.iter().flat_map(|&(position, bits)| {
            let rests = std::iter::successors(Some(bits), |rest| Some(rest & rest.wrapping_sub(1)));
            let rests = rests.take_while(|rest| *rest != 0);
            rests.map(move |rest| position * WORD + rest.trailing_zeros() as usize)
        })
    }

    pub fn without(&self, other: &Self) -> Self {
        let left = self.0.iter().map(|&(position, bits)| {
            (position, bits & !other.find(position).map_or(0, |index| other.0[index].1))
        });
        Self(left.filter(|(_, bits)| *bits != 0).collect())
    }

    pub fn extend(&mut self, other: &Self) {
        for &(position, bits) in &other.0 {
            match self.find(position) {
                Ok(index) => self.0[index].1 |= bits,
                Err(index) => self.0.insert(index, (position, bits)),
            }
        }
    }

    fn find(&self, position: usize) -> Result<usize, usize> {
        self.0.binary_search_by_key(&position, |word| word.0)
    }
}
