package source

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"

	"headroom/planner"
	"headroom/planner/csvio"
)

// ReadJSON fills in a value from a file. If it cannot, it says on which line.
func ReadJSON[T any](file csvio.File) (*T, planner.Problems) {
	text, problems := file.Text()
	if problems != nil {
		return nil, problems
	}
	if !new(Items).Add(text) {
		return nil, planner.Problems{{File: file.Name, Message: "has more than the limit of 3 million objects"}}
	}
	var value T
	err := json.Unmarshal(text, &value)
	if err == nil {
		return &value, nil
	}
	offset, message := int64(0), err.Error()
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		offset, message = syntax.Offset, "is not valid JSON: "+message
	} else if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		offset, message = wrong.Offset, fmt.Sprintf("has %.40s where %s must be %s", withArticle(wrong.Value), fieldName(wrong.Field), jsonKind(wrong.Type))
	}
	line := 1 + bytes.Count(text[:max(0, offset-1)], []byte("\n"))
	return nil, planner.Problems{{File: fmt.Sprintf("%s, line %d", file.Name, line), Message: message}}
}

// Items roughly counts the objects and list items of JSON that is to be decoded whole. Each then takes
// up to hundreds of bytes, however short it is.
type Items struct{ objects, commas, colons int }

// Add counts some more of the text, and reports whether that keeps within the limit.
func (i *Items) Add(text []byte) bool {
	count := func(mark string) int { return bytes.Count(text, []byte(mark)) }
	i.objects, i.commas, i.colons = i.objects+count("{"), i.commas+count(","), i.colons+count(":")
	return i.objects+max(0, i.commas-i.colons) <= 3_000_000
}

func fieldName(field string) string {
	if field == "" {
		return "the whole file"
	}
	return field
}

func withArticle(found string) string {
	if found == "array" || found == "object" {
		return "an " + found
	}
	return "a " + found
}

func jsonKind(t reflect.Type) string {
	switch t.Kind() {
	case reflect.String:
		return "a string"
	case reflect.Slice:
		return "an array"
	case reflect.Struct, reflect.Map:
		return "an object"
	}
	return "a number"
}
