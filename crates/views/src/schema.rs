//! What the OpenAPI schemas of several views share.

use utoipa::openapi::{Object, Type};

/// A string that is one of `names`.
pub fn one_of<'a>(names: impl IntoIterator<Item = &'a str>) -> Object {
    Object::builder().schema_type(Type::String).enum_values(Some(names)).build()
}

/// utoipa drops the doc comment of a field that has a `schema_with`, so its schema has to say it.
pub fn described(description: &str, mut schema: Object) -> Object {
    schema.description = Some(description.to_owned());
    schema
}
