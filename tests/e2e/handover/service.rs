//! One address in front of several coordinators, as a Kubernetes Service is.

use std::collections::VecDeque;
use std::io;
use std::net::{Shutdown, TcpListener, TcpStream};
use std::sync::{Arc, Mutex};
use std::thread;

pub struct Service {
    pub url: String,
    backends: Arc<Mutex<VecDeque<String>>>,
}

impl Service {
    pub fn start() -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        let backends = Arc::new(Mutex::new(VecDeque::<String>::new()));
        let routes = Arc::downgrade(&backends);
        thread::spawn(move || {
            for client in listener.incoming().flatten() {
                let Some(routes) = routes.upgrade() else { return };
                let mut routes = routes.lock().unwrap();
                let Some(backend) = routes.pop_front() else { continue };
                // A backend that is gone drops the client, which is what a test wants to see.
                let _ = TcpStream::connect(&backend).and_then(|server| join(client, server));
                routes.push_back(backend);
            }
        });
        Self { url, backends }
    }

    /// New connections go to these in turn. Open ones stay where they are.
    pub fn route_to(&self, urls: &[&str]) {
        let addresses = urls.iter().map(|url| url.trim_start_matches("http://").to_owned());
        *self.backends.lock().unwrap() = addresses.collect();
    }
}

impl Drop for Service {
    /// Wakes the thread, which then finds that it is not needed.
    fn drop(&mut self) {
        self.backends = Arc::default();
        let _ = TcpStream::connect(self.url.trim_start_matches("http://"));
    }
}

fn join(client: TcpStream, server: TcpStream) -> io::Result<()> {
    for (mut from, mut to) in [(client.try_clone()?, server.try_clone()?), (server, client)] {
        to.set_nodelay(true)?;
        thread::spawn(move || {
            let _ = io::copy(&mut from, &mut to);
            let _ = to.shutdown(Shutdown::Both);
        });
    }
    Ok(())
}
