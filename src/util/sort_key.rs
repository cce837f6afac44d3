//! Integer keys that sort as floats do. They implement `Ord`, and compare faster than floats.

/// Returns a key whose order is that of [`f64::total_cmp`].
#[inline]
pub fn encode_sort_key(value: f64) -> i64 {
    let bits = value.to_bits() as i64;
    if bits < 0 { bits ^ i64::MAX } else { bits }
}

/// Maps the bits of an `f32` to an integer that sorts in descending order. It is its own inverse.
#[inline]
fn flip_bits(bits: u32) -> u32 {
    bits ^ ((bits >> 31).wrapping_sub(1) >> 1)
}

/// Returns a key that is smaller for a larger `value`. Both zeros have the same key.
#[inline]
pub fn encode_descending_key(value: f32) -> u32 {
    // Adding 0 turns -0 into +0.
    flip_bits((value + 0.0).to_bits())
}

/// Returns a key that sorts by descending `score`, and then by ascending `index`.
#[inline]
pub fn encode_ranking_key(index: u32, score: f32) -> u64 {
    u64::from(encode_descending_key(score)) << 32 | u64::from(index)
}

/// Returns the `(index, score)` of a key from [`encode_ranking_key`].
#[inline]
pub fn decode_ranking_key(key: u64) -> (u32, f32) {
    (key as u32, f32::from_bits(flip_bits((key >> 32) as u32)))
}

/// Returns the maximum of the non-negative `values`, or 0 if there are none. The bits of such
/// floats are already sort keys.
#[inline(always)]
pub fn find_non_negative_max(values: impl Iterator<Item = f64>) -> f64 {
    f64::from_bits(values.map(f64::to_bits).fold(0, u64::max))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keys_preserve_float_order() {
        let values = [f32::NEG_INFINITY, -2.5, -1e-40, 0.0, 1e-40, 2.5, f32::INFINITY];
        assert!(values.map(|value| encode_sort_key(value.into())).is_sorted_by(|a, b| a < b));
        assert!(values.map(encode_descending_key).is_sorted_by(|a, b| a > b));
        for value in values {
            assert_eq!(decode_ranking_key(encode_ranking_key(7, value)), (7, value));
        }
        assert_eq!(find_non_negative_max([0.5, 2.5, 0.0].into_iter()), 2.5);
    }
}
