package kubernetes

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"go.yaml.in/yaml/v3"
)

// Aliases may stand for this much text, and so many times more than the file itself has.
const (
	aliasAllowance = 4 << 20
	aliasFactor    = 20
	deepestYAML    = 500
)

var errAliases = fmt.Errorf("has aliases that expand beyond the limit of %d times its size, or nests more than %d deep", aliasFactor, deepestYAML)

// readYAML reads each document, and each item of a list, as the JSON that it stands for.
func (s *snapshot) readYAML(stream io.Reader) (line int, err error) {
	items := newItemSplitter(stream)
	documents, t := yaml.NewDecoder(items), translator{}
	for {
		var document yaml.Node
		if err := documents.Decode(&document); errors.Is(err, io.EOF) {
			return 0, nil
		} else if items.fault != nil {
			return items.line, items.fault
		} else if err != nil {
			return syntaxFault(err, items)
		}
		t.json, t.allowed = t.json[:0], aliasAllowance+aliasFactor*items.bytes
		if err = t.write(document.Content[0], 0); err == nil {
			_, err = s.readValue(jsontext.NewDecoder(bytes.NewBuffer(t.json), lenient), "")
		}
		if err != nil {
			return items.original(document.Content[0].Line), err
		}
	}
}

// syntaxFault keeps only the line of the parser's message, as the rest may quote a secret.
func syntaxFault(err error, items *itemSplitter) (int, error) {
	var line int
	if _, scanErr := fmt.Sscanf(err.Error(), "yaml: line %d:", &line); scanErr == nil {
		line = items.original(line)
	}
	if strings.Contains(err.Error(), "unknown anchor") {
		return line, errors.New("has an alias without an anchor; put a value that starts with * in quotes")
	}
	return line, errors.New("is neither JSON nor valid YAML; export the cluster with " + exportCommand)
}

// translator writes YAML as JSON.
type translator struct {
	json           []byte
	spent, allowed int64 // on all documents so far, in about the bytes written
}

func (t *translator) visit(n *yaml.Node, depth int) (*yaml.Node, error) {
	if n.Kind == yaml.AliasNode {
		n = n.Alias
	}
	if t.spent += int64(4 + len(n.Value)); t.spent > t.allowed || depth > deepestYAML {
		return nil, errAliases
	}
	return n, nil
}

func (t *translator) write(n *yaml.Node, depth int) error {
	n, err := t.visit(n, depth)
	if err != nil {
		return err
	}
	switch n.Kind {
	case yaml.MappingNode:
		t.json = append(t.json, '{')
		err = t.members(n, map[string]bool{}, depth)
		t.json = append(bytes.TrimSuffix(t.json, []byte(",")), '}')
	case yaml.SequenceNode:
		t.json = append(t.json, '[')
		for i := 0; i < len(n.Content) && err == nil; i++ {
			err = t.write(n.Content[i], depth+1)
			t.json = append(t.json, ',')
		}
		t.json = append(bytes.TrimSuffix(t.json, []byte(",")), ']')
	default:
		t.scalar(n)
	}
	return err
}

// members writes a mapping's own pairs, and then those that it merges in and does not override.
func (t *translator) members(n *yaml.Node, written map[string]bool, depth int) error {
	isOwn := len(written) == 0
	var merged []*yaml.Node
	for i := 0; i < len(n.Content); i += 2 {
		key, err := t.visit(n.Content[i], depth)
		switch value := n.Content[i+1]; {
		case err != nil:
		case key.Tag == "!!merge" && value.Kind == yaml.SequenceNode:
			merged = append(merged, value.Content...)
		case key.Tag == "!!merge":
			merged = append(merged, value)
		case !written[key.Value]:
			written[key.Value] = true
			t.quote(key.Value)
			t.json = append(t.json, ':')
			err = t.write(value, depth+1)
			t.json = append(t.json, ',')
		case isOwn:
			err = errors.New("has a key twice in one mapping; put a line of --- between the outputs of two commands")
		}
		if err != nil {
			return err
		}
	}
	for _, from := range merged {
		from, err := t.visit(from, depth)
		if err == nil && from.Kind == yaml.MappingNode {
			err = t.members(from, written, depth+1)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// scalar leaves a fraction as text, since only quantities have them and those are read exactly.
func (t *translator) scalar(n *yaml.Node) {
	switch n.Tag {
	case "!!null":
		t.json = append(t.json, "null"...)
		return
	case "!!bool":
		t.json = strconv.AppendBool(t.json, strings.EqualFold(n.Value, "true"))
		return
	case "!!int":
		if whole, err := strconv.ParseInt(n.Value, 10, 64); err == nil {
			t.json = strconv.AppendInt(t.json, whole, 10)
			return
		}
	}
	t.quote(n.Value)
}

func (t *translator) quote(text string) {
	t.json, _ = jsontext.AppendQuote(t.json, text) // the parser has checked that it is UTF-8
}
