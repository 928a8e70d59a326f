//! Maths that gives the same bits on every target, and the same as `sdk/js/portable-math.js`.
//!
//! `f64::sin` and its kin call the platform's maths library, so a native build and a wasm build may
//! differ in the last bit. These functions are the `libm` crate's, which are plain arithmetic.
//! `+ - * /`, `sqrt` and `floor` are exact everywhere and need no replacement. The sign and payload
//! of a NaN result are not portable. Those for `f32` round the `f64` result, as `Math.fround` and
//! `samerun_math.h` do.
//!
//! ```
//! use samerun_sdk::math;
//!
//! assert_eq!(math::hypot(3.0, 4.0), 5.0);
//! assert_eq!(math::sin(1.0).to_bits(), 0x3fea_ed54_8f09_0cee);
//! ```

pub use libm::{atan2, cos, exp, hypot, log, pow, sin, tan};

macro_rules! for_f32 {
    ($($name:ident = $wide:ident($($argument:ident),+);)+) => {$(
        #[doc = concat!("[`", stringify!($wide), "`] for `f32`.")]
        pub fn $name($($argument: f32),+) -> f32 {
            $wide($($argument.into()),+) as f32
        }
    )+};
}

for_f32! {
    sinf = sin(x);
    cosf = cos(x);
    tanf = tan(x);
    atan2f = atan2(y, x);
    expf = exp(x);
    logf = log(x);
    powf = pow(x, y);
    hypotf = hypot(x, y);
}
