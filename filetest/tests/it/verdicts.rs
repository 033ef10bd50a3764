//! The cases of `verdicts.txt`.

use std::fs;
use std::process::ExitCode;

use regionir_filetest::{Capture, Streams, file_check};

#[test]
fn each_case_gets_its_verdict() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("checks");
    let cases: Vec<_> = include_str!("verdicts.txt").split("=== ").skip(1).collect();
    assert!(cases.len() > 90);
    for case in cases {
        let (heading, body) = case.split_once('\n').unwrap();
        let (checks, input) = body.split_once("---\n").unwrap();
        fs::write(&path, checks).unwrap();
        let mut args: Vec<_> = heading.split(' ').map(str::to_owned).collect();
        let expected = std::mem::replace(&mut args[0], path.to_str().unwrap().to_owned());

        let output = Capture::new();
        let verdict = match file_check(&args, &Streams::in_memory(input, &output, &output)) {
            Ok(ExitCode::SUCCESS) => "pass",
            Ok(_) => "fail",
            Err(_) => "invalid",
        };
        assert_eq!(verdict, expected, "{case}");
    }
}
