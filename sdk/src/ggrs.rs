//! A game that is written against GGRS's requests. The macro uses the game's own `ggrs`, and is tested with 0.13.

/// Writes [`Sim::step`](crate::Sim::step) and [`Sim::snapshot`](crate::Sim::snapshot) from the function that handles a session's requests.
///
/// Put `ggrs_requests!(MyConfig, Self::handle_requests, frame = |game| game.state.frame);` inside `impl Sim`. `Input` is a
/// `Vec` or an array of the configuration's input. `frame` gives the current frame, and is for a game that checks it.
#[macro_export]
macro_rules! ggrs_requests {
    ($config:ty, $handle:expr $(,)?) => {
        $crate::ggrs_requests!($config, $handle, frame = |_| 0);
    };
    ($config:ty, $handle:expr, frame = $frame:expr $(,)?) => {
        fn step(&mut self, inputs: &Self::Input) {
            let inputs = inputs
                .iter()
                .map(|input| (::core::clone::Clone::clone(input), ::ggrs::InputStatus::Confirmed))
                .collect();
            let _ =
                $handle(self, ::std::vec![::ggrs::GgrsRequest::<$config>::AdvanceFrame { inputs }]);
        }

        fn snapshot(&mut self) -> ::core::option::Option<$crate::Snapshot<Self>> {
            let frame_of: fn(&Self) -> ::ggrs::Frame = $frame;
            let (cell, frame) = (::ggrs::GameStateCell::default(), frame_of(self));
            let _ = $handle(
                self,
                ::std::vec![::ggrs::GgrsRequest::<$config>::SaveGameState {
                    cell: cell.clone(),
                    frame
                }],
            );
            ::core::option::Option::Some($crate::Snapshot::new(move |game: &mut Self| {
                let _ = $handle(
                    game,
                    ::std::vec![::ggrs::GgrsRequest::<$config>::LoadGameState {
                        cell: cell.clone(),
                        frame
                    }],
                );
            }))
        }
    };
}
