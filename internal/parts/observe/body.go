package observe

import (
	"io"
	"sync"
)

// recordedBody passes an answer on as it comes, and gives all that came to end, once.
type recordedBody struct {
	io.ReadCloser
	end  func(data []byte)
	once sync.Once

	mu   sync.Mutex
	data []byte
}

func (b *recordedBody) Read(into []byte) (int, error) {
	n, err := b.ReadCloser.Read(into)
	b.mu.Lock()
	defer b.mu.Unlock()
	if len(b.data) <= maxBody {
		b.data = append(b.data, into[:n]...)
	}
	return n, err
}

// Close does not keep the agent waiting while the answer is read.
func (b *recordedBody) Close() error {
	go b.finish()
	return b.ReadCloser.Close()
}

func (b *recordedBody) finish() {
	b.once.Do(func() {
		b.mu.Lock()
		data := b.data
		b.mu.Unlock()
		b.end(data)
	})
}
