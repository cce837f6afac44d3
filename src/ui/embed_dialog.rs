//! The dialog that generates the `<iframe>` code of an embed.

use leptos::prelude::*;

use crate::report::markup::escape_html;
use crate::ui::route::{Page, Route};
use crate::ui::router::build_url;
use crate::ui::state::{AppState, DatasetContext, FIGURE_KEY};
use crate::ui::widgets::{Button, Checkbox, Modal, Select, render_paragraph};

/// The URL value and the label of each part that an embed can show.
const EMBED_PARTS: [(&str, &str); 4] = [
    ("data", "Dataset selection"),
    ("settings", "Detectors, tasks and their settings"),
    ("tools", "Tools: search, export, playing and drawing"),
    ("details", "Details: tables, further charts and captions"),
];

fn format_iframe_code(route: &Route) -> String {
    let is_figure =
        route.page == Page::Learn && !route.query(Page::Learn).get_all(FIGURE_KEY).is_empty();
    format!(
        "<iframe src=\"{}\" title=\"{}\" loading=\"lazy\" \
         style=\"width:100%;height:{}px;border:1px solid #8886;border-radius:12px\"></iframe>",
        escape_html(&build_url(route)),
        escape_html(&document().title()),
        if is_figure { 680 } else { 760 }
    )
}

fn render_embed_form(app: AppState, route: Route) -> AnyView {
    let default_parts =
        if route.page == Page::Learn { &EMBED_PARTS[1..] } else { &EMBED_PARTS[2..3] };
    let selected_parts = RwSignal::new(Vec::from_iter(default_parts.iter().map(|part| part.0)));
    let theme = RwSignal::new(String::new());
    let iframe_code = Memo::new(move |_| {
        let theme = theme.get();
        let parts = EMBED_PARTS
            .iter()
            .map(|part| part.0)
            .filter(|part| selected_parts.read().contains(part));
        let parts = Vec::from_iter(parts.chain((!theme.is_empty()).then_some(&*theme))).join(",");
        let mut route = route.clone();
        route.embed = Some(if parts.is_empty() { "none".to_owned() } else { parts });
        format_iframe_code(&route)
    });
    let render_toggle = move |(part, label): (&'static str, &'static str)| {
        let on_change = Callback::new(move |checked: bool| {
            selected_parts.write().retain(|&other| other != part);
            selected_parts.write().extend(checked.then_some(part));
        });
        view! { <Checkbox label checked=Signal::derive(move || selected_parts.read().contains(&part)) on_change /> }
    };
    let themes = [("", "The reader's theme"), ("light", "Light"), ("dark", "Dark")];
    let options = Vec::from(themes.map(|(value, label)| (value.to_owned(), label.to_owned())));
    let on_copy = Callback::new(move |()| {
        app.embed.dialog_route.set(None);
        app.copy_to_clipboard(
            iframe_code.get_untracked(),
            "Embed code copied. Paste it into your page's HTML.".to_owned(),
        );
    });
    view! {
        <div class="embed-options">
            <fieldset>
                <legend>"Parts to show besides the result"</legend>
                {EMBED_PARTS.into_iter().map(render_toggle).collect_view()}
            </fieldset>
            <Select label="Theme" options value=theme on_change=Callback::new(move |new| theme.set(new)) />
            <code class="command">{iframe_code}</code>
            <Button class="primary" label="Copy embed code" on_press=on_copy />
        </div>
    }
    .into_any()
}

#[component]
pub fn EmbedDialog() -> impl IntoView {
    let (app, data) = (AppState::from_context(), DatasetContext::from_context());
    let dialog_route = app.embed.dialog_route;
    let render_content = move |mut route: Route| match (untrack(|| data.is_local()), route.page) {
        (true, Page::Explore | Page::Compare) => render_paragraph(
            "lead",
            "Your files stay in this browser, so readers would see nothing. To publish them, copy \
             them into a site's data directory, and list them in its site.toml.",
        ),
        (is_local, _) => {
            route.data = route.data.filter(|_| !is_local);
            render_embed_form(app, route)
        }
    };
    view! {
        <Modal
            label="Embed"
            open=Signal::derive(move || dialog_route.read().is_some())
            on_close=Callback::new(move |()| dialog_route.set(None))
            header=view! { <h2>"Embed in another page"</h2> }.into_any()
        >
            {move || dialog_route.get().map(|route| untrack(|| render_content(route)))}
        </Modal>
    }
}
