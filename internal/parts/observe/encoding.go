package observe

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"net/http"
	"strings"
)

// narrowEncodings asks the vendor only for what both the agent and ocena can decompress.
func narrowEncodings(header http.Header) {
	accepted := header.Get("Accept-Encoding")
	switch {
	case strings.Contains(accepted, "gzip"):
		header.Set("Accept-Encoding", "gzip")
	case accepted != "":
		header.Set("Accept-Encoding", "identity")
	}
}

// decompress gives what it could, even beside an error.
func decompress(data []byte, encoding string) ([]byte, error) {
	if encoding == "" || encoding == "identity" || len(data) == 0 {
		return data, nil
	}
	if encoding != "gzip" {
		return nil, fmt.Errorf("is compressed with %q, which ocena does not read", encoding)
	}
	reader, err := gzip.NewReader(bytes.NewReader(data))
	if err == nil {
		data, err = io.ReadAll(io.LimitReader(reader, maxBody+1))
	}
	if err != nil {
		return data, fmt.Errorf("is not whole gzip: %w", err)
	}
	return data, nil
}
