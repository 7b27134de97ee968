// Package dump makes up a cluster, as kubectl would print it, for tests and the benchmark.
package dump

import (
	"bufio"
	"bytes"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"

	"go.yaml.in/yaml/v3"
)

var (
	//go:embed node.json
	node []byte
	//go:embed pod.json
	pod []byte
)

const podsPerNode, daemonSets = 30, 4

// Syntax is one of kubectl's output formats.
type Syntax struct {
	head, between, tail string
	item                func(compact []byte) (string, error)
}

// The syntaxes.
var (
	JSON = Syntax{"{\n    \"apiVersion\": \"v1\",\n    \"items\": [\n        ", ",\n        ", "\n    ],\n    \"kind\": \"List\"\n}\n", indentedJSON}
	YAML = Syntax{"apiVersion: v1\nitems:\n", "", "kind: List\n", listedYAML}
)

func indentedJSON(compact []byte) (string, error) {
	var text bytes.Buffer
	err := json.Indent(&text, bytes.TrimSpace(compact), "        ", "    ")
	return text.String(), err
}

func listedYAML(compact []byte) (string, error) {
	var item map[string]any
	if err := json.Unmarshal(compact, &item); err != nil {
		return "", err
	}
	var text strings.Builder
	e := yaml.NewEncoder(&text)
	e.SetIndent(2)
	e.CompactSeqIndent()
	err := errors.Join(e.Encode([]map[string]any{item}), e.Close())
	return text.String(), err
}

// Write writes a cluster in which each node has 30 pods: four of DaemonSets, and the rest of Deployments of ten.
func (s Syntax) Write(to io.Writer, nodes int) error {
	// A blank such as {{node}} becomes a plain word between marks, which neither syntax quotes.
	const mark = "BLANK"
	var templates [2][]string
	for i, compact := range [][]byte{node, pod} {
		text, err := s.item(regexp.MustCompile(`{{(\w+)}}`).ReplaceAll(compact, []byte(mark+"${1}"+mark)))
		if err != nil {
			return err
		}
		templates[i] = strings.Split(text, mark)
	}
	w, separator := bufio.NewWriterSize(to, 1<<20), s.head
	write := func(parts []string, values map[string]string) {
		_, _ = w.WriteString(separator) // Flush has the outcome
		for i, part := range parts {
			if i%2 == 1 {
				part = values[part]
			}
			_, _ = w.WriteString(part)
		}
		separator = s.between
	}
	nodeName := func(n int) string { return fmt.Sprintf("ip-10-0-%d-%d.east.compute.internal", n/250, n%250) }
	for n := range nodes {
		write(templates[0], map[string]string{"node": nodeName(n), "zone": fmt.Sprint("east-", n%3)})
	}
	for p := range nodes * podsPerNode {
		app, kind, suffix := p/10, "ReplicaSet", "-75b66db9b9"
		if p < nodes*daemonSets {
			app, kind, suffix = p/nodes, "DaemonSet", ""
		}
		write(templates[1], map[string]string{"app": fmt.Sprint("app", app), "kind": kind, "owner": fmt.Sprint("app", app, suffix), "pod": fmt.Sprint(p),
			"namespace": fmt.Sprint("team", app%500), "node": nodeName(p % nodes), "cpu": fmt.Sprint(100 + app%1800)})
	}
	_, _ = w.WriteString(s.tail)
	return w.Flush()
}
