//! The HTML report: one self-contained page without scripts, fonts or other files.

use super::chart::{ChartStyle, ChartTheme};
use super::figures::{self, ReportFigure};
use super::markup::{escape_html, render_html};
use super::tables;
use crate::report::table::Table;
use crate::study::{DetectorRanking, Results};
use crate::util::text::format_thousands;

const STYLE: &str = include_str!("page.css");
/// The CSS class and the width in pixels of the desktop and the mobile rendering of each chart.
const CHART_WIDTHS: [(&str, u32); 2] = [("wide", 820), ("narrow", 340)];

/// Renders the HTML report of one or more `studies`.
pub fn report(studies: &[Results]) -> String {
    let title = match studies {
        [results] => results.format_title(),
        _ => format!("{} comparisons", studies.len()),
    };
    format!(
        "<!doctype html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n\
         <meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n\
         <meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; style-src 'unsafe-inline'\">\n\
         <title>{} · commlab</title>\n<style>\n{STYLE}</style>\n</head>\n<body>\n<main>\n{}</main>\n</body>\n</html>\n",
        escape_html(&title),
        DetectorRanking::from_results(studies)
            .iter()
            .map(render_ranking)
            .chain(studies.iter().map(render_study))
            .collect::<String>()
    )
}

fn render_ranking(ranking: &DetectorRanking) -> String {
    format!(
        "<article>\n<p class=\"overline\">commlab report</p>\n<h1>All comparisons together</h1>\n\
         <p class=\"verdict\">{}</p>\n{}{}</article>\n",
        escape_html(&ranking.format_summary()),
        render_figure(&figures::plot_critical_difference(ranking)),
        render_scrollable_table(&tables::tabulate_ranking(ranking)),
    )
}

fn render_study(results: &Results) -> String {
    let data = &results.data;
    let counts = [
        (data.nodes, "nodes"),
        (data.edges, "edges"),
        (data.ratings, "ratings"),
        (data.count_labelled_nodes(), "labels"),
    ];
    let counts: Vec<_> = counts
        .iter()
        .filter(|c| c.0 > 0)
        .map(|(count, label)| format!("{} {label}", format_thousands(*count)))
        .collect();
    let paragraphs: String = results
        .format_verdict_paragraphs()
        .iter()
        .map(|text| format!("<p>{}</p>\n", escape_html(text)))
        .collect();
    let notes: String = tables::collect_notes(results)
        .iter()
        .map(|note| format!("<li>{}</li>\n", escape_html(note)))
        .collect();
    format!(
        "<article>\n<p class=\"overline\">commlab report · {}</p>\n<h1>{}</h1>\n\
         <div class=\"verdict\">\n<p><strong>{}.</strong></p>\n{paragraphs}</div>\n\
         <ul class=\"notes\">\n{notes}</ul>\n{}<h2>Tables</h2>\n<p class=\"text-muted\">{}</p>\n{}\
         <h2>To repeat it</h2>\n<pre tabindex=\"0\">{}</pre>\n\
         <details><summary>Every setting, as a study file</summary><pre tabindex=\"0\">{}</pre></details>\n\
         <p class=\"text-muted\">commlab {} · data hash {}</p>\n</article>\n",
        counts.join(" · "),
        escape_html(&results.format_title()),
        escape_html(&results.format_headline()),
        figures::build_all_figures(results).iter().map(render_figure).collect::<String>(),
        escape_html(&tables::describe_methodology(results)),
        tables::build_all_tables(results).iter().map(render_scrollable_table).collect::<String>(),
        escape_html(&results.study.to_command()),
        escape_html(&results.study.to_toml().unwrap_or_else(|error| error.to_string())),
        escape_html(&results.commlab),
        escape_html(&data.hash),
    )
}

fn render_scrollable_table(table: &Table) -> String {
    format!("<div class=\"scroll-container\" tabindex=\"0\">\n{}</div>\n", render_html(table))
}

/// Renders `figure` in every theme and width, since the report has no script to redraw it.
fn render_figure(figure: &ReportFigure) -> String {
    let charts = [("light", ChartTheme::LIGHT), ("dark", ChartTheme::DARK)].into_iter().flat_map(
        |(theme_class, theme)| {
            CHART_WIDTHS.map(|(size_class, width)| {
                format!(
                    "<div class=\"chart {theme_class} {size_class}\">{}</div>\n",
                    figure.render_svg(&ChartStyle { theme, width })
                )
            })
        },
    );
    format!(
        "<figure>\n<h2>{}</h2>\n{}<details><summary>The values</summary>{}</details>\n<figcaption>{}</figcaption>\n</figure>\n",
        escape_html(&figure.title),
        charts.collect::<String>(),
        render_scrollable_table(&figure.to_table()),
        escape_html(&figure.caption),
    )
}
