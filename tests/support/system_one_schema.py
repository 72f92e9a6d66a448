"""Checks a JSON list of requests on stdin against the official System One SDK's schema, and prints how many passed."""

import importlib
import json
import sys

# By name, since the type checker runs without the SDK.
schema = importlib.import_module("typesafe_sdk._schemas.models").SystemOneRequest
requests = json.load(sys.stdin)
for request in requests:
    parsed = schema.model_validate(request, strict=True)
    # The schema ignores a field that it does not know, so a misspelt one would otherwise pass.
    if parsed.model_dump(mode="json", exclude_unset=True) != request:
        sys.exit(f"The schema drops part of {request}")
print(len(requests))
