//! Logs on standard error, and traces for a collector.

use std::io::{self, IsTerminal};
use std::time::Duration;
use std::{env, fmt};

use opentelemetry::trace::TracerProvider;
use opentelemetry_otlp::{SpanExporter, WithTonicConfig};
use opentelemetry_sdk::Resource;
use opentelemetry_sdk::trace::SdkTracerProvider;
use tonic::transport::Endpoint;
use tracing::{Event, Level, Subscriber};
use tracing_subscriber::Layer;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::fmt::format::Writer;
use tracing_subscriber::fmt::{FmtContext, FormatEvent, FormatFields};
use tracing_subscriber::layer::SubscriberExt;
use tracing_subscriber::registry::LookupSpan;
use tracing_subscriber::util::SubscriberInitExt;

use crate::exit::usage;
use crate::terminal::AboveDisplays;

/// How long the last spans may hold up the end of the process.
const LAST_EXPORT: Duration = Duration::from_secs(2);

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
enum Format {
    Text,
    Json,
}

#[derive(Debug, clap::Args)]
#[command(next_help_heading = "Logs and traces")]
pub struct LogFlags {
    /// How log lines are written
    #[arg(
        long,
        global = true,
        env = "PLYGRID_LOG_FORMAT",
        default_value = "text",
        value_name = "FORMAT"
    )]
    log_format: Format,
    /// Send traces to this OpenTelemetry collector, by gRPC: http://HOST:4317
    #[arg(long, global = true, env = "PLYGRID_OTLP", hide_env_values = true, value_name = "URL")]
    otlp: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// It logs warnings only, as `warning: ...`. Services log everything of note, with the time.
    Client,
    Coordinator,
    Worker,
}

/// Sends the last spans when it is dropped, which needs the runtime to be still there.
#[derive(Debug)]
pub struct Tracing(SdkTracerProvider);

impl Drop for Tracing {
    fn drop(&mut self) {
        if let Err(cause) = self.0.shutdown_with_timeout(LAST_EXPORT) {
            tracing::warn!("the last spans did not reach the collector: {cause}");
        }
    }
}

impl LogFlags {
    pub fn is_json(&self) -> bool {
        self.log_format == Format::Json
    }

    /// `PLYGRID_LOG` overrides what is logged: a level, or a list like `warn,plygrid=debug`.
    pub fn start(&self, role: Role) -> anyhow::Result<Tracing> {
        let default = if role == Role::Client { "warn" } else { "warn,plygrid=info" };
        let filter = env::var("PLYGRID_LOG").unwrap_or_else(|_| default.to_owned());
        // `Targets` takes a space for part of a name, and an empty item for the level `error`.
        let items = Vec::from_iter(filter.split([',', ' ']).filter(|item| !item.is_empty()));
        let filter = items.join(",").parse::<Targets>();
        let filter = filter.map_err(|error| usage(format_args!("PLYGRID_LOG: {error}")))?;
        let logs = tracing_subscriber::fmt::layer()
            .with_writer(|| AboveDisplays)
            .with_target(false)
            .log_internal_errors(false)
            .with_ansi(io::stderr().is_terminal() && env::var_os("NO_COLOR").is_none());
        let logs = match (self.log_format, role) {
            (Format::Json, _) => logs.json().flatten_event(true).with_span_list(false).boxed(),
            (Format::Text, Role::Client) => logs.event_format(Plain).boxed(),
            (Format::Text, _) => logs.boxed(),
        };
        let provider = self.provider(role)?;
        let traces = tracing_opentelemetry::layer()
            .with_tracer(provider.tracer("plygrid"))
            .with_location(false)
            .with_filter(Targets::new().with_target("plygrid", Level::INFO));
        tracing_subscriber::registry().with(logs.with_filter(filter)).with(traces).init();
        Ok(Tracing(provider))
    }

    /// Without a collector, spans still get the ids that tie the logs of several processes together.
    fn provider(&self, role: Role) -> anyhow::Result<SdkTracerProvider> {
        let name = format!("plygrid-{role:?}").to_lowercase();
        let provider = SdkTracerProvider::builder()
            .with_resource(Resource::builder().with_service_name(name).build());
        let Some(url) = &self.otlp else { return Ok(provider.build()) };
        let endpoint = Endpoint::new(url.clone())
            .ok()
            .filter(|endpoint| matches!(endpoint.uri().scheme_str(), Some("http" | "https")));
        let endpoint =
            endpoint.ok_or_else(|| usage("--otlp: expected an address like http://HOST:4317"))?;
        let exporter = SpanExporter::builder()
            .with_tonic()
            .with_channel(endpoint.timeout(LAST_EXPORT).connect_lazy());
        Ok(provider.with_batch_exporter(exporter.build()?).build())
    }
}

struct Plain;

impl<S, N> FormatEvent<S, N> for Plain
where
    S: Subscriber + for<'a> LookupSpan<'a>,
    N: for<'a> FormatFields<'a> + 'static,
{
    fn format_event(
        &self,
        context: &FmtContext<'_, S, N>,
        mut writer: Writer<'_>,
        event: &Event<'_>,
    ) -> fmt::Result {
        match *event.metadata().level() {
            Level::ERROR => writer.write_str("error: ")?,
            Level::WARN => writer.write_str("warning: ")?,
            _ => {}
        }
        context.format_fields(writer.by_ref(), event)?;
        writeln!(writer)
    }
}
