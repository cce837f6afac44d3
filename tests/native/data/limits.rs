//! Input that exceeds a limit is rejected before the memory is allocated.

use commlab::data::{Files, Limits, NamedFile, Request, load};
use commlab::{Error, progress::Unwatched};

use super::{compress_gzip, create_zip};
use crate::support::TempDirectory;

fn build_npy_header(shape: &str) -> Vec<u8> {
    let header = format!("{{'descr': '<i8', 'fortran_order': False, 'shape': {shape}, }}\n");
    [b"\x93NUMPY\x01\0", &(header.len() as u16).to_le_bytes()[..], header.as_bytes()].concat()
}

/// Runs `commlab inspect` with 700 MB of address space.
#[cfg(target_os = "linux")]
fn run_inspect_with_memory_limit(file: &str) -> (Option<i32>, String) {
    let script = r#"ulimit -v 700000 && exec "$0" inspect --threads 1 "$1""#;
    let mut shell = std::process::Command::new("sh");
    let output = shell.args(["-c", script, env!("CARGO_BIN_EXE_commlab"), file]).output().unwrap();
    (output.status.code(), String::from_utf8_lossy(&output.stderr).into_owned())
}

#[test]
#[cfg(target_os = "linux")]
fn rejects_oversized_headers_zip_bombs_and_deep_nesting_within_memory_limit() {
    let build_matrix_market = |sizes: &str| {
        format!("%%MatrixMarket matrix coordinate pattern general\n{sizes}\n1 2\n").into_bytes()
    };
    let build_nested_input = |prefix: &str, opening_token: &str| {
        format!("{prefix}{}", opening_token.repeat(200_000)).into_bytes()
    };
    let rows = "1 2\n".repeat(2_000_000);
    let gzip_bomb = compress_gzip(&rows).repeat(500);
    let nested = (0..6).fold(b"1 2\n".to_vec(), |inner, _| create_zip(&[("g.zip", inner)]));
    let ids: String = (0..20_000).map(|id| format!("{id} ")).collect();
    let names: Vec<String> = (0..201).map(|number| format!("{number}.csv")).collect();
    let temp_directory = TempDirectory::new();
    for (content, expected) in [
        (b"*Vertices 4000000000\n*Edges\n1 2\n".to_vec(), "declares 4,000,000,000 nodes"),
        (b"*Vertices 190000000\n*Edges\n1 2\n".to_vec(), "nodes that no row names"),
        (b"*Vertices 3000000000\n*Matrix\n1 0\n".to_vec(), "truncated"),
        (build_matrix_market("9000000000 9000000000 1"), "declares 9,000,000,000 nodes"),
        (build_matrix_market("2 2 9000000000"), "truncated"),
        (
            b"%%MatrixMarket matrix array real general\n3000000000 3000000000\n1\n".to_vec(),
            "value count does not match",
        ),
        (
            create_zip(&[("edge_index.npy", build_npy_header("(3000000000, 2)"))]),
            "limit of 16,000,000,000 bytes",
        ),
        (build_npy_header("(100000000, 2)"), "decompresses to more than the limit"),
        (create_zip(&[("g.gz", &gzip_bomb)]), "decompresses to more than the limit"),
        (compress_gzip(&gzip_bomb), "decompresses to more than the limit"),
        (nested, "archives"),
        (
            create_zip(&Vec::from_iter(names.iter().map(|name| (name.as_str(), "1 2")))),
            "limit of 200 data files",
        ),
        ([&b"MATLAB 5"[..], &vec![0; 20_000_000], b"1"].concat(), "truncated"),
        (build_nested_input("graph [ ", "a [ "), "nested deeper"),
        (build_nested_input("graph ", "{"), "nested deeper"),
        (
            format!("graph {{ {{{ids}}} -- {{{ids}}} }}").into_bytes(),
            "expands to more than the limit",
        ),
        (format!("dl n=2 format=el1 labels embedded data:\n{ids}").into_bytes(), "optional weight"),
        (
            format!("{} 9000\n{}", "a".repeat(100_000), "b {}\n".repeat(9000)).into_bytes(),
            "expands to more",
        ),
        (b"dl n=4000000000\ndata:\n0 1\n".to_vec(), "truncated"),
        (b"dl n=4000000000 format=el1\ndata:\n1 2\n".to_vec(), "declares 4,000,000,000 nodes"),
        (b"4000000000 1\n2\n1\n".to_vec(), "declares 4,000,000,000 nodes"),
        (build_nested_input("<graphml>", "<graph>"), "nested deeper"),
        (build_nested_input("<gexf>", "<node id='a'>"), "nested deeper"),
        (build_nested_input("{\"links\": ", "["), "truncated or corrupt"),
        ([build_nested_input("", "["), build_nested_input("", "]")].concat(), "a row must be"),
    ] {
        let (code, message) =
            run_inspect_with_memory_limit(&temp_directory.write_file("g", content));
        assert!(code == Some(2) && message.contains(expected), "{expected}: {code:?} {message}");
    }
}

#[test]
fn skips_unused_npz_arrays() {
    let edges = [build_npy_header("(1, 2)"), [3i64, 4].map(i64::to_le_bytes).concat()].concat();
    let attributes = [build_npy_header("(1000, 17)"), vec![0; 136_000]].concat();
    let files =
        [NamedFile::new("g.npz", create_zip(&[("x.npy", attributes), ("edge_index.npy", edges)]))];
    let limits = Limits { bytes: 100, ..Limits::NATIVE };
    let loaded = load(&Request::new("g.npz"), Files::Memory(&files), &limits, &mut Unwatched);
    assert_eq!(super::format_edges(&loaded.unwrap().dataset), "3-4");
}

#[test]
fn skips_unused_npz_arrays_inside_zip() {
    let encode_ones = |count| 1i64.to_le_bytes().repeat(count);
    let attributes = ("x.npy", [build_npy_header("(20000, 17)"), encode_ones(340_000)].concat());
    let edges = [build_npy_header("(1, 2)"), [3i64, 4].map(i64::to_le_bytes).concat()].concat();
    let load_archive = |members: &[(&str, Vec<u8>)], bytes| {
        let files = [NamedFile::new("g.zip", create_zip(&[("g.npz", create_zip(members))]))];
        let limits = Limits { bytes, ..Limits::NATIVE };
        load(&Request::new("g.zip"), Files::Memory(&files), &limits, &mut Unwatched)
    };
    let all_members = [attributes, ("edge_index.npy", edges)];
    assert_eq!(super::format_edges(&load_archive(&all_members, 100_000).unwrap().dataset), "3-4");
    // As the only array, a matrix of that shape is the graph.
    let single_array_result = load_archive(
        &[("x.npy", [build_npy_header("(10000, 7)"), encode_ones(70_000)].concat())],
        10_000_000,
    );
    assert_eq!(single_array_result.unwrap().dataset.graph.edge_count(), 70_000);
}

#[test]
fn browser_limit_error_suggests_cli() {
    let files = [NamedFile::new("g", "1 2\n3 4\n5 6\n")];
    for (graph, limits) in [
        ("g", Limits { rows: 2, ..Limits::BROWSER }),
        ("g", Limits { bytes: 11, ..Limits::BROWSER }),
        ("g", Limits { nodes: 5, ..Limits::BROWSER }),
        ("sample:planted:nodes=2000000", Limits::BROWSER),
    ] {
        let result = load(&Request::new(graph), Files::Memory(&files), &limits, &mut Unwatched);
        assert!(result.unwrap_err().to_string().contains("command-line program"), "{limits:?}");
    }
}

#[test]
fn load_reports_progress_and_supports_cancellation() {
    let (files, mut reported_fractions) =
        ([NamedFile::new("g", "1 2\n".repeat(300_000))], Vec::new());
    let result =
        load(&Request::new("g"), Files::Memory(&files), &Limits::BROWSER, &mut |fraction| {
            reported_fractions.push(fraction);
            if reported_fractions.len() == 3 { Err(Error::Cancelled) } else { Ok(()) }
        });
    assert_eq!(result.unwrap_err().error, Error::Cancelled);
    assert!(
        reported_fractions.is_sorted()
            && reported_fractions[0] > 0.0
            && reported_fractions[2] < 1.0,
        "{reported_fractions:?}"
    );
}
