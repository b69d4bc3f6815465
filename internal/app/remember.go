package app

import (
	"context"
	"encoding/json"

	"ocena/internal/parts/store"
)

// The memos about the judge.
const (
	memoSample      = "review:sample"
	memoCalibration = "judge:calibration"
	memoProbes      = "judge:probes"
	memoAudit       = "judge:audit"
)

// remember keeps a value as JSON, even after Ctrl-C.
func remember(ctx context.Context, s *store.Store, key string, value any) error {
	data, err := json.Marshal(value)
	if err != nil {
		return err
	}
	return s.Remember(context.WithoutCancel(ctx), key, s.Secrets.HideJSON(data))
}

// recalled is what remember kept, or nil.
func recalled[T any](ctx context.Context, s *store.Store, key string) (value *T, err error) {
	data, err := s.Memo(ctx, key)
	if err == nil && data != nil {
		err = s.Explain(json.Unmarshal(data, &value))
	}
	return value, err
}
