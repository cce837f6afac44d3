//! The importer's plans: what it decides, what it asks, and that row order and location are irrelevant.

use commlab::data::{Dataset, Refusal, TableShape};
use commlab::internals::create_rng;
use rand::RngExt;
use rand::seq::SliceRandom;

use super::{create_zip, format_communities, format_edges, load_dataset_from_memory};

const PATH: &str = "1 2\n2 3\n3 4\n";

fn list_answers(refusal: Refusal) -> Vec<String> {
    let question = refusal.question.unwrap_or_else(|| panic!("no question: {}", refusal.error));
    question.answers.iter().map(|answer| format!("{}={}", answer.key, answer.value)).collect()
}

fn format_labels(dataset: &Dataset) -> String {
    let labels = dataset.labels.as_ref().unwrap();
    let labelled =
        (0..).zip(labels.of_nodes()).filter(|(_, class)| **class != commlab::graph::NONE);
    let pairs = labelled
        .map(|(node, &class)| format!("{}:{}", dataset.ids.get(node), labels.classes().get(class)));
    pairs.collect::<Vec<_>>().join(" ")
}

#[test]
fn ambiguous_graph_raises_question_with_one_option_per_interpretation() {
    for (text, readings) in [
        (
            "10 7 8\n30 8 9\n30 9 7\n50 7 8\n",
            &[
                ("time-column=1", "7-8 7-9 8-9"),
                ("time-column=none", "7-10:8 7-50:8 8-30:9 9-30:7"),
            ][..],
        ),
        (
            "1600000000,a,b\n1600000060,b,c\n",
            &[("time-column=1", "a-b b-c"), ("time-column=none", "1600000000-a 1600000060-b")],
        ),
        ("author,paper\n1,2\n2,2\n", &[("two-mode=yes", "a1-b2 a2-b2"), ("two-mode=no", "1-2")]),
        (
            "who,x1,x2,x3\np,1,0,1\nq,1,1,0\nr,0,0,1\n",
            &[
                ("graph-form=two-mode-matrix", "p-x1 p-x3 q-x1 q-x2 r-x3"),
                ("graph-form=edges", "0-r 1-p 1-q"),
            ],
        ),
        (
            "from,to\na,b\nc,NA\n",
            &[("missing-values=NA", "a-b"), ("missing-values=none", "NA-c a-b")],
        ),
        (
            "0,1\n5,6\n6,7\n7,5\n7,8\n",
            &[("header=yes", "5-6 5-7 6-7 7-8"), ("header=no", "0-1 5-6 5-7 6-7 7-8")],
        ),
        (
            "from,to,weight\na,b,4\nb,c,\n",
            &[
                ("missing-weights=one", "a-b:4 b-c"),
                ("missing-weights=drop", "a-b:4"),
                ("weights=ignore", "a-b b-c"),
            ],
        ),
        (
            "1 2\n2 3 0.5\n1 3\n",
            &[
                ("missing-weights=one", "1-2 1-3 2-3:0.5"),
                ("missing-weights=drop", "2-3:0.5"),
                ("weights=ignore", "1-2 1-3 2-3"),
            ],
        ),
        (
            "from\tto\tweight\na\tb\t2.500\nb\tc\t40\n",
            &[("decimal=point", "a-b:2.5 b-c:40"), ("decimal=comma", "a-b:2500 b-c:40")],
        ),
        (
            "from,to\na,b;c\nb,c\nc,d\n",
            &[("list-separator=;", "a-b a-c b-c c-d"), ("list-separator=none", "a-b;c b-c c-d")],
        ),
        (
            "2020-11,a,b\n2020-12,b,c\n",
            &[("time-column=1", "a-b b-c"), ("time-column=none", "2020-11-a 2020-12-b")],
        ),
        (
            "from,to\n1,\"[2, 3]\"\n2,[3]\n3,[]\n",
            &[("list-separator=,", "1-2 1-3 2-3"), ("list-separator=none", "1-[2, 3] 2-[3] 3-[]")],
        ),
        (
            "plant,bee\n1,1\n2,2\n1,2\n",
            &[("two-mode=yes", "a1-b1 a1-b2 a2-b2"), ("two-mode=no", "1-2")],
        ),
        (
            "1 2 3 4\n2 3 4 5\n",
            &[
                ("weight-column=3", "1-2:3 2-3:4"),
                ("weight-column=4", "1-2:4 2-3:5"),
                ("weight-column=none", "1-2 2-3"),
                ("graph-form=adjacency-lists", "1-2 1-3 1-4 2-3 2-4 2-5"),
            ],
        ),
        (
            "a,b\nb,c\nc,d,e\n",
            &[
                ("graph-form=adjacency-lists", "a-b b-c c-d c-e"),
                ("graph-form=edges", "a-b b-c c-d"),
            ],
        ),
    ] {
        let files = [("g.txt", text)];
        let answers = list_answers(load_dataset_from_memory(&files, &[]).expect_err(text));
        assert_eq!(answers, Vec::from_iter(readings.iter().map(|reading| reading.0)), "{text}");
        for (answer, expected) in readings {
            let loaded = load_dataset_from_memory(&files, &[answer.split_once('=').unwrap()])
                .unwrap_or_else(|error| panic!("{answer}: {error}"));
            assert_eq!(format_edges(&loaded.dataset), *expected, "{answer}: {text}");
        }
    }
}

#[test]
fn high_confidence_inference_is_applied_and_reported() {
    for (text, expected, note) in [
        ("2024-01-05,a,b\n2024-01-06,b,c\n", "a-b b-c", "holds dates"),
        ("a b c d\nb c\nc d e\n", "a-b a-c a-d b-c c-d c-e", "adjacency lists"),
        ("Pupil,Choice 1,Choice 2\na,b,c\nb,c,\nc,a,d\n", "a-b a-c b-c c-d", "adjacency lists"),
        (",x,y\np,1,0\nq,1,2\nr,0,1\n", "p-x q-x q-y:2 r-y", "two-mode matrix"),
        (",a,b,c\na,1,0.5,0\nb,0.5,1,0\nc,0,0,1\n", "a-b:0.5", "diagonal"),
        ("from,to\na,b\nc,\n", "a-b", "1 of 2 rows without a source or a target"),
        ("from,to,fee\na,b,$4\n", "a-b", "column 3 (\"fee\") is not used"),
        (
            "1\t2\tlike\t0\t#x\n2\t3\tlike\t4\t#x\t#y\n",
            "1-2 2-3",
            "columns 3, 4, 5 and 6 are not used",
        ),
    ] {
        let loaded = load_dataset_from_memory(&[("g.txt", text)], &[])
            .unwrap_or_else(|error| panic!("{error}"));
        assert_eq!(format_edges(&loaded.dataset), expected, "{text}");
        assert!(loaded.dataset.graph.loops().is_empty(), "{text}");
        assert!(loaded.account.notes.concat().contains(note), "{text}: {:?}", loaded.account.notes);
    }
}

#[test]
fn distinguishes_ids_from_comments_and_table_formatting() {
    for (text, expected) in [
        ("from,to\n//x/a,//x/b\n//x/b,c\n", "//x/a-//x/b //x/b-c"),
        ("from,to\na,% fat\n% fat,b\n# a remark, with a comma\n", "% fat-a % fat-b"),
        (" from | to\n------+----\n a | b\n b | c\n(2 rows)\n", "a-b b-c"),
        ("id,friend_id,since\n1,2,2019\n1,3,2020\n", "1-2 1-3"),
        ("101-201-1001,C2,7\n101-201-1002,C2,8\n", "101-201-1001-C2:7 101-201-1002-C2:8"),
        ("from,to\nDE,NA\nNA,ZA\n", "DE-NA NA-ZA"),
    ] {
        let loaded = load_dataset_from_memory(&[("g.txt", text)], &[])
            .unwrap_or_else(|error| panic!("{error}"));
        assert_eq!(format_edges(&loaded.dataset), expected, "{text}");
    }
}

#[test]
fn options_override_dialect_and_leading_rows() {
    let text = "7 8\n1,5 2\n2 3,5\n";
    let loaded =
        load_dataset_from_memory(&[("g", text)], &[("separator", "space"), ("skip-rows", "1")])
            .unwrap();
    assert_eq!(format_edges(&loaded.dataset), "2-1,5 2-3,5");
    let plan = &loaded.account.parts[0].plan;
    assert_eq!((plan.skipped_rows, plan.has_header, plan.shape), (1, false, TableShape::Records));
    for options in [&[("skip-rows", "3")][..], &[("skip-rows", "500"), ("header", "yes")]] {
        assert!(
            load_dataset_from_memory(&[("g", text)], options)
                .unwrap_err()
                .to_string()
                .contains("has no rows")
        );
    }
    let mixed = load_dataset_from_memory(&[("g", "a,b\nb;c\nc,d\nd,e\n")], &[]).unwrap_err();
    assert!(mixed.to_string().contains("line 2: the target is missing"), "{mixed}");
    let without_loops =
        load_dataset_from_memory(&[("g", "1 1\n1 2\n")], &[("self-loops", "no")]).unwrap();
    assert_eq!(
        (without_loops.dataset.graph.loops().len(), without_loops.account.parts[0].dropped_count()),
        (0, 1)
    );
}

#[test]
fn ambiguous_auxiliary_table_raises_question() {
    let load = |role: &str, text: &str, answer: &[(&str, &str)]| {
        load_dataset_from_memory(&[("g", PATH), ("x", text)], &[&[(role, "x")], answer].concat())
    };
    let unknown = "id,class\n1,a\n2,unknown\n3,b\n";
    assert_eq!(
        list_answers(load("labels", unknown, &[]).unwrap_err()),
        ["missing-values=unknown", "missing-values=none"]
    );
    assert_eq!(
        format_labels(&load("labels", unknown, &[("missing-values", "unknown")]).unwrap().dataset),
        "1:a 3:b"
    );

    let one_hot = "node,cat,dog\n1,1,0\n2,0,1\n3,0,0\n";
    assert_eq!(list_answers(load("labels", one_hot, &[]).unwrap_err())[0], "community-form=wide");
    assert_eq!(
        format_labels(&load("labels", one_hot, &[("community-form", "wide")]).unwrap().dataset),
        "1:cat 2:dog"
    );

    let wide = "user,Up,Heat\n1,5,\n2,5,3\n3,0,1\n";
    assert_eq!(
        list_answers(load("ratings", wide, &[]).unwrap_err()),
        ["ratings-form=wide", "ratings-form=table"]
    );
    let ratings =
        load("ratings", wide, &[("ratings-form", "wide")]).unwrap().dataset.ratings.unwrap();
    assert_eq!(
        Vec::from_iter(ratings.iter()),
        [(0, 1, 5.0), (1, 0, 3.0), (1, 1, 5.0), (2, 0, 1.0)]
    );

    let reversed = "7 1\n7 2\n8 3\n8 4\n";
    assert_eq!(
        list_answers(load("truth", reversed, &[]).unwrap_err()),
        ["node-column=2", "node-column=1"]
    );
    assert_eq!(format_labels(&load("labels", "0,1\n1,a\n2,b\n", &[]).unwrap().dataset), "1:a 2:b");

    let node_lists = "1 7\n2 7 8\n3 8\n4 8 7\n";
    assert_eq!(
        list_answers(load("truth", node_lists, &[]).unwrap_err()),
        ["community-form=table", "community-form=lines"]
    );
}

#[test]
fn member_lists_accept_column_names_as_ids() {
    let files = [("g", "a b\nc d\nu v\nw y\n"), ("x", "a b c d\nu v w y\n")];
    let dataset = load_dataset_from_memory(&files, &[("truth", "x")]).unwrap().dataset;
    assert_eq!(format_communities(&dataset, dataset.truth.as_ref().unwrap()), "a b c d|u v w y");
}

#[test]
fn vector_follows_node_order_of_graph_file() {
    let graphml = "<graphml><graph><node id='2'/><node id='0'/><node id='1'/><edge source='0' target='2'/></graph></graphml>";
    for (graph, expected) in [
        (graphml, "0:8 1:9 2:7"),
        ("*Vertices 3\n1 30\n2 10\n3 20\n*Edges\n1 2\n", "10:8 20:9 30:7"),
        (",z,x,y\nz,0,1,0\nx,1,0,0\ny,0,0,0\n", "x:8 y:9 z:7"),
        ("1 0\n", "0:7 1:8 2:9"),
        ("3 2\n", "1:7 2:8 3:9"),
    ] {
        let loaded =
            load_dataset_from_memory(&[("g", graph), ("x", "7\n8\n9\n")], &[("labels", "x")])
                .unwrap_or_else(|error| panic!("{error}"));
        assert_eq!(format_labels(&loaded.dataset), expected, "{graph}");
    }
}

#[test]
fn loads_dataset_layouts_by_profile() {
    let (vector, labelled) = ("5\n6\n5\n", "1:5 2:6 3:5");
    for (files, expected_labels) in [
        (
            &[("d.cites", "1\t2\n2\t3\n"), ("d.content", "1\t0\t1\t5\n2\t1\t1\t6\n3\t0\t0\t5\n")][..],
            labelled,
        ),
        (
            &[
                ("D_A.txt", "1, 2\n2, 3\n"),
                ("D_node_labels.txt", vector),
                ("D_edge_labels.txt", "0\n1\n"),
                ("D_graph_labels.txt", "1\n"),
                ("D_graph_indicator.txt", "1\n1\n1\n"),
            ],
            labelled,
        ),
        (
            &[
                ("raw/edge.csv", "1,2\n2,3\n"),
                ("raw/node-label.csv", vector),
                ("raw/num-edge-list.csv", "2\n"),
                ("RELEASE_v1.txt", "notes"),
            ],
            labelled,
        ),
        (
            &[
                ("network.dat", "1\t2\n2\t3\n"),
                ("community.dat", "1\t5 \n2\t6 \n3\t5 \n"),
                ("statistics.dat", "x"),
            ],
            labelled,
        ),
        (
            &[
                ("edges.csv", "# source, target\n1,2\n2,3\n"),
                ("nodes.csv", "# index, name, class\n1,9,5\n2,8,6\n3,7,5\n4,6,6\n"),
                ("gprops.csv", "a,b\n"),
            ],
            "1:5 2:6 3:5 4:6",
        ),
    ] {
        let dataset = load_dataset_from_memory(&[("d.zip", create_zip(files))], &[])
            .unwrap_or_else(|error| panic!("{error}"))
            .dataset;
        assert_eq!(
            (&*format_edges(&dataset), &*format_labels(&dataset)),
            ("1-2 2-3", expected_labels),
            "{files:?}"
        );
    }
    let recbole = [
        ("d.inter", "user_id:token\titem_id:token\trating:float\n1\t1\t4\n"),
        ("d.net", "source_id:token\ttarget_id:token\n1\t2\n"),
    ];
    assert_eq!(
        load_dataset_from_memory(&recbole, &[]).unwrap().dataset.ratings.unwrap().values(),
        [4.0]
    );
    let movielens = [
        ("links.csv", "movieId,imdbId\n1,50\n"),
        ("ratings.csv", "userId,movieId,rating\n1,1,4\n"),
    ];
    assert!(
        load_dataset_from_memory(&movielens, &[])
            .unwrap_err()
            .to_string()
            .contains("holds no graph")
    );
    let string = load_dataset_from_memory(
        &[("s.tsv", "protein1 protein2 fusion combined_score\nx y 0 900\n")],
        &[],
    )
    .unwrap();
    assert_eq!(format_edges(&string.dataset), "x-y:900");
}

#[test]
fn detector_output_is_not_ground_truth() {
    let dataset = load_dataset_from_memory(
        &[("edges.csv", PATH), ("communities.csv", "node,community\n1,0\n2,0\n")],
        &[],
    )
    .unwrap()
    .dataset;
    assert_eq!((dataset.truth, dataset.imported.len()), (None, 1));
}

#[test]
fn exported_result_is_not_ground_truth_and_overlapping_truth_round_trips() {
    let export = |graph: &str, format: &str| {
        let text = crate::support::run_commlab_text(&["export", graph, "--as", format]);
        load_dataset_from_memory(&[("g", text)], &[]).unwrap().dataset
    };
    for format in ["gexf", "graphml", "json"] {
        let florentine = export("sample:florentine", format);
        assert_eq!((florentine.truth, florentine.labels), (None, None), "{format}");
        let spec = "overlapping:nodes=120";
        assert_eq!(export(&format!("sample:{spec}"), format).labels, None, "{format}");
        assert_eq!(
            export(&format!("sample:{spec}"), format).truth,
            super::load_sample(spec).truth,
            "{format}"
        );
    }
}

#[test]
fn detect_writes_display_names_beside_ids() {
    let directory = crate::support::TempDirectory::new();
    let graph = directory.write_file("g.net", "*Vertices 2\n1 \"Ana B\"\n2 Bo\n*Edges\n1 2\n");
    let csv = crate::support::run_commlab_text(&["detect", &graph, "--format", "csv"]);
    assert_eq!(csv, "node,community,name\n1,0,\"Ana B\"\n2,0,Bo\n");
    let files = [("edges.txt", "1 2\n"), ("result.csv", &csv)];
    assert_eq!(load_dataset_from_memory(&files, &[]).unwrap().dataset.imported.len(), 1);
}

/// Each table has 1,500 rows, of which only the last few decide a convention or raise a question.
#[test]
fn row_order_directory_and_encoding_do_not_change_dataset_or_question() {
    type FormatRow = fn(u32, u32, bool) -> String;
    let tables: [(&str, &str, FormatRow); 8] = [
        ("graph", "", |a, b, is_rare| {
            format!("{a} {b} {}", if is_rare { "{'weight': 3}" } else { "{}" })
        }),
        ("graph", "from;to;weight\n", |a, b, is_rare| {
            format!("{a};{b};{}", if is_rare { "0,5" } else { "1.500" })
        }),
        ("graph", "from,to,weight\n", |a, b, is_rare| {
            format!("{a},{b},{}", if is_rare { "" } else { "2" })
        }),
        ("graph", "from,to\n", |a, b, is_rare| {
            format!("n{a},{}", if is_rare { "NA".into() } else { format!("n{b}") })
        }),
        ("graph", "from,to\n", |a, b, is_rare| {
            format!("{}{a},n{b}", if is_rare { "//n" } else { "n" })
        }),
        ("graph", "", |a, b, _| format!("{} {} {b}", 20 * a + 5000, a % 300)),
        ("labels", "node,label\n", |a, _, is_rare| {
            format!("{a},{}", if is_rare { "x" } else { "NA" })
        }),
        ("truth", "", |a, b, is_rare| {
            format!("{a} {}{}", 2000 + b % 5, if is_rare { " 3000" } else { "" })
        }),
    ];
    let ring: String = (0..1500).map(|node| format!("{node} {}\n", (node + 1) % 1500)).collect();
    for (seed, (role, header, format_row)) in (0..).zip(tables) {
        let mut rng = create_rng(seed);
        let mut rows: Vec<String> = (0..1500)
            .map(|index| format_row(index, rng.random_range(0..300), index >= 1495))
            .collect();
        let load = |name: &str, bytes: Vec<u8>| {
            let (files, options) = match role {
                "graph" => (vec![(name, bytes)], vec![]),
                _ => (vec![("g", ring.clone().into_bytes()), (name, bytes)], vec![(role, name)]),
            };
            load_dataset_from_memory(&files, &options)
                .map(|loaded| (loaded.dataset.fingerprint(), loaded.dataset.truth))
                .map_err(list_answers)
        };
        let expected = load("t.txt", format!("{header}{}\n", rows.join("\n")).into_bytes());
        for (round, name) in
            ["t.txt", "my.adjlist/t.txt", "cmty/t.txt", "ratings/t.txt"].into_iter().enumerate()
        {
            if round == 0 {
                rows.reverse()
            } else {
                rows.shuffle(&mut rng)
            }
            let text = format!("{header}{}\n", rows.join("\n"));
            let bytes = match round {
                1 => text.replace('\n', "\r\n").into_bytes(),
                2 => format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
                _ => text.into_bytes(),
            };
            assert_eq!(load(name, bytes), expected, "table {seed}, round {round}");
        }
    }
}
