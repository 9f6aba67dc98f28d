//! `plygrid report`: a player's figures, from games that have been analysed.

use std::io::{self, IsTerminal};
use std::path::PathBuf;

use indicatif::HumanCount;
use plygrid_database::Counted;
use plygrid_database::report::{self, Page, Report};

use crate::exit::{Exit, usage};
use crate::games::InputFlags;
use crate::output::{Destination, extension_of};
use crate::signals;
use crate::terminal::{self, counted};

#[derive(Debug, clap::Args)]
#[command(mut_arg("files", |arg| arg.help(
    "What `analyse` has written, in any format, or PGN with evaluations; - for standard input"
)))]
#[command(mut_arg("player", |arg| arg.required(true).help(
    "The player: all these words are in the name. Repeat it for other spellings"
)))]
pub struct Args {
    /// Write to this file [default: HTML to standard output, unless that is a terminal]
    #[arg(short, long, value_name = "REPORT.html|REPORT.json")]
    output: Option<PathBuf>,
    /// Write JSON to standard output
    #[arg(long, env = "PLYGRID_JSON")]
    json: bool,
    #[command(flatten)]
    input: InputFlags,
}

pub async fn run(args: Args) -> anyhow::Result<Exit> {
    signals::on_thread(move |is_wanted| {
        let input = args.input.of_analyses()?;
        if input.selection.filter.players.iter().any(|name| name.trim().is_empty()) {
            return Err(usage("--player needs a name"));
        }
        let path = args.output.as_deref().filter(|path| path.as_os_str() != "-");
        let extension =
            path.map(|path| extension_of(path, &["html", "htm", "json"])).transpose()?;
        let is_json = extension.map_or(args.json, |extension| extension == "json");
        let is_shown_only = args.output.is_none() && !is_json && io::stdout().is_terminal();
        let destination = Destination::one_file(path, &input.sources)?;

        let mut page = (!is_json && !is_shown_only).then(Page::default);
        let (report, from) = report::report(&input, page.as_mut(), is_wanted)?;
        warn_of_namesakes(&from);
        match page {
            Some(page) => destination.write_with(|out| page.write(&report, out))?,
            None if is_json => destination.write(&(serde_json::to_string(&report)? + "\n"))?,
            None => {}
        }
        terminal::say(summary(&report));
        if is_shown_only {
            terminal::say("For the whole report, give -o report.html");
        }
        Ok(Exit::after(from.rejected))
    })
    .await
}

/// A name may be one player's in two spellings, or two players'.
pub fn warn_of_namesakes(from: &Counted) {
    if from.names.len() > 1 {
        let names = from.names.iter().take(10);
        let names =
            Vec::from_iter(names.map(|(name, &games)| format!("{name:?} ({})", HumanCount(games))));
        tracing::warn!("these names are taken for one player: {}", names.join(", "));
    }
}

fn summary(report: &Report) -> String {
    let all = &report.overall;
    let mut lines = vec![format!(
        "{}: a score of {} in {}, with an accuracy of {:.1}% in the {} analysed",
        report.player,
        all.score,
        counted(all.games, "game"),
        all.accuracy.unwrap_or_default(),
        HumanCount(all.analysed),
    )];
    lines.extend(report.findings.iter().map(|it| format!("- {}. {}", it.title, it.text)));
    Vec::from_iter(lines.iter().map(|line| line.replace(char::is_control, " "))).join("\n")
}
