//! Error messages, with each [`Hint`] rendered as a button or a sentence.

use leptos::prelude::*;

use super::controls::Button;
use crate::ui::route::Page;
use crate::ui::state::{DatasetContext, DatasetDialogTab, DatasetSource};
use crate::util::text::capitalize_first_letter;
use crate::{Error, ErrorKind, Hint};

/// The study options that have the same key in a [`Hint`] and in the Compare page's URL.
const STUDY_OPTION_KEYS: [&str; 3] = ["folds", "repeats", "seed"];

/// Returns the message as a sentence. A leading file name retains its case.
pub fn format_error(error: &Error) -> String {
    let text = error.to_string();
    let text = if error.kind() == ErrorKind::File { text } else { capitalize_first_letter(&text) };
    if text.ends_with(['.', '?']) { text } else { text + "." }
}

/// Renders `error` as an alert. An import hint applies to the current dataset.
pub fn render_error(error: &Error) -> AnyView {
    render_alert(error, None)
}

/// Renders the `error` of a failed import of `source`, to which an import hint applies.
pub fn render_import_error(error: &Error, source: &DatasetSource) -> AnyView {
    render_alert(error, Some(source))
}

fn render_alert(error: &Error, source: Option<&DatasetSource>) -> AnyView {
    view! {
        <p class="error-message" role="alert">
            {format_error(error)}
            {render_hint(error, source)}
        </p>
    }
    .into_any()
}

/// Renders the hint of `error`, if it has one, to follow its message. An import option applies to
/// `source`, or to the current dataset if that is `None`.
pub fn render_hint(error: &Error, source: Option<&DatasetSource>) -> Option<AnyView> {
    let (hint, data) = (error.hint()?, use_context::<DatasetContext>()?);
    Some(match hint {
        Hint::SetOption { key, value } => render_option_hint(data, source, key, value),
        Hint::ChooseColumn(key) => {
            format!(" Choose another {} under Import options.", key.replace('-', " ")).into_any()
        }
        Hint::AddFile(key) => render_hint_button(
            format!("Add {key}…"),
            Callback::new(move |()| data.dialog_tab.set(Some(DatasetDialogTab::Import))),
        ),
        Hint::UseCommandLine => {
            " The command-line program has higher limits: commlab inspect FILE".into_any()
        }
    })
}

fn render_option_hint(
    data: DatasetContext,
    source: Option<&DatasetSource>,
    key: &str,
    value: &str,
) -> AnyView {
    let (router, name) = (data.app.router, key.replace('-', " "));
    let option = (key.to_owned(), value.to_owned());
    if STUDY_OPTION_KEYS.contains(&key) && router.page.get_untracked() == Page::Compare {
        let on_press = Callback::new(move |()| {
            router.update_query(Page::Compare, "", |query| query.set(&option.0, &option.1))
        });
        return render_hint_button(format!("Set {name} to {value}"), on_press);
    }
    let source = source.cloned().or_else(|| Some(data.dataset.get_untracked()?.source.clone()));
    match source.filter(|source| !source.files.is_empty() && source.with_option(key, value).is_ok())
    {
        Some(source) => render_hint_button(
            format!("Reload with {name}: {value}"),
            Callback::new(move |()| {
                data.reimport_dataset_with_option(&source, &option.0, &option.1)
            }),
        ),
        None => format!(" Try setting {name} to {value}.").into_any(),
    }
}

fn render_hint_button(label: String, on_press: Callback<()>) -> AnyView {
    view! { " " <Button label on_press /> }.into_any()
}
