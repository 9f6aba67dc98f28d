//! What the OpenAPI schemas of several views share.

use utoipa::openapi::{Object, Type};

/// A string that is one of `names`.
pub fn one_of<'a>(names: impl IntoIterator<Item = &'a str>) -> Object {
    Object::builder().schema_type(Type::String).enum_values(Some(names)).build()
}
