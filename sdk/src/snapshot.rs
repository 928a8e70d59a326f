//! What rollback netcode keeps of a live game.

/// A way back to an earlier tick, for [`Sim::snapshot`](crate::Sim::snapshot).
///
/// Keep just what your netcode keeps. What it leaves in the live game is what samerun looks for.
///
/// ```
/// # use samerun_sdk::Snapshot;
/// # #[derive(Clone)] struct World;
/// struct Game { world: World, path_cache: Vec<u32> }
///
/// fn snapshot(game: &mut Game) -> Snapshot<Game> {
///     Snapshot::of_part(game, |game| &mut game.world)
/// }
/// ```
pub struct Snapshot<G>(Box<dyn Fn(&mut G)>);

impl<G> Snapshot<G> {
    /// `put_back` may be called more than once.
    pub fn new(put_back: impl Fn(&mut G) + 'static) -> Self {
        Self(Box::new(put_back))
    }

    pub(crate) fn put_back(&self, game: &mut G) {
        self.0(game);
    }
}

impl<G: 'static> Snapshot<G> {
    /// A clone of the whole game.
    pub fn of(game: &G) -> Self
    where
        G: Clone,
    {
        let kept = game.clone();
        Self::new(move |game| game.clone_from(&kept))
    }

    /// A clone of one part. The rest of the game stays as it is at a rollback.
    pub fn of_part<P: Clone + 'static>(game: &mut G, part: fn(&mut G) -> &mut P) -> Self {
        let kept = part(game).clone();
        Self::new(move |game| part(game).clone_from(&kept))
    }
}
