//! The code in the tutorial is cut from this crate.

use std::fs;
use std::path::Path;

#[test]
fn each_block_of_code_is_in_the_file_that_it_names() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let tutorial = fs::read_to_string(root.join("../../docs/tutorial.md")).unwrap();
    let words = |text: &str| text.split_whitespace().collect::<Vec<_>>().join(" ");
    let blocks: Vec<_> = tutorial.split("```rust\n").skip(1).collect();
    assert!(!blocks.is_empty());
    for block in blocks {
        let (header, code) = block.split("```").next().unwrap().split_once('\n').unwrap();
        let file = header.strip_prefix("// ").expect("the first line names a file");
        let source = words(&fs::read_to_string(root.join(file)).unwrap());
        for part in code.split("// ...") {
            assert!(source.contains(&words(part)), "{file} no longer has:\n{part}");
        }
    }
}
