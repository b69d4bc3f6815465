package observe

import (
	"cmp"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"ocena/internal/base/plain"
)

// vendor is an API's address, and the variables by which clients are sent elsewhere.
type vendor struct {
	address   string
	variables []string
	// version is put before a path that lacks one, since clients differ on whether the variable holds it.
	version string
}

var vendors = []vendor{
	{"https://api.openai.com/v1", []string{"OPENAI_BASE_URL", "OPENAI_API_BASE"}, ""},
	{"https://api.anthropic.com", []string{"ANTHROPIC_BASE_URL", "ANTHROPIC_API_URL", "ANTHROPIC_API_BASE"}, "/v1"},
	{"https://generativelanguage.googleapis.com", []string{"GOOGLE_GEMINI_BASE_URL", "GEMINI_API_BASE"}, "/v1beta"},
}

// upstream is where one variable pointed.
type upstream struct {
	variable, mount string
	base            *url.URL
	version         string
}

// findUpstreams takes each variable's own value, or else that of another of its
// vendor's, since clients fall back on those too.
func findUpstreams(dir string, environ []string) (upstreams []upstream, err error) {
	values := map[string]string{}
	for _, entry := range environ {
		name, value, _ := strings.Cut(entry, "=")
		values[name] = value
	}
	for _, v := range vendors {
		var set []string
		for _, name := range v.variables {
			set = append(set, values[name])
		}
		if cmp.Or(set...) == "" {
			if err := refuseDotenv(dir, v); err != nil {
				return nil, err
			}
		}
		for _, name := range v.variables {
			base, err := url.Parse(cmp.Or(values[name], cmp.Or(set...), v.address))
			if err != nil || base.Host == "" || base.Scheme != "http" && base.Scheme != "https" {
				return nil, fmt.Errorf("observe: %s is not an address such as %s", strings.Join(v.variables, " or "), v.address)
			}
			upstreams = append(upstreams, upstream{name, strings.ToLower(name), base, v.version})
		}
	}
	return upstreams, nil
}

// refuseDotenv keeps a gateway's key from going to the vendor: an agent that
// loads .env would find the variable set by ocena, and leave it so.
func refuseDotenv(dir string, v vendor) error {
	assignment := regexp.MustCompile(`(?m)^\s*(?:export\s+)?(` + strings.Join(v.variables, "|") + `)[ \t]*=[ \t]*["']?\w`)
	// The libraries that load such files look in the folders above too.
	for child := ""; dir != child; child, dir = dir, filepath.Dir(dir) {
		for _, name := range []string{".env", ".env.local"} {
			path := filepath.Join(dir, name)
			data, _ := os.ReadFile(path) // most folders have none
			if found := assignment.FindSubmatch(data); found != nil {
				return fmt.Errorf("observe: %s sets %s, which ocena did not take from there; "+
					"export it, set it under the agent's env, or name that file as env_file", path, found[1])
			}
		}
	}
	return nil
}

var versioned = plain.Regexp(`^/v\d\w*/`)

// target is where a request goes. Only its path and query come from the agent.
func (u upstream) target(path, query string) (*url.URL, error) {
	base := strings.TrimSuffix(u.base.EscapedPath(), "/")
	version := strings.TrimSuffix(versioned().FindString(path), "/")
	switch {
	case u.version == "":
	case version == "" && base == "" && !strings.HasPrefix(path, "/upload/"):
		base = u.version
	case version != "":
		base = strings.TrimSuffix(base, version)
	}
	target := *u.base
	target.RawPath = base + path
	target.RawQuery = strings.Trim(u.base.RawQuery+"&"+query, "&")
	var err error
	target.Path, err = url.PathUnescape(target.RawPath)
	return &target, err
}
