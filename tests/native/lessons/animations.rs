//! Animations report the real detector's steps, and end with its normal result.

use std::collections::BTreeSet;

use commlab::data::{Limits, sample};
use commlab::detect;
use commlab::internals::{FigureRenderer, GraphDrawing, RenderedFigure, create_rng};
use commlab::progress::Unwatched;
use rand::RngExt;

use super::{get_numeric_value, render_figure};

const DETECTORS: [&str; 5] =
    ["louvain", "label-propagation", "spectral", "ego-splitting", "bigclam"];

fn render_all_frames(data: &str, detector: &str, seed: u64) -> Vec<RenderedFigure> {
    let figure_toml =
        format!("kind = 'steps'\ndata = '{data}'\ndetector = '{detector}'\nseed = {seed}");
    let renderer = &mut FigureRenderer::default();
    let mut render_step = |step: u32| {
        let rendered = render_figure(renderer, &figure_toml, &[("step", &step.to_string())]);
        rendered.unwrap_or_else(|error| panic!("{figure_toml}: {error}"))
    };
    (0..=render_step(0).playback.unwrap().last_step).map(render_step).collect()
}

/// Groups the names of single-coloured nodes by their fill colour.
fn group_nodes_by_fill(rendered: &RenderedFigure) -> BTreeSet<BTreeSet<&str>> {
    let mut groups = std::collections::BTreeMap::<_, BTreeSet<_>>::new();
    for node_svg in rendered.panels[0].svg.split("<title>").skip(1) {
        let (name, rest) = node_svg.split_once("</title>").unwrap();
        if let Some((_, fill)) = rest.split("/>").next().unwrap().split_once("fill:") {
            groups.entry(fill).or_default().insert(name);
        }
    }
    groups.into_values().collect()
}

#[test]
fn last_frame_matches_detector_communities_and_colours() {
    for name in ["karate", "florentine", "les-miserables", "cliques:nodes=60"] {
        let data = sample(&name.parse().unwrap(), &Limits::BROWSER, &mut Unwatched).unwrap();
        for (detector, seed) in DETECTORS.into_iter().flat_map(|name| [(name, 0), (name, 7)]) {
            let instance = detect::build(&detector.parse().unwrap()).unwrap();
            let expected = instance.detect(&data.graph, seed, &mut Unwatched).unwrap().communities;
            let ids = |members: &[u32]| Vec::from_iter(members.iter().map(|&n| data.ids.get(n)));
            let expected: Vec<Vec<&str>> = expected.iter().map(ids).collect();
            let frames = render_all_frames(&format!("sample:{name}"), detector, seed);
            let last = frames.last().unwrap();
            assert_eq!(last.panels[0].communities, expected, "{detector} on {name}");
            // The colours come from replaying the steps, independently of the detector's result.
            if DETECTORS[..3].contains(&detector) {
                let non_singletons = expected.iter().filter(|members| members.len() > 1);
                let non_singletons =
                    non_singletons.map(|members| members.iter().copied().collect()).collect();
                assert_eq!(group_nodes_by_fill(last), non_singletons, "{detector} on {name}");
            }
            assert!(frames.iter().all(|frame| frame.explanation.ends_with('.')));
        }
    }
}

#[test]
fn louvain_move_gain_matches_modularity_increase() {
    for name in ["sample:karate", "sample:les-miserables"] {
        let (frames, mut move_count) = (render_all_frames(name, "louvain", 1), 0.0);
        for pair in frames.windows(2) {
            let increase = get_numeric_value(&pair[1], "modularity")
                - get_numeric_value(&pair[0], "modularity");
            let reported_gain =
                pair[1].explanation.split_once("increases by ").map(|(_, rest)| &rest[..6]);
            move_count += f64::from(u8::from(reported_gain.is_some()));
            let reported_gain: f64 = reported_gain.map_or(0.0, |gain| gain.parse().unwrap());
            assert!((increase - reported_gain).abs() < 6e-5, "{increase}: {}", pair[1].explanation);
        }
        assert_eq!(move_count, get_numeric_value(&frames[0], "moves"));
    }
}

#[test]
fn bigclam_likelihood_is_non_decreasing() {
    let frames = render_all_frames("sample:overlapping:nodes=48,k=4", "bigclam:k=4", 0);
    let likelihoods: Vec<f64> =
        frames[1..].iter().map(|frame| get_numeric_value(frame, "likelihood")).collect();
    assert!(likelihoods.len() > 3 && likelihoods.is_sorted(), "{likelihoods:?}");
}

#[test]
fn random_drawings_animate_without_non_finite_values() {
    let rng = &mut create_rng(3);
    for _ in 0..40 {
        let (mut drawing, node_count) = (GraphDrawing::default(), rng.random_range(2..14));
        for _ in 0..node_count {
            drawing.add_node([(); 2].map(|()| rng.random_range(0.0..60.0))).unwrap();
        }
        for _ in 0..rng.random_range(0..3 * node_count) {
            drawing.toggle_edge([(); 2].map(|()| rng.random_range(0..node_count)));
        }
        if drawing.to_graph().edge_count() == 0 {
            drawing.toggle_edge([0, 1]);
        }
        for detector in DETECTORS {
            for frame in render_all_frames(&format!("drawn:{drawing}"), detector, 0) {
                let output = format!("{} {}", frame.explanation, frame.panels[0].svg);
                assert!(
                    !output.contains("NaN") && !output.contains("infpx"),
                    "{detector}: {output}"
                );
            }
        }
    }
}
