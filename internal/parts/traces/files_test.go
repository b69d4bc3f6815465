package traces_test

import (
	"bytes"
	"compress/gzip"
	"encoding/binary"
	"errors"
	"io"
	"strings"
	"testing"

	"go.opentelemetry.io/collector/pdata/ptrace"
	"golang.org/x/text/encoding/unicode"

	"ocena/internal/parts/traces"
	"ocena/internal/parts/traces/otlp"
	"ocena/internal/tools/importer/langfuse"
)

func gzipped(text string) string {
	var out bytes.Buffer
	w := gzip.NewWriter(&out)
	_, _ = io.WriteString(w, text)
	_ = w.Close()
	return out.String()
}

func expectWeather(t *testing.T, format traces.Format, files map[string]string) {
	t.Helper()
	for name, text := range files {
		all, err := read(format, "-", text)
		if err != nil || len(all) != 1 {
			t.Errorf("%s: %d traces, %v", name, len(all), err)
		} else if got := brief(all[0].Read()); got != weather {
			t.Errorf("%s:\n%s", name, got)
		}
	}
}

func TestLangfuseExports(t *testing.T) {
	const (
		root = `{"id":"r","traceId":"t","type":"SPAN","startTime":"2026-08-01T09:00:00Z","input":"{\"query\":\"Weather in Oslo?\"}","output":"It rains."}`
		tool = `{"id":"c","traceId":"t","parentObservationId":"r","type":"TOOL","name":"weather","startTime":"2026-08-01T09:00:01Z","input":"{\"city\":\"Oslo\"}"}`
		csv  = `id,traceId,type,name,input,output` + "\r\n" + `r,t,SPAN,,"""Weather in Oslo?""",It rains.` + "\r\n" + `c,t,TOOL,weather,"{""city"":""Oslo""}",` + "\r\n"
	)
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(root + "\r\n" + tool)
	expectWeather(t, langfuse.Format(), map[string]string{
		"list":                   "[" + tool + ",\n" + root + "]",
		"pages":                  `{"data":[` + tool + `],"meta":{"cursor":"x"}}{"data":[` + root + `],"meta":{}}`,
		"overlapping lines":      "\ufeff" + root + "\n\n" + tool + "\n" + tool,
		"gzip":                   gzipped(root + tool),
		"UTF-16":                 utf16,
		"CSV":                    csv,
		"CSV from a spreadsheet": strings.Replace(csv, "id,traceId,type,name,input", "ID, Trace ID, Type, Name, Input", 1) + "  \r\n",
		"CSV by semicolons":      strings.ReplaceAll(csv, ",", ";"),
		"blob storage": `{"id":"c","trace_id":"t","type":"TOOL","name":"weather","start_time":"2026-08-01 09:00:01.000000","input":"{\"city\":\"Oslo\"}"}
			{"id":"s","trace_id":"t","name":"ok","value":1}
			{"id":"t","timestamp":"2026-08-01 09:00:00.000000","input":"Weather in Oslo?","output":"It rains."}`,
		"a root without input": `{"id":"t","input":null,"observations":[{"id":"r","type":"SPAN"},` + strings.Replace(root, `"r","traceId":"t","type":"SPAN"`, `"g","parentObservationId":"r","type":"GENERATION"`, 1) + "," + tool + "]}",
	})
}

func TestOTLPEncodings(t *testing.T) {
	request := ptrace.NewTraces()
	list := request.ResourceSpans().AppendEmpty().ScopeSpans().AppendEmpty().Spans()
	for i, attributes := range []map[string]any{
		{"gen_ai.input.messages": []any{map[string]any{"role": "user", "content": "Weather in Oslo?", "n": 1}}, "output.value": "It rains."},
		{"gen_ai.tool.name": "weather", "gen_ai.tool.call.arguments": map[string]any{"city": "Oslo"}},
	} {
		span := list.AppendEmpty()
		span.SetName("span")
		span.SetTraceID([16]byte{0xef, 0xbb, 0xbf, 0xff})
		span.SetSpanID([8]byte{byte(i + 1)})
		if err := span.Attributes().FromRaw(attributes); err != nil {
			t.Fatal(err)
		}
	}
	proto, _ := new(ptrace.ProtoMarshaler).MarshalTraces(request)
	text, _ := new(ptrace.JSONMarshaler).MarshalTraces(request)
	framed := string(append(binary.BigEndian.AppendUint32(nil, uint32(len(proto))), proto...))
	expectWeather(t, otlp.Format(), map[string]string{
		"protobuf": string(proto), "gzip": gzipped(string(proto)), "the Collector's file, with a retry": framed + framed,
		"JSON":                  "\n" + string(text),
		"ids in every spelling": string(text) + strings.ReplaceAll(string(text), "efbbbfff", "EFBBBFFF") + strings.ReplaceAll(string(text), "efbbbfff"+strings.Repeat("0", 24), "77u//wAAAAAAAAAAAAAAAA=="),
		"messages as logs": spans(`s1 0 chat|{"gen_ai.operation.name":"chat"}
			s2 0 execute_tool weather|{"input.value":{"city":"Oslo"}}`) + `{"resourceLogs":[{"scopeLogs":[{"logRecords":[
			{"traceId":"ab","spanId":"s1","eventName":"gen_ai.user.message","body":{"stringValue":"{\"content\":\"Weather in Oslo?\"}"}},
			{"traceId":"ab","spanId":"s1","eventName":"gen_ai.choice","body":{"stringValue":"{\"message\":{\"content\":\"It rains.\"}}"}}]}]}]}`,
	})
	for cut := 1; cut < len(proto); cut++ {
		if _, err := read(otlp.Format(), "-", string(proto[:cut])); err == nil && cut > 2 {
			t.Errorf("protobuf cut after %d bytes was taken as whole", cut)
		}
	}
}

func TestBrokenFilesSayWhere(t *testing.T) {
	for text, want := range map[string]string{
		"{\"id\":1}\n\n{\"id\":2,\n\"a\":[1,]}\n\n": "standard input:4: not valid JSON",
		`{"data":[{"id":1}`:                         "standard input:1: not valid JSON: unexpected EOF",
		"<html>":                                    "standard input:1: neither JSON nor",
		"id,input\na,b,c":                           "standard input:2: neither JSON nor valid CSV",
		gzipped(`{"id":1}`)[:20]:                    "unexpected EOF",
	} {
		if _, err := read(langfuse.Format(), "-", text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: %v, want %s", text, err, want)
		}
	}
}

type endless struct{}

func (endless) Read(p []byte) (int, error) { return copy(p, bytes.Repeat([]byte("a"), len(p))), nil }

func TestRecordLimit(t *testing.T) {
	err := traces.Objects(io.MultiReader(strings.NewReader(`{"a":"`), endless{}), nil, nil, nil)
	if !errors.Is(err, traces.ErrTooLarge) {
		t.Error(err)
	}
}
