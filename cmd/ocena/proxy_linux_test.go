package main

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"testing"
	"time"

	"ocena/internal/testenv/fakellm"
)

// privateHost is a name that only the test's proxy can reach.
const privateHost = "company.invalid"

// servePrivately serves handler under a certificate that nobody trusts, which it writes to ca.pem.
func (m *team) servePrivately(handler http.Handler) (address string) {
	public, private, _ := ed25519.GenerateKey(nil)
	template := &x509.Certificate{DNSNames: []string{privateHost}, NotAfter: time.Now().Add(time.Hour)}
	certificate, err := x509.CreateCertificate(rand.Reader, template, template, public, private)
	m.check(err)
	m.write("ca.pem", string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate})))
	server := httptest.NewUnstartedServer(handler)
	server.TLS = &tls.Config{Certificates: []tls.Certificate{{Certificate: [][]byte{certificate}, PrivateKey: private}}}
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	server.StartTLS()
	m.Cleanup(server.Close)
	return server.Listener.Addr().String()
}

// serveProxy tunnels every connection that has its password to one address.
func (m *team) serveProxy(target string) (address string) {
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		r.Header.Set("Authorization", r.Header.Get("Proxy-Authorization"))
		if _, password, _ := r.BasicAuth(); password != "made-up-password" {
			w.WriteHeader(http.StatusProxyAuthRequired)
			return
		}
		server, err := net.Dial("tcp", target)
		if err != nil {
			w.WriteHeader(http.StatusBadGateway)
			return
		}
		client, _, _ := http.NewResponseController(w).Hijack()
		defer client.Close()
		_, _ = io.WriteString(client, "HTTP/1.1 200 OK\r\n\r\n")
		go func() { _, _ = io.Copy(server, client); server.Close() }()
		_, _ = io.Copy(client, server)
	}))
	m.Cleanup(proxy.Close)
	return proxy.Listener.Addr().String()
}

func TestAProxyAndAPrivateAuthority(t *testing.T) {
	t.Parallel()
	m, models := newSolo(t), fakellm.New(t, everyRole)
	behind, _ := url.Parse(models.URL)
	mux := http.NewServeMux()
	mux.Handle("/", httputil.NewSingleHostReverseProxy(behind))
	mux.HandleFunc("/agent", func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, `{"output": "ok"}`) })
	proxy := m.serveProxy(m.servePrivately(mux))
	m.env = append(m.env, "MADE_UP_KEY="+fakellm.Key, "NO_PROXY=", "no_proxy=", "HTTPS_PROXY=http://me:made-up-password@"+proxy)
	m.cases(1, `"rubric": "It answers."`)
	trusting := "SSL_CERT_FILE=ca.pem "

	for i, model := range []string{
		"provider: anthropic", "provider: openai", "provider: azure", "provider: foundry",
		"provider: vertex, project: p", "provider: bedrock, region: us-east-1",
	} {
		m.write("evals/ocena.yaml", fmt.Sprintf(
			`judges: {strict: {%s, model: claude-anthropic.m, base_url: "https://%s", api_key_env: MADE_UP_KEY}}`, model, privateHost))
		m.start("run").exits(3, "unknown authority", "SSL_CERT_FILE")
		refused := m.start("HTTPS_PROXY=http://me:wrong-password@"+proxy+" run").exits(3, "proxy at .* answered 407")
		if strings.Contains(refused.text(), "wrong-password") {
			t.Errorf("%s: the proxy's password was shown", model)
		}
		m.start(trusting + "AGENT_URL=https://" + privateHost + "/agent run").exits(0)
		if models.Calls() != i+1 {
			t.Fatalf("%s: %d calls so far", model, models.Calls())
		}
	}
}
