//! A tree's leading lines, for people.

use std::time::Duration;

use plygrid_tree::Summary;

use crate::position::table::score;
use crate::terminal::counted;

/// `1,204 positions, 240,800,000 nodes, 1m 12s`
fn totals(summary: &Summary) -> String {
    let time = humantime::format_duration(Duration::from_secs(summary.elapsed.as_secs()));
    let positions = counted(summary.positions.into(), "position");
    format!("{positions}, {}, {time}", counted(summary.nodes.0, "node"))
}

/// The totals, and the start of the best line.
pub fn line(summary: &Summary) -> String {
    /// Six moves of each side, with their numbers.
    const WORDS: usize = 18;
    let Some(best) = summary.lines.first() else { return totals(summary) };
    let mut words = Vec::from_iter(best.text.split(' ').take(WORDS));
    words.pop_if(|word| word.ends_with('.'));
    format!("{}: {} {}", totals(summary), score(best.eval), words.join(" "))
}

/// `remark` goes after the totals.
pub fn render(summary: &Summary, remark: &str) -> String {
    let mut text = format!("{}{remark}\n", totals(summary));
    if !summary.lines.is_empty() {
        text += "  #     Eval  Line\n";
    }
    for (line, rank) in summary.lines.iter().zip(1..) {
        text += &format!("{rank:>3} {:>8}  {}\n", score(line.eval), line.text);
    }
    text
}
