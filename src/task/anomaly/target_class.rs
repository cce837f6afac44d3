//! Selection of the class that the anomaly task treats as positive.

use crate::error::make_unknown_name_error;
use crate::task::TargetClassReason;
use crate::util::text::{format_conjunction_list, format_thousands};
use crate::{Error, Result};

/// A class is clearly rare if every other class is at least this many times as large.
const MIN_SIZE_RATIO: u64 = 2;
/// Labels that denote an anomaly regardless of their frequency.
const ANOMALY_NAMES: [&str; 14] = [
    "anomalous",
    "anomaly",
    "banned",
    "bot",
    "fake",
    "fraud",
    "fraudster",
    "fraudulent",
    "illicit",
    "malicious",
    "outlier",
    "spam",
    "spammer",
    "suspicious",
];

/// Returns the index of the anomaly among `classes`, which are `(label, size)`. `label` is the
/// task's setting.
///
/// # Errors
/// If `label` is unknown, or is `None` and no class is clearly the anomaly.
pub fn choose_target_class(
    classes: &[(&str, u64)],
    label: Option<&str>,
) -> Result<(usize, TargetClassReason)> {
    let names = || classes.iter().map(|class| class.0);
    if let Some(label) = label {
        let number = label.parse::<f64>().ok();
        let is_equivalent = |name: &str| {
            name.eq_ignore_ascii_case(label) || number.is_some() && name.parse().ok() == number
        };
        let index =
            names().position(|name| name == label).or_else(|| names().position(is_equivalent));
        let index =
            index.ok_or_else(|| make_unknown_name_error("anomaly label", label, names()))?;
        return Ok((index, TargetClassReason::Setting));
    }
    let mut by_size: Vec<usize> =
        (0..classes.len()).filter(|&index| classes[index].1 > 0).collect();
    by_size.sort_by_key(|&index| classes[index].1);
    let is_named = |&&index: &&usize| {
        ANOMALY_NAMES.iter().any(|name| name.eq_ignore_ascii_case(classes[index].0))
    };
    if let [&index] = by_size.iter().filter(is_named).collect::<Vec<_>>()[..] {
        return Ok((index, TargetClassReason::Name));
    }
    match by_size[..] {
        [rarest, next, ..] if classes[next].1 >= MIN_SIZE_RATIO * classes[rarest].1 => {
            Ok((rarest, TargetClassReason::Rarity))
        }
        _ => {
            let describe = |&index: &usize| {
                format!("\"{}\" has {}", classes[index].0, format_thousands(classes[index].1))
            };
            Err(Error::Setting(format!(
                "no class is clearly rare ({} labelled nodes), so the anomaly is ambiguous. Name \
                 it with the task setting label, as in anomaly:label=NAME",
                format_conjunction_list(&Vec::from_iter(by_size.iter().take(4).map(describe)))
            )))
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn selects_target_by_name_or_rarity_and_rejects_similar_class_sizes() {
        let choose = |classes: &[(&str, u64)]| choose_target_class(classes, None);
        assert_eq!(choose(&[("0", 900), ("1", 100)]), Ok((1, TargetClassReason::Rarity)));
        assert_eq!(choose(&[("Fraud", 60), ("ok", 20)]), Ok((0, TargetClassReason::Name)));
        let near_tie = [("-1", 180), ("1", 136)];
        assert!(
            choose(&near_tie).unwrap_err().to_string().contains("\"1\" has 136 and \"-1\" has 180")
        );
        assert_eq!(
            choose_target_class(&near_tie, Some("-1.0")),
            Ok((0, TargetClassReason::Setting))
        );
    }
}
