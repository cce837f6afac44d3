//! A lesson figure: its controls, diagrams, chart and text.

use leptos::html::Div;
use leptos::prelude::*;

use super::dom_patch::patch_inner_html;
use super::elements::{render_html, render_slider};
use super::figure_state::FigureState;
use super::player::AnimationPlayer;
use super::sandbox::SandboxEditor;
use crate::lesson::{FigureControl, FigureSpec, FigureValue, GraphPanel};
use crate::ui::data::{DatasetCard, DatasetPlaceholder};
use crate::ui::route::Page;
use crate::ui::widgets::{
    Button, ChartView, DataTable, Disclosure, IconButton, ProgressBar, Select, render_error,
    render_paragraph,
};

fn render_control(state: FigureState, control: FigureControl) -> AnyView {
    let (label, options, is_slider) =
        (control.label.clone(), control.options.clone(), control.is_slider);
    let control = StoredValue::new(control);
    let name = move || control.read_value().name.clone();
    let position = Signal::derive(move || {
        control.read_value().find_selected_index(state.control_value(&name()).as_deref())
    });
    let option = move |index: usize| control.read_value().options[index].clone();
    if is_slider {
        let value_text = Signal::derive(move || option(position.get()).1);
        let on_change =
            Callback::new(move |index| state.set_control_value(&name(), option(index).0));
        return render_slider(label, (options.len() - 1).into(), position, value_text, on_change);
    }
    let value = Signal::derive(move || option(position.get()).0);
    let on_change = Callback::new(move |value| state.set_control_value(&name(), value));
    view! {
        <label class="labelled-control">{label.clone()} <Select label options value on_change /></label>
    }
    .into_any()
}

fn render_metric(value: FigureValue) -> AnyView {
    view! {
        <div>
            <dt>{value.label}</dt>
            <dd>{value.text}</dd>
        </div>
    }
    .into_any()
}

fn render_panel(state: FigureState, index: usize, overlay: Option<AnyView>) -> AnyView {
    let read_panel = move || {
        state
            .with_rendered_figure(|rendered| rendered.panels.get(index).cloned())
            .unwrap_or_default()
    };
    let (panel, container): (Memo<GraphPanel>, _) =
        (Memo::new(move |_| read_panel()), NodeRef::<Div>::new());
    Effect::new(move |_| {
        container.get().map(|container| patch_inner_html(&container, &panel.read().svg))
    });
    view! {
        <div class="scene">
            <h3>{move || panel.read().title.clone()}</h3>
            <div class="diagram">
                <div node_ref=container></div>
                {overlay}
            </div>
            <dl class="metrics">{move || panel.get().metrics.into_iter().map(render_metric).collect_view()}</dl>
        </div>
    }
    .into_any()
}

/// Renders `content(count)` while `count` is positive, and rebuilds it only when `count` changes.
fn render_view_with_count(
    count: impl Fn() -> usize + Send + Sync + 'static,
    content: impl Fn(usize) -> AnyView + Send + 'static,
) -> AnyView {
    fn render_boxed(count: Memo<usize>, content: Box<dyn Fn(usize) -> AnyView + Send>) -> AnyView {
        (move || {
            Some(count.get()).filter(|&count| count > 0).map(|count| untrack(|| content(count)))
        })
        .into_any()
    }
    render_boxed(Memo::new(move |_| count()), Box::new(content))
}

/// Renders `content` while `condition` is true.
fn render_conditional_view(
    condition: impl Fn() -> bool + Send + Sync + 'static,
    content: impl Fn() -> AnyView + Send + 'static,
) -> AnyView {
    render_view_with_count(move || condition().into(), move |_| content())
}

fn render_panels(state: FigureState, editor: SandboxEditor) -> AnyView {
    let chart = Memo::new(move |_| state.with_rendered_figure(|rendered| rendered.chart.clone()));
    let panels = render_view_with_count(
        move || state.with_rendered_figure(|rendered| Some(rendered.panels.len())).unwrap_or(0),
        move |count| {
            let overlay =
                |index| (index == 0 && editor.is_enabled()).then(|| editor.render_overlay());
            (0..count)
                .map(|index| render_panel(state, index, overlay(index)))
                .collect_view()
                .into_any()
        },
    );
    let plot = move || {
        let table = move || chart.get().map(|chart| view! { <DataTable table=chart.to_table() /> });
        view! {
            <div class="scene plot">
                <h3>{move || chart.get().map(|chart| chart.title)}</h3>
                <ChartView figure=chart />
                <Disclosure summary="Values as a table">{table}</Disclosure>
            </div>
        }
        .into_any()
    };
    let plot = render_conditional_view(move || chart.read().is_some(), plot);
    view! { <div class="scenes">{panels}{plot}</div> }.into_any()
}

fn render_header(state: FigureState, title: String) -> AnyView {
    let router = state.app.router;
    let reset =
        move |()| router.update_query(Page::Learn, "", |query| state.clear_control_values(query));
    let embed = move |()| state.app.embed.open_dialog(Some(&state.spec.read_value().name));
    view! {
        <header>
            <h2>{title}</h2>
            <div class="actions">
                <Button class="button-link" label="Reset" on_press=Callback::new(reset) />
                <IconButton icon="embed" label="Embed this figure" on_press=Callback::new(embed) />
            </div>
        </header>
    }
    .into_any()
}

pub fn render_figure(state: FigureState) -> AnyView {
    let FigureSpec { name, title, caption, controls, .. } = state.spec.get_value();
    let (editor, player) = (SandboxEditor::new(state), AnimationPlayer::new(state));
    let controls =
        controls.into_iter().map(|control| render_control(state, control)).collect_view();
    let data = || view! { <DatasetCard /> <DatasetPlaceholder /> }.into_any();
    let render_explanation = move || {
        let texts = state.with_rendered_figure(|rendered| {
            Some([rendered.headline.clone(), rendered.explanation.clone()])
        });
        let [headline, explanation] = texts.unwrap_or_default();
        vec![
            render_paragraph("figure-headline", headline),
            render_paragraph("figure-explanation", explanation),
        ]
    };
    let parts = vec![
        render_header(
            state,
            if title.is_empty() { crate::util::text::humanize_name(&name) } else { title },
        ),
        render_conditional_view(move || state.uses_current_dataset.get(), data),
        view! { <div class="controls">{controls}</div> }.into_any(),
        render_conditional_view(move || editor.is_enabled(), move || editor.render_toolbar()),
        (move || state.error.read().as_ref().map(render_error)).into_any(),
        render_panels(state, editor),
        render_conditional_view(move || player.is_enabled(), move || player.render_controls()),
    ];
    view! {
        <figure class="card lesson-figure" data-figure=name tabindex="-1" aria-busy=move || state.is_busy.get().to_string() on:keydown=move |event| editor.handle_undo_shortcut(&event)>
            <ProgressBar label="Computing the figure" fraction=state.progress />
            {parts}
            <div class="figure-description" aria-live=move || if player.is_playing.get() { "off" } else { "polite" }>
                {render_explanation}
            </div>
            <figcaption>
                {render_html("prose", &caption)}
                {move || render_paragraph("source", state.with_rendered_figure(|rendered| Some(rendered.data_description.clone())).unwrap_or_default())}
            </figcaption>
        </figure>
    }
    .into_any()
}
