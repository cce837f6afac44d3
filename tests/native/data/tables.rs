//! Tables as people save them.

use commlab::internals::{Rng, create_rng};
use rand::RngExt;
use rand::seq::{IndexedRandom, SliceRandom};

use super::{format_communities, format_edges, load_dataset_from_memory};

const NAMES: [&str; 10] =
    ["Ana", "Bo Berg", "Zoë", "O'Hara", "Doe, Jo", "The \"Boss\"", "李雷", "007", "#tag", "a;b"];

/// Rows of two ids and a weight, in which every id comes more than once.
fn generate_random_rows(rng: &mut Rng, use_names: bool) -> Vec<[String; 3]> {
    let id = |node: usize| if use_names { NAMES[node].to_owned() } else { (node * 7).to_string() };
    let rows = (0..20).map(|index| {
        let weight = f64::from(rng.random_range(1..40)) / 4.0;
        [id(index % 10), id((index + rng.random_range(1..10)) % 10), weight.to_string()]
    });
    rows.collect()
}

fn quote_cell(cell: &str) -> String {
    format!("\"{}\"", cell.replace('"', "\"\""))
}

/// The first `column_count` columns of `rows`, saved in one of the many ways.
fn serialize_rows_in_random_dialect(
    rows: &[[String; 3]],
    column_count: usize,
    rng: &mut Rng,
) -> Vec<u8> {
    let separator = *[",", ";", "\t", "|", " ", "   "].choose(rng).unwrap();
    let mut sample_flag = || rng.random_ratio(1, 3);
    let [quote_all, has_title, has_comment, has_blank_rows] = [(); 4].map(|()| sample_flag());
    let [prefix, suffix] = [(); 2].map(|()| if sample_flag() { " " } else { "" });
    let (decimal_comma, use_scientific_notation) =
        (separator != "," && sample_flag(), sample_flag());
    let headers = [
        ["source", "target", "weight"],
        ["FROM", "TO", "VALUE"],
        ["Node 1", "Node 2", "Weight (kg)"],
    ];
    let header = headers.choose(rng).filter(|_| rng.random_ratio(2, 3));
    let mut column_order: Vec<usize> = (0..column_count).collect();
    if header.is_some() {
        column_order.shuffle(rng);
    }
    let format_cell = |text: &str, column: usize| {
        let text = match (column, text.parse::<u32>()) {
            (2, _) if decimal_comma => text.replace('.', ","),
            (0 | 1, Ok(id)) if use_scientific_notation && text != "007" => {
                format!("{:.7e}", f64::from(id)).replace('e', "e+00")
            }
            _ => text.to_owned(),
        };
        let needs_quotes = text.contains(&separator[..1]) || text.contains('"');
        let text = if quote_all || needs_quotes { quote_cell(&text) } else { text };
        format!("{prefix}{text}{suffix}")
    };
    let format_line = |row: [&str; 3]| {
        column_order
            .iter()
            .map(|&index| format_cell(row[index], index))
            .collect::<Vec<_>>()
            .join(separator)
    };
    let mut lines: Vec<String> =
        rows.iter().map(|row| format_line([&row[0], &row[1], &row[2]])).collect();
    lines.shuffle(rng);
    if has_blank_rows {
        lines.insert(7, String::new());
        lines.push(separator.repeat(column_count - 1));
    }
    lines.splice(0..0, header.map(|&header| format_line(header)));
    lines.splice(
        0..0,
        has_title.then(|| format!("Friendships{}", separator.repeat(column_count - 1))),
    );
    lines.splice(0..0, has_comment.then(|| "# collected in May, by post; unchecked".to_owned()));
    let text = lines.join(["\n", "\r\n", "\r"].choose(rng).unwrap());
    let text_with_bom = format!("\u{feff}{text}\n");
    match rng.random_range(0..5) {
        0 => text_with_bom.into_bytes(),
        1 => text_with_bom.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        2 => text_with_bom.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        _ => text.into_bytes(),
    }
}

#[test]
fn every_dialect_loads_same_graph_as_canonical_csv() {
    for seed in 0..3000 {
        let (mut rng, column_count) = (create_rng(seed), 2 + (seed / 2 % 2) as usize);
        let rows = generate_random_rows(&mut rng, seed % 2 == 0);
        let format_line = |row: &[String; 3]| {
            row[..column_count].iter().map(|cell| quote_cell(cell)).collect::<Vec<_>>().join(",")
                + "\n"
        };
        let header = ["source", "target", "weight"].map(String::from);
        let canonical_csv: String = [header].iter().chain(&rows).map(format_line).collect();
        let expected = load_dataset_from_memory(&[("t.csv", canonical_csv)], &[]).unwrap().dataset;
        assert_eq!(expected.ids.len(), 10);
        let bytes = serialize_rows_in_random_dialect(&rows, column_count, &mut rng);
        let actual =
            load_dataset_from_memory(&[("t.csv", &bytes)], &[]).map(|loaded| loaded.dataset);
        assert!(
            actual == Ok(expected),
            "seed {seed}: {:?}\n{}",
            actual.map(|d| format_edges(&d)),
            encoding_rs::UTF_8.decode(&bytes).0
        );
    }
}

#[test]
fn distinguishes_header_from_data_rows() {
    for (text, expected) in [
        ("a b\nb c\n", "a-b b-c"),
        ("from,to\nto,name\nname,from\n", "from-name from-to name-to"),
        ("Von;Nach\n1;2\n2;3\n", "1-2 2-3"),
        ("Von;Nach;Stärke\na;b;2\nb;c;3\n", "a-b b-c"),
        ("root,1\n1,2\n2,3\n", "1-2 1-root 2-3"),
        ("Person A,Person B\nAna,Bo\n", "Ana-Bo"),
        ("node1,node2\nnode3,node4\n", "node1-node2 node3-node4"),
        (",0,1\n0,5,6\n1,6,7\n2,7,8\n", "5-6 6-7 7-8"),
        ("\"from\" \"to\"\n\"1\" \"a\" \"b\"\n\"2\" \"b\" \"c\"\n", "a-b b-c"),
        ("# target source\n1 2 # a remark\n#3 4\n", "1-2"),
        ("#rust,#wasm\n#wasm,#web\n", "#rust-#wasm #wasm-#web"),
        ("My small network\n\nid,time,u1,u2\n9,2020,1,2\n", "1-2"),
        ("sep=;\nsource;target\n1;2\nsource;target\n2;3\nTotal;5\n", "1-2 2-3"),
        ("1 2 0,5\n2 3 1,5\n", "1-2:0.5 2-3:1.5"),
        ("a b 0,5\nb c 1,5\n", "a-b:0.5 b-c:1.5"),
        ("source,target\nsource,a\na,target\nsource,target\n", "a-source a-target source-target"),
        ("1 -- 2\n2 -- 3\n", "1-2 2-3"),
        ("| from | to |\n|---|---|\n| a | b |\n", "a-b"),
        ("  source target\n0 a b\n1 b c\n", "a-b b-c"),
        ("1, 2, 3\n2, 3, 4\n", "1-2:3 2-3:4"),
        (",from,to\n,1,2\n,2,3\n,Total,5\n", "1-2 2-3"),
        ("1,2,knows\n2,3,likes\n", "1-2 2-3"),
        ("007,7\n7,7.5\n", "7-007 7-7.5"),
        ("<b>,<img src=x>\n", "<b>-<img src=x>"),
        ("1 2 3\n2 3 1\n3 1 2\n", "1-2:3 1-3:2 2-3"),
        ("0 1 1\n1 0 0\n1 0 0\n", "1-2 1-3"),
        ("a,b,c\n0,2,0\n2,0,1\n0,1,0\n", "a-b:2 b-c"),
        ("\"a\" \"b\"\n\"a\" 0 2\n\"b\" 2 0\n", "a-b:2"),
    ] {
        let actual = load_dataset_from_memory(&[("t.txt", text)], &[])
            .map(|loaded| format_edges(&loaded.dataset));
        assert_eq!(actual.as_deref().map_err(ToString::to_string), Ok(expected), "{text}");
    }
}

#[test]
fn low_confidence_inference_is_reported_with_override_hint() {
    for (text, (key, value), option, expected) in [
        ("Von,Nach\na,b\nb,c\n", ("header", "yes"), ("header", "yes"), "a-b b-c"),
        ("1 2 5\n2 3 6\n", ("weight-column", "none"), ("weight-column", "none"), "1-2 2-3"),
        ("from,to,Stärke\n1,2,5\n", ("weight-column", "3"), ("weight-column", "stärke"), "1-2:5"),
    ] {
        let hints = load_dataset_from_memory(&[("t.csv", text)], &[]).unwrap().account.hints;
        assert!(
            hints.iter().any(|hint| hint.1 == commlab::Hint::set_option(key, value)),
            "{hints:?}"
        );
        assert_eq!(
            format_edges(&load_dataset_from_memory(&[("t.csv", text)], &[option]).unwrap().dataset),
            expected
        );
    }
    let notes = load_dataset_from_memory(&[("t.csv", "from,to\nAna,Bo\nana,Cy\n")], &[])
        .unwrap()
        .account
        .notes;
    assert!(notes.concat().contains("\"Ana\" and \"ana\" look alike"), "{notes:?}");
}

#[test]
fn import_report_counts_every_row() {
    let text = "Title\n# note\nsource,target,weight\n\na,b,1\nb,a,2\na,b,4\nc,c,1\nc,d,0\nd,e,-3\n";
    let loaded = load_dataset_from_memory(&[("t.csv", text)], &[("weights", "positive")]).unwrap();
    let part = &loaded.account.parts[0];
    assert_eq!((format_edges(&loaded.dataset).as_str(), loaded.dataset.ids.len()), ("a-b:5", 5));
    assert_eq!((part.read, part.kept, part.merged, part.dropped.len()), (6, 2, 2, 2));
    assert_eq!(part.skipped.iter().map(|reason_count| reason_count.count).sum::<u64>(), 4);
    let positions: Vec<_> = part.preview.columns.iter().map(|role| role.position).collect();
    assert_eq!(positions, [Some(1), Some(2), Some(3)]);
}

#[test]
fn parses_membership_tables_and_member_lists() {
    for (text, expected) in [
        ("a 1\nb 1\nc 2\nc 1\n", "a b c|c"),
        ("Mitglied;Gruppe\na;x\nb;y\nc;y\n", "b c|a"),
        ("community,node,strength\n0,a,0.5\n0,b,1\n,c,\n", "a b"),
        ("a b c\nc d\n", "a b c|c d"),
        ("a,b,c\nd\n", "a b c|d"),
        ("a b c\nb c d\n", "a b c|b c d"),
        ("a\nb c d\n", "b c d|a"),
        ("a b stranger\nc\n", "a b|c"),
        ("{\"a\": 0, \"b\": 1, \"c\": 1}", "b c|a"),
        ("[[\"a\"], [\"b\", \"c\"]]", "b c|a"),
    ] {
        let dataset =
            load_dataset_from_memory(&[("g", "a b\nb c\nc d\n"), ("x", text)], &[("truth", "x")])
                .unwrap()
                .dataset;
        assert_eq!(
            format_communities(&dataset, dataset.truth.as_ref().unwrap()),
            expected,
            "{text}"
        );
    }
}
