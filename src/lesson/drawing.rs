//! A small user-edited graph with node colours, and its compact encoding for URLs.
//!
//! The encoding is the version `1`, the node count, each node's column, row and colour, and each
//! edge's two endpoints. Every number is one character of the URL-safe Base64 alphabet.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use super::DIAGRAM_SIZE;
use crate::graph::{Communities, Graph};
use crate::layout::Point;
use crate::{Error, Result};

const BASE64_URL_ALPHABET: &[u8; 64] =
    b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_";
const VERSION: &str = "1";
/// The cell size of the grid that nodes snap to, in diagram units.
const CELL_SIZE: f32 = 7.0;
/// The distance from the diagram's border to the grid.
const MARGIN: f32 = 19.5;
/// The maximum distance from the pointer to a node's centre for a hit.
const NODE_HIT_RADIUS: f32 = 17.0;
/// The maximum distance from the pointer to an edge for a hit.
const EDGE_HIT_RADIUS: f32 = 6.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
struct DrawingNode {
    cell: [u8; 2],
    colour: u8,
}

/// A graph whose nodes have a colour and a position within [`DIAGRAM_SIZE`].
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct GraphDrawing {
    nodes: Vec<DrawingNode>,
    /// Sorted, with the smaller endpoint first.
    edges: Vec<[u8; 2]>,
}

fn snap_to_grid(point: Point) -> [u8; 2] {
    [0, 1].map(|axis| {
        let max_cell = ((DIAGRAM_SIZE[axis] - 2.0 * MARGIN) / CELL_SIZE).floor();
        ((point[axis] - MARGIN) / CELL_SIZE).round().clamp(0.0, max_cell) as u8
    })
}

fn compute_squared_distance(a: Point, b: Point) -> f32 {
    (a[0] - b[0]) * (a[0] - b[0]) + (a[1] - b[1]) * (a[1] - b[1])
}

/// Returns the index of the minimum of `squared_distances`, if it is within `max_distance`.
fn find_nearest_index(
    squared_distances: &mut dyn Iterator<Item = f32>,
    max_distance: f32,
) -> Option<usize> {
    let candidates = squared_distances
        .enumerate()
        .filter(|&(_, squared)| squared <= max_distance * max_distance);
    candidates.min_by(|a, b| a.1.total_cmp(&b.1)).map(|(index, _)| index)
}

impl GraphDrawing {
    /// The maximum node count.
    pub const MAX_NODES: usize = 60;
    /// The colour of a node in a singleton community. Other colours are a palette index plus 1.
    pub const NO_COLOUR: u8 = 0;

    /// The number of nodes.
    pub fn node_count(&self) -> usize {
        self.nodes.len()
    }

    /// The position of `node`, in diagram units.
    pub fn node_position(&self, node: u8) -> Point {
        self.nodes[usize::from(node)].cell.map(|cell| MARGIN + CELL_SIZE * f32::from(cell))
    }

    /// The colour of `node`.
    pub fn node_colour(&self, node: u8) -> u8 {
        self.nodes[usize::from(node)].colour
    }

    /// Returns the nearest node within the hit radius of `point`.
    pub fn find_node_at(&self, point: Point) -> Option<u8> {
        let positions = (0..self.nodes.len() as u8).map(|node| self.node_position(node));
        find_nearest_index(
            &mut positions.map(|position| compute_squared_distance(position, point)),
            NODE_HIT_RADIUS,
        )
        .map(|index| index as u8)
    }

    /// Returns the endpoints of the nearest edge within the hit radius of `point`.
    pub fn find_edge_at(&self, point: Point) -> Option<[u8; 2]> {
        let mut squared_distances = self.edges.iter().map(|endpoints| {
            let [a, b] = endpoints.map(|node| self.node_position(node));
            let dot_product = (point[0] - a[0]) * (b[0] - a[0]) + (point[1] - a[1]) * (b[1] - a[1]);
            let fraction = (dot_product / compute_squared_distance(a, b).max(1.0)).clamp(0.0, 1.0);
            compute_squared_distance(
                [0, 1].map(|axis| a[axis] + fraction * (b[axis] - a[axis])),
                point,
            )
        });
        find_nearest_index(&mut squared_distances, EDGE_HIT_RADIUS).map(|index| self.edges[index])
    }

    /// Returns the point of a coarse grid that is farthest from all nodes and from the border.
    pub fn find_free_position(&self) -> Point {
        let squared_clearance = |point: &Point| {
            let border_distances =
                [0, 1].map(|axis| 2.0 * point[axis].min(DIAGRAM_SIZE[axis] - point[axis]));
            let nodes = (0..self.nodes.len() as u8)
                .map(|n| compute_squared_distance(self.node_position(n), *point));
            nodes.fold(border_distances[0].min(border_distances[1]).powi(2), f32::min)
        };
        let grid_coordinates =
            |axis: usize| (1..12).map(move |index| DIAGRAM_SIZE[axis] * index as f32 / 12.0);
        let positions = grid_coordinates(0).flat_map(|x| grid_coordinates(1).map(move |y| [x, y]));
        positions
            .max_by(|a, b| squared_clearance(a).total_cmp(&squared_clearance(b)))
            .unwrap_or_default()
    }

    /// Adds an uncoloured node at the grid point nearest to `point`, and returns its index.
    ///
    /// # Errors
    ///
    /// Returns an error if the drawing already has [`Self::MAX_NODES`] nodes.
    pub fn add_node(&mut self, point: Point) -> Result<u8> {
        if self.nodes.len() == Self::MAX_NODES {
            return Err(Error::Data(format!(
                "a drawing can have at most {} nodes",
                Self::MAX_NODES
            )));
        }
        self.nodes.push(DrawingNode { cell: snap_to_grid(point), colour: Self::NO_COLOUR });
        Ok(self.nodes.len() as u8 - 1)
    }

    /// Removes `node` and its edges. The indexes of later nodes decrease by 1.
    pub fn remove_node(&mut self, node: u8) {
        self.nodes.remove(node.into());
        self.edges.retain(|endpoints| !endpoints.contains(&node));
        self.edges
            .as_flattened_mut()
            .iter_mut()
            .for_each(|endpoint| *endpoint -= u8::from(*endpoint > node));
    }

    /// Moves `node` to the grid point nearest to `point`.
    pub fn move_node(&mut self, node: u8, point: Point) {
        self.nodes[usize::from(node)].cell = snap_to_grid(point);
    }

    /// Sets the colour of `node`.
    pub fn set_colour(&mut self, node: u8, colour: u8) {
        self.nodes[usize::from(node)].colour = colour;
    }

    /// Adds the edge between `a` and `b`, or removes it if it exists. Self-loops are ignored.
    pub fn toggle_edge(&mut self, [a, b]: [u8; 2]) {
        let endpoints = [a.min(b), a.max(b)];
        match self.edges.binary_search(&endpoints) {
            Ok(index) => _ = self.edges.remove(index),
            Err(index) if a != b => self.edges.insert(index, endpoints),
            Err(_) => {}
        }
    }

    /// Converts the nodes and edges to a graph.
    ///
    /// # Panics
    ///
    /// Panics if [`Self::toggle_edge`] added an edge with an endpoint out of range.
    pub fn to_graph(&self) -> Graph {
        let pairs = self.edges.iter().map(|endpoints| endpoints.map(u32::from));
        Graph::from_pairs(self.nodes.len(), pairs).expect("edge endpoints are in range")
    }

    /// Returns one community per colour, and a singleton for each uncoloured node.
    pub fn to_communities(&self) -> Communities {
        let to_label = |(index, node): (usize, &DrawingNode)| match node.colour {
            Self::NO_COLOUR => index as u32,
            colour => self.nodes.iter().take_while(|other| other.colour != colour).count() as u32,
        };
        Communities::from_labels(&Vec::from_iter(self.nodes.iter().enumerate().map(to_label)))
    }

    fn decode(code: &str) -> Option<Self> {
        let decode_digit = |digit| {
            BASE64_URL_ALPHABET.iter().position(|&symbol| symbol == digit).map(|index| index as u8)
        };
        let numbers: Vec<u8> =
            code.strip_prefix(VERSION)?.bytes().map(decode_digit).collect::<Option<_>>()?;
        let (&count, numbers) = numbers.split_first()?;
        let (nodes, edges) = numbers.split_at_checked(3 * usize::from(count))?;
        let (edges, []) = edges.as_chunks::<2>() else { return None };
        let nodes =
            nodes.as_chunks().0.iter().map(|&[x, y, colour]| DrawingNode { cell: [x, y], colour });
        let mut drawing = Self { nodes: nodes.collect(), edges: edges.to_vec() };
        (0..count).for_each(|node| drawing.move_node(node, drawing.node_position(node)));
        let is_valid = edges.iter().all(|&[a, b]| a < b && b < count)
            && edges.is_sorted_by(|a, b| a < b)
            && drawing.nodes.len() <= Self::MAX_NODES;
        is_valid.then_some(drawing)
    }
}

impl FromStr for GraphDrawing {
    type Err = Error;

    fn from_str(code: &str) -> Result<Self> {
        let message = "the drawing's code is truncated or corrupt; copy the complete URL again";
        Self::decode(code).ok_or_else(|| Error::Data(message.to_owned()))
    }
}

impl fmt::Display for GraphDrawing {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let nodes = self.nodes.iter().flat_map(|node| [node.cell[0], node.cell[1], node.colour]);
        let edges = self.edges.as_flattened().iter().copied();
        let numbers = [self.nodes.len() as u8].into_iter().chain(nodes).chain(edges);
        let digits: String =
            numbers.map(|index| char::from(BASE64_URL_ALPHABET[usize::from(index)])).collect();
        write!(out, "{VERSION}{digits}")
    }
}
