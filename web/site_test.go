package web

import (
	"bytes"
	"database/sql"
	"io"
	"log/slog"
	"mime/multipart"
	"net/http"
	"net/http/cookiejar"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/PuerkitoBio/goquery"

	"headroom/planner/csvio"
	"headroom/planner/importer"
	"headroom/sim"
	trials "headroom/sim/ask/trial"
	"headroom/store"
	"headroom/store/queue"
)

func TestMain(m *testing.M) {
	passwordCost = argonCost{memoryKiB: 64, passes: 1, lanes: 1} // tests sign in hundreds of times
	os.Exit(m.Run())
}

const testPassword = "a long enough password"

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// site is a server on loopback, over a database of its own.
type site struct {
	*Server
	t      *testing.T
	dbPath string
	log    *logBuffer
}

type logBuffer struct {
	mu   sync.Mutex
	text strings.Builder
}

func (l *logBuffer) Write(p []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.text.Write(p)
}

func (l *logBuffer) String() string {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.text.String()
}

func newSite(t *testing.T, configure ...func(*Config)) *site {
	t.Helper()
	s := &site{t: t, dbPath: filepath.Join(t.TempDir(), "test.db"), log: &logBuffer{}}
	db := must(store.Open(t.Context(), s.dbPath))
	listener := httptest.NewUnstartedServer(nil)
	config := Config{BaseURL: &url.URL{Scheme: "http", Host: listener.Listener.Addr().String()}, Log: slog.New(slog.NewJSONHandler(s.log, nil)), Patience: time.Minute}
	for _, change := range configure {
		change(&config)
	}
	s.Server = New(db, config)
	replays := must(queue.OpenSQLite(t.Context(), db, queue.Config{Engine: sim.Version, Cores: 2, Work: trials.NewWorker(s.Yield).Work}))
	closeDesk := must(s.AnswerQuestions(t.Context(), replays))
	listener.Config.Handler = s.Server
	listener.Start()
	t.Cleanup(func() {
		listener.Close()
		closeDesk()
		replays.Close()
		if err := db.Close(); err != nil {
			t.Error(err)
		}
	})
	return s
}

// smallPlan is at risk at its CPU ratio of 2, where the batch job slows the shop, and ok at 1.
var smallPlan = []csvio.File{
	{Name: "hosts.csv", Data: []byte("name,count,zone,cpu_millicore,memory_mib,cost_per_hour,owner\nsmall,2,a,8000,16384,1,secret-owner\n")},
	{Name: "pools.csv", Data: []byte("name,cpu_ratio\ndefault,2\n")},
	{Name: "quotas.csv", Data: []byte("product,env,cpu_millicore\nshop,prod,16000\netl,batch,unlimited\n")},
	{Name: "settings.csv", Data: []byte("name,value\nhorizon,10h\n")},
	{Name: "workloads.csv", Data: []byte("name,replicas,product,env,tier,cpu_millicore,memory_mib,start,duration,job,notes\n" +
		"shop,2,shop,prod,online,6000,1024,,,,secret-note\nbatch,4,etl,batch,offline,2000,1024,1h,30m,nightly,\nreport,2,etl,batch,offline,2000,1024,1h,30m,nightly,\n")},
}

// addPlan stores a plan made of the files, or smallPlan without any.
func (s *site) addPlan(files ...csvio.File) {
	if files == nil {
		files = smallPlan
	}
	must(s.store.CreatePlan(s.t.Context(), "Test plan", must(importer.Open(files)).Plan, "setup", "Imported"))
}

// browser is a client with cookies of its own. It does not follow redirects.
type browser struct {
	*site
	client *http.Client
	user   store.User
	csrf   string
}

func (s *site) stranger() *browser {
	return &browser{site: s, client: &http.Client{Jar: must(cookiejar.New(nil)), CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}}
}

// signedIn makes a user with testPassword, and signs them in through the form.
func (s *site) signedIn(name string, role store.Role) *browser {
	s.t.Helper()
	b := s.stranger()
	b.user = s.addUser(name, role)
	b.post("/signin", url.Values{"name": {name}, "password": {testPassword}}).expect(http.StatusSeeOther)
	b.csrf = b.get("/").expect(http.StatusOK).Find("[name=csrf]").AttrOr("value", "")
	return b
}

// reply is a response, read and parsed.
type reply struct {
	*goquery.Document
	t       *testing.T
	request string
	status  int
	header  http.Header
	body    string
}

func (b *browser) do(request *http.Request) reply {
	b.t.Helper()
	response, err := b.client.Do(request)
	if err != nil {
		b.t.Fatal(err)
	}
	defer func() { _ = response.Body.Close() }()
	body := must(io.ReadAll(response.Body))
	return reply{must(goquery.NewDocumentFromReader(bytes.NewReader(body))), b.t, request.Method + " " + request.URL.RequestURI(), response.StatusCode, response.Header, string(body)}
}

// request makes a request for a path below the site's prefix.
func (b *browser) request(method, path, contentType string, body io.Reader) *http.Request {
	request := must(http.NewRequestWithContext(b.t.Context(), method, b.link(path), body))
	if contentType != "" {
		request.Header.Set("Content-Type", contentType)
	}
	return request
}

func (b *browser) get(path string) reply {
	b.t.Helper()
	return b.do(b.request(http.MethodGet, path, "", nil))
}

// post sends a form, with the session's CSRF token.
func (b *browser) post(path string, form url.Values) reply {
	b.t.Helper()
	return b.do(b.request(http.MethodPost, path, "application/x-www-form-urlencoded", strings.NewReader("csrf="+b.csrf+"&"+form.Encode())))
}

// upload sends files as the import form does.
func (b *browser) upload(path string, form url.Values, files ...csvio.File) reply {
	b.t.Helper()
	var body bytes.Buffer
	parts := multipart.NewWriter(&body)
	must(must(parts.CreateFormField("csrf")).Write([]byte(b.csrf)))
	for name := range form {
		must(must(parts.CreateFormField(name)).Write([]byte(form.Get(name))))
	}
	for _, file := range files {
		must(must(parts.CreateFormFile("files", file.Name)).Write(file.Data))
	}
	must(0, parts.Close())
	return b.do(b.request(http.MethodPost, path, parts.FormDataContentType(), &body))
}

func (r reply) expect(status int) reply {
	r.t.Helper()
	if r.status != status {
		r.t.Fatalf("%s gave %d, want %d: %.600s", r.request, r.status, status, r.text("body"))
	}
	return r
}

// text is the text of what a selector finds, with its white space folded.
func (r reply) text(selector string) string {
	found := r.Find(selector).Clone()
	found.Find("script, datalist").Remove()
	found.Find("*").AfterHtml(" ")
	return strings.Join(strings.Fields(strings.Join(found.Map(func(_ int, s *goquery.Selection) string { return s.Text() }), " ")), " ")
}

// shows fails unless the text of what a selector finds holds each phrase.
func (r reply) shows(selector string, phrases ...string) reply {
	r.t.Helper()
	for _, phrase := range phrases {
		if text := r.text(selector); !strings.Contains(text, phrase) {
			r.t.Errorf("%s: %s is %.600q, which lacks %q", r.request, selector, text, phrase)
		}
	}
	return r
}

// addUser makes a user whose password is testPassword.
func (s *site) addUser(name string, role store.Role) store.User {
	db := must(sql.Open("sqlite", s.dbPath+"?_pragma=busy_timeout(5000)"))
	defer func() { must(0, db.Close()) }()
	must(db.ExecContext(s.t.Context(), `INSERT INTO users (name, role, password_hash, created_at) VALUES (?, ?, ?, 0)`, name, role, hashPassword(testPassword)))
	return must(s.store.UserNamed(s.t.Context(), name))
}
