//! Validates a lesson by rendering its figures and checking its questions, without a browser.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::{
    AnswerResult, ControlValues, DRAWING_KEY, FigureRenderer, FigureSpec, FigureValue, Lesson,
    LessonPart, LessonQuestion, RenderedFigure, STEP_KEY,
};
use crate::data::Dataset;
use crate::error::make_unknown_name_error;
use crate::progress::Unwatched;
use crate::{Error, Result};

type RenderedFigureMap = BTreeMap<String, RenderedFigure>;

/// Renders the figures and checks the questions of one lesson.
pub struct LessonValidator<'a> {
    lesson: &'a Lesson,
    load_dataset: &'a dyn Fn(&str) -> Result<Arc<Dataset>>,
    renderer: FigureRenderer,
}

fn lookup_value(rendered_figures: &RenderedFigureMap, name: &str) -> Option<FigureValue> {
    let (figure, value) = name.split_once('.')?;
    rendered_figures.get(figure)?.find_value(value).cloned()
}

impl<'a> LessonValidator<'a> {
    /// Creates a validator. `load_dataset` loads the datasets that
    /// [`FigureSpec::resolve_required_dataset`] names.
    pub fn new(lesson: &'a Lesson, load_dataset: &'a dyn Fn(&str) -> Result<Arc<Dataset>>) -> Self {
        Self { lesson, load_dataset, renderer: FigureRenderer::default() }
    }

    fn render_figure(
        &mut self,
        figure: &FigureSpec,
        control_values: &ControlValues,
    ) -> Result<RenderedFigure> {
        let dataset = figure
            .resolve_required_dataset(control_values)?
            .map(|name| (self.load_dataset)(&name))
            .transpose()?;
        self.renderer.render_figure(figure, control_values, dataset.as_ref(), &mut Unwatched)
    }

    /// Renders every figure, and returns the results by figure name.
    ///
    /// # Errors
    ///
    /// Returns an error if `control_values` has an unknown control or value, or a figure fails.
    pub fn render_figures(&mut self, control_values: &ControlValues) -> Result<RenderedFigureMap> {
        control_values
            .iter()
            .try_for_each(|(key, value)| self.validate_control_value(key, value))?;
        let figures = self.lesson.figures();
        figures
            .map(|figure| Ok((figure.name.clone(), self.render_figure(figure, control_values)?)))
            .collect()
    }

    fn validate_control_value(&self, key: &str, value: &str) -> Result<()> {
        let mut known_controls = Vec::new();
        for figure in self.lesson.figures() {
            if [STEP_KEY, DRAWING_KEY]
                .map(|candidate| figure.format_control_key(candidate))
                .iter()
                .any(|candidate| candidate == key)
            {
                return Ok(());
            }
            known_controls.extend(
                figure
                    .controls
                    .iter()
                    .map(|control| (figure.format_control_key(&control.name), control)),
            );
        }
        let Some((_, control)) = known_controls.iter().find(|entry| entry.0 == key) else {
            return Err(make_unknown_name_error(
                "control",
                key,
                known_controls.iter().map(|entry| &*entry.0),
            ));
        };
        let options = control.options.iter().map(|option| &*option.0);
        control
            .find_option(value)
            .map(drop)
            .ok_or_else(|| make_unknown_name_error(&format!("value of {key}"), value, options))
    }

    /// Returns the errors found with the default control values, at both ends of each slider, at
    /// each option of a list, and with each question's solution.
    pub fn collect_errors(&mut self) -> Vec<Error> {
        let (lesson, mut rendered_figures, mut errors) =
            (self.lesson, RenderedFigureMap::new(), Vec::new());
        for part in &lesson.parts {
            match part {
                LessonPart::Error(error) => errors.push(error.clone()),
                LessonPart::Figure(figure) => match self.validate_controls(figure) {
                    Ok(rendered) => _ = rendered_figures.insert(figure.name.clone(), rendered),
                    Err(error) => errors.push(figure.add_error_location(error)),
                },
                LessonPart::Text(_) | LessonPart::Question(_) => {}
            }
        }
        for (name, line) in &lesson.values {
            let Some((figure, value)) = name.split_once('.') else { continue };
            if let Some(rendered) =
                rendered_figures.get(figure).filter(|rendered| rendered.find_value(value).is_none())
            {
                let known_names = rendered.values.iter().map(|value| &*value.name);
                errors.push(Error::at_line(
                    &lesson.file,
                    *line,
                    make_unknown_name_error("value", value, known_names),
                ));
            }
        }
        if errors.is_empty() {
            for question in lesson.questions() {
                let error = self.validate_question(question, &rendered_figures).err();
                errors
                    .extend(error.map(|error| Error::at_line(&lesson.file, question.line, error)));
            }
        }
        errors
    }

    fn validate_controls(&mut self, figure: &FigureSpec) -> Result<RenderedFigure> {
        for control in &figure.controls {
            let stride = if control.is_slider { control.options.len() - 1 } else { 1 };
            for (value, _) in control.options.iter().step_by(stride) {
                self.render_figure(
                    figure,
                    &ControlValues::from([(
                        figure.format_control_key(&control.name),
                        value.clone(),
                    )]),
                )?;
            }
        }
        self.render_figure(figure, &ControlValues::new())
    }

    fn validate_question(
        &mut self,
        question: &LessonQuestion,
        initial_figures: &RenderedFigureMap,
    ) -> Result<()> {
        let reject = |message: &str| Err(Error::Setting(message.to_owned()));
        let check_answer = |input: &str, rendered: &RenderedFigureMap| {
            question.check_answer(input, &|name| lookup_value(rendered, name))
        };
        if question.has_goal() && check_answer("", initial_figures) != AnswerResult::GoalNotMet {
            return reject(
                "the default control values already satisfy the goal; change a start value",
            );
        }
        if question.has_goal() && question.solution.is_empty() {
            return Ok(());
        }
        let solved = self.render_figures(&question.solution)?;
        if check_answer("", &solved) == AnswerResult::GoalNotMet {
            return reject("the solution does not satisfy the goal");
        }
        let is_correct = |option: &String| check_answer(option, &solved) == AnswerResult::Correct;
        if !question.options.is_empty() && !question.options.iter().any(is_correct) {
            return reject("none of the options matches the answer");
        }
        Ok(())
    }
}
