//! The two kinds of query, a chess engine's search and all others, behind one interface.

use std::io::{self, Write};

use plygrid_api::convert::InvalidField;
use plygrid_api::{
    Client, ClientError, PositionQuery, ProbeQuery, ProbeUpdate, Update, Updates, v1,
};
use plygrid_model::Skill;
use plygrid_views::{probe, search};

use super::probe_table;
use super::table::Table;
use crate::flags::Layout;

/// What the user asks, which also says how its updates are shown.
pub trait Query: Sized {
    type Update: TryFrom<v1::AnalysePositionResponse, Error = InvalidField>;

    fn layout(&self) -> Layout;
    fn skill(&self) -> Skill;
    async fn ask(
        &self,
        client: &Client,
        engine: &str,
        use_cache: bool,
    ) -> Result<Updates<Self::Update>, ClientError>;
    fn is_final(update: &Self::Update) -> bool;
    fn board(&self) -> String;
    fn table(&self, update: &Self::Update) -> String;
    /// `last` makes the update final even if the search was cut short.
    fn write_json(&self, update: &Self::Update, last: bool) -> io::Result<()>;
}

impl Query for PositionQuery {
    type Update = Update;

    fn layout(&self) -> Layout {
        if self.lines == 1 { Layout::OneSlot } else { Layout::ManySlots }
    }

    fn skill(&self) -> Skill {
        Skill::ChessSearch
    }

    async fn ask(
        &self,
        client: &Client,
        engine: &str,
        use_cache: bool,
    ) -> Result<Updates, ClientError> {
        let mut query = self.clone();
        (query.engine, query.use_cache) = (engine.to_owned(), use_cache);
        client.analyse_position(&query).await
    }

    fn is_final(update: &Update) -> bool {
        update.is_final
    }

    fn board(&self) -> String {
        Table::new(self).board()
    }

    fn table(&self, update: &Update) -> String {
        Table::new(self).render(update)
    }

    fn write_json(&self, update: &Update, last: bool) -> io::Result<()> {
        writeln!(io::stdout(), "{}", serde_json::to_string(&search::json(self, update, last))?)
    }
}

impl Query for ProbeQuery {
    type Update = ProbeUpdate;

    fn layout(&self) -> Layout {
        Layout::ManySlots
    }

    fn skill(&self) -> Skill {
        Self::skill(self)
    }

    async fn ask(
        &self,
        client: &Client,
        engine: &str,
        use_cache: bool,
    ) -> Result<Updates<ProbeUpdate>, ClientError> {
        let mut query = self.clone();
        (query.engine, query.use_cache) = (engine.to_owned(), use_cache);
        client.probe_position(&query).await
    }

    fn is_final(update: &ProbeUpdate) -> bool {
        update.is_final
    }

    fn board(&self) -> String {
        probe_table::board(&self.position)
    }

    fn table(&self, update: &ProbeUpdate) -> String {
        probe_table::render(self, update)
    }

    fn write_json(&self, update: &ProbeUpdate, last: bool) -> io::Result<()> {
        writeln!(io::stdout(), "{}", probe::json(self, update, last))
    }
}
