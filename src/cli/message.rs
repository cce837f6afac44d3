//! Notes, errors and hints on standard error.

use std::borrow::Cow;
use std::fmt::Display;
use std::io::{self, Write};

use super::terminal;
use crate::io::Account;
use crate::{Error, Hint};

/// The syntax in which the running command takes its options.
#[derive(Clone, Copy)]
pub enum HintSyntax {
    Flags,
    /// Keys of a study file or a site manifest.
    Toml,
}

/// Prints `message` on standard error, wrapped if that is a terminal.
pub fn print_message(message: impl Display) {
    let text = terminal::render_message(&message.to_string(), terminal::get_stderr_width());
    // A failure to write to standard error cannot be reported.
    let _ = writeln!(io::stderr(), "{text}");
}

/// Prints `note` with the prefix `note:`.
pub fn print_note(note: impl Display) {
    print_message(format_args!("note: {note}"));
}

pub fn print_notes(notes: impl IntoIterator<Item = impl Display>) {
    notes.into_iter().for_each(print_note);
}

/// Prints `prefix` and `error`, and then the error's hint on a line of its own.
pub fn print_error(prefix: &str, error: &Error, syntax: HintSyntax) {
    print_message(format_args!("{prefix}{error}"));
    if let Some(hint) = error.hint() {
        print_message(format_args!("hint: {}", format_hint(hint, syntax)));
    }
}

/// Prints the notes of an import, each followed by its hint.
pub fn print_import_notes(account: &Account, syntax: HintSyntax) {
    for (note, hint) in account.iter_notes() {
        match hint {
            Some(hint) => {
                print_note(format_args!("{note} (to change this, {})", format_hint(hint, syntax)))
            }
            None => print_note(note),
        }
    }
}

/// Renders an option as a flag or a TOML line that can be pasted as it is.
pub fn format_option(key: &str, value: &str, syntax: HintSyntax) -> String {
    match syntax {
        HintSyntax::Flags => {
            // clap parses a separate argument that starts with a hyphen as a flag.
            let separator = if value.starts_with('-') { '=' } else { ' ' };
            format!("--{key}{separator}{}", quote_shell_word(value))
        }
        HintSyntax::Toml => {
            format!("{key} = {}", value.parse().map_or_else(|_| value.into(), toml::Value::Integer))
        }
    }
}

/// Renders `hint` as an instruction.
pub fn format_hint(hint: &Hint, syntax: HintSyntax) -> String {
    let verb = if matches!(syntax, HintSyntax::Flags) { "add" } else { "set" };
    match hint {
        Hint::SetOption { key, value } => format!("{verb} {}", format_option(key, value, syntax)),
        Hint::ChooseColumn(key) => format!("{verb} {}", format_option(key, "COLUMN", syntax)),
        Hint::AddFile(key) => format!("{verb} {}", format_option(key, "FILE", syntax)),
        // This is the command-line program, so no front end has higher limits.
        Hint::UseCommandLine => "use a subset of the data".to_owned(),
    }
}

/// Returns `word`, in single quotes if a POSIX shell would split, expand or drop it.
fn quote_shell_word(word: &str) -> Cow<'_, str> {
    let is_literal =
        |character: char| character.is_alphanumeric() || "-_.,:/=+@".contains(character);
    if !word.is_empty() && word.chars().all(is_literal) {
        word.into()
    } else {
        format!("'{}'", word.replace('\'', r"'\''")).into()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn flag_hints_quote_values_that_a_shell_would_change() {
        for (value, expected) in [
            ("3", "add --key 3"),
            ("data/é-1.csv", "add --key data/é-1.csv"),
            ("Studies with", "add --key 'Studies with'"),
            ("it's", r"add --key 'it'\''s'"),
            ("$HOME;*", "add --key '$HOME;*'"),
            ("", "add --key ''"),
            ("-1", "add --key=-1"),
        ] {
            assert_eq!(format_hint(&Hint::set_option("key", value), HintSyntax::Flags), expected);
        }
        let hint = Hint::AddFile("ratings".into());
        assert_eq!(format_hint(&hint, HintSyntax::Flags), "add --ratings FILE");
    }

    #[test]
    fn toml_hints_quote_strings_and_not_integers() {
        for (hint, expected) in [
            (Hint::set_option("folds", 3), "set folds = 3"),
            (Hint::set_option("header", "yes"), "set header = \"yes\""),
            (Hint::AddFile("ratings".into()), "set ratings = \"FILE\""),
        ] {
            assert_eq!(format_hint(&hint, HintSyntax::Toml), expected);
        }
    }
}
