package web

import (
	"encoding/json"
	"net/http"
	"reflect"
	"strings"

	"github.com/danielgtaylor/huma/v2"
	"github.com/labstack/echo/v4"

	"headroom/store"
)

const (
	tokenScheme = "token"
	schemasRef  = "#/components/schemas/"
)

// newDocument starts the OpenAPI document. Huma fills it in from the Go types of each call.
func newDocument(address string) *huma.OpenAPI {
	schemas := huma.NewMapRegistry(schemasRef, func(t reflect.Type, hint string) string {
		name := strings.TrimPrefix(huma.DefaultSchemaNamer(t, hint), "Api")
		if strings.Contains(t.String(), "[*") {
			name += "OrNull"
		}
		return name
	})
	declareRows(schemas)
	return &huma.OpenAPI{
		Info:    &huma.Info{Title: "Headroom", Version: "1", Description: "Plans, their tables and revisions, what-ifs, results, questions and shared links."},
		Servers: []*huma.Server{{URL: address}},
		Components: &huma.Components{Schemas: schemas, SecuritySchemes: map[string]*huma.SecurityScheme{
			tokenScheme: {Type: "http", Scheme: "bearer", Description: "An API token, which has its user's role. Each call lists the least role that may use it."},
		}},
	}
}

func addDocumentCall(a api) {
	addCall(a, call{"get-openapi", get, "/openapi.json", store.Viewer, http.StatusOK, "Read this document"},
		func(echo.Context, *struct{}) (json.RawMessage, error) { return json.Marshal(a.OpenAPI()) })
}

func fileSchema() *huma.Schema { return &huma.Schema{Type: huma.TypeString, Format: "binary"} }

// allowNullObjects marks the pointers to structs that JSON writes as null. Huma marks only
// pointers to numbers and text.
func allowNullObjects(schemas huma.Registry) {
	for name, schema := range schemas.Map() {
		t := schemas.TypeFromRef(schemasRef + name)
		if t == nil {
			continue // a table's row, which has no Go type
		}
		for _, field := range reflect.VisibleFields(t) {
			key := field.Tag.Get("json") // with omitempty it names no property, and is never null
			if property := schema.Properties[key]; property != nil && property.Ref != "" && field.Type.Kind() == reflect.Pointer {
				schema.Properties[key] = &huma.Schema{AnyOf: []*huma.Schema{property, {Type: "null"}}}
			}
		}
	}
}
