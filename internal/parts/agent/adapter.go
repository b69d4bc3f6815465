package agent

import (
	"cmp"
	"context"
	"net/url"
	"reflect"
	"time"

	"ocena"
	"ocena/internal/base/config"
)

// adapter is one way to reach an agent. T is the type of its key's value in the
// settings, which is called its target.
type adapter[T any] struct {
	key string
	// description is for the settings' schema.
	description string
	// reads are its keys among those that not every adapter reads. Beside any
	// other adapter they are refused.
	reads []string
	// startsProcess says that the agent's env would reach something.
	startsProcess bool
	// validate may be nil.
	validate func(config.Validator, T)
	// open readies the agent. ctx bounds only that.
	open func(ctx context.Context, target T, opts options) (Agent, error)
	// endpoint names what the load falls on. It is stored, so it holds no secret.
	endpoint func(T) string
	// maxConcurrency is nil, or gives 0, if only the agent's server can tell.
	maxConcurrency func(T) int
}

// options are what an adapter is opened with, besides its target.
type options struct {
	cfg         config.Agent
	env         Env
	mapping     *mapping
	observation observation
	// startLimit is how long a process or server may take to start.
	startLimit time.Duration
}

// entry is an adapter with any type of target.
type entry interface {
	settings() config.Adapter
	openAgent(ctx context.Context, opts options) (Agent, error)
	endpointOf(target any) string
	concurrencyOf(target any) int
}

var adapterByKey = map[string]entry{}

func init() {
	for _, a := range adapters {
		settings := a.settings()
		adapterByKey[settings.Key] = a
		config.RegisterAdapter(settings)
	}
}

func (a adapter[T]) settings() config.Adapter {
	return config.Adapter{
		Key:           a.key,
		Description:   a.description,
		Type:          reflect.TypeFor[T](),
		Reads:         a.reads,
		StartsProcess: a.startsProcess,
		Validate: func(v config.Validator, target any) {
			if a.validate != nil {
				a.validate(v, target.(T))
			}
		},
	}
}

func (a adapter[T]) openAgent(ctx context.Context, opts options) (Agent, error) {
	return a.open(ctx, opts.cfg.Target.(T), opts)
}

func (a adapter[T]) endpointOf(target any) string { return a.endpoint(target.(T)) }

func (a adapter[T]) concurrencyOf(target any) int {
	if a.maxConcurrency == nil {
		return 0
	}
	return a.maxConcurrency(target.(T))
}

func modelEndpoint(m config.Model) string {
	return "model " + cmp.Or(hostAndPath(m.BaseURL), m.Provider+m.Region) + " " + m.Model
}

// hostAndPath names an address. Its path, which may hold a secret, is hashed.
func hostAndPath(address string) string {
	parsed, err := url.Parse(address)
	if err != nil || parsed.Host == "" {
		return ""
	}
	return parsed.Host + " " + ocena.Digest([]byte(parsed.Path))[:8]
}
