//! Assigns roles to the arrays of a `.mat` or `.npz` file by their names and shapes.

use super::format::{ParseError, ParseResult};
use super::numeric_array::{DenseArray, MatrixData, MatrixEntries, NumericBuffer, WeightedEdges};
use crate::Hint;
use crate::io::infer::column_names::{self, NameList};
use crate::io::table::{RawTable, RowBuffer, quote_truncated_value};
use crate::io::{Request, TableRole, WeightPolicy};

#[rustfmt::skip]
const GRAPH_NAMES: NameList = &[
    "network", "trustnetwork", "edgeindex", "edges", "edgelist", "a", "adj", "adjacency",
    "adjmatrix", "trust", "homo", "graph", "net", "w",
];
const RATING_NAMES: NameList = &["rating", "ratings", "ratingwithtimestamp"];
const LABEL_NAMES: NameList = &["label", "labels", "nodelabels", "gnd", "y"];
const TRUTH_NAMES: NameList = &["group", "groups", "communities", "community", "truth"];
const WEIGHT_NAMES: NameList = &["edgeweight", "weight", "weights"];
const NODE_COUNT_NAMES: NameList = &["numnodes"];
/// The value of a column option that disables its role.
const DISABLED: &str = "none";

/// Maximum column count of an array that is read as a list of records instead of a matrix.
const MAX_COLUMNS: usize = 6;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ArrayKind {
    Dense,
    Sparse,
    /// A vector of strings, which can hold classes.
    Text,
    /// A type that cannot be read, with a description such as "a cell array".
    Unsupported(&'static str),
}

/// The name, shape and kind of an array whose values are not loaded yet.
pub struct ArrayVariable {
    pub name: String,
    pub shape: [usize; 2],
    pub kind: ArrayKind,
}

impl ArrayVariable {
    /// Returns whether it is numeric and not a scalar.
    pub fn is_matrix(&self) -> bool {
        matches!(self.kind, ArrayKind::Dense | ArrayKind::Sparse) && self.shape != [1, 1]
    }

    fn matches_any_name(&self, names: NameList) -> bool {
        names.contains(&column_names::normalize_name(&self.name).as_str())
    }
}

/// The values of a variable.
pub enum ArrayData {
    Numeric(MatrixData),
    Text(Vec<String>),
}

/// A format's name, and the node id of the first row of its matrices.
pub struct ArrayConvention {
    pub format: &'static str,
    pub index_base: u32,
}

/// The variable names that select a role.
struct RoleMatcher<'a> {
    role: TableRole,
    requested: Option<&'a String>,
    default_names: NameList,
}

impl RoleMatcher<'_> {
    fn find_variable(&self, variables: &[ArrayVariable]) -> Option<usize> {
        if let Some(index) =
            variables.iter().position(|variable| Some(&variable.name) == self.requested)
        {
            return Some(index);
        }
        let is_disabled = self.requested.is_some_and(|name| name.eq_ignore_ascii_case(DISABLED));
        // A non-numeric variable needs the exact name: the string `graph_name` is not the graph.
        let is_candidate = |variable: &ArrayVariable| match variable.kind {
            ArrayKind::Dense | ArrayKind::Sparse => variable.is_matrix(),
            _ => !is_disabled && variable.matches_any_name(self.default_names),
        };
        let names = variables.iter().map(|variable| {
            if is_candidate(variable) { variable.name.clone() } else { String::new() }
        });
        column_names::find_column(&names.collect::<Vec<_>>(), self.default_names, &[])
    }
}

/// Rejects `variable` if its type cannot hold `role`. Using another array instead would silently
/// give a different dataset.
fn validate_variable_type(variable: &ArrayVariable, role: TableRole) -> ParseResult<()> {
    let description = match (variable.kind, role) {
        (ArrayKind::Unsupported(description), _) => description,
        (ArrayKind::Text, TableRole::Graph | TableRole::Ratings) => "an array of strings",
        _ => return Ok(()),
    };
    let hint = match role {
        TableRole::Labels => Some(Hint::set_option("label-column", DISABLED)),
        TableRole::Truth => Some(Hint::set_option("truth-column", DISABLED)),
        _ => None,
    };
    let message = format!(
        "the variable {} is {description}, which cannot be read as the {role}; save it as a real \
         numeric array or a sparse matrix",
        quote_truncated_value(&variable.name)
    );
    Err(ParseError { line: None, message, hint })
}

fn build_role_matchers(request: &Request) -> [RoleMatcher<'_>; 4] {
    [
        RoleMatcher {
            role: TableRole::Graph,
            requested: request.graph_part.as_ref(),
            default_names: GRAPH_NAMES,
        },
        RoleMatcher { role: TableRole::Ratings, requested: None, default_names: RATING_NAMES },
        RoleMatcher {
            role: TableRole::Labels,
            requested: request.label_column.as_ref(),
            default_names: LABEL_NAMES,
        },
        RoleMatcher {
            role: TableRole::Truth,
            requested: request.truth_column.as_ref(),
            default_names: TRUTH_NAMES,
        },
    ]
}

/// Returns a table for each of `variables` that has a role. `load` is called only for those.
pub fn read_tables(
    variables: &[ArrayVariable],
    convention: &ArrayConvention,
    request: &Request,
    mut load: impl FnMut(usize) -> ParseResult<ArrayData>,
) -> ParseResult {
    let mut selected: Vec<(usize, Option<TableRole>)> = Vec::new();
    for matcher in build_role_matchers(request) {
        if let Some(index) = matcher.find_variable(variables) {
            validate_variable_type(&variables[index], matcher.role)?;
            selected.push((index, Some(matcher.role)));
        }
    }
    let matrices = || variables.iter().filter(|variable| variable.is_matrix());
    if !selected.iter().any(|(_, role)| matches!(role, Some(TableRole::Graph | TableRole::Ratings)))
    {
        let is_unselected =
            |index: &usize| selected.iter().all(|(selected_index, _)| selected_index != index);
        let has_one_matrix = matrices().count() == 1;
        let is_candidate = |&index: &usize| {
            variables[index].is_matrix() && (has_one_matrix || has_graph_shape(&variables[index]))
        };
        let unnamed: Vec<usize> =
            (0..variables.len()).filter(is_unselected).filter(is_candidate).take(20).collect();
        selected.extend(unnamed.into_iter().map(|index| (index, None)));
    }
    if selected.is_empty() {
        let quoted_names: Vec<String> =
            matrices().take(10).map(|variable| quote_truncated_value(&variable.name)).collect();
        return Err(format!(
            "contains no square matrix or edge list (numeric variables: {}); save the graph as a \
             variable named Network or edges, or as a SciPy matrix with save_npz",
            if quoted_names.is_empty() { "none".to_owned() } else { quoted_names.join(", ") }
        )
        .into());
    }
    let tables = selected.into_iter().map(|(index, role)| {
        let variable = &variables[index];
        let is_vector = variable.shape[0].min(variable.shape[1]) == 1;
        let mut table = match (load(index)?, role) {
            (ArrayData::Text(classes), _) => convention.build_text_class_table(&classes),
            (ArrayData::Numeric(matrix), Some(TableRole::Ratings)) => {
                convention.build_rating_table(matrix)
            }
            (ArrayData::Numeric(matrix), Some(role @ (TableRole::Labels | TableRole::Truth))) => {
                convention.build_class_table(matrix, role)
            }
            (ArrayData::Numeric(matrix), None) if is_vector => {
                convention.build_class_table(matrix, TableRole::Labels)
            }
            (ArrayData::Numeric(matrix), _) => {
                let name = column_names::normalize_name(&variable.name);
                match convert_to_edge_list(matrix, &name) {
                    Ok(edges) => {
                        // PyTorch Geometric's `edge_index` is 0-based in every format.
                        let index_base =
                            if name == "edgeindex" { 0 } else { convention.index_base };
                        let convention = ArrayConvention { index_base, ..*convention };
                        convention.build_edge_list_table(edges, variables, request, &mut load)?
                    }
                    Err(matrix) => convention.build_adjacency_table(matrix),
                }
            }
        };
        (table.section_name, table.role) = (Some(variable.name.clone()), table.role.or(role));
        Ok(table)
    });
    tables.collect()
}

/// Returns whether [`read_tables`] skips `variable` in any file with other variables, as it does a
/// node feature matrix.
pub fn is_variable_skipped(variable: &ArrayVariable, request: &Request) -> bool {
    let variables = std::slice::from_ref(variable);
    let has_role = build_role_matchers(request)
        .iter()
        .any(|matcher| matcher.find_variable(variables).is_some());
    variable.shape[0].min(variable.shape[1]) > 1 && !has_role && !has_graph_shape(variable)
}

fn has_graph_shape(ArrayVariable { shape: [rows, columns], kind, .. }: &ArrayVariable) -> bool {
    let is_list = *kind == ArrayKind::Dense && ((2..=MAX_COLUMNS).contains(columns) || *rows == 2);
    *rows.min(columns) > 1 && (rows == columns || is_list)
}

/// Returns `matrix` with one edge per row if it is an edge list (one edge per row or per column),
/// and otherwise returns it unchanged as the error. `name` is the normalized variable name.
fn convert_to_edge_list(matrix: MatrixData, name: &str) -> Result<DenseArray, MatrixData> {
    let [rows, columns] = matrix.shape();
    let is_list = rows != columns || name.contains("edge");
    match matrix {
        MatrixData::Dense(dense) if rows == 2 && (columns > 3 || name == "edgeindex") => {
            Ok(dense.into_transposed())
        }
        MatrixData::Dense(dense) if is_list && columns <= MAX_COLUMNS => Ok(dense),
        _ => Err(matrix),
    }
}

/// Returns the values of the variable at `index`, which must be a dense vector of `length` numbers.
fn load_vector(
    variables: &[ArrayVariable],
    index: usize,
    length: usize,
    load: &mut impl FnMut(usize) -> ParseResult<ArrayData>,
) -> ParseResult<NumericBuffer> {
    let ArrayVariable { name, shape, kind } = &variables[index];
    if *kind == ArrayKind::Dense
        && [[length, 1], [1, length]].contains(shape)
        && let ArrayData::Numeric(MatrixData::Dense(dense)) = load(index)?
    {
        return Ok(dense.values);
    }
    let name = quote_truncated_value(name);
    Err(format!("the variable {name} must be a real numeric vector of length {length}").into())
}

/// Returns the index of the variable that holds the weights of `edge_count` edges.
fn find_weight_variable(
    variables: &[ArrayVariable],
    request: &Request,
    edge_count: usize,
) -> Option<usize> {
    if request.weights == Some(WeightPolicy::Ignore) {
        return None;
    }
    variables.iter().position(|variable| match &request.weight_column {
        Some(name) => variable.name == *name,
        // A plain `weight` of another length may belong to the nodes or to a model.
        None => {
            variable.matches_any_name(&WEIGHT_NAMES[..1])
                || (variable.matches_any_name(WEIGHT_NAMES)
                    && [[edge_count, 1], [1, edge_count]].contains(&variable.shape))
        }
    })
}

impl ArrayConvention {
    /// Returns a table of the entries of `matrix`, and declares `node_count` nodes.
    fn build_entry_table(
        &self,
        matrix: MatrixData,
        header: &[&str],
        node_count: usize,
    ) -> RawTable {
        let rows =
            MatrixEntries { matrix, index_base: self.index_base, is_vector: header.len() == 2 };
        let mut table = RawTable::new(self.format, header, rows);
        table.metadata.declared_id_range =
            self.index_base.into()..u64::from(self.index_base) + node_count as u64;
        table
    }

    /// Returns the table of `edges`, with the `edge_weight` and `num_nodes` among `variables`.
    fn build_edge_list_table(
        &self,
        edges: DenseArray,
        variables: &[ArrayVariable],
        request: &Request,
        load: &mut impl FnMut(usize) -> ParseResult<ArrayData>,
    ) -> ParseResult<RawTable> {
        let [edge_count, column_count] = edges.shape;
        let mut declared_id_range = 0..0;
        if let Some(index) =
            variables.iter().position(|variable| variable.matches_any_name(NODE_COUNT_NAMES))
        {
            let node_count = load_vector(variables, index, 1, load)?.get_index_value(0, usize::MAX);
            let node_count = node_count.ok_or("num_nodes must be a non-negative integer")? as u64;
            let first_id = match edges.compute_value_range(2) {
                (0.0, _) => 0,
                (_, max) if max == node_count as f64 => 1,
                _ => u64::from(self.index_base),
            };
            declared_id_range = first_id..node_count.saturating_add(first_id);
        }
        let mut table = match find_weight_variable(variables, request, edge_count) {
            Some(index) if column_count == 2 => {
                let weights = load_vector(variables, index, edge_count, load)?;
                let header = ["source", "target", &variables[index].name];
                RawTable::new(self.format, &header, WeightedEdges { endpoints: edges, weights })
            }
            _ => RawTable::new(self.format, &[], edges),
        };
        table.metadata.declared_id_range = declared_id_range;
        Ok(table)
    }

    /// Returns the memberships of a vector with one class name per node.
    fn build_text_class_table(&self, classes: &[String]) -> RawTable {
        let (mut rows, first_id) = (RowBuffer::default(), u64::from(self.index_base));
        for (node, class) in (first_id..).zip(classes) {
            rows.push_integer(0, node);
            rows.push_text(1, class);
            rows.end_row(0);
        }
        let mut table = RawTable::new(self.format, &["node", "label"], rows);
        table.metadata.declared_id_range = first_id..first_id + classes.len() as u64;
        table
    }

    pub fn build_adjacency_table(&self, matrix: MatrixData) -> RawTable {
        let [rows, columns] = matrix.shape();
        let node_count = if rows == columns { rows } else { 0 };
        let mut table = self.build_entry_table(matrix, &["source", "target", "weight"], node_count);
        table.metadata.bipartite = rows != columns;
        table
    }

    /// Returns the ratings of a rating list or a user-by-item matrix.
    fn build_rating_table(&self, matrix: MatrixData) -> RawTable {
        let columns = matrix.shape()[1];
        match matrix {
            MatrixData::Dense(dense) if columns < 4 => RawTable::new(self.format, &[], dense),
            MatrixData::Dense(dense) if columns <= MAX_COLUMNS => {
                let header = ["user", "item", "category", "rating", "", ""];
                RawTable::new(self.format, &header[..columns], dense)
            }
            _ => self.build_entry_table(matrix, &["user", "item", "rating"], 0),
        }
    }

    /// Returns the memberships of a class vector, a node-class list or a node-by-community matrix.
    fn build_class_table(&self, matrix: MatrixData, role: TableRole) -> RawTable {
        let [rows, columns] = matrix.shape();
        match matrix {
            MatrixData::Dense(mut dense) if rows.min(columns) == 1 => {
                let note = replace_unlabelled_sentinel(&mut dense);
                let mut table = self.build_entry_table(
                    MatrixData::Dense(dense),
                    &["node", "label"],
                    rows * columns,
                );
                table.notes.extend(note);
                table.with_role(role)
            }
            MatrixData::Dense(dense) if columns == 2 && !has_binary_values(&dense.values) => {
                RawTable::new(self.format, &["node", "label"], dense)
            }
            _ => self
                .build_entry_table(matrix, &["node", "community", "strength"], rows)
                .with_role(TableRole::Truth),
        }
    }
}

fn has_binary_values(values: &NumericBuffer) -> bool {
    (0..values.len()).all(|index| matches!(values.get(index), 0.0 | 1.0))
}

/// Replaces -1 or -100 by NaN (unlabelled) if the other classes are numbered from 0, and returns a
/// note. In a vector of only -1 and 1, -1 is a class.
fn replace_unlabelled_sentinel(labels: &mut DenseArray) -> Option<String> {
    let values = || (0..labels.values.len()).map(|index| labels.values.get(index));
    let sentinel = values().find(|&value| value == -1.0 || value == -100.0)?;
    let are_others_non_negative =
        values().all(|value| value == sentinel || value >= 0.0 || value.is_nan());
    if !are_others_non_negative
        || !values().any(|value| value == 0.0)
        || !values().any(|value| value > 0.0)
    {
        return None;
    }
    let replaced: Vec<f64> =
        values().map(|value| if value == sentinel { f64::NAN } else { value }).collect();
    labels.values = NumericBuffer::from_floats(&replaced);
    Some(format!("{sentinel} is read as unlabelled, because the other classes are numbered from 0"))
}
