//! Writes a table as Parquet, a bounded group of rows at a time.

use std::io::{self, Write};
use std::sync::Arc;

use parquet::basic::Compression;
use parquet::column::writer::ColumnWriter;
use parquet::data_type::ByteArray;
use parquet::errors::ParquetError;
use parquet::file::properties::WriterProperties;
use parquet::file::writer::SerializedFileWriter;
use parquet::schema::parser::parse_message_type;
use plygrid_records::columns::{Cell, Header, Row};

use super::TableWriter;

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

pub(super) struct ParquetWriter {
    buffers: Vec<Buffer>,
    bytes: usize,
    output: SerializedFileWriter<Box<dyn Write + Send>>,
}

impl ParquetWriter {
    pub fn new(header: Header, output: Box<dyn Write + Send>) -> io::Result<Self> {
        let mut fields = Vec::new();
        header(&mut |name, null| {
            fields.push(match null {
                Cell::Int(_) => format!("optional int64 {name};"),
                Cell::Float(_) => format!("optional double {name};"),
                Cell::Bool(_) => format!("optional boolean {name};"),
                Cell::Text(_) => format!("optional binary {name} (STRING);"),
            })
        });
        let schema = parse_message_type(&format!("message row {{ {} }}", fields.concat()))?;
        let properties = WriterProperties::builder().set_compression(Compression::SNAPPY).build();
        let output = SerializedFileWriter::new(output, Arc::new(schema), Arc::new(properties))?;
        let buffers = fields.iter().map(|_| Buffer::default()).collect();
        Ok(Self { buffers, bytes: 0, output })
    }

    fn write_group(&mut self) -> Result<(), ParquetError> {
        let mut group = self.output.next_row_group()?;
        for buffer in &mut self.buffers {
            let Buffer { present, ints, floats, bools, texts } = std::mem::take(buffer);
            let mut column = group.next_column()?.expect("there is a buffer for each column");
            let present = Some(present.as_slice());
            match column.untyped() {
                ColumnWriter::Int64ColumnWriter(typed) => typed.write_batch(&ints, present, None),
                ColumnWriter::DoubleColumnWriter(typed) => {
                    typed.write_batch(&floats, present, None)
                }
                ColumnWriter::BoolColumnWriter(typed) => typed.write_batch(&bools, present, None),
                ColumnWriter::ByteArrayColumnWriter(typed) => {
                    typed.write_batch(&texts, present, None)
                }
                _ => unreachable!("the schema has no other type"),
            }?;
            column.close()?;
        }
        self.bytes = 0;
        group.close().map(drop)
    }
}

impl TableWriter for ParquetWriter {
    fn write(&mut self, row: &dyn Row) -> io::Result<()> {
        let mut buffers = self.buffers.iter_mut();
        row.cells(&mut |cell| {
            let buffer = buffers.next().expect("there is a buffer for each column");
            let pushed = match cell {
                Cell::Int(value) => value.map(|value| buffer.ints.push(value)),
                Cell::Float(value) => value.map(|value| buffer.floats.push(value)),
                Cell::Bool(value) => value.map(|value| buffer.bools.push(value)),
                Cell::Text(text) => text.map(|text| {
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
        });
        if self.bytes >= GROUP_BYTES {
            self.write_group()?;
        }
        Ok(())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }

    fn finish(mut self: Box<Self>) -> io::Result<()> {
        if self.bytes > 0 {
            self.write_group()?;
        }
        self.output.into_inner()?.flush()
    }
}
