//! Models and evaluation metrics. They do not depend on any task.

pub mod boost;
pub mod confusion;
pub mod ease;
pub mod features;
pub mod implicit;
pub mod item_knn;
pub mod k_means;
pub mod label_spreading;
pub mod matrix_factorisation;
pub mod pagerank;
pub mod roc;
pub mod skip_gram;
pub mod threshold_model;
pub mod top_k;
