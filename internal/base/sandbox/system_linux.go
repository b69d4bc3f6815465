package sandbox

import (
	"fmt"
	"slices"
	"sync"
)

// systemStarter is the way in which this system confines a command.
var systemStarter = sync.OnceValues(func() (starter, error) {
	noLandlock := tryLandlock()
	if noLandlock == nil {
		return startInLandlock, nil
	}
	noBubblewrap := tryBubblewrap()
	if noBubblewrap == nil {
		return startInBubblewrap, nil
	}
	return nil, fmt.Errorf("neither Landlock (%w) nor bubblewrap (%w) works", noLandlock, noBubblewrap)
})

// outermostHidden are the hidden paths that lie in no other, sorted.
func (p *Policy) outermostHidden() (outermost []string) {
	all := append(slices.Clone(p.hidden), resolved(p.Trials))
	slices.Sort(all)
	for _, path := range all {
		if !belowAny(path, outermost) {
			outermost = append(outermost, path)
		}
	}
	return outermost
}

func (b Box) writable() (paths []string) {
	for _, path := range b.Writable {
		paths = append(paths, resolved(path))
	}
	return append(paths, b.Dir, b.Temp)
}
