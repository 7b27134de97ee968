package web

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humaecho"
	"github.com/labstack/echo/v4"

	"headroom/store"
)

const (
	apiPath     = "/api/v1"
	metricsPath = "/metrics"
)

// api is the JSON API while its calls are being added.
type api struct {
	huma.API
	server *Server
}

func (s *Server) addAPI() {
	// It marshals as the command line does, so that a result is the same byte for byte.
	format := huma.Format{Marshal: func(w io.Writer, v any) error { return json.NewEncoder(w).Encode(v) }, Unmarshal: json.Unmarshal}
	a := api{server: s, API: humaecho.NewV4WithGroup(s.echo, s.echo.Group(s.prefix+apiPath), huma.Config{
		OpenAPI: newDocument(s.link(apiPath)), Formats: map[string]huma.Format{echo.MIMEApplicationJSON: format},
		RejectUnknownQueryParameters: true, // a mistyped "revision" must not quietly mean the latest
	})}
	for _, add := range []func(api){s.addPlanCalls, s.addImportCalls, s.addRevisionCalls, s.addTableCalls, s.addResultCalls, s.addClusterCall, s.addWhatIfCalls, s.addLinkCalls, s.addQuestionCalls, addDocumentCall} {
		add(a)
	}
	allowNullObjects(a.OpenAPI().Components.Schemas)
}

// call is one operation of the API, and the least role that may use it.
type call struct {
	id, method, path string
	role             store.Role
	status           int // of success
	summary          string
}

// inPlan is the input of a call on one plan that takes a body.
type inPlan[B any] struct {
	Plan int64 `path:"plan"`
	Body B
}

// ofPlan is the input of a call that only names a plan.
type ofPlan struct {
	Plan int64 `path:"plan"`
}

// ofPlanItem is the input of a call on one of a plan's what-ifs or links.
type ofPlanItem struct {
	Plan int64 `path:"plan"`
	ID   int64 `path:"id"`
}

// answer is the output of a call that answers in JSON.
type answer[B any] struct{ Body B }

// addCall serves a call that answers in JSON.
func addCall[I, B any](a api, c call, handle func(echo.Context, *I) (B, error)) {
	register(a, c, func(c echo.Context, in *I) (*answer[B], error) {
		body, err := handle(c, in)
		return &answer[B]{body}, err
	})
}

// addAction serves a call that answers with its status alone.
func addAction[I any](a api, c call, handle func(echo.Context, *I) error) {
	register(a, c, func(c echo.Context, in *I) (*struct{}, error) { return nil, handle(c, in) })
}

// addDownload serves a call whose handler sends a file, as a page's does.
func addDownload[I any](a api, c call, contentType string, handle func(echo.Context, *I) error) {
	register(a, c, func(c echo.Context, in *I) (*huma.StreamResponse, error) {
		return &huma.StreamResponse{Body: func(huma.Context) {
			if err := handle(c, in); err != nil {
				c.Error(err)
			}
		}}, nil
	})
	a.documented(c).Responses["200"].Content = map[string]*huma.MediaType{contentType: {Schema: fileSchema()}}
}

// documented is the document's entry for a GET or a POST, for what its Go types cannot say.
func (a api) documented(c call) *huma.Operation {
	if c.method == get {
		return a.OpenAPI().Paths[c.path].Get
	}
	return a.OpenAPI().Paths[c.path].Post
}

// echoContextKey leads from huma's context back to echo's, which the pages' helpers take.
type echoContextKey struct{}

func register[I, O any](a api, c call, handle func(echo.Context, *I) (*O, error)) {
	limit := route{path: strings.ReplaceAll(c.path, "{plan}", ":plan"), role: c.role}.bodyLimit()
	op := huma.Operation{
		OperationID: c.id, Method: c.method, Path: c.path, DefaultStatus: c.status, Summary: c.summary,
		Description:  fmt.Sprintf("Needs at least the role %s.", c.role),
		Security:     []map[string][]string{{tokenScheme: {string(c.role)}}},
		MaxBodyBytes: limit, BodyReadTimeout: -1, // as on the pages, a slow line is no fault
		Middlewares: huma.Middlewares{func(ctx huma.Context, next func(huma.Context)) {
			request := humaecho.UnwrapV4(ctx)
			if err := a.server.admitToken(request, c.role, limit); err != nil {
				request.Error(err)
				return
			}
			next(huma.WithValue(ctx, echoContextKey{}, request))
		}},
	}
	huma.Register(a.API, op, func(ctx context.Context, in *I) (*O, error) {
		request := ctx.Value(echoContextKey{}).(echo.Context)
		out, err := handle(request, in)
		if err != nil {
			return nil, failureOf(a.server.noteFailure(err, request), err)
		}
		return out, nil
	})
}

var errNoToken = refuse(http.StatusUnauthorized, "This needs a valid API token.",
	"Send it in the header Authorization: Bearer TOKEN. Tokens expire, and those of single sign-on work only for a day after their user last signed in.")

// admitToken lets a request through if its token's user has the role. It ignores cookies, so
// another site has nothing to forge a request with.
func (s *Server) admitToken(c echo.Context, role store.Role, bodyLimit int64) error {
	request := c.Request()
	scheme, secret, _ := strings.Cut(request.Header.Get(echo.HeaderAuthorization), " ")
	u, err := s.store.TokenUser(request.Context(), strings.TrimSpace(secret))
	if !strings.EqualFold(scheme, "Bearer") || errors.Is(err, store.ErrNotFound) {
		c.Response().Header().Set(echo.HeaderWWWAuthenticate, "Bearer")
		return errNoToken
	} else if err != nil {
		return err
	}
	if c.Set(userKey, u); !holds(u, role) {
		return errForbidden
	}
	if request.ContentLength > bodyLimit {
		return &http.MaxBytesError{Limit: bodyLimit}
	}
	request.Body = http.MaxBytesReader(c.Response(), request.Body, bodyLimit)
	return nil
}

// answersInJSON reports whether a request is for a program, even if no route matches it.
func (s *Server) answersInJSON(c echo.Context) bool {
	path := c.Request().URL.Path
	return strings.HasPrefix(path+"/", s.prefix+"/api/") || path == s.prefix+metricsPath || asksForClusterMetrics(c)
}

// each converts a list. It never returns nil, which JSON would write as null.
func each[From, To any](items []From, convert func(From) To) []To {
	converted := make([]To, len(items))
	for i, item := range items {
		converted[i] = convert(item)
	}
	return converted
}
