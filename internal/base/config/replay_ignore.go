package config

import (
	"errors"
	"fmt"
	"regexp"
	"strings"

	"ocena/internal/base/jq"
	"ocena/internal/base/strict"
)

// CompileIgnore reads an entry of replay_ignore. One that begins with a dot is a jq
// path, and gives a query that removes it. Any other is a regular expression.
func CompileIgnore(entry string) (remove *jq.Query, pattern *regexp.Regexp, err error) {
	if strings.TrimSpace(entry) == "." {
		return nil, nil, errors.New(`"." is the whole request, so no change would show; name a field, such as .metadata.user_id`)
	}
	if strings.HasPrefix(entry, ".") {
		remove, err = jq.Compile("del((" + entry + ")?)")
		if err != nil {
			return nil, nil, fmt.Errorf("%s begins with a dot, but is no jq path such as .metadata.user_id", strict.Quote(entry))
		}
		return remove, nil, nil
	}
	pattern, err = regexp.Compile(entry)
	if err != nil {
		return nil, nil, fmt.Errorf("%w; a jq path begins with a dot", err)
	}
	if pattern.MatchString("") {
		return nil, nil, fmt.Errorf(`%s matches in any text; describe what varies, such as \d{4}-\d\d-\d\d`, strict.Quote(entry))
	}
	return nil, pattern, nil
}
