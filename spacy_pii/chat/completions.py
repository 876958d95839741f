"""OpenAI's Chat Completions."""

import re
from collections.abc import Iterator
from typing import Any

from spacy_pii.chat.walking import Json, Walker, objects, refuse
from spacy_pii.errors import InputError
from spacy_pii.restoring.replies import Replies

PATH = "/chat/completions"

_KEPT = (
    "model stream stream_options temperature top_p top_k n seed max_tokens max_completion_tokens frequency_penalty "
    "presence_penalty logprobs top_logprobs tool_choice function_call parallel_tool_calls reasoning_effort verbosity "
    "service_tier store prompt_cache_retention prompt_cache_options"
)
_TEXTS = ("reasoning_content", "reasoning", "content", "refusal")
_ANTHROPIC_BLOCKS = ("tool_use", "tool_result", "image", "document", "search_result", "thinking", "redacted_thinking")
_CALLS = {"function": "arguments", "custom": "input"}


def anonymize(request: Json, walk: Walker) -> Json:
    if not isinstance(request.get("messages"), list):
        raise InputError("A chat request needs `messages`, a list.")
    function = walk.of("name strict", description=walk.text, parameters=walk.schema)
    tools = {
        "function": walk.of("type cache_control", function=function),
        "custom": walk.of("type", custom=walk.of("name", description=walk.text)),
    }
    prompt = {
        "audio": refuse("a request for audio"),
        "web_search_options": lambda _: refuse("a search on the provider's side")(True),  # even {} turns it on
        "modalities": lambda kinds: kinds if kinds == ["text"] else refuse("a request for more than text")(kinds),
        "logit_bias": lambda bias: (
            bias if isinstance(bias, dict) and all(map(str.isdecimal, bias)) else walk.data(bias)
        ),
        "tools": walk.each(lambda tool: walk.by_type(tool, "a tool", tools, "function")),
        "functions": walk.each(function),
        "response_format": walk.of(
            "type", json_schema=walk.of("name strict", description=walk.text, schema=walk.schema), schema=walk.schema
        ),
        "messages": walk.each(lambda message: _message(message, walk)),
    }
    others = {"stop": walk.each(walk.data), "prediction": walk.of("type", content=lambda parts: _content(parts, walk))}
    return walk.request(request, _KEPT, prompt, others | about_the_user(walk))


def about_the_user(walk: Walker) -> Json:
    """Return the handlers for the fields that tell OpenAI who is asking."""
    ids = dict.fromkeys(("user", "safety_identifier"), walk.under("user_id"))
    return ids | {"prompt_cache_key": walk.text, "metadata": walk.data}


def _message(message: Any, walk: Walker) -> Any:
    def speaker(name: Any) -> Any:
        if message.get("role") in ("tool", "function") or (new := walk.under("name")(name)) == name:
            return name
        return re.sub(r"[\s<|\\/>]", "_", str(new))  # the API allows none of these

    def signed(block: Any) -> Any:
        return walk.signed(block, walk.data)

    function = walk.of("name", arguments=walk.text, parsed_arguments=walk.data)
    call = walk.of(
        "id type index",
        function=function,
        custom=walk.of("name", input=walk.text),
        extra_content=walk.of(google=walk.of("thought_signature")),
    )
    return walk.fields(
        message,
        "role tool_call_id cache_control",
        audio=refuse("audio"),
        images=lambda images: images and walk.picture(images),
        name=speaker,
        reasoning_content=walk.text,
        reasoning=walk.text,
        reasoning_details=walk.each(signed),
        thinking_blocks=walk.each(signed),
        content=lambda parts: _content(parts, walk),
        refusal=walk.text,
        function_call=function,
        tool_calls=walk.each(call),
    )


def _content(content: Any, walk: Walker) -> Any:
    text = walk.of("type cache_control prompt_cache_breakpoint", text=walk.text, refusal=walk.text)
    parts = {"text": text, "refusal": text, "image_url": walk.of("type cache_control", image_url=walk.picture)}

    def examine(part: Any) -> Any:
        if isinstance(part, dict) and part.get("type") in _ANTHROPIC_BLOCKS:
            raise InputError(
                f"The request has Anthropic's `{part['type']}` block, but this call takes OpenAI's chat format. "
                "Convert the request, or send it to the gateway's /v1/messages."
            )
        return walk.by_type(part, "content", parts)

    return walk.each(examine)(content)


def restore(reply: Any, replies: Replies, echoed: Json) -> None:
    for choice in objects(reply.get("choices")):
        if isinstance(choice.get("message"), dict):
            restore_message(choice["message"], replies)
    if "metadata" in reply and "metadata" in echoed:
        reply["metadata"] = echoed["metadata"]


def restore_message(message: Json, replies: Replies) -> None:
    replies.members(message, *_TEXTS, "parsed")
    replies.members(message.get("function_call"), "arguments")
    for call in objects(message.get("tool_calls")):
        for kind, key in _CALLS.items():
            replies.members(call.get(kind), key, "parsed_arguments")


def restore_event(event: Json, replies: Replies, echoed: Json) -> Iterator[Json]:
    for choice in objects(event.get("choices")):
        index, delta = choice.get("index", 0), choice.get("delta") or {}
        places: list[tuple[Any, Json, str]] = [((index, key), delta, key) for key in _TEXTS]
        places.append(((index, "function_call"), delta.get("function_call") or {}, "arguments"))
        for at, call in enumerate(objects(delta.get("tool_calls"))):
            number = call.get("index", at)
            places += [((index, kind, number), call.get(kind) or {}, key) for kind, key in _CALLS.items()]
        for place, holder, key in places:
            if holder.get(key) and isinstance(holder[key], str):
                holder[key] = replies.feed(place, holder[key])
            elif holder.get(key):
                holder[key] = replies.whole(holder[key])
        # Clients take the text as complete once a call begins, and the reasoning once the text does.
        ended = _TEXTS if delta.get("tool_calls") else _TEXTS[:2] if (index, "content") in replies.open else ()
        for place in list(replies.open):
            if place[0] == index and (choice.get("finish_reason") or place[1] in ended):
                choice["delta"] = _with_rest(delta, place, replies.flush(place))
    yield event


def end_stream(last: Json, replies: Replies) -> Iterator[Json]:
    for place in list(replies.open):
        if delta := _with_rest({}, place, replies.flush(place)):
            head = {key: last[key] for key in ("id", "object", "created", "model") if key in last}
            yield head | {"choices": [{"index": place[0], "delta": delta, "finish_reason": None}]}


def _with_rest(delta: Json, place: tuple[Any, ...], rest: str) -> Json:
    if not rest:
        return delta
    holder, key = delta, place[1]
    if key == "function_call":
        delta[key] = holder = delta.get(key) or {}
        key = "arguments"
    elif key in _CALLS:
        delta["tool_calls"] = calls = delta.get("tool_calls") or []
        call = next((call for at, call in enumerate(calls) if call.get("index", at) == place[2]), None)
        if call is None:
            calls.append(call := {"index": place[2]})
        call[key] = holder = call.get(key) or {}
        key = _CALLS[key]
    holder[key] = (holder.get(key) or "") + rest
    return delta


def error(status: int, message: str) -> Json:
    kind = "server_error" if status >= 500 else "rate_limit_error" if status == 429 else "invalid_request_error"
    return {"error": {"message": message, "type": kind, "param": None, "code": None}}
