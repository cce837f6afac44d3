//! Arrays of arrays that are not `[source, target, weight]` rows: adjacency lists, and the edges of
//! a multigraph with their keys.

use foldhash::{HashMap, HashSet};

use super::values::{JsonItems, parse_array, parse_object};

/// Returns whether each of `edges` is `[source, target, key]`, optionally followed by attributes.
/// NetworkX numbers the parallel edges between two nodes from 0.
pub fn has_multigraph_keys(edges: &JsonItems) -> bool {
    let mut edge_counts: HashMap<[&str; 2], u64> = HashMap::default();
    !edges.is_empty()
        && edges.iter().all(|(_, edge)| {
            let (source, target, key) = match parse_array(edge).as_deref() {
                Some(&[source, target, key]) => (source, target, key),
                Some(&[source, target, key, last]) if parse_object(last).is_some() => {
                    (source, target, key)
                }
                _ => return false,
            };
            let count = edge_counts.entry([source.get(), target.get()]).or_default();
            *count += 1;
            key.get().parse() == Ok(*count - 1)
        })
}

/// Returns the neighbours of each node, if `items` are adjacency lists of 0-based node indexes, as
/// in Wiki-CS. Lists that have the length of an edge (2 to 4) count only if they are symmetric.
pub fn parse_adjacency_lists(items: &JsonItems) -> Option<Vec<Vec<usize>>> {
    let is_pair = |text: &str| text.bytes().filter(|&byte| byte == b',').count() == 1;
    if items.iter().all(|(_, item)| is_pair(item.get())) {
        return None;
    }
    let lists = items.iter().map(|(_, item)| {
        let list: Vec<usize> = serde_json::from_str(item.get()).ok()?;
        list.iter().all(|&node| node < items.len()).then_some(list)
    });
    let lists: Vec<Vec<usize>> = lists.collect::<Option<_>>()?;
    if lists.iter().any(|list| !(2..=4).contains(&list.len())) {
        return Some(lists);
    }
    let is_symmetric = lists.iter().enumerate().all(|(node, list)| {
        list.iter().collect::<HashSet<_>>().len() == list.len()
            && list.iter().all(|&neighbour| lists[neighbour].contains(&node))
    });
    is_symmetric.then_some(lists)
}
