package traces

import (
	"encoding/json"
	"strings"
	"unicode"

	"github.com/tidwall/gjson"

	"ocena/internal/base/plain"
	"ocena/internal/parts/chat"
)

// toolKey is alike for weather.get and Weather-Get.
func toolKey(name string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, name)
}

func canonical(value gjson.Result) string { return plain.Sorted([]byte(value.Raw), "") }

// plainArguments takes off what decorators record around a function's arguments.
func plainArguments(value gjson.Result) gjson.Result {
	value = chat.Decode(value)
	o := Members(value)
	switch positional := o["args"].Array(); {
	case o["inputstr"].Exists():
		return chat.Decode(o.First("inputs", "inputstr"))
	case o["type"].Str == "tool_call":
		return o["args"]
	case o["kwargs"].IsObject() && len(positional) == 0 && len(o) <= 3:
		return o["kwargs"]
	case o["kwargs"].IsObject() && len(positional) == 1 && positional[0].IsObject() && !Filled(o["kwargs"]):
		return positional[0]
	case len(o) == 1 && o["input"].IsObject():
		return o["input"]
	}
	return value
}

// plainResult takes off LangChain's tool message and MCP's list of blocks.
func plainResult(value gjson.Result) gjson.Result {
	value = chat.Decode(value)
	o := Members(value)
	if o["type"].Str == "tool" && o["data"].IsObject() {
		o = Members(o["data"])
	}
	if o["toolcallid"].Exists() || chat.IsPart(o["content"].Get("0")) {
		value = o["content"]
	}
	if value.IsArray() && value.Get("#").Int() == 1 && chat.IsPart(value.Get("0")) {
		value = value.Get("0.text")
	}
	return chat.Decode(value)
}

func rawOf(value gjson.Result) json.RawMessage {
	switch value.Type {
	case gjson.Null:
		return nil
	case gjson.String:
		return chat.Value(value.Str)
	}
	return json.RawMessage(strings.ToValidUTF8(value.Raw, "\uFFFD"))
}
