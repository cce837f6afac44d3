//! Helpers that run the binary and the Python oracles, and locate test data.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};

use serde_json::Value;

/// Builds a `commlab` command with the default output width and its job cache in `cache_directory`.
pub fn build_command(arguments: &[&str], cache_directory: &Path) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_commlab"));
    command.args(arguments).env("COMMLAB_CACHE", cache_directory).env_remove("COLUMNS");
    command
}

/// Creates an empty job cache, which is removed when dropped.
pub fn create_cache_directory() -> tempfile::TempDir {
    std::fs::create_dir_all(env!("CARGO_TARGET_TMPDIR")).unwrap();
    tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap()
}

/// Runs `commlab` with `arguments` and an empty job cache.
pub fn run_commlab(arguments: &[&str]) -> Output {
    build_command(arguments, create_cache_directory().path()).output().unwrap()
}

/// Replaces each run of whitespace by one space, so that a search ignores line wrapping.
pub fn collapse_whitespace(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// Runs `commlab`, asserts that it succeeds, and returns its standard output.
pub fn run_commlab_text(arguments: &[&str]) -> String {
    let output = run_commlab(arguments);
    assert!(output.status.success(), "{arguments:?}: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

/// As [`run_commlab_text`] with `--format json`, and parses the output.
pub fn run_commlab_json(arguments: &[&str]) -> Value {
    serde_json::from_str(&run_commlab_text(&[arguments, &["--format", "json"]].concat())).unwrap()
}

/// Asserts that `commlab` exits with code 2 and that standard error contains each of `expected`.
pub fn assert_rejected(arguments: &[&str], expected: &[&str]) {
    let output = run_commlab(arguments);
    let message = String::from_utf8_lossy(&output.stderr);
    assert_eq!(output.status.code(), Some(2), "{arguments:?}: {message}");
    for substring in expected {
        assert!(message.contains(substring), "{arguments:?}: no \"{substring}\" in: {message}");
    }
}

/// Runs `tests/oracles/{script}.py` with `request` on standard input, and parses its JSON output.
pub fn run_oracle(script: &str, request: &Value) -> Value {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let mut child = Command::new(root.join(".tools/venv/bin/python"))
        .arg(root.join(format!("tests/oracles/{script}.py")))
        // Without cached bytecode, importing SciPy and scikit-learn takes seconds in every test.
        .env_remove("PYTHONDONTWRITEBYTECODE")
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .expect("the oracles need Python and its packages: run `make test`, which installs them");
    child.stdin.take().unwrap().write_all(request.to_string().as_bytes()).unwrap();
    let output = child.wait_with_output().unwrap();
    assert!(output.status.success(), "the oracle {script} failed");
    serde_json::from_slice(&output.stdout).unwrap()
}

/// Returns the path of `file` under `COMMLAB_DATA`. Tests that call this are marked
/// `#[ignore = "needs COMMLAB_DATA"]`.
pub fn resolve_real_data_path(file: &str) -> String {
    let directory = std::env::var_os("COMMLAB_DATA")
        .expect("COMMLAB_DATA must be set to the real data directory");
    PathBuf::from(directory).join(file).to_str().unwrap().to_owned()
}

/// A temporary directory that is removed when dropped.
pub struct TempDirectory(tempfile::TempDir);

impl TempDirectory {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    /// Returns the path of `name` in the directory.
    pub fn join_path(&self, name: &str) -> String {
        self.0.path().join(name).to_str().unwrap().to_owned()
    }

    /// Writes a file and returns its path.
    pub fn write_file(&self, name: &str, content: impl AsRef<[u8]>) -> String {
        let path = self.join_path(name);
        std::fs::write(&path, content).unwrap();
        path
    }
}
