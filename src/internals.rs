//! Private items that the integration tests use. They are not part of the API.
//!
//! Testing them from outside the crate saves a second optimised build of the library.

pub use crate::data::generate::GENERATORS;
pub use crate::data::samples::list_samples;
pub use crate::data::statistics::DatasetStatistics;
pub use crate::io::read_pairs;
pub use crate::lesson::{FigureRenderer, GraphDrawing, Lesson, LessonPart, RenderedFigure};
pub use crate::measure::triangles::{compute_clustering_coefficients, count_triangles_per_edge};
pub use crate::ml::boost::BoostingParams;
pub use crate::ml::confusion::{MulticlassCounts, compute_recall_and_ndcg};
pub use crate::ml::ease::EaseModel;
pub use crate::ml::implicit::{ImplicitFeedback, ItemScores, Recommender};
pub use crate::ml::item_knn::ItemKnn;
pub use crate::ml::label_spreading::{ALPHA, LabelSpreading};
pub use crate::ml::pagerank::compute_pair_pagerank;
pub use crate::ml::roc::RocCurve;
pub use crate::report::figures::{
    ChartData, build_all_figures, build_row_figures, plot_critical_difference, plot_gains,
};
pub use crate::report::tables::verdict::tabulate_question_result;
pub use crate::stats::estimates::MeanEstimate;
pub use crate::stats::influence::InfluenceSums;
pub use crate::stats::rank_tests::{FriedmanTest, compute_spearman_correlation};
pub use crate::study::analysis::ranking::{DetectorRanking, RankingEntry};
pub use crate::study::results_file::ResultsFile;
pub use crate::study::runner::Runner;
pub use crate::study::scheduler::Scheduler;
pub use crate::study::study_file::StudyFile;
pub use crate::task::anomaly::AnomalyFeatureExtractor;
pub use crate::task::evaluation::{EvaluationContext, Evaluator, FoldScore, PreparedTask};
pub use crate::task::predictions::Predictions;
pub use crate::task::protocol::Task;
pub use crate::task::registry::{find_descriptor, prepare_task};
pub use crate::task::split::Split;
pub use crate::task::structure::StructuralFeatures;
pub use crate::util::random::{Rng, create_rng, derive_seed, sample_standard_normal};
