//! Carries a trace from one process to the next, as a W3C `traceparent`.

use std::collections::HashMap;
use std::sync::Arc;

use opentelemetry::propagation::TextMapPropagator;
use opentelemetry::trace::TraceContextExt;
use opentelemetry_sdk::propagation::TraceContextPropagator;
use tracing::Span;
use tracing_opentelemetry::OpenTelemetrySpanExt;

/// A place in a trace, or nothing where the process does not trace.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Trace(Arc<str>);

impl Trace {
    /// The name of the header in which it travels.
    pub const HEADER: &str = "traceparent";

    /// Text that is no `traceparent` does no harm: a new trace begins.
    pub fn new(traceparent: &str) -> Self {
        Self(traceparent.into())
    }

    /// The span that the caller is in.
    pub fn current() -> Self {
        let mut headers = HashMap::new();
        TraceContextPropagator::new().inject_context(&Span::current().context(), &mut headers);
        headers.get(Self::HEADER).map(|text| Self::new(text)).unwrap_or_default()
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// Makes a new `span` a child of this place, and fills in its `trace_id` field for the logs.
    pub fn adopt(&self, span: Span) -> Span {
        let headers = HashMap::from([(Self::HEADER.to_owned(), self.0.to_string())]);
        let parent = TraceContextPropagator::new().extract(&headers);
        if span.set_parent(parent).is_ok() {
            let id = span.context().span().span_context().trace_id();
            span.record("trace_id", tracing::field::display(id));
        }
        span
    }
}
