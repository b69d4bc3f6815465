// Package firstgc puts off the first garbage collection. The libraries' start-up alone passes Go's
// first threshold of 4 MB, and collecting then takes a fifth of a small run's time.
//
// Import it for that effect. Go initialises it before most libraries because it imports so little.
package firstgc

import (
	"os"
	"runtime"
	"runtime/debug"
)

func init() {
	if os.Getenv("GOGC") != "" {
		return
	}
	usual := debug.SetGCPercent(300) // which makes the threshold 12 MB
	// The first collection frees this, and later ones come as usual.
	runtime.AddCleanup(new([64]byte), func(percent int) { debug.SetGCPercent(percent) }, usual)
}
