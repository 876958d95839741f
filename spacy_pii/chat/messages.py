"""Anthropic's Messages."""

import re
from collections.abc import Iterator
from typing import Any

from spacy_pii.chat.walking import Json, Walker, objects, refuse
from spacy_pii.restoring.replies import Replies

PATH = "/messages"

_KEPT = "model stream max_tokens temperature top_p top_k thinking tool_choice service_tier speed cache_control"
_CITATION = "type document_index search_result_index start_char_index end_char_index start_block_index end_block_index"
_DELTAS = {"text_delta": "text", "input_json_delta": "partial_json"}
_ERRORS = {
    401: "authentication_error",
    403: "permission_error",
    404: "not_found_error",
    413: "request_too_large",
    429: "rate_limit_error",
    504: "timeout_error",
}


def anonymize(request: Json, walk: Walker) -> Json:
    content = walk.each(lambda block: _block(block, walk))
    output_format = walk.of("type", schema=walk.schema)
    prompt = {
        "container": refuse("a container on the provider's side"),
        "mcp_servers": refuse("a server that the provider would call"),
        "tools": walk.each(lambda tool: _tool(tool, walk)),
        "output_config": walk.of("effort", format=output_format),
        "output_format": output_format,
        "system": content,
        "stop_sequences": walk.each(walk.data),
        "messages": walk.each(walk.of("role", content=content)),
    }
    return walk.request(request, _KEPT, prompt, {"metadata": walk.data})


def _tool(tool: Any, walk: Walker) -> Any:
    """Only the tools that the client runs are allowed. Those that Anthropic defines have a date in their type."""
    kept = "type name strict cache_control defer_loading eager_input_streaming allowed_callers"
    handle = walk.of(kept, description=walk.text, input_schema=walk.schema, input_examples=walk.data)
    kind = re.sub(r"_\d{8}$", "", str(tool.get("type") or "custom")) if isinstance(tool, dict) else None
    kinds = dict.fromkeys(("custom", "bash", "text_editor", "memory", "computer"), lambda _: handle(tool))
    return walk.by_type({"type": kind}, "a tool", kinds)


def _block(block: Any, walk: Walker) -> Any:
    content = walk.each(lambda inner: _block(inner, walk))
    sources = {"text": walk.of("type media_type", data=walk.text), "content": walk.of("type", content=content)}
    citation = walk.of(_CITATION, cited_text=walk.text, document_title=walk.text, title=walk.text, source=walk.text)
    kept = "type cache_control"
    blocks = {
        "text": walk.of(kept, text=walk.text, citations=walk.each(citation)),
        "image": walk.of(kept, source=walk.picture),
        "document": walk.of(
            f"{kept} citations",
            title=walk.text,
            context=walk.text,
            source=lambda source: walk.by_type(source, "a document", sources),
        ),
        "search_result": walk.of(f"{kept} citations", source=walk.text, title=walk.text, content=content),
        "tool_use": walk.of(f"{kept} id name caller toolset_name", input=walk.data),
        "tool_result": walk.of(f"{kept} tool_use_id is_error toolset_name", content=content),
        "tool_reference": walk.of(f"{kept} tool_name"),
        "thinking": lambda thought: walk.signed(thought, walk.of(kept, thinking=walk.text)),
        "redacted_thinking": lambda thought: walk.signed(thought, walk.data),
    }
    return walk.by_type(block, "content", blocks)


def restore(reply: Any, replies: Replies, echoed: Json) -> None:
    replies.members(reply, "stop_sequence")
    for block in objects(reply.get("content")):
        _restore_block(block, replies)
        if not block.get("signature"):
            replies.members(block, "thinking")


def _restore_block(block: Json, replies: Replies) -> None:
    replies.members(block, "text", "input")
    for citation in objects(block.get("citations")):
        replies.members(citation, "cited_text", "document_title", "title", "source")


def restore_event(event: Json, replies: Replies, echoed: Json) -> Iterator[Json]:
    """Thinking is never restored in a stream, since its signature comes last."""
    kind, delta = event.get("type"), event.get("delta") or {}
    if kind == "message_start":
        restore(event["message"], replies, echoed)
    elif kind == "content_block_start":
        block = event["content_block"]
        text = block.pop("text", None)
        _restore_block(block, replies)
        block |= {} if text is None else {"text": replies.feed((event["index"], "text_delta"), text)}
    elif key := _DELTAS.get(delta.get("type", "")):
        delta[key] = replies.feed((event["index"], delta["type"]), delta[key])
    elif delta.get("type") == "citations_delta":
        _restore_block({"citations": [delta.get("citation")]}, replies)
    elif kind in ("content_block_stop", "message_delta", "message_stop", "error"):
        yield from _rests(replies, event.get("index"))
        replies.members(delta, "stop_sequence")
    yield event


def end_stream(last: Json, replies: Replies) -> Iterator[Json]:
    return _rests(replies, None)


def _rests(replies: Replies, ended: int | None) -> Iterator[Json]:
    for index, kind in list(replies.open):
        if ended in (None, index) and (rest := replies.flush((index, kind))):
            yield {"type": "content_block_delta", "index": index, "delta": {"type": kind, _DELTAS[kind]: rest}}


def error(status: int, message: str) -> Json:
    kind = _ERRORS.get(status, "api_error" if status >= 500 else "invalid_request_error")
    return {"type": "error", "error": {"type": kind, "message": message}}
