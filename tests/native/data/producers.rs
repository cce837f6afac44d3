//! Values, escapes and encodings as the specifications and writers of each format define them.

use commlab::Hint;
use commlab::data::Dataset;

use super::graph_formats::{assert_load_error, load_edges};
use super::{
    compress_gzip, create_zip, format_communities, format_edges, load_dataset_from_memory,
};

fn load_dataset(content: impl AsRef<[u8]>) -> Dataset {
    load_dataset_from_memory(&[("g", content)], &[])
        .unwrap_or_else(|error| panic!("{error}"))
        .dataset
}

fn format_ground_truth(dataset: &Dataset) -> String {
    format_communities(dataset, dataset.truth.as_ref().unwrap())
}

#[test]
fn gml_decodes_entities_lists_and_numeric_labels() {
    let names = load_dataset(
        b"graph [ node [ id 1 label \"&Aring;&yuml;&#233; & &x;\" ] node [ id 2 label \"Zo\xc3\xab\" ] \
          edge [ source 1 target 2 ] ]",
    );
    assert_eq!([0, 1].map(|node| names.display_name(node)), ["Åÿé & &x;", "Zoë"]);
    let text = r#"graph [ node [ id 0 label "-2" ] node [ id 1 label "0.5" ] edge [ source 0 target 1 ] ]"#;
    assert_eq!(load_edges("g", text), "-2-0.5");
    let text = r#"graph [ node [ id 1 group "_networkx_list_start" group 7 ]
        node [ id 2 group 7 size 1 group 8 ] node [ id 3 group 8 ] node [ id 4 group 8 ]
        edge [ source 1 target 2 ] ]"#;
    let dataset =
        load_dataset_from_memory(&[("g", text)], &[("truth-column", "group")]).unwrap().dataset;
    assert_eq!(format_ground_truth(&dataset), "2 3 4|1 2");
}

#[test]
fn graphml_sums_parallel_weights_and_preserves_empty_values() {
    let dataset = load_dataset(
        "<x:graphml xmlns:x='u'><x:key id='w' for='edge' attr.name='weight'>\
         <x:default>4</x:default></x:key><x:graph edgedefault='undirected'>\
         <x:edge source='a' target='b'/><x:edge source='b' target='a'/>\
         <x:edge source='b' target='c'><x:data key='w'/></x:edge></x:graph></x:graphml>",
    );
    assert_eq!(format_edges(&dataset), "a-b:8 b-c");
}

#[test]
fn yed_name_is_first_label_of_active_realizer() {
    let dataset = load_dataset(
        "<graphml><graph><node id='a'><data key='g'><Realizers active='1'>\
         <GroupNode><NodeLabel>open</NodeLabel></GroupNode>\
         <GroupNode><NodeLabel>closed</NodeLabel></GroupNode></Realizers></data></node>\
         <node id='b'><data key='g'><ShapeNode><NodeLabel/><NodeLabel>first<Model/></NodeLabel>\
         <NodeLabel>second</NodeLabel></ShapeNode></data></node>\
         <edge source='a' target='b'/></graph></graphml>",
    );
    assert_eq!([0, 1].map(|node| dataset.display_name(node)), ["closed", "first"]);
}

#[test]
fn gexf_splits_lists_and_keeps_latest_nonzero_weight() {
    let nodes = ["x", "x|y", "[y, 'x']", "x,z"]
        .into_iter()
        .zip(1..)
        .map(|(value, id)| format!("<node id='{id}'><attvalue for='0' value=\"{value}\"/></node>"));
    let text = format!(
        "<gexf><graph defaultedgetype='directed'>\
         <attributes class='node'><attribute id='0' title='group' type='liststring'/></attributes>\
         <attributes class='edge'><attribute id='w' title='Weight'/></attributes>{}\
         <edge source='1' target='2' type='colleague'><attvalue for='w' value='7' start='10'/>\
         <attvalue for='w' value='0' start='11'/><attvalue for='w' value='2' start='9'/></edge>\
         </graph></gexf>",
        nodes.collect::<String>()
    );
    let dataset =
        load_dataset_from_memory(&[("g", text)], &[("truth-column", "group")]).unwrap().dataset;
    assert_eq!(format_ground_truth(&dataset), "1 2 3 4|2 3|4");
    assert_eq!(format_edges(&dataset), "1-2:7");
    assert!(dataset.graph.directions().is_some());
}

#[test]
fn xlsx_decodes_escapes_numbers_and_merged_cells() {
    let text = |cell: &str, value: &str| format!("<c r='{cell}' t='str'><v>{value}</v></c>");
    let sheet = format!(
        "<worksheet><sheetData><row r='1'>{}{}</row><row r='2'>{}{}</row>\
         <row r='3'><c r='B3'><v>3.2999999999999998</v></c></row></sheetData>\
         <mergeCells><mergeCell ref='A2:A3'/></mergeCells></worksheet>",
        text("A1", "source"),
        text("B1", "target"),
        text("A2", "z_x00E9_"),
        text("B2", "p_x005F_x0041_"),
    );
    let workbook = create_zip(&[
        ("xl/workbook.xml", "<workbook><sheet name='s' id='1'/></workbook>"),
        (
            "xl/_rels/workbook.xml.rels",
            "<r><Relationship Id='1' Type='a/worksheet' Target='sheet.xml'/></r>",
        ),
        ("xl/SHEET.xml", &sheet),
    ]);
    assert_eq!(load_edges("g", workbook), "3.3-zé p_x0041_-zé");
}

#[test]
fn json_distinguishes_adjacency_lists_keys_and_weights() {
    for (text, expected) in [
        (r#"{"links": [[1, 2, 3], [0], [0], [0]]}"#, "0-1 0-2 0-3"),
        (r#"{"links": [[1, 2, 3], [0, 2], [0, 1, 3], [0, 2]]}"#, "0-1 0-2 0-3 1-2 2-3"),
        (r#"{"links": [[0, 1, 2], [1, 2, 2], [2, 0, 1]]}"#, "0-1:2 0-2 1-2:2"),
        (r#"[[5, 6, 0], [6, 7, 0]]"#, "5-6 6-7"),
        (
            r#"{"graphs": [{"nodes": {"b": {}, "a": {}}, "edges": [{"source": "a", "target": "b"}]}]}"#,
            "a-b",
        ),
    ] {
        assert_eq!(load_edges("g", text), expected, "{text}");
    }
    let undirected = load_dataset(r#"{"edges": [{"source": 1, "target": 2, "directed": false}]}"#);
    assert!(undirected.graph.directions().is_none());
    assert_load_error("g", r#"{"links": [{"source": 1, "target": 2, "weight": null}]}"#, "weight");
    assert_load_error("g", r#"{"links": [{"source": 1, "target": null}]}"#, "no \"target\"");
}

#[test]
fn json_trims_attributes_but_not_ids() {
    let text = r#"{"nodes": [{"id": "a ", "kind": " x "}, {"id": "a", "kind": "x"}], "links": [["a", "a "]]}"#;
    let dataset =
        load_dataset_from_memory(&[("g", text)], &[("truth-column", "kind")]).unwrap().dataset;
    assert_eq!(format_ground_truth(&dataset), "a a ");
}

#[test]
fn json_membership_layouts_give_same_communities() {
    for truth in [
        r#"["x", "x", "y"]"#,
        r#"{"1": "x", "2": "x", "3": "y"}"#,
        r#"{"1": [0], "2": [0], "3": [1]}"#,
        r#"{"0": [1, 2], "1": [3]}"#,
        r#"{"communities": {"x": [1, 2], "y": [3]}}"#,
    ] {
        let files = [("edges.txt", "1 2\n2 3\n"), ("t", truth)];
        let loaded = load_dataset_from_memory(&files, &[("truth", "t")]);
        assert_eq!(format_ground_truth(&loaded.unwrap().dataset), "1 2|3", "{truth}");
    }
}

#[test]
fn matrix_market_reads_commented_size_and_fortran_exponents() {
    let banner = "%%MatrixMarket matrix coordinate real general\n";
    for body in ["% 3 3 2\n1 2 20\n2 3 1\n", "% 3 3 2\n3 3 2\n1 2 2.D1\n2 3 10d-1\n"] {
        assert_eq!(load_edges("g", format!("{banner}{body}")), "1-2:20 2-3", "{body}");
    }
}

#[test]
fn pajek_reads_infomap_sections_without_vertex_count() {
    assert_eq!(load_edges("g", "*Vertices 3\n*Bipartite 3\n1 3 2\n2 3\n"), "1-3:2 2-3");
    assert_eq!(load_edges("g", "# comment\n*Bipartite 2\n0 2\n1 2\n"), "0-2 1-2");
}

fn build_npy(dtype: &str, shape: &str, data: &[u8]) -> Vec<u8> {
    let header = format!("{{'descr': '{dtype}', 'fortran_order': False, 'shape': {shape}, }}\n");
    [b"\x93NUMPY\x01\0", &(header.len() as u16).to_le_bytes()[..], header.as_bytes(), data].concat()
}

#[test]
fn npz_reads_edge_weights_node_count_and_string_labels() {
    let edges = ("edge_index.npy", build_npy("|u1", "(2, 2)", &[0, 1, 1, 2]));
    let dataset = load_dataset(create_zip(&[
        edges.clone(),
        ("edge_weight.npy", build_npy("|u1", "(2,)", &[5, 6])),
        ("num_nodes.npy", build_npy("|u1", "()", &[5])),
    ]));
    assert_eq!((format_edges(&dataset).as_str(), dataset.ids.len()), ("0-1:5 1-2:6", 5));
    for labels in
        [build_npy("|S2", "(3,)", b"a\0bba\0"), build_npy("<U1", "(3,)", b"a\0\0\0b\0\0\0a\0\0\0")]
    {
        let dataset = load_dataset(create_zip(&[edges.clone(), ("y.npy", labels)]));
        assert_eq!(dataset.labels.unwrap().of_nodes(), [0, 1, 0]);
    }
    let weights = ("edge_weight.npy", build_npy("|u1", "(3,)", &[5, 6, 7]));
    assert_load_error("g", create_zip(&[edges, weights]), "length 2");
    let coordinates =
        [("row.npy", [0, 1]), ("col.npy", [1, 2]), ("data.npy", [3, 1]), ("shape.npy", [3, 3])];
    let members = coordinates.map(|(name, values)| (name, build_npy("|u1", "(2,)", &values)));
    assert_eq!(load_edges("g", create_zip(&members)), "0-1:3 1-2");
}

#[test]
fn unreadable_variable_with_role_name_is_error() {
    let pairs = || build_npy("|u1", "(3, 2)", &[0, 1, 1, 2, 2, 3]);
    let pickled = || build_npy("|O", "()", b"");
    let archive = create_zip(&[("A.npy", pickled()), ("positions.npy", pairs())]);
    assert_load_error("g", archive, "\"A\" is a pickled");
    let archive =
        create_zip(&[("edges.npy", pairs()), ("y.npy", pickled()), ("graph_name.npy", pickled())]);
    let error = load_dataset_from_memory(&[("g", &archive)], &[]).map(|_| ()).unwrap_err().error;
    assert_eq!(error.hint(), Some(&Hint::set_option("label-column", "none")));
    assert!(load_dataset_from_memory(&[("g", &archive)], &[("label-column", "none")]).is_ok());
}

#[test]
fn gzip_ignores_zero_padding_but_not_other_trailing_bytes() {
    let padded = [compress_gzip("1 2\n"), vec![0; 9], compress_gzip("2 3\n"), vec![0; 99]].concat();
    assert_eq!(load_edges("g", &padded), "1-2 2-3");
    assert_load_error("g", [&padded[..], b"3 4\n"].concat(), "corrupt");
}

#[test]
fn invalid_text_is_error_and_specified_encoding_overrides_option() {
    let pajek = [("g", b"*Vertices 2\n1 Zo\xeb\n*Edges\n1 2\n")];
    let error = load_dataset_from_memory(&pajek, &[]).map(|_| ()).unwrap_err().error;
    assert!(error.to_string().contains("line 2: is not UTF-8"), "{error}");
    assert_eq!(error.hint(), Some(&Hint::set_option("encoding", "windows-1252")));
    for text in [&b"{\"links\": [[\"a\", \"\xeb\"]]}"[..], b"a,\xeb\n"] {
        assert!(load_dataset_from_memory(&[("g", text)], &[]).is_err());
        let loaded =
            load_dataset_from_memory(&[("g", text)], &[("encoding", "windows-1252")]).unwrap();
        assert_eq!(format_edges(&loaded.dataset), "a-ë");
    }
}
