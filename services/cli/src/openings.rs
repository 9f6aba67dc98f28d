//! `plygrid openings`: the tree of what was played.

use std::fmt::Write;
use std::path::PathBuf;

use clap::value_parser;
use indicatif::HumanCount;
use plygrid_chess::{Mainline, numbered, read_position, side_to_move};
use plygrid_database::openings::{self, Branch, OpeningTree, Scope};
use plygrid_model::Side;

use crate::exit::{Exit, usage};
use crate::games::InputFlags;
use crate::output::{Destination, extension_of};
use crate::position::table::score;
use crate::report::warn_of_namesakes;
use crate::signals;
use crate::terminal::counted;

const WRONG_MOVES_SHOWN: usize = 10;

#[derive(Debug, clap::Args)]
pub struct Args {
    /// Begin after these moves: "e4 c5 Nf3"
    #[arg(long, default_value = "", hide_default_value = true)]
    moves: String,
    /// Begin at this position, or play --moves from it
    #[arg(long, default_value = "", hide_default_value = true)]
    fen: String,
    /// The plies of the tree below that position
    #[arg(long, value_name = "N", default_value_t = Scope::USUAL_DEPTH)]
    #[arg(value_parser = value_parser!(u64).range(1..=Scope::MAX_DEPTH as u64))]
    depth: u64,
    /// Below the first position, leave out moves with fewer games
    #[arg(long, value_name = "N", default_value_t = Scope::USUAL_MIN_GAMES)]
    #[arg(value_parser = value_parser!(u64).range(1..))]
    min_games: u64,
    /// Print the whole tree as JSON, and no table
    #[arg(long, env = "PLYGRID_JSON")]
    json: bool,
    /// Also write the whole tree to this file
    #[arg(short, long, value_name = "TREE.json|TREE.pgn")]
    output: Option<PathBuf>,
    #[command(flatten)]
    input: InputFlags,
}

pub async fn run(args: Args) -> anyhow::Result<Exit> {
    signals::on_thread(move |is_wanted| {
        let input = args.input.of_analyses()?;
        let filter = &input.selection.filter;
        if !filter.players.is_empty() && filter.colour.is_none() {
            return Err(usage("--player needs --colour white or --colour black"));
        }
        let start =
            read_position(&args.fen, false).map_err(|it| usage(format_args!("--fen: {it}")))?;
        let line = Mainline::new(start)
            .followed_by(&args.moves)
            .map_err(|it| usage(format_args!("--{it}")))?;
        let (depth, min_games) = (args.depth as usize, args.min_games);
        let scope = Scope { line, depth, min_games, player: filter.colour };
        let is_pgn =
            args.output.as_deref().map(|path| extension_of(path, &["json", "pgn"])).transpose()?;
        let file =
            args.output.as_deref().map(|path| Destination::one_file(Some(path), &input.sources));
        let file = file.transpose()?.zip(is_pgn.map(|extension| extension == "pgn"));

        let (tree, from) = openings::tree(&input, &scope, is_wanted)?;
        warn_of_namesakes(&from);
        if tree.games == 0 {
            tracing::warn!("no game reaches this position; the input has {}", from.games);
        }
        if tree.truncated {
            tracing::warn!(
                "the tree is full, so its rarest lines end early; --min-games thins it out"
            );
        }
        let json = || anyhow::Ok(serde_json::to_string(&tree)? + "\n");
        let title = title(&scope, &filter.players);
        if let Some((file, is_pgn)) = file {
            file.write(&if is_pgn { tree.to_pgn(&scope, &title) } else { json()? })?;
        }
        let shown = if args.json { json()? } else { table(&tree, &scope, &title) };
        Destination::one_file(None, &[])?.write(&shown)?;
        Ok(Exit::after(from.rejected))
    })
    .await
}

fn colour(side: Side) -> &'static str {
    if side == Side::White { "White" } else { "Black" }
}

/// `Openings of Tal as Black after 1. e4`
fn title(scope: &Scope, players: &[String]) -> String {
    let mut title = "Openings".to_owned();
    title.extend(
        scope.player.map(|side| format!(" of {} as {}", players.join(" or "), colour(side))),
    );
    let moves = Vec::from_iter(scope.line.plies().iter().map_while(|ply| ply.as_move()));
    title.extend(
        (!moves.is_empty()).then(|| format!(" after {}", numbered(scope.line.start(), &moves))),
    );
    title
}

fn table(tree: &OpeningTree, scope: &Scope, title: &str) -> String {
    let mut text = format!("{title}: {}\n", counted(tree.games, "game"));
    if tree.moves.is_empty() {
        return text;
    }
    let side = scope.player.unwrap_or(side_to_move(scope.line.end().position()));
    let has_evals = tree.moves.iter().any(|branch| branch.analysed > 0);
    let mut row = |[san, games, white, draws, black, share, rating, last, eval]: [&str; 9]| {
        let figures =
            format!("{games:>11} {white:>6} {draws:>6} {black:>6} {share:>6} {rating:>7}");
        let row = format!("{san:<8}{figures}  {last:<10} {:>7}", if has_evals { eval } else { "" });
        _ = writeln!(text, "{}", row.trim_end());
    };
    row(["Move", "Games", "1-0", "Draws", "0-1", "Score", "Rating", "Last", "Eval"]);
    for branch in &tree.moves {
        let percent = |share: f64| format!("{:.0}%", 100.0 * share);
        let share = |games: u64| percent(games as f64 / branch.games as f64);
        row([
            &format!("{}{}", branch.san, if branch.goes_wrong() { "?" } else { "" }),
            &HumanCount(branch.games).to_string(),
            &share(branch.white),
            &share(branch.draws),
            &share(branch.black),
            &branch.share_of(side).map(percent).unwrap_or_default(),
            &branch.rating.map(|rating| rating.to_string()).unwrap_or_default(),
            branch.last_played.as_deref().unwrap_or_default(),
            &branch.eval.map(score).unwrap_or_default(),
        ]);
    }
    let rated = if scope.player.is_some() { "the opponents'" } else { "that side's" };
    text += &format!("Score is {}'s, and Rating {rated} mean.\n", colour(side));
    text + &going_wrong(tree, scope)
}

fn going_wrong(tree: &OpeningTree, scope: &Scope) -> String {
    let line = |(line, branch): (String, &Branch)| {
        let Branch { errors, analysed, better, .. } = branch;
        let better = better.as_ref().map(|it| format!("; better is {it}")).unwrap_or_default();
        let loss = branch.loss.unwrap_or_default();
        format!(
            "  {line}?\n      an error in {errors} of {analysed} games, losing {loss:.0}%{better}\n"
        )
    };
    let lines: String =
        tree.going_wrong(scope).into_iter().take(WRONG_MOVES_SHOWN).map(line).collect();
    if lines.is_empty() { lines } else { format!("\nMoves that keep going wrong:\n{lines}") }
}
