package fuzz

import (
	"strings"
	"testing"

	"headroom/planner"
	"headroom/planner/importer"
)

// samples lists those of each format.
var samples = map[string][]string{
	"csv":           {"everything", "spreadsheet", "workbook"},
	"alibaba-gpu":   {"alibaba"},
	"colocationsim": {"colocationsim"},
	"kubernetes":    {"kubernetes-json", "kubernetes-yaml"},
	"yarn":          {"yarn", "yarn-history"},
	"slurm":         {"slurm"},
	"rvtools":       {"rvtools"},
	"prometheus":    {"prometheus"},
	"grafana":       {"grafana"},
	"nvidia-smi":    {"nvidia-smi"},
}

var measured = planOf("measured").Book

// imports checks one import, and returns its refusal if it has one.
func imports(t *testing.T, format, text string) error {
	var base planner.Book
	if format == "prometheus" || format == "grafana" || format == "nvidia-smi" {
		base = measured
	}
	answers, files := unpack(text)
	if len(files) == 0 {
		return nil // the command, the page and the API each ask for a file
	}
	var imported *importer.Imported
	plan, err := cheaply(t, text, func() (plan *planner.Plan, err error) {
		importer.Detect(files)
		if imported, err = importer.FormatNamed(format).Import(base, files, importer.Options{Answers: answers}); err != nil {
			return nil, err
		}
		return imported.Plan, nil
	})
	if !isRefused(t, err, text) {
		legible(t, strings.Join(imported.Notes, "\n")+imported.Warnings.Error(), text)
		holdsUp(t, plan, text)
	}
	return err
}

func TestEveryFormatImportsItsSamples(t *testing.T) {
	for _, format := range importer.Formats {
		if samples[format.Name] == nil {
			t.Errorf("%s has no sample", format.Name)
		}
		for _, name := range samples[format.Name] {
			if err := imports(t, format.Name, sample(name)); err != nil {
				t.Errorf("%s is refused: %v", name, err)
			}
		}
	}
}

func TestAnOddValueAnywhereInAFile(t *testing.T) {
	for _, format := range importer.Formats {
		for _, name := range samples[format.Name] {
			type word struct {
				sample string
				place  int
				text   string
			}
			text, words := sample(name), []word{}
			for i, found := range token.FindAllString(text, -1) {
				words = append(words, word{name, i + 1, found})
			}
			eachOdd(t, words, func(t *testing.T, w word, value string) { _ = imports(t, format.Name, swapped(text, w.place, value)) })
		}
	}
}

func fuzzFormat(f *testing.F, format string) {
	for _, name := range samples[format] {
		f.Add(sample(name), uint16(0), "")
		f.Add(sample(name), uint16(60), "1e9")
	}
	f.Fuzz(func(t *testing.T, text string, place uint16, value string) {
		_ = imports(t, format, swapped(text, int(place), value))
	})
}

func FuzzTables(f *testing.F)        { fuzzFormat(f, "csv") }
func FuzzAlibaba(f *testing.F)       { fuzzFormat(f, "alibaba-gpu") }
func FuzzColocationSim(f *testing.F) { fuzzFormat(f, "colocationsim") }
func FuzzKubernetes(f *testing.F)    { fuzzFormat(f, "kubernetes") }
func FuzzYARN(f *testing.F)          { fuzzFormat(f, "yarn") }
func FuzzSlurm(f *testing.F)         { fuzzFormat(f, "slurm") }
func FuzzRVTools(f *testing.F)       { fuzzFormat(f, "rvtools") }
func FuzzPrometheus(f *testing.F)    { fuzzFormat(f, "prometheus") }
func FuzzGrafana(f *testing.F)       { fuzzFormat(f, "grafana") }
func FuzzNvidiaSMI(f *testing.F)     { fuzzFormat(f, "nvidia-smi") }
