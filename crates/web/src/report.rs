//! Turns `report.html` or `player.html` and all that it loads into one file, which opens without a server.

use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, Write};

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use flate2::Compression;
use flate2::write::GzEncoder;
use ring::digest::{SHA256, digest};

use crate::Asset;

const STYLE: [&str; 2] = ["<link rel=\"stylesheet\" href=\"", "\">"];
const IMPORT: [&str; 2] = ["from \".", "\""];
/// In a comment that names a type.
const TYPE_IMPORT: [&str; 2] = ["import(\".", "\""];
const HEAD: &str = "<head>";
const DATA: &str = "<!-- data -->";

/// A report but for its data, which go between the two halves.
#[derive(Debug)]
pub struct Frame {
    pub start: String,
    pub end: String,
}

impl Frame {
    /// The report on a batch of games. It fails only if the assets are not written as this module
    /// expects.
    pub fn new() -> io::Result<Self> {
        Self::assemble("report", asset)
    }

    /// The same for the report on a player.
    pub fn of_player() -> io::Result<Self> {
        Self::assemble("player", asset)
    }

    /// Of the page `NAME.html`, which loads `js/NAME/NAME.js`.
    fn assemble(name: &str, find: impl Fn(&str) -> Option<String>) -> io::Result<Self> {
        let read = |path: &str| find(path).ok_or_else(|| broken(&format!("{path} is missing")));
        let (page, entry) = (read(&format!("{name}.html"))?, format!("js/{name}/{name}.js"));
        let script = format!("<script type=\"module\" src=\"{entry}\"></script>");
        if let Some(mark) = [HEAD, &script, DATA].iter().find(|mark| !page.contains(**mark)) {
            return Err(broken(&format!("{name}.html lacks {mark}")));
        }
        let (map, launch) = (import_map(entry, read)?, format!("import \"{name}.js\";"));
        // Only these two may run, so that not even a slip in the page lets a file's text do so.
        let [map_hash, launch_hash] = [&map, &launch]
            .map(|script| BASE64_STANDARD.encode(digest(&SHA256, script.as_bytes())));
        let head = format!(
            "{HEAD}\n<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; \
             script-src 'sha256-{map_hash}' 'sha256-{launch_hash}' data:; \
             style-src 'unsafe-inline'; img-src data:; base-uri 'none'; form-action 'none'\">"
        );
        let scripts = format!(
            "<script type=\"importmap\">{map}</script>\n<script type=\"module\">{launch}</script>"
        );
        let page = page.replacen(HEAD, &head, 1).replacen(&script, &scripts, 1);
        let (start, end) = page.split_once(DATA).expect("it was looked for");
        let styled =
            |half| replace(half, STYLE, |path| Ok(format!("<style>\n{}</style>", read(path)?)));
        Ok(Self { start: styled(start)?, end: styled(end)? })
    }
}

fn asset(path: &str) -> Option<String> {
    String::from_utf8(Asset::find(path)?.bytes.into_owned()).ok()
}

/// The `entry` module and all that it imports, as data URLs. These have no base for a relative path to
/// start from, so the modules lose their folders and import each other by their bare names.
fn import_map(entry: String, read: impl Fn(&str) -> io::Result<String>) -> io::Result<String> {
    let (mut modules, mut seen) = (BTreeMap::new(), BTreeSet::new());
    let mut wanted = vec![entry];
    while let Some(path) = wanted.pop() {
        if !seen.insert(path.clone()) {
            continue;
        }
        let source = replace(&read(&path)?, IMPORT, |rest| {
            wanted.push(resolve(&path, &format!(".{rest}")));
            Ok(format!("from \"{}\"", file_name(rest)))
        })?;
        let source =
            replace(&source, TYPE_IMPORT, |rest| Ok(format!("import(\"./{}\"", file_name(rest))))?;
        let name = file_name(&path);
        if modules.insert(name.to_owned(), BASE64_STANDARD.encode(source)).is_some() {
            return Err(broken(&format!("two modules are named {name}")));
        }
    }
    let entry = |(name, source)| format!("\"{name}\":\"data:text/javascript;base64,{source}\"");
    Ok(format!("{{\"imports\":{{{}}}}}", Vec::from_iter(modules.iter().map(entry)).join(",")))
}

/// The path of the module that the one at `path` imports as `./name.js` or `../folder/name.js`.
fn resolve(path: &str, import: &str) -> String {
    let mut steps = Vec::from_iter(path.split('/'));
    steps.pop();
    for step in import.split('/') {
        match step {
            "." => {}
            ".." => _ = steps.pop(),
            _ => steps.push(step),
        }
    }
    steps.join("/")
}

fn file_name(path: &str) -> &str {
    path.rsplit_once('/').map_or(path, |(_, name)| name)
}

/// Replaces each stretch from `open` to `close` with what `with` makes of the text between them.
fn replace(
    text: &str,
    [open, close]: [&str; 2],
    mut with: impl FnMut(&str) -> io::Result<String>,
) -> io::Result<String> {
    let mut pieces = text.split(open);
    let mut replaced = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let (within, after) =
            piece.split_once(close).ok_or_else(|| broken(&format!("{open} lacks its {close}")))?;
        replaced.extend([&with(within)?, after]);
    }
    Ok(replaced)
}

fn broken(cause: &str) -> io::Error {
    io::Error::other(format!("this build cannot make a report: {cause}"))
}

/// Writes a block of JSON, which nothing in its strings can end.
pub fn write_json(id: &str, json: &str, mut output: impl Write) -> io::Result<()> {
    let json = json.replace('<', "\\u003c");
    writeln!(output, "<script type=\"application/json\" id=\"{id}\">{json}</script>")
}

/// Writes a block with the base64 of the gzip of `bytes`.
pub fn write_packed(id: &str, bytes: &[u8], mut output: impl Write) -> io::Result<()> {
    let mut packer = GzEncoder::new(Vec::new(), Compression::default());
    packer.write_all(bytes)?;
    let packed = BASE64_STANDARD.encode(packer.finish()?);
    writeln!(output, "<script type=\"text/plain\" id=\"{id}\">{packed}</script>")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn assemble(main: &str) -> io::Result<Frame> {
        let script = "<script type=\"module\" src=\"js/report/report.js\"></script>";
        let page = format!("<head>{}css/a.css\">{script}</head><p>{DATA}</p>", STYLE[0]);
        let files = [
            ("report.html", page.as_str()),
            ("css/a.css", "p {}"),
            ("js/report/report.js", main),
            ("js/report/a.js", "import { é } from \"../ui/b.js\";"),
            ("js/ui/b.js", "import { a } from \"../report/a.js\";"),
            ("js/b.js", ""),
            ("js/unused.js", ""),
        ];
        Frame::assemble("report", |path| {
            Some(files.iter().find(|file| file.0 == path)?.1.to_owned())
        })
    }

    #[test]
    fn styles_and_the_modules_in_use_are_inlined_even_if_they_import_each_other() {
        let Frame { start, end } = assemble("import { a } from \"./a.js\";").unwrap();
        assert!(start.contains("<style>\np {}</style>") && start.ends_with("<p>"), "{start}");
        let module = BASE64_STANDARD.encode("import { é } from \"b.js\";");
        assert!(start.contains(&format!("\"a.js\":\"data:text/javascript;base64,{module}\"")));
        assert_eq!((start.matches("data:text/javascript").count(), end.as_str()), (3, "</p>"));
    }

    #[test]
    fn a_missing_module_is_named() {
        let error = assemble("import { c } from \"./c.js\";").unwrap_err();
        assert!(error.to_string().ends_with("js/report/c.js is missing"), "{error}");
    }

    #[test]
    fn two_modules_of_one_name_are_refused() {
        let error = assemble("from \"./a.js\"; from \"../b.js\";").unwrap_err();
        assert!(error.to_string().ends_with("two modules are named b.js"), "{error}");
    }

    #[test]
    fn the_real_reports_load_no_other_file() {
        let frames = [Frame::new(), Frame::of_player()].map(Result::unwrap);
        let page = frames.map(|Frame { start, end }| start + &end).concat();
        for opening in [" src=\"", " href=\"", "url(\"", "@import"] {
            for (at, _) in page.match_indices(opening) {
                let target = &page[at + opening.len()..];
                assert!(target.starts_with("data:") || target.starts_with('#'), "{target:.60}");
            }
        }
    }
}
