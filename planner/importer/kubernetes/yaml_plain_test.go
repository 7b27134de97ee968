package kubernetes

import (
	"bytes"
	"math"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"headroom/planner/importer/kubernetes/dump"
)

const plainPod = `- kind: Pod
  metadata:
    annotations:
      a.b/c: |
        one
          two: 2
      d: |-
        # three
    creationTimestamp: null
    labels:
  spec:
    containers:
    - args:
      - --port=80
      - -1
      - "true"
      - 'a: b'
      - http://x/#y
      resources: {}
      tty: True
    priority: 010
    tolerations:
      -   key: 0x1f
          value: 1.5
`

// agrees fails if the item is translated, and not as the parser has it.
func agrees(t *testing.T, item []byte) (translated bool) {
	got := plainJSON(item)
	if got == nil {
		return false
	}
	var document yaml.Node
	want := translator{allowed: math.MaxInt64}
	err := yaml.Unmarshal(item, &document)
	if err == nil {
		err = want.write(document.Content[0], 0)
	}
	if err != nil || !bytes.Equal(got, want.json) {
		t.Fatalf("%q\ngives %s\nand the parser %s, %v", item, got, want.json, err)
	}
	return true
}

func TestWhatKubectlWritesIsPlain(t *testing.T) {
	var text strings.Builder
	if err := dump.YAML.Write(&text, 1); err != nil {
		t.Fatal(err)
	}
	items := strings.TrimSuffix(strings.TrimPrefix(text.String(), "apiVersion: v1\nitems:\n"), "kind: List\n")
	if !agrees(t, []byte(items)) || !agrees(t, []byte(plainPod)) {
		t.Error("it was left to the parser")
	}
}

func TestAnItemWithAnyOneSlipIsDeclinedOrReadAsTheParserDoes(t *testing.T) {
	translated := 0
	for at := range len(plainPod) - 1 {
		for _, slip := range []string{"", " ", "\n", "\n\n", "-", "- ", ":", ": ", "#", " #", "'", `"`, `\`, "|", "&a ", "*", "[", "x", "\t", "\n  kind: x\n"} {
			for cut := range 2 {
				if agrees(t, []byte(plainPod[:at]+slip+plainPod[at+cut:])) {
					translated++
				}
			}
		}
	}
	if translated < 1000 {
		t.Errorf("only %d were translated", translated)
	}
}

func FuzzPlainYAML(f *testing.F) {
	f.Add([]byte(plainPod))
	f.Add([]byte("- a: |\n   b\n  c:\n  - d"))
	f.Fuzz(func(t *testing.T, item []byte) { agrees(t, append(item[:len(item):len(item)], '\n')) })
}
