package planner

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/shopspring/decimal"
)

var text = cellType[string]{parse: func(cell string, _ *scope) (string, error) { return cell, nil }}

// list splits a cell at its bars.
func list(cell string) []string {
	items := strings.Split(cell, "|")
	for i, item := range items {
		items[i] = strings.TrimSpace(item)
	}
	return items
}

var itemEscaper = strings.NewReplacer("|", "%7C", "=", "%3D", "<", "%3C", ">", "%3E")

// ListItem writes the name of a host or a workload so that a list reads it as one name, and not as two or as a selector.
func ListItem(name string) string { return itemEscaper.Replace(name) }

// withListItems lets an index of names find each by its [ListItem] too.
func withListItems(rows map[string]int) map[string]int {
	for name, row := range rows {
		if item := ListItem(name); item != name {
			if _, taken := rows[item]; !taken {
				rows[item] = row
			}
		}
	}
	return rows
}

var textList = cellType[[]string]{parse: func(cell string, _ *scope) ([]string, error) {
	if strings.ContainsAny(cell, ",;") {
		return nil, errors.New("is not a list split by |, like A100|H100")
	}
	return slices.DeleteFunc(list(cell), func(item string) bool { return item == "" }), nil
}}

var synonyms = map[string]string{
	"true": "yes", "y": "yes", "1": "yes", "on": "yes", "false": "no", "n": "no", "0": "no", "off": "no", "none": "no",
	"critical": "onlinecritical",
}

// choose finds a cell among the choices, or returns -1.
func choose(choices []string, cell string) int {
	if i := slices.Index(choices, cell); i >= 0 {
		return i
	}
	folded := fold(cell)
	return slices.IndexFunc(choices, func(choice string) bool { return fold(choice) == folded || fold(choice) == synonyms[folded] })
}

// choice reads one of the given words as its index.
func choice[V ~uint8](choices []string) cellType[V] {
	return cellType[V]{form: FormChoice, choices: choices, parse: func(cell string, _ *scope) (V, error) {
		if i := choose(choices, cell); i >= 0 {
			return V(i), nil
		}
		return 0, fmt.Errorf("is not one of %s", strings.Join(choices, ", "))
	}}
}

var noYes = []string{"no", "yes"}

var flag = cellType[bool]{form: FormChoice, choices: noYes, parse: func(cell string, _ *scope) (bool, error) {
	if i := choose(noYes, cell); i >= 0 {
		return i == 1, nil
	}
	return false, errors.New("is not yes or no")
}}

func integer(form Form, least, most int) cellType[int] {
	return cellType[int]{form: form, parse: func(cell string, _ *scope) (int, error) {
		n, err := strconv.Atoi(cell)
		if err != nil {
			number, _, _ := cutNumber(cell)
			if !IsNumber(cell) || !number.IsInteger() {
				return 0, errors.New("is not a whole number")
			}
			n = int(max(-1e18, min(1e18, number.InexactFloat64())))
		}
		if n < least || n > most {
			return 0, fmt.Errorf("is outside the limits; write a whole number from %s to %s", Grouped(int64(least)), Grouped(int64(most)))
		}
		return n, nil
	}}
}

func outOfRange(least, most float64) error {
	bound := func(x float64) string { return strconv.FormatFloat(x, 'f', -1, 64) }
	return fmt.Errorf("is out of range; write a number from %s to %s, or a percentage with its %% sign", bound(least), bound(most))
}

var errNotNumber = errors.New("is not a number; write it like 1.5 or 80%")

func number(least, most float64) cellType[float64] {
	return cellType[float64]{form: FormDecimal, parse: func(cell string, _ *scope) (float64, error) {
		value, ok := parseFloat(cell)
		if !ok {
			return 0, errNotNumber
		}
		if value < least || value > most {
			return 0, outOfRange(least, most)
		}
		return value, nil
	}}
}

const currencySigns = "$€£¥ "

// money is a number that may carry a currency sign. A plan has one currency, and does not name it.
var money = cellType[float64]{form: FormDecimal, parse: func(cell string, s *scope) (float64, error) {
	return number(0, 1e12).parse(strings.Trim(cell, currencySigns), s)
}}

func ratio(least, most float64) cellType[Ratio] {
	return cellType[Ratio]{form: FormDecimal, parse: func(cell string, _ *scope) (Ratio, error) {
		value, ok := parseDecimal(cell)
		if !ok {
			return Ratio{}, errNotNumber
		}
		if value.LessThan(decimal.NewFromFloat(least)) || value.GreaterThan(decimal.NewFromFloat(most)) {
			return Ratio{}, outOfRange(least, most)
		}
		return Ratio{value}, nil
	}}
}

func amount(k Kind, most int64) cellType[int64] {
	return cellType[int64]{form: FormAmount, dimension: dimensions[k], parse: func(cell string, _ *scope) (int64, error) {
		return dimensions[k].parse(cell, most)
	}}
}

// such narrows a type with one more test of the value.
func (t cellType[V]) such(ok func(V) bool, otherwise string) cellType[V] {
	parse := t.parse
	t.parse = func(cell string, s *scope) (V, error) {
		value, err := parse(cell, s)
		if err == nil && !ok(value) {
			err = errors.New(otherwise)
		}
		return value, err
	}
	return t
}

// or lets a word stand for a value.
func (t cellType[V]) or(word string, value V) cellType[V] {
	parse, only := t.parse, []string{word}
	t.words = append(slices.Clone(t.words), word)
	t.parse = func(cell string, s *scope) (V, error) {
		if numberLength(cell) == 0 && choose(only, cell) == 0 {
			return value, nil
		}
		return parse(cell, s)
	}
	return t
}

func positive[V int64 | time.Duration](t cellType[V]) cellType[V] {
	return t.such(func(v V) bool { return v > 0 }, "must be above 0")
}

var span = cellType[time.Duration]{form: FormSpan, parse: func(cell string, _ *scope) (time.Duration, error) { return ParseSpan(cell) }}

// moment is a time in the plan. What happened before the plan's start has happened at its start.
var moment = cellType[time.Duration]{form: FormMoment, parse: func(cell string, s *scope) (time.Duration, error) {
	offset, err := parseMoment(cell, s.start)
	return max(0, offset), err
}}

// Label is one key=value pair of a host.
type Label struct{ Key, Value string }

var labels = cellType[[]Label]{parse: func(cell string, _ *scope) ([]Label, error) { return parseLabels(cell) }}

func parseLabels(cell string) ([]Label, error) {
	var pairs []Label
	for pair := range strings.FieldsSeq(cell) {
		key, value, ok := strings.Cut(pair, "=")
		if !ok || key == "" {
			return nil, errors.New("is not key=value pairs split by spaces, like zone=b disk=ssd")
		}
		values, err := labelValues(value)
		if err != nil {
			return nil, err
		}
		for _, value := range values {
			pairs = append(pairs, Label{key, value})
		}
	}
	return pairs, nil
}

// kindStems are the headers that name a kind but no unit.
var kindStems = [KindCount][]string{{"cpu"}, {"memory", "mem", "ram"}, {"network", "net"}, {"gpu"}}

func stemsOf(k Kind, prefix, suffix string) []string {
	var stems []string
	for _, stem := range kindStems[k] {
		stems = append(stems, prefix+stem+suffix)
	}
	return stems
}
