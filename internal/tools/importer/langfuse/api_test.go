package langfuse

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"ocena/internal/testenv/openapi"
)

type object = map[string]any

// spec checks requests and replies against Langfuse's own definition of its API.
type spec struct{ *openapi.Definition }

func loadSpec(t *testing.T) *spec { return &spec{openapi.Langfuse(t)} }

func (s *spec) validate(path, within string, value any) error {
	return s.Validate("get", path, within, value)
}

func (s *spec) checkRequest(path string, r *http.Request) error {
	parameters := s.Document["paths"].(object)[path].(object)["get"].(object)["parameters"].([]any)
	for name, values := range r.URL.Query() {
		at := slices.IndexFunc(parameters, func(p any) bool { return p.(object)["name"] == name })
		if at < 0 {
			return fmt.Errorf("%s has no parameter %s", path, name)
		}
		if len(values) > 1 && parameters[at].(object)["schema"].(object)["type"] != "array" {
			return fmt.Errorf("%s takes %s once", path, name)
		}
		var value any = values[0]
		switch parameters[at].(object)["schema"].(object)["type"] {
		case "integer":
			value = json.Number(values[0])
		case "array":
			value = []any{values[0]}
		}
		if err := s.validate(path, "parameters/"+strconv.Itoa(at), value); err != nil {
			return err
		}
		// The server drops a misspelt group without a word.
		for group := range strings.SplitSeq(values[0], ",") {
			if name == "fields" && !strings.Contains(parameters[at].(object)["description"].(string), group) {
				return fmt.Errorf("%s has no field group %s", path, group)
			}
		}
	}
	return nil
}

var nine = time.Date(2026, 8, 1, 9, 0, 0, 0, time.UTC)

// project holds three traces, of which t0 starts a second before nine.
func project() (observations []object) {
	for i := range 3 {
		trace, start := "t"+strconv.Itoa(i), nine.Add(time.Duration(i)*time.Minute-time.Second)
		for j, o := range []object{
			{"type": "AGENT", "name": "agent", "parentObservationId": nil, "input": `{"query":"Refund ` + trace + `"}`, "output": "Done."},
			{"type": "TOOL", "name": "refund", "parentObservationId": trace + "-0", "input": `{"n":1}`, "output": "ok"},
		} {
			o["id"], o["traceId"], o["startTime"] = fmt.Sprint(trace, "-", j), trace, start.Add(time.Duration(j)*2*time.Second).Format(time.RFC3339)
			observations = append(observations, o)
		}
	}
	return observations
}

func with(o, more object, nulls string) object {
	o = maps.Clone(o)
	maps.Copy(o, more)
	for key := range strings.FieldsSeq(nulls) {
		o[key] = nil
	}
	return o
}

func between(r *http.Request, from, to string, o object) bool {
	start, _ := time.Parse(time.RFC3339, o["startTime"].(string))
	first, _ := time.Parse(time.RFC3339, r.FormValue(from))
	last, _ := time.Parse(time.RFC3339, r.FormValue(to))
	return !start.Before(first) && start.Before(last)
}

func traceOfRoot(root object) object {
	return with(object{"id": root["traceId"], "timestamp": root["startTime"], "tags": []any{}, "public": false, "environment": "prod", "htmlPath": "/"},
		nil, "name sessionId release version userId")
}

// serve is a Langfuse of version 3 or 4 that has small pages, and limits every other request.
func serve(t *testing.T, s *spec, version int) *httptest.Server {
	routes := http.NewServeMux()
	var mu sync.Mutex
	requests := 0
	route := func(path string, reply func(r *http.Request) object) {
		routes.HandleFunc("GET "+path, func(w http.ResponseWriter, r *http.Request) {
			mu.Lock()
			defer mu.Unlock()
			if user, password, _ := r.BasicAuth(); user != "public" || password != "made-up" {
				w.WriteHeader(http.StatusUnauthorized)
				return
			}
			if requests++; requests%2 == 1 {
				w.Header().Set("Retry-After", "0")
				w.WriteHeader(http.StatusTooManyRequests)
				return
			}
			body, _ := json.Marshal(reply(r))
			decoded, _ := jsonschema.UnmarshalJSON(strings.NewReader(string(body)))
			if err := cmp.Or(s.checkRequest(path, r), s.validate(path, "responses/200/content/application~1json", decoded)); err != nil {
				t.Errorf("%s: %v", r.URL, err)
			}
			_, _ = w.Write(body)
		})
	}
	if version == 4 {
		route("/api/public/v2/observations", func(r *http.Request) object {
			data, meta := []object{}, object{}
			for _, o := range slices.Backward(project()) {
				if o = with(o, object{"projectId": "p"}, "endTime modelId inputPrice outputPrice totalPrice"); !strings.Contains(r.FormValue("fields"), "io") {
					delete(o, "input")
					delete(o, "output")
				}
				if between(r, "fromStartTime", "toStartTime", o) {
					data = append(data, o)
				}
			}
			from, _ := strconv.Atoi(strings.TrimPrefix(r.FormValue("cursor"), "a+/="))
			if data = data[from:]; len(data) > 3 {
				data, meta["cursor"] = data[:3], "a+/="+strconv.Itoa(from+3)
			}
			return object{"data": data, "meta": meta}
		})
		route("/api/public/v3/scores", func(r *http.Request) object {
			if got := r.FormValue("environment"); got != "staging,prod" {
				t.Errorf("the scores of %q were asked for", got)
			}
			at := nine.Format(time.RFC3339)
			score := object{"id": "s", "projectId": "p", "name": "correct", "source": "API", "timestamp": at, "environment": "prod",
				"createdAt": at, "updatedAt": at, "dataType": "BOOLEAN", "value": false, "subject": object{"kind": "trace", "id": "t2"}}
			return object{"meta": object{"limit": 100}, "data": []object{score, with(score, object{"subject": object{"kind": "trace", "id": "older"}}, "")}}
		})
	} else {
		route("/api/public/traces", func(r *http.Request) object {
			var all []object
			for _, o := range project() {
				if o["type"] == "AGENT" && between(r, "fromTimestamp", "toTimestamp", o) {
					all = append(all, with(traceOfRoot(o), object{"observations": []any{o["id"]}}, ""))
				}
			}
			page, _ := strconv.Atoi(r.FormValue("page"))
			return object{"data": all[page-1 : page], "meta": object{"page": page, "limit": 1, "totalItems": len(all), "totalPages": len(all)}}
		})
		route("/api/public/traces/{traceId}", func(r *http.Request) object {
			var own []object
			for _, o := range project() {
				if o["traceId"] == r.PathValue("traceId") {
					own = append(own, with(o, object{"level": "DEFAULT", "environment": "prod", "usageDetails": object{}, "costDetails": object{},
						"usage": object{"input": 0, "output": 0, "total": 0, "unit": "TOKENS"}},
						`endTime completionStartTime model modelParameters version metadata statusMessage promptId promptName promptVersion modelId
						inputPrice outputPrice totalPrice calculatedInputCost calculatedOutputCost calculatedTotalCost latency timeToFirstToken`))
				}
			}
			return with(traceOfRoot(own[0]), object{"observations": own, "scores": []any{}}, "")
		})
	}
	server := httptest.NewServer(routes)
	t.Cleanup(server.Close)
	return server
}

func fetch(t *testing.T, host, secret string) (turns []string, err error) {
	client, err := NewClient(func(name string) string {
		return map[string]string{"LF_BASE_URL": host + "/", "LANGFUSE_PUBLIC_KEY": "public", "LF_SECRET_KEY": secret}[name]
	})
	if err != nil {
		return nil, err
	}
	window := Window{From: nine, To: nine.Add(2 * time.Minute), Environments: []string{"staging", "prod"}}
	records := map[string][]string{}
	err = client.Fetch(t.Context(), window, func(id string, record []byte) error {
		records[id] = append(records[id], string(record))
		return nil
	})
	for _, id := range slices.Sorted(maps.Keys(records)) {
		if turn := parse(id, records[id]).Read(); window.Holds(turn.Start) {
			turns = append(turns, fmt.Sprintf("%s %s %s %v", turn.Input, turn.ToolCalls, turn.Output, turn.LowScores))
		}
	}
	return turns, err
}

func TestFetch(t *testing.T) {
	s := loadSpec(t)
	for version, scores := range map[int]string{3: "[]", 4: "[correct false]"} {
		server := serve(t, s, version)
		// The last trace's call starts after the window, and the first trace's inside it.
		want := []string{`Refund t1 [{refund {"n":1} "ok"}] Done. []`, `Refund t2 [{refund {"n":1} "ok"}] Done. ` + scores}
		if got, err := fetch(t, server.URL, "made-up"); err != nil || !slices.Equal(got, want) {
			t.Errorf("version %d: %q, %v", version, got, err)
		}
		if _, err := fetch(t, server.URL, "wrong"); err == nil || !strings.Contains(err.Error(), "check LANGFUSE_PUBLIC_KEY") {
			t.Errorf("version %d, a wrong key: %v", version, err)
		}
	}
	if s.validate("/api/public/v2/observations", "responses/200/content/application~1json", object{"data": []any{object{}}, "meta": object{}}) == nil ||
		s.checkRequest("/api/public/traces", httptest.NewRequest(http.MethodGet, "/?fromTimestamp=today", nil)) == nil {
		t.Error("the definition accepts anything")
	}
}

func TestFetchGivesUp(t *testing.T) {
	status := func(code int, header, value string) http.HandlerFunc {
		return func(w http.ResponseWriter, _ *http.Request) { w.Header().Set(header, value); w.WriteHeader(code) }
	}
	body := func(text string) http.HandlerFunc {
		return func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, text) }
	}
	for want, handler := range map[string]http.HandlerFunc{
		"429 Too Many Requests":      status(429, "Retry-After", "0"),
		"asks for a wait of 24h":     status(429, "Retry-After", "86400"),
		"503 Service Unavailable":    status(503, "Retry-After", "0"),
		"302 Found to /login":        status(302, "Location", "/login"),
		"as did v2/observations":     http.NotFound,
		"the reply is not JSON":      body("<html>"),
		"gave no list of data":       body("{}"),
		"gives the same page again;": body(`{"data":[],"meta":{"cursor":"a"}}`),
	} {
		server := httptest.NewServer(handler)
		if _, err := fetch(t, server.URL, "made-up"); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%v, want %s", err, want)
		}
		server.Close()
	}
}
