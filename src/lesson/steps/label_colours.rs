//! Assigns stable colours to labels that appear and disappear during a run.

use std::cmp::Reverse;

use crate::graph::NONE;
use crate::lesson::diagram::GraphDiagram;

/// A palette index per label, fixed for a whole run. The labels with the most nodes at the end get
/// the first, most distinct colours.
pub struct LabelColours(Vec<u32>);

/// Returns the number of nodes with each label.
pub fn count_label_sizes(labels: &[u32]) -> Vec<u32> {
    let count =
        labels.iter().filter(|&&label| label != NONE).max().map_or(0, |max_label| max_label + 1);
    let mut sizes = vec![0; labels.len().max(count as usize)];
    labels.iter().filter(|&&label| label != NONE).for_each(|&label| sizes[label as usize] += 1);
    sizes
}

impl LabelColours {
    /// Ranks the labels of `history`, which holds each node's label at each step.
    pub fn new<'a>(history: impl Iterator<Item = &'a Vec<u32>>) -> Self {
        let (mut final_sizes, mut max_sizes) = (Vec::new(), Vec::new());
        for labels in history {
            final_sizes = count_label_sizes(labels);
            max_sizes.resize(max_sizes.len().max(final_sizes.len()), 0);
            max_sizes
                .iter_mut()
                .zip(&final_sizes)
                .for_each(|(max_size, &size)| *max_size = size.max(*max_size));
        }
        let mut order: Vec<usize> = (0..max_sizes.len()).collect();
        order.sort_by_key(|&label| Reverse((final_sizes.get(label), max_sizes[label])));
        let mut colour_indices = vec![0; order.len()];
        (0..).zip(order).for_each(|(colour_index, label)| colour_indices[label] = colour_index);
        Self(colour_indices)
    }

    pub fn get_colour_index(&self, label: u32) -> u32 {
        self.0.get(label as usize).copied().unwrap_or(label)
    }

    /// Colours `diagram` by `labels`. A node whose label is unique stays grey.
    pub fn apply_to_diagram(&self, diagram: GraphDiagram, labels: &[u32]) -> GraphDiagram {
        let sizes = count_label_sizes(labels);
        diagram.with_colours(|node| {
            let label = labels[node as usize];
            let is_shared = sizes.get(label as usize).is_some_and(|&size| size > 1);
            Vec::from_iter(is_shared.then(|| self.get_colour_index(label)))
        })
    }
}
