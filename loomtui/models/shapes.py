"""The shape that a structured answer must have: a type that msgspec knows, or a JSON Schema."""

import json
from typing import Any

import msgspec

from loomtui.domain.errors import BadInput
from loomtui.domain.text import one_line
from loomtui.models.prompts import prompt

_JSON_TYPES = {str: "string", int: "integer", float: "number", bool: "boolean", list: "array", type(None): "null"}


class Misfit(Exception):
    """Says what is wrong with an answer, in words that go back to the model."""


class Shape:
    def __init__(self, wanted: type | dict[str, Any]) -> None:
        if isinstance(wanted, dict):
            self._check = _SchemaCheck(wanted).__call__
            self.schema = with_typed_enums(wanted)
        else:
            schema = msgspec.json.schema(wanted)
            self.schema = with_typed_enums(_inlined(schema, schema.pop("$defs", {})))
            self._check = lambda value: msgspec.convert(value, wanted)

    @property
    def instruction(self) -> str:
        return prompt("loomtui.models", "json", schema=json.dumps(self.schema, separators=(",", ":")))

    def read(self, text: str) -> Any:
        """The value in `text`. Models wrap it in thoughts, prose and code fences."""
        text = text.rpartition("</think>")[2].strip()
        start = min((at for at in (text.find("{"), text.find("[")) if at >= 0), default=0)
        try:
            value = json.JSONDecoder().raw_decode(text, 0 if text.startswith('"') else start)[0]
            msgspec.json.encode(value)  # Refuses half a surrogate pair, which could not be stored.
        except (ValueError, RecursionError):
            raise Misfit("it is not valid JSON") from None
        try:
            return self._check(value)
        except msgspec.ValidationError as error:
            raise Misfit(one_line(str(error))) from None


class _SchemaCheck:
    def __init__(self, schema: dict[str, Any]) -> None:
        import jsonschema  # type: ignore[import-untyped]
        import referencing

        try:
            jsonschema.Draft202012Validator.check_schema(schema)
        except jsonschema.SchemaError as error:
            raise BadInput(f"That is not a JSON Schema: {one_line(error.message)}") from None
        # With a registry of its own, it fetches no address that a `$ref` names.
        self._validator = jsonschema.Draft202012Validator(schema, registry=referencing.Registry())

    def __call__(self, value: Any) -> Any:
        from referencing.exceptions import Unresolvable

        try:
            error = next(self._validator.iter_errors(value), None)
        except (Unresolvable, RecursionError):
            raise BadInput("The JSON Schema has a $ref that cannot be followed within it.") from None
        if error:
            raise Misfit(one_line(f"{error.message} at {error.json_path}"))
        return value


def with_typed_enums(node: Any) -> Any:
    """`node` with a `type` beside each `enum`. For Gemini, litellm makes an object of whatever has no type."""
    if isinstance(node, list):
        return [with_typed_enums(item) for item in node]
    if not isinstance(node, dict):
        return node
    typed = {key: with_typed_enums(value) for key, value in node.items()}
    if isinstance(node.get("enum"), list) and "type" not in node:
        types = sorted({_JSON_TYPES.get(type(value), "object") for value in node["enum"]})
        typed["type"] = types[0] if len(types) == 1 else types
    return typed


def _inlined(node: Any, definitions: dict[str, Any]) -> Any:
    """`node` without references, which several providers do not follow."""
    if isinstance(node, list):
        return [_inlined(item, definitions) for item in node]
    if not isinstance(node, dict):
        return node
    if "$ref" in node:
        target = definitions[node["$ref"].rpartition("/")[2]]
        return _inlined({key: value for key, value in target.items() if key != "title"}, definitions)
    return {key: _inlined(value, definitions) for key, value in node.items()}
