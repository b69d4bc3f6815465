package otlp

import (
	"bytes"
	"io"

	"go.opentelemetry.io/collector/pdata/plog"

	"ocena/internal/parts/traces"
)

// SplitProtoLogs passes on each log record of a request that names a trace, as JSON.
func SplitProtoLogs(r io.Reader, emit traces.Emit) error {
	request, err := io.ReadAll(r)
	if err != nil {
		return err
	}
	logs, err := new(plog.ProtoUnmarshaler).UnmarshalLogs(request)
	if err != nil {
		return notProto(err)
	}
	asJSON, err := new(plog.JSONMarshaler).MarshalLogs(logs)
	if err != nil {
		return notProto(err)
	}
	return SplitJSON(bytes.NewReader(asJSON), emit)
}
