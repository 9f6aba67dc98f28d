//! The flags by which several coordinators reach each other.

use std::net::{Ipv6Addr, SocketAddr};
use std::path::PathBuf;

use plygrid_api::{Address, InvalidAddress, Token};
use plygrid_cache::RedisUrl;
use plygrid_coordinator::PeerSettings;

use crate::exit::usage;
use crate::remote::authority;

#[derive(Debug, clap::Args)]
#[command(next_help_heading = "Several coordinators")]
pub struct PeerFlags {
    /// Where other coordinators with the same Redis reach this one [default: where it listens, with
    /// the host's name for 0.0.0.0]
    #[arg(long, env = "PLYGRID_ADVERTISE", value_name = "URL", value_parser = parse_advertised)]
    advertise: Option<Address>,
    /// The name in the other coordinators' certificates [default: the host that each advertises]
    #[arg(long, env = "PLYGRID_PEER_TLS_NAME", value_name = "NAME")]
    peer_tls_name: Option<String>,
    /// Certificates in PEM that vouch for the other coordinators [default: the system's]
    #[arg(long, env = "PLYGRID_PEER_TLS_CA", value_name = "FILE")]
    peer_tls_ca: Option<PathBuf>,
}

impl PeerFlags {
    pub fn settings(
        self,
        redis: RedisUrl,
        token: Option<Token>,
        listening: SocketAddr,
        has_tls: bool,
    ) -> anyhow::Result<PeerSettings> {
        let scheme = if has_tls { "https" } else { "http" };
        let advertised = match self.advertise {
            Some(address) => address,
            None if listening.ip().is_unspecified() => {
                let (host, port) = (gethostname::gethostname(), listening.port());
                // A name that no URL can hold must not keep a lone coordinator from starting.
                let named = format!("{scheme}://{}:{port}", host.display()).parse();
                named.or_else(|_| format!("{scheme}://localhost:{port}").parse())?
            }
            None => format!("{scheme}://{listening}").parse()?,
        };
        if advertised.is_tls() != has_tls {
            return Err(usage(format_args!("--advertise: this coordinator speaks {scheme}://")));
        }
        let read = |path: PathBuf| authority("--peer-tls-ca", &path);
        let tls_authority = self.peer_tls_ca.map(read).transpose()?;
        Ok(PeerSettings { redis, advertised, token, tls_name: self.peer_tls_name, tls_authority })
    }
}

/// Kubernetes puts a pod's IPv6 address into `http://$(POD_IP):7460` without brackets.
fn parse_advertised(text: &str) -> Result<Address, InvalidAddress> {
    let bracketed = || {
        let (scheme, place) = text.split_once("://")?;
        let (host, port) = place.rsplit_once(':')?;
        Some(format!("{scheme}://[{}]:{port}", host.parse::<Ipv6Addr>().ok()?))
    };
    bracketed().as_deref().unwrap_or(text).parse()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_ipv6_address_needs_no_brackets() {
        for text in ["https://fd00::1:2:7460", "https://[fd00::1:2]:7460"] {
            assert_eq!(parse_advertised(text).unwrap().to_string(), "https://[fd00::1:2]:7460");
        }
    }
}
