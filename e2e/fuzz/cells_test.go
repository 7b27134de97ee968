package fuzz

import (
	"fmt"
	"testing"
	"unicode/utf8"

	"headroom/planner"
	"headroom/planner/csvio"
	"headroom/sim/report"
)

// everything is a small plan that has every table.
var everything = planOf("everything")

type cell struct {
	table  *planner.Table
	column string
	row    int
}

func (c cell) String() string { return fmt.Sprint(c.table.Schema.Name, ".", c.column, ".", c.row) }

// cells has every declared column of every row.
var cells = func() (all []cell) {
	for _, table := range everything.Book.Tables() {
		for _, column := range table.Schema.Columns {
			for row := range table.Len() {
				all = append(all, cell{table, column.Name, row})
			}
		}
	}
	return all
}()

// typeInto checks a plan with one cell edited, as the grid would.
func typeInto(t *testing.T, c cell, text string) {
	if !utf8.ValidString(text) {
		return // files and forms are refused before their cells are read
	}
	typed := csvio.Typed(c.table.ColumnAt(c.row, c.column), text)
	plan, err := cheaply(t, text, everything.Book.With(c.table.WithCells(c.column, map[int]string{c.row: typed})).Plan)
	if !isRefused(t, err, text) {
		holdsUp(t, plan, text)
	}
}

func TestAnOddValueInAnyCell(t *testing.T) { eachOdd(t, cells, typeInto) }

func FuzzCells(f *testing.F) {
	for i, c := range cells {
		if text := c.table.Cell(c.row, c.column); text != "" {
			f.Add(uint16(i), text)
		}
	}
	f.Fuzz(func(t *testing.T, place uint16, text string) { typeInto(t, cells[int(place)%len(cells)], text) })
}

func FuzzPrograms(f *testing.F) {
	f.Add(false, `local(2ms, cv=0.5) remote("db", db, p=0.1); local(1ms, exp)`)
	f.Add(true, "copy_in(20MB) kernel(blocks=12, time=15s, membw=1, util=day, memory=1Gi) copy_out(1k) local(1)")
	workloads := everything.Book.Table(planner.Workloads)
	f.Fuzz(func(t *testing.T, inVM bool, text string) {
		const api, step = 0, 6
		c := cell{workloads, "program", api}
		if inVM {
			c.row = step
		}
		typeInto(t, c, text)
	})
}

// changes checks a what-if, which is told in words and stored as text.
func changes(t *testing.T, texts ...string) {
	input := fmt.Sprint(texts)
	parsed, err := planner.ParseChanges(texts)
	if isRefused(t, err, input) {
		return
	}
	plan, err := cheaply(t, input, func() (*planner.Plan, error) { return everything.Book.WhatIf(parsed) })
	if isRefused(t, err, input) {
		return
	}
	for _, step := range report.Steps(parsed, plan.Settings.Start) {
		legible(t, step.Words, input)
	}
	again, err := everything.Book.Apply(must(planner.ParseChanges(planner.Written(parsed...))))
	if err != nil || again.Digest() != plan.Book.Digest() {
		t.Fatalf("written as %q, it gives another plan (%v)", planner.Written(parsed...), err)
	}
	holdsUp(t, plan, input)
}

func TestAnOddOperandInAnyChange(t *testing.T) {
	var targets []string
	for _, c := range cells {
		if c.row == 0 && c.table.ColumnAt(0, c.column).Numeric() {
			target := c.table.Schema.Name + "/*/" + c.column
			targets = append(targets, target+"=", target+"+=", target+"*=")
		}
	}
	eachOdd(t, targets, func(t *testing.T, target, value string) { changes(t, target+value) })
}

func FuzzWhatIfs(f *testing.F) {
	f.Add("workloads/tier=online/cpu_usage*=1.3", "-hosts/zone=b")
	f.Add("quotas/*/cpu_millicore=", "quotas/*/gpus*=2")
	f.Add("quotas/*/gpus*=Inf", "pools/*/gpu_ratio=1")
	f.Add("quotas/*/gpus*=1e30", "quotas/*/memory_mib+=1e30")
	f.Add("+quotas/a:b", "quotas/*/gpus=1")
	f.Add("curves/day/value*=2", "settings/horizon/value*=2")
	f.Add("events/*/time+=-1m", "pools/*/policy=score: min(free.cpu, 2) / sold.cpu")
	f.Add("+workloads/a%2Fb", "workloads/a*/cpu_cores=2")
	f.Fuzz(func(t *testing.T, first, second string) { changes(t, first, second) })
}
