//! UCINET's DL format: full and half matrices, edge lists and node lists, one-mode or two-mode.
//!
//! Nodes are numbered from 1, and the columns of a two-mode network follow its rows. Distinct
//! labels replace those numbers as ids.

mod header;

use foldhash::{HashMap, HashSet};

use super::format::{FileFormat, FormatReader, ParseError, ParseResult};
use super::graph_builder::{GraphTablesBuilder, ID_COLUMN, SOURCE_COLUMN, TARGET_COLUMN};
use crate::io::table::{enumerate_lines, find_line_number, quote_truncated_value};
use header::{DataLayout, DlHeader, MatrixDimension, take_keyword, take_token};

pub const FORMAT: FileFormat = FileFormat {
    name: "UCINET DL",
    extensions: &["dl"],
    requires_signature: true,
    reader: FormatReader::Text {
        is_match: |text, has_extension| {
            let prefix = &text[..text.floor_char_boundary(100)];
            let mut rest = prefix;
            take_keyword(&mut rest) == "dl"
                && (has_extension || prefix.contains(['=', ':']))
                && ["n", "nr", "nc", "nm", "format", "labels"].contains(&&*take_keyword(&mut rest))
        },
        parse: |text, _| parse_dl(&text),
    },
};

/// The nodes of one mode.
struct NodeSet<'a> {
    dimension: MatrixDimension<'a>,
    /// The 0-based index of each label.
    indexes: HashMap<&'a str, u64>,
}

impl<'a> NodeSet<'a> {
    fn new(dimension: MatrixDimension<'a>) -> Self {
        Self { indexes: dimension.labels.iter().copied().zip(0..).collect(), dimension }
    }

    /// Returns the 0-based index of `token`, which is a label if `is_label` and otherwise a number.
    fn resolve_token(&mut self, token: &'a str, is_label: bool) -> Result<u64, String> {
        let MatrixDimension { size, labels, .. } = &mut self.dimension;
        let index = match is_label {
            true => Some(*self.indexes.entry(token).or_insert_with(|| {
                labels.push(token);
                labels.len() as u64 - 1
            })),
            false => token.parse::<u64>().ok().and_then(|number| number.checked_sub(1)),
        };
        index.filter(|index| index < size).ok_or_else(|| {
            format!("{} is not one of the {size} declared nodes", quote_truncated_value(token))
        })
    }
}

struct DlParser<'a> {
    builder: GraphTablesBuilder,
    /// One set in a one-mode network; the rows and the columns in a two-mode network.
    node_sets: Vec<NodeSet<'a>>,
    /// Whether labels are embedded, for rows and for columns.
    has_embedded_labels: [bool; 2],
}

fn tokenize_line(mut line: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || take_token(&mut line, &[]))
}

fn parse_dl(text: &str) -> ParseResult {
    let mut data = text.trim_end().trim_end_matches('\x1a');
    let length = data.len();
    let header = DlHeader::parse(&mut data);
    let first_line = find_line_number(text.as_bytes(), length - data.len());
    let header = header.map_err(|message| ParseError::at_line(first_line, message))?;
    let lines = enumerate_lines(data).map(|(number, line)| (first_line + number - 1, line));

    let DlHeader { layout, rows, columns, is_two_mode, .. } = &header;
    let is_half = matches!(layout, DataLayout::UpperHalf | DataLayout::LowerHalf);
    let dimensions = match is_two_mode {
        true => vec![rows, columns],
        false => vec![if rows.labels.is_empty() { columns } else { rows }],
    };
    let mut parser = DlParser {
        builder: GraphTablesBuilder::new(!is_half && !is_two_mode),
        node_sets: dimensions.into_iter().cloned().map(NodeSet::new).collect(),
        has_embedded_labels: [rows.has_embedded_labels, columns.has_embedded_labels],
    };
    if is_half || *layout == DataLayout::FullMatrix {
        let tokens =
            lines.flat_map(|(number, line)| tokenize_line(line).map(move |token| (number, token)));
        parser.parse_matrices(&header, tokens)?;
    } else {
        // `!` separates matrices.
        let lines = lines.filter(|(_, line)| !matches!(line.trim(), "" | "!"));
        for (index, (number, line)) in (0..).zip(lines) {
            parser
                .parse_list_line(*layout, index % rows.size, number, line)
                .map_err(|message| ParseError::at_line(number, message))?;
        }
    }
    if header.matrix_count > 1 {
        parser.builder.add_note("has several matrices, which are read as one graph");
    }
    parser.build_tables()
}

impl<'a> DlParser<'a> {
    /// Returns the 0-based index of `token` among the rows (`axis` 0) or the columns (`axis` 1).
    fn resolve_token(&mut self, axis: usize, token: &'a str) -> Result<u64, String> {
        let set_index = axis.min(self.node_sets.len() - 1);
        self.node_sets[set_index].resolve_token(token, self.has_embedded_labels[axis])
    }

    fn push_edge(
        &mut self,
        line: u64,
        [row, column]: [u64; 2],
        weight: &str,
    ) -> Result<(), String> {
        let offset = if self.node_sets.len() > 1 { self.node_sets[0].dimension.size } else { 0 };
        let edges = &mut self.builder.edges;
        edges.rows.push_integer(SOURCE_COLUMN, row + 1);
        edges.rows.push_integer(TARGET_COLUMN, offset + column + 1);
        if !weight.is_empty() {
            edges.set_attribute("weight", weight)?;
        }
        edges.rows.end_row(line);
        Ok(())
    }

    fn parse_matrices(
        &mut self,
        header: &DlHeader,
        mut tokens: impl Iterator<Item = (u64, &'a str)>,
    ) -> ParseResult<()> {
        let (row_count, column_count) = (header.rows.size, header.columns.size);
        let shape = format!("{row_count} by {column_count}");
        let mut next_token = || {
            tokens.next().ok_or_else(|| format!("truncated file: the {shape} matrix is incomplete"))
        };
        let omits_diagonal = header.omits_diagonal && !header.is_two_mode;
        // A 1 by 1 matrix without its diagonal has no values, so repeating it would read nothing.
        let matrix_count = if omits_diagonal && row_count == 1 { 1 } else { header.matrix_count };
        for _ in 0..matrix_count {
            let mut column_indexes = Vec::new();
            for _ in 0..if self.has_embedded_labels[1] { column_count } else { 0 } {
                column_indexes.push(self.resolve_token(1, next_token()?.1)?);
            }
            for row in 0..row_count {
                let source = match self.has_embedded_labels[0] {
                    true => self.resolve_token(0, next_token()?.1)?,
                    false => row,
                };
                let columns = match header.layout {
                    DataLayout::UpperHalf => row..column_count,
                    DataLayout::LowerHalf => 0..column_count.min(row + 1),
                    _ => 0..column_count,
                };
                for column in columns.filter(|&column| !omits_diagonal || column != row) {
                    let (line, value) = next_token()?;
                    if value != "0" && value.parse() != Ok(0.0) {
                        let target = column_indexes.get(column as usize).copied().unwrap_or(column);
                        self.push_edge(line, [source, target], value)?;
                    }
                }
            }
        }
        match tokens.find(|(_, token)| *token != "!") {
            Some((line, _)) => {
                Err(ParseError::at_line(line, format!("the {shape} matrix has too many values")))
            }
            None => Ok(()),
        }
    }

    /// Parses `line`. `row` is its 0-based index within its matrix.
    fn parse_list_line(
        &mut self,
        layout: DataLayout,
        row: u64,
        line_number: u64,
        line: &'a str,
    ) -> Result<(), String> {
        let mut tokens = tokenize_line(line);
        let Some(first) = tokens.next() else { return Ok(()) };
        let source = match layout {
            DataLayout::CountedNodeList if first.parse() == Ok(tokenize_line(line).count() - 1) => {
                row
            }
            DataLayout::CountedNodeList => {
                return Err(format!(
                    "{} is not the line's neighbour count",
                    quote_truncated_value(first)
                ));
            }
            _ => self.resolve_token(0, first)?,
        };
        while let Some(token) = tokens.next() {
            let target = self.resolve_token(1, token)?;
            let weight = (layout == DataLayout::EdgeList).then(|| tokens.next()).flatten();
            self.push_edge(line_number, [source, target], weight.unwrap_or_default())?;
            if layout == DataLayout::EdgeList && tokens.next().is_some() {
                return Err("expected a source, a target and an optional weight".into());
            }
        }
        Ok(())
    }

    fn build_tables(self) -> ParseResult {
        let Self { mut builder, node_sets, has_embedded_labels } = self;
        let (mut labels, mut node_count) = (Vec::new(), 0);
        for NodeSet { dimension, .. } in &node_sets {
            labels.extend((node_count + 1..).zip(dimension.labels.iter().copied()));
            node_count += dimension.size;
        }
        let distinct: HashSet<&str> = labels.iter().map(|&(_, label)| label).collect();
        let unlabelled_count = node_count - labels.len() as u64;
        let uses_label_ids = distinct.len() == labels.len()
            && !distinct.contains("")
            && (unlabelled_count == 0 || has_embedded_labels == [true; 2]);
        for &(number, label) in &labels {
            if uses_label_ids {
                builder.nodes.rows.push_text(ID_COLUMN, label);
            } else {
                builder.nodes.rows.push_integer(ID_COLUMN, number);
                builder.nodes.set_attribute("label", label)?;
            }
            builder.nodes.rows.end_row(0);
        }
        if uses_label_ids {
            let aliases =
                labels.iter().map(|(number, label)| (number.to_string(), label.to_string()));
            builder.edges.rows.set_id_aliases(2, aliases.collect());
            if unlabelled_count > 0 {
                builder.add_note(&format!(
                    "declares {node_count} nodes but names only {}; the others are omitted",
                    labels.len()
                ));
            }
        }
        let mut tables = builder.build(FORMAT.name);
        if !uses_label_ids {
            tables[0].metadata.declared_id_range = 1..node_count + 1;
        }
        (tables[1].metadata.label_is_name, tables[1].metadata.has_partial_node_list) = (true, true);
        tables.truncate(if labels.is_empty() { 1 } else { 2 });
        Ok(tables)
    }
}
