//! Output files: overwrite protection, file descriptors, write failures, interruption and the job
//! cache.
#![cfg(target_os = "linux")]

use std::fs::{self, File};
use std::path::Path;
use std::process::{Command, Stdio};

use crate::support::{TempDirectory, build_command, create_cache_directory, run_commlab_text};

#[test]
fn overwrite_protection_applies_only_to_input_files() {
    let (temp_directory, cache) = (TempDirectory::new(), create_cache_directory());
    temp_directory.write_file("out my.csv", "a,b\nb,c\n");
    temp_directory.write_file("out", "previous result");
    let run_inspect = |output_path| {
        let mut command =
            build_command(&["inspect", "out my.csv", "-o", output_path], cache.path());
        command.current_dir(temp_directory.join_path("")).output().unwrap().status.code()
    };
    assert_eq!(run_inspect("out"), Some(0));
    assert_eq!(run_inspect("./out my.csv"), Some(2));
}

#[test]
fn file_descriptor_output_appends_to_redirected_file() {
    let (temp_directory, cache) = (TempDirectory::new(), create_cache_directory());
    let expected = format!("first line\n{}", run_commlab_text(&["list", "studies"]));
    for path in ["/dev/stdout", "/dev/fd/1", "/dev/stderr"] {
        let log_path = temp_directory.write_file("log", "first line\n");
        let log = File::options().append(true).open(&log_path).unwrap();
        let mut command = build_command(&["list", "studies", "-o", path], cache.path());
        assert!(command.stdout(log.try_clone().unwrap()).stderr(log).status().unwrap().success());
        assert_eq!(fs::read_to_string(log_path).unwrap(), expected, "{path}");
    }
}

#[test]
fn failed_zip_write_prints_no_debug_message() {
    let cache = create_cache_directory();
    let (reader, closed_pipe) = std::io::pipe().unwrap();
    drop(reader);
    let full_device = File::options().write(true).open("/dev/full").unwrap();
    for (stdout, expected_code) in [(Stdio::from(closed_pipe), 0), (full_device.into(), 2)] {
        let mut command =
            build_command(&["generate", "lfr:nodes=20000", "--as", "zip"], cache.path());
        let output = command.stdout(stdout).output().unwrap();
        let stderr = String::from_utf8_lossy(&output.stderr);
        assert_eq!(output.status.code(), Some(expected_code), "{stderr}");
        assert!(!stderr.contains("ZipWriter") && stderr.lines().count() == 1, "{stderr}");
    }
}

#[test]
fn job_cache_is_retained_when_every_detector_fails() {
    let temp_directory = TempDirectory::new();
    // The graph exceeds the node limit of agglomerative clustering.
    let graph = "sample:cliques:nodes=100002,size=3";
    let study = temp_directory.write_file(
        "study.toml",
        format!(
            "task = 'link'\nfolds = 2\ndetectors = ['agglomerative']\n[data]\ngraph = '{graph}'"
        ),
    );
    for arguments in
        [&["run", &study][..], &["compare", "link", graph, "-d", "agglomerative", "--folds", "2"]]
    {
        let cache = create_cache_directory();
        let output = build_command(arguments, cache.path()).output().unwrap();
        let stderr = String::from_utf8_lossy(&output.stderr);
        assert!(stderr.contains("every detector failed"), "{arguments:?}: {stderr}");
        assert!(contains_data(cache.path()), "{arguments:?} cleared the job cache");
    }
}

/// Whether `directory` contains a non-empty file, at any depth.
fn contains_data(directory: &Path) -> bool {
    directory.read_dir().into_iter().flatten().flatten().any(|entry| {
        let is_written =
            entry.metadata().is_ok_and(|metadata| metadata.is_file() && metadata.len() > 0);
        is_written || contains_data(&entry.path())
    })
}

#[test]
fn sigint_during_write_removes_temporary_files() {
    for (flag, name) in [("--folder", ""), ("--output", "graph.zip")] {
        let (temp_directory, cache) = (TempDirectory::new(), create_cache_directory());
        let (directory, target) = (temp_directory.join_path(""), temp_directory.join_path(name));
        let arguments = ["generate", "contacts:nodes=2000000", flag, &target];
        let mut child = build_command(&arguments, cache.path()).spawn().unwrap();
        while !contains_data(directory.as_ref()) {
            assert!(child.try_wait().unwrap().is_none(), "the process exited before writing");
            std::thread::yield_now();
        }
        let script = format!("kill -INT {}", child.id());
        assert!(Command::new("sh").args(["-c", &script]).status().unwrap().success());
        let exit_code = child.wait().unwrap().code();
        let entries = fs::read_dir(&directory).unwrap().map(|entry| entry.unwrap().file_name());
        let names: Vec<_> = entries.map(|name| name.into_string().unwrap()).collect();
        // On a loaded machine, the write can complete before the signal arrives.
        assert!(matches!(exit_code, Some(0 | 130)), "{flag}: {exit_code:?}");
        assert!(names.iter().all(|name| !name.starts_with(".tmp")), "{flag}: {names:?}");
    }
}
