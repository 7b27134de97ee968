package e2e

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"

	"headroom/store"
)

// caller uses a server's API as an editor.
type caller struct {
	site  *server
	token string
}

// callers gives each of several editors a token, through the database as `planner user` would.
func (s *server) callers(n int) []caller {
	ctx := s.t.Context()
	db := must(store.Open(ctx, s.db))
	defer func() { must(0, db.Close()) }()
	all := make([]caller, n)
	for i := range all {
		editor := must(db.AcceptInvitation(ctx, must(db.Invite(ctx, store.CommandLine, store.Editor, "")), fmt.Sprint("editor-", i+1), "no password"))
		all[i] = caller{s, must(db.CreateToken(ctx, editor.ID, "test"))}
	}
	return all
}

func (s *server) caller() caller { return s.callers(1)[0] }

// refused is an answer that is not a success.
type refused struct {
	status int
	body   string
}

func (r refused) Error() string { return fmt.Sprint(r.status, " ", r.body) }

// call sends a body, unless it is nil, and decodes the answer.
func call[Answer any](c caller, method, path string, body any) (answer Answer, err error) {
	var sent io.Reader
	if body != nil {
		sent = bytes.NewReader(must(json.Marshal(body)))
	}
	request := must(http.NewRequest(method, c.site.url+"/api/v1"+path, sent))
	request.Header = http.Header{"Authorization": {"Bearer " + c.token}, "Content-Type": {"application/json"}}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return answer, err
	}
	defer func() { _ = response.Body.Close() }()
	text, err := io.ReadAll(response.Body)
	switch {
	case err != nil || response.StatusCode == http.StatusNoContent:
		return answer, err
	case response.StatusCode >= 300:
		return answer, refused{response.StatusCode, string(text)}
	}
	return answer, json.Unmarshal(text, &answer)
}
