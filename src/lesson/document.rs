//! Parses a lesson's Markdown file into text, figures and questions.

use pulldown_cmark::{
    CodeBlockKind, Event, HeadingLevel, Options, Parser, Tag, TextMergeWithOffset,
};
use serde::{Deserialize, Serialize};

use super::markdown::{
    InteractiveBlock, RenderedMarkdown, SpannedEvent, extract_plain_text, parse_interactive_block,
};
use super::toml_block::{TomlBlock, normalize_newlines};
use super::{FigureSpec, LessonQuestion};
use crate::error::{find_line_number, make_unknown_name_error};
use crate::util::text::format_thousands;
use crate::{Error, Result};

const MAX_LESSON_BYTES: usize = 200_000;

/// A parsed lesson. An error in one part does not affect the others.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Lesson {
    /// The path of the source file.
    pub file: String,
    /// The text of the first level-1 heading.
    pub title: String,
    /// The plain text of the first paragraph.
    pub summary: String,
    /// The content other than the title, in order.
    pub parts: Vec<LessonPart>,
    /// Each `figure.value` that the text and questions reference, with its line number.
    pub values: Vec<(String, u64)>,
    /// The name of each linked lesson, with its line number.
    pub links: Vec<(String, u64)>,
    /// The paths of its images, relative to the site directory.
    pub images: Vec<String>,
}

/// One part of a [`Lesson`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum LessonPart {
    /// Sanitized HTML. Each element with a `data-value` attribute is a placeholder for that value.
    Text(String),
    /// An interactive figure.
    Figure(FigureSpec),
    /// A question.
    Question(LessonQuestion),
    /// An error in the source file, in place of the invalid part.
    Error(Error),
}

/// Groups the Markdown events of `text` by top-level block (paragraph, heading, list or fence).
fn parse_top_level_blocks(text: &str) -> Vec<Vec<SpannedEvent<'_>>> {
    let options = Options::ENABLE_MATH
        | Options::ENABLE_TABLES
        | Options::ENABLE_STRIKETHROUGH
        | Options::ENABLE_YAML_STYLE_METADATA_BLOCKS;
    let (mut blocks, mut depth) = (Vec::<Vec<SpannedEvent>>::new(), 0);
    for spanned_event in TextMergeWithOffset::new(Parser::new_ext(text, options).into_offset_iter())
    {
        blocks.extend((depth == 0).then(Vec::new));
        match spanned_event.0 {
            Event::Start(_) => depth += 1,
            Event::End(_) => depth -= 1,
            _ => {}
        }
        blocks.last_mut().expect("an event at depth 0 starts a block").push(spanned_event);
    }
    blocks
}

struct LessonParser<'a> {
    text: &'a str,
    lesson: Lesson,
    /// The events since the last figure or question.
    pending_events: Vec<SpannedEvent<'a>>,
    /// The names of invalid figures, so that references to their values raise no further errors.
    invalid_figures: Vec<String>,
}

impl Lesson {
    /// Parses the Markdown `text` of a lesson. `file` is the path shown in errors.
    ///
    /// # Errors
    ///
    /// Returns an error if `text` is too large or has no title. Other errors become
    /// [`LessonPart::Error`] parts.
    pub fn parse(file: &str, text: &str) -> Result<Self> {
        if text.len() > MAX_LESSON_BYTES {
            let max_bytes = format_thousands(MAX_LESSON_BYTES as u64);
            return Err(Error::in_file(
                file,
                format!("exceeds the limit of {max_bytes} bytes; split the lesson"),
            ));
        }
        let text = &normalize_newlines(text);
        let lesson = Self { file: file.to_owned(), ..Self::default() };
        let mut parser =
            LessonParser { text, lesson, pending_events: Vec::new(), invalid_figures: Vec::new() };
        parse_top_level_blocks(text).into_iter().for_each(|block| parser.add_block(block));
        parser.finish()
    }

    /// Returns the figures, in order.
    pub fn figures(&self) -> impl Iterator<Item = &FigureSpec> {
        self.parts.iter().filter_map(|part| match part {
            LessonPart::Figure(figure) => Some(figure),
            _ => None,
        })
    }

    /// Returns the questions, in order.
    pub fn questions(&self) -> impl Iterator<Item = &LessonQuestion> {
        self.parts.iter().filter_map(|part| match part {
            LessonPart::Question(question) => Some(question),
            _ => None,
        })
    }
}

impl<'a> LessonParser<'a> {
    fn add_block(&mut self, block: Vec<SpannedEvent<'a>>) {
        let block_text = || extract_plain_text(block.iter().map(|spanned_event| &spanned_event.0));
        match &block[0].0 {
            Event::Start(Tag::MetadataBlock(_)) => return,
            Event::Start(Tag::Heading { level: HeadingLevel::H1, .. })
                if self.lesson.title.is_empty() =>
            {
                self.lesson.title = block_text();
                return;
            }
            Event::Start(Tag::Paragraph) if self.lesson.summary.is_empty() => {
                let paragraph_text = block_text();
                let segments = paragraph_text
                    .split("{{")
                    .map(|segment| segment.split_once("}}").map_or(segment, |(_, rest)| rest));
                self.lesson.summary = Vec::from_iter(segments).join("…");
            }
            Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(info_string))) => {
                let line_offset = find_line_number(self.text, block[0].1.start);
                let toml_block =
                    TomlBlock { file: self.lesson.file.clone(), line_offset, text: block_text() };
                match parse_interactive_block(info_string) {
                    Some(InteractiveBlock::Figure(name)) => {
                        return self.add_figure(name, toml_block);
                    }
                    Some(InteractiveBlock::Question) => return self.add_question(&toml_block),
                    None => {}
                }
            }
            _ => {}
        }
        self.pending_events.extend(block);
    }

    fn add_figure(&mut self, name: &str, toml_block: TomlBlock) {
        self.flush_text();
        let line = toml_block.line_offset;
        let mut figure = FigureSpec::new(name, toml_block, &Vec::from_iter(self.lesson.figures()));
        match &mut figure {
            Ok(figure) => self.render_markdown_field(&mut figure.caption, line),
            Err(_) => self.invalid_figures.push(name.to_owned()),
        }
        self.lesson.parts.push(figure.map_or_else(LessonPart::Error, LessonPart::Figure));
    }

    fn add_question(&mut self, toml_block: &TomlBlock) {
        self.flush_text();
        let (mut question, line) = (LessonQuestion::new(toml_block), toml_block.line_offset);
        if let Ok(question) = &mut question {
            self.lesson.values.extend(question.value_names().map(|name| (name.to_owned(), line)));
            for text in [&mut question.prompt, &mut question.hint, &mut question.explanation] {
                self.render_markdown_field(text, line);
            }
        }
        self.lesson.parts.push(question.map_or_else(LessonPart::Error, LessonPart::Question));
    }

    /// Replaces the Markdown `text`, a TOML value in the block that starts at `line`, with HTML.
    fn render_markdown_field(&mut self, text: &mut String, line: u64) {
        let mut rendered = RenderedMarkdown::new(parse_top_level_blocks(text).concat(), text);
        // In a double-quoted TOML string, \frac, \times, \beta and \rho start with these escapes.
        if text.contains(['\u{c}', '\t', '\u{8}', '\r']) {
            let message =
                "a backslash between double quotes is a TOML escape; use 'single quotes' instead";
            rendered.errors.push((0, message.to_owned()));
        }
        *text = std::mem::take(&mut rendered.html);
        self.add_rendered_markdown(rendered, |_| line);
    }

    fn flush_text(&mut self) {
        let text = self.text;
        let rendered = RenderedMarkdown::new(std::mem::take(&mut self.pending_events), text);
        self.add_rendered_markdown(rendered, |offset| find_line_number(text, offset));
    }

    fn add_rendered_markdown(
        &mut self,
        rendered: RenderedMarkdown,
        line_of_offset: impl Fn(usize) -> u64,
    ) {
        let lesson = &mut self.lesson;
        lesson.parts.extend((!rendered.html.is_empty()).then_some(LessonPart::Text(rendered.html)));
        for (offset, message) in rendered.errors {
            lesson.parts.push(LessonPart::Error(Error::at_line(
                &lesson.file,
                line_of_offset(offset),
                message,
            )));
        }
        lesson.values.extend(
            rendered.values.into_iter().map(|(offset, name)| (name, line_of_offset(offset))),
        );
        lesson.links.extend(
            rendered.links.into_iter().map(|(offset, name)| (name, line_of_offset(offset))),
        );
        lesson.images.extend(rendered.images);
    }

    fn finish(mut self) -> Result<Lesson> {
        self.flush_text();
        let mut lesson = self.lesson;
        if lesson.title.is_empty() {
            let message = "has no title; start it with a line such as: # My lesson";
            return Err(Error::in_file(lesson.file, message));
        }
        let figure_names: Vec<String> =
            lesson.figures().map(|figure| figure.name.clone()).collect();
        for (value, line) in &lesson.values {
            let figure = value.split('.').next().unwrap_or_default();
            if !figure_names.iter().chain(&self.invalid_figures).any(|name| name == figure) {
                let unknown_error = make_unknown_name_error(
                    "figure",
                    figure,
                    figure_names.iter().map(String::as_str),
                );
                lesson.parts.insert(
                    0,
                    LessonPart::Error(Error::at_line(&lesson.file, *line, unknown_error)),
                );
            }
        }
        Ok(lesson)
    }
}
