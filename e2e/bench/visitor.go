package main

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"mime/multipart"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/PuerkitoBio/goquery"
)

const api = "/api/v1"

// visitor is one person's browser and program, without the drawing.
type visitor struct {
	site        *site
	client      *http.Client
	csrf, token string
	fragments   bool // it asks for results as the page's script does
}

func (s *site) visitor() *visitor {
	return &visitor{site: s, client: &http.Client{Jar: must(cookiejar.New(nil)), Transport: &http.Transport{}}}
}

// reply is an answer, after any redirects.
type reply struct {
	path   string
	status int
	header http.Header
	body   []byte
	took   time.Duration
	err    error
}

func (v *visitor) send(ctx context.Context, method, path, contentType string, body io.Reader) reply {
	ctx, cancel := context.WithTimeout(ctx, 4*v.site.timeLimit())
	defer cancel()
	request := must(http.NewRequestWithContext(ctx, method, v.site.url+path, body))
	if contentType != "" {
		request.Header.Set("Content-Type", contentType)
	}
	if v.token != "" {
		request.Header.Set("Authorization", "Bearer "+v.token)
	}
	if v.fragments {
		request.Header.Set("HX-Request", "true")
	}
	began := time.Now()
	response, err := v.client.Do(request)
	if err != nil {
		return reply{path: path, err: err}
	}
	defer func() { _ = response.Body.Close() }() // it has been read
	r := reply{path: path, status: response.StatusCode, header: response.Header}
	read := bytes.NewBuffer(make([]byte, 0, 128<<10))
	_, r.err = read.ReadFrom(response.Body)
	r.body, r.took = read.Bytes(), time.Since(began)
	return r
}

func (v *visitor) get(path string) reply { return v.send(v.site.ctx, http.MethodGet, path, "", nil) }

// await asks for a page until nothing on it waits for a replay. The reply has the time that all of it took.
func (v *visitor) await(path string) reply {
	for began := time.Now(); ; {
		if r := v.get(path).ok(); !r.pending() {
			r.took = time.Since(began)
			return r
		}
	}
}

func (v *visitor) submit(path string, form url.Values) reply {
	form.Set("csrf", v.csrf)
	return v.send(v.site.ctx, http.MethodPost, path, "application/x-www-form-urlencoded", strings.NewReader(form.Encode()))
}

func (v *visitor) call(method, path, body string) reply {
	return v.callUntil(v.site.ctx, method, path, body)
}

func (v *visitor) callUntil(ctx context.Context, method, path, body string) reply {
	return v.send(ctx, method, api+path, "application/json", strings.NewReader(body))
}

func asJSON[T any](body T) string { return string(must(json.Marshal(body))) }

// upload sends the import form, with any fields that are set to yes.
func (v *visitor) upload(path string, files []string, flags ...string) reply {
	var body bytes.Buffer
	form := multipart.NewWriter(&body)
	check(form.WriteField("csrf", v.csrf))
	for _, name := range flags {
		check(form.WriteField(name, "yes"))
	}
	for _, file := range files {
		must(must(form.CreateFormFile("files", filepath.Base(file))).Write(must(os.ReadFile(file))))
	}
	check(form.Close())
	return v.send(v.site.ctx, http.MethodPost, path, form.FormDataContentType(), &body)
}

func (r reply) fault() error {
	if r.err == nil && r.status >= http.StatusMultipleChoices {
		return fmt.Errorf("%s answered %d: %s", r.path, r.status, strings.Join(strings.Fields(r.find("body").Text()), " "))
	}
	return r.err
}

func (r reply) ok() reply {
	check(r.fault())
	return r
}

func (r reply) retryAfter() (wait time.Duration, given bool) {
	seconds, err := strconv.Atoi(r.header.Get("Retry-After"))
	return time.Duration(seconds) * time.Second, err == nil && seconds > 0
}

func (r reply) pending() bool { return bytes.Contains(r.body, []byte(" data-pending")) }

func (r reply) size() string { return size(int64(len(r.body))) }

func (r reply) find(selector string) *goquery.Selection {
	return must(goquery.NewDocumentFromReader(bytes.NewReader(r.body))).Find(selector)
}

func decode[T any](r reply) (value T) {
	check(json.Unmarshal(r.ok().body, &value))
	return value
}
