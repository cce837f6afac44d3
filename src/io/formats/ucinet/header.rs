//! The commands of a UCINET DL file up to `DATA:`.

use crate::io::table::quote_truncated_value;

/// The arrangement of the values after `DATA:`.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum DataLayout {
    #[default]
    FullMatrix,
    UpperHalf,
    LowerHalf,
    EdgeList,
    NodeList,
    /// One line per row, in order, that starts with its number of neighbours.
    CountedNodeList,
}

/// The rows or the columns of the matrix.
#[derive(Clone, Default)]
pub struct MatrixDimension<'a> {
    pub size: u64,
    pub labels: Vec<&'a str>,
    /// Whether the data has labels in place of, or next to, the indexes.
    pub has_embedded_labels: bool,
}

#[derive(Default)]
pub struct DlHeader<'a> {
    pub layout: DataLayout,
    pub rows: MatrixDimension<'a>,
    pub columns: MatrixDimension<'a>,
    /// Whether rows and columns are different sets of nodes.
    pub is_two_mode: bool,
    pub matrix_count: u64,
    pub omits_diagonal: bool,
}

/// Removes the next token from `text`. Whitespace, commas and `separators` end an unquoted token.
pub fn take_token<'a>(text: &mut &'a str, separators: &[char]) -> Option<&'a str> {
    let is_separator = |c: char| c.is_ascii_whitespace() || c == ',' || separators.contains(&c);
    let rest = text.trim_start_matches(is_separator);
    let token;
    (token, *text) = match rest.strip_prefix('"') {
        Some(content) => content.split_once('"').unwrap_or((content, "")),
        None if rest.is_empty() => return None,
        None => rest.split_at(rest.find(is_separator).unwrap_or(rest.len())),
    };
    Some(token)
}

/// Removes the next word and a colon after it from `text`, and returns the word in lowercase.
pub fn take_keyword(text: &mut &str) -> String {
    let keyword = take_token(text, &['=', ':']).unwrap_or_default().to_ascii_lowercase();
    *text = text.trim_start_matches([' ', '\t']).strip_prefix(':').unwrap_or(text);
    keyword
}

fn take_count(text: &mut &str, name: &str) -> Result<u64, String> {
    let count = take_keyword(text).parse::<u32>();
    count.map(u64::from).map_err(|_| format!("{name} must be an integer below 2^32"))
}

/// Removes the rest of a `LABELS` command from `text`, and applies it to `dimension`.
fn take_labels<'a>(text: &mut &'a str, dimension: &mut MatrixDimension<'a>) -> Result<(), String> {
    let mut lookahead = *text;
    if take_keyword(&mut lookahead) == "embedded" {
        (*text, dimension.has_embedded_labels) = (lookahead, true);
        return Ok(());
    }
    dimension.labels.clear();
    for index in 0..dimension.size {
        let label = take_token(text, &['=']).filter(|label| !label.eq_ignore_ascii_case("data:"));
        let format_error = || format!("expected {} labels, found {index}", dimension.size);
        dimension.labels.push(label.ok_or_else(format_error)?);
    }
    Ok(())
}

impl<'a> DlHeader<'a> {
    /// Removes the header from `text`. After an error, `text` starts behind the invalid command.
    pub fn parse(text: &mut &'a str) -> Result<Self, String> {
        let mut header = Self { matrix_count: 1, ..Self::default() };
        let mut has_two_mode_layout = None;
        loop {
            match take_keyword(text).as_str() {
                "dl" => {}
                "n" => {
                    header.rows.size = take_count(text, "N")?;
                    header.columns.size = header.rows.size;
                }
                "nr" => (header.rows.size, header.is_two_mode) = (take_count(text, "NR")?, true),
                "nc" => (header.columns.size, header.is_two_mode) = (take_count(text, "NC")?, true),
                "nm" => header.matrix_count = take_count(text, "NM")?.max(1),
                "format" => {
                    (header.layout, has_two_mode_layout) = parse_layout(&take_keyword(text))?
                }
                "diagonal" => header.omits_diagonal = take_keyword(text) == "absent",
                "labels" => {
                    take_labels(&mut { *text }, &mut header.columns)?;
                    take_labels(text, &mut header.rows)?;
                }
                scope @ ("row" | "col" | "column" | "matrix" | "level") => {
                    let mut matrices =
                        MatrixDimension { size: header.matrix_count, ..Default::default() };
                    let dimension = match scope {
                        "row" => &mut header.rows,
                        "col" | "column" => &mut header.columns,
                        _ => &mut matrices,
                    };
                    take_keyword(text);
                    take_labels(text, dimension)?;
                    if matrices.has_embedded_labels {
                        return Err("embedded matrix labels are not supported".into());
                    }
                }
                "data" => break,
                "" => return Err("truncated file: DATA: is missing".into()),
                other => {
                    return Err(format!("unsupported DL command {}", quote_truncated_value(other)));
                }
            }
        }
        let Self { rows, columns, .. } = &header;
        if rows.size == 0 || columns.size == 0 {
            return Err("the header must declare N, or NR and NC".into());
        }
        if [rows, columns].iter().any(|dimension| dimension.labels.len() as u64 > dimension.size) {
            return Err("the header has more labels than nodes".into());
        }
        // UCINET also exports a one-mode matrix with NR and NC, and the same labels on both sides.
        let has_same_labels = !rows.labels.is_empty() && rows.labels == columns.labels;
        header.is_two_mode = rows.size != columns.size
            || has_two_mode_layout.unwrap_or(header.is_two_mode && !has_same_labels);
        Ok(header)
    }
}

/// Returns the layout that `name` selects, and whether it is two-mode, if the name determines that.
fn parse_layout(name: &str) -> Result<(DataLayout, Option<bool>), String> {
    Ok(match name {
        "fullmatrix" | "fm" => (DataLayout::FullMatrix, None),
        "upperhalf" | "uh" => (DataLayout::UpperHalf, Some(false)),
        "lowerhalf" | "lh" => (DataLayout::LowerHalf, Some(false)),
        "edgelist" | "edgelist1" | "el1" => (DataLayout::EdgeList, Some(false)),
        "edgelist2" | "el2" => (DataLayout::EdgeList, Some(true)),
        "nodelist" | "nodelist1" | "nl1" => (DataLayout::NodeList, Some(false)),
        "nodelist2" | "nl2" => (DataLayout::NodeList, Some(true)),
        "nodelist1b" | "nl1b" => (DataLayout::CountedNodeList, Some(false)),
        _ => {
            let name = quote_truncated_value(name);
            return Err(format!(
                "unsupported DL format {name}; export it as FULLMATRIX or EDGELIST1"
            ));
        }
    })
}
