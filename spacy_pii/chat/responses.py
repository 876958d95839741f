"""OpenAI's Responses."""

from collections.abc import Iterator
from typing import Any

from spacy_pii.chat import completions
from spacy_pii.chat.walking import Json, Walker, objects, refuse
from spacy_pii.restoring.replies import Replies

PATH = "/responses"
error = completions.error

_KEPT = (
    "model stream stream_options temperature top_p top_logprobs max_output_tokens max_tool_calls tool_choice "
    "parallel_tool_calls reasoning include service_tier store truncation prompt_cache_retention prompt_cache_options"
)
_STATE = ("previous_response_id", "conversation", "prompt", "background", "context_management")
#: Each text that comes in deltas, and its key in the event that ends it.
_STREAMED = {
    "response.output_text": "text",
    "response.refusal": "refusal",
    "response.reasoning_text": "text",
    "response.function_call_arguments": "arguments",
    "response.custom_tool_call_input": "input",
}
_PLACE = ("item_id", "output_index", "content_index")


def anonymize(request: Json, walk: Walker) -> Json:
    prompt = {key: refuse(f"`{key}`, a state on the provider's side") for key in _STATE} | {
        "tools": walk.each(lambda tool: _tool(tool, walk)),
        "text": walk.of("verbosity", format=walk.of("type name strict", description=walk.text, schema=walk.schema)),
        "instructions": walk.text,
        "input": walk.each(lambda item: _item(item, walk)),
    }
    return walk.request(request, _KEPT, prompt, completions.about_the_user(walk))


def _tool(tool: Any, walk: Walker) -> Any:
    own = walk.of(
        "type name strict defer_loading allowed_callers",
        description=walk.text,
        parameters=walk.schema,
        output_schema=walk.schema,
        tools=walk.each(lambda inner: _tool(inner, walk)),
    )
    return walk.by_type(tool, "a tool", dict.fromkeys(("function", "custom", "namespace"), own))


def _item(item: Any, walk: Walker) -> Any:
    text = walk.of("type prompt_cache_breakpoint", text=walk.text, refusal=walk.text, logprobs=lambda _: [])
    parts = dict.fromkeys(("input_text", "output_text", "refusal", "summary_text", "reasoning_text"), text)
    parts["input_image"] = walk.of("type detail", image_url=walk.picture, file_id=walk.picture)
    content = walk.each(lambda part: walk.by_type(part, "content", parts))
    kept = "type id status role phase call_id name namespace"
    call, output = walk.of(kept, arguments=walk.text, input=walk.text), walk.of(kept, output=content)
    items = {
        "message": walk.of("type id status role phase", content=content),
        "function_call": call,
        "custom_tool_call": call,
        "function_call_output": output,
        "custom_tool_call_output": output,
        "reasoning": lambda block: walk.signed(block, walk.of(kept, summary=content, content=content)),
    }
    return walk.by_type(item, "an item", items, "message" if isinstance(item, dict) and "role" in item else "")


def restore(reply: Any, replies: Replies, echoed: Json) -> None:
    for item in objects(reply.get("output")):
        _restore_item(item, replies)
    replies.members(reply, "output_text")
    reply.update({key: value for key, value in echoed.items() if key in reply})


def _restore_item(item: Json, replies: Replies) -> None:
    """A summary of reasoning is never restored, since a stream does not tell in time whether it is signed."""
    if not item.get("encrypted_content"):
        replies.members(item, "arguments", "input")
        for part in objects(item.get("content")):
            replies.members(part, "text", "refusal")


def restore_event(event: Json, replies: Replies, echoed: Json) -> Iterator[Json]:
    kind, _, step = str(event.get("type")).rpartition(".")
    if kind in _STREAMED and step == "delta":
        place = (kind, *((key, event[key]) for key in _PLACE if key in event))
        yield event | {"delta": replies.feed(place, event["delta"])}
        return
    if step in ("done", "completed", "incomplete", "failed"):
        yield from _rests(replies, event)
    counted = replies.left_alone
    if kind in _STREAMED:
        replies.members(event, _STREAMED[kind])
    elif kind == "response.content_part":
        replies.members(event.get("part"), "text", "refusal")
    elif kind == "response.output_item":
        _restore_item(event["item"], replies)
    elif isinstance(event.get("response"), dict):
        restore(event["response"], replies, echoed)
    replies.left_alone = counted  # these events repeat the deltas
    yield event


def end_stream(last: Json, replies: Replies) -> Iterator[Json]:
    return _rests(replies, {"sequence_number": 0} if "sequence_number" in last else {})


def _rests(replies: Replies, ending: Json) -> Iterator[Json]:
    """Yield a last delta for each text that lies in what an event ends."""
    for place in list(replies.open):
        kind, *where = place
        if all(ending.get(key, value) == value for key, value in where) and (rest := replies.flush(place)):
            event = {"type": f"{kind}.delta", **dict(where), "delta": rest}
            event |= {"logprobs": []} if kind == "response.output_text" else {}
            yield event | ({"sequence_number": 0} if "sequence_number" in ending else {})  # the stream numbers it
