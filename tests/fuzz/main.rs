//! Mutates the fixtures, and fails if a load panics, times out or exceeds the memory limit.
//!
//! `cargo test --test fuzz` runs a short deterministic pass. `COMMLAB_FUZZ_SECONDS=600` runs each
//! parser for that long, seeded by `COMMLAB_FUZZ_SEED`. `COMMLAB_FUZZ_PARSER` selects one parser.

mod mutate;

use std::alloc::{GlobalAlloc, Layout, System};
use std::collections::BTreeMap;
use std::path::Path;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::mpsc;
use std::time::{Duration, Instant};

use commlab::data::{Files, Limits, NamedFile, Request, TableRole, load};
use commlab::internals::{DatasetStatistics, Rng, create_rng, derive_seed};
use commlab::progress::Unwatched;
use rand::seq::IndexedRandom;

const CASES_PER_BATCH: u64 = 1500;
/// Long enough for a case that is descheduled on a loaded machine.
const CASE_TIMEOUT: Duration = Duration::from_secs(60);
const MAX_MEMORY_BYTES: usize = 64 << 20;
const LIMITS: Limits =
    Limits { bytes: 2_000_000, rows: 100_000, nodes: 20_000, unlisted_nodes: 20_000, remedy: "" };

#[rustfmt::skip]
const OPTIONS: [(&str, &str); 10] = [
    ("weights", "positive"), ("weights", "ignore"), ("header", "yes"), ("header", "no"),
    ("source-column", "2"), ("weight-column", "3"), ("label-column", "2"), ("node-column", "2"),
    ("community-form", "lines"), ("encoding", "windows-1252"),
];

static ALLOCATED_BYTES: AtomicUsize = AtomicUsize::new(0);
static PEAK_ALLOCATED_BYTES: AtomicUsize = AtomicUsize::new(0);

struct CountingAllocator;

// SAFETY: every call is forwarded unchanged to the system allocator.
#[expect(unsafe_code, reason = "a global allocator that measures peak memory")]
unsafe impl GlobalAlloc for CountingAllocator {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        PEAK_ALLOCATED_BYTES
            .fetch_max(ALLOCATED_BYTES.fetch_add(layout.size(), Relaxed) + layout.size(), Relaxed);
        // SAFETY: the caller's guarantees are those that the system allocator requires.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        ALLOCATED_BYTES.fetch_sub(layout.size(), Relaxed);
        // SAFETY: the caller's guarantees are those that the system allocator requires.
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: CountingAllocator = CountingAllocator;

/// Returns the fixtures, grouped by parser.
fn load_fixtures() -> BTreeMap<&'static str, Vec<NamedFile>> {
    let mut fixtures_by_parser: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for entry in Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures").read_dir().unwrap() {
        let name = entry.as_ref().unwrap().file_name().into_string().unwrap();
        let parser_extensions = [
            "gml",
            "graphml",
            "gexf",
            "mtx",
            "json",
            "mat",
            "npz",
            "xlsx",
            "graph",
            "dl",
            "dot",
            "gdf",
            "lgl",
            "multiline",
            "tree",
        ];
        let parser = match name.rsplit('.').next().unwrap() {
            _ if !name.contains("club") => continue,
            "net" | "clu" => "pajek",
            extension => parser_extensions
                .into_iter()
                .find(|&candidate| candidate == extension)
                .unwrap_or("text"),
        };
        let bytes = std::fs::read(entry.unwrap().path()).unwrap();
        fixtures_by_parser.entry(parser).or_default().push(NamedFile { name, bytes });
    }
    fixtures_by_parser.values_mut().for_each(|files| files.sort_by(|a, b| a.name.cmp(&b.name)));
    fixtures_by_parser
}

/// Loads a mutant in a random role, and returns whether the load succeeded.
fn run_case(file: NamedFile, rng: &mut Rng) -> bool {
    let role =
        ["graph", "graph", "graph", "ratings", "labels", "truth", "nodes"].choose(rng).unwrap();
    let mut request = Request::new("plain").with(role, &file.name).unwrap();
    if let Some((key, value)) = OPTIONS.get(rand::RngExt::random_range(rng, 0..3 * OPTIONS.len())) {
        request = request.with(key, value).unwrap();
    }
    let files = [file, NamedFile::new("plain", "1 2\n2 3\n3 4\n5 6\n6 7\n")];
    let loaded = load(&request, Files::Memory(&files), &LIMITS, &mut Unwatched);
    let Ok(loaded) = loaded else { return false };
    assert_eq!(
        DatasetStatistics::from_dataset(&loaded.dataset).node_count,
        loaded.dataset.ids.len()
    );
    for part in &loaded.account.parts {
        assert!(part.kept > 0 || part.merged == 0, "rows were merged into no kept row: {part:?}");
        assert!(part.shared_id_count <= part.id_count, "{part:?}");
        if part.role == TableRole::Graph {
            let graph = &loaded.dataset.graph;
            assert_eq!(part.kept, (graph.edges().count() + graph.loops().len()) as u64, "{part:?}");
        }
        let description = part.format_description();
        let reasons =
            part.dropped.iter().chain(&part.skipped).map(|reason_count| &reason_count.reason);
        for expected in reasons.chain([&part.file]) {
            assert!(description.contains(expected), "no {expected:?} in {description:?}");
        }
    }
    true
}

fn generate_case(corpus: &[NamedFile], seed: u64) -> (NamedFile, Rng) {
    let mut rng = create_rng(seed);
    (mutate::generate_mutant(corpus, &mut rng), rng)
}

fn report_failure(corpus: &[NamedFile], seed: u64, failure_kind: &str) -> ! {
    let (file, _) = generate_case(corpus, seed);
    let path = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("{seed}-{}", file.name));
    std::fs::write(&path, file.bytes).unwrap();
    eprintln!("{failure_kind} on {}", path.display());
    std::process::exit(1)
}

/// Runs one batch on another thread, so that a hang is detected. Returns the number of successful
/// loads.
fn run_batch(corpus: &'static [NamedFile], first_seed: u64) -> u64 {
    static CURRENT_CASE_INDEX: AtomicUsize = AtomicUsize::new(0);
    let derive_case_seed = move |index: usize| derive_seed(first_seed, "case", index as u64);
    let (sender, receiver) = mpsc::channel();
    std::thread::spawn(move || {
        let loaded_cases = (0..CASES_PER_BATCH as usize).filter(|&index| {
            CURRENT_CASE_INDEX.store(index, Relaxed);
            let (file, mut rng) = generate_case(corpus, derive_case_seed(index));
            let is_loaded = run_case(file, &mut rng);
            assert!(
                PEAK_ALLOCATED_BYTES.swap(0, Relaxed) < MAX_MEMORY_BYTES,
                "peak memory exceeds MAX_MEMORY_BYTES"
            );
            is_loaded
        });
        sender.send(loaded_cases.count() as u64)
    });
    loop {
        let previous_index = CURRENT_CASE_INDEX.load(Relaxed);
        match receiver.recv_timeout(CASE_TIMEOUT) {
            Ok(loaded_count) => return loaded_count,
            Err(mpsc::RecvTimeoutError::Timeout)
                if CURRENT_CASE_INDEX.load(Relaxed) != previous_index => {}
            Err(mpsc::RecvTimeoutError::Timeout) => {
                report_failure(corpus, derive_case_seed(previous_index), "hang")
            }
            Err(_) => {
                report_failure(corpus, derive_case_seed(CURRENT_CASE_INDEX.load(Relaxed)), "panic")
            }
        }
    }
}

fn main() {
    let read_env_integer =
        |name: &str| std::env::var(name).map_or(0, |text| text.parse::<u64>().unwrap());
    let (seconds, seed) =
        (read_env_integer("COMMLAB_FUZZ_SECONDS"), read_env_integer("COMMLAB_FUZZ_SEED"));
    let fixtures: &BTreeMap<_, _> = Box::leak(Box::new(load_fixtures()));
    let parser_filter = std::env::var("COMMLAB_FUZZ_PARSER").ok();
    let selected = fixtures.iter().filter(|parser| {
        parser_filter.as_ref().is_none_or(|parser_filter| parser_filter == parser.0)
    });
    let mut runs: Vec<_> = selected.map(|parser| (parser, Duration::ZERO, 0, 0)).collect();
    assert!(!runs.is_empty(), "the parsers are {:?}", fixtures.keys());
    // The parser with the least elapsed time runs next.
    while let Some(((parser, corpus), elapsed, case_count, loaded_count)) =
        runs.iter_mut().min_by_key(|run| run.1)
        && (*case_count == 0 || elapsed.as_secs() < seconds)
    {
        let (start, previous_seconds) = (Instant::now(), elapsed.as_secs());
        *loaded_count += run_batch(corpus, derive_seed(seed, parser, *case_count));
        (*elapsed, *case_count) = (*elapsed + start.elapsed(), *case_count + CASES_PER_BATCH);
        assert!(*loaded_count > 0, "no mutant of {parser} loaded, so coverage is too low");
        if seconds == 0 || elapsed.as_secs() / 10 > previous_seconds / 10 {
            println!(
                "{parser}: {case_count} cases, {loaded_count} loaded, {} s without failure",
                elapsed.as_secs()
            );
        }
    }
}
