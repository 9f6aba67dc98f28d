//! TLS for clients, workers and plain HTTP tools.

use plygrid_testkit::wait_until;

use crate::harness::{Sandbox, get};

/// Writes `NAME.crt` and `NAME.key`.
fn certify(sandbox: &Sandbox, name: &str) {
    certify_host(sandbox, name, "127.0.0.1");
}

pub fn certify_host(sandbox: &Sandbox, name: &str, host: &str) {
    let made = rcgen::generate_simple_self_signed([host.to_owned()]).unwrap();
    sandbox.write(&format!("{name}.crt"), made.cert.pem());
    sandbox.write(&format!("{name}.key"), made.signing_key.serialize_pem());
}

#[test]
fn peers_check_the_certificate_which_follows_its_files() {
    let sandbox = Sandbox::new();
    ["server", "other"].iter().for_each(|name| certify(&sandbox, name));
    let (_server, url) =
        sandbox.serve("--slots 0 --cache off --tls-cert server.crt --tls-key server.key");
    let _worker = sandbox.worker(&url, "--engine builtin --tls-ca server.crt");
    let position = format!("position --depth 1 --server {url}");
    sandbox.run(&format!("{position} --tls-ca server.crt")).exits(0);
    sandbox
        .run(&format!("{position} --tls-ca other.crt"))
        .exits(1)
        .says("invalid peer certificate");
    for command in [position, format!("worker --engine builtin --slots 1 --server {url}")] {
        sandbox.run(&command.replace("https", "http")).exits(1).says("needs https://");
    }

    let health = |version| {
        get(
            &format!("{url}/healthz"),
            &format!("{version} --cacert {}", sandbox.path("server.crt").display()),
        )
        .0
    };
    assert_eq!(["--http1.1", "--http2"].map(health), [200; 2]);
    certify(&sandbox, "server");
    wait_until("the new certificate is served", || health("") == 200);
}

#[test]
fn files_that_cannot_serve_are_named() {
    let sandbox = Sandbox::new();
    ["a", "b"].iter().for_each(|name| certify(&sandbox, name));
    let serve = |files: &str| sandbox.run(&format!("serve --listen 127.0.0.1:0 {files}")).exits(2);
    serve("--tls-cert a.crt --tls-key b.key").says("b.key: it does not go with the certificate");
    serve("--tls-cert a.key --tls-key a.key").says("a.key: expected certificates");
    serve("--tls-cert a.crt --tls-key none").says("cannot read none");
}
