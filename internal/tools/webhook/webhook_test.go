package webhook

import (
	"context"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"ocena/internal/engine/project"
)

func TestAWebhookThatFailsIsNeverNamed(t *testing.T) {
	ctx, giveUp := context.WithCancel(t.Context())
	hangs := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		_, _ = io.ReadAll(r.Body)
		giveUp()
		<-r.Context().Done()
	}))
	defer hangs.Close()
	misleads := httptest.NewServer(http.RedirectHandler("http://[bad/made-up-path", http.StatusTemporaryRedirect))
	defer misleads.Close()
	for _, address := range []string{misleads.URL, strings.Replace(misleads.URL, "http", "ftp", 1), hangs.URL} {
		p := project.Find(project.Env{WorkDir: t.TempDir(), Getenv: func(name string) string {
			return map[string]string{project.WebhookVariable: address + "/made-up-path"}[name]
		}})
		err := Send(ctx, p, "text")
		if err == nil || strings.Contains(err.Error(), "made-up") || strings.Contains(err.Error(), "127.0.0.1") {
			t.Errorf("%s gives %v", address, err)
		}
	}
}
