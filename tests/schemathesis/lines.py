"""Checks each line of a JSON Lines file against a schema of an OpenAPI description."""

import json
import sys
from pathlib import Path

import jsonschema_rs

description, name, file = sys.argv[1:]
components = json.loads(Path(description).read_text())["components"]
schema = {"$ref": f"#/components/schemas/{name}", "components": components}
validator = jsonschema_rs.Draft202012Validator(schema)
lines = Path(file).read_text().splitlines()
assert lines, "the reply is empty"
for line in lines:
    validator.validate(json.loads(line))
