//go:build !linux

package sandbox

import "errors"

func systemStarter() (starter, error) {
	return nil, errors.New("that takes Landlock or bubblewrap, which only Linux has")
}
