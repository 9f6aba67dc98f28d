//! Conversions for what is known of a tree, and for its searches.

use std::time::Duration;

use plygrid_chess::{Mainline, move_text, parse_move};
use plygrid_model::{ChessPosition, Evaluation, Line, Nodes, Side, WhiteScore};
use plygrid_tree::{LeadingLine, Search, Summary, TreeMove, TreePosition};

use super::{InvalidField, move_texts, score, strings, try_each};
use crate::v1;

fn white(field: &str, eval: Option<v1::Eval>) -> Result<WhiteScore, InvalidField> {
    Ok(score(field, eval)?.of(Side::White))
}

impl From<Summary> for v1::TreeStatus {
    fn from(Summary { positions, width, lines, .. }: Summary) -> Self {
        let line = |LeadingLine { eval, pv, text }| v1::TreeLine {
            eval: Some(eval.into()),
            pv: strings(&pv),
            text,
        };
        Self { positions, width, lines: lines.into_iter().map(line).collect() }
    }
}

/// A tree's nodes and time are among the job's own fields.
pub(super) fn summary(status: v1::TreeStatus, nodes: Nodes, elapsed: Duration) -> Option<Summary> {
    let v1::TreeStatus { positions, width, lines } = status;
    Some(Summary { positions, nodes, elapsed, width, lines: try_each(lines).ok()? })
}

impl TryFrom<v1::TreeLine> for LeadingLine {
    type Error = InvalidField;

    fn try_from(v1::TreeLine { eval, pv, text }: v1::TreeLine) -> Result<Self, InvalidField> {
        Ok(Self { eval: white("lines.eval", eval)?, pv: move_texts("lines.pv", pv)?, text })
    }
}

impl From<TreePosition> for v1::TreePosition {
    fn from(TreePosition { fen, eval, own, depth, moves, .. }: TreePosition) -> Self {
        let encode = |TreeMove { r#move, san, eval, to, more, ending }| v1::TreeMove {
            r#move: r#move.to_string(),
            san,
            eval: Some(eval.into()),
            to,
            more,
            ending: ending.unwrap_or_default().to_owned(),
        };
        let moves = moves.into_iter().map(encode).collect();
        Self { fen, eval: Some(eval.into()), own: Some(own.into()), depth, moves }
    }
}

impl From<&Search> for v1::MoveSearch {
    fn from(Search { number, root, only }: &Search) -> Self {
        let ChessPosition { fen, moves } = root.into();
        let chess = Some(v1::Chess { fen, moves: strings(&moves), chess960: true });
        Self { number: *number, chess, only: strings(only) }
    }
}

impl TryFrom<v1::MoveSearch> for Search {
    type Error = InvalidField;

    fn try_from(search: v1::MoveSearch) -> Result<Self, InvalidField> {
        let root = Mainline::try_from(&search.chess.unwrap_or_default())?.end();
        if root.settled().is_some() {
            return Err(InvalidField::new("chess", "the game is over"));
        }
        let only = search.only.iter().map(|text| parse_move(root.position(), text).map(move_text));
        let only = only.collect::<Result<_, _>>().map_err(|it| InvalidField::new("only", it))?;
        Ok(Self { number: search.number, root, only })
    }
}

impl From<(u64, Evaluation)> for v1::BestMove {
    fn from((number, found): (u64, Evaluation)) -> Self {
        let best = found.best();
        let (r#move, score) = (best.root_move().to_string(), Some(best.score.into()));
        Self { number, r#move, score, depth: found.depth, nodes: found.nodes.0 }
    }
}

impl TryFrom<v1::BestMove> for (u64, Evaluation) {
    type Error = InvalidField;

    fn try_from(found: v1::BestMove) -> Result<Self, InvalidField> {
        let line = Line::new(score("score", found.score)?, move_texts("move", [found.r#move])?);
        Ok((
            found.number,
            Evaluation { depth: found.depth, nodes: Nodes(found.nodes), lines: vec![line] },
        ))
    }
}
