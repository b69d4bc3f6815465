package otlp

import (
	"cmp"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"ocena/internal/parts/traces"
)

func isJaeger(o traces.Object) bool { return o["operationname"].Exists() }

// jaegerSpan reads a span as Jaeger's pages and its /api/traces give it. Times are in microseconds.
func jaegerSpan(o traces.Object) (recorded, []traces.Event) {
	attributes := jaegerTags(o["tags"])
	start := time.UnixMicro(o["starttime"].Int()).UTC()
	span := traces.Span{
		ID:     hexID(o["spanid"].Str),
		Parent: hexID(cmp.Or(o["references"].Get(`#(refType=="CHILD_OF").spanID`).Str, o["parentspanid"].Str)),
		Name:   o["operationname"].Str,
		Start:  start,
		End:    start.Add(time.Duration(o["duration"].Int()) * time.Microsecond),
		Failed: attributes["error"].Bool() || attributes["otel.status_code"].Str == "ERROR",
	}
	var events []traces.Event
	for _, log := range o["logs"].Array() {
		fields := jaegerTags(log.Get("fields"))
		events = append(events, traces.Event{Name: fields["event"].Str, Attributes: fields})
	}
	return recorded{span, attributes}, events
}

func jaegerTags(tags gjson.Result) traces.Attributes {
	attributes := traces.Attributes{}
	for _, tag := range tags.Array() {
		attributes[tag.Get("key").Str] = tag.Get("value")
	}
	return attributes
}

// jaegerResource is the tags of a trace's processes, in the form of OTLP's resource.
func jaegerResource(processes gjson.Result) gjson.Result {
	var all []string
	for _, process := range processes.Get("@values").Array() {
		for _, tag := range process.Get("tags").Array() {
			all = append(all, traces.Quote(tag.Get("key").Str)+":"+cmp.Or(tag.Get("value").Raw, "null"))
		}
	}
	return gjson.Parse(`{"attributes":{` + strings.Join(all, ",") + `}}`)
}
