//! Where a cache is kept, as a user writes it.

use std::fmt;
use std::path::PathBuf;
use std::str::FromStr;

use crate::RedisUrl;

/// `off`, a file's path or a Redis URL.
#[derive(Clone, Debug)]
pub enum Location {
    Off,
    File(PathBuf),
    Redis(RedisUrl),
}

/// No message repeats the text at fault, which may hold a password.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum InvalidLocation {
    #[error("expected off, a file or redis://HOST[:PORT]")]
    Empty,
    #[error("a server is written redis://HOST:PORT; for a file of this name, start it with ./")]
    BareServer,
    #[error("expected redis[s]://[USER:PASSWORD@]HOST[:PORT][/DATABASE] ({0})")]
    Url(String),
    #[error(
        "expected redis[s]+sentinel://[USER:PASSWORD@]HOST[:PORT],HOST[:PORT]/NAME[/DATABASE] ({0})"
    )]
    SentinelUrl(&'static str),
}

impl FromStr for Location {
    type Err = InvalidLocation;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let has_port = text.rsplit_once(':').is_some_and(|(_, port)| port.parse::<u16>().is_ok());
        if text.trim().is_empty() {
            Err(InvalidLocation::Empty)
        } else if text.eq_ignore_ascii_case("off") {
            Ok(Self::Off)
        } else if text.contains("://") {
            text.parse().map(Self::Redis)
        } else if ["redis:", "rediss:", "redis+sentinel:", "rediss+sentinel:"]
            .iter()
            .any(|scheme| text.starts_with(scheme))
            || (has_port && !text.contains(['/', '\\']))
        {
            Err(InvalidLocation::BareServer)
        } else {
            Ok(Self::File(text.into()))
        }
    }
}

impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Off => f.write_str("off"),
            Self::File(path) => path.display().fmt(f),
            Self::Redis(url) => url.fmt(f),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_location_is_off_a_file_or_a_server() {
        assert!(matches!("off".parse(), Ok(Location::Off)));
        for path in ["cache.db", "./off", r"C:\cache\1", "./host:6379"] {
            assert!(matches!(path.parse(), Ok(Location::File(file)) if file == *path), "{path}");
        }
        assert!(matches!("redis://localhost".parse(), Ok(Location::Redis(_))));
    }

    #[test]
    fn a_mistyped_server_is_not_taken_for_a_file() {
        for text in ["", "localhost:6379", "redis:/localhost", "http://localhost", "redis://"] {
            assert!(text.parse::<Location>().is_err(), "{text}");
        }
    }

    #[test]
    fn a_password_is_never_shown() {
        for (text, shown) in [
            ("redis://:secret@localhost", "redis://localhost:6379"),
            ("rediss://me:secret@[::1]:7000/2", "rediss://[::1]:7000/2"),
        ] {
            let location: Location = text.parse().unwrap();
            assert_eq!(location.to_string(), shown);
            assert_eq!(format!("{location:?}"), format!("Redis({shown})"));
        }
        for text in ["redis://:secret@localhost:port", "redis://:secret@localhost/x"] {
            let error = text.parse::<Location>().unwrap_err();
            assert!(!format!("{error} {error:?}").contains("secret"));
        }
    }
}
