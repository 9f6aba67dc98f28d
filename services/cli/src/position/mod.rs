//! `plygrid position`: one position, searched deeply, with answers that improve.

mod json;
mod query;
mod table;

use std::io::{self, Write};

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use plygrid_api::{Client, PositionQuery, Update};

use self::query::QueryFlags;
use self::table::Table;
use crate::backend::{BackendFlags, accepted};
use crate::exit::Exit;
use crate::flags::Layout;
use crate::{signals, terminal};

#[derive(Debug, clap::Args)]
pub struct Args {
    #[command(flatten)]
    query: QueryFlags,
    /// Print every update as a line of JSON
    #[arg(long, env = "PLYGRID_JSON")]
    json: bool,
    #[command(flatten)]
    backend: BackendFlags,
}

pub async fn run(args: Args) -> anyhow::Result<Exit> {
    let mut query = args.query.to_query()?;
    let interrupted = signals::shutdown_token()?;
    let layout = if query.lines == 1 { Layout::OneSlot } else { Layout::ManySlots };
    let Some(backend) = interrupted.run_until_cancelled(args.backend.connect(layout)).await else {
        return Ok(Exit::Interrupted);
    };
    let backend = backend?;
    query.engine.clone_from(&backend.engine);
    query.use_cache = !args.backend.cache.is_off();

    let mut view = View::new(&query, args.json);
    let result = interrupted.run_until_cancelled(follow(&backend.client, &query, &mut view)).await;
    // However the search ended, what it has found is worth seeing.
    let shown = view.conclude();
    backend.close().await?;
    let exit = result.transpose()?.map_or(Exit::Interrupted, |()| Exit::Done);
    shown?;
    Ok(exit)
}

async fn follow(client: &Client, query: &PositionQuery, view: &mut View) -> anyhow::Result<()> {
    let mut updates = accepted(client.analyse_position(query)).await?;
    view.begin()?;
    while let Some(update) = updates.next().await? {
        view.show(update)?;
    }
    Ok(())
}

/// What the user sees of a search.
struct View {
    /// `None` for JSON.
    table: Option<Table>,
    live: Option<ProgressBar>,
    last: Option<Update>,
}

impl View {
    fn new(query: &PositionQuery, json: bool) -> Self {
        Self { table: (!json).then(|| Table::new(query)), live: None, last: None }
    }

    fn begin(&mut self) -> io::Result<()> {
        let Some(table) = &self.table else { return Ok(()) };
        writeln!(io::stdout(), "{}", table.board())?;
        self.live = terminal::is_live().then(|| {
            let style = ProgressStyle::with_template("{msg}").expect("the template is valid");
            let bar = ProgressBar::new_spinner().with_style(style);
            terminal::show(bar.with_finish(ProgressFinish::AndClear))
        });
        self.live.iter().for_each(|live| live.set_message("Waiting for a slot"));
        Ok(())
    }

    fn show(&mut self, update: Update) -> io::Result<()> {
        match (&self.table, &self.live) {
            (None, _) if !update.is_final => json::write(&update, false, io::stdout())?,
            (Some(table), Some(live)) => {
                live.set_message(fit_to_screen(&table.render(&update)));
                live.force_draw();
            }
            _ => {}
        }
        self.last = Some(update);
        Ok(())
    }

    fn conclude(self) -> io::Result<()> {
        drop(self.live);
        let Some(last) = self.last else { return Ok(()) };
        match self.table {
            Some(table) => write!(io::stdout(), "{}", table.render(&last)),
            None => json::write(&last, true, io::stdout()),
        }
    }
}

/// A live display can be redrawn only if it neither wraps nor scrolls.
fn fit_to_screen(text: &str) -> String {
    let (rows, columns) = console::Term::stderr().size();
    let lines = text.lines().take(usize::from(rows).saturating_sub(3));
    let lines: Vec<_> =
        lines.map(|line| console::truncate_str(line, columns.into(), "…")).collect();
    // The terminal's echo of Ctrl-C pushes the display down, and its first line is never erased.
    format!(" \n{}", lines.join("\n"))
}
