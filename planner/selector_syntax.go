package planner

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

const anyValue = "*"

var operatorSigns = [...]string{OneOf: "=", NoneOf: "!=", Present: "=" + anyValue, Absent: "!=" + anyValue, Above: ">", Below: "<"}

// selectorSigns are those that tell a selector from a list of names.
const selectorSigns = "=<>"

func (t Term) String() string { return t.Key + operatorSigns[t.Op] + strings.Join(t.Values, "|") }

// String writes the selector as its cell.
func (s Selector) String() string {
	var alternatives []string
	for _, terms := range s {
		alternatives = append(alternatives, spaced(terms))
	}
	return strings.Join(alternatives, " or ")
}

// spaced writes a list as a cell, split by spaces.
func spaced[V fmt.Stringer](items []V) string {
	words := make([]string, len(items))
	for i, item := range items {
		words[i] = item.String()
	}
	return strings.Join(words, " ")
}

var selectorCell = cellType[Selector]{parse: func(cell string, _ *scope) (Selector, error) { return parseSelector(cell) }}

func parseSelector(cell string) (Selector, error) {
	selector := Selector{nil}
	for word := range strings.FieldsSeq(cell) {
		if strings.EqualFold(word, "or") {
			selector = append(selector, nil)
			continue
		}
		term, err := parseTerm(word)
		if err != nil {
			return nil, err
		}
		selector[len(selector)-1] = append(selector[len(selector)-1], term)
	}
	if slices.ContainsFunc(selector, func(terms Alternative) bool { return terms == nil }) {
		return nil, errors.New(`has an "or" with nothing on one side; write it like zone=a disk=ssd or zone=b`)
	}
	return selector, nil
}

func parseTerm(word string) (Term, error) {
	at := strings.IndexAny(word, selectorSigns)
	key, negated := strings.CutSuffix(word[:max(0, at)], "!")
	if key == "" || negated && word[at] != '=' {
		return Term{}, errors.New("is not key=value pairs split by spaces, like zone=b disk=ssd; a term may also be key=a|b, key!=a, key=*, key!=*, key>3 or key<3")
	}
	value := word[at+1:]
	if word[at] != '=' {
		if _, err := strconv.ParseInt(value, 10, 64); err != nil {
			return Term{}, fmt.Errorf("compares %.40s with %.40q; write a whole number straight after > or <, like cores>16", key, value)
		}
		if word[at] == '>' {
			return Term{key, Above, []string{value}}, nil
		}
		return Term{key, Below, []string{value}}, nil
	}
	if strings.HasPrefix(value, "=") {
		return Term{}, errors.New("has ==; write one sign, like zone=b")
	}
	values, err := labelValues(value)
	if slices.Sort(values); err == nil {
		_, err = labelValues(strings.Join(values, "|")) // as it will be written
	}
	switch {
	case value == anyValue && negated:
		return Term{Key: key, Op: Absent}, nil
	case value == anyValue:
		return Term{Key: key, Op: Present}, nil
	case negated:
		return Term{key, NoneOf, values}, err
	}
	return Term{key, OneOf, values}, err
}

// labelValues splits what follows a key's = at its bars.
func labelValues(value string) ([]string, error) {
	if cut := strings.IndexAny(value, ",;|"); cut >= 0 && (cut == len(value)-1 || strings.Contains(value[cut:], "=")) {
		return nil, fmt.Errorf("splits its pairs by %q; split them by spaces, like zone=b disk=ssd", value[cut])
	}
	return strings.Split(value, "|"), nil
}
