package kubernetes

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"headroom/planner/importer/podname"
	"headroom/planner/importer/source"
)

var lenient = json.JoinOptions(jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))

// object is an item or a list, as far as it has been read.
type object struct {
	kind string
	meta metadata
	body body // nil until the kind is known, and for kinds that are not read

	early    [2]jsontext.Value // a spec and status that came before the kind
	itemKind string            // of a list's last item
	isList   bool
	message  string // of a Status
}

// body is the spec and status of one kind of object.
type body interface {
	parts() [2]any
	addTo(s *snapshot, meta *metadata) error
}

var partNames = [2]string{"spec", "status"}

func newBody(kind string) body {
	switch kind {
	case kindNode:
		return &nodeBody{}
	case podname.Pod:
		return &podBody{}
	case kindQuota:
		return &quotaBody{}
	case kindAutoscaler:
		return &autoscalerBody{}
	}
	return nil
}

var errNoObject = errors.New("is not a Kubernetes object or list; export the cluster with " + exportCommand)

// No object in a cluster passes 2 MB, before it is indented.
const largestObject = 16 << 20

// Nor does one have more parts than this. A container takes hundreds of bytes, even if it is just {}.
const mostBraces = 250_000

var errLargeObject = errors.New("has an object beyond the limit of 16 MB, or of 250,000 parts")

// readJSON reads objects, lists and arrays of them, one after another, holding one object at a time.
func (s *snapshot) readJSON(stream io.Reader) (line int, err error) {
	s.metered = source.Metered{Reader: stream, Most: largestObject, MostBraces: mostBraces, TooLong: errLargeObject}
	lines := &lineCounter{Reader: &s.metered}
	d := jsontext.NewDecoder(lines, lenient)
	for err == nil && d.PeekKind() != 0 {
		_, err = s.readValue(d, "")
	}
	if err == nil {
		if _, err = d.ReadToken(); err == io.EOF { //nolint:errorlint // a wrapped one is a file cut short
			return 0, nil
		}
	}
	unread := d.UnreadBuffer()
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		unread = unread[min(int64(len(unread)), max(0, syntax.ByteOffset-d.InputOffset())):]
	}
	return 1 + lines.count - bytes.Count(unread, []byte("\n")), err
}

type lineCounter struct {
	io.Reader
	count int
}

func (c *lineCounter) Read(p []byte) (int, error) {
	n, err := c.Reader.Read(p)
	c.count += bytes.Count(p[:n], []byte("\n"))
	return n, err
}

// readValue returns the kind of the last item in the value. The items of a PodList need not state theirs.
func (s *snapshot) readValue(d *jsontext.Decoder, implied string) (kind string, err error) {
	s.metered.NextItem()
	token, err := d.ReadToken()
	if err != nil {
		return "", err
	}
	switch token.Kind() {
	case 'n':
		return "", nil
	case '{':
		o := object{kind: implied, body: newBody(implied)}
		for err == nil && d.PeekKind() != '}' {
			err = s.readMember(d, &o)
		}
		if err == nil {
			err = s.add(&o)
		}
		kind = o.kind
	case '[':
		for err == nil && d.PeekKind() != ']' {
			kind, err = s.readValue(d, implied)
		}
	default:
		return "", errNoObject
	}
	if err == nil {
		_, err = d.ReadToken()
	}
	return kind, err
}

func (s *snapshot) readMember(d *jsontext.Decoder, o *object) error {
	name, err := d.ReadToken()
	if err != nil {
		return err
	}
	switch name := name.String(); {
	case name == "kind":
		implied := o.kind
		if err = json.UnmarshalDecode(d, &o.kind); o.kind != implied {
			o.body = newBody(o.kind)
		}
		return o.faultIn(name, err)
	case name == "metadata":
		return o.faultIn(name, json.UnmarshalDecode(d, &o.meta))
	case name == "spec":
		return o.readPart(d, 0)
	case name == "status":
		return o.readPart(d, 1)
	case name == "items" && (o.kind == "" || strings.HasSuffix(o.kind, "List")):
		o.isList = true
		o.itemKind, err = s.readValue(d, strings.TrimSuffix(o.kind, "List"))
		return err
	case name == "message" && o.kind == "Status":
		return o.faultIn(name, json.UnmarshalDecode(d, &o.message))
	case name == "api_version":
		return errors.New("has a client library's field names, such as api_version; export the cluster with " + exportCommand)
	}
	return d.SkipValue()
}

func (o *object) readPart(d *jsontext.Decoder, part int) error {
	switch {
	case o.kind == "":
		return json.UnmarshalDecode(d, &o.early[part])
	case o.body == nil || o.body.parts()[part] == nil:
		return d.SkipValue()
	}
	return o.faultIn(partNames[part], json.UnmarshalDecode(d, o.body.parts()[part]))
}

// settle reads the parts that came before the kind. If none came at all, their fields tell it.
func (o *object) settle() error {
	if o.kind == "" {
		var spec, status map[string]jsontext.Value
		_, _ = json.Unmarshal(o.early[0], &spec, lenient), json.Unmarshal(o.early[1], &status, lenient) // what is no object has no fields
		switch {
		case spec["containers"] != nil:
			o.kind = podname.Pod
		case spec["hard"] != nil:
			o.kind = kindQuota
		case spec["scaleTargetRef"] != nil:
			o.kind = kindAutoscaler
		case status["allocatable"] != nil || status["nodeInfo"] != nil:
			o.kind = kindNode
		}
		o.body = newBody(o.kind)
	}
	for part, early := range o.early {
		if early != nil && o.body != nil && o.body.parts()[part] != nil {
			if err := json.Unmarshal(early, o.body.parts()[part], lenient); err != nil {
				return o.faultIn(partNames[part], err)
			}
		}
	}
	return nil
}

// faultIn words a value of the wrong type without quoting it.
func (o *object) faultIn(member string, err error) error {
	wrong, ok := errors.AsType[*json.SemanticError](err)
	if _, broken := errors.AsType[*jsontext.SyntacticError](err); !ok || broken {
		return err
	}
	path := string(wrong.JSONPointer)
	if _, inside, found := strings.Cut(path+"/", "/"+member+"/"); found {
		path = strings.TrimSuffix("/"+inside, "/")
	}
	return fmt.Errorf("%s has a value of the wrong type in %.200s; see kubectl explain", o.title(), member+strings.ReplaceAll(path, "/", "."))
}

func (o *object) title() string {
	name := o.meta.Name
	if o.meta.Namespace != "" {
		name = o.meta.Namespace + "/" + name
	}
	return strings.TrimSpace(fmt.Sprintf("%.60s %.200s", cmp.Or(o.kind, "an object"), name))
}

// worded explains why a file could not be read. The decoder's own words may quote a secret.
func worded(err error) string {
	if errors.Is(err, errLargeObject) {
		return errLargeObject.Error()
	}
	if errors.Is(err, io.ErrUnexpectedEOF) {
		return "ends in the middle, so it was cut short; export it again"
	}
	if _, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		return "is not valid JSON here; export it again, and keep kubectl's messages out of the file"
	}
	return err.Error()
}
