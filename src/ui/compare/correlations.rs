//! Correlations between the task score and the properties of the communities.

use leptos::prelude::*;

use super::state::CompareState;
use crate::report::figures;
use crate::study::{COMMUNITY_PROPERTIES, MIN_DETECTORS_FOR_CORRELATION, Results, Study};
use crate::ui::browser::IdentityArc;
use crate::ui::widgets::{Button, Card, FigureCard, Select};
use crate::util::text::capitalize_first_letter;

#[component]
pub fn CorrelationSection(
    compare: CompareState,
    results: Memo<Option<IdentityArc<Results>>>,
    is_live: bool,
) -> impl IntoView {
    let explanation = Memo::new(move |_| results.get()?.explanation.clone());
    let options = Memo::new(move |_| {
        let correlations =
            explanation.get().into_iter().flat_map(|explanation| explanation.correlations);
        let properties = correlations.filter_map(|correlation| correlation.find_property());
        properties
            .map(|property| (property.name.to_owned(), capitalize_first_letter(property.title)))
            .collect::<Vec<_>>()
    });
    let selected_property = RwSignal::new(String::new());
    let value = Memo::new(move |_| {
        let options = options.get();
        let option =
            options.iter().find(|option| option.0 == *selected_property.read()).or(options.first());
        option.map(|option| option.0.clone()).unwrap_or_default()
    });
    let scatter = Memo::new(move |_| {
        let property =
            COMMUNITY_PROPERTIES.iter().find(|property| property.name == *value.read())?;
        figures::plot_property_scatter(&*results.get()?, property)
    });
    // The default caption is the explanation, which is already shown above the chart.
    let correlations = Memo::new(move |_| {
        let figure = figures::plot_correlations(&*results.get()?)?;
        Some(figures::ReportFigure {
            caption: "Lines are 95% confidence intervals.".into(),
            ..figure
        })
    });
    let on_change = Callback::new(move |name| selected_property.set(name));
    let render_heading = move || {
        let can_add_sweep = is_live && results.get()?.sweeps.is_empty();
        let hint = can_add_sweep.then(|| {
            format!(
                "Correlating the scores with the properties of the communities needs at least \
                 {MIN_DETECTORS_FOR_CORRELATION} detectors or sweep points."
            )
        });
        let text = explanation.get().map(|explanation| explanation.text).or(hint)?;
        let sweep_button = can_add_sweep.then(|| {
            let on_press =
                Callback::new(move |()| compare.update_detectors("", Study::add_granularity_sweep));
            view! { <Button label="Add a Louvain resolution sweep" on_press /> }
        });
        Some(view! {
            <Card title="Scores and community properties" class="wide" tools=sweep_button.into_any()>
                <p>{text}</p>
            </Card>
        })
    };
    view! {
        {render_heading}
        <FigureCard figure=correlations />
        <FigureCard
            figure=scatter
            tools=move || view! { <Select label="Property" options value on_change /> }
        />
    }
}
