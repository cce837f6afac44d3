//! The community properties that are correlated with scores, and the stored correlations.

use serde::{Deserialize, Serialize};

use crate::measure::Properties;

/// A scalar property of a set of communities.
#[derive(Clone, Copy, Debug)]
pub struct CommunityProperty {
    /// The key in results.
    pub name: &'static str,
    /// The display name.
    pub title: &'static str,
    /// Returns its value, or `None` if it is undefined.
    pub extract: fn(&Properties) -> Option<f64>,
}

/// The properties that are correlated with the scores.
pub const COMMUNITY_PROPERTIES: [CommunityProperty; 7] = [
    CommunityProperty {
        name: "count",
        title: "number of communities",
        extract: |p| Some(p.count as f64),
    },
    CommunityProperty {
        name: "largest_share",
        title: "share in the largest community",
        extract: |p| p.largest_share,
    },
    CommunityProperty { name: "modularity", title: "modularity", extract: |p| p.modularity },
    CommunityProperty { name: "conductance", title: "conductance", extract: |p| p.conductance },
    CommunityProperty { name: "density", title: "density", extract: |p| p.density },
    CommunityProperty { name: "overlap", title: "overlap", extract: |p| p.overlap },
    CommunityProperty { name: "coverage", title: "coverage", extract: |p| p.coverage },
];

/// The correlation of the gain with one property.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PropertyCorrelation {
    /// The property's key, such as `modularity`.
    pub property: String,
    /// Spearman's rank correlation over all runs. Above 0, a higher value is associated with a
    /// better score.
    pub rho: f64,
    /// The lower bound of its 95% confidence interval, which counts all runs of a detector as one
    /// case.
    pub low: f64,
    /// The upper bound.
    pub high: f64,
}

impl PropertyCorrelation {
    /// Returns the property; `None` if a later version of commlab added it.
    pub(crate) fn find_property(&self) -> Option<&'static CommunityProperty> {
        COMMUNITY_PROPERTIES.iter().find(|property| property.name == self.property)
    }
}

/// The correlations between the scores and the properties of the communities.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CorrelationAnalysis {
    /// The variant whose scores are used: that of the top row.
    pub variant: String,
    /// One correlation for each property that varies, strongest first.
    pub correlations: Vec<PropertyCorrelation>,
    /// A summary of the strongest correlation.
    pub text: String,
}
