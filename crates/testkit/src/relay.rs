//! An address that stays while the servers behind it change.

use std::collections::VecDeque;
use std::io;
use std::net::{Shutdown, TcpListener, TcpStream};
use std::sync::{Arc, Mutex};
use std::thread;

/// Passes connections on to loopback ports in turn. As with a name in DNS or a Kubernetes Service,
/// those that are open stay with the server that they have.
#[derive(Debug)]
pub struct Relay {
    port: u16,
    targets: Arc<Mutex<VecDeque<u16>>>,
}

impl Relay {
    pub fn to(target: u16) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").expect("loopback has a free port");
        let port = listener.local_addr().expect("a bound socket has an address").port();
        let targets = Arc::new(Mutex::new(VecDeque::from([target])));
        let current = Arc::downgrade(&targets);
        thread::spawn(move || {
            for client in listener.incoming().flatten() {
                let Some(targets) = current.upgrade() else { return };
                let mut targets = targets.lock().expect("nothing panics with it");
                // If the server is down, the client finds its connection closed.
                let _ = join(client, targets[0]);
                targets.rotate_left(1);
            }
        });
        Self { port, targets }
    }

    pub fn port(&self) -> u16 {
        self.port
    }

    pub fn url(&self) -> String {
        format!("http://127.0.0.1:{}", self.port)
    }

    pub fn point_at(&self, target: u16) {
        self.point_at_each([target]);
    }

    pub fn point_at_each(&self, targets: impl IntoIterator<Item = u16>) {
        *self.targets.lock().expect("nothing panics with it") = targets.into_iter().collect();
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
