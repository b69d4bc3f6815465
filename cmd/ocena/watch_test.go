package main

import (
	"context"
	"encoding/json"
	"math/rand/v2"
	"net"
	"net/http"
	"net/http/httptest"
	"os"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/rogpeppe/go-internal/testscript"
)

func init() { commands["toolserver"], commands["freeport"] = toolServer, freePort }

// toolserver FILE serves on $MCP_URL the tools that the file then lists, in a
// new order each time.
func toolServer(ts *testscript.TestScript, _ bool, args []string) {
	path := ts.MkAbs(args[0])
	tools := mcp.NewServer(&mcp.Implementation{Name: "tools"}, &mcp.ServerOptions{Capabilities: &mcp.ServerCapabilities{Tools: &mcp.ToolCapabilities{}}})
	tools.AddReceivingMiddleware(func(next mcp.MethodHandler) mcp.MethodHandler {
		return func(ctx context.Context, method string, req mcp.Request) (mcp.Result, error) {
			result, err := next(ctx, method, req)
			if list, ok := result.(*mcp.ListToolsResult); ok {
				data, _ := os.ReadFile(path)
				err = json.Unmarshal(data, list)
				rand.Shuffle(len(list.Tools), func(i, j int) { list.Tools[i], list.Tools[j] = list.Tools[j], list.Tools[i] })
			}
			return result, err
		}
	})
	server := httptest.NewServer(mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return tools }, nil))
	ts.Defer(server.Close)
	ts.Setenv("MCP_URL", server.URL)
}

// freeport sets $PORT to one that nothing listens on.
func freePort(ts *testscript.TestScript, _ bool, _ []string) { ts.Setenv("PORT", unusedPort(ts.Check)) }

func unusedPort(check func(error)) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	check(err)
	check(listener.Close())
	_, port, _ := net.SplitHostPort(listener.Addr().String())
	return port
}
