//! SIMD exponential, logarithm and sigmoid, accurate to about five significant digits. They use
//! only addition, multiplication and division, which round identically on every target.

use wide::{f32x8, u32x8};

/// Returns e^x - 1, for `x` from -16 to 16.
#[inline]
pub fn exp_m1(x: f32x8) -> f32x8 {
    let y = x * (1.0 / 64.0);
    let series = ((y * (1.0 / 120.0) + 1.0 / 24.0) * y + 1.0 / 6.0) * y + 0.5;
    // With E = e^y - 1, doubling y gives E (E + 2), which preserves the precision of a small E.
    (0..6).fold(series * y * y + y, |value, _| value * (value + 2.0))
}

/// Returns 1 / (1 + e^-x), for `x` from -16 to 16.
#[inline]
pub fn sigmoid(x: f32x8) -> f32x8 {
    f32x8::ONE / (exp_m1(-x) + 2.0)
}

/// Returns the natural logarithm of positive, normal numbers.
#[inline]
pub fn ln(x: f32x8) -> f32x8 {
    const SQRT_HALF_BITS: u32 = std::f32::consts::FRAC_1_SQRT_2.to_bits();
    const ONE_BITS: u32 = 1f32.to_bits();
    // Splits x into a power of two and a mantissa from sqrt(1/2) to sqrt(2).
    let bits = bytemuck::cast::<_, u32x8>(x) + u32x8::splat(ONE_BITS - SQRT_HALF_BITS);
    let exponent: f32x8 = bytemuck::cast((bits >> 23) | u32x8::splat(8_388_608f32.to_bits()));
    let mantissa: f32x8 =
        bytemuck::cast((bits & u32x8::splat(0x7f_ffff)) + u32x8::splat(SQRT_HALF_BITS));
    let z = (mantissa - 1.0) / (mantissa + 1.0);
    let square = z * z;
    let series = ((square * (2.0 / 7.0) + 2.0 / 5.0) * square + 2.0 / 3.0) * square + 2.0;
    (exponent - (8_388_608.0 + 127.0)) * std::f32::consts::LN_2 + series * z
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn exp_m1_and_ln_match_libm() {
        let is_close = |actual: f32x8, expected: f64| {
            (f64::from(actual.to_array()[3]) - expected).abs() <= 1e-4 * expected.abs()
        };
        for step in -400..=80 {
            let x = 2f32.powf(step as f32 / 20.0);
            assert!(is_close(exp_m1(f32x8::splat(x)), libm::expm1(x.into())), "{x}");
            assert!(is_close(exp_m1(f32x8::splat(-x)), libm::expm1((-x).into())), "{x}");
            assert!(is_close(ln(f32x8::splat(x)), libm::log(x.into())), "{x}");
        }
    }
}
