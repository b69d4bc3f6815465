package otlp

import (
	"bytes"
	"io"

	"go.opentelemetry.io/collector/pdata/plog"

	"ocena/internal/parts/traces"
)

// SplitProtoLogs passes on the log records of a request as SplitJSON does.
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
