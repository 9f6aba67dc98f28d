//! Makes the fields of a struct the columns of a table, as serde makes them the keys of JSON.
//!
//! A field's type decides its columns. Most types make one, named as the field is. A struct makes
//! one for each of its own fields, with both names: `eval_win` and `eval_lead`.

use std::borrow::Cow;
use std::fmt::Display;

use plygrid_model::{MoveText, Score, Side, Verdict, WhiteScore};

/// A column's type, and its value in one row unless that is null.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Cell<'a> {
    Int(Option<i64>),
    Float(Option<f64>),
    Bool(Option<bool>),
    Text(Option<&'a str>),
}

/// Lists a table's columns, each as its name and a null cell of its type.
pub type Header = fn(&mut dyn FnMut(String, Cell<'_>));

/// Takes each column's name and cell. The name costs nothing unless it is formatted.
pub(crate) type Visitor<'v> = &'v mut dyn FnMut(&dyn Display, Cell<'_>);

/// A type that fills a fixed list of columns.
pub(crate) trait Columns {
    /// Shows `visitor` the cells of a field with this name, which are all null without a `value`.
    fn visit(value: Option<&Self>, name: &dyn Display, visitor: Visitor<'_>);
}

/// The cells of one row, in the order of its table's columns.
pub trait Row {
    fn cells(&self, take: &mut dyn FnMut(Cell<'_>));
}

impl<T: Columns> Row for T {
    fn cells(&self, take: &mut dyn FnMut(Cell<'_>)) {
        T::visit(Some(self), &"", &mut |_, cell| take(cell));
    }
}

/// The [`Header`] of a table whose rows are `T`.
pub(crate) fn header<T: Columns>(take: &mut dyn FnMut(String, Cell<'_>)) {
    T::visit(None, &"", &mut |name, null| {
        let name = name.to_string();
        let words: Vec<_> = name.split('_').filter(|word| !word.is_empty()).collect();
        take(words.join("_"), null);
    });
}

/// Declares structs whose fields are columns, in their order.
///
/// `field as "name": Type` gives the column another name, and `as ""` takes in the columns of a
/// struct under their own names. Where the struct is JSON too, `#[serde(skip)]` keeps a field to
/// the tables.
macro_rules! columns {
    ($(
        $(#[$attribute:meta])*
        $visibility:vis struct $row:ident $(<$lifetime:lifetime>)? {
            $($(#[$each:meta])* $shown:vis $field:ident $(as $name:literal)?: $type:ty,)*
        }
    )*) => {$(
        $(#[$attribute])*
        $visibility struct $row $(<$lifetime>)? {
            $($(#[$each])* $shown $field: $type,)*
        }

        impl $(<$lifetime>)? $crate::columns::Columns for $row $(<$lifetime>)? {
            fn visit(
                row: Option<&Self>,
                prefix: &dyn std::fmt::Display,
                visitor: $crate::columns::Visitor<'_>,
            ) {$(
                let name = [$($name,)? stringify!($field)][0];
                let value = row.map(|row| &row.$field);
                $crate::columns::Columns::visit(value, &format_args!("{prefix}_{name}"), visitor);
            )*}
        }
    )*};
}
pub(crate) use columns;

/// Implements [`Columns`] for types that make one cell.
macro_rules! one_column {
    ($($type:ty => $cell:ident($convert:expr),)*) => {$(
        impl Columns for $type {
            fn visit(value: Option<&Self>, name: &dyn Display, visitor: Visitor<'_>) {
                visitor(name, Cell::$cell(value.and_then($convert)));
            }
        }
    )*};
}

one_column! {
    u32 => Int(|&number| Some(number.into())),
    u64 => Int(|&number| number.try_into().ok()),
    usize => Int(|&number| number.try_into().ok()),
    f64 => Float(|&number| Some(number)),
    bool => Bool(|&truth| Some(truth)),
    str => Text(Some),
    String => Text(|text| Some(text.as_str())),
    MoveText => Text(|text| Some(text.as_str())),
    Side => Text(|side| Some(side.name())),
    Verdict => Text(|verdict| Some(verdict.name())),
}

impl<T: Columns> Columns for Option<T> {
    fn visit(value: Option<&Self>, name: &dyn Display, visitor: Visitor<'_>) {
        T::visit(value.and_then(Option::as_ref), name, visitor);
    }
}

impl<T: Columns + ?Sized> Columns for &T {
    fn visit(value: Option<&Self>, name: &dyn Display, visitor: Visitor<'_>) {
        T::visit(value.copied(), name, visitor);
    }
}

impl<T: Columns + ToOwned + ?Sized> Columns for Cow<'_, T> {
    fn visit(value: Option<&Self>, name: &dyn Display, visitor: Visitor<'_>) {
        T::visit(value.map(AsRef::as_ref), name, visitor);
    }
}

/// A line of play is one text, with spaces between its moves.
impl Columns for [MoveText] {
    fn visit(line: Option<&Self>, name: &dyn Display, visitor: Visitor<'_>) {
        let moves: Vec<_> = line.unwrap_or_default().iter().map(MoveText::as_str).collect();
        visitor(name, Cell::Text(non_empty(&moves.join(" "))));
    }
}

impl Columns for WhiteScore {
    fn visit(score: Option<&Self>, name: &dyn Display, visitor: Visitor<'_>) {
        let (cp, mate) = match score.map(|score| score.seen_by(Side::White)) {
            Some(Score::Cp(cp)) => (Some(cp.into()), None),
            Some(Score::Mate(moves)) => (None, Some(moves.into())),
            Some(Score::Mated(moves)) => (None, Some(-i64::from(moves))),
            None => (None, None),
        };
        visitor(&format_args!("{name}_cp"), Cell::Int(cp));
        visitor(&format_args!("{name}_mate"), Cell::Int(mate));
    }
}

pub(crate) fn non_empty<T: AsRef<str> + ?Sized>(text: &T) -> Option<&str> {
    Some(text.as_ref()).filter(|text| !text.is_empty())
}

#[cfg(test)]
mod tests {
    use super::*;

    columns! {
        struct Outer<'a> {
            note as "comment": &'a str,
            first: Option<Inner>,
            second as "": Inner,
        }

        struct Inner {
            eval: WhiteScore,
            is_sure: bool,
        }
    }

    #[test]
    fn a_struct_fills_the_same_columns_whether_or_not_it_is_there() {
        let mut names = Vec::new();
        header::<Outer>(&mut |name, _| names.push(name));
        assert_eq!(
            names.join(" "),
            "comment first_eval_cp first_eval_mate first_is_sure eval_cp eval_mate is_sure"
        );
        let second = Inner { eval: Score::Mate(2).of(Side::Black), is_sure: true };
        let (text, null) = (Cell::Text(Some("a")), Cell::Int(None));
        let mate = Cell::Int(Some(-2));
        let expected = [text, null, null, Cell::Bool(None), null, mate, Cell::Bool(Some(true))];
        let mut expected = expected.into_iter();
        let row = Outer { note: "a", first: None, second };
        row.cells(&mut |cell| assert_eq!(Some(cell), expected.next()));
        assert_eq!(expected.next(), None);
    }
}
