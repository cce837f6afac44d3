//! The Explore page: detectors side by side on one layout of the graph.

mod colours;
mod dendrogram;
mod details;
mod exports;
mod measure_help;
mod panel;
mod panel_state;
mod selection;
mod setup;
mod state;
mod toolbar;

use leptos::prelude::*;

pub use state::ExploreState;

use crate::ui::data::{DatasetCard, DatasetPlaceholder};
use panel::PanelView;
use state::{MAX_PANELS, ViewScope};

#[component]
pub fn ExplorePage(explore: ExploreState) -> impl IntoView {
    let has_data = Memo::new(move |_| explore.data.dataset.read().is_some());
    let visible_range = Memo::new(move |_| match explore.view_scope.get() {
        ViewScope::CommunityMap => explore.focused_index.get()..explore.focused_index.get() + 1,
        _ => 0..explore.specs.read().len(),
    });
    let disagreement = colours::create_disagreement_memo(explore);
    let render_panel = move |index: usize| {
        let is_visible = Memo::new(move |_| visible_range.read().contains(&index));
        move || {
            is_visible.get().then(|| view! { <PanelView explore panel_index=index disagreement /> })
        }
    };
    view! {
        <main class="page explore">
            <h1 class="visually-hidden">"Explore communities"</h1>
            <div class="sidebar">
                <DatasetCard />
                <setup::PanelListCard explore />
            </div>
            <div class="content">
                <DatasetPlaceholder />
                <div class="panel-layout" hidden=move || !has_data.get()>
                    <toolbar::ExploreToolbar explore disagreement />
                    <div class="panels" data-count=move || visible_range.read().len()>
                        {(0..MAX_PANELS).map(render_panel).collect_view()}
                    </div>
                </div>
                <selection::SelectionCard explore />
                {move || has_data.get().then(|| view! { <details::ExploreDetails explore /> })}
            </div>
        </main>
    }
}
