//! Collects the edges of a table in each shape that a plan can have.

use super::context::{find_missing_keys, intern_column_names, split_list_cells};
use crate::graph::WEIGHT_RANGE;
use crate::io::infer::{R_MARKER, extract_dict_weight, parse_direction};
use crate::io::plan::ColumnKey;
use crate::io::table::{CellKey, ProfiledTable, quote_truncated_value};
use crate::io::{ImportPlan, MissingWeightPolicy, TableShape};
use crate::{Hint, Result};

/// The edges of a table, as cells.
#[derive(Default)]
pub struct EdgeRows {
    /// The source and the target of each edge.
    pub endpoints: Vec<CellKey>,
    /// The weight of each edge, if the table has weights. It may be 0 or negative.
    pub weights: Option<Vec<f64>>,
    /// The index of the row with the first negative weight, and that weight.
    pub first_negative: Option<(usize, f64)>,
    /// Nodes that exist whether or not they have an edge, as sources and as targets.
    pub listed_nodes: [Vec<CellKey>; 2],
    /// Whether each edge is directed, if a column says so.
    pub directions: Option<Vec<bool>>,
    pub missing_endpoint_count: u64,
    pub missing_weight_count: u64,
}

impl EdgeRows {
    /// Collects the edges. This may take the rows of `table`, if no error can refer to one.
    pub fn from_table(table: &mut ProfiledTable, plan: &ImportPlan) -> Result<Self> {
        match plan.shape {
            TableShape::Records => Self::from_edge_list(table, plan),
            TableShape::NodeLists => Ok(Self::from_adjacency_lists(table, plan)),
            _ => Self::from_matrix(table, plan),
        }
    }

    pub fn len(&self) -> usize {
        self.endpoints.len() / 2
    }

    fn from_edge_list(table: &mut ProfiledTable, plan: &ImportPlan) -> Result<Self> {
        let [source_column, target_column] = [ColumnKey::Source, ColumnKey::Target]
            .map(|key| plan.find_column(key).expect("an edge list has both"));
        let weight_column = plan.find_column(ColumnKey::Weight);
        // The most common large input, two columns of integers, is already a list of endpoints.
        let is_integer =
            |column: usize| table.column_profile(column).integer_count == table.row_count();
        if table.row_lengths == [2, 2]
            && [source_column, target_column] == [0, 1]
            && weight_column.is_none()
            && table.layout.excluded_rows.is_empty()
            && is_integer(0)
            && is_integer(1)
        {
            return Ok(Self {
                endpoints: table.cells.take_rows_from(table.layout.first_data_row()),
                ..Self::default()
            });
        }
        let lists = plan
            .list_separator
            .map(|separator| split_list_cells(table, target_column, |_| separator));
        let missing_keys = find_missing_keys(table, plan);
        let is_missing = |key: CellKey| {
            key.as_integer().is_none() && key == CellKey::EMPTY || missing_keys.contains(&key)
        };
        let mut edges = Self {
            endpoints: Vec::with_capacity(2 * table.row_count()),
            weights: weight_column.map(|_| Vec::with_capacity(table.row_count())),
            directions: plan.direction_column.map(|_| Vec::new()),
            ..Self::default()
        };
        for (index, row) in table.iter_rows() {
            let (source, target) =
                (CellKey::from_row(row, source_column), CellKey::from_row(row, target_column));
            if is_missing(source) || is_missing(target) {
                // A blank source may stand for the one above it, so that row cannot just be dropped.
                if !table.is_schemaless() && missing_keys.is_empty()
                    || source == CellKey::EMPTY && target != CellKey::EMPTY
                {
                    let role = if source == CellKey::EMPTY { "source" } else { "target" };
                    return Err(table.make_row_error(
                        index,
                        format!("the {role} is missing; fill it in or remove the row"),
                    ));
                }
                edges.missing_endpoint_count += 1;
                (0..2)
                    .zip([source, target])
                    .filter(|&(_, key)| !is_missing(key))
                    .for_each(|(side, key)| edges.listed_nodes[side].push(key));
                continue;
            }
            let targets = lists
                .as_ref()
                .and_then(|lists| lists.get(&target))
                .map_or(std::slice::from_ref(&target), Vec::as_slice);
            if targets.is_empty() {
                edges.missing_endpoint_count += 1;
                edges.listed_nodes[0].push(source);
                continue;
            }
            let weight = match weight_column {
                Some(column) => parse_weight(table, plan, index, CellKey::from_row(row, column))?,
                None => Some(1.0),
            };
            let Some(weight) = weight else {
                edges.missing_weight_count += 1;
                edges.listed_nodes[0].push(source);
                edges.listed_nodes[1].extend(targets);
                continue;
            };
            for &target in targets {
                edges.push(index, [source, target], weight);
                if let (Some(directions), Some(column)) =
                    (&mut edges.directions, plan.direction_column)
                {
                    let direction =
                        parse_direction(&table.cells.to_text(CellKey::from_row(row, column)));
                    directions.push(direction.or(table.raw.metadata.directed).unwrap_or(true));
                }
            }
        }
        Ok(edges)
    }

    fn from_adjacency_lists(table: &ProfiledTable, plan: &ImportPlan) -> Self {
        let (mut edges, missing_keys) = (Self::default(), find_missing_keys(table, plan));
        for (index, row) in table.iter_rows() {
            let mut nodes = row.iter().copied().filter(|&key| key != CellKey::EMPTY);
            let Some(source) = nodes.next() else { continue };
            edges.listed_nodes[0].extend(Some(source).filter(|key| !missing_keys.contains(key)));
            for target in nodes {
                if missing_keys.contains(&source) || missing_keys.contains(&target) {
                    edges.missing_endpoint_count += 1;
                } else {
                    edges.push(index, [source, target], 1.0);
                }
            }
        }
        edges
    }

    fn from_matrix(table: &mut ProfiledTable, plan: &ImportPlan) -> Result<Self> {
        let first_column = usize::from(plan.has_row_names);
        let (targets, dash) = (intern_column_names(table, first_column), table.cells.find_key("-"));
        let (size, is_square) = (targets.len(), plan.shape == TableShape::AdjacencyMatrix);
        if is_square && table.row_count() != size {
            let error = table.raw.make_error(format!("an adjacency matrix with {size} columns needs as many rows, found {}; the file may be truncated", table.row_count()));
            return Err(error.with_hint(Hint::set_option("graph-form", "edges")));
        }
        let mut edges = Self { weights: Some(Vec::new()), ..Self::default() };
        for (position, (index, row)) in table.iter_rows().enumerate() {
            let source = match (plan.has_row_names, is_square) {
                (true, _) => CellKey::from_row(row, 0),
                (false, true) => targets[position],
                (false, false) => {
                    CellKey::from_integer(position as u64 + 1).unwrap_or(CellKey::EMPTY)
                }
            };
            if source == CellKey::EMPTY || row.len() > first_column + size {
                return Err(table.make_row_error(
                    index,
                    format!("a row of this matrix needs its name and at most {size} values"),
                ));
            }
            edges.listed_nodes[0].push(source);
            for (&key, &target) in row[first_column..].iter().zip(&targets) {
                if key.as_integer() == Some(0) || key == CellKey::EMPTY || Some(key) == dash {
                    continue;
                }
                match parse_weight(table, plan, index, key)? {
                    Some(0.0) => {}
                    Some(weight) => edges.push(index, [source, target], weight),
                    None => edges.missing_weight_count += 1,
                }
            }
        }
        if targets.contains(&CellKey::EMPTY) {
            return Err(table.raw.make_error("a column of this matrix has no name"));
        }
        edges.listed_nodes[1] = targets;
        Ok(edges)
    }

    #[inline]
    fn push(&mut self, row_index: usize, endpoints: [CellKey; 2], weight: f64) {
        self.endpoints.extend(endpoints);
        if let Some(weights) = &mut self.weights {
            weights.push(weight);
            if weight < 0.0 {
                self.first_negative.get_or_insert((row_index, weight));
            }
        }
    }
}

/// Returns the weight in the cell `key`; `None` if it is missing and the plan drops such edges.
#[inline]
fn parse_weight(
    table: &ProfiledTable,
    plan: &ImportPlan,
    row_index: usize,
    key: CellKey,
) -> Result<Option<f64>> {
    match table.cells.to_number(key, plan.decimal) {
        Some(weight) if weight == 0.0 || WEIGHT_RANGE.contains(&weight.abs()) => Ok(Some(weight)),
        number => parse_weight_fallback(table, plan, row_index, key, number),
    }
}

/// Handles a cell whose `number` is no valid weight: a missing value, a dictionary or an error.
#[cold]
fn parse_weight_fallback(
    table: &ProfiledTable,
    plan: &ImportPlan,
    row_index: usize,
    key: CellKey,
    number: Option<f64>,
) -> Result<Option<f64>> {
    let text = table.cells.to_text(key);
    if table.cells.is_missing(key) || text == R_MARKER {
        return Ok((plan.missing_weights == Some(MissingWeightPolicy::One)).then_some(1.0));
    }
    // NetworkX gives an edge without the attribute the weight 1.
    let is_dictionary = text.starts_with('{') && text.ends_with('}');
    let number = if is_dictionary {
        extract_dict_weight(&text).map_or(Some(1.0), |value| value.parse().ok())
    } else {
        number
    };
    let reason = match number.filter(|number| !number.is_nan()) {
        Some(weight) if weight == 0.0 || WEIGHT_RANGE.contains(&weight.abs()) => {
            return Ok(Some(weight));
        }
        Some(_) => {
            format!("is outside the range {:e} to {:e}", WEIGHT_RANGE.start(), WEIGHT_RANGE.end())
        }
        None => "is not a number".to_owned(),
    };
    let error = table
        .make_row_error(row_index, format!("the weight {} {reason}", quote_truncated_value(&text)));
    // A matrix needs its values to tell edges from non-edges.
    let hint = (plan.shape == TableShape::Records).then(|| Hint::set_option("weights", "ignore"));
    Err(error.with_hint(hint))
}
