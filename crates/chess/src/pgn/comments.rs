//! A main line's comments, as a person would read them.

use super::earlier;
use super::game::{Game, tidy};

impl Game {
    /// The comment before the first move, and then that on each ply, without commands such as
    /// `[%clk]` and without our own verdicts.
    pub fn comments(&self) -> Vec<Option<String>> {
        let intro = prose(self.main.intro.iter().map(String::as_str));
        let on_moves = self.main.nodes.iter().map(|node| {
            let mut node = node.clone();
            earlier::remove_our_remark(self, &mut node);
            prose(node.comments())
        });
        std::iter::once(intro).chain(on_moves).collect()
    }

    /// Takes out what a new analysis would replace, which includes Lichess's verdicts.
    pub fn without_analysis(mut self) -> Self {
        earlier::remove(&mut self);
        self
    }
}

fn prose<'a>(comments: impl Iterator<Item = &'a str>) -> Option<String> {
    let mut words = String::new();
    for mut rest in comments {
        while let Some((before, command)) = rest.split_once("[%")
            && let Some((_, after)) = command.split_once(']')
        {
            words.extend([before, " "]);
            rest = after;
        }
        words.extend([rest, " "]);
    }
    Some(tidy(&words)).filter(|words| !words.is_empty())
}
