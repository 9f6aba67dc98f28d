//! Reads the file of tokens. Any text in it may be a secret in the wrong place, so errors give
//! line numbers and repeat nothing.

use std::num::NonZero;
use std::ops::Range;

use plygrid_api::Token;
use toml::de::{DeTable, DeValue};

use super::caller::{Caller, Scope};

const KEYS: &str = "token, scope, max_nodes, max_depth, max_movetime_ms, max_playouts, \
    max_width, max_jobs, max_stored_mb, requests_per_minute or concurrent_requests";

/// The bytes at fault, and the cause.
type Fault = (Range<usize>, String);

/// The error is a line number and the cause.
pub(super) fn parse(text: &str) -> Result<Vec<(Token, Caller)>, (usize, String)> {
    entries(text).map_err(|(span, cause)| {
        (text.bytes().take(span.start).filter(|&byte| byte == b'\n').count() + 1, cause)
    })
}

fn entries(text: &str) -> Result<Vec<(Token, Caller)>, Fault> {
    let file = DeTable::parse(text)
        .map_err(|error| (error.span().unwrap_or_default(), error.message().to_owned()))?;
    let mut entries = Vec::new();
    for (name, fields) in file.get_ref() {
        let fault = |cause: &str| (name.span(), cause.to_owned());
        let fields = fields.get_ref().as_table().ok_or_else(|| fault("expected [NAME] first"))?;
        if name.get_ref().is_empty() {
            return Err(fault("a token needs a name"));
        }
        let mut caller = Caller::uncapped(name.get_ref(), Scope::Positions);
        let (mut token, mut scope) = (None, None);
        for (key, value) in fields {
            let (caps, value) = (&mut caller.caps, value.get_ref());
            let read = match key.get_ref().as_ref() {
                "token" => secret(value).map(|value| token = Some(value)),
                "scope" => named_scope(value).map(|value| scope = Some(value)),
                "max_nodes" => number(value, &mut caps.nodes),
                "max_depth" => number(value, &mut caps.depth),
                "max_movetime_ms" => number(value, &mut caps.movetime_ms),
                "max_playouts" => number(value, &mut caps.playouts),
                "max_width" => number(value, &mut caps.width),
                "max_jobs" => number(value, &mut caps.jobs),
                "max_stored_mb" => number(value, &mut caps.stored_mb),
                "requests_per_minute" => number(value, &mut caps.requests_per_minute),
                "concurrent_requests" => number(value, &mut caps.concurrent_requests),
                _ => Err(format!("expected {KEYS}")),
            };
            read.map_err(|cause| (key.span(), cause))?;
        }
        caller.scope = scope.ok_or_else(|| fault("it has no scope"))?;
        entries.push((token.ok_or_else(|| fault("it has no token"))?, caller));
    }
    Ok(entries)
}

fn secret(value: &DeValue<'_>) -> Result<Token, String> {
    value
        .as_str()
        .ok_or("expected the token in quotes")?
        .parse::<Token>()
        .map_err(|cause| cause.to_string())
}

fn named_scope(value: &DeValue<'_>) -> Result<Scope, String> {
    let scope = Scope::ALL.into_iter().find(|scope| Some(scope.name()) == value.as_str());
    scope.ok_or_else(|| format!("expected one of the scopes {:?}", Scope::ALL.map(Scope::name)))
}

fn number<T: TryFrom<NonZero<u64>>>(
    value: &DeValue<'_>,
    cap: &mut Option<T>,
) -> Result<(), String> {
    let number = value.as_integer().and_then(|n| u64::from_str_radix(n.as_str(), n.radix()).ok());
    let number = number.and_then(NonZero::new).ok_or("expected a whole number above 0")?;
    *cap = Some(T::try_from(number).map_err(|_| "the number is too large")?);
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_entry_has_its_scope_and_caps() {
        let entries = parse("[lab]\ntoken = 'x'\nscope = 'jobs'\nmax_nodes = 1_000\n").unwrap();
        let [(token, caller)] = &entries[..] else { panic!("{entries:?}") };
        assert_eq!((token.secret(), &*caller.name, caller.scope), (&b"x"[..], "lab", Scope::Jobs));
        assert_eq!(caller.caps.nodes, NonZero::new(1000));
    }

    #[test]
    fn an_error_has_its_line_and_no_secret() {
        for (text, line) in [
            ("hunter2", 1),
            ("token = 'hunter2'", 1),
            ("[a]\ntoken = hunter2", 2),
            ("[a]\ntoken = 'hunter2", 2),
            ("[a]\ntoken = 'hunter2 '\n", 1),
            ("[a]\ntoken = 'hunter2 x'", 2),
            ("[a]\n\nscope = 'hunter2'", 3),
            ("[a]\nhunter2 = 1", 2),
            ("[a]\nhunter2 = 1\nhunter2 = 1", 3),
            ("[a]\nmax_depth = 0", 2),
            ("[a]\nmax_depth = 'hunter2'", 2),
        ] {
            let error = parse(text).unwrap_err();
            assert!(error.0 == line && !error.1.contains("hunter2"), "{text:?}: {error:?}");
        }
    }
}
