//! The address of a Redis server, or of the sentinels that know it.

use std::fmt;
use std::str::FromStr;

use redis::{ConnectionAddr, ConnectionInfo};

use crate::InvalidLocation;

const SENTINEL_PORT: u16 = 26379;

/// A Redis server and how to log in. It is printed without users and passwords.
#[derive(Clone)]
pub struct RedisUrl {
    /// With sentinels, the host and the port are theirs to give.
    pub(super) server: Box<ConnectionInfo>,
    pub(super) sentinels: Option<Sentinels>,
}

#[derive(Clone)]
pub(super) struct Sentinels {
    /// At least one.
    pub all: Vec<ConnectionInfo>,
    /// What they call the primary.
    pub name: String,
}

impl FromStr for RedisUrl {
    type Err = InvalidLocation;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        if let Some((scheme @ ("redis" | "rediss"), rest)) = text.split_once("+sentinel://") {
            return with_sentinels(scheme, rest).map_err(InvalidLocation::SentinelUrl);
        }
        match text.parse() {
            Ok(info) => Ok(Self { server: Box::new(info), sentinels: None }),
            Err(error) => Err(InvalidLocation::Url(error.to_string())),
        }
    }
}

/// Writes an ordinary URL for each server, so that hosts and passwords follow the same rules there.
fn with_sentinels(scheme: &str, text: &str) -> Result<RedisUrl, &'static str> {
    let (text, query) = text.split_once('?').unwrap_or((text, ""));
    let (authority, path) = text.split_once('/').unwrap_or((text, ""));
    let (login, hosts) = authority.rsplit_once('@').unwrap_or(("", authority));
    let (name, database) = path.split_once('/').unwrap_or((path, ""));
    // A password that is cut at one of these would be shown as a host or a name.
    if path.contains(['@', '&', '=', '#'])
        || authority.contains('#')
        || query.contains(['/', '?', '#'])
    {
        return Err("write /, ?, # and & in a password as %2F, %3F, %23 and %26");
    }
    let (mut user, mut password) = ("", "");
    for option in query.split('&').filter(|option| !option.is_empty()) {
        match option.split_once('=') {
            Some(("sentinel_username", value)) => user = value,
            Some(("sentinel_password", value)) => password = value,
            _ => return Err("the options are sentinel_username and sentinel_password"),
        }
    }
    if name.is_empty() {
        return Err("the primary's name is missing");
    }
    let parse = |login: &str, host: &str, database: &str| {
        let has_port = host.rsplit_once(':').is_some_and(|(_, port)| !port.contains(']'));
        let port = if has_port { String::new() } else { format!(":{SENTINEL_PORT}") };
        format!("{scheme}://{login}@{host}{port}/{database}").parse::<ConnectionInfo>()
    };
    let all = hosts.split(',').map(|host| parse(&format!("{user}:{password}"), host, ""));
    let all = all.collect::<Result<_, _>>().map_err(|_| "a sentinel's address is invalid")?;
    let server = parse(login, "primary", database).map_err(|_| "the database is no number")?;
    Ok(RedisUrl { server: Box::new(server), sentinels: Some(Sentinels { all, name: name.into() }) })
}

/// `HOST:PORT`, as a URL has it.
pub(super) fn authority(server: &ConnectionInfo) -> String {
    match server.addr() {
        ConnectionAddr::Tcp(host, port) | ConnectionAddr::TcpTls { host, port, .. } => {
            if host.contains(':') { format!("[{host}]:{port}") } else { format!("{host}:{port}") }
        }
        socket => socket.to_string(),
    }
}

impl fmt::Display for RedisUrl {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let scheme = match self.server.addr() {
            ConnectionAddr::Tcp(..) => "redis",
            ConnectionAddr::TcpTls { .. } => "rediss",
            socket => return write!(f, "unix://{socket}"),
        };
        match &self.sentinels {
            None => write!(f, "{scheme}://{}", authority(&self.server))?,
            Some(Sentinels { all, name }) => {
                let hosts = Vec::from_iter(all.iter().map(authority)).join(",");
                write!(f, "{scheme}+sentinel://{hosts}/{name}")?;
            }
        }
        match self.server.redis_settings().db() {
            0 => Ok(()),
            database => write!(f, "/{database}"),
        }
    }
}

impl fmt::Debug for RedisUrl {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn login(server: &ConnectionInfo) -> (Option<&str>, Option<&str>, i64) {
        let settings = server.redis_settings();
        (settings.username(), settings.password(), settings.db())
    }

    #[test]
    fn sentinels_have_a_login_of_their_own_and_none_is_shown() {
        let text = "rediss+sentinel://me:se%2Fcret@a,[::1],b:1/main/2?sentinel_password=hu%26sh@";
        let url: RedisUrl = text.parse().unwrap();
        assert_eq!(format!("{url:?}"), "rediss+sentinel://a:26379,[::1]:26379,b:1/main/2");
        assert_eq!(login(&url.server), (Some("me"), Some("se/cret"), 2));
        assert_eq!(login(&url.sentinels.unwrap().all[2]), (None, Some("hu&sh@"), 0));

        let url: RedisUrl = "redis+sentinel://a/main".parse().unwrap();
        assert_eq!(login(&url.server), (None, None, 0));
        assert_eq!(login(&url.sentinels.unwrap().all[0]), (None, None, 0));
    }

    #[test]
    fn a_mistake_among_sentinels_is_named_without_its_text() {
        for (text, cause) in [
            (":secret@a:1", "name is missing"),
            (":secret@a:port/main", "address is invalid"),
            (":secret@a,,b/main", "address is invalid"),
            (":secret@a/main/x", "no number"),
            ("me:1/secret@a/0", "%2F"),
            ("a/main?password=secret", "the options are"),
            ("a/main&sentinel_password=secret", "%26"),
            ("a/main?sentinel_username=me&sentinel_password=1#secret", "%23"),
        ] {
            let error = format!("redis+sentinel://{text}").parse::<RedisUrl>().unwrap_err();
            let error = error.to_string();
            assert!(error.contains(cause) && !error.contains("secret"), "{text}: {error}");
        }
    }
}
