package cloud

import (
	"cmp"
	"context"
	"fmt"
	"net"
	"net/url"
	"os"
	"strings"
	"sync"
	"time"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/policy"
	"github.com/Azure/azure-sdk-for-go/sdk/azidentity"
	"github.com/anthropics/anthropic-sdk-go/v2/foundry"
	"github.com/anthropics/anthropic-sdk-go/v2/option"
	"github.com/openai/openai-go/v3/azure"

	"ocena/internal/base/config"
	"ocena/internal/parts/llm"
	"ocena/internal/parts/llm/anthropic"
	"ocena/internal/parts/llm/openai"
	"ocena/internal/parts/llm/wire"
)

// azureVersion is the newest dated version. Earlier ones lack the Responses API or reasoning_effort.
const azureVersion = "2025-04-01-preview"

type azureIdentity func() (azcore.TokenCredential, error)

func defaultAzure() (azcore.TokenCredential, error) { return azidentity.NewDefaultAzureCredential(nil) }

func (find azureIdentity) foundry(m config.Model, server *wire.Server) (llm.Client, error) {
	base := resource(server, "/anthropic") + "/anthropic/"
	settings := foundry.ClientConfig{APIKey: m.APIKey}
	// The SDK refuses an address beside this variable, but lets an option replace what it makes of it.
	if os.Getenv("ANTHROPIC_FOUNDRY_RESOURCE") == "" {
		settings.BaseURL = base
	}
	if m.APIKey == "" {
		entra := &entraID{model: m, find: sync.OnceValues(find)}
		settings.AzureADTokenProvider = func(ctx context.Context) (string, error) {
			token, err := entra.GetToken(ctx, policy.TokenRequestOptions{Scopes: []string{foundry.EntraIDScope}})
			return token.Token, err
		}
	}
	client, err := foundry.NewClient(settings, append(anthropicOptions(server), option.WithBaseURL(base))...)
	if err != nil {
		return nil, err
	}
	return anthropic.With(m, server, client.Options...), nil
}

func (find azureIdentity) openAI(m config.Model, server *wire.Server) (llm.Client, error) {
	address, _ := url.Parse(server.Base) // it was just parsed
	if address.Scheme != "https" && address.Hostname() != "localhost" && !net.ParseIP(address.Hostname()).IsLoopback() {
		return nil, fmt.Errorf("the base_url of %s must start with https://, to keep its credentials safe", m.Model)
	}
	version := cmp.Or(m.APIVersion, server.Parameters.Get("api-version"), azureVersion)
	credential := azure.WithAPIKey(m.APIKey)
	if m.APIKey == "" {
		credential = azure.WithTokenCredential(&entraID{model: m, find: sync.OnceValues(find)})
	}
	endpoint := azure.WithEndpoint(resource(server, "/openai"), version)
	// Plain HTTP is allowed on loopback alone, as to a gateway beside ocena.
	options := append(openAIOptions(server), endpoint, azure.WithUnsafeAllowHTTP(), credential)
	return openai.With(m, server, options...), nil
}

// resource is the server's address up to an API's folder, since Azure's portal shows the whole address of a call.
func resource(server *wire.Server, folder string) string {
	path := strings.Index(server.Base, server.Host) + len(server.Host)
	if end := strings.LastIndex(server.Base+"/", folder+"/"); end >= path {
		return server.Base[:end]
	}
	return server.Base
}

// entraID gets a token for one scope, and keeps it, because asking the az program takes a second.
type entraID struct {
	model config.Model
	find  azureIdentity

	mu    sync.Mutex
	token azcore.AccessToken
}

func (e *entraID) GetToken(ctx context.Context, options policy.TokenRequestOptions) (azcore.AccessToken, error) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if time.Until(e.token.ExpiresOn) > 5*time.Minute && options.Claims == "" {
		return e.token, nil
	}
	credential, err := e.find()
	if err == nil {
		e.token, err = credential.GetToken(ctx, options)
	}
	if err != nil {
		advice := "set " + e.model.KeyVariable() + ", or type `az login`, " +
			"or set AZURE_TENANT_ID, AZURE_CLIENT_ID and AZURE_CLIENT_SECRET"
		return azcore.AccessToken{}, noCredentials(e.model, advice, err)
	}
	return e.token, nil
}
