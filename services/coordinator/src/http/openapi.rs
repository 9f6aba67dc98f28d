//! Completes the OpenAPI description with what is true of every route.

use plygrid_records::ReviewSchemas;
use serde_json::{Value, json};
use utoipa::openapi::security::{Http, HttpAuthScheme, SecurityScheme};
use utoipa::{Modify, OpenApi, ToResponse};

use super::explore::GrowthJson;
use super::games::Progress;
use super::refusal::ErrorBody;

#[derive(OpenApi)]
#[openapi(
    info(
        title = "plygrid",
        version = "1",
        description = "Chess and Go analysis over HTTP, with the tokens and limits of the gRPC \
            API. A client that goes away cancels its work. Evaluations are from White's view in \
            chess, and from Black's in Go. Replies may gain fields in later releases.",
    ),
    servers((url = "..", description = "Wherever this description was fetched from, also behind a proxy.")),
    security(("token" = []), ()),
    components(responses(Refusal), schemas(ErrorBody, GrowthJson, Progress)),
    modifiers(&BearerScheme),
)]
struct ApiDoc;

/// 400 for a fault in the request; 401 without a known token; 403 beyond the token's scope or
/// caps, or from another site; 404; 408 for a body that has gone silent; 409 if the cluster or
/// the job is in no state for it; 413 for a body that is too large, also when unpacked;
/// 429 with `Retry-After`; 500 if an engine or the storage failed; 503 during shutdown.
#[derive(ToResponse)]
#[response(headers(("Retry-After" = u64, description = "With 429, in seconds.")))]
#[expect(dead_code, reason = "it is only described")]
struct Refusal(ErrorBody);

struct BearerScheme;

impl Modify for BearerScheme {
    fn modify(&self, description: &mut utoipa::openapi::OpenApi) {
        let mut scheme = Http::new(HttpAuthScheme::Bearer);
        scheme.description = Some("Needed if the coordinator was given tokens.".to_owned());
        let components = description.components.get_or_insert_default();
        components.add_security_scheme("token", SecurityScheme::Http(scheme));
    }
}

/// The whole description, from that of the `routes`.
pub(super) fn complete(routes: utoipa::openapi::OpenApi) -> Value {
    let mut description =
        json!(ApiDoc::openapi().merge_from(routes).merge_from(ReviewSchemas::openapi()));
    for operation in children(&mut description["paths"]).flat_map(children) {
        operation["responses"]["default"] = json!({ "$ref": "#/components/responses/Refusal" });
        let parameters = operation.get_mut("parameters").into_iter().flat_map(children);
        parameters.for_each(|parameter| forbid_null(&mut parameter["schema"]));
    }
    fix_nullability(&mut description["components"]["schemas"]);
    description
}

/// utoipa lets an `Option` be both absent and `null`. In a request, which is the kind of object
/// that allows no other fields, it may only be absent. In a reply it may only be `null`.
fn fix_nullability(schema: &mut Value) {
    if schema["additionalProperties"] == false {
        for property in children(&mut schema["properties"]) {
            forbid_null(property);
            // These are Rust's defaults, such as "" and `null`, and not what a request gets.
            property.as_object_mut().and_then(|property| property.remove("default"));
        }
    } else if let Some(properties) = schema["properties"].as_object() {
        let was_required = |name: &str| items(&schema["required"]).any(|other| other == name);
        let required = properties.iter().filter(|(name, it)| was_required(name) || allows_null(it));
        schema["required"] = required.map(|(name, _)| name.as_str()).collect();
    }
    children(schema).for_each(fix_nullability);
}

/// `null` is one of a schema's types, or one of its alternatives.
fn allows_null(schema: &Value) -> bool {
    items(&schema["type"]).any(|name| name == "null")
        || items(&schema["oneOf"]).any(|choice| choice["type"] == "null")
}

/// Turns the schema of an `Option<T>` into that of `T`.
fn forbid_null(schema: &mut Value) {
    if !allows_null(schema) {
        return;
    }
    // utoipa puts `null` last.
    if schema["type"].is_array() {
        schema["type"] = schema["type"][0].take();
    } else if let Value::Object(outer) = schema
        && let Some(mut choices) = outer.remove("oneOf")
        && let Value::Object(inner) = choices[0].take()
    {
        *outer = inner.into_iter().chain(std::mem::take(outer)).collect();
    }
}

fn items(array: &Value) -> impl Iterator<Item = &Value> {
    array.as_array().into_iter().flatten()
}

fn children(value: &mut Value) -> Box<dyn Iterator<Item = &mut Value> + '_> {
    match value {
        Value::Object(members) => Box::new(members.values_mut()),
        Value::Array(items) => Box::new(items.iter_mut()),
        _ => Box::new(std::iter::empty()),
    }
}
