//go:build unix

package e2e

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"

	"headroom/store/queue/pgtest"
)

// unruly would forge a line, clear a terminal in two ways, and turn the rest of its line round.
const unruly = "a\r\n{\"level\":\"ERROR\"}\x1b[2J\u009b2J\x7f\u202e\u2066\u2028z"

type logLine struct{ User, Error string }

// awaitLine waits for a line of a log. Every line so far must be JSON, in printable ASCII.
func awaitLine(t *testing.T, log *os.File, wanted func(logLine) bool) {
	t.Helper()
	waitUntil(t, "the text is logged unchanged", func() (found bool) {
		for text := range strings.Lines(string(must(os.ReadFile(log.Name())))) {
			var line logLine
			if text, whole := strings.CutSuffix(text, "\n"); whole {
				if json.Unmarshal([]byte(text), &line) != nil || strings.ContainsFunc(text, func(r rune) bool { return r < ' ' || r > '~' }) {
					t.Fatalf("the log has %q", text)
				}
			}
			found = found || wanted(line)
		}
		return found
	})
}

func TestTextStaysTextInTheServersLog(t *testing.T) {
	provider := httptest.NewServer(http.NotFoundHandler())
	defer provider.Close()
	s, log := newServer(t, "--oidc-issuer", provider.URL, "--oidc-client-id", "headroom", "--oidc-group", "planners"), newLogFile(t)
	s.log = log
	s.restart()

	const name = "viewer\u202e\"\\1"
	s.knows(welcomed(s.manage(0, "invite"), name))
	awaitLine(t, log, func(line logLine) bool { return line.User == name })

	declined := must(http.NewRequest("GET", s.url+"/signin/sso/callback?"+url.Values{"state": {"s"}, "error": {unruly}}.Encode(), nil))
	declined.AddCookie(&http.Cookie{Name: "headroom_sso", Value: "s:::"})
	response, err := http.DefaultClient.Do(declined)
	if err != nil {
		t.Fatal(err)
	}
	must(0, response.Body.Close())
	awaitLine(t, log, func(line logLine) bool { return line.Error == unruly })
}

func TestTextStaysTextInAWorkersLog(t *testing.T) {
	queue, log := pgtest.Start(t).URL, newLogFile(t)
	newServer(t, "--queue", queue, "--cores", "0")
	startWorkerWith(t, queue, log)

	// A database's errors quote what it was sent.
	db := must(pgx.Connect(t.Context(), queue))
	defer func() { must(0, db.Close(t.Context())) }()
	must(db.Exec(t.Context(), `
		CREATE FUNCTION refuse() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN RAISE '`+unruly+`'; END $$;
		CREATE TRIGGER refuse BEFORE UPDATE ON headroom.queue_workers EXECUTE FUNCTION refuse()`))
	awaitLine(t, log, func(line logLine) bool { return strings.Contains(line.Error, unruly) })
}
