//! `plygrid position`: one position, searched deeply, with answers that improve.

pub mod query;
pub mod recorded;
pub mod table;

use std::io::{self, Write};

use plygrid_api::{PositionQuery, Update, v1};
use plygrid_views::update;

use self::query::QueryFlags;
use crate::backend::{Backend, BackendFlags, accepted};
use crate::exit::Exit;
use crate::flags::Layout;
use crate::job::detach::DetachFlags;
use crate::signals;
use crate::terminal::LiveText;

#[derive(Debug, clap::Args)]
pub struct Args {
    #[command(flatten)]
    query: QueryFlags,
    /// Print every update as a line of JSON
    #[arg(long, env = "PLYGRID_JSON")]
    json: bool,
    #[command(flatten)]
    detach: DetachFlags,
    #[command(flatten)]
    backend: BackendFlags,
}

pub async fn run(args: Args) -> anyhow::Result<Exit> {
    let mut query = args.query.to_query()?;
    query.use_cache = !args.backend.cache.is_off();
    if args.detach.is_set() {
        let backend = args.backend.connect_for_job().await?;
        query.engine = backend.engine;
        let deep = Some(v1::job_spec::Deep::Position((&query).into()));
        let spec = v1::JobSpec { deep, ..v1::JobSpec::default() };
        return args.detach.submit(&backend.client, &spec, std::iter::empty()).await;
    }
    let is_best_move = query.chess_search().is_some() && query.lines <= 1;
    let layout = if is_best_move { Layout::OneSlot } else { Layout::ManySlots };
    let interrupted = signals::shutdown_token()?;
    let connecting = args.backend.connect(layout, query.capability());
    let Some(backend) = interrupted.run_until_cancelled(connecting).await.transpose()? else {
        return Ok(Exit::Interrupted);
    };
    query.engine.clone_from(&backend.engine);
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
    live: Option<LiveText>,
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
        self.live = LiveText::new();
        self.live.iter().for_each(|live| live.set("Waiting for a slot"));
        Ok(())
    }

    fn show(&mut self, update: Update) -> io::Result<()> {
        if let Some(live) = &self.live {
            live.set(&table::render(&self.query, &update));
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
