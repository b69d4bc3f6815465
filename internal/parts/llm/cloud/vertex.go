package cloud

import (
	"cmp"
	"context"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/anthropics/anthropic-sdk-go/v2/option"
	"github.com/anthropics/anthropic-sdk-go/v2/vertex"
	openaioption "github.com/openai/openai-go/v3/option"
	"golang.org/x/oauth2"
	"golang.org/x/oauth2/google"

	"ocena/internal/base/config"
	"ocena/internal/parts/llm"
	"ocena/internal/parts/llm/anthropic"
	"ocena/internal/parts/llm/openai"
	"ocena/internal/parts/llm/wire"
)

const googleAdvice = "type `gcloud auth application-default login`, or set GOOGLE_APPLICATION_CREDENTIALS, " +
	"or name a variable that holds an access token in api_key_env"

type googleIdentity func(context.Context) (*google.Credentials, error)

func defaultGoogle(ctx context.Context) (*google.Credentials, error) {
	// The library's own client would wait for a token for ever.
	ctx = context.WithValue(ctx, oauth2.HTTPClient, &http.Client{Timeout: time.Minute})
	return google.FindDefaultCredentials(ctx, "https://www.googleapis.com/auth/cloud-platform")
}

func (find googleIdentity) vertex(ctx context.Context, m config.Model) (llm.Client, error) {
	tokens := oauth2.StaticTokenSource(&oauth2.Token{AccessToken: m.APIKey})
	if m.APIKey == "" {
		found, err := find(ctx)
		if err != nil {
			return nil, noCredentials(m, googleAdvice, err)
		}
		tokens = &explainedTokens{m, found.TokenSource}
		m.Project = cmp.Or(m.Project, found.ProjectID)
	}
	if m.Project == "" {
		return nil, unusable(llm.CauseNotFound,
			"%s on vertex has no project: write project, or set GOOGLE_CLOUD_PROJECT", m.Model)
	}
	server, err := wire.NewServer(m, vertexAddress(m.Region))
	if err != nil {
		return nil, unusable(llm.CauseNotFound, "%v", err)
	}
	base, _ := url.Parse(strings.TrimSuffix(server.Base, "/v1")) // it was just parsed
	if strings.HasPrefix(m.Model, "claude") {
		return claudeOnVertex(ctx, m, server, base, tokens)
	}
	client := *wire.Client
	client.Transport = &oauth2.Transport{Base: client.Transport, Source: tokens}
	address := base.JoinPath("v1/projects", url.PathEscape(m.Project), "locations", m.Region, "endpoints/openapi")
	options := append(openAIOptions(server), openaioption.WithHTTPClient(&client))
	options = append(options, openaioption.WithBaseURL(address.String()))
	return openai.With(m, server, options...), nil
}

func vertexAddress(region string) string {
	switch region {
	case "global":
		return "https://aiplatform.googleapis.com"
	case "us", "eu":
		return "https://aiplatform." + region + ".rep.googleapis.com"
	}
	return "https://" + region + "-aiplatform.googleapis.com"
}

func claudeOnVertex(
	ctx context.Context, m config.Model, server *wire.Server, base *url.URL, tokens oauth2.TokenSource,
) (llm.Client, error) {
	// The SDK takes no address with a path, so a gateway's is put back once the SDK has written its own.
	origin := url.URL{Scheme: base.Scheme, User: base.User, Host: base.Host, Path: "/"}
	prefix := func(req *http.Request, next option.MiddlewareNext) (*http.Response, error) {
		req.URL.RawPath = base.EscapedPath() + req.URL.EscapedPath()
		req.URL.Path = base.Path + req.URL.Path
		return next(req)
	}
	settings := vertex.ClientConfig{
		Region: m.Region, ProjectID: m.Project, Credentials: &google.Credentials{TokenSource: tokens},
	}
	options := append(anthropicOptions(server), option.WithBaseURL(origin.String()))
	client, err := vertex.NewClient(ctx, settings, options...)
	if err != nil {
		return nil, faultOf(m, err)
	}
	return anthropic.With(m, server, append(client.Options, option.WithMiddleware(prefix))...), nil
}

type explainedTokens struct {
	model  config.Model
	source oauth2.TokenSource
}

func (e *explainedTokens) Token() (*oauth2.Token, error) {
	token, err := e.source.Token()
	if err != nil {
		return nil, noCredentials(e.model, googleAdvice, err)
	}
	return token, nil
}
