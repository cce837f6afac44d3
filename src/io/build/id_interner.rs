//! Converts cells to ids in canonical order.
//!
//! A small integer is its own key, so a typical edge list needs no hashing and no strings until its
//! distinct ids are known.

use std::borrow::Cow;
use std::fmt::Write;

use super::id_normalisation::{expand_exponent_notation, unify_equivalent_ids};
use crate::Result;
use crate::graph::Ids;
use crate::io::table::{
    CellKey, CellStore, ProfiledTable, parse_small_integer, quote_truncated_value,
};
use crate::util::text::format_thousands;

/// The bit that marks the key of a text id.
const TEXT_FLAG: u32 = 1 << 31;
const MAX_ID_BYTES: usize = 10_000;
const MAX_TOTAL_ID_BYTES: usize = 1_000_000_000;

/// Distinct ids in canonical order, and the index of the id that each cell holds.
#[derive(Clone, Default)]
pub struct InternedIds {
    pub ids: Ids,
    pub indices: Vec<u32>,
}

/// Converts `keys`, which are cells of `table`, to ids. `noun` names such an id in an error.
pub fn intern_ids(table: &ProfiledTable, keys: Vec<CellKey>, noun: &str) -> Result<InternedIds> {
    convert_keys(&table.cells, keys, noun)
        .map_err(|(key, message)| table.make_value_error(key, message))
}

/// Like [`intern_ids`]. An error is the invalid cell and the message.
fn convert_keys(
    cells: &CellStore,
    keys: Vec<CellKey>,
    noun: &str,
) -> Result<InternedIds, (CellKey, String)> {
    // One more than the new key of each stored value, once it has been seen.
    let mut new_keys = vec![0u32; cells.value_count()];
    let (mut texts, mut total_bytes) = (Vec::<Cow<str>>::new(), 0);
    let mut keys: Vec<u32> = bytemuck::cast_vec(keys);
    for raw_key in keys.iter_mut().filter(|key| **key >= TEXT_FLAG) {
        let key: CellKey = bytemuck::cast(*raw_key);
        let slot = &mut new_keys[key.value_index().unwrap_or_default()];
        if *slot == 0 {
            let text = normalize_id(cells, key, noun).map_err(|message| (key, message))?;
            total_bytes += text.len();
            if total_bytes > MAX_TOTAL_ID_BYTES {
                return Err((
                    key,
                    format!(
                        "the ids exceed the limit of {} bytes",
                        format_thousands(MAX_TOTAL_ID_BYTES as u64)
                    ),
                ));
            }
            *slot = 1 + parse_small_integer(&text).unwrap_or_else(|| {
                texts.push(text);
                TEXT_FLAG | (texts.len() - 1) as u32
            });
        }
        *raw_key = *slot - 1;
    }
    let mut texts: Vec<&str> = texts.iter().map(AsRef::as_ref).collect();
    let map_text_keys = |keys: &mut [u32], values: &[u32], offset: u32| {
        let text_keys = keys.iter_mut().filter(|key| **key >= TEXT_FLAG);
        text_keys.for_each(|key| *key = offset + values[(*key - TEXT_FLAG) as usize]);
    };
    // A column of integers that pandas or a spreadsheet wrote as `7.0`.
    if let Some(integers @ [_, ..]) = texts
        .iter()
        .map(|text| parse_integer_with_zero_fraction(text))
        .collect::<Option<Vec<_>>>()
        .as_deref()
    {
        map_text_keys(&mut keys, integers, 0);
        texts.clear();
    }
    unify_equivalent_ids(&mut texts);
    let mut ids = rank_integer_keys(&mut keys);
    if !texts.is_empty() {
        let (sorted_ids, positions) = Ids::arrange(&texts);
        map_text_keys(&mut keys, &positions, ids.len() as u32);
        sorted_ids.iter().for_each(|id| ids.push(id));
    }
    Ok(InternedIds { ids, indices: keys })
}

/// Returns the id in the cell `key`, with exponent notation expanded.
fn normalize_id<'a>(
    cells: &'a CellStore,
    key: CellKey,
    noun: &str,
) -> Result<Cow<'a, str>, String> {
    let text = cells.to_text(key);
    // Only a binary number has no stored text.
    if matches!(text, Cow::Owned(_)) && !cells.to_number(key, None).is_some_and(f64::is_finite) {
        return Err(format!("the {noun} is {text}, which is not a valid id"));
    }
    if text.len() > MAX_ID_BYTES {
        return Err(format!(
            "the {noun} {} is longer than the limit of {} bytes",
            quote_truncated_value(&text),
            format_thousands(MAX_ID_BYTES as u64)
        ));
    }
    Ok(expand_exponent_notation(&text)?.map_or(text, Cow::Owned))
}

/// Replaces each integer key by its rank among the distinct integers, and returns those as ids.
fn rank_integer_keys(keys: &mut [u32]) -> Ids {
    let max_value =
        keys.iter().map(|&key| if key < TEXT_FLAG { key } else { 0 }).max().unwrap_or(0) as usize;
    let (mut ids, mut digits) = (Ids::default(), String::new());
    let mut push_id = |number: u32| {
        digits.clear();
        _ = write!(digits, "{number}");
        ids.push(&digits);
        ids.len() as u32 - 1
    };
    if max_value / 32 > keys.len() {
        let mut distinct: Vec<u32> = keys.iter().copied().filter(|&key| key < TEXT_FLAG).collect();
        distinct.sort_unstable();
        distinct.dedup();
        let ranks: foldhash::HashMap<u32, u32> =
            distinct.into_iter().map(|n| (n, push_id(n))).collect();
        keys.iter_mut().filter(|key| **key < TEXT_FLAG).for_each(|key| *key = ranks[key]);
        return ids;
    }
    // One bit per integer, with the count of set bits in earlier words, fits in the CPU cache.
    let mut bitmap = vec![(0u32, 0u32); max_value / 32 + 1];
    for &key in keys.iter().filter(|&&key| key < TEXT_FLAG) {
        bitmap[key as usize / 32].0 |= 1 << (key % 32);
    }
    let mut count = 0;
    for (word_index, (bits, preceding_count)) in (0..).zip(&mut bitmap) {
        *preceding_count = count;
        let mut rest = *bits;
        while rest != 0 {
            count = push_id(word_index * 32 + rest.trailing_zeros()) + 1;
            rest &= rest - 1;
        }
    }
    if count as usize != max_value + 1 {
        for key in keys.iter_mut().filter(|key| **key < TEXT_FLAG) {
            let (bits, preceding_count) = bitmap[*key as usize / 32];
            *key = preceding_count + (bits & ((1 << (*key % 32)) - 1)).count_ones();
        }
    }
    ids
}

fn parse_integer_with_zero_fraction(text: &str) -> Option<u32> {
    let (integer_part, zeros) = text.split_once(['.', ','])?;
    parse_small_integer(integer_part).filter(|_| matches!(zeros, "0" | "00" | "000000"))
}

#[cfg(test)]
mod tests {
    use rand::RngExt;

    use super::*;
    use crate::util::random::create_rng;

    fn intern_ids(ids: &[impl AsRef<str>]) -> Result<InternedIds, String> {
        let mut cells = CellStore::default();
        let keys = ids.iter().map(|id| cells.intern(id.as_ref())).collect();
        convert_keys(&cells, keys, "node").map_err(|(_, message)| message)
    }

    #[test]
    fn interned_order_matches_sorted_order() {
        for seed in 0..100 {
            let mut rng = create_rng(seed);
            let max_value = [5u64, 300, 3_000_000_000, 1 << 40][seed as usize % 4];
            let ids: Vec<String> = (0..60)
                .map(|_| {
                    let prefix = ["", "", "", "0", "n"][rng.random_range(0..3 + seed as usize % 3)];
                    format!("{prefix}{}", rng.random_range(0..max_value))
                })
                .collect();
            let InternedIds { ids: actual, indices } = intern_ids(&ids).unwrap();
            assert_eq!((actual, indices), Ids::arrange(&ids));
        }
    }

    #[test]
    fn normalizes_only_equivalent_id_representations() {
        let normalize_ids =
            |inputs: &[&str]| intern_ids(inputs).unwrap().ids.iter().collect::<Vec<_>>().join(" ");
        assert_eq!(
            normalize_ids(&["1.2000000e+001", "12", "0.000000000000000000e+00", "007", "7"]),
            "0 7 12 007"
        );
        assert_eq!(normalize_ids(&["1.0", "2.0", "1"]), "1 2");
        assert_eq!(normalize_ids(&["1e+05", "100000", "1.5E+01", "1.5E+00"]), "15 100000 1.5E+00");
        assert_eq!(
            normalize_ids(&["Zoe\u{308}", "Zoë", "a\u{a0}b", "a b", "e\u{301}"]),
            "Zoë a b e\u{301}"
        );
        assert_eq!(normalize_ids(&["1.0", "1.1", "1.10", "1e5", "1"]), "1 1.0 1.1 1.10 1e5");
        assert!(intern_ids(&["1.23457E+11"]).is_err_and(|message| message.contains("lost digits")));
    }
}
