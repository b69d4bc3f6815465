package config_test

import (
	"fmt"
	"strings"
	"testing"
)

func TestWhereACloudsModelIs(t *testing.T) {
	vendors := env{"ANTHROPIC_API_KEY": "anthropic-key", "OPENAI_API_KEY": "openai-key", "OPENAI_BASE_URL": "http://localhost:1"}
	for _, test := range []struct {
		model     string
		variables env
		want      string
	}{
		{"provider: bedrock", vendors, ""},
		{"provider: Bedrock", env{"AWS_REGION": "us-east-1", "AWS_BEARER_TOKEN_BEDROCK": "key"}, "us-east-1 key"},
		{"provider: bedrock, region: eu-west-1", env{"AWS_REGION": "us-east-1"}, "eu-west-1"},
		{"provider: vertex", env{"GOOGLE_CLOUD_PROJECT": "p"}, "global p"},
		{"provider: vertex, project: q, api_key_env: T", env{"CLOUD_ML_REGION": "us", "T": "key"}, "us q key"},
		{"provider: foundry", env{"ANTHROPIC_FOUNDRY_RESOURCE": "r", "ANTHROPIC_FOUNDRY_API_KEY": "key"}, "https://r.services.ai.azure.com key"},
		{"provider: azure", env{"AZURE_OPENAI_ENDPOINT": "https://r.example", "AZURE_OPENAI_API_KEY": "key"}, "https://r.example key"},
		{"provider: azure, base_url: 'https://r.example'", vendors, "https://r.example"},
	} {
		j, err := load(t, "judges: {strict: {model: m, "+test.model+"}}", test.variables).Judge("")
		if got := strings.Join(strings.Fields(fmt.Sprintln(j.BaseURL, j.Region, j.Project, j.APIKey)), " "); err != nil || got != test.want {
			t.Errorf("%s: got %q and %v, want %q", test.model, got, err, test.want)
		}
	}
}

func TestMistakesInAProvidersSettings(t *testing.T) {
	for model, want := range map[string]string{
		"provider: azure":                         "AZURE_OPENAI_ENDPOINT",
		"provider: foundry":                       "RESOURCE.services.ai.azure.com",
		"provider: bedrock, region: 'a.example/'": "expected a region",
		"provider: vertex, api_key_env: TOKEN":    "TOKEN is not set",
		"provider: openai, region: us":            "region: this does not apply to the provider openai",
		"provider: anthropic, api: responses":     "api: this does not apply",
		"provider: openai, api: response":         "expected chat or responses",
		"provider: openai, headers: {a b: c}":     "not a header's name",
	} {
		s, err := loadFiles(t, map[string]string{"ocena.yaml": "judges: {strict: {model: m, " + model + "}}"}, nil)
		if err == nil {
			_, err = s.Judge("")
		}
		wantError(t, err, want)
	}
}

func TestAModelsHeadersAreSecret(t *testing.T) {
	const headers = `model: m, base_url: "http://localhost:1", headers: {X-Api-Key: hush-typed-1, Helicone-Auth: "Bearer ${G}", X-Team: evals}`
	for _, text := range []string{"simulator: {%s}", "judges: {strict: {%s}}", "agents: {main: {chat: {%s}}}"} {
		got := load(t, fmt.Sprintf(text, headers), env{"G": "hush-named-2"}).Snapshot()
		if strings.Contains(got, "hush") || !strings.Contains(got, "evals") {
			t.Errorf("%s is stored as %s", text, got)
		}
	}
}
