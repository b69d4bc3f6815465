package agent

import (
	"context"
	"errors"
	"strings"
	"sync"

	"ocena"
	"ocena/internal/parts/chat"
)

const maxFunctionCalls = 32

// functionAgent calls a function of the user's in a process that stays warm.
// A session keeps to one process, since the function may hold its state in
// memory. After a crash or a timeout, new sessions get a new process.
type functionAgent struct {
	start   func(context.Context) (*host, error)
	mapping *mapping

	starting chan struct{} // held while a process starts, and by Close
	mu       sync.Mutex
	current  *host
	sessions map[*host]int
	stopping sync.WaitGroup
}

func newFunction(ctx context.Context, lang language, opts options) (Agent, error) {
	a := &functionAgent{mapping: opts.mapping, starting: make(chan struct{}, 1), sessions: map[*host]int{}}
	a.start = func(ctx context.Context) (*host, error) { return startHost(ctx, lang, opts.env, opts.startLimit) }
	var err error
	if a.current, err = a.start(ctx); err != nil {
		return nil, err
	}
	a.sessions[a.current] = 0
	return a, nil
}

func (a *functionAgent) Open(ctx context.Context, _ *ocena.Case, trial ocena.Environment) (ocena.Session, error) {
	h, err := a.join(ctx)
	if err != nil {
		return nil, err
	}
	return &functionSession{dialogue: dialogue{mapping: a.mapping, id: trial.SessionID}, trial: trial, agent: a, host: h}, nil
}

// join counts a session into a process that is fit for it.
func (a *functionAgent) join(ctx context.Context) (*host, error) {
	select {
	case a.starting <- struct{}{}:
		defer func() { <-a.starting }()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	if a.current == nil {
		return nil, &ocena.Fault{Cause: causeStart, Message: "the agent has been stopped", Fatal: true}
	}
	if a.current.retired.Load() {
		a.count(a.current, 0)
		fresh, err := a.start(ctx)
		if ctx.Err() != nil && err != nil {
			return nil, ctx.Err()
		}
		if err != nil {
			return nil, &ocena.Fault{Cause: causeStart, Message: "on restarting, " + chat.Headline(err.Error()), Detail: err.Error(), Fatal: true}
		}
		a.current = fresh
	}
	a.count(a.current, 1)
	return a.current, nil
}

// count changes a process's number of sessions, and stops it once it is
// retired and has none.
func (a *functionAgent) count(h *host, change int) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.sessions[h] += change; a.sessions[h] <= 0 && h.retired.Load() {
		delete(a.sessions, h)
		a.stopping.Go(h.stop)
	}
}

func (a *functionAgent) Close() error {
	a.starting <- struct{}{}
	defer func() { <-a.starting }()
	a.mu.Lock()
	defer a.mu.Unlock()
	for h := range a.sessions {
		a.stopping.Go(h.stop)
	}
	a.current = nil
	a.stopping.Wait()
	return nil
}

type functionSession struct {
	dialogue
	trial ocena.Environment
	agent *functionAgent
	host  *host
	leave sync.Once
}

func (s *functionSession) Close() error {
	s.leave.Do(func() { s.agent.count(s.host, -1) })
	return nil
}

func (s *functionSession) Send(ctx context.Context, req ocena.Request) (ocena.Reply, error) {
	body, err := s.encode(ctx, req)
	if err != nil {
		return ocena.Reply{}, err
	}
	value, err := s.host.call(ctx, requestHeaders(s.trial), body)
	if errors.Is(err, context.DeadlineExceeded) {
		// Nothing can take the call back, and it may be blocking all others.
		s.host.retired.Store(true)
		return ocena.Reply{}, &ocena.Fault{Detail: withOutput("", s.host.Output.String())}
	}
	if err != nil {
		return ocena.Reply{}, err
	}
	if strings.TrimSpace(value) == "null" {
		return ocena.Reply{}, &ocena.Fault{Cause: chat.NoOutput, Message: `the agent's function returned nothing; return a string, or an object with "output"`}
	}
	if s.response == nil {
		value = asReply(value)
	}
	return s.decode(ctx, value)
}
