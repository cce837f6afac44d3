//! Help texts for the community quality measures.

/// Returns the explanation of the measure `key`, or an empty string if it has none.
pub fn describe_measure(key: &str) -> &'static str {
    match key {
        "modularity" => {
            "The fraction of edges inside communities, minus the fraction expected in a random \
             graph with the same degrees. 0 is no better than random, and above 0.3 is clear \
             structure. If communities overlap, a node is split between them (Shen's EQ)."
        }
        "density" => "The fraction of member pairs that have an edge. Higher is more cohesive.",
        "conductance" => {
            "The fraction of the members' edge endpoints whose edge leaves the community. Lower \
             is better separated."
        }
        "normalised_cut" => {
            "Like conductance, but the cut edges count against both the community and the rest of \
             the graph. Lower is better separated."
        }
        "clustering" => "The fraction of pairs of a member's neighbours that are adjacent.",
        "edge_coverage" => "The fraction of all edges whose endpoints share a community.",
        "node_coverage" => "The fraction of nodes that are in at least one community.",
        "overlap" => "The fraction of nodes that are in more than one community.",
        "largest_share" => {
            "The fraction of nodes that are in the largest community. Near 1, the detector has \
             found almost no structure."
        }
        "disconnected" => "The number of communities with more than one connected component.",
        "seconds" => "The detector's running time in this browser.",
        _ => "",
    }
}
