//! Trees and long searches that go on without their client.

use plygrid_api::tree::TreeFormat;
use plygrid_api::{Client, v1};
use plygrid_testkit::{S3Server, free_port, wait_until};
use serde_json::Value;

use super::{WORK, size};
use crate::jobs::Cluster;

fn detach(cluster: &Cluster, args: &str) -> String {
    let run = cluster.sandbox.run(&format!("{args} --detach --server {}", cluster.address));
    run.output().trim().to_owned()
}

fn positions(job: &Value) -> u64 {
    job["tree"]["positions"].as_u64().unwrap_or(0)
}

#[test]
fn a_detached_tree_is_the_local_one_and_grows_on_from_a_file() {
    let cluster = Cluster::new();
    let _server = cluster.serve("--slots 2");
    let first = format!("explore --moves 'e4 c5' {WORK} --positions 30");
    let id = detach(&cluster, &format!("{first} --key one"));
    assert_eq!(detach(&cluster, &format!("{first} --key one")), id);
    cluster.job(&format!("fetch {id} --wait -o tree.json")).exits(0);
    assert_eq!(cluster.job(&format!("fetch {id}")).output(), cluster.sandbox.run(&first).output());
    let status = cluster.job(&format!("status {id}")).output();
    assert!(
        status.contains("tree after 1. e4 c5: done, 30 positions") && status.contains(" 2. "),
        "{status}"
    );

    let second = format!("explore --from tree.json --moves a3 {WORK} --positions 50");
    let id = detach(&cluster, &second);
    let grown = cluster.job(&format!("fetch {id} --wait --format json")).output();
    assert_eq!(grown, cluster.sandbox.run(&format!("{second} --format json")).output());
}

#[test]
fn an_endless_tree_is_paused_taken_over_and_cancelled() {
    let cluster = Cluster::new();
    let server = cluster.serve("--slots 1");
    let id = detach(&cluster, &format!("explore {WORK}"));
    cluster.await_status(&id, "it grows", |job| positions(job) > 5);
    cluster.job(&format!("fetch {id}")).exits(1).says("--partial takes what it has");
    cluster.job(&format!("pause {id}")).exits(0);
    let fetch = || -> Value {
        let text = cluster.job(&format!("fetch {id} --partial --format json")).output();
        serde_json::from_str(&text).unwrap()
    };
    let paused = fetch();
    drop(server);
    let _server = cluster.serve("--slots 1");
    assert_eq!(fetch(), paused);

    cluster.job(&format!("resume {id}")).exits(0);
    cluster.await_status(&id, "it grows on", |job| positions(job) > size(&paused) as u64);
    let watching = cluster.sandbox.spawn(&format!("job watch {id} --server {}", cluster.address));
    cluster.job(&format!("cancel {id}")).exits(0);
    assert!(watching.wait().output().contains("  #     Eval  Line"));
    assert!(size(&fetch()) > size(&paused));
}

/// The second coordinator only reads the tree, until the first is killed.
fn is_taken_over(storage: &str, environment: &[(&str, String)]) {
    let mut cluster = Cluster::new();
    let serve = |cluster: &Cluster| {
        let flags = format!("--storage {storage} --slots 1 --cache off");
        let mut command = cluster.sandbox.command(&cluster.serve_args(&flags));
        cluster.sandbox.start(command.envs(environment.iter().cloned()))
    };
    let first = serve(&cluster);
    let command = "explore --engine builtin --nodes 40000 --width 2 --positions 120";
    let id = detach(&cluster, command);
    cluster.await_status(&id, "it grows", |job| positions(job) > 0);
    cluster.address = format!("127.0.0.1:{}", free_port());
    let _second = serve(&cluster);
    cluster.job(&format!("fetch {id} --partial")).exits(0);
    drop(first);
    let tree = cluster.job(&format!("fetch {id} --wait")).output();
    assert_eq!(tree, cluster.sandbox.run(command).output());
}

#[test]
fn another_coordinator_reads_a_growing_tree_and_takes_it_over() {
    is_taken_over("store", &[]);
}

#[test]
#[ignore = "scripts/test-s3 installs an S3 server and runs this"]
fn a_tree_is_taken_over_on_s3() {
    let s3 = S3Server::start("bucket");
    is_taken_over("s3://bucket/prefix", &s3.environment());
}

#[test]
fn a_tree_asks_its_pool_for_slots_and_takes_its_width_from_it() {
    let cluster = Cluster::new();
    let _server = cluster.serve("--slots 0 --pool main=builtin:40");
    let id = detach(&cluster, "explore --nodes 2000");
    let demand = || {
        let url = format!("http://{}/api/demand/main", cluster.address);
        let reply: Value = serde_json::from_str(&crate::harness::get(&url, "").1).unwrap();
        reply["demand_slots"].as_u64().unwrap()
    };
    wait_until("a worker is asked for", || demand() > 0);
    let _worker =
        cluster.sandbox.worker(&cluster.address, "--slots 1 --engine builtin --pool main");
    cluster.await_status(&id, "it has a width", |job| job["tree"]["width"] == 40);
    wait_until("the whole pool is asked for", || demand() >= 40);
    cluster.job(&format!("pause {id}")).exits(0);
    wait_until("no slot is asked for", || demand() == 0);
}

#[test]
fn a_tree_that_has_filled_the_memory_waits_and_leaves_it_to_others() {
    let cluster = Cluster::new();
    let _server = cluster.serve("--slots 2 --cache off --tree-memory 1");
    let id = detach(&cluster, "explore --nodes 1 --width 32");
    cluster.await_status(&id, "it has grown", |job| positions(job) > 0);
    cluster.await_pause(&id, "--tree-memory, 1 MB");
    let other = detach(&cluster, &format!("explore {WORK} --positions 5"));
    cluster.job(&format!("fetch {other} --wait")).exits(0);
    cluster.job(&format!("fetch {id} --partial")).exits(0);
}

#[test]
fn a_token_has_its_caps_on_trees_and_searches() {
    let cluster = Cluster::new();
    let token = "[a]\ntoken = 'a'\nscope = 'jobs'\nmax_nodes = 2000\nmax_width = 1\nmax_jobs = 1\n";
    cluster.sandbox.write("tokens.toml", token);
    let _server = cluster.serve("--slots 2 --tokens tokens.toml");
    let run =
        |args: &str| cluster.sandbox.run(&format!("{args} --server {} --token a", cluster.address));
    for args in ["explore", "explore --detach", "position --infinite --detach"] {
        run(args).exits(1).says("may ask for up to 2000 nodes");
    }
    run("explore --nodes 2000 --positions 64").exits(0).says("width 1");
    let id = run("explore --nodes 2000 --detach").output();
    run("explore --nodes 2000 --detach").exits(1).says("cap on unfinished jobs");
    wait_until("it has a width", || {
        run(&format!("job status {} --json", id.trim())).json_lines()[0]["tree"]["width"] == 1
    });
}

#[test]
fn a_detached_search_keeps_its_best_line_and_its_time_through_a_crash() {
    let cluster = Cluster::new();
    let server = cluster.serve("--slots 1 --cache off");
    let id = detach(&cluster, "position --moves e4 --movetime 5000 --multipv 2");
    cluster.await_status(&id, "it has run", |job| job["seconds"].as_f64() > Some(1.5));
    drop(server);
    let _server = cluster.serve("--slots 1 --cache off");
    let before = cluster.job(&format!("fetch {id} --partial --format json")).last_update();
    let after = cluster.job(&format!("fetch {id} --wait --format json")).last_update();
    assert!(after["depth"].as_u64() >= before["depth"].as_u64() && after["final"] == true);
    assert_eq!(after["lines"].as_array().unwrap().len(), 2);
    let job = cluster.job(&format!("status {id} --json")).json_lines().remove(0);
    assert_eq!((&job["kind"], &job["best"]), (&"position".into(), &after));
    assert!(cluster.job(&format!("fetch {id}")).output().contains("  #  Move"));
}

#[tokio::test]
async fn a_tree_is_started_followed_and_read_over_grpc() {
    let cluster = Cluster::new();
    let _server = cluster.serve("--slots 1");
    let client = Client::connect(cluster.address.parse().unwrap()).await.unwrap();
    let limit = Some(v1::Limit { nodes: Some(1000), ..Default::default() });
    let spec = |origin| {
        let tree = v1::TreeSpec { origin, limit, positions: 12, ..Default::default() };
        v1::JobSpec { deep: Some(v1::job_spec::Deep::Tree(tree)), ..Default::default() }
    };
    let watch = async |id: &str| {
        let url = format!("http://{}", cluster.address);
        let mut jobs = v1::job_service_client::JobServiceClient::connect(url).await.unwrap();
        let request = v1::WatchJobRequest { id: id.to_owned() };
        let (mut stream, mut last) = (jobs.watch_job(request).await.unwrap().into_inner(), None);
        while let Some(message) = stream.message().await.unwrap() {
            last = message.job;
        }
        last.unwrap()
    };
    let id = client.create_job("", &spec(None)).await.unwrap().id;
    let best = watch(&id).await.tree.unwrap().lines.remove(0);
    let near = client.read_tree(&id, &[], 1).await.unwrap();
    assert_eq!((&near[0].moves[0].r#move, near[0].eval), (&best.pv[0], best.eval));
    let json = client.fetch_tree(&id, TreeFormat::Json).await.unwrap();
    assert_eq!(size(&serde_json::from_slice(&json).unwrap()), 12);

    let upload = spec(Some(v1::tree_spec::Origin::FromUpload(true)));
    let id = client.create_job("", &upload).await.unwrap().id;
    let chunk = v1::Chunk { file: "t".into(), data: json[..500].to_vec(), zstd: false, last: true };
    client.upload_chunk(&id, 0, chunk).await.unwrap();
    let failed = watch(&id).await;
    assert!(
        failed.state() == v1::JobState::Failed && failed.reason.contains("damaged"),
        "{failed:?}"
    );
}
