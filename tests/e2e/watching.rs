//! Metrics, status, logs and traces.

use std::collections::BTreeMap;

use opentelemetry_proto::tonic::collector::trace::v1::trace_service_server::{
    TraceService, TraceServiceServer,
};
use opentelemetry_proto::tonic::collector::trace::v1::{
    ExportTraceServiceRequest, ExportTraceServiceResponse,
};
use opentelemetry_proto::tonic::trace::v1::Span;
use plygrid_testkit::wait_until;
use serde_json::{Value, json};
use tokio::sync::watch;
use tonic::transport::Server;
use tonic::transport::server::TcpIncoming;
use tonic::{Request, Response, Status};

use crate::harness::{Sandbox, metric};

#[test]
fn metrics_and_status_agree_with_what_was_done() {
    let sandbox = Sandbox::new();
    let (_server, url) = sandbox.serve("--slots 0 --cache cache.db --pool main=builtin");
    let worker = sandbox.worker(&url, "--name w1 --pool main --engine builtin --slots 2");
    sandbox
        .run(&format!("analyse famous.pgn --nodes 500 --summary s.json --server {url}"))
        .exits(0);
    let summary = sandbox.json("s.json");
    assert_eq!(metric(&url, "nodes_total"), summary["nodes"].as_f64());
    assert_eq!(
        metric(&url, r#"cache_lookups_total{result="hit"}"#),
        summary["cache_hits"].as_f64()
    );
    assert_eq!(metric(&url, "games_total"), Some(4.0));
    let route = r#"route="plygrid.v1.AnalysisService/AnalyseGames""#;
    assert_eq!(metric(&url, &format!("first_answer_seconds_count{{{route}}}")), Some(1.0));
    wait_until("the call is counted", || {
        metric(&url, &format!(r#"request_duration_seconds_count{{{route}}}"#)) == Some(1.0)
    });

    let _endless = sandbox.spawn(&format!("analyse famous.pgn --depth 99 --server {url}"));
    wait_until("the slots are busy", || metric(&url, r#"slots_busy{pool="main"}"#) == Some(2.0));
    let status = &sandbox.run(&format!("status --json --server {url}")).exits(0).json_lines()[0];
    let expected = json!({"name": "w1", "pool": "main", "slots": 2, "busy_slots": 2, "engines": ["builtin"], "set_aside": false});
    assert_eq!(
        (&status["workers"][0], &status["engines"][0]["running_tasks"]),
        (&expected, &json!(2))
    );
    let text = sandbox.run(&format!("status --server {url}")).output();
    assert!(
        text.contains("2 of 2 slots busy") && text.contains("w1      main  2/2   builtin"),
        "{text}"
    );

    worker.signal("TERM");
    worker.wait().exits(0);
    wait_until("its tasks are back", || {
        metric(&url, r#"task_retries_total{reason="lost"}"#) == Some(2.0)
    });
    assert!(metric(&url, r#"tasks_waiting{engine="builtin"}"#) >= Some(2.0));
}

/// Keeps the last span of each name.
struct Collector(watch::Sender<BTreeMap<String, Span>>);

#[tonic::async_trait]
impl TraceService for Collector {
    async fn export(
        &self,
        request: Request<ExportTraceServiceRequest>,
    ) -> Result<Response<ExportTraceServiceResponse>, Status> {
        let scopes = request
            .into_inner()
            .resource_spans
            .into_iter()
            .flat_map(|resource| resource.scope_spans);
        self.0.send_modify(|spans| {
            spans.extend(scopes.flat_map(|scope| scope.spans).map(|span| (span.name.clone(), span)))
        });
        Ok(Response::new(ExportTraceServiceResponse::default()))
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn one_trace_runs_from_client_to_worker_and_json_logs_name_it() {
    let (incoming, (keep, spans)) =
        (TcpIncoming::bind(([127, 0, 0, 1], 0).into()).unwrap(), watch::channel(BTreeMap::new()));
    let flags = format!("--log-format json --otlp http://{}", incoming.local_addr().unwrap());
    tokio::spawn(
        Server::builder().serve_with_incoming(TraceServiceServer::new(Collector(keep)), incoming),
    );
    let sandbox = Sandbox::new();
    let (server, url) = sandbox.serve(&format!("--slots 0 --cache off {flags}"));
    let worker = sandbox.worker(&url, &format!("--engine builtin {flags}"));
    sandbox.run(&format!("analyse famous.pgn --nodes 100 --server {url} {flags}")).exits(0);
    let logs = [worker, server].map(|process| {
        process.signal("TERM");
        process.wait().exits(0).stderr
    });

    let [command, call, task] =
        ["command", "call", "task"].map(|name| spans.borrow()[name].clone());
    assert_eq!((&call.parent_span_id, &task.parent_span_id), (&command.span_id, &call.span_id));
    assert_eq!(task.trace_id, command.trace_id);
    let lines: Vec<Value> =
        logs.concat().lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    let finished = lines.iter().find(|line| line["message"] == "batch finished").unwrap();
    let id: String = command.trace_id.iter().map(|byte| format!("{byte:02x}")).collect();
    assert_eq!(finished["span"]["trace_id"], id);
}
