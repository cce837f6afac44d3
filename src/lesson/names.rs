//! The syntax of the names of lessons, datasets, figures, controls and values.

/// Returns whether `name` can appear unescaped in a URL, a path and a `{{figure.value}}`.
pub fn is_valid_name(name: &str) -> bool {
    let is_allowed =
        |character: char| character.is_ascii_alphanumeric() || "-_".contains(character);
    !name.is_empty() && name.chars().all(is_allowed)
}

/// Fails unless [`is_valid_name`] holds. `item_kind`, such as "figure", appears in the message.
pub fn validate_name(item_kind: &str, name: &str) -> Result<(), String> {
    if is_valid_name(name) {
        return Ok(());
    }
    Err(format!(
        "invalid {item_kind} name \"{name}\"; use only ASCII letters, digits, hyphens and \
         underscores"
    ))
}

/// Returns whether `name` has the form `figure.value`, where `figure` starts with a letter.
pub fn is_value_name(name: &str) -> bool {
    name.split_once('.').is_some_and(|(figure, value)| {
        let starts_with_letter = figure.starts_with(|first: char| first.is_ascii_alphabetic());
        starts_with_letter && is_valid_name(figure) && is_valid_name(value)
    })
}
