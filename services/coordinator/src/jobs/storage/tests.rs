//! What S3 says when two writes race, which no server does on demand.

use std::io::{BufRead, BufReader, Read};
use std::net::TcpListener;
use std::thread::{self, JoinHandle};

use super::*;

/// A storage whose server gives these statuses in turn, and then says which methods it was sent.
fn scripted(statuses: Vec<u16>) -> (Storage, JoinHandle<Vec<String>>) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let store = AmazonS3Builder::new()
        .with_endpoint(format!("http://{}", listener.local_addr().unwrap()))
        .with_allow_http(true)
        .with_bucket_name("bucket")
        .with_access_key_id("test")
        .with_secret_access_key("test");
    let answer = move |status| {
        let mut client = BufReader::new(listener.accept().unwrap().0);
        let head = client.by_ref().lines().map(Result::unwrap).take_while(|line| !line.is_empty());
        let method = head.collect::<Vec<_>>()[0].split(' ').next().unwrap().to_owned();
        client.read_exact(&mut vec![0; usize::from(method == "PUT")]).unwrap();
        let fields = "etag: \"1\"\r\nlast-modified: Mon, 01 Jan 2024 00:00:00 GMT";
        let end = "content-length: 0\r\nconnection: close\r\n\r\n";
        write!(client.get_mut(), "HTTP/1.1 {status} Status\r\n{fields}\r\n{end}").unwrap();
        method
    };
    let (store, location) = (Arc::new(store.build().unwrap()), "s3://bucket".to_owned());
    let storage = Storage { store, local: None, folder: Path::default(), location };
    (storage, thread::spawn(|| statuses.into_iter().map(answer).collect()))
}

#[tokio::test]
async fn a_conflict_is_tried_again_until_somebody_has_written_the_file() {
    for (statuses, is_ours, methods) in [
        (vec![409, 404, 200], true, "PUT HEAD PUT"),
        (vec![409, 404, 412, 200], false, "PUT HEAD PUT HEAD"),
        (vec![409, 200], false, "PUT HEAD"),
    ] {
        let (storage, server) = scripted(statuses);
        assert_eq!(storage.create("file", vec![1]).await.unwrap(), is_ours);
        assert_eq!(server.join().unwrap().join(" "), methods);
    }
}
