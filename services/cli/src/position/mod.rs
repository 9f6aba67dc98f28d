//! `plygrid position`: one position, searched deeply, with answers that improve.

mod query;
mod recorded;
mod table;

use std::io::{self, Write};

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use plygrid_api::{PositionQuery, Update};
use plygrid_views::update;

use self::query::QueryFlags;
use crate::backend::{Backend, BackendFlags, accepted};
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
    let is_best_move = query.chess_search().is_some() && query.lines <= 1;
    let layout = if is_best_move { Layout::OneSlot } else { Layout::ManySlots };
    let interrupted = signals::shutdown_token()?;
    let connecting = args.backend.connect(layout, query.capability());
    let Some(backend) = interrupted.run_until_cancelled(connecting).await.transpose()? else {
        return Ok(Exit::Interrupted);
    };
    query.engine.clone_from(&backend.engine);
    query.use_cache = !args.backend.cache.is_off();
    let mut view = View { query, json: args.json, live: None, last: None };
    let result = interrupted.run_until_cancelled(view.follow(&backend)).await;
    // However the search ended, what it has found is worth seeing.
    let shown = view.conclude();
    backend.close().await?;
    let exit = result.transpose()?.map_or(Exit::Interrupted, |()| Exit::Done);
    shown?;
    Ok(exit)
}

/// What the user sees of a search.
struct View {
    query: PositionQuery,
    json: bool,
    live: Option<ProgressBar>,
    last: Option<Update>,
}

impl View {
    async fn follow(&mut self, backend: &Backend) -> anyhow::Result<()> {
        let mut updates = accepted(backend.client.analyse_position(&self.query)).await?;
        if !self.json {
            self.begin()?;
        }
        while let Some(update) = updates.next().await? {
            self.show(update)?;
        }
        Ok(())
    }

    fn begin(&mut self) -> io::Result<()> {
        writeln!(io::stdout(), "{}", self.query.position.diagram())?;
        self.live = terminal::is_live().then(|| {
            let style = ProgressStyle::with_template("{msg}").expect("the template is valid");
            let bar = ProgressBar::new_spinner().with_style(style);
            terminal::show(bar.with_finish(ProgressFinish::AndClear))
        });
        self.live.iter().for_each(|live| live.set_message("Waiting for a slot"));
        Ok(())
    }

    fn show(&mut self, update: Update) -> io::Result<()> {
        if let Some(live) = &self.live {
            live.set_message(fit_to_screen(&table::render(&self.query, &update)));
            live.force_draw();
        } else if self.json && !update.is_final {
            writeln!(io::stdout(), "{}", update::json(&self.query, &update, false))?;
        }
        self.last = Some(update);
        Ok(())
    }

    fn conclude(self) -> io::Result<()> {
        drop(self.live);
        match self.last {
            Some(last) if self.json => {
                writeln!(io::stdout(), "{}", update::json(&self.query, &last, true))
            }
            Some(last) => write!(io::stdout(), "{}", table::render(&self.query, &last)),
            None => Ok(()),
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
