package kubernetes_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"headroom/planner/importer/importtest"
	"headroom/planner/importer/kubernetes"
	"headroom/planner/importer/kubernetes/apiserver"
)

func TestAServerThatMisbehavesEndsTheFetch(t *testing.T) {
	const page = `{"kind": "NodeList", "metadata": {"continue": "next"}, "items": []}`
	send := func(w http.ResponseWriter, status int, body string) {
		w.Header().Set("Content-Type", "application/json")
		w.WriteHeader(status)
		must(fmt.Fprint(w, body))
	}
	for want, serve := range map[string]http.HandlerFunc{
		"no reply within 50ms": func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() },
		"the same page again":  func(w http.ResponseWriter, _ *http.Request) { send(w, http.StatusOK, page) },
		"not a Kubernetes list": func(w http.ResponseWriter, _ *http.Request) {
			send(w, http.StatusOK, `{"sign": "in"}`)
		},
		"the server redirects": func(w http.ResponseWriter, r *http.Request) { http.Redirect(w, r, "/elsewhere", http.StatusFound) },
		"always too old": func(w http.ResponseWriter, r *http.Request) {
			if r.URL.Query().Has("continue") {
				send(w, http.StatusGone, `{"apiVersion": "v1", "kind": "Status", "status": "Failure", "code": 410, "message": "always too old"}`)
			} else {
				send(w, http.StatusOK, page)
			}
		},
	} {
		server, timeout := httptest.NewServer(serve), time.Minute
		if strings.HasPrefix(want, "no reply") {
			timeout = 50 * time.Millisecond
		}
		client := must(apiserver.New(kubeconfig(t.TempDir(), "server: '"+server.URL+"'", "admin"), "", timeout))
		_, err := kubernetes.Fetch(t.Context(), client.Page, func(string, int64, int64) {})
		importtest.Contains(t, fmt.Sprint(err), "listing nodes: ", want)
		server.Close()
	}
}

// None of these makes a request: a client that would fall back on some default must not come about.
func TestAKubeconfigMustNameItsServer(t *testing.T) {
	for _, c := range []struct{ path, context, want string }{
		{filepath.Join(t.TempDir(), "none"), "", "no such file"},
		{write(t.TempDir(), "empty", ""), "", "has no current context"},
		{write(t.TempDir(), "broken", "users: *"+secret), "", "is not a kubeconfig"},
		{kubeconfig(t.TempDir(), "", "admin"), "", `names no server for the context "admin"`},
		{kubeconfig(t.TempDir(), "", "admin", "viewer"), "prod", `has no context "prod"; it has admin, viewer`},
	} {
		_, err := apiserver.New(c.path, c.context, time.Second)
		importtest.Contains(t, fmt.Sprint(err), c.path+": ", c.want)
		same(t, "whether the message holds a secret", strings.Contains(fmt.Sprint(err), secret), false)
	}
}
