//! Keeps the pages of other sites out.
//!
//! Any page can make its browser call a coordinator on localhost. The browser then says where the
//! call comes from. A page can also point its own name at our address, and pass for our page; but
//! its calls then carry that name as their host, and it has no token.

use std::net::IpAddr;
use std::str::FromStr;
use std::time::Duration;

use axum::extract::Request;
use axum::http::uri::Authority;
use axum::http::{HeaderValue, Method, Uri, header};
use tower_http::cors::{AllowOrigin, CorsLayer};

use crate::error::{Error, ErrorKind, Result};
use crate::grpc;
use crate::http::reply::REJECTED;

/// How long a browser may remember that its page is let in.
const PREFLIGHT_TIME: Duration = Duration::from_secs(600);

/// A name of this coordinator, beside `localhost` and addresses.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct HostName(String);

impl FromStr for HostName {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let is_name = !text.is_empty()
            && text.chars().all(|c| c.is_ascii_alphanumeric() || "-._".contains(c));
        is_name
            .then(|| Self::of(text))
            .ok_or("expected a name without a port, such as grid.example.org")
    }
}

impl HostName {
    fn of(host: &str) -> Self {
        Self(host.trim_end_matches('.').to_ascii_lowercase())
    }

    /// Whether no stranger can make it mean something else.
    fn is_fixed(&self) -> bool {
        self.0.rsplit('.').next() == Some("localhost")
            || self.0.trim_matches(['[', ']']).parse::<IpAddr>().is_ok()
    }
}

/// A site whose pages may call, as a browser names it; or `*`, for all.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Site(String);

impl FromStr for Site {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        if text == "*" {
            return Ok(Self(text.to_owned()));
        }
        let site = text.to_ascii_lowercase().parse::<Uri>().ok().and_then(|uri| {
            let (scheme, authority) = (uri.scheme_str()?, uri.authority()?.as_str());
            // Browsers leave the usual port out.
            let usual = if scheme == "https" { ":443" } else { ":80" };
            let is_bare = uri.path_and_query()? == "/" && !authority.contains(['@', '*']);
            is_bare.then(|| {
                Self(format!("{scheme}://{}", authority.strip_suffix(usual).unwrap_or(authority)))
            })
        });
        site.ok_or("expected a site without a path, such as https://example.org:8080, or *")
    }
}

#[derive(Clone, Debug, Default)]
pub struct Sites {
    pub hosts: Vec<HostName>,
    pub origins: Vec<Site>,
    /// Whether scrapers on other machines may call it by any name.
    pub is_networked: bool,
}

impl Sites {
    /// Tells browsers which sites' pages may read the answers.
    pub(super) fn cors(&self) -> Option<CorsLayer> {
        let sites = self.clone();
        let layer = CorsLayer::new()
            .allow_origin(AllowOrigin::predicate(move |origin, _| sites.lets_in(origin)))
            .allow_methods([Method::GET, Method::POST])
            .allow_headers([header::AUTHORIZATION, header::CONTENT_TYPE])
            .expose_headers([header::RETRY_AFTER, header::CONTENT_DISPOSITION, REJECTED])
            .max_age(PREFLIGHT_TIME);
        (!self.origins.is_empty()).then_some(layer)
    }

    fn lets_in(&self, origin: &HeaderValue) -> bool {
        self.origins.iter().any(|Site(site)| site == "*" || site == origin)
    }

    /// For a coordinator without tokens.
    pub(super) fn check_host(&self, request: &Request) -> Result<()> {
        let (headers, path) = (request.headers(), request.uri().path());
        // A browser names the origin of every POST, so this comes from none.
        let is_grpc = grpc::is_call(headers)
            && request.method() == Method::POST
            && !headers.contains_key(header::ORIGIN);
        let is_scrape =
            self.is_networked && (path == "/metrics" || path.starts_with("/api/demand/"));
        if is_grpc || is_scrape || matches!(path, "/healthz" | "/readyz") {
            return Ok(());
        }
        let Some(authority) = authority(request) else { return Ok(()) };
        let host = HostName::of(
            authority.parse::<Authority>().as_ref().map_or(&authority, Authority::host),
        );
        if host.is_fixed() || self.hosts.contains(&host) {
            return Ok(());
        }
        let advice = "give it --allow-host, or tokens";
        let cause = format!("this coordinator is not known as {:.100}; {advice}", host.0);
        Err(Error::new(ErrorKind::Forbidden, cause))
    }

    pub(super) fn check_origin(&self, request: &Request) -> Result<()> {
        let origin = request.headers().get(header::ORIGIN);
        let said = |name| request.headers().get(name).map(HeaderValue::as_bytes);
        let is_link =
            request.method() == Method::GET && said("sec-fetch-dest") == Some(b"document");
        let is_ours = match said("sec-fetch-site") {
            Some(site) => matches!(site, b"same-origin" | b"none") || is_link,
            // Browsers do not say that over plain HTTP beyond localhost.
            None => origin.is_none_or(|origin| is_own(origin, request)),
        };
        if is_ours || origin.is_some_and(|origin| self.lets_in(origin)) {
            return Ok(());
        }
        let cause = "pages of other sites may call only if --allow-origin names them";
        Err(Error::new(ErrorKind::Forbidden, cause))
    }
}

fn is_own(origin: &HeaderValue, request: &Request) -> bool {
    let origin = Uri::try_from(origin.as_bytes()).ok().filter(|origin| origin.scheme().is_some());
    let theirs = origin.as_ref().and_then(Uri::authority);
    theirs.zip(authority(request)).is_some_and(|(theirs, ours)| *theirs == ours)
}

/// The host and port that the request is addressed to.
fn authority(request: &Request) -> Option<String> {
    let header = || {
        Some(String::from_utf8_lossy(request.headers().get(header::HOST)?.as_bytes()).into_owned())
    };
    request.uri().authority().map(Authority::to_string).or_else(header)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_site_is_spelt_as_a_browser_would() {
        for (text, site) in [
            ("HTTPS://Example.org:443/", "https://example.org"),
            ("http://localhost:8080", "http://localhost:8080"),
            ("chrome-extension://abc", "chrome-extension://abc"),
        ] {
            assert_eq!(text.parse(), Ok(Site(site.to_owned())));
        }
        for text in ["example.org", "https://example.org/page", "https://*.example.org", "null", ""]
        {
            assert!(text.parse::<Site>().is_err(), "{text}");
        }
    }
}
