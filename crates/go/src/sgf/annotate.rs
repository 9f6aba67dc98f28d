//! Writes a review into a game's tree, and takes an earlier one out.

use plygrid_model::Basis;

use super::tree::{Node, Property, Tree, escape};
use super::{Game, dialect};
use crate::review::{Eval, MoveReview, Review, Verdict};
use crate::{Colour, Move, Setup};

/// Names the properties that a node was given here, so that the user's own are never taken out.
const MARK: &str = "PLYGRID";
/// The mark of a variation's first node, followed by the variation's length.
const LINE: &str = "line ";
/// Black's win rate in percent, from which several editors draw a graph.
const WIN_RATE: &str = "SBKV";
/// The start of the line that is added to a comment.
pub(super) const REMARK: &str = "plygrid: ";
/// The words by which a remark is read back.
pub(super) const LOSES: &str = " Loses ";
pub(super) const POINTS: &str = " points";
pub(super) const BEST: &str = " Best: ";
const LONGEST_LINE: usize = 10;

impl Game {
    /// Whether the main line has win rates, from here or from an editor.
    pub fn has_evals(&self) -> bool {
        self.tree.find(WIN_RATE).is_some()
    }

    /// For each move, Black's win rate and lead as far as the file gives them.
    pub fn evals(&self) -> Vec<(Option<f64>, Option<f64>)> {
        self.move_nodes().into_iter().map(|(_, id)| self.tree.nodes[id].eval()).collect()
    }

    /// The same for the position before the first move.
    pub fn start_eval(&self) -> (Option<f64>, Option<f64>) {
        let first = self.tree.move_nodes().nth(self.handicap_moves).map(|(_, id)| id);
        let before = self.tree.main_line().take_while(|&id| Some(id) != first);
        let evals = before.map(|id| self.tree.nodes[id].eval());
        evals.filter(|(win, _)| win.is_some()).last().unwrap_or_default()
    }

    /// `credit` says who analysed it. With `evals_only`, there are no comments, marks or lines.
    pub fn annotate(&mut self, review: &Review, credit: &str, evals_only: bool) {
        let mut remark = format!("Analysed with {credit}.{}", self.caveats());
        let nodes = self.move_nodes().into_iter().skip(review.skipped);
        let (tree, size) = (&mut self.tree, self.position.setup().size);
        tree.remove_annotations();
        if let Some((eval, pv)) = &review.position {
            remark += &format!(" {}{BEST}{}", describe(*eval), names(pv));
            tree.nodes[0].set_eval(*eval);
        }
        tree.nodes[0].remark(&remark);
        for ((parent, id), reviewed) in nodes.zip(&review.moves) {
            let node = &mut tree.nodes[id];
            node.set_eval(reviewed.eval);
            if evals_only {
                continue;
            }
            node.remark(&remark_on(reviewed, review.basis));
            let Some(verdict) = reviewed.verdict else { continue };
            // SGF allows a node one judgement of its move.
            if ["BM", "DO", "IT", "TE"].iter().all(|name| node.get(name).is_none()) {
                match verdict {
                    Verdict::Inaccuracy => node.add("DO", ""),
                    Verdict::Mistake => node.add("BM", "1"),
                    Verdict::Blunder => node.add("BM", "2"),
                }
            }
            // Stones set up in the move's own node would be missing from a variation beside it.
            let has_setup = node.properties.iter().any(Property::is_setup);
            if let Some(parent) = parent.filter(|_| !has_setup) {
                tree.add_line(parent, reviewed.colour, &reviewed.pv, size);
            }
        }
    }

    /// What a reader of the written file could not know about its review.
    fn caveats(&self) -> String {
        let Setup { komi, rules, handicap, .. } = self.position.setup();
        let mut text = String::new();
        if self.has_other_terms {
            text += &format!(" {rules} rules, komi {komi}, handicap {handicap}.");
        }
        if self.fault.is_some() {
            let count = self.position.moves().len();
            text += &format!(" The record cannot be followed beyond move {count}.");
        }
        text
    }

    /// The nodes of the position's moves, each after its parent.
    pub(super) fn move_nodes(&self) -> Vec<(Option<usize>, usize)> {
        let nodes = self.tree.move_nodes().skip(self.handicap_moves);
        nodes.take(self.position.moves().len()).collect()
    }
}

fn describe(Eval { win, lead }: Eval) -> String {
    let leader = if lead < 0.0 { "W" } else { "B" };
    format!("Black wins {:.1}%, {leader}+{:.1}.", 100.0 * win, lead.abs())
}

fn names(line: &[Move]) -> String {
    line.iter().take(LONGEST_LINE).map(Move::to_string).collect::<Vec<_>>().join(" ")
}

fn cost(basis: Basis, points: f64, percent: f64) -> String {
    match basis {
        Basis::Playouts => format!("{percent:.1}%"),
        Basis::Network if percent == 0.0 => format!("{points:.1}{POINTS}"),
        Basis::Network => format!("{points:.1}{POINTS} and {percent:.1}%"),
    }
}

fn remark_on(reviewed: &MoveReview, basis: Basis) -> String {
    let MoveReview { eval, pv, loss, lead_loss, verdict, .. } = reviewed;
    let mut remark = describe(*eval);
    if let Some(verdict) = verdict {
        remark += &format!("{LOSES}{}: {}.", cost(basis, *lead_loss, *loss), verdict.name());
    }
    remark.extend(reviewed.reason().map(|reason| format!(" {reason}")));
    format!("{remark}{BEST}{}", names(pv))
}

impl Tree {
    /// The main line's nodes that have a move, each after its parent.
    fn move_nodes(&self) -> impl Iterator<Item = (Option<usize>, usize)> {
        let parents = [None].into_iter().chain(self.main_line().map(Some));
        parents.zip(self.main_line()).filter(|&(_, id)| self.nodes[id].has_move())
    }

    fn add_line(&mut self, mut parent: usize, mut colour: Colour, line: &[Move], size: u32) {
        let line = &line[..line.len().min(LONGEST_LINE)];
        for (index, &m) in line.iter().enumerate() {
            parent = self.add(Some(parent));
            let properties = &mut self.nodes[parent].properties;
            properties.push(Property::new(colour.letter(), &dialect::move_text(m, size)));
            if index == 0 {
                properties.push(Property::new(MARK, &format!("{LINE}{}", line.len())));
            }
            colour = !colour;
        }
    }

    fn remove_annotations(&mut self) {
        for id in self.main_line().collect::<Vec<_>>() {
            let children = self.nodes[id].children.iter().copied().enumerate();
            let kept = children.filter(|&(index, child)| index == 0 || !self.is_our_line(child));
            self.nodes[id].children = kept.map(|(_, child)| child).collect();
            self.nodes[id].remove_annotations();
        }
    }

    /// A line that the user has since added to is the user's.
    pub(super) fn is_our_line(&self, first: usize) -> bool {
        let length = || self.nodes[first].get(MARK)?.text().strip_prefix(LINE)?.parse().ok();
        let line = || self.line_from(first);
        let is_bare = |id: usize| {
            let Node { properties, children } = &self.nodes[id];
            children.len() <= 1 && properties.len() == 1 + usize::from(id == first)
        };
        length().is_some_and(|length: usize| line().count() == length && line().all(is_bare))
    }
}

impl Node {
    pub(super) fn get(&self, name: &str) -> Option<&Property> {
        self.properties.iter().find(|property| property.name == name)
    }

    fn has_move(&self) -> bool {
        self.properties.iter().any(Property::is_move)
    }

    fn eval(&self) -> (Option<f64>, Option<f64>) {
        let number = |name| self.get(name)?.text().parse().ok().filter(|n: &f64| n.is_finite());
        (number(WIN_RATE).map(|percent| (100.0 * percent).round() / 1e4), number("V"))
    }

    fn add(&mut self, name: &str, text: &str) {
        let mark = self.properties.pop_if(|last| last.name == MARK);
        let names = mark.map_or(name.to_owned(), |mark| format!("{} {name}", mark.text()));
        self.properties.extend([Property::new(name, text), Property::new(MARK, &names)]);
    }

    fn set_eval(&mut self, Eval { win, lead }: Eval) {
        self.add(WIN_RATE, &format!("{:.2}", 100.0 * win));
        if self.get("V").is_none() {
            self.add("V", &format!("{lead:.1}"));
        }
    }

    fn remark(&mut self, text: &str) {
        let line = format!("{REMARK}{}", text.replace(['\r', '\n'], " "));
        match self.properties.iter_mut().find(|property| property.name == "C") {
            Some(comment) => comment.values[0] += &format!("\n\n{}", escape(&line)),
            None => self.properties.push(Property::new("C", &line)),
        }
        // Every later addition finds the mark last.
        self.properties.sort_by_key(|property| property.name == MARK);
    }

    pub(super) fn remove_annotations(&mut self) {
        let mark = self.get(MARK).map(Property::text).unwrap_or_default();
        let is_ours = |name: &str| {
            [MARK, WIN_RATE].contains(&name)
                || (["V", "BM", "DO"].contains(&name) && mark.split(' ').any(|ours| ours == name))
        };
        self.properties.retain_mut(|Property { name, values, .. }| {
            !is_ours(name) && (name != "C" || remove_remarks(&mut values[0]))
        });
    }
}

/// Whether a comment is left. Editors may have changed the line ends.
fn remove_remarks(comment: &mut String) -> bool {
    let (mut kept, mut has_own) = (Vec::new(), false);
    for line in comment.split('\n') {
        if line.starts_with(REMARK) {
            kept.pop_if(|before: &mut &str| before.trim_end_matches('\r').is_empty());
        } else {
            kept.push(line);
            has_own = true;
        }
    }
    let kept = kept.join("\n");
    // A soft line break before the remark must not come to escape the closing bracket.
    let backslashes = kept.bytes().rev().take_while(|&byte| byte == b'\\').count();
    *comment = if backslashes % 2 == 1 { kept + "\n" } else { kept };
    has_own
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_network_s_verdict_names_the_points_and_any_loss_of_win_rate() {
        assert_eq!(cost(Basis::Network, 4.5, 30.0), "4.5 points and 30.0%");
        assert_eq!(cost(Basis::Network, 13.0, 0.0), "13.0 points");
    }
}
