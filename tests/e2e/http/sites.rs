//! Calls as the pages of other sites would have a browser make them.

use super::Server;

const GRPC: &str = "/plygrid.v1.ClusterService/GetStatus";

fn headers(lines: &[&str]) -> String {
    lines.iter().map(|line| format!("-H '{line}' ")).collect()
}

#[test]
fn a_foreign_name_for_our_address_is_refused() {
    let server = Server::start("--cache off --allow-host Grid.example");
    let status = |path, host: &str| server.call(path, &headers(&[&format!("host: {host}")])).0;
    for host in
        ["localhost:1", "LOCALHOST.", "a.localhost", "127.0.0.1", "[::1]:7460", "grid.example:80"]
    {
        assert_eq!(status("/api/status", host), 200, "{host}");
    }
    for host in [
        "other.example",
        "localhost.other.example",
        "127.0.0.1.other.example",
        "notlocalhost",
        "a.grid.example",
    ] {
        assert_eq!(
            ["/", "/api/status", "/metrics", "/healthz"].map(|path| status(path, host)),
            [403, 403, 403, 200],
            "{host}"
        );
    }
    let as_grpc = ["host: other.example", "content-type: application/grpc"];
    assert!(!server.call("/api/status", &headers(&as_grpc)).1.contains("workers"));
    let call = |more| {
        server.call(GRPC, &format!("-X POST --include {}{}", headers(&as_grpc), headers(more))).1
    };
    assert!(call(&["origin: http://other.example"]).contains("grpc-status: 7"));
    assert!(!call(&[]).contains("grpc-status: 7"));
}

#[test]
fn with_tokens_any_name_will_do() {
    let server = Server::start("--cache off --token secret");
    let host = headers(&["host: grid.example"]);
    assert_eq!(server.call("/api/status", &host).0, 401);
    assert_eq!(server.call("/api/status", &format!("{host} --oauth2-bearer secret")).0, 200);
}

#[test]
fn only_our_own_page_may_call() {
    let server = Server::start("--cache off");
    let own = format!("origin: {}", server.url);
    for (lines, status) in [
        (&[own.as_str()][..], 200),
        (&["origin: https://proxy.example", "sec-fetch-site: same-origin"], 200),
        (&["origin: https://other.example"], 403),
        (&["origin: http://127.0.0.1:1"], 403),
        (&["origin: null"], 403),
        (&["sec-fetch-site: same-site"], 403),
        (&["sec-fetch-site: cross-site", "sec-fetch-dest: document"], 403),
    ] {
        let (found, reply) =
            server.call("/api/board", &format!("-d {{}} --include {}", headers(lines)));
        assert!(found == status && !reply.contains("access-control"), "{lines:?}: {reply}");
    }
    let from_afar =
        |kind| headers(&["sec-fetch-site: cross-site", &format!("sec-fetch-dest: {kind}")]);
    assert_eq!(
        ["document", "iframe", "image"].map(|kind| server.call("/", &from_afar(kind)).0),
        [200, 403, 403]
    );
}

#[test]
fn a_site_that_is_let_in_can_read_answers_and_refusals() {
    let server = Server::start("--cache off --token secret --allow-origin https://friend.example/");
    let call = |site: &str, args: &str| {
        let lines = headers(&[&format!("origin: {site}"), "sec-fetch-site: cross-site"]);
        let (status, reply) = server.call("/api/board", &format!("--include {lines} {args}"));
        (status, reply.contains(&format!("access-control-allow-origin: {site}")))
    };
    let preflight = "-X OPTIONS -H 'access-control-request-method: POST'";
    let calls = [preflight, "-d {}", "-d {} --oauth2-bearer secret"];
    assert_eq!(
        calls.map(|args| call("https://friend.example", args)),
        [(200, true), (401, true), (200, true)]
    );
    assert_eq!(
        calls.map(|args| call("https://other.example", args)),
        [(200, false), (403, false), (403, false)]
    );
    server.sandbox.run("serve --allow-origin friend.example").exits(2).says("such as https://");
}
