//! Table layout without borders: a header, a rule under each column, and two spaces between columns.
//!
//! A table that is too wide is narrowed by the first of these that suffices:
//!
//! 1. Wrap headers, then text cells, between words.
//! 2. Also break detector specs and paths after their separators.
//! 3. Split the columns into blocks, each of which repeats the key columns.
//! 4. Print each row as a list of `header: value` lines.

use unicode_width::UnicodeWidthStr;

use super::render_paragraph;
use super::wrap::{is_numeric_text, split_segments, split_tokens, wrap_cell, wrap_text};
use crate::report::table::Table;
use crate::util::text::strip_control_chars;

const COLUMN_GAP: usize = 2;
/// A column with a cell of at least this many words holds prose.
const MIN_PROSE_WORDS: usize = 5;
/// A prose column is not narrowed below this percentage of the line width.
const MIN_PROSE_PERCENT: usize = 30;
/// If a row has this many lines, blank lines separate the rows.
const SPACED_ROW_HEIGHT: usize = 4;
/// Cells that stand for a missing number, and do not affect a column's alignment.
const PLACEHOLDERS: [&str; 7] = ["", "-", "–", "—", "n/a", "undefined", "failed"];

/// A column's text, with the display widths that layout needs.
struct ColumnLayout {
    header: String,
    cells: Vec<String>,
    is_right_aligned: bool,
    is_prose: bool,
    /// The width at which no cell wraps, though the header may.
    unwrapped_width: usize,
    /// The minimum width if lines break only between words.
    word_width: usize,
    /// The minimum width if words may also break after separators.
    segment_width: usize,
}

impl ColumnLayout {
    fn new(table: &Table, index: usize, line_width: usize) -> Self {
        let header = strip_control_chars(&table.header[index]);
        let cells: Vec<String> =
            table.rows.iter().map(|row| strip_control_chars(&row[index].to_string())).collect();
        let mut values = cells.iter().filter(|cell| !PLACEHOLDERS.contains(&cell.as_str()));
        let is_right_aligned = table.is_numeric(index)
            || values.clone().next().is_some() && values.all(|cell| is_numeric_text(cell));
        let cell_width = cells.iter().map(|cell| cell.width()).max().unwrap_or_default();
        let is_prose = cells.iter().any(|cell| cell.split(' ').count() >= MIN_PROSE_WORDS);
        let prose_width = cell_width.min(line_width.saturating_mul(MIN_PROSE_PERCENT) / 100);
        let mut word_width = if is_prose { prose_width } else { 1 };
        let mut segment_width = word_width;
        for token in cells.iter().chain([&header]).flat_map(|text| split_tokens(text)) {
            word_width = word_width.max(token.width());
            let segment_widths = split_segments(&token).into_iter().map(UnicodeWidthStr::width);
            segment_width = segment_widths.fold(segment_width, usize::max);
        }
        let unwrapped_width = cell_width.max(word_width);
        Self {
            header,
            cells,
            is_right_aligned,
            is_prose,
            unwrapped_width,
            word_width,
            segment_width,
        }
    }
}

/// Returns the line width of columns with these `widths`, gaps included.
fn sum_widths(widths: impl IntoIterator<Item = usize>) -> usize {
    widths.into_iter().map(|width| width + COLUMN_GAP).sum::<usize>().saturating_sub(COLUMN_GAP)
}

/// Returns a width for each of `columns`, or `None` if they cannot fit in `line_width`.
fn allocate_widths(columns: &[&ColumnLayout], line_width: usize) -> Option<Vec<usize>> {
    let minimums: [fn(&&ColumnLayout) -> usize; 2] = [|c| c.word_width, |c| c.segment_width];
    let mut widths = minimums
        .into_iter()
        .map(|minimum| columns.iter().map(minimum).collect::<Vec<_>>())
        .find(|widths| sum_widths(widths.iter().copied()) <= line_width)?;
    // Raises each width to its target if the whole increase fits, smallest increases first.
    let widen_columns = |widths: &mut [usize], get_target: fn(&ColumnLayout) -> usize| {
        let increases = columns.iter().zip(&*widths).map(|(c, &w)| get_target(c).saturating_sub(w));
        let mut increases: Vec<(usize, usize)> = increases.zip(0..).collect();
        increases.sort_unstable();
        for (increase, index) in increases {
            if sum_widths(widths.iter().copied()) + increase <= line_width {
                widths[index] += increase;
            }
        }
    };
    widen_columns(&mut widths, |column| if column.is_prose { 0 } else { column.unwrapped_width });
    // Columns that still wrap share the remainder in proportion to their text lengths.
    let text_lengths: Vec<usize> =
        columns.iter().map(|column| column.cells.iter().map(|cell| cell.width()).sum()).collect();
    for _ in sum_widths(widths.iter().copied())..line_width {
        let wrapping = (0..columns.len()).filter(|&i| widths[i] < columns[i].unwrapped_width);
        let Some(index) = wrapping.max_by_key(|&i| text_lengths[i] / widths[i]) else { break };
        widths[index] += 1;
    }
    widen_columns(&mut widths, |column| column.header.width());
    Some(widths)
}

/// Renders `columns` side by side, or returns `None` if they cannot fit in `line_width`.
fn render_block(columns: &[&ColumnLayout], line_width: usize) -> Option<String> {
    let mut widths = allocate_widths(columns, line_width)?;
    let wrap_row = |get_text: &dyn Fn(&ColumnLayout) -> &str| -> Vec<Vec<String>> {
        columns.iter().zip(&widths).map(|(c, &width)| wrap_cell(get_text(c), width)).collect()
    };
    let get_height = |row: &[Vec<String>]| row.iter().map(Vec::len).max().unwrap_or_default();
    let mut header = wrap_row(&|column| &column.header);
    let rows: Vec<_> =
        (0..columns[0].cells.len()).map(|index| wrap_row(&|column| &column.cells[index])).collect();
    let header_height = get_height(&header);
    for (index, width) in widths.iter_mut().enumerate() {
        let lines = rows.iter().chain([&header]).flat_map(|row| &row[index]);
        *width = lines.map(|line| line.width()).fold(1, usize::max);
        // Headers are aligned to the bottom, next to the rule.
        let padding = vec![String::new(); header_height - header[index].len()];
        header[index].splice(0..0, padding);
        header[index].push("─".repeat(*width));
    }
    let render_row = |row: &Vec<Vec<String>>| {
        let render_line = |line_index: usize| {
            let cells = row.iter().zip(columns).zip(&widths).map(|((lines, column), width)| {
                let text = lines.get(line_index).map_or("", String::as_str);
                let padding = " ".repeat(width - text.width());
                if column.is_right_aligned { padding + text } else { format!("{text}{padding}") }
            });
            cells.collect::<Vec<_>>().join(&" ".repeat(COLUMN_GAP)).trim_end().to_owned() + "\n"
        };
        (0..get_height(row).max(1)).map(render_line).collect::<String>()
    };
    let is_spaced = rows.iter().any(|row| get_height(row) >= SPACED_ROW_HEIGHT);
    let body = rows.iter().map(render_row).collect::<Vec<_>>();
    Some(render_row(&header) + &body.join(if is_spaced { "\n" } else { "" }))
}

/// Returns how many leading columns identify a row: the first, and as many of the columns of names
/// after it as make the rows distinct.
fn count_key_columns(columns: &[ColumnLayout]) -> usize {
    let has_duplicates = |keys: &[ColumnLayout]| {
        let mut seen = std::collections::BTreeSet::new();
        let get_key = |row: usize| Vec::from_iter(keys.iter().map(|column| &column.cells[row]));
        !(0..keys[0].cells.len()).all(|row| seen.insert(get_key(row)))
    };
    let is_key = |&index: &usize| {
        let column = &columns[index];
        !column.is_right_aligned && !column.is_prose && has_duplicates(&columns[..index])
    };
    1 + (1..columns.len() - 1).take_while(is_key).count()
}

/// Greedily packs `columns` into blocks no wider than `limit`, each starting with the key columns.
fn pack_columns(
    columns: &[ColumnLayout],
    key_count: usize,
    get_width: fn(&ColumnLayout) -> usize,
    limit: usize,
) -> Option<Vec<Vec<&ColumnLayout>>> {
    let (keys, others) = columns.split_at(key_count);
    let can_fit = |block: &[&ColumnLayout], column| {
        sum_widths(block.iter().copied().chain([column]).map(get_width)) <= limit
    };
    let mut blocks: Vec<Vec<&ColumnLayout>> = Vec::new();
    for column in others {
        if !blocks.last().is_some_and(|block| can_fit(block, column)) {
            blocks.push(Some(Vec::from_iter(keys)).filter(|block| can_fit(block, column))?);
        }
        blocks.last_mut()?.push(column);
    }
    (!blocks.is_empty()).then_some(blocks)
}

/// Splits `columns` into as few blocks as fit in `line_width`, of similar widths. Among splits into
/// that many blocks, it prefers one in which no cell wraps.
fn split_columns(columns: &[ColumnLayout], line_width: usize) -> Option<Vec<Vec<&ColumnLayout>>> {
    let measures: [fn(&ColumnLayout) -> usize; 3] =
        [|c| c.unwrapped_width, |c| c.word_width, |c| c.segment_width];
    (1..=count_key_columns(columns)).rev().find_map(|key_count| {
        let pack = |measure, limit| pack_columns(columns, key_count, measure, limit);
        let block_count = pack(|column| column.segment_width, line_width)?.len();
        measures.into_iter().find_map(|measure| {
            let mut splits = (1..=line_width).filter_map(|limit| pack(measure, limit));
            splits.find(|blocks| blocks.len() <= block_count)
        })
    })
}

/// Renders each row as `header: value` lines.
fn render_records(columns: &[ColumnLayout], line_width: usize) -> Vec<String> {
    let render_record = |index: usize| {
        let fields = columns.iter().map(|c| format!("{}: {}", c.header, c.cells[index]));
        fields.flat_map(|field| wrap_text(&field, line_width)).map(|line| line + "\n").collect()
    };
    (0..columns[0].cells.len()).map(render_record).collect()
}

/// Renders `table` with its title in lines of at most `line_width` columns, each ending in a newline.
pub fn render_table(table: &Table, line_width: usize) -> String {
    let title = match table.title.as_str() {
        "" => String::new(),
        title => render_paragraph(title, line_width) + "\n\n",
    };
    let columns: Vec<ColumnLayout> =
        (0..table.header.len()).map(|index| ColumnLayout::new(table, index, line_width)).collect();
    if columns.is_empty() {
        return title;
    }
    let render_blocks = || {
        let blocks = split_columns(&columns, line_width)?;
        blocks.iter().map(|block| render_block(block, line_width)).collect()
    };
    let blocks = render_block(&Vec::from_iter(&columns), line_width)
        .map(|block| vec![block])
        .or_else(render_blocks)
        .unwrap_or_else(|| render_records(&columns, line_width));
    title + &blocks.join("\n")
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Builds a table from lines of cells separated by `;`. The first line is the header.
    fn parse_table(lines: &[&str]) -> Table {
        let rows = lines[1..].iter().map(|line| line.split(';').map(Into::into).collect());
        Table { rows: rows.collect(), ..Table::new("", lines[0].split(';')) }
    }

    fn render_lines(table: &Table, line_width: usize) -> Vec<String> {
        render_table(table, line_width).lines().map(str::to_owned).collect()
    }

    fn build_comparison_table(detector: &str) -> Table {
        parse_table(&[
            "detector;variant;AUC;permutation control;gain;95% interval;verdict",
            &format!("{detector};max-degree;0.754;0.499;+0.255;+0.231 to +0.279;helps"),
            &format!("{detector};jaccard;0.5;;-0.01;-0.03 to +0.01;no gain"),
        ])
    }

    #[test]
    fn renders_seven_columns_at_width_80_with_right_aligned_numbers() {
        let mut table = build_comparison_table("label-propagation");
        table.header[3] = "control".into();
        table.rows[1][6] = "hurts".into();
        assert_eq!(
            render_lines(&table, 80),
            [
                "detector           variant       AUC  control    gain      95% interval  verdict",
                "─────────────────  ──────────  ─────  ───────  ──────  ────────────────  ───────",
                "label-propagation  max-degree  0.754    0.499  +0.255  +0.231 to +0.279  helps",
                "label-propagation  jaccard       0.5            -0.01    -0.03 to +0.01  hurts",
            ]
        );
    }

    #[test]
    fn wraps_spec_only_when_table_exceeds_line_width() {
        let spec = "leiden:objective=cpm,resolution=0.01";
        let table = build_comparison_table(spec);
        assert!(render_table(&table, 103).contains(spec));
        let narrow = render_table(&table, 90);
        assert!(narrow.contains("\nresolution=0.01\n"), "{narrow}");
        assert_eq!(narrow.matches("detector").count(), 1, "{narrow}");
    }

    #[test]
    fn column_blocks_repeat_key_columns() {
        let text = render_table(&build_comparison_table("louvain"), 56);
        let blocks: Vec<&str> = text.split("\n\n").collect();
        assert_eq!(blocks.len(), 2, "{text}");
        assert!(blocks.iter().all(|block| block.contains("louvain   max-degree")), "{text}");
    }

    #[test]
    fn key_columns_extend_until_rows_are_distinct() {
        let table = parse_table(&[
            "kind;detector;variant;precision;recall",
            "partition;louvain;degree;0.9353;0.8971",
            ";;closeness;0.9354;0.8958",
            ";;random;0.9362;0.8901",
        ]);
        let text = render_table(&table, 42);
        assert_eq!(text.matches("closeness").count(), 2, "{text}");
    }

    #[test]
    fn preserves_all_tokens_at_every_line_width() {
        let mut table = build_comparison_table("label-propagation");
        table.rows[1][6] = "東京 is a name with wide characters, in a cell that has to wrap".into();
        let cells = table.rows.iter().flatten().map(ToString::to_string);
        let tokens: Vec<String> =
            cells.chain(table.header.clone()).flat_map(|text| split_tokens(&text)).collect();
        for line_width in 17..140 {
            let text = render_table(&table, line_width);
            assert!(text.lines().all(|line| line.width() <= line_width), "{line_width}:\n{text}");
            assert!(tokens.iter().all(|token| text.contains(token)), "{line_width}:\n{text}");
        }
    }

    #[test]
    fn padding_uses_display_width() {
        let table = parse_table(&["name;n", "東京;1", "Zoe\u{308};2"]);
        assert_eq!(render_lines(&table, 80), ["name  n", "────  ─", "東京  1", "Zoe\u{308}   2"]);
    }
}
