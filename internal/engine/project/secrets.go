package project

import (
	"cmp"
	"maps"
	"net/url"

	"ocena/internal/base/pii"
	"ocena/internal/base/secret"
)

func (p *Project) secrets() *secret.Set {
	values := secret.Values{WebhookVariable: p.Getenv(WebhookVariable), "OCENA_TOKEN": p.Getenv("OCENA_TOKEN")}
	if settings, err := p.Settings(); err == nil {
		maps.Copy(values, settings.Secrets())
	}
	if address, err := url.Parse(p.DB); err == nil {
		password, _ := address.User.Password()
		values["OCENA_DB"] = cmp.Or(address.Query().Get("password"), password)
	}
	if IsURL(p.DB) {
		values["PGPASSWORD"] = p.Getenv("PGPASSWORD")
	}
	return secret.NewSet(values)
}

// Redaction is what the project hides in drafts, labels and added cases.
func (p *Project) Redaction() (*pii.Policy, error) {
	settings, err := p.Settings()
	if err != nil {
		return nil, err
	}
	return pii.NewPolicy(settings.Redact.Patterns, p.Secrets())
}
