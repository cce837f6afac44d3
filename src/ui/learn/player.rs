//! Playback controls for a figure's animation steps.

use std::time::Duration;

use leptos::prelude::*;

use super::elements::render_slider;
use super::figure_state::FigureState;
use crate::lesson::{LAST_STEP, PlaybackState, STEP_KEY};
use crate::ui::browser::{sleep, spawn_abortable_effect};
use crate::ui::widgets::{IconButton, Select};

const SPEEDS: [u32; 3] = [1, 2, 5];

#[derive(Clone, Copy)]
pub struct AnimationPlayer {
    state: FigureState,
    playback: Memo<Option<PlaybackState>>,
    pub is_playing: RwSignal<bool>,
    speed: RwSignal<String>,
}

impl AnimationPlayer {
    pub fn new(state: FigureState) -> Self {
        let playback = Memo::new(move |_| state.with_rendered_figure(|rendered| rendered.playback));
        let player = Self {
            state,
            playback,
            is_playing: RwSignal::new(false),
            speed: RwSignal::new("1".into()),
        };
        spawn_abortable_effect(move || {
            let PlaybackState { step, last_step, duration_ms } =
                playback.get().filter(|_| player.is_playing.get() && !state.is_busy.get())?;
            let speed: u32 = player.speed.read().parse().ok()?;
            Some(async move {
                if step == last_step {
                    return player.is_playing.set(false);
                }
                sleep(Duration::from_millis((duration_ms / speed).into())).await;
                player.seek_to_step(step + 1);
            })
        });
        player
    }

    pub fn is_enabled(self) -> bool {
        self.playback.read().is_some()
    }

    fn last_step(self) -> u32 {
        self.playback.get().map_or(0, |playback| playback.last_step)
    }

    /// The step in the URL, which is ahead of the rendered step after rapid clicks.
    fn current_step(self) -> u32 {
        let requested_step =
            self.state.control_value(STEP_KEY).map(|step| step.parse().unwrap_or(u32::MAX));
        requested_step
            .or(self.playback.get().map(|playback| playback.step))
            .unwrap_or(0)
            .min(self.last_step())
    }

    /// Seeks to `step`. The final step is stored as [`LAST_STEP`], so that the figure stays at its
    /// end when another setting adds steps.
    fn seek_to_step(self, step: u32) {
        let is_last = step >= untrack(|| self.last_step());
        self.state.set_control_value(
            STEP_KEY,
            if is_last { LAST_STEP.to_owned() } else { step.to_string() },
        );
    }

    fn pause_at_step(self, step: u32) {
        self.is_playing.set(false);
        self.seek_to_step(step);
    }

    fn toggle_playback(self) {
        let step = self.current_step();
        if !self.is_playing.get() {
            self.seek_to_step(if step == self.last_step() { 0 } else { step + 1 });
        }
        self.is_playing.update(|is_playing| *is_playing = !*is_playing);
    }

    pub fn render_controls(self) -> AnyView {
        let render_button = move |icon, label: &'static str, next_step: fn(u32) -> u32| {
            let on_press = Callback::new(move |()| {
                self.pause_at_step(next_step(untrack(|| self.current_step())))
            });
            view! { <IconButton icon label on_press /> }.into_any()
        };
        let scrubber = render_slider(
            "Step".to_owned(),
            Signal::derive(move || self.last_step() as usize),
            Signal::derive(move || self.current_step() as usize),
            Signal::derive(move || format!("{} of {}", self.current_step(), self.last_step())),
            Callback::new(move |step: usize| self.pause_at_step(step as u32)),
        );
        let options = Vec::from(SPEEDS.map(|speed| (speed.to_string(), format!("{speed}×"))));
        let on_change = Callback::new(move |speed| self.speed.set(speed));
        view! {
            <div class="player" role="group" aria-label="Steps">
                {render_button("rewind", "Back to the start", |_| 0)}
                {render_button("back", "Step back", |step| step.saturating_sub(1))}
                <button
                    type="button"
                    class=move || if self.is_playing.get() { "primary icon pause" } else { "primary icon play" }
                    aria-label=move || if self.is_playing.get() { "Pause" } else { "Play" }
                    on:click=move |_| untrack(|| self.toggle_playback())
                ></button>
                {render_button("forward", "Step forward", |step| step + 1)}
                {scrubber}
                <Select label="Speed" options value=self.speed on_change />
            </div>
        }
        .into_any()
    }
}
