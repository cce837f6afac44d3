//! Class labels of nodes.

use serde::{Deserialize, Serialize};

use crate::graph::{Ids, NONE};
use crate::{Error, Result};

/// At most one class label per node.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Labels {
    classes: Ids,
    node_classes: Vec<u32>,
}

impl Labels {
    /// Creates labels from each node's index into `classes`, or [`NONE`] for an unlabelled node.
    ///
    /// # Errors
    ///
    /// Returns [`Error::Data`] if a class index is out of range.
    pub fn new(classes: Ids, node_classes: Vec<u32>) -> Result<Self> {
        match node_classes.iter().find(|&&class| class != NONE && class as usize >= classes.len()) {
            Some(class) => Err(Error::Data(format!(
                "class index {class} is out of range for {} classes",
                classes.len()
            ))),
            None => Ok(Self { classes, node_classes }),
        }
    }

    /// Creates labels from each node's class name, or `None` for an unlabelled node.
    pub fn from_names<S: AsRef<str>>(names: &[Option<S>]) -> Self {
        let (classes, class_indexes) = Ids::arrange(&names.iter().flatten().collect::<Vec<_>>());
        let mut class_indexes = class_indexes.into_iter();
        let node_classes =
            names.iter().map(|name| name.as_ref().and_then(|_| class_indexes.next()));
        Self { classes, node_classes: node_classes.map(|class| class.unwrap_or(NONE)).collect() }
    }

    /// The names of the classes.
    pub fn classes(&self) -> &Ids {
        &self.classes
    }

    /// The class index of each node, or [`NONE`] for an unlabelled node.
    pub fn of_nodes(&self) -> &[u32] {
        &self.node_classes
    }

    /// Returns the number of nodes in each class.
    pub fn class_sizes(&self) -> Vec<usize> {
        let mut sizes = vec![0; self.classes.len()];
        self.node_classes
            .iter()
            .filter(|&&class| class != NONE)
            .for_each(|&class| sizes[class as usize] += 1);
        sizes
    }
}
