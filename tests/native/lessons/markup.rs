//! For any lesson source, the rendered HTML has only safe elements, attributes and URLs.

use commlab::internals::{Lesson, LessonPart, create_rng};
use rand::seq::IndexedRandom;

fn render_lesson_html(text: &str) -> String {
    let lesson = Lesson::parse("test.md", &format!("# Test\n\n{text}")).unwrap();
    let parts = lesson.parts.into_iter().map(|part| match part {
        LessonPart::Text(html) => html,
        LessonPart::Figure(figure) => figure.caption,
        LessonPart::Question(question) => question.prompt + &question.hint + &question.explanation,
        LessonPart::Error(_) => String::new(),
    });
    parts.collect()
}

#[test]
fn renders_markdown_formulas_and_placeholders_as_html() {
    let html = render_lesson_html(
        "*A* $x^2$ {{f.nodes}} [next](next.md) ![map](map.png) <!-- aside --><b>",
    );
    for expected in [
        "<em>A</em>",
        "<msup><mi>x</mi><mn>2</mn></msup>",
        "data-value=\"f.nodes\"",
        "href=\"#/learn/next\"",
        "<img src=\"lessons/map.png\" alt=\"map\">",
        "&lt;b&gt;",
    ] {
        assert!(html.contains(expected), "no {expected} in {html}");
    }
    assert!(!html.contains("aside"));
}

#[test]
fn fuzzed_markup_produces_no_executable_html() {
    #[rustfmt::skip]
    const FRAGMENTS: [&str; 34] = [
        "<script>", "<img src=x onerror=go()>", "\"", "'", " onclick=", "javascript:go()", "JAVA\tSCRIPT:", "data:",
        "[a](", "![a](", ")", "<", ">", "$", "$$", "\\text{", "\\operatorname{", "\\href{", "\\color{", "\\tag{",
        "\\label{", "\\mathrm{", "}", "{{f.", "}}", "\n\n", "```", "<!--", "-->", "&#106;", "//elsewhere", " ", "|", "\\",
    ];
    let rng = &mut create_rng(4);
    for iteration in 0..30_000 {
        let text: String =
            (0..2 + iteration % 7).map(|_| *FRAGMENTS.choose(rng).unwrap()).collect();
        let text = match iteration % 3 {
            0 => format!("${text}}}$"),
            1 => format!("[a](<{text}>)"),
            _ => text,
        };
        for tag in
            render_lesson_html(&text).split('<').skip(1).map(|rest| rest.split('>').next().unwrap())
        {
            let unquoted: String = tag.split('"').step_by(2).collect();
            assert!(!unquoted.starts_with("script") && !unquoted.contains(" on"), "{text}: {tag}");
            for url_attribute in ["href=\"", "src=\""].iter().filter_map(|key| tag.split_once(key))
            {
                let allowed_prefixes = ["lessons/", "#", "http:", "https:", "mailto:"];
                assert!(
                    allowed_prefixes.iter().any(|prefix| url_attribute.1.starts_with(prefix)),
                    "{text}: {tag}"
                );
            }
        }
    }
}

#[test]
fn renders_valid_latex_and_rejects_embedded_tags() {
    for latex in [
        r"a < b > c \& \text{<b> \& c} \textsc{d}",
        r"\begin{pmatrix} 1 & 2 \\ 3 & 4 \end{pmatrix} \begin{cases} x & y \end{cases}",
        r"\begin{align} a &= \sqrt[3]{b} \\ c &= \underbrace{d}_e \end{align}",
        r"\color{red} \binom{n}{k} \overline{x} \phantom{y} \mathbb{R} \xrightarrow{z}",
    ] {
        assert!(render_lesson_html(&format!("$${latex}$$")).contains("<math"), "{latex}");
    }
    for tag in ["<script>", "<img/src/onerror=go()>", "<mi/onclick=go()>x</mi>", "<!--"] {
        assert!(
            render_lesson_html(&format!(r"$\operatorname{{{tag}}}$")).starts_with("<p><code>"),
            "{tag}"
        );
    }
}

#[test]
fn deep_nesting_does_not_overflow_stack() {
    for text in [
        ">".repeat(50_000),
        "*a ".repeat(20_000),
        format!("${}x{}$", "{".repeat(499), "}".repeat(499)),
    ] {
        assert!(!render_lesson_html(&text).is_empty());
    }
}
