//! Renders one stored part in memory.

use std::io::{self, Write};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use plygrid_records::part::PartReader;
use plygrid_records::{Format, Provenance, Table};

use crate::{Renderer, Sink, Totals};

/// The bytes of each of a format's files.
type Rendered = Vec<(Table, Vec<u8>)>;

/// The files that `part` makes in `format`, and the count of its games.
pub fn render(
    part: &[u8],
    format: Format,
    provenance: Provenance,
) -> io::Result<(Rendered, Totals)> {
    let mut files = Vec::new();
    let mut totals = Totals::default();
    let open = |table| {
        let buffer = SharedBuffer::default();
        files.push((table, buffer.clone()));
        Ok(Box::new(buffer) as Box<dyn Write + Send>)
    };
    let mut renderer = Renderer::new(format.into(), provenance, open).map_err(io::Error::other)?;
    for stored in PartReader::new(part) {
        let (record, outcome) = stored?.restore()?;
        totals.count(&record, &outcome);
        renderer.put(&record, outcome).map_err(io::Error::other)?;
    }
    renderer.finish().map_err(io::Error::other)?;
    let files = files.into_iter().map(|(table, buffer)| (table, buffer.take()));
    Ok((files.collect(), totals))
}

/// Bytes that outlive the renderer that owns their writer.
#[derive(Clone, Debug, Default)]
pub struct SharedBuffer(Arc<Mutex<Vec<u8>>>);

impl SharedBuffer {
    /// All that has been written since the last call.
    pub fn take(&self) -> Vec<u8> {
        std::mem::take(&mut self.lock())
    }

    /// How much [`Self::take`] would give.
    pub fn size(&self) -> usize {
        self.lock().len()
    }

    fn lock(&self) -> MutexGuard<'_, Vec<u8>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Write for SharedBuffer {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.lock().write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
