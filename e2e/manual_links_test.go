package e2e

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

var (
	markdownFence   = regexp.MustCompile("(?s)```.*?```")
	markdownLink    = regexp.MustCompile(`\]\(([^)\s]+)\)`)
	markdownHeading = regexp.MustCompile(`(?m)^#+ (.+)$`)
	notInAnchor     = regexp.MustCompile(`[^\pL\pN _-]`)
)

func TestEveryLinkInTheManualLeadsSomewhere(t *testing.T) {
	top, _ := filepath.Glob("../*.md") // the patterns are well formed
	manual, _ := filepath.Glob("../docs/*.md")
	prose, anchors := map[string]string{}, map[string][]string{}
	for _, page := range slices.Concat(top, manual) {
		text, err := os.ReadFile(page)
		if err != nil {
			t.Fatal(err)
		}
		prose[page] = markdownFence.ReplaceAllString(string(text), "")
		for _, heading := range markdownHeading.FindAllStringSubmatch(prose[page], -1) {
			anchors[page] = append(anchors[page], strings.ReplaceAll(notInAnchor.ReplaceAllString(strings.ToLower(heading[1]), ""), " ", "-"))
		}
	}
	for page, text := range prose {
		for _, link := range markdownLink.FindAllStringSubmatch(text, -1) {
			if strings.Contains(link[1], "://") {
				continue
			}
			file, anchor, _ := strings.Cut(link[1], "#")
			target := page
			if file != "" {
				target = filepath.Join(filepath.Dir(page), file)
			}
			if _, err := os.Stat(target); err != nil || anchor != "" && !slices.Contains(anchors[target], anchor) {
				t.Errorf("%s links to %s, which is not there", page, link[1])
			}
		}
	}
	for _, page := range manual {
		if !strings.Contains(prose["../README.md"], "("+strings.TrimPrefix(page, "../")+")") {
			t.Errorf("the README does not list %s", page)
		}
	}
}
