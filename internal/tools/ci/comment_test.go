package ci

import (
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"ocena/internal/testenv/forge"
)

func eachRequest(t *testing.T, test func(*testing.T, *forge.Server, *Request)) {
	event := filepath.Join(t.TempDir(), "event.json")
	if err := os.WriteFile(event, []byte(`{"pull_request": {"number": 7}}`), 0o600); err != nil {
		t.Fatal(err)
	}
	for name, on := range map[string]struct {
		kind forge.Kind
		env  map[string]string
	}{
		"github": {forge.GitHub, map[string]string{
			"GITHUB_ACTIONS": "true", "GITHUB_EVENT_PATH": event, "GITHUB_REPOSITORY": "team/app"}},
		"gitlab": {forge.GitLab, map[string]string{
			"GITLAB_CI": "true", "CI_MERGE_REQUEST_IID": "7", "CI_MERGE_REQUEST_PROJECT_ID": "1"}},
		"gitlab, a branch's pipeline": {forge.GitLab, map[string]string{
			"GITLAB_CI": "true", "CI_OPEN_MERGE_REQUESTS": "team/app!7,team/app!9", "CI_PROJECT_PATH": "team/app"}},
	} {
		t.Run(name, func(t *testing.T) {
			server := forge.New(t, on.kind)
			on.env["GITHUB_API_URL"], on.env["CI_API_V4_URL"] = server.URL, server.URL
			job, err := ReadJob(func(name string) string { return on.env[name] })
			if err != nil {
				t.Fatal(err)
			}
			test(t, server, job.Request)
		})
	}
}

func TestOneCommentIsKeptAmongOthers(t *testing.T) {
	eachRequest(t, func(t *testing.T, server *forge.Server, r *Request) {
		comment := func(name, text string) {
			if err := r.Comment(t.Context(), forge.Token, name, text); err != nil {
				t.Fatal(err)
			}
		}
		for range 199 {
			server.Add("reader", "Looks good.")
		}
		comment("shop", "first")
		first := server.Own()[0]
		server.Add("copier", first)
		server.Add(server.Account(), first)
		server.Add(server.Account(), "Another job quotes "+first)
		comment("other -->", "another project's")
		long := strings.Repeat("x", CommentBytes)
		comment("shop", long)

		own := server.Own()
		if len(own) != 3 || !strings.HasSuffix(own[0], long) || !strings.HasPrefix(own[1], "Another job") ||
			!strings.HasSuffix(own[2], "another project's") {
			t.Errorf("the token has %d comments: %.60q", len(own), own)
		}
		if theirs := server.By("copier"); !slices.Equal(theirs, []string{first}) {
			t.Errorf("someone else's comment became %.60q", theirs)
		}
	})
}

func TestACommentThatIsNotWrittenIsAnError(t *testing.T) {
	eachRequest(t, func(t *testing.T, server *forge.Server, r *Request) {
		for _, token := range []string{"", forge.ReadToken} {
			err := r.Comment(t.Context(), token, "shop", "text")
			if err == nil || !strings.Contains(err.Error(), TokenVariable) {
				t.Errorf("with the token %q: %v", token, err)
			}
		}
		for _, status := range []int{http.StatusOK, http.StatusFound, http.StatusTooManyRequests} {
			server.Refuse(status)
			if r.Comment(t.Context(), forge.Token, "shop", "text") == nil {
				t.Errorf("an empty answer with HTTP %d is taken for success", status)
			}
		}
	})
}
