//! Forms generated from setting descriptors.

use leptos::prelude::*;

use super::controls::{Button, Checkbox, Select};
use super::error::render_error;
use super::popover::HelpPopover;
use crate::settings::{AUTO, Descriptor, Setting, SettingType, Spec};
use crate::util::text::humanize_name;
use crate::{Error, Result};

const SLIDER_STEPS: f64 = 100.0;

/// The subrange of a setting that its slider covers. The text input accepts the full range.
#[derive(Clone, Copy)]
struct SliderScale {
    low: f64,
    high: f64,
    is_logarithmic: bool,
    is_integer: bool,
}

impl SliderScale {
    fn from_setting(setting: &Setting) -> Option<Self> {
        let (min, max, is_integer) = match setting.kind {
            SettingType::Number { min, max } => (min, max, false),
            SettingType::Count { min, max } => (min.into(), max.into(), true),
            _ => return None,
        };
        let default = setting.default.parse().ok().filter(|&default: &f64| default > 0.0);
        let (low, high, is_logarithmic) = match default {
            Some(default) if max > 50.0 * default && (!is_integer || default >= 20.0) => {
                ((default / 10.0).max(min), default * 10.0, true)
            }
            _ => {
                (min, max.min(default.map_or(0.0, |default| 5.0 * default).max(min + 30.0)), false)
            }
        };
        Some(Self { low, high, is_logarithmic, is_integer })
    }

    fn step_count(self) -> f64 {
        match self.is_integer && !self.is_logarithmic {
            true => (self.high - self.low).min(SLIDER_STEPS),
            false => SLIDER_STEPS,
        }
    }

    fn transform_value(self, value: f64) -> f64 {
        if self.is_logarithmic { value.ln() } else { value }
    }

    fn convert_value_to_position(self, value: f64) -> f64 {
        let [low, high, value] =
            [self.low, self.high, value].map(|value| self.transform_value(value));
        ((value - low) / (high - low)).clamp(0.0, 1.0) * self.step_count()
    }

    /// Returns the value at `position`, rounded to three significant digits to keep URLs short.
    fn convert_position_to_value(self, position: f64) -> String {
        let [low, high] = [self.low, self.high].map(|value| self.transform_value(value));
        let value = low + (high - low) * position / self.step_count();
        let value = if self.is_logarithmic { value.exp() } else { value };
        let value: f64 = format!("{value:.2e}").parse().unwrap_or(value);
        (if self.is_integer { value.round() } else { value }).clamp(self.low, self.high).to_string()
    }
}

/// The labelled input of one setting. `on_change` rejects a value by returning an error.
#[component]
fn SettingField(
    setting: &'static Setting,
    #[prop(into)] value: Signal<String>,
    on_change: Callback<String, Result<()>>,
    /// Whether to show only the text input.
    #[prop(optional)]
    hide_slider: bool,
) -> impl IntoView {
    let error = RwSignal::new(None::<Error>);
    let apply_change = Callback::new(move |text: String| error.set(on_change.run(text).err()));
    Effect::watch(move || value.track(), move |(), _, _| error.set(None), false);
    let label = humanize_name(setting.name);
    let slider = SliderScale::from_setting(setting).filter(|_| !hide_slider).map(|scale| {
        let position = move || {
            value.read().parse().map_or(0.0, |value| scale.convert_value_to_position(value))
        };
        let on_input = move |event| {
            apply_change.run(
                scale.convert_position_to_value(event_target_value(&event).parse().unwrap_or(0.0)),
            )
        };
        view! {
            <input
                type="range"
                aria-label=format!("{label}, slider")
                aria-valuetext=value
                min="0"
                max=scale.step_count()
                prop:value=position
                on:input=on_input
            />
        }
    });
    let control = match setting.kind {
        SettingType::Flag => {
            let checked = Signal::derive(move || *value.read() == "true");
            let on_change =
                Callback::new(move |checked: bool| apply_change.run(checked.to_string()));
            view! { <Checkbox label=label.clone() checked on_change /> }.into_any()
        }
        SettingType::Choice(choices) => {
            let choices = setting.is_optional().then_some(&AUTO).into_iter().chain(choices);
            let options: Vec<_> =
                choices.map(|&choice| (choice.to_owned(), choice.to_owned())).collect();
            view! { <Select label=label.clone() options value on_change=apply_change /> }.into_any()
        }
        _ => {
            let on_commit = move |event| apply_change.run(event_target_value(&event));
            let aria_invalid = move || error.read().is_some().to_string();
            view! {
                <input
                    type="text"
                    aria-label=label.clone()
                    aria-invalid=aria_invalid
                    spellcheck="false"
                    prop:value=value
                    on:change=on_commit
                />
            }
            .into_any()
        }
    };
    let name = (!matches!(setting.kind, SettingType::Flag))
        .then(|| view! { <span class="name">{label.clone()}</span> });
    let text = format!("{} The value must be {}.", setting.help, setting.describe_range());
    view! {
        <div class="field">
            {name}<HelpPopover term=label text />{control}{slider}
            {move || error.read().as_ref().map(render_error)}
        </div>
    }
}

/// Returns `spec` with `key` set to `value`, validated and without default values.
fn update_spec(
    descriptor: &'static Descriptor,
    spec: Spec,
    key: &str,
    value: &str,
    allow_sweeps: bool,
) -> Result<Spec> {
    let value = if allow_sweeps { value.replace(',', "|") } else { value.to_owned() };
    let spec = spec.with_value(key, value.trim());
    let Some((swept_key, points)) = spec.expand_sweep()?.filter(|_| allow_sweeps) else {
        return Ok(descriptor.validate_spec(&spec)?.to_short_spec());
    };
    let validated =
        points.iter().map(|point| descriptor.validate_spec(point)).collect::<Result<Vec<_>>>()?;
    let values: Vec<&str> =
        validated.iter().map(|settings| settings.get_text(&swept_key)).collect();
    Ok(validated[0].to_short_spec().with_value(&swept_key, values.join("|")))
}

/// A [`SettingField`] for each setting of `descriptor`. `on_change` receives only valid specs.
#[component]
pub fn SettingsForm(
    descriptor: &'static Descriptor,
    #[prop(into)] spec: Signal<Spec>,
    on_change: Callback<Spec>,
    /// Whether a setting may have several values.
    #[prop(optional)]
    allow_sweeps: bool,
) -> impl IntoView {
    let render_field = move |setting: &'static Setting| {
        let explicit_value = move || {
            let separator = if allow_sweeps { ", " } else { "|" };
            spec.read().get_value(setting.name).map(|value| value.replace('|', separator))
        };
        let value = Memo::new(move |_| explicit_value().unwrap_or(setting.default.to_owned()));
        let on_change = Callback::new(move |text: String| {
            let text = if text.trim().is_empty() { setting.default } else { &text };
            update_spec(descriptor, spec.get_untracked(), setting.name, text, allow_sweeps)
                .map(|spec| on_change.run(spec))
        });
        view! { <SettingField setting value on_change /> }
    };
    descriptor.settings.iter().map(render_field).collect_view()
}

/// Returns the summary and the source of a detector, task or sample.
pub fn format_description(descriptor: &Descriptor) -> String {
    format!("{}\n\nSource: {}", descriptor.summary, descriptor.source)
}

/// A text input for an integer within the range of `setting`.
#[component]
pub fn IntegerField(
    setting: &'static Setting,
    #[prop(into)] count: Signal<u64>,
    on_change: Callback<u64>,
) -> impl IntoView {
    let on_change = Callback::new(move |text: String| {
        let is_in_range = |count: &u32| matches!(setting.kind, SettingType::Count { min, max } if (min..=max).contains(count));
        let range_error =
            || Error::Setting(format!("{} must be {}", setting.name, setting.describe_range()));
        text.trim()
            .parse()
            .ok()
            .filter(is_in_range)
            .map(|count| on_change.run(count.into()))
            .ok_or_else(range_error)
    });
    view! {
        <SettingField setting hide_slider=true value=Signal::derive(move || count.get().to_string()) on_change />
    }
}

static SEED_SETTING: Setting = Setting {
    name: "seed",
    help: "The seed of the random number generator. The same seed gives the same result here and on \
           the command line, and another seed shows how much the result varies.",
    kind: SettingType::Count { min: 0, max: u32::MAX },
    default: "0",
};

#[component]
pub fn SeedField(seed: Memo<u64>, on_change: Callback<u64>) -> impl IntoView {
    let on_next_seed = Callback::new(move |()| on_change.run(seed.get_untracked().wrapping_add(1)));
    view! {
        <div class="seed">
            <IntegerField setting=&SEED_SETTING count=seed on_change />
            <Button label="New seed" on_press=on_next_seed />
        </div>
    }
}
