//! Renders a [`Table`] as CSV, Markdown, LaTeX or HTML, escaping all text.

use crate::report::table::{Table, TableCell};
use crate::util::csv::write_csv_record;

/// Renders `table` as CSV, with numbers at full precision.
///
/// # Panics
/// Never: the output is an in-memory buffer of UTF-8 fields.
pub fn render_csv(table: &Table) -> String {
    let mut output = Vec::new();
    let rows = table.rows.iter().map(|row| row.iter().map(TableCell::to_exact_string).collect());
    for record in [table.header.clone()].into_iter().chain(rows) {
        write_csv_record(&mut output, record).expect("writing to a Vec cannot fail");
    }
    String::from_utf8(output).expect("every field is UTF-8")
}

/// Returns the header and the rows as strings, with text passed through `escape`.
fn escape_cells(table: &Table, escape: fn(&str) -> String) -> (Vec<String>, Vec<Vec<String>>) {
    let cell = |cell: &TableCell| match cell {
        TableCell::Text(text) => escape(text),
        number => number.to_string(),
    };
    let rows = table.rows.iter().map(|row| row.iter().map(cell).collect());
    (table.header.iter().map(|name| escape(name)).collect(), rows.collect())
}

fn list_column_alignments<'a>(table: &Table, left: &'a str, right: &'a str) -> Vec<&'a str> {
    (0..table.header.len())
        .map(|column| if table.is_numeric(column) { right } else { left })
        .collect()
}

/// Renders `table` as a Markdown pipe table under a bold title.
pub fn markdown(table: &Table) -> String {
    let (header, rows) = escape_cells(table, escape_markdown);
    let mut out = match table.title.as_str() {
        "" => String::new(),
        title => format!("**{}**\n\n", escape_markdown(title)),
    };
    out += &format!(
        "| {} |\n|{}|\n",
        header.join(" | "),
        list_column_alignments(table, "---", "--:").join("|")
    );
    out.extend(rows.iter().map(|row| format!("| {} |\n", row.join(" | "))));
    out
}

/// Escapes `text` for Markdown, replacing control characters by spaces.
pub(crate) fn escape_markdown(text: &str) -> String {
    let escaped = text.chars().flat_map(|character| match character {
        '\\' | '`' | '*' | '_' | '[' | ']' | '<' | '>' | '|' | '&' | '~' | '$' => {
            [Some('\\'), Some(character)]
        }
        _ if character.is_control() => [None, Some(' ')],
        _ => [None, Some(character)],
    });
    escaped.flatten().collect()
}

/// Renders `table` as a LaTeX `table` environment that needs no package.
pub fn render_latex(table: &Table) -> String {
    let (header, rows) = escape_cells(table, escape_latex);
    let render_row = |cells: &Vec<String>| format!("{} \\\\\n", cells.join(" & "));
    let caption = match table.title.as_str() {
        "" => String::new(),
        title => format!("\\caption{{{}}}\n", escape_latex(title)),
    };
    format!(
        "\\begin{{table}}\n\\centering\n{caption}\\begin{{tabular}}{{{}}}\n\\hline\n{}\\hline\n{}\\hline\n\
         \\end{{tabular}}\n\\end{{table}}\n",
        list_column_alignments(table, "l", "r").concat(),
        render_row(&header),
        rows.iter().map(render_row).collect::<String>(),
    )
}

/// Escapes `text` for LaTeX, replacing control characters by spaces.
pub(crate) fn escape_latex(text: &str) -> String {
    let escaped = text.chars().map(|character| match character {
        '&' | '%' | '$' | '#' | '_' | '{' | '}' => format!("\\{character}"),
        // After a row's closing `\\`, these would be read as its arguments.
        '[' | '*' => format!("{{{character}}}"),
        '\\' => "\\textbackslash{}".to_owned(),
        '~' => "\\textasciitilde{}".to_owned(),
        '^' => "\\textasciicircum{}".to_owned(),
        '<' => "\\textless{}".to_owned(),
        '>' => "\\textgreater{}".to_owned(),
        '|' => "\\textbar{}".to_owned(),
        '±' => "$\\pm$".to_owned(),
        _ if character.is_control() => " ".to_owned(),
        _ => character.to_string(),
    });
    escaped.collect()
}

/// Renders `table` as an HTML `<table>` whose numeric cells have the class `number`.
pub fn render_html(table: &Table) -> String {
    let (header, rows) = escape_cells(table, escape_html);
    let classes = list_column_alignments(table, "", " class=\"number\"");
    let render_row = |tag: &str, cells: &[String]| {
        let cells =
            cells.iter().zip(&classes).map(|(cell, class)| format!("<{tag}{class}>{cell}</{tag}>"));
        format!("<tr>{}</tr>\n", cells.collect::<String>())
    };
    format!(
        "<table>\n<caption>{}</caption>\n<thead>{}</thead>\n<tbody>\n{}</tbody>\n</table>\n",
        escape_html(&table.title),
        render_row("th", &header),
        rows.iter().map(|row| render_row("td", row)).collect::<String>(),
    )
}

/// Escapes `text` for an element or a quoted attribute of HTML or SVG. Control characters other
/// than newline and tab become spaces.
pub(crate) fn escape_html(text: &str) -> String {
    text.replace(|character: char| character.is_control() && !matches!(character, '\n' | '\t'), " ")
        .replace('&', "&amp;")
        .replace('<', "&lt;")
        .replace('>', "&gt;")
        .replace('"', "&quot;")
        .replace('\'', "&#39;")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn build_injection_table() -> Table {
        let mut table = Table::new("", ["name", "score"]);
        table.rows.push(vec!["=1+<b>|\\input{x}_".into(), (-0.5).into()]);
        table.rows.push(vec!["-1".into(), None.into()]);
        table
    }

    #[test]
    fn escapes_user_text_in_every_format() {
        assert_eq!(
            render_csv(&build_injection_table()),
            "name,score\n\"'=1+<b>|\\input{x}_\",-0.5\n-1,\n"
        );
        assert!(
            markdown(&build_injection_table()).contains(r"| =1+\<b\>\|\\input{x}\_ | -0.5000 |")
        );
        assert!(
            render_latex(&build_injection_table())
                .contains(r"\textbar{}\textbackslash{}input\{x\}\_ & -0.5000 \\")
        );
        assert_eq!(escape_html("a\u{1b}[31m\0\nb"), "a [31m \nb");
        assert!(render_html(&build_injection_table()).contains("<td>=1+&lt;b&gt;|"));
    }
}
