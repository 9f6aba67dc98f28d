//! What a client or a worker needs to be let in by a coordinator elsewhere.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use plygrid_api::{Address, Client, Token};

use crate::exit::{refuse, usage};
use crate::flags::first_typed;

pub const DEFAULT_SERVER: &str = "http://127.0.0.1:7460";

/// Why a flag for work in this process is refused.
pub const LOCAL_ONLY: &str =
    "does not go with --server: give it to `plygrid serve` or `plygrid worker`";

#[derive(Debug, clap::Args)]
pub struct ClientFlags {
    /// The token to present to the coordinator
    #[arg(
        long,
        global = true,
        env = "PLYGRID_TOKEN",
        hide_env_values = true,
        allow_hyphen_values = true
    )]
    token: Option<String>,
    #[command(flatten)]
    trust: TrustFlags,
}

impl ClientFlags {
    pub async fn connect(&self, address: &Address) -> anyhow::Result<Client> {
        let address = self.trust.apply(address, token("--token", self.token.as_deref())?)?;
        Ok(Client::connect(address).await?)
    }

    /// For a command without `--server`, where these flags would do nothing.
    pub fn refuse(&self) -> anyhow::Result<()> {
        let typed = first_typed([
            ("--token", self.token.is_some()),
            ("--tls-ca", self.trust.tls_ca.is_some()),
        ]);
        refuse(typed, "needs --server")
    }
}

/// For commands that are only ever clients.
#[derive(Debug, clap::Args)]
pub struct ServerFlags {
    /// The coordinator's address
    #[arg(
        long,
        global = true,
        env = "PLYGRID_SERVER",
        value_name = "URL",
        default_value = DEFAULT_SERVER
    )]
    pub server: Address,
    #[command(flatten)]
    client: ClientFlags,
}

impl ServerFlags {
    pub async fn connect(&self) -> anyhow::Result<Client> {
        self.client.connect(&self.server).await
    }
}

#[derive(Debug, clap::Args)]
pub struct TrustFlags {
    /// Certificates in PEM that vouch for an https:// coordinator [default: the system's]
    #[arg(long, global = true, env = "PLYGRID_TLS_CA", value_name = "FILE")]
    tls_ca: Option<PathBuf>,
}

impl TrustFlags {
    pub fn apply(&self, address: &Address, token: Option<Token>) -> anyhow::Result<Address> {
        let address = token.into_iter().fold(address.clone(), Address::with_token);
        let Some(path) = &self.tls_ca else { return Ok(address) };
        if !address.is_tls() {
            return Err(usage(format_args!(
                "--tls-ca is for https://, and the coordinator's address is {address}"
            )));
        }
        Ok(address.with_authority(&authority("--tls-ca", path)?))
    }
}

/// The certificates in the file that `flag` names.
pub fn authority(flag: &str, path: &Path) -> anyhow::Result<Vec<u8>> {
    let pem = fs::read(path).with_context(|| format!("{flag}: cannot read {}", path.display()))?;
    let has_certificate = String::from_utf8_lossy(&pem).contains("-----BEGIN CERTIFICATE-----");
    ensure!(has_certificate, "{flag}: {} has no certificate in PEM", path.display());
    Ok(pem)
}

/// Tokens are parsed here and not by clap, which would repeat one in its error.
pub fn token(flag: &str, text: Option<&str>) -> anyhow::Result<Option<Token>> {
    text.map(str::parse).transpose().map_err(|cause| usage(format_args!("{flag}: {cause}")))
}
