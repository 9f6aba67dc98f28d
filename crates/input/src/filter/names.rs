//! Compares players' names as people do: by whole words in any order, case and accents aside.

use unicode_normalization::UnicodeNormalization;

/// The words of a name, without case and accents.
#[derive(Debug)]
pub(crate) struct Words(Vec<String>);

impl Words {
    pub fn of(name: &str) -> Self {
        let mut plain = String::with_capacity(name.len());
        for c in name.nfkd().flat_map(char::to_lowercase) {
            // Unicode does not take these letters apart.
            match c {
                '\u{300}'..='\u{36f}' => {}
                'ł' => plain.push('l'),
                'ø' => plain.push('o'),
                'đ' | 'ð' => plain.push('d'),
                'ħ' => plain.push('h'),
                'ı' => plain.push('i'),
                'ς' => plain.push('σ'),
                'ß' => plain.push_str("ss"),
                'æ' => plain.push_str("ae"),
                'œ' => plain.push_str("oe"),
                'þ' => plain.push_str("th"),
                _ => plain.push(c),
            }
        }
        // The marks that voice a kana are part of its word.
        let parts = |c: char| !c.is_alphanumeric() && !matches!(c, '\u{3099}' | '\u{309a}');
        Self(plain.split(parts).filter(|word| !word.is_empty()).map(str::to_owned).collect())
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Whether `name` may have any of these words. It rules most names out at a glance.
    pub fn may_touch(&self, name: &str) -> bool {
        let is_in = |word: &String| {
            let (word, mut parts) = (word.as_bytes(), name.as_bytes().windows(word.len()));
            parts.any(|part| part[0] | 0x20 == word[0] && part.eq_ignore_ascii_case(word))
        };
        !name.is_ascii() || self.0.iter().any(is_in)
    }

    /// From 0 to 1, how near `name` comes to having these words.
    pub fn similarity(&self, name: &Self) -> f64 {
        let nearest = |word: &String| {
            name.0.iter().map(|other| strsim::jaro_winkler(word, other)).fold(0.0, f64::max)
        };
        let by_words = self.0.iter().map(nearest).sum::<f64>() / self.0.len().max(1) as f64;
        // Names on servers are typed with and without their gaps.
        by_words.max(strsim::normalized_levenshtein(&self.0.concat(), &name.0.concat()))
    }

    /// So many letters of its first few words that are no initials, and all their digits.
    pub fn stems(&self, letters: usize) -> Vec<String> {
        let stem = |word: &String| {
            word.chars().take(letters).chain(word.chars().filter(char::is_ascii_digit)).collect()
        };
        self.0.iter().filter(|word| word.len() > 1).take(4).map(stem).collect()
    }

    /// Whether `name` has all of these words.
    pub fn are_in(&self, name: &Self) -> bool {
        self.missing_from(name).0.is_empty()
    }

    /// Whether `name` has some of these words, and the initials of the others.
    pub fn are_abbreviated_in(&self, name: &Self) -> bool {
        let (missing, others) = self.missing_from(name);
        let has_initial = |word: &&str| {
            others.iter().any(|other| other.chars().count() == 1 && word.starts_with(other))
        };
        missing.len() < self.0.len() && missing.iter().all(has_initial)
    }

    /// The words that `name` lacks, and those that only it has.
    fn missing_from<'a>(&'a self, name: &'a Self) -> (Vec<&'a str>, Vec<&'a str>) {
        let mut others: Vec<_> = name.0.iter().map(String::as_str).collect();
        let mut is_missing = |word: &&str| {
            others.iter().position(|other| other == word).map(|at| others.swap_remove(at)).is_none()
        };
        (self.0.iter().map(String::as_str).filter(&mut is_missing).collect(), others)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn whole_words_match_in_any_order_without_case_and_accents() {
        for (wanted, name, matches) in [
            ("Tal", "Tal, Mihail", true),
            ("Tal", "Rozentalis, Eduardas", false),
            ("magnus CARLSEN", "Carlsen,Magnus", true),
            ("Magnus Carlsen", "Carlsen,Henrik", false),
            ("Reti", "Re\u{301}ti, Richard", true),
            ("ŁOŚ", "Los, Z", true),
            ("Weiss", "Weiß", true),
            ("Vachier Lagrave", "Vachier-Lagrave, M.", true),
            ("Li Li", "Li, Chao", false),
            ("таль", "Таль Михаил", true),
        ] {
            assert_eq!(Words::of(wanted).are_in(&Words::of(name)), matches, "{wanted}: {name}");
        }
    }

    #[test]
    fn an_initial_may_stand_for_some_words_but_not_for_all() {
        let fits = |name| Words::of("Magnus Carlsen").are_abbreviated_in(&Words::of(name));
        assert_eq!(["Carlsen,M.", "Carlsen,H", "M C"].map(fits), [true, false, false]);
    }
}
