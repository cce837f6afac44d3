//! The node search box.

use leptos::ev::KeyboardEvent;
use leptos::prelude::*;

use super::state::GraphViewState;
use crate::ui::browser::generate_element_id;

const MAX_MATCHES: usize = 8;

/// Returns the nodes whose names contain `query`, ignoring case: exact matches, then by size.
fn find_matching_nodes(view_state: GraphViewState, query: &str) -> Vec<(u32, String)> {
    let (query, sizes) = (query.trim().to_lowercase(), view_state.sizes.get());
    let Some(scene) = view_state.scene.get().filter(|_| !query.is_empty()) else {
        return Vec::new();
    };
    let (mut exact_matches, mut partial_matches) = (Vec::new(), Vec::new());
    for &node in &sizes.ranking {
        let name = scene.geometry.names[node as usize].to_lowercase();
        if name == query {
            exact_matches.push(node);
        } else if partial_matches.len() < MAX_MATCHES && name.contains(&query) {
            partial_matches.push(node);
        }
    }
    let nodes = exact_matches.into_iter().chain(partial_matches).take(MAX_MATCHES);
    nodes.map(|node| (node, scene.geometry.names[node as usize].clone())).collect()
}

#[component]
pub fn NodeSearch(
    view_state: GraphViewState,
    #[prop(into)] label: String,
    /// The text shown while the input is empty.
    #[prop(into)]
    placeholder: Signal<String>,
    on_select: Callback<u32>,
) -> impl IntoView {
    let (text, active_index, id) =
        (RwSignal::new(String::new()), RwSignal::new(0), StoredValue::new(generate_element_id()));
    let matches = Memo::new(move |_| find_matching_nodes(view_state, &text.read()));
    let is_open = move || !text.read().trim().is_empty();
    let select_match = move |index: usize| {
        let node = matches.read_untracked().get(index).map(|entry| entry.0);
        if let Some(node) = node {
            text.set(String::new());
            on_select.run(node);
        }
    };
    let on_keydown = move |event: KeyboardEvent| {
        let count = matches.read_untracked().len().max(1);
        match event.key().as_str() {
            "ArrowDown" => active_index.update(|index| *index = (*index + 1) % count),
            "ArrowUp" => active_index.update(|index| *index = (*index + count - 1) % count),
            "Enter" => select_match(active_index.get_untracked()),
            "Escape" => text.set(String::new()),
            _ => return,
        }
        event.prevent_default();
    };
    let on_input = move |event| {
        text.set(event_target_value(&event));
        active_index.set(0);
    };
    let option_id = move |index: usize| format!("{}-{index}", id.read_value());
    let render_option = move |(index, (_, name)): (usize, (u32, String))| {
        // Use `mousedown`, because `click` fires after the input has blurred and closed the list.
        let on_mousedown = move |event: web_sys::MouseEvent| {
            event.prevent_default();
            select_match(index);
        };
        view! {
            <li
                role="option"
                id=option_id(index)
                aria-selected=move || (active_index.get() == index).to_string()
                on:mousedown=on_mousedown
            >
                {name}
            </li>
        }
    };
    view! {
        <div class="search">
            <input
                type="text"
                role="combobox"
                aria-label=label
                placeholder=placeholder
                autocomplete="off"
                spellcheck="false"
                aria-controls=id.get_value()
                aria-expanded=move || (!matches.read().is_empty()).to_string()
                aria-activedescendant=move || {
                    (!matches.read().is_empty()).then(|| option_id(active_index.get()))
                }
                prop:value=text
                on:input=on_input
                on:keydown=on_keydown
                on:blur=move |_| _ = text.try_set(String::new())
            />
            <div class="search-results" hidden=move || !is_open()>
                <ul
                    role="listbox"
                    id=id.get_value()
                    aria-label="Matching nodes"
                    hidden=move || matches.read().is_empty()
                >
                    {move || matches.get().into_iter().enumerate().map(render_option).collect_view()}
                </ul>
                <p class="hint" role="status">
                    {move || {
                        (is_open() && matches.read().is_empty()).then_some("No node matches.")
                    }}
                </p>
            </div>
        </div>
    }
}
