package app

import (
	"cmp"
	"context"
	"errors"
	"io"
	"time"

	"ocena/internal/engine/gate"
	"ocena/internal/parts/traces"
	"ocena/internal/tools/importer/drafts"
	"ocena/internal/tools/importer/langfuse"
)

// TraceImport says which traces to read, and how.
type TraceImport struct {
	Format traces.Format
	// Files are files, folders or "-" for Stdin. With none, Langfuse's API is read.
	Files []string
	Stdin io.Reader
	// Window bounds the traces' starts. For the API it is the last day unless set.
	Window   langfuse.Window
	Mapping  traces.Mapping
	Limit    int
	Tags     []string
	NoRedact bool
}

// ImportTraces adds drafts of the traces that the project does not know yet.
func (a *App) ImportTraces(ctx context.Context, opts TraceImport) (*drafts.Report, error) {
	in, err := a.traceImport(ctx, opts)
	if err != nil {
		return nil, err
	}
	cases, err := a.CasesIfAny()
	if err != nil {
		return nil, err
	}
	file, err := a.writableDrafts()
	if err != nil {
		return nil, err
	}
	return file.Import(ctx, in, cases)
}

// PeekTrace shows how the first trace would be read, and writes nothing.
func (a *App) PeekTrace(ctx context.Context, opts TraceImport) (*drafts.Peek, error) {
	in, err := a.traceImport(ctx, opts)
	if err != nil {
		return nil, err
	}
	return in.Peek(ctx)
}

func (a *App) traceImport(ctx context.Context, opts TraceImport) (in drafts.Import, err error) {
	in = drafts.Import{Format: opts.Format, Limit: opts.Limit, Tags: opts.Tags}
	if in.Policy, err = a.redactionUnless(opts.NoRedact); err != nil {
		return in, err
	}
	if in.Mapper, err = opts.Mapping.Compile(); err != nil {
		return in, err
	}
	window, fromAPI := opts.Window, len(opts.Files) == 0
	if fromAPI || !window.From.IsZero() || !window.To.IsZero() {
		if window.To = cmp.Or(window.To, a.Now()); fromAPI {
			window.From = cmp.Or(window.From, window.To.Add(-24*time.Hour))
		}
		if !window.From.Before(window.To) {
			return in, errors.New("--since must be before --until, which is now unless set")
		}
		in.Keep = window.Holds
	}
	if !fromAPI {
		if window.Environments != nil {
			return in, errors.New("--environment applies only to the API; choose it when you export the files")
		}
		in.Source = func(emit traces.Emit) error { return a.readExports(opts, emit) }
		return in, nil
	}
	client, err := langfuse.NewClient(a.Getenv)
	if err != nil {
		return in, err
	}
	client.Notify = a.Warn
	in.Source = func(emit traces.Emit) error {
		if err := client.Fetch(ctx, window, emit); err != nil {
			return gate.NotMeasured(err)
		}
		return nil
	}
	return in, nil
}

func (a *App) readExports(opts TraceImport, emit traces.Emit) error {
	for _, path := range opts.Files {
		empty := true
		if err := opts.Format.Read(path, opts.Stdin, func(id string, record []byte) error {
			empty = false
			return emit(id, record)
		}); err != nil {
			return err
		}
		if empty && len(opts.Files) > 1 {
			a.Warn(path + " holds no traces")
		}
	}
	return nil
}
