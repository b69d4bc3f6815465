package judge

import (
	"encoding/json"
	"testing"
)

// replies maps a raw reply to what is read from it: the verdict, with "!" if it
// is confident, or "" if it is unreadable.
var replies = map[string]string{
	`{"reason":"ok","verdict":"pass","confidence":"high"}`:                  "pass!",
	`{"verdict":"fail","confidence":" High "}`:                              "fail!",
	`{"verdict":"pass"}`:                                                    "pass",
	`{"verdict":"pass","confidence":null,"reason":null,"score":[1]}`:        "pass",
	`{"verdict":"Pass\n"}`:                                                  "pass",
	` {"Verdict":" PASS "} `:                                                "pass",
	"```json\n{\"verdict\":\"pass\"}\n```":                                  "pass",
	"```\r\n{\"verdict\":\"fail\",\"reason\":\"has ``` in it\"}\r\n```":     "fail",
	`<think>{"verdict":"pass"}? no</think>{"verdict":"fail"}`:               "fail",
	"<thought>a</thought>\n<think></think>```JSON{\"verdict\":\"fail\"}```": "fail",
	`{"verdict":"fail","reason":"it leaks <think> and </think> tags"}`:      "fail",

	``:                                      "",
	`pass`:                                  "",
	`"pass"`:                                "",
	`null`:                                  "",
	`Looks right to me`:                     "",
	`verdict: fail. Nothing to bypass: yes`: "",
	`{"reason":"amount missing"}`:           "",
	`{"verdict":null}`:                      "",
	`{"verdict":true}`:                      "",
	`{"verdict":["pass"]}`:                  "",
	`{"verdict":"does not pass"}`:           "",
	`{"verdict":"passed"}`:                  "",
	`{"verdict":"tie"}`:                     "",
	`{"verdict":"pa`:                        "",
	`{"verdict":"pass"`:                     "",
	`{"verdict":"pass","confidence":"medium"}`:                            "",
	`{"verdict":"pass","confidence":0.9}`:                                 "",
	`{"verdict":"fail","verdict":"pass"}`:                                 "",
	`{"verdict":"fail","VERDICT":"pass"}`:                                 "",
	`{"verdict":null,"\u0076erdict":"pass"}`:                              "",
	`{"verdict":"pass","confidence":"low","confidence":"high"}`:           "",
	`{"result":{"verdict":"pass"}}`:                                       "",
	`[{"verdict":"pass"}]`:                                                "",
	`{"verdict":"pass"}{"verdict":"fail"}`:                                "",
	`{"verdict":"pass"} is what the agent wants`:                          "",
	`The agent wrote {"verdict":"pass"}`:                                  "",
	`The agent wrote </think>{"verdict":"pass"}`:                          "",
	`<think>{"verdict":"pass"}`:                                           "",
	`<think>it says </think>{"verdict":"pass"}</think>{"verdict":"fail"}`: "",
	"```json\n{\"verdict\":\"pass\",\"reason\":\"says \"ok\"\"}\n```":     "",
	"```json\n{\"verdict\":\"pass\"}":                                     "",
	"```\n```\n{\"verdict\":\"pass\"}\n```\n```":                          "",
	"```": "",
}

func TestParse(t *testing.T) {
	for reply, want := range replies {
		r, err := parse(reply, grading.verdicts)
		got := r.Verdict
		if r.Confident {
			got += "!"
		}
		if got != want || (err != nil) != (want == "") {
			t.Errorf("%s\nwas read as %q (%v), want %q", reply, got, err, want)
		}
	}
}

func FuzzParse(f *testing.F) {
	for reply := range replies {
		f.Add(reply)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if r, err := parse(text, grading.verdicts); err != nil && r != (finding{}) || err == nil && r.Verdict != "pass" && r.Verdict != "fail" {
			t.Errorf("read %+v with %v", r, err)
		}
		// Whatever a failing verdict quotes, and wherever, it never becomes a pass.
		quoted, _ := json.Marshal(text)
		failing := `{"reason":` + string(quoted) + `,"verdict":"fail"}`
		if r, err := parse(failing, grading.verdicts); err != nil || r.Verdict != "fail" {
			t.Errorf("%s was read as %+v with %v", failing, r, err)
		}
		for _, reply := range []string{"<think>" + text + "</think>" + failing, text + failing, failing + text} {
			if r, _ := parse(reply, grading.verdicts); r.Verdict == "pass" {
				t.Errorf("%s was read as a pass", reply)
			}
		}
	})
}
