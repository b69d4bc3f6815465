package app

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"

	"ocena/internal/base/throttle"
	"ocena/internal/engine/project"
)

// ErrNoWebhook means that there is nobody to tell.
var ErrNoWebhook = errors.New("no webhook is set")

const (
	webhookTimeout  = 10 * time.Second
	webhookAttempts = 3
)

func (a *App) webhook() (string, error) {
	var address string
	settings, err := a.Settings()
	if err == nil {
		address, err = settings.WebhookURL()
	}
	if err != nil || address == "" {
		address = strings.TrimSpace(a.Getenv(project.WebhookVariable))
	}
	if address == "" {
		return "", fmt.Errorf("%w; set %s, or webhook in evals/ocena.yaml and any variable that it names", ErrNoWebhook, project.WebhookVariable)
	}
	return address, nil
}

// Notify posts a message to the webhook as JSON. Its errors never hold the URL.
func (a *App) Notify(ctx context.Context, message any) error {
	address, err := a.webhook()
	if err != nil {
		return err
	}
	body, err := json.Marshal(message)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeoutCause(ctx, webhookTimeout, fmt.Errorf("no answer within %s", webhookTimeout))
	defer cancel()
	for attempt := 1; ; attempt++ {
		status, err := post(ctx, address, body)
		if err == nil && status/100 == 2 {
			return nil
		}
		if err != nil {
			return err
		}
		refused := fmt.Errorf("it answered HTTP %d %s", status, http.StatusText(status))
		if attempt == webhookAttempts || status != http.StatusTooManyRequests && status < 500 {
			return refused
		}
		if throttle.Sleep(ctx, time.Duration(attempt)*500*time.Millisecond) != nil {
			return refused
		}
	}
}

func post(ctx context.Context, address string, body []byte) (status int, err error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, address, bytes.NewReader(body))
	if err != nil || request.URL.Hostname() == "" {
		return 0, errors.New("its address is not a URL such as https://example.com/hook")
	}
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("User-Agent", "ocena")
	// A redirect would turn the POST into a GET, whose success delivers nothing.
	client := http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	response, err := client.Do(request)
	if failure, ok := errors.AsType[*url.Error](err); ok {
		// An unreadable redirect is quoted in full, and some services keep the secret in the host's name.
		cause, _, _ := strings.Cut(failure.Err.Error(), ` "`)
		return 0, errors.New(strings.ReplaceAll(cause, request.URL.Hostname(), "HOST"))
	} else if err != nil {
		return 0, err
	}
	return response.StatusCode, response.Body.Close()
}
