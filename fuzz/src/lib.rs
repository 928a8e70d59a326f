//! What the differential targets share.

/// A target that plays each input on the linked game, its wasm build and its JavaScript port. A
/// difference is minimized into the project's corpus before libFuzzer is told.
///
/// The project is this repository, or the one that `SAMERUN_CONFIG` names.
#[macro_export]
macro_rules! differential {
    ($name:literal => $game:ty) => {
        use samerun::testing::Harness;

        static HARNESS: std::sync::LazyLock<Harness> = std::sync::LazyLock::new(|| {
            let config = std::env::var_os("SAMERUN_CONFIG");
            let config = config.unwrap_or(concat!(env!("CARGO_MANIFEST_DIR"), "/..").into());
            Harness::linked::<$game>(config, $name).unwrap_or_else(|error| panic!("{error}"))
        });

        libfuzzer_sys::fuzz_target!(init: { std::sync::LazyLock::force(&HARNESS); }, |bytes: &[u8]| {
            let mut bytes = libfuzzer_sys::arbitrary::Unstructured::new(bytes);
            if let Ok(case) = HARNESS.arbitrary_case(&mut bytes) {
                HARNESS.assert_same(&case);
            }
        });
    };
}
