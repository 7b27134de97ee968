package report

import (
	"slices"
	"strings"

	"headroom/planner"
)

// Count writes a number of things, given the word for one.
func Count(n int, thing string) string {
	if n != 1 {
		thing += "s"
	}
	return planner.Grouped(int64(n)) + " " + thing
}

// verb agrees a verb with a count.
func verb(n int, one, many string) string {
	if n == 1 {
		return one
	}
	return many
}

// list joins phrases as a sentence does.
func list(items []string) string {
	if len(items) < 2 {
		return strings.Join(items, "")
	}
	return strings.Join(items[:len(items)-1], ", ") + " and " + items[len(items)-1]
}

// Capital begins a phrase of ours with a capital.
func Capital(phrase string) string {
	if phrase == "" || phrase[0] < 'a' || phrase[0] > 'z' {
		return phrase
	}
	return strings.ToUpper(phrase[:1]) + phrase[1:]
}

// someOf lists the first few names, and counts the rest.
func someOf(names []string) string {
	const most = 3
	if len(names) > most+1 {
		names = append(slices.Clone(names[:most]), planner.Grouped(int64(len(names)-most))+" more")
	}
	return list(names)
}

func sentences(all ...string) string {
	return strings.Join(slices.DeleteFunc(all, func(s string) bool { return s == "" }), " ")
}

// shortened cuts a cell that is too long to show as a fact. The Edit page has it whole.
func shortened(cell string) string {
	const most = 120
	if runes := []rune(cell); len(runes) > most {
		return string(runes[:most]) + "…"
	}
	return cell
}
