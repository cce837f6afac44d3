//! Drawings, their URL encoding, and the sandbox's metrics.

use commlab::internals::{FigureRenderer, GraphDrawing, create_rng};
use rand::RngExt;

use super::{get_numeric_value, render_figure};

/// Two triangles in two colours, with one edge between them.
const VERSION_1_DRAWING_CODE: &str = "1GEMBODBYKBnJCyDC8MCABACBCCDDEDFEF";

#[test]
fn decodes_and_scores_version_1_drawing() {
    let figure_toml = "kind = 'sandbox'\ndata = 'sample:karate'\ndetector = 'louvain'";
    let rendered = render_figure(
        &mut FigureRenderer::default(),
        figure_toml,
        &[("drawing", VERSION_1_DRAWING_CODE)],
    )
    .unwrap();
    assert_eq!(rendered.panels[0].communities, [["1", "2", "3"], ["4", "5", "6"]]);
    assert!((get_numeric_value(&rendered, "modularity") - 2.0 * (3.0 / 7.0 - 0.25)).abs() < 1e-12);
    assert_eq!(rendered.explanation, "Your modularity equals that of Louvain.");
    assert_eq!(
        rendered.sandbox.unwrap().reference_solution.unwrap().1.to_string(),
        VERSION_1_DRAWING_CODE
    );
}

#[test]
fn edited_drawings_round_trip_and_render() {
    let (rng, mut drawing, renderer) =
        (&mut create_rng(1), GraphDrawing::default(), &mut FigureRenderer::default());
    let figure_toml = "kind = 'sandbox'\ndata = 'drawn:1A'\ndetector = 'louvain'";
    for _ in 0..1500 {
        let point = [(); 2].map(|()| rng.random_range(-50.0..600.0));
        let node_count = drawing.node_count() as u8;
        let [a, b] = [(); 2].map(|()| rng.random_range(0..node_count.max(1)));
        match rng.random_range(0..8) * u8::from(node_count > 0) {
            0 | 1 => assert_eq!(drawing.add_node(point).is_ok(), node_count < 60),
            2 => drawing.remove_node(a),
            3 => drawing.move_node(a, point),
            4 => drawing.set_colour(a, b),
            _ => drawing.toggle_edge([a, b]),
        }
        let code = drawing.to_string();
        assert_eq!(code.parse(), Ok(drawing.clone()));
        let rendered = render_figure(renderer, figure_toml, &[("drawing", &code)]).unwrap();
        assert_eq!(get_numeric_value(&rendered, "edges"), drawing.to_graph().edge_count() as f64);
    }
}

#[test]
fn corrupted_drawing_code_is_rejected_or_renders() {
    let (rng, renderer, mut rejected_count) =
        (&mut create_rng(2), &mut FigureRenderer::default(), 0);
    for _ in 0..1000 {
        let mut code = VERSION_1_DRAWING_CODE.as_bytes().to_vec();
        code[rng.random_range(0..VERSION_1_DRAWING_CODE.len())] = rng.random_range(b' '..=b'z');
        code.truncate(rng.random_range(0..150));
        let control_values = [("drawing", str::from_utf8(&code).unwrap())];
        if let Err(error) =
            render_figure(renderer, "kind = 'sandbox'\ndata = 'drawn:1A'", &control_values)
        {
            assert!(error.to_string().contains("truncated or corrupt"), "{error}");
            rejected_count += 1;
        }
    }
    assert!((100..1000).contains(&rejected_count), "{rejected_count}");
}
