//! The built-in datasets: classic real graphs and the generators.
//!
//! The classic graphs are those that NetworkX distributes; its licence is in `NOTICE`.

use super::generate::GENERATORS;
use super::{Dataset, Labels, SampleContents, SampleDescriptor};
use crate::Result;
use crate::graph::{Communities, EdgeList, Graph, Ids};
use crate::progress::Progress;
use crate::settings::{Descriptor, Spec, find_registry_entry};

/// The prefix that distinguishes a sample's [`Spec`] from a file path.
pub const SAMPLE_PREFIX: &str = "sample:";

macro_rules! define_classic_sample {
    ($name:literal, $title:literal, $contents:expr, $summary:literal, $source:literal) => {
        SampleDescriptor {
            about: &Descriptor {
                name: $name,
                title: $title,
                summary: $summary,
                source: concat!($source, " As distributed with NetworkX."),
                settings: &[],
            },
            contents: $contents,
            synthetic: false,
            estimate_size: |_| 0.0,
            generate: |_, _| parse_classic_sample(include_str!(concat!($name, ".tsv"))),
        }
    };
}

/// The built-in real graphs.
static CLASSIC_SAMPLES: &[SampleDescriptor] = &[
    define_classic_sample!(
        "karate",
        "Zachary's karate club",
        SampleContents::LABELS_AND_TRUTH,
        "Friendships among 34 members of a karate club, and the side that each took when it split.",
        "W. Zachary, An information flow model for conflict and fission in small groups, 1977."
    ),
    define_classic_sample!(
        "les-miserables",
        "Les Misérables",
        SampleContents::GRAPH_ONLY,
        "77 characters of Victor Hugo's novel, weighted by how often two appear together.",
        "D. Knuth, The Stanford GraphBase, 1993."
    ),
    define_classic_sample!(
        "florentine",
        "Florentine families",
        SampleContents::GRAPH_ONLY,
        "Marriages between 15 families of Renaissance Florence.",
        "R. Breiger and P. Pattison, Cumulated social roles, 1986."
    ),
    define_classic_sample!(
        "davis",
        "Southern women",
        SampleContents::GRAPH_ONLY,
        "Which of 18 women attended which of 14 social events: a bipartite graph.",
        "A. Davis, B. Gardner and M. Gardner, Deep South, 1941."
    ),
];

/// Returns all samples: the classic graphs, then the [`GENERATORS`].
pub fn list_samples() -> Vec<&'static SampleDescriptor> {
    CLASSIC_SAMPLES.iter().chain(GENERATORS).collect()
}

/// Loads or generates the sample that `spec` describes, such as `karate` or `lfr:mixing=0.4`.
///
/// It does not need the `formats` feature.
///
/// # Errors
///
/// Returns an error if the name is unknown, a setting is invalid or infeasible, the estimated size
/// exceeds `limits`, or `progress` cancels.
///
/// # Examples
///
/// ```
/// use commlab::data::{Limits, sample};
/// let karate = sample(&"karate".parse()?, &Limits::NATIVE, &mut commlab::progress::Unwatched)?;
/// assert_eq!((karate.graph.node_count(), karate.graph.edge_count()), (34, 78));
/// # Ok::<(), commlab::Error>(())
/// ```
pub fn sample(spec: &Spec, limits: &super::Limits, progress: &mut dyn Progress) -> Result<Dataset> {
    let descriptor = *find_registry_entry("sample", spec.name(), &list_samples(), |descriptor| {
        descriptor.about.name
    })?;
    let settings = descriptor.about.validate_spec(spec)?;
    let name = settings.to_short_spec().to_string();
    limits.check_row_count((descriptor.estimate_size)(&settings) as u64).map_err(|message| {
        crate::Error::Setting(format!("the sample {name} would have {message}"))
    })?;
    Ok(Dataset {
        name,
        synthetic: descriptor.synthetic,
        ..(descriptor.generate)(&settings, progress)?
    })
}

/// Parses tab-separated `source, target[, weight]` rows, an empty line, and `node, class` rows.
fn parse_classic_sample(text: &str) -> Result<Dataset> {
    let mut rows = text.lines().map(|line| line.split('\t').collect::<Vec<_>>());
    let edges: Vec<_> = rows.by_ref().take_while(|row| row.len() > 1).collect();
    let (ids, endpoints) =
        Ids::arrange(&edges.iter().flat_map(|row| &row[..2]).collect::<Vec<_>>());
    let weights = edges.iter().map(|row| row.get(2)?.parse().ok()).collect();
    let edges = EdgeList { endpoints: endpoints.as_chunks().0.to_vec(), weights, directed: false };
    let mut classes = vec![None; ids.len()];
    for row in rows {
        classes[ids.position(row[0]).expect("every labelled node has an edge") as usize] =
            Some(row[1]);
    }
    let labels = classes[0].map(|_| Labels::from_names(&classes));
    Ok(Dataset {
        graph: Graph::build(ids.len(), &edges)?,
        truth: labels.as_ref().map(|labels| Communities::from_labels(labels.of_nodes())),
        labels,
        ids,
        ..Dataset::default()
    })
}
