package cloud

import (
	"context"
	"net/http"
	"strings"

	"github.com/anthropics/anthropic-sdk-go/v2/bedrock"
	"github.com/anthropics/anthropic-sdk-go/v2/option"
	"github.com/aws/aws-sdk-go-v2/aws"
	awsconfig "github.com/aws/aws-sdk-go-v2/config"
	openaibedrock "github.com/openai/openai-go/v3/bedrock"

	"ocena/internal/base/config"
	"ocena/internal/parts/llm"
	"ocena/internal/parts/llm/anthropic"
	"ocena/internal/parts/llm/openai"
	"ocena/internal/parts/llm/wire"
)

const awsAdvice = "set AWS_BEARER_TOKEN_BEDROCK, or AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, " +
	"or AWS_PROFILE; a profile may need `aws sso login`"

type awsIdentity func(ctx context.Context, region string) (aws.Config, error)

func defaultAWS(ctx context.Context, region string) (aws.Config, error) {
	return awsconfig.LoadDefaultConfig(ctx, awsconfig.WithRegion(region))
}

func (find awsIdentity) bedrock(ctx context.Context, m config.Model) (llm.Client, error) {
	account := aws.Config{Region: m.Region}
	if m.APIKey == "" {
		found, err := find(ctx, m.Region)
		if err != nil {
			return nil, noCredentials(m, awsAdvice, err)
		}
		account = aws.Config{Region: found.Region, Credentials: explainAWS(m, found.Credentials)}
	}
	if account.Region == "" {
		return nil, unusable(llm.CauseNotFound, "%s on bedrock has no region: write region, or set AWS_REGION", m.Model)
	}
	server, err := wire.NewServer(m, "https://bedrock-runtime."+account.Region+".amazonaws.com")
	if err != nil {
		return nil, unusable(llm.CauseNotFound, "%v", err)
	}
	// An ARN does not tell whose model it is, and is taken for Claude unless api is set.
	if m.API == "" && (strings.Contains(m.Model, "anthropic.") || strings.HasPrefix(m.Model, "arn:")) {
		return claudeOnBedrock(m, server, account), nil
	}
	return otherOnBedrock(ctx, m, server, account)
}

func explainAWS(m config.Model, credentials aws.CredentialsProvider) aws.CredentialsProviderFunc {
	return func(ctx context.Context) (aws.Credentials, error) {
		found, err := credentials.Retrieve(ctx)
		if err != nil {
			return found, noCredentials(m, awsAdvice, err)
		}
		return found, nil
	}
}

func claudeOnBedrock(m config.Model, server *wire.Server, account aws.Config) llm.Client {
	if m.APIKey != "" {
		account.BearerAuthTokenProvider = bedrock.NewStaticBearerTokenProvider(m.APIKey)
	}
	options := append(anthropicOptions(server), bedrock.WithConfig(account), option.WithBaseURL(server.Base+"/"))
	if m.APIKeyEnv != "" { // the SDK would let AWS_BEARER_TOKEN_BEDROCK win
		authorize := func(req *http.Request, next option.MiddlewareNext) (*http.Response, error) {
			req.Header.Set("Authorization", "Bearer "+m.APIKey)
			return next(req)
		}
		options = append(options, option.WithMiddleware(authorize))
	}
	return anthropic.With(m, server, options...)
}

func otherOnBedrock(ctx context.Context, m config.Model, server *wire.Server, account aws.Config) (llm.Client, error) {
	base := server.Base
	if !strings.HasSuffix(base, "/v1") {
		base += "/openai/v1"
	}
	settings := openaibedrock.Config{
		BaseURL: base, AWSRegion: account.Region, APIKey: m.APIKey, AWSCredentialsProvider: account.Credentials,
	}
	if !strings.HasPrefix(server.Host, "bedrock-mantle.") {
		settings.Endpoint = openaibedrock.EndpointRuntime
	}
	client, err := openaibedrock.NewClient(ctx, settings, openAIOptions(server)...)
	if err != nil {
		return nil, faultOf(m, err)
	}
	return openai.With(m, server, client.Options...), nil
}
