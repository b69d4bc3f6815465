package cli

import (
	"context"
	"errors"
	"io"

	"github.com/spf13/pflag"

	"ocena/internal/base/strict"
)

// watchedWriter knows whether a command has given its result, after which an error must not add a second value.
type watchedWriter struct {
	io.Writer
	used bool
}

func (w *watchedWriter) Write(data []byte) (int, error) {
	w.used = true
	return w.Writer.Write(data)
}

// wantsJSON reads the command line again if no command began, since the parser stops at the first bad flag.
func (s *shell) wantsJSON() bool {
	if s.json || s.project != nil {
		return s.json
	}
	flags := pflag.NewFlagSet("", pflag.ContinueOnError)
	flags.SetOutput(io.Discard)
	flags.ParseErrorsAllowlist.UnknownFlags = true
	asJSON := flags.Bool("json", false, "")
	format := flags.String("format", "", "")
	_ = flags.Parse(s.env.Args) // the command's own parser has said what is wrong
	return *asJSON || *format == "json"
}

// errorJSON writes an error in place of the result.
func (s *shell) errorJSON(ctx context.Context, err error, code int) {
	type body struct {
		Message  string           `json:"message"`
		ExitCode int              `json:"exit_code"`
		Problems []strict.Problem `json:"problems"`
	}
	failure := body{Message: s.hide(err.Error()), ExitCode: code, Problems: []strict.Problem{}}
	if _, said := errors.AsType[exit](err); said {
		failure.Message += "; stderr says why"
	} else if ctx.Err() != nil {
		failure.Message = "interrupted"
	}
	for _, problem := range problemsIn(err) {
		problem.Message = s.hide(problem.Message)
		failure.Problems = append(failure.Problems, problem)
	}
	// The exit code already says that the command failed.
	_ = s.out.JSON(map[string]body{"error": failure})
	_ = s.flush()
}

// problemsIn finds the faults in files, however they were wrapped or joined.
func problemsIn(err error) (problems []strict.Problem) {
	switch err := err.(type) { //nolint:errorlint // this is the unwrapping
	case strict.Problems:
		return err
	case strict.Problem:
		return []strict.Problem{err}
	case interface{ Unwrap() error }:
		return problemsIn(err.Unwrap())
	case interface{ Unwrap() []error }:
		for _, inner := range err.Unwrap() {
			problems = append(problems, problemsIn(inner)...)
		}
	}
	return problems
}
