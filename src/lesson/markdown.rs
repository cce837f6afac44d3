//! Renders Markdown as sanitized HTML: raw HTML is escaped, and link schemes are restricted.

use std::ops::Range;

use math_core::MathDisplay;
use pulldown_cmark::{CodeBlockKind, Event, HeadingLevel, LinkType, Tag, TagEnd};

use super::formula::render_mathml;
use super::names::{is_valid_name, is_value_name};
use crate::report::markup::escape_html;

pub const LESSON_DIRECTORY: &str = "lessons/";

/// A Markdown event with its byte range in the source.
pub type SpannedEvent<'a> = (Event<'a>, Range<usize>);

/// The rendered text between two figures or questions. Each `usize` is a byte offset in the source.
#[derive(Default)]
pub struct RenderedMarkdown {
    pub html: String,
    /// The name in each `{{figure.value}}` placeholder.
    pub values: Vec<(usize, String)>,
    pub images: Vec<String>,
    /// The name of each linked lesson.
    pub links: Vec<(usize, String)>,
    /// An error message for each element that could not be rendered.
    pub errors: Vec<(usize, String)>,
}

fn create_html_event(html: impl Into<String>) -> Event<'static> {
    Event::InlineHtml(html.into().into())
}

/// Returns the lowercase scheme of `url`, such as `https`, or `None` if it is relative.
fn parse_url_scheme(url: &str) -> Option<String> {
    let (scheme, _) = url.split(['/', '?', '#']).next()?.split_once(':')?;
    Some(scheme.to_lowercase())
}

impl RenderedMarkdown {
    pub fn new(events: Vec<SpannedEvent>, source: &str) -> Self {
        let (mut rendered, mut safe_events) = (Self::default(), Vec::new());
        let mut events = events.into_iter();
        while let Some((event, Range { start, end })) = events.next() {
            let mut take_until = |end: TagEnd| {
                let inner_events = events.by_ref().map(|spanned_event| spanned_event.0);
                inner_events.take_while(|event| *event != Event::End(end)).collect::<Vec<_>>()
            };
            match event {
                Event::Start(Tag::HtmlBlock) => {
                    take_until(TagEnd::HtmlBlock);
                    let text = strip_leading_comment(&source[start..end]);
                    safe_events.push(create_html_event(format!("<p>{}</p>", escape_html(text))));
                }
                Event::Html(tag) | Event::InlineHtml(tag) => {
                    safe_events.push(Event::Text(strip_leading_comment(&tag).to_owned().into()));
                }
                Event::Start(Tag::CodeBlock(kind)) => {
                    if let CodeBlockKind::Fenced(info_string) = &kind
                        && parse_interactive_block(info_string).is_some()
                    {
                        let message = "a figure or question must be a top-level block; unindent it";
                        rendered.errors.push((start, message.to_owned()));
                    }
                    let code = escape_html(&extract_plain_text(&take_until(TagEnd::CodeBlock)));
                    safe_events.push(create_html_event(format!(
                        "<pre tabindex=\"0\"><code>{code}</code></pre>"
                    )));
                }
                Event::Start(Tag::Image { dest_url, .. }) => {
                    let alt_text = extract_plain_text(&take_until(TagEnd::Image));
                    safe_events.push(rendered.render_image(&dest_url, &alt_text, start));
                }
                Event::Start(Tag::Link { link_type: LinkType::Email, dest_url, .. }) => {
                    safe_events.push(rendered.render_link(&format!("mailto:{dest_url}"), start));
                }
                Event::Start(Tag::Link { dest_url, .. }) => {
                    safe_events.push(rendered.render_link(&dest_url, start))
                }
                // The title is the only level-1 heading, so later ones become level 2.
                Event::Start(Tag::Heading { level: HeadingLevel::H1, .. }) => {
                    safe_events.push(create_html_event("<h2>"));
                }
                Event::End(TagEnd::Heading(HeadingLevel::H1)) => {
                    safe_events.push(create_html_event("</h2>"))
                }
                Event::InlineMath(latex) => {
                    safe_events.push(rendered.render_formula(&latex, MathDisplay::Inline, start));
                }
                Event::DisplayMath(latex) => {
                    safe_events.push(rendered.render_formula(&latex, MathDisplay::Block, start));
                }
                Event::Text(text) => {
                    safe_events.push(create_html_event(rendered.render_text(&text, start)))
                }
                other => safe_events.push(other),
            }
        }
        pulldown_cmark::html::push_html(&mut rendered.html, safe_events.into_iter());
        rendered
    }

    fn render_text(&mut self, text: &str, offset: usize) -> String {
        let mut segments = text.split("{{");
        let mut html = escape_html(segments.next().unwrap_or_default());
        for segment in segments {
            let placeholder = segment.split_once("}}").map(|(name, rest)| (name.trim(), rest));
            html += &match placeholder.filter(|(name, _)| is_value_name(name)) {
                Some((name, rest)) => {
                    self.values.push((offset, name.to_owned()));
                    format!(
                        "<span class=\"live-value\" data-value=\"{name}\">…</span>{}",
                        escape_html(rest)
                    )
                }
                None => {
                    let message = placeholder.map(|(name, _)| {
                        format!(
                            "{{{{{name}}}}} must name its figure, in the form {{{{figure.value}}}}"
                        )
                    });
                    self.errors.extend(message.map(|message| (offset, message)));
                    format!("{{{{{}", escape_html(segment))
                }
            };
        }
        html
    }

    fn render_link(&mut self, url: &str, offset: usize) -> Event<'static> {
        const NEW_TAB_ATTRIBUTES: &str = " target=\"_blank\" rel=\"noopener noreferrer\"";
        let lesson = url
            .split('#')
            .next()
            .and_then(|file| file.trim_start_matches("./").strip_suffix(".md"));
        let (url, attributes) = match (parse_url_scheme(url).as_deref(), lesson) {
            (Some("http" | "https" | "mailto"), _) => (url.to_owned(), NEW_TAB_ATTRIBUTES),
            (None, Some(name)) if is_valid_name(name) => {
                self.links.push((offset, name.to_owned()));
                (format!("#/learn/{name}"), "")
            }
            (None, _) if url.starts_with("#/") => (url.to_owned(), ""),
            (None, _) if !url.starts_with('#') => {
                (format!("{LESSON_DIRECTORY}{url}"), NEW_TAB_ATTRIBUTES)
            }
            _ => {
                let message = format!(
                    "unsupported link target \"{url}\"; use a lesson, a file or an https: URL"
                );
                self.errors.push((offset, message));
                return create_html_event("<a>");
            }
        };
        create_html_event(format!("<a href=\"{}\"{attributes}>", escape_html(&url)))
    }

    fn render_image(&mut self, url: &str, alt_text: &str, offset: usize) -> Event<'static> {
        if parse_url_scheme(url).is_some() || url.starts_with('/') {
            let message = format!(
                "an image must have a relative path; copy it into {LESSON_DIRECTORY} and use its \
                 file name"
            );
            self.errors.push((offset, message));
            return create_html_event(escape_html(alt_text));
        }
        let file = format!("{LESSON_DIRECTORY}{url}");
        let html =
            format!("<img src=\"{}\" alt=\"{}\">", escape_html(&file), escape_html(alt_text));
        self.images.push(file);
        create_html_event(html)
    }

    fn render_formula(
        &mut self,
        latex: &str,
        display: MathDisplay,
        offset: usize,
    ) -> Event<'static> {
        create_html_event(match (render_mathml(latex, display), display) {
            (Ok(mathml), MathDisplay::Inline) => mathml,
            // A wide formula scrolls, so it must be focusable for keyboard users.
            (Ok(mathml), MathDisplay::Block) => {
                format!("<span class=\"formula\" tabindex=\"0\">{mathml}</span>")
            }
            (Err(message), _) => {
                self.errors.push((offset, format!("invalid formula: {message}")));
                format!("<code>{}</code>", escape_html(latex))
            }
        })
    }
}

/// A fenced block that declares a figure or a question instead of code.
pub enum InteractiveBlock<'a> {
    Figure(&'a str),
    Question,
}

pub fn parse_interactive_block(info_string: &str) -> Option<InteractiveBlock<'_>> {
    let (kind, name) = info_string.trim().split_once(' ').unwrap_or((info_string, ""));
    match &*kind.to_lowercase() {
        "figure" => Some(InteractiveBlock::Figure(name.trim())),
        "question" => Some(InteractiveBlock::Question),
        _ => None,
    }
}

/// Removes a leading HTML comment, which stays hidden as in other Markdown renderers.
fn strip_leading_comment(html: &str) -> &str {
    match html.trim_start().strip_prefix("<!--") {
        Some(comment) => comment.split_once("-->").map_or("", |(_, rest)| rest),
        None => html,
    }
}

/// Returns the text of `events` without formatting.
pub fn extract_plain_text<'a>(events: impl IntoIterator<Item = &'a Event<'a>>) -> String {
    let fragments = events.into_iter().map(|event| match event {
        Event::Text(text) | Event::Code(text) | Event::InlineMath(text) => text,
        Event::InlineHtml(tag) => strip_leading_comment(tag),
        Event::SoftBreak | Event::HardBreak => " ",
        _ => "",
    });
    fragments.collect()
}
