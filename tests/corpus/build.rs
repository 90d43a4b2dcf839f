//! Embeds the case files, since a browser has no file system to read them from.

use std::error::Error;
use std::path::PathBuf;
use std::{env, fs};

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=cases");
    let root = PathBuf::from(env::var("CARGO_MANIFEST_DIR")?).join("cases");
    let mut entries = Vec::new();
    for topic in fs::read_dir(&root)? {
        for file in fs::read_dir(topic?.path())? {
            let path = file?.path();
            let name = path.strip_prefix(&root)?;
            entries.push(format!("({name:?}, include_str!({path:?})),"));
        }
    }
    entries.sort();
    fs::write(PathBuf::from(env::var("OUT_DIR")?).join("cases.rs"), format!("&[{}]", entries.concat()))?;
    Ok(())
}
