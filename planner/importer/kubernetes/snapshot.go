package kubernetes

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"headroom/planner"
	"headroom/planner/csvio"
	"headroom/planner/importer/podname"
	"headroom/planner/importer/source"
)

// name identifies an object among those of its kind.
type name struct{ namespace, name string }

func (n name) String() string { return n.namespace + "/" + n.name }

func (n name) compare(other name) int {
	return cmp.Or(strings.Compare(n.namespace, other.namespace), strings.Compare(n.name, other.name))
}

func (m *metadata) key() name { return name{cmp.Or(m.Namespace, "default"), m.Name} }

func sortedNames[V any](objects map[name]V) []name {
	return slices.SortedFunc(maps.Keys(objects), name.compare)
}

// owner is a pod's owner with its namespace.
type owner struct {
	namespace string
	podname.Owner
}

type listName struct{ itemKind, version string }

// snapshot is the little that is kept of a cluster's objects. Of two with one name, the later stands.
type snapshot struct {
	nodes       map[string]*node
	pods        map[name]*pod
	quotas      map[name]*quota
	autoscalers map[name]*autoscalerBody
	parents     map[owner]podname.Owner // of the ReplicaSets and Jobs that came too

	shared     sharedParts
	lastDemand lastDemand

	file           string
	metered        source.Metered
	objects, lists int                 // read so far
	gpuUnits       int64               // that pods request
	nextPage       string              // the token of the last list
	unended        map[listName]string // a file in which the list goes on
	ended          map[listName]bool
	remarks        source.Reading // problems, warnings and skipped objects
}

func newSnapshot() *snapshot {
	return &snapshot{
		nodes: map[string]*node{}, pods: map[name]*pod{}, quotas: map[name]*quota{}, autoscalers: map[name]*autoscalerBody{},
		parents: map[owner]podname.Owner{}, shared: newSharedParts(), unended: map[listName]string{}, ended: map[listName]bool{},
	}
}

func (s *snapshot) readFile(file csvio.File) {
	s.file = file.Name
	before := s.objects
	line, err := s.readStream(file)
	place := file.Name
	switch {
	case err == nil && s.objects > before:
		return
	case err == nil:
		err = errNoObject
	case line > 0:
		place += fmt.Sprintf(", line %d", line)
	}
	s.remarks.Refuse(planner.Problem{File: place, Message: worded(err)})
}

func (s *snapshot) readStream(file csvio.File) (line int, err error) {
	stream, err := file.Stream()
	if err != nil {
		return 0, err
	}
	defer func() { err = errors.Join(err, stream.Close()) }()
	text := bufio.NewReaderSize(stream, 64<<10)
	head, _ := text.Peek(1 << 10) // reading on meets the same error
	if head = bytes.TrimSpace(head); len(head) > 0 && (head[0] == '{' || head[0] == '[') {
		return s.readJSON(text)
	}
	return s.readYAML(text)
}

// add takes in an object that has been read. An error ends the reading of its file.
func (s *snapshot) add(o *object) error {
	if err := o.settle(); err != nil {
		return err
	}
	switch {
	case o.isList || strings.HasSuffix(o.kind, "List") || o.meta.Continue != "":
		s.endList(o)
	case o.kind == "Status":
		return fmt.Errorf("is an error from the API server: %.500s", o.message)
	case o.kind == "" && o.meta.Name == "":
		return nil
	case o.body == nil:
		s.addOther(o)
	case o.meta.Name == "":
		return fmt.Errorf("has a %s without a metadata.name", o.kind)
	default:
		if err := o.body.addTo(s, &o.meta); err != nil {
			s.remarks.Refuse(planner.Problem{File: s.file + ", " + o.title(), Message: err.Error()})
		}
	}
	if s.objects++; len(s.nodes) > planner.MaxHosts || s.objects > planner.MaxReplicas {
		return fmt.Errorf("takes the files past the limit of %s nodes, or of %s objects", planner.Grouped(planner.MaxHosts), planner.Grouped(planner.MaxReplicas))
	}
	return nil
}

func (s *snapshot) endList(list *object) {
	s.lists++
	name := listName{list.itemKind, string(list.meta.Version)}
	if s.nextPage = list.meta.Continue; s.nextPage != "" {
		s.unended[name] = s.file
	} else if list.itemKind != "" {
		s.ended[name] = true
	}
}

func (s *snapshot) addOther(o *object) {
	if parent, has := o.meta.controller(); has && (o.kind == kindReplicaSet || o.kind == podname.Job) {
		s.parents[owner{o.meta.key().namespace, podname.Owner{Kind: o.kind, Name: o.meta.Name}}] = parent
		return
	}
	s.remarks.Skip("object", "not a node, pod, quota or autoscaler", o.title())
}

// put keeps an object, and counts the one that it replaces.
func put[K comparable, V any](s *snapshot, objects map[K]*V, thing string, key K, value *V) {
	if objects[key] != nil {
		s.remarks.Skip(thing, "listed again later", fmt.Sprint(key))
	}
	objects[key] = value
}

// report starts a reading's account with what came up in the files.
func (s *snapshot) report(r *source.Reading) {
	s.remarks.Base = r.Base
	*r = s.remarks
	maps.DeleteFunc(s.unended, func(name listName, _ string) bool { return s.ended[name] })
	for _, file := range slices.Sorted(maps.Values(s.unended)) {
		r.Warnings.Add(planner.Problem{File: file,
			Message: "is one page of a longer list, as metadata.continue is set, so the totals may be too low; kubectl get fetches every page"})
	}
}

func (s *snapshot) contents() string {
	return fmt.Sprintf("%s, %s, %s and %s", source.Count(len(s.nodes), "node"), source.Count(len(s.pods), "pod"),
		source.Count(len(s.quotas), "quota"), source.Count(len(s.autoscalers), "autoscaler"))
}
