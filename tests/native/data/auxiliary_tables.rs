//! Tables beside the graph whose columns, lines or files could be taken for others.

use commlab::data::{LoadResult, Refusal};

use super::{create_zip, format_communities, format_edges, load_dataset_from_memory};
use crate::support::{TempDirectory, run_commlab_json};

const EDGES: &str = "1 2\n2 3\n3 4\n4 5\n";

fn load_dataset_with_auxiliary_table(
    flag: &str,
    text: &str,
    options: &[(&str, &str)],
) -> Result<LoadResult, Refusal> {
    load_dataset_from_memory(
        &[("g", EDGES), ("side", text)],
        &[&[(flag, "side")], options].concat(),
    )
}

#[test]
fn ignores_row_id_column_in_ratings() {
    for header in ["rating_id,user_id,item_id,rating", "id,member,film,rating", "No,who,what,grade"]
    {
        let loaded = load_dataset_with_auxiliary_table(
            "ratings",
            &format!("{header}\n1,4,a,5\n2,4,b,3\n3,5,a,2\n"),
            &[],
        );
        let ratings = loaded.unwrap().dataset.ratings.unwrap();
        assert_eq!(Vec::from_iter(ratings.iter()), [(3, 0, 5.0), (3, 1, 3.0), (4, 0, 2.0)]);
    }
    let by_id = load_dataset_with_auxiliary_table(
        "ratings",
        "id,movie,rating,age\n1,a,5,4\n2,a,3,4\n",
        &[],
    )
    .unwrap()
    .dataset;
    assert_eq!(by_id.ratings.unwrap().values(), [5.0, 3.0]);
    let unnamed =
        load_dataset_with_auxiliary_table("ratings", "0,1,2\n1,a,4\n2,a,3\n", &[]).unwrap().dataset;
    assert_eq!(unnamed.ratings.unwrap().values(), [4.0, 3.0]);
    let isolated_first =
        load_dataset_with_auxiliary_table("labels", "0,1\n1,0\n2,1\n", &[]).unwrap().dataset;
    assert_eq!(isolated_first.labels.unwrap().of_nodes()[..3], [1, 0, 1]);
}

#[test]
fn ambiguous_row_number_column_requires_node_column_option() {
    let table = "No,student,class\n1,5,b\n2,4,b\n3,3,a\n4,2,a\n5,1,a\n";
    assert!(
        load_dataset_with_auxiliary_table("labels", table, &[])
            .unwrap_err()
            .to_string()
            .contains("node-column = \"2\"")
    );
    let labels = load_dataset_with_auxiliary_table("labels", table, &[("node-column", "2")])
        .unwrap()
        .dataset
        .labels;
    assert_eq!(labels.unwrap().of_nodes(), [0, 0, 0, 1, 1]);
    let named = load_dataset_with_auxiliary_table(
        "labels",
        "No,student,class\n1,Ana,a\n2,Bo,a\n3,Cy,b\n4,Di,b\n",
        &[],
    );
    assert_eq!(named.unwrap().dataset.labels.unwrap().of_nodes()[..4], [0, 0, 1, 1]);
}

#[test]
fn parses_multiple_or_missing_memberships_per_node() {
    let ragged = "1 1\n2 1\n3 1 2\n4 2\n";
    assert!(
        load_dataset_with_auxiliary_table("truth", ragged, &[])
            .unwrap_err()
            .to_string()
            .contains("community-form = ")
    );
    for (text, options) in [
        (ragged, &[("community-form", "table")][..]),
        ("1\t1 \n2\t1 \n3\t1 2 \n4\t2 \n", &[]),
        ("node,community\n1,0\n2,0\n3,0;1\n4,1\n", &[]),
        ("1,a\n2,a\n3,a\n3,b\n4,b\n5,\n", &[]),
    ] {
        let dataset = load_dataset_with_auxiliary_table("truth", text, options).unwrap().dataset;
        assert_eq!(
            format_communities(&dataset, dataset.truth.as_ref().unwrap()),
            "1 2 3|3 4",
            "{text}"
        );
    }
}

#[test]
fn rejects_archive_with_two_ratings_tables() {
    let archive = create_zip(&[("old-ratings.csv", "1,a,3\n"), ("new-ratings.csv", "1,a,4\n")]);
    let result = load_dataset_from_memory(
        &[("g", EDGES.as_bytes()), ("r.zip", &archive)],
        &[("ratings", "r.zip")],
    );
    assert!(result.unwrap_err().to_string().contains("could hold the ratings"));
}

#[test]
fn skips_unrelated_files_with_warning() {
    let files = [
        ("2019/edges.csv", "1,2\n"),
        ("2019/labels.csv", "1,a\n2,b\n"),
        ("2019/communities.csv", "1,a\n2,a\n"),
        ("2020/communities.csv", "1,a\n2,a\n3,b\n"),
        ("2020/edges.csv", "1,2\n2,3\n"),
        ("2020/ratings.csv", "1,1,5\n"),
        ("2020/movies.csv", "id,title,category\n1,Alien,horror\n"),
        ("2020/truth.xls", "\0"),
        ("2020/~$edges.xlsx", "\0"),
    ];
    let LoadResult { dataset, account: report } =
        load_dataset_from_memory(&files, &[("graph-part", "2020/edges.csv")]).unwrap();
    assert_eq!((format_edges(&dataset).as_str(), &dataset.names), ("1-2 2-3", &None));
    assert_eq!(dataset.labels.unwrap().of_nodes(), [0, 0, 1]);
    for name in ["2019/labels.csv", "2020/movies.csv", "2020/truth.xls"] {
        assert!(report.notes.concat().contains(&format!("skipped {name}")), "{name}");
    }
    let temp_directory = TempDirectory::new();
    temp_directory.write_file("edges.txt", EDGES);
    std::fs::create_dir(temp_directory.join_path("meta")).unwrap();
    let notes = run_commlab_json(&["inspect", &temp_directory.join_path("")])["account"]["notes"]
        .to_string();
    assert!(notes.contains("skipped the directory") && notes.contains("meta"), "{notes}");
}
