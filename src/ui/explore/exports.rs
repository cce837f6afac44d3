//! Exports of the focused panel's communities, alone or with the graph.

use leptos::prelude::*;

use super::state::{ExploreState, ViewScope};
use crate::io::export::Form;
use crate::ui::browser::{slugify, spawn_task};
use crate::ui::widgets::MenuAction;
use crate::ui::workers::download_request_output;
use crate::worker::DatasetExportRequest;

fn start_export(explore: ExploreState, format: Form) -> Option<()> {
    let (panel, dataset) = (explore.focused_panel(), explore.data.dataset.get()?);
    let is_full_graph = explore.view_scope.get() == ViewScope::FullGraph
        && explore.view_state.scene.read().is_some();
    let request = DatasetExportRequest {
        format,
        detector: panel.spec.get()?.name().to_owned(),
        communities: panel.result.get()?.detection.communities.clone(),
        positions: is_full_graph.then(|| explore.view_state.positions.read().to_vec()),
    };
    let file_name =
        slugify(&format!("{} {}", dataset.title(), panel.title.get())) + "." + format.extension();
    spawn_task(async move {
        _ = explore.app.report_error(
            download_request_output(&file_name, &request, Some(&dataset.serialized)).await,
        )
    });
    Some(())
}

pub fn build_export_actions(explore: ExploreState) -> Vec<MenuAction> {
    let formats = [
        ("Communities as CSV", Form::Table),
        ("Communities, one per line", Form::Lines),
        ("Communities as CDlib JSON", Form::Cdlib),
        ("Graph as GEXF, for Gephi", Form::Gexf),
        ("Graph as GraphML", Form::Graphml),
        ("Graph as node-link JSON", Form::Json),
    ];
    let create_action = |(label, format)| {
        MenuAction::new(label, move || {
            if untrack(|| start_export(explore, format)).is_none() {
                explore.app.show_toast("There are no communities to export yet.");
            }
        })
    };
    formats.map(create_action).into()
}
