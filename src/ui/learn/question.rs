//! A lesson question: its form, the answer check, and the stored record of correct answers.

use leptos::prelude::*;

use super::elements::render_html;
use super::figure_state::FigureStates;
use crate::lesson::{AnswerResult, ControlValues, LessonQuestion};
use crate::ui::browser::open_local_storage;
use crate::ui::route::Page;
use crate::ui::state::AppState;
use crate::ui::widgets::{Button, Select, render_paragraph};

#[derive(Clone, Copy, PartialEq)]
enum QuestionState {
    Unanswered,
    /// Waiting for the figures to finish rendering.
    Checking,
    Checked(AnswerResult),
    Revealed,
}

/// Returns the `localStorage` key, which includes the path because sites on one host share storage.
fn build_storage_key(lesson: &str, question_index: usize) -> String {
    let path = window().location().pathname().unwrap_or_default();
    format!("commlab-answered {} {lesson} {question_index}", path.trim_end_matches("index.html"))
}

pub fn is_question_solved(lesson: &str, question_index: usize) -> bool {
    open_local_storage()
        .and_then(|store| store.get_item(&build_storage_key(lesson, question_index)).ok()?)
        .is_some()
}

fn render_answer_input(question: &LessonQuestion, answer_input: RwSignal<String>) -> AnyView {
    if question.options.is_empty() {
        let on_input = move |event| answer_input.set(event_target_value(&event));
        return view! { <input type="text" aria-label="Your answer" required on:input=on_input /> }
            .into_any();
    }
    let options = question.options.iter().map(|option| (option.clone(), option.clone()));
    let options =
        Vec::from_iter([(String::new(), "Choose…".to_owned())].into_iter().chain(options));
    let on_change = Callback::new(move |option| answer_input.set(option));
    view! { <Select label="Your answer" options value=answer_input on_change /> }.into_any()
}

/// Sets the controls of the figures that `question` depends on to its solution.
fn apply_solution(app: AppState, figure_states: FigureStates, question: &LessonQuestion) {
    app.router.update_query(Page::Learn, "", |query| {
        question
            .value_names()
            .filter_map(|name| figure_states.find_figure(name))
            .for_each(|figure_state| figure_state.clear_control_values(query));
        question.solution.iter().for_each(|(key, value)| query.set(key, value));
    });
}

pub fn render_question(
    app: AppState,
    figure_states: FigureStates,
    question: &LessonQuestion,
    lesson: &str,
    question_index: usize,
) -> AnyView {
    let (state, answer_input) =
        (RwSignal::new(QuestionState::Unanswered), RwSignal::new(String::new()));
    let (stored_question, storage_key) =
        (StoredValue::new(question.clone()), build_storage_key(lesson, question_index));
    let dependencies = question
        .value_names()
        .filter_map(|name| figure_states.find_figure(name))
        .collect::<Vec<_>>();
    let control_values = Memo::new(move |_| {
        Vec::from_iter(dependencies.iter().map(|figure_state| figure_state.control_values.get()))
    });
    // Feedback is valid only while the figures' control values are unchanged.
    Effect::new(move |previous: Option<(QuestionState, Vec<ControlValues>)>| {
        let current = (state.get(), control_values.get());
        let is_stale =
            previous.is_some_and(|previous| previous.0 == current.0 && previous.1 != current.1);
        if is_stale
            && matches!(
                current.0,
                QuestionState::Revealed | QuestionState::Checked(AnswerResult::Correct)
            )
        {
            state.set(QuestionState::Unanswered);
        }
        current
    });
    Effect::new(move |_| {
        if state.get() == QuestionState::Checking
            && figure_states.to_vec().iter().all(|figure_state| !figure_state.is_busy.get())
        {
            let result = stored_question
                .read_value()
                .check_answer(&answer_input.get(), &|name| figure_states.find_value(name));
            open_local_storage()
                .filter(|_| result == AnswerResult::Correct)
                .map(|store| store.set_item(&storage_key, ""));
            state.set(QuestionState::Checked(result));
        }
    });
    let on_submit = move |event: web_sys::SubmitEvent| {
        event.prevent_default();
        state.set(QuestionState::Checking);
    };
    let on_reveal = Callback::new(move |()| {
        apply_solution(app, figure_states, &stored_question.read_value());
        state.set(QuestionState::Revealed);
    });
    let can_reveal = !question.has_goal() || !question.solution.is_empty();
    let feedback = move || match (state.get(), &stored_question.read_value().answer) {
        (QuestionState::Unanswered, _) => ("open", String::new()),
        (QuestionState::Checking, _) => ("open", "Checking…".to_owned()),
        (QuestionState::Checked(AnswerResult::Correct), _) => ("correct", "Correct.".to_owned()),
        (QuestionState::Checked(AnswerResult::GoalNotMet), _) => {
            ("incorrect", "Not yet: the figure does not show that.".to_owned())
        }
        (QuestionState::Checked(AnswerResult::Incorrect), _) => {
            ("incorrect", "That is not the answer.".to_owned())
        }
        (QuestionState::Revealed, Some(_)) => {
            let answer = stored_question
                .read_value()
                .resolve_expected_answer(&|name| figure_states.find_value(name));
            (
                "revealed",
                format!("The answer is {}.", answer.map_or("…".to_owned(), |answer| answer.text)),
            )
        }
        (QuestionState::Revealed, None) => {
            ("revealed", "The figure now shows one solution.".to_owned())
        }
    };
    view! {
        <form class="card quiz" data-state=move || feedback().0 on:submit=on_submit>
            <h2>"Try it"</h2>
            {render_html("prose", &question.prompt)}
            <div class="row">
                {question.answer.as_ref().map(|_| render_answer_input(question, answer_input))}
                <button class="primary">"Check"</button>
                {can_reveal.then(|| view! { <Button class="button-link" label="Show me" on_press=on_reveal /> })}
            </div>
            <div role="status">
                {move || render_paragraph("feedback", feedback().1)}
                {render_html("prose quiz-hint", &question.hint)}
                {render_html("prose quiz-explanation", &question.explanation)}
            </div>
        </form>
    }
    .into_any()
}
