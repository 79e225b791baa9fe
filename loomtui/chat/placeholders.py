"""What stands in for a model's answer where no model is called."""

from typing import Any

NOT_CALLED = "[No model is called in a preview.]"
_DEEPEST = 8
_MOST_ITEMS = 3


def fitting(schema: dict[str, Any]) -> Any:
    """A value that fits a JSON schema, so that the code after a structured call can still be tried."""
    try:
        return _value(schema, schema.get("$defs", {}), 0)
    except (AttributeError, LookupError, TypeError):  # The schema is no schema, as a real call would report.
        return None


def _value(rule: dict[str, Any], known: dict[str, Any], depth: int) -> Any:
    if depth > _DEEPEST:
        return None
    if "$ref" in rule:
        return _value(known[rule["$ref"].rpartition("/")[2]], known, depth)
    if "const" in rule or "enum" in rule:
        return rule["const"] if "const" in rule else rule["enum"][0]
    if options := rule.get("anyOf") or rule.get("oneOf"):
        return _value(options[0], known, depth + 1)
    kind = rule.get("type", "object")
    kind = kind[0] if isinstance(kind, list) else kind
    if kind == "object":
        return {name: _value(inner, known, depth + 1) for name, inner in rule.get("properties", {}).items()}
    if kind == "array" and "prefixItems" in rule:
        return [_value(inner, known, depth + 1) for inner in rule["prefixItems"]]
    if kind == "array":
        length = min(_MOST_ITEMS, rule.get("minItems", 1)) if depth < _DEEPEST // 2 else 0
        return [_value(rule.get("items", {}), known, depth + 1)] * length
    if kind in ("integer", "number"):
        return rule.get("minimum", 0)
    if kind == "string":
        return {"date": "2000-01-01", "date-time": "2000-01-01T00:00:00Z"}.get(rule.get("format", ""), NOT_CALLED)
    return False if kind == "boolean" else None
