package e2e

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"mime/multipart"
	"net/http"
	"os"
	"path/filepath"
	"time"

	"headroom/store"
)

// caller uses a server's API as an editor.
type caller struct {
	site  *server
	token string
}

// century lets a token open a kept database for good.
const century = 100 * 365 * 24 * time.Hour

// callers gives each of several editors a token, through the database as `planner user` would.
func (s *server) callers(n int) []caller {
	ctx := s.t.Context()
	db := must(store.Open(ctx, s.db))
	defer func() { must(0, db.Close()) }()
	all := make([]caller, n)
	for i := range all {
		editor := must(db.AcceptInvitation(ctx, must(db.Invite(ctx, store.CommandLine, store.Editor, "")), fmt.Sprint("editor-", i+1), "no password"))
		all[i] = caller{s, must(db.CreateToken(ctx, editor.ID, "test", century))}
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

// files is a body that uploads them.
type files []string

func encode(body any) (sent *bytes.Buffer, contentType string) {
	sent = &bytes.Buffer{}
	if paths, ok := body.(files); ok {
		form := multipart.NewWriter(sent)
		for _, path := range paths {
			must(must(form.CreateFormFile("files", filepath.Base(path))).Write(must(os.ReadFile(path))))
		}
		must(0, form.Close())
		return sent, form.FormDataContentType()
	}
	if body != nil {
		must(0, json.NewEncoder(sent).Encode(body))
	}
	return sent, "application/json"
}

// send sends a body, unless it is nil.
func (c caller) send(method, path string, body any) ([]byte, error) {
	sent, contentType := encode(body)
	request := must(http.NewRequest(method, c.site.url+"/api/v1"+path, sent))
	request.Header = http.Header{"Authorization": {"Bearer " + c.token}, "Content-Type": {contentType}}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return nil, err
	}
	defer func() { _ = response.Body.Close() }()
	answer, err := io.ReadAll(response.Body)
	if err == nil && response.StatusCode >= 300 {
		err = refused{response.StatusCode, string(answer)}
	}
	return answer, err
}

// call is send for an answer in JSON.
func call[Answer any](c caller, method, path string, body any) (answer Answer, err error) {
	text, err := c.send(method, path, body)
	if err == nil {
		err = json.Unmarshal(text, &answer)
	}
	return answer, err
}
