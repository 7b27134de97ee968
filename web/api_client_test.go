package web

import (
	"encoding/json"
	"fmt"
	"mime"
	"net/http"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/santhosh-tekuri/jsonschema/v6"

	"headroom/store"
)

// program calls the API with a token, and holds every answer to the OpenAPI document.
type program struct {
	*browser
	token     string
	document  apiDocument
	schemas   *jsonschema.Compiler
	succeeded map[string]bool // by operation id
}

// apiDocument is the part of the OpenAPI document that tests read.
type apiDocument struct {
	Servers    []struct{ URL string }
	Paths      map[string]map[string]documentedCall
	Components struct{ Schemas map[string]documentedSchema }
}

type documentedCall struct {
	OperationID string
	Security    []struct{ Token []store.Role }
	Responses   map[string]struct{ Content map[string]json.RawMessage }
}

type documentedSchema struct {
	Description string
	Default     json.RawMessage
	Enum        []string
	Properties  map[string]documentedSchema
}

// withHeader is a transport that adds an Authorization header.
type withHeader string

func (h withHeader) RoundTrip(request *http.Request) (*http.Response, error) {
	request = request.Clone(request.Context())
	request.Header.Set("Authorization", string(h))
	return http.DefaultTransport.RoundTrip(request)
}

func (s *site) authorized(header string) *browser {
	b := s.stranger()
	b.client.Transport = withHeader(header)
	return b
}

// program makes a user, and a client with their token.
func (s *site) program(name string, role store.Role) *program {
	s.t.Helper()
	u := s.addUser(name, role)
	p := &program{token: must(s.store.CreateToken(s.t.Context(), u.ID, "test", 365*24*time.Hour)), schemas: jsonschema.NewCompiler(), succeeded: map[string]bool{"get-openapi": true}}
	p.browser = s.authorized("Bearer " + p.token)
	p.user = u
	document := p.get(apiPath + "/openapi.json").expect(http.StatusOK)
	p.document = decoded[apiDocument](document)
	p.schemas.AssertFormat()
	must(0, p.schemas.AddResource("urn:openapi", must(jsonschema.UnmarshalJSON(strings.NewReader(document.body)))))
	return p
}

func decoded[T any](r reply) (value T) {
	r.t.Helper()
	if err := json.Unmarshal([]byte(r.body), &value); err != nil {
		r.t.Fatalf("%s: %v in %.300s", r.request, err, r.body)
	}
	return value
}

func expectEqual[T any](t *testing.T, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got)\n%s", diff)
	}
}

var pathParameter = regexp.MustCompile(`\{(\w+)\}`)

// send makes a call such as "GET /plans".
func (p *program) send(call, body string, status int) reply {
	p.t.Helper()
	method, path, _ := strings.Cut(call, " ")
	r := p.documented(p.do(p.request(method, apiPath+path, "application/json", strings.NewReader(body))))
	if r.status != status {
		p.t.Fatalf("%s gave %d, want %d: %.600s", call, r.status, status, r.body)
	}
	return r
}

// documented fails unless the document describes a reply: its status, its type and its JSON.
func (p *program) documented(r reply) reply {
	p.t.Helper()
	method, address, _ := strings.Cut(r.request, " ")
	path, _, _ := strings.Cut(strings.TrimPrefix(address, p.prefix+apiPath), "?")
	for pattern, calls := range p.document.Paths {
		op, ok := calls[strings.ToLower(method)]
		if !ok || !regexp.MustCompile("^"+pathParameter.ReplaceAllString(pattern, "[^/]+")+"$").MatchString(path) {
			continue
		}
		status, contentType := "default", r.header.Get("Content-Type")
		if r.status < 300 {
			status, p.succeeded[op.OperationID] = strconv.Itoa(r.status), true
		}
		response, listed := op.Responses[status]
		if media, _, _ := mime.ParseMediaType(contentType); media == "application/json" {
			pointer := fmt.Sprintf("/paths/%s/%s/responses/%s/content/application~1json/schema", strings.ReplaceAll(pattern, "/", "~1"), strings.ToLower(method), status)
			if err := p.validate(pointer, r.body); err != nil {
				p.t.Errorf("%s: %v", r.request, err)
			}
		} else if !listed || r.body != "" && response.Content[contentType] == nil {
			p.t.Errorf("%s: the document has no answer %d of type %q", r.request, r.status, contentType)
		}
		return r
	}
	p.t.Fatalf("%s is not in the document", r.request)
	return r
}

// validate checks JSON against the schema at a place in the document.
func (p *program) validate(pointer, text string) error {
	schema, err := p.schemas.Compile("urn:openapi#" + pointer)
	if err != nil {
		return err
	}
	return schema.Validate(must(jsonschema.UnmarshalJSON(strings.NewReader(text))))
}
