package main

import (
	"encoding/json"
	"testing"

	"github.com/tidwall/gjson"
)

func TestRateOf(t *testing.T) {
	const base = `"mode": "chat", "input_cost_per_token": 1e-7, "output_cost_per_token": 5e-7`
	for fields, want := range map[string]string{
		`"cache_creation_input_token_cost": 0`: `{"input":0.1,"output":0.5}`,
		`"cache_creation_input_token_cost": 1.25e-7, "input_cost_per_token_above_272k_tokens": 2e-7,
		 "output_cost_per_token_above_272k_tokens": 7.5e-7, "input_cost_per_token_above_272k_tokens_flex": 1e-7`: `{"input":0.1,` +
			`"output":0.5,"cache_write":0.125,"min_cached":1024,"long":{"over":272000,"input":2,"output":1.5}}`,
		`"tiered_pricing": []`:                    "",
		`"output_cost_per_reasoning_token": 4e-6`: "",
		`"input_cost_per_token_above_32k_tokens": 2e-7, "input_cost_per_token_above_128k_tokens": 3e-7`: "",
	} {
		rate, err := rateOf("gpt-x", gjson.Parse("{"+base+","+fields+"}"))
		got, _ := json.Marshal(rate)
		if (err != nil) != (want == "") || (err == nil && string(got) != want) {
			t.Errorf("%s gives %s and %v, want %s", fields, got, err, want)
		}
	}
}

func TestATableOfAnotherFormIsRefused(t *testing.T) {
	if rates, err := read([]byte(`{"claude-x": {"provider": "anthropic"}}`), ""); err == nil {
		t.Errorf("got %v", rates)
	}
}
