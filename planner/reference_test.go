package planner_test

import (
	"cmp"
	"flag"
	"fmt"
	"os"
	"strings"
	"testing"

	"headroom/planner"
)

var update = flag.Bool("update", false, "rewrite docs/columns.md from the declarations")

const referenceIntro = `# Columns

A plan is these tables. Only ` + "`hosts`" + ` is required. A blank cell takes the default, and columns of your own are kept.
[Files](files.md) says how amounts, times and shares may be written.

<!-- Written by "make generate" from the declarations in planner/. -->
`

func columnReference() string {
	out := &strings.Builder{}
	out.WriteString(referenceIntro)
	code := func(words []string) string { return "`" + strings.Join(words, "`, `") + "`" }
	for _, schema := range planner.Schemas {
		columns, heading := schema.Columns, "column"
		if schema == planner.SettingsTable {
			columns, heading = planner.SettingColumns, "name"
		}
		fmt.Fprintf(out, "\n## %s\n\n%s\n\n| %s | default | meaning |\n|---|---|---|\n", schema.Name, schema.Help, heading)
		for _, c := range columns {
			meaning, blank := c.Help, c.Blank
			if len(c.Choices) > 2 {
				meaning += " One of " + code(c.Choices) + "."
			}
			if len(c.Words) > 0 {
				meaning += " Also takes " + code(c.Words) + "."
			}
			if len(c.Aliases) > 0 {
				meaning += " Also read from " + code(c.Aliases) + "."
			}
			if c.Required {
				blank = "required"
			}
			fmt.Fprintf(out, "| `%s` | %s | %s |\n", c.Name, cmp.Or(blank, c.Default), strings.ReplaceAll(meaning, "|", `\|`))
		}
	}
	return out.String()
}

func TestTheColumnReferenceFollowsTheDeclarations(t *testing.T) {
	const path = "../docs/columns.md"
	if *update {
		if err := os.WriteFile(path, []byte(columnReference()), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if written, err := os.ReadFile(path); err != nil || string(written) != columnReference() {
		t.Errorf("%s is out of date; run make generate (%v)", path, err)
	}
}
