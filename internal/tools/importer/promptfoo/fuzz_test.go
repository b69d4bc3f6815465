package promptfoo_test

import "testing"

// Whatever is converted, from YAML, templates, patterns and CSV, loads as a project.
func FuzzConvert(f *testing.F) {
	const table = "q,__expected,__expected2\nhello,contains: hi,regex: ^a\\s[\\S\\s]\\u00e9\n\"a,\"\"b\"\"\",\"contains-any: a,b\",llm-rubric: is kind\n"
	f.Add("prompts: ['Say {{ q }}']\nproviders: [openai:gpt-4o]\ntests: file://tests.csv\n", table)
	f.Add(`prompts: ['{{q}}']
providers: [{id: http, config: {url: "http://localhost:1", body: {text: "{{prompt}}"}, transformResponse: json.a.b}}]
defaultTest: {assert: [{type: not-icontains, value: sorry}]}
tests:
  - {description: a, vars: {q: [x, y]}, assert: [{type: regex, value: '(?<n>a)|[^b\]]\d+'}, {type: is-json}, {type: latency, threshold: 5}]}
  - {vars: {q: z}, assert: [{type: assert-set, assert: [{type: equals, value: "{{q}}"}, {type: cost, threshold: 0.1}]}]}
`, "q;__expected\na;b\n")
	f.Fuzz(func(t *testing.T, config, table string) {
		if c, err := try(t, config, "tests.csv", table); err == nil {
			mustLoad(t, c)
		}
	})
}
