//! Writes a table as Parquet, a bounded group of rows at a time.

use std::io::{self, Write};
use std::sync::Arc;

use parquet::basic::Compression;
use parquet::data_type::{BoolType, ByteArray, ByteArrayType, DoubleType, Int64Type};
use parquet::errors::ParquetError;
use parquet::file::properties::WriterProperties;
use parquet::file::writer::SerializedFileWriter;
use parquet::schema::parser::parse_message_type;

use super::{Cells, Columns, Row};

/// About how much memory a group of rows may take.
const GROUP_BYTES: usize = 16 << 20;

/// One column of a group. Only the list of its own type is used.
#[derive(Default)]
struct Buffer {
    /// For each row, 1 if it has a value and 0 for null.
    present: Vec<i16>,
    ints: Vec<i64>,
    floats: Vec<f64>,
    bools: Vec<bool>,
    texts: Vec<ByteArray>,
}

pub(super) struct ParquetWriter<R: Row> {
    columns: Columns<R>,
    buffers: Vec<Buffer>,
    bytes: usize,
    output: SerializedFileWriter<Box<dyn Write + Send>>,
}

impl<R: Row> ParquetWriter<R> {
    pub fn new(columns: Columns<R>, output: Box<dyn Write + Send>) -> io::Result<Self> {
        let fields = columns.iter().map(|(name, cells)| match cells {
            Cells::Int(_) => format!("optional int64 {name};"),
            Cells::Float(_) => format!("optional double {name};"),
            Cells::Bool(_) => format!("optional boolean {name};"),
            Cells::Text(_) => format!("optional binary {name} (STRING);"),
        });
        let schema =
            parse_message_type(&format!("message row {{ {} }}", fields.collect::<String>()))?;
        let properties = WriterProperties::builder().set_compression(Compression::SNAPPY).build();
        let output = SerializedFileWriter::new(output, Arc::new(schema), Arc::new(properties))?;
        let buffers = columns.iter().map(|_| Buffer::default()).collect();
        Ok(Self { columns, buffers, bytes: 0, output })
    }

    pub fn write(&mut self, row: &R::Of<'_>) -> io::Result<()> {
        for ((_, cells), buffer) in self.columns.iter().zip(&mut self.buffers) {
            let pushed = match cells {
                Cells::Int(cell) => cell(row).map(|value| buffer.ints.push(value)),
                Cells::Float(cell) => cell(row).map(|value| buffer.floats.push(value)),
                Cells::Bool(cell) => cell(row).map(|value| buffer.bools.push(value)),
                Cells::Text(cell) => cell(row).map(|text| {
                    // A tag repeats for every move of its game, and can share one allocation.
                    let same =
                        buffer.texts.last().filter(|last| last.data() == text.as_bytes()).cloned();
                    self.bytes +=
                        size_of::<ByteArray>() + if same.is_some() { 0 } else { text.len() };
                    buffer.texts.push(same.unwrap_or_else(|| text.as_bytes().into()));
                }),
            };
            buffer.present.push(pushed.is_some().into());
            self.bytes += size_of::<i64>();
        }
        if self.bytes >= GROUP_BYTES {
            self.write_group()?;
        }
        Ok(())
    }

    fn write_group(&mut self) -> Result<(), ParquetError> {
        let mut group = self.output.next_row_group()?;
        for ((_, cells), buffer) in self.columns.iter().zip(&mut self.buffers) {
            let Buffer { present, ints, floats, bools, texts } = std::mem::take(buffer);
            let mut column = group.next_column()?.expect("the schema was made from these columns");
            let present = Some(present.as_slice());
            match cells {
                Cells::Int(_) => column.typed::<Int64Type>().write_batch(&ints, present, None),
                Cells::Float(_) => column.typed::<DoubleType>().write_batch(&floats, present, None),
                Cells::Bool(_) => column.typed::<BoolType>().write_batch(&bools, present, None),
                Cells::Text(_) => {
                    column.typed::<ByteArrayType>().write_batch(&texts, present, None)
                }
            }?;
            column.close()?;
        }
        self.bytes = 0;
        group.close().map(drop)
    }

    pub fn finish(mut self) -> io::Result<()> {
        if self.bytes > 0 {
            self.write_group()?;
        }
        self.output.into_inner()?.flush()
    }
}
