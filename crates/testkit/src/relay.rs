//! An address that stays while the server behind it changes.

use std::io;
use std::net::{Shutdown, TcpListener, TcpStream};
use std::sync::Arc;
use std::sync::atomic::{AtomicU16, Ordering};
use std::thread;

/// Passes connections on to a loopback port. As with a name in DNS, those that are open stay with
/// the server that they have.
#[derive(Debug)]
pub struct Relay {
    port: u16,
    target: Arc<AtomicU16>,
}

impl Relay {
    pub fn to(target: u16) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").expect("loopback has a free port");
        let port = listener.local_addr().expect("a bound socket has an address").port();
        let target = Arc::new(AtomicU16::new(target));
        let current = Arc::downgrade(&target);
        thread::spawn(move || {
            for client in listener.incoming().flatten() {
                let Some(target) = current.upgrade() else { return };
                // If the server is down, the client finds its connection closed.
                let _ = join(client, target.load(Ordering::Relaxed));
            }
        });
        Self { port, target }
    }

    pub fn port(&self) -> u16 {
        self.port
    }

    pub fn point_at(&self, target: u16) {
        self.target.store(target, Ordering::Relaxed);
    }
}

fn join(client: TcpStream, port: u16) -> io::Result<()> {
    let server = TcpStream::connect(("127.0.0.1", port))?;
    for (mut from, mut to) in [(client.try_clone()?, server.try_clone()?), (server, client)] {
        to.set_nodelay(true)?;
        thread::spawn(move || {
            let _ = io::copy(&mut from, &mut to);
            let _ = to.shutdown(Shutdown::Both);
        });
    }
    Ok(())
}
